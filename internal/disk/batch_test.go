package disk

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABatchThatWasCutShortIsFinished(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{"a.json": {Data: []byte("old")}, "stale.png": {}, "a": {}}))
	// The file a is where a folder has to go, so the batch stops part of the way.
	require.Error(t, WriteBatch(dir, "a", map[string][]byte{"a.json": []byte("new"), "a/1.png": []byte("picture"), "stale.png": nil, "never.png": nil}))
	require.NoError(t, os.Remove(filepath.Join(dir, "a")))

	require.NoError(t, FinishBatches(dir))
	for name, want := range map[string]string{"a.json": "new", "a/1.png": "picture"} {
		got, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 2)
	assert.NoError(t, FinishBatches(filepath.Join(dir, "absent")))
}

func TestABatchStaysInItsFolder(t *testing.T) {
	dir := t.TempDir()
	assert.ErrorContains(t, WriteBatch(filepath.Join(dir, "routes"), "a", map[string][]byte{"../outside": {1}}), "outside its folder")
	assert.NoFileExists(t, filepath.Join(dir, "outside"))
}
