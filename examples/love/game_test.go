package love

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/sweep"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	for _, r := range adaptertest.Check(t.Context(), start(t, ".")) {
		if !slices.Contains([]string{"concurrent", "restores", "resize"}, r.Rule) { // the game offers none of these
			assert.Equal(t, adaptertest.Kept, r.Outcome, "%s: %s", r.Rule, r.Detail)
		}
	}
}

func TestPlayedAndReplayed(t *testing.T) {
	t.Parallel()
	sessions := memstore.New()
	rep, err := tester.New(start(t, "."), scout.New(), sessions, tester.Options{Turns: 8, Seed: 3, MeasureFor: -1}).Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 9, rep.Frames)
	assert.Greater(t, len(rep.Observations), 1, "the scout saw the game respond")

	replay, err := tester.Replay(t.Context(), start(t, "."), sessions, rep.Session, tester.ReplayOptions{})
	require.NoError(t, err)
	assert.True(t, replay.Identical(), "%+v", replay)
}

func TestSwept(t *testing.T) {
	t.Parallel()
	opts := sweep.Options{Seeds: 1, Steps: 100, Bots: []string{"mash"}, Conditions: []string{"focus", "reload"}, RunTime: 10 * time.Minute}
	buggy, fixed := start(t, ".", "--bug"), start(t, ".")

	rep, err := sweep.Run(t.Context(), buggy, opts)
	require.NoError(t, err)
	require.Len(t, rep.Findings, 1)
	crash := rep.Findings[0]
	assert.Equal(t, sweep.Crash, crash.Kind)
	assert.Contains(t, crash.Title, "attempt to index local 'lamp'")
	assert.Equal(t, crash.Repro.Tries, crash.Repro.Reproduced)

	after, err := sweep.Verify(t.Context(), fixed, bytes.NewReader(crash.Repro.Data), sweep.VerifyOptions{})
	require.NoError(t, err)
	assert.Equal(t, sweep.Gone, after.Status, after.Reason)

	rep, err = sweep.Run(t.Context(), fixed, opts)
	require.NoError(t, err)
	assert.True(t, rep.Passed(sweep.Low), rep.Text())
}

func BenchmarkOpen(b *testing.B) {
	a := start(b, ".")
	for b.Loop() {
		g, err := a.Open(b.Context(), adapter.OpenOptions{})
		require.NoError(b, err)
		require.NoError(b, g.Close())
	}
}

// BenchmarkStep is a sweep's step: 100 ms of the game, with every sense.
func BenchmarkStep(b *testing.B) {
	g, err := start(b, ".").Open(b.Context(), adapter.OpenOptions{})
	require.NoError(b, err)
	for b.Loop() {
		_, err := g.Step(b.Context(), adapter.Step{Ticks: 6, Senses: ^adapter.Sense(0)})
		require.NoError(b, err)
	}
	require.NoError(b, g.Close())
}
