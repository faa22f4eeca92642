package adaptertest

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/adapter"
)

// The rules in this file compare a run with itself or with another. Replays,
// twin runs and repros all rest on them.

// pause is long enough for a game that keeps its own clock to draw a few frames.
const pause = 100 * time.Millisecond

func (s *suite) standsStill(ctx context.Context) error {
	const visible = adapter.SenseScene | adapter.SenseEntities | adapter.SenseMap | adapter.SenseStats | adapter.SenseText
	switch {
	case s.caps.RealTime:
		return unchecked("the game declares RealTime")
	case !s.caps.Pictures && s.caps.Senses&visible == 0:
		return unchecked("the game offers neither pictures nor a sense to compare")
	}
	return s.each(ctx, 0, func(g adapter.Game, st adapter.Step, _ adapter.Observation) error {
		before, err := look(ctx, g, adapter.Step{})
		if err != nil {
			return err
		}
		time.Sleep(pause)
		after, err := look(ctx, g, adapter.Step{})
		if err != nil {
			return err
		}
		return before.versus(after, fmt.Sprintf("with no tick between two looks after the inputs %v", st.Inputs))
	})
}

func (s *suite) freshStart(ctx context.Context) (err error) {
	s.reference, err = s.watch(ctx, s.script)
	if err != nil {
		return err
	}
	next, err := s.watch(ctx, nil)
	if err != nil {
		return err
	}
	if err := s.reference[0].versus(next[0], "at the start of two runs with one seed"); err != nil {
		return err
	}
	// A played run may leave the same thing behind every time. So the start that
	// follows it is also compared with the start that follows an idle run.
	idle, err := s.watch(ctx, nil)
	if err != nil {
		return err
	}
	return next[0].versus(idle[0], "at the start after a played run and after an idle one")
}

func (s *suite) repeatable(ctx context.Context) error {
	return s.playsAlike(ctx, s.script, "two equal runs")
}

// playsAlike plays steps on a new run, and compares it with the script's after each.
func (s *suite) playsAlike(ctx context.Context, steps []adapter.Step, runs string) error {
	again, err := s.watch(ctx, steps)
	if err != nil {
		return err
	}
	for i, m := range s.reference {
		if err := m.versus(again[i], fmt.Sprintf("after step %d of %s", i, runs)); err != nil {
			return err
		}
	}
	return nil
}

func (s *suite) sensing(ctx context.Context) error {
	return s.endsAlike(ctx, s.script, "at the end of a run that was watched and one that was not")
}

func (s *suite) ticks(ctx context.Context) error {
	if s.caps.Tick == 0 {
		return unchecked("the game is turn-based")
	}
	var single []adapter.Step
	for _, st := range s.script {
		single = append(single, adapter.Step{Inputs: st.Inputs})
		for range st.Ticks {
			single = append(single, adapter.Step{Ticks: 1})
		}
	}
	return s.endsAlike(ctx, single, "at the end of a run in long steps and one in single ticks")
}

// sharedKey plays the script again, and also taps the key behind each action and
// axis that the script has just pressed. That must change nothing.
func (s *suite) sharedKey(ctx context.Context) error {
	steps, tapped := slices.Clone(s.script), false
	for i, st := range steps {
		for _, in := range st.Inputs {
			var held adapter.Held
			press := held.Translate(s.caps, in)
			if in.Kind != adapter.InputKey && in.IsPress() && len(press) == 1 && press[0].Kind == adapter.InputKey {
				steps[i].Inputs, tapped = slices.Concat(steps[i].Inputs, press, adapter.Release(press)), true
			}
		}
	}
	if !tapped || s.caps.Tick == 0 {
		return unchecked("no action or axis works through a key, or the game is turn-based")
	}
	return s.playsAlike(ctx, steps, "a run that held an action or an axis and one that also tapped its key")
}

// concurrent first plays one run beside an idle one, so that shared state
// shows every time, and then two at once, for the race detector.
func (s *suite) concurrent(ctx context.Context) error {
	if !s.adapter.Traits().Concurrent {
		return unchecked("Traits.Concurrent is not set")
	}
	return s.with(ctx, usual(), func(idle adapter.Game) error {
		if _, err := s.watch(ctx, s.script); err != nil {
			return err
		}
		m, err := look(ctx, idle, adapter.Step{})
		if err != nil {
			return err
		}
		if err := s.reference[0].versus(m, "in a run that stood at its start while another was played"); err != nil {
			return err
		}
		var both errgroup.Group
		for range 2 {
			both.Go(func() error { return s.apply(ctx, rule{check: (*suite).repeatable}) })
		}
		return both.Wait()
	})
}

func (s *suite) responds(ctx context.Context) error {
	idle := make([]adapter.Step, len(s.script))
	for i, st := range s.script {
		idle[i].Ticks = st.Ticks
	}
	moments, err := s.watch(ctx, idle)
	if err == nil && reflect.DeepEqual(moments, s.reference) {
		return unchecked("the run with input looked the same as the run without: either no input reaches the game, or its first screen ignores those that were tried")
	}
	return err
}
