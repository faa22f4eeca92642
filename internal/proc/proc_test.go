//go:build unix

package proc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// The test binary plays each process of a family, by its first argument.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && !strings.HasPrefix(os.Args[1], "-") {
		if err := act(os.Args[1]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		time.Sleep(time.Minute)
		return
	}
	goleak.VerifyTestMain(m)
}

func act(role string) error {
	switch role {
	case "host":
		_, err := Start(context.Background(), relative("child", os.Stdout))
		return err
	case "child":
		if err := relative("stubborn", os.Stdout).Start(); err != nil {
			return err
		}
		detached := relative("stubborn", os.Stdout)
		detached.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		return detached.Start()
	}
	signal.Ignore(syscall.SIGTERM)
	_, err := fmt.Println("ready")
	return err
}

func relative(role string, out io.Writer) *exec.Cmd {
	cmd := exec.Command(os.Args[0], role)
	cmd.Stdout = out
	return cmd
}

// family starts a child with two grandchildren. They all hold one pipe, which
// therefore ends only when all of them have.
func family(t *testing.T, start func(out *os.File)) (requireEnded func()) {
	t.Helper()
	r, w, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	require.NoError(t, r.SetDeadline(time.Now().Add(30*time.Second)))
	start(w)
	require.NoError(t, w.Close())
	lines := bufio.NewReader(r)
	for range 2 {
		_, err := lines.ReadString('\n')
		require.NoError(t, err)
	}
	return func() {
		_, err := io.ReadAll(lines)
		require.NoError(t, err, "a descendant is still running")
	}
}

func TestCloseEndsTheTree(t *testing.T) {
	var p *Process
	requireEnded := family(t, func(out *os.File) {
		var err error
		p, err = Start(t.Context(), relative("child", out))
		require.NoError(t, err)
	})
	require.NoError(t, p.Close())
	requireEnded()
	require.NoError(t, p.Close())
}

func TestCancelEndsTheTree(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	requireEnded := family(t, func(out *os.File) {
		p, err := Start(ctx, relative("child", out))
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, p.Close()) })
	})
	cancel()
	requireEnded()
}

func TestOurDeathEndsTheTree(t *testing.T) {
	var host *exec.Cmd
	requireEnded := family(t, func(out *os.File) {
		host = relative("host", out)
		require.NoError(t, host.Start())
	})
	require.NoError(t, host.Process.Kill())
	require.Error(t, host.Wait())
	requireEnded()
}

func TestChildIsAskedFirstAndHasItsOwnGroup(t *testing.T) {
	var log Tail
	cmd := exec.Command("sh", "-c", `trap 'echo tidied; exit 7' TERM; echo ready; while :; do sleep 0.05; done`)
	cmd.Stdout = &log
	p, err := Start(t.Context(), cmd)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return log.Lines(1) == "ready" }, 30*time.Second, 5*time.Millisecond)
	group, err := syscall.Getpgid(cmd.Process.Pid)
	require.NoError(t, err)
	assert.NotEqual(t, syscall.Getpgrp(), group)

	require.NoError(t, p.Close())
	assert.Equal(t, "tidied", log.Lines(1))
	assert.EqualError(t, p.Wait(), "exit status 7")
}

func TestStartFailure(t *testing.T) {
	_, err := Start(t.Context(), exec.Command("/no/such/program"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestTailKeepsThePlainEnd(t *testing.T) {
	var log Tail
	for i := range 5000 {
		fmt.Fprintf(&log, "\x1b[31mline\x1b[0m %d\a\r\n", i)
	}
	assert.Equal(t, "line 4998\nline 4999", log.Lines(2))
	assert.Len(t, log.data, tailBytes)
}
