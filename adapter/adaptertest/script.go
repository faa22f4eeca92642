package adaptertest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/internal/plain"
)

const (
	everySense = ^adapter.Sense(0)

	// perKind bounds the actions, axes and states that are tried.
	perKind = 6
)

// usual is how the runs that are compared are opened.
func usual() adapter.OpenOptions { return adapter.OpenOptions{Seed: 7} }

// presses returns inputs that go down, of each kind that the run offers.
func presses(caps adapter.Capabilities) []adapter.Input {
	var all []adapter.Input
	if caps.Pointer {
		all = append(all, adapter.Input{
			Kind: adapter.InputButton, Name: adapter.ButtonLeft, Down: true,
			X: caps.Viewport.Width / 2, Y: caps.Viewport.Height / 2,
		})
	}
	if caps.Keyboard {
		all = append(all, adapter.Input{Kind: adapter.InputKey, Name: "Space", Down: true})
	}
	for _, a := range caps.Actions[:min(perKind, len(caps.Actions))] {
		if !a.Unbound {
			all = append(all, adapter.Input{Kind: adapter.InputAction, Name: a.Name, Down: true})
		}
	}
	for _, a := range caps.Axes[:min(perKind, len(caps.Axes))] {
		if !a.Unbound {
			all = append(all, adapter.Input{Kind: adapter.InputAxis, Name: a.Name, Value: 1})
		}
	}
	return all
}

// newScript holds each input in turn, and enters the states. It ends with an
// input down, which must not leak into the next run.
func newScript(caps adapter.Capabilities) []adapter.Step {
	ticks := caps.Ticks(100 * time.Millisecond)
	steps := []adapter.Step{{Ticks: ticks}}
	var held []adapter.Input
	for _, in := range presses(caps) {
		steps = append(steps, adapter.Step{Inputs: append(adapter.Release(held), in), Ticks: ticks})
		held = []adapter.Input{in}
	}
	for _, state := range caps.States[:min(perKind, len(caps.States))] {
		steps = append(steps, adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputEnter, Name: state.ID}}, Ticks: ticks})
	}
	return steps
}

// moment is all that shows of a game at one time, in a form that later steps
// cannot alter and in which NaN equals itself.
type moment []aspect

type aspect struct{ name, value string }

// describe leaves out events and incidents, which a look uses up.
func describe(obs adapter.Observation) moment {
	return moment{
		{"scene", obs.Scene},
		{"entities", fmt.Sprint(obs.Entities)},
		{"map", fmt.Sprint(obs.Map)},
		{"stats", fmt.Sprint(obs.Stats, obs.Labels)},
		{"text", fmt.Sprint(obs.Text)},
		{"count of random numbers", fmt.Sprint(obs.Draws)},
	}
}

// versus returns an error that shows the first aspect in which m differs.
func (m moment) versus(other moment, when string) error {
	for i, a := range m {
		b := other[i]
		if a == b {
			continue
		}
		same := 0
		for same < min(len(a.value), len(b.value)) && a.value[same] == b.value[same] {
			same++
		}
		from := max(0, same-30)
		return fmt.Errorf("%s, the %s differed: %q, then %q", when, a.name, plain.Clip(a.value[from:], 80), plain.Clip(b.value[from:], 80))
	}
	return nil
}

// look takes a step with every sense, and then a picture.
func look(ctx context.Context, g adapter.Game, s adapter.Step) (moment, error) {
	s.Senses = everySense
	obs, err := step(ctx, g, s)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(obs.Incidents, func(in adapter.Incident) bool { return in.Kind == adapter.IncidentUncontrolled }); i >= 0 {
		return nil, unchecked("part of the game keeps real time: " + obs.Incidents[i].Text)
	}
	m := describe(obs)
	if !g.Capabilities().Pictures {
		return m, nil
	}
	data, err := g.Picture(ctx)
	if err != nil {
		return nil, fmt.Errorf("taking a picture: %w", err)
	}
	img, err := picture.Decode(data)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(img.Pix)
	return append(m, aspect{"picture", fmt.Sprintf("pixels %x", digest[:6])}), nil
}

func step(ctx context.Context, g adapter.Game, s adapter.Step) (adapter.Observation, error) {
	obs, err := g.Step(ctx, s)
	if err != nil {
		err = fmt.Errorf("a step of %s with the inputs %v: %w", plain.Count(s.Ticks, "tick"), s.Inputs, err)
	}
	return obs, err
}

// watch plays steps on a new run, and returns the moment at boot and after each.
func (s *suite) watch(ctx context.Context, steps []adapter.Step) (moments []moment, err error) {
	err = s.with(ctx, usual(), func(g adapter.Game) error {
		for _, st := range append([]adapter.Step{{}}, steps...) {
			m, err := look(ctx, g, st)
			if err != nil {
				return err
			}
			moments = append(moments, m)
		}
		return nil
	})
	return moments, err
}

// endsAlike plays steps on a new run without looking, and compares where they
// end with where the script did.
func (s *suite) endsAlike(ctx context.Context, steps []adapter.Step, when string) error {
	return s.with(ctx, usual(), func(g adapter.Game) error {
		for _, st := range steps {
			if _, err := step(ctx, g, st); err != nil {
				return err
			}
		}
		end, err := look(ctx, g, adapter.Step{})
		if err != nil {
			return err
		}
		return s.reference[len(s.script)].versus(end, when)
	})
}
