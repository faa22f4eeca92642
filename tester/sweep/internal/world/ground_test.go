package world

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

func TestRedrawingOnlyTheChangedRowsGivesTheSameGround(t *testing.T) {
	const size, glyphs = 5, "..##G"
	r := NewRules(Profile{Position: []string{"x", "y"}, Roles: map[string]grid.Role{"#": grid.Solid, "G": grid.Goal}}, adapter.Capabilities{}, nil)
	rng, tiles := rand.New(rand.NewPCG(1, 2)), [size][size]byte{}
	var quick, whole *State
	for step := range 2000 {
		if step%3 == 0 {
			tiles[rng.IntN(size)][rng.IntN(size)] = glyphs[rng.IntN(len(glyphs))]
		}
		x, y, shown := rng.IntN(size), rng.IntN(size), tiles
		shown[y][x] = '@'
		var obs adapter.Observation
		obs.Stats, obs.Map = map[string]float64{"x": float64(x), "y": float64(y)}, &adapter.Map{Cols: size, Rows: size}
		for _, row := range shown {
			obs.Map.Tiles = append(obs.Map.Tiles, string(row[:]))
		}
		quick = r.Read(obs, quick)
		obs.Entities = []adapter.Entity{{}} // one that is not alive draws nothing, but rules the short cut out
		whole = r.Read(obs, whole)
		require.Equal(t, whole.Ground, quick.Ground, step)
		require.Equal(t, whole.Layout, quick.Layout, step)
	}
}
