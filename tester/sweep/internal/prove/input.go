package prove

import (
	"context"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

const (
	// deadPresses is how often an input must have been pressed to be called dead.
	deadPresses = 3
	// pressPictures is after how many presses of an input the twins' pictures are compared.
	pressPictures = 8
)

// Responds looks for any input that makes a difference to the game: first a
// probe's, and then those of the samples, which are stretches of the bots' runs.
// The verdict is [Unknown] if it found none and some twins could not tell.
func (g *Game) Responds(ctx context.Context, samples []Suspect) (Verdict, error) {
	verdict, err := g.startResponds()
	unclear := verdict == Unknown
	for _, sample := range samples {
		if verdict == Different || err != nil {
			break
		}
		verdict, err = g.respondsTo(ctx, sample.Base, func(*world.State) []world.Move { return sample.Moves })
		unclear = unclear || verdict == Unknown
	}
	if verdict != Different && unclear {
		verdict = Unknown
	}
	return verdict, err
}

// respondsTo tells whether some moves make a difference that chance does not.
func (g *Game) respondsTo(ctx context.Context, start *adapter.Tape, moves func(*world.State) []world.Move) (Verdict, error) {
	a, err := g.compare(ctx, comparison{
		start: start, omit: everyInput, messages: true, beyondNoise: true,
		plan: func(s *world.State) []twinStep { return g.probeSteps(moves(s)) },
	})
	return a.Verdict, err
}

// respondsOnCanvas tells whether the full probe makes a difference on the game's canvas.
func (g *Game) respondsOnCanvas(ctx context.Context, start *adapter.Tape) (Verdict, error) {
	a, err := g.compare(ctx, comparison{
		start: start, omit: everyInput, canvasOnly: true, beyondNoise: true,
		plan: func(s *world.State) []twinStep {
			if g.AroundCanvas(s) == nil {
				return nil
			}
			return g.probeSteps(g.fullProbe(s))
		},
	})
	return a.Verdict, err
}

// inputsMatter reports whether the tape ends differently without its inputs.
func (g *Game) inputsMatter(ctx context.Context, t *adapter.Tape) (bool, error) {
	steps := g.condense(t).Steps[t.SetupSteps:]
	if !hasInput(steps) {
		return false, nil
	}
	a, err := g.compare(ctx, comparison{
		start: t.Head(t.SetupSteps), omit: everyInput, beyondNoise: true,
		plan: func(*world.State) []twinStep { return twinSteps(steps) },
	})
	return a.Verdict == Different, err
}

// TestInput looks through the samples for any moment at which a declared input
// makes a difference. If the verdict is [Same] there is none, and the suspect is
// the dead input. With beyondNoise, a difference counts only if it is more than
// two runs of the same inputs show.
func (g *Game) TestInput(ctx context.Context, name string, samples []Suspect, beyondNoise bool) (verdict Verdict, dead Suspect, err error) {
	// The input may work only on the first screen, which the bots got past by other means.
	press := g.Controls[slices.IndexFunc(g.Controls, func(c world.Control) bool { return c.Press.Name == name })]
	atStart := Suspect{Base: g.base, Moves: []world.Move{world.Holding(press), {}, {}}}
	for _, s := range append(slices.Clip(samples), atStart) {
		t, _ := g.tapeOf(s)
		if !g.Replayable(t) {
			continue
		}
		a, err := g.effectOf(ctx, t, name, beyondNoise)
		if err != nil || a.Verdict == Different {
			return a.Verdict, Suspect{}, err
		}
		s.Moves = throughPress(s.Moves, name)
		if verdict != Same && a.Verdict == Same && s.Moves != nil {
			s.Failure = oracle.DeadInputAt(name, a.at)
			verdict, dead = Same, s
		}
	}
	return verdict, dead, nil
}

// throughPress returns the moves up to the end of the input's third press, or
// nil if it has fewer.
func throughPress(moves []world.Move, name string) []world.Move {
	presses, wasDown := 0, false
	for i, m := range moves {
		down := slices.ContainsFunc(m.Hold, func(c world.Control) bool { return c.Press.Name == name })
		if wasDown && !down {
			presses++
		}
		if presses == deadPresses {
			return moves[:i+1]
		}
		wasDown = down
	}
	return nil
}

// effectOf plays the tape with and without one action or axis.
func (g *Game) effectOf(ctx context.Context, t *adapter.Tape, name string, beyondNoise bool) (answer, error) {
	named := func(in adapter.Input) bool {
		return in.Name == name && (in.Kind == adapter.InputAction || in.Kind == adapter.InputAxis)
	}
	steps, presses := twinSteps(t.Steps[t.SetupSteps:]), 0
	for i, s := range steps {
		if !slices.ContainsFunc(s.Inputs, func(in adapter.Input) bool { return named(in) && in.IsPress() }) {
			continue
		}
		presses++
		if presses <= pressPictures {
			// The effect may show at once, or a moment later.
			steps[i].picture, steps[min(i+2, len(steps)-1)].picture = true, true
		}
	}
	if presses == 0 {
		return answer{}, nil
	}
	return g.compare(ctx, comparison{
		start: t.Head(t.SetupSteps), omit: named, messages: true, beyondNoise: beyondNoise,
		plan: func(*world.State) []twinStep { return steps },
	})
}
