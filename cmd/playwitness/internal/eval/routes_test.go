package eval

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/examples/platformer"
	"github.com/playwitness/playwitness/tester/route"
)

func TestRoutesPassOnlyIfNoUnfinishableEditArrives(t *testing.T) {
	harmless := func(arrived int) []EditScore {
		return slices.Concat(slices.Repeat([]EditScore{{Finishable: true, Arrived: true}}, arrived), slices.Repeat([]EditScore{{Finishable: true}}, 30-arrived))
	}
	assert.True(t, RouteScores{Edits: append(harmless(27), EditScore{})}.passed())
	assert.False(t, RouteScores{Edits: harmless(26)}.passed())
	assert.False(t, RouteScores{Edits: append(harmless(30), EditScore{Arrived: true})}.passed())
}

// BenchmarkHealthyRoute runs one route of a minute: a wait on the title screen, and then the whole game.
func BenchmarkHealthyRoute(b *testing.B) {
	project := b.TempDir()
	require.NoError(b, platformer.Write(project, platformer.Options{NoShim: true}))
	game, err := web.New(project, web.Options{})
	require.NoError(b, err)
	b.Cleanup(func() { assert.NoError(b, game.Close()) })
	tape := &adapter.Tape{Tick: time.Second / 60, Steps: append([]adapter.Step{{Ticks: 25 * 60}}, slices.Concat(platformer.Walkthrough()...)...)}
	opts := route.Options{Project: project}
	kept, err := route.Keep(b.Context(), game, "all", tape, route.KeepOptions{Options: opts, Until: "You win"})
	require.NoError(b, err)
	for b.Loop() {
		report, err := route.Run(b.Context(), game, route.RunOptions{Options: opts})
		require.NoError(b, err)
		require.Equal(b, route.Same, report.Routes[0].Status)
	}
	b.ReportMetric(kept.Length.Seconds(), "game-s")
}
