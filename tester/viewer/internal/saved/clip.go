package saved

import (
	"bytes"
	"errors"
	"image"
	"image/draw"
	"image/gif"
	"io"
	"io/fs"
	"strings"

	"github.com/playwitness/playwitness/tester/internal/clip"
)

// maxClipPixels is several times the size of two builds side by side.
const maxClipPixels = 4 << 20

// Moment is what is drawn on one frame of a clip: the game's time, and the inputs, if any.
type Moment struct{ Time, Input string }

// Moments returns one for each frame of a clip.
func Moments(files fs.FS, name string) ([]Moment, error) {
	data, err := readClip(files, name)
	var moments []Moment
	for _, caption := range clip.Captions(data) {
		time, input, _ := strings.Cut(caption, ": ")
		moments = append(moments, Moment{time, input})
	}
	return moments, err
}

// Frame returns a clip's frame with that index, as a player of the clip shows it.
func Frame(files fs.FS, name string, index int) (image.Image, error) {
	data, err := readClip(files, name)
	if err != nil {
		return nil, err
	}
	film, err := gif.DecodeAll(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= len(film.Image) {
		return nil, errors.New("it has no such frame")
	}
	// A frame holds only what has changed since the one before.
	shown := image.NewRGBA(image.Rect(0, 0, film.Config.Width, film.Config.Height))
	for _, frame := range film.Image[:index+1] {
		draw.Draw(shown, frame.Rect, frame, frame.Rect.Min, draw.Over)
	}
	return shown, nil
}

func readClip(files fs.FS, name string) ([]byte, error) {
	f, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // it was only read

	data, err := io.ReadAll(io.LimitReader(f, clip.MaxBytes))
	if err != nil {
		return nil, err
	}
	size, err := gif.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if len(data) == clip.MaxBytes || size.Width*size.Height > maxClipPixels {
		return nil, errors.New("it is larger than any clip that Playwitness makes")
	}
	return data, nil
}
