//go:build linux

package love

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	for _, r := range adaptertest.Check(t.Context(), start(t, ".")) {
		if r.Rule != "concurrent" {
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

	replay, err := tester.Replay(t.Context(), start(t, "."), sessions, rep.Session)
	require.NoError(t, err)
	assert.True(t, replay.Identical(), "%+v", replay)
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
