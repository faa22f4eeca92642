//go:build drills

package filestore_test

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/store"
)

func TestDrillKillsLeaveNothingHalfWritten(t *testing.T) {
	counts := killAtRandom(t, 200)
	t.Logf("200 kills: %d sessions finished, %d interrupted", counts[store.Finished], counts[store.Interrupted])
	assert.Positive(t, counts[store.Interrupted], "no kill met a session")
}

// onSmallDisk runs drill on a project with a 1 MiB disk of its own. Mounting one
// takes a private namespace, so the test first starts itself again in one.
func onSmallDisk(t *testing.T, drill func(project)) {
	t.Helper()
	const inside = "FILESTORE_TEST_IN_NAMESPACE"
	if os.Getenv(inside) == "" {
		cmd := exec.Command("unshare", "--map-root-user", "--mount", os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), inside+"=1")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Contains(t, string(out), "--- PASS: "+t.Name())
		return
	}
	p := newProject(t)
	require.NoError(t, syscall.Mount("tmpfs", p.dir, "tmpfs", 0, "size=1m"))
	t.Cleanup(func() { assert.NoError(t, syscall.Unmount(p.dir, 0)) })
	drill(p)
}

func TestDrillFullDisk(t *testing.T) {
	onSmallDisk(t, func(p project) {
		ctx, r := t.Context(), p.begin()
		require.NoError(t, p.SetMemory(ctx, "", "kept"))
		require.NoError(t, r.Put(ctx, store.TapeFile, []byte("kept")))
		require.ErrorIs(t, r.Append(ctx, "ballast", make([]byte, 2<<20)), syscall.ENOSPC)
		before := p.tree()

		require.ErrorIs(t, r.Put(ctx, store.TapeFile, []byte("lost")), syscall.ENOSPC)
		require.ErrorIs(t, p.SetMemory(ctx, "kept", "lost"), syscall.ENOSPC)
		require.ErrorIs(t, r.Commit(ctx, []byte("{}")), syscall.ENOSPC)
		assert.Equal(t, before, p.tree())
		assert.Equal(t, "kept", p.memory())
		assert.Equal(t, "kept", p.read("tester/sessions/0001/tape.json"))

		require.NoError(t, os.Remove(p.path("tester/sessions/0001/ballast")))
		require.NoError(t, r.Commit(ctx, []byte("{}")), "a failed Commit can be tried again")
	})
}

func TestDrillReadOnlyDisk(t *testing.T) {
	onSmallDisk(t, func(p project) {
		p.write(memoryFile, "kept")
		p.write("tester/sessions/0001/note.json", "{}")
		killed := p.startPeer()
		killed.do("begin")
		killed.kill()
		require.NoError(t, syscall.Mount("", p.dir, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))

		assert.Equal(t, map[int]store.State{1: store.Finished, 2: store.Interrupted}, p.states())
		_, err := p.Begin(t.Context())
		require.ErrorIs(t, err, syscall.EROFS)
		require.ErrorIs(t, p.SetMemory(t.Context(), "kept", "lost"), syscall.EROFS)
		assert.Equal(t, "kept", p.memory())
	})
}
