package prove

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// openingSteps is how much of a long comparison is tried first, since most
// differences show by then.
const openingSteps = 16

// comparison asks whether some inputs make any difference. One twin plays the
// steps with them, and a second plays the same steps without.
type comparison struct {
	start *adapter.Tape
	// plan gives the steps to play from there, or nil if the question does not arise.
	plan func(*world.State) []twinStep
	// omit picks the inputs that the second twin goes without.
	omit func(adapter.Input) bool
	// messages lets the game's message count as a difference.
	messages bool
	// canvasOnly lets nothing count that lies around the game's canvas.
	canvasOnly bool
	// beyondNoise plays the second twin twice, and counts a difference only where
	// those two agree. Without it, a game that never repeats itself always differs.
	beyondNoise bool
}

// Verdict is the answer to a comparison of twins.
type Verdict int

// The verdicts.
const (
	Unknown   Verdict = iota // an input was lost, the game failed, or it differs by itself
	Same                     // the inputs made no difference
	Different                // they made one
	Moot                     // the question does not arise, as in a game that is over
)

// answer is a verdict, with the game as it was where the twins parted.
type answer struct {
	Verdict
	// at is nil if the tape did not get that far. It also has the hindrance, if
	// any, that the first twin met afterwards.
	at *world.State
}

// compare plays the twins of a comparison.
func (g *Game) compare(ctx context.Context, c comparison) (answer, error) {
	game, plan := g.forReplay(), c.plan
	var whole, part []twinStep
	c.plan = func(s *world.State) []twinStep {
		whole = plan(s)
		part = opening(whole)
		return part
	}
	a, err := g.compareOnce(ctx, game, c)
	if a.at != nil && whole == nil {
		a.Verdict = Moot
	}
	if err == nil && a.Verdict != Different && len(part) < len(whole) {
		c.plan = func(*world.State) []twinStep { return whole }
		a, err = g.compareOnce(ctx, game, c)
	}
	return a, unlessFault(err)
}

// opening returns the steps up to a little after the first picture, or all of
// them if that is not much more.
func opening(steps []twinStep) []twinStep {
	n := max(openingSteps, slices.IndexFunc(steps, func(s twinStep) bool { return s.picture })+3)
	if len(steps) <= 2*n {
		return steps
	}
	part := slices.Clone(steps[:n])
	part[n-1].picture = true
	return part
}

func (g *Game) compareOnce(ctx context.Context, game *limited, c comparison) (a answer, err error) {
	var steps []twinStep
	var with []output
	err = g.withTwin(ctx, game, c.start, func(t *twin) error {
		at := t.now
		defer func() { a.at = hinderedAs(at, t.now) }()
		steps = c.plan(at)
		return t.play(ctx, steps, func(_ int, out output) (bool, error) {
			with = append(with, c.relevant(out))
			return false, nil
		})
	})
	if len(with) == 0 || unlessFault(err) != nil {
		return a, err
	}
	// Up to a fault or a lost input, the twins can still be seen to differ. They
	// can no longer be shown to be the same.
	incomplete := err != nil || slices.ContainsFunc(with, func(out output) bool { return out.lost })
	a.Verdict, err = g.playWithout(ctx, game, c, omitting(steps[:len(with)], c.omit), with)
	if a.Verdict == Same && incomplete {
		a.Verdict = Unknown
	}
	return a, err
}

// hinderedAs returns a state with the hindrance of a later one.
func hinderedAs(s, later *world.State) *world.State {
	hindered := *s
	hindered.Hindrance = later.Hindrance
	return &hindered
}

// playWithout plays the second twin against what the first showed, and no
// further than it takes to tell.
func (g *Game) playWithout(ctx context.Context, game *limited, c comparison, steps []twinStep, with []output) (Verdict, error) {
	var without []output
	var noise noise
	var differs bool
	play := func(see func(int, output) (bool, error)) error {
		return g.withTwin(ctx, game, c.start, func(t *twin) error { return t.play(ctx, steps, see) })
	}
	err := play(func(i int, out output) (_ bool, err error) {
		without = append(without, c.relevant(out))
		if !differs {
			differs, err = noise.exceeded(with[i], without[i], without[i])
		}
		return differs && !c.beyondNoise, err
	})
	if err == nil && differs && c.beyondNoise {
		err = play(func(i int, again output) (_ bool, err error) {
			differs, err = noise.exceeded(with[i], without[i], c.relevant(again))
			return differs, err
		})
	}
	switch {
	case err == nil && differs:
		return Different, nil
	case err != nil || noise.any():
		return Unknown, err
	}
	return Same, nil
}

// relevant returns the part of an output that counts in this comparison.
func (c comparison) relevant(out output) output {
	if !c.messages {
		out.message = 0
	}
	if c.canvasOnly && out.aroundCanvas != nil {
		out.text, out.masked = 0, slices.Concat(out.masked, out.aroundCanvas)
	}
	return out
}

// noise is what has differed so far between two runs of the same inputs.
type noise struct {
	state, text bool
	picture     picture.Difference
}

func (n *noise) any() bool { return n.state || n.text || !n.picture.Same() }

// exceeded reports whether with differs from without by more than noise. It
// first adds to the noise how again, a repeat of without, differs from that.
func (n *noise) exceeded(with, without, again output) (bool, error) {
	// A change in the picture must be this many times the noise, and reach this many pixels beyond it.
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
	return differBeyond(with.png, without.png, effect.Region, without.masked)
}

// differBeyond reports whether two pictures, which differ within region, do so outside the boxes.
func differBeyond(a, b []byte, region image.Rectangle, boxes []image.Rectangle) (bool, error) {
	if !slices.ContainsFunc(boxes, region.Overlaps) {
		return true, nil
	}
	if slices.ContainsFunc(boxes, region.In) {
		return false, nil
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
