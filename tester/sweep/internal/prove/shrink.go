package prove

import (
	"context"
	"errors"
	"hash/maphash"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/condition"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/shrink"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// How many steps shrinking one finding may try, and how many opening the game
// counts as, in a turn-based game and in a real-time one. Steps that need not be
// played again still count, so that such savings never change a result.
const (
	shrinkTurns, openTurns = 20_000, 5
	shrinkSteps, openSteps = 3000, 40
)

// shrink returns the suspect with the fewest and plainest moves that still show it.
func (g *Game) shrink(ctx context.Context, s Suspect, want target) (r Result, err error) {
	r.Suspect = s
	// Fewer presses of a dead input would only say less.
	if s.Kind == oracle.DeadInput {
		return r, nil
	}
	budget, deadline := g.Pace(shrinkTurns, shrinkSteps), g.shrinkUntil()
	// The search often comes to the same tape twice, as by dropping either of two
	// equal moves. Opening the game is slow, so one that has missed is not played again.
	missed, seed := map[uint64]bool{}, maphash.MakeSeed()
	problem := g.shrinkProblem(s)
	problem.Spent = func() bool { return err != nil || budget <= 0 || time.Now().After(deadline) }
	problem.Fails = func(candidate []world.Move) ([]world.Move, bool) {
		cost := world.CountSteps(candidate) + g.Pace(openTurns, openSteps)
		if s.Kind == oracle.SoftLock {
			cost += cost / 2 // for the second twin, since neither senses much
		}
		budget -= cost
		t, ends := g.tapeOf(Suspect{Base: s.Base, Moves: candidate})
		key := hashSteps(seed, t.Steps)
		if missed[key] {
			return nil, false
		}
		var found *hit
		found, err = g.examine(ctx, t, want, false)
		if found == nil {
			missed[key] = true
			return nil, false
		}
		needed, _ := slices.BinarySearch(slices.Concat([]int{0}, ends), found.played-len(s.Base.Steps))
		return candidate[:needed], true
	}
	r.Moves = problem.Shrink(s.Moves)
	if errors.Is(err, ErrSlow) || err == nil && time.Now().After(deadline) {
		r.Hurried, err = true, nil
	}
	return r, err
}

func hashSteps(seed maphash.Seed, steps []adapter.Step) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for _, s := range steps {
		maphash.WriteComparable(&h, [2]int{len(s.Inputs), s.Ticks})
		for _, in := range s.Inputs {
			maphash.WriteComparable(&h, in)
		}
	}
	return h.Sum64()
}

// shrinkUntil returns when to stop shrinking a finding that is begun now. Late
// in a sweep that has a time to end by, a finding gets less.
func (g *Game) shrinkUntil() time.Time {
	allowed := g.RunTime
	if !g.Due.IsZero() {
		allowed = min(allowed, max(time.Until(g.Due), g.RunTime/4))
	}
	return time.Now().Add(allowed)
}

// shrinkProblem tells the search what it should know about moves.
func (g *Game) shrinkProblem(s Suspect) shrink.Problem[world.Move] {
	problem := shrink.Problem[world.Move]{
		Lasting: s.Kind.Lasting(),
		Guesses: g.guesses(s),
		Extras:  []func(world.Move) bool{world.Move.Touches, world.Move.PressesSpareKey},
		Loop:    func(a, b world.Move) bool { return a.Located && b.Located && a.From == b.From },
	}
	// In a turn-based game, a wait is plainer than a move only if nothing but the
	// number of turns matters. That is common for a lasting failure.
	if !g.TurnBased() || problem.Lasting {
		problem.Plain = func(m world.Move) (world.Move, bool) { return world.Move{Rest: m.Rest}, !m.Idle() }
	}
	return problem
}

// guesses returns the moves that are worth a try before any search: the last
// click alone, holding one direction, and stopping where the avatar stopped.
func (g *Game) guesses(s Suspect) (ways [][]world.Move) {
	const directions, longest = 4, 40
	n := len(s.Moves)
	if _, proved := condition.Proving(s.Kind); proved {
		// A proof's ending comes last, and often needs nothing before it.
		return [][]world.Move{s.Moves[max(0, n-1):]}
	}
	if s.Condition != "" && s.On == nil {
		return nil // none of these has the interruption
	}
	if n > 1 && s.Moves[n-1].Touches() && !s.Kind.Lasting() {
		ways = append(ways, s.Moves[n-1:])
	}
	if controls := g.Essentials(); !g.TurnBased() && n > directions {
		for _, one := range controls[:min(len(controls), directions)] {
			ways = append(ways, world.Each([]world.Control{one}, min(n, longest)))
		}
	}
	if s.Kind == oracle.SoftLock && s.StillFor > 0 {
		ways = append(ways, s.Moves[:n-s.StillFor])
	}
	return ways
}
