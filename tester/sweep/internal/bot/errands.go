package bot

import (
	"image"
	"slices"

	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

const (
	// fightSteps is how long a bot keeps fighting if the game never lets it die.
	fightSteps = 100
	// maxPurchases bounds how often one thing is bought at a time, however rich the player is.
	maxPurchases = 50
)

func nothing() (world.Move, bool) { return world.Move{}, false }

// press returns the move for an action, if the game has it.
func (n *navigator) press(action string) (world.Move, bool) {
	hold := n.Control(action)
	return world.Move{Hold: hold, Tap: true}, hold != nil
}

// useAtOnce uses each consumable at the start, when it is least needed.
func useAtOnce(n *navigator) (world.Move, bool) {
	for n.used < len(n.Uses) {
		n.used++
		if m, ok := n.press(n.Uses[n.used-1].Action); ok {
			return m, true
		}
	}
	return nothing()
}

// heal uses a consumable once what it restores is down to half.
func heal(n *navigator) (world.Move, bool) {
	for _, u := range n.Uses {
		low := n.now.Stats[u.Restores] <= n.Ceiling(u.Restores, n.now.Stats)/2
		if m, ok := n.press(u.Action); ok && low && n.now.Stats[u.Spends] >= 1 && !slices.Equal(n.last.Hold, m.Hold) {
			return m, true
		}
	}
	return nothing()
}

// pushNearLocks walks into the locks that can be reached without a key.
func pushNearLocks(n *navigator) (world.Move, bool) {
	if way, ok := n.wayToLock(); ok && n.locksOn(way) == 1 && !n.locksHold && n.effort < fightSteps {
		return n.follow(way, tried)
	}
	return nothing()
}

// pushLocks walks into every lock, with only the keys that it takes to get there.
func pushLocks(n *navigator) (world.Move, bool) {
	if way, ok := n.wayToLock(); ok {
		return n.follow(way, tried)
	}
	return nothing()
}

func (n *navigator) wayToLock() ([]image.Point, bool) {
	return n.wayTo(func(c image.Point) bool {
		return n.now.Ground.At(c) == grid.Locked && c != n.now.Cell && !n.marked(c, tried)
	})
}

// fight takes damage until it dies. It stands beside an enemy for as long as
// that hurts, and attacks near the end, so that both kinds of blow are tested.
func fight(n *navigator) (world.Move, bool) {
	if n.deaths > 0 || n.fought > fightSteps {
		return nothing()
	}
	way, ok := n.wayTo(func(c image.Point) bool { return n.now.Ground.At(c) == grid.Enemy && c != n.now.Cell })
	if !ok {
		return nothing()
	}
	n.fought++
	n.achieved = true
	if health, known := n.now.Stats[n.Health.Stat]; known && len(way) == 1 && n.TurnBased() && health != n.soaked {
		first := slices.Index(n.now.Ground.Roles, grid.Enemy)
		lastEnemy := !slices.Contains(n.now.Ground.Roles[first+1:], grid.Enemy)
		if nearEnd := health <= n.Ceiling(n.Health.Stat, n.now.Stats)/3; lastEnemy || !nearEnd {
			n.soaked = health
			return world.Move{}, true
		}
	}
	return n.follow(way, 0)
}

// hoardKeys and hoard go to the nearest key or pickup. Ways avoid locks, so all
// that lies before a lock is collected before anything behind it.
func hoardKeys(n *navigator) (world.Move, bool) { return n.visit(taken, nothing, grid.Key) }
func hoard(n *navigator) (world.Move, bool)     { return n.visit(taken, nothing, grid.Key, grid.Pickup) }

// shop buys each thing until the money is gone, and then once more.
func shop(n *navigator) (world.Move, bool) {
	if len(n.Purchases) == 0 {
		return nothing()
	}
	return n.visit(tried, func() (world.Move, bool) {
		for _, p := range n.Purchases {
			if m, ok := n.press(p.Action); ok {
				affordable := 0
				for funds := n.now.Stats[p.Pays]; funds >= p.Price && affordable < maxPurchases; funds -= p.Price {
					affordable++
				}
				n.queue = append(n.queue, slices.Repeat([]world.Move{m}, affordable+1)...)
			}
		}
		return n.startQueue(tried)
	}, grid.Shop)
}

// startQueue marks the avatar's cell and makes the first queued move, if any.
func (n *navigator) startQueue(m mark) (world.Move, bool) {
	n.mark(n.now.Cell, m)
	if len(n.queue) == 0 {
		return nothing()
	}
	return pop(&n.queue), true
}

// reachGoal goes to the goal and gives the game time to notice.
func reachGoal(m mark) errand {
	return func(n *navigator) (world.Move, bool) {
		return n.visit(m, func() (world.Move, bool) {
			n.queue = make([]world.Move, n.Pace(0, oracle.GoalSteps+3))
			return n.startQueue(m)
		}, grid.Goal)
	}
}

// thoroughness says which walls are pushed.
type thoroughness int

const (
	borders   thoroughness = iota // each straight stretch at the map's edge, once
	stretches                     // each straight stretch, once
	everyCell
)

// pushWalls walks into each wall that it has not pushed yet, the nearest first.
func pushWalls(how thoroughness) errand {
	done := pushedStretch
	if how == everyCell {
		done = pushed
	}
	return func(n *navigator) (world.Move, bool) {
		if n.wallsDone[how] {
			return nothing()
		}
		// A search that finds nothing covers the whole map, so it is not repeated
		// unless an enemy or a lock only stood in the way.
		later := false
		way, ok := n.wayTo(func(c image.Point) bool {
			if n.unpushed(c, how, done) < 0 {
				return false
			}
			later = later || n.passage(c) == grid.Obstacle
			return n.passage(c) == grid.Free
		})
		switch {
		case !ok:
			n.wallsDone[how] = !later && n.now.Ground.At(n.now.Cell) != grid.Solid
			return nothing()
		case len(way) > 0:
			return n.follow(way, done*0b1111)
		}
		return n.push(n.unpushed(n.now.Cell, how, done))
	}
}

// unpushed returns a side of an open cell whose wall lacks the mark done, or -1.
func (n *navigator) unpushed(c image.Point, how thoroughness, done mark) int {
	g := n.now.Ground
	if g.At(c) == grid.Solid {
		return -1
	}
	marks := n.chart[g.Index(c)]
	for side, dir := range grid.Directions() {
		if wall := c.Add(dir); marks&(done<<side) == 0 && g.At(wall) == grid.Solid && (how != borders || g.OnEdge(wall)) {
			return side
		}
	}
	return -1
}

// push walks into the wall on one side of the avatar.
func (n *navigator) push(side int) (world.Move, bool) {
	dir := grid.Directions()[side]
	first, last := n.now.Ground.Wall(n.now.Cell, dir)
	for y := first.Y; y <= last.Y; y++ {
		for x := first.X; x <= last.X; x++ {
			n.mark(image.Pt(x, y).Sub(dir), pushedStretch<<side)
		}
	}
	n.queue = slices.Repeat([]world.Move{n.steer.toward(world.Corner(dir.Mul(100)), n.rng)}, n.Pace(1, 2))
	return n.startQueue(pushed << side)
}

// fidget now and then uses any control, since many only work in some places.
func fidget(n *navigator) (world.Move, bool) {
	return world.Move{Hold: []world.Control{oneOf(n.rng, n.Controls)}}, n.rng.IntN(5) == 0
}

// roam goes to the nearest cell that it has not been in.
func roam(n *navigator) (world.Move, bool) {
	way, ok := n.wayTo(func(c image.Point) bool {
		return c != n.now.Cell && n.passage(c) != grid.DeadEnd && !n.marked(c, visited)
	})
	if !ok {
		return nothing()
	}
	if len(way) == 1 {
		n.achieved = true
		n.effort = max(0, n.effort-4)
	}
	return n.follow(way, visited)
}
