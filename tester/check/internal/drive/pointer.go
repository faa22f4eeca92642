package drive

import (
	"context"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/check/internal/screen"
)

// pointTries is how often a gesture starts over when its element changes under
// the arriving pointer.
const pointTries = 3

// Gesture returns the steps that use the pointer at one point, such as a click.
type Gesture func(x, y int) []adapter.Step

// Point waits for the element that the locator names, and makes the gesture on it.
func (d *Driver) Point(ctx context.Context, l find.Locator, use screen.Purpose, gesture Gesture) error {
	for range pointTries {
		e, err := d.Locate(ctx, l, use)
		if err != nil {
			return err
		}
		pressed, err := d.follow(ctx, e, gesture, func() []adapter.Element { return d.Screen.Candidates(l, use) })
		if pressed || err != nil {
			return err
		}
	}
	return d.Doubts.Action("the element changed or was covered each time the pointer reached it")
}

// follow finds the element again before each part of the gesture, so that it does
// not miss one that is moving. It gives up if the element goes before the press.
func (d *Driver) follow(ctx context.Context, e adapter.Element, gesture Gesture, found func() []adapter.Element) (pressed bool, err error) {
	d.BeginInput()
	for i := range gesture(e.X, e.Y) {
		if now := found(); len(now) == 1 && now[0].Reachable && !now[0].Disabled {
			e = now[0]
		} else if !pressed {
			return false, nil
		}
		s := gesture(e.X, e.Y)[i]
		pressed = pressed || slices.ContainsFunc(s.Inputs, adapter.Input.IsPress)
		if err := d.Step(ctx, s); err != nil {
			return pressed, err
		}
	}
	return true, nil
}

// ForgetClick keeps the next click from making a double click with the last.
func (d *Driver) ForgetClick() { d.clicks = adapter.Clicks{} }

// LetGo releases whatever is held, apart from the window's focus, and lets a tick pass.
func (d *Driver) LetGo(ctx context.Context) error {
	presses := list.Filter(d.held.Presses(), func(in adapter.Input) bool { return in.Kind != adapter.InputBlur })
	return d.Step(ctx, adapter.Step{Inputs: adapter.Release(presses), Ticks: 1})
}
