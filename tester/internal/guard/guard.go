// Package guard turns a panic in a driver or a host's callback into an error,
// so that a report is still written and the host lives on.
package guard

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/playwitness/playwitness/adapter"
)

// Do calls f. If it panics, the error says with what and where.
func Do(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%s panicked: %v", culprit(), p)
		}
	}()
	return f()
}

// Value is [Do] for a function with a result.
func Value[T any](f func() (T, error)) (v T, err error) {
	err = Do(func() error {
		v, err = f()
		return err
	})
	return v, err
}

// culprit names the function that is panicking. A whole stack would bury a report.
func culprit() string {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/") {
			return fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line)
		}
	}
}

// Adapter guards each call to a game, so that whoever opened a run still gets
// to close it, on whichever goroutine. Traits and Capabilities cannot return an
// error, so a panic in either one fails Open.
func Adapter(a adapter.GameAdapter) adapter.GameAdapter {
	if _, guarded := a.(guardedAdapter); guarded {
		return a
	}
	traits, err := Value(func() (adapter.Traits, error) { return a.Traits(), nil })
	return guardedAdapter{a, traits, err}
}

type guardedAdapter struct {
	inner     adapter.GameAdapter
	traits    adapter.Traits
	traitsErr error
}

func (a guardedAdapter) Traits() adapter.Traits { return a.traits }

func (a guardedAdapter) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if a.traitsErr != nil {
		return nil, a.traitsErr
	}
	game, err := Value(func() (adapter.Game, error) { return a.inner.Open(ctx, opts) })
	if err != nil {
		return nil, err
	}
	// Capabilities are settled at open, so asking once is enough.
	caps, err := Value(func() (adapter.Capabilities, error) { return game.Capabilities(), nil })
	if err != nil {
		return nil, errors.Join(err, Do(func() error { return game.Close() }))
	}
	return &guardedGame{game, caps}, nil
}

type guardedGame struct {
	adapter.Game
	caps adapter.Capabilities
}

func (g *guardedGame) Capabilities() adapter.Capabilities { return g.caps }

func (g *guardedGame) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	if err := ctx.Err(); err != nil {
		return adapter.Observation{}, err
	}
	return Value(func() (adapter.Observation, error) { return g.Game.Step(ctx, s) })
}

func (g *guardedGame) Picture(ctx context.Context) ([]byte, error) {
	return Value(func() ([]byte, error) { return g.Game.Picture(ctx) })
}

func (g *guardedGame) Close() error { return Do(g.Game.Close) }
