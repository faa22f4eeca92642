package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/playwitness/playwitness/adapter"
)

const (
	defaultWidth, defaultHeight = 960, 540
	phoneWidth, phoneHeight     = 390, 844
	maxFitWidth, maxFitHeight   = 1600, 1200
	maxSide                     = 4096
)

func checkViewport(size adapter.Size) error {
	if size == (adapter.Size{}) || min(size.Width, size.Height) > 0 && max(size.Width, size.Height) <= maxSide {
		return nil
	}
	return fmt.Errorf("%w: the viewport is %dx%d, and each side must be from 1 to %d", ErrOptions, size.Width, size.Height, maxSide)
}

// viewport returns the size of a run, or zero if the game has yet to be measured.
func (a *Adapter) viewport(open adapter.OpenOptions) adapter.Size {
	a.mu.Lock()
	defer a.mu.Unlock()
	return cmp.Or(open.Viewport, a.opts.Viewport, a.fitted[smallest(open.Machine)])
}

// smallest returns the viewport that a game gets on a machine, unless it needs more room.
func smallest(m adapter.Machine) adapter.Size {
	if m.Device == adapter.DevicePhone {
		return adapter.Size{Width: phoneWidth, Height: phoneHeight}
	}
	return adapter.Size{Width: defaultWidth, Height: defaultHeight}
}

// openFitted opens the game in a viewport that shows all of it. A game that
// needs a larger one is opened again rather than resized, so that it boots as
// it will in a replay.
func (a *Adapter) openFitted(ctx context.Context, s *shared, opts adapter.OpenOptions) (*game, error) {
	opts.Viewport = smallest(opts.Machine)
	g, err := openGame(ctx, s, opts)
	if err != nil {
		return nil, err
	}
	fit := adapter.Size{
		Width:  min(max(g.extent.Width, opts.Viewport.Width), maxFitWidth),
		Height: min(max(g.extent.Height, opts.Viewport.Height), maxFitHeight),
	}
	a.mu.Lock()
	a.fitted[opts.Viewport] = fit
	a.mu.Unlock()
	if fit == opts.Viewport {
		return g, nil
	}
	if err := errors.Join(g.Close(), ctx.Err()); err != nil {
		return nil, err
	}
	opts.Viewport = fit
	return openGame(ctx, s, opts)
}
