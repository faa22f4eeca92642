package check

import (
	"cmp"
	"context"
	"fmt"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/screen"
)

func (s Repeat) run(ctx context.Context, r *runner) error {
	if s.Until == nil {
		_, err := s.rounds(ctx, r, nil)
		return err
	}
	// An outcome that is on the screen already, such as the last spin's, counts
	// only after it has gone away and come back.
	heldBefore := !r.inSetup && r.holds(*s.Until)
	stale := heldBefore
	stop := r.Watch(func() { stale = stale && r.holds(*s.Until) })
	reached, err := s.rounds(ctx, r, func() bool { return !stale && r.holds(*s.Until) })
	stop()
	switch {
	case err != nil:
		return err
	case reached:
		return r.met(*s.Until)
	}
	f := s.ranOut(r, heldBefore)
	f.Completed = true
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
		_, err = r.AwaitFully(ctx, cmp.Or(s.Until.Within, r.Timeout), reached)
	} else if click, ok := s.Steps[0].(Click); ok {
		_, err = r.Await(ctx, r.Timeout, func() bool {
			next := r.Screen.Candidates(click.finder(), screen.ToClick)
			return reached() || len(next) == 1 && !next[0].Disabled && next[0].Cover == ""
		})
	}
	return err
}

func (s Repeat) ranOut(r *runner, heldBefore bool) *blame.Failure {
	want, rounds := s.Until.want(r.inSetup), plain.Count(s.Max, "round")
	switch {
	case r.holds(*s.Until) && want.CannotFail(r.Screen) != "":
		return blame.Test("%s", want.CannotFail(r.Screen))
	case heldBefore:
		return blame.Test("its until (%s) already held before the first round, so nothing shows that the steps bring it about. Name something that only the outcome shows",
			want)
	case s.Chance:
		return blame.Test("%s did not come up in %s. That is left to chance, so it says nothing about the game: raise max, or make the outcome certain",
			want, rounds)
	}
	return r.unmet(*s.Until, "after "+rounds)
}
