package tester

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

const (
	// maxParallelTwins bounds the games that are open at once.
	maxParallelTwins = 4
	// maxInputName keeps a long typed text from burying its result.
	maxInputName = 60
)

// twin is a run of the session's tape without one input. Whatever moves by
// itself moves the same in both, so any difference is the input's doing.
type twin struct {
	identity string
	effect   store.Effect
	// without are the presses to leave out, each with its release.
	without []adapter.Input
}

// twins returns a twin for each input that arrived, in order of first use.
func (r *run) twins() []*twin {
	var all []*twin
	use := func(identity string, effect store.Effect, after int, press adapter.Input) {
		i := slices.IndexFunc(all, func(t *twin) bool { return t.identity == identity })
		if i < 0 {
			i, all = len(all), append(all, &twin{identity: identity, effect: effect})
		}
		all[i].effect.After, all[i].without = append(all[i].effect.After, after), append(all[i].without, press)
	}
	for _, t := range r.played {
		for _, c := range slices.Concat(t.Holds, t.Taps) {
			use(c.Identity(), store.Effect{Input: c.Name, Guessed: c.Guessed}, t.after, c.Press)
		}
		if press, ok := gesturePress(t.Turn); ok {
			use(t.String(), store.Effect{Input: plain.Clip(t.String(), maxInputName)}, t.after, press)
		}
	}
	return all
}

// gesturePress returns the input that makes a turn the gesture it is. A click's
// twin still moves the pointer, so that hovering is not taken for the click.
func gesturePress(t turn.Turn) (adapter.Input, bool) {
	button := adapter.Input{Kind: adapter.InputButton, Name: adapter.ButtonLeft, Down: true, X: t.At.X, Y: t.At.Y}
	switch t.Verb {
	case turn.Click, turn.Drag:
		return button, true
	case turn.RightClick:
		button.Name = adapter.ButtonRight
		return button, true
	case turn.Move:
		return adapter.Input{Kind: adapter.InputMove, X: t.At.X, Y: t.At.Y}, true
	case turn.Type:
		return adapter.Input{Kind: adapter.InputText, Text: t.Text}, true
	}
	return adapter.Input{}, false
}

func (r *run) runTwins(ctx context.Context, own record) []store.Effect {
	twins := r.twins()
	effects := make([]store.Effect, len(twins))
	places := make(chan struct{}, 1)
	if r.game.Traits().Concurrent {
		places = make(chan struct{}, min(runtime.GOMAXPROCS(0), maxParallelTwins))
	}
	var group sync.WaitGroup
	for i, t := range twins {
		places <- struct{}{}
		group.Go(func() {
			defer func() { <-places }()
			effects[i] = t.effect
			err := guard.Do(func() error { return t.run(ctx, r.game, own, &effects[i]) })
			if err != nil {
				effects[i].Outcome, effects[i].Reason = store.EffectUnmeasured, r.reason(ctx, err).Error()
			}
		})
	}
	group.Wait()
	return effects
}

// run plays the twin and fills in the effect. A difference is claimed only if a
// second run of the twin gives that very picture again.
func (t *twin) run(ctx context.Context, game adapter.GameAdapter, own record, effect *store.Effect) error {
	tape := t.tape(own.tape)
	if len(tape.Marks) == 0 {
		return incomparable("no picture followed it")
	}
	mark, parted, err := firstDifference(ctx, game, tape, func(m adapter.Mark, png []byte) (picture.Difference, error) {
		_, d, err := own.compare(m.Picture, png)
		return d, err
	})
	if err != nil || parted == nil {
		effect.Outcome = store.EffectNone
		return err
	}
	tape = tape.Head(mark.Steps)
	tape.Marks = []adapter.Mark{mark}
	_, other, err := firstDifference(ctx, game, tape, func(_ adapter.Mark, png []byte) (picture.Difference, error) {
		return picture.Compare(parted, png)
	})
	if err != nil || other != nil {
		return cmp.Or(err, error(incomparable("two runs without it gave different pictures")))
	}
	effect.Outcome, effect.Picture = store.EffectChanged, mark.Picture
	return nil
}

var errParted = errors.New("the runs have parted")

// firstDifference replays a tape up to the first picture that differs, and
// returns that picture, or nil if none does.
func firstDifference(
	ctx context.Context, game adapter.GameAdapter, tape *adapter.Tape, compare func(adapter.Mark, []byte) (picture.Difference, error),
) (at adapter.Mark, parted []byte, err error) {
	if err := ctx.Err(); err != nil {
		return at, nil, err
	}
	run, err := adapter.Replay(ctx, game, tape, adapter.ReplayOptions{OnPicture: func(m adapter.Mark, png []byte) error {
		d, err := compare(m, png)
		if err != nil || d.Same() {
			return err
		}
		at, parted = m, png
		return errParted
	}})
	switch {
	case errors.Is(err, errParted):
		return at, parted, nil
	case err != nil:
		return at, nil, err
	}
	return at, nil, run.Close()
}

// tape returns the session's tape without the input, in the turns that used
// it, and with only the marks that can differ.
func (t *twin) tape(original *adapter.Tape) *adapter.Tape {
	tape := *original
	tape.Steps = slices.Clone(original.Steps)
	// The marks are the pictures from 1, in order.
	tape.Marks = original.Marks[t.effect.After[0]:]
	var down []adapter.Input
	shown := 0
	for i, step := range tape.Steps {
		for shown < len(original.Marks) && original.Marks[shown].Steps <= i {
			shown++
		}
		used := slices.Contains(t.effect.After, shown)
		tape.Steps[i].Inputs = slices.DeleteFunc(slices.Clone(step.Inputs), func(in adapter.Input) bool {
			if j := slices.IndexFunc(down, func(d adapter.Input) bool { return sameControl(d, in) }); j >= 0 && !isPress(in) {
				down = slices.Delete(down, j, j+1)
				return true
			}
			drop := used && slices.Contains(t.without, in)
			if drop && isPress(in) {
				down = append(down, in)
			}
			return drop
		})
	}
	return &tape
}
