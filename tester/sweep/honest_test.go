package sweep_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/tester/sweep"
)

// A sweep passes only what it has tested, and blames the game only for what is the game's doing.

func firstLine(r *sweep.Report) string {
	line, _, _ := strings.Cut(r.Text(), "\n")
	return line
}

// tellingAt40 is a rule: the incident happens at the end of a long walk to the right.
func tellingAt40(in adapter.Incident) func(*world) {
	return func(w *world) {
		if w.x == 40 && w.held["right"] {
			w.incidents = append(w.incidents, in)
		}
	}
}

func TestPassed(t *testing.T) {
	t.Parallel()
	assert.True(t, swept(t, &toy{}, brief()).Passed(""))

	unanswered := swept(t, &toy{deaf: true}, brief())
	assert.False(t, unanswered.Failed(sweep.Low))
	assert.False(t, unanswered.Passed(""))

	deadKey := swept(t, &toy{actions: []string{"jump"}}, brief())
	assert.True(t, deadKey.Passed(sweep.High))
	assert.False(t, deadKey.Passed(sweep.Medium))
	assert.False(t, deadKey.Passed("hihg"))

	unfinished := &sweep.Report{Outcome: sweep.HasFindings, Reason: "it was stopped", Findings: []sweep.Finding{{Severity: sweep.High}}}
	for _, r := range []*sweep.Report{nil, {}, unfinished} {
		assert.False(t, r.Passed(sweep.Critical))
	}
}

func TestALoggedError(t *testing.T) {
	t.Parallel()
	for text, severity := range map[string]sweep.Severity{
		"NullReferenceException: Object reference not set": sweep.High,
		"SCRIPT ERROR: Invalid call":                       sweep.High,
		"the leaderboard is away":                          sweep.Low,
	} {
		game := &toy{rule: tellingAt40(adapter.Incident{Kind: adapter.IncidentConsole, Text: text})}
		r := swept(t, game, brief())
		f := only(t, r, sweep.LoggedError)
		assert.Equal(t, severity, f.Severity, text)
		assert.Equal(t, severity == sweep.Low, r.Passed(""), text)
		assert.Equal(t, []string{"hold right for 0.7 s"}, f.Repro.Words)
		assert.Equal(t, sweep.StillThere, verified(t, game, f).Status)
		assert.Equal(t, sweep.Gone, verified(t, &toy{}, f).Status)
	}
}

func TestTheAdaptersLimitIsNeverClean(t *testing.T) {
	t.Parallel()
	flooded := &toy{rule: tellingAt40(adapter.Incident{Kind: adapter.IncidentOverflow, Text: "noise"})}
	opts := brief()
	opts.Ignore = []string{"noise"}
	r := swept(t, flooded, opts)
	assert.Equal(t, sweep.Inconclusive, r.Outcome)
	assert.Contains(t, r.Reason, "more errors than the adapter can list")

	v := verified(t, flooded, only(t, swept(t, &toy{rule: throwsAtTheEnd}, brief()), sweep.Crash))
	assert.Equal(t, sweep.NotReached, v.Status)
	assert.Contains(t, v.Reason, "may have been left out")
}

// letters spells a number without digits, so that it makes a text of its own.
func letters(n int) string { return string(rune('a'+n/26)) + string(rune('a'+n%26)) }

func TestTheSweepsOwnLimitIsNeverClean(t *testing.T) {
	t.Parallel()
	const firstBotsRun = 2
	r := swept(t, &toy{single: true, rule: func(w *world) {
		if w.run == firstBotsRun && w.tick <= 30 {
			w.throw(letters(w.tick)) // which no replay shows
		}
		throwsAtTheEnd(w)
	}}, brief())
	assert.Equal(t, sweep.Inconclusive, r.Outcome)
	assert.Contains(t, r.Reason, "critical crash was seen too often")
}

func TestDoubtfulFailuresCrowdOutNoSureOne(t *testing.T) {
	t.Parallel()
	only(t, swept(t, &toy{rule: func(w *world) {
		if w.tick == 1 {
			w.incidents = []adapter.Incident{{Kind: adapter.IncidentFailedLoad, Source: "https://ads.example/sdk.js", Resource: adapter.ResourceScript, Foreign: true}}
			for i := range 70 {
				w.throw(letters(i) + " is not defined")
			}
		}
		throwsAtTheEnd(w)
	}}, brief()), sweep.Crash)
}

func TestFadesHideNoBlankScreen(t *testing.T) {
	t.Parallel()
	// The bot's pictures at 1 s and at 20 s fall in a fade. From 38 s on, it stays dark.
	game := &toy{rule: func(w *world) {
		w.dark = w.tick == second || w.tick == 20*second || w.tick > 38*second
	}}
	only(t, swept(t, game, sweep.Options{Seeds: 1, Steps: 400, Bots: []string{"idle"}}), sweep.BlankScreen)
}

func TestAnIgnoredErrorHidesNoDeath(t *testing.T) {
	t.Parallel()
	opts := brief()
	opts.Ignore = []string{"harmless"}
	f := only(t, swept(t, &toy{rule: func(w *world) {
		w.throw("harmless")
		if w.x == 40 {
			w.err = &adapter.Fault{Kind: adapter.FaultGone, Text: "out of memory"}
		}
	}}, opts), sweep.Crash)
	assert.Contains(t, f.Title, "out of memory")
}

// altered is a game whose observations are changed on their way out.
type altered struct {
	adapter.GameAdapter
	alter func(*adapter.Observation)
}

func (a altered) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	run, err := a.GameAdapter.Open(ctx, opts)
	return alteredRun{run, a.alter}, err
}

type alteredRun struct {
	adapter.Game
	alter func(*adapter.Observation)
}

func (r alteredRun) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	obs, err := r.Game.Step(ctx, s)
	r.alter(&obs)
	return obs, err
}

func TestTextThatWasCutOffIsNotCalledChecked(t *testing.T) {
	t.Parallel()
	r := swept(t, altered{&toy{}, func(obs *adapter.Observation) { obs.Text, obs.Truncated = []string{"Once"}, adapter.SenseText }}, brief())
	assert.Contains(t, skipped(r, sweep.BrokenText), "not all of it was read")
}

func TestASweepSaysHowFarItGot(t *testing.T) {
	t.Parallel()
	// The only key lies behind the door that it opens.
	r := swept(t, dungeon.Adapter{Map: "#######\n#@.DKG#\n#######"}, sweep.Options{Seeds: 1})
	assert.Equal(t, "Sweep of the bundled dungeon: nothing found, but no bot was seen to reach an ending", firstLine(r))
	assert.Contains(t, r.Text(), "Reached: 2 of 5 open cells; no ending")
	assert.Equal(t, "not exercised, since no bot reached a goal", skipped(r, sweep.Unwinnable))
	assert.Contains(t, r.Ran, sweep.FreeUnlock)
	for _, kind := range []sweep.Kind{sweep.UnpaidPurchase, sweep.HarmlessDamage, sweep.WastedResource} {
		assert.Contains(t, skipped(r, kind), "not exercised", kind)
	}

	r = swept(t, dungeon.Adapter{Map: "#######\n#@EDKG#\n#######"}, sweep.Options{Seeds: 1})
	assert.Contains(t, firstLine(r), "nothing found, but no bot won")
	assert.Contains(t, r.Text(), "1 ending (dead), but no win")

	r = swept(t, dungeon.Adapter{Map: "#####\n#@.G#\n#####"}, sweep.Options{Seeds: 1})
	assert.Equal(t, "Sweep of the bundled dungeon: nothing found", firstLine(r))
	assert.Contains(t, r.Ran, sweep.Unwinnable)
	assert.Contains(t, swept(t, &toy{}, brief()).Text(), "Reached: 1 scene (line)")
}

func TestASweepThatWasNotSavedDoesNotSaySo(t *testing.T) {
	t.Parallel()
	shards := shardsOf(t, &toy{rule: throwsAtTheEnd}, brief(), 1)
	// No disk takes a file of such a name, so the folder is made and then a write fails.
	shards[0].ShardData = bytes.ReplaceAll(shards[0].ShardData, []byte(`"crash"`), []byte(`"`+strings.Repeat("crash", 60)+`"`))
	project := t.TempDir()
	r, err := sweep.Merge(shards, sweep.MergeOptions{Project: project})
	require.ErrorContains(t, err, "the sweep was not saved")
	assert.Empty(t, r.Dir)
	assert.NotContains(t, r.Text(), "Saved in")
	assert.Contains(t, r.Text(), "Warning: the sweep was not saved")
	assert.NotEmpty(t, r.Findings[0].Repro.Data, "the report still holds the tape")
	assert.NoFileExists(t, filepath.Join(project, ".hearth/sweeps/0001/report.json"))
}

func TestARunThatTimeCutsShortStillFindsItsSoftLock(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const firstBotsRun = 2
		game := stalling{&toy{mute: true, single: true, rule: freezesAt40}, func(w *world) time.Duration {
			if w.run == firstBotsRun && w.frozen {
				return time.Minute
			}
			return 0
		}}
		r := swept(t, game, brief())
		only(t, r, sweep.SoftLock)
		assert.True(t, r.CutShort)
		assert.Equal(t, "Sweep of toy: 1 finding (cut short by time)", firstLine(r))
	})
}

func TestATestThatTimeCutsShortIsInTheFirstLine(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		slow := false
		game := stalling{&toy{single: true, actions: []string{"jump"}}, func(w *world) time.Duration {
			if slow && w.tick > 10*second {
				return 24 * time.Hour
			}
			return 0
		}}
		opts := brief()
		opts.Progress = func(string) { slow = true }
		r := swept(t, game, opts)
		assert.Zero(t, r.Coverage.CutRuns)
		assert.Contains(t, firstLine(r), "cut short by time")
		assert.Contains(t, skipped(r, sweep.DeadInput), "too slow")
	})
}

func hangsAt40(w *world) {
	if w.x == 40 {
		w.err = &adapter.Fault{Kind: adapter.FaultHang, Text: "no frame"}
	}
}

func TestASlowMachinesStepsAreNotTakenForStalls(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		game := stalling{&toy{single: true, rule: func(w *world) {
			if w.seed == 0 {
				hangsAt40(w)
			} else {
				throwsAtTheEnd(w)
			}
		}}, func(*world) time.Duration { return 3 * time.Second }}
		r := swept(t, game, sweep.Options{Seeds: 2, Bots: []string{"mash"}})
		assert.ElementsMatch(t, []sweep.Kind{sweep.Hang, sweep.Crash}, kinds(r.Findings))
		assert.Zero(t, r.Coverage.CutRuns)
	})
}

func TestNoMoreRunsAreOpenThanThereAreWorkers(t *testing.T) {
	t.Parallel()
	for _, workers := range []int{1, 2} {
		synctest.Test(t, func(t *testing.T) {
			var tooMany atomic.Bool
			game := &toy{rule: hangsAt40}
			opts := brief()
			opts.Workers = workers
			only(t, swept(t, stalling{game, func(*world) time.Duration {
				tooMany.CompareAndSwap(false, game.open.Load() > int64(workers))
				return time.Millisecond
			}}, opts), sweep.Hang)
			assert.False(t, tooMany.Load(), workers)
		})
	}
}

var noGPU = adapter.Incident{Kind: adapter.IncidentEmulated, Text: "it asked for WebGPU and got none", Hinders: true}

func TestWhatMayFollowFromTheAdapterIsNotBlamedOnTheGame(t *testing.T) {
	t.Parallel()
	for kind, rule := range map[sweep.Kind]func(*world){
		sweep.Crash:       throwsAtTheEnd,
		sweep.SoftLock:    freezesAt40,
		sweep.BlankScreen: func(w *world) { w.dark = w.dark || w.x == 40 },
		sweep.LoadFailure: tellingAt40(adapter.Incident{Kind: adapter.IncidentFailedLoad, Source: "boss.js", Resource: adapter.ResourceScript}),
	} {
		hindered := &toy{rule: func(w *world) {
			if w.tick == 1 {
				w.incidents = append(w.incidents, noGPU)
			}
			rule(w)
		}}
		r := swept(t, hindered, brief())
		assert.Equal(t, sweep.Inconclusive, r.Outcome, kind)
		assert.Empty(t, r.Findings, kind)
		require.Equal(t, []sweep.Kind{kind}, kinds(r.Unconfirmed))
		assert.Contains(t, r.Reason, "WebGPU", kind)

		f := only(t, swept(t, &toy{rule: rule}, brief()), kind)
		assert.Equal(t, sweep.NotReached, verified(t, hindered, f).Status, kind)
	}
}

func TestWhatTheAdapterStoodInForIsInTheReport(t *testing.T) {
	t.Parallel()
	r := swept(t, &toy{rule: func(w *world) {
		if w.tick == 1 {
			w.incidents = []adapter.Incident{
				{Kind: adapter.IncidentBlocked, Text: "a pop-up"}, {Kind: adapter.IncidentUncontrolled, Text: "a video"}, noGPU,
			}
		}
	}}, brief())
	assert.True(t, r.Passed(""), "nothing went wrong after them")
	require.Len(t, r.StandIns, 3)
	assert.Contains(t, r.StandIns[0], "may be the test's")
	for _, words := range []string{"a pop-up", "a video", "WebGPU"} {
		assert.Contains(t, r.Text(), words)
	}
}

func TestAPageThatWaitsForAnInputWeCannotSendIsNoSoftLock(t *testing.T) {
	t.Parallel()
	game := &toy{rule: func(w *world) {
		freezesAt40(w)
		w.page = &adapter.Page{Unsendable: []string{"double clicks"}}
	}}
	r := swept(t, game, brief())
	assert.Empty(t, r.Findings)
	require.Equal(t, []sweep.Kind{sweep.SoftLock}, kinds(r.Unconfirmed))
	assert.Contains(t, skipped(r, sweep.SoftLock), "double clicks")

	f := only(t, swept(t, &toy{rule: freezesAt40}, brief()), sweep.SoftLock)
	assert.Equal(t, sweep.NotReached, verified(t, game, f).Status)
}

func TestAHostAndTheCommandShareABaseline(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	for _, game := range []string{"dist", "other"} {
		require.NoError(t, os.MkdirAll(filepath.Join("pong", game), 0o755))
	}
	opts := in("pong", sweep.Options{Seeds: 1, Steps: 5, Bots: []string{"mash"}})
	swept(t, &toy{location: "dist"}, opts) // as the command names it
	for i, location := range []string{filepath.Join(root, "pong", "dist"), "pong/dist/index.html", "./dist/"} {
		r := swept(t, &toy{location: location}, opts)
		require.NotNil(t, r.Since, location)
		assert.Equal(t, fmt.Sprintf(".hearth/sweeps/%04d", i+1), r.Since.Dir)
	}
	assert.Nil(t, swept(t, &toy{location: filepath.Join(root, "pong", "other")}, opts).Since)
}

// stale is a toy whose adapter has a warning.
type stale struct{ *toy }

func (stale) Traits() adapter.Traits {
	return adapter.Traits{Location: "dist", Warning: "src is newer than dist"}
}

func TestTheAdaptersWarningIsInTheReport(t *testing.T) {
	t.Parallel()
	r := swept(t, stale{&toy{}}, brief())
	assert.True(t, r.Passed(""))
	assert.Contains(t, r.Text(), "Warning: src is newer than dist")
}
