package viewer

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/viewer/internal/saved"
)

// source is the page of a session or of a run, with its items and pictures.
type source interface {
	// ticked returns the work on the items with those ids.
	ticked(ids []string) (Work, error)
	name() string
	// steps returns the page on which its pictures, or those of the clip that the request names, are stepped through.
	steps() (*stepsPage, error)
	// serve shows the page, with the reason if its form was refused.
	serve(refused error) error
}

func (v *visit) source() (source, error) {
	if v.form.Has("job") {
		return v.runPage()
	}
	return v.reportPage()
}

func (v *Viewer) startHandoff(visit *visit) error {
	from, err := visit.source()
	if err != nil {
		return err
	}
	ids := visit.form["item"]
	if len(ids) == 0 {
		return from.serve(refuse(http.StatusBadRequest, "nothing was ticked, so nothing was handed over"))
	}
	work, err := from.ticked(ids)
	if err != nil {
		return from.serve(refuse(http.StatusBadRequest, "nothing was handed over: %v", err))
	}
	title := plain.Count(len(work.Items), "item") + " from " + from.name()
	e, err := v.handOver(visit.Project, &errand{Title: title, Work: &work, from: visit.here})
	if err != nil {
		return err
	}
	e.await(patience)
	redirect(visit.w, visit.Link("handoff", "id", e.id))
	return nil
}

func (p *reportPage) name() string { return fmt.Sprintf("session %d", p.Report.Session) }

func (p *reportPage) ticked(ids []string) (work Work, err error) {
	work.Session = p.Report.Session
	for _, item := range p.Report.Plan {
		if slices.ContainsFunc(ids, func(id string) bool { return strings.EqualFold(strings.TrimSpace(id), item.ID) }) {
			work.Items = append(work.Items, item)
		}
	}
	work.Message, err = p.Report.Handoff(ids...)
	return work, err
}

func (p *runPage) name() string { return saved.Name(p.Run.Run) }

func (p *runPage) ticked(keys []string) (Work, error) {
	for _, key := range keys {
		if _, ok := p.Run.Item(key); !ok {
			return Work{}, fmt.Errorf("%s has no item %s", p.name(), plain.Quote(key))
		}
	}
	items := slices.DeleteFunc(slices.Clone(p.Run.Items), func(item saved.Item) bool { return !slices.Contains(keys, item.Key) })
	work := Work{Folder: p.Run.Folder, Message: p.Run.Handoff(items)}
	for _, item := range items {
		bug := honesty.Proposal{Kind: honesty.Bug, Text: item.Title}
		work.Items = append(work.Items, report.Item{ID: item.Key, Item: honesty.Item{Proposal: bug, Caveat: item.Caveat}})
	}
	return work, nil
}

// handOver gives work to the host in the background. A second press while the
// same work is under way starts nothing.
func (v *Viewer) handOver(project Project, e *errand) (*errand, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closing {
		return nil, errShutdown
	}
	if same := v.latest(project, func(old *errand) bool {
		return isHandoff(old) && !old.Finished && old.Work.Message == e.Work.Message
	}); same != nil {
		return same, nil
	}
	v.start(project, e, func(ctx context.Context, _ func(string)) (result TaskResult, err error) {
		if project.Handoff != nil {
			result.Text, err = project.Handoff(ctx, *e.Work)
		}
		return result, err
	})
	return e, nil
}

func isHandoff(e *errand) bool { return e.Work != nil }

func showHandoff(v *visit) error {
	page, err := v.errandPage(isHandoff)
	if err != nil {
		return err
	}
	v.Tab, v.Title = "history", "Start work"
	return v.show(http.StatusOK, "handoff", page)
}
