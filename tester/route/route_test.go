package route_test

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/route/routetest"
)

func endOf(t *testing.T, game hopper, tape *adapter.Tape) adapter.Observation {
	t.Helper()
	live, err := adapter.Replay(t.Context(), game, tape, adapter.ReplayOptions{})
	require.NoError(t, err)
	obs, err := live.Step(t.Context(), adapter.Step{Senses: adapter.SenseText})
	require.NoError(t, err)
	return obs
}

func firstLevel(t *testing.T, game hopper) *adapter.Tape {
	t.Helper()
	tape, err := game.play(1, nil)
	require.NoError(t, err)
	return tape
}

func keepIn(t *testing.T) route.KeepOptions {
	t.Helper()
	return route.KeepOptions{Options: route.Options{Project: t.TempDir()}}
}

var everything = []image.Rectangle{image.Rect(0, 0, 5000, 5000)}

func TestResults(t *testing.T) {
	t.Parallel()
	game := newHopper()
	base := route.RunOptions{Options: project(t, game), Names: []string{"level-1"}}
	base.RepairFor = -1
	thrown := adapter.Incident{Kind: adapter.IncidentError, Text: "no such key"}
	corner := []image.Rectangle{image.Rect(0, 0, 60, 4)}
	for _, c := range []struct {
		name    string
		edit    func(*hopper)
		options func(*route.RunOptions)
		want    route.Status
		says    string
	}{
		{name: "nothing changed", want: route.Same, says: `arrives at "Level 2"`},
		{name: "an invisible player", edit: func(h *hopper) { h.invisible = true }, want: route.Changed, says: "looks different"},
		{name: "a later arrival", edit: func(h *hopper) { h.speed *= 0.99 }, want: route.Changed, says: "later"},
		{name: "an earlier arrival", edit: func(h *hopper) { h.speed *= 1.02 }, want: route.Changed, says: "sooner"},
		{name: "a clock", edit: func(h *hopper) { h.clock = 1 }, want: route.Changed},
		{name: "a masked clock", edit: func(h *hopper) { h.clock = 1 }, options: func(o *route.RunOptions) { o.Masks = corner }, want: route.Same},
		{name: "masks that leave nothing", options: func(o *route.RunOptions) { o.Masks = everything }, want: route.Same, says: "cover the whole picture"},
		{name: "a tolerated clock", edit: func(h *hopper) { h.clock = 1 }, options: func(o *route.RunOptions) { o.Tolerance = 0.01 }, want: route.Same},
		{
			name: "a clock that the older build has too", edit: func(h *hopper) { h.clock, h.renderer = 1, "test 2" }, want: route.Same,
			options: func(o *route.RunOptions) { o.Against = game.with(func(h *hopper) { h.clock = 1 }) },
		},
		{
			name: "an older build that is broken", want: route.Same, says: "kept pictures stand in",
			options: func(o *route.RunOptions) { o.Against = game.with(func(h *hopper) { h.jump = 1 }) },
		},
		{name: "another renderer", edit: func(h *hopper) { h.clock, h.renderer = 1, "test 2" }, want: route.Changed, says: "another renderer"},
		{
			name: "another renderer, where a change would fail", edit: func(h *hopper) { h.clock, h.renderer = 1, "test 2" },
			options: func(o *route.RunOptions) { o.FailOn = route.Changed }, want: route.Inconclusive,
		},
		{name: "an error, though it arrives", edit: func(h *hopper) { h.incident = thrown }, want: route.Failed, says: "no such key"},
		{name: "an ignored error", edit: func(h *hopper) { h.incident = thrown }, options: func(o *route.RunOptions) { o.Ignore = []string{"such"} }, want: route.Same},
		{name: "too many errors to list", edit: func(h *hopper) { h.incident.Kind = adapter.IncidentOverflow }, want: route.Inconclusive},
		{name: "a hang", edit: func(h *hopper) { h.hangs = true }, want: route.Failed, says: "hung"},
		{name: "no repair", edit: func(h *hopper) { h.speed *= 0.86 }, want: route.Lost, says: "no variation was tried"},
		{
			name: "a new write to a server", want: route.Inconclusive, says: "server_writes",
			edit: func(h *hopper) { *h = h.moved(0, 3, 0, -70); h.incident.Kind = adapter.IncidentServerWrite },
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			build, opts := game, base
			if c.edit != nil {
				c.edit(&build)
			}
			if c.options != nil {
				c.options(&opts)
			}
			report := run(t, build, opts)
			assert.Equal(t, c.want, report.Routes[0].Status, report.Text())
			assert.Contains(t, report.Text(), c.says)
			assert.Equal(t, c.want == route.Same || c.want == route.Changed, report.Passed())
			assert.FileExists(t, filepath.Join(opts.Project, report.Folder, "report.html"))
		})
	}
}

func TestKeepFindsMilestonesAndAnArrival(t *testing.T) {
	t.Parallel()
	game, opts := newHopper(), keepIn(t)
	kept, err := route.Keep(t.Context(), game, "first", firstLevel(t, game), opts)
	require.NoError(t, err)
	assert.Equal(t, "Level 2", kept.Until)
	var signs []string
	for _, m := range kept.Milestones {
		signs = append(signs, m.Sign)
	}
	assert.Subset(t, signs, []string{"Get ready", "Key: true", "Level 2"})
	assert.False(t, slices.ContainsFunc(signs, func(s string) bool { return strings.HasPrefix(s, "Time 1") }), "a clock is no milestone: %q", signs)

	_, err = route.Keep(t.Context(), game, "FIRST", firstLevel(t, game), opts)
	assert.ErrorContains(t, err, "already a route named first")
}

func TestKeepRefuses(t *testing.T) {
	t.Parallel()
	game := newHopper().with(func(h *hopper) { h.blind = true })
	for _, c := range []struct {
		name, until, says string
		edit              func(*hopper)
	}{
		{name: "../up", says: "no name for a route"},
		{name: "a", until: "Start", says: "already true at its start"},
		{name: "a", until: "You win", says: `never showed "You win"`},
		{name: "a", until: "stat:coins>=1", says: `no stat named "coins"`},
		{name: "a", until: "Level 2", edit: func(h *hopper) { h.drifts, h.opens = true, newHopper().opens }, says: "does not repeat"},
		{name: "a", edit: func(h *hopper) { h.incident = adapter.Incident{Kind: adapter.IncidentError, Text: "oops"} }, says: "oops"},
		{name: "a", edit: func(h *hopper) { h.incident.Kind = adapter.IncidentServerWrite }, says: "server_writes"},
		{name: "a", edit: func(h *hopper) { h.remote = true }, says: "remote: true"},
	} {
		build, opts := game, keepIn(t)
		if c.edit != nil {
			c.edit(&build)
		}
		opts.Until = c.until
		_, err := route.Keep(t.Context(), build, c.name, firstLevel(t, game), opts)
		require.ErrorContains(t, err, c.says)
		assert.NoDirExists(t, filepath.Join(opts.Project, "playwitness"))
	}
}

func TestArrivalByPictureIsWeaker(t *testing.T) {
	t.Parallel()
	game, opts := newHopper().with(func(h *hopper) { h.mute = true }), keepIn(t)
	tape := firstLevel(t, game)
	kept, err := route.Keep(t.Context(), game, "halfway", tape.Head(len(tape.Steps)*2/3), opts)
	require.NoError(t, err)
	require.Empty(t, kept.Until)
	assert.Contains(t, kept.Text(), "weaker")

	running := route.RunOptions{Options: opts.Options, Accept: true}
	assert.Equal(t, route.Inconclusive, run(t, game.with(func(h *hopper) { h.speed *= 0.9 }), running).Routes[0].Status)
	assert.Equal(t, route.Same, run(t, game, running).Routes[0].Status, "nothing was accepted")

	running.Masks = everything
	assert.Equal(t, route.Inconclusive, run(t, game, running).Routes[0].Status, "any ending would match")
}

func TestSetupIsNeverStored(t *testing.T) {
	t.Parallel()
	game, opts := newHopper().with(func(h *hopper) { h.blind = true }), keepIn(t)
	opts.Setup = func(ctx context.Context, g adapter.Game) error {
		click := adapter.Input{Kind: adapter.InputButton, Name: adapter.ButtonLeft, Down: true, X: game.button.X, Y: game.button.Y}
		_, err := g.Step(ctx, adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputText, Text: "hunter2"}, click}, Ticks: 1})
		return err
	}
	tape, err := game.play(1, opts.Setup)
	require.NoError(t, err)
	kept, err := route.Keep(t.Context(), game, "first", tape, opts)
	require.NoError(t, err)
	assert.NotEmpty(t, kept.Placed)
	data, err := os.ReadFile(filepath.Join(opts.Project, route.Folder, "first.json"))
	require.NoError(t, err)
	assert.NotContains(t, string(data), "hunter2")

	way, err := route.Way(t.Context(), game, "first", opts.Options)
	require.NoError(t, err)
	assert.Equal(t, 1, way.SetupSteps)
	assert.Contains(t, endOf(t, game, way).Text, "Level 2")
	opts.Setup = nil
	assert.Equal(t, route.Inconclusive, run(t, game, route.RunOptions{Options: opts.Options}).Routes[0].Status)
}

func TestAPlacementIsToldForGood(t *testing.T) {
	t.Parallel()
	game, opts := newHopper().with(func(h *hopper) { h.blind = true }), keepIn(t)
	tape := firstLevel(t, game).Head(1)
	tape.Steps = append(tape.Steps, adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputEnter, Name: "level-2"}}, Ticks: 6})
	opts.Until = "Level 2"
	_, err := route.Keep(t.Context(), game, "shortcut", tape, opts)
	require.NoError(t, err)
	assert.Contains(t, run(t, game, route.RunOptions{Options: opts.Options}).Text(), `rests on a placement (the state "level-2")`)
}

func TestARouteIsKeptAfterARepairedWay(t *testing.T) {
	t.Parallel()
	game := newHopper().with(func(h *hopper) { h.shim, h.blind = true, true })
	opts := route.KeepOptions{Options: project(t, game), After: "level-1", Until: "stat:deaths>=1"}
	slower := game.with(func(h *hopper) { h.speed *= 0.9 })
	tape, err := route.Way(t.Context(), slower, "level-1", opts.Options)
	require.NoError(t, err)
	tape.Steps = append(tape.Steps, adapter.Step{Inputs: action("right"), Ticks: 200})
	kept, err := route.Keep(t.Context(), slower, "into-the-pit", tape, opts)
	require.NoError(t, err)
	assert.Less(t, kept.Milestones[len(kept.Milestones)-1].Tick, 100, "only what follows level-1 is kept, up to its arrival")

	_, err = route.Keep(t.Context(), slower, "other", firstLevel(t, slower), opts)
	assert.ErrorContains(t, err, "does not start with the route level-1")
}

func TestShardsCoverEachRouteOnce(t *testing.T) {
	t.Parallel()
	game := newHopper().with(func(h *hopper) { h.blind = true })
	opts := route.RunOptions{Options: project(t, game), Shards: 3}
	var results []string
	for opts.Shard = 1; opts.Shard <= 3; opts.Shard++ {
		for _, r := range run(t, game, opts).Routes {
			results = append(results, fmt.Sprint(r.Name, " ", r.Status))
		}
	}
	assert.Equal(t, []string{"level-1 same", "level-2 same"}, results)
}

func TestFilesAsPeopleLeaveThem(t *testing.T) {
	t.Parallel()
	game := newHopper().with(func(h *hopper) { h.blind = true })
	opts := project(t, game)
	path := filepath.Join(opts.Project, route.Folder, "level-1.json")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	clean := string(data)
	for says, text := range map[string]string{
		"":                    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"upgrade it":          strings.Replace(clean, `"version": 1`, `"version": 2`, 1),
		"merge conflict":      strings.Replace(clean, "\n", "\n<<<<<<< HEAD\n", 1),
		"it is damaged":       clean[:len(clean)/2],
		"damaged at line 2":   strings.Replace(clean, `"version": 1`, `"version": "1"`, 1),
		"starts after itself": strings.Replace(clean, `"until"`, `"after": "level-2", "until"`, 1),
		"no such route":       strings.Replace(clean, `"until"`, `"after": "intro", "until"`, 1),
		"longer than":         strings.Replace(clean, `{"ticks":10}`, `{"ticks":9000000000000000000}`, 1),
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		_, err := route.Load(opts.Project)
		if says == "" {
			assert.NoError(t, err)
			continue
		}
		assert.ErrorIs(t, err, route.ErrOptions)
		assert.ErrorContains(t, err, says)
	}
}

// spy is a test that only notes that it failed.
type spy struct {
	testing.TB
	failures []string
}

func (s *spy) Errorf(format string, args ...any) {
	s.failures = append(s.failures, fmt.Sprintf(format, args...))
}

func TestHelperFailsATest(t *testing.T) {
	t.Parallel()
	game := newHopper().with(func(h *hopper) { h.blind = true })
	opts, s := route.RunOptions{Options: project(t, game)}, &spy{TB: t}
	routetest.Run(s, game, opts)
	assert.Empty(t, s.failures)
	routetest.Run(s, game.with(func(h *hopper) { h.hangs = true }), opts)
	require.Len(t, s.failures, 1)
	assert.Contains(t, s.failures[0], "hung")
}
