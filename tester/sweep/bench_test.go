package sweep_test

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/tester/sweep"
)

// BenchmarkSweep times whole sweeps with default options. Only the bots' steps
// count, while the time includes starting the browser, twins and pictures.
func BenchmarkSweep(b *testing.B) {
	inBrowser := func(folder string) func(*testing.B) *sweep.Report {
		return func(b *testing.B) *sweep.Report {
			b.Helper()
			game, err := web.New(folder, web.Options{})
			require.NoError(b, err)
			defer func() { require.NoError(b, game.Close()) }()
			return swept(b, game, sweep.Options{Conditions: []string{"none"}})
		}
	}
	for _, game := range []struct {
		name  string
		sweep func(*testing.B) *sweep.Report
	}{
		{"dungeon", func(b *testing.B) *sweep.Report { b.Helper(); return swept(b, dungeonWith(), sweep.Options{}) }},
		{"canvas", inBrowser("testdata/hopper")},
		{"lantern", inBrowser("../../examples/lantern")},
	} {
		b.Run(game.name, func(b *testing.B) {
			steps := 0
			for b.Loop() {
				r := game.sweep(b)
				require.Equal(b, sweep.Clean, r.Outcome, r.Text())
				steps += r.Steps
			}
			b.ReportMetric(float64(steps)/b.Elapsed().Seconds(), "steps/s")
		})
	}
}

// BenchmarkMemory gives the most that Go's heap holds during a sweep, at the
// default steps and at ten times as many.
func BenchmarkMemory(b *testing.B) {
	canvas, err := web.New("testdata/hopper", web.Options{})
	require.NoError(b, err)
	defer func() { require.NoError(b, canvas.Close()) }()
	for _, c := range []struct {
		name  string
		game  adapter.GameAdapter
		steps int
	}{{"dungeon", dungeonWith(), 600}, {"dungeon", dungeonWith(), 6000}, {"canvas", canvas, 300}, {"canvas", canvas, 3000}} {
		b.Run(fmt.Sprintf("%s/steps=%d", c.name, c.steps), func(b *testing.B) {
			game := &weighed{GameAdapter: c.game}
			for b.Loop() {
				swept(b, game, sweep.Options{Seeds: 1, Steps: c.steps, Workers: 1, Conditions: []string{"none"}})
			}
			b.ReportMetric(float64(game.peak.Load())/(1<<20), "peak-MiB")
		})
	}
}

// weighed is a game that weighs the live heap as each run ends, which is when
// the sweep holds most of it.
type weighed struct {
	adapter.GameAdapter
	peak atomic.Uint64
}

func (w *weighed) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	run, err := w.GameAdapter.Open(ctx, opts)
	return weighedRun{run, w}, err
}

type weighedRun struct {
	adapter.Game
	scale *weighed
}

func (r weighedRun) Close() error {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	r.scale.peak.Store(max(r.scale.peak.Load(), stats.HeapAlloc))
	return r.Game.Close()
}
