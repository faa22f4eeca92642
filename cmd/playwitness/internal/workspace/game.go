package workspace

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/adapter/web/launch"
	"github.com/playwitness/playwitness/adapter/wire"
	"github.com/playwitness/playwitness/tester/check"
)

// launched stands for the game's location when it is launched, since its port
// differs from run to run.
const launched = "launched from the config"

// Game is a game that is ready to be opened, with whatever serves it.
type Game struct {
	adapter.GameAdapter
	// Server is nil unless the config launched the game.
	Server *launch.Server
	// Setup is the config's setup:, or nil.
	Setup adapter.Setup

	location string
	closers  []func() error
}

// Traits names the game relative to the project, so that a tape still finds it
// when the project has moved.
func (g *Game) Traits() adapter.Traits {
	traits := g.GameAdapter.Traits()
	traits.Location = g.location
	return traits
}

// Close ends the browser and the server.
func (g *Game) Close() error {
	var err error
	for _, closer := range g.closers {
		err = errors.Join(closer(), err)
	}
	g.closers = nil
	return err
}

// Game opens the game that the caller named, or else the config's. The caller closes it.
func (w *Workspace) Game(ctx context.Context) (*Game, error) { return w.RecordedGame(ctx, "") }

// RecordedGame is [Workspace.Game] for a tape: unless the caller named another,
// it opens the game at the tape's location.
func (w *Workspace) RecordedGame(ctx context.Context, recorded string) (*Game, error) {
	location, build, err := w.locate(recorded)
	if err != nil {
		return nil, err
	}
	steps, err := w.Config.Setup()
	if err != nil {
		return nil, err
	}
	g := &Game{location: w.relative(location)}
	port := 0
	if build != nil {
		build.Dir, build.Progress = w.Path(build.Dir), w.Options.Progress
		if g.Server, err = launch.Start(ctx, *build); err != nil {
			return nil, err
		}
		if port = g.Server.Port; g.Server.URL != "" {
			location, g.location = g.Server.URL, launched
		}
		g.closers = append(g.closers, g.Server.Close)
	}
	if len(steps) > 0 {
		g.Setup = check.Setup(steps, w.Config.CheckOptions(port))
	}
	if err := w.connect(g, location); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// ProbeGame returns the error of a game that is not there, without starting anything.
func (w *Workspace) ProbeGame() error {
	location, build, err := w.locate("")
	if err != nil || build != nil {
		return err
	}
	var g Game
	return errors.Join(w.connect(&g, location), g.Close())
}

// locate returns where the game is, and what must be launched first, if anything.
func (w *Workspace) locate(recorded string) (location string, build *launch.Options, err error) {
	if w.Options.Game != "" {
		return w.Options.Game, nil, nil
	}
	if location, err = w.Config.Game(); err != nil {
		return "", nil, err
	}
	if build, err = w.Config.Launch(); err != nil {
		return "", nil, err
	}
	configured := recorded == launched || location != "" && recorded == w.relative(w.resolve(location))
	if recorded != "" && !configured {
		return w.resolve(recorded), nil, nil
	}
	if location == "" && build == nil {
		return "", nil, WrongCall("no game was given: name its folder, file or URL, or put game: or launch: in playwitness.yaml")
	}
	return w.resolve(location), build, nil
}

func isURL(location string) bool { return strings.Contains(location, "://") }

func (w *Workspace) resolve(location string) string {
	if isURL(location) {
		return location
	}
	return w.Path(location)
}

func (w *Workspace) relative(location string) string {
	if isURL(location) {
		return location
	}
	abs, err := filepath.Abs(location)
	if err != nil {
		return location
	}
	if rel, err := filepath.Rel(w.Dir, abs); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return abs
}

func (w *Workspace) connect(g *Game, location string) error {
	if strings.HasPrefix(strings.ToLower(location), "tcp://") {
		g.GameAdapter = wire.New(location, wire.Options{Actions: w.Config.Actions})
		return nil
	}
	browser, err := web.New(location, web.Options{
		BrowserPath:  w.Options.Getenv("CHROMIUM_PATH"),
		Viewport:     w.Config.Viewport,
		Actions:      w.Config.Actions,
		Offline:      cmp.Or(w.Options.Offline, w.Config.Offline),
		RealTime:     cmp.Or(w.Options.RealTime, w.Config.RealTime),
		RealAutoplay: w.Options.RealAutoplay,
		Progress:     w.Options.Progress,
	})
	if err != nil {
		return err
	}
	g.GameAdapter, g.closers = browser, append(g.closers, browser.Close)
	return nil
}

// Leave closes a game whose work is done. A browser that lingers changes no
// result, so it is only warned of.
func (w *Workspace) Leave(game *Game) {
	if err := game.Close(); err != nil {
		w.Options.Progress("Warning: " + err.Error())
	}
}
