package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/drive"
	"github.com/playwitness/playwitness/tester/check/internal/screen"
)

// Spot is where the pointer goes: an element or, if the locator is empty, a point
// of the picture. On a phone, the pointer is a finger.
type Spot struct {
	Locator
	X, Y int
}

// DoubleClick double-clicks a spot. So do two clicks on one spot within half a
// second of game time.
type DoubleClick struct{ At Spot }

// Press holds the pointer down on a spot.
type Press struct {
	At Spot
	// For is game time. Zero means half a second.
	For time.Duration
}

// Scroll turns the mouse's wheel or, on a phone, swipes.
type Scroll struct {
	// At is where. Nil means the middle of the window.
	At *Spot
	// By is how many pixels to scroll down. A negative number scrolls up.
	By int
}

// Drag holds the pointer down from one spot to another.
type Drag struct{ From, To Spot }

// String returns the locator, or the point.
func (p Spot) String() string {
	if p.isPoint() {
		return fmt.Sprintf("at %d, %d", p.X, p.Y)
	}
	return p.Locator.String()
}

func (p Spot) isPoint() bool { return p.Locator == Locator{} }

func (p Spot) expand(f func(string) string) Spot { return Spot{p.Locator.expand(f), p.X, p.Y} }

func (p Spot) validate() error {
	if p.isPoint() {
		return need(p.X >= 0 && p.Y >= 0, "a point counts pixels from the top left, so it cannot be negative")
	}
	return errors.Join(need(p.X == 0 && p.Y == 0, "it takes an element or a point, not both"), p.Locator.validate())
}

// point makes a gesture on the spot.
func (r *runner) point(ctx context.Context, at Spot, gesture drive.Gesture) error {
	if at.isPoint() {
		return r.Input(ctx, gesture(at.X, at.Y)...)
	}
	return r.Point(ctx, at.finder(), screen.ToClick, gesture)
}

func (r *runner) click(x, y int) []adapter.Step {
	return r.Caps.Click(adapter.ButtonLeft, x, y, r.Caps.Ticks(drive.PollTime))
}

func (s Click) run(ctx context.Context, r *runner) error {
	return r.point(ctx, Spot{Locator: s.Locator}, r.click)
}

func (s ClickAt) run(ctx context.Context, r *runner) error {
	return r.point(ctx, Spot{X: s.X, Y: s.Y}, r.click)
}

// Validate implements [Step].
func (s DoubleClick) Validate() error { return s.At.validate() }

func (s DoubleClick) String() string { return "double-click " + s.At.String() }

func (s DoubleClick) expand(f func(string) string) Step { return DoubleClick{s.At.expand(f)} }

func (s DoubleClick) run(ctx context.Context, r *runner) error {
	r.ForgetClick()
	return r.point(ctx, s.At, func(x, y int) []adapter.Step { return r.Caps.DoubleClick(x, y, r.Caps.Ticks(2*drive.PollTime)) })
}

// Validate implements [Step].
func (s Press) Validate() error { return errors.Join(s.At.validate(), validDuration(s.For)) }

func (s Press) String() string { return "press " + s.At.String() }

func (s Press) expand(f func(string) string) Step { return Press{s.At.expand(f), s.For} }

func (s Press) run(ctx context.Context, r *runner) error {
	if r.Caps.Tick == 0 {
		return r.point(ctx, s.At, r.click)
	}
	err := r.point(ctx, s.At, func(x, y int) []adapter.Step {
		// It is a click without the release, and with no time passing after the press.
		steps := r.click(x, y)
		steps = steps[:len(steps)-1]
		steps[len(steps)-1].Ticks = 0
		return steps
	})
	if err != nil {
		return err
	}
	return r.letGoAfter(ctx, s.For)
}

// Validate implements [Step].
func (s Scroll) Validate() error {
	return errors.Join(need(s.By != 0, "it needs by, the pixels to scroll down, or up if they are negative"), cmp.Or(s.At, &Spot{}).validate())
}

func (s Scroll) String() string {
	if s.At == nil {
		return fmt.Sprintf("scroll by %d", s.By)
	}
	return fmt.Sprintf("scroll %s by %d", s.At, s.By)
}

func (s Scroll) expand(f func(string) string) Step {
	if s.At != nil {
		s.At = new(s.At.expand(f))
	}
	return s
}

func (s Scroll) run(ctx context.Context, r *runner) error {
	size, ticks := r.Viewport(), r.Caps.Ticks(drive.PollTime)
	at := cmp.Or(s.At, &Spot{X: size.Width / 2, Y: size.Height / 2})
	return r.point(ctx, *at, func(x, y int) []adapter.Step {
		if r.Caps.Device != adapter.DevicePhone {
			return []adapter.Step{{Inputs: []adapter.Input{{Kind: adapter.InputWheel, X: x, Y: y, Value: float64(s.By)}}, Ticks: ticks}}
		}
		toY := min(max(y-s.By, 0), size.Height-1)
		if toY != y-s.By {
			r.Doubts.Guess = "A swipe on the way here reached the screen's edge and fell short, so this says nothing about the game: scroll in smaller steps"
		}
		return r.Caps.Drag(x, y, x, toY, ticks)
	})
}

// Validate implements [Step].
func (s Drag) Validate() error {
	return errors.Join(s.From.validate(), s.To.validate(), need(s.From != s.To, "it needs two different spots, from and to"))
}

func (s Drag) String() string {
	return fmt.Sprintf("drag from %s to %s", strings.TrimPrefix(s.From.String(), "at "), strings.TrimPrefix(s.To.String(), "at "))
}

func (s Drag) expand(f func(string) string) Step { return Drag{s.From.expand(f), s.To.expand(f)} }

func (s Drag) run(ctx context.Context, r *runner) error {
	to := adapter.Element{X: s.To.X, Y: s.To.Y}
	if !s.To.isPoint() {
		var err error
		to, err = r.Locate(ctx, s.To.finder(), screen.ToSee)
		if err != nil {
			return err
		}
	}
	return r.point(ctx, s.From, func(x, y int) []adapter.Step {
		// The target may have moved since, as when the page was scrolled to the source.
		if now, ok := r.Screen.Again(to); ok && !s.To.isPoint() {
			to = now
		}
		return r.Caps.Drag(x, y, to.X, to.Y, r.Caps.Ticks(2*drive.PollTime))
	})
}
