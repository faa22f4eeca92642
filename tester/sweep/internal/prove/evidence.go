package prove

import (
	"context"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// Evidence is what one playthrough showed of a failure.
type Evidence struct {
	// Start is the game at the start, LastGood just before the failure, and End at
	// the failure. LastGood is nil if the failure is there from boot.
	Start, LastGood, End *world.State
	PNG                  []byte

	// others are the errors on the way, and the other failures of the same kind.
	others []oracle.Key
	// responsive is set if the inputs up to LastGood changed the screen.
	responsive bool
}

// State returns the state that tells most about the failure, or nil. A game
// that has crashed may no longer say anything, and then the one before it does.
func (s Suspect) State() *world.State {
	if e := s.Seen; e.LastGood != nil && (e.End == nil || s.Breaks() && !e.End.Stateful()) {
		return e.LastGood
	}
	return s.Seen.End
}

// gatherEvidence plays a confirmed suspect's tape once more, and puts what that
// shows in place of what the bot saw.
func (g *Game) gatherEvidence(ctx context.Context, s *Suspect) error {
	t, ends := g.tapeOf(*s)
	if s.Kind.Lasting() {
		// Shrinking has left just enough moves, so all was well before the last.
		s.LastGood = len(s.Base.Steps)
		if n := len(ends); n > 1 && s.Kind != oracle.DeadInput {
			s.LastGood += ends[n-2]
		}
	}
	if s.Kind == oracle.Hang && len(t.Steps) == 0 {
		return nil
	}
	e, err := g.witness(ctx, s.Failure, t)
	if err != nil {
		s.Seen.LastGood = s.Before
		return err
	}
	if s.LastGood > t.SetupSteps && e.LastGood != nil && !e.LastGood.Stateful() {
		e.responsive, err = g.inputsMatter(ctx, t.Head(s.LastGood))
	}
	s.Seen = e
	return err
}

// witness plays a failure's tape for its evidence. A game that is about to die
// or hang is pictured one step earlier too, in case that is the last picture.
func (g *Game) witness(ctx context.Context, f oracle.Failure, t *adapter.Tape) (Evidence, error) {
	e := Evidence{LastGood: f.Before}
	p, err := g.watch(ctx, g.forReplay(), t, func(p *Playthrough) (_ bool, err error) {
		justBefore := p.Played == f.LastGood && hasMoment(f, t)
		if justBefore {
			e.LastGood = p.Now()
		}
		if !p.Failed() && (justBefore && f.Breaks() || p.Played == len(t.Steps)) {
			e.End = p.Now()
			var png []byte
			png, err = p.Picture(ctx)
			if png != nil {
				e.PNG = png
			}
		}
		return justBefore && f.Kind == oracle.Hang, err
	})
	if err != nil {
		return e, err
	}
	e.Start = p.Start
	for _, other := range p.Failures {
		if (other.Breaks() || other.Kind == f.Kind) && other.Key() != f.Key() {
			e.others = append(e.others, other.Key())
		}
	}
	return e, nil
}
