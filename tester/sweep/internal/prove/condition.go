package prove

import (
	"context"
	"errors"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/sweep/internal/condition"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// On returns the game as it is when opened with changed options, as on a phone, and
// its state at boot there, which is nil if it failed to start. The error matches
// [errors.ErrUnsupported] if the adapter cannot provide that.
func (g *Game) On(ctx context.Context, change func(*adapter.OpenOptions)) (_ *Game, boot *world.State, _ error) {
	on := *g
	on.machine = change
	p, err := on.boot(ctx, &limited{shared: g.shared}, on.opening(g.base.Open.Seed), kept.Options{})
	if err != nil {
		return nil, nil, err
	}
	if !p.Failed() && !p.Broken() {
		boot = p.Now()
	}
	if p.Opened() {
		on.Rules = world.NewRules(g.Profile, p.Capabilities(), g.Ignore)
	}
	return &on, boot, p.Close()
}

// opening returns the options that open this game.
func (g *Game) opening(seed int64) adapter.OpenOptions {
	open := adapter.OpenOptions{Seed: seed}
	if g.machine != nil {
		g.machine(&open)
	}
	return open
}

// Lab returns what a condition plays its twins in. They share the time of one test.
func (g *Game) Lab(ctx context.Context) condition.Lab { return g.labOn(ctx, g.forReplay()) }

func (g *Game) labOn(ctx context.Context, game *limited) condition.Lab {
	fromBoot := *g
	fromBoot.checkpoints = nil // the twins may be on different machines
	play := func(t *adapter.Tape, look condition.Look, legs ...condition.Leg) (views []condition.View, err error) {
		if !g.Replayable(t) {
			return nil, errWrote
		}
		err = fromBoot.withTwin(ctx, game, t, func(run *twin) error {
			for _, leg := range legs {
				view, err := run.playLeg(ctx, leg, look, g.ReplayWrites)
				if err != nil {
					return err
				}
				views = append(views, view)
				if look.Enough != nil && look.Enough(views) {
					break
				}
			}
			return nil
		})
		if kept.IsFault(err) || errors.Is(err, errors.ErrUnsupported) {
			err = errUnclear
		}
		return views, err
	}
	return condition.Lab{Rules: g.Rules, Play: play}
}

func (t *twin) playLeg(ctx context.Context, leg condition.Leg, look condition.Look, mayWrite bool) (view condition.View, err error) {
	if len(leg) == 0 {
		leg = condition.Leg{{}}
	}
	for i, s := range leg {
		s.Senses = 0
		if i == len(leg)-1 {
			s.Senses = world.Senses | look.Senses
		}
		if err := t.step(ctx, s); err != nil {
			return view, err
		}
		if t.wrote && !mayWrite {
			return view, errWrote
		}
		if outputOf(t.Rules, t.now, nil).lost {
			return view, errUnclear
		}
	}
	view.State = t.now
	if look.Picture && t.Caps.Pictures {
		view.PNG, err = t.run.Picture(ctx)
	}
	return view, err
}

// testCondition is [Game.testLasting] for a failure that a condition's proof shows.
func (g *Game) testCondition(ctx context.Context, proof *condition.Proof, t *adapter.Tape, want target, thorough bool) (Verdict, oracle.Failure, error) {
	out, err := proof.Test(g.Lab(ctx), t, thorough)
	switch {
	case errors.Is(err, errUnclear):
		return Unknown, out.Failure, nil
	case err != nil:
		return Unknown, out.Failure, err
	case out.Verdict == condition.Healthy:
		return Different, out.Failure, nil
	case out.Verdict == condition.Shown && (out.Failure.Subject == want.Subject || want.anyPlace):
		return Same, out.Failure, nil
	}
	return Moot, out.Failure, nil
}

// Search tries a proof after each of the ways into play in turn, until it gives
// an answer. If that is [condition.Shown], the suspect is the failure. If it is
// [condition.Moot], why says what was in the way.
func (g *Game) Search(ctx context.Context, proof *condition.Proof, ways []Suspect) (_ condition.Verdict, s Suspect, why string, err error) {
	game := g.forReplay()
	if !g.Due.IsZero() && g.Due.Before(game.deadline) {
		game.deadline = g.Due // nothing has been seen yet that would be worth running late for
	}
	lab, why := g.labOn(ctx, game), proof.Unmet
	for _, way := range ways {
		verdict, s, err := g.searchAfter(lab, proof, way)
		if errors.Is(err, errUnclear) || errors.Is(err, errWrote) {
			why = err.Error()
		} else if err != nil || verdict != condition.Moot {
			return verdict, s, "", err
		}
	}
	return condition.Moot, s, why, nil
}

func (g *Game) searchAfter(lab condition.Lab, proof *condition.Proof, way Suspect) (condition.Verdict, Suspect, error) {
	endings, err := proof.Endings(lab, g.TapeOf(way))
	for _, ending := range endings {
		s := way
		s.Moves = slices.Concat(way.Moves, ending)
		out, err := proof.Test(lab, g.TapeOf(s), false)
		if err != nil || out.Verdict != condition.Moot {
			s.Failure = out.Failure
			return out.Verdict, s, err
		}
	}
	return condition.Moot, way, err
}

// TapeOf returns the tape of a suspect's moves.
func (g *Game) TapeOf(s Suspect) *adapter.Tape {
	t, _ := g.tapeOf(s)
	return t
}

// IsObstacle reports whether an error only kept one test from its answer, so that the sweep can go on.
func IsObstacle(err error) bool { return err != nil && unlessObstacle(err) == nil }

// withoutCondition returns the suspect as it is on the usual machine and with no
// interruption, if it fails there too. A finding names a condition only if it needs it.
func (g *Game) withoutCondition(ctx context.Context, s Suspect) (Suspect, error) {
	if _, proved := condition.Proving(s.Kind); proved || s.Condition == "" {
		return s, nil
	}
	plain := s
	plain.Condition, plain.On = "", nil
	plain.Moves = slices.DeleteFunc(slices.Clone(s.Moves), world.Move.Interrupts)
	if s.On != nil {
		plain.Base = g.base
	} else if len(plain.Moves) == len(s.Moves) {
		return plain, nil
	}
	if !g.Replayable(s.Base) || !g.Replayable(plain.Base) {
		return s, nil
	}
	found, err := g.examine(ctx, g.TapeOf(plain), plain.target(), false)
	if found != nil {
		return plain, err
	}
	return s, unlessObstacle(err)
}
