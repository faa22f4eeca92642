package grid_test

import (
	"image"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

func draw(rows ...string) *grid.Grid {
	g := grid.New(len(rows[0]), len(rows))
	for i, tile := range strings.Join(rows, "") {
		g.Roles[i] = map[rune]grid.Role{'#': grid.Solid, 'e': grid.Enemy, '>': grid.Goal, 'k': grid.Key}[tile]
	}
	return g
}

// stepsToKey returns the length of the way from the top left to the key, or -1.
func stepsToKey(rows ...string) int {
	g, finder := draw(rows...), grid.Finder{Order: grid.Directions()}
	finder.Passages[grid.Enemy], finder.Passages[grid.Goal] = grid.Obstacle, grid.DeadEnd
	way, ok := finder.Way(g, image.Point{}, func(c image.Point) bool { return g.At(c) == grid.Key })
	if !ok {
		return -1
	}
	return len(way)
}

func TestWay(t *testing.T) {
	assert.Equal(t, 0, stepsToKey("k."))
	assert.Equal(t, 4, stepsToKey(".ek", "..."), "around an obstacle")
	assert.Equal(t, 2, stepsToKey(".ek", ".#."), "through one that there is no way around")
	assert.Equal(t, -1, stepsToKey(".>k"), "never through a dead end")
	assert.Equal(t, -1, stepsToKey(".#k"))
}

func TestRegions(t *testing.T) {
	assert.Equal(t, [][]image.Point{{{0, 0}, {0, 1}}, {{2, 0}}}, draw(".#k", "e##").Regions())
}

func TestAWallEndsAtAGap(t *testing.T) {
	first, last := draw("###.#", ".....").Wall(image.Pt(1, 1), image.Pt(0, -1))
	assert.Equal(t, []image.Point{{0, 0}, {2, 0}}, []image.Point{first, last})
}

func TestRunTakesTheLongerWay(t *testing.T) {
	first, last := draw(".#", "##", ".#").Run(image.Pt(1, 1))
	assert.Equal(t, []image.Point{{1, 0}, {1, 2}}, []image.Point{first, last})
}
