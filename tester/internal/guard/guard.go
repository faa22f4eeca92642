// Package guard turns a panic in a driver or a host's callback into an error,
// so that a report is still written and the host lives on.
package guard

import (
	"context"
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

// Adapter guards each call, so that whoever opened a run still gets to close
// it, on whichever goroutine.
func Adapter(a adapter.GameAdapter) adapter.GameAdapter { return guardedAdapter{a} }

type guardedAdapter struct{ adapter.GameAdapter }

func (a guardedAdapter) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	game, err := Value(func() (adapter.Game, error) { return a.GameAdapter.Open(ctx, opts) })
	if err != nil {
		return nil, err
	}
	return guardedGame{game}, nil
}

type guardedGame struct{ adapter.Game }

func (g guardedGame) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	if err := ctx.Err(); err != nil {
		return adapter.Observation{}, err
	}
	return Value(func() (adapter.Observation, error) { return g.Game.Step(ctx, s) })
}

func (g guardedGame) Picture(ctx context.Context) ([]byte, error) {
	return Value(func() ([]byte, error) { return g.Game.Picture(ctx) })
}

func (g guardedGame) Close() error { return Do(g.Game.Close) }
