package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

const (
	defaultHold = 500 * time.Millisecond
	// clickTries is how often a click starts over when its element changes
	// under the arriving pointer.
	clickTries = 3
)

func (s Click) run(ctx context.Context, r *runner) error { return s.use(ctx, r, toClick) }

func (s Click) use(ctx context.Context, r *runner, use purpose) error {
	for range clickTries {
		e, err := r.locate(ctx, s.Locator, use)
		if err != nil {
			return err
		}
		clicked, err := r.click(ctx, e, func() []adapter.Element { return r.candidates(s.Locator, use) })
		if clicked || err != nil {
			return err
		}
	}
	return r.blameAction("the element changed or was covered each time the pointer reached it")
}

// click finds the element again before each part of the gesture, so that it does
// not miss one that is moving. It gives up if the element goes before the press.
func (r *runner) click(ctx context.Context, e adapter.Element, found func() []adapter.Element) (clicked bool, err error) {
	r.beginInput()
	for _, s := range r.caps.Click(adapter.ButtonLeft, e.X, e.Y, r.caps.Ticks(pollTime)) {
		if now := found(); len(now) == 1 && now[0].Reachable && !now[0].Disabled {
			e = now[0]
		} else if !clicked {
			return false, nil
		}
		for i, in := range s.Inputs {
			s.Inputs[i].X, s.Inputs[i].Y = e.X, e.Y
			clicked = clicked || in.Down
		}
		if err := r.step(ctx, s); err != nil {
			return clicked, err
		}
	}
	return true, nil
}

func (s ClickAt) run(ctx context.Context, r *runner) error {
	return r.input(ctx, r.caps.Click(adapter.ButtonLeft, s.X, s.Y, r.caps.Ticks(pollTime))...)
}

func (s Fill) run(ctx context.Context, r *runner) error {
	e, err := r.locate(ctx, s.Locator, toFill)
	if err != nil {
		return err
	}
	if e.Type == "checkbox" || e.Type == "radio" {
		return s.tick(ctx, r, e)
	}
	if e.Type == "password" {
		r.secrets.addPassword(s.Value)
	}
	if err := r.send(ctx, adapter.Input{Kind: adapter.InputFill, Name: e.Ref, Text: s.Value}); err != nil {
		return err
	}
	now, ok := r.again(e)
	r.typed = append(r.typed, s.Value, now.Value)
	if ok && e.Type != "select" && !strings.EqualFold(now.Value, s.Value) {
		r.guess = fmt.Sprintf("The %s did not keep the value as it was typed, so this says nothing about the game: give one that it takes, or expect what it makes of it", describe(e))
	}
	return nil
}

// tick clicks a box, unless it already is as it should be.
func (s Fill) tick(ctx context.Context, r *runner, e adapter.Element) error {
	i := slices.Index([]string{"false", "true", "no", "yes", "off", "on", "unchecked", "checked"}, strings.ToLower(s.Value))
	if i < 0 {
		return testFailure("the %s takes the value true or false", describe(e))
	}
	want := strconv.FormatBool(i%2 == 1)
	if e.Value == want {
		return nil
	}
	if e.Type == "radio" && want == "false" {
		return testFailure("the %s cannot be unticked: tick another", describe(e))
	}
	return Click{s.Locator}.use(ctx, r, toFill)
}

func (s Type) run(ctx context.Context, r *runner) error {
	before := r.fieldValues()
	// The page does not say which field has the focus, so it may be this one.
	mayBePassword := slices.ContainsFunc(r.page.Elements, func(e adapter.Element) bool { return e.Type == "password" })
	err := r.send(ctx, adapter.Input{Kind: adapter.InputText, Text: s.Text})
	r.typed = append(r.typed, find.Filter(r.fieldValues(), func(value string) bool { return !slices.Contains(before, value) })...)
	if mayBePassword && !slices.ContainsFunc(r.text, func(piece string) bool { return strings.Contains(piece, s.Text) }) {
		r.secrets.addPassword(s.Text)
	}
	if len(before) > 0 && slices.Equal(before, r.fieldValues()) {
		r.guess = "No field took the typed text, as none had the focus, so this says nothing about the game: use fill"
	}
	return err
}

// fieldValues returns what the page's fields for text hold.
func (r *runner) fieldValues() []string {
	fields := find.Filter(r.page.Elements, func(e adapter.Element) bool { return e.Role == "textbox" })
	return each(fields, func(e adapter.Element) string { return e.Value })
}

func (s Goto) run(ctx context.Context, r *runner) error {
	return r.send(ctx, adapter.Input{Kind: adapter.InputGoto, Text: s.URL})
}

func (s Enter) run(ctx context.Context, r *runner) error {
	for _, state := range r.caps.States {
		if state.ID == s.State {
			return r.send(ctx, adapter.Input{Kind: adapter.InputEnter, Name: s.State})
		}
	}
	if len(r.caps.States) == 0 {
		return testFailure("the game declares no states")
	}
	return testFailure("the game declares no such state, only %s",
		some(each(r.caps.States, func(s adapter.State) string { return quote(s.ID) }), 20))
}

// send delivers an input that has no release, and lets the game react.
func (r *runner) send(ctx context.Context, in adapter.Input) error {
	return r.input(ctx, adapter.Step{Inputs: []adapter.Input{in}, Ticks: r.caps.Ticks(pollTime)})
}

func (s Wait) run(ctx context.Context, r *runner) error { return r.advance(ctx, s.For) }

func (s Tap) run(ctx context.Context, r *runner) error {
	presses, err := r.presses(s.Inputs)
	if err != nil {
		return err
	}
	return r.input(ctx, r.caps.Tap(presses, r.caps.Ticks(pollTime))...)
}

func (s Hold) run(ctx context.Context, r *runner) error {
	if r.caps.Tick == 0 {
		return Tap{Inputs: s.Inputs}.run(ctx, r)
	}
	presses, err := r.presses(s.Inputs)
	if err != nil {
		return err
	}
	if err := r.input(ctx, adapter.Step{Inputs: presses}); err != nil {
		return err
	}
	if err := r.advance(ctx, cmp.Or(s.For, defaultHold)); err != nil {
		return err
	}
	return r.step(ctx, adapter.Step{Inputs: adapter.Release(presses), Ticks: 1})
}

func (r *runner) presses(names []string) ([]adapter.Input, error) {
	presses := make([]adapter.Input, len(names))
	for i, name := range names {
		press, err := r.press(name)
		if err != nil {
			return nil, err
		}
		presses[i] = press
	}
	return presses, nil
}

// press turns the name of a key or an action into its input, by the same rules as play.
func (r *runner) press(name string) (adapter.Input, error) {
	offer := turn.Offer{Capabilities: r.caps}
	c, why := offer.Control(name)
	if why != "" {
		return adapter.Input{}, testFailure("%s cannot be pressed: %s. The game's inputs are %s. Name a key, or bind this under actions",
			quote(name), why, some(each(offer.Declared(), func(c turn.Control) string { return c.Name }), 20))
	}
	if key, _ := keys.Parse(name); c.Guessed && c.Key != key {
		r.guess = "The game does not declare " + quote(name) + ", so its key was a guess: name the key, or bind it under actions"
	}
	return c.Press, nil
}
