package check_test

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/tester/check"
)

func saved(t *testing.T, project string) (report map[string]any) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(project, ".test-report.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &report))
	return report
}

var tapLeft = []check.Check{{Name: "left", Steps: steps{check.Tap{Inputs: []string{"left"}}}}, {Name: "clean", Steps: steps{check.ExpectCleanConsole{}}}}

func TestAPassNeverSurvivesTheNextRun(t *testing.T) {
	project := t.TempDir()
	opts := check.Options{Project: project}
	pass := func() {
		runFake(t, opts, check.ExpectCleanConsole{})
		report := saved(t, project)
		assert.Equal(t, "pass", report["verdict"])
		assert.NotContains(t, report, "cause")
		assert.Equal(t, []any{}, report["findings"])
	}

	pass()
	assert.FileExists(t, filepath.Join(project, ".hearth/checks/0001/report.json"))
	crashing := &adaptertest.Fake{OnStep: func(context.Context, int, adapter.Step, *adapter.Observation) error {
		assert.Equal(t, "fail", saved(t, project)["verdict"], "the pass is gone before anything can crash")
		panic("driver")
	}}
	crashed, err := check.Run(t.Context(), crashing, tapLeft, opts)
	require.NoError(t, err)
	assert.Contains(t, crashed.Text(), "panicked: driver")
	assert.Equal(t, "test", saved(t, project)["cause"])

	for says, checks := range map[string][]check.Check{
		"no checks":               nil,
		"no steps":                {{Name: "a"}},
		"step 1 is nil":           {{Steps: steps{nil}}},
		"needs a locator":         {{Steps: steps{check.Click{}}}},
		"${theme} is not defined": {{Steps: steps{see("${theme}")}}},
		"${empty} is empty":       {{Steps: steps{check.ExpectRequests{URL: "/api/", Contains: "${empty}"}}}},
	} {
		pass()
		_, err := check.Run(t.Context(), &adaptertest.Fake{}, checks, check.Options{Project: project, Vars: map[string]string{"empty": ""}})
		require.ErrorIs(t, err, check.ErrChecklist)
		assert.ErrorContains(t, err, says)
		assert.Equal(t, "test", saved(t, project)["cause"])
	}
}

func TestARunThatCannotGoOn(t *testing.T) {
	for cause, stop := range map[check.Cause]error{
		check.CauseGame: &adapter.Fault{Kind: adapter.FaultHang, Text: "no frame"},
		check.CauseTest: errors.New("the browser crashed"),
	} {
		game := &adaptertest.Fake{OnStep: func(_ context.Context, _ int, s adapter.Step, _ *adapter.Observation) error {
			if s.Ticks > 0 {
				return stop
			}
			return nil
		}}
		report, err := check.Run(t.Context(), game, tapLeft, check.Options{})
		require.NoError(t, err)
		assert.Equal(t, cause, report.Cause)
		assert.Equal(t, []check.Result{check.Failed, check.Skipped}, results(report))
		assert.Equal(t, check.Tally{Total: 2}, report.Functional)
	}

	ctx, cancel := context.WithCancel(t.Context())
	report, err := check.Run(ctx, &adaptertest.Fake{}, tapLeft, check.Options{OnCheck: func(check.CheckResult) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, check.CauseTest, report.Cause)
}

func TestJUnit(t *testing.T) {
	type problem struct {
		Message string `xml:"message,attr"`
	}
	type testCase struct {
		Name    string   `xml:"name,attr"`
		Failure *problem `xml:"failure"`
		Error   *problem `xml:"error"`
		Skipped *problem `xml:"skipped"`
	}
	read := func(r *check.Report) []testCase {
		var file struct {
			Cases []testCase `xml:"testsuite>testcase"`
		}
		data, err := r.JUnit()
		require.NoError(t, err)
		require.NoError(t, xml.Unmarshal(data, &file))
		return file.Cases
	}
	assert.Equal(t, []testCase{{Name: "a<b"}, {Name: "b", Failure: &problem{"]]> wrong"}}, {Name: "c", Error: &problem{"lost"}}}, read(&check.Report{
		Checks:   []check.CheckResult{{Name: "a<b", Result: check.Passed}, {Name: "b", Result: check.Failed}, {Name: "c", Result: check.Failed}},
		Findings: []check.Finding{{Check: "b", Cause: check.CauseGame, Text: "]]>\x00 wrong"}, {Check: "c", Cause: check.CauseTest, Text: "lost"}},
	}))
	assert.Equal(t, []testCase{{Name: "left", Skipped: &problem{}}, {Name: "the run", Error: &problem{"no install"}}},
		read(check.NotRun(tapLeft[:1], check.CauseTest, "no install")))
}

func TestSetupLandsOnTheTape(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.html.Store(`<form action=/welcome><input name=name aria-label=Name><p style="height:900px"></p><button>Go</button></form>`)
	setup := check.Setup(steps{fill("Name", "${unique}"), press("Go"), see("Welcome")}, check.Options{})
	text := func(run *adapter.Recording) []string {
		obs, err := run.Step(t.Context(), adapter.Step{Senses: adapter.SenseText})
		require.NoError(t, err)
		require.NoError(t, run.Close())
		return obs.Text
	}
	record := func() *adapter.Recording {
		run, err := adapter.Record(t.Context(), s, adapter.OpenOptions{})
		require.NoError(t, err)
		require.NoError(t, run.Setup(t.Context(), setup))
		return run
	}
	first := record()
	greeting := text(first)
	assert.NotEqual(t, greeting, text(record()), "each use has its own unique value")
	replayed, err := adapter.Replay(t.Context(), s, first.Tape(), adapter.ReplayOptions{})
	require.NoError(t, err)
	assert.Equal(t, greeting, text(replayed))

	game, err := (&adaptertest.Fake{}).Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	assert.ErrorContains(t, setup(t.Context(), game), `setup step 1 (fill {label: "Name"}): this game has no page`)
	assert.NoError(t, game.Close())
}
