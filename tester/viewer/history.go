package viewer

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

const rowsPerPage = 100

type historyPage struct {
	*visit
	Projects []projectHistory
	Rows     []historyRow
	// Total counts the sessions, of which Rows are First to Last.
	Total, First, Last int
	// Newer and Older are the addresses of the pages beside this one.
	Newer, Older string
	Problems     []string
}

// projectHistory is a project's sessions, or why there are none to show.
type projectHistory struct {
	*visit
	Rows    []report.Row
	Problem string
}

type historyRow struct {
	report.Row
	// In builds links to the pages of the row's project.
	In *visit
}

// Picture returns the address of the row's thumbnail. It comes from the middle of
// the session, which says more than a title screen.
func (r historyRow) Picture() string { return r.In.File(r.Session, store.FrameFile(r.Frames/2+1)) }

// Tone is the row's colour. A verdict that comes with a reservation has none.
func (r historyRow) Tone() string {
	switch {
	case r.State == store.Running:
		return "playing"
	case r.State == store.Interrupted || r.Stopped == store.EndedUnreadable:
		return "broken"
	case !r.Qualified && (r.Verdict == honesty.Better || r.Verdict == honesty.Worse):
		return string(r.Verdict)
	}
	return ""
}

// Failed reports whether the note says that the session ended in an error.
func (r historyRow) Failed() bool { return r.State == store.Finished && r.Stopped == store.EndedError }

func (v *Viewer) showHistory(visit *visit) error {
	visit.Tab, visit.Title = "history", "History"
	page := historyPage{visit: visit}
	projects, err := v.list(visit.ctx())
	if err != nil {
		page.Problems = []string{err.Error()}
	}
	visit.choose(projects) // for the other tabs

	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	histories := make([]projectHistory, len(projects))
	for i, project := range projects {
		in := *visit
		in.Project, histories[i].visit = project, &in
		readers.Go(func() error {
			histories[i].read(visit.ctx())
			return visit.ctx().Err()
		})
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	page.fill(histories)
	return visit.show(http.StatusOK, "history", page)
}

func (h *projectHistory) read(ctx context.Context) {
	if h.Project.Store == nil {
		h.Problem = h.Project.moved()
		return
	}
	var err error
	h.Rows, err = report.History(ctx, h.Project.Store)
	if err != nil {
		h.Problem = fmt.Sprintf("the sessions of %s cannot be listed: %v", h.Project.Name, err)
	}
	for i := range h.Rows {
		h.Rows[i].Project = h.Key()
	}
}

func (p *historyPage) fill(histories []projectHistory) {
	var lists [][]report.Row
	visits := map[string]*visit{}
	for _, h := range histories {
		if h.Problem != "" {
			p.Problems = append(p.Problems, h.Problem)
			continue
		}
		p.Projects, lists, visits[h.Key()] = append(p.Projects, h), append(lists, h.Rows), h.visit
	}
	rows := report.Interleave(lists...)
	pages := slices.Collect(slices.Chunk(rows, rowsPerPage))
	if len(pages) == 0 {
		return
	}
	number, _ := strconv.Atoi(p.form.Get("page")) // anything else is the first page
	number = min(max(number, 1), len(pages))
	for _, row := range pages[number-1] {
		p.Rows = append(p.Rows, historyRow{row, visits[row.Project]})
	}
	p.Total, p.First = len(rows), (number-1)*rowsPerPage+1
	p.Last = p.First + len(p.Rows) - 1
	if number > 1 {
		p.Newer = p.Link("history", "page", number-1)
	}
	if number < len(pages) {
		p.Older = p.Link("history", "page", number+1)
	}
}
