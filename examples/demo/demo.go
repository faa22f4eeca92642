// Package demo shows Playwitness on its two bundled games, with no model. It is
// what playwitness demo runs, and it uses only what any host can.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/config"
	"github.com/playwitness/playwitness/examples/lantern"
	"github.com/playwitness/playwitness/examples/platformer"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/route"
)

// Options configures [Run]. The zero value works.
type Options struct {
	// BrowserPath is as in [config.GameOptions].
	BrowserPath string
	// Progress is told what is being done. It may be nil.
	Progress func(string)
}

// Scene is one edit to a game, and what Playwitness made of it.
type Scene struct {
	Edit string `json:"edit"`
	// Report is the report as text, and Page the path of the same with its pictures.
	Report string `json:"report"`
	Page   string `json:"page"`
}

// Run writes the games into the folders lantern and homeward in dir, which must
// not have them yet. It changes one line at a time, and returns what each change
// did. Beside an error, it returns the scenes that were finished.
func Run(ctx context.Context, dir string, opts Options) ([]Scene, error) {
	if opts.Progress == nil {
		opts.Progress = func(string) {}
	}
	d := demo{Options: opts}
	err := d.sessions(ctx, filepath.Join(dir, "lantern"))
	if err == nil {
		err = d.routes(ctx, filepath.Join(dir, "homeward"))
	}
	return d.scenes, err
}

type demo struct {
	Options
	scenes []Scene
}

// sessions has the scout play Lantern before and after a change.
func (d *demo) sessions(ctx context.Context, project string) (err error) {
	const change = "The lantern lights more of the room."
	if err := os.CopyFS(project, lantern.Files); err != nil {
		return err
	}
	game, err := d.open(ctx, project, project)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, game.Close()) }()
	sessions := filestore.New(project)
	play := func(change string) (*report.Report, error) {
		opts := game.PlayOptions()
		opts.Turns, opts.Change = 12, change
		return tester.New(game, scout.New(), sessions, opts).Run(ctx)
	}

	d.Progress("The scout plays Lantern. It is a program that only measures, so it needs no key.")
	if _, err := play(""); err != nil {
		return err
	}
	d.Progress(change + " The scout plays again.")
	if err := edit(project, "lanternRadius: 150", "lanternRadius: 260"); err != nil {
		return err
	}
	rep, err := play(change)
	if err != nil {
		return err
	}
	files, err := sessions.Files(ctx, rep.Session)
	if err != nil {
		return err
	}
	scene := Scene{Edit: change, Report: rep.Text(), Page: filepath.Join(project, "report.html")}
	d.scenes = append(d.scenes, scene)
	return writePage(scene.Page, rep, files)
}

func writePage(path string, rep *report.Report, files fs.FS) error {
	page, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(rep.WriteHTML(page, files), page.Close())
}

// routes keeps a route through Homeward's first level. It then makes one change
// that the route survives, and one that loses it.
func (d *demo) routes(ctx context.Context, project string) (err error) {
	before := project + "-before"
	if err := errors.Join(platformer.Write(project, platformer.Options{}), platformer.Write(before, platformer.Options{})); err != nil {
		return err
	}
	game, err := d.open(ctx, project, project)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, game.Close()) }()

	d.Progress("A way through the first level of Homeward is kept as a route.")
	// Any tape will do: a session's, a recording, or steps that a program wrote.
	tape := &adapter.Tape{Game: game.Traits().Location, Tick: time.Second / 60, Steps: slices.Concat(platformer.Walkthrough()...)}
	if _, err := route.Keep(ctx, game, "level-1", tape, route.KeepOptions{Options: game.RouteOptions(), Until: "Level 2"}); err != nil {
		return err
	}
	run := route.RunOptions{Options: game.RouteOptions(), Clips: true}
	if err := d.editAndRun(ctx, game, run, "The player runs 15% slower.", "speed: 240", "speed: 204"); err != nil {
		return err
	}

	older, err := d.open(ctx, project, before)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, older.Close()) }()
	run.Against, run.RepairTries = older, 60 // a short search, since we know how it ends
	if err := edit(project, "speed: 204", "speed: 240"); err != nil {
		return err
	}
	return d.editAndRun(ctx, game, run, "The jump is too low for the ledge with the door.", "jump: 660", "jump: 400")
}

func (d *demo) editAndRun(ctx context.Context, game *config.Game, run route.RunOptions, change, from, to string) error {
	d.Progress(change + " The route is replayed.")
	if err := edit(run.Project, from, to); err != nil {
		return err
	}
	rep, err := route.Run(ctx, game, run)
	if err != nil {
		return err
	}
	d.scenes = append(d.scenes, Scene{Edit: change, Report: rep.Text(), Page: filepath.Join(run.Project, filepath.FromSlash(rep.Folder), "report.html")})
	return nil
}

func (d *demo) open(ctx context.Context, project, build string) (*config.Game, error) {
	cfg, err := config.Load(project, config.Options{})
	if err != nil {
		return nil, err
	}
	return cfg.Open(ctx, config.GameOptions{Location: build, BrowserPath: d.BrowserPath, Progress: d.Progress})
}

// edit changes one of a game's settings.
func edit(project, from, to string) error {
	path := filepath.Join(project, "settings.js")
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !strings.Contains(string(source), from) {
		return fmt.Errorf("%s does not say %q", path, from)
	}
	return os.WriteFile(path, []byte(strings.Replace(string(source), from, to, 1)), 0o666)
}
