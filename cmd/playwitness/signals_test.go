//go:build unix

package main

import (
	"bufio"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

// thinking is a play whose model is in the middle of its second turn. Like a
// command at a terminal, it leads a process group.
type thinking struct {
	*project
	cmd      *exec.Cmd
	progress *bufio.Scanner
	// answer lets the model reply.
	answer chan struct{}
}

func startThinking(t *testing.T) *thinking {
	t.Helper()
	t.Parallel()
	p := &thinking{project: newProject(t), answer: make(chan struct{})}
	reached := make(chan struct{})
	p.cmd = p.command(p.model(say("TAP: right"), func() string {
		close(reached)
		select {
		case <-p.answer:
		case <-t.Context().Done():
		}
		return "TAP: right"
	})...)
	p.cmd.SysProcAttr, p.cmd.Stderr = &syscall.SysProcAttr{Setpgid: true}, nil
	stderr, err := p.cmd.StderrPipe()
	require.NoError(t, err)
	p.progress = bufio.NewScanner(stderr)
	require.NoError(t, p.cmd.Start())
	p.await("played: tap right")
	<-reached
	return p
}

func (p *thinking) await(line string) {
	p.Helper()
	var seen []string
	for p.progress.Scan() {
		if seen = append(seen, p.progress.Text()); strings.Contains(p.progress.Text(), line) {
			return
		}
	}
	p.Fatalf("%v before %q, after:\n%s", io.EOF, line, strings.Join(seen, "\n"))
}

func (p *thinking) ctrlC() { require.NoError(p, syscall.Kill(-p.cmd.Process.Pid, syscall.SIGINT)) }

func TestTheFirstCtrlCStops(t *testing.T) {
	p := startThinking(t)
	p.ctrlC()
	p.await("Stopping")
	close(p.answer)
	rep := decode[report.Report](t, p.wait(p.cmd, 0))
	assert.Equal(t, store.EndedUser, rep.Stopped)
	assert.Len(t, rep.Plan, 2)
	assert.Empty(t, rep.Warnings, "the browser outlived the signal")
}

func TestTheSecondCtrlCCancels(t *testing.T) {
	p := startThinking(t)
	p.ctrlC()
	p.await("Stopping")
	p.ctrlC()
	assert.Equal(t, store.CauseCancelled, decode[report.Report](t, p.wait(p.cmd, 3)).Failure.Cause)
	assert.Equal(t, store.Finished, decode[[]report.Row](t, p.run(0, "history", "--json"))[0].State)
}

func TestAKilledSessionIsInterruptedAndFreesTheProject(t *testing.T) {
	p := startThinking(t)
	assert.Contains(t, p.run(3, "play", ".", "--backend", "scout", "--json"), "already playing")
	require.NoError(t, p.cmd.Process.Kill())
	p.wait(p.cmd, -1)

	rep := decode[report.Report](t, p.run(0, "report", "--format", "json"))
	assert.Equal(t, store.Interrupted, rep.State)
	assert.Equal(t, store.EndedError, rep.Stopped)
	assert.Equal(t, 2, rep.Frames)
	assert.Equal(t, 2, decode[report.Report](t, p.run(0, p.model()...)).Session)
}
