package world

import (
	"cmp"
	"image"
	"image/color"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
)

// Usable returns the elements of the game's page that a click would reach and work.
func (s *State) Usable() []adapter.Element {
	if s.Page == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Page.Elements), func(e adapter.Element) bool {
		return !e.Interactive || e.Disabled || !e.Reachable
	})
}

// IsField reports whether the element takes typing.
func IsField(e adapter.Element) bool { return e.Role == "textbox" || e.Role == "spinbutton" }

// Click returns the move that clicks the element.
func Click(e adapter.Element) Move {
	return Move{Touch: &Touch{At: image.Pt(e.X, e.Y), Label: Quote(cmp.Or(e.Name, e.Label, e.Text, e.Placeholder))}}
}

// Fill returns the move that puts text in a field.
func Fill(e adapter.Element, text string) Move {
	m := Click(e)
	m.Touch.Field, m.Touch.Text = e.Ref, text
	return m
}

// ClickAt returns the move that clicks a pixel.
func ClickAt(x, y int) Move { return Move{Touch: &Touch{At: image.Pt(x, y)}} }

// ClickMiddle returns the move that clicks the middle of the screen.
func (r *Rules) ClickMiddle() Move { return ClickAt(r.Caps.Viewport.Width/2, r.Caps.Viewport.Height/2) }

// Viewport returns the whole screen.
func (r *Rules) Viewport() image.Rectangle {
	return image.Rect(0, 0, r.Caps.Viewport.Width, r.Caps.Viewport.Height)
}

// AroundCanvas returns boxes that cover all but the page's largest canvas. It
// returns nil if that canvas is too small to be where the game is played.
func (r *Rules) AroundCanvas(s *State) []image.Rectangle {
	const share = 10 // the canvas fills at least one part in so many of the screen
	whole := r.Viewport()
	c, w, h := s.largestCanvas(whole), whole.Dx(), whole.Dy()
	if c.Empty() || area(c)*share < area(whole) {
		return nil
	}
	return []image.Rectangle{image.Rect(0, 0, w, c.Min.Y), image.Rect(0, c.Max.Y, w, h), image.Rect(0, 0, c.Min.X, h), image.Rect(c.Max.X, 0, w, h)}
}

// Screen returns the inside of the page's largest canvas, if the page is only
// a frame around it.
func (s *State) Screen(whole image.Rectangle) (screen image.Rectangle, ok bool) {
	const (
		share  = 5  // the canvas fills at least one part in so many of the picture
		border = 12 // pixels, which leave out its frame and rounded corners
	)
	if s.Page == nil || slices.ContainsFunc(s.Page.Elements, IsField) {
		return screen, false
	}
	canvas := s.largestCanvas(whole)
	screen = canvas.Inset(border)
	return screen, !screen.Empty() && area(canvas)*share >= area(whole)
}

// Canvas returns the box of the canvas that covers most of whole, with any part that lies outside.
func (s *State) Canvas(whole image.Rectangle) image.Rectangle {
	if visible := s.largestCanvas(whole); !visible.Empty() {
		for _, e := range s.Page.Elements {
			if e.Tag == "canvas" && e.Box.Intersect(whole) == visible {
				return e.Box
			}
		}
	}
	return image.Rectangle{}
}

func (s *State) largestCanvas(whole image.Rectangle) (largest image.Rectangle) {
	if s.Page == nil {
		return largest
	}
	for _, e := range s.Page.Elements {
		if box := e.Box.Intersect(whole); e.Tag == "canvas" && area(box) > area(largest) {
			largest = box
		}
	}
	return largest
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// Blank reports whether a picture of this state is all one colour, and which.
// Where the game has a [State.Screen], only that is looked at.
func (s *State) Blank(png []byte) (shade color.RGBA, blank bool, err error) {
	img, err := picture.Decode(png)
	if err != nil {
		return shade, false, err
	}
	region := img.Rect
	if screen, ok := s.Screen(img.Rect); ok {
		region = screen
	}
	shade = img.RGBAAt(region.Min.X, region.Min.Y)
	for y := region.Min.Y; y < region.Max.Y; y++ {
		for x := region.Min.X; x < region.Max.X; x++ {
			if img.RGBAAt(x, y) != shade {
				return shade, false, nil
			}
		}
	}
	return shade, true, nil
}
