package sweep_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/tester/sweep"
)

// unsaving is a game that does not offer to save its state.
type unsaving struct{ adapter.GameAdapter }

func (u unsaving) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	run, err := u.GameAdapter.Open(ctx, opts)
	return unsavingRun{run}, err
}

type unsavingRun struct{ adapter.Game }

func (r unsavingRun) Capabilities() adapter.Capabilities {
	caps := r.Game.Capabilities()
	caps.Senses &^= adapter.SenseSave
	return caps
}

func TestSavedStatesSpareStepsAndChangeNoResult(t *testing.T) {
	t.Parallel()
	for _, bug := range []dungeon.Bug{dungeon.SoftLock, dungeon.KeyOverflow, dungeon.Invulnerable} {
		opts := sweep.Options{Seeds: 1, Steps: 150}
		with, without := swept(t, dungeonWith(bug), opts), swept(t, unsaving{dungeonWith(bug)}, opts)
		require.NotEmpty(t, with.Findings, bug)
		assert.JSONEq(t, result(t, without), result(t, with), bug)
		assert.Less(t, with.TotalSteps, without.TotalSteps, bug)
		t.Logf("%s: %d replayed steps with saved states, %d without", bug, with.TotalSteps-with.Steps, without.TotalSteps-without.Steps)
	}
}

// corrupting is a sound dungeon that becomes another when it is restored.
type corrupting struct {
	dungeon.Adapter
	restored *atomic.Bool
}

func (c corrupting) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if opts.Saved != nil {
		c.restored.Store(true)
		c.Bugs = []dungeon.Bug{dungeon.SoftLock}
	}
	return c.Adapter.Open(ctx, opts)
}

func TestAFaultySaveMakesUpNoFinding(t *testing.T) {
	t.Parallel()
	// From turn 45 on, the game stands still for a few turns, as after a stun.
	var restored atomic.Bool
	stunned := altered{corrupting{dungeon.Adapter{Map: "#####\n#@..#\n#####"}, &restored}, func(obs *adapter.Observation) {
		if turn := obs.Stats["turn"]; turn >= 45 && turn < 65 {
			obs.Stats["player.0"], obs.Map = 1, nil
		}
	}}
	r := swept(t, stunned, sweep.Options{Seeds: 1, Steps: 100, Bots: []string{"mash"}})
	assert.NotContains(t, kinds(r.Findings), sweep.SoftLock)
	assert.True(t, restored.Load(), "a lock was suspected, and tested from a saved state")
}
