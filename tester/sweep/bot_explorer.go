package sweep

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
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
	*rules
	rng  *rand.Rand
	mash *masher
	// reach is the longest way back that is worth its steps.
	reach int

	landmarks []*landmark
	byState   map[uint64]*landmark

	way      way
	wayBack  []move
	sinceNew int
}

// landmark is a state, with the shortest known way to it.
type landmark struct {
	way  way
	seen int
}

// way is the moves from boot. They link backwards, so that ways share their
// starts and hold on to nothing that came later. One beyond reach keeps only its length.
type way struct {
	length int
	last   *link
}

type link struct {
	move   move
	before *link
}

func (w way) moves() []move {
	moves := make([]move, w.length)
	for i, l := w.length-1, w.last; l != nil; i, l = i-1, l.before {
		moves[i] = l.move
	}
	return moves
}

func newExplorer(r *rules, rng *rand.Rand, steps int) bot {
	return &explorer{rules: r, rng: rng, mash: newMasher(r, rng), reach: steps / 3, byState: map[uint64]*landmark{}}
}

func (e *explorer) begin(after lifeEnd) {
	e.mash.begin(after)
	e.way, e.wayBack, e.sinceNew = way{}, nil, 0
	if after.once {
		return
	}
	// The least of exponential draws picks in proportion to 1/seen².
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

func (e *explorer) next(v *view) (move, intent) {
	if len(e.wayBack) > 0 {
		return pop(&e.wayBack), proceed
	}
	if e.note(v); e.sinceNew > e.pace(15, 60) {
		return move{}, startOver
	}
	m, _ := e.mash.next(v)
	if e.way.length++; e.way.length <= e.reach {
		e.way.last = &link{m, e.way.last}
	} else {
		e.way.last = nil
	}
	return m, proceed
}

func (e *explorer) note(v *view) {
	e.sinceNew++
	if v.ended {
		return
	}
	state := e.outline(v)
	l := e.byState[state]
	if l == nil {
		e.sinceNew = 0
		if len(e.landmarks) == maxLandmarks {
			return
		}
		l = &landmark{way: e.way}
		e.byState[state], e.landmarks = l, append(e.landmarks, l)
	}
	if l.seen++; e.way.length < l.way.length {
		l.way = e.way
	}
}

// outline fingerprints a state coarsely, so that states that differ only in
// detail count as one.
func (r *rules) outline(v *view) uint64 {
	cell := v.cell
	if v.located && v.ground == nil {
		cell = point{v.world.x / unmappedCell, v.world.y / unmappedCell}.cell()
	}
	sum := hash(v.Scene) + mix(mix(uint64(cell.X))+uint64(cell.Y))
	for name, value := range v.Stats {
		if !strings.Contains(name, ".") && !slices.Contains(r.Clocks, name) {
			_, magnitude := math.Frexp(math.Trunc(value))
			sum += mix(hash(name) + uint64(magnitude))
		}
	}
	for _, piece := range v.Text {
		sum += mix(hash(template(piece)) + uint64(len(piece)))
	}
	return sum
}
