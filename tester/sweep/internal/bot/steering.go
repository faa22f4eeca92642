package bot

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// steering knows which control moves the avatar which way. It starts from the
// profile and learns the rest from what each control did.
type steering struct {
	*world.Rules
	// pull is the sum of the directions in which each control was seen to move.
	pull []world.Point
	// named says which controls the profile gave, which nothing overrides.
	named []bool
	// speed is how many cells a held step has lately covered.
	speed float64
}

func newSteering(r *world.Rules) steering {
	s := steering{Rules: r, pull: make([]world.Point, len(r.Controls)), named: make([]bool, len(r.Controls))}
	for side, walk := range r.Walks {
		if walk != nil {
			i := slices.Index(r.Controls, walk[0])
			s.pull[i], s.named[i] = world.Corner(grid.Directions()[side].Mul(100)), true
		}
	}
	return s
}

// learn notes how far a move took the avatar, in cells. A long way is a jump or a
// respawn, and says nothing about the control.
func (s *steering) learn(m world.Move, moved world.Point) {
	distance := moved.Length()
	if len(m.Hold) != 1 || distance == 0 || distance > 3 {
		return
	}
	s.speed = max(distance, s.speed*0.95)
	if i := slices.Index(s.Controls, m.Hold[0]); i >= 0 && !s.named[i] {
		s.pull[i] = world.Point{X: s.pull[i].X + moved.X/distance, Y: s.pull[i].Y + moved.Y/distance}
	}
}

// toward returns the move that best covers an offset in cells. Where it knows
// no control for that, it tries one.
func (s *steering) toward(offset world.Point, rng *rand.Rand) world.Move {
	main, cross := world.Point{X: offset.X}, world.Point{Y: offset.Y}
	if math.Abs(offset.Y) > math.Abs(offset.X) {
		main, cross = cross, main
	}
	hold := s.best(main)
	if hold == nil {
		return world.Holding(oneOf(rng, s.Controls))
	}
	if s.TurnBased() {
		return world.Move{Hold: hold}
	}
	// Off the middle of a corridor, a body catches on the corners.
	if cross.Length() > 0.25 {
		if other := s.best(cross); other != nil && other[0].Press.Name != hold[0].Press.Name {
			hold = slices.Concat(other, hold)
		}
	}
	return world.Move{Hold: hold, Tap: main.Length() < 1.5*s.speed}
}

// best returns the control that pulls most in a direction, if one pulls mainly that way.
func (s *steering) best(dir world.Point) (hold []world.Control) {
	strongest := 0.0
	for i, pull := range s.pull {
		if along := pull.X*dir.X + pull.Y*dir.Y; along > strongest && along > 0.6*pull.Length()*dir.Length() {
			hold, strongest = s.Controls[i:i+1:i+1], along
		}
	}
	return hold
}
