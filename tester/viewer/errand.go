package viewer

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/guard"
)

const (
	// keptErrands is how many finished errands can still be looked at.
	keptErrands = 50
	maxOutcome  = 20_000 // characters
	// keptLines is how much of an errand's progress is kept, and maxLine how much of a line.
	keptLines = 200
	maxLine   = 500
)

// errand is what a button asked of the host: a hand-off or a task. It lasts
// longer than the request, and has a page of its own, so that a reload starts nothing.
type errand struct {
	id, project string
	Title       string
	Began       time.Time
	// from is the page whose button it was.
	from place
	// Work is set for a hand-off, and Task for a task. A task has the game to itself.
	Work *Work
	Task *Task

	cancel context.CancelCauseFunc
	done   chan struct{}

	// The viewer's mu guards the rest.

	Lines             []string
	Stopped, Finished bool
	Result            TaskResult
	Err               error
}

// errandFunc does an errand, and tells progress how it goes.
type errandFunc func(ctx context.Context, progress func(string)) (TaskResult, error)

// start runs an errand in the background. The caller holds mu, and has seen that
// the viewer is not closing.
func (v *Viewer) start(project Project, e *errand, do errandFunc) {
	if i := slices.IndexFunc(v.errands, func(e *errand) bool { return e.Finished }); i >= 0 && len(v.errands) >= keptErrands {
		v.errands = slices.Delete(v.errands, i, i+1)
	}
	ctx, cancel := context.WithCancelCause(v.life)
	e.id, e.project, e.Began, e.cancel, e.done = rand.Text(), project.key(), time.Now(), cancel, make(chan struct{})
	v.errands = append(v.errands, e)

	progress := func(line string) {
		v.update(func() { e.Lines = append(e.Lines[max(0, len(e.Lines)+1-keptLines):], plain.Clip(line, maxLine)) })
	}
	v.work.Go(func() {
		defer close(e.done)
		defer cancel(nil)
		result, err := guard.Value(func() (TaskResult, error) { return do(ctx, progress) })
		result.Text = plain.Clip(strings.TrimSpace(result.Text), maxOutcome)
		v.update(func() { e.Finished, e.Result, e.Err = true, result, err })
	})
}

// await gives the errand so long to finish.
func (e *errand) await(limit time.Duration) {
	select {
	case <-e.done:
	case <-time.After(limit):
	}
}

// stop ends a task. A hand-off is left to finish. The caller holds mu.
func (e *errand) stop() {
	if e.running() {
		e.Stopped = true
		e.cancel(errEnded)
	}
}

// running reports whether the errand is a task that has the game now.
func (e *errand) running() bool { return e.Task != nil && !e.Finished }

// latest returns the project's latest errand that matches, or nil. The caller holds mu.
func (v *Viewer) latest(project Project, matches func(*errand) bool) *errand {
	key := project.key()
	for _, e := range slices.Backward(v.errands) {
		if e.project == key && matches(e) {
			return e
		}
	}
	return nil
}

// recall is [Viewer.latest] for a page: it returns a copy that does not change.
func (v *visit) recall(matches func(*errand) bool) (found *errand) {
	v.viewer.update(func() {
		if e := v.viewer.latest(v.Project, matches); e != nil {
			found = new(*e)
		}
	})
	return found
}

// errandPage is a page about an errand.
type errandPage struct {
	*visit
	Errand *errand
	// ID is for its forms, and Back is the address of the page that started it.
	ID, Back string
}

// errandPage finds the errand of that kind which the request names.
func (v *visit) errandPage(isKind func(*errand) bool) (errandPage, error) {
	if err := v.open(); err != nil {
		return errandPage{}, err
	}
	e := v.recall(func(e *errand) bool { return e.id == v.form.Get("id") && isKind(e) })
	if e == nil {
		return errandPage{}, refuse(http.StatusNotFound, "that is no longer remembered: any report that it left is in the history")
	}
	return errandPage{visit: v, Errand: e, ID: e.id, Back: v.to(e.from)}, nil
}
