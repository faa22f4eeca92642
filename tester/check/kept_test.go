package check_test

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/tester/check"
)

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func TestTheTapeGivesEachStepsPictureAgain(t *testing.T) {
	project, right := t.TempDir(), check.Tap{Inputs: []string{"right"}}
	report := runFake(t, check.Options{Project: project}, right, right, see("Coins"))
	taken := report.Checks[0].Steps
	require.Len(t, taken, 3)
	assert.Equal(t, "tap right", taken[0].Text)
	assert.NotEqual(t, read(t, project, taken[0].Picture), read(t, project, taken[1].Picture))
	assert.Equal(t, taken[1].Picture, taken[2].Picture, "no time passed between them")

	tape, err := adapter.ReadTape(strings.NewReader(read(t, project, report.Folder, "tape.json")))
	require.NoError(t, err)
	var replayed []string
	run, err := adapter.Replay(t.Context(), &adaptertest.Fake{}, tape, adapter.ReplayOptions{OnPicture: func(_ adapter.Mark, png []byte) error {
		replayed = append(replayed, string(png))
		return nil
	}})
	require.NoError(t, err)
	require.NoError(t, run.Close())
	assert.Equal(t, []string{read(t, project, taken[0].Picture), read(t, project, taken[1].Picture)}, replayed[1:])
}

func TestNoSecretIsSaved(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	const page = `<input aria-label=Name><input aria-label=Password type=password id=a><input aria-label=PIN type=password id=b>
		<input aria-label=Again type=password id=c><button onclick="console.error('refused', a.value, c.value)">Go</button>`
	opts := check.Options{Project: project, Vars: map[string]string{"who": "Ann Smith", "api_token": "t0k/en 99"}}
	report := newSite(t).run(t, page, opts, steps{
		fill("Name", "Dr ${who}"), fill("Password", "hunter 22!"), fill("PIN", "7x7"), click(by{Label: "Again"}), check.Type{Text: "open sesame"},
		press("Go"), check.Goto{URL: "/welcome?name=${api_token}"}, see("Welcome"), check.ExpectCleanConsole{}, see("Bye"),
	})
	assert.Contains(t, report.Text(), "refused [password] [password]")
	assert.Contains(t, report.Text(), "Welcome, ${api_token}")
	assert.Contains(t, read(t, project, report.Folder, "tape.json"), `"Dr ${who}"`)

	require.NoError(t, fs.WalkDir(os.DirFS(project), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && filepath.Ext(name) != ".png" {
			assert.NotRegexp(t, `Ann Smith|hunter 22|"7x7"|open sesame|t0k/en 99`, read(t, project, name), name)
		}
		return err
	}))
}

// stale is a game whose adapter warns about its build.
type stale struct{ adapter.GameAdapter }

func (stale) Traits() adapter.Traits { return adapter.Traits{Warning: "the build is stale"} }

func TestEveryFormatSaysTheSame(t *testing.T) {
	project := t.TempDir()
	game := having([]adapter.Incident{
		{Kind: adapter.IncidentEmulated, Text: "pointer lock was emulated"},
		{Kind: adapter.IncidentBlocked, Text: "a download was blocked"},
		{Kind: adapter.IncidentUncontrolled, Text: "a video plays"},
		{Kind: adapter.IncidentError, Text: "no spell <script>"},
	})
	judge := &backendtest.Model{Answer: func(backend.Message) (backend.Reply, error) {
		return backend.Reply{Text: "SCORE: 4", Warnings: []string{"the context is small"}}, nil
	}}
	report := runOn(t, stale{game}, check.Options{Project: project, Judge: judge}, left, look)
	formats := map[string]string{"text": report.Text(), "junit": junit(t, report)}
	for _, name := range []string{"report.md", "report.html", "report.json"} {
		formats[name] = read(t, project, report.Folder, name)
	}
	for name, text := range formats {
		for _, words := range []string{"pointer lock was emulated", "a download was blocked", "a video plays", "no spell", "the build is stale", "the context is small"} {
			assert.Contains(t, text, words, name)
		}
	}
	assert.Contains(t, formats["report.md"], "(frames/0002.png)")
	assert.Contains(t, formats["report.html"], "data:image/png;base64,")
	assert.NotContains(t, formats["report.html"], "<script>")

	var again bytes.Buffer
	require.NoError(t, report.WriteHTML(&again, os.DirFS(project)))
	assert.Equal(t, formats["report.html"], again.String())
}

func TestJUnitSuitesHaveTheirTime(t *testing.T) {
	text := junit(t, &check.Report{Checks: []check.CheckResult{{Result: check.Passed, Seconds: 0.1}, {Result: check.Passed, Seconds: 0.2}}})
	assert.Contains(t, text, `<testsuites time="0.3">`)
	assert.Regexp(t, `<testsuite [^>]* time="0.3"`, text)
}

// lateName is a backend that knows its model only once that has answered.
type lateName struct{ answered bool }

func (*lateName) Start(context.Context, backend.StartOptions) (backend.Conversation, error) {
	return &lateName{}, nil
}

func (l *lateName) Ask(context.Context, backend.Message) (backend.Reply, error) {
	l.answered = true
	return backend.Reply{Text: "SCORE: 5"}, nil
}

func (l *lateName) Player() backend.Player {
	if l.answered {
		return backend.Player{Backend: "cli", Name: "large"}
	}
	return backend.Player{Backend: "cli"}
}

func (*lateName) Close() error { return nil }

func TestAJudgeThatReportsLittle(t *testing.T) {
	report := runFake(t, check.Options{Judge: &lateName{}, MaxTokens: 100}, look, look)
	assert.Equal(t, []string{"large"}, report.Usage.Models)
	assert.Equal(t, "large", report.Checks[0].Looks[0].Judgements[0].Model)
	assert.Equal(t, 1, report.Usage.Calls, "the limit holds without usage figures")
	assert.Contains(t, report.Findings[0].Text, "limit of 100 tokens")
}

func TestARunThatCannotBeSavedIsNoPass(t *testing.T) {
	project := t.TempDir()
	blockTape := func(check.CheckResult) {
		require.NoError(t, os.MkdirAll(filepath.Join(project, ".hearth/checks/0001/tape.json/in-the-way"), 0o777))
	}
	report, err := check.Run(t.Context(), &adaptertest.Fake{}, tapLeft[1:], check.Options{Project: project, OnCheck: blockTape})
	require.ErrorContains(t, err, "save tape.json")
	assert.NotContains(t, report.Text(), "Saved in")
	assert.Equal(t, "test", saved(t, project)["cause"])
	assert.NoFileExists(t, filepath.Join(project, ".hearth/checks/0001/report.html"))
}
