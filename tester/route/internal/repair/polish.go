package repair

import (
	"context"
	"slices"
	"time"

	"github.com/playwitness/playwitness/tester/internal/timeline"
)

// arriving plays each variation, and returns how each did.
func (s *Search) arriving(ctx context.Context, variations ...timeline.Variation) ([]Found, error) {
	found := make([]Found, len(variations))
	s.Tries += len(variations)
	err := s.each(ctx, len(variations), func(ctx context.Context, i int) (err error) {
		found[i] = Found{Variation: variations[i], Tape: s.score.Vary(variations[i])}
		found[i].Arrived, err = s.game.Arrives(ctx, found[i].Tape.Timeline)
		return err
	})
	return found, err
}

// Simplify takes out each change that a repair can do without, as far as the budget allows.
func (s *Search) Simplify(ctx context.Context, repair Found) (Found, error) {
	for knobs := repair.Variation.Knobs(); len(knobs) > 0 && len(repair.Variation) > 1 && !s.spent(); {
		var without []timeline.Variation
		for _, knob := range knobs[:min(batch, len(knobs))] {
			without = append(without, repair.Variation.Plus(timeline.Variation{knob: -repair.Variation[knob]}))
		}
		found, err := s.arriving(ctx, without...)
		if err != nil {
			return repair, err
		}
		done := len(found)
		if i := slices.IndexFunc(found, func(f Found) bool { return f.Arrived > 0 }); i >= 0 {
			repair, done = found[i], i+1
		}
		knobs = knobs[done:]
	}
	return repair, nil
}

// Centre moves each change of a repair to the middle of the amounts that arrive.
// It then does the same for every other press that a tick or two would spoil. It
// has a budget of its own, as large as the search's.
func (s *Search) Centre(ctx context.Context, repair Found) (Found, error) {
	s.renewBudget()
	if s.score.Tick == 0 {
		return repair, nil
	}
	knobs := slices.DeleteFunc(repair.Variation.Knobs(), func(k timeline.Knob) bool { return !k.Kind.Timing() || k.Event == len(s.score.Events) })
	changed := len(knobs)
	for event, role := range s.score.Roles {
		if knob := (timeline.Knob{Kind: timeline.Shift, Event: event}); role.Partner > event && role.Brief && role.Holding && !slices.Contains(knobs, knob) {
			knobs = append(knobs, knob)
		}
	}
	for i := 0; i < len(knobs) && !s.spent(); i++ {
		var err error
		repair, err = s.centre(ctx, repair, knobs[i], i >= changed)
		if err != nil {
			return repair, err
		}
	}
	return repair, nil
}

// centre finds how far a knob can be turned each way, by doubling and then halving.
func (s *Search) centre(ctx context.Context, repair Found, knob timeline.Knob, onlyIfTight bool) (Found, error) {
	const tight = 2
	limit := s.score.Ticks(250 * time.Millisecond)
	// For each direction, good is the furthest turn that arrives, and bad the nearest that does not.
	sides := []struct{ sign, good, bad int }{{sign: -1, bad: limit + 1}, {sign: 1, bad: limit + 1}}
	for !s.spent() {
		var open, turns []int
		var variations []timeline.Variation
		for i, side := range sides {
			if turn := min(max(tight, 2*side.good), (side.good+side.bad+1)/2); side.bad-side.good > 1 {
				open, turns = append(open, i), append(turns, turn)
				variations = append(variations, repair.Variation.Plus(timeline.Variation{knob: side.sign * turn}))
			}
		}
		if len(open) == 0 {
			break
		}
		found, err := s.arriving(ctx, variations...)
		if err != nil {
			return repair, err
		}
		for j, i := range open {
			if found[j].Arrived > 0 {
				sides[i].good = turns[j]
			} else {
				sides[i].bad = turns[j]
			}
		}
		if onlyIfTight && min(sides[0].good, sides[1].good) >= tight {
			return repair, nil
		}
	}
	middle := (sides[1].good - sides[0].good) / 2
	if middle == 0 {
		return repair, nil
	}
	// Not every amount between two that arrive does so itself.
	found, err := s.arriving(ctx, repair.Variation.Plus(timeline.Variation{knob: middle}))
	if err != nil || found[0].Arrived == 0 {
		return repair, err
	}
	return found[0], nil
}
