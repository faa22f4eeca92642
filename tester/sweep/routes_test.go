package sweep_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/sweep"
)

// routedProject returns a project with a route to the arcade's level 3, which no bot finds.
func routedProject(t *testing.T) string {
	t.Helper()
	project := t.TempDir()
	run, err := adapter.Record(t.Context(), arcadeWith(), adapter.OpenOptions{})
	require.NoError(t, err)
	right, warp := adapter.Input{Kind: adapter.InputAction, Name: "right", Down: true}, adapter.Input{Kind: adapter.InputKey, Name: "F9", Down: true}
	for _, press := range []adapter.Input{right, warp, right, warp} {
		for _, s := range run.Capabilities().Tap([]adapter.Input{press}, 40) {
			_, err := run.Step(t.Context(), s)
			require.NoError(t, err)
		}
	}
	require.NoError(t, run.Close())
	_, err = route.Keep(t.Context(), arcadeWith(), "deep", run.Tape(), route.KeepOptions{Options: route.Options{Project: project}, Until: "Level 3"})
	require.NoError(t, err)
	return project
}

func TestBotsStartAtRoutes(t *testing.T) {
	t.Parallel()
	game := arcadeWith("long-run")
	for name, opts := range map[string]sweep.Options{"by default": {}, "with From": {From: "deep", Bots: []string{"mash"}}} {
		t.Run(name, func(t *testing.T) {
			opts.Seeds, opts.Steps, opts.Project = 1, 100, routedProject(t)
			r := swept(t, game, opts)
			f := only(t, r, sweep.Crash)
			assert.Equal(t, "deep", f.From)
			assert.False(t, f.Placed)
			assert.Equal(t, []string{"hold right for 3.1 s"}, f.Repro.Words)
			assert.Contains(t, r.Coverage.Starts, "deep")
			assert.Equal(t, r.Coverage.PlannedRuns, r.Coverage.Runs)

			var err error
			f.Repro.Data, err = os.ReadFile(filepath.Join(opts.Project, f.Repro.Tape))
			require.NoError(t, err)
			assert.Equal(t, sweep.StillThere, verified(t, game, f).Status)
			assert.Equal(t, sweep.Gone, verified(t, arcadeWith(), f).Status)
			assert.Equal(t, sweep.NotReached, verified(t, arcadeWith("no-warp"), f).Status)
		})
	}
	assert.Empty(t, swept(t, game, sweep.Options{Seeds: 1, Steps: 100, Project: routedProject(t), NoRoutes: true}).Findings)
}

func TestALostRouteIsNamedAndFailsNoSweep(t *testing.T) {
	t.Parallel()
	opts := under("none")
	opts.Project = routedProject(t)
	r := swept(t, arcadeWith("no-warp"), opts)
	assert.True(t, r.Passed(sweep.Low), r.Text())
	assert.Contains(t, r.Text(), "(the starts of 1 route were skipped)")
	assert.Contains(t, r.Coverage.SkippedRoutes["deep"], "neither its inputs nor")
	assert.Empty(t, r.Coverage.Starts)

	opts.From, opts.RunTime = "deep", time.Second // which bounds the repair too
	r = swept(t, arcadeWith("no-warp"), opts)
	assert.Equal(t, sweep.Inconclusive, r.Outcome)
	assert.Contains(t, r.Reason, "the start was skipped")

	opts.From = "shallow"
	_, err := sweep.Run(t.Context(), arcadeWith(), opts)
	require.ErrorIs(t, err, sweep.ErrOptions)
}

func TestShardsOfRoutesMergeToTheWhole(t *testing.T) {
	t.Parallel()
	game, opts := arcadeWith("long-run"), sweep.Options{Seeds: 2, Steps: 60, Conditions: []string{"none"}, Project: routedProject(t)}
	var shards []*sweep.Report
	for opts.Shard, opts.Shards = 1, 2; opts.Shard <= opts.Shards; opts.Shard++ {
		shards = append(shards, swept(t, game, opts))
	}
	merged, err := sweep.Merge(shards, sweep.MergeOptions{})
	require.NoError(t, err)
	opts.Shard, opts.Shards = 0, 0
	whole := swept(t, game, opts)
	assert.Equal(t, whole.Coverage, merged.Coverage)
	assert.Equal(t, only(t, whole, sweep.Crash).FoundAtStep, only(t, merged, sweep.Crash).FoundAtStep)
}
