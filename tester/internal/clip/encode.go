package clip

import (
	"bytes"
	"fmt"
	"image"
	"image/gif"
	"time"
)

const (
	// endTime is how long the last frame stays before the loop starts again.
	endTime = 2 * time.Second
	// centisecond is a GIF's unit of time.
	centisecond = 10 * time.Millisecond
)

// quality is one way to trade a clip's looks for its size.
type quality struct {
	// colours is the size of the palette, and every is the number of cues to a frame.
	colours, every int
}

// qualities go from the best to one at which pure noise fits.
var qualities = []quality{{255, 1}, {63, 1}, {63, 2}, {31, 4}, {15, 8}, {15, 20}, {7, maxCues}}

// encode returns the films as a GIF of the best quality that stays under limit bytes.
func encode(films []*film, limit int) ([]byte, error) {
	s := newScreen(films)
	colours := census(s)
	for _, q := range qualities {
		var out bytes.Buffer
		frames, captions := s.animate(colours.palette(q.colours), q.every)
		if err := gif.EncodeAll(&out, frames); err != nil {
			return nil, err
		}
		if data := withCaptions(out.Bytes(), captions); len(data) < limit {
			return data, nil
		}
	}
	return nil, fmt.Errorf("not even its last picture fits in %d bytes", limit)
}

// animate returns a frame and its caption for every so many cues, counted back from the last.
func (s *screen) animate(p *palette, every int) (g *gif.GIF, captions []string) {
	g = &gif.GIF{Config: image.Config{ColorModel: p.colours, Width: s.canvas.Rect.Dx(), Height: s.canvas.Rect.Dy()}}
	shown := frameTime
	if s.films[0].tick == 0 {
		shown = turnTime
	}
	last := len(s.films[0].cues) - 1
	var before *image.Paletted
	for i := last % every; i <= last; i += every {
		now := p.apply(s.frame(i))
		g.Image, g.Disposal = append(g.Image, changes(before, now)), append(g.Disposal, gif.DisposalNone)
		g.Delay = append(g.Delay, every*int(shown/centisecond))
		before, captions = now, append(captions, s.films[len(s.films)-1].caption(i))
	}
	g.Delay[len(g.Delay)-1] = int(endTime / centisecond)
	return g, captions
}

// changes returns the frame that turns one picture into the next. Most of it is
// transparent, which compresses to almost nothing.
func changes(before, now *image.Paletted) *image.Paletted {
	if before == nil {
		return now
	}
	frame := image.NewPaletted(now.Rect, now.Palette)
	for i, index := range now.Pix {
		if index != before.Pix[i] {
			frame.Pix[i] = index
		}
	}
	// Where the whole picture moves, the holes only break up its runs of one colour.
	if edges(frame.Pix) > edges(now.Pix) {
		return now
	}
	return frame
}

// edges counts the places at which one pixel differs from the next.
func edges(pixels []uint8) (n int) {
	for i := 1; i < len(pixels); i++ {
		if pixels[i] != pixels[i-1] {
			n++
		}
	}
	return n
}
