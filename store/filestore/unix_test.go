//go:build unix

package filestore_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/store"
)

func TestFilesFollowsNoLinkOutOfTheSession(t *testing.T) {
	p := newProject(t)
	p.write("private/note.json", "private")
	p.write("tester/sessions/0001/note.json", "{}")
	for name, target := range map[string]string{
		"0001/absolute": p.path("private/note.json"),
		"0001/relative": "../../../private/note.json",
		"0001/frames":   "../../../private",
		"0001/inside":   "note.json",
		"0002":          "../../private",
	} {
		require.NoError(t, os.Symlink(target, p.path("tester/sessions/"+name)))
	}

	files, err := p.Files(t.Context(), 1)
	require.NoError(t, err)
	for _, name := range []string{"absolute", "relative", "frames", "frames/note.json"} {
		_, err := files.Open(name)
		assert.ErrorContains(t, err, "escapes", name)
	}
	_, err = fs.ReadFile(files, "inside")
	require.NoError(t, err)

	_, err = p.Files(t.Context(), 2)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.Equal(t, map[int]store.State{1: store.Finished}, p.states())
}

func TestAPipeBlocksNoReader(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{memoryFile, journalFile, "tester/sessions/0001/note.json"} {
		require.NoError(t, syscall.Mkfifo(p.path(name), 0o666))
	}
	files, err := p.Files(t.Context(), 1)
	require.NoError(t, err)
	_, noteErr := fs.ReadFile(files, store.NoteFile)
	_, memoryErr := p.Memory(t.Context())
	_, changesErr := p.tryChanges(noon)
	for _, err := range []error{noteErr, memoryErr, changesErr} {
		assert.ErrorContains(t, err, "not a regular file")
	}
}

func TestNoDescriptorIsLeftOpen(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a finalizer would hide a leak
	p, ctx := newProject(t), t.Context()
	p.write(journalFile, command(1, "x"))
	use := func() int {
		r := p.begin()
		_, err := p.Begin(ctx)
		require.ErrorIs(t, err, store.ErrBusy)
		require.NoError(t, r.Put(ctx, store.FrameFile(1), nil))
		require.NoError(t, r.Append(ctx, store.EventsFile, nil))
		require.NoError(t, p.SetMemory(ctx, p.memory(), "memory"))
		p.states()
		p.changes(noon)
		files, err := p.Files(ctx, r.Entry().ID)
		require.NoError(t, err)
		_, err = fs.ReadFile(files, store.FrameFile(1))
		require.NoError(t, err)
		_, err = files.Open("missing")
		require.Error(t, err)
		require.NoError(t, r.Close())

		open, err := os.ReadDir("/dev/fd")
		require.NoError(t, err)
		return len(open)
	}
	assert.Equal(t, use(), use())
}

func TestSetMemoryKeepsALinkAndAMode(t *testing.T) {
	p := newProject(t)
	target := filepath.Join(t.TempDir(), "notes.md")
	require.NoError(t, os.Symlink(target, p.path(memoryFile)))
	require.ErrorContains(t, p.SetMemory(t.Context(), "", "next"), "broken link")

	require.NoError(t, os.WriteFile(target, []byte("old"), 0o600))
	require.NoError(t, p.SetMemory(t.Context(), "old", "next"))

	link, err := os.Readlink(p.path(memoryFile))
	require.NoError(t, err)
	assert.Equal(t, target, link)
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
	assert.Equal(t, "next", p.memory())
}
