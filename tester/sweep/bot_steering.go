package sweep

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

// steering knows which control moves the avatar which way. It starts from the
// profile and learns the rest from what each control did.
type steering struct {
	*rules
	// pull is the sum of the directions in which each control was seen to move.
	pull []point
	// named says which controls the profile gave, which nothing overrides.
	named []bool
	// speed is how many cells a held step has lately covered.
	speed float64
}

func newSteering(r *rules) steering {
	s := steering{rules: r, pull: make([]point, len(r.controls)), named: make([]bool, len(r.controls))}
	for side, walk := range r.walks {
		if walk != nil {
			i := slices.Index(r.controls, walk[0])
			s.pull[i], s.named[i] = pointOf(grid.Directions()[side].Mul(100)), true
		}
	}
	return s
}

func (s *steering) learn(m move, moved point) {
	distance := moved.length()
	if len(m.hold) != 1 || distance == 0 || distance > 3 {
		return
	}
	s.speed = max(distance, s.speed*0.95)
	if i := slices.Index(s.controls, m.hold[0]); i >= 0 && !s.named[i] {
		s.pull[i] = point{s.pull[i].x + moved.x/distance, s.pull[i].y + moved.y/distance}
	}
}

// toward returns the move that best covers an offset in cells. Where it knows
// no control for that, it tries one.
func (s *steering) toward(offset point, rng *rand.Rand) move {
	main, cross := point{x: offset.x}, point{y: offset.y}
	if math.Abs(offset.y) > math.Abs(offset.x) {
		main, cross = cross, main
	}
	hold := s.best(main)
	if hold == nil {
		return holding(oneOf(rng, s.controls))
	}
	if s.turnBased() {
		return move{hold: hold}
	}
	// Off the middle of a corridor, a body catches on the corners.
	if cross.length() > 0.25 {
		if other := s.best(cross); other != nil && other[0].press.Name != hold[0].press.Name {
			hold = slices.Concat(other, hold)
		}
	}
	return move{hold: hold, tap: main.length() < 1.5*s.speed}
}

// best returns the control that pulls most in a direction, if one pulls mainly that way.
func (s *steering) best(dir point) (hold []control) {
	strongest := 0.0
	for i, pull := range s.pull {
		if along := pull.dot(dir); along > strongest && along > 0.6*pull.length()*dir.length() {
			hold, strongest = s.controls[i:i+1:i+1], along
		}
	}
	return hold
}
