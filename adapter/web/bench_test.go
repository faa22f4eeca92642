package web_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
)

var benchGame = flag.String("game", "../../examples/lantern", "the web game that the benchmarks play")

// botStep is a step as a sweep takes it: a key's edge, 100 ms, and its senses.
func botStep(i int) adapter.Step {
	name := []string{"Space", "ArrowRight", "ArrowUp", "ArrowLeft"}[i/2%4]
	return adapter.Step{Inputs: []adapter.Input{key(name, i%2 == 0)}, Ticks: 6, Senses: allSenses &^ (adapter.SensePage | adapter.SenseFiles)}
}

func perSecond(b *testing.B, count int, unit string) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(count)/b.Elapsed().Seconds(), unit+"/s")
}

func each(b *testing.B, unit string) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.Elapsed())/float64(time.Millisecond)/float64(b.N), "ms/"+unit)
}

// BenchmarkSteps plays a bot's steps in one run, and in several at once. A step
// passes through three processes in turn, so it takes more runs than cores to fill them.
func BenchmarkSteps(b *testing.B) {
	const steps = 200
	a := newAdapter(b, *benchGame, web.Options{})
	for _, count := range []int{1, 2, 4} {
		b.Run(fmt.Sprint(count, "-at-once"), func(b *testing.B) {
			runs := make([]run, count)
			for i := range runs {
				runs[i] = open(b, a, adapter.OpenOptions{})
			}
			for b.Loop() {
				var playing sync.WaitGroup
				for _, r := range runs {
					playing.Go(func() {
						for i := range steps {
							_, err := r.Step(b.Context(), botStep(i))
							assert.NoError(b, err)
						}
					})
				}
				playing.Wait()
			}
			perSecond(b, b.N*len(runs)*steps, "steps")
		})
	}
}

// BenchmarkPicture takes a picture after each of a bot's steps.
func BenchmarkPicture(b *testing.B) {
	r := open(b, newAdapter(b, *benchGame, web.Options{}), adapter.OpenOptions{})
	for i := 0; b.Loop(); i++ {
		_, err := r.Step(b.Context(), botStep(i))
		require.NoError(b, err)
		r.picture()
	}
	each(b, "picture")
}

// BenchmarkReopen opens and closes a further run in a browser that is running.
func BenchmarkReopen(b *testing.B) {
	a := newAdapter(b, *benchGame, web.Options{})
	require.NoError(b, open(b, a, adapter.OpenOptions{}).Close())
	for b.Loop() {
		require.NoError(b, open(b, a, adapter.OpenOptions{}).Close())
	}
	each(b, "run")
}

// BenchmarkFirstPicture starts from nothing: browser, game, picture.
func BenchmarkFirstPicture(b *testing.B) {
	for b.Loop() {
		a := newAdapter(b, *benchGame, web.Options{})
		open(b, a, adapter.OpenOptions{}).picture()
		b.StopTimer()
		require.NoError(b, a.Close())
		b.StartTimer()
	}
	each(b, "start")
}

// trial opens the game, plays 6 seconds with 10 edges of input, and reads the text three times.
func trial(ctx context.Context, a adapter.GameAdapter) (err error) {
	g, err := a.Open(ctx, adapter.OpenOptions{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	for i := range 10 {
		s := adapter.Step{Inputs: botStep(i).Inputs, Ticks: 36}
		if i > 0 && i%3 == 0 {
			s.Senses = adapter.SenseText
		}
		if _, err := g.Step(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// BenchmarkTrials plays short tapes, each in a new run, in browsers that are already running.
func BenchmarkTrials(b *testing.B) {
	const trials = 24
	for _, atOnce := range []int{1, 2, 3} {
		b.Run(fmt.Sprint(atOnce, "-at-once"), func(b *testing.B) {
			a := newAdapter(b, *benchGame, web.Options{})
			play := func(count int) {
				var playing errgroup.Group
				playing.SetLimit(atOnce)
				for range count {
					playing.Go(func() error { return trial(b.Context(), a) })
				}
				require.NoError(b, playing.Wait())
			}
			play(atOnce)
			for b.Loop() {
				play(trials)
			}
			perSecond(b, b.N*trials, "trials")
		})
	}
}

// BenchmarkColdReplay replays a session of 6 turns with its pictures, from
// before the browser has started until it has ended.
func BenchmarkColdReplay(b *testing.B) {
	a := newAdapter(b, *benchGame, web.Options{})
	recording, err := adapter.Record(b.Context(), a, adapter.OpenOptions{})
	require.NoError(b, err)
	for turn := range 6 {
		run{recording, b}.steps(botStep(2*turn), adapter.Step{Ticks: 24}, botStep(2*turn+1))
		recording.Mark(turn + 1)
	}
	require.NoError(b, errors.Join(recording.Close(), a.Close()))
	for b.Loop() {
		a := newAdapter(b, *benchGame, web.Options{})
		replayed, err := adapter.Replay(b.Context(), a, recording.Tape(), adapter.ReplayOptions{OnPicture: func(adapter.Mark, []byte) error { return nil }})
		require.NoError(b, err)
		require.NoError(b, errors.Join(replayed.Close(), a.Close()))
	}
	each(b, "replay")
}
