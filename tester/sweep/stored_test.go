package sweep_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/tester/sweep"
)

// The files in testdata/v1 are as version 1 wrote them. Every later release
// must open them, so they are never written again.

func stored(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "v1", name))
	require.NoError(t, err)
	return data
}

// storedGame is the game that the files are of.
func storedGame(bugs ...dungeon.Bug) dungeon.Adapter {
	return dungeon.Adapter{Map: "#####\n#@.G#\n#####", Bugs: bugs}
}

// assertKeeps asserts that v marshals to all that the stored JSON holds. It may have more members.
func assertKeeps(t *testing.T, stored []byte, v any) {
	t.Helper()
	data, err := json.Marshal(v)
	require.NoError(t, err)
	var want, got any
	require.NoError(t, json.Unmarshal(stored, &want))
	require.NoError(t, json.Unmarshal(data, &got))
	assert.Equal(t, want, shapedLike(want, got))
}

// shapedLike returns v without the members that model lacks, at any depth.
func shapedLike(model, v any) any {
	switch v := v.(type) {
	case map[string]any:
		members, _ := model.(map[string]any)
		for name := range v {
			if like, ok := members[name]; ok {
				v[name] = shapedLike(like, v[name])
			} else {
				delete(v, name)
			}
		}
	case []any:
		items, _ := model.([]any)
		for i := range min(len(v), len(items)) {
			v[i] = shapedLike(items[i], v[i])
		}
	}
	return v
}

func TestAVersion1ReportOpensWhole(t *testing.T) {
	t.Parallel()
	r, err := sweep.ReadReport(bytes.NewReader(stored(t, "report.json")))
	require.NoError(t, err)
	assertKeeps(t, stored(t, "report.json"), r)
}

func TestAVersion1ShardMergesToItsReport(t *testing.T) {
	t.Parallel()
	shard, err := sweep.ReadReport(bytes.NewReader(stored(t, "shard.json")))
	require.NoError(t, err)
	r, err := sweep.Merge([]*sweep.Report{shard}, sweep.MergeOptions{Project: t.TempDir()})
	require.NoError(t, err)
	assertKeeps(t, stored(t, "report.json"), r)
}

func TestAVersion1ReproStillJudges(t *testing.T) {
	t.Parallel()
	old, broken := sweep.Finding{Repro: sweep.Repro{Data: stored(t, "repro.json")}}, storedGame(dungeon.GoalDoesNotWin)
	today := only(t, swept(t, broken, brief("seek")), sweep.Unwinnable)
	assert.Equal(t, sweep.Verification{
		Status: sweep.StillThere, ID: today.ID, Kind: sweep.Unwinnable, Reproduced: 1, Tries: 1,
		Title: "The player reaches the goal at 3,1 and the game goes on",
	}, verified(t, broken, old))
	assert.Equal(t, sweep.Gone, verified(t, storedGame(), old).Status)
	assert.Equal(t, "there is no longer a goal at 3,1", verified(t, dungeon.Adapter{Map: "######\n#@..G#\n######"}, old).Reason)
}
