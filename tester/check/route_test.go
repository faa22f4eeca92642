package check_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/route"
)

// keep plays the steps on the game, after the setup if there is one, and keeps that as a route.
func keep(t *testing.T, game adapter.GameAdapter, name, arrival string, opts route.Options, list ...check.Step) {
	t.Helper()
	run, err := adapter.Record(t.Context(), game, adapter.OpenOptions{Seed: 7})
	require.NoError(t, err)
	if opts.Setup != nil {
		require.NoError(t, run.Setup(t.Context(), opts.Setup))
	}
	require.NoError(t, check.Setup(list, check.Options{})(t.Context(), run))
	require.NoError(t, run.Close())
	_, err = route.Keep(t.Context(), game, name, run.Tape(), route.KeepOptions{Options: opts, Until: arrival})
	require.NoError(t, err)
}

var toCoin = check.Route{Name: "coin"}

func TestARouteStep(t *testing.T) {
	project := t.TempDir()
	keep(t, &adaptertest.Fake{}, "coin", "stat:coins>=1", route.Options{Project: project}, getCoin)
	keep(t, &adaptertest.Fake{}, "placed", "stat:coins>=1", route.Options{Project: project}, check.Enter{State: "start"}, getCoin)
	var fake adapter.GameAdapter = &adaptertest.Fake{}
	noCoins := reporting(func(_ adapter.Step, obs *adapter.Observation) {
		if obs.Stats != nil {
			obs.Stats["coins"] = 0
		}
	})
	throwing := reporting(func(_ adapter.Step, obs *adapter.Observation) {
		if obs.Stats["coins"] > 0 {
			obs.Stats["coins"], obs.Incidents = 0, []adapter.Incident{{Kind: adapter.IncidentError, Text: "no purse"}}
		}
	})
	// Only the check itself asks for sounds, so only its own replay goes astray.
	unsteady := reporting(func(s adapter.Step, obs *adapter.Observation) {
		if s.Senses.Has(adapter.SenseSounds|adapter.SenseStats) && !s.Senses.Has(adapter.SenseEntities) {
			obs.Stats["coins"] = 0
		}
	})
	for name, tc := range map[string]struct {
		game  adapter.GameAdapter
		steps steps
		cause check.Cause
		says  string
	}{
		"alone, it earns a pass": {fake, steps{toCoin}, "", ""},
		"the check goes on":      {fake, steps{toCoin, see("Coins: 1"), check.Expect{Sound: "coin"}, left}, "", ""},
		"and may then fail":      {fake, steps{toCoin, see("Coins: 2")}, check.CauseGame, `which read: "Coins: 1`},
		"placed":                 {fake, steps{check.Route{Name: "placed"}}, "", "rests on a placement"},
		"lost":                   {noCoins, steps{toCoin}, check.CauseGame, "step 1 (route coin): the route coin: neither its inputs nor"},
		"lost to an error":       {throwing, steps{toCoin}, check.CauseGame, "no purse"},
		"unknown":                {fake, steps{check.Route{Name: "boss"}}, check.CauseTest, "boss"},
		"it does not repeat":     {unsteady, steps{toCoin, check.Expect{Sound: "coin"}}, check.CauseTest, "does not repeat"},
	} {
		report := runChecks(t, tc.game, check.Options{Project: project, Routes: route.Options{RepairTries: 40}},
			check.Check{Steps: steps{summit, see("Name")}}, check.Check{Steps: tc.steps}, check.Check{Fresh: true, Steps: steps{coins}})
		assert.Equal(t, tc.cause, report.Cause, "%s\n%s", name, report.Text())
		assert.Contains(t, report.Text(), tc.says, name)
		assert.Equal(t, passed, report.Checks[2].Result, name)
		if name != "placed" {
			assert.NotContains(t, report.Text(), "placement", name)
		}
	}
}

func TestARepairIsInTheReport(t *testing.T) {
	// The game is won by going up through a door, which is at x or to the left of it.
	doorAt := func(x float64) adapter.GameAdapter {
		return reporting(func(_ adapter.Step, obs *adapter.Observation) {
			if obs.Stats != nil && obs.Stats["x"] <= x && obs.Stats["y"] <= 40 {
				obs.Stats["coins"] = 99
			}
		})
	}
	opts := check.Options{Project: t.TempDir(), Routes: route.Options{RepairTries: 300}}
	keep(t, doorAt(28), "door", "stat:coins>=99", route.Options{Project: opts.Project},
		check.Hold{Inputs: []string{"left"}, For: 200 * time.Millisecond}, check.Hold{Inputs: []string{"lift+"}})
	stored := read(t, opts.Project, "playwitness/routes/door.json")

	list := steps{check.Route{Name: "door"}, check.Expect{Stat: "coins", Equals: new(99.0)}}
	assert.Empty(t, runOn(t, doorAt(28), opts, list...).Checks[0].Notes)
	report := runOn(t, doorAt(25), opts, list...)
	assert.Equal(t, check.Pass, report.Verdict, report.Text())
	assert.Contains(t, report.Text(), "was repaired for this run")
	assert.Equal(t, check.CauseTest, runOn(t, doorAt(25), opts, append(list, see("Done"))...).Cause, "the repair may be why")
	assert.Equal(t, stored, read(t, opts.Project, "playwitness/routes/door.json"))
}

func TestWhatTheSetupTypedBeforeARouteIsNotSaved(t *testing.T) {
	routes := route.Options{Project: t.TempDir(), Setup: func(ctx context.Context, game adapter.Game) error {
		_, err := game.Step(ctx, adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputText, Text: "hunter22"}}, Ticks: 1})
		return err
	}}
	keep(t, &adaptertest.Fake{}, "coin", "stat:coins>=1", routes, getCoin)
	report := runFake(t, check.Options{Project: routes.Project, Routes: routes}, toCoin, see("Name: hunter22"))
	require.Equal(t, check.Pass, report.Verdict, report.Text())
	assert.Equal(t, "[setup]", tapeIn(t, routes.Project, report.Folder).Steps[0].Inputs[0].Text)
}

func TestStorageFromARoute(t *testing.T) {
	opts := check.Options{Project: t.TempDir()}
	keep(t, &adaptertest.Fake{}, "coin", "stat:coins>=1", route.Options{Project: opts.Project}, getCoin)
	keep(t, &adaptertest.Fake{}, "walk", "stat:x<=30", route.Options{Project: opts.Project}, check.Hold{Inputs: []string{"left"}})
	report := runChecks(t, &adaptertest.Fake{}, opts,
		check.Check{StorageFrom: "coin", Steps: steps{see("Coins: 1"), check.Expect{Stat: "x", Equals: new(40.0)}}},
		check.Check{StorageFrom: "coin", Storage: map[string]string{"coins": "5"}, Steps: steps{see("Coins: 5")}},
		check.Check{StorageFrom: "walk", Steps: steps{coins}})
	assert.Equal(t, []check.Result{passed, passed, failed}, results(report), report.Text())
	assert.Equal(t, check.CauseTest, report.Cause)
	assert.Contains(t, report.Text(), "storage_from walk: the route left nothing in storage")
	assert.Empty(t, report.Checks[2].Notes)
}
