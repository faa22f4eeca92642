package world

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

const (
	// MaxValues is how many values or pieces of text are kept of a state.
	MaxValues = 60
	// mapWindow is how many cells a drawing shows on each side of the avatar.
	mapWindow = 40
)

// Values returns what the game says about itself, for a report or a model. The
// values are text, since JSON has no NaN.
func (s *State) Values() map[string]string {
	values := map[string]string{}
	for name, value := range s.Stats {
		values[Quote(name)] = strconv.FormatFloat(value, 'g', -1, 64)
	}
	for name, value := range s.Labels {
		values[Quote(name)] = Quote(value)
	}
	// If there are too many, the most deeply nested are left out: they tell the least.
	names := slices.Sorted(maps.Keys(values))
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
	for _, name := range names[min(len(names), MaxValues):] {
		delete(values, name)
	}
	if s.Scene != "" {
		values["scene"] = Quote(s.Scene)
	}
	if s.Located {
		values["position"] = fmt.Sprintf("%.6g,%.6g", s.Avatar.X, s.Avatar.Y)
	}
	if len(s.Text) > 0 {
		values["text on screen"] = Quote(strings.Join(s.Text, " | "))
	}
	return values
}

// Drawing returns the map around the avatar as rows of text. It uses the game's
// own tiles if it has any.
func (s *State) Drawing() []string {
	var rows []string
	switch {
	case s.Map != nil && len(s.Map.Tiles) > 0:
		rows = s.Map.Tiles
	case s.Ground != nil:
		rows = s.groundRows()
	}
	var window []string
	for _, row := range around(rows, s.Cell.Y) {
		window = append(window, string(around([]rune(row), s.Cell.X)))
	}
	return window
}

func (s *State) groundRows() (rows []string) {
	glyphs := [...]byte{
		grid.Floor: '.', grid.Solid: '#', grid.Locked: '+', grid.Key: 'k', grid.Pickup: '*',
		grid.Shop: 's', grid.Goal: '>', grid.Enemy: 'e', grid.Gate: '#',
	}
	cells := make([]byte, len(s.Ground.Roles))
	for i, role := range s.Ground.Roles {
		cells[i] = glyphs[role]
	}
	if s.Cell.In(s.Ground.Bounds) {
		cells[s.Ground.Index(s.Cell)] = '@'
	}
	for row := range slices.Chunk(cells, s.Ground.Bounds.Dx()) {
		rows = append(rows, string(row))
	}
	return rows
}

func around[T any](items []T, middle int) []T {
	from := max(0, min(middle-mapWindow, len(items)-2*mapWindow))
	return items[from:min(len(items), from+2*mapWindow)]
}
