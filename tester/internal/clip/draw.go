package clip

import (
	"fmt"
	"image"
	"image/color"
	"time"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"

	"github.com/playwitness/playwitness/internal/picture"
)

// The layout, in pixels.
const (
	// A game's picture is scaled by a whole factor, which keeps pixel art crisp.
	maxWidth, maxHeight = 640, 480
	minWidth            = 320

	barHeight, progressHeight = 28, 3
	gap                       = 6
	letterWidth, baseline     = 8, 19
	spotRadius                = 11
)

// The colours of what is drawn around and over the game.
var (
	backdrop = color.RGBA{0x14, 0x16, 0x1c, 0xff}
	soft     = color.RGBA{0x8c, 0x94, 0xa4, 0xff}
	bright   = color.RGBA{0xf4, 0xf4, 0xf4, 0xff}
	accent   = color.RGBA{0xff, 0xcc, 0x44, 0xff}
)

// lens scales a game's pictures to the size of a clip. It keeps the scale of the
// first for as long as it can, so that a window which shrinks is seen to shrink.
type lens struct{ times, over int }

// develop returns a PNG at the clip's scale, with the boxes painted over.
func (l *lens) develop(png []byte, covered []image.Rectangle) (*image.RGBA, error) {
	img, err := picture.Decode(png)
	if err != nil {
		return nil, err
	}
	for _, box := range covered {
		fill(img, box, soft)
	}
	size := img.Rect.Size()
	fits := max(1, min(maxWidth/size.X, maxHeight/size.Y))
	if l.times == 0 {
		l.times = (minWidth + size.X - 1) / size.X
	}
	l.times = min(l.times, fits)
	l.over = max(l.over, (size.X+maxWidth-1)/maxWidth, (size.Y+maxHeight-1)/maxHeight)
	size = l.project(size)
	if l.times == 1 {
		return picture.Shrink(img, image.Pt(max(size.X, 1), max(size.Y, 1))), nil
	}
	large := image.NewRGBA(image.Rectangle{Max: size})
	draw.NearestNeighbor.Scale(large, large.Rect, img, img.Rect, draw.Src, nil)
	return large, nil
}

// project returns where a point of the game's picture lies in the scaled one.
func (l *lens) project(p image.Point) image.Point { return p.Mul(l.times).Div(max(l.over, 1)) }

// screen draws films side by side. Each has a pane: its label, its picture, and
// a bar with its inputs and its clock.
type screen struct {
	films []*film
	// pane is the size of the largest picture, and top the height of the labels.
	pane image.Point
	top  int
	// canvas is drawn anew for each frame.
	canvas *image.RGBA
}

func newScreen(films []*film) *screen {
	s := &screen{films: films, pane: image.Pt(minWidth, 0)}
	for _, f := range films {
		for _, shot := range f.shots {
			s.pane = image.Pt(max(s.pane.X, shot.screen.Rect.Dx()), max(s.pane.Y, shot.screen.Rect.Dy()))
		}
		if f.label != "" {
			s.top = barHeight
		}
	}
	s.canvas = image.NewRGBA(image.Rect(0, 0, len(films)*(s.pane.X+gap)-gap, s.top+s.pane.Y+barHeight+progressHeight))
	return s
}

// frame draws the films at the cue with that index. The next call overwrites the result.
func (s *screen) frame(index int) *image.RGBA {
	whole := s.canvas.Rect
	fill(s.canvas, whole, backdrop)
	for i, f := range s.films {
		left := i * (s.pane.X + gap)
		s.drawPane(s.canvas.SubImage(image.Rect(left, 0, left+s.pane.X, whole.Max.Y)).(*image.RGBA), f, index)
	}
	// The line shows where a loop starts again.
	done := whole.Dx() * (index + 1) / len(s.films[0].cues)
	fill(s.canvas, image.Rect(0, whole.Max.Y-progressHeight, done, whole.Max.Y), soft)
	return s.canvas
}

func (s *screen) drawPane(pane *image.RGBA, f *film, index int) {
	shot, left := f.shots[index], pane.Rect.Min.X
	if s.top > 0 {
		write(pane, image.Pt(left+gap, 0), f.label, bright)
	}
	size := shot.screen.Rect.Size()
	corner := image.Pt(left, s.top).Add(s.pane.Sub(size).Div(2))
	view := pane.SubImage(shot.screen.Rect.Add(corner)).(*image.RGBA)
	draw.Draw(view, view.Rect, shot.screen, image.Point{}, draw.Src)
	for _, spot := range shot.spots {
		drawSpot(view, spot.Add(corner), spot.pressed)
	}

	bar := image.Pt(left+gap, s.top+s.pane.Y)
	clock := f.clock(index)
	if f.cues[index].fast {
		clock = ">> " + clock
	}
	clockLeft := pane.Rect.Max.X - gap - letterWidth*len(clock)
	write(pane, image.Pt(clockLeft, bar.Y), clock, soft)
	for _, word := range shot.words {
		key := image.Rect(0, 4, letterWidth*len([]rune(word))+2*gap, barHeight-4).Add(bar)
		if key.Max.X > clockLeft {
			break
		}
		fill(pane, key, accent)
		write(pane, image.Pt(bar.X+gap, bar.Y), word, backdrop)
		bar.X = key.Max.X + gap
	}
}

// clock returns the game's time at the cue with that index.
func (f *film) clock(index int) string {
	at := f.shots[index].at
	if f.tick == 0 {
		return fmt.Sprintf("turn %d", at)
	}
	return fmt.Sprintf("%.1f s", (time.Duration(at) * f.tick).Seconds())
}

// drawSpot draws a ring with a dark edge, which shows on any picture. A press fills its middle.
func drawSpot(img *image.RGBA, centre image.Point, pressed bool) {
	within := func(p image.Point, radius int) bool { return p.X*p.X+p.Y*p.Y <= radius*radius }
	for y := -spotRadius; y <= spotRadius; y++ {
		for x := -spotRadius; x <= spotRadius; x++ {
			switch p := image.Pt(x, y); {
			case pressed && within(p, 4), within(p, spotRadius-1) && !within(p, spotRadius-3):
				img.SetRGBA(centre.X+x, centre.Y+y, accent)
			case pressed && within(p, 5), within(p, spotRadius) && !within(p, spotRadius-4):
				img.SetRGBA(centre.X+x, centre.Y+y, backdrop)
			}
		}
	}
}

func fill(img *image.RGBA, box image.Rectangle, c color.RGBA) {
	draw.Draw(img, box, image.NewUniform(c), image.Point{}, draw.Src)
}

// write draws a line of text in a bar whose top left corner is given.
func write(img *image.RGBA, corner image.Point, text string, c color.RGBA) {
	d := font.Drawer{Dst: img, Src: image.NewUniform(c), Face: inconsolata.Bold8x16, Dot: fixed.P(corner.X, corner.Y+baseline)}
	d.DrawString(text)
}
