package tester_test

import (
	"context"
	"image/color"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
)

func redBuild() *adaptertest.Fake { return &adaptertest.Fake{Color: color.RGBA{R: 255, A: 255}} }

func TestTwinsAreNotFooledByAnAnimatedBackground(t *testing.T) {
	r := newRig(t)
	r.game.Animated = true
	rep := r.play(turns("TAP: wave", "HOLD: right", "HOLD: Z", "HOLD: lift+", "HOLD: lift-", "CLICK: 20, 20", "TYPE: hi"), tester.Options{})
	assert.True(t, rep.Repeat.Identical())
	assert.Equal(t, []store.Effect{
		{Input: "wave", After: []int{1, 3}, Outcome: store.EffectNone},
		{Input: "right", After: []int{2}, Outcome: store.EffectChanged, Picture: 3},
		{Input: "lift+", After: []int{4}, Outcome: store.EffectChanged, Picture: 5},
		{Input: "lift-", After: []int{5}, Outcome: store.EffectChanged, Picture: 6},
		{Input: "click 20, 20", After: []int{6}, Outcome: store.EffectChanged, Picture: 7},
		{Input: `type "hi"`, After: []int{7}, Outcome: store.EffectChanged, Picture: 8},
	}, rep.Effects)
	assert.Contains(t, r.prompt(backend.AskPlan, 0), "wave changed no picture at the moments when you used it")
	assert.Contains(t, r.prompt(backend.AskPlan, 0), "right did something")
	assert.Contains(t, rep.Text(), "Other moments were not tried")
}

func TestThePreviousInputsAreReplayedOnTodaysBuild(t *testing.T) {
	r := newRig(t)
	r.play(turns("HOLD: right", "HOLD: left for 100ms"), tester.Options{Seed: 5})
	r.game = redBuild()
	rep := r.play(with(turns(), backendtest.Script{backend.AskPlan: {"BUG A: too red"}}), tester.Options{})

	c := rep.Comparison
	assert.Equal(t, []int{1, 2, 3}, c.Differing)
	assert.Equal(t, store.FilesChanged, c.Files)
	assert.Less(t, c.Pairs[0].Region[2], 40, "only the square differs")
	assert.Equal(t, r.file(1, store.FrameFile(2)), r.file(2, c.Pairs[1].Before))

	assert.Empty(t, r.model.Messages(backend.AskSaw)[0].Pictures)
	shown := r.model.Messages(backend.AskChange)[0].Pictures
	require.Len(t, shown, 6)
	assert.Equal(t, "Pair A, after", shown[1].Label)
	assert.Empty(t, rep.Plan)
	assert.Equal(t, 1, rep.Dropped.Proposals)
}

func TestAVerdictOverIdenticalPicturesStandsWithThatFactBesideIt(t *testing.T) {
	r := newRig(t)
	r.play(turns("HOLD: right"), tester.Options{})
	rep := r.play(turns(), tester.Options{})
	assert.Contains(t, rep.Text(), "Better than session 1, the tester says.\n  That is only its word: the inputs of session 1 gave identical pictures")
	assert.Contains(t, rep.Text(), "The served files did not change")
}

func TestABuildThatNowHangsOnTheOldInputsIsAResult(t *testing.T) {
	r := newRig(t)
	r.play(turns("WAIT", "TAP: wave"), tester.Options{})
	r.on("wave", func(int, adapter.Input, *adapter.Observation) error { return &adapter.Fault{Kind: adapter.FaultHang} })
	rep := r.play(turns(), tester.Options{})
	assert.Equal(t, []int{3}, rep.Comparison.Differing)
	assert.Contains(t, rep.Comparison.Fault, "hung")
	assert.EqualValues(t, adapter.FaultHang, rep.Comparison.FaultKind)
}

// drifting is a game that runs a little further on every run.
type drifting struct {
	adapter.GameAdapter
	runs *int
	edit func(*adapter.Capabilities)
}

func (d drifting) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	game, err := d.GameAdapter.Open(ctx, opts)
	if err == nil && d.runs != nil {
		*d.runs++
		_, err = game.Step(ctx, adapter.Step{Ticks: max(0, *d.runs)})
	}
	return edited{game, d.edit}, err
}

type edited struct {
	adapter.Game
	edit func(*adapter.Capabilities)
}

func (g edited) Capabilities() adapter.Capabilities {
	caps := g.Game.Capabilities()
	if g.edit != nil {
		g.edit(&caps)
	}
	return caps
}

func TestAGameThatDoesNotRepeatProvesNothing(t *testing.T) {
	r := newRig(t)
	r.game.Animated = true
	rep, err := tester.New(drifting{GameAdapter: r.game, runs: new(int)}, &backendtest.Model{Script: turns("TAP: wave")}, r.sessions, tester.Options{}).Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, store.EndedDone, rep.Stopped)
	assert.Equal(t, store.EffectUnmeasured, rep.Effects[0].Outcome)
	assert.Contains(t, rep.Text(), "not repeatable")

	next := r.play(turns(), tester.Options{})
	assert.False(t, next.Comparison.Available)
	assert.Equal(t, store.FilesSame, next.Comparison.Files)
}

func TestADifferenceThatATwinCannotRepeatIsNotClaimed(t *testing.T) {
	r := newRig(t)
	r.game.Animated = true
	runs := -2 // the session and its own replay agree, and then the game drifts
	rep, err := tester.New(drifting{GameAdapter: r.game, runs: &runs}, &backendtest.Model{Script: turns("TAP: wave")}, r.sessions, tester.Options{}).Run(t.Context())
	require.NoError(t, err)
	assert.True(t, rep.Repeat.Identical())
	assert.Equal(t, store.EffectUnmeasured, rep.Effects[0].Outcome)
}

func TestARunThatWroteToAServerIsReplayedOnlyIfAllowed(t *testing.T) {
	r := newRig(t)
	writes := 0
	r.on("wave", func(_ int, _ adapter.Input, obs *adapter.Observation) error {
		writes++
		obs.Incidents = []adapter.Incident{{Kind: adapter.IncidentServerWrite, Text: "POST /score"}}
		return nil
	})
	assert.Contains(t, r.play(turns("TAP: wave"), tester.Options{}).Repeat.Reason, "wrote to a server")
	assert.Contains(t, r.play(turns(), tester.Options{}).Comparison.Reason, "wrote to a server")
	assert.Equal(t, 1, writes)
	assert.True(t, r.play(turns("TAP: wave"), tester.Options{ReplayWrites: true}).Repeat.Identical())
}

func TestTheReplaysShareOneBudget(t *testing.T) {
	r := newRig(t)
	r.game.OnStep = func(ctx context.Context, run int, _ adapter.Step, _ *adapter.Observation) error {
		if run > 1 {
			<-ctx.Done()
		}
		return ctx.Err()
	}
	rep := r.play(turns("TAP: left"), tester.Options{MeasureFor: time.Millisecond})
	assert.Equal(t, "the time for replays ran out", rep.Repeat.Reason)
	assert.Equal(t, "the time for replays ran out", rep.Effects[0].Reason)
	assert.Equal(t, store.MemoryRewritten, rep.Memory)
}

func TestReplay(t *testing.T) {
	r := newRig(t)
	r.play(turns("HOLD: right"), tester.Options{Seed: 9})

	same, err := tester.Replay(t.Context(), r.game, r.sessions, 1, tester.ReplayOptions{})
	require.NoError(t, err)
	assert.Equal(t, store.Replay{Available: true, Session: 1, Pictures: 2, Differing: []int{}, Files: store.FilesSame}, same)

	var befores []string
	changed, err := tester.Replay(t.Context(), redBuild(), r.sessions, 1, tester.ReplayOptions{OnDifference: func(_ store.Pair, before, _ []byte) error {
		befores = append(befores, string(before))
		return nil
	}})
	require.NoError(t, err)
	assert.Equal(t, []string{r.file(1, store.FrameFile(1)), r.file(1, store.FrameFile(2))}, befores)
	assert.Equal(t, []int{1, 2}, changed.Differing)

	other, err := tester.Replay(t.Context(), drifting{GameAdapter: redBuild(), edit: func(c *adapter.Capabilities) { c.Renderer = "another GPU" }}, r.sessions, 1, tester.ReplayOptions{})
	require.NoError(t, err)
	assert.False(t, other.Available)
	assert.Contains(t, other.Reason, "another renderer")
	assert.Empty(t, other.Differing)

	_, err = tester.Replay(t.Context(), r.game, r.sessions, 2, tester.ReplayOptions{})
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestFromGoesOnWhereAnEarlierTapeGotTo(t *testing.T) {
	r := newRig(t)
	r.play(turns("HOLD: right", "ENTER: summit"), tester.Options{Seed: 3})

	rep := r.play(turns("WAIT", "TAP: right"), tester.Options{From: tester.Moment{Session: 1, Picture: 2}})
	assert.Equal(t, &store.From{Session: 1, Picture: 2, Same: true}, rep.From)
	assert.Equal(t, int64(3), rep.Seed)
	assert.Zero(t, rep.PlacedFrom)
	assert.Equal(t, r.file(2, store.FrameFile(1)), r.file(2, store.FrameFile(2)), "the old hold was released")
	assert.Equal(t, 3, rep.Effects[0].Picture, "the twin keeps the earlier session's presses")

	assert.Equal(t, 1, r.play(turns(), tester.Options{From: tester.Moment{Session: 1}}).PlacedFrom)
	assert.Equal(t, 1, r.play(turns(), tester.Options{From: tester.Moment{Session: 3}}).PlacedFrom, "through two tapes")

	r.game = redBuild()
	assert.False(t, r.play(turns(), tester.Options{From: tester.Moment{Session: 2}}).From.Same)
}

func TestAReplayThatHangsAfterTheLastPictureIsNotIdentical(t *testing.T) {
	r := newRig(t)
	r.on("wave", func(int, adapter.Input, *adapter.Observation) error { return &adapter.Fault{Kind: adapter.FaultHang} })
	_, err := r.run(t.Context(), &backendtest.Model{Script: turns("TAP: right", "TAP: wave")}, tester.Options{})
	require.Error(t, err)

	rep := r.play(turns(), tester.Options{})
	assert.Empty(t, rep.Comparison.Differing)
	assert.False(t, rep.Comparison.Identical())
	assert.Contains(t, rep.Text(), "The replay was cut short: the game hung")
	assert.NotContains(t, rep.Text(), "identical pictures")
	assert.Contains(t, r.prompt(backend.AskChange, 0), "cut short, because the game hung")
}

func TestAScoutAfterTheChangeDoesNotHideIt(t *testing.T) {
	r := newRig(t)
	afterScout := func() *report.Report {
		_, err := tester.New(r.game, scout.New(), r.sessions, tester.Options{Turns: 2, Change: "it is red"}).Run(t.Context())
		require.NoError(t, err)
		return r.play(turns(), tester.Options{})
	}
	r.play(turns(), tester.Options{})
	r.game = redBuild()
	rep := afterScout()
	assert.Equal(t, 1, rep.Comparison.Session)
	assert.Equal(t, []int{1}, rep.Comparison.Differing)
	assert.Equal(t, []store.Change{{Kind: store.ChangeStated, Text: "it is red"}}, rep.Changes, "it was described since the baseline")

	rep = afterScout()
	require.True(t, rep.Comparison.Identical())
	assert.Contains(t, rep.Text(), "only its word: the inputs of session 3 gave identical pictures")
	assert.Contains(t, r.prompt(backend.AskChange, 0), "your session 3 gave identical pictures too")
}

func TestAFailureThatTheReplayGetsPastIsAChange(t *testing.T) {
	r := newRig(t)
	r.on("wave", func(int, adapter.Input, *adapter.Observation) error { return &adapter.Fault{Kind: adapter.FaultHang} })
	_, err := r.run(t.Context(), &backendtest.Model{Script: turns("TAP: wave")}, tester.Options{})
	require.Error(t, err)
	r.game = &adaptertest.Fake{}
	rep := r.play(turns(), tester.Options{})
	assert.Contains(t, rep.Text(), "The failure that ended session 1 did not happen this time")
	assert.NotContains(t, rep.Text(), "only its word")
}

func TestATapeThatWasNeverShownToRepeatMustDoSo(t *testing.T) {
	for name, drifts := range map[string]bool{"a new build": false, "noise": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.play(turns("WAIT"), tester.Options{MeasureFor: -1})
			runs := 0
			game := adapter.GameAdapter(redBuild())
			if drifts {
				game = driftingAfter{redBuild(), &runs}
			}
			rep, err := tester.New(game, &backendtest.Model{Script: turns()}, r.sessions, tester.Options{}).Run(t.Context())
			require.NoError(t, err)
			require.True(t, rep.Repeat.Identical())
			assert.Equal(t, !drifts, rep.Comparison.Available)
		})
	}
}

// driftingAfter repeats for a session and its own replay, and then drifts.
type driftingAfter struct {
	adapter.GameAdapter
	runs *int
}

func (d driftingAfter) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	*d.runs++
	opts.Seed += int64(max(0, *d.runs-2))
	return d.GameAdapter.Open(ctx, opts)
}

func TestAFaultOnTheBaselinesInputsIsNotPutDownToTheScouts(t *testing.T) {
	r := newRig(t)
	r.play(turns("CLICK: 20, 20", "TAP: wave"), tester.Options{})
	r.game = redBuild()
	_, err := tester.New(r.game, scout.New(), r.sessions, tester.Options{Turns: 1}).Run(t.Context())
	require.NoError(t, err)
	r.on("wave", func(int, adapter.Input, *adapter.Observation) error { return &adapter.Fault{Kind: adapter.FaultHang} })
	c := r.play(turns(), tester.Options{}).Comparison
	assert.Equal(t, 1, c.Session)
	assert.Equal(t, store.FilesChanged, c.Files)
}

func TestAnErrorThatOnlyTheReplayMeetsIsReported(t *testing.T) {
	r := newRig(t)
	r.play(turns("TAP: wave"), tester.Options{})
	r.on("wave", func(_ int, _ adapter.Input, obs *adapter.Observation) error {
		obs.Incidents = []adapter.Incident{{Kind: adapter.IncidentError, Text: "hand is null"}, {Kind: adapter.IncidentError, Text: "noise"}}
		return nil
	})
	rep := r.play(turns(), tester.Options{Ignore: []string{"noise"}})
	assert.Equal(t, []string{"hand is null"}, rep.Comparison.Errors)
	assert.Contains(t, rep.Text(), "Uncaught error in this replay: hand is null")
}

type renamed struct{ adapter.GameAdapter }

func (renamed) Traits() adapter.Traits { return adapter.Traits{Location: "pong.html"} }

func TestAnotherGameInTheProjectIsWarnedOf(t *testing.T) {
	r := newRig(t)
	_, err := tester.New(renamed{r.game}, scout.New(), r.sessions, tester.Options{Turns: 1}).Run(t.Context())
	require.NoError(t, err)
	assert.Contains(t, r.play(turns(), tester.Options{}).Text(), `session 1 played "pong.html"`)
	assert.Empty(t, r.play(turns(), tester.Options{}).Warnings)
}
