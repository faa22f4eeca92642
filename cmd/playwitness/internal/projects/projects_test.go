package projects_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/projects"
)

// folders returns new folders with these names, as List would name them.
func folders(t *testing.T, names ...string) []string {
	t.Helper()
	parent, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	var dirs []string
	for _, name := range names {
		dirs = append(dirs, filepath.Join(parent, name))
		require.NoError(t, os.Mkdir(filepath.Join(parent, name), 0o777))
	}
	return dirs
}

func hearthWith(t *testing.T, list string) string {
	t.Helper()
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "recent-projects.json"), []byte(list), 0o666))
	return home
}

func TestListMergesOursWithHearths(t *testing.T) {
	home, dirs := t.TempDir(), folders(t, "both", "hearths", "moved", "ours")
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(dirs[0], link))
	t.Chdir(dirs[3])
	for _, dir := range []string{dirs[0], link, dirs[2], ".", dirs[3]} {
		require.NoError(t, projects.Add(home, dir))
	}
	require.NoError(t, os.Remove(dirs[2]))
	hearth := hearthWith(t, fmt.Sprintf("\ufeff[{\"path\":%q,\"name\":\"Both\\nof them\"},\r\n{\"path\":%q}]", link, dirs[1]))

	got, err := projects.List(home, hearth)
	require.NoError(t, err)
	assert.Equal(t, []projects.Project{
		{Path: dirs[0], Name: "Both of them"},
		{Path: dirs[1], Name: "hearths"},
		{Path: dirs[2], Name: "moved", Missing: true},
		{Path: dirs[3], Name: "ours"},
	}, got)
}

func TestListingNothingCreatesNothing(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	for _, home := range []string{"", absent} {
		got, err := projects.List(home, home)
		require.NoError(t, err)
		assert.Empty(t, got)
	}
	assert.NoDirExists(t, absent)
	assert.Error(t, projects.Add("", "."))
}

func TestRacingAddsLoseNothing(t *testing.T) {
	home := t.TempDir()
	var wg sync.WaitGroup
	for _, dir := range folders(t, "a", "b", "c", "d") {
		for range 3 {
			wg.Go(func() { assert.NoError(t, projects.Add(home, dir)) })
		}
	}
	wg.Wait()
	got, err := projects.List(home, "")
	require.NoError(t, err)
	assert.Len(t, got, 4)
}

func TestDamageCostsOneEntryAndIsReported(t *testing.T) {
	for damage, want := range map[string]string{
		"":                         "unexpected end",
		`{"version":1}`:            "not an absolute path",
		`{"version":2,"path":"/"}`: "newer Playwitness",
	} {
		home, dirs := t.TempDir(), folders(t, "damaged", "sound")
		require.NoError(t, projects.Add(home, dirs[0]))
		files, err := filepath.Glob(filepath.Join(home, "projects", "*"))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(files[0], []byte(damage), 0o666))
		require.NoError(t, projects.Add(home, dirs[1]))

		got, err := projects.List(home, "")
		assert.Equal(t, []projects.Project{{Path: dirs[1], Name: "sound"}}, got)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, files[0])

		require.NoError(t, projects.Add(home, dirs[0]))
		_, err = projects.List(home, "")
		require.NoError(t, err, "playing it again mends it")
	}
}

func TestDamageInHearthsListIsReported(t *testing.T) {
	home, dirs := t.TempDir(), folders(t, "hearths", "ours")
	require.NoError(t, projects.Add(home, dirs[1]))
	for list, want := range map[string]int{
		`[{"path":"/cut`: 1,
		`{}`:             1,
		fmt.Sprintf(`[7,null,{"path":%q}]`, dirs[0]): 2,
	} {
		got, err := projects.List(home, hearthWith(t, list))
		assert.Len(t, got, want, list)
		assert.ErrorContains(t, err, "recent-projects.json", list)
	}
}
