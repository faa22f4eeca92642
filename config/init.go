package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/config/internal/scaffold"
	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/internal/plain"
)

// InitOptions configures [Init]. The zero value works.
type InitOptions struct {
	// Game is the game's folder, page or URL, for a project in which it would
	// not be found. A path is relative to the current folder.
	Game string
	// GitHub also writes a GitHub Actions workflow that gates pull requests.
	GitHub bool
	// LoveDropIn is the text of playwitness.lua, which a LÖVE game needs. Package
	// examples/love has it. If it is empty, the owner is told to copy the file.
	LoveDropIn string
}

// Initialized is what [Init] did. Its paths are from the project.
type Initialized struct {
	// Engine is what the project was taken for: files, package, godot, unity or love.
	Engine string `json:"engine"`
	// Written are the files that are new or were added to.
	Written []string `json:"written"`
	// Kept are the files that were there already, and were left as they are.
	Kept []string `json:"kept"`
	// Next says what the owner has to do, in order.
	Next []string `json:"next"`
}

// Init looks at a project, and writes a config for it and the lines that keep
// results out of Git. It overwrites nothing, so it can be run again. Beside an
// error, it returns what it had written by then, if anything.
func Init(project string, opts InitOptions) (*Initialized, error) {
	project, err := filepath.Abs(project)
	if err != nil {
		return nil, err
	}
	// A config that is misnamed or broken must not get a rival beside it.
	c, err := Load(project, Options{})
	if err != nil {
		return nil, err
	}
	game, err := c.detect(opts.Game)
	if err != nil {
		return nil, err
	}
	s := starter{project: project, game: game, done: Initialized{Engine: string(game.Engine), Written: []string{}, Kept: []string{}}}
	err = s.write(opts)
	return &s.done, err
}

// detect works out how the game starts. A game that the caller or an existing
// config names wins over what the files suggest.
func (c *Config) detect(named string) (scaffold.Game, error) {
	game, unknown := scaffold.Detect(os.DirFS(c.project))
	location, err := c.file.Game()
	if err != nil {
		return game, err
	}
	if named != "" && c.relative(named) != "." {
		location = c.relative(named)
		if !isURL(named) && game.Build == "" && !exists(named, "") {
			return game, invalid("there is no game at %s%s", named, disk.SlashHint(named))
		}
	}
	switch {
	case location != "" && game.Build != "" && !isURL(location):
		game.Location = location
	case location != "" && (game.Engine != scaffold.Love || !exists(c.absolute(location), "main.lua")):
		game = scaffold.Game{Engine: scaffold.Files, Location: location}
	case unknown != nil && !exists(c.project, FileName):
		return game, invalid("found no one game in %s: %v. Name the game's folder, page or URL", c.project, unknown)
	}
	return game, nil
}

// starter writes a project's first files.
type starter struct {
	project string
	game    scaffold.Game
	done    Initialized
}

func (s *starter) write(opts InitOptions) error {
	text, err := s.game.Config()
	if err != nil {
		return err
	}
	if err := errors.Join(s.create(FileName, text), s.ignore(), s.prepareEngine(opts.LoveDropIn)); err != nil {
		return err
	}
	s.next("See that it starts: playwitness check")
	if s.game.Engine == scaffold.Love {
		s.next(`Have a model find a way through: playwitness play --goal "Finish level 1" --until "Level 2", and then playwitness route keep level-1 --from 1`)
	} else {
		s.next("Play it once, so that every later build is held to that: playwitness route record level-1")
	}
	s.next("Run the routes, a sweep and the checks: playwitness ci --out " + scaffold.ReportFolder)
	if !opts.GitHub {
		s.next("To gate pull requests with that: playwitness init --github")
		return nil
	}
	s.next("Commit " + FileName + ", the playwitness folder and the workflow, and open a pull request.")
	return s.workflow()
}

func (s *starter) next(step string) { s.done.Next = append(s.done.Next, step) }

// create writes a file unless there is one of that name.
func (s *starter) create(name string, data []byte) error {
	switch err := disk.CreateFile(filepath.Join(s.project, name), data); {
	case errors.Is(err, fs.ErrExist):
		s.done.Kept = append(s.done.Kept, name)
	case err != nil:
		return err
	default:
		s.done.Written = append(s.done.Written, name)
	}
	return nil
}

// ignore adds to .gitignore the lines that it lacks.
func (s *starter) ignore() error {
	const name = ".gitignore"
	text, err := scaffold.Read(os.DirFS(s.project), name)
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc([]string{".hearth/", ".test-report.json", scaffold.ReportFolder + "/"}, func(line string) bool {
		return slices.ContainsFunc(strings.Fields(text), func(has string) bool { return strings.Trim(has, "/") == strings.Trim(line, "/") })
	})
	if len(missing) == 0 {
		s.done.Kept = append(s.done.Kept, name)
		return nil
	}
	lines := "# What Playwitness finds\n" + strings.Join(missing, "\n") + "\n"
	if text != "" {
		lines = "\n" + lines // which also ends a last line that has no end
	}
	if strings.Contains(text, "\r\n") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	f, err := os.OpenFile(filepath.Join(s.project, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(lines)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	s.done.Written = append(s.done.Written, name)
	return nil
}

// prepareEngine does what it can of the engine's own needs, and names the rest.
func (s *starter) prepareEngine(dropIn string) error {
	switch g := s.game; {
	case g.Engine == scaffold.Love:
		return s.prepareLove(dropIn)
	case g.Engine == scaffold.Godot && !exists(s.project, g.Location):
		s.next("Export the game for the web, to " + g.Location + ".")
	case g.Engine == scaffold.Unity && !exists(s.project, g.Location):
		s.next("Build the game for the web, into " + g.Location + ".")
	case g.Start != "":
		s.next("See that " + g.Start + " listens on $PORT. If it does not, give its address as launch.url in " + FileName + ".")
	}
	return nil
}

func (s *starter) prepareLove(dropIn string) error {
	main, file := path.Join(s.game.Source, "main.lua"), path.Join(s.game.Source, "playwitness.lua")
	if dropIn != "" {
		if err := s.create(file, []byte(dropIn)); err != nil {
			return err
		}
	} else if !exists(s.project, file) {
		s.next("Copy playwitness.lua from Playwitness's examples/love to " + file + ".")
	}
	source, err := scaffold.Read(os.DirFS(s.project), main)
	if !strings.Contains(source, "playwitness") {
		s.next("Make this the first line of " + main + `: local playwitness = require("playwitness")`)
	}
	return err
}

// workflow writes the workflow at the repository's root, the only place where GitHub looks.
func (s *starter) workflow() error {
	root := s.project
	for !exists(root, ".git") {
		if root == filepath.Dir(root) {
			root = s.project // it is no repository yet
			break
		}
		root = filepath.Dir(root)
	}
	down, downErr := filepath.Rel(root, s.project)
	up, upErr := filepath.Rel(s.project, root)
	text, err := s.game.Workflow(filepath.ToSlash(down))
	if err := errors.Join(downErr, upErr, err); err != nil {
		return err
	}
	return s.create(path.Join(filepath.ToSlash(up), ".github/workflows/playwitness.yml"), text)
}

// Text says what was done and what to do next, for a terminal.
func (i *Initialized) Text() string {
	var b strings.Builder
	for _, name := range i.Written {
		fmt.Fprintf(&b, "Wrote %s\n", plain.Line(name))
	}
	for _, name := range i.Kept {
		fmt.Fprintf(&b, "Left %s as it is\n", plain.Line(name))
	}
	b.WriteString("\nNext:\n")
	for n, step := range i.Next {
		fmt.Fprintf(&b, "%d. %s\n", n+1, plain.Line(step))
	}
	return b.String()
}
