package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/internal/proc"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/viewer"
)

// outputLines is how much of a hand-off command's output the page shows.
const outputLines = 100

// viewHost gives the viewer its projects. Only the one that the command was
// started in is played, run or handed off, so no other project's config is ever run.
type viewHost struct {
	app   *app
	turns int
	// command is the hand-off's, or empty.
	command []string

	home *workspace.Workspace
	// folder is the project's, with links resolved as in the list of known ones.
	folder string
	// player says who plays and who pays.
	player string
}

func (h *viewHost) open(ctx context.Context, args []string) (err error) {
	h.home, err = h.app.workspace(args...)
	if err != nil {
		return err
	}
	if len(args) > 0 {
		if err := h.home.ProbeGame(); workspace.IsWrongCall(err) {
			return err
		}
	}
	h.folder, err = filepath.EvalSymlinks(h.home.Dir)
	if err != nil {
		return err
	}
	if len(h.command) == 0 {
		h.command = h.home.Config.Handoff
	}
	// Having no model is no reason not to read reports. A misspelt one is a wrong call.
	if err := h.findPlayer(ctx, *h.home); workspace.IsWrongCall(err) {
		return err
	}
	return nil
}

// findPlayer makes no paid call.
func (h *viewHost) findPlayer(ctx context.Context, ws workspace.Workspace) error {
	h.player = "No model was found: Play says what was looked for."
	ws.Options.Progress = func(line string) { h.player = line }
	_, err := ws.Model(ctx, "")
	return err
}

func (h *viewHost) introduce() {
	h.app.progress("Open that address in a browser. The project is " + h.home.Dir)
	if len(h.command) > 0 {
		h.app.progress(fmt.Sprintf("Start work runs %q, with the message as one more argument.", h.command))
	}
}

func (h *viewHost) projects(context.Context) ([]viewer.Project, error) {
	known, err := h.home.Projects()
	all := make([]viewer.Project, 1, len(known)+1)
	all[0] = viewer.Project{
		Name: filepath.Base(h.home.Dir), Location: h.home.Dir, Store: h.home.Store, Dir: h.home.Dir,
		Play: h.play, Player: h.player, Goals: true, Do: h.do,
	}
	if len(h.command) > 0 {
		all[0].Handoff = h.handoff
	}
	for _, p := range known {
		switch {
		case p.Path == h.folder || p.Path == h.home.Dir:
			all[0].Name = p.Name
		case p.Missing:
			all = append(all, viewer.Project{Name: p.Name, Location: p.Path})
		default:
			all = append(all, viewer.Project{Name: p.Name, Location: p.Path, Store: filestore.New(p.Path), Dir: p.Path})
		}
	}
	return all, err
}

// play reads the config again, so that a fix to it needs no restart.
func (h *viewHost) play(ctx context.Context, req viewer.PlayRequest) (*tester.Session, io.Closer, error) {
	where := h.home.Options
	where.Project = h.home.Dir
	ws, err := workspace.Open(where)
	if err != nil {
		return nil, nil, err
	}
	if ws.ModelOptions() != h.home.ModelOptions() {
		return nil, nil, errors.New("the config names another model than this page does: start playwitness view again")
	}
	session, game, err := ws.Session(ctx, workspace.Play{
		Turns: h.turns, Change: req.Change, Goal: req.Goal, Until: req.Until, From: req.From, OnEvent: h.app.showEvent,
	})
	if err != nil {
		return nil, nil, err
	}
	return session, game, nil
}

// handoff runs the owner's command in the project. What the command leaves
// running is left alone: starting an editor or an agent is what it is for.
func (h *viewHost) handoff(ctx context.Context, work viewer.Work) (_ string, err error) {
	cmd := exec.CommandContext(ctx, h.command[0], slices.Concat(h.command[1:], []string{work.Message})...)
	if ext := strings.ToLower(filepath.Ext(cmd.Path)); runtime.GOOS == "windows" && (ext == ".bat" || ext == ".cmd") {
		return "", fmt.Errorf("%s is a batch file, whose arguments pass through a shell: name the program that it starts", cmd.Path)
	}
	// A pipe would close under whatever the command leaves running.
	log, err := os.CreateTemp("", "playwitness-handoff-")
	if err != nil {
		return "", err
	}
	defer func() {
		err = errors.Join(err, log.Close())
		_ = os.Remove(log.Name()) // Windows keeps a file that a process still has open
	}()
	cmd.Dir, cmd.Stdout, cmd.Stderr = h.home.Dir, log, log
	if err = cmd.Run(); err != nil {
		err = fmt.Errorf("the command %q: %w", h.command, err)
	}
	var output proc.Tail
	_, readErr := io.Copy(&output, io.NewSectionReader(log, 0, math.MaxInt64))
	return output.Lines(outputLines), errors.Join(err, readErr)
}
