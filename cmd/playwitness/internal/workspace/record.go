package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/config"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/route"
)

// RecordRoute lets a person play the game in a window, until they close it or stop is closed, and keeps that.
func (w *Workspace) RecordRoute(ctx context.Context, keep KeepRoute, stop <-chan struct{}) (*route.Route, error) {
	game, err := w.gameToRecord(ctx, keep.After)
	if err != nil {
		return nil, err
	}
	defer w.Leave(game)
	kept, err := route.Record(ctx, game, keep.Name, route.RecordOptions{
		KeepOptions: route.KeepOptions{Options: w.RouteOptions(game), After: keep.After, Until: keep.Until, Replace: keep.Replace},
		Stop:        stop,
	})
	var notKept *route.NotKeptError
	switch {
	case errors.As(err, &notKept):
		return nil, fmt.Errorf("%w\nTo keep it after all, mend the cause or name another arrival with --until:\n  %s", err, w.keepCommand(keep, notKept.Tape))
	case errors.Is(err, web.ErrNoWindow):
		return nil, fmt.Errorf("%w.\nRecord it on a computer with a screen and a browser, and commit it. Or let a model find the way: "+
			"playwitness play --goal TEXT --until TEXT, and then playwitness route keep %s --from SESSION", err, keep.Name)
	}
	return kept, err
}

// gameToRecord opens the game that the caller or the config names, or else that of the route to start after.
func (w *Workspace) gameToRecord(ctx context.Context, after string) (*config.Game, error) {
	if after == "" {
		return w.Game(ctx)
	}
	return w.routesGame(ctx, []string{after})
}

// keepCommand returns the command that keeps a saved tape.
func (w *Workspace) keepCommand(keep KeepRoute, tape string) string {
	command := fmt.Sprintf("playwitness route keep %s --from %s --project %s", keep.Name, plain.ShellWord(tape), plain.ShellWord(w.Dir))
	if keep.After != "" {
		command += " --after " + plain.ShellWord(keep.After)
	}
	if keep.Until != "" {
		command += " --until " + plain.ShellWord(keep.Until)
	}
	if keep.Replace {
		command += " --replace"
	}
	return command
}

// KeepFile keeps the tape in a file, such as one that RecordRoute has saved.
func (w *Workspace) KeepFile(ctx context.Context, path string, keep KeepRoute) (*route.Route, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, WrongCall("--from: %v", err)
	}
	tape, err := adapter.ReadTape(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, WrongCall("%s: %v", path, err)
	}
	game, err := w.RecordedGame(ctx, tape.Game)
	if err != nil {
		return nil, err
	}
	defer w.Leave(game)
	return w.KeepTape(ctx, game, tape, nil, keep)
}
