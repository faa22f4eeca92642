package viewer

import (
	"context"
	"errors"
	"html/template"
	"io/fs"
	"net/http"
	"strconv"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/viewer/internal/saved"
)

// Runs lists the sweeps, checks and route runs that are saved in a project's
// folder, newest first, as the history page does. [report.History] lists its sessions.
func Runs(ctx context.Context, project string) ([]report.Run, error) {
	all, err := saved.List(ctx, project)
	runs := make([]report.Run, len(all))
	for i, r := range all {
		runs[i] = r.Run
	}
	return runs, err
}

// runPage is the page of a sweep, a check or a route run.
type runPage struct {
	*visit
	Run     *saved.Run
	Article template.HTML
	Problem error
}

func runPlace(job report.Job, number int) place {
	return place{page: "run", job: job, number: number}
}

func showRun(v *visit) error {
	page, err := v.runPage()
	if err != nil {
		return err
	}
	return page.serve(nil)
}

// runPage reads the run that the request names.
func (v *visit) runPage() (*runPage, error) {
	if err := v.open(); err != nil {
		return nil, err
	}
	v.here = v.runNamed()
	run, err := saved.Open(v.Project.Dir, v.here.job, v.here.number)
	if errors.Is(err, fs.ErrNotExist) {
		err = refuse(http.StatusNotFound, "the project has no such run: look for it in the history")
	}
	return &runPage{visit: v, Run: run}, err
}

func (v *visit) runNamed() place {
	number, _ := strconv.Atoi(v.form.Get("run")) // no run has the number zero
	return runPlace(report.Job(v.form.Get("job")), number)
}

// Name says which run it is, as in "sweep 3".
func (p *runPage) Name() string { return p.name() }

func (p *runPage) serve(refused error) error {
	p.Tab, p.Title, p.Problem = "history", sentence(p.name()), refused
	files, err := saved.Files(p.Project.Dir, p.Run.Job, p.Run.Number)
	if err != nil {
		return err
	}
	p.Article, err = p.Run.Document.Fragment(doc.Options{
		Folder: p.Run.Folder, Files: files, Beside: p.controls,
		URL: func(name string) string { return p.runFile(p.Run, name) },
	})
	if err != nil {
		return err
	}
	return p.show(statusOf(refused), "run", p)
}

// runFile returns the address of one of a run's files.
func (v *visit) runFile(r *saved.Run, name string, pairs ...any) string {
	return address("file", append([]any{"project", v.Key(), "job", r.Job, "run", r.Number, "name", r.File(name)}, pairs...)...)
}

// at returns the item's place on the page.
func (p *runPage) at(item saved.Item) place {
	at := p.here
	at.anchor = "item-" + item.Key
	return at
}

// itemControls is what stands beside an item on its run's page.
type itemControls struct {
	saved.Item
	Page   *runPage
	Anchor string
	// Steps is the address at which its clip can be stepped through, if it has one.
	Steps string
	// Verified is its latest verification, if the viewer remembers one.
	Verified *errand
}

func (p *runPage) controls(key string) (template.HTML, error) {
	item, ok := p.Run.Item(key)
	if !ok {
		return "", nil
	}
	item.Title = plain.Line(item.Title)
	at := p.at(item)
	c := itemControls{Item: item, Page: p, Anchor: at.anchor}
	if item.Clip != "" {
		c.Steps = p.Link("steps", "job", p.Run.Job, "run", p.Run.Number, "item", key)
	}
	c.Verified = p.recall(func(e *errand) bool {
		return isTask(e) && e.from == at && e.Finished && e.Err == nil && !e.Stopped && e.Task.Kind == TaskVerify
	})
	return render("item", c)
}
