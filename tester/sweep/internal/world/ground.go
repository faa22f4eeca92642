package world

import (
	"image"
	"slices"
	"unicode/utf8"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

// MaxCells is the size of the largest map that is read.
const MaxCells = 1 << 20

// drawGround gives the state its ground, from the game's map and entities.
func (r *Rules) drawGround(s, previous *State) {
	m := s.Map
	hasSolid := len(m.Solid) == m.Cols*m.Rows
	if !hasSolid && (len(m.Tiles) == 0 || !r.knowsWalls) {
		return
	}
	s.Ground, s.Pos = grid.New(m.Cols, m.Rows), r.inCells(m, s.Avatar)
	s.Cell = s.Pos.Cell()
	if s.onlyTiles() && previous != nil && previous.onlyTiles() && previous.Ground.Bounds == s.Ground.Bounds {
		r.redrawChanges(s, previous)
	} else {
		r.drawAll(s, hasSolid)
	}
	if len(m.Tiles) > 0 {
		s.uncover(previous)
	}
}

// onlyTiles reports whether the state has a ground that follows from its tiles alone.
func (s *State) onlyTiles() bool {
	return s.Ground != nil && len(s.Map.Solid) == 0 && len(s.Entities) == 0 && len(s.Map.Tiles) == s.Map.Rows
}

func (r *Rules) drawAll(s *State, hasSolid bool) {
	g, missing := s.Ground, grid.Solid
	if hasSolid {
		missing = grid.Floor
	}
	for y := range s.Map.Rows {
		r.drawRow(s, y, missing)
	}
	if hasSolid {
		for i, solid := range s.Map.Solid {
			if solid && g.Roles[i] != grid.Locked {
				g.Roles[i] = grid.Solid
			}
		}
	}
	r.drawEntities(s)
	for i, role := range g.Roles {
		s.Layout += layoutOf(i, role)
	}
}

// redrawChanges draws only the rows whose tiles differ from the previous state's,
// since a step changes few. The row that the avatar was in is always drawn,
// because [State.uncover] may have altered it.
func (r *Rules) redrawChanges(s, previous *State) {
	copy(s.Ground.Roles, previous.Ground.Roles)
	s.Layout = previous.Layout
	for y, tiles := range s.Map.Tiles {
		if tiles != previous.Map.Tiles[y] || y == previous.Cell.Y {
			r.drawRow(s, y, grid.Solid)
			for i := y * s.Map.Cols; i < (y+1)*s.Map.Cols; i++ {
				if was, is := previous.Ground.Roles[i], s.Ground.Roles[i]; was != is {
					s.Layout += layoutOf(i, is) - layoutOf(i, was)
				}
			}
		}
	}
}

// layoutOf returns what the cell at an index adds to [State.Layout].
func layoutOf(i int, role grid.Role) uint64 {
	if role == grid.Solid || role == grid.Gate {
		return Mix(uint64(i))
	}
	return 0
}

// drawRow gives each cell of a row the role of its tile. Cells that have no tile
// get the role missing.
func (r *Rules) drawRow(s *State, y int, missing grid.Role) {
	row, x := s.Ground.Roles[y*s.Map.Cols:][:s.Map.Cols], 0
	if y < len(s.Map.Tiles) {
		for _, tile := range s.Map.Tiles[y] {
			if x == len(row) {
				break
			}
			if tile < utf8.RuneSelf {
				row[x] = r.asciiRoles[tile]
			} else {
				row[x] = r.Roles[string(tile)]
			}
			x++
		}
	}
	for ; x < len(row); x++ {
		row[x] = missing
	}
}

func (r *Rules) drawEntities(s *State) {
	for _, e := range s.Entities {
		at := r.inCells(s.Map, Point{e.X, e.Y})
		if !e.Alive || isAvatar(e) || !at.Cell().In(s.Ground.Bounds) {
			continue
		}
		cell, role := &s.Ground.Roles[s.Ground.Index(at.Cell())], r.roleOf(e)
		switch {
		case *cell == grid.Solid && role != grid.Locked && role != grid.Enemy && role != grid.Solid:
			*cell = grid.Gate
		case *cell == grid.Floor || *cell == grid.Pickup || role == grid.Locked:
			*cell = role
			if s.spots == nil {
				s.spots = map[image.Point]Point{}
			}
			s.spots[at.Cell()] = at
		}
	}
}

// roleOf returns an entity's role. One that the profile does not list counts as
// a pickup, so that bots go and touch it.
func (r *Rules) roleOf(e adapter.Entity) grid.Role {
	role := r.Roles[e.Name]
	for _, tag := range e.Tags {
		if tagged, ok := r.Roles[tag]; ok && (role == grid.Floor || role == grid.Pickup) {
			role = tagged
		}
	}
	if role == grid.Floor {
		return grid.Pickup
	}
	return role
}

// inCells converts a position from world units to cells.
func (r *Rules) inCells(m *adapter.Map, at Point) Point {
	size := m.CellSize
	if size <= 0 {
		size = 1
	}
	p := Point{(at.X - m.OriginX) / size, (at.Y - m.OriginY) / size}
	// In a game that moves from cell to cell, whole numbers name a cell and not its corner.
	if (size == 1 || r.TurnBased()) && p == Corner(p.Cell()) {
		return Centre(p.Cell())
	}
	return p
}

// uncover puts back the wall, shop or goal that the avatar stands on. A tile map
// shows only the avatar there, so the previous state has to tell.
func (s *State) uncover(previous *State) {
	if previous == nil || previous.Ground == nil || previous.Scene != s.Scene ||
		!s.Cell.In(s.Ground.Bounds) || s.Ground.At(s.Cell) != grid.Floor {
		return
	}
	i := s.Ground.Index(s.Cell)
	switch was := previous.Ground.At(s.Cell); {
	case was == grid.Solid && s.Layout+layoutOf(i, was) == previous.Layout:
		s.Ground.Roles[i], s.Layout = was, previous.Layout
	case (was == grid.Shop || was == grid.Goal) && s.Layout == previous.Layout:
		s.Ground.Roles[i] = was
	}
}

// SameLevel reports whether two states are in one scene, with the same walls.
func (s *State) SameLevel(other *State) bool {
	return s.Scene == other.Scene && s.Layout == other.Layout && (s.Ground == nil) == (other.Ground == nil)
}

// Spot returns the place to head for within a cell: its entity, or else its middle.
func (s *State) Spot(c image.Point) Point {
	if p, ok := s.spots[c]; ok {
		return p
	}
	return Centre(c)
}

// Arrived reports whether the avatar is at the [State.Spot] of its cell.
func (s *State) Arrived() bool { return s.Pos.Sub(s.Spot(s.Cell)).Length() <= 0.35 }

// IsNear reports whether a cell of a role is under or next to the avatar.
func (s *State) IsNear(role grid.Role) bool {
	if s.Ground == nil {
		return false
	}
	dirs := grid.Directions()
	return s.Ground.At(s.Cell) == role || slices.ContainsFunc(dirs[:], func(dir image.Point) bool { return s.Ground.At(s.Cell.Add(dir)) == role })
}

// Near returns the cells of a role that are under or next to the avatar.
func (s *State) Near(role grid.Role) (cells []image.Point) {
	if s.Ground == nil {
		return nil
	}
	if s.Ground.At(s.Cell) == role {
		cells = append(cells, s.Cell)
	}
	for _, dir := range grid.Directions() {
		if c := s.Cell.Add(dir); s.Ground.At(c) == role {
			cells = append(cells, c)
		}
	}
	return cells
}
