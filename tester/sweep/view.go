package sweep

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

// maxCells is the largest map that is read.
const maxCells = 1 << 20

// avatarName is the port's name for the player's entity.
const avatarName = "player"

// point is a place or an offset.
type point struct{ x, y float64 }

func (p point) sub(q point) point   { return point{p.x - q.x, p.y - q.y} }
func (p point) dot(q point) float64 { return p.x*q.x + p.y*q.y }
func (p point) length() float64     { return math.Hypot(p.x, p.y) }
func (p point) cell() image.Point   { return image.Pt(int(math.Floor(p.x)), int(math.Floor(p.y))) }
func pointOf(c image.Point) point   { return point{float64(c.X), float64(c.Y)} }
func centre(c image.Point) point    { return point{float64(c.X) + 0.5, float64(c.Y) + 0.5} }

// view is an observation read through the profile.
type view struct {
	adapter.Observation
	// ended is set if the game is over, won or not, and ending names what says so.
	won, ended bool
	ending     string

	// located is set if world holds the avatar's position.
	located bool
	world   point

	// ground is nil unless there is a map and the avatar is located. Then pos
	// is its position in cells, and layout fingerprints the walls.
	ground *grid.Grid
	pos    point
	cell   image.Point
	layout uint64
	// spots are the exact places of the entities on the ground.
	spots map[image.Point]point
}

// read interprets an observation. The previous view may be nil.
func (r *rules) read(obs adapter.Observation, previous *view) *view {
	v := &view{Observation: obs}
	v.ending = r.wins.in(obs.World)
	if v.won = v.ending != ""; !v.won {
		v.ending = r.ends.in(obs.World)
	}
	r.locate(v)
	v.ended = v.ending != ""
	if m := obs.Map; v.located && m != nil && m.Cols > 0 && m.Rows > 0 && m.Cols <= maxCells/m.Rows {
		r.drawGround(v, previous)
	}
	if v.Page == nil && previous != nil {
		v.Page = previous.Page
	}
	return v
}

func isAvatar(e adapter.Entity) bool {
	return e.Name == avatarName || slices.Contains(e.Tags, avatarName)
}

func (r *rules) locate(v *view) {
	if len(r.Position) == 2 {
		x, hasX := v.Stats[r.Position[0]]
		y, hasY := v.Stats[r.Position[1]]
		v.world, v.located = point{x, y}, hasX && hasY
	} else if i := slices.IndexFunc(v.Entities, isAvatar); i >= 0 {
		e := v.Entities[i]
		if v.world, v.located = (point{e.X, e.Y}), true; !e.Alive {
			v.ending = cmp.Or(v.ending, "a player that is not alive")
		}
	}
	// NaN and the absurdly far fail this, and have no cell.
	v.located = v.located && v.world.length() < math.MaxInt32
}

// drawGround draws the view's ground from its map and entities.
func (r *rules) drawGround(v, previous *view) {
	m := v.Map
	g := grid.New(m.Cols, m.Rows)
	switch hasSolid := len(m.Solid) == len(g.Roles); {
	case len(m.Tiles) > 0 && len(r.Map.Solid) > 0 && !hasSolid:
		r.drawTiles(g, m.Tiles, grid.Solid)
	case hasSolid:
		r.drawTiles(g, m.Tiles, grid.Floor)
		for i, solid := range m.Solid {
			if solid && g.Roles[i] != grid.Locked {
				g.Roles[i] = grid.Solid
			}
		}
	default:
		return
	}
	v.ground, v.pos = g, r.inCells(m, v.world)
	v.cell = v.pos.cell()
	r.drawEntities(v)
	for i, role := range g.Roles {
		if role == grid.Solid || role == grid.Gate {
			v.layout += mix(uint64(i))
		}
	}
	if len(m.Tiles) > 0 {
		v.uncover(previous)
	}
}

// drawTiles gives each cell its tile's role, and the role missing where a row is short.
func (r *rules) drawTiles(g *grid.Grid, tiles []string, missing grid.Role) {
	cols := g.Bounds.Dx()
	for y := range g.Bounds.Dy() {
		row, x := g.Roles[y*cols:][:cols], 0
		if y < len(tiles) {
			for _, tile := range tiles[y] {
				if x == cols {
					break
				}
				if tile < utf8.RuneSelf {
					row[x] = r.asciiRoles[tile]
				} else {
					row[x] = r.roles[string(tile)]
				}
				x++
			}
		}
		for ; x < cols; x++ {
			row[x] = missing
		}
	}
}

func (r *rules) drawEntities(v *view) {
	for _, e := range v.Entities {
		at := r.inCells(v.Map, point{e.X, e.Y})
		if !e.Alive || isAvatar(e) || !at.cell().In(v.ground.Bounds) {
			continue
		}
		cell, role := &v.ground.Roles[v.ground.Index(at.cell())], r.roleOf(e)
		switch {
		case *cell == grid.Solid && role != grid.Locked && role != grid.Enemy && role != grid.Solid:
			*cell = grid.Gate
		case *cell == grid.Floor || *cell == grid.Pickup || role == grid.Locked:
			*cell = role
			if v.spots == nil {
				v.spots = map[image.Point]point{}
			}
			v.spots[at.cell()] = at
		}
	}
}

// roleOf takes an entity that the profile doesn't list for something worth touching.
func (r *rules) roleOf(e adapter.Entity) grid.Role {
	role := r.roles[e.Name]
	for _, tag := range e.Tags {
		if tagged, ok := r.roles[tag]; ok && (role == grid.Floor || role == grid.Pickup) {
			role = tagged
		}
	}
	if role == grid.Floor {
		return grid.Pickup
	}
	return role
}

func (r *rules) inCells(m *adapter.Map, world point) point {
	size := m.CellSize
	if size <= 0 {
		size = 1
	}
	p := point{(world.x - m.OriginX) / size, (world.y - m.OriginY) / size}
	// Whole numbers in such a game name a cell, not its corner.
	if (size == 1 || r.turnBased()) && p == pointOf(p.cell()) {
		return centre(p.cell())
	}
	return p
}

// uncover restores the fixed tile that the avatar's own is drawn over.
func (v *view) uncover(previous *view) {
	if previous == nil || previous.ground == nil || previous.Scene != v.Scene ||
		!v.cell.In(v.ground.Bounds) || v.ground.At(v.cell) != grid.Floor {
		return
	}
	i := v.ground.Index(v.cell)
	switch was := previous.ground.At(v.cell); {
	case was == grid.Solid && v.layout+mix(uint64(i)) == previous.layout:
		v.ground.Roles[i], v.layout = was, previous.layout
	case (was == grid.Shop || was == grid.Goal) && v.layout == previous.layout:
		v.ground.Roles[i] = was
	}
}

// sameLevel reports whether both views show one scene with the same walls.
func (v *view) sameLevel(w *view) bool {
	return v.Scene == w.Scene && v.layout == w.layout && (v.ground == nil) == (w.ground == nil)
}

// spot returns the place to head for within a cell.
func (v *view) spot(c image.Point) point {
	if p, ok := v.spots[c]; ok {
		return p
	}
	return centre(c)
}

// buried reports whether the avatar is well inside a wall. A quarter of a cell
// allows for positions that are a body's corner or feet.
func (v *view) buried() bool {
	if v.ground == nil || v.ended {
		return false
	}
	for _, by := range [...]point{{}, {-0.25, -0.25}, {0.25, -0.25}, {-0.25, 0.25}, {0.25, 0.25}} {
		// Beyond the map it is wall only behind a wall: an open edge may be sky or a pit.
		c, last := v.pos.sub(by).cell(), v.ground.Bounds.Max.Sub(image.Pt(1, 1))
		if v.ground.At(image.Pt(min(max(c.X, 0), last.X), min(max(c.Y, 0), last.Y))) != grid.Solid {
			return false
		}
	}
	return true
}

// stateful reports whether the game says anything about itself.
func (v *view) stateful() bool {
	return v.Scene != "" || len(v.Stats)+len(v.Labels)+len(v.Entities) > 0 || v.Map != nil
}

// messages returns what the game says happened in the step.
func (r *rules) messages(v *view) string {
	if len(v.Events) == 0 {
		return v.Labels[r.Message]
	}
	return strings.Join(append([]string{v.Labels[r.Message]}, v.Events...), "\n")
}

// digest fingerprints the game's own account of itself, apart from its clocks
// and its message. It is the same in every process.
func (r *rules) digest(v *view) uint64 {
	sum := hash(v.Scene) + mix(hash(v.Events...))
	for name, value := range v.Stats {
		if !slices.Contains(r.Clocks, name) {
			sum += mix(hash(name) ^ math.Float64bits(value))
		}
	}
	for name, value := range v.Labels {
		if name != r.Message {
			sum += hash(name, value)
		}
	}
	for _, e := range v.Entities {
		if e.Alive {
			sum += mix(mix(hash(e.Name)^math.Float64bits(e.X)) ^ math.Float64bits(e.Y))
		}
	}
	if v.Map != nil {
		sum += hash(v.Map.Tiles...) + v.layout
	}
	return sum
}

// hash is FNV-1a over the parts, written out because hash/fnv would allocate on every step.
func hash(parts ...string) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211
	h := uint64(offset)
	for _, part := range parts {
		for i := range len(part) {
			h = (h ^ uint64(part[i])) * prime
		}
		h *= prime
	}
	return h
}

// mix scatters x, so that sums of mixed values rarely collide.
func mix(x uint64) uint64 {
	x = (x + 1) * 0x9e3779b97f4a7c15
	return (x ^ x>>32) * 0xd6e8feb86659fd93
}
