package sweep_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/tester/sweep"
)

func TestVerify(t *testing.T) {
	t.Parallel()
	f := only(t, swept(t, &toy{rule: throwsAtTheEnd}, brief()), sweep.Crash)
	down := &toy{}
	down.down.Store(true)
	for name, c := range map[string]struct {
		game   adapter.GameAdapter
		status sweep.Status
		reason string
	}{
		"as it was": {&toy{rule: throwsAtTheEnd}, sweep.StillThere, ""},
		"on another line, and a moment later": {&toy{rule: func(w *world) {
			if w.x == 50 {
				w.incidents = []adapter.Incident{{Kind: adapter.IncidentError, Text: "fell off", Source: "toy.js:90"}}
			}
		}}, sweep.StillThere, ""},
		"fixed":                    {&toy{}, sweep.Gone, ""},
		"fixed, with new art":      {&toy{rule: func(w *world) { w.lamp = 99 }}, sweep.Gone, ""},
		"a wall in the way":        {&toy{rule: func(w *world) { w.x = min(w.x, 3) }}, sweep.NotReached, "the player is at 4,0 where it was at 40,0"},
		"a new title screen":       {&toy{rule: func(w *world) { w.scene = "title" }}, sweep.NotReached, `the scene is "title"`},
		"another error":            {&toy{rule: func(w *world) { w.throw("no canvas") }}, sweep.NotReached, "another failure is in the way: Uncaught error: no canvas"},
		"input that is lost":       {&toy{deaf: true}, sweep.NotReached, "an input did not arrive"},
		"a game that is not there": {down, sweep.NotReached, "no longer opens"},
		"another game":             {dungeonWith(), sweep.NotReached, "ticks are not as long"},
	} {
		v := verified(t, c.game, f)
		assert.Equal(t, c.status, v.Status, name)
		assert.Contains(t, v.Reason, c.reason, name)
	}
}

func TestVerifyOfAGameThatSaysNothing(t *testing.T) {
	t.Parallel()
	f := only(t, swept(t, &toy{rule: throwsAtTheEnd, mute: true}, brief()), sweep.Crash)
	v := verified(t, &toy{mute: true}, f)
	assert.Equal(t, sweep.Gone, v.Status)
	assert.Contains(t, v.Reason, "no state or text")
	v = verified(t, &toy{mute: true, rule: func(w *world) { w.frozen = true }}, f)
	assert.Equal(t, sweep.NotReached, v.Status, "a game that ignores input has not fixed what input did")
	assert.Contains(t, v.Reason, "no longer change the screen")
}

func TestRewordingAFailureDoesNotFixIt(t *testing.T) {
	t.Parallel()
	showing := func(text ...string) *toy { return &toy{rule: func(w *world) { w.text = text }} }
	r := swept(t, showing("Score: NaN", "Lives: NaN"), brief())
	score := r.Findings[slices.IndexFunc(r.Findings, func(f sweep.Finding) bool { return strings.Contains(f.Title, "Score") })]
	assert.Equal(t, sweep.StillThere, verified(t, showing("Points: NaN", "Lives: NaN"), score).Status)
	assert.Equal(t, sweep.Gone, verified(t, showing("Score: 0", "Lives: NaN"), score).Status, "the other is a finding of its own")
}

func TestMovingAFailureOutOfTheTapesWayDoesNotFixIt(t *testing.T) {
	t.Parallel()
	game := dungeon.Adapter{Map: "@.G.", Bugs: []dungeon.Bug{dungeon.GoalDoesNotWin}}
	f := only(t, swept(t, game, brief("seek")), sweep.Unwinnable)
	game.Map = "@..G"
	v := verified(t, game, f)
	assert.Equal(t, sweep.NotReached, v.Status)
	assert.Equal(t, "there is no longer a goal at 2,0", v.Reason)
}

func TestHidingAFailureFromItsOracleDoesNotFixIt(t *testing.T) {
	t.Parallel()
	game := dungeon.Adapter{Map: "#@#", Bugs: []dungeon.Bug{dungeon.EastWall}}
	mapless := altered{game, func(obs *adapter.Observation) { obs.Map = nil }}
	v := verified(t, mapless, only(t, swept(t, game, brief("cautious")), sweep.Clip))
	assert.Equal(t, sweep.NotReached, v.Status)
	assert.Contains(t, v.Reason, "it needs a map")
}

// recorder is a test that keeps its failures.
type recorder struct {
	ctx      context.Context
	failures []string
}

func (*recorder) Helper()                    {}
func (r *recorder) Context() context.Context { return r.ctx }
func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func TestAssertFixedPassesOnlyWhatIsFixed(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "crash.json")
	failures := func(game *toy) string {
		r := &recorder{ctx: t.Context()}
		sweep.AssertFixed(r, game, path)
		return strings.Join(r.failures, "\n")
	}
	assert.Contains(t, failures(&toy{}), "could not be verified")

	f := only(t, swept(t, &toy{rule: throwsAtTheEnd}, brief()), sweep.Crash)
	require.NoError(t, os.WriteFile(path, f.Repro.Data, 0o644))
	assert.Contains(t, failures(&toy{rule: throwsAtTheEnd}), "is still there: Uncaught error: fell off")
	assert.Contains(t, failures(&toy{deaf: true}), "is fixed: an input did not arrive")
	assert.Empty(t, failures(&toy{}))
}

func TestAFileThatIsNoReproIsRefused(t *testing.T) {
	t.Parallel()
	f := only(t, swept(t, &toy{rule: throwsAtTheEnd}, brief()), sweep.Crash)
	for want, change := range map[string]string{
		"no format version":     `{"version": 0}`,
		"names no failure":      `{"reproVersion": 0}`,
		"from a newer":          `{"reproVersion": 2}`,
		`kind "poltergeist"`:    `{"failure": {"kind": "poltergeist"}}`,
		"is at step 99 of 7":    `{"before": {"steps": 99}}`,
		"4 of 3 replays":        `{"reproduced": 4}`,
		"error parsing regexp":  `{"profile": {"health": {"damage": "("}}}`,
		"damaged repro: json: ": `{"words": 7}`,
	} {
		_, err := sweep.Verify(t.Context(), &toy{}, bytes.NewReader(edited(t, f, change).Repro.Data), sweep.VerifyOptions{})
		require.ErrorIs(t, err, sweep.ErrFormat, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestATapeIsNotPlayedOnARemoteGameUnasked(t *testing.T) {
	t.Parallel()
	data, game := only(t, swept(t, &toy{rule: throwsAtTheEnd}, brief()), sweep.Crash).Repro.Data, &toy{remote: true}
	_, err := sweep.Verify(t.Context(), game, bytes.NewReader(data), sweep.VerifyOptions{})
	require.ErrorIs(t, err, sweep.ErrOptions)
	assert.Zero(t, game.runs.Load())
	_, err = sweep.Verify(t.Context(), game, bytes.NewReader(data), sweep.VerifyOptions{AllowRemote: true})
	require.NoError(t, err)
}

// edited returns the finding with these members of its repro replaced.
func edited(t *testing.T, f sweep.Finding, change string) sweep.Finding {
	t.Helper()
	var file map[string]any
	require.NoError(t, json.Unmarshal(f.Repro.Data, &file))
	require.NoError(t, json.Unmarshal([]byte(change), &file))
	var err error
	f.Repro.Data, err = json.Marshal(file)
	require.NoError(t, err)
	return f
}

func TestVerifyAsksMoreOfAWeakRepro(t *testing.T) {
	t.Parallel()
	f := only(t, swept(t, &toy{rule: throwsAtTheEnd}, brief()), sweep.Crash)
	assert.Equal(t, 100, verified(t, &toy{}, edited(t, f, `{"reproduced": 1, "tries": 10}`)).Tries)
	assert.Equal(t, sweep.NotReached, verified(t, &toy{}, edited(t, f, `{"before": null}`)).Status)
}

func TestTheMomentBeforeAFailureThatTakesTimeToSee(t *testing.T) {
	t.Parallel()
	scoring := func(score string) *toy {
		return &toy{rule: func(w *world) {
			w.post()
			if w.tick >= second {
				w.scene, w.text = "results", []string{score}
			}
		}}
	}
	v := verified(t, scoring("Score: 0"), only(t, swept(t, scoring("Score: NaN"), brief()), sweep.BrokenText))
	assert.Equal(t, sweep.Gone, v.Status, v.Reason)
}

func TestAScreenThatIsStillBlankIsNotFixed(t *testing.T) {
	t.Parallel()
	darkens := func(then func(*world)) *toy {
		return &toy{rule: func(w *world) {
			w.dark = w.dark || w.x == 40
			if w.dark {
				then(w)
			}
		}}
	}
	f := only(t, swept(t, darkens(func(*world) {}), brief()), sweep.BlankScreen)
	assert.Equal(t, sweep.StillThere, verified(t, darkens(func(w *world) { w.scene = "cave" }), f).Status)
	assert.Equal(t, sweep.NotReached, verified(t, darkens(func(w *world) { w.deaf = true }), f).Status)
	assert.Equal(t, sweep.NotReached, verified(t, darkens(func(w *world) {
		if w.tick > 2*second {
			w.err = &adapter.Fault{Kind: adapter.FaultGone}
		}
	}), f).Status)
}

func TestNoiseIsNoResponse(t *testing.T) {
	t.Parallel()
	lock := only(t, swept(t, &toy{rule: freezesAt40}, brief()), sweep.SoftLock)
	assert.Equal(t, sweep.NotReached, verified(t, &toy{rule: func(w *world) { freezesAt40(w); flickers(w) }}, lock).Status)
	assert.Equal(t, sweep.Gone, verified(t, &toy{rule: flickers}, lock).Status)

	crash := only(t, swept(t, &toy{rule: throwsAtTheEnd, mute: true}, brief()), sweep.Crash)
	assert.Equal(t, sweep.NotReached, verified(t, &toy{mute: true, rule: func(w *world) { w.frozen = true; flickers(w) }}, crash).Status)
}

func TestVerifyOfAFailureInTheSetup(t *testing.T) {
	t.Parallel()
	opts := brief()
	opts.Setup = func(ctx context.Context, g adapter.Game) error {
		_, err := g.Step(ctx, adapter.Step{Ticks: 1})
		if err == nil {
			_, err = g.Step(ctx, adapter.Step{Ticks: 1, Inputs: []adapter.Input{{Kind: adapter.InputKey, Name: "F9", Down: true}}})
		}
		return err
	}
	f := only(t, swept(t, &toy{rule: func(w *world) {
		if w.pressed["F9"] {
			w.throw("no such user")
		}
	}}, opts), sweep.Crash)
	assert.Equal(t, sweep.Gone, verified(t, &toy{}, f).Status)
	assert.Equal(t, sweep.NotReached, verified(t, &toy{rule: func(w *world) { w.scene = "cookie wall" }}, f).Status)
}
