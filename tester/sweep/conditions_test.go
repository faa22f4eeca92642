package sweep_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep"
)

func under(conditions ...string) sweep.Options {
	return sweep.Options{Seeds: 1, Steps: 150, Bots: []string{"mash"}, Conditions: conditions}
}

func TestEachConditionFindsItsBugAndVerifiesTheFix(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		quirk, condition string
		kind             sweep.Kind
		words            string
	}{
		{"frame-locked", "refresh-rate", sweep.FrameRate, "On a 144 Hz screen the game runs 2.4 times as fast"},
		{"sticky", "focus", sweep.StuckInput, "hold right for 0.1 s; keep holding it"},
		{"huge-frame", "hidden", sweep.Crash, "switch to another tab for a minute"},
		{"bad-save", "reload", sweep.Crash, "reload the game"},
		{"stale-scale", "resize", sweep.PointerDrift, "clicks miss"},
		{"resize", "resize", sweep.Crash, "resize the window to 168x112 and back"},
		{"leaks", "restart", sweep.Leak, "tap the R key"},
		{"endless-log", "restart", sweep.Leak, "still growing after 1200"},
		{"touch", "phone", sweep.Crash, "use a phone; "},
		{"touch-on-a-phone", "phone", sweep.Crash, "use a phone; "},
		{"no-start-on-a-phone", "phone", sweep.Crash, "no mobile layout"},
		{"pad", "gamepad", sweep.Crash, "plug in a gamepad; hold pad."},
	} {
		t.Run(c.quirk, func(t *testing.T) {
			t.Parallel()
			game := arcadeWith(c.quirk)
			r := swept(t, game, under())
			f := only(t, r, c.kind)
			assert.Equal(t, c.condition, f.Condition)
			assert.Contains(t, r.Text(), c.words)
			assert.LessOrEqual(t, f.Repro.Steps, 3)
			assert.Equal(t, 3, f.Repro.Reproduced)
			assert.Equal(t, sweep.StillThere, verified(t, game, f).Status)
			fixed := verified(t, arcadeWith(), f)
			assert.Equal(t, sweep.Gone, fixed.Status, fixed.Reason)
			assert.Empty(t, swept(t, game, under("none")).Findings)
		})
	}
}

func TestProofsNeedNoLuck(t *testing.T) {
	t.Parallel()
	only(t, swept(t, arcadeWith("stale-scale", "edge"), under("resize")), sweep.PointerDrift)
	assert.Contains(t, swept(t, arcadeWith("car"), under("focus")).Ran, sweep.StuckInput, "only up moves it")
}

func TestAFullCacheEndsTheTestOfALeak(t *testing.T) {
	t.Parallel()
	without, with := swept(t, arcadeWith(), under("restart")), swept(t, arcadeWith("short-log"), under("restart"))
	assert.Empty(t, with.Findings)
	assert.Less(t, with.TotalSteps-without.TotalSteps, 3000, "it should stop early, and not be tried again")
}

// slowArcade takes a while over each step, as a game that is drawn in software does.
type slowArcade struct{ arcade }

func (a slowArcade) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	run, err := a.arcade.Open(ctx, opts)
	return slowRun{run}, err
}

type slowRun struct{ adapter.Game }

func (r slowRun) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	time.Sleep(30 * time.Millisecond)
	return r.Game.Step(ctx, s)
}

func TestAProofDoesNotOutlastADefaultSweepsMinute(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		r, err := sweep.Run(t.Context(), slowArcade{arcadeWith()}, sweep.Options{Workers: 1, Bots: []string{"mash"}, Conditions: []string{"resize"}})
		require.NoError(t, err)
		assert.Less(t, time.Since(began), time.Minute)
		assert.Contains(t, r.Coverage.SkippedConditions["resize"], "time")
	})
}

func TestHealthyGamesPassEveryCondition(t *testing.T) {
	t.Parallel()
	for _, quirk := range []string{"none", "pauses", "forgets-on-return", "caches", "log", "relayout"} {
		t.Run(quirk, func(t *testing.T) {
			t.Parallel()
			r := swept(t, arcadeWith(quirk), under())
			require.Equal(t, sweep.Clean, r.Outcome, r.Text())
			assert.Empty(t, r.Unconfirmed)
			assert.Equal(t, []string{"refresh-rate", "focus", "hidden", "reload", "resize", "restart"}, r.Coverage.Conditions)
			assert.Contains(t, r.Coverage.SkippedConditions["phone"], "listen")
			assert.Subset(t, r.Ran, []sweep.Kind{sweep.FrameRate, sweep.StuckInput, sweep.Leak})
		})
	}
}

func TestBotsUseWhatTheGameListensFor(t *testing.T) {
	t.Parallel()
	for quirk, words := range map[string]string{"wheel": "scroll by", "double-click": "double-click at"} {
		opts := under("none")
		opts.Steps = 600
		f := only(t, swept(t, arcadeWith(quirk), opts), sweep.Crash)
		assert.Contains(t, f.Repro.Words[0], words)
		assert.Empty(t, f.Condition)
	}
}

func TestAFindingNamesOnlyAConditionThatItNeeds(t *testing.T) {
	t.Parallel()
	opts := under("refresh-rate", "hidden")
	opts.Bots = []string{"idle"} // so that only the conditions' runs press a key
	f := only(t, swept(t, arcadeWith("key"), opts), sweep.Crash)
	assert.Empty(t, f.Condition)
	assert.NotContains(t, string(f.Repro.Data), "refreshRate")
}

func TestAnOlderBuildsSaveIsLoaded(t *testing.T) {
	t.Parallel()
	game, opts := arcadeWith("new-format"), under("reload")
	require.Empty(t, swept(t, game, opts).Findings)
	opts.Against = arcadeWith()
	f := only(t, swept(t, game, opts), sweep.Crash)
	assert.Equal(t, "reload", f.Condition)
	assert.Equal(t, sweep.StillThere, verified(t, game, f).Status)
	assert.Equal(t, sweep.Gone, verified(t, arcadeWith(), f).Status)
}

func TestConditionsReplayNoWriteUnlessAllowed(t *testing.T) {
	t.Parallel()
	game, opts := arcadeWith("writes", "sticky"), under()
	r := swept(t, game, opts)
	assert.Empty(t, r.Coverage.Conditions)
	assert.Contains(t, r.Coverage.SkippedConditions["focus"], "writes to a server")
	opts.ReplayWrites = true
	only(t, swept(t, game, opts), sweep.StuckInput)
}

func TestShardsOfConditionsMergeToTheWhole(t *testing.T) {
	t.Parallel()
	game, opts := arcadeWith("frame-locked", "sticky", "leaks", "huge-frame"), under()
	opts.Seeds, opts.Steps = 3, 60
	whole := swept(t, game, opts)
	require.Len(t, whole.Findings, 4)
	var shards []*sweep.Report
	for opts.Shard, opts.Shards = 1, 3; opts.Shard <= opts.Shards; opts.Shard++ {
		shards = append(shards, swept(t, game, opts))
	}
	merged, err := sweep.Merge(shards, sweep.MergeOptions{})
	require.NoError(t, err)
	require.Len(t, merged.Findings, len(whole.Findings))
	for i, want := range whole.Findings {
		got := merged.Findings[i]
		assert.JSONEq(t, string(want.Repro.Data), string(got.Repro.Data))
		got.Repro.Data = want.Repro.Data
		assert.Equal(t, want, got)
	}
	assert.Equal(t, whole.Coverage, merged.Coverage)
	assert.Equal(t, whole.Skipped, merged.Skipped)
}

func TestWrongConditionsAreRefused(t *testing.T) {
	for _, names := range [][]string{{"rain"}, {"none", "focus"}} {
		_, err := sweep.Run(t.Context(), arcadeWith(), under(names...))
		require.ErrorIs(t, err, sweep.ErrOptions)
	}
	assert.Equal(t, []string{"focus"}, swept(t, arcadeWith(), under(" Focus")).Coverage.Conditions)
}
