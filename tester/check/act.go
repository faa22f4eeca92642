package check

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/keys"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/drive"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/check/internal/screen"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

const defaultHold = 500 * time.Millisecond

func (s Fill) run(ctx context.Context, r *runner) error {
	e, err := r.Locate(ctx, s.finder(), screen.ToFill)
	if err != nil {
		return err
	}
	if e.Type == "checkbox" || e.Type == "radio" {
		return s.tick(ctx, r, e)
	}
	if e.Type == "password" {
		r.secrets.AddPassword(s.Value)
	}
	if err := r.Send(ctx, adapter.Input{Kind: adapter.InputFill, Name: e.Ref, Text: s.Value}); err != nil {
		return err
	}
	now, ok := r.Screen.Again(e)
	r.Screen.AddTyped(s.Value, now.Value)
	if ok && e.Type != "select" && !strings.EqualFold(now.Value, s.Value) {
		r.Doubts.Guess = fmt.Sprintf("The %s did not keep the value as it was typed, so this says nothing about the game: give one that it takes, or expect what it makes of it", find.Describe(e))
	}
	return nil
}

// tick clicks a box, unless it already is as it should be.
func (s Fill) tick(ctx context.Context, r *runner, e adapter.Element) error {
	i := slices.Index([]string{"false", "true", "no", "yes", "off", "on", "unchecked", "checked"}, strings.ToLower(s.Value))
	if i < 0 {
		return blame.Test("the %s takes the value true or false", find.Describe(e))
	}
	want := strconv.FormatBool(i%2 == 1)
	if e.Value == want {
		return nil
	}
	if e.Type == "radio" && want == "false" {
		return blame.Test("the %s cannot be unticked: tick another", find.Describe(e))
	}
	return r.Point(ctx, s.finder(), screen.ToFill, r.click)
}

func (s Type) run(ctx context.Context, r *runner) error {
	before := r.Screen.FieldValues()
	// The page does not say which field has the focus, so it may be this one.
	mayBePassword := slices.ContainsFunc(r.Screen.Page.Elements, func(e adapter.Element) bool { return e.Type == "password" })
	err := r.Send(ctx, adapter.Input{Kind: adapter.InputText, Text: s.Text})
	r.Screen.AddTyped(list.Filter(r.Screen.FieldValues(), func(value string) bool { return !slices.Contains(before, value) })...)
	if mayBePassword && !slices.ContainsFunc(r.Screen.Text, func(piece string) bool { return strings.Contains(piece, s.Text) }) {
		r.secrets.AddPassword(s.Text)
	}
	if len(before) > 0 && slices.Equal(before, r.Screen.FieldValues()) {
		r.Doubts.Guess = "No field took the typed text, as none had the focus, so this says nothing about the game: use fill"
	}
	return err
}

func (s Goto) run(ctx context.Context, r *runner) error {
	return r.Send(ctx, adapter.Input{Kind: adapter.InputGoto, Text: s.URL})
}

func (s Enter) run(ctx context.Context, r *runner) error {
	for _, state := range r.Caps.States {
		if state.ID == s.State {
			return r.Send(ctx, adapter.Input{Kind: adapter.InputEnter, Name: s.State})
		}
	}
	if len(r.Caps.States) == 0 {
		return blame.Test("the game declares no states")
	}
	return blame.Test("the game declares no such state, only %s",
		plain.Some(list.Map(r.Caps.States, func(s adapter.State) string { return plain.Quote(s.ID) }), 20))
}

func (s Wait) run(ctx context.Context, r *runner) error { return r.Advance(ctx, s.For) }

func (s Tap) run(ctx context.Context, r *runner) error {
	presses, err := r.presses(s.Inputs)
	if err != nil {
		return err
	}
	return r.Input(ctx, r.Caps.Tap(presses, r.Caps.Ticks(drive.PollTime))...)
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
	offer := turn.Offer{Capabilities: r.Caps}
	c, why := offer.Control(name)
	if pad, ok := adapter.ParsePad(name); ok && why != "" {
		if !r.Caps.Takes(adapter.InputPad) {
			return pad, blame.Test("%s cannot be pressed, because no gamepad is plugged in: set gamepad: true", plain.Quote(name))
		}
		return pad, nil
	}
	if why != "" {
		return adapter.Input{}, blame.Test("%s cannot be pressed: %s. The game's inputs are %s. Name a key, or bind this under actions",
			plain.Quote(name), why, plain.Some(list.Map(offer.Declared(), func(c turn.Control) string { return c.Name }), 20))
	}
	if key, _ := keys.Parse(name); c.Guessed && c.Key != key {
		r.Doubts.Guess = "The game does not declare " + plain.Quote(name) + ", so its key was a guess: name the key, or bind it under actions"
	}
	return c.Press, nil
}
