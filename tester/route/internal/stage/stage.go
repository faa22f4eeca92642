// Package stage plays a route's inputs on a game. A [Stage] knows how to get to
// the route's start. From there it can make a [Take], which is a replay that can
// be relied on, survey a run to make its trail, or run a search's trials.
package stage

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync/atomic"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/timeline"
)

// Refusal is a reason why a route cannot be played on a game. Nothing has failed.
type Refusal string

func (reason Refusal) Error() string { return string(reason) }

// ErrWrites refuses to repeat a run that may have changed something on a server.
const ErrWrites = Refusal("it writes to a server, and each replay would do so again. Allow that with allow: {server_writes: true} in playwitness.yaml")

// Stage is a game, and the way to where a route starts in it. Its methods may be
// called concurrently if the game's may.
type Stage struct {
	Game   adapter.GameAdapter
	Open   adapter.OpenOptions
	Setup  adapter.Setup
	Ignore []string
	// Before are the steps of the routes that come first.
	Before []adapter.Step
	// ReplayWrites lets the game be opened again after a run has written to a server.
	ReplayWrites bool

	wrote atomic.Bool
	// saved is the state at the route's start, if the game can save one.
	saved []byte
}

// playhead is an open run, at some tick of a timeline.
type playhead struct {
	run  *kept.Run
	tape timeline.Timeline
	now  int
	// undelivered are the inputs since boot that did not reach the game.
	undelivered []adapter.Undelivered
	// costs gets the cost of each frame that is played, unless it is nil.
	costs *[]time.Duration
}

// play opens the game from boot, or from a saved state if one is given, and hands
// it to do at the route's start.
func (s *Stage) play(ctx context.Context, tape timeline.Timeline, saved []byte, log *kept.Log, do func(*playhead) error) error {
	if s.wrote.Load() && !s.ReplayWrites {
		return ErrWrites
	}
	open := s.Open
	open.Settled, open.Saved = true, saved
	run, err := kept.Open(ctx, s.Game, open, kept.Options{Ignore: s.Ignore, Log: log, OnIncident: func(in adapter.Incident) {
		if in.Kind == adapter.IncidentServerWrite {
			s.wrote.Store(true)
		}
	}})
	if err != nil {
		return err
	}
	p := &playhead{run: run, tape: tape}
	err = playable(run.Capabilities(), tape)
	if err == nil && saved == nil {
		err = s.approach(ctx, p)
	}
	if err == nil {
		err = do(p)
	}
	return errors.Join(err, run.Close())
}

func playable(caps adapter.Capabilities, tape timeline.Timeline) error {
	switch {
	case caps.RealTime:
		return Refusal("the game runs in real time, so no replay of it is exact")
	case caps.Tick != tape.Tick:
		return Refusal(fmt.Sprintf("the game's tick was %s when it was played, and is now %s", tape.Tick, caps.Tick))
	}
	return nil
}

func (s *Stage) approach(ctx context.Context, p *playhead) error {
	if s.Setup != nil {
		if err := guard.Do(func() error { return p.run.Setup(ctx, s.Setup) }); err != nil {
			return fmt.Errorf("setup: %w", err)
		}
	}
	_, err := p.steps(ctx, s.Before, 0)
	return err
}

// steps plays some steps, and looks only after the last.
func (p *playhead) steps(ctx context.Context, steps []adapter.Step, senses adapter.Sense) (obs adapter.Observation, err error) {
	if len(steps) == 0 {
		steps = []adapter.Step{{}}
	}
	for i, step := range steps {
		if i == len(steps)-1 {
			step.Senses = senses
		}
		if p.costs != nil {
			step.Senses |= adapter.SenseCost
		}
		obs, err = p.run.Step(ctx, step)
		p.undelivered = append(p.undelivered, obs.Undelivered...)
		if p.costs != nil {
			*p.costs = append(*p.costs, obs.FrameCosts...)
		}
		if err != nil {
			break
		}
	}
	return obs, err
}

// to plays on until a tick, and looks there.
func (p *playhead) to(ctx context.Context, tick int, senses adapter.Sense) (adapter.Observation, error) {
	steps := p.tape.Between(p.now, tick)
	p.now = tick
	return p.steps(ctx, steps, senses)
}

// png returns the screen, or nil if the game gives no pictures.
func (p *playhead) png(ctx context.Context) ([]byte, error) {
	if !p.run.Capabilities().Pictures {
		return nil, nil
	}
	return p.run.Picture(ctx)
}

// pixels is [playhead.png], decoded.
func (p *playhead) pixels(ctx context.Context) (*image.RGBA, error) {
	png, err := p.png(ctx)
	if png == nil || err != nil {
		return nil, err
	}
	return picture.Decode(png)
}

// nextMultiple returns the first multiple of every that is above tick.
func nextMultiple(tick, every int) int { return (tick/every + 1) * every }
