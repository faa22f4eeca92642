package oracle

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// Spans of time in a real-time game, in steps.
const (
	// buriedSteps is longer than a jump through a one-way platform.
	buriedSteps = 4
	// GoalSteps is how long the avatar must stand on the goal without winning.
	// It leaves time for a flourish before the win is declared.
	GoalSteps = 20
	// doorSteps is how long after its key is spent a door may still open.
	doorSteps = 30
)

// sealedCells is the smallest empty region that is more than a hollow pillar.
const sealedCells = 4

// groundMemory is what the oracles of the map remember.
type groundMemory struct {
	// inWall is when the avatar got inside a wall, and wall is the cell where it did.
	inWall onset
	wall   image.Point
	// lastOpen is the last state in which the avatar was outside any wall.
	lastOpen *world.State
	onGoal   onset
	// keySpent is when a key was last spent.
	keySpent onset
	// surveyed holds the scenes that have been searched for sealed regions.
	surveyed map[string]bool
}

// where names a place on the map to a person, with its scene if the game has scenes.
func where(s *world.State, cell image.Point) string {
	if s.Scene == "" {
		return world.XY(cell)
	}
	return world.XY(cell) + " in " + world.Quote(s.Scene)
}

// subject names cells of the map in a failure's key.
func subject(s *world.State, cells string) string { return world.Quote(s.Scene) + "@" + cells }

// InWall reports whether the avatar has got inside a wall, and whether it has
// been there long enough for that to be reported.
func (w *Watcher) InWall() (inside, reported bool) {
	o := w.ground.inWall
	return o.holds, o.holds && w.tick-o.tick >= w.ticksOf(buriedSteps)
}

func (w *Watcher) clip() Reach {
	s, m := w.now, &w.ground
	if s.Ground == nil {
		return Unable
	}
	if s.Ground.At(s.Cell) != grid.Solid {
		m.lastOpen = s
	}
	// An avatar that began in a wall, or that a new wall closed on, went through nothing.
	entered := m.lastOpen != nil && m.lastOpen.SameLevel(s)
	if !m.inWall.holds {
		m.wall = s.Cell
	}
	inside := w.lasted(&m.inWall, entered && buried(s), buriedSteps)
	if !inside {
		return reach(s.IsNear(grid.Solid))
	}
	// One wall is one finding, from whichever side and wherever along it.
	wall := world.XY(m.wall)
	if first, last := s.Ground.Run(m.wall); first != last {
		wall = world.XY(first) + ":" + world.XY(last)
	}
	w.reportSince(m.inWall, Failure{
		Kind: Clip, Subject: subject(s, wall),
		Title: "The player gets inside the wall at " + where(s, m.wall),
		Hint:  fmt.Sprintf("It came from %s. The collision or bounds test lets that move through.", world.XY(m.lastOpen.Cell)),
	})
	return Exercised
}

// buried reports whether the avatar is well inside a wall. A quarter of a cell
// allows for a position that is a body's corner or its feet.
func buried(s *world.State) bool {
	if s.Ended {
		return false
	}
	last := s.Ground.Bounds.Max.Sub(image.Pt(1, 1))
	for _, by := range [...]world.Point{{}, {X: -0.25, Y: -0.25}, {X: 0.25, Y: -0.25}, {X: -0.25, Y: 0.25}, {X: 0.25, Y: 0.25}} {
		// A place beyond the map counts as the nearest cell on it, since an open edge may be sky or a pit.
		c := s.Pos.Sub(by).Cell()
		if s.Ground.At(image.Pt(min(max(c.X, 0), last.X), min(max(c.Y, 0), last.Y))) != grid.Solid {
			return false
		}
	}
	return true
}

func (w *Watcher) teleport() Reach {
	if w.rules.Speed == 0 || !w.inPlay() || !w.before.Located || !w.now.Located {
		return Unable
	}
	from, to := w.before.Avatar, w.now.Avatar
	distance := max(math.Abs(to.X-from.X), math.Abs(to.Y-from.Y))
	if distance > w.rules.Speed && !w.now.Ended && w.now.SameLevel(w.before) && !w.jumpExplained() {
		w.report(Failure{
			Kind: Teleport, Subject: world.Quote(w.now.Scene), Place: world.XY(w.before.Cell),
			Title: fmt.Sprintf("The player jumps from %g,%g to %g,%g in one step", from.X, from.Y, to.X, to.Y),
			Hint:  fmt.Sprintf("The profile allows %g a step. Look for a position that wraps or is reset.", w.rules.Speed),
		})
	}
	return reach(distance > 0)
}

// jumpExplained reports whether something happened in the step that may move a
// player on purpose, such as a portal, a respawn or the next level.
func (w *Watcher) jumpExplained() bool {
	was, is, known := w.change(w.rules.Health.Stat)
	return len(w.now.Events) > 0 || w.before.IsNear(grid.Goal) || !w.rules.TurnBased() && known && was != is
}

func (w *Watcher) freeUnlock() Reach {
	if !w.inPlay() || w.before.Ground == nil || !w.now.SameLevel(w.before) {
		return Unable
	}
	had, has, known := w.change(w.rules.Keys)
	if !known {
		return Unable
	}
	spent := &w.ground.keySpent
	if has < had {
		*spent = w.onset(true)
	}
	paid := spent.holds && w.tick-spent.tick <= w.ticksOf(doorSteps)
	doors := w.before.Near(grid.Locked)
	for _, door := range doors {
		if paid || w.now.Ended || w.now.Ground.At(door) == grid.Locked {
			continue
		}
		w.report(Failure{
			Kind: FreeUnlock, Subject: subject(w.now, world.XY(door)),
			Title: fmt.Sprintf("The lock at %s opens without taking a key", where(w.now, door)),
			Hint:  fmt.Sprintf("%s went from %g to %g. The code that opens it does not check for a key, or does not spend one.", w.rules.Keys, had, has),
		})
	}
	if !slices.Contains(w.before.Ground.Roles, grid.Locked) {
		return Unable
	}
	return reach(len(doors) > 0)
}

func (w *Watcher) unwinnable() Reach {
	s := w.now
	if len(w.rules.Won) == 0 {
		return Unable
	}
	// A goal that wins, or that leads to the next level, has been put to the test.
	if w.before != nil && (s.Won || !s.SameLevel(w.before)) && w.before.IsNear(grid.Goal) {
		w.ground.onGoal = onset{}
		return Exercised
	}
	if s.Ground == nil {
		return Unable
	}
	ignored := w.lasted(&w.ground.onGoal, !s.Ended && s.Ground.At(s.Cell) == grid.Goal && s.Arrived(), GoalSteps)
	if ignored {
		w.reportSince(w.ground.onGoal, Failure{
			Kind: Unwinnable, Subject: subject(s, world.XY(s.Cell)),
			Title: fmt.Sprintf("The player reaches the goal at %s and the game goes on", where(s, s.Cell)),
			Hint:  "Nothing tests for a win when the goal is entered, or the test never holds.",
		})
	}
	if !slices.Contains(s.Ground.Roles, grid.Goal) {
		return Unable
	}
	return reach(ignored || s.Won)
}

// sealedRegion looks at each scene only as it begins, since a way that closes
// later may be meant to.
func (w *Watcher) sealedRegion() Reach {
	s, m := w.now, &w.ground
	if s.Ground == nil || s.Ground.At(s.Cell) == grid.Solid {
		return Unable
	}
	if m.surveyed[s.Scene] {
		return Exercised
	}
	if m.surveyed == nil {
		m.surveyed = map[string]bool{}
	}
	m.surveyed[s.Scene] = true
	for _, region := range s.Ground.Regions() {
		if !slices.Contains(region, s.Cell) {
			w.reportSealed(region)
		}
	}
	return Exercised
}

// reportSealed reports a region that the avatar cannot reach, if it looks meant to be reached.
func (w *Watcher) reportSealed(region []image.Point) {
	s := w.now
	holds := func(roles ...grid.Role) bool {
		return slices.ContainsFunc(region, func(c image.Point) bool { return slices.Contains(roles, s.Ground.At(c)) })
	}
	// Open cells that reach the edge are usually the nothing around a level.
	room := len(region) >= sealedCells && !slices.ContainsFunc(region, s.Ground.OnEdge)
	if !room && !holds(grid.Goal, grid.Key, grid.Shop) {
		return
	}
	f := Failure{
		Kind: SealedRegion, Subject: subject(s, world.XY(region[0])),
		Title: fmt.Sprintf("No way leads to %s at %s", plain.Count(len(region), "open cell"), where(s, region[0])),
		Hint:  "On the game's own map, with every lock open, walls close it off. A portal or a wall that opens would explain it.",
	}
	if holds(grid.Goal) {
		f.Title += ", where the goal is"
	}
	w.report(f)
}
