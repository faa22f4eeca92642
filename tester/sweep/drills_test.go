//go:build drills

package sweep_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/examples/platformer"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/sweep"
)

// openPlatformer opens a copy of the platformer, with more code at the start of each tick.
func openPlatformer(t *testing.T, code string) adapter.GameAdapter {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, platformer.Write(dir, platformer.Options{}))
	main := filepath.Join(dir, "main.js")
	source, err := os.ReadFile(main)
	require.NoError(t, err)
	require.Contains(t, string(source), "  tick() {")
	require.NoError(t, os.WriteFile(main, []byte(strings.Replace(string(source), "  tick() {", "  tick() {"+code, 1)), 0o644))
	game, err := web.New(dir, web.Options{Offline: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, game.Close()) })
	return game
}

func TestDrillACrashInLevel3IsFoundFromARoute(t *testing.T) {
	healthy, project := openPlatformer(t, ""), t.TempDir()
	run, err := adapter.Record(t.Context(), healthy, adapter.OpenOptions{})
	require.NoError(t, err)
	for _, part := range platformer.Walkthrough()[:3] {
		for _, s := range part {
			_, err := run.Step(t.Context(), s)
			require.NoError(t, err)
		}
	}
	require.NoError(t, run.Close())
	_, err = route.Keep(t.Context(), healthy, "to-level-3", run.Tape(), route.KeepOptions{Options: route.Options{Project: project}, Until: "scene:level-3"})
	require.NoError(t, err)

	broken := openPlatformer(t, `
		this.ran = this.game.level === 3 && this.controls.move > 0 ? (this.ran ?? 0) + 1 : 0;
		if (this.ran === 3 * RATE) this.stamina.drain();`)
	r := swept(t, broken, sweep.Options{Project: project})
	t.Log(r.Text())
	f := only(t, r, sweep.Crash)
	assert.Equal(t, "to-level-3", f.From)
	f.Repro.Data, err = os.ReadFile(filepath.Join(project, f.Repro.Tape))
	require.NoError(t, err)
	assert.Equal(t, sweep.StillThere, verified(t, broken, f).Status)
	fixed := verified(t, healthy, f)
	assert.Equal(t, sweep.Gone, fixed.Status, fixed.Reason)
}
