package tester_test

import (
	"context"
	"errors"
	"strings"
	"syscall"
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

func TestStopEndsPlayButTheQuestionsAreAsked(t *testing.T) {
	r := newRig(t)
	var session *tester.Session
	r.model = answering(turns("TAP: right", "TAP: left", "TAP: left"), func(m backend.Message, nth int) (backend.Reply, error) {
		if m.Kind == backend.AskTurn && nth == 2 {
			session.Stop()
		}
		return backend.Reply{}, nil
	})
	session = tester.New(r.game, r.model, r.sessions, tester.Options{})
	rep, err := session.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, store.EndedUser, rep.Stopped)
	assert.Equal(t, []backend.MessageKind{"turn", "turn", "saw", "change", "plan", "memory"}, r.kinds())
	assert.NotContains(t, r.file(1, store.TapeFile), `"name":"left"`)
	assert.Equal(t, "the session was stopped", rep.Repeat.Reason)

	_, err = session.Run(t.Context())
	require.ErrorContains(t, err, "runs once")
}

func TestStopBeforeTheFirstPictureCallsNoModel(t *testing.T) {
	r := newRig(t)
	r.model = &backendtest.Model{Script: turns()}
	session := tester.New(r.game, r.model, r.sessions, tester.Options{})
	session.Stop()
	rep, err := session.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, store.EndedUser, rep.Stopped)
	assert.Empty(t, r.kinds())
}

func TestCancellingAtAnyEventWritesANoteAndAsksNothingMore(t *testing.T) {
	r := newRig(t)
	for at, finished := 1, false; !finished; at++ {
		ctx, cancel := context.WithCancel(t.Context())
		model, events, calls := &backendtest.Model{Script: turns("HOLD: right")}, 0, 0
		rep, err := r.run(ctx, model, tester.Options{OnEvent: func(e tester.Event) {
			if events++; events == at {
				cancel()
				calls, finished = len(model.Messages()), e.Question == backend.AskMemory
			}
		}})
		cancel()
		require.NotNil(t, rep)
		assert.Len(t, model.Messages(), calls)
		if !finished {
			require.ErrorIs(t, err, context.Canceled)
			assert.Equal(t, store.EndedError, rep.Stopped)
			assert.Equal(t, store.CauseCancelled, rep.Failure.Cause)
		}
	}
}

func TestOnlyAFaultIsTheGames(t *testing.T) {
	for name, c := range map[string]struct {
		fail  func() error
		cause store.Cause
		facts int
	}{
		"hang":            {func() error { return &adapter.Fault{Kind: adapter.FaultHang, Text: "no frame for 10s"} }, store.CauseGame, 1},
		"crashed browser": {func() error { return errors.New("the browser is gone") }, store.CauseTool, 0},
		"panic":           {func() error { panic("nil map") }, store.CauseTool, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.on("wave", func(int, adapter.Input, *adapter.Observation) error { return c.fail() })
			rep, err := r.run(t.Context(), &backendtest.Model{Script: turns("TAP: right", "TAP: wave")}, tester.Options{})
			require.Error(t, err)
			assert.Equal(t, store.EndedError, rep.Stopped)
			assert.Equal(t, c.cause, rep.Failure.Cause)
			require.Len(t, rep.Measured, c.facts)
			for _, f := range rep.Measured {
				assert.Equal(t, 2, f.Frame)
			}
			assert.Len(t, rep.Observations, 1, "what it saw before is kept")
			assert.Equal(t, c.cause == store.CauseTool, strings.Contains(r.prompt(backend.AskSaw, 0), "says nothing about the game"))
			assert.Contains(t, r.file(1, store.TapeFile), `"name":"wave"`)
		})
	}
}

func TestAFailingModelLeavesANoteWithoutReassurance(t *testing.T) {
	for _, kind := range []backend.MessageKind{backend.AskTurn, backend.AskSaw, backend.AskChange, backend.AskPlan} {
		t.Run(string(kind), func(t *testing.T) {
			r := newRig(t)
			r.play(turns(), tester.Options{})
			rep, err := r.run(t.Context(), answering(turns(), func(m backend.Message, _ int) (backend.Reply, error) {
				if m.Kind == kind && kind == backend.AskSaw {
					panic("a broken backend")
				}
				if m.Kind == kind {
					return backend.Reply{}, &backend.Error{Kind: backend.ErrorQuota, Text: "no credit"}
				}
				return backend.Reply{}, nil
			}), tester.Options{})
			require.Error(t, err)
			assert.Equal(t, store.CauseModel, rep.Failure.Cause)
			assert.Equal(t, kind, r.kinds()[len(r.kinds())-1], "nothing is asked after the failure")
			assert.Equal(t, kind != backend.AskPlan, rep.Verdict == honesty.Unclear)
			assert.NotContains(t, rep.Text(), "It named none")
		})
	}
}

func TestAnUnansweredTurnIsSurvivedButNotThreeInARow(t *testing.T) {
	r := newRig(t)
	rep := r.play(turns("", "", "TAP: right", ""), tester.Options{})
	assert.Equal(t, store.EndedDone, rep.Stopped)
	assert.Len(t, r.model.Messages(backend.AskTurn)[1].Pictures, 1, "a picture that may have been refused is sent again")

	rep, err := r.run(t.Context(), &backendtest.Model{}, tester.Options{})
	require.ErrorContains(t, err, "3 turns in a row")
	assert.Equal(t, 3, rep.Calls)
}

func TestASessionThatDoesNotBeginLeavesNothing(t *testing.T) {
	r := newRig(t)
	for _, opts := range []tester.Options{{Turns: -1}, {Turns: 1001}, {MaxCalls: 4}, {From: tester.Moment{Session: 7}}} {
		_, err := r.run(t.Context(), &backendtest.Model{}, opts)
		require.ErrorIs(t, err, tester.ErrOptions)
	}
	rep := r.play(turns(), tester.Options{OnEvent: func(tester.Event) {
		_, err := tester.New(r.game, &backendtest.Model{}, r.sessions, tester.Options{}).Run(t.Context())
		require.ErrorIs(t, err, store.ErrBusy)
	}})
	assert.Equal(t, 1, rep.Session)
}

// fullDisk refuses to put the files that full names.
type fullDisk struct {
	store.SessionStore
	store.Recorder
	full string
}

func (d fullDisk) Begin(ctx context.Context) (store.Recorder, error) {
	var err error
	d.Recorder, err = d.SessionStore.Begin(ctx)
	return d, err
}

func (d fullDisk) Put(ctx context.Context, name string, data []byte) error {
	if name == d.full {
		return syscall.ENOSPC
	}
	return d.Recorder.Put(ctx, name, data)
}

func TestAFileThatCannotBeSavedEndsTheSession(t *testing.T) {
	r := newRig(t)
	r.play(turns(), tester.Options{})
	memory, sessions := r.memory(), r.sessions
	script := with(turns("WAIT", "WAIT"), backendtest.Script{backend.AskSaw: {"SAW 1: kept\nSAW 2: lost"}, backend.AskMemory: {"- other"}})

	r.sessions = fullDisk{SessionStore: sessions, full: store.FrameFile(2)}
	rep, err := r.run(t.Context(), &backendtest.Model{Script: script}, tester.Options{})
	require.ErrorIs(t, err, syscall.ENOSPC)
	assert.Equal(t, 1, rep.Frames)
	assert.Len(t, rep.Observations, 1)

	r.sessions = fullDisk{SessionStore: sessions, full: store.MemoryBeforeFile}
	_, err = r.run(t.Context(), &backendtest.Model{Script: script}, tester.Options{})
	require.ErrorIs(t, err, syscall.ENOSPC)
	assert.Equal(t, memory, r.memory(), "nothing is replaced without its copy")
}
