package sweep

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

// How many steps of a real-time game each of these takes.
const (
	// buriedSteps is longer than a jump through a one-way platform.
	buriedSteps = 4
	// goalSteps leaves time for a flourish before the win is declared.
	goalSteps = 20
	// doorSteps is how long after its key is spent a door may still open.
	doorSteps = 30
)

// sealedCells is the smallest empty region that is more than a hollow pillar.
const sealedCells = 4

// where names a place on the map, with its scene if the game has scenes.
func (v *view) where(place string) string {
	if v.Scene == "" {
		return place
	}
	return place + " in " + quote(v.Scene)
}

// subject is where for a failure's identity.
func (v *view) subject(cells string) string { return quote(v.Scene) + "@" + cells }

func (j *judge) clip() bool {
	v := j.now
	if v.ground == nil {
		return false
	}
	if v.ground.At(v.cell) != grid.Solid {
		j.lastOpen = v
	}
	// An avatar that was put there, or that a new wall closed on, went through nothing.
	entered := j.lastOpen != nil && j.lastOpen.sameLevel(v)
	if !j.inWall.holds {
		j.wall = v.cell
	}
	if !j.lasted(&j.inWall, entered && v.buried(), buriedSteps) {
		return true
	}
	// One wall is one finding, from whichever side and wherever along it.
	wall := xy(j.wall)
	if first, last := v.ground.Run(j.wall); first != last {
		wall = xy(first) + ":" + xy(last)
	}
	j.reportSince(j.inWall, sighting{
		Kind: Clip, Subject: v.subject(wall),
		title: "The player gets inside the wall at " + v.where(xy(j.wall)),
		hint:  fmt.Sprintf("It came from %s. The collision or bounds test lets that move through.", xy(j.lastOpen.cell)),
	})
	return true
}

func (j *judge) teleport() bool {
	if j.Speed == 0 || !j.inPlay() || !j.before.located || !j.now.located {
		return false
	}
	by := j.now.world.sub(j.before.world)
	distance := max(math.Abs(by.x), math.Abs(by.y))
	if distance <= j.Speed || j.now.ended || !j.now.sameLevel(j.before) || j.announced() {
		return true
	}
	from := j.before.world
	j.report(sighting{
		Kind: Teleport, Subject: quote(j.now.Scene), Place: xy(j.before.cell),
		title: fmt.Sprintf("The player jumps from %g,%g to %g,%g in one step", from.x, from.y, j.now.world.x, j.now.world.y),
		hint:  fmt.Sprintf("The profile allows %g a step. Look for a position that wraps or is reset.", j.Speed),
	})
	return true
}

// announced reports whether the game marked the step as special, as it would
// a portal, a respawn or the next level.
func (j *judge) announced() bool {
	was, is, known := j.change(j.Health.Stat)
	reachedGoal := j.before.ground != nil && j.nearby(j.before, grid.Goal) != nil
	return len(j.now.Events) > 0 || reachedGoal || !j.turnBased() && known && was != is
}

// nearby returns the cells of a role under and next to the avatar.
func (j *judge) nearby(v *view, role grid.Role) (cells []image.Point) {
	if v.ground.At(v.cell) == role {
		cells = append(cells, v.cell)
	}
	for _, dir := range grid.Directions() {
		if c := v.cell.Add(dir); v.ground.At(c) == role {
			cells = append(cells, c)
		}
	}
	return cells
}

func (j *judge) freeUnlock() bool {
	if !j.inPlay() || j.before.ground == nil || !j.now.sameLevel(j.before) {
		return false
	}
	had, has, known := j.change(j.Keys)
	if !known {
		return false
	}
	if has < had {
		j.keySpentAt = j.tick
	}
	paid := j.keySpentAt >= 0 && j.tick-j.keySpentAt <= j.pace(0, doorSteps)*j.stepTicks()
	for _, door := range j.nearby(j.before, grid.Locked) {
		if paid || j.now.ended || j.now.ground.At(door) == grid.Locked {
			continue
		}
		j.report(sighting{
			Kind: FreeUnlock, Subject: j.now.subject(xy(door)),
			title: fmt.Sprintf("The lock at %s opens without taking a key", j.now.where(xy(door))),
			hint:  fmt.Sprintf("%s went from %g to %g. The code that opens it does not check for a key, or does not spend one.", j.Keys, had, has),
		})
	}
	return slices.Contains(j.before.ground.Roles, grid.Locked)
}

func (j *judge) unwinnable() bool {
	v := j.now
	if len(j.Won) == 0 || v.ground == nil {
		return false
	}
	if j.lasted(&j.onGoal, !v.ended && v.ground.At(v.cell) == grid.Goal && v.arrived(), goalSteps) {
		j.reportSince(j.onGoal, sighting{
			Kind: Unwinnable, Subject: v.subject(xy(v.cell)),
			title: fmt.Sprintf("The player reaches the goal at %s and the game goes on", v.where(xy(v.cell))),
			hint:  "Nothing tests for a win when the goal is entered, or the test never holds.",
		})
	}
	return slices.Contains(v.ground.Roles, grid.Goal)
}

// arrived reports whether the avatar is at the very spot of its cell.
func (v *view) arrived() bool { return v.pos.sub(v.spot(v.cell)).length() <= 0.35 }

// sealedRegion looks at each scene once, as it begins: what closes later may be meant to.
func (j *judge) sealedRegion() bool {
	v := j.now
	if v.ground == nil || v.ground.At(v.cell) == grid.Solid {
		return false
	}
	if slices.Contains(j.surveyed, v.Scene) || len(j.surveyed) == maxNames {
		return true
	}
	j.surveyed = append(j.surveyed, v.Scene)
	for _, region := range v.ground.Regions() {
		holds := func(roles ...grid.Role) bool {
			return slices.ContainsFunc(region, func(c image.Point) bool { return slices.Contains(roles, v.ground.At(c)) })
		}
		// Open cells that reach the edge are usually the nothing around a level.
		room := len(region) >= sealedCells && !slices.ContainsFunc(region, v.ground.OnEdge)
		if slices.Contains(region, v.cell) || !room && !holds(grid.Goal, grid.Key, grid.Shop) {
			continue
		}
		s := sighting{
			Kind: SealedRegion, Subject: v.subject(xy(region[0])),
			title: fmt.Sprintf("No way leads to %s at %s", plain.Count(len(region), "open cell"), v.where(xy(region[0]))),
			hint:  "On the game's own map, with every lock open, walls close it off. A portal or a wall that opens would explain it.",
		}
		if holds(grid.Goal) {
			s.title += ", where the goal is"
		}
		j.report(s)
	}
	return true
}
