package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/adapter"
)

const (
	// deadPresses is how often an input must have been pressed to be called dead.
	deadPresses = 3
	// pressPictures is after how many presses of an input the twins' pictures are compared.
	pressPictures = 8
)

// testResponse looks for any input that makes a difference: first a probe's, and then the bots'.
func (s *sweeper) testResponse(ctx context.Context) error {
	result, err := s.respondsAtStart()
	noisy := result == unknown
	for _, sample := range s.samples {
		if result == different || err != nil {
			break
		}
		result, err = s.respondsTo(ctx, sample.base, func(*view) []move { return sample.moves })
		noisy = noisy || result == unknown
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ledger.Responded, s.ledger.Noisy = result == different, noisy; errors.Is(err, errSlow) {
		return nil
	}
	return err
}

// respondsTo reports whether some moves make a difference that chance does not.
func (h *harness) respondsTo(ctx context.Context, start *adapter.Tape, moves func(*view) []move) (verdict, error) {
	result, _, err := h.compare(ctx, contrast{
		start: start, omit: everyInput, messages: true, control: true,
		plan: func(v *view) []shot { return h.watched(moves(v)) },
	})
	return result, err
}

// canvasRespondsAt reports whether a probe makes a difference on the game's canvas.
func (h *harness) canvasRespondsAt(ctx context.Context, start *adapter.Tape) (verdict, error) {
	result, _, err := h.compare(ctx, contrast{start: start, omit: everyInput, canvasOnly: true, control: true, plan: func(v *view) []shot {
		if h.aroundCanvas(v) == nil {
			return nil
		}
		return h.watched(h.fullProbe(v))
	}})
	return result, err
}

// declaredInputs names the actions and axes that the game or its owner declares.
func (r *rules) declaredInputs() []string {
	var names []string
	for _, c := range r.controls {
		if c.declared && !slices.Contains(names, c.press.Name) {
			names = append(names, c.press.Name)
		}
	}
	return names
}

// testInput looks for any moment at which a declared input makes a difference,
// and claims that it is dead if there is none.
func (s *sweeper) testInput(ctx context.Context, name string) error {
	// The first screen has inputs of its own, which a run may have got past by other means.
	press := s.controls[slices.IndexFunc(s.controls, func(c control) bool { return c.press.Name == name })]
	atStart := claim{base: s.base, moves: []move{holding(press), {}, {}}}
	// It takes more to take back a finding than to make none.
	wasDead := s.ledger.Last.has(deadInput(name).id())
	var dead []claim
	for _, c := range append(slices.Clip(s.samples), atStart) {
		t, _ := s.tapeOf(c)
		if !s.replayable(t) {
			continue
		}
		result, err := s.effectOf(ctx, t, name, wasDead)
		if errors.Is(err, errSlow) {
			s.note("The game was too slow to test whether the input %s does anything.", quote(name))
			return nil
		}
		if err != nil {
			return err
		}
		if result == different {
			s.tested(name)
			return nil
		}
		if c.moves = throughPress(c.moves, name); result == alike && c.moves != nil {
			c.sighting = deadInput(name)
			dead = append(dead, c)
		}
	}
	if len(dead) == 0 {
		return nil
	}
	s.tested("")
	return s.settleFirst(ctx, dead[:1])
}

// tested records that the dead-input check ran, and the input that it found alive, if any.
func (s *sweeper) tested(alive string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ledger.Tally.Ran.add(string(DeadInput))
	if alive != "" {
		s.ledger.Alive.add(alive)
	}
}

// throughPress returns the moves up to the end of the input's third press, or
// nil if it has fewer.
func throughPress(moves []move, name string) []move {
	presses, down := 0, false
	for i, m := range moves {
		was := down
		if down = slices.ContainsFunc(m.hold, func(c control) bool { return c.press.Name == name }); was && !down {
			if presses++; presses == deadPresses {
				return moves[:i+1]
			}
		}
	}
	return nil
}

// effectOf plays the tape with and without one action or axis.
func (h *harness) effectOf(ctx context.Context, t *adapter.Tape, name string, control bool) (verdict, error) {
	named := func(in adapter.Input) bool {
		return in.Name == name && (in.Kind == adapter.InputAction || in.Kind == adapter.InputAxis)
	}
	shots, presses := shotsOf(t.Steps[t.SetupSteps:]), 0
	for i, s := range shots {
		if slices.ContainsFunc(s.Inputs, func(in adapter.Input) bool { return named(in) && isPress(in) }) {
			if presses++; presses <= pressPictures {
				shots[i].picture, shots[min(i+2, len(shots)-1)].picture = true, true
			}
		}
	}
	if presses == 0 {
		return unknown, nil
	}
	result, _, err := h.compare(ctx, contrast{
		start: t.Head(t.SetupSteps), omit: named, messages: true, control: control,
		plan: func(*view) []shot { return shots },
	})
	return result, err
}

func deadInput(name string) sighting {
	return sighting{
		Kind: DeadInput, Subject: name, severity: DeadInput.severity(),
		title: fmt.Sprintf("The declared input %q did nothing wherever it was tried", quote(name)),
		hint:  "Runs with and without it were the same. It has no handler or the wrong key, or it works only where the bots did not use it.",
	}
}
