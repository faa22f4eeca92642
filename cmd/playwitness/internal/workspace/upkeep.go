package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/playwitness/playwitness/config"
	"github.com/playwitness/playwitness/examples/love"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester"
)

// Started is what [Init] did, and where.
type Started struct {
	Project string `json:"project"`
	*config.Initialized
}

// Text says what was done and what to do next.
func (s Started) Text() string { return "In " + plain.Line(s.Project) + ":\n" + s.Initialized.Text() }

// Init sets up the game's project, or the current folder if no game is named.
// Beside an error, the result says what was written by then, if anything was.
func Init(opts Options, gitHub bool) (Started, error) {
	if opts.Config != "" {
		return Started{}, WrongCall("init writes %s in the project: leave out --config", config.FileName)
	}
	if opts.Game == "" {
		opts.Project = cmp.Or(opts.Project, ".")
	}
	dir, err := FindProject(opts)
	if err != nil {
		return Started{}, err
	}
	if opts.Project == "" && !isProject(dir) {
		dir = cmp.Or(engineProject(dir), dir)
	}
	done, err := config.Init(dir, config.InitOptions{Game: opts.Game, GitHub: gitHub, LoveDropIn: love.DropIn})
	return Started{dir, done}, err
}

// engineProject returns the Godot or Unity project that holds an export, if one
// does. The config belongs there, since the next export may erase its own folder.
func engineProject(export string) string {
	for dir := export; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if has(dir, "project.godot") || has(dir, "ProjectSettings/ProjectVersion.txt") {
			return dir
		}
	}
	return ""
}

// KeptRuns is how many runs of each job stay whole unless the caller says otherwise.
const KeptRuns = 10

// Pruning is what [Workspace.Prune] did, or would do.
type Pruning struct {
	DryRun bool            `json:"dryRun"`
	Bytes  int64           `json:"bytes"`
	Runs   []tester.Pruned `json:"runs"`
}

// Prune frees the pictures of all but the latest runs of each job. Keep may be zero.
func (w *Workspace) Prune(ctx context.Context, keep int, dryRun bool) (Pruning, error) {
	if keep < 0 {
		return Pruning{}, WrongCall("cannot keep %d runs: give 0 or more", keep)
	}
	runs, err := tester.Prune(ctx, w.Dir, w.Store, tester.PruneOptions{Keep: cmp.Or(keep, -1), DryRun: dryRun})
	p := Pruning{DryRun: dryRun, Runs: runs}
	for _, run := range runs {
		p.Bytes += run.Bytes
	}
	return p, err
}

// Text lists the runs, and then the total.
func (p Pruning) Text() string {
	if len(p.Runs) == 0 {
		return "There is nothing to prune.\n"
	}
	var b strings.Builder
	for _, run := range p.Runs {
		fmt.Fprintf(&b, "%8.2f MB  %s\n", float64(run.Bytes)/1e6, run.Dir)
	}
	total := "Freed %.2f MB: the pictures and clips of %s. Their notes, reports and tapes stay.\n"
	if p.DryRun {
		total = "This would free %.2f MB: the pictures and clips of %s. Nothing was changed.\n"
	}
	fmt.Fprintf(&b, total, float64(p.Bytes)/1e6, plain.Count(len(p.Runs), "run"))
	return b.String()
}
