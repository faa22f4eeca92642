package adaptertest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
)

func rules() []rule {
	return []rule{
		{"traits", "", (*suite).traits, "Traits names the game's location, the same each time."},
		{"open", "", (*suite).open, "The zero OpenOptions open a run, and the zero Step observes it."},
		{"capabilities", "open", (*suite).capabilities, "Names are given and unique, keys are spelled as keys.Parse spells them, and pictures and a pointer come with a viewport."},
		{"close", "open", (*suite).close, "Close succeeds, closing again does nothing, and another run can then be opened."},
		{"context", "close", (*suite).context, "A context bounds its call and not the run. One that has ended gives its own error, never a Fault."},
		{"picture", "close", (*suite).picture, "Picture returns a PNG of the viewport's size, or errors.ErrUnsupported if no pictures are declared."},
		{"delivered", "close", (*suite).delivered, "Each kind of input that is declared can arrive."},
		{"undelivered", "close", (*suite).undelivered, "An input that is not offered, or of an unknown kind, is reported as undelivered with a reason. It is no error."},
		{"settled", "delivered", (*suite).settled, "Capabilities stay as they were at open."},
		{"keys", "close", (*suite).keys, "OpenOptions.Keys wins over the adapter's own bindings."},
		{"senses", "delivered", (*suite).senses, "A sense is filled only when it is both offered and wanted."},
		{"events", "delivered", (*suite).events, "An event is reported once."},
		{"ownership", "delivered", (*suite).ownership, "The caller owns an observation: later steps leave it as it is."},
		{"stands-still", "picture", (*suite).standsStill, "Unless it declares RealTime, the game advances only by a step's ticks: not by waiting, observing or taking a picture."},
		{"fresh-start", "stands-still", (*suite).freshStart, "Every run starts from the beginning, with empty storage and nothing held."},
		{"repeatable", "fresh-start", (*suite).repeatable, "The same options and steps give the same run: seed the random numbers and step the clock, or declare RealTime."},
		{"sensing", "repeatable", (*suite).sensing, "What is sensed, and whether pictures are taken, never changes the game."},
		{"ticks", "sensing", (*suite).ticks, "Ticks add up however they are split into steps, and an input stays down until it is let up."},
		{"shared-key", "repeatable", (*suite).sharedKey, "A key that an action or an axis holds stays down when the same key is pressed and released directly."},
		{"restores", "sensing", (*suite).restores, "If SenseSave is offered, a run that is opened at a saved state goes on exactly as the saved run would have."},
		{"further-inputs", "repeatable", (*suite).furtherInputs, "Each kind that Capabilities.Inputs lists can arrive, and a run with them repeats."},
		{"machine", "sensing", (*suite).machine, "A phone takes touches, a gamepad is there only when it is asked for, and a run on another machine repeats and leaves the next run as it was."},
		{"resize", "picture", (*suite).resize, "After a resize, the pictures and the pointer's range have the new size."},
		{"focus", "undelivered", (*suite).focus, "While the window has no focus or is hidden, a press is undelivered. Once it is back, a press arrives."},
		{"storage", "fresh-start", (*suite).storage, "If SenseStorage is offered, OpenOptions.Storage is there at boot and after a reload, and is gone in the next run."},
		{"timing", "sensing", (*suite).timing, "A sound is reported once, with the tick in which it started, and a step has at most one cost for each tick."},
		{"concurrent", "repeatable", (*suite).concurrent, "If Traits.Concurrent is set, runs that are open at once leave each other alone."},
		{"responds", "repeatable", (*suite).responds, "Input that arrives reaches the game. A game may ignore input, so this is either seen or not checked."},
	}
}

func (s *suite) traits(context.Context) error {
	first, second := s.adapter.Traits(), s.adapter.Traits()
	switch {
	case first.Location == "":
		return errors.New("the location is empty")
	case first != second:
		return fmt.Errorf("they were %+v, then %+v", first, second)
	}
	return nil
}

func (s *suite) open(ctx context.Context) error {
	return s.with(ctx, adapter.OpenOptions{}, func(g adapter.Game) error {
		s.caps = g.Capabilities()
		s.script = newScript(s.caps)
		_, err := step(ctx, g, adapter.Step{})
		return err
	})
}

func (s *suite) capabilities(context.Context) error {
	var problems []error
	seen := map[[2]string]bool{}
	check := func(what, name string, bound ...keys.Key) {
		if name == "" || seen[[2]string{what, name}] {
			problems = append(problems, fmt.Errorf("the %s name %q is empty or declared twice", what, name))
		}
		seen[[2]string{what, name}] = true
		for _, key := range bound {
			if parsed, _ := keys.Parse(string(key)); parsed != key {
				problems = append(problems, fmt.Errorf("the %s %q has the key %q, which keys.Parse does not return", what, name, key))
			}
		}
	}
	for _, a := range s.caps.Actions {
		check("action", a.Name, a.Key)
	}
	for _, a := range s.caps.Axes {
		check("axis", a.Name, a.Plus, a.Minus)
	}
	for _, state := range s.caps.States {
		check("state", state.ID)
	}
	if s.caps.Tick < 0 {
		problems = append(problems, fmt.Errorf("a tick lasts %v", s.caps.Tick))
	}
	if size := s.caps.Viewport; (s.caps.Pictures || s.caps.Pointer) && min(size.Width, size.Height) <= 0 {
		problems = append(problems, fmt.Errorf("the viewport is %dx%d", size.Width, size.Height))
	}
	return errors.Join(problems...)
}

func (s *suite) close(ctx context.Context) error {
	return s.with(ctx, usual(), func(first adapter.Game) error {
		if err := first.Close(); err != nil {
			return fmt.Errorf("closing: %w", err)
		}
		return s.with(ctx, usual(), func(second adapter.Game) error {
			if err := first.Close(); err != nil {
				return fmt.Errorf("closing again: %w", err)
			}
			if _, err := step(ctx, second, adapter.Step{Ticks: 1}); err != nil {
				return fmt.Errorf("on the next run: %w", err)
			}
			return nil
		})
	})
}

func (s *suite) context(ctx context.Context) error {
	ended, cancel := context.WithCancel(ctx)
	defer cancel()
	err := s.with(ended, usual(), func(g adapter.Game) error {
		cancel()
		if _, err := step(ctx, g, adapter.Step{Ticks: 1}); err != nil {
			return fmt.Errorf("after Open's context had ended: %w", err)
		}
		_, err := g.Step(ended, adapter.Step{Ticks: 1})
		return cancellation("Step", err)
	})
	if err != nil {
		return err
	}
	return cancellation("Open", s.with(ended, usual(), func(adapter.Game) error { return nil }))
}

func cancellation(call string, err error) error {
	if _, fault := errors.AsType[*adapter.Fault](err); fault || !errors.Is(err, context.Canceled) {
		return fmt.Errorf("with a cancelled context, %s returned the error %s", call, fmt.Sprint(err))
	}
	return nil
}

func (s *suite) picture(ctx context.Context) error {
	return s.with(ctx, usual(), func(g adapter.Game) error {
		caps := g.Capabilities()
		data, err := g.Picture(ctx)
		switch {
		case !caps.Pictures && errors.Is(err, errors.ErrUnsupported):
			return nil
		case !caps.Pictures:
			return fmt.Errorf("no pictures are declared, and Picture returned the error %s", fmt.Sprint(err))
		case err != nil:
			return fmt.Errorf("taking a picture before any step: %w", err)
		}
		config, err := png.DecodeConfig(bytes.NewReader(data))
		if err != nil {
			return err
		}
		if size := caps.Viewport; config.Width != size.Width || config.Height != size.Height {
			return fmt.Errorf("the picture is %dx%d and the viewport %dx%d", config.Width, config.Height, size.Width, size.Height)
		}
		return nil
	})
}

// each plays the script on a new run, and calls after on each observation.
func (s *suite) each(ctx context.Context, want adapter.Sense, after func(adapter.Game, adapter.Step, adapter.Observation) error) error {
	return s.with(ctx, usual(), func(g adapter.Game) error {
		for _, st := range s.script {
			st.Senses = want
			obs, err := step(ctx, g, st)
			if err != nil {
				return err
			}
			if err := after(g, st, obs); err != nil {
				return err
			}
		}
		return nil
	})
}

// delivered asks for one arrival of each kind, since a game may refuse a
// particular move for reasons of its own.
func (s *suite) delivered(ctx context.Context) error {
	arrived := map[adapter.InputKind]bool{}
	var lost []adapter.Undelivered
	err := s.each(ctx, 0, func(_ adapter.Game, st adapter.Step, obs adapter.Observation) error {
		lost = append(lost, obs.Undelivered...)
		if n := len(st.Inputs); n > 0 && !reported(obs, st.Inputs[n-1]) {
			arrived[st.Inputs[n-1].Kind] = true
		}
		return nil
	})
	if i := slices.IndexFunc(lost, func(u adapter.Undelivered) bool { return !arrived[u.Input.Kind] }); err == nil && i >= 0 {
		return fmt.Errorf("no input of the kind %q arrived; %q did not because: %s", lost[i].Input.Kind, lost[i].Input, lost[i].Reason)
	}
	return err
}

func reported(obs adapter.Observation, in adapter.Input) bool {
	return slices.ContainsFunc(obs.Undelivered, func(u adapter.Undelivered) bool { return u.Input == in && u.Reason != "" })
}

func (s *suite) undelivered(ctx context.Context) error {
	const undeclared = "adaptertest-undeclared"
	inputs := []adapter.Input{
		{Kind: "adaptertest-future-kind", Down: true},
		{Kind: adapter.InputAction, Name: undeclared, Down: true},
		{Kind: adapter.InputAxis, Name: undeclared, Value: 1},
		{Kind: adapter.InputEnter, Name: undeclared},
		{Kind: adapter.InputKey, Name: "A", Down: true},
		{Kind: adapter.InputText, Text: "a"},
		{Kind: adapter.InputMove},
		{Kind: adapter.InputButton, Name: adapter.ButtonLeft, Down: true, X: s.caps.Viewport.Width + 10},
	}
	inputs = append(inputs, furtherInputs(s.caps.Viewport)...)
	for _, a := range s.caps.Actions {
		inputs = append(inputs, adapter.Input{Kind: adapter.InputAction, Name: a.Name, Down: true})
	}
	for _, a := range s.caps.Axes {
		inputs = append(inputs, adapter.Input{Kind: adapter.InputAxis, Name: a.Name, Value: 1})
	}
	inputs = slices.DeleteFunc(inputs, func(in adapter.Input) bool { return s.caps.Refusal(in) == "" })
	return s.with(ctx, usual(), func(g adapter.Game) error {
		obs, err := step(ctx, g, adapter.Step{Inputs: inputs, Ticks: 1})
		if i := slices.IndexFunc(inputs, func(in adapter.Input) bool { return !reported(obs, in) }); err == nil && i >= 0 {
			return fmt.Errorf("%q was not reported with a reason, although %s", inputs[i], s.caps.Refusal(inputs[i]))
		}
		return err
	})
}

func (s *suite) settled(ctx context.Context) error {
	return s.with(ctx, usual(), func(g adapter.Game) error {
		before := fmt.Sprintf("%+v", g.Capabilities())
		for _, st := range s.script {
			if _, err := step(ctx, g, st); err != nil {
				return err
			}
		}
		return moment{{"capabilities", before}}.versus(moment{{"capabilities", fmt.Sprintf("%+v", g.Capabilities())}}, "after some steps")
	})
}

func (s *suite) keys(ctx context.Context) error {
	i := slices.IndexFunc(s.caps.Actions, func(a adapter.Action) bool { return a.Key != "" && a.Key != "F9" })
	if i < 0 {
		return unchecked("no action works through a key")
	}
	name := s.caps.Actions[i].Name
	return s.with(ctx, adapter.OpenOptions{Keys: map[string]keys.Key{name: "F9"}}, func(g adapter.Game) error {
		actions := g.Capabilities().Actions
		if !slices.ContainsFunc(actions, func(a adapter.Action) bool { return a.Name == name && a.Key == "F9" }) {
			return fmt.Errorf("with %q bound to F9, the actions were %+v", name, actions)
		}
		return nil
	})
}

func (s *suite) senses(ctx context.Context) error {
	for _, want := range []adapter.Sense{0, everySense} {
		err := s.each(ctx, want, func(_ adapter.Game, _ adapter.Step, obs adapter.Observation) error {
			return onlyFilled(obs, want&s.caps.Senses)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func onlyFilled(obs adapter.Observation, allowed adapter.Sense) error {
	for _, field := range []struct {
		name   string
		sense  adapter.Sense
		filled bool
	}{
		{"Scene", adapter.SenseScene, obs.Scene != ""},
		{"Events", adapter.SenseEvents, len(obs.Events) > 0},
		{"Entities", adapter.SenseEntities, len(obs.Entities) > 0},
		{"Map", adapter.SenseMap, obs.Map != nil},
		{"Stats", adapter.SenseStats, len(obs.Stats)+len(obs.Labels) > 0},
		{"Text", adapter.SenseText, len(obs.Text) > 0},
		{"Page", adapter.SensePage, obs.Page != nil},
		{"Files", adapter.SenseFiles, len(obs.Files) > 0},
		{"Saved", adapter.SenseSave, len(obs.Saved) > 0},
		{"Sounds", adapter.SenseSounds, len(obs.Sounds) > 0},
		{"FrameCosts", adapter.SenseCost, len(obs.FrameCosts) > 0},
		{"Alive", adapter.SenseAlive, obs.Alive != adapter.Alive{}},
		{"Storage", adapter.SenseStorage, !obs.Storage.IsZero()},
		{"Listening", adapter.SenseListening, len(obs.Listening) > 0},
	} {
		if field.filled && !allowed.Has(field.sense) {
			return fmt.Errorf("%s was filled, although its sense was not offered or not wanted", field.name)
		}
	}
	return nil
}

func (s *suite) events(ctx context.Context) error {
	if s.caps.RealTime || !s.caps.Senses.Has(adapter.SenseEvents) {
		return unchecked("the game offers no events, or runs on between steps")
	}
	var outcome error = unchecked("no event happened")
	err := s.each(ctx, adapter.SenseEvents, func(g adapter.Game, _ adapter.Step, obs adapter.Observation) error {
		if len(obs.Events) == 0 {
			return nil
		}
		outcome = nil
		again, err := step(ctx, g, adapter.Step{Senses: adapter.SenseEvents})
		if err == nil && len(again.Events) > 0 {
			return fmt.Errorf("after %q, a step with no ticks reported %q", obs.Events, again.Events)
		}
		return err
	})
	return cmp.Or(err, outcome)
}

func (s *suite) ownership(ctx context.Context) error {
	whole := func(obs adapter.Observation) moment {
		return append(describe(obs), aspect{"rest", fmt.Sprint(obs.Events, obs.Incidents, obs.Undelivered, obs.Page, obs.Files, string(obs.Saved), obs.Sounds, obs.FrameCosts, obs.Storage)})
	}
	var last adapter.Observation
	kept := whole(last)
	return s.each(ctx, everySense, func(_ adapter.Game, _ adapter.Step, obs adapter.Observation) error {
		err := kept.versus(whole(last), "in one observation, before and after the next step")
		last, kept = obs, whole(obs)
		return err
	})
}
