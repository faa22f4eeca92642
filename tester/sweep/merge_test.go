package sweep_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/dungeon"
	"github.com/playwitness/playwitness/tester/sweep"
)

// shardsOf sweeps in n shards, counted from 0, whose reports travel as JSON.
func shardsOf(tb testing.TB, game adapter.GameAdapter, opts sweep.Options, n int) (shards []*sweep.Report) {
	tb.Helper()
	for opts.Shards = n; opts.Shard < n; opts.Shard++ {
		data, err := json.Marshal(swept(tb, game, opts))
		require.NoError(tb, err)
		r, err := sweep.ReadReport(bytes.NewReader(data))
		require.NoError(tb, err)
		shards = append(shards, r)
	}
	return shards
}

// result is a report without what it cost.
func result(tb testing.TB, r *sweep.Report) string {
	tb.Helper()
	bare := *r
	bare.TotalSteps, bare.WallSeconds = 0, 0
	data, err := json.Marshal(bare)
	require.NoError(tb, err)
	return string(data)
}

func TestShardsAndWorkersChangeNothing(t *testing.T) {
	t.Parallel()
	for name, game := range map[string]adapter.GameAdapter{
		"several bugs": dungeonWith(dungeon.EastWall, dungeon.KeyOverflow, dungeon.WastedPotion),
		"none":         dungeonWith(),
		"twins":        &toy{rule: freezesAt40, actions: []string{"jump"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opts := sweep.Options{Seeds: 2, Seed: 5, Steps: 150, Workers: 1}
			whole := result(t, swept(t, game, opts))
			opts.Workers = 4
			assert.JSONEq(t, whole, result(t, swept(t, game, opts)))
			for _, n := range []int{1, 3, 7} {
				merged, err := sweep.Merge("", shardsOf(t, game, opts, n)...)
				require.NoError(t, err)
				assert.JSONEq(t, whole, result(t, merged), "%d shards", n)
			}
		})
	}
}

func TestAMergeSavesTheTapesOfShardsFromOtherMachines(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	r, err := sweep.Merge(project, shardsOf(t, &toy{rule: throwsAtTheEnd}, in(t.TempDir(), brief()), 2)...)
	require.NoError(t, err)
	f := only(t, r, sweep.Crash)
	assert.FileExists(t, filepath.Join(project, f.Picture))
	sweep.AssertFixed(t, &toy{}, filepath.Join(project, f.Repro.Tape))
}

func TestAMissingShardIsNeverClean(t *testing.T) {
	t.Parallel()
	shards := shardsOf(t, dungeonWith(), sweep.Options{Steps: 20}, 3)
	r, err := sweep.Merge("", shards[0], shards[1])
	require.EqualError(t, err, "1 of the 3 shards are missing: 2")
	assert.NotErrorIs(t, err, sweep.ErrOptions)
	assert.Equal(t, sweep.Inconclusive, r.Outcome)
}

func TestReportsThatDoNotBelongTogetherAreRefused(t *testing.T) {
	t.Parallel()
	opts := sweep.Options{Steps: 20}
	ours, whole := shardsOf(t, dungeonWith(), opts, 2), swept(t, dungeonWith(), opts)
	opts.Seed = 9
	theirs := shardsOf(t, dungeonWith(), opts, 2)
	for want, reports := range map[string][]*sweep.Report{
		"no report":           nil,
		"given twice":         {ours[0], ours[0]},
		"of a whole sweep":    {ours[0], whole},
		"of different sweeps": {ours[0], theirs[1]},
		"is damaged":          {{Shard: []byte(`{"index": 3, "count": 2}`)}},
	} {
		_, err := sweep.Merge("", reports...)
		require.ErrorIs(t, err, sweep.ErrOptions, want)
		assert.ErrorContains(t, err, want)
	}
	for want, text := range map[string]string{"upgrade it": `{"version": 2}`, "no outcome": `{"version": 1}`, "not a sweep's": `# Sweep`} {
		_, err := sweep.ReadReport(bytes.NewReader([]byte(text)))
		assert.ErrorContains(t, err, want)
	}
}
