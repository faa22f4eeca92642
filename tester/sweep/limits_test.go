package sweep_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep"
)

// What a sweep says where it meets its limits: it claims no more than it showed, and says what it left out.

func (w *world) post() {
	w.incidents = append(w.incidents, adapter.Incident{Kind: adapter.IncidentServerWrite, Text: "POST /score"})
}

func skipped(r *sweep.Report, kind sweep.Kind) (reason string) {
	for _, s := range r.Skipped {
		if s.Check == kind {
			reason = s.Reason
		}
	}
	return reason
}

func TestMissingImagesHideNoMissingScript(t *testing.T) {
	t.Parallel()
	r := swept(t, &toy{rule: func(w *world) {
		for i := 0; i < 300 && w.tick == 1; i++ {
			w.incidents = append(w.incidents, adapter.Incident{Kind: adapter.IncidentFailedLoad, Source: fmt.Sprint(i, ".png"), Resource: adapter.ResourceImage})
		}
		if w.tick == second {
			w.incidents = []adapter.Incident{{Kind: adapter.IncidentFailedLoad, Source: "boss.js", Resource: adapter.ResourceScript}}
		}
	}}, brief("idle"))
	assert.True(t, r.Failed(sweep.Critical))
	assert.Len(t, r.Findings, 11)
	assert.Equal(t, []sweep.Kind{sweep.LoadFailure}, r.Overflow)
}

func TestWhatIsNotConfirmedTakesNoFindingsPlace(t *testing.T) {
	t.Parallel()
	const firstBotsRun = 2
	r := swept(t, &toy{single: true, rule: func(w *world) {
		if w.run == firstBotsRun && w.tick <= 10 {
			w.throw(string(rune('a' + w.tick)))
		}
		throwsAtTheEnd(w)
	}}, brief())
	only(t, r, sweep.Crash)
	assert.Len(t, r.Unconfirmed, 10)
	assert.Empty(t, r.Overflow)
}

func TestAnErrorDuringTheSetupIsFound(t *testing.T) {
	t.Parallel()
	game, opts := &toy{rule: func(w *world) {
		if w.pressed["password"] {
			w.throw("no such user")
		}
	}}, brief()
	opts.Setup = func(ctx context.Context, g adapter.Game) error {
		_, err := g.Step(ctx, adapter.Step{Ticks: 1, Inputs: []adapter.Input{{Kind: adapter.InputKey, Name: "password", Down: true}}})
		return err
	}
	f := only(t, swept(t, game, opts), sweep.Crash)
	assert.Equal(t, sweep.StillThere, verified(t, game, f).Status)
	assert.Equal(t, sweep.Gone, verified(t, &toy{}, f).Status)
}

func TestAPanicInACallbackLeavesAReport(t *testing.T) {
	t.Parallel()
	opts := brief()
	opts.Progress = func(string) { panic("no terminal") }
	assert.Contains(t, fmt.Sprint(swept(t, &toy{}, opts).Notes), "no terminal")

	game := &toy{single: true, rule: (*world).post}
	opts = brief()
	opts.Setup = func(ctx context.Context, g adapter.Game) error {
		if game.runs.Load() > 2 {
			panic("not for a twin")
		}
		_, err := g.Step(ctx, adapter.Step{Ticks: 1})
		return err
	}
	_, err := sweep.Run(t.Context(), game, opts)
	require.ErrorContains(t, err, "panicked: not for a twin")
}

func TestASuspicionThatCannotBeTestedIsNotRefuted(t *testing.T) {
	t.Parallel()
	posting := func(rule func(*world)) *toy {
		return &toy{rule: func(w *world) {
			rule(w)
			if w.x == 20 {
				w.post()
			}
		}}
	}
	r := swept(t, posting(func(w *world) { w.dark = w.dark || w.x == 40 }), brief())
	assert.Equal(t, sweep.Inconclusive, r.Outcome)
	require.Equal(t, []sweep.Kind{sweep.BlankScreen}, kinds(r.Unconfirmed))
	assert.NotEmpty(t, r.Unconfirmed[0].PNG)
	assert.Contains(t, skipped(r, sweep.BlankScreen), "wrote to a server")

	r = swept(t, posting(func(w *world) { w.dark = w.tick > second/2 && w.tick < 2*second }), brief())
	assert.Equal(t, sweep.Clean, r.Outcome, "the bot itself saw the fade end")

	for want, game := range map[string]*toy{
		"wrote to a server": posting(freezesAt40),
		"lost input":        {rule: func(w *world) { freezesAt40(w); w.deaf = w.frozen }},
	} {
		r = swept(t, game, brief())
		assert.Equal(t, []sweep.Kind{sweep.SoftLock}, kinds(r.Unconfirmed), want)
		assert.Contains(t, skipped(r, sweep.SoftLock), want)
	}
	assert.Contains(t, skipped(swept(t, &toy{realTime: true}, brief()), sweep.SoftLock), "own clock")
}

func TestASoftLockBehindATitleScreen(t *testing.T) {
	t.Parallel()
	behind := func(starts func(*world) bool) *sweep.Report {
		name := adapter.Element{Ref: "name", Role: "textbox", Interactive: true, Reachable: true}
		return swept(t, &toy{elements: []adapter.Element{name}, rule: func(w *world) {
			if w.mark == 0 && starts(w) {
				w.mark = 1
			}
			w.frozen = w.mark == 0 || w.x == 40
		}}, sweep.Options{Bots: []string{"mash"}})
	}
	only(t, behind(func(w *world) bool {
		_, filled := w.held["name"]
		return filled
	}), sweep.SoftLock)

	r := behind(func(w *world) bool { return w.held["left"] && w.held["right"] })
	assert.Empty(t, r.Findings, "a probe that cannot start the game shows nothing by failing later")
	assert.Contains(t, skipped(r, sweep.SoftLock), "first screen")
}

// stalling is a toy in which a step takes as long as wait says.
type stalling struct {
	*toy
	wait func(*world) time.Duration
}

func (s stalling) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	run, err := s.toy.Open(ctx, opts)
	return stallingRun{run.(*toyRun), s.wait}, err
}

type stallingRun struct {
	*toyRun
	wait func(*world) time.Duration
}

func (r stallingRun) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	select {
	case <-time.After(r.wait(&r.world)):
	case <-ctx.Done():
	}
	return r.toyRun.Step(ctx, s)
}

func TestASlowStepIsNoHang(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		game := stalling{&toy{single: true, rule: func(w *world) {
			if w.seed == 0 && w.x == 40 {
				w.err = &adapter.Fault{Kind: adapter.FaultHang, Text: "no frame"}
			}
			if w.seed == 1 {
				w.scene = "upload"
				w.post()
			}
		}}, func(w *world) time.Duration {
			if w.seed == 1 && w.tick == second {
				return 3 * time.Second
			}
			return 0
		}}
		r := swept(t, game, sweep.Options{Seeds: 2, Bots: []string{"mash"}})
		assert.Equal(t, "line", only(t, r, sweep.Hang).Place)
		assert.Equal(t, 1, r.Coverage.CutRuns)
	})
}

func TestASightingWhoseReplaysTimeOutIsNeitherClaimedNorClean(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		slow := false
		game := stalling{&toy{single: true, rule: throwsAtTheEnd}, func(w *world) time.Duration {
			if slow && w.x > 30 {
				return 24 * time.Hour
			}
			return 0
		}}
		opts := brief()
		opts.Progress = func(string) { slow = true }
		r := swept(t, game, opts)
		assert.Equal(t, sweep.Inconclusive, r.Outcome)
		assert.Empty(t, r.Findings)
		assert.Equal(t, []sweep.Kind{sweep.Crash}, kinds(r.Unconfirmed))
	})
}

// picky is a toy that does not load on one seed.
type picky struct{ *toy }

func (p picky) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if opts.Seed == 1 {
		return nil, &adapter.Fault{Kind: adapter.FaultLoad, Text: "no room for the exit"}
	}
	return p.toy.Open(ctx, opts)
}

func TestALoadFailureOnOneSeedIsFound(t *testing.T) {
	t.Parallel()
	r := swept(t, picky{&toy{single: true}}, sweep.Options{Bots: []string{"mash"}})
	assert.EqualValues(t, 1, only(t, r, sweep.LoadFailure).Seed)
	assert.Equal(t, 3, r.Coverage.Runs)
}

func TestACheckWhoseProfileMissesTheGameIsSkipped(t *testing.T) {
	t.Parallel()
	opts := brief()
	opts.Profile = sweep.Profile{
		Message:   "no such label",
		Uses:      []sweep.Use{{Action: "drnk", Spends: "potions", Restores: "hp"}},
		Purchases: []sweep.Purchase{{Action: "by", Gives: "potions", Pays: "gold", Price: 5}},
	}
	r := swept(t, dungeonWith(), opts)
	assert.Contains(t, skipped(r, sweep.WastedResource), "action")
	assert.Contains(t, skipped(r, sweep.UnpaidPurchase), "action")
	assert.Contains(t, skipped(r, sweep.HarmlessDamage), "message")
}
