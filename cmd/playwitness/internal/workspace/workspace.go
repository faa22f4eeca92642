// Package workspace joins the library to a project on disk: it finds the
// project, reads its config, and opens the game and the model that flags and
// config name. The command and the MCP server are both thin layers over it.
package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/backend/auto"
	"github.com/playwitness/playwitness/config"
	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/ci"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/sweep"
)

// Options is what the caller said. It wins over the config.
type Options struct {
	// Project and Config are a folder and a file. Empty means the default.
	Project, Config string
	// Game is GAME, with a path relative to the current folder.
	Game string
	// Vars are values for the config's variables.
	Vars              map[string]string
	Offline, RealTime bool
	// RealAutoplay applies the browser's autoplay policy.
	RealAutoplay bool
	// HangAfter is how long the game may take over one frame or request.
	HangAfter time.Duration
	// Machine is what new runs are played on.
	Machine adapter.Machine
	Model   ModelOptions
	// NoClips spares the replay that gives each failure its clip.
	NoClips bool

	// Getenv reads the environment. Nil means an empty one.
	Getenv func(string) string
	// Progress gets lines that are no result. It may be nil.
	Progress func(string)
}

// Workspace is a project, with its config read.
type Workspace struct {
	// Dir is the project's folder, as an absolute path.
	Dir    string
	Config *config.Config
	Store  *filestore.Store
	// Options may be changed before a game or a model is opened.
	Options Options
}

// Open finds the project and reads its config. It writes nothing.
func Open(opts Options) (*Workspace, error) {
	dir, err := FindProject(opts)
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(dir, config.Options{File: opts.Config, Vars: opts.Vars})
	if err != nil {
		return nil, err
	}
	if opts.HangAfter < 0 {
		return nil, WrongCall("--hang-after is %v: give a time above zero", opts.HangAfter)
	}
	opts.Machine.Device = adapter.Device(strings.ToLower(string(opts.Machine.Device)))
	if err := opts.Machine.Validate(); err != nil {
		return nil, WrongCall("%v", err)
	}
	if opts.Getenv == nil {
		opts.Getenv = func(string) string { return "" }
	}
	if opts.Progress == nil {
		opts.Progress = func(string) {}
	}
	w := &Workspace{Dir: dir, Config: cfg, Store: filestore.New(dir), Options: opts}
	if opts.Config == "" {
		w.warnOfUnread(config.FileName)
	}
	return w, nil
}

// warnOfUnread names each file that looks like the project's file of that name,
// and is passed over because the real one is there too.
func (w *Workspace) warnOfUnread(name string) {
	if !has(w.Dir, name) {
		return
	}
	for _, other := range disk.Misnamed(w.Path(name)) {
		w.Options.Progress(fmt.Sprintf("Warning: %s is not read. Move what it says into %s.", other, filepath.Base(name)))
	}
}

const (
	// buildFolder is erased by the next build, so it is never the project.
	buildFolder  = "dist"
	testerFolder = ".hearth/tester"
)

// FindProject returns the project's folder: the one named, or the nearest at
// or above the game's that is marked as a project, or else the game's own.
func FindProject(opts Options) (string, error) {
	if opts.Project != "" {
		if info, err := os.Stat(opts.Project); err != nil || !info.IsDir() {
			return "", WrongCall("there is no project folder at %s%s", opts.Project, disk.SlashHint(opts.Project))
		}
		return filepath.Abs(opts.Project)
	}
	own, err := filepath.Abs(gameFolder(opts.Game))
	if err != nil {
		return "", err
	}
	if filepath.Base(own) == buildFolder {
		own = filepath.Dir(own)
	}
	for dir := own; ; dir = filepath.Dir(dir) {
		if isProject(dir) {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if opts.Game != "" && !has(own, ".") {
		return FindProject(Options{})
	}
	return own, nil
}

// gameFolder returns the game's folder, which a failed build may have erased.
// For a URL, it is the current one.
func gameFolder(game string) string {
	info, err := os.Stat(game)
	switch {
	case strings.Contains(game, "://"):
		return "."
	case err == nil && !info.IsDir(), err != nil && filepath.Base(filepath.Dir(game)) == buildFolder:
		return filepath.Dir(game)
	}
	return game
}

// ProjectWithSessions returns the game's project, or the current folder's if
// the game is a build that has never been played. It is empty if neither has sessions.
func ProjectWithSessions(game string) string { return projectWith(testerFolder, game) }

// ProjectWithRoutes is [ProjectWithSessions] for routes.
func ProjectWithRoutes(game string) string { return projectWith(route.Folder, game) }

func projectWith(folder, game string) string {
	for _, from := range []string{game, ""} {
		if dir, err := FindProject(Options{Game: from}); err == nil && has(dir, folder) {
			return dir
		}
	}
	return ""
}

func isProject(dir string) bool {
	marked := has(dir, config.FileName) || has(dir, testerFolder) || has(dir, route.Folder) || has(dir, "package.json") ||
		len(disk.Misnamed(filepath.Join(dir, config.FileName))) > 0
	return marked && filepath.Base(dir) != buildFolder
}

func has(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// Path returns a path from the config or a stored file, which is relative to the project.
func (w *Workspace) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.Dir, filepath.FromSlash(path))
}

type wrongCall struct{ error }

func (e wrongCall) Unwrap() error { return e.error }

// WrongCall returns an error that is the caller's mistake.
func WrongCall(format string, args ...any) error { return wrongCall{fmt.Errorf(format, args...)} }

// IsWrongCall reports whether err is a mistake in the flags or the config, or
// no game at the path, as opposed to a job that could not be done.
func IsWrongCall(err error) bool {
	_, wrong := errors.AsType[wrongCall](err)
	refusals := []error{config.ErrInvalid, web.ErrNoGame, web.ErrOptions, auto.ErrOptions, tester.ErrOptions, sweep.ErrOptions, sweep.ErrFormat, check.ErrChecklist, route.ErrOptions, ci.ErrOptions}
	return wrong || slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) })
}
