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

	way, wayBack []move
	sinceNew     int
}

// landmark is a state, with the shortest known way to it.
type landmark struct {
	way  []move
	seen int
}

func newExplorer(r *rules, rng *rand.Rand, steps int) bot {
	return &explorer{rules: r, rng: rng, mash: newMasher(r, rng), reach: steps / 3, byState: map[uint64]*landmark{}}
}

func (e *explorer) begin(after lifeEnd) {
	e.mash.begin(after)
	e.way, e.wayBack, e.sinceNew = nil, nil, 0
	if after.once {
		return
	}
	// The least of exponential draws picks in proportion to 1/seen².
	var pick *landmark
	least := math.Inf(1)
	for _, l := range e.landmarks {
		if draw := e.rng.ExpFloat64() * float64(l.seen*l.seen); len(l.way) <= e.reach && draw < least {
			pick, least = l, draw
		}
	}
	if pick != nil {
		pick.seen++
		e.wayBack = pick.way
	}
}

func (e *explorer) next(v *view) (move, intent) {
	var m move
	if len(e.wayBack) > 0 {
		m = pop(&e.wayBack)
	} else {
		e.note(v)
		if e.sinceNew > e.pace(15, 60) {
			return move{}, startOver
		}
		m, _ = e.mash.next(v)
	}
	e.way = append(e.way, m)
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
		l = &landmark{way: slices.Clip(e.way)}
		e.byState[state], e.landmarks = l, append(e.landmarks, l)
	}
	if l.seen++; len(e.way) < len(l.way) {
		l.way = slices.Clip(e.way)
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
