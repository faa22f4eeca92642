package workspace

import (
	"context"

	"github.com/playwitness/playwitness/config"
)

// Game opens the game that the caller named, or else the config's. The caller
// closes it, with [Workspace.Leave].
func (w *Workspace) Game(ctx context.Context) (*config.Game, error) { return w.RecordedGame(ctx, "") }

// RecordedGame opens the game that a tape was recorded on, unless the caller
// named another.
func (w *Workspace) RecordedGame(ctx context.Context, recorded string) (*config.Game, error) {
	opts := w.gameOptions()
	opts.Recorded = recorded
	return w.open(ctx, opts)
}

// ProbeGame returns the error of a game that is not there, without starting anything.
func (w *Workspace) ProbeGame() error { return w.Config.Probe(w.gameOptions()) }

func (w *Workspace) gameOptions() config.GameOptions {
	o := w.Options
	return config.GameOptions{
		Location: o.Game, Offline: o.Offline, RealTime: o.RealTime, RealAutoplay: o.RealAutoplay, HangAfter: o.HangAfter,
		Machine: o.Machine, BrowserPath: o.Getenv("CHROMIUM_PATH"), Progress: o.Progress,
	}
}

// open shows the game's warning at once, so that nobody waits for a report on
// the wrong build.
func (w *Workspace) open(ctx context.Context, opts config.GameOptions) (*config.Game, error) {
	game, err := w.Config.Open(ctx, opts)
	if err == nil && game.Traits().Warning != "" {
		w.Options.Progress("Warning: " + game.Traits().Warning)
	}
	return game, err
}

// Leave closes a game whose work is done. A browser that fails to close changes
// no result, so that is only a warning.
func (w *Workspace) Leave(game *config.Game) {
	if err := game.Close(); err != nil {
		w.Options.Progress("Warning: " + err.Error())
	}
}
