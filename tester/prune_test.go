package tester_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/check"
)

func contents(t *testing.T, dir string) (files map[string]string, size int64) {
	t.Helper()
	files = map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name], size = string(data), size+int64(len(data))
		return err
	}))
	return files, size
}

func TestPruneTakesOnlyPicturesAndSparesWhatTheNextSessionNeeds(t *testing.T) {
	r, project := newRig(t), t.TempDir()
	r.sessions = filestore.New(project)
	r.play(turns("TAP: right"), tester.Options{})
	r.play(turns("TAP: right"), tester.Options{}) // the baseline
	for range 2 {                                 // the second is the previous session
		_, err := tester.New(r.game, scout.New(), r.sessions, tester.Options{Turns: 3}).Run(t.Context())
		require.NoError(t, err)
	}
	for range 2 {
		_, err := check.Run(t.Context(), r.game, []check.Check{{Name: `![a](b.png) ="data:image/x"`, Steps: []check.Step{check.ExpectCleanConsole{}}}}, check.Options{Project: project})
		require.NoError(t, err)
	}
	require.NoError(t, os.Remove(filepath.Join(project, ".hearth/checks/0002/report.json")), "as while it runs")
	before, sizeBefore := contents(t, project)

	untouched, err := tester.Prune(t.Context(), project, r.sessions, tester.PruneOptions{})
	require.NoError(t, err)
	assert.Empty(t, untouched, "all are among the latest ten")
	planned, err := tester.Prune(t.Context(), project, r.sessions, tester.PruneOptions{Keep: -1, DryRun: true})
	require.NoError(t, err)
	same, _ := contents(t, project)
	require.Equal(t, before, same)

	pruned, err := tester.Prune(t.Context(), project, r.sessions, tester.PruneOptions{Keep: -1})
	require.NoError(t, err)
	assert.Equal(t, planned, pruned)
	after, sizeAfter := contents(t, project)
	var dirs []string
	for _, p := range pruned {
		dirs, sizeAfter = append(dirs, p.Dir), sizeAfter+p.Bytes
		assert.Contains(t, after, p.Dir+"/"+store.PrunedFile)
	}
	assert.Equal(t, []string{".hearth/tester/sessions/0001", ".hearth/tester/sessions/0003", ".hearth/checks/0001"}, dirs)
	assert.Equal(t, sizeBefore, sizeAfter, "the bytes that it reports are those that went")
	for name, was := range before {
		switch now, there := after[name]; {
		case !there:
			assert.Regexp(t, `(sessions/000[13]|checks/0001)/.*\.png$`, name)
		case now != was:
			assert.Regexp(t, `checks/0001/report\.(html|md)$`, name)
			assert.Contains(t, now, "were pruned")
			assert.NotRegexp(t, `base64|frames/`, now)
			assert.Contains(t, now, "b.png", "the owner's words stay")
		}
	}

	again, err := tester.Prune(t.Context(), project, r.sessions, tester.PruneOptions{Keep: -1})
	require.NoError(t, err)
	assert.Empty(t, again)
	replayed, err := tester.Replay(t.Context(), r.game, r.sessions, 1, tester.ReplayOptions{})
	require.NoError(t, err)
	assert.Equal(t, "the pictures of session 1 were pruned", replayed.Reason)
	_, err = r.run(t.Context(), r.model, tester.Options{From: tester.Moment{Session: 1}})
	require.ErrorIs(t, err, tester.ErrOptions)
	assert.True(t, r.play(turns("TAP: right"), tester.Options{}).Comparison.Identical())
}
