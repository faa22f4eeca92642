package tester_test

import (
	"context"
	"errors"
	"regexp"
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

func TestStopEndsALongTurn(t *testing.T) {
	for _, reply := range []string{"HOLD: right for 120s", "HOLD: right until \"never\" for 100s\nTHEN TAP: wave\nTHEN DONE"} {
		t.Run(reply, func(t *testing.T) {
			r := newRig(t)
			r.model = &backendtest.Model{Script: turns(reply)}
			session := tester.New(r.game, r.model, r.sessions, tester.Options{})
			r.on("right", func(int, adapter.Input, *adapter.Observation) error { session.Stop(); return nil })
			rep, err := session.Run(t.Context())
			require.NoError(t, err)
			assert.Equal(t, store.EndedUser, rep.Stopped)
			assert.LessOrEqual(t, rep.Turns[0].Seconds, 10.0)
			assert.NotContains(t, rep.Turns[0].Played, "wave")
			assert.NotContains(t, r.prompt(backend.AskSaw, 0), "ran out")
		})
	}
}

// blinking is a game whose nth picture cannot be taken.
type blinking struct {
	adapter.GameAdapter
	adapter.Game
	nth int
}

func (b *blinking) Open(ctx context.Context, opts adapter.OpenOptions) (_ adapter.Game, err error) {
	b.Game, err = b.GameAdapter.Open(ctx, opts)
	return b, err
}

func (b *blinking) Picture(ctx context.Context) ([]byte, error) {
	b.nth--
	if b.nth == 0 {
		return nil, errors.New("the camera blinked")
	}
	return b.Game.Picture(ctx)
}

func TestAnArrivalWhosePictureFailedCitesNoOtherAndKeepsItsCaveat(t *testing.T) {
	for name, after := range map[string]string{"it plays on": "REWIND: 1", "it ends there": "DONE"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			game := &blinking{GameAdapter: r.game}
			r.on("summit", func(int, adapter.Input, *adapter.Observation) error { game.nth = 1; return nil })
			rep := r.playOn(game, turns("ENTER: summit", after), tester.Options{Until: "scene:summit", MeasureFor: -1})
			assert.Equal(t, store.Goal{Until: "scene:summit", Measured: true, Reached: true}, *rep.Goal)
			assert.Regexp(t, `Reached\.\W*`+regexp.QuoteMeta(honesty.PlacedCaveat), rep.Text())
		})
	}
}

func TestAnArrivalByPlacementKeepsItsCaveatIfTheTurnThenFails(t *testing.T) {
	r := newRig(t)
	game := &blinking{GameAdapter: r.game}
	r.on("summit", func(int, adapter.Input, *adapter.Observation) error { game.nth = 1; return nil })
	model := &backendtest.Model{Script: turns("ENTER: summit\nTHEN WAIT")}
	rep, err := tester.New(game, model, r.sessions, tester.Options{Until: "scene:summit"}).Run(t.Context())
	require.ErrorContains(t, err, "blinked")
	assert.Regexp(t, `Reached\.\W*`+regexp.QuoteMeta(honesty.PlacedCaveat), rep.Text())
}

func TestARewindThatNeverGotBackIsNotSaidToHaveBeenPlayed(t *testing.T) {
	r := newRig(t)
	r.game.OnStep = func(_ context.Context, run int, _ adapter.Step, _ *adapter.Observation) error {
		if run > 1 {
			return errors.New("the browser went away")
		}
		return nil
	}
	rep, err := r.run(t.Context(), &backendtest.Model{Script: turns("HOLD: right", "REWIND: 1\nTHEN TAP: left")}, tester.Options{})
	require.ErrorContains(t, err, "go back to picture 1")
	assert.Equal(t, store.CauseTool, rep.Failure.Cause)
	assert.Empty(t, rep.Rewinds)
	assert.Equal(t, "nothing", rep.Turns[1].Played)
	inputs, _ := r.way(tester.Moment{Session: 1})
	assert.Equal(t, []string{"press right"}, inputs, "the tape is whole")
}

func TestAGoalThatWasOnceFalseIsStillMeasuredAfterARewind(t *testing.T) {
	r := newRig(t)
	rep := r.play(turns("HOLD: right", "REWIND: 1"), tester.Options{Until: "stat:x<45"})
	assert.Equal(t, store.Goal{Until: "stat:x<45", Measured: true}, *rep.Goal)
}

func TestTheSoundsOnTheWayToFromAreNoPartOfTheFirstTurn(t *testing.T) {
	r := newRig(t)
	r.play(turns("HOLD: right for 2s"), tester.Options{})
	require.Contains(t, r.prompt(backend.AskTurn, 1), `"coin"`)
	r.play(turns("WAIT"), tester.Options{From: tester.Moment{Session: 1}})
	assert.NotContains(t, r.prompt(backend.AskTurn, 1), `"coin"`)
}
