package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// requireOnly also shows that no temporary file was left.
func requireOnly(t *testing.T, path, want string) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, string(data))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, entries, 1)
}

func TestWriteFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b", "file")
	require.NoError(t, WriteFile(path, []byte("the first")))
	require.NoError(t, WriteFileUnsynced(path, []byte("second")))
	requireOnly(t, path, "second")

	refusal := errors.New("no")
	require.ErrorIs(t, WriteFileIf(path, []byte("third"), func() error { return refusal }), refusal)
	requireOnly(t, path, "second")
}

func TestANewFileHasTheUsualMode(t *testing.T) {
	usual, ours := filepath.Join(t.TempDir(), "usual"), filepath.Join(t.TempDir(), "ours")
	require.NoError(t, errors.Join(os.WriteFile(usual, nil, 0o666), WriteFile(ours, nil)))
	want, err := os.Stat(usual)
	require.NoError(t, err)
	got, err := os.Stat(ours)
	require.NoError(t, err)
	assert.Equal(t, want.Mode(), got.Mode())
}

func TestCreatingNeverReplaces(t *testing.T) {
	for name, link := range map[string]placer{
		"with hard links":    os.Link,
		"without hard links": func(string, string) error { return errors.ErrUnsupported },
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "note")
			require.NoError(t, writeDurably(path, []byte("first"), exclusively(link)))
			require.ErrorIs(t, writeDurably(path, []byte("second"), exclusively(link)), fs.ErrExist)
			requireOnly(t, path, "first")
		})
	}
}

func TestRacingCallersGetFoldersOfTheirOwn(t *testing.T) {
	parent := filepath.Join(t.TempDir(), "sweeps")
	got := make([]int, 8)
	var wg sync.WaitGroup
	for i := range got {
		wg.Go(func() {
			id, dir, err := NextDir(parent)
			assert.NoError(t, err)
			assert.DirExists(t, dir)
			got[i] = id
		})
	}
	wg.Wait()
	assert.ElementsMatch(t, []int{1, 2, 3, 4, 5, 6, 7, 8}, got)
}

func TestAFolderTakenAtTheLastMomentIsPassedOver(t *testing.T) {
	parent := t.TempDir()
	_, dir, err := NextDirAfter(parent, func(id int) error {
		if id == 1 {
			return os.Mkdir(Dir(parent, id), 0o777)
		}
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(parent, "0002"), dir)
}

func TestNumbersRunOut(t *testing.T) {
	parent := t.TempDir()
	require.NoError(t, os.Mkdir(Dir(parent, maxID), 0o777))
	_, _, err := NextDir(parent)
	assert.ErrorContains(t, err, "999999999: rename it")
}

func TestWaitLockDoesNotWaitForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "lock")
		held, err := TryLock(path)
		require.NoError(t, err)

		_, err = WaitLock(t.Context(), path)
		require.ErrorIs(t, err, ErrLocked)
		ctx, cancel := context.WithTimeout(t.Context(), lockPatience/2)
		defer cancel()
		_, err = WaitLock(ctx, path)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.NoError(t, held.Unlock())
	})
}
