package tester

import (
	"context"
	"fmt"

	"github.com/playwitness/playwitness/adapter"
)

// guard turns a panic in a driver into an error, so that the session still
// writes its note and the host lives on.
func guard(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("a driver panicked: %v", p)
		}
	}()
	return f()
}

func guarded[T any](f func() (T, error)) (v T, err error) {
	err = guard(func() error {
		v, err = f()
		return err
	})
	return v, err
}

// guardedAdapter guards each call, so that whoever opened a run still gets to
// close it, on whichever goroutine.
type guardedAdapter struct{ adapter.GameAdapter }

func (a guardedAdapter) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	return guarded(func() (adapter.Game, error) {
		game, err := a.GameAdapter.Open(ctx, opts)
		if err != nil {
			return nil, err
		}
		return guardedGame{game}, nil
	})
}

type guardedGame struct{ adapter.Game }

func (g guardedGame) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	if err := ctx.Err(); err != nil {
		return adapter.Observation{}, err
	}
	return guarded(func() (adapter.Observation, error) { return g.Game.Step(ctx, s) })
}

func (g guardedGame) Picture(ctx context.Context) ([]byte, error) {
	return guarded(func() ([]byte, error) { return g.Game.Picture(ctx) })
}

func (g guardedGame) Close() error { return guard(g.Game.Close) }
