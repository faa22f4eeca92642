package check

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/screen"
)

// pursue calls try, which gives inputs until reached is true or it runs out. If the
// outcome has not come about by then, ranOut says what that means. Start names the
// moment before the inputs, for a failure's text.
func (r *runner) pursue(outcome Expect, start string, try func(reached func() bool) (bool, error), ranOut func() *blame.Failure) error {
	// An outcome that is on the screen already, such as the last spin's, counts
	// only after it has gone away and come back.
	// A sound needs no such care, since each input forgets the sounds before it.
	heldBefore := !r.inSetup && outcome.Sound == "" && r.holds(outcome)
	stale := heldBefore
	defer r.Watch(func() { stale = stale && r.holds(outcome) })()
	reached, err := try(func() bool { return !stale && r.holds(outcome) })
	if err != nil {
		return err
	}
	if reached {
		return r.met(outcome)
	}
	var f *blame.Failure
	switch want := outcome.want(r.inSetup); {
	case r.holds(outcome) && want.CannotFail(r.Screen) != "":
		f = blame.Test("%s", want.CannotFail(r.Screen))
	case heldBefore:
		f = blame.Test("its until (%s) already held before %s, so nothing shows that the steps bring it about. Name something that only the outcome shows", want, start)
	default:
		f = ranOut()
	}
	f.Completed = true
	return f
}

func (s Hold) run(ctx context.Context, r *runner) error {
	if r.Caps.Tick == 0 && s.Until != nil {
		return blame.Test("this game is turn-based, so a hold is one move: use a repeat with a tap")
	}
	if r.Caps.Tick == 0 {
		return Tap{Inputs: s.Inputs}.run(ctx, r)
	}
	presses, err := r.presses(s.Inputs)
	if err != nil {
		return err
	}
	if s.Until == nil {
		if err := r.Input(ctx, adapter.Step{Inputs: presses}); err != nil {
			return err
		}
		return r.letGoAfter(ctx, s.For)
	}
	limit := cmp.Or(s.For, s.Until.Within, r.Timeout)
	err = r.pursue(*s.Until, "the hold began", func(reached func() bool) (bool, error) {
		if err := r.Input(ctx, adapter.Step{Inputs: presses}); err != nil {
			return false, err
		}
		return r.AwaitFully(ctx, limit, reached)
	}, func() *blame.Failure { return r.unmet(*s.Until, fmt.Sprintf("after %v", limit)) })
	// The checks that go on after a failure must not find the keys still down.
	if err != nil && !blame.From(err).Completed {
		return err
	}
	return cmp.Or(r.LetGo(ctx), err)
}

// letGoAfter keeps what is held down for a time, and then releases it.
func (r *runner) letGoAfter(ctx context.Context, held time.Duration) error {
	if err := r.Advance(ctx, cmp.Or(held, defaultHold)); err != nil {
		return err
	}
	return r.LetGo(ctx)
}

func (s Repeat) run(ctx context.Context, r *runner) error {
	if s.Until == nil {
		_, err := s.rounds(ctx, r, nil)
		return err
	}
	rounds := plain.Count(s.Max, "round")
	try := func(reached func() bool) (bool, error) { return s.rounds(ctx, r, reached) }
	return r.pursue(*s.Until, "the first round", try, func() *blame.Failure {
		if s.Chance {
			return blame.Test("%s did not come up in %s. That is left to chance, so it says nothing about the game: raise max, or make the outcome certain",
				s.Until.want(r.inSetup), rounds)
		}
		return r.unmet(*s.Until, "after "+rounds)
	})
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
