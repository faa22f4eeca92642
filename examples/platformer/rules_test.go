package platformer

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// node runs a script in testdata on a build of the game, and returns what it printed.
func node(t *testing.T, script string, edit Edit, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, Write(dir, Options{Edit: edit}))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "package.json"), []byte(`{"type": "module"}`), 0o644))
	args = append([]string{filepath.Join("testdata", script), dir}, args...)
	out, err := exec.CommandContext(t.Context(), "node", args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func assertSearchAgrees(t *testing.T, edit Edit) {
	t.Helper()
	verdict := node(t, "search.mjs", edit)
	t.Log(verdict)
	if edit.Finishable {
		assert.Equal(t, "finishable", verdict)
	} else {
		assert.Regexp(t, "^unfinishable: ", verdict)
	}
}

func TestEditsApply(t *testing.T) {
	names := map[string]bool{}
	finishable := map[bool]int{}
	for _, edit := range Edits() {
		assert.NoError(t, Write(t.TempDir(), Options{Edit: edit}), edit.Name)
		assert.NotEqual(t, edit.change.from, edit.change.to, edit.Name)
		names[edit.Name] = true
		finishable[edit.Finishable]++
	}
	assert.Len(t, names, 45)
	assert.Equal(t, map[bool]int{true: 30, false: 15}, finishable)
}

// The drill searches every edit. This is one of each kind.
func TestSearch(t *testing.T) {
	edits := Edits()
	for _, name := range []string{"jump-15-lower", "level-1-wide-gap"} {
		t.Run(name, func(t *testing.T) {
			assertSearchAgrees(t, edits[slices.IndexFunc(edits, func(e Edit) bool { return e.Name == name })])
		})
	}
}

func TestWalkthroughHasMargins(t *testing.T) {
	holds, err := json.Marshal(ways())
	require.NoError(t, err)
	assert.Empty(t, node(t, "margins.mjs", Edit{}, "6", string(holds)))
	assert.NotEmpty(t, node(t, "margins.mjs", Edit{}, "15", string(holds)), "timing should matter")
}
