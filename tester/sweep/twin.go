package sweep

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/gesture"
	"github.com/playwitness/playwitness/internal/picture"
)

// condensedTicks is the longest step that waits are joined into.
const condensedTicks = 60

// glimpse is what is compared between twins after one step.
type glimpse struct {
	state, text, message uint64
	png                  []byte
	// lost is set if a declared input or a click did not arrive.
	lost bool
}

func (r *rules) glimpse(v *view, png []byte) glimpse {
	return glimpse{
		state: r.digest(v), text: hash(v.Text...), message: hash(v.Labels[r.Message]), png: png,
		lost: slices.ContainsFunc(v.Undelivered, func(u adapter.Undelivered) bool {
			return u.Input.Kind != adapter.InputKey && u.Input.Kind != adapter.InputFill
		}),
	}
}

// twin is one of several runs that share their start.
type twin struct {
	*rules
	rec *adapter.Recording
	now *view

	steps []adapter.Step
	// shoot says after which of the steps a picture is taken.
	shoot  []bool
	played int
	// ahead holds the glimpses of a twin that has run to its end already.
	ahead []glimpse
}

// fork returns a twin at the end of the tape. Where the tape may not be
// replayed, and is only a setup, the setup runs afresh.
func (h *harness) fork(ctx context.Context, game adapter.GameAdapter, start *adapter.Tape) (*twin, error) {
	t := &twin{rules: h.rules}
	var err error
	if h.replayable(start) || h.setup == nil {
		t.rec, err = adapter.Replay(ctx, game, h.condense(start), adapter.ReplayOptions{})
	} else if t.rec, err = adapter.Record(ctx, game, start.Open); err == nil {
		err = t.rec.Setup(ctx, h.setup)
	}
	if err == nil {
		err = t.look(ctx, adapter.Step{Senses: adapter.SensePage})
	}
	if err != nil {
		return nil, errors.Join(err, t.close())
	}
	return t, nil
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

func (t *twin) look(ctx context.Context, s adapter.Step) error {
	s.Senses = (s.Senses | worldSenses) & t.caps.Senses
	obs, err := t.rec.Step(ctx, s)
	t.now = t.read(obs, t.now)
	return err
}

func (t *twin) close() error {
	if t == nil || t.rec == nil {
		return nil
	}
	return t.rec.Close()
}

func (t *twin) next(ctx context.Context) (g glimpse, err error) {
	i := t.played
	if t.played++; t.ahead != nil {
		return t.ahead[i], nil
	}
	if err := t.look(ctx, t.steps[i]); err != nil {
		return g, err
	}
	var png []byte
	if t.shoot[i] && t.caps.Pictures {
		png, err = t.rec.Picture(ctx)
	}
	return t.glimpse(t.now, png), err
}

// runAhead plays the twin to its end and closes it, to free a game that has
// only one instance.
func (t *twin) runAhead(ctx context.Context) error {
	ahead := make([]glimpse, len(t.steps))
	for i := range ahead {
		var err error
		if ahead[i], err = t.next(ctx); err != nil {
			return err
		}
	}
	t.ahead, t.played = ahead, 0
	return t.close()
}

// contrast asks whether some inputs make any difference.
type contrast struct {
	start *adapter.Tape
	// plan gives the steps to play from there, and after which of them to take
	// a picture. It gives none if the question does not arise.
	plan func(*view) (steps []adapter.Step, shoot []bool)
	// omit picks the inputs that the twin goes without.
	omit func(adapter.Input) bool
	// messages lets the game's message count as a difference.
	messages bool
	// control plays the twin twice, and counts a difference only where those
	// two agree. Without it, a game that never repeats itself always differs.
	control bool
}

func everyInput(adapter.Input) bool { return true }

// verdict is the answer to a contrast.
type verdict int

const (
	unknown verdict = iota
	alike
	different
)

// compare plays the twins side by side where it can, and stops at the first difference.
func (h *harness) compare(ctx context.Context, c contrast) (_ verdict, at *view, err error) {
	game := h.forReplay()
	var twins []*twin
	defer func() {
		for _, t := range twins {
			err = errors.Join(err, t.close())
		}
		if isFault(err) {
			err = nil // the oracles that watch for faults will tell of it
		}
	}()
	var steps []adapter.Step
	var shoot []bool
	for len(twins) < 2 || c.control && len(twins) < 3 {
		t, err := h.fork(ctx, game, c.start)
		if err != nil {
			return unknown, at, err
		}
		if twins = append(twins, t); len(twins) == 1 {
			at = t.now
			if steps, shoot = c.plan(at); len(steps) == 0 {
				return unknown, at, nil
			}
			t.steps = afterLettingGo(c.start, steps)
		} else {
			t.steps = afterLettingGo(c.start, omitting(steps, c.omit))
		}
		if t.shoot = shoot; !h.game.Traits().Concurrent {
			if err := t.runAhead(ctx); err != nil {
				return unknown, at, err
			}
		}
	}
	v, err := c.race(ctx, twins)
	return v, at, err
}

// race steps the twins together. The first is the one with the inputs.
func (c contrast) race(ctx context.Context, twins []*twin) (verdict, error) {
	result := alike
	var noise noise
	for range twins[0].steps {
		glimpses := make([]glimpse, len(twins))
		for i, t := range twins {
			var err error
			if glimpses[i], err = t.next(ctx); err != nil {
				return unknown, err
			}
		}
		with, without, again := glimpses[0], glimpses[1], glimpses[len(twins)-1]
		if !c.messages {
			with.message, again.message = without.message, without.message
		}
		differs, err := noise.exceeded(with, without, again)
		if differs || err != nil {
			return different, err
		}
		if with.lost || noise.any() {
			result = unknown
		}
	}
	return result, nil
}

// noise is what has differed between two runs of the same inputs.
type noise struct {
	state, text bool
	picture     picture.Difference
}

func (n *noise) any() bool { return n.state || n.text || !n.picture.Same() }

// exceeded reports whether with differs from without in a way that again does not.
func (n *noise) exceeded(with, without, again glimpse) (bool, error) {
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
	return effect.Share > 4*n.picture.Share && (n.picture.Same() || !effect.Region.In(n.picture.Region.Inset(-16))), err
}

func omitting(steps []adapter.Step, omit func(adapter.Input) bool) []adapter.Step {
	rest := slices.Clone(steps)
	for i, s := range rest {
		rest[i].Inputs = slices.DeleteFunc(slices.Clone(s.Inputs), omit)
	}
	return rest
}

// afterLettingGo returns the steps, beginning with the release of whatever is
// still down at the end of the tape.
func afterLettingGo(t *adapter.Tape, steps []adapter.Step) []adapter.Step {
	var down []adapter.Input
	for _, s := range t.Steps {
		for _, in := range s.Inputs {
			down = slices.DeleteFunc(down, func(d adapter.Input) bool { return d.Kind == in.Kind && d.Name == in.Name })
			if in.Down || in.Value != 0 {
				down = append(down, in)
			}
		}
	}
	steps = slices.Clone(steps)
	steps[0].Inputs = append(gesture.Release(down), steps[0].Inputs...)
	return steps
}

// watched returns the steps of the moves, and after which to take a picture.
// Pictures are dear, so that is now and then, and between two controls that
// may undo each other, as the first two pairs often do.
func (r *rules) watched(moves []move) (steps []adapter.Step, shoot []bool) {
	const every = 15
	steps, ends := stepsOf(r.caps, moves)
	shoot = make([]bool, len(steps))
	for i, m := range moves {
		nth := -1
		if len(m.hold) == 1 && (i == 0 || !slices.Equal(moves[i-1].hold, m.hold)) {
			nth = slices.Index(r.controls, m.hold[0])
		}
		shoot[ends[i]-1] = nth == 0 || nth == 2 || (i+1)%every == 0 || i == len(moves)-1
	}
	return steps, shoot
}

// saysEnded reports whether the game says in any way that it is over. Words
// that were on its first screen are instructions, not news.
func (r *rules) saysEnded(v *view, firstScreen []string) bool {
	words := slices.Clone(v.Events)
	for _, piece := range v.Text {
		if !slices.Contains(firstScreen, piece) {
			words = append(words, piece)
		}
	}
	for _, label := range v.Labels {
		words = append(words, label)
	}
	for name, value := range v.Stats {
		if value == 1 {
			words = append(words, name)
		}
	}
	// Joined, since a canvas may draw each word by itself.
	return v.ended || says(strings.Join(words, " "), r.endPhrases)
}
