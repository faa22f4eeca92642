package sweep

import (
	"image"
	"math/rand/v2"
	"slices"

	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

// maxCharts bounds the memory of a game whose levels never repeat.
const maxCharts = 64

// errand is something that a navigator wants. It gives the next move towards
// that, or reports that there is nothing to do for now.
type errand func(n *navigator) (move, bool)

// mark is what a navigator has done at a cell.
type mark uint16

const (
	pushed        mark = 1 << 0 // four bits, one for each direction
	pushedStretch mark = 1 << 4 // likewise, for any cell along the same wall
	visited       mark = 1 << 8
	taken         mark = 1 << 9
	tried         mark = 1 << 10
	triedAgain    mark = 1 << 11
)

// navigator plays by the map. In each step it runs the first of its errands
// that has something to do, and it mashes where there is no map or no way.
type navigator struct {
	*rules
	rng     *rand.Rand
	errands []errand
	finder  grid.Finder
	steer   steering
	mash    *masher

	// Kept for the whole run.
	charts map[uint64][]mark
	// locksHold is set once a lock has refused a player with no key.
	locksHold            bool
	deaths, used, fought int

	journey
}

// journey is what a navigator keeps for one life.
type journey struct {
	v     *view
	chart []mark
	queue []move
	last  move
	// heading is the cell that the last move should have entered, if travelling.
	heading    image.Point
	travelling bool
	// stalled counts moves that went nowhere, and effort those since something was done.
	stalled, effort int
	// achieved is set once this life has marked anything.
	achieved bool
	// soaked is the health at which the last turn beside an enemy was let pass.
	soaked float64
	// sinceMoved are the marks made since the avatar last moved.
	sinceMoved []marking
}

// marking is a mark that can be taken back.
type marking struct {
	cell  *mark
	added mark
}

func newNavigator(r *rules, rng *rand.Rand, errands []errand) *navigator {
	return &navigator{rules: r, rng: rng, errands: errands, steer: newSteering(r), mash: newMasher(r, rng), charts: map[uint64][]mark{}}
}

func (n *navigator) begin(after lifeEnd) {
	// A wall that was pushed in a frozen game is still untested.
	if after.frozen {
		for _, m := range n.sinceMoved {
			*m.cell &^= m.added
		}
	}
	// A life that ended on entering a cell is not worth living again.
	if n.travelling && n.heading.In(n.v.ground.Bounds) {
		n.mark(n.heading, taken|visited)
	}
	n.mash.begin(after)
	n.journey = journey{}
	order := grid.Directions()
	n.rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	n.finder.Order = order
}

func (n *navigator) next(v *view) (move, intent) {
	n.note(v)
	m, what := n.decide()
	n.last = m
	return m, what
}

func (n *navigator) decide() (move, intent) {
	switch v := n.v; {
	case v.won:
		return move{}, finish
	case v.ended && n.turnBased():
		return move{}, startOver
	case v.ended || v.ground == nil:
		n.queue = nil
		return n.mash.next(v)
	case n.stalled >= n.pace(2, 4):
		n.stalled, n.queue = 0, n.flail()
	}
	if len(n.queue) > 0 {
		return pop(&n.queue), proceed
	}
	for _, e := range n.errands {
		if m, ok := e(n); ok {
			return m, proceed
		}
	}
	if n.achieved {
		return move{}, startOver
	}
	return move{}, finish
}

// note takes in what the last move led to.
func (n *navigator) note(v *view) {
	before, travelled := n.v, n.travelling
	n.v, n.travelling = v, false
	if v.ground != nil {
		n.openChart()
	}
	if before == nil || before.ground == nil {
		return
	}
	if v.ended && !v.won && !before.ended {
		n.died()
	}
	if v.ground == nil || !v.sameLevel(before) {
		n.queue, n.effort = nil, 0
		return
	}
	n.steer.learn(n.last, v.pos.sub(before.pos))
	n.noteCell(before)
	if moved := v.pos.sub(before.pos).length() > 0.02; moved {
		n.stalled, n.sinceMoved = 0, n.sinceMoved[:0]
	} else if travelled {
		n.stalled++
		if v.ground.At(n.heading) == grid.Locked && n.stalled >= n.pace(1, 2) {
			n.locksHold, n.stalled = true, n.stalled*min(1, n.keys())
			n.mark(n.heading, tried)
		}
	}
}

func (n *navigator) noteCell(before *view) {
	c := n.v.cell
	if !c.In(n.v.ground.Bounds) {
		return
	}
	n.chart[n.v.ground.Index(c)] |= visited
	switch was := before.ground.At(c); {
	case was == n.v.ground.At(c):
	case was == grid.Locked:
		n.mark(c, tried)
	case was == grid.Key || was == grid.Pickup:
		n.mark(c, taken)
		// With no stat that counts keys, the locks have to be tried again.
		n.locksHold = n.locksHold && (was != grid.Key || n.Keys != "")
	}
}

// died forgets the pickups, since a hoard only counts within one life.
func (n *navigator) died() {
	n.deaths++
	for _, chart := range n.charts {
		for i := range chart {
			chart[i] &^= taken
		}
	}
}

func (n *navigator) openChart() {
	level := hash(n.v.Scene) + n.v.layout + mix(uint64(len(n.v.ground.Roles)))
	if n.chart = n.charts[level]; n.chart == nil {
		if len(n.charts) == maxCharts {
			clear(n.charts)
		}
		n.chart = make([]mark, len(n.v.ground.Roles))
		n.charts[level] = n.chart
	}
}

func (n *navigator) marked(c image.Point, m mark) bool { return n.chart[n.v.ground.Index(c)]&m != 0 }

func (n *navigator) mark(c image.Point, m mark) {
	if cell := &n.chart[n.v.ground.Index(c)]; *cell&m != m {
		n.sinceMoved = append(n.sinceMoved, marking{cell, m &^ *cell})
		*cell |= m
		n.achieved, n.effort = true, 0
	}
}

func (n *navigator) keys() int {
	if held := n.v.Stats[n.Keys]; held >= 1 {
		return int(min(held, maxCells))
	}
	return 0
}

// flail tries everything nearby, when the way that the map shows does not work.
func (n *navigator) flail() []move {
	if n.turnBased() {
		return each(n.essentials(), 1)
	}
	var moves []move
	for range 5 {
		m, _ := n.mash.next(n.v)
		moves = append(moves, m)
	}
	return moves
}

// passage avoids fights and locks where it can, and never crosses the goal.
func (n *navigator) passage(c image.Point) grid.Passage {
	switch n.v.ground.At(c) {
	case grid.Enemy, grid.Locked:
		return grid.Obstacle
	case grid.Goal:
		return grid.DeadEnd
	case grid.Gate:
		return grid.Closed
	}
	return grid.Free
}

// wayTo returns the way to the nearest wanted cell, locks or no locks.
func (n *navigator) wayTo(wanted func(image.Point) bool) ([]image.Point, bool) {
	return n.finder.Way(n.v.ground, n.v.cell, n.passage, wanted)
}

func (n *navigator) locksOn(way []image.Point) int {
	locks := 0
	for _, c := range way {
		if n.v.ground.At(c) == grid.Locked {
			locks++
		}
	}
	return locks
}

// follow takes a step along a way that is not empty, after fetching the keys
// that it needs. A way that takes too long gets giveUp marked at its end.
func (n *navigator) follow(way []image.Point, giveUp mark) (move, bool) {
	end, size := way[len(way)-1], n.v.ground.Bounds.Size()
	if n.effort++; n.effort > n.pace(3, 4)*(size.X+size.Y) {
		n.mark(end, giveUp)
	}
	if n.locksHold && n.locksOn(way[:len(way)-1]) > n.keys() {
		toKey, ok := n.wayTo(func(c image.Point) bool { return n.v.ground.At(c) == grid.Key })
		switch {
		case ok && len(toKey) == 0:
			return n.settle(), true
		case ok && n.locksOn(toKey) <= n.keys():
			way = toKey
		case n.keys() == 0:
			return move{}, false
		}
	}
	n.heading, n.travelling = way[0], true
	return n.steer.toward(n.aim(way).sub(n.v.pos), n.rng), true
}

// aim returns the end of the way's first straight stretch.
func (n *navigator) aim(way []image.Point) point {
	last, dir := 0, way[0].Sub(n.v.cell)
	for last+1 < len(way) && way[last+1].Sub(way[last]) == dir {
		last++
	}
	if last == len(way)-1 && !n.turnBased() {
		return n.v.spot(way[last])
	}
	return centre(way[last])
}

// settle closes in on the exact spot within the avatar's cell.
func (n *navigator) settle() move {
	n.effort += 10
	return n.steer.toward(n.v.spot(n.v.cell).sub(n.v.pos), n.rng)
}

// visit goes to the nearest cell of one of the roles that lacks the mark. Once
// there it makes the moves that arrive gives, and then sets the mark.
func (n *navigator) visit(m mark, arrive func() (move, bool), roles ...grid.Role) (move, bool) {
	for {
		way, ok := n.wayTo(func(c image.Point) bool { return slices.Contains(roles, n.v.ground.At(c)) && !n.marked(c, m) })
		switch {
		case !ok:
			return move{}, false
		case len(way) > 0:
			return n.follow(way, m)
		case !n.v.arrived() && n.effort < 200:
			return n.settle(), true
		}
		if next, ok := arrive(); ok {
			return next, true
		}
		n.mark(n.v.cell, m)
	}
}
