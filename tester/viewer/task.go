package viewer

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/viewer/internal/saved"
)

// TaskKind says what a [Task] asks for. Later versions may add kinds, so answer
// one that you do not know with an error.
type TaskKind string

// The kinds of task.
const (
	TaskSweep  TaskKind = "sweep"  // sweep the game
	TaskCheck  TaskKind = "check"  // run the checks
	TaskRoutes TaskKind = "route"  // run the routes
	TaskVerify TaskKind = "verify" // play a finding's tape
	TaskKeep   TaskKind = "keep"   // keep a session as a route
)

// Task is what a button asks of [Project.Do].
type Task struct {
	Kind TaskKind
	// Names are the checks or the routes to run, and none means all. Accept says
	// to keep their pictures and inputs as they are now.
	Names  []string
	Accept bool
	// Tape is the repro file to verify, as a path from the project's folder.
	Tape string
	// Session is the one to keep, up to Picture or, if that is zero, to its end.
	Session, Picture int
	// Route is the name to keep it under, and Until is its arrival, or empty. Both
	// are as they were typed, and have not been checked.
	Route, Until string
	// Progress shows a line on the page. It may be called from any goroutine.
	Progress func(line string)
}

// TaskResult is what a [Task] came to.
type TaskResult struct {
	// Folder is that of the run that the task saved, if any, as its report names
	// it. The page goes on to that run.
	Folder string
	// Text says how it went, and Outcome gives the text its colour.
	Text    string
	Outcome report.Outcome
}

// offer is a job that the Jobs page can start.
type offer struct {
	Kind TaskKind
	// Title names the job, Button starts it, and About says what it does.
	Title, Button, About string
	job                  report.Job
	// Latest is the job's latest run, if it has one.
	Latest *runRow
}

var offers = []offer{
	{
		Kind: TaskSweep, job: report.JobSweep, Title: "Sweep", Button: "Sweep the game",
		About: "Seeded bots look for crashes, soft locks and broken rules, for about a minute. No model is called.",
	},
	{
		Kind: TaskRoutes, job: report.JobRoute, Title: "Routes", Button: "Run the routes",
		About: "Each kept way through the game is replayed, and repaired if only its timing broke. No model is called.",
	},
	{
		Kind: TaskCheck, job: report.JobCheck, Title: "Checks", Button: "Run the checks",
		About: "The checklist says whether the build may ship. A model is called only by a step that needs one.",
	},
}

type jobsPage struct {
	*visit
	Offers  []offer
	Problem error
}

func showJobs(v *visit) error {
	if err := v.open(); err != nil {
		return err
	}
	return v.serveJobs(nil)
}

func (v *visit) serveJobs(refused error) error {
	v.Tab, v.Title, v.here = "jobs", "Jobs", place{page: "jobs"}
	page := jobsPage{visit: v, Problem: refused}
	for _, o := range offers {
		if v.Project.Dir != "" {
			latest, err := saved.Latest(v.Project.Dir, o.job)
			if err != nil {
				return err
			}
			if latest != nil {
				o.Latest = &runRow{latest, v}
			}
		}
		page.Offers = append(page.Offers, o)
	}
	return v.show(statusOf(refused), "jobs", page)
}

// routeNames lists the project's routes, for a form to offer.
func (v *visit) routeNames() (names []string) {
	if v.Project.Dir == "" {
		return nil
	}
	routes, _ := route.Load(v.Project.Dir) // whatever goes on to use a damaged route says why it cannot
	for _, r := range routes {
		names = append(names, r.Name)
	}
	return names
}

// startTask takes the forms of three pages. Each shows a refusal itself.
func (v *Viewer) startTask(visit *visit) error {
	if err := visit.open(); err != nil {
		return err
	}
	e, serve, err := visit.requestedTask()
	if serve == nil {
		return err
	}
	if err == nil {
		err = v.beginTask(visit.Project, e)
	}
	if err != nil {
		return serve(err)
	}
	e.await(100 * time.Millisecond) // a wrong name is refused at once
	redirect(visit.w, visit.Link("task", "id", e.id))
	return nil
}

// requestedTask reads the form. It also returns the page that the form is on, unless that is gone.
func (v *visit) requestedTask() (e *errand, serve func(refused error) error, err error) {
	switch {
	case v.form.Has("job"):
		page, err := v.runPage()
		if err != nil {
			return nil, nil, err
		}
		e, err := page.task()
		return e, page.serve, err
	case v.form.Has("session"):
		page, err := v.reportPage()
		if err != nil {
			return nil, nil, err
		}
		e, err := page.task()
		return e, page.serve, err
	}
	for _, o := range offers {
		if string(o.Kind) == v.form.Get("kind") {
			return &errand{Title: o.Title, Task: &Task{Kind: o.Kind}, from: place{page: "jobs"}}, v.serveJobs, nil
		}
	}
	return nil, v.serveJobs, refuse(http.StatusBadRequest, "there is no job %s", plain.Quote(v.form.Get("kind")))
}

// task is the one that keeps the session as a route.
func (p *reportPage) task() (*errand, error) {
	field := func(name string) string { return strings.TrimSpace(p.form.Get(name)) }
	task := &Task{Kind: TaskKeep, Session: p.Report.Session, Route: field("route"), Until: field("until")}
	if typed := field("picture"); typed != "" {
		picture, err := strconv.Atoi(typed)
		if err != nil || picture < 1 || picture > p.Report.Frames {
			return nil, refuse(http.StatusBadRequest, "%s has no picture %s: give a number from 1 to %d", p.name(), plain.Quote(typed), p.Report.Frames)
		}
		task.Picture = picture
	}
	return &errand{Title: "Keep " + p.name() + " as a route", Task: task, from: p.here}, nil
}

// task is the one that verifies or accepts an item. The form names only the
// item, so that it cannot have any other file played or accepted.
func (p *runPage) task() (*errand, error) {
	if item, _ := p.Run.Item(p.form.Get("verify")); item.Tape != "" {
		return &errand{Title: "Verify: " + item.Title, Task: &Task{Kind: TaskVerify, Tape: item.Tape}, from: p.at(item)}, nil
	}
	if item, _ := p.Run.Item(p.form.Get("accept")); len(item.Accept) > 0 {
		task := &Task{Kind: TaskKind(p.Run.Job), Names: item.Accept, Accept: true}
		return &errand{Title: "Accept: " + item.Title, Task: task, from: p.at(item)}, nil
	}
	return nil, refuse(http.StatusBadRequest, "%s has no such item to verify or accept", p.name())
}

func (v *Viewer) beginTask(project Project, e *errand) error {
	if project.Do == nil {
		return refuse(http.StatusConflict, "nothing can be run on this project from this page")
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.free(project); err != nil {
		return err
	}
	v.start(project, e, func(ctx context.Context, progress func(string)) (TaskResult, error) {
		task := *e.Task
		task.Progress = progress
		return project.Do(ctx, task)
	})
	return nil
}

func isTask(e *errand) bool { return e.Task != nil }

type taskPage struct {
	errandPage
	// Report is the address of the run that the task saved, if any.
	Report string
}

// showTask shows a task's progress. Once it has gone well, it leads on to where the result is.
func showTask(v *visit) error {
	about, err := v.errandPage(isTask)
	if err != nil {
		return err
	}
	page, e := taskPage{errandPage: about}, about.Errand
	if job, number, ok := saved.At(e.Result.Folder); ok {
		page.Report = v.to(runPlace(job, number))
	}
	switch {
	case !e.Finished || e.Err != nil || e.Stopped:
	case page.Report != "":
		redirect(v.w, page.Report)
		return nil
	case e.Task.Kind == TaskVerify:
		redirect(v.w, page.Back)
		return nil
	}
	v.Tab, v.Title = "jobs", plain.Line(e.Title)
	return v.show(http.StatusOK, "task", page)
}

// stopTask does nothing to a task that is over, whose page then says how it went.
func (v *Viewer) stopTask(visit *visit) error {
	id := visit.form.Get("id")
	v.update(func() {
		if e := v.latest(visit.Project, func(e *errand) bool { return e.id == id }); e != nil {
			e.stop()
		}
	})
	redirect(visit.w, visit.Link("task", "id", id))
	return nil
}

// Underway returns the address and the title of the project's running task, if it has one.
func (v *visit) Underway() *link {
	e := v.recall((*errand).running)
	if e == nil {
		return nil
	}
	return &link{v.Link("task", "id", e.id), e.Title}
}

type link struct{ URL, Text string }
