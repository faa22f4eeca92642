//go:build unix

package web_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/internal/testenv"
)

// parentOf returns a process's parent, or zero if the process has ended.
func parentOf(pid int) int {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0
	}
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	if len(fields) < 2 || fields[0] == "Z" {
		return 0
	}
	parent, _ := strconv.Atoi(fields[1])
	return parent
}

func childrenOf(parent int) (children []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*") // the pattern is valid
	for _, path := range paths {
		if pid, _ := strconv.Atoi(filepath.Base(path)); parentOf(pid) == parent {
			children = append(children, pid)
		}
	}
	return children
}

// family returns a process and all that descend from it.
func family(pid int) []int {
	all := []int{pid}
	for _, child := range childrenOf(pid) {
		all = append(all, family(child)...)
	}
	return all
}

// processesWith returns our descendants that have an argument, except those
// that descend from one of the earlier children.
func processesWith(argument string, earlier []int) (found []int) {
	for _, child := range childrenOf(os.Getpid()) {
		if !slices.Contains(earlier, child) {
			found = append(found, family(child)...)
		}
	}
	return slices.DeleteFunc(found, func(pid int) bool {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // one that has ended has no arguments
		return !strings.Contains(string(command), argument)
	})
}

func signalAll(t *testing.T, pids []int, signal syscall.Signal) {
	t.Helper()
	for _, pid := range pids {
		if err := syscall.Kill(pid, signal); err != nil {
			assert.ErrorIs(t, err, syscall.ESRCH)
		}
	}
}

func requireEnded(t *testing.T, pids []int) {
	t.Helper()
	require.Eventually(t, func() bool {
		return !slices.ContainsFunc(pids, func(pid int) bool { return parentOf(pid) != 0 })
	}, patience, 20*time.Millisecond, "a process lives on")
}

func TestAProcessThatDiesIsNeverTheGamesFault(t *testing.T) {
	testenv.Linux(t, "/proc")
	a := newAdapter(t, files{"index.html": painter}.write(t, t.TempDir()), web.Options{Viewport: small})
	others := childrenOf(os.Getpid())
	for _, c := range []struct{ argument, want string }{
		{"--type=gpu-process", "crashed or was killed"},
		{"--type=renderer", "tab crashed or was killed"},
		{"--remote-debugging-pipe", "browser crashed or was killed"},
	} {
		r := open(t, a, adapter.OpenOptions{})
		require.Equal(t, "#ff0000", r.pixel(9, 9))
		victims := processesWith(c.argument, others)
		require.NotEmpty(t, victims, c.argument)
		signalAll(t, victims, syscall.SIGKILL)
		requireEnded(t, victims)

		_, err := r.Picture(t.Context())
		require.ErrorContains(t, err, c.want, c.argument)
		require.NotErrorAs(t, err, new(*adapter.Fault))
		require.NoError(t, r.Close())
	}
	assert.Equal(t, "#ff0000", open(t, a, adapter.OpenOptions{}).pixel(9, 9))
}

// A stopped renderer stands for one that a busy machine gives no processor.
func TestAPageThatGetsNoProcessorHasNotHung(t *testing.T) {
	testenv.Linux(t, "/proc")
	const hangAfter = 500 * time.Millisecond
	others := childrenOf(os.Getpid())
	var pause atomic.Int64
	// The page calls this server, and so is stopped in the middle of its script.
	server := serve(t, func(http.ResponseWriter, *http.Request) {
		renderers := processesWith("--type=renderer", others)
		assert.NotEmpty(t, renderers)
		signalAll(t, renderers, syscall.SIGSTOP)
		if d := time.Duration(pause.Load()); d > 0 {
			time.Sleep(d)
			signalAll(t, renderers, syscall.SIGCONT)
		}
	})
	dir := files{"index.html": preamble + `<script>
		(onkeydown = () => { const x = new XMLHttpRequest(); x.open("GET", "` + server + `", false); x.send(); log("went on") })();
	</script>`}.write(t, t.TempDir())

	pause.Store(int64(4 * hangAfter))
	a := newAdapter(t, dir, web.Options{Viewport: small, HangAfter: hangAfter})
	r := open(t, a, adapter.OpenOptions{})
	assert.Equal(t, []string{"went on", "went on"}, r.step(1, key("A", true)).Events, "it is waited for, at boot and in a step")
	require.NoError(t, a.Close())

	pause.Store(0)
	_, err := newAdapter(t, dir, web.Options{Viewport: small, HangAfter: hangAfter, GiveUpAfter: 8 * hangAfter}).Open(t.Context(), adapter.OpenOptions{})
	require.ErrorContains(t, err, "says nothing about the game")
	assert.NotErrorAs(t, err, new(*adapter.Fault))
}

func TestRenderingFollowsHowTheBrowserDraws(t *testing.T) {
	testenv.Linux(t, "/proc")
	found, err := web.Install(t.Context(), options(web.Options{}))
	require.NoError(t, err)
	usual := play(t, "").Capabilities().Rendering
	for flag, same := range map[string]bool{"--user-agent=another": true, "--disable-webgl": false} {
		browser := filepath.Join(t.TempDir(), filepath.Base(found.Browser))
		require.NoError(t, os.WriteFile(browser, fmt.Appendf(nil, "#!/bin/sh\nexec '%s' \"$@\" %s\n", found.Browser, flag), 0o755))
		a := newAdapter(t, shared.dir, web.Options{BrowserPath: browser, CacheDir: t.TempDir(), Viewport: small})
		rendering := open(t, a, adapter.OpenOptions{}).Capabilities().Rendering
		require.NotEmpty(t, rendering)
		assert.Equal(t, same, rendering == usual, flag)
	}
}

const hostMode = "WEB_TEST_HOST"

// host is a program with a game open, in a process group of its own.
type host struct {
	*exec.Cmd
	temp    string
	started []int
	said    *bufio.Reader
}

// startHost runs the calling test again in another process, where it does
// not return but opens a game and calls then.
func startHost(t *testing.T, then func(r run, ready func())) *host {
	t.Helper()
	if os.Getenv(hostMode) != "" {
		a := newAdapter(t, os.Getenv(hostMode), web.Options{Viewport: small})
		then(open(t, a, adapter.OpenOptions{}), func() { fmt.Println("ready") })
		t.SkipNow()
	}
	h := &host{Cmd: exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$"), temp: t.TempDir()}
	h.Env = append(os.Environ(), hostMode+"="+files{"index.html": painter}.write(t, t.TempDir()), "TMPDIR="+h.temp)
	h.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := h.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, h.Start())
	h.said = bufio.NewReader(out)
	line, err := h.said.ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, "ready\n", line)
	h.started = family(h.Process.Pid)
	require.Greater(t, len(h.started), 4)
	require.NotEmpty(t, h.leftovers(t))
	return h
}

func (h *host) leftovers(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(h.temp, "playwitness*"))
	require.NoError(t, err)
	return paths
}

func TestBrowsersDieWithUs(t *testing.T) {
	testenv.Linux(t, "/proc")
	h := startHost(t, func(r run, ready func()) {
		time.AfterFunc(200*time.Millisecond, ready)
		r.step(1, key("A", true)) // which hangs
	})
	require.NoError(t, h.Process.Kill())
	require.Error(t, h.Wait())
	requireEnded(t, h.started)
	assert.Empty(t, h.leftovers(t))
}

func TestARunOutlivesCtrlC(t *testing.T) {
	testenv.Linux(t, "/proc")
	h := startHost(t, func(r run, ready func()) {
		interrupt := make(chan os.Signal, 1)
		signal.Notify(interrupt, os.Interrupt)
		ready()
		<-interrupt
		time.Sleep(300 * time.Millisecond) // for whoever else got the signal to act on it
		r.step(1)
		assert.Equal(t, "#ff0000", r.pixel(9, 9))
	})
	require.NoError(t, syscall.Kill(-h.Process.Pid, syscall.SIGINT))
	said, err := io.ReadAll(h.said)
	require.NoError(t, err)
	require.NoError(t, h.Wait(), "%s", said)
	requireEnded(t, h.started)
	assert.Empty(t, h.leftovers(t))
}
