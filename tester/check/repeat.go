package check

import (
	"cmp"
	"context"
	"fmt"

	"github.com/playwitness/playwitness/internal/plain"
)

func (s Repeat) run(ctx context.Context, r *runner) error {
	if s.Until == nil {
		_, err := s.rounds(ctx, r, nil)
		return err
	}
	// An outcome that is on the screen already, such as the last spin's, counts
	// only after it has gone away and come back.
	heldBefore := r.strict && r.holds(*s.Until)
	stale := heldBefore
	r.watchers = append(r.watchers, func() { stale = stale && r.holds(*s.Until) })
	reached, err := s.rounds(ctx, r, func() bool { return !stale && r.holds(*s.Until) })
	r.watchers = r.watchers[:len(r.watchers)-1]
	switch {
	case err != nil:
		return err
	case reached:
		return r.met(*s.Until)
	}
	f := s.ranOut(r, heldBefore)
	f.completed = true
	return f
}

// rounds runs the steps until reached is true after a round, or s.Max times if
// reached is nil.
func (s Repeat) rounds(ctx context.Context, r *runner, reached func() bool) (bool, error) {
	for round := 1; round <= s.Max; round++ {
		for i, step := range s.Steps {
			if err := r.do(ctx, step, fmt.Sprintf("round %d, step %d", round, i+1)); err != nil {
				return false, err
			}
		}
		if reached == nil {
			continue
		}
		if err := s.awaitOutcome(ctx, r, round, reached); err != nil {
			return false, err
		}
		if reached() {
			return true, nil
		}
	}
	return false, nil
}

// awaitOutcome gives a round time to show its outcome. The last round gets the full
// timeout. An earlier one that starts with a click gets until its button can be
// clicked again, which is when a spin has shown its result.
func (s Repeat) awaitOutcome(ctx context.Context, r *runner, round int, reached func() bool) (err error) {
	if round == s.Max {
		_, err = r.awaitFully(ctx, cmp.Or(s.Until.Within, r.opts.Timeout), reached)
	} else if click, ok := s.Steps[0].(Click); ok {
		_, err = r.await(ctx, r.opts.Timeout, func() bool {
			next := r.candidates(click.Locator, toClick)
			return reached() || len(next) == 1 && !next[0].Disabled && next[0].Cover == ""
		})
	}
	return err
}

func (s Repeat) ranOut(r *runner, heldBefore bool) *failure {
	rounds := plain.Count(s.Max, "round")
	switch {
	case r.holds(*s.Until) && r.cannotFail(*s.Until) != "":
		return testFailure("%s", r.cannotFail(*s.Until))
	case heldBefore:
		return testFailure("its until (%s) already held before the first round, so nothing shows that the steps bring it about. Name something that only the outcome shows",
			s.Until.wanted())
	case s.Chance:
		return testFailure("%s did not come up in %s. That is left to chance, so it says nothing about the game: raise max, or make the outcome certain",
			s.Until.wanted(), rounds)
	}
	return r.unmet(*s.Until, "after "+rounds)
}
