package config

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// staleMargin keeps a fresh clone from looking stale, since Git writes dist
	// a moment before src.
	staleMargin = 2 * time.Second
	// maxFiles bounds the search of one folder and all that it holds.
	maxFiles = 50_000
)

var (
	buildFolders = strings.Fields("dist build builds out export exports")
	// Any file in one of these folders is a source. Elsewhere only code is,
	// because reports and screenshots land there too.
	sourceFolders = strings.Fields("src source assets public static")
	codeEndings   = strings.Fields(".js .mjs .jsx .ts .tsx .vue .svelte .css .scss .glsl .wgsl .gd .tscn .cs .lua .hx .rs .c .cpp .h")
	// These hold code that is no part of the game.
	otherFolders = strings.Fields("node_modules test tests e2e coverage docs target library temp")
)

// staleWarning returns a warning if the game is a build, and a source beside it
// is newer than every file of the build. Otherwise it returns nothing.
func (c *Config) staleWarning(location string) string {
	build := c.buildFolder(location)
	if build == "" {
		return ""
	}
	_, built := newestFile(build, func(string, bool) bool { return true })
	source, edited := newestFile(filepath.Dir(build), isSource)
	if built.IsZero() || edited.Sub(built) <= staleMargin {
		return ""
	}
	return fmt.Sprintf("The build in %s may be stale: %s was changed after it was made, so these results may be about an older game. "+
		"Build it again, or put the build command under launch.install in %s.", c.relative(build), source, FileName)
}

// buildFolder returns the build folder that holds the game, or nothing if the
// game is served from its sources.
func (c *Config) buildFolder(location string) string {
	dir, err := filepath.Abs(location)
	if isURL(location) || err != nil {
		return ""
	}
	// Given a project that has no page of its own, the browser opens its dist.
	if exists(dir, "dist/index.html") && !exists(dir, "index.html") && !exists(dir, "game/index.html") {
		return filepath.Join(dir, "dist")
	}
	for range 3 { // as deep as build/web/index.html
		parent := filepath.Dir(dir)
		inProject := filepath.IsLocal(c.relative(parent)) || exists(parent, "package.json")
		if inProject && slices.Contains(buildFolders, strings.ToLower(filepath.Base(dir))) {
			return dir
		}
		dir = parent
	}
	return ""
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// isSource reports whether a file goes into the build, or a folder may hold one
// that does. The name is relative to the folder that holds the build.
func isSource(name string, isFolder bool) bool {
	name = strings.ToLower(name)
	base := path.Base(name)
	top, _, _ := strings.Cut(name, "/")
	switch {
	case strings.HasPrefix(base, "."), strings.Contains(base, ".test."), strings.Contains(base, ".spec."):
		return false
	case isFolder:
		return !slices.Contains(buildFolders, base) && !slices.Contains(otherFolders, base)
	}
	return name == "index.html" || slices.Contains(sourceFolders, top) || slices.Contains(codeEndings, path.Ext(base))
}

// newestFile returns the file under dir that was changed last, among the files
// and folders that keep accepts. It passes over what it cannot read, which is
// no reason to stop a job.
func newestFile(dir string, keep func(name string, isFolder bool) bool) (newest string, changed time.Time) {
	seen := 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error { // which returns no error
		seen++
		switch {
		case seen > maxFiles:
			return fs.SkipAll
		case name == ".": // the only name that may come without an entry
		case entry.IsDir() && !keep(name, true):
			return fs.SkipDir
		case !entry.IsDir() && keep(name, false):
			if info, err := entry.Info(); err == nil && info.ModTime().After(changed) {
				newest, changed = name, info.ModTime()
			}
		}
		return nil
	})
	return newest, changed
}
