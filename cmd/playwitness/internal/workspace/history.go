package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/projects"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/viewer"
)

// home returns the folder that an environment variable names, or else the one
// of that name in the user's home. It is empty if there is neither.
func (w *Workspace) home(variable, name string) string {
	if dir := w.Options.Getenv(variable); dir != "" {
		return dir
	}
	if user := cmp.Or(w.Options.Getenv("HOME"), w.Options.Getenv("USERPROFILE")); user != "" {
		return filepath.Join(user, name)
	}
	return ""
}

func (w *Workspace) ownHome() string { return w.home("PLAYWITNESS_HOME", ".playwitness") }

// remember adds the project to the known ones. A session does not depend on that.
func (w *Workspace) remember() {
	if home := w.ownHome(); home != "" {
		if err := projects.Add(home, w.Dir); err != nil {
			w.Options.Progress("Warning: the project is not on the list of known projects: " + err.Error())
		}
	}
}

// Projects returns every known project: this one, those that were played, and
// Hearth's recent ones. Beside an error it returns all that it could read.
func (w *Workspace) Projects() ([]projects.Project, error) {
	known, err := projects.List(w.ownHome(), w.home("HEARTH_HOME", ".hearth"))
	if !slices.ContainsFunc(known, func(p projects.Project) bool { return sameFolder(p.Path, w.Dir) }) {
		known = append(known, projects.Project{Path: w.Dir, Name: filepath.Base(w.Dir)})
	}
	return known, err
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// History is what one or more projects have saved. Each list is newest first, and never nil.
type History struct {
	Sessions []report.Row
	Runs     []report.Run
	// all is set if it covers every known project.
	all bool
}

// History lists what the project has saved, or every known project.
// Among all, a project that cannot be read is warned of and passed over.
func (w *Workspace) History(ctx context.Context, all bool) (History, error) {
	if !all {
		return projectHistory(ctx, w.Dir)
	}
	known, err := w.Projects()
	if err != nil {
		w.Options.Progress("Warning: " + err.Error())
	}
	var sessions [][]report.Row
	runs := []report.Run{}
	for _, p := range known {
		h, err := projectHistory(ctx, p.Path)
		switch {
		case ctx.Err() != nil:
			return History{}, ctx.Err()
		case p.Missing:
			w.Options.Progress("Warning: a known project has moved or is gone: " + plain.Line(p.Path))
		case err != nil:
			w.Options.Progress("Warning: " + err.Error())
		}
		sessions, runs = append(sessions, h.Sessions), append(runs, h.Runs...)
	}
	slices.SortStableFunc(runs, func(a, b report.Run) int { return b.Time.Compare(a.Time) })
	return History{Sessions: report.Interleave(sessions...), Runs: runs, all: true}, nil
}

func projectHistory(ctx context.Context, dir string) (h History, err error) {
	if h.Sessions, err = report.History(ctx, filestore.New(dir)); err != nil {
		return h, err
	}
	for i := range h.Sessions {
		h.Sessions[i].Project = dir
	}
	h.Runs, err = viewer.Runs(ctx, dir)
	return h, err
}

const elsewhere = "Those of a game in another folder are shown with --project.\n"

// Text lays the history out as a table of the sessions, and one of the runs.
func (h History) Text() string {
	switch {
	case len(h.Sessions)+len(h.Runs) == 0:
		return "No sessions yet. Play one with: playwitness play GAME\n" + elsewhere
	case len(h.Runs) == 0:
		return h.sessionsText()
	case len(h.Sessions) == 0:
		return h.RunsText()
	}
	return h.sessionsText() + "\n" + h.RunsText()
}

func (h History) sessionsText() string {
	rows := [][]string{{"SESSION", "STARTED", "PLAYER", "STOPPED", "VERDICT", "BUGS", "PREFERENCES", "PROJECT"}}
	for _, r := range h.Sessions {
		stopped := cmp.Or(string(r.Stopped), "-")
		if r.Cause == store.CauseGame {
			stopped = "the game failed"
		}
		if r.Errors > 0 {
			stopped += fmt.Sprintf(" (%s thrown)", plain.Count(r.Errors, "error"))
		}
		if r.Reversed {
			r.Summary += " (a reversal)"
		}
		if r.Caveat != "" && !r.Qualified {
			r.Summary += " (with a warning)"
		}
		rows = append(rows, []string{
			fmt.Sprint(r.Session), minute(r.StartedAt), cmp.Or(string(r.Player), "-"), stopped, r.Summary, fmt.Sprint(r.Bugs), fmt.Sprint(r.Preferences), r.Project,
		})
	}
	return h.table(rows)
}

// RunsText lays out only the sweeps, checks and route runs.
func (h History) RunsText() string {
	if len(h.Runs) == 0 {
		return "No sweeps, checks or route runs yet. Start with: playwitness sweep GAME\n" + elsewhere
	}
	rows := [][]string{{"RUN", "SAVED", "RESULT", "FOLDER", "PROJECT"}}
	for _, r := range h.Runs {
		rows = append(rows, []string{fmt.Sprint(r.Job, " ", r.Number), minute(r.Time), r.Summary, r.Folder, r.Project})
	}
	return h.table(rows)
}

// table lines up rows whose last cell is the project, which it shows only among all.
func (h History) table(rows [][]string) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		for i := range cells {
			cells[i] = plain.Line(cells[i])
		}
		if !h.all {
			cells = cells[:len(cells)-1]
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // a strings.Builder does not fail
	return b.String()
}

func minute(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Local().Format("2006-01-02 15:04")
}
