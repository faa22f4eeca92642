// Package grid finds ways and regions on a game's map.
package grid

import "image"

// Role is what a cell is to a player.
type Role uint8

// The roles.
const (
	Floor Role = iota
	Solid
	Locked
	Key
	Pickup
	Shop
	Goal
	Enemy
	// Gate is solid for now, but holds something that may open it.
	Gate
)

// Directions returns the offsets of a cell's neighbours: up, down, left, right.
func Directions() [4]image.Point {
	return [4]image.Point{{Y: -1}, {Y: 1}, {X: -1}, {X: 1}}
}

// Grid is a map. Everything outside it is solid.
type Grid struct {
	Bounds image.Rectangle
	// Roles holds the cells row by row.
	Roles []Role
}

// New returns a grid of floor.
func New(cols, rows int) *Grid {
	return &Grid{Bounds: image.Rect(0, 0, cols, rows), Roles: make([]Role, cols*rows)}
}

// Index returns the place in Roles of a cell within the bounds.
func (g *Grid) Index(c image.Point) int { return c.Y*g.Bounds.Max.X + c.X }

// Cell is the inverse of Index.
func (g *Grid) Cell(i int) image.Point { return image.Pt(i%g.Bounds.Max.X, i/g.Bounds.Max.X) }

// holds is c.In(g.Bounds) with half the comparisons. A search asks it for every cell.
func (g *Grid) holds(c image.Point) bool {
	return uint(c.X) < uint(g.Bounds.Max.X) && uint(c.Y) < uint(g.Bounds.Max.Y)
}

// At returns a cell's role.
func (g *Grid) At(c image.Point) Role {
	if !g.holds(c) {
		return Solid
	}
	return g.Roles[g.Index(c)]
}

// OnEdge reports whether a cell is in the outermost ring, or beyond it.
func (g *Grid) OnEdge(c image.Point) bool { return !c.In(g.Bounds.Inset(1)) }

// Wall returns the first and last cell of the straight stretch of wall that is
// met by going from a cell in a direction.
func (g *Grid) Wall(from, dir image.Point) (first, last image.Point) {
	end := func(along image.Point) image.Point {
		c := from
		for next := c.Add(along); g.At(next) != Solid && g.At(next.Add(dir)) == Solid; next = c.Add(along) {
			c = next
		}
		return c.Add(dir)
	}
	along := image.Pt(dir.Y*dir.Y, dir.X*dir.X)
	return end(along.Mul(-1)), end(along)
}

// Run returns the ends of the longer of the row and the column of solid cells
// through c, within the bounds.
func (g *Grid) Run(c image.Point) (first, last image.Point) {
	end := func(dir image.Point) image.Point {
		at := c
		for next := at.Add(dir); next.In(g.Bounds) && g.At(next) == Solid; next = at.Add(dir) {
			at = next
		}
		return at
	}
	up, down, left, right := end(image.Pt(0, -1)), end(image.Pt(0, 1)), end(image.Pt(-1, 0)), end(image.Pt(1, 0))
	if down.Y-up.Y > right.X-left.X {
		return up, down
	}
	return left, right
}

// Regions returns the groups of connected cells that are not solid.
func (g *Grid) Regions() [][]image.Point {
	var regions [][]image.Point
	seen := make([]bool, len(g.Roles))
	for i, role := range g.Roles {
		if seen[i] || role == Solid {
			continue
		}
		seen[i] = true
		region := []image.Point{g.Cell(i)}
		for n := 0; n < len(region); n++ {
			for _, dir := range Directions() {
				if c := region[n].Add(dir); g.At(c) != Solid && !seen[g.Index(c)] {
					seen[g.Index(c)] = true
					region = append(region, c)
				}
			}
		}
		regions = append(regions, region)
	}
	return regions
}

// Passage says how a way may use a cell.
type Passage uint8

// The passages.
const (
	Free     Passage = iota
	Obstacle         // crossed only if there is no other way
	DeadEnd          // entered, but not left
	Closed
)

// Finder finds ways. It keeps its buffers from one search to the next.
type Finder struct {
	// Order is the order in which neighbours are tried, which decides between
	// ways of one length.
	Order [4]image.Point
	// Passages says how a way may use the cells of each role. Solid is always closed.
	Passages [Gate + 1]Passage

	// parent holds, for each cell that was reached, the index of the one before it, plus one.
	parent []int32
	// near are the cells to go on from, and later those behind one more obstacle.
	near, later []image.Point
}

// Way returns the cells from the one after from to the nearest wanted one,
// crossing as few obstacles as it can, and whether there is such a way. It is
// empty if from itself is wanted.
func (f *Finder) Way(g *Grid, from image.Point, wanted func(image.Point) bool) ([]image.Point, bool) {
	if !from.In(g.Bounds) {
		return nil, false
	}
	f.parent = append(f.parent[:0], make([]int32, len(g.Roles))...)
	f.parent[g.Index(from)] = -1
	f.later = append(f.later[:0], from)
	for len(f.later) > 0 {
		f.near, f.later = f.later, f.near[:0]
		for n := 0; n < len(f.near); n++ { //nolint:intrange // expand appends to it
			c := f.near[n]
			if wanted(c) {
				return f.trace(g, c), true
			}
			if c == from || f.Passages[g.Roles[g.Index(c)]] != DeadEnd {
				f.expand(g, c)
			}
		}
	}
	return nil, false
}

// expand queues the neighbours of a cell that have not been reached yet.
func (f *Finder) expand(g *Grid, c image.Point) {
	here := int32(g.Index(c) + 1)
	for i := range f.Order {
		next := c.Add(f.Order[i])
		if !g.holds(next) {
			continue
		}
		index := g.Index(next)
		role := g.Roles[index]
		if role == Solid || f.parent[index] != 0 {
			continue
		}
		f.parent[index] = here
		switch f.Passages[role] {
		case Free, DeadEnd:
			f.near = append(f.near, next)
		case Obstacle:
			f.later = append(f.later, next)
		}
	}
}

func (f *Finder) trace(g *Grid, to image.Point) []image.Point {
	length := 0
	for i := g.Index(to); f.parent[i] > 0; i = int(f.parent[i] - 1) {
		length++
	}
	way := make([]image.Point, length)
	for i := g.Index(to); length > 0; i = int(f.parent[i] - 1) {
		length--
		way[length] = g.Cell(i)
	}
	return way
}
