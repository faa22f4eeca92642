package route_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/tester/route"
)

// FuzzRouteFiles runs a route whose file and trail were changed at random, on a
// build that needs a repair, so that the trail is used too.
func FuzzRouteFiles(f *testing.F) {
	game, original := newHopper(), f.TempDir()
	tape, err := game.play(1, nil)
	require.NoError(f, err)
	_, err = route.Keep(f.Context(), game, "a", tape, route.KeepOptions{Options: route.Options{Project: original}, Until: "Level 2"})
	require.NoError(f, err)
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(original, route.Folder, name))
		require.NoError(f, err)
		return data
	}
	f.Add(read("a.json"), read("a/trail.json"))

	f.Fuzz(func(t *testing.T, file, trail []byte) {
		project := t.TempDir()
		require.NoError(t, os.CopyFS(project, os.DirFS(original)))
		require.NoError(t, os.WriteFile(filepath.Join(project, route.Folder, "a.json"), file, 0o644))
		require.NoError(t, os.WriteFile(filepath.Join(project, route.Folder, "a/trail.json"), trail, 0o644))
		if _, err := route.Load(project); err != nil {
			require.ErrorIs(t, err, route.ErrOptions)
			return
		}
		stuck := game.with(func(h *hopper) { h.jump = 1 })
		if report, err := route.Run(t.Context(), stuck, route.RunOptions{Options: route.Options{Project: project, RepairTries: 3}}); err == nil {
			require.NotEmpty(t, report.Text())
		}
	})
}
