package platformer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/examples/platformer"
)

func open(t *testing.T, opts platformer.Options) adapter.Game {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, platformer.Write(dir, opts))
	browser, err := web.New(dir, web.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, browser.Close()) })
	game, err := browser.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, game.Close()) })
	return game
}

// play plays steps that should cause no incident, and returns what is seen after the last.
func play(t *testing.T, game adapter.Game, steps ...adapter.Step) adapter.Observation {
	t.Helper()
	var seen adapter.Observation
	for _, step := range steps {
		step.Senses = game.Capabilities().Senses & (adapter.SenseText | adapter.SenseScene | adapter.SenseStats)
		var err error
		seen, err = game.Step(t.Context(), step)
		require.NoError(t, err)
		require.Empty(t, seen.Undelivered)
		require.Empty(t, seen.Incidents)
	}
	return seen
}

func hold(key string, ticks int) []adapter.Step {
	press := []adapter.Input{{Kind: adapter.InputKey, Name: key, Down: true}}
	return []adapter.Step{{Inputs: press, Ticks: ticks}, {Inputs: adapter.Release(press), Ticks: 1}}
}

func TestWalkthroughWins(t *testing.T) {
	for name, opts := range map[string]platformer.Options{"with the shim": {}, "without it": {NoShim: true}} {
		t.Run(name, func(t *testing.T) {
			game := open(t, opts)
			assert.Equal(t, opts.NoShim, len(game.Capabilities().States) == 0)
			texts := []string{"Level 1", "Level 2", "Level 3", "You win"}
			scenes := []string{"level-1", "level-2", "level-3", "won"}
			for i, part := range platformer.Walkthrough() {
				seen := play(t, game, part...)
				require.Subset(t, seen.Text, []string{texts[i], "Deaths: 0"})
				if !opts.NoShim {
					assert.Equal(t, scenes[i], seen.Scene)
				}
			}

			title := play(t, game, hold("Enter", 2)...)
			assert.Subset(t, title.Text, []string{"Start", "Continue: level 3"})
			assert.Contains(t, play(t, game, hold("Enter", 2)...).Text, "Level 3")
		})
	}
}

func TestAPitCostsADeath(t *testing.T) {
	game := open(t, platformer.Options{})
	start := play(t, game, hold("Enter", 130)...)
	play(t, game, hold("ArrowRight", 70)...)
	again := play(t, game, adapter.Step{Ticks: 90})
	assert.Subset(t, again.Text, []string{"Level 1", "Deaths: 1"})
	assert.Equal(t, 75.0, start.Stats["x"])
	assert.Equal(t, 75.0, again.Stats["x"])
}

// The search does not cover the menu, so the edits that move its button are played here.
func TestAMovedButtonStartsTheGame(t *testing.T) {
	places := map[string][2]int{"button-lower": {480, 350}, "button-left": {280, 290}, "button-corner": {820, 50}}
	for _, edit := range platformer.Edits() {
		at, ok := places[edit.Name]
		if !ok {
			continue
		}
		delete(places, edit.Name)
		t.Run(edit.Name, func(t *testing.T) {
			game := open(t, platformer.Options{Edit: edit})
			assert.Equal(t, "title", play(t, game, platformer.Walkthrough()[0]...).Scene)
			click := game.Capabilities().Click(adapter.ButtonLeft, at[0], at[1], 140)
			assert.Equal(t, "level-1", play(t, game, click...).Scene)
		})
	}
	assert.Empty(t, places)
}
