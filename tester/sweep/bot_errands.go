package sweep

import (
	"image"
	"slices"

	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

const (
	// fightSteps is how long a player that will not die keeps trying.
	fightSteps = 100
	// maxPurchases ends a spree that never empties the purse.
	maxPurchases = 50
)

func nothing() (move, bool) { return move{}, false }

// press returns the move for an action, if the game has it.
func (n *navigator) press(action string) (move, bool) {
	hold := n.control(action)
	return move{hold: hold, tap: true}, hold != nil
}

// useAtOnce uses each consumable at the start, when it is least needed.
func useAtOnce(n *navigator) (move, bool) {
	for n.used < len(n.Uses) {
		n.used++
		if m, ok := n.press(n.Uses[n.used-1].Action); ok {
			return m, true
		}
	}
	return nothing()
}

// heal uses a consumable once what it restores is down to half.
func heal(n *navigator) (move, bool) {
	for _, u := range n.Uses {
		low := n.v.Stats[u.Restores] <= n.ceiling(u.Restores, n.v.Stats)/2
		if m, ok := n.press(u.Action); ok && low && n.v.Stats[u.Spends] >= 1 && !slices.Equal(n.last.hold, m.hold) {
			return m, true
		}
	}
	return nothing()
}

// pushNearLocks walks into the locks that can be reached without a key.
func pushNearLocks(n *navigator) (move, bool) {
	if way, ok := n.wayToLock(); ok && n.locksOn(way) == 1 && !n.locksHold && n.effort < fightSteps {
		return n.follow(way, tried)
	}
	return nothing()
}

// pushLocks walks into every lock, with only the keys that it takes to get there.
func pushLocks(n *navigator) (move, bool) {
	if way, ok := n.wayToLock(); ok {
		return n.follow(way, tried)
	}
	return nothing()
}

func (n *navigator) wayToLock() ([]image.Point, bool) {
	return n.wayTo(func(c image.Point) bool {
		return n.v.ground.At(c) == grid.Locked && c != n.v.cell && !n.marked(c, tried)
	})
}

// fight takes damage until it dies. It stands beside an enemy for as long as
// that hurts, and attacks near the end, so that both kinds of blow are tested.
func fight(n *navigator) (move, bool) {
	if n.deaths > 0 || n.fought > fightSteps {
		return nothing()
	}
	way, ok := n.wayTo(func(c image.Point) bool { return n.v.ground.At(c) == grid.Enemy && c != n.v.cell })
	if !ok {
		return nothing()
	}
	n.fought++
	n.achieved = true
	if health, known := n.v.Stats[n.Health.Stat]; known && len(way) == 1 && n.turnBased() && health != n.soaked {
		first := slices.Index(n.v.ground.Roles, grid.Enemy)
		lastEnemy := !slices.Contains(n.v.ground.Roles[first+1:], grid.Enemy)
		if nearEnd := health <= n.ceiling(n.Health.Stat, n.v.Stats)/3; lastEnemy || !nearEnd {
			n.soaked = health
			return move{}, true
		}
	}
	return n.follow(way, 0)
}

// hoardKeys and hoard collect all that lies before a lock ahead of what lies behind it.
func hoardKeys(n *navigator) (move, bool) { return n.visit(taken, nothing, grid.Key) }
func hoard(n *navigator) (move, bool)     { return n.visit(taken, nothing, grid.Key, grid.Pickup) }

// shop buys each thing until the money is gone, and then once more.
func shop(n *navigator) (move, bool) {
	if len(n.Purchases) == 0 {
		return nothing()
	}
	return n.visit(tried, func() (move, bool) {
		for _, p := range n.Purchases {
			if m, ok := n.press(p.Action); ok {
				affordable := 0
				for funds := n.v.Stats[p.Pays]; funds >= p.Price && affordable < maxPurchases; funds -= p.Price {
					affordable++
				}
				n.queue = append(n.queue, slices.Repeat([]move{m}, affordable+1)...)
			}
		}
		return n.startQueue(tried)
	}, grid.Shop)
}

// startQueue marks the avatar's cell and makes the first queued move, if any.
func (n *navigator) startQueue(m mark) (move, bool) {
	n.mark(n.v.cell, m)
	if len(n.queue) == 0 {
		return nothing()
	}
	return pop(&n.queue), true
}

// reachGoal goes to the goal and gives the game time to notice.
func reachGoal(m mark) errand {
	return func(n *navigator) (move, bool) {
		return n.visit(m, func() (move, bool) {
			n.queue = make([]move, n.pace(0, goalSteps+3))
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

func pushWalls(how thoroughness) errand {
	done := pushedStretch
	if how == everyCell {
		done = pushed
	}
	return func(n *navigator) (move, bool) {
		g := n.v.ground
		side := func(c image.Point) int {
			if n.passage(c) != grid.Free || g.At(c) == grid.Solid {
				return -1
			}
			for i, dir := range grid.Directions() {
				if wall := c.Add(dir); g.At(wall) == grid.Solid && !n.marked(c, done<<i) && (how != borders || g.OnEdge(wall)) {
					return i
				}
			}
			return -1
		}
		way, ok := n.wayTo(func(c image.Point) bool { return side(c) >= 0 })
		switch {
		case !ok:
			return nothing()
		case len(way) > 0:
			return n.follow(way, done*0b1111)
		}
		return n.push(side(n.v.cell))
	}
}

// push walks into the wall on one side of the avatar.
func (n *navigator) push(side int) (move, bool) {
	dir := grid.Directions()[side]
	first, last := n.v.ground.Wall(n.v.cell, dir)
	for y := first.Y; y <= last.Y; y++ {
		for x := first.X; x <= last.X; x++ {
			n.mark(image.Pt(x, y).Sub(dir), pushedStretch<<side)
		}
	}
	n.queue = slices.Repeat([]move{n.steer.toward(pointOf(dir.Mul(100)), n.rng)}, n.pace(1, 2))
	return n.startQueue(pushed << side)
}

// fidget now and then uses any control, since many only work in some places.
func fidget(n *navigator) (move, bool) {
	return move{hold: []control{oneOf(n.rng, n.controls)}}, n.rng.IntN(5) == 0
}

// roam goes to the nearest cell that it has not been in.
func roam(n *navigator) (move, bool) {
	way, ok := n.wayTo(func(c image.Point) bool {
		return c != n.v.cell && n.passage(c) != grid.DeadEnd && !n.marked(c, visited)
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
