package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/config"
)

type tree map[string]string

func (files tree) plant(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	return dir
}

func textOf(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(data)
}

func TestInitFindsHowTheGameStarts(t *testing.T) {
	const (
		vite  = `{"scripts": {"build": "vite build"}, "devDependencies": {"vite": "8"}}`
		build = "\nlaunch:\n  install: npm install && npm run build"
	)
	for name, c := range map[string]struct {
		files        tree
		engine, want string
	}{
		"a page":             {tree{"index.html": "", "docs/index.html": ""}, "files", "game: ."},
		"a page in a folder": {tree{"www/index.html": "", "node_modules/index.html": "", "notes.html": ""}, "files", "game: www"},
		"another name":       {tree{"My Game #2.HTML": ""}, "files", `game: "My Game #2.HTML"`},
		"only a file server": {tree{"index.html": "", "package.json": `{"scripts": {"start": "http-server"}}`}, "files", "game: ."},
		"its own server":     {tree{"public/index.html": "", "package.json": `{"scripts": {"start": "node server.js"}}`}, "package", "launch:\n  install: npm install\n  start: npm start"},
		"Vite":               {tree{"index.html": "", "package.json": "\ufeff" + vite}, "package", "game: dist" + build},
		"Vite with a root":   {tree{"package.json": vite, "vite.config.ts": "// outDir: 'no'\r\nroot: 'src',\r\nbuild: {outDir: '../www'}"}, "package", "game: www" + build},
		"Vite with pnpm":     {tree{"package.json": vite, "pnpm-lock.yaml": ""}, "package", "game: dist\nlaunch:\n  install: pnpm install && pnpm run build"},
		"a named config": {tree{
			"package.json": strings.Replace(vite, "vite build", "vite build --config vite/prod.mjs", 1), "vite/prod.mjs": `outDir: path.resolve(__dirname, "out")`,
		}, "package", "game: out" + build},
		"a build in place": {tree{"index.html": "", "package.json": `{"scripts": {"build": "tsc"}}`}, "package", "game: ." + build},
		"Godot": {tree{
			"project.godot": "", "export_presets.cfg": "platform=\"Linux\"\r\nexport_path=\"a.x86\"\r\nplatform=\"Web\"\r\nexport_path=\"out/a.html\"\r\n",
		}, "godot", "game: out/a.html"},
		"Godot, not exported": {tree{"project.godot": ""}, "godot", "game: build/web/index.html"},
		"Unity":               {tree{"ProjectSettings/ProjectVersion.txt": "", "Assets/T/index.html": "", "Out/Web/index.html": ""}, "unity", "game: Out/Web"},
		"LÖVE":                {tree{"src/main.lua": ""}, "love", "launch:\n  start: love src\n  url: \"tcp://127.0.0.1:${port}\""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := c.files.plant(t)
			done, err := config.Init(dir, config.InitOptions{GitHub: true})
			require.NoError(t, err)
			assert.Equal(t, c.engine, done.Engine)
			assert.Contains(t, textOf(t, dir, config.FileName), ".md\n"+c.want+"\nchecks:")
			loaded, err := config.Load(dir, config.Options{})
			require.NoError(t, err)
			checks, err := loaded.Checks()
			require.NoError(t, err)
			assert.Len(t, checks, 1)
			var workflow map[string]any
			require.NoError(t, yaml.Unmarshal([]byte(textOf(t, dir, ".github/workflows/playwitness.yml")), &workflow))
			assert.Contains(t, workflow, "jobs")
		})
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	own := tree{"main.lua": "-- mine", "playwitness.lua": "-- older", config.FileName: "launch: {start: ./run}", ".gitignore": "/.hearth\r\n*.love"}
	dir := own.plant(t)
	done, err := config.Init(dir, config.InitOptions{LoveDropIn: "-- newer"})
	require.NoError(t, err)
	assert.Equal(t, []string{".gitignore"}, done.Written)
	assert.Contains(t, done.Next[0], "first line of main.lua")

	done, err = config.Init(dir, config.InitOptions{LoveDropIn: "-- newer"})
	require.NoError(t, err)
	assert.Empty(t, done.Written)
	own[".gitignore"] += "\r\n# What Playwitness finds\r\n.test-report.json\r\nplaywitness-report/\r\n"
	for name, want := range own {
		assert.Equal(t, want, textOf(t, dir, name))
	}
}

func TestInitPutsTheWorkflowWhereGitHubLooks(t *testing.T) {
	root := tree{".git/HEAD": "", "games/${{x}}/a/index.html": "", "games/${{x}}/b/index.html": ""}.plant(t)
	project := filepath.Join(root, "games/${{x}}")
	_, err := config.Init(project, config.InitOptions{})
	require.ErrorIs(t, err, config.ErrInvalid)
	require.ErrorContains(t, err, "Name the game's folder")

	done, err := config.Init(project, config.InitOptions{Game: filepath.Join(project, "b"), GitHub: true})
	require.NoError(t, err)
	assert.Contains(t, done.Written, "../../.github/workflows/playwitness.yml")
	assert.Contains(t, textOf(t, root, ".github/workflows/playwitness.yml"), "working-directory: \"games/${{ '${{' }}x}}\"\n          game: b\n")
}

func TestInitRefusesWhatItCannotUse(t *testing.T) {
	for want, files := range map[string]tree{
		"it has no HTML page": {"readme.txt": ""},
		"not valid JSON":      {"package.json": "{"},
		"rename it":           {"index.html": "", "playwitness.yml": ""},
	} {
		dir := files.plant(t)
		_, err := config.Init(dir, config.InitOptions{})
		require.ErrorIs(t, err, config.ErrInvalid)
		require.ErrorContains(t, err, want)
		assert.NoFileExists(t, filepath.Join(dir, ".gitignore"))
	}
}
