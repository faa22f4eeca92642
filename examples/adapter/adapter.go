package main

import (
	"bytes"
	"context"
	"image/png"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

// paddleAdapter is all that Playwitness needs to play the engine.
type paddleAdapter struct{}

func (paddleAdapter) Traits() adapter.Traits {
	return adapter.Traits{Location: "paddle", Concurrent: true}
}

// Open makes a new engine, so no run sees what another has done.
func (paddleAdapter) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return run{newEngine(opts.Seed)}, nil
}

// run is one run of the game.
type run struct{ engine *engine }

func (run) Capabilities() adapter.Capabilities {
	return adapter.Capabilities{
		Tick:     time.Second / 60,
		Actions:  []adapter.Action{{Name: "left"}, {Name: "right"}, {Name: "serve"}},
		Pictures: true,
		Viewport: adapter.Size{Width: width, Height: height},
	}
}

// Step is the only place where the game's time passes.
func (r run) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	if err := ctx.Err(); err != nil {
		return adapter.Observation{}, err
	}
	// An input dropped in silence would look like a game that ignores it.
	accepted, refused := r.Capabilities().Accept(s.Inputs)
	for _, in := range accepted {
		r.engine.Pressed[in.Name] = in.Down
	}
	for range s.Ticks {
		r.engine.Update()
	}
	return adapter.Observation{Undelivered: refused}, nil
}

func (r run) Picture(context.Context) ([]byte, error) {
	var buf bytes.Buffer
	err := png.Encode(&buf, r.engine.Draw())
	return buf.Bytes(), err
}

func (run) Close() error { return nil }
