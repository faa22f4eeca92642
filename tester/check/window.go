package check

import (
	"context"
	"fmt"

	"github.com/playwitness/playwitness/adapter"
)

// Reload starts the game again with its storage kept, as F5 does in a browser.
type Reload struct{}

// Resize gives the game's window another size, in pixels.
type Resize struct{ Width, Height int }

// Blur takes the focus from the game's window, as switching to another does. No
// key or click arrives until a [Focus].
type Blur struct{}

// Focus gives the game's window its focus back.
type Focus struct{}

// Validate implements [Step].
func (Reload) Validate() error { return nil }

// Validate implements [Step].
func (s Resize) Validate() error {
	return need(min(s.Width, s.Height) >= 1 && max(s.Width, s.Height) <= maxSide, fmt.Sprintf("it needs a width and a height, each from 1 to %d", maxSide))
}

// Validate implements [Step].
func (Blur) Validate() error { return nil }

// Validate implements [Step].
func (Focus) Validate() error { return nil }

func (Reload) String() string   { return "reload" }
func (s Resize) String() string { return fmt.Sprintf("resize to %dx%d", s.Width, s.Height) }
func (Blur) String() string     { return "blur" }
func (Focus) String() string    { return "focus" }

func (s Reload) expand(func(string) string) Step { return s }
func (s Resize) expand(func(string) string) Step { return s }
func (s Blur) expand(func(string) string) Step   { return s }
func (s Focus) expand(func(string) string) Step  { return s }

func (Reload) run(ctx context.Context, r *runner) error {
	return r.Send(ctx, adapter.Input{Kind: adapter.InputReload})
}

func (s Resize) run(ctx context.Context, r *runner) error {
	return r.Send(ctx, adapter.Input{Kind: adapter.InputResize, X: s.Width, Y: s.Height})
}

func (Blur) run(ctx context.Context, r *runner) error {
	return r.Send(ctx, adapter.Input{Kind: adapter.InputBlur, Down: true})
}

func (Focus) run(ctx context.Context, r *runner) error {
	return r.Send(ctx, adapter.Input{Kind: adapter.InputBlur})
}
