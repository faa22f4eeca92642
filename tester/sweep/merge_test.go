package sweep_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/examples/dungeon"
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
				merged, err := sweep.Merge(shardsOf(t, game, opts, n), sweep.MergeOptions{})
				require.NoError(t, err)
				assert.JSONEq(t, whole, result(t, merged), "%d shards", n)
			}
		})
	}
}

func TestAMergeSavesTheTapesOfShardsFromOtherMachines(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	r, err := sweep.Merge(shardsOf(t, &toy{rule: throwsAtTheEnd}, in(t.TempDir(), brief()), 2), sweep.MergeOptions{Project: project})
	require.NoError(t, err)
	f := only(t, r, sweep.Crash)
	assert.FileExists(t, filepath.Join(project, f.Picture))
	sweep.AssertFixed(t, &toy{}, filepath.Join(project, f.Repro.Tape))
}

func TestAMissingShardIsNeverClean(t *testing.T) {
	t.Parallel()
	shards := shardsOf(t, dungeonWith(), sweep.Options{Steps: 20}, 3)
	r, err := sweep.Merge(shards[:2], sweep.MergeOptions{})
	require.EqualError(t, err, "1 of the 3 shards are missing: 2")
	assert.ErrorIs(t, err, sweep.ErrShardMissing)
	assert.Equal(t, sweep.Inconclusive, r.Outcome)
}

func TestReportsThatDoNotBelongTogetherAreRefused(t *testing.T) {
	t.Parallel()
	opts := sweep.Options{Steps: 20}
	ours, whole := shardsOf(t, dungeonWith(), opts, 2), swept(t, dungeonWith(), opts)
	lenient := shardsOf(t, dungeonWith(), sweep.Options{Steps: 20, Ignore: []string{"key"}}, 2)
	opts.Seed = 9
	theirs := shardsOf(t, dungeonWith(), opts, 2)
	for want, reports := range map[string][]*sweep.Report{
		"no report":           nil,
		"given twice":         {ours[0], ours[0]},
		"of a whole sweep":    {ours[0], whole},
		"of different sweeps": {ours[0], theirs[1]},
		"and config":          {ours[0], lenient[1]},
	} {
		_, err := sweep.Merge(reports, sweep.MergeOptions{})
		require.ErrorIs(t, err, sweep.ErrOptions, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestAFileThatIsNoReportIsRefused(t *testing.T) {
	t.Parallel()
	const shard = `{"version": 1, "outcome": "clean", "shard": `
	for want, text := range map[string]string{
		"upgrade it": `{"version": 2}`, "no outcome": `{"version": 1}`, "not a sweep's": `# Sweep`,
		"larger than":     strings.Repeat(" ", 65<<20),
		"is damaged":      shard + `{"version": 1, "index": 3, "count": 2}}`,
		"shard version 2": shard + `{"version": 2, "index": "first"}}`,
	} {
		r, err := sweep.ReadReport(strings.NewReader(text))
		if err == nil {
			_, err = sweep.Merge([]*sweep.Report{r}, sweep.MergeOptions{})
		}
		require.ErrorIs(t, err, sweep.ErrFormat, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestAMergeIsComparedWithItsOwnProject(t *testing.T) {
	t.Parallel()
	project, opts := t.TempDir(), sweep.Options{Seeds: 1}
	swept(t, dungeonWith(dungeon.WastedPotion, dungeon.KeyOverflow), in(project, opts))
	game := dungeonWith(dungeon.KeyOverflow)
	elsewhere := shardsOf(t, game, opts, 2)
	for _, shards := range [][]*sweep.Report{elsewhere[:1], elsewhere[1:], elsewhere} {
		r, _ := sweep.Merge(shards, sweep.MergeOptions{Project: project})
		assert.Equal(t, sweep.NotReached, statuses(r)[sweep.WastedResource], "nobody played its tape")
		assert.NotEqual(t, sweep.FirstSeen, statuses(r)[sweep.Crash])
	}
	r, err := sweep.Merge(shardsOf(t, game, in(project, opts), 2), sweep.MergeOptions{Project: project})
	require.NoError(t, err)
	assert.Equal(t, map[sweep.Kind]sweep.Status{sweep.Crash: sweep.StillThere, sweep.WastedResource: sweep.Gone}, statuses(r))
}

func TestAGameAtTheRootIsNamedAfterItsProject(t *testing.T) {
	t.Parallel()
	shard := func(i int, folder string) *sweep.Report {
		return shardsOf(t, &toy{location: "."}, in(filepath.Join(t.TempDir(), folder), brief("mash", "idle")), 2)[i]
	}
	r, err := sweep.Merge([]*sweep.Report{shard(1, "pong"), shard(0, "snake")}, sweep.MergeOptions{})
	require.NoError(t, err)
	assert.Contains(t, r.Text(), "Sweep of pong:")
	assert.Equal(t, []string{"Shard 2 swept snake, not pong."}, r.Notes)
}

func TestAMergeKeepsWhatAnyShardsTapeShowed(t *testing.T) {
	t.Parallel()
	buggy, theirs, ours := &toy{rule: throwsAtTheEnd}, t.TempDir(), t.TempDir()
	swept(t, buggy, in(theirs, brief()))
	swept(t, &toy{}, in(ours, brief()))
	short := in(theirs, sweep.Options{Seeds: 2, Steps: 3, Bots: []string{"mash"}})
	// Shard 1, which is the last of these, is the lucky one.
	shards := []*sweep.Report{shardsOf(t, buggy, short, 2)[0], shardsOf(t, &toy{}, short, 2)[1]}
	for _, project := range []string{ours, theirs} {
		r, err := sweep.Merge(shards, sweep.MergeOptions{Project: project})
		require.NoError(t, err)
		assert.Equal(t, sweep.StillThere, only(t, r, sweep.Crash).Status)
	}
}

func TestAMergeTakesOverTheTapesThatShardsCouldNotVerify(t *testing.T) {
	t.Parallel()
	theirs, ours := in(t.TempDir(), brief()), in(t.TempDir(), brief())
	swept(t, &toy{rule: throwsAtTheEnd}, theirs)
	walled := &toy{rule: func(w *world) { w.x = min(w.x, 3) }}
	r, err := sweep.Merge(shardsOf(t, walled, theirs, 1), sweep.MergeOptions{Project: ours.Project})
	require.NoError(t, err)
	assert.Equal(t, map[sweep.Kind]sweep.Status{sweep.Crash: sweep.NotReached}, statuses(r))
	assert.Equal(t, map[sweep.Kind]sweep.Status{sweep.Crash: sweep.Gone}, statuses(swept(t, &toy{}, ours)))
}
