package sweep_test

import (
	"bytes"
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/tester/sweep"
)

func FuzzRepro(f *testing.F) {
	game := dungeonWith(dungeon.WastedPotion, dungeon.SoftLock)
	for _, finding := range swept(f, game, sweep.Options{Seeds: 1, Steps: 60, Bots: []string{"reckless", "mash"}}).Findings {
		f.Add([]byte(finding.Repro.Data))
	}
	f.Add([]byte(`{"version": 1, "reproVersion": 1, "failure": {"kind": "dead-input", "subject": "up"}}`))
	f.Add([]byte(`{"version": 1, "reproVersion": 1, "failure": {"kind": "blank-screen"}, "before": {"position": [1]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if v, err := sweep.Verify(ctx, game, bytes.NewReader(data), sweep.VerifyOptions{}); err == nil {
			assert.Contains(t, []sweep.Status{sweep.StillThere, sweep.Gone, sweep.NotReached}, v.Status)
		} else if ctx.Err() == nil {
			require.ErrorIs(t, err, sweep.ErrFormat)
		}
	})
}

func FuzzReport(f *testing.F) {
	data, err := json.Marshal(shardsOf(f, dungeonWith(dungeon.WastedPotion), sweep.Options{Seeds: 1, Steps: 5}, 1)[0])
	require.NoError(f, err)
	f.Add(data)
	f.Add([]byte(`{"version": 1, "outcome": "clean", "shard": {"version": 1, "index": 1, "count": 2, "tally": {"maps": {"": null}}, "alive": null}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := sweep.ReadReport(bytes.NewReader(data))
		if err != nil {
			require.ErrorIs(t, err, sweep.ErrFormat)
			return
		}
		assert.NotContains(t, r.Text()+r.Markdown(), "\x1b")
		if merged, _ := sweep.Merge([]*sweep.Report{r}, sweep.MergeOptions{}); merged != nil {
			assert.NotContains(t, merged.Text(), "\x1b")
		}
	})
}
