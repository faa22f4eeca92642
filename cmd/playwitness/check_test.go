package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/internal/mockapi"
	"github.com/playwitness/playwitness/tester/check"
)

func TestEachLookAsksItsJudge(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("playwitness.yaml", `
judges: {cheap: small, strong: large}
checks:
  - steps: [{look: A square.}, {look: {rubric: A gold square., model: strong}}, {look: A navy field.}]`)
	server := mockapi.Serve(t, func(r mockapi.Request) mockapi.Response {
		return mockapi.Say(map[string]string{"small": "SCORE: 3", "large": "SCORE: 5"}[r.Model])
	})
	report := decode[check.Report](t, p.run(3, "check", ".", "--json", "--backend", "openai", "--base-url", server.URL+"/v1", "--max-calls", "2"))
	assert.Equal(t, check.Scores{Average: 4, Evaluations: 2}, report.Visual)
	assert.Equal(t, []string{"small", "large"}, report.Usage.Models)
	assert.Contains(t, report.Findings[0].Text, "limit of 2 model calls")
}

func TestTheAgentRunsTheGate(t *testing.T) {
	a := newAgent(t)
	a.write("playwitness.yaml", `{game: ., checks: [{name: casts, steps: [{tap: "${key}"}, {expect: {console: clean}}]}]}`)
	assert.Contains(t, a.call("check", nil), "${key} is not defined")
	assert.Regexp(t, `(?s)The game's failures:.*no such spell.*FAIL`, a.call("check", arguments{"vars": arguments{"key": "x"}}))
	assert.FileExists(t, filepath.Join(a.dir, ".test-report.json"))

	a.call("check", arguments{"project": t.TempDir()})
	assert.Contains(t, a.call("check", nil), "there are no checks", "it stays in the project last worked in")
}

func TestAPassDoesNotOutliveAWrongCallFromElsewhere(t *testing.T) {
	t.Parallel()
	p, game := newProject(t), newProject(t)
	game.write("playwitness.yaml", "checks: [{steps: [{expect: {console: clean}}]}]")
	for _, args := range [][]string{{filepath.Join(game.dir, "dist")}, {"--ofline", game.dir}, {"--sed", "5", game.dir}, {game.dir, "--sed", "5"}, {game.dir, "--junit"}} {
		game.write(".test-report.json", `{"verdict": "pass"}`)
		p.run(2, append([]string{"check"}, args...)...)
		data, err := os.ReadFile(filepath.Join(game.dir, ".test-report.json"))
		require.NoError(t, err)
		assert.Equal(t, check.Fail, decode[check.Report](t, string(data)).Verdict, args)
	}
}
