package clip

import (
	"bytes"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
)

// A clip holds a caption for each frame, in comment blocks at its end, so that the
// captions go wherever the file goes.
const (
	// captionStart opens a comment, and gives it a first part that marks it as ours.
	captionStart = "\x21\xfe\x0bplaywitness"
	// maxCaption is in characters. A comment's part has at most 255 bytes.
	maxCaption = 63
)

// Captions returns the time and the inputs that are drawn on each frame of a clip,
// as in "1.2 s: Right, Space". Of two builds, they are those of the second.
func Captions(gif []byte) (captions []string) {
	for _, block := range bytes.Split(gif, []byte(captionStart))[1:] {
		if len(block) > 0 && int(block[0]) < len(block) {
			captions = append(captions, plain.Line(string(block[1:][:block[0]])))
		}
	}
	return captions
}

// caption describes the shot of the cue with that index.
func (f *film) caption(index int) string {
	if words := f.shots[index].words; len(words) > 0 {
		return f.clock(index) + ": " + strings.Join(words, ", ")
	}
	return f.clock(index)
}

// withCaptions puts the captions before the last byte of a GIF, which ends the file.
func withCaptions(gif []byte, captions []string) []byte {
	var blocks []byte
	for _, caption := range captions {
		caption = plain.Clip(caption, maxCaption)
		blocks = slices.Concat(blocks, []byte(captionStart), []byte{byte(len(caption))}, []byte(caption), []byte{0})
	}
	return slices.Insert(gif, len(gif)-1, blocks...)
}
