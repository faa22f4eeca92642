// Package scaffold looks at a project that has no config yet, and works out how
// its game is built and where it is.
package scaffold

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
)

// Engine is what a game is made with, as far as starting it goes.
type Engine string

// The engines that are told apart.
const (
	Files   Engine = "files"   // a page that needs no build
	Package Engine = "package" // a package.json with a script that builds or serves it
	Godot   Engine = "godot"
	Unity   Engine = "unity"
	Love    Engine = "love"
)

// Game says how to get a project's game running. Its paths are from the project.
type Game struct {
	Engine Engine
	// Location is the game's folder or page. It is empty if Start serves the game.
	Location string
	// Install and Build are commands that run first. Start serves the game at URL.
	Install, Build, Start, URL string
	// Source is the folder that holds a LÖVE game's main.lua.
	Source string
}

// Commands returns what has to run before the game can start, as one line.
func (g Game) Commands() string {
	return strings.Join(slices.DeleteFunc([]string{g.Install, g.Build}, func(c string) bool { return c == "" }), " && ")
}

const (
	maxManifest = 4 << 20
	// maxDepth reaches a page such as Builds/WebGL/Game/index.html.
	maxDepth = 3
	// maxFolders bounds the search for a page, should this be a home folder.
	maxFolders = 2000
)

// ErrNoPage means that the project has no game that can be recognised.
var ErrNoPage = errors.New("it has no HTML page, package.json script, Godot or Unity project, or main.lua")

// Detect looks at a project's files.
func Detect(project fs.FS) (Game, error) {
	switch {
	case has(project, "project.godot"):
		return godot(project)
	case has(project, "ProjectSettings/ProjectVersion.txt"):
		page, _ := findPage(project, "Assets", "Library", "Packages", "Temp") // there is none before the first build
		return Game{Engine: Unity, Location: cmp.Or(page, "Builds/WebGL")}, nil
	}
	for _, dir := range []string{".", "src", "game"} {
		if has(project, path.Join(dir, "main.lua")) {
			return Game{Engine: Love, Source: dir, Start: "love " + dir, URL: "tcp://127.0.0.1:${port}"}, nil
		}
	}
	if has(project, "package.json") {
		return node(project)
	}
	page, err := findPage(project)
	return Game{Engine: Files, Location: page}, err
}

func has(project fs.FS, name string) bool {
	_, err := fs.Stat(project, name)
	return err == nil
}

// Read returns the text of a small file, or nothing if there is no such file.
func Read(project fs.FS, name string) (string, error) {
	f, err := project.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	data, err := plain.Read(f, maxManifest)
	if err := errors.Join(err, f.Close()); err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return string(data), nil
}

// Godot 4 calls the platform Web, and Godot 3 HTML5.
var webPreset = regexp.MustCompile(`(?s)platform="(?:Web|HTML5)".*?export_path="([^"]*)"`)

func godot(project fs.FS) (Game, error) {
	presets, err := Read(project, "export_presets.cfg")
	page := firstGroup(webPreset, presets)
	if page == "" {
		page, _ = findPage(project, "addons") // there is none before the first export
	}
	return Game{Engine: Godot, Location: cmp.Or(page, "build/web/index.html")}, err
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// bundlers are the tools that build a whole site into a folder, with the folder
// that each uses by default. A tool that is built on another comes before it.
var bundlers = [][2]string{
	{"@sveltejs/kit", "build"}, {"react-scripts", "build"}, {"snowpack", "build"}, {"astro", "dist"},
	{"vite", "dist"}, {"parcel", "dist"}, {"parcel-bundler", "dist"}, {"@rsbuild/core", "dist"}, {"html-webpack-plugin", "dist"},
}

// managers are the package managers besides npm, by their lock files.
var managers = [][2]string{{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"}}

func node(project fs.FS) (Game, error) {
	text, err := Read(project, "package.json")
	if err != nil {
		return Game{}, err
	}
	var manifest struct{ Scripts, Dependencies, DevDependencies map[string]string }
	if err := json.Unmarshal([]byte(text), &manifest); err != nil {
		return Game{}, fmt.Errorf("its package.json is not valid JSON: %w", err)
	}
	manager := "npm"
	if i := slices.IndexFunc(managers, func(m [2]string) bool { return has(project, m[0]) }); i >= 0 {
		manager = managers[i][1]
	}
	game := Game{Engine: Package, Install: manager + " install"}
	page, pageErr := findPage(project)
	if manifest.Scripts["build"] != "" {
		game.Build, game.Location = manager+" run build", cmp.Or(page, "dist")
		for _, b := range bundlers {
			if manifest.Dependencies[b[0]]+manifest.DevDependencies[b[0]] != "" {
				game.Location, err = outputFolder(project, manifest.Scripts["build"], b[1])
				break
			}
		}
		return game, err
	}
	// A game with a server of its own needs that server. One that only has a
	// script to serve its files is better served by us.
	if start := manifest.Scripts["start"]; strings.HasPrefix(start, "node ") || start != "" && page == "" {
		game.Start = manager + " start"
		return game, nil
	}
	return Game{Engine: Files, Location: page}, pageErr
}

var (
	configFlag = regexp.MustCompile(`(?:--config|-c)[ =](\S+)`)
	outputFlag = regexp.MustCompile(`--(?:outDir|dist-dir|out-dir|output-path)[ =](\S+)`)
	outputKey  = regexp.MustCompile(`(?m)^[^/\n]*\b(?:outDir|path):\s*(?:[\w.]+\(__dirname,\s*)?["']([^"']+)["']`)
	rootKey    = regexp.MustCompile(`(?m)^[^/\n]*\broot:\s*(?:[\w.]+\(__dirname,\s*)?["']([^"']+)["']`)
)

// outputFolder returns where a bundler writes: what its script or its config
// says in plain text, or else its default. The config is not run.
func outputFolder(project fs.FS, script, usual string) (string, error) {
	vite, viteErr := fs.Glob(project, "vite.config.*")
	webpack, webpackErr := fs.Glob(project, "webpack.config.*")
	configs, err := slices.Concat(vite, webpack), errors.Join(viteErr, webpackErr)
	if named := path.Clean(firstGroup(configFlag, script)); fs.ValidPath(named) && named != "." {
		configs = []string{named}
	}
	var config string
	if len(configs) > 0 {
		config, err = Read(project, configs[0])
	}
	out, root := cmp.Or(firstGroup(outputFlag, script), firstGroup(outputKey, config), usual), firstGroup(rootKey, config)
	if strings.Contains(outputKey.FindString(config), "__dirname") {
		root = ""
	}
	return path.Join(root, out), err
}

// findPage returns the folder of the topmost index.html, or else the topmost
// page of another name. It refuses to choose between equals.
func findPage(project fs.FS, skip ...string) (string, error) {
	skip = append(skip, "node_modules", "test", "tests", "coverage", ReportFolder)
	var others []string
	level := []string{"."}
	for range maxDepth + 1 {
		var indexes, pages, deeper []string
		for _, dir := range level[:min(len(level), maxFolders)] {
			entries, _ := fs.ReadDir(project, dir) // a folder that cannot be read holds no game
			for _, entry := range entries {
				switch name := path.Join(dir, entry.Name()); {
				case strings.HasPrefix(entry.Name(), ".") || slices.Contains(skip, entry.Name()):
				case entry.IsDir():
					deeper = append(deeper, name)
				case entry.Name() == "index.html":
					indexes = append(indexes, dir)
				case slices.Contains([]string{".html", ".htm"}, strings.ToLower(path.Ext(name))):
					pages = append(pages, name)
				}
			}
		}
		if len(indexes) > 0 {
			return only(indexes)
		}
		if len(others) == 0 {
			others = pages
		}
		level = deeper
	}
	return only(others)
}

func only(pages []string) (string, error) {
	switch len(pages) {
	case 0:
		return "", ErrNoPage
	case 1:
		return pages[0], nil
	}
	return "", fmt.Errorf("it could be any of %s", plain.Some(pages, 5))
}
