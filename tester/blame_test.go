package tester_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
)

func TestARetryIsComparedWithTheBuildBeforeTheChange(t *testing.T) {
	for name, interrupt := range map[string]func(*tester.Session, backend.Message) error{
		"stopped at once": func(s *tester.Session, _ backend.Message) error { s.Stop(); return nil },
		"failed late": func(_ *tester.Session, m backend.Message) error {
			if m.Kind == backend.AskPlan {
				return &backend.Error{Kind: backend.ErrorQuota, Text: "no credit"}
			}
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.play(turns("HOLD: right"), tester.Options{})
			r.game = redBuild()
			var session *tester.Session
			model := answering(turns("HOLD: right"), func(m backend.Message, _ int) (backend.Reply, error) {
				return backend.Reply{}, interrupt(session, m)
			})
			session = tester.New(r.game, model, r.sessions, tester.Options{Change: "it is red"})
			broken, _ := session.Run(t.Context())
			require.NotEmpty(t, broken.Observations)

			rep := r.play(turns(), tester.Options{})
			assert.Equal(t, 1, rep.Baseline)
			assert.Equal(t, []int{1, 2}, rep.Comparison.Differing)
			assert.Contains(t, r.briefing(), "it is red")

			rep = r.play(turns(), tester.Options{})
			assert.Equal(t, 3, rep.Baseline)
			assert.Empty(t, rep.Changes, "session 3 has judged it")
		})
	}
}

func TestWhatHindersTheGameIsToldAndExcusesIt(t *testing.T) {
	r := newRig(t)
	r.game.OnStep = func(_ context.Context, _ int, s adapter.Step, obs *adapter.Observation) error {
		for i := range 20 {
			obs.Incidents = append(obs.Incidents, adapter.Incident{Kind: adapter.IncidentBlocked, Text: fmt.Sprint("advert ", i)})
		}
		obs.Incidents = append(obs.Incidents, adapter.Incident{Kind: adapter.IncidentUncontrolled, Text: "a video", Hinders: true})
		if len(s.Inputs) > 0 {
			return &adapter.Fault{Kind: adapter.FaultHang}
		}
		return nil
	}
	script := with(turns("WAIT", "TAP: wave"), backendtest.Script{backend.AskPlan: {"BUG 1: the intro never ends"}})
	rep, err := r.run(t.Context(), &backendtest.Model{Script: script}, tester.Options{})
	require.Error(t, err)
	assert.NotErrorAs(t, err, new(*adapter.Fault))
	assert.Equal(t, store.CauseTool, rep.Failure.Cause)
	assert.Contains(t, rep.Failure.Text, "a video")
	assert.Contains(t, r.prompt(backend.AskTurn, 0), "keeps real time: a video. The game may not work here")
	assert.NotContains(t, r.prompt(backend.AskTurn, 1), "a video", "it is told once")
	assert.Contains(t, rep.Plan[0].Caveat, "a video")
}

func TestAFloodOfOtherErrorsNeverHidesTheGamesOwn(t *testing.T) {
	r := newRig(t)
	r.on("wave", func(_ int, _ adapter.Input, obs *adapter.Observation) error {
		for i := range 100 {
			obs.Incidents = append(obs.Incidents,
				adapter.Incident{Kind: adapter.IncidentError, Text: fmt.Sprint("advert ", i), Foreign: true},
				adapter.Incident{Kind: adapter.IncidentConsole, Text: fmt.Sprint("slow frame ", i)})
		}
		obs.Incidents = append(obs.Incidents,
			adapter.Incident{Kind: adapter.IncidentError, Text: "hand is null"},
			adapter.Incident{Kind: adapter.IncidentConsole, Text: "NullReferenceException: no hand"})
		return nil
	})
	rep := r.play(turns("TAP: wave"), tester.Options{})
	assert.Contains(t, rep.Text(), "uncaught error: hand is null")
	assert.Contains(t, rep.Text(), "logged error: NullReferenceException: no hand")
	assert.Equal(t, []string{"hand is null", "NullReferenceException: no hand"}, rep.Repeat.Errors)
}

// brokenCapabilities panics when it is asked what it offers.
type brokenCapabilities struct {
	adapter.GameAdapter
	adapter.Game
	closed *bool
}

func (b brokenCapabilities) Open(context.Context, adapter.OpenOptions) (adapter.Game, error) {
	return b, nil
}
func (brokenCapabilities) Capabilities() adapter.Capabilities { panic("no table") }
func (b brokenCapabilities) Close() error                     { *b.closed = true; return nil }

func TestAPanicInCapabilitiesIsTheToolsErrorAndClosesTheRun(t *testing.T) {
	r := newRig(t)
	game := brokenCapabilities{GameAdapter: r.game, closed: new(bool)}
	rep, err := tester.New(game, &backendtest.Model{Script: turns()}, r.sessions, tester.Options{}).Run(t.Context())
	require.ErrorContains(t, err, "no table")
	assert.Equal(t, store.CauseTool, rep.Failure.Cause)
	assert.True(t, *game.closed)
}

type stale struct{ adapter.GameAdapter }

func (stale) Traits() adapter.Traits { return adapter.Traits{Warning: "dist is older than src"} }

func TestTheAdaptersWarningIsInTheReport(t *testing.T) {
	r := newRig(t)
	assert.Equal(t, []string{"dist is older than src"}, r.playOn(stale{r.game}, turns(), tester.Options{}).Warnings)
}
