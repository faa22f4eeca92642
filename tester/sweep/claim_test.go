package sweep_test

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep"
)

func TestAFindingIsShrunkReplayedAndDescribed(t *testing.T) {
	t.Parallel()
	r := swept(t, &toy{rule: throwsAtTheEnd}, brief())
	f := only(t, r, sweep.Crash)
	assert.Equal(t, sweep.Repro{Steps: 7, Reproduced: 3, Tries: 3, Words: []string{"hold right for 0.7 s"}, Data: f.Repro.Data}, f.Repro)
	assert.Greater(t, f.FoundAtStep, f.Repro.Steps)
	assert.Equal(t, "Uncaught error: fell off", f.Title)
	assert.Equal(t, "toy.js:7", f.Place)
	assert.Equal(t, map[string]string{"scene": "line", "position": "45,0"}, f.State)
	assert.NotEmpty(t, f.PNG)
	assert.Equal(t, 300, r.Steps)
	assert.InDelta(t, 30, r.GameSeconds, 0)
	assert.Greater(t, r.TotalSteps, r.Steps)

	// The repro is a tape like any other.
	tape, err := adapter.ReadTape(bytes.NewReader(f.Repro.Data))
	require.NoError(t, err)
	var last adapter.Observation
	run, err := adapter.Replay(t.Context(), &toy{rule: throwsAtTheEnd}, tape, adapter.ReplayOptions{
		OnStep: func(_ int, obs adapter.Observation) error { last = obs; return nil },
	})
	require.NoError(t, err)
	require.NoError(t, run.Close())
	assert.Len(t, last.Incidents, 1)
}

func TestShrinkingPlaysNoTapeTwice(t *testing.T) {
	t.Parallel()
	// The repro is seven equal moves, and dropping any one of them gives the same tape.
	var sixMoves atomic.Int64
	game := &toy{rule: throwsAtTheEnd}
	only(t, swept(t, closing{game, func(w *world) {
		if w.tick == 30 && w.x == 40 {
			sixMoves.Add(1)
		}
	}}, brief()), sweep.Crash)
	assert.EqualValues(t, 1, sixMoves.Load())
}

// closing is a toy that shows each run to a function as it is closed.
type closing struct {
	*toy
	see func(*world)
}

func (c closing) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	run, err := c.toy.Open(ctx, opts)
	return closingRun{run.(*toyRun), c.see}, err
}

type closingRun struct {
	*toyRun
	see func(*world)
}

func (r closingRun) Close() error {
	r.see(&r.world)
	return r.toyRun.Close()
}

func TestALateFailureThatNeedsOneClickIsShrunkToIt(t *testing.T) {
	t.Parallel()
	game := &toy{rule: func(w *world) {
		if w.pressed["click"] && w.pointer.X > 56 {
			w.throw("off the edge")
		}
	}}
	f := only(t, swept(t, game, sweep.Options{Seeds: 1, Steps: 3000, Bots: []string{"mash"}}), sweep.Crash)
	require.Greater(t, f.FoundAtStep, 50)
	assert.Equal(t, 1, f.Repro.Steps)
}

func TestFailuresAreToldApartByPlace(t *testing.T) {
	t.Parallel()
	r := swept(t, &toy{rule: func(w *world) {
		if source, ok := map[int]string{0: "left.js:1", 30: "right.js:1"}[w.x]; ok {
			w.incidents = []adapter.Incident{{Kind: adapter.IncidentError, Text: "no tile " + string(rune('0'+w.tick%10)), Source: source}}
		}
	}}, sweep.Options{})
	require.Len(t, r.Findings, 2, "the number in the message makes no new finding")
	assert.ElementsMatch(t, []string{"left.js:1", "right.js:1"}, []string{r.Findings[0].Place, r.Findings[1].Place})
}

func TestAFlakyFailureGivesKOfN(t *testing.T) {
	t.Parallel()
	game := &toy{single: true, rule: func(w *world) {
		if w.run%2 == 0 {
			throwsAtTheEnd(w)
		}
	}}
	f := only(t, swept(t, game, brief()), sweep.Crash)
	assert.Equal(t, 5, f.Repro.Reproduced)
	assert.Equal(t, 10, f.Repro.Tries)
	assert.Less(t, f.Repro.Steps, f.FoundAtStep)

	rare := &toy{rule: func(w *world) {
		if w.run == 12 {
			throwsAtTheEnd(w)
		}
	}}
	assert.Equal(t, sweep.StillThere, verified(t, rare, f).Status, "three quiet replays do not clear a flaky failure")
}

func TestWhatNoReplayShowsIsNotClaimed(t *testing.T) {
	t.Parallel()
	const firstBotsRun = 2
	r := swept(t, &toy{single: true, rule: func(w *world) {
		if w.run == firstBotsRun {
			throwsAtTheEnd(w)
		}
	}}, brief())
	assert.Empty(t, r.Findings)
	require.Equal(t, []sweep.Kind{sweep.Crash}, kinds(r.Unconfirmed))
	assert.Equal(t, 10, r.Unconfirmed[0].Repro.Tries)
	assert.Contains(t, r.Text(), "nothing confirmed, 1 seen but not claimed")
	assert.Equal(t, sweep.NotReached, verified(t, &toy{}, r.Unconfirmed[0]).Status, "its tape never showed it")
}

func TestAnErrorAfterSomeoneElsesMissingScriptIsNotClaimed(t *testing.T) {
	t.Parallel()
	r := swept(t, &toy{rule: func(w *world) {
		if w.tick == 1 {
			w.incidents = []adapter.Incident{{Kind: adapter.IncidentFailedLoad, Source: "https://ads.example/sdk.js", Resource: adapter.ResourceScript, Foreign: true}}
			w.throw("ReferenceError: Ads is not defined")
		}
	}}, brief())
	assert.Empty(t, r.Findings)
	require.Len(t, r.Unconfirmed, 1)
	assert.Contains(t, r.Unconfirmed[0].Caveat, "sdk.js")
}

func TestAHangIsFoundAndShrunk(t *testing.T) {
	t.Parallel()
	game := &toy{rule: func(w *world) {
		if w.x == 40 {
			w.err = &adapter.Fault{Kind: adapter.FaultHang, Text: "no frame"}
		}
	}}
	f := only(t, swept(t, game, brief()), sweep.Hang)
	assert.Equal(t, []string{"hold right for 0.6 s", "wait 0.1 s"}, f.Repro.Words)
	assert.NotEmpty(t, f.PNG, "the picture is from the step before")
	assert.Equal(t, sweep.Gone, verified(t, &toy{}, f).Status)
}

func TestAGameThatDiesForGoodKeepsItsFinding(t *testing.T) {
	t.Parallel()
	game := &toy{single: true}
	game.rule = func(w *world) {
		if w.x == 40 {
			game.down.Store(true)
			w.err = &adapter.Fault{Kind: adapter.FaultGone, Text: "it closed the connection"}
		}
	}
	r := swept(t, game, sweep.Options{})
	f := only(t, r, sweep.Crash)
	assert.Zero(t, f.Repro.Tries)
	assert.Contains(t, f.Caveat, "not replayed: the game no longer opens")
	assert.Contains(t, r.Reason, "not every run was played")
	assert.Equal(t, []int{1, 9}, []int{r.Coverage.Seeds, r.Coverage.PlannedRuns})
}

func TestARunThatWroteToAServerIsNotReplayedUnasked(t *testing.T) {
	t.Parallel()
	posts := func(w *world) {
		throwsAtTheEnd(w)
		if w.x == 20 {
			w.incidents = append(w.incidents, adapter.Incident{Kind: adapter.IncidentServerWrite, Text: "POST /score"})
		}
	}
	opts := brief()
	r := swept(t, &toy{rule: posts}, opts)
	assert.Contains(t, only(t, r, sweep.Crash).Caveat, "wrote to a server")
	assert.Zero(t, r.Findings[0].Repro.Tries)
	assert.NotEmpty(t, r.Findings[0].PNG)

	opts.ReplayWrites = true
	assert.Equal(t, 3, only(t, swept(t, &toy{rule: posts}, opts), sweep.Crash).Repro.Reproduced)
}

func TestTheToolsFailureIsNotTheGames(t *testing.T) {
	t.Parallel()
	broken := errors.New("the browser was killed")
	r, err := sweep.Run(t.Context(), &toy{rule: func(w *world) {
		if w.tick == 5*second {
			w.err = broken
		}
	}}, brief())
	require.ErrorIs(t, err, broken)
	assert.Equal(t, sweep.Inconclusive, r.Outcome)
	assert.Empty(t, r.Findings)
}

func TestAPanicInTheAdapterLeavesAReport(t *testing.T) {
	t.Parallel()
	game := &toy{rule: func(*world) { panic("no such frame") }}
	r, err := sweep.Run(t.Context(), game, brief())
	require.ErrorContains(t, err, "panicked: no such frame")
	assert.Equal(t, sweep.Inconclusive, r.Outcome)
	assert.Zero(t, game.open.Load())
}

func TestACancelledSweepReportsWhatItHadSeen(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	game := &toy{rule: func(w *world) {
		throwsAtTheEnd(w)
		if w.x == 50 {
			cancel()
		}
	}}
	r, err := sweep.Run(ctx, game, brief())
	require.EqualError(t, err, context.Canceled.Error())
	assert.Empty(t, r.Findings)
	require.Len(t, r.Unconfirmed, 1)
	assert.Equal(t, "not replayed: the sweep was stopped", r.Unconfirmed[0].Caveat)
	assert.Contains(t, r.Reason, "stopped early")
	assert.Zero(t, game.open.Load())
}

func TestWhatFollowsASetupIsPlaced(t *testing.T) {
	t.Parallel()
	game := &toy{rule: func(w *world) {
		if w.pressed["password"] {
			w.mark = 1
		}
		w.frozen = w.mark == 0
		throwsAtTheEnd(w)
	}}
	opts := brief()
	opts.Setup = func(ctx context.Context, g adapter.Game) error {
		_, err := g.Step(ctx, adapter.Step{Ticks: 1, Inputs: []adapter.Input{{Kind: adapter.InputKey, Name: "password", Down: true}}})
		return err
	}
	r := swept(t, game, opts)
	f := only(t, r, sweep.Crash)
	assert.True(t, f.Placed)
	assert.Contains(t, r.Text(), "7 after the setup")
	assert.Equal(t, sweep.StillThere, verified(t, game, f).Status, "the tape carries the setup")
}

func TestAGameThatNeverOpensIsAFinding(t *testing.T) {
	t.Parallel()
	game := &toy{}
	game.down.Store(true)
	r := swept(t, game, brief())
	assert.Equal(t, 3, only(t, r, sweep.Crash).Repro.Reproduced)
	assert.Contains(t, r.Reason, "before any bot could play")
}
