// Command route writes the bundled platformer to a new folder, and keeps the first
// level of its walkthrough as a route there. Edit the game, and then see what
// became of the route with: playwitness route run --project FOLDER
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/config"
	"github.com/playwitness/playwitness/examples/platformer"
	"github.com/playwitness/playwitness/tester/route"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: route FOLDER")
	}
	if err := keep(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func keep(ctx context.Context, project string) (err error) {
	if err := platformer.Write(project, platformer.Options{}); err != nil {
		return err
	}
	cfg, err := config.Load(project, config.Options{})
	if err != nil {
		return err
	}
	game, err := cfg.Open(ctx, config.GameOptions{Location: project, BrowserPath: os.Getenv("CHROMIUM_PATH")})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, game.Close()) }()

	// Any tape will do: a session's, a recording, or steps that a program wrote.
	tape := &adapter.Tape{Game: game.Traits().Location, Tick: time.Second / 60, Steps: slices.Concat(platformer.Walkthrough()...)}
	kept, err := route.Keep(ctx, game, "level-1", tape, route.KeepOptions{Options: game.RouteOptions(), Until: "Level 2"})
	if err != nil {
		return err
	}
	_, err = fmt.Print(kept.Text())
	return err
}
