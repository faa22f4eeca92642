package check_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/internal/clip"
	"github.com/playwitness/playwitness/tester/route"
)

func TestAFailedCheckHasAClip(t *testing.T) {
	opts := check.Options{Project: t.TempDir(), Clips: true, Timeout: 200 * time.Millisecond, Vars: map[string]string{"token": "hunter2"}}
	setup := check.Setup(steps{check.Tap{Inputs: []string{"wave"}}}, check.Options{})
	opts.Routes = route.Options{Project: opts.Project, Setup: setup}
	keep(t, &adaptertest.Fake{}, "coin", "stat:coins>=1", opts.Routes, getCoin)
	report, err := check.Run(t.Context(), &adaptertest.Fake{}, []check.Check{
		{Steps: steps{see("Coins")}},
		{Steps: steps{toCoin, see("Coins: 2")}},
		{Fresh: true, Steps: steps{left, check.Type{Text: "${token}"}, see("Welcome")}},
	}, opts)
	require.NoError(t, err)

	passed, afterSetup, secret := report.Checks[0], report.Checks[1], report.Checks[2]
	assert.Empty(t, passed.Clip+passed.ClipNote)
	assert.Empty(t, afterSetup.ClipNote)
	captions := clip.Captions([]byte(read(t, opts.Project, afterSetup.Clip)))
	assert.Contains(t, captions, "0.1 s: right")
	assert.NotRegexp(t, "wave", captions)
	assert.Contains(t, secret.ClipNote, "while the game shows a secret")
	assert.Contains(t, report.Text(), "Clip: "+secret.Clip)
}

func TestAClipDoesNotWriteToAServerAgain(t *testing.T) {
	runs := 0
	game := &adaptertest.Fake{OnStep: func(_ context.Context, run int, _ adapter.Step, obs *adapter.Observation) error {
		runs, obs.Incidents = run, []adapter.Incident{{Kind: adapter.IncidentServerWrite}}
		return nil
	}}
	report, err := check.Run(t.Context(), game, []check.Check{{Steps: steps{see("Welcome")}}}, check.Options{Project: t.TempDir(), Clips: true, Timeout: time.Millisecond})
	require.NoError(t, err)
	assert.Equal(t, 1, runs)
	assert.Contains(t, report.Checks[0].ClipNote, "server_writes")
}

func TestChecksAtALostRouteShareItsSearchAndHaveItsClip(t *testing.T) {
	opts := check.Options{Project: t.TempDir(), Routes: route.Options{RepairTries: 10}}
	keep(t, &adaptertest.Fake{}, "coin", "stat:coins>=1", route.Options{Project: opts.Project}, getCoin)
	var forOne, forAll atomic.Int64
	noCoins := func(count *atomic.Int64) adapter.GameAdapter {
		return reporting(func(_ adapter.Step, obs *adapter.Observation) {
			count.Add(1)
			if obs.Stats != nil {
				obs.Stats["coins"] = 0
			}
		})
	}
	checks := []check.Check{{Steps: steps{toCoin}}, {Steps: steps{check.Route{Name: "Coin"}}}, {StorageFrom: "coin", Steps: steps{coins}}}
	runChecks(t, noCoins(&forOne), opts, checks[0])
	runChecks(t, noCoins(&forAll), opts, checks...)
	assert.Equal(t, forOne.Load(), forAll.Load())

	opts.Clips = true
	for _, c := range runChecks(t, noCoins(&forAll), opts, checks...).Checks {
		require.Equal(t, failed, c.Result)
		assert.Regexp(t, "right", clip.Captions([]byte(read(t, opts.Project, c.Clip))))
	}
}
