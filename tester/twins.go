package tester

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/replay"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

const (
	// maxParallelTwins bounds the games that are open at once.
	maxParallelTwins = 4
	// maxInputName keeps a long typed text from burying its result.
	maxInputName = 60
)

// twin is the session without one of its inputs, as [replay.Twin] plays it.
type twin struct {
	identity string
	effect   store.Effect
	uses     []replay.Use
}

// twins returns a twin for each input that arrived, in order of first use.
func (r *run) twins() []*twin {
	var all []*twin
	use := func(identity string, effect store.Effect, t playedTurn, press adapter.Input) {
		i := slices.IndexFunc(all, func(known *twin) bool { return known.identity == identity })
		if i < 0 {
			i, all = len(all), append(all, &twin{identity: identity, effect: effect})
		}
		all[i].effect.After = append(all[i].effect.After, t.after)
		all[i].uses = append(all[i].uses, replay.Use{Press: press, From: t.from, To: t.to})
	}
	for _, t := range r.played {
		for _, c := range slices.Concat(t.Holds, t.Taps) {
			use(c.Identity(), store.Effect{Input: c.Name, Guessed: c.Guessed}, t, c.Press)
		}
		if press, ok := gesturePress(t.Turn); ok {
			use(t.String(), store.Effect{Input: plain.Clip(t.String(), maxInputName)}, t, press)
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

func (r *run) runTwins(ctx context.Context, own replay.Record) []store.Effect {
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
			parted, err := guard.Value(func() (int, error) {
				return replay.Twin{Record: own, Noise: replay.NoiseOf(r.note.Repeat), Uses: t.uses}.Run(ctx, r.game)
			})
			switch {
			case err != nil:
				effects[i].Outcome, effects[i].Reason = store.EffectUnmeasured, r.reason(ctx, err).Error()
			case parted > 0:
				effects[i].Outcome, effects[i].Picture = store.EffectChanged, parted
			default:
				effects[i].Outcome = store.EffectNone
			}
		})
	}
	group.Wait()
	return effects
}
