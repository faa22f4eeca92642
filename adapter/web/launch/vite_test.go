//go:build unix

package launch_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/adapter/web/launch"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/internal/testenv"
)

func TestViteAndPhaser(t *testing.T) {
	modules := filepath.Dir(testenv.Module(t, "vite"))
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/vite")))

	server, err := launch.Start(t.Context(), launch.Options{
		Dir:     dir,
		Install: "mkdir node_modules && ln -s ${modules}/phaser ${modules}/vite ${modules}/.bin node_modules",
		Start:   "npm start -- --port ${port}",
		Vars:    map[string]string{"modules": modules},
	})
	require.NoError(t, err)
	defer func() { assert.NoError(t, server.Close()) }()
	browser, err := web.New(server.URL, web.Options{})
	require.NoError(t, err)
	defer func() { assert.NoError(t, browser.Close()) }()
	game, err := browser.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)

	before, err := game.Picture(t.Context())
	require.NoError(t, err)
	var obs adapter.Observation
	for _, s := range game.Capabilities().Tap([]adapter.Input{{Kind: adapter.InputKey, Name: "Space", Down: true}}, 6) {
		s.Senses = adapter.SenseStats
		obs, err = game.Step(t.Context(), s)
		require.NoError(t, err)
		assert.Empty(t, obs.Incidents)
	}
	assert.Equal(t, map[string]float64{"x": 150}, obs.Stats)
	after, err := game.Picture(t.Context())
	require.NoError(t, err)
	moved, err := picture.Compare(before, after)
	require.NoError(t, err)
	assert.False(t, moved.Same())

	require.NoError(t, server.Close())
	_, err = get(server.URL)
	assert.Error(t, err, "Vite outlived npm")
}
