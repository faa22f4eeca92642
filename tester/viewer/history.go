package viewer

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/viewer/internal/saved"
)

const rowsPerPage = 100

// jobPlay stands for sessions where the history is narrowed to one job.
const jobPlay report.Job = "play"

type historyPage struct {
	*visit
	Projects []projectHistory
	Rows     []historyRow
	// Contents counts what there is, as in "3 sessions and 1 sweep". Filters lead to each of those.
	Contents string
	Filters  []filter
	// Total counts the rows that pass the filter, of which Rows are First to Last.
	Total, First, Last int
	// Newer and Older are the addresses of the pages beside this one.
	Newer, Older string
	Problems     []string
}

type filter struct {
	link
	Chosen bool
}

// projectHistory is a project's sessions and runs, or why there are none to show.
type projectHistory struct {
	*visit
	sessions []report.Row
	runs     []saved.Run
	problem  string
}

// historyRow is a session or a run. Exactly one of the two is set.
type historyRow struct {
	Session *sessionRow
	Run     *runRow
}

func (r historyRow) job() report.Job {
	if r.Run != nil {
		return r.Run.Job
	}
	return jobPlay
}

type sessionRow struct {
	report.Row
	// In builds links to the pages of the row's project.
	In *visit
}

// Picture returns the address of the row's thumbnail, if it has one. It comes from
// the middle of the session, which says more than a title screen.
func (r sessionRow) Picture() string {
	if r.Frames == 0 || r.Pruned {
		return ""
	}
	return r.In.File(r.Session, store.FrameFile(r.Frames/2+1))
}

// Tone is the row's colour. A verdict that comes with a reservation has none.
func (r sessionRow) Tone() string {
	switch {
	case r.State == store.Running:
		return "playing"
	case r.State == store.Interrupted || r.Stopped == store.EndedUnreadable:
		return "broken"
	case r.Caveat == "" && (r.Verdict == honesty.Better || r.Verdict == honesty.Worse):
		return string(r.Verdict)
	}
	return ""
}

// Failed reports whether the note says that the session ended in an error.
func (r sessionRow) Failed() bool { return r.State == store.Finished && r.Stopped == store.EndedError }

type runRow struct {
	*saved.Run
	In *visit
}

// Name says which run it is, as in "sweep 3".
func (r runRow) Name() string { return saved.Name(r.Run.Run) }

// URL is the address of the run's page.
func (r runRow) URL() string { return r.In.to(runPlace(r.Job, r.Number)) }

// Picture returns the address of the row's thumbnail, if it has one.
func (r runRow) Picture() string {
	if r.Still == "" {
		return ""
	}
	return r.In.runFile(r.Run, r.Still)
}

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
	for _, h := range histories {
		if h.problem != "" {
			page.Problems = append(page.Problems, h.problem)
		}
		if h.problem == "" || len(h.sessions) > 0 {
			page.Projects = append(page.Projects, h)
		}
	}
	page.turnTo(page.narrow(rowsOf(page.Projects)))
	return visit.show(http.StatusOK, "history", page)
}

func (h *projectHistory) read(ctx context.Context) {
	if h.Project.Store == nil {
		h.problem = h.Project.moved()
		return
	}
	var err error
	if h.sessions, err = report.History(ctx, h.Project.Store); err != nil {
		h.problem = fmt.Sprintf("the sessions of %s cannot be listed: %v", h.Project.Name, err)
		return
	}
	for i := range h.sessions {
		h.sessions[i].Project = h.Key()
	}
	if h.Project.Dir == "" {
		return
	}
	if h.runs, err = saved.List(ctx, h.Project.Dir); err != nil {
		h.problem = fmt.Sprintf("the sweeps, checks and route runs of %s cannot be listed: %v", h.Project.Name, err)
	}
}

// rowsOf returns the sessions and runs of all the projects, newest first.
func rowsOf(projects []projectHistory) (rows []historyRow) {
	var sessions [][]report.Row
	var runs []historyRow
	visits := map[string]*visit{}
	for _, h := range projects {
		sessions, visits[h.Key()] = append(sessions, h.sessions), h.visit
		for i := range h.runs {
			runs = append(runs, historyRow{Run: &runRow{&h.runs[i], h.visit}})
		}
	}
	slices.SortStableFunc(runs, func(a, b historyRow) int { return b.Run.Time.Compare(a.Run.Time) })
	// A session may have no time, so the two lists are merged and not sorted.
	newer := func(run historyRow, than time.Time) bool { return !than.IsZero() && run.Run.Time.After(than) }
	for _, session := range report.Interleave(sessions...) {
		for len(runs) > 0 && newer(runs[0], session.StartedAt) {
			rows, runs = append(rows, runs[0]), runs[1:]
		}
		rows = append(rows, historyRow{Session: &sessionRow{session, visits[session.Project]}})
	}
	return append(rows, runs...)
}

// narrow counts the rows of each job, and returns those of the job that was asked for.
func (p *historyPage) narrow(rows []historyRow) []historyRow {
	counts, only := map[report.Job]int{}, report.Job(p.form.Get("only"))
	for _, row := range rows {
		counts[row.job()]++
	}
	var contents []string
	p.Filters = []filter{{link{p.Link("history"), "All"}, counts[only] == 0}}
	for _, job := range []report.Job{jobPlay, report.JobSweep, report.JobRoute, report.JobCheck} {
		noun := "session"
		if job != jobPlay {
			noun = saved.Noun(job)
		}
		if counts[job] > 0 {
			contents = append(contents, plain.Count(counts[job], noun))
			p.Filters = append(p.Filters, filter{link{p.Link("history", "only", job), sentence(noun + "s")}, job == only})
		}
	}
	p.Contents = plain.List(contents)
	return slices.DeleteFunc(rows, func(row historyRow) bool { return counts[only] > 0 && row.job() != only })
}

// turnTo keeps the rows of the page that was asked for.
func (p *historyPage) turnTo(rows []historyRow) {
	pages := slices.Collect(slices.Chunk(rows, rowsPerPage))
	if len(pages) == 0 {
		return
	}
	number, _ := strconv.Atoi(p.form.Get("page")) // anything else is the first page
	number = min(max(number, 1), len(pages))
	p.Rows, p.Total, p.First = pages[number-1], len(rows), (number-1)*rowsPerPage+1
	p.Last = p.First + len(p.Rows) - 1
	if number > 1 {
		p.Newer = p.Link("history", "only", p.form.Get("only"), "page", number-1)
	}
	if number < len(pages) {
		p.Older = p.Link("history", "only", p.form.Get("only"), "page", number+1)
	}
}
