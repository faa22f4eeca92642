package ci_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/ci"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/sweep"
)

var onlyChecks = []ci.PartName{ci.Routes, ci.Sweep}

func build(game adapter.GameAdapter) *ci.Build {
	return &ci.Build{
		Game: game, Routes: route.Options{RepairFor: -1}, Sweep: sweep.Options{Seeds: 1, Steps: 150, Conditions: []string{"none"}},
		Check: check.Options{Timeout: 100 * time.Millisecond},
	}
}

// fake returns the fake game, with a change to what it reports.
func fake(change func(*adapter.Observation)) *ci.Build {
	return build(&adaptertest.Fake{OnStep: func(_ context.Context, _ int, _ adapter.Step, obs *adapter.Observation) error {
		change(obs)
		return nil
	}})
}

func showing(text ...string) *ci.Build {
	return fake(func(obs *adapter.Observation) { obs.Text = append(obs.Text, text...) })
}

// waving returns the fake game with incidents of those kinds whenever the player waves.
func waving(kinds ...adapter.IncidentKind) *ci.Build {
	return build(&adaptertest.Fake{OnStep: func(_ context.Context, _ int, s adapter.Step, obs *adapter.Observation) error {
		if slices.Contains(s.Inputs, adapter.Input{Kind: adapter.InputAction, Name: "wave", Down: true}) {
			for _, kind := range kinds {
				obs.Incidents = append(obs.Incidents, adapter.Incident{Kind: kind, Text: "no hands: " + string(kind)})
			}
		}
		return nil
	}})
}

func expecting(texts ...string) (checks []check.Check) {
	for _, text := range texts {
		checks = append(checks, check.Check{Name: text, Steps: []check.Step{check.Expect{Locator: check.Locator{Text: text}}}})
	}
	return checks
}

func options(t *testing.T) ci.Options {
	t.Helper()
	return ci.Options{Project: t.TempDir(), Out: t.TempDir()}
}

func run(t *testing.T, b *ci.Build, opts ci.Options) *ci.Report {
	t.Helper()
	report, err := ci.Run(t.Context(), *b, opts)
	require.NoError(t, err)
	return report
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func since(p ci.Part) map[string]ci.Since {
	all := map[string]ci.Since{}
	for _, item := range p.Items {
		all[item.Name] = item.Since
	}
	return all
}

func TestAPassNamesWhatWasSkipped(t *testing.T) {
	opts := options(t)
	report := run(t, build(dungeon.Adapter{}), opts)
	assert.Equal(t, check.Pass, report.Verdict)
	assert.True(t, strings.HasPrefix(read(t, opts.Out, "summary.md"), "# PASS. The sweep passed. Skipped: the routes and the checks.\n"))
	assert.Contains(t, read(t, opts.Out, "junit.xml"), `name="playwitness sweep" tests="1" failures="0" errors="0"`)

	opts.Skip = []ci.PartName{ci.Sweep}
	report = run(t, build(dungeon.Adapter{}), opts)
	assert.Equal(t, check.CauseTest, report.Cause, "a run that tests nothing is no pass")
	assert.Contains(t, read(t, opts.Out, "junit.xml"), `errors="1"`)
}

func TestTheBaseBuildSaysWhichFindingsAreNew(t *testing.T) {
	opts := options(t)
	opts.Against, opts.FailOn = waving(adapter.IncidentConsole), sweep.Low
	report := run(t, waving(adapter.IncidentConsole, adapter.IncidentError), opts)
	assert.Equal(t, map[string]ci.Since{"crash": ci.New, "logged-error": ci.Old}, since(report.Parts[1]))
	assert.Equal(t, check.CauseGame, report.Cause)
	summary := read(t, opts.Out, "summary.md")
	assert.Regexp(t, `(?s)^# FAIL\. The game failed: 2 findings \(1 new\).*## New since the base build.*crash:.*## On the base build too.*logged-error:`, summary)
	for _, item := range report.Parts[1].Items {
		assert.Contains(t, summary, "[clip]("+item.Clip+")")
		assert.True(t, strings.HasPrefix(read(t, opts.Out, item.Clip), "GIF89a"))
		assert.Contains(t, read(t, opts.Out, item.Tape), `"reproVersion"`)
	}
}

func TestTheBaseBuildSaysWhichChecksAreNew(t *testing.T) {
	opts := options(t)
	opts.Skip, opts.Checks, opts.Against = onlyChecks, expecting("Coins", "Shop", "Boss"), showing("Shop")
	report := run(t, showing(), opts)
	assert.Equal(t, map[string]ci.Since{"Coins": "", "Shop": ci.New, "Boss": ci.Old}, since(report.Parts[2]))
	assert.Contains(t, read(t, opts.Project, ".test-report.json"), "1 of 3 checks passed", "the base build leaves no report in the project")
	assert.Contains(t, read(t, opts.Out, "junit.xml"), `tests="3" failures="2"`)
}

func TestTheBaseBuildSaysWhetherALostRouteIsNew(t *testing.T) {
	opts := options(t)
	game := &adaptertest.Fake{}
	played, err := adapter.Record(t.Context(), game, adapter.OpenOptions{Seed: 7})
	require.NoError(t, err)
	_, err = played.Step(t.Context(), adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputAction, Name: "right", Down: true}}, Ticks: 150})
	require.NoError(t, err)
	require.NoError(t, played.Close())
	_, err = route.Keep(t.Context(), game, "coin", played.Tape(), route.KeepOptions{Options: route.Options{Project: opts.Project}, Until: "stat:coins>=1"})
	require.NoError(t, err)
	noCoins := fake(func(obs *adapter.Observation) { obs.Stats = map[string]float64{"coins": 0} })

	opts.Skip = []ci.PartName{ci.Sweep}
	for want, base := range map[ci.Since]*ci.Build{ci.New: build(game), ci.Old: noCoins} {
		opts.Against = base
		item := run(t, noCoins, opts).Parts[0].Items[0]
		assert.Equal(t, []any{"lost", want, "routes-1-coin.gif"}, []any{item.Status, item.Since, item.Clip})
	}
	runs, err := os.ReadDir(filepath.Join(opts.Project, ".hearth", "routes"))
	require.NoError(t, err)
	assert.Len(t, runs, 2, "the base build's runs are not in the project's history")
}

func TestACheckThatLacksItsModelIsNoPass(t *testing.T) {
	opts := options(t)
	opts.Skip, opts.Checks = onlyChecks, append(expecting("Coins"), check.Check{Name: "pretty", Steps: []check.Step{check.Look{Rubric: "It is pretty"}}})
	report := run(t, showing(), opts)
	assert.Equal(t, []any{check.Fail, check.CauseTest}, []any{report.Verdict, report.Cause})
	assert.Contains(t, report.Markdown(), "no judge could be asked")
}

func TestTheSummaryIsSafeToPost(t *testing.T) {
	opts := options(t)
	said := "<img src=x> [a](https://example.com) @octocat #12 www.example.com :tada: " + filepath.Join(opts.Project, "src", "main.js")
	opts.Skip, opts.NoClips = onlyChecks, true
	for i := range 150 {
		opts.Checks = append(opts.Checks, expecting(fmt.Sprint(strings.Repeat("*", 100), i))...)
	}
	run(t, fake(func(obs *adapter.Observation) {
		obs.Incidents = []adapter.Incident{{Kind: adapter.IncidentError, Text: said}}
	}), opts)
	summary := read(t, opts.Out, "summary.md")
	assert.LessOrEqual(t, len(summary), 65_536)
	assert.Contains(t, summary, "more are in report.html")
	assert.Contains(t, summary, "octocat")
	assert.NotRegexp(t, `[^\\]<|[^\\]\]\(|://|@\w|#\d|www\.|:tada:`, summary)
	assert.NotContains(t, summary+read(t, opts.Out, "ci.json")+read(t, opts.Out, "junit.xml"), opts.Project)
}

func TestTheFolderLosesOnlyTheLastReport(t *testing.T) {
	opts := options(t)
	theirs := map[string]string{"summary.md": "my notes", "ci.json": `{"verdict": "pass"}`, "holiday.gif": "GIF89a"}
	for name, text := range theirs {
		require.NoError(t, os.WriteFile(filepath.Join(opts.Out, name), []byte(text), 0o666))
	}
	opts.Skip, opts.Checks = onlyChecks, expecting("Shop")
	failed := run(t, showing(), opts)
	assert.Contains(t, failed.Markdown(), "It is now summary.md.bak")
	assert.FileExists(t, filepath.Join(opts.Out, "checks-1-shop.gif"))

	passed := run(t, showing("Shop"), opts)
	left, err := filepath.Glob(filepath.Join(opts.Out, "*"))
	require.NoError(t, err)
	for i := range left {
		left[i] = filepath.Base(left[i])
	}
	assert.ElementsMatch(t, append(slices.Collect(maps.Keys(passed.Files)), "ci.json", "ci.json.bak", "summary.md.bak", "holiday.gif"), left)
	assert.Equal(t, "my notes", read(t, opts.Out, "summary.md.bak"))
}

func TestAnEarlierPassNeverStands(t *testing.T) {
	opts := options(t)
	opts.Skip, opts.Checks = onlyChecks, expecting("Coins")
	verdict := func() string {
		var saved struct{ Verdict string }
		require.NoError(t, json.Unmarshal([]byte(read(t, opts.Out, "ci.json")), &saved))
		return saved.Verdict
	}
	run(t, showing(), opts)
	run(t, fake(func(*adapter.Observation) { assert.Equal(t, "fail", verdict(), "while it runs") }), opts)
	require.Equal(t, "pass", verdict())

	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, err := ci.Run(stopped, *showing(), opts)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, "fail", verdict())

	run(t, showing(), opts)
	opts.FailOn = "dire"
	_, err = ci.Run(t.Context(), *showing(), opts)
	require.ErrorIs(t, err, ci.ErrOptions)
	assert.Equal(t, "fail", verdict())
}

func TestTheSummaryNamesTheConditionsThatWereNotTested(t *testing.T) {
	b := build(dungeon.Adapter{})
	b.Sweep.Conditions = []string{"phone", "gamepad"}
	assert.Contains(t, run(t, b, options(t)).Markdown(), "Conditions that were not tested: gamepad and phone.")
}

func TestTheVerdictOfARunThatCouldNotBeginIsOneWholeLine(t *testing.T) {
	report := ci.NotRun(check.CauseGame, "the build failed. Its output ended:\n  no such module")
	assert.Equal(t, "Nothing was tested. The build failed.", report.Summary)
	assert.Contains(t, report.Markdown(), "no such module")
}
