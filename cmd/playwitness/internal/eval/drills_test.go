//go:build drills

package eval_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/cmd/playwitness/internal/eval"
)

func passes(t *testing.T, game eval.Game) eval.Scores {
	t.Helper()
	r, err := eval.Run(t.Context(), []eval.Game{game}, eval.Options{})
	require.NoError(t, err)
	t.Log("\n" + r.Text())
	assert.True(t, r.Passed)
	return r.Games[0]
}

func TestDrillTheDungeon(t *testing.T) {
	assert.GreaterOrEqual(t, slices.Min(passes(t, eval.Dungeon()).Together), 7)
}

func TestDrillLanternsBugs(t *testing.T) { passes(t, eval.Lantern(web.Options{})) }

func TestDrillLanternIsCleanOn100Seeds(t *testing.T) {
	game := eval.Lantern(web.Options{})
	game.Bugs, game.CleanSeeds = nil, 100
	passes(t, game)
}
