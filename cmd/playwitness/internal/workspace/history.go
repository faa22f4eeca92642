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
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester/report"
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

// History lists the project's sessions, or every known project's, newest first.
// Among all, a project that cannot be read is warned of and passed over.
func (w *Workspace) History(ctx context.Context, all bool) ([]report.Row, error) {
	if !all {
		return projectHistory(ctx, w.Dir)
	}
	known, err := w.Projects()
	if err != nil {
		w.Options.Progress("Warning: " + err.Error())
	}
	var histories [][]report.Row
	for _, p := range known {
		rows, err := projectHistory(ctx, p.Path)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case p.Missing:
			w.Options.Progress("Warning: a known project has moved or is gone: " + plain.Line(p.Path))
		case err != nil:
			w.Options.Progress("Warning: " + err.Error())
		}
		histories = append(histories, rows)
	}
	return report.Interleave(histories...), nil
}

func projectHistory(ctx context.Context, dir string) ([]report.Row, error) {
	rows, err := report.History(ctx, filestore.New(dir))
	for i := range rows {
		rows[i].Project = dir
	}
	return rows, err
}

// HistoryText lays a history out as a table.
func HistoryText(rows []report.Row, withProject bool) string {
	if len(rows) == 0 {
		return "No sessions yet. Play one with: playwitness play GAME\nThose of a game in another folder are shown with --project.\n"
	}
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	row := func(project string, cells ...string) {
		if withProject {
			cells = append(cells, project)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("PROJECT", "SESSION", "STARTED", "PLAYER", "STOPPED", "VERDICT", "BUGS", "PREFERENCES")
	for _, r := range rows {
		started := "-"
		if !r.StartedAt.IsZero() {
			started = r.StartedAt.In(time.Local).Format("2006-01-02 15:04")
		}
		if r.Reversed {
			r.Summary += " (a reversal)"
		}
		row(plain.Line(r.Project), fmt.Sprint(r.Session), started, cmp.Or(plain.Line(string(r.Player)), "-"),
			cmp.Or(string(r.Stopped), "-"), r.Summary, fmt.Sprint(r.Bugs), fmt.Sprint(r.Preferences))
	}
	_ = table.Flush() // a strings.Builder does not fail
	return b.String()
}
