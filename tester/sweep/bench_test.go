package sweep_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/internal/dungeon"
	"github.com/playwitness/playwitness/tester/sweep"
)

func BenchmarkDungeon(b *testing.B) {
	steps := 0
	for b.Loop() {
		r, err := sweep.Run(b.Context(), dungeon.Adapter{}, sweep.Options{})
		require.NoError(b, err)
		steps += r.Steps
	}
	b.ReportMetric(float64(steps)/b.Elapsed().Seconds(), "steps/s")
}
