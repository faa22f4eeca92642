//go:build drills && linux

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/internal/mockapi"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

// descendants returns the processes that have the project's own TMPDIR, which
// only the commands of this test and their children do.
func (p *project) descendants(tmp string) map[int]string {
	found := map[int]string{}
	paths, err := filepath.Glob("/proc/[0-9]*")
	require.NoError(p, err)
	for _, path := range paths {
		// A process may end between the two reads. Chromium overwrites its environment.
		env, _ := os.ReadFile(path + "/environ")
		args, _ := os.ReadFile(path + "/cmdline")
		if bytes.Contains(env, []byte("TMPDIR="+tmp)) || bytes.Contains(args, []byte(tmp)) {
			pid, err := strconv.Atoi(filepath.Base(path))
			require.NoError(p, err)
			found[pid] = string(args)
		}
	}
	return found
}

func (p *project) ownTemp() string {
	tmp, err := os.MkdirTemp("", "pw") // short, for the browser's sockets
	require.NoError(p, err)
	p.Cleanup(func() { assert.NoError(p, os.RemoveAll(tmp)) })
	p.env = append(p.env, "TMPDIR="+tmp)
	return tmp
}

func (p *project) requireNothingRuns(tmp string) {
	p.Helper()
	require.EventuallyWithT(p, func(c *assert.CollectT) { assert.Empty(c, p.descendants(tmp)) }, 20*time.Second, 50*time.Millisecond)
}

// ledger remembers every note that it has seen, and requires them to stay.
type ledger map[int][]byte

func (l ledger) audit(p *project) []report.Row {
	p.Helper()
	rows := decode[[]report.Row](p, p.run(0, "history", "--json"))
	require.GreaterOrEqual(p, len(rows), len(l), "a session vanished")
	for i, row := range rows {
		require.Equal(p, len(rows)-i, row.Session, "a session vanished")
		require.NotEqual(p, store.EndedUnreadable, row.Stopped, "a note is half written")
		require.NotEqual(p, store.Running, row.State, "the lock is still held")
		note, err := os.ReadFile(filepath.Join(p.dir, fmt.Sprintf(".hearth/tester/sessions/%04d/note.json", row.Session)))
		require.Equal(p, row.State == store.Finished, err == nil)
		if seen, ok := l[row.Session]; ok {
			require.Equal(p, seen, note, "a note was changed")
		}
		l[row.Session] = note
	}
	memory, err := os.ReadFile(filepath.Join(p.dir, ".hearth/tester/memory.md"))
	if err != nil {
		require.ErrorIs(p, err, fs.ErrNotExist)
	} else {
		require.Equal(p, longMemory, string(memory), "the memory is not whole")
	}
	return rows
}

var longMemory = strings.Repeat("- Right moves the square.\n", 4000)

// steadyModel plays until its turns run out, taking a moment over each answer.
func steadyModel() *mockapi.Server {
	return mockapi.Start(func(r mockapi.Request) mockapi.Response {
		time.Sleep(60 * time.Millisecond)
		if strings.Contains(r.Last().Text, "Question 4") {
			return mockapi.Say(longMemory)
		}
		return mockapi.Say(answer(r.Last().Text, say("TAP: right")))
	})
}

func TestDrillTwentyProcessesRaceForOneProject(t *testing.T) {
	p, release := newProject(t), make(chan struct{})
	tmp := p.ownTemp()
	args := p.model(func() string { <-release; return "DONE" })
	codes := make(chan int)
	var group sync.WaitGroup
	for range 20 {
		cmd := p.command(args...)
		require.NoError(t, cmd.Start())
		group.Go(func() {
			_ = cmd.Wait() // the exit code says it all
			codes <- cmd.ProcessState.ExitCode()
		})
	}
	for range 19 {
		assert.Equal(t, 3, <-codes)
	}
	close(release)
	assert.Equal(t, 0, <-codes)
	group.Wait()
	assert.Len(t, decode[[]report.Row](t, p.run(0, "history", "--json")), 1)
	p.requireNothingRuns(tmp)
}

// TestDrillFullAndReadOnlyDisk mounts a small disk, so it needs root.
func TestDrillFullAndReadOnlyDisk(t *testing.T) {
	p, notes, server := newProject(t), ledger{}, steadyModel()
	defer server.Close()
	tmp, disk := p.ownTemp(), filepath.Join(p.dir, ".hearth")
	require.NoError(t, os.Mkdir(disk, 0o755))
	require.NoError(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=16m"), "this drill needs root")
	defer func() { assert.NoError(t, syscall.Unmount(disk, 0)) }()
	args := append(playArgs(server), "--turns", "2")
	p.run(0, args...)

	// The disk fills at every point of a session in turn.
	endings, ballast := map[string]int{}, filepath.Join(disk, "ballast")
	for free := int64(0); endings["finished/budget"] == 0; free += max(4<<10, free/5) {
		require.ErrorIs(t, os.WriteFile(ballast, make([]byte, 16<<20), 0o644), syscall.ENOSPC)
		info, err := os.Stat(ballast)
		require.NoError(t, err)
		require.NoError(t, os.Truncate(ballast, info.Size()-free))
		cmd := p.command(args...)
		if err := cmd.Run(); err != nil {
			require.Equal(t, 3, cmd.ProcessState.ExitCode())
			require.Contains(t, fmt.Sprint(cmd.Stderr), "no space left")
		}
		row := notes.audit(p)[0]
		endings[fmt.Sprint(row.State, "/", row.Stopped)]++
	}
	t.Logf("on a filling disk: %v", endings)

	require.NoError(t, syscall.Mount("", disk, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	assert.Contains(t, p.run(3, args...), "read-only")
	assert.Len(t, notes.audit(p), len(notes))
	p.run(0, "report")
	p.requireNothingRuns(tmp)
}
