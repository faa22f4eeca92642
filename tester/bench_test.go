package tester_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/backend/openai"
	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
)

var benchGame = flag.String("game", "../examples/lantern", "the web game that the benchmarks play")

// benchSession plays one session in a browser of its own, from a cold start.
func benchSession(b *testing.B, model backend.ModelBackend, opts tester.Options) *report.Report {
	b.Helper()
	game, err := web.New(*benchGame, web.Options{})
	require.NoError(b, err)
	r, err := tester.New(game, model, filestore.New(b.TempDir()), opts).Run(b.Context())
	require.NoError(b, errors.Join(err, game.Close()))
	return r
}

// repeated returns count replies, going round the given ones.
func repeated(count int, replies ...string) []string { return slices.Repeat(replies, count)[:count] }

// BenchmarkTurn times a turn without the model's thinking: input, half a second
// of game, picture, saved. Through the openai backend, a turn also sends the whole
// conversation to a server. The time to the first picture includes starting the browser.
func BenchmarkTurn(b *testing.B) {
	const count = 24
	replies := repeated(count, "TAP: right", "TAP: Space", "HOLD: left", "TAP: up")
	b.Run("scripted", func(b *testing.B) {
		timeTurns(b, count, func() backend.ModelBackend { return &backendtest.Model{Script: turns(replies...)} })
	})
	b.Run("openai", func(b *testing.B) {
		timeTurns(b, count, func() backend.ModelBackend {
			return openai.New(openai.Options{BaseURL: answerAtOnce(b, replies), Model: "instant"})
		})
	})
}

func timeTurns(b *testing.B, count int, newModel func() backend.ModelBackend) {
	b.Helper()
	var first, playing time.Duration
	for b.Loop() {
		model, last := newModel(), time.Now()
		r := benchSession(b, model, tester.Options{Turns: count, MeasureFor: -1, OnEvent: func(e tester.Event) {
			if e.Kind != tester.EventPicture {
				return
			}
			if e.Picture == 1 {
				first += time.Since(last)
			} else {
				playing += time.Since(last)
			}
			last = time.Now()
		}})
		require.Equal(b, count+1, r.Frames, "each turn should end in a picture")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(playing.Seconds()*1000/float64(b.N*count), "ms/turn")
	b.ReportMetric(first.Seconds()*1000/float64(b.N), "ms-to-first-picture")
}

// answerAtOnce starts a server for chat completions, and returns its URL. It
// gives the replies in order, and then NOTHING. It reads each request to its end
// but does not parse it, since that would be timed as our own work.
func answerAtOnce(b *testing.B, replies []string) string {
	b.Helper()
	var asked atomic.Int64
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		_, err := io.Copy(io.Discard, r.Body)
		assert.NoError(b, err)
		reply := "NOTHING"
		if n := int(asked.Add(1)); n <= len(replies) {
			reply = replies[n-1]
		}
		_, err = fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}, "finish_reason": "stop"}]}`, reply)
		assert.NoError(b, err)
	})
	server := httptest.NewServer(mux)
	b.Cleanup(server.Close)
	return server.URL + "/v1"
}

// BenchmarkMeasure plays 12 turns with 7 inputs, and times the replays that
// follow. It also counts the inputs that were not measured within the default budget.
func BenchmarkMeasure(b *testing.B) {
	const count = 12
	replies := repeated(count, "HOLD: right", "HOLD: up", "HOLD: left", "HOLD: down", "TAP: Space", "TAP: Enter", "CLICK: 480, 270")
	var measuring time.Duration
	unmeasured := 0
	for b.Loop() {
		var played time.Time
		r := benchSession(b, &backendtest.Model{Script: turns(replies...)}, tester.Options{Turns: count, OnEvent: func(e tester.Event) {
			if e.Kind == tester.EventPicture {
				played = time.Now()
			}
		}})
		measuring += time.Since(played)
		measured := map[string]bool{}
		for _, e := range r.Effects {
			measured[e.Input] = e.Outcome != store.EffectUnmeasured
		}
		require.Len(b, measured, 7)
		for _, ok := range measured {
			if !ok {
				unmeasured++
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(measuring.Seconds()/float64(b.N), "s/session")
	b.ReportMetric(float64(unmeasured)/float64(b.N), "unmeasured-of-7")
}

// BenchmarkMemory reports Go's live heap at the last turn. The scout plays,
// since a model's conversation would keep every picture.
func BenchmarkMemory(b *testing.B) {
	for _, count := range []int{24, 240} {
		b.Run(fmt.Sprint(count, "-turns"), func(b *testing.B) {
			var stats runtime.MemStats
			for b.Loop() {
				benchSession(b, scout.New(), tester.Options{Turns: count, MeasureFor: -1, OnEvent: func(e tester.Event) {
					if e.Kind == tester.EventPicture && e.Picture == count {
						runtime.GC()
						runtime.ReadMemStats(&stats)
					}
				}})
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(stats.HeapAlloc)/(1<<20), "MiB-live")
		})
	}
}
