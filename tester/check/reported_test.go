package check_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/tester/check"
)

func holdRight(limit time.Duration, outcome check.Expect) check.Step {
	return check.Hold{Inputs: []string{"right"}, For: limit, Until: &outcome}
}

// reporting is a game whose observations are changed by f.
func reporting(f func(adapter.Step, *adapter.Observation)) *adaptertest.Fake {
	return &adaptertest.Fake{OnStep: func(_ context.Context, _ int, s adapter.Step, obs *adapter.Observation) error {
		f(s, obs)
		return nil
	}}
}

var (
	aCoin   = check.Expect{Stat: "coins", Min: new(1.0)}
	getCoin = holdRight(3*time.Second, aCoin)
)

func TestScenesStatsAndSounds(t *testing.T) {
	var fake adapter.GameAdapter = &adaptertest.Fake{}
	silent := reporting(func(_ adapter.Step, obs *adapter.Observation) { obs.World = adapter.World{} })
	nan := reporting(func(_ adapter.Step, obs *adapter.Observation) { obs.Stats = map[string]float64{"coins": math.NaN()} })
	roaring := reporting(func(s adapter.Step, obs *adapter.Observation) {
		if len(s.Inputs) > 0 && s.Inputs[0].Down {
			obs.Sounds = []adapter.Sound{{Name: "sfx/lion-roar.ogg"}}
		}
	})
	for name, tc := range map[string]struct {
		game  adapter.GameAdapter
		steps steps
		cause check.Cause
		says  string
	}{
		"a scene":                   {fake, steps{summit, check.Expect{Scene: "Summit"}}, "", ""},
		"another scene":             {fake, steps{check.Expect{Scene: "summit"}}, check.CauseGame, `the scene was "start"`},
		"an empty scene":            {silent, steps{check.Expect{Scene: "summit"}}, check.CauseTest, "reports no scene"},
		"no scenes":                 {lacking(adapter.SenseScene), steps{check.Expect{Scene: "start"}}, check.CauseTest, "reports no scene"},
		"a stat on its bounds":      {fake, steps{check.Expect{Stat: "x", Min: new(40.0), Max: new(40.0)}, check.Expect{Stat: "y", Equals: new(60.0)}}, "", ""},
		"a stat below its min":      {fake, steps{check.Expect{Stat: "x", Min: new(41.0), Max: new(2e6)}}, check.CauseGame, "at least 41 and at most 2000000): after 300ms, it was 40"},
		"a stat above its max":      {fake, steps{check.Expect{Stat: "x", Max: new(39.0)}}, check.CauseGame, "it was 40"},
		"a stat that is NaN":        {nan, steps{check.Expect{Stat: "coins", Max: new(0.0)}}, check.CauseGame, "it was NaN"},
		"a missing stat is no zero": {fake, steps{check.Expect{Stat: "deaths", Max: new(0.0)}}, check.CauseTest, `no such stat, only "coins", "x" and "y"`},
		"no stats":                  {lacking(adapter.SenseStats), steps{getCoin}, check.CauseTest, "reports no stats"},
		"a stat that was so before": {fake, steps{left, check.Expect{Stat: "coins", Max: new(0.0)}}, "", "no sign of their effect"},

		"a sound":                     {fake, steps{getCoin, check.Expect{Sound: "coin"}}, "", ""},
		"an earlier input's sound":    {fake, steps{getCoin, left, check.Expect{Sound: "coin"}}, check.CauseGame, "no sound had started"},
		"another sound":               {roaring, steps{left, check.Expect{Sound: "coin"}}, check.CauseGame, `only "sfx/lion-roar.ogg"`},
		"a word of a sound":           {roaring, steps{left, check.Expect{Sound: "roar"}}, "", "matched part of the sound"},
		"letters of a sound":          {roaring, steps{left, check.Expect{Sound: "oar"}}, check.CauseTest, "Write its name in full"},
		"a sound that comes again":    {roaring, steps{left, until(1, check.Expect{Sound: "lion-roar"}, left)}, "", ""},
		"sounds that cannot be heard": {lacking(adapter.SenseSounds), steps{check.Expect{Sound: "coin"}}, check.CauseTest, "cannot tell which sounds"},

		"a hold that ends in time":       {fake, steps{holdRight(time.Hour, check.Expect{Stat: "x", Min: new(50.0)}), check.Wait{For: time.Second}, check.Expect{Stat: "x", Max: new(52.0)}}, "", ""},
		"a hold that runs out":           {fake, steps{holdRight(time.Second, see("Boss"))}, check.CauseGame, `(hold right until the text "Boss"): after 1s`},
		"a hold whose until held before": {fake, steps{holdRight(0, see("Name"))}, check.CauseTest, "already held before the hold began"},
		"a repeat until a stat":          {fake, steps{until(9, check.Expect{Stat: "x", Max: new(34.0)}, left), check.Expect{Stat: "x", Equals: new(34.0)}}, "", ""},
	} {
		report := runChecks(t, tc.game, check.Options{}, check.Check{Steps: tc.steps})
		assert.Equal(t, tc.cause, report.Cause, "%s\n%s", name, report.Text())
		assert.Contains(t, report.Text(), tc.says, name)
	}
}

func TestAHoldThatRunsOutLetsGo(t *testing.T) {
	report := runChecks(t, &adaptertest.Fake{}, check.Options{},
		check.Check{Steps: steps{holdRight(100*time.Millisecond, see("Boss"))}},
		check.Check{Steps: steps{check.Wait{For: time.Second}, check.Expect{Stat: "x", Equals: new(46.0)}}})
	assert.Equal(t, []check.Result{failed, passed}, results(report), report.Text())
}

func TestASetupCanWaitForAStat(t *testing.T) {
	game, err := (&adaptertest.Fake{}).Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	assert.NoError(t, check.Setup(steps{getCoin}, check.Options{})(t.Context(), game))
	for _, step := range (steps{check.Route{Name: "a"}, check.Picture{Name: "a"}}) {
		assert.ErrorIs(t, check.Setup(steps{step}, check.Options{})(t.Context(), game), check.ErrChecklist)
	}
	assert.NoError(t, game.Close())
}
