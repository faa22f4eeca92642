package check_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/tester/check"
)

const passed, failed, skipped = check.Passed, check.Failed, check.Skipped

func runChecks(t *testing.T, game adapter.GameAdapter, opts check.Options, checks ...check.Check) *check.Report {
	t.Helper()
	opts.Timeout = 300 * time.Millisecond
	report, err := check.Run(t.Context(), game, checks, opts)
	require.NoError(t, err)
	return report
}

// altered is a game whose runs offer other things than the one that it wraps.
type altered struct {
	adapter.GameAdapter
	alter func(*adapter.Capabilities)
}

type alteredRun struct {
	adapter.Game
	caps adapter.Capabilities
}

func (a altered) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	game, err := a.GameAdapter.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	caps := game.Capabilities()
	a.alter(&caps)
	return alteredRun{game, caps}, nil
}

func (r alteredRun) Capabilities() adapter.Capabilities { return r.caps }

func lacking(senses adapter.Sense) adapter.GameAdapter {
	return altered{&adaptertest.Fake{}, func(c *adapter.Capabilities) { c.Senses &^= senses }}
}

func tapeIn(t *testing.T, path ...string) *adapter.Tape {
	t.Helper()
	tape, err := adapter.ReadTape(strings.NewReader(read(t, append(path, "tape.json")...)))
	require.NoError(t, err)
	return tape
}

var summit = check.Enter{State: "summit"}

func TestAFreshCheckRunsWhateverCameBefore(t *testing.T) {
	for name, breakFirstRun := range map[string]func(*adapter.Observation) error{
		"a failed step": func(*adapter.Observation) error { return nil },
		"an error":      func(obs *adapter.Observation) error { obs.Incidents = []adapter.Incident{typeError}; return nil },
		"a hang":        func(*adapter.Observation) error { return &adapter.Fault{Kind: adapter.FaultHang} },
	} {
		game := &adaptertest.Fake{OnStep: func(_ context.Context, run int, _ adapter.Step, obs *adapter.Observation) error {
			if run > 1 {
				return nil
			}
			return breakFirstRun(obs)
		}}
		report := runChecks(t, game, check.Options{},
			check.Check{Steps: steps{summit, see("Done"), left}},
			check.Check{Steps: steps{coins}},
			check.Check{Fresh: true, Steps: steps{check.Expect{Scene: "start"}, check.ExpectCleanConsole{}, summit}},
			check.Check{Steps: steps{check.Expect{Scene: "summit"}}})
		assert.Equal(t, []check.Result{skipped, passed, passed}, results(report)[1:], name)
		assert.Equal(t, check.CauseGame, report.Cause, name)
	}
}

func TestOneVisitsDoubtsDoNotExcuseAnother(t *testing.T) {
	noGPU := adapter.Incident{Kind: adapter.IncidentEmulated, Text: "no WebGPU", Hinders: true}
	report := runChecks(t, having([]adapter.Incident{noGPU}), check.Options{},
		check.Check{Steps: steps{left, see("Done")}}, check.Check{Fresh: true, Steps: steps{see("Done")}})
	require.Len(t, report.Findings, 2)
	assert.Equal(t, check.CauseTest, report.Findings[0].Cause)
	assert.Equal(t, check.CauseGame, report.Findings[1].Cause)
}

func TestEachVisitHasToEarnItsPass(t *testing.T) {
	report := runChecks(t, &adaptertest.Fake{}, check.Options{},
		check.Check{Steps: steps{coins}}, check.Check{Name: "idle", Fresh: true, Steps: steps{check.Tap{Inputs: []string{"wave"}}, gone("Game over")}})
	assert.Equal(t, check.CauseTest, report.Cause)
	assert.Contains(t, report.Text(), `"idle" expects only that things are absent`)
}

func TestEachVisitKeepsItsOwnTape(t *testing.T) {
	project := t.TempDir()
	report := runChecks(t, &adaptertest.Fake{}, check.Options{Project: project, Vars: map[string]string{"n": "7"}},
		check.Check{Steps: steps{summit, coins}},
		check.Check{Storage: map[string]string{"coins": "${n}", "auth_token": "abcdef"}, Steps: steps{left, see("Coins: 7")}})
	assert.Equal(t, check.Pass, report.Verdict, report.Text())
	assert.Equal(t, adapter.InputEnter, tapeIn(t, project, report.Folder).Steps[0].Inputs[0].Kind)
	second := tapeIn(t, project, report.Folder, "visit-2")
	assert.Equal(t, "left", second.Steps[0].Inputs[0].Name)
	assert.Equal(t, map[string]string{"coins": "${n}", "auth_token": "[secret]"}, second.Open.Storage.Local)
	assert.Equal(t, report.Folder+"/visit-2/frames/0002.png", report.Checks[1].Steps[0].Picture)
	assert.NotEmpty(t, read(t, project, report.Checks[1].Steps[0].Picture))
}

func TestAStartThatFailsIsTheFreshChecks(t *testing.T) {
	oldSave := check.Check{Name: "old save", Storage: map[string]string{"coins": "3"}, Steps: steps{see("Coins")}}
	later := check.Check{Fresh: true, Steps: steps{coins}}
	throwing := &adaptertest.Fake{OnStep: func(_ context.Context, run int, _ adapter.Step, obs *adapter.Observation) error {
		if run == 1 {
			obs.Incidents = []adapter.Incident{typeError}
		}
		return nil
	}}
	for cause, game := range map[check.Cause]adapter.GameAdapter{check.CauseGame: throwing, check.CauseTest: lacking(adapter.SenseStorage)} {
		report := runChecks(t, game, check.Options{}, oldSave, later)
		assert.Equal(t, []check.Result{failed, passed}, results(report))
		assert.Equal(t, cause, report.Cause)
		require.Len(t, report.Findings, 1)
		assert.Equal(t, "old save", report.Findings[0].Check)
	}
}

type unopenable struct {
	adapter.GameAdapter
	tries *int
}

func (u unopenable) Open(context.Context, adapter.OpenOptions) (adapter.Game, error) {
	*u.tries++
	return nil, errors.New("no browser")
}

func TestTheToolsFailureToOpenEndsTheRun(t *testing.T) {
	game, fresh := unopenable{&adaptertest.Fake{}, new(0)}, check.Check{Fresh: true, Steps: steps{coins}}
	report, err := check.Run(t.Context(), game, []check.Check{fresh, fresh}, check.Options{})
	require.ErrorContains(t, err, "no browser")
	assert.Equal(t, []check.Result{failed, skipped}, results(report))
	assert.Equal(t, check.CauseTest, report.Cause)
	assert.Equal(t, 1, *game.tries)
}

func TestOnly(t *testing.T) {
	checks := []check.Check{
		{Name: "the title", Steps: steps{see("Done")}},
		{Name: "the menu", Steps: steps{see("Menu")}},
		{Name: "the climb", Steps: steps{summit}},
		{Name: "the view", Steps: steps{check.Expect{Scene: "summit"}}},
		{Name: "Ann's start", Fresh: true, Steps: steps{coins}},
	}
	only := func(names ...string) *check.Report {
		return runChecks(t, &adaptertest.Fake{}, check.Options{Only: names}, checks...)
	}
	report := only("ANN’S start")
	assert.Equal(t, []check.Result{passed}, results(report))
	assert.Equal(t, "The chosen checks passed: 1 of 1 check passed. That leaves out 4 checks.", report.Summary)
	assert.Len(t, report.LeftOut, 4)
	assert.Contains(t, junit(t, report), `tests="5" failures="0" errors="0" skipped="4"`)

	assert.Equal(t, check.Pass, only("the view", "the climb").Verdict)
	assert.Equal(t, check.CauseGame, only("the menu").Cause, "nothing that was left out would have moved the game")
	report = only("the view")
	assert.Equal(t, check.CauseTest, report.Cause)
	assert.Contains(t, report.Findings[0].Text, `"the climb" was left out`)

	_, err := check.Run(t.Context(), &adaptertest.Fake{}, checks, check.Options{Only: []string{"view"}})
	require.ErrorIs(t, err, check.ErrChecklist)
	assert.ErrorContains(t, err, `no check is named "view". The checks are "the title"`)
}
