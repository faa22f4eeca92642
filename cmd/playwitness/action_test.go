package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/internal/testenv"
)

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// runAction runs the named shell steps of action.yml in the project, as a runner
// would. Values has what their expressions refer to, and gains their outputs. It
// returns the job's summary, and the names of the steps that failed.
func (p *project) runAction(values map[string]string, names ...string) (summary string, failed []string) {
	p.Helper()
	data, err := os.ReadFile("../../action.yml")
	require.NoError(p, err)
	type step struct {
		ID, Name, Run string
		Dir           string `yaml:"working-directory"`
		Env           map[string]string
	}
	var action struct{ Runs struct{ Steps []step } }
	require.NoError(p, yaml.Unmarshal(data, &action))
	steps := map[string]step{}
	for _, s := range action.Runs.Steps {
		assert.NotContains(p, s.Run, "${{", "an input must not become a command")
		steps[s.Name] = s
	}
	expand := func(text string) string {
		return expression.ReplaceAllStringFunc(text, func(e string) string { return values[strings.Trim(e, "${} ")] })
	}

	temp := p.TempDir()
	command, err := exec.LookPath("playwitness")
	require.NoError(p, err)
	require.NoError(p, os.Symlink(filepath.Dir(command), filepath.Join(temp, "playwitness-bin")))
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(temp, name))
		require.NoError(p, err)
		return string(data)
	}
	for _, name := range names {
		s, found := steps[name]
		require.True(p, found, name)
		require.NoError(p, os.WriteFile(filepath.Join(temp, "output"), nil, 0o666))
		cmd := exec.Command("bash", "-eo", "pipefail", "-c", s.Run)
		cmd.Dir = filepath.Join(p.dir, expand(s.Dir))
		cmd.Env = append(cmd.Env, p.env...)
		cmd.Env = append(cmd.Env, "RUNNER_TEMP="+temp, "GITHUB_ACTION_PATH="+p.dir, "GITHUB_OUTPUT="+temp+"/output", "GITHUB_STEP_SUMMARY="+temp+"/summary")
		for variable, value := range s.Env {
			cmd.Env = append(cmd.Env, variable+"="+expand(value))
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			p.Logf("%s: %v\n%s", name, err, out)
			failed = append(failed, name)
		}
		for line := range strings.Lines(read("output")) {
			output, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			values["steps."+s.ID+".outputs."+output] = value
		}
	}
	return read("summary"), failed
}

func TestTheActionsShellSteps(t *testing.T) {
	testenv.Unix(t, "the action's shell")
	testenv.Programs(t, "bash", "git")
	p := newProject(t)
	commit := func(text string) {
		p.write("my game/source.html", text)
		cmd := exec.Command("bash", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm next")
		cmd.Dir, cmd.Env = p.dir, p.env
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	require.NoError(t, os.Mkdir(filepath.Join(p.dir, "my game"), 0o777))
	p.write("my game/playwitness.yaml", "game: dist\nchecks: [{name: greets, steps: [{expect: {text: Hello, within: 200ms}}]}]")
	commit("<h1>Hello</h1>")
	commit("<h1>Goodbye</h1>")

	for game, want := range map[string]string{"dist": "## New since the base build", "": "No base build was given"} {
		summary, failed := p.runAction(map[string]string{
			"inputs.game": game, "inputs.working-directory": "my game", "inputs.base": "HEAD~1", "inputs.args": "--skip\nsweep",
			"inputs.build": "mkdir -p dist && cp source.html dist/index.html", "steps.upload.outputs.artifact-url": "https://example.com/upload",
		}, "Prepare", "Build the game", "Build the base", "Playtest", "Write the summary")
		assert.Equal(t, []string{"Playtest"}, failed)
		assert.Regexp(t, `(?s)^# FAIL\. The game failed: 1 check.*\[clip\]\[report\].*\n\[report\]: https://example.com/upload\n$`, summary)
		assert.Contains(t, summary, want)
	}

	summary, failed := p.runAction(map[string]string{"inputs.build": "false | true"}, "Build the game")
	assert.Equal(t, []string{"Build the game"}, failed)
	assert.Contains(t, summary, "the game did not build")
}
