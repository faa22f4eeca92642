package sweep_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/tester/sweep"
)

func in(project string, opts sweep.Options) sweep.Options {
	opts.Project = project
	return opts
}

func statuses(r *sweep.Report) map[sweep.Kind]sweep.Status {
	all := map[sweep.Kind]sweep.Status{}
	for _, f := range append(r.Since.Earlier, r.Findings...) {
		all[f.Kind] = f.Status
	}
	return all
}

func TestNewStillThereAndGone(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	first := swept(t, dungeonWith(dungeon.WastedPotion, dungeon.KeyOverflow), in(project, sweep.Options{Seeds: 1}))
	assert.Nil(t, first.Since)

	game := dungeonWith(dungeon.KeyOverflow, dungeon.NegativeGold)
	r := swept(t, game, in(project, sweep.Options{Seeds: 1}))
	assert.Equal(t, map[sweep.Kind]sweep.Status{
		sweep.WastedResource: sweep.Gone, sweep.Crash: sweep.StillThere, sweep.UnpaidPurchase: sweep.FirstSeen,
	}, statuses(r))
	assert.Contains(t, r.Text(), "1 new, 1 still there and 1 gone since .hearth/sweeps/0001")

	// A sweep that misses a bug has not fixed it.
	r = swept(t, game, in(project, sweep.Options{Seeds: 1, Steps: 3}))
	assert.Equal(t, map[sweep.Kind]sweep.Status{sweep.Crash: sweep.StillThere, sweep.UnpaidPurchase: sweep.StillThere}, statuses(r))
	assert.True(t, r.Failed(sweep.Critical))
	assert.Contains(t, r.Findings[0].Caveat, "no bot met it this time")
	assert.Equal(t, ".hearth/sweeps/0003/01-crash.json", r.Findings[0].Repro.Tape)
}

func TestAFindingThatIsOutOfReachIsNeitherGoneNorForgotten(t *testing.T) {
	t.Parallel()
	opts := in(t.TempDir(), brief())
	swept(t, &toy{rule: throwsAtTheEnd}, opts)
	walled := &toy{rule: func(w *world) { w.x = min(w.x, 3) }}
	for range 2 {
		r := swept(t, walled, opts)
		assert.Equal(t, map[sweep.Kind]sweep.Status{sweep.Crash: sweep.NotReached}, statuses(r))
		assert.Contains(t, r.Text(), "Not known to be gone: Uncaught error: fell off")
	}
	assert.Equal(t, map[sweep.Kind]sweep.Status{sweep.Crash: sweep.Gone}, statuses(swept(t, &toy{}, opts)))
	assert.Empty(t, statuses(swept(t, &toy{}, opts)))

	tape := swept(t, &toy{rule: throwsAtTheEnd}, opts).Findings[0].Repro.Tape
	swept(t, walled, opts)
	require.NoError(t, os.Remove(filepath.Join(opts.Project, tape)))
	assert.Empty(t, statuses(swept(t, walled, opts)), "deleting the tape lets it go")
}

func TestASweepThatSaysNothingIsPassedOver(t *testing.T) {
	t.Parallel()
	opts := in(t.TempDir(), brief())
	swept(t, &toy{rule: throwsAtTheEnd}, opts)
	require.Equal(t, sweep.Inconclusive, swept(t, &toy{deaf: true}, opts).Outcome)
	damaged := swept(t, &toy{}, opts)
	require.NoError(t, os.WriteFile(filepath.Join(opts.Project, damaged.Dir, "report.json"), []byte(`{"version": 1, "outc`), 0o644))

	r := swept(t, &toy{}, opts)
	assert.Equal(t, ".hearth/sweeps/0001", r.Since.Dir)
	require.Len(t, r.Notes, 1)
	assert.Contains(t, r.Notes[0], "0003 could not be read")
}

func TestASavedSweep(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	read := func(path string) string {
		data, err := os.ReadFile(filepath.Join(project, path))
		require.NoError(t, err)
		return string(data)
	}
	r := swept(t, &toy{rule: func(w *world) {
		if w.x == 40 {
			w.incidents = []adapter.Incident{{Kind: adapter.IncidentError, Text: "\x1b[2J<img src=x>\n# [a](b)"}}
		}
	}}, in(project, brief()))
	f := only(t, r, sweep.Crash)
	assert.Contains(t, read(f.Picture), "PNG")
	assert.Contains(t, read(f.Repro.Tape), `"reproVersion": 1`)
	assert.Nil(t, f.PNG)
	assert.Nil(t, f.Repro.Data)

	data, err := json.Marshal(r)
	require.NoError(t, err)
	assert.JSONEq(t, string(data), read(r.Dir+"/report.json"))
	assert.Contains(t, read(r.Dir+"/report.md"), "(<01-crash.png>)")
	assert.Contains(t, r.Markdown(), "(<.hearth/sweeps/0001/01-crash.png>)")

	assert.Contains(t, read(r.Dir+"/report.html"), "data:image/png;base64,")

	// The game's words stay text.
	assert.NotContains(t, read(r.Dir+"/report.html"), "<img src=x>")
	assert.NotContains(t, r.Text(), "\x1b")
	assert.NotRegexp(t, `[^\\]<img|\n# \[|\[a\]\(b\)`, r.Markdown())
}

func TestWhatTheOwnerNowAllowsIsDroppedAndNotGone(t *testing.T) {
	t.Parallel()
	game, opts := &toy{rule: throwsAtTheEnd}, in(t.TempDir(), brief())
	swept(t, game, opts)
	opts.Ignore = []string{"fell"}
	r := swept(t, game, opts)
	assert.Empty(t, statuses(r))
	assert.Equal(t, []string{"The profile or the ignore list now allows a finding of the last sweep: Uncaught error: fell off"}, r.Notes)

	opts = in(t.TempDir(), brief("hoarder"))
	opts.Profile.Stats = map[string]sweep.Range{"gold": {Max: "7"}}
	only(t, swept(t, dungeonWith(), opts), sweep.Invariant)
	opts.Profile.Stats = nil
	assert.Empty(t, statuses(swept(t, dungeonWith(), opts)))
}

func TestAnInterruptedSweepLosesNoEarlierFinding(t *testing.T) {
	t.Parallel()
	opts := in(t.TempDir(), brief())
	swept(t, &toy{rule: throwsAtTheEnd}, opts)
	ctx, cancel := context.WithCancel(t.Context())
	opts.Progress = func(line string) {
		if strings.HasPrefix(line, "Verifying") {
			cancel()
		}
	}
	r, err := sweep.Run(ctx, &toy{rule: func(w *world) { w.text = []string{"Score: NaN"} }}, opts)
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, sweep.HasFindings, r.Outcome)
	assert.Equal(t, map[sweep.Kind]sweep.Status{sweep.BrokenText: sweep.Gone, sweep.Crash: sweep.Gone}, statuses(swept(t, &toy{}, opts)))
}

func TestOneMessageInTwoPlacesIsFollowedInEach(t *testing.T) {
	t.Parallel()
	throwing := func(sources map[int]string) *toy {
		return &toy{rule: func(w *world) {
			if source, ok := sources[w.x]; ok {
				w.incidents = []adapter.Incident{{Kind: adapter.IncidentError, Text: "no tile", Source: source}}
			}
		}}
	}
	opts := in(t.TempDir(), brief())
	require.Len(t, swept(t, throwing(map[int]string{10: "a.js:10", 30: "b.js:90"}), opts).Findings, 2)
	opts.Steps = 1
	r := swept(t, throwing(map[int]string{10: "a.js:10", 30: "b.js:90"}), opts)
	require.Len(t, r.Findings, 2)
	assert.Equal(t, sweep.CaveatCarried, r.Findings[1].CaveatKind)

	assert.Contains(t, swept(t, throwing(map[int]string{10: "a.js:10"}), opts).Text(), "0 new, 1 still there and 1 gone")
	assert.Contains(t, swept(t, throwing(map[int]string{10: "a.js:12"}), opts).Text(), "0 new, 1 still there and 0 gone")
}

// bySeed throws one message, from another source on each seed.
func bySeed(sources ...string) *toy {
	return &toy{rule: func(w *world) {
		if w.x == 40 && sources[w.seed] != "" {
			w.incidents = []adapter.Incident{{Kind: adapter.IncidentError, Text: "no tile", Source: sources[w.seed]}}
		}
	}}
}

func TestAnEditMovesSeveralFindings(t *testing.T) {
	t.Parallel()
	opts := in(t.TempDir(), brief())
	opts.Seeds = 2
	swept(t, bySeed("a.js:10", "a.js:12"), opts)
	assert.Contains(t, swept(t, bySeed("a.js:12", "a.js:14"), opts).Text(), "0 new, 2 still there and 0 gone")
	assert.Contains(t, swept(t, bySeed("", "a.js:13"), opts).Text(), "0 new, 1 still there and 1 gone")
}

func TestAnInputThatIsSeenToWorkIsNoLongerDead(t *testing.T) {
	t.Parallel()
	game := &toy{actions: []string{"jump"}, rule: func(w *world) {
		if w.seed == 1 && w.held["jump"] {
			w.lamp = 200
		}
	}}
	opts := in(t.TempDir(), brief())
	only(t, swept(t, game, opts), sweep.DeadInput)
	opts.Seeds = 2
	assert.Empty(t, statuses(swept(t, game, opts)))
}

func TestEachGameOfAProjectHasItsOwnHistory(t *testing.T) {
	t.Parallel()
	opts := in(t.TempDir(), brief())
	swept(t, &toy{location: "pong", rule: throwsAtTheEnd}, opts)
	assert.Nil(t, swept(t, &toy{location: "snake"}, opts).Since)
	assert.Equal(t, map[sweep.Kind]sweep.Status{sweep.Crash: sweep.Gone}, statuses(swept(t, &toy{location: "pong/index.html"}, opts)))

	swept(t, &toy{location: "http://localhost:3000/?level=1", rule: throwsAtTheEnd}, opts)
	assert.Nil(t, swept(t, &toy{location: "http://localhost:3000/?level=2"}, opts).Since)
	assert.NotNil(t, swept(t, &toy{location: "http://localhost:3001/index.html?level=1"}, opts).Since)
}

func TestAnotherBugWithTheSameMessageDoesNotStandInForTheOld(t *testing.T) {
	t.Parallel()
	opts := in(t.TempDir(), brief())
	only(t, swept(t, bySeed("boss.js:10"), opts), sweep.Crash)
	opts.Seed = 1
	assert.Contains(t, swept(t, bySeed("boss.js:12", "menu.js:90"), opts).Text(), "1 new, 1 still there and 0 gone")
	assert.Contains(t, swept(t, bySeed("boss.js:12", ""), opts).Text(), "0 new, 1 still there and 1 gone")
}

func TestAnotherFindingsTapeClearsNothing(t *testing.T) {
	t.Parallel()
	opts := in(t.TempDir(), brief())
	tape := swept(t, &toy{rule: throwsAtTheEnd}, opts).Findings[0].Repro.Tape
	other := only(t, swept(t, &toy{rule: func(w *world) { w.text = []string{"Score: NaN"} }}, brief()), sweep.BrokenText)
	require.NoError(t, os.WriteFile(filepath.Join(opts.Project, tape), other.Repro.Data, 0o644))
	assert.Equal(t, map[sweep.Kind]sweep.Status{sweep.Crash: sweep.NotReached}, statuses(swept(t, &toy{}, opts)))
}

func TestNoiseDoesNotBringADeadInputToLife(t *testing.T) {
	t.Parallel()
	opts := in(t.TempDir(), brief())
	only(t, swept(t, &toy{actions: []string{"jump"}}, opts), sweep.DeadInput)
	r := swept(t, &toy{actions: []string{"jump"}, rule: flickers}, opts)
	assert.Equal(t, map[sweep.Kind]sweep.Status{sweep.DeadInput: sweep.NotReached}, statuses(r))
}
