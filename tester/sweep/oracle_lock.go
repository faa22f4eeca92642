package sweep

import (
	"context"
	"slices"

	"github.com/playwitness/playwitness/adapter"
)

func softLock(v *view) sighting {
	s := sighting{
		Kind: SoftLock, Subject: quote(v.Scene), severity: Critical,
		title: "The game stops responding to input, and does not say that it has ended",
		hint:  "From here, a run that tried every input was the same as one that tried none. Look for a state or flag that is entered and never left.",
	}
	if !v.stateful() {
		s.severity = Medium
		s.title = "The screen stops responding to input"
		s.hint += " This was seen in pictures alone, so it may be a game-over screen."
	}
	return s
}

// probeLock tells whether a probe at the end of the tape makes any difference.
// That is moot in a game that says it is over. It returns the game as it is there.
func (h *harness) probeLock(ctx context.Context, t *adapter.Tape, want target, thorough bool) (result verdict, at *view, err error) {
	for _, probe := range h.lockProbes(thorough) {
		result, at, err = h.compare(ctx, contrast{start: t, omit: everyInput, canvasOnly: want.canvasOnly, control: want.control, plan: func(v *view) []shot {
			if h.announcedEnd(v, want.firstScreen) != "" {
				return nil
			}
			shots := h.watched(probe(v))
			for i := range shots {
				shots[i].picture = shots[i].picture && (thorough || !v.located) // else the avatar shows enough
			}
			return shots
		}})
		if result != alike {
			break
		}
	}
	return result, at, err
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

// endsAlike reports whether the tape, without the inputs after its first n
// steps, ends as it did with them.
func (h *harness) endsAlike(ctx context.Context, t *adapter.Tape, n int, end glimpse, canvasOnly bool) (same bool, err error) {
	shots := omitting(shotsOf(t.Steps[n:]), everyInput)
	err = h.fork(ctx, h.forReplay(), t.Head(n), func(idle *twin) error {
		return idle.play(ctx, shots, func(i int, g glimpse) (bool, error) {
			if i < len(shots)-1 {
				return false, nil
			}
			c := contrast{canvasOnly: canvasOnly, messages: true}
			differs, err := new(noise).exceeded(c.heed(end), c.heed(g), c.heed(g))
			same = !differs
			return true, err
		})
	})
	return same && err == nil, unlessFault(err)
}

// stillness counts the steps for which input has changed nothing.
type stillness struct {
	// moved is set once the avatar has moved in this life.
	moved bool
	steps int
	tried []string
}

func (s *stillness) note(r *rules, m move, before, after *view) {
	changed := true // pictures alone cannot tell cheaply
	switch {
	case before.located && after.located && (s.moved || before.world != after.world):
		changed, s.moved = before.world != after.world, true
	case r.turnBased() && after.stateful():
		changed = r.digest(before) != r.digest(after)
	}
	if changed {
		s.steps, s.tried = 0, s.tried[:0]
		return
	}
	s.steps++
	for _, c := range m.hold {
		if !slices.Contains(s.tried, c.name) {
			s.tried = append(s.tried, c.name)
		}
	}
}

func (s *stillness) triedAll(controls []control) bool {
	return !slices.ContainsFunc(controls, func(c control) bool { return !slices.Contains(s.tried, c.name) })
}
