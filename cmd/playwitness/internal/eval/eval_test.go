package eval_test

import (
	"context"
	"os"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/cmd/playwitness/internal/eval"
	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/tester/sweep"
)

// oneBug is the dungeon with its potion bug, which is played as the game that with gives.
func oneBug(with func(on bool) adapter.GameAdapter) []eval.Game {
	return []eval.Game{{
		Name: "potions", Bugs: []eval.Bug{{Name: "waste", Kind: sweep.WastedResource}}, Seeds: 2, CleanSeeds: 3,
		With: func(bugs []string, use func(adapter.GameAdapter) error) error { return use(with(len(bugs) > 0)) },
	}}
}

func wasteful(on bool) adapter.GameAdapter {
	if on {
		return dungeon.Adapter{Bugs: []dungeon.Bug{dungeon.WastedPotion}}
	}
	return dungeon.Adapter{}
}

// evenSeeds is a dungeon whose bug is on in even seeds alone.
type evenSeeds struct {
	adapter.GameAdapter
	on bool
}

func (g evenSeeds) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	return wasteful(g.on && opts.Seed%2 == 0).Open(ctx, opts)
}

func TestAPass(t *testing.T) {
	t.Parallel()
	var said []string
	r, err := eval.Run(t.Context(), oneBug(wasteful), eval.Options{Progress: func(line string) { said = append(said, line) }})
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"potions, waste: found on 2 of 2 seeds", "potions, no bugs: 0 findings on 3 seeds"}, said)
	assert.True(t, r.Passed)
	assert.Equal(t, []eval.BugScore{{Bug: eval.Bug{Name: "waste", Kind: sweep.WastedResource}, Found: 2, Seeds: 2, MedianSteps: 1, MedianRepro: 1}}, r.Games[0].Bugs)
	assert.Greater(t, r.Games[0].Baseline.Bugs[0].MedianSteps, 1)
	assert.Contains(t, r.Text(), "Passed")
}

func TestOneSeedDoesNotCoverForAnother(t *testing.T) {
	t.Parallel()
	r, err := eval.Run(t.Context(), oneBug(func(on bool) adapter.GameAdapter { return evenSeeds{dungeon.Adapter{}, on} }), eval.Options{})
	require.NoError(t, err)
	assert.False(t, r.Passed)
	assert.Equal(t, []float64{1, 0}, r.Games[0].RecallBySeed)
	assert.InDelta(t, 0.5, r.Recall, 0)
}

func TestAFindingInTheCleanGameIsAFalseAlarm(t *testing.T) {
	t.Parallel()
	r, err := eval.Run(t.Context(), oneBug(func(bool) adapter.GameAdapter { return wasteful(true) }), eval.Options{})
	require.NoError(t, err)
	assert.False(t, r.Passed)
	assert.InDelta(t, 1, r.Recall, 0)
	assert.InDelta(t, 0.4, r.Precision, 0)
	assert.Contains(t, r.Text(), "False alarm with no bug on, seed 2: wasted-resource")
}

func TestACleanGameThatSaysNothingIsNoPass(t *testing.T) {
	t.Parallel()
	games := oneBug(wasteful)
	games[0].With = func(_ []string, use func(adapter.GameAdapter) error) error { return use(deaf{dungeon.Adapter{}}) }
	r, err := eval.Run(t.Context(), games, eval.Options{Seeds: 1})
	require.ErrorContains(t, err, "inconclusive")
	assert.False(t, r.Passed)
}

func TestAnInconclusiveSweepIsNoMissedBug(t *testing.T) {
	t.Parallel()
	r, err := eval.Run(t.Context(), oneBug(func(on bool) adapter.GameAdapter {
		if on {
			return deaf{wasteful(on)}
		}
		return wasteful(on)
	}), eval.Options{Seeds: 1})
	require.ErrorContains(t, err, "seed 0 with waste was inconclusive")
	assert.True(t, r.Unfinished)
}

// deaf is a game to which no input gets through.
type deaf struct{ adapter.GameAdapter }

func (d deaf) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	run, err := d.GameAdapter.Open(ctx, opts)
	return deafRun{run}, err
}

type deafRun struct{ adapter.Game }

func (r deafRun) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	s.Inputs = nil
	return r.Game.Step(ctx, s)
}

func TestLanternIsEvaluatedAsItShips(t *testing.T) {
	game := eval.Lantern(web.Options{})
	read := func(name string) []byte {
		data, err := os.ReadFile("../../../../examples/lantern/" + name)
		require.NoError(t, err)
		return data
	}
	var config struct{ Profile sweep.Profile }
	require.NoError(t, yaml.Unmarshal(read("playwitness.yaml"), &config))
	assert.Equal(t, config.Profile, game.Profile)
	for _, bug := range game.Bugs {
		assert.Contains(t, string(read("README.md")), "| `"+bug.Name+"` | `"+string(bug.Kind)+"` |")
	}
}

func TestAnUnfinishedEvaluationClaimsNoRecall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r, err := eval.Run(ctx, []eval.Game{eval.Dungeon()}, eval.Options{})
	require.ErrorIs(t, err, context.Canceled)
	assert.False(t, r.Passed)
	assert.Equal(t, "Not finished, so there is no overall recall or precision.\n", r.Text())
}
