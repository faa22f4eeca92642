package sweep

import (
	"context"
	"image"
	"image/color"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
)

const (
	// blankSeconds is waited before and after the probe, to outlast a fade.
	blankSeconds = 3
	// A canvas is the game's screen if it fills one part in so many of the picture.
	canvasShare = 5
	// canvasBorder leaves out a canvas's frame and rounded corners.
	canvasBorder = 12
)

func blankScreen(v *view) sighting {
	return sighting{
		Kind: BlankScreen, Subject: quote(v.Scene), severity: BlankScreen.severity(),
		title: "The screen is blank, and stays so",
		hint:  "It was one flat colour for several seconds, with and without input. Look at the draw loop, the camera, and anything drawn over the rest.",
	}
}

// screenOf returns the game's largest canvas, unless the page is more than a frame for it.
func screenOf(v *view, whole image.Rectangle) (screen image.Rectangle, ok bool) {
	if v.Page == nil || slices.ContainsFunc(v.Page.Elements, isField) {
		return screen, false
	}
	screen = largestCanvas(v, whole)
	inner := screen.Inset(canvasBorder)
	return inner, !inner.Empty() && area(screen)*canvasShare >= area(whole)
}

func largestCanvas(v *view, whole image.Rectangle) (largest image.Rectangle) {
	if v.Page == nil {
		return largest
	}
	for _, e := range v.Page.Elements {
		if box := e.Box.Intersect(whole); e.Tag == "canvas" && area(box) > area(largest) {
			largest = box
		}
	}
	return largest
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// blank reports whether the picture, or the game's canvas in it, is one colour.
func blank(png []byte, v *view) (shade color.RGBA, flat bool, err error) {
	img, err := picture.Decode(png)
	if err != nil {
		return shade, false, err
	}
	region := img.Rect
	if screen, ok := screenOf(v, img.Rect); ok {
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

// probeBlank tells whether the screen at the end of the tape stays one colour
// whatever time and input do, or is seen to show something. Changing colours,
// or the end of the game, make that moot. It returns the game as it is there.
func (h *harness) probeBlank(ctx context.Context, t *adapter.Tape, thorough bool) (result verdict, at *view, err error) {
	err = h.fork(ctx, h.forReplay(), t, func(run *twin) error {
		if at = run.now; !h.caps.Pictures {
			return nil
		}
		var first color.RGBA
		shots := slices.Concat([]shot{{picture: true}}, h.watched(h.blankProbe(t, at, thorough)))
		result = alike
		return run.play(ctx, shots, func(i int, g glimpse) (bool, error) {
			if g.lost && result == alike {
				result = unknown
			}
			if g.png == nil {
				return false, nil
			}
			shade, flat, err := blank(g.png, at)
			if i == 0 {
				first = shade
			}
			if !flat {
				result = different
			} else if shade != first || at.ended {
				result = moot
			}
			return !flat || at.ended, err
		})
	})
	if err != nil {
		result = unknown
	}
	return result, at, unlessFault(err)
}

func (r *rules) blankProbe(t *adapter.Tape, v *view, thorough bool) []move {
	wait := rests(blankSeconds)
	if r.turnBased() {
		wait = []move{{}}
	}
	untouched := !slices.ContainsFunc(t.Steps[t.SetupSteps:], func(s adapter.Step) bool { return len(s.Inputs) > 0 })
	switch {
	case untouched && thorough: // it may be waiting for one particular key
		return slices.Concat(wait, r.fullProbe(v))
	case thorough: // or still loading
		return slices.Concat(wait, r.briefProbe(v), slices.Repeat(wait, probeSeconds/blankSeconds))
	}
	return slices.Concat(wait, r.briefProbe(v))
}
