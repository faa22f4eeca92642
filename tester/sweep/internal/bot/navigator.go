package bot

import (
	"image"
	"math/rand/v2"
	"slices"

	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// maxCharts bounds how many levels are remembered, for a game whose levels never repeat.
const maxCharts = 64

// errand is something that a navigator wants. It gives the next move towards
// that, or reports that there is nothing to do for now.
type errand func(n *navigator) (world.Move, bool)

// mark is what a navigator has done at a cell.
type mark uint16

const (
	pushed        mark = 1 << 0  // it pushed the wall here: four bits, one for each direction
	pushedStretch mark = 1 << 4  // likewise, if it pushed anywhere along the same wall
	visited       mark = 1 << 8  // it has been here
	taken         mark = 1 << 9  // it took what lay here
	tried         mark = 1 << 10 // it tried the lock, shop or goal here
	triedAgain    mark = 1 << 11 // it came back to the goal here
)

// navigator plays by the map. In each step it runs the first of its errands
// that has something to do, and it mashes where there is no map or no way.
type navigator struct {
	*world.Rules
	rng     *rand.Rand
	errands []errand
	finder  grid.Finder
	steer   steering
	mash    *masher

	// charts holds a mark for each cell of each level. It is kept for the whole run,
	// as are the fields below it.
	charts map[uint64][]mark
	// locksHold is set once a lock has refused a player with no key.
	locksHold bool
	// These count its deaths, the consumables that it has tried, and its steps in fights.
	deaths, used, fought int

	journey
}

// journey is what a navigator keeps for one playthrough.
type journey struct {
	// now is the game as it is, and chart holds the marks of its level.
	now   *world.State
	chart []mark
	// queue holds moves that are already decided, and last is the one just made.
	queue []world.Move
	last  world.Move
	// heading is the cell that the last move should have entered, if travelling.
	heading    image.Point
	travelling bool
	// stalled counts moves that went nowhere, and effort those since something was done.
	stalled, effort int
	// achieved is set once this playthrough has marked anything.
	achieved bool
	// soaked is the avatar's health when it last waited beside an enemy to be hit.
	soaked float64
	// wallsDone says, for each thoroughness, that this level has no wall left to push.
	wallsDone [everyCell + 1]bool
	// sinceMoved are the marks made since the avatar last moved.
	sinceMoved []marking
}

// marking is a mark that can be taken back.
type marking struct {
	cell  *mark
	added mark
}

func newNavigator(r *world.Rules, rng *rand.Rand, errands []errand) *navigator {
	n := &navigator{Rules: r, rng: rng, errands: errands, steer: newSteering(r), mash: newMasher(r, rng), charts: map[uint64][]mark{}}
	// Its ways avoid fights and locks where they can, and never cross the goal.
	n.finder.Passages = [...]grid.Passage{grid.Enemy: grid.Obstacle, grid.Locked: grid.Obstacle, grid.Goal: grid.DeadEnd, grid.Gate: grid.Closed}
	return n
}

func (n *navigator) Begin(after Previous) {
	// What was tried in a game that no longer responded has not really been tried.
	if after.Frozen {
		for _, m := range n.sinceMoved {
			*m.cell &^= m.added
		}
	}
	// A playthrough that ended on entering a cell is not worth repeating.
	if n.travelling && n.heading.In(n.now.Ground.Bounds) {
		n.mark(n.heading, taken|visited)
	}
	n.mash.Begin(after)
	n.journey = journey{}
	order := grid.Directions()
	n.rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	n.finder.Order = order
}

func (n *navigator) Next(s *world.State) (world.Move, Intent) {
	n.note(s)
	m, what := n.decide()
	n.last = m
	return m, what
}

func (n *navigator) decide() (world.Move, Intent) {
	switch s := n.now; {
	case s.Won:
		return world.Move{}, Finish
	case s.Ended && n.TurnBased():
		return world.Move{}, StartOver
	case s.Ended || s.Ground == nil:
		n.queue = nil
		return n.mash.Next(s)
	case n.stalled >= n.Pace(2, 4):
		n.stalled, n.queue = 0, n.flail()
	}
	if len(n.queue) > 0 {
		return pop(&n.queue), Proceed
	}
	for _, e := range n.errands {
		m, ok := e(n)
		if ok {
			return m, Proceed
		}
	}
	if n.achieved {
		return world.Move{}, StartOver
	}
	return world.Move{}, Finish
}

// note takes in what the last move led to.
func (n *navigator) note(s *world.State) {
	before, travelled := n.now, n.travelling
	n.now, n.travelling = s, false
	if s.Ground != nil {
		n.openChart()
	}
	if before == nil || !s.SameLevel(before) || s.Pos.Sub(before.Pos).Length() > 2 {
		clear(n.wallsDone[:]) // other walls may be within reach now
	}
	if before == nil || before.Ground == nil {
		return
	}
	if s.Ended && !s.Won && !before.Ended {
		n.died()
	}
	if s.Ground == nil || !s.SameLevel(before) {
		n.queue, n.effort = nil, 0
		return
	}
	n.steer.learn(n.last, s.Pos.Sub(before.Pos))
	n.noteCell(before)
	if moved := s.Pos.Sub(before.Pos).Length() > 0.02; moved {
		n.stalled, n.sinceMoved = 0, n.sinceMoved[:0]
	} else if travelled {
		n.stalled++
		if s.Ground.At(n.heading) == grid.Locked && n.stalled >= n.Pace(1, 2) {
			n.locksHold, n.stalled = true, n.stalled*min(1, n.keys())
			n.mark(n.heading, tried)
		}
	}
}

func (n *navigator) noteCell(before *world.State) {
	c := n.now.Cell
	if !c.In(n.now.Ground.Bounds) {
		return
	}
	n.chart[n.now.Ground.Index(c)] |= visited
	switch was := before.Ground.At(c); {
	case was == n.now.Ground.At(c):
	case was == grid.Locked:
		n.mark(c, tried)
	case was == grid.Key || was == grid.Pickup:
		n.mark(c, taken)
		// With no stat that counts keys, the locks have to be tried again.
		n.locksHold = n.locksHold && (was != grid.Key || n.Keys != "")
	}
}

// died forgets which pickups were taken, since the next playthrough has to collect them again.
func (n *navigator) died() {
	n.deaths++
	for _, chart := range n.charts {
		for i := range chart {
			chart[i] &^= taken
		}
	}
}

func (n *navigator) openChart() {
	level := world.Hash(n.now.Scene) + n.now.Layout + world.Mix(uint64(len(n.now.Ground.Roles)))
	n.chart = n.charts[level]
	if n.chart == nil {
		if len(n.charts) == maxCharts {
			clear(n.charts)
		}
		n.chart = make([]mark, len(n.now.Ground.Roles))
		n.charts[level] = n.chart
	}
}

func (n *navigator) marked(c image.Point, m mark) bool { return n.chart[n.now.Ground.Index(c)]&m != 0 }

func (n *navigator) mark(c image.Point, m mark) {
	if cell := &n.chart[n.now.Ground.Index(c)]; *cell&m != m {
		n.sinceMoved = append(n.sinceMoved, marking{cell, m &^ *cell})
		*cell |= m
		n.achieved, n.effort = true, 0
	}
}

func (n *navigator) keys() int {
	if held := n.now.Stats[n.Keys]; held >= 1 {
		return int(min(held, world.MaxCells))
	}
	return 0
}

// flail tries everything nearby, when the way that the map shows does not work.
func (n *navigator) flail() []world.Move {
	if n.TurnBased() {
		return world.Each(n.Essentials(), 1)
	}
	var moves []world.Move
	for range 5 {
		m, _ := n.mash.Next(n.now)
		moves = append(moves, m)
	}
	return moves
}

func (n *navigator) passage(c image.Point) grid.Passage { return n.finder.Passages[n.now.Ground.At(c)] }

// wayTo returns the way to the nearest wanted cell, locks or no locks.
func (n *navigator) wayTo(wanted func(image.Point) bool) ([]image.Point, bool) {
	return n.finder.Way(n.now.Ground, n.now.Cell, wanted)
}

func (n *navigator) locksOn(way []image.Point) int {
	locks := 0
	for _, c := range way {
		if n.now.Ground.At(c) == grid.Locked {
			locks++
		}
	}
	return locks
}

// follow takes a step along a way that is not empty, or towards a key if the way
// has more locks than the avatar has keys. If the way takes too long, its last
// cell gets the mark giveUp, so that the errand moves on.
func (n *navigator) follow(way []image.Point, giveUp mark) (world.Move, bool) {
	end, size := way[len(way)-1], n.now.Ground.Bounds.Size()
	n.effort++
	if n.effort > n.Pace(3, 4)*(size.X+size.Y) {
		n.mark(end, giveUp)
	}
	if n.locksHold && n.locksOn(way[:len(way)-1]) > n.keys() {
		toKey, ok := n.wayTo(func(c image.Point) bool { return n.now.Ground.At(c) == grid.Key })
		switch {
		case ok && len(toKey) == 0:
			return n.settle(), true
		case ok && n.locksOn(toKey) <= n.keys():
			way = toKey
		case n.keys() == 0:
			return world.Move{}, false
		}
	}
	n.heading, n.travelling = way[0], true
	return n.steer.toward(n.aim(way).Sub(n.now.Pos), n.rng), true
}

// aim returns the end of the way's first straight stretch.
func (n *navigator) aim(way []image.Point) world.Point {
	last, dir := 0, way[0].Sub(n.now.Cell)
	for last+1 < len(way) && way[last+1].Sub(way[last]) == dir {
		last++
	}
	if last == len(way)-1 && !n.TurnBased() {
		return n.now.Spot(way[last])
	}
	return world.Centre(way[last])
}

// settle closes in on the exact spot within the avatar's cell.
func (n *navigator) settle() world.Move {
	n.effort += 10
	return n.steer.toward(n.now.Spot(n.now.Cell).Sub(n.now.Pos), n.rng)
}

// visit goes to the nearest cell that has one of the roles and lacks the mark m.
// There it calls arrive for moves to make, and marks the cell when it has no more.
func (n *navigator) visit(m mark, arrive func() (world.Move, bool), roles ...grid.Role) (world.Move, bool) {
	for {
		way, ok := n.wayTo(func(c image.Point) bool { return slices.Contains(roles, n.now.Ground.At(c)) && !n.marked(c, m) })
		switch {
		case !ok:
			return world.Move{}, false
		case len(way) > 0:
			return n.follow(way, m)
		case !n.now.Arrived() && n.effort < 200:
			return n.settle(), true
		}
		next, ok := arrive()
		if ok {
			return next, true
		}
		n.mark(n.now.Cell, m)
	}
}
