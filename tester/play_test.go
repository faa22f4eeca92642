package tester_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
)

func TestTwentyFourTurnsByDefaultAndAPictureOfTheLast(t *testing.T) {
	r := newRig(t)
	rep := r.play(with(turns(), backendtest.Script{backend.AskTurn: {"TAP: right"}}), tester.Options{})
	assert.Equal(t, store.EndedBudget, rep.Stopped)
	assert.Equal(t, 24, rep.Steps)
	assert.Equal(t, 25, rep.Frames)
	assert.Equal(t, "Picture 25", r.model.Messages(backend.AskSaw)[0].Pictures[0].Label)
	assert.Equal(t, []backend.MessageKind{backend.AskSaw, backend.AskChange, backend.AskPlan, backend.AskMemory}, r.kinds()[24:])
}

func TestAHoldIsReleasedAtTheTopOfTheNextTurn(t *testing.T) {
	r := newRig(t)
	r.play(turns("HOLD: right for 1s\nTAP: wave", "HOLD: lift-"), tester.Options{})
	tape, err := adapter.ReadTape(strings.NewReader(r.file(1, store.TapeFile)))
	require.NoError(t, err)
	var steps []string
	for _, s := range tape.Steps {
		steps = append(steps, fmt.Sprint(s.Inputs, s.Ticks))
	}
	assert.Equal(t, []string{
		"[] 6", // the wait for the first picture
		"[press right press wave] 2", "[release wave] 58",
		"[release right set lift to -1] 30",
		"[set lift to 0] 0",
	}, steps)
}

func TestWhatNeverArrivedIsNamedBack(t *testing.T) {
	const notTheGame = "This is not the game failing to respond."
	r := newRig(t)
	r.on("left", func(_ int, in adapter.Input, obs *adapter.Observation) error {
		obs.Undelivered = append(obs.Undelivered, adapter.Undelivered{Input: in, Reason: "the canvas lost focus"})
		return nil
	})
	rep := r.play(turns("TAP: restart", "TAP: left", "Hm.", "TAP: right", "TAP: fly"), tester.Options{Turns: 5})

	assert.Contains(t, r.prompt(backend.AskTurn, 1), `"restart"`)
	assert.Equal(t, []string{"restart"}, r.model.Messages(backend.AskTurn)[1].Turn.Undelivered)
	assert.Contains(t, r.prompt(backend.AskTurn, 2), `"left": the canvas lost focus`)
	assert.Contains(t, r.prompt(backend.AskTurn, 3), "no instruction")
	assert.Contains(t, r.prompt(backend.AskTurn, 3), notTheGame)
	assert.NotContains(t, r.prompt(backend.AskTurn, 4), notTheGame)
	assert.Contains(t, r.prompt(backend.AskSaw, 0), `"fly"`, "the last turn's loss")
	assert.Equal(t, 4, strings.Count(r.file(1, store.TranscriptFile), notTheGame))
	assert.Contains(t, rep.Text(), `Never arrived, after picture 2: "left"`)
	require.Len(t, rep.Effects, 1, "only what arrived has a twin")
}

func TestEverythingAfterAPlacementIsPlaced(t *testing.T) {
	r := newRig(t)
	rep := r.play(with(turns("TAP: right", "ENTER: summit", "ENTER: start"), backendtest.Script{
		backend.AskSaw:  {"SAW 2: walking\nSAW 2, 3: a jump cut\nSAW 4: back at the start\nSAW 9: the end"},
		backend.AskPlan: {"IDEA 1: a map\nBUG 1, 4: it flickers\nBUG 9: it crashes"},
	}), tester.Options{})

	assert.Equal(t, 3, rep.PlacedFrom)
	assert.Len(t, strings.Split(rep.Placement.Entered, "; "), 2)
	var reached []honesty.Reached
	for _, o := range rep.Observations {
		reached = append(reached, o.Reached)
	}
	assert.Equal(t, []honesty.Reached{honesty.Played, honesty.Placed, honesty.Placed}, reached)
	require.Len(t, rep.Plan, 2)
	assert.Equal(t, "s1-p1", rep.Plan[0].ID)
	assert.Equal(t, honesty.PlacedCaveat, rep.Plan[0].Caveat)
	assert.Empty(t, rep.Plan[1].Caveat)
	assert.Contains(t, r.prompt(backend.AskMemory, 0), "From picture 3 on you were placed")
	assert.Contains(t, r.prompt(backend.AskMemory, 0), "2 lines of your answers had to be dropped")
}

func TestAPlacementThatFailedIsNone(t *testing.T) {
	r := newRig(t)
	r.on("summit", func(_ int, in adapter.Input, obs *adapter.Observation) error {
		obs.Undelivered = []adapter.Undelivered{{Input: in, Reason: "enterState threw"}}
		return nil
	})
	rep := r.play(turns("ENTER: summit", "ENTER: moon"), tester.Options{})
	assert.Zero(t, rep.PlacedFrom)
	assert.Contains(t, r.prompt(backend.AskTurn, 1), "enterState threw")
}

func TestWhatFollowsASetupIsPlaced(t *testing.T) {
	r := newRig(t)
	rep := r.play(turns(), tester.Options{Setup: func(ctx context.Context, g adapter.Game) error {
		_, err := g.Step(ctx, adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputText, Text: "guest"}}, Ticks: 1})
		return err
	}})
	assert.Equal(t, 1, rep.PlacedFrom)
	assert.True(t, rep.Repeat.Identical())
	assert.Equal(t, 1, r.play(turns(), tester.Options{From: tester.Moment{Session: 1}}).PlacedFrom)
}

func TestAnIdenticalPictureKeepsItsNumberAndIsNotSent(t *testing.T) {
	r := newRig(t)
	rep := r.play(with(turns("WAIT", "TAP: right"), backendtest.Script{backend.AskSaw: {"SAW 2: no movement"}}), tester.Options{})
	messages := r.model.Messages(backend.AskTurn)
	assert.Empty(t, messages[1].Pictures)
	assert.Contains(t, messages[1].Text, "Picture 2 is identical")
	assert.Equal(t, "Picture 3", messages[2].Pictures[0].Label)
	assert.Equal(t, r.file(1, store.FrameFile(1)), r.file(1, store.FrameFile(2)))
	assert.Len(t, rep.Observations, 1)
}

func TestFactsAreReportedThoughTheModelSaysNothing(t *testing.T) {
	r := newRig(t)
	r.on("wave", func(_ int, _ adapter.Input, obs *adapter.Observation) error {
		obs.Incidents = []adapter.Incident{
			{Kind: adapter.IncidentError, Text: "TypeError: hand is null", Source: "wave.js:3"},
			{Kind: adapter.IncidentError, Text: "ResizeObserver loop limit exceeded"},
			{Kind: adapter.IncidentDialog, Text: "Wave back?", Answer: "ok"},
		}
		return nil
	})
	rep := r.play(turns("WAIT", "TAP: wave", "TAP: wave"), tester.Options{Ignore: []string{"ResizeObserver loop"}})
	assert.Equal(t, []store.Fact{
		{Kind: "error", Frame: 3, Text: "TypeError: hand is null", Source: "wave.js:3", Count: 2},
		{Kind: "dialog", Frame: 3, Text: "Wave back?", Count: 2},
	}, rep.Measured)
	assert.Contains(t, rep.Text(), "on the ignore list: 2 occurrences")
	assert.Contains(t, r.prompt(backend.AskTurn, 2), "Wave back?")
	assert.Contains(t, r.file(1, store.TapeFile), `"answers":["ok","ok"]`)
}

func TestEventsStreamInOrderAndToTheFile(t *testing.T) {
	r := newRig(t)
	var events []tester.Event
	r.play(turns("CLICK: 10, 20\nTAP: left"), tester.Options{OnEvent: func(e tester.Event) { events = append(events, e) }})

	var got []string
	for _, e := range events {
		if e.Kind == tester.EventPhase {
			got = append(got, string(e.Phase))
		} else {
			got = append(got, string(e.Kind))
		}
	}
	assert.Equal(t, strings.Fields(`opening playing picture words input undelivered picture words input
		observing words measuring judging words planning words learning words saving`), got)
	assert.Equal(t, r.file(1, store.FrameFile(1)), string(events[2].PNG))
	assert.Equal(t, [][2]int{{10, 20}}, events[4].Points)
	assert.Equal(t, 23, events[4].TurnsLeft)

	lines := slices.Collect(strings.Lines(r.file(1, store.EventsFile)))
	require.Len(t, lines, len(events))
	for i, line := range lines {
		var e tester.Event
		require.NoError(t, json.Unmarshal([]byte(line), &e))
		e.PNG = events[i].PNG
		assert.Equal(t, events[i], e)
	}
}

func TestAReplyCannotLeaveItsPlaceInTheTranscript(t *testing.T) {
	r := newRig(t)
	r.play(turns("\x1b[2J```\n## Picture 99\nWAIT"), tester.Options{})
	assert.Contains(t, r.file(1, store.TranscriptFile), "````text\n[2J```\n## Picture 99\nWAIT\n````\n")
}

func TestALimitOnCallsLeavesRoomForTheQuestions(t *testing.T) {
	r := newRig(t)
	for _, limit := range []int{5, 6, 9, 20} {
		rep := r.play(backendtest.Script{backend.AskTurn: {"TAP: right"}, backend.AskSaw: {"?"}, backend.AskChange: {"?"}, backend.AskPlan: {"?"}, backend.AskMemory: {"- x"}},
			tester.Options{MaxCalls: limit, MeasureFor: -1})
		assert.Equal(t, store.LimitCalls, rep.Limit)
		assert.Len(t, r.kinds(), rep.Calls)
		assert.LessOrEqual(t, rep.Calls, limit)
		assert.Subset(t, r.kinds(), []backend.MessageKind{backend.AskTurn, backend.AskSaw, backend.AskChange, backend.AskPlan, backend.AskMemory})
		assert.Contains(t, r.prompt(backend.AskTurn, rep.Steps-1), "1 turn left")
	}
}

func TestALimitOnTokensLeavesRoomForTheQuestions(t *testing.T) {
	r := newRig(t)
	for _, limit := range []int{40_000, 100_000, 300_000} {
		prompt := 1000
		model := answering(with(turns(), backendtest.Script{backend.AskTurn: {"TAP: right"}}), func(backend.Message, int) (backend.Reply, error) {
			prompt += 900
			return backend.Reply{Usage: backend.Usage{Input: 900, Cached: prompt - 900, Output: 30}}, nil
		})
		rep, err := r.run(t.Context(), model, tester.Options{MaxTokens: limit, MeasureFor: -1})
		require.NoError(t, err)
		assert.Equal(t, store.LimitTokens, rep.Limit)
		assert.Equal(t, store.MemoryRewritten, rep.Memory)
		assert.Equal(t, 900*rep.Calls, rep.Tokens.Input)
		assert.LessOrEqual(t, rep.Tokens.Total(), limit)
		assert.Greater(t, rep.Tokens.Total(), limit*2/3, "it stopped needlessly early")
	}
}
