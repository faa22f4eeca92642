package route_test

import (
	"fmt"
	"image"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/tester/route"
)

// project keeps level-1 and level-2 of a build in a new project.
func project(t *testing.T, game hopper) route.Options {
	t.Helper()
	opts := route.Options{Project: t.TempDir(), RepairFor: time.Hour, RepairTries: 300}
	tape, err := game.play(2, nil)
	require.NoError(t, err)
	_, err = route.Keep(t.Context(), game, "level-1", tape, route.KeepOptions{Options: opts, Until: "Level 2"})
	require.NoError(t, err)
	_, err = route.Keep(t.Context(), game, "level-2", tape, route.KeepOptions{Options: opts, Until: "You win", After: "level-1"})
	require.NoError(t, err)
	return opts
}

func run(t *testing.T, game hopper, opts route.RunOptions) *route.Report {
	t.Helper()
	report, err := route.Run(t.Context(), game, opts)
	require.NoError(t, err)
	return report
}

type edit struct {
	name  string
	apply func(hopper) hopper
}

func harmlessEdits() []edit {
	var edits []edit
	add := func(name string, change func(*hopper)) {
		edits = append(edits, edit{name, func(h hopper) hopper { return h.with(change) }})
	}
	for _, factor := range []float64{0.86, 0.94, 1.07, 1.15} {
		add(fmt.Sprint("speed times ", factor), func(h *hopper) { h.speed *= factor })
		add(fmt.Sprint("gravity times ", factor), func(h *hopper) { h.gravity *= factor })
	}
	add("a lower jump", func(h *hopper) { h.jump *= 0.88 })
	add("a higher jump", func(h *hopper) { h.jump *= 1.1 })
	add("a longer intro", func(h *hopper) { h.intro += 100 })
	add("a longer pause after each door", func(h *hopper) { h.outro += 240 })
	for _, m := range [][4]int{{0, 1, -12, 0}, {0, 3, 10, -6}, {1, 1, -12, 0}, {1, 2, 8, -6}} {
		edits = append(edits, edit{fmt.Sprint("a platform moved ", m), func(h hopper) hopper { return h.moved(m[0], m[1], m[2], m[3]) }})
	}
	return edits
}

func TestHarmlessEditsAreRepaired(t *testing.T) {
	t.Parallel()
	for _, pauses := range []bool{false, true} {
		for _, shim := range []bool{true, false} {
			game := newHopper().with(func(h *hopper) { h.shim, h.saves, h.blind, h.pauses = shim, shim, true, pauses })
			opts, repairs := project(t, game), 0
			for _, e := range harmlessEdits() {
				report := run(t, e.apply(game), route.RunOptions{Options: opts})
				assert.True(t, report.Passed(), "%s, with pauses %t and shim %t:\n%s", e.name, pauses, shim, report.Text())
				repairs += len(report.Routes[0].Repair) + len(report.Routes[1].Repair)
			}
			assert.Greater(t, repairs, 5, "the edits should break the routes")
		}
	}
}

// Nothing in these games' text tells of a death or of the key.
func TestPicturesAloneGuideARepair(t *testing.T) {
	t.Parallel()
	for _, scrolls := range []bool{false, true} {
		game := newHopper().with(func(h *hopper) { h.mute, h.scrolls, h.clock = true, scrolls, 1 })
		opts := route.RunOptions{Options: project(t, game), Names: []string{"level-1"}}
		opts.RepairTries = 30
		result := run(t, game.with(func(h *hopper) { h.speed *= 0.86 }), opts).Routes[0]
		assert.Equal(t, route.Repaired, result.Status, "scrolling: %t", scrolls)
	}
}

func TestRepairsAreToldInWords(t *testing.T) {
	t.Parallel()
	game := newHopper()
	opts := route.RunOptions{Options: project(t, game), Names: []string{"level-1"}}

	result := run(t, game.with(func(h *hopper) { h.intro += 120 }), opts).Routes[0]
	assert.Equal(t, []string{"wait 2.0 s longer before the first press of right, at 1.2 s"}, result.Repair)

	result = run(t, game.with(func(h *hopper) { h.button = h.button.Add(image.Pt(-84, 30)) }), opts).Routes[0]
	require.Len(t, result.Repair, 1)
	assert.Regexp(t, `^move the first click 8\d px left and [23]\d px down`, result.Repair[0])
}

func TestASearchIsSeeded(t *testing.T) {
	t.Parallel()
	game := newHopper().with(func(h *hopper) { h.blind = true })
	opts := route.RunOptions{Options: project(t, game)}
	slower := game.with(func(h *hopper) { h.speed *= 0.86 })
	first, second := run(t, slower, opts).Routes[1], run(t, slower, opts).Routes[1]
	assert.Equal(t, first.Repair, second.Repair)
	assert.Equal(t, first.Tries, second.Tries)
	opts.Seed++
	assert.NotEqual(t, first.Repair, run(t, slower, opts).Routes[1].Repair)
}

func TestAnUnfinishableGameIsLost(t *testing.T) {
	t.Parallel()
	game := newHopper()
	opts := route.RunOptions{Options: project(t, game)}
	opts.RepairTries = 12
	broken := game.moved(0, 3, 0, -70)

	report := run(t, broken, opts)
	lost, next := report.Routes[0], report.Routes[1]
	assert.True(t, report.Failed())
	assert.Equal(t, route.Lost, lost.Status)
	assert.Equal(t, 12, lost.Tries)
	assert.Equal(t, "Deaths: 1", lost.Parting.Surprise)
	assert.NotContains(t, report.Text(), "impossible")
	require.Len(t, lost.Pairs, 1)
	for _, path := range []string{lost.Pairs[0].Before, lost.Pairs[0].After, lost.Parting.Picture} {
		assert.FileExists(t, filepath.Join(opts.Project, path))
	}
	assert.Equal(t, route.Lost, next.Status)
	assert.Zero(t, next.Reached)

	from := fmt.Sprint("level-1:", lost.Reached)
	assert.Equal(t, "playwitness play --from "+from+" --goal 'get to Level 2' --until 'Level 2'", lost.Command)
	tape, err := route.Way(t.Context(), broken, from, opts.Options)
	require.NoError(t, err, "the command's start can be reached")
	assert.Contains(t, endOf(t, broken, tape).Text, "Key: true")
	_, err = route.Way(t.Context(), broken, "level-2", opts.Options)
	assert.ErrorIs(t, err, route.ErrLost)
}

func TestAnAcceptedRepairHasRoomOnBothSides(t *testing.T) {
	t.Parallel()
	game := newHopper().with(func(h *hopper) { h.shim, h.blind = true, true })
	opts := route.RunOptions{Options: project(t, game), Accept: true, FailOn: route.Changed}
	slower := game.with(func(h *hopper) { h.speed *= 0.9 })
	report := run(t, slower, opts)
	assert.Equal(t, route.Repaired, report.Routes[0].Status)
	assert.True(t, report.Passed(), "what was accepted does not fail")

	opts.Accept, opts.RepairFor = false, -1
	assert.True(t, run(t, slower, opts).Passed(), "it is the same from now on")
	opts.FailOn, opts.Names = route.Lost, []string{"level-1"}
	for _, factor := range []float64{0.99, 1.01} {
		report := run(t, slower.with(func(h *hopper) { h.speed *= factor }), opts)
		assert.True(t, report.Passed(), report.Text())
	}
}

func TestASlowerPlayerTakesFewTrials(t *testing.T) {
	t.Parallel()
	for _, pauses := range []bool{false, true} {
		game := newHopper().with(func(h *hopper) { h.shim, h.saves, h.blind, h.pauses = true, true, true, pauses })
		opts := route.RunOptions{Options: project(t, game)}
		opts.RepairTries = 20
		for percent := 86; percent < 100; percent++ {
			report := run(t, game.with(func(h *hopper) { h.speed *= float64(percent) / 100 }), opts)
			assert.True(t, report.Passed(), "at %d%%, with pauses %t:\n%s", percent, pauses, report.Text())
		}
	}
}
