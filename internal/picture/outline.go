package picture

import (
	"image"
	"image/color"
	"image/draw"
)

const (
	// lineWidth is that of an outline, and clearance the room on each side of it.
	lineWidth, clearance = 3, 3
	// maxGrowth is how far a side of the outline may move out to find an empty place.
	maxGrowth = 120
)

// Outline returns the PNG with a box drawn around region. A changed digit often
// stands in a line of text, so each side of the box moves out to where it crosses
// the least detail, and what is under it still shows through.
func Outline(data []byte, region image.Rectangle) ([]byte, error) {
	img, err := Decode(data)
	if err != nil {
		return nil, err
	}
	box := region.Inset(-clearance - lineWidth)
	// Moving one side lengthens two others, so they get a second turn.
	for range 2 {
		box.Min.X -= calmest(img, image.Rect(box.Min.X, box.Min.Y, box.Min.X+lineWidth, box.Max.Y), image.Pt(-1, 0))
		box.Max.X += calmest(img, image.Rect(box.Max.X-lineWidth, box.Min.Y, box.Max.X, box.Max.Y), image.Pt(1, 0))
		box.Min.Y -= calmest(img, image.Rect(box.Min.X, box.Min.Y, box.Max.X, box.Min.Y+lineWidth), image.Pt(0, -1))
		box.Max.Y += calmest(img, image.Rect(box.Min.X, box.Max.Y-lineWidth, box.Max.X, box.Max.Y), image.Pt(0, 1))
	}
	frame(img, box.Intersect(img.Rect), color.NRGBA{R: 255, B: 200, A: 190})
	return Encode(img)
}

// calmest returns how many pixels a side should move in a direction to cross
// no detail. It is zero if there is no such place nearby, as on a textured floor.
func calmest(img *image.RGBA, side image.Rectangle, direction image.Point) int {
	for moved := range maxGrowth {
		if !hasDetail(img, side.Add(direction.Mul(moved)).Inset(-clearance+1)) {
			return moved
		}
	}
	return 0
}

// hasDetail reports whether the area has sharp edges that run both across and
// down, as letters do. A plain border has only one kind.
func hasDetail(img *image.RGBA, area image.Rectangle) bool {
	area = area.Intersect(img.Rect)
	across, down := false, false
	for y := area.Min.Y + 1; y < area.Max.Y; y++ {
		for x := area.Min.X + 1; x < area.Max.X; x++ {
			here := img.RGBAAt(x, y)
			across = across || contrasts(here, img.RGBAAt(x, y-1))
			down = down || contrasts(here, img.RGBAAt(x-1, y))
			if across && down {
				return true
			}
		}
	}
	return false
}

func contrasts(a, b color.RGBA) bool {
	const sharp = 48
	apart := func(x, y uint8) bool { return max(x, y)-min(x, y) > sharp }
	return apart(a.R, b.R) || apart(a.G, b.G) || apart(a.B, b.B)
}

func frame(img draw.Image, r image.Rectangle, c color.Color) {
	in := r.Inset(lineWidth)
	for _, side := range []image.Rectangle{
		image.Rect(r.Min.X, r.Min.Y, r.Max.X, in.Min.Y),
		image.Rect(r.Min.X, in.Max.Y, r.Max.X, r.Max.Y),
		image.Rect(r.Min.X, in.Min.Y, in.Min.X, in.Max.Y),
		image.Rect(in.Max.X, in.Min.Y, r.Max.X, in.Max.Y),
	} {
		draw.Draw(img, side, image.NewUniform(c), image.Point{}, draw.Over)
	}
}
