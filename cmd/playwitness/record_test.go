package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/internal/proc"
	"github.com/playwitness/playwitness/internal/testenv"
	"github.com/playwitness/playwitness/tester/route"
)

// tally is a game that shows a digest of every event that it has had, with its frame,
// its place and a random number. A replay shows the same only if all of those repeat.
// The window's title has it too, which is how the test sees what the person saw.
const tally = `<title>tally</title><body style="margin:0;height:540px"><p id=out>Start</p><script>
let frame = 0, sum = 0, seen = [], shown = "Start"
for (const type of ["keydown", "keyup", "mousedown", "mouseup", "click", "dblclick", "wheel"]) addEventListener(type, (e) => {
  seen.push(type)
  for (const c of [type, frame, e.key, e.clientX, e.clientY, e.deltaY, Math.random()].join()) sum = (sum * 31 + c.charCodeAt(0)) % 1e9
  if (type == "keyup" && e.key == "Enter") shown = out.textContent = "Sum " + sum
  document.title = "tally " + shown + " after " + seen.join(" ") + "."
})
requestAnimationFrame(function loop() { frame++; requestAnimationFrame(loop) })
</script>`

// desk is a project on a virtual screen, with a real keyboard and mouse.
type desk struct {
	*project
	window string
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	testenv.Linux(t, "a virtual display")
	testenv.Programs(t, "Xvfb", "xdotool", "chromium")
	number, w, err := os.Pipe()
	require.NoError(t, err)
	cmd := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x900x24")
	cmd.Stdout = w
	screen, err := proc.Start(t.Context(), cmd)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, screen.Close()) })
	require.NoError(t, w.Close())
	line, err := bufio.NewReader(number).ReadString('\n')
	require.NoError(t, err)
	require.NoError(t, number.Close())
	d := &desk{project: newProject(t)}
	d.env = append(d.env, "DISPLAY=:"+strings.TrimSpace(line))
	d.write("index.html", tally)
	return d
}

func (d *desk) xdotool(format string, args ...any) string {
	d.Helper()
	cmd := exec.Command("xdotool", strings.Fields(fmt.Sprintf(format, args...))...)
	cmd.Env = d.env
	out, err := cmd.CombinedOutput()
	require.NoError(d, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// record starts route record, and returns when it is the person's turn. The function
// that it returns waits for an exit code, and gives all that the command printed.
func (d *desk) record(args ...string) (cmd *exec.Cmd, wait func(code int) string) {
	d.Helper()
	cmd = d.command(append([]string{"route", "record"}, args...)...)
	cmd.Stderr = nil
	pipe, err := cmd.StderrPipe()
	require.NoError(d, err)
	require.NoError(d, cmd.Start())
	d.Cleanup(func() { _ = cmd.Process.Kill() }) // it has ended, unless the test has failed
	var printed bytes.Buffer
	progress := io.TeeReader(pipe, &printed)
	for lines := bufio.NewScanner(progress); !strings.Contains(lines.Text(), "Play now"); {
		require.True(d, lines.Scan(), "%s", &printed)
	}
	d.window = d.xdotool("search --sync --onlyvisible --name ^tally")
	d.xdotool("windowfocus --sync %s mousemove --window %[1]s 300 400", d.window)
	return cmd, func(code int) string {
		_, err := io.Copy(io.Discard, progress)
		require.NoError(d, err)
		cmd.Stderr = &printed
		return d.wait(cmd, code) + printed.String()
	}
}

// finish presses Enter, and returns the sum that the game shows once it has had these events.
func (d *desk) finish(events string) string {
	d.Helper()
	d.xdotool("key Return")
	want := regexp.MustCompile(`(Sum \d+) after ` + events + `\.`)
	var title string
	for deadline := time.Now().Add(30 * time.Second); !want.MatchString(title); time.Sleep(20 * time.Millisecond) {
		require.True(d, time.Now().Before(deadline), "the window's title is %q", title)
		title = d.xdotool("getwindowname %s", d.window)
	}
	return want.FindStringSubmatch(title)[1]
}

func TestWhatAPersonPlaysIsReplayedEventForEvent(t *testing.T) {
	d := newDesk(t)
	_, wait := d.record("first", ".", "--until", "Never shown")
	// The key is held for long enough to repeat, and the middle button is not for a tape.
	d.xdotool("keydown Right sleep 0.9 keyup Right click 2 click --repeat 2 --delay 20 1 mousemove_relative 40 30 click 5 sleep 0.2")
	const first = "keydown keyup mousedown mouseup click mousedown mouseup click dblclick wheel keydown keyup"
	sum := d.finish(first)
	d.xdotool("sleep 0.2 key ctrl+w")
	refusal := wait(3)
	tape, err := filepath.EvalSymlinks(filepath.Join(d.dir, ".hearth", "recordings", "0001", "first.json"))
	require.NoError(t, err)
	assert.Contains(t, refusal, "playwitness route keep first --from "+tape)
	d.run(0, "route", "keep", "first", "--from", tape, "--until", sum)

	cmd, wait := d.record("second", "--after", "first", "--json")
	d.xdotool("sleep 0.3 key a")
	sum = d.finish(first + " keydown keyup keydown keyup")
	d.xdotool("sleep 0.5")
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	wait(0)
	second := decode[route.Route](t, cmd.Stdout.(*bytes.Buffer).String())
	assert.Equal(t, "first", second.After)
	assert.Equal(t, sum, second.Until)
	assert.NoDirExists(t, filepath.Join(d.dir, ".hearth", "recordings", "0002"))
}

func TestRecordSaysWhatToDoWithNoDisplay(t *testing.T) {
	testenv.Linux(t, "a system that can lack a display")
	p := newProject(t)
	cmd := p.command("route", "record", "first", ".")
	require.NoError(t, cmd.Start())
	p.wait(cmd, 3)
	assert.Regexp(t, `(?s)no display.*route keep first --from SESSION`, cmd.Stderr)
}
