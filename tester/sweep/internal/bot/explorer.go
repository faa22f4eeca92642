package bot

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

const (
	// maxLandmarks bounds the explorer's memory.
	maxLandmarks = 1024
	// unmappedCell is how far apart, in world units, two places are where there is no map.
	unmappedCell = 64
)

// explorer mashes while that leads somewhere new. Then it returns to a state
// that it has rarely seen, by playing again what led there, and goes on from it.
type explorer struct {
	*world.Rules
	rng  *rand.Rand
	mash *masher
	// reach is the length of the longest way that it will play again.
	reach int

	landmarks []*landmark
	byState   map[uint64]*landmark

	// way holds the moves since boot, and wayBack those still to replay to reach a landmark.
	way     way
	wayBack []world.Move
	// sinceNew counts the steps since it last saw a new state.
	sinceNew int
}

// landmark is a state, with the shortest known way to it.
type landmark struct {
	way  way
	seen int
}

// way is a list of moves from boot. It is linked backwards, so that ways can share
// their beginnings. A way longer than the explorer's reach keeps only its length.
type way struct {
	length int
	last   *link
}

type link struct {
	move   world.Move
	before *link
}

func (w way) moves() []world.Move {
	moves := make([]world.Move, w.length)
	for i, l := w.length-1, w.last; l != nil; i, l = i-1, l.before {
		moves[i] = l.move
	}
	return moves
}

func newExplorer(r *world.Rules, rng *rand.Rand, steps int) Bot {
	return &explorer{Rules: r, rng: rng, mash: newMasher(r, rng), reach: steps / 3, byState: map[uint64]*landmark{}}
}

func (e *explorer) Begin(after Previous) {
	e.mash.Begin(after)
	e.way, e.wayBack, e.sinceNew = way{}, nil, 0
	if after.Once {
		return
	}
	// Pick a landmark at random, in proportion to 1/seen². Taking the least of
	// exponential draws does that in one pass.
	var pick *landmark
	least := math.Inf(1)
	for _, l := range e.landmarks {
		if draw := e.rng.ExpFloat64() * float64(l.seen*l.seen); l.way.length <= e.reach && draw < least {
			pick, least = l, draw
		}
	}
	if pick != nil {
		pick.seen++
		e.way, e.wayBack = pick.way, pick.way.moves()
	}
}

func (e *explorer) Next(s *world.State) (world.Move, Intent) {
	if len(e.wayBack) > 0 {
		return pop(&e.wayBack), Proceed
	}
	e.note(s)
	if e.sinceNew > e.Pace(15, 60) {
		return world.Move{}, StartOver
	}
	m, _ := e.mash.Next(s)
	e.way.length++
	if e.way.length <= e.reach {
		e.way.last = &link{m, e.way.last}
	} else {
		e.way.last = nil
	}
	return m, Proceed
}

func (e *explorer) note(s *world.State) {
	e.sinceNew++
	if s.Ended {
		return
	}
	state := e.outline(s)
	l := e.byState[state]
	if l == nil {
		e.sinceNew = 0
		if len(e.landmarks) == maxLandmarks {
			return
		}
		l = &landmark{way: e.way}
		e.byState[state], e.landmarks = l, append(e.landmarks, l)
	}
	l.seen++
	if e.way.length < l.way.length {
		l.way = e.way
	}
}

// outline fingerprints a state coarsely, so that states that differ only in
// detail count as one.
func (e *explorer) outline(s *world.State) uint64 {
	cell := s.Cell
	if s.Located && s.Ground == nil {
		cell = world.Point{X: s.Avatar.X / unmappedCell, Y: s.Avatar.Y / unmappedCell}.Cell()
	}
	sum := world.Hash(s.Scene) + world.Mix(world.Mix(uint64(cell.X))+uint64(cell.Y))
	for name, value := range s.Stats {
		if !strings.Contains(name, ".") && !slices.Contains(e.Clocks, name) {
			_, magnitude := math.Frexp(math.Trunc(value))
			sum += world.Mix(world.Hash(name) + uint64(magnitude))
		}
	}
	for _, piece := range s.Text {
		sum += world.Mix(world.Hash(world.Template(piece)) + uint64(len(piece)))
	}
	return sum
}
