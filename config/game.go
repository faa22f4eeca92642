package config

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/adapter/web/launch"
	"github.com/playwitness/playwitness/adapter/wire"
	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/tester/check"
)

// launched is the location, in tapes and reports, of a game that the config
// launches. Its real URL has another port in each run.
const launched = "launched from the config"

// GameOptions says which game to open, and how. Whatever is set wins over the
// file. The zero value opens the file's game as the file says.
type GameOptions struct {
	// Location is another game to open: a folder, an HTML file, an http(s)://
	// URL or tcp://HOST:PORT. A path is relative to the current folder. The
	// file's launch commands are then not run.
	Location string
	// Recorded is the game that a tape or a report names. Unless Location is
	// set, that game is opened.
	Recorded string
	// ForCheck applies the keys that only a check obeys, which is real_autoplay.
	ForCheck bool

	// Offline, RealTime, RealAutoplay and BrowserPath are those of [web.Options].
	Offline, RealTime, RealAutoplay bool
	BrowserPath                     string
	// HangAfter is how long a game may take over one frame or request before it
	// counts as hung.
	HangAfter time.Duration
	// Machine is what new runs are played on. A tape is replayed on its own.
	Machine adapter.Machine
	// Progress is told of slow work, such as a launch command. It may be nil.
	Progress func(string)
}

// Game is an [adapter.GameAdapter], together with whatever serves the game.
type Game struct {
	game   adapter.GameAdapter
	config *Config
	server *launch.Server // nil unless the config launched something
	setup  adapter.Setup  // nil if the config has none

	machine           adapter.Machine
	location, warning string
	closers           []func() error
	// address and opts are what the adapter was made with.
	address string
	opts    GameOptions
}

// Open runs the launch commands, if there are any, and returns the game. The
// caller closes it. The context bounds the call, not the game.
func (c *Config) Open(ctx context.Context, opts GameOptions) (*Game, error) {
	location, commands, err := c.locate(opts)
	if err != nil {
		return nil, err
	}
	steps, err := c.file.Setup()
	if err != nil {
		return nil, err
	}
	g := &Game{config: c, location: c.relative(location), machine: c.machine(opts.Machine)}
	if err := g.machine.Validate(); err != nil {
		return nil, invalid("%v", err)
	}
	if commands == nil {
		g.warning = c.staleWarning(location)
	} else {
		commands.Progress = opts.Progress
		g.server, err = launch.Start(ctx, *commands)
		if err != nil {
			return nil, err
		}
		g.closers = append(g.closers, g.server.Close)
		if g.server.URL != "" {
			location, g.location = g.server.URL, launched
		}
	}
	if len(steps) > 0 {
		g.setup = check.Setup(steps, g.stepOptions())
	}
	if err := g.connect(location, opts); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// Probe returns the error that Open would return for a game that is not there.
// It starts nothing, so it finds no fault with a game that has to be launched.
func (c *Config) Probe(opts GameOptions) error {
	location, commands, err := c.locate(opts)
	if err != nil || commands != nil {
		return err
	}
	g := Game{config: c}
	return errors.Join(g.connect(location, opts), g.Close())
}

// Traits implements [adapter.GameAdapter]. The location is relative to the
// project, so that a tape still finds its game after the project has moved.
// There is a warning if the game is a build that is older than its sources. The
// machine is the one that the options or the file ask for.
func (g *Game) Traits() adapter.Traits {
	traits := g.game.Traits()
	traits.Location, traits.Warning = g.location, cmp.Or(g.warning, traits.Warning)
	traits.Machine = g.machine
	return traits
}

// Open implements [adapter.GameAdapter].
func (g *Game) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	return g.game.Open(ctx, g.Traits().Settle(opts))
}

// Record lets a person play on from a tape in a window; see [web.Adapter.Record].
// Only a web game can be recorded.
func (g *Game) Record(ctx context.Context, lead *adapter.Tape, soFar func(*adapter.Tape)) (*adapter.Tape, error) {
	browser, ok := g.game.(*web.Adapter)
	if !ok {
		return nil, invalid("%s is not a web game, so it cannot be recorded in a window: keep a session with playwitness route keep", g.location)
	}
	return browser.Record(ctx, lead, soFar)
}

// Close ends the browser and whatever was launched. Closing again does nothing.
func (g *Game) Close() error {
	var err error
	for _, closer := range slices.Backward(g.closers) {
		err = errors.Join(err, closer())
	}
	g.closers = nil
	return err
}

// connect gives the game the adapter that its location calls for.
func (g *Game) connect(location string, opts GameOptions) error {
	f := g.config.file
	g.address, g.opts = location, opts
	hangAfter := cmp.Or(opts.HangAfter, f.HangAfter)
	if strings.HasPrefix(strings.ToLower(location), "tcp://") {
		g.game = wire.New(location, wire.Options{Actions: f.Actions, Timeout: hangAfter})
		return nil
	}
	browser, err := web.New(location, web.Options{
		BrowserPath:  opts.BrowserPath,
		Progress:     opts.Progress,
		Viewport:     f.Viewport,
		Actions:      f.Actions,
		Offline:      opts.Offline || f.Offline,
		RealTime:     opts.RealTime || f.RealTime,
		RealAutoplay: opts.RealAutoplay || opts.ForCheck && f.RealAutoplay,
		HangAfter:    hangAfter,
		GiveUpAfter:  f.GiveUpAfter,
		MaxMemory:    int64(f.MaxMemory),
	})
	if err != nil {
		return err
	}
	g.game, g.closers = browser, append(g.closers, browser.Close)
	return nil
}

// machine returns the given machine, with the file's values where it has none.
func (c *Config) machine(given adapter.Machine) adapter.Machine {
	return adapter.Machine{
		Device:      cmp.Or(given.Device, adapter.Device(c.file.Device)),
		Gamepad:     given.Gamepad || c.file.Gamepad,
		RefreshRate: cmp.Or(given.RefreshRate, c.file.RefreshRate),
	}
}

// locate returns where the game is, and the commands to run first, if any.
func (c *Config) locate(opts GameOptions) (location string, commands *launch.Options, err error) {
	if opts.Location != "" {
		return opts.Location, nil, nil
	}
	location, err = c.file.Game()
	if err != nil {
		return "", nil, err
	}
	commands, err = c.file.Launch()
	if err != nil {
		return "", nil, err
	}
	recordedHere := opts.Recorded == launched || location != "" && opts.Recorded == c.relative(c.absolute(location))
	switch {
	case opts.Recorded != "" && !recordedHere:
		return c.absolute(opts.Recorded), nil, nil
	case location == "" && commands == nil:
		return "", nil, invalid("no game was given: name its folder, file or URL, or put game: or launch: in %s", FileName)
	case commands != nil:
		commands.Dir = c.absolute(commands.Dir)
		if info, err := os.Stat(commands.Dir); err != nil || !info.IsDir() {
			return "", nil, invalid("launch.dir names %s, and there is no such folder%s", commands.Dir, disk.SlashHint(commands.Dir))
		}
	}
	return c.absolute(location), commands, nil
}

func isURL(location string) bool { return strings.Contains(location, "://") }

// absolute resolves a location from the file or from a tape against the project.
func (c *Config) absolute(location string) string {
	if isURL(location) || filepath.IsAbs(location) {
		return location
	}
	return filepath.Join(c.project, filepath.FromSlash(location))
}

// relative returns a location as tapes hold it: relative to the project, if it
// lies within it.
func (c *Config) relative(location string) string {
	if isURL(location) {
		return location
	}
	abs, err := filepath.Abs(location)
	if err != nil {
		return location
	}
	if rel, err := filepath.Rel(c.project, abs); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return abs
}
