package sweep

import (
	"context"
	"errors"
	"image"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/gesture"
)

// condensedTicks is the longest step that waits are joined into.
const condensedTicks = 60

// twin is one of several runs that share their start. They are played one
// after the other, since a game may have only one instance.
type twin struct {
	*rules
	rec *adapter.Recording
	now *view
	// down are the inputs that its start left down.
	down []adapter.Input
}

// shot is a step of a twin, and whether a picture follows it.
type shot struct {
	adapter.Step
	picture bool
}

// glimpse is what a twin showed after one shot.
type glimpse struct {
	state, text, message uint64
	png                  []byte
	// labels are the boxes of the page's labelled buttons and links, which the
	// browser itself repaints for the pointer and the focus.
	labels []image.Rectangle
	// around is the page beyond the game's canvas, if it has one.
	around []image.Rectangle
	// lost is set if a declared input or a click did not arrive.
	lost bool
}

func (r *rules) glimpse(v *view, png []byte) glimpse {
	return glimpse{
		state: r.digest(v), text: hash(v.Text...), message: hash(v.Labels[r.Message]), png: png, labels: labelBoxes(v), around: r.aroundCanvas(v),
		lost: slices.ContainsFunc(v.Undelivered, func(u adapter.Undelivered) bool {
			return u.Input.Kind != adapter.InputKey && u.Input.Kind != adapter.InputFill
		}),
	}
}

func labelBoxes(v *view) (boxes []image.Rectangle) {
	const focusRing = 4
	for _, e := range usable(v) {
		if (e.Tag == "button" || e.Tag == "a") && e.Text != "" {
			boxes = append(boxes, e.Box.Inset(-focusRing))
		}
	}
	return boxes
}

// aroundCanvas returns boxes that cover all but the page's largest canvas, or
// nil if that is too small to be where the game is played.
func (r *rules) aroundCanvas(v *view) []image.Rectangle {
	const share = 10
	w, h := r.caps.Viewport.Width, r.caps.Viewport.Height
	c := largestCanvas(v, image.Rect(0, 0, w, h))
	if c.Empty() || area(c)*share < w*h {
		return nil
	}
	return []image.Rectangle{image.Rect(0, 0, w, c.Min.Y), image.Rect(0, c.Max.Y, w, h), image.Rect(0, 0, c.Min.X, h), image.Rect(c.Max.X, 0, w, h)}
}

// fork calls use with a twin at the end of the tape. Where the tape may not be
// replayed, and is only a setup, the setup runs afresh.
func (h *harness) fork(ctx context.Context, game adapter.GameAdapter, start *adapter.Tape, use func(*twin) error) (err error) {
	t := &twin{rules: h.rules, down: stillDownAfter(start.Steps)}
	afresh := !h.replayable(start) && h.setup != nil
	if afresh {
		t.rec, err = adapter.Record(ctx, game, start.Open)
	} else {
		t.rec, err = adapter.Replay(ctx, game, h.condense(start), adapter.ReplayOptions{})
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.rec.Close()) }()
	if afresh {
		if err := t.rec.Setup(ctx, h.setup); err != nil {
			return err
		}
	}
	if err := t.step(ctx, adapter.Step{Senses: adapter.SensePage}); err != nil {
		return err
	}
	return use(t)
}

// condense joins each wait to the step before it, for a replay that nobody watches.
func (r *rules) condense(t *adapter.Tape) *adapter.Tape {
	short := t.Head(t.SetupSteps)
	for _, s := range t.Steps[t.SetupSteps:] {
		last := len(short.Steps) - 1
		if !r.turnBased() && last >= t.SetupSteps && len(s.Inputs) == 0 && short.Steps[last].Ticks < condensedTicks {
			short.Steps[last].Ticks += s.Ticks
		} else {
			short.Steps = append(short.Steps, s)
		}
	}
	return short
}

func stillDownAfter(steps []adapter.Step) (down []adapter.Input) {
	for _, s := range steps {
		for _, in := range s.Inputs {
			down = slices.DeleteFunc(down, func(d adapter.Input) bool { return d.Kind == in.Kind && d.Name == in.Name })
			if isPress(in) {
				down = append(down, in)
			}
		}
	}
	return down
}

func isPress(in adapter.Input) bool { return in.Down || in.Value != 0 }

func (t *twin) step(ctx context.Context, s adapter.Step) error {
	s.Senses = (s.Senses | worldSenses) & t.caps.Senses
	obs, err := t.rec.Step(ctx, s)
	t.now = t.read(obs, t.now)
	return err
}

// play lets go of what is down and plays the shots, until see has seen enough.
func (t *twin) play(ctx context.Context, shots []shot, see func(i int, g glimpse) (enough bool, err error)) error {
	for i, s := range shots {
		if s.Ticks > 0 && t.down != nil {
			s.Inputs, t.down = append(gesture.Release(t.down), s.Inputs...), nil
		}
		err := t.step(ctx, s.Step)
		var png []byte
		if err == nil && s.picture && t.caps.Pictures {
			png, err = t.rec.Picture(ctx)
		}
		if err != nil {
			return err
		}
		if enough, err := see(i, t.glimpse(t.now, png)); enough || err != nil {
			return err
		}
	}
	return nil
}

// shotsOf returns the steps as shots, with a picture after the last.
func shotsOf(steps []adapter.Step) []shot {
	shots := make([]shot, len(steps))
	for i, s := range steps {
		shots[i] = shot{s, i == len(steps)-1}
	}
	return shots
}

// watched returns the shots of the moves. Pictures are dear, so they are taken
// now and then, and within the first two pairs of controls, which often undo each other.
func (r *rules) watched(moves []move) []shot {
	const every = 15
	steps, ends := stepsOf(r.caps, moves)
	shots := shotsOf(steps)
	for i, m := range moves {
		nth := -1
		if len(m.hold) == 1 && (i == 0 || !slices.Equal(moves[i-1].hold, m.hold)) {
			nth = slices.Index(r.controls, m.hold[0])
		}
		if nth == 0 || nth == 2 || (i+1)%every == 0 {
			shots[ends[i]-1].picture = true
		}
	}
	return shots
}

// omitting returns the shots without the inputs that omit picks.
func omitting(shots []shot, omit func(adapter.Input) bool) []shot {
	rest := slices.Clone(shots)
	for i, s := range rest {
		rest[i].Inputs = slices.DeleteFunc(slices.Clone(s.Inputs), omit)
	}
	return rest
}

func everyInput(adapter.Input) bool { return true }

// unlessFault drops the game's own failure in a twin, of which the oracles
// that watch for faults will tell.
func unlessFault(err error) error {
	if isFault(err) {
		return nil
	}
	return err
}
