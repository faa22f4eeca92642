package workspace

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend/auto"
)

func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, content := t.TempDir(), fstest.MapFS{}
	for name, data := range files {
		content[name] = &fstest.MapFile{Data: []byte(data)}
	}
	require.NoError(t, os.CopyFS(dir, content))
	return dir
}

func TestFindProject(t *testing.T) {
	root := tree(t, map[string]string{
		"bare/index.html":                  "",
		"built/dist/index.html":            "",
		"built/dist/package.json":          "",
		"npm/package.json":                 "",
		"npm/public/levels/one.html":       "",
		"npm/old/.hearth/tester/memory.md": "",
		"npm/old/game/index.html":          "",
	})
	t.Chdir(filepath.Join(root, "npm", "public"))
	for game, want := range map[string]string{
		"../../bare":                 "bare",
		"../../built/dist":           "built",
		"levels/one.html":            "npm",
		"../old/dist":                "npm/old",
		"../../bare/dist/index.html": "bare",
		"../../typo":                 "npm",
		"../old/game":                "npm/old",
		"http://localhost:8000":      "npm",
		"":                           "npm",
	} {
		got, err := FindProject(Options{Game: game})
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(root, want), got, game)
	}
}

func TestTheConfigsModelBelongsToItsBackend(t *testing.T) {
	dir := tree(t, map[string]string{"playwitness.yaml": "model: {backend: openai, name: local, base_url: 'http://localhost:1/v1', max_calls: 9}"})
	for backend, want := range map[string]ModelOptions{
		"":          {Backend: "openai", Name: "local", BaseURL: "http://localhost:1/v1", MaxCalls: 9},
		"Anthropic": {Backend: "anthropic", MaxCalls: 9},
	} {
		ws, err := Open(Options{Project: dir, Model: ModelOptions{Backend: backend}})
		require.NoError(t, err)
		assert.Equal(t, want, ws.ModelOptions())
	}
}

func TestAWrongPathIsReportedBeforeAMissingModel(t *testing.T) {
	dir := tree(t, map[string]string{"index.html": ""})
	for game, wrongCall := range map[string]bool{dir: false, filepath.Join(dir, "missing"): true} {
		ws, err := Open(Options{Project: dir, Game: game, Model: ModelOptions{Backend: "anthropic"}})
		require.NoError(t, err)
		_, _, err = ws.Session(t.Context(), Play{})
		require.Error(t, err)
		require.NotErrorIs(t, err, auto.ErrOptions)
		assert.Equal(t, wrongCall, IsWrongCall(err), err)
	}
}

func TestAFileThatIsPassedOverIsNamed(t *testing.T) {
	dir := tree(t, map[string]string{
		"playwitness.yaml": "game: tcp://127.0.0.1:7777", "playwitness.yaml.txt": "",
		".hearth/tester/memory.md": "", ".hearth/tester/memory.md.txt": "",
	})
	var said string
	ws, err := Open(Options{Project: dir, Model: ModelOptions{Backend: Scout}, Progress: func(line string) { said += line }})
	require.NoError(t, err)
	_, game, err := ws.Session(t.Context(), Play{})
	require.NoError(t, err)
	ws.Leave(game)
	assert.Contains(t, said, "playwitness.yaml.txt is not read")
	assert.Contains(t, said, "memory.md.txt is not read")
}
