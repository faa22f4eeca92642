package sweep

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
)

// openingShots is how much of a long contrast is tried first. Most differences show by then.
const openingShots = 16

// contrast asks whether some inputs make any difference.
type contrast struct {
	start *adapter.Tape
	// plan gives the shots to play from there, or none if the question does not arise.
	plan func(*view) []shot
	// omit picks the inputs that the second twin goes without.
	omit func(adapter.Input) bool
	// messages lets the game's message count as a difference.
	messages bool
	// canvasOnly lets nothing count that lies around the game's canvas.
	canvasOnly bool
	// control plays the second twin twice, and counts a difference only where
	// those two agree. Without it, a game that never repeats itself always differs.
	control bool
}

// verdict is the answer to a contrast.
type verdict int

const (
	unknown verdict = iota
	alike
	different
	// moot means that the question does not arise, as in a game that is over.
	moot
)

// compare answers the contrast. It also returns the game as it is at the start.
func (h *harness) compare(ctx context.Context, c contrast) (result verdict, at *view, err error) {
	game, plan := h.forReplay(), c.plan
	var whole, part []shot
	c.plan = func(v *view) []shot {
		at, whole = v, plan(v)
		part = opening(whole)
		return part
	}
	result, err = h.race(ctx, game, c)
	if at != nil && whole == nil {
		result = moot
	}
	if err == nil && result != different && len(part) < len(whole) {
		c.plan = func(*view) []shot { return whole }
		result, err = h.race(ctx, game, c)
	}
	return result, at, unlessFault(err)
}

// opening returns the shots up to a little after the first picture, or all of
// them if that is not much more.
func opening(shots []shot) []shot {
	n := max(openingShots, slices.IndexFunc(shots, func(s shot) bool { return s.picture })+3)
	if len(shots) <= 2*n {
		return shots
	}
	part := slices.Clone(shots[:n])
	part[n-1].picture = true
	return part
}

// race plays the twins, and each no further than it takes to tell.
func (h *harness) race(ctx context.Context, game adapter.GameAdapter, c contrast) (verdict, error) {
	var shots []shot
	var with, without []glimpse
	err := h.fork(ctx, game, c.start, func(t *twin) error {
		shots = c.plan(t.now)
		return t.play(ctx, shots, func(_ int, g glimpse) (bool, error) {
			with = append(with, c.heed(g))
			return false, nil
		})
	})
	if len(with) == 0 || err != nil && !isFault(err) {
		return unknown, err
	}
	// Up to a fault, what the first twin showed still counts.
	undecided := err != nil || slices.ContainsFunc(with, func(g glimpse) bool { return g.lost })
	shots = omitting(shots[:len(with)], c.omit)

	var noise noise
	var differs bool
	err = h.fork(ctx, game, c.start, func(t *twin) error {
		return t.play(ctx, shots, func(i int, g glimpse) (_ bool, err error) {
			if without = append(without, c.heed(g)); !differs {
				differs, err = noise.exceeded(with[i], without[i], without[i])
			}
			return differs && !c.control, err
		})
	})
	if err == nil && differs && c.control {
		err = h.fork(ctx, game, c.start, func(t *twin) error {
			return t.play(ctx, shots, func(i int, again glimpse) (_ bool, err error) {
				differs, err = noise.exceeded(with[i], without[i], c.heed(again))
				return differs, err
			})
		})
	}
	switch {
	case err == nil && differs:
		return different, nil
	case err != nil || undecided || noise.any():
		return unknown, err
	}
	return alike, nil
}

// heed returns the part of a glimpse that counts.
func (c contrast) heed(g glimpse) glimpse {
	if !c.messages {
		g.message = 0
	}
	if c.canvasOnly && g.around != nil {
		g.text, g.labels = 0, slices.Concat(g.labels, g.around)
	}
	return g
}

// noise is what has differed between two runs of the same inputs.
type noise struct {
	state, text bool
	picture     picture.Difference
}

func (n *noise) any() bool { return n.state || n.text || !n.picture.Same() }

// exceeded reports whether with differs from without in a way that again does not.
func (n *noise) exceeded(with, without, again glimpse) (bool, error) {
	// A change in the picture must be this many times the noise, and reach this far beyond it.
	const factor, margin = 4, 16
	n.state = n.state || again.state != without.state || again.message != without.message
	n.text = n.text || again.text != without.text
	if !n.state && (with.state != without.state || with.message != without.message) || !n.text && with.text != without.text {
		return true, nil
	}
	chance, err := picture.Compare(without.png, again.png)
	if err != nil {
		return false, err
	}
	n.picture.Region, n.picture.Share = n.picture.Region.Union(chance.Region), max(n.picture.Share, chance.Share)
	effect, err := picture.Compare(without.png, with.png)
	if err != nil || effect.Share <= factor*n.picture.Share || !n.picture.Same() && effect.Region.In(n.picture.Region.Inset(-margin)) {
		return false, err
	}
	return differBeyond(with.png, without.png, without.labels)
}

// differBeyond reports whether two pictures that differ do so outside the boxes.
func differBeyond(a, b []byte, boxes []image.Rectangle) (bool, error) {
	if len(boxes) == 0 {
		return true, nil
	}
	var pixels [2][]byte
	for i, png := range [][]byte{a, b} {
		img, err := picture.Decode(png)
		if err != nil {
			return false, err
		}
		for _, box := range boxes {
			draw.Draw(img, box, image.Black, image.Point{}, draw.Src)
		}
		pixels[i] = img.Pix
	}
	return !bytes.Equal(pixels[0], pixels[1]), nil
}
