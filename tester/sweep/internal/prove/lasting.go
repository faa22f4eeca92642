package prove

import (
	"cmp"
	"context"
	"image/color"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/condition"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// testLasting tests for a lasting failure at the end of the tape. The verdict
// [Same] means that nothing got the game out of it, and f then describes it.
func (g *Game) testLasting(ctx context.Context, t *adapter.Tape, want target, thorough bool) (_ Verdict, f oracle.Failure, err error) {
	if c, proved := condition.Proving(want.Kind); proved {
		return g.testCondition(ctx, c.Proof, t, want, thorough)
	}
	var a answer
	var describe func(*world.State) oracle.Failure
	switch want.Kind {
	case oracle.SoftLock:
		describe = oracle.SoftLockAt
		a, err = g.testLock(ctx, t, want, thorough)
	case oracle.BlankScreen:
		describe = oracle.BlankScreenAt
		a, err = g.testBlank(ctx, t, thorough)
	default:
		describe = func(s *world.State) oracle.Failure { return oracle.DeadInputAt(want.Subject, s) }
		a, err = g.effectOf(ctx, t, want.Subject, want.beyondNoise)
	}
	if a.Verdict != Same {
		return a.Verdict, f, err
	}
	f = describe(a.at)
	if f.Subject != want.Subject && !want.anyPlace {
		return Moot, f, err // it is in another scene
	}
	return Same, f, err
}

// testLock tells whether any probe makes a difference at the end of the tape.
// That is [Moot] in a game that says it is over.
func (g *Game) testLock(ctx context.Context, t *adapter.Tape, want target, thorough bool) (a answer, err error) {
	c := comparison{start: t, omit: everyInput, canvasOnly: want.canvasOnly, beyondNoise: want.beyondNoise}
	hindrance := ""
	for _, probe := range g.lockProbes(thorough) {
		c.plan = func(s *world.State) []twinStep {
			if g.AnnouncedEnd(s, want.firstScreen) != "" {
				return nil
			}
			steps := g.probeSteps(probe(s))
			for i := range steps {
				// For a brief test, the avatar's position tells enough.
				steps[i].picture = steps[i].picture && (thorough || !s.Located)
			}
			return steps
		}
		a, err = g.compare(ctx, c)
		if a.Verdict != Same {
			break
		}
		hindrance = cmp.Or(hindrance, a.at.Hindrance)
		a.at.Hindrance = hindrance
	}
	return a, err
}

// testBlank tells whether the screen at the end of the tape stays one colour,
// whatever time and input do. That is [Moot] if the colour changes, or if the
// game is over.
func (g *Game) testBlank(ctx context.Context, t *adapter.Tape, thorough bool) (a answer, err error) {
	if !g.Caps.Pictures {
		return a, nil
	}
	err = g.withTwin(ctx, g.forReplay(), t, func(run *twin) error {
		at := run.now
		defer func() { a.at = hinderedAs(at, run.now) }()
		steps := slices.Concat([]twinStep{{picture: true}}, g.probeSteps(g.blankProbe(t, at, thorough)))
		for i := range steps {
			steps[i].Senses = 0 // only the pictures count
		}
		var first color.RGBA
		a.Verdict = Same
		return run.play(ctx, steps, func(i int, out output) (bool, error) {
			if out.lost && a.Verdict == Same {
				a.Verdict = Unknown
			}
			if out.png == nil {
				return false, nil
			}
			shade, blank, err := at.Blank(out.png)
			if i == 0 {
				first = shade
			}
			if !blank {
				a.Verdict = Different
			} else if shade != first || at.Ended {
				a.Verdict = Moot
			}
			return !blank || at.Ended, err
		})
	})
	if err != nil {
		a.Verdict = Unknown
	}
	return a, unlessFault(err)
}

// EndsAlike reports whether a playthrough would have ended just the same
// without any input after the first n steps of its tape. The picture is of its end.
func (g *Game) EndsAlike(ctx context.Context, p *Playthrough, n int, png []byte, canvasOnly bool) (same bool, err error) {
	t := p.Tape()
	idle := make([]adapter.Step, len(t.Steps)-n)
	for i := range idle {
		idle[i].Ticks = t.Steps[n+i].Ticks
	}
	idle[0].Inputs = adapter.Release(heldAfter(t.Steps[:n]))
	// Only the last step is compared, so the twin need not look before it.
	last := len(idle) - 1
	c := comparison{canvasOnly: canvasOnly, messages: true}
	err = g.withTwin(ctx, g.forReplay(), extend(t.Head(n), idle[:last]), func(twin *twin) error {
		return twin.play(ctx, twinSteps([]adapter.Step{{Ticks: idle[last].Ticks}}), func(_ int, out output) (bool, error) {
			differs, err := new(noise).exceeded(c.relevant(outputOf(g.Rules, p.Now(), png)), c.relevant(out), c.relevant(out))
			same = !differs
			return true, err
		})
	})
	return same && err == nil, unlessFault(err)
}
