package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/internal/mockapi"
)

// TestMain puts this binary on the PATH as the command itself.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"playwitness": main}) }

// environment is all that the command gets: no key, and a home of its own.
func environment(home string) ([]string, error) {
	cache, err := os.UserCacheDir() // where the browser's driver is
	env := []string{"HOME=" + home, "USERPROFILE=" + home, "XDG_CACHE_HOME=" + cache}
	// All but the first two are how Windows finds its programs and its folders.
	for _, name := range strings.Fields("PATH CHROMIUM_PATH PATHEXT ComSpec TEMP LocalAppData ProgramFiles ProgramFiles(x86)") {
		env = append(env, name+"="+os.Getenv(name))
	}
	return env, err
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "scripts"),
		Setup: func(e *testscript.Env) error {
			env, err := environment(filepath.Join(e.WorkDir, "home"))
			e.Vars = append(e.Vars, env...)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARG... runs the command, and requires that exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "exit status 0"
				if err := ts.Exec("playwitness", args[1:]...); err != nil {
					got = err.Error()
				}
				if got != "exit status "+args[0] {
					ts.Fatalf("got %s, want exit status %s", got, args[0])
				}
			},
		},
	})
}

// page is a game in which right moves a square, X throws and H hangs.
const page = `<canvas id=c width=320 height=180></canvas><script>
let x = 10
onkeydown = e => {
  if (e.key == 'ArrowRight') x += 40
  if (e.key == 'x') throw new Error('no such spell')
  if (e.key == 'h') for (;;);
}
requestAnimationFrame(function draw() {
  const g = c.getContext('2d')
  g.fillStyle = 'navy'; g.fillRect(0, 0, 320, 180)
  g.fillStyle = 'gold'; g.fillRect(x, 80, 20, 20)
  requestAnimationFrame(draw)
})
</script>`

// project is a folder with the game in it, in which the command runs.
type project struct {
	*testing.T
	dir string
	env []string
}

func newProject(t *testing.T) *project {
	t.Helper()
	env, err := environment(t.TempDir())
	require.NoError(t, err)
	p := &project{T: t, dir: t.TempDir(), env: env}
	p.write("index.html", page)
	return p
}

func (p *project) write(name, content string) {
	p.Helper()
	require.NoError(p, os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o644))
}

func (p *project) command(args ...string) *exec.Cmd {
	cmd := exec.Command("playwitness", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.dir, p.env, &bytes.Buffer{}, &bytes.Buffer{}
	return cmd
}

// wait requires the exit code of a started command, and returns its standard output.
func (p *project) wait(cmd *exec.Cmd, code int) string {
	p.Helper()
	err := cmd.Wait()
	require.Equal(p, code, cmd.ProcessState.ExitCode(), "%v\n%s\n%s", err, cmd.Stdout, cmd.Stderr)
	return cmd.Stdout.(*bytes.Buffer).String()
}

func (p *project) run(code int, args ...string) string {
	p.Helper()
	cmd := p.command(args...)
	require.NoError(p, cmd.Start())
	return p.wait(cmd, code)
}

func decode[T any](tb testing.TB, data string) T {
	tb.Helper()
	var v T
	require.NoError(tb, json.Unmarshal([]byte(data), &v), data)
	return v
}

// answer is a tester's reply to a prompt, given how it plays its turns.
func answer(prompt string, turn func() string) string {
	for _, question := range [][2]string{
		{"SAW <", "SAW 1: a gold square"},
		{"CHANGE: <", "CHANGE: its colour\nWHERE: 1\nVERDICT: worse\nWHY: it is dull\nWORSE: the square"},
		{"BUG <", "BUG 1: it is square\nIDEA 1: round it"},
		{"Question 4", "# Square\n\n- Right moves it."},
	} {
		if strings.Contains(prompt, question[0]) {
			return question[1]
		}
	}
	return turn()
}

// model starts a provider whose tester plays the turns and then says DONE, and
// returns the arguments of a play that uses it. A turn may block.
func (p *project) model(turns ...func() string) []string {
	server := mockapi.Start(func(r mockapi.Request) mockapi.Response {
		return mockapi.Say(answer(r.Last().Text, func() string {
			if len(turns) == 0 {
				return "DONE"
			}
			turn := turns[0]
			turns = turns[1:]
			return turn()
		}))
	})
	p.Cleanup(server.Close)
	return playArgs(server)
}

func playArgs(server *mockapi.Server) []string {
	return []string{"play", ".", "--json", "--backend", "openai", "--model", "mock", "--base-url", server.URL + "/v1"}
}

func say(reply string) func() string { return func() string { return reply } }
