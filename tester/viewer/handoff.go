package viewer

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/report"
)

const (
	// keptHandoffs is how many finished hand-offs can still be looked at.
	keptHandoffs = 50
	maxOutcome   = 20_000 // characters
)

// handoff is one press of Start work. Outcome and Err are set before done closes.
type handoff struct {
	Work
	id, project string
	done        chan struct{}
	Outcome     string
	Err         error
}

func (h *handoff) finished() bool {
	select {
	case <-h.done:
		return true
	default:
		return false
	}
}

type handoffPage struct {
	*visit
	Work
	// Sent is set if the work went to the host, and Result once that has returned.
	Sent   bool
	Result *handoff
}

func (v *Viewer) startHandoff(visit *visit) error {
	r, err := visit.report()
	if err != nil {
		return err
	}
	work, err := ticked(r, visit.form["item"])
	if err != nil {
		return visit.showReport(r, err)
	}
	if visit.Project.Handoff == nil {
		return showHandoffPage(handoffPage{visit: visit, Work: work})
	}
	h, err := v.handOver(visit.Project, work)
	if err != nil {
		return err
	}
	select {
	case <-h.done:
	case <-time.After(patience):
	}
	// The result has a page of its own, so that a reload does not start the work again.
	redirect(visit.w, visit.Link("handoff", "id", h.id))
	return nil
}

func ticked(r *report.Report, ids []string) (Work, error) {
	if len(ids) == 0 {
		return Work{}, refuse(http.StatusBadRequest, "nothing was ticked, so nothing was handed over")
	}
	work := Work{Session: r.Session}
	for _, item := range r.Plan {
		if slices.ContainsFunc(ids, func(id string) bool { return strings.EqualFold(strings.TrimSpace(id), item.ID) }) {
			work.Items = append(work.Items, item)
		}
	}
	var err error
	work.Message, err = r.Handoff(ids...)
	if err != nil {
		return Work{}, refuse(http.StatusBadRequest, "nothing was handed over: %v", err)
	}
	return work, nil
}

// handOver gives work to the host in the background. A second press while the
// same work is under way starts nothing.
func (v *Viewer) handOver(project Project, work Work) (*handoff, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closing {
		return nil, errShutdown
	}
	for _, h := range v.handoffs {
		if h.project == project.key() && h.Message == work.Message && !h.finished() {
			return h, nil
		}
	}
	if i := slices.IndexFunc(v.handoffs, (*handoff).finished); i >= 0 && len(v.handoffs) >= keptHandoffs {
		v.handoffs = slices.Delete(v.handoffs, i, i+1)
	}
	h := &handoff{Work: work, id: rand.Text(), project: project.key(), done: make(chan struct{})}
	v.handoffs = append(v.handoffs, h)
	v.work.Go(func() {
		defer close(h.done)
		outcome, err := guard.Value(func() (string, error) { return project.Handoff(v.life, work) })
		h.Outcome, h.Err = plain.Clip(strings.TrimSpace(outcome), maxOutcome), err
	})
	return h, nil
}

func (v *Viewer) showHandoff(visit *visit) error {
	if err := visit.open(); err != nil {
		return err
	}
	var h *handoff
	v.update(func() {
		if i := slices.IndexFunc(v.handoffs, func(h *handoff) bool { return h.id == visit.form.Get("id") }); i >= 0 {
			h = v.handoffs[i]
		}
	})
	if h == nil {
		return refuse(http.StatusNotFound, "that hand-off is no longer remembered: the report has its items")
	}
	page := handoffPage{visit: visit, Work: h.Work, Sent: true}
	if h.finished() {
		page.Result = h
	} else {
		visit.w.Header().Set("Refresh", "3")
	}
	return showHandoffPage(page)
}

func showHandoffPage(page handoffPage) error {
	page.Tab, page.Title = "history", "Start work"
	return page.show(http.StatusOK, "handoff", page)
}
