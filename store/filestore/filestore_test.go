package filestore_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/store/storetest"
)

// project is a folder with a store in it.
type project struct {
	*filestore.Store
	t   testing.TB
	dir string
}

func newProject(tb testing.TB) project {
	tb.Helper()
	dir := tb.TempDir()
	return project{filestore.New(dir), tb, dir}
}

// path returns the path of a name under .hearth, whose folder it creates.
func (p project) path(name string) string {
	path := filepath.Join(p.dir, ".hearth", filepath.FromSlash(name))
	require.NoError(p.t, os.MkdirAll(filepath.Dir(path), 0o777))
	return path
}

func (p project) write(name, content string) {
	require.NoError(p.t, os.WriteFile(p.path(name), []byte(content), 0o666))
}

func (p project) read(name string) string {
	data, err := os.ReadFile(p.path(name))
	require.NoError(p.t, err)
	return string(data)
}

func (p project) begin() store.Recorder {
	r, err := p.Begin(p.t.Context())
	require.NoError(p.t, err)
	p.t.Cleanup(func() { assert.NoError(p.t, r.Close()) })
	return r
}

func (p project) states() map[int]store.State {
	entries, err := p.Sessions(p.t.Context())
	require.NoError(p.t, err)
	states := map[int]store.State{}
	for _, e := range entries {
		states[e.ID] = e.State
	}
	return states
}

func (p project) tree() []string {
	var names []string
	require.NoError(p.t, fs.WalkDir(os.DirFS(p.dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func() store.SessionStore { return filestore.New(t.TempDir()) })
}

func TestLayoutIsHearths(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	r := p.begin()
	require.NoError(t, r.Put(ctx, store.FrameFile(1), []byte("picture")))
	require.NoError(t, r.Append(ctx, store.TranscriptFile, []byte("words")))
	require.NoError(t, p.SetMemory(ctx, "", "memory"))
	require.NoError(t, r.Commit(ctx, []byte("{}")))
	require.NoError(t, r.Close())

	assert.Equal(t, store.Entry{ID: 1, Location: p.path("tester/sessions/0001"), State: store.Finished}, r.Entry())
	assert.Equal(t, []string{
		".hearth/tester/.locks/memory",
		".hearth/tester/.locks/project",
		".hearth/tester/memory.md",
		".hearth/tester/sessions/0001/frames/0001.png",
		".hearth/tester/sessions/0001/note.json",
		".hearth/tester/sessions/0001/transcript.md",
	}, p.tree())
}

func TestReadingCreatesNothing(t *testing.T) {
	p := newProject(t)
	assert.Empty(t, p.states())
	assert.Empty(t, p.memory())
	assert.Empty(t, p.changes(noon))
	_, err := p.Files(t.Context(), 1)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.NoDirExists(t, filepath.Join(p.dir, ".hearth"))

	p.write("tester/sessions/0001/transcript.md", "")
	assert.Equal(t, map[int]store.State{1: store.Interrupted}, p.states())
	assert.NoDirExists(t, filepath.Join(p.dir, ".hearth", "tester", ".locks"))
}

func TestTwoStoresShareOneLock(t *testing.T) {
	p := newProject(t)
	p.begin()
	t.Chdir(p.dir)
	other := filestore.New(".")
	t.Chdir(t.TempDir())

	_, err := other.Begin(t.Context())
	assert.ErrorIs(t, err, store.ErrBusy)
}

func TestOddEntriesAmongSessions(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{
		"0002/note.json", "9999/note.json", "10000/transcript.md", // sessions
		"10001", ".DS_Store", "0002 copy/note.json", "0000/x", "-003/x", "+004/x", "99999999999999999999/x",
	} {
		p.write("tester/sessions/"+name, "")
	}
	assert.Equal(t, 10002, p.begin().Entry().ID)
	assert.Equal(t, map[int]store.State{
		2: store.Finished, 9999: store.Finished, 10000: store.Interrupted, 10002: store.Running,
	}, p.states())
	for _, id := range []int{0, -3, 10001} {
		_, err := p.Files(t.Context(), id)
		assert.ErrorIs(t, err, fs.ErrNotExist, id)
	}
}

func TestASessionThatHearthStartsMeanwhileIsItsOwn(t *testing.T) {
	p := newProject(t)
	r := p.begin()
	p.write("tester/sessions/0002/transcript.md", "Hearth's")
	assert.Equal(t, map[int]store.State{1: store.Running, 2: store.Interrupted}, p.states())
	require.NoError(t, r.Close())
	assert.Equal(t, 3, p.begin().Entry().ID)
}

func TestCommitKeepsANoteThatSomeoneElseWrote(t *testing.T) {
	p := newProject(t)
	r := p.begin()
	p.write("tester/sessions/0001/note.json", "Hearth's")
	require.ErrorIs(t, r.Commit(t.Context(), []byte("ours")), fs.ErrExist)
	assert.Equal(t, "Hearth's", p.read("tester/sessions/0001/note.json"))
}

func TestACancelledSessionStillLeavesItsNote(t *testing.T) {
	p := newProject(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := p.Begin(ctx)
	require.ErrorIs(t, err, context.Canceled)

	require.NoError(t, p.begin().Commit(ctx, []byte("{}")))
	assert.Equal(t, map[int]store.State{1: store.Finished}, p.states())
}

func TestAFailedBeginFreesTheProject(t *testing.T) {
	p := newProject(t)
	p.write("tester/sessions", "a file in the way")
	_, err := p.Begin(t.Context())
	require.ErrorContains(t, err, "sessions")
	_, err = p.Sessions(t.Context())
	require.Error(t, err, "a failure must not pass for an empty history")

	require.NoError(t, os.Remove(p.path("tester/sessions")))
	p.begin()
}

func TestWritesStayInTheSession(t *testing.T) {
	r := newProject(t).begin()
	for _, name := range []string{"", ".", "../x", "/x", "a/../../x", "a\x00", "note.json", "NOTE.json", "note.json/x"} {
		assert.ErrorIs(t, r.Put(t.Context(), name, nil), fs.ErrInvalid, name)
		assert.ErrorIs(t, r.Append(t.Context(), name, nil), fs.ErrInvalid, name)
	}
}

func BenchmarkSessions2000(b *testing.B) {
	p := newProject(b)
	for id := range 2000 {
		name := store.NoteFile
		if id%10 == 0 {
			name = store.TranscriptFile // interrupted, which costs more to tell
		}
		p.write(fmt.Sprintf("tester/sessions/%04d/%s", id+1, name), "{}")
	}
	for b.Loop() {
		require.Len(b, p.states(), 2000)
	}
}

func BenchmarkPutPicture(b *testing.B) {
	r, picture, n := newProject(b).begin(), make([]byte, 64<<10), 0
	for b.Loop() {
		n++
		require.NoError(b, r.Put(b.Context(), store.FrameFile(n), picture))
	}
}
