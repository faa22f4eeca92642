package web_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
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

// startedSince returns all that descend from this process, except through its earlier children.
func startedSince(earlier []int) (all []int) {
	for _, child := range childrenOf(os.Getpid()) {
		if !slices.Contains(earlier, child) {
			all = append(all, family(child)...)
		}
	}
	return all
}

func requireEnded(t *testing.T, pids []int) {
	t.Helper()
	require.Eventually(t, func() bool {
		return !slices.ContainsFunc(pids, func(pid int) bool { return parentOf(pid) != 0 })
	}, patience, 20*time.Millisecond, "a process lives on")
}

func TestAProcessThatDiesIsNeverTheGamesFault(t *testing.T) {
	a := newAdapter(t, files{"index.html": painter}.write(t, t.TempDir()), web.Options{Viewport: small})
	others := childrenOf(os.Getpid())
	for _, c := range []struct{ argument, want string }{
		{"--type=gpu-process", "crashed or was killed"},
		{"--type=renderer", "tab crashed or was killed"},
		{"--remote-debugging-pipe", "browser crashed or was killed"},
	} {
		r := open(t, a, adapter.OpenOptions{})
		require.Equal(t, "#ff0000", r.pixel(9, 9))
		victims := slices.DeleteFunc(startedSince(others), func(pid int) bool {
			command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // one that has ended is no victim
			return !strings.Contains(string(command), c.argument)
		})
		require.NotEmpty(t, victims, c.argument)
		for _, pid := range victims {
			if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
				require.ErrorIs(t, err, syscall.ESRCH)
			}
		}
		requireEnded(t, victims)

		_, err := r.Picture(t.Context())
		require.ErrorContains(t, err, c.want, c.argument)
		require.NotErrorAs(t, err, new(*adapter.Fault))
		require.NoError(t, r.Close())
	}
	assert.Equal(t, "#ff0000", open(t, a, adapter.OpenOptions{}).pixel(9, 9))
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
