package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/adapter"
)

// stuck reports whether, at the end of the tape, a probe makes no difference
// to a game that does not say it is over. It returns the game as it is there.
func (h *harness) stuck(ctx context.Context, t *adapter.Tape, firstScreen []string, thorough bool) (_ bool, at *view, err error) {
	for _, probe := range h.lockProbes(thorough) {
		var result verdict
		result, at, err = h.compare(ctx, contrast{start: t, omit: everyInput, plan: func(v *view) ([]adapter.Step, []bool) {
			if h.saysEnded(v, firstScreen) {
				return nil, nil
			}
			steps, shoot := h.watched(probe(v))
			if v.located && !thorough {
				clear(shoot) // the avatar shows enough
			}
			return steps, shoot
		}})
		if result != alike {
			return false, at, err
		}
	}
	return true, at, err
}

// lockProbes returns the probes that must all make no difference. Where turns
// count, each way is also tried first, since a probe that begins by walking
// into a wall would use up the last turn before the lock.
func (r *rules) lockProbes(thorough bool) []func(*view) []move {
	probes := []func(*view) []move{r.briefProbe}
	if thorough {
		probes[0] = r.fullProbe
	}
	if r.turnBased() {
		for _, c := range r.essentials() {
			probes = append(probes, func(*view) []move { return []move{holding(c)} })
		}
	}
	return probes
}

func softLock(v *view) sighting {
	s := sighting{
		Kind: SoftLock, Subject: quote(v.Scene), severity: Critical,
		title: "The game stops responding to input, and does not say that it has ended",
		hint:  "From here, a run that tried every input was the same as one that tried none. Look for a state or flag that is entered and never left.",
	}
	if v.located && v.ground != nil {
		s.title += ", at " + v.where(xy(v.cell))
	}
	if !v.stateful() {
		s.severity = Medium
		s.title = "The screen stops responding to input"
		s.hint += " This was seen in pictures alone, so it may be a game-over screen."
	}
	return s
}

// respondsTo reports whether the moves, or a probe if there are none, make a
// difference that chance does not.
func (h *harness) respondsTo(ctx context.Context, start *adapter.Tape, moves []move) (verdict, error) {
	result, _, err := h.compare(ctx, contrast{start: start, omit: everyInput, messages: true, control: true, plan: func(v *view) ([]adapter.Step, []bool) {
		if moves == nil {
			return h.watched(h.fullProbe(v))
		}
		return h.watched(moves)
	}})
	return result, err
}

// pressPictures is after how many presses of an input the twins' pictures are compared.
const pressPictures = 8

// effectOf plays the tape with and without one action or axis.
func (h *harness) effectOf(ctx context.Context, t *adapter.Tape, name string) (verdict, error) {
	named := func(in adapter.Input) bool {
		return in.Name == name && (in.Kind == adapter.InputAction || in.Kind == adapter.InputAxis)
	}
	steps := t.Steps[t.SetupSteps:]
	shoot := make([]bool, len(steps))
	presses := 0
	for i, s := range steps {
		if slices.ContainsFunc(s.Inputs, func(in adapter.Input) bool { return named(in) && (in.Down || in.Value != 0) }) {
			if presses++; presses <= pressPictures {
				shoot[i], shoot[min(i+2, len(steps)-1)] = true, true
			}
		}
	}
	if presses == 0 {
		return unknown, nil
	}
	shoot[len(steps)-1] = true
	result, _, err := h.compare(ctx, contrast{
		start: t.Head(t.SetupSteps), omit: named, messages: true,
		plan: func(*view) ([]adapter.Step, []bool) { return steps, shoot },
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

// endsAlike reports whether the tape ends in the given state and picture.
func (h *harness) endsAlike(ctx context.Context, t *adapter.Tape, end *view, png []byte) (same bool, err error) {
	run, err := h.fork(ctx, h.forReplay(), t)
	if err == nil {
		run.steps, run.shoot = []adapter.Step{{}}, []bool{png != nil}
		var g glimpse
		if g, err = run.next(ctx); err == nil {
			quiet := *end
			quiet.Events = nil // as in the twin, whose first look took them
			var differs bool
			differs, err = new(noise).exceeded(h.glimpse(&quiet, png), g, g)
			same = !differs
		}
	}
	if err = errors.Join(err, run.close()); isFault(err) {
		return false, nil
	}
	return same, err
}
