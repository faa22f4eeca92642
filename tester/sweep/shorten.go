package sweep

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/playwitness/playwitness/tester/sweep/internal/shrink"
)

// The steps that shrinking one finding may take, and what opening the game counts as.
const (
	shrinkTurns, openTurns = 20_000, 5
	shrinkSteps, openSteps = 3000, 40
)

// shrink returns the claim with the fewest and plainest moves that still show it.
func (h *harness) shrink(ctx context.Context, c claim, want target) (_ claim, err error) {
	// Fewer presses of a dead input would only say less.
	if c.Kind == DeadInput {
		return c, nil
	}
	budget, deadline := h.pace(shrinkTurns, shrinkSteps), h.shrinkUntil()
	problem := shrink.Problem[move]{
		Lasting: c.Kind.lasts(),
		Spent:   func() bool { return err != nil || budget <= 0 || time.Now().After(deadline) },
		Fails: func(candidate []move) ([]move, bool) {
			cost := countSteps(candidate) + h.pace(openTurns, openSteps)
			if budget -= cost; c.Kind == SoftLock {
				budget -= cost / 2 // the twin, less what neither has to sense
			}
			t, ends := h.tapeOf(claim{base: c.base, moves: candidate})
			var found *hit
			if found, err = h.examine(ctx, t, want, false); found == nil {
				return nil, false
			}
			needed, _ := slices.BinarySearch(slices.Concat([]int{0}, ends), found.played-c.base.SetupSteps)
			return candidate[:needed], true
		},
		Guesses: h.guesses(c),
		Extras:  []func(move) bool{move.points, move.pressesSpareKey},
		Loop:    func(a, b move) bool { return a.located && b.located && a.from == b.from },
	}
	// Where turns count, a wait is only plainer if the number of turns is all that matters.
	if !h.turnBased() || problem.Lasting {
		problem.Plain = func(m move) (move, bool) { return move{rest: m.rest}, !m.idle() }
	}
	c.moves = problem.Shrink(c.moves)
	if errors.Is(err, errSlow) || err == nil && time.Now().After(deadline) {
		c.hurried, err = true, nil
	}
	return c, err
}

// guesses returns the ways to a failure that are worth a try before any
// search: the last click alone, holding one direction, and stopping where the avatar did.
func (r *rules) guesses(c claim) (ways [][]move) {
	const directions, longest = 4, 40
	if n := len(c.moves); n > 1 && c.moves[n-1].points() && !c.Kind.lasts() {
		ways = append(ways, c.moves[n-1:])
	}
	if controls := r.essentials(); !r.turnBased() && len(c.moves) > directions {
		for _, one := range controls[:min(len(controls), directions)] {
			ways = append(ways, each([]control{one}, min(len(c.moves), longest)))
		}
	}
	if c.Kind == SoftLock && c.stillFor > 0 {
		ways = append(ways, c.moves[:len(c.moves)-c.stillFor])
	}
	return ways
}
