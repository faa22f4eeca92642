package tester_test

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
)

var benchGame = flag.String("game", "../examples/lantern", "the web game that the benchmarks play")

// benchSession plays one session in a browser of its own, from a cold start.
func benchSession(b *testing.B, model backend.ModelBackend, turns int, onEvent func(tester.Event)) {
	b.Helper()
	game, err := web.New(*benchGame, web.Options{})
	require.NoError(b, err)
	_, err = tester.New(game, model, filestore.New(b.TempDir()), tester.Options{Turns: turns, MeasureFor: -1, OnEvent: onEvent}).Run(b.Context())
	require.NoError(b, errors.Join(err, game.Close()))
}

// BenchmarkTurn times a turn without the model: input, half a second of game,
// picture, saved. It also times the first picture, browser start included.
func BenchmarkTurn(b *testing.B) {
	const count = 24
	var first, playing time.Duration
	for b.Loop() {
		var replies []string
		for i := range count {
			replies = append(replies, []string{"TAP: right", "TAP: Space", "HOLD: left", "TAP: up"}[i%4])
		}
		last := time.Now()
		benchSession(b, &backendtest.Model{Script: turns(replies...)}, count, func(e tester.Event) {
			if e.Kind != tester.EventPicture {
				return
			}
			if e.Picture == 1 {
				first += time.Since(last)
			} else {
				playing += time.Since(last)
			}
			last = time.Now()
		})
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(playing.Seconds()*1000/float64(b.N*count), "ms/turn")
	b.ReportMetric(first.Seconds()*1000/float64(b.N), "ms-to-first-picture")
}

// BenchmarkMemory reports Go's live heap at the last turn. The scout plays,
// since a model's conversation would keep every picture.
func BenchmarkMemory(b *testing.B) {
	for _, count := range []int{24, 240} {
		b.Run(fmt.Sprint(count, "-turns"), func(b *testing.B) {
			var stats runtime.MemStats
			for b.Loop() {
				benchSession(b, scout.New(), count, func(e tester.Event) {
					if e.Kind == tester.EventPicture && e.Picture == count {
						runtime.GC()
						runtime.ReadMemStats(&stats)
					}
				})
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(stats.HeapAlloc)/(1<<20), "MiB-live")
		})
	}
}
