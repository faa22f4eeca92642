package viewer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/internal/guard"
)

// patience is how long a form waits for the result of the job that it started. A
// later result is shown on the next page.
const patience = 2 * time.Second

// stage is how far a press of Play has got.
type stage int

const (
	idle      stage = iota // Play was never pressed, or that is over
	preparing              // the host is making the session
	running
	tidying // the game is being closed
)

// play is one press of Play. The viewer's mu guards it.
type play struct {
	playState
	session *tester.Session
	cancel  context.CancelCauseFunc
}

// playState is what the page shows of a play.
type playState struct {
	stage    stage
	stopping bool
	request  PlayRequest
	pressed  time.Time
	// problem is a failure that no report shows. It is no longer shown once the
	// project has a session newer than latest.
	problem error
	latest  int
}

func (p *play) stop() {
	switch p.stage {
	case preparing:
		p.stopping = true
		p.cancel(errEnded)
	case running:
		p.stopping = true
		p.session.Stop()
	}
}

func (v *Viewer) playState(project Project) playState {
	v.mu.Lock()
	defer v.mu.Unlock()
	if p := v.plays[project.key()]; p != nil {
		return p.playState
	}
	return playState{}
}

func (v *Viewer) startPlay(visit *visit) error {
	if err := visit.open(); err != nil {
		return err
	}
	req := PlayRequest{Change: visit.typed("change")}
	if visit.Project.Goals {
		req.Goal, req.Until, req.From = visit.typed("goal"), visit.typed("until"), visit.typed("from")
	}
	err := v.begin(visit.ctx(), visit.Project, req)
	if err == nil {
		err = v.awaitSession(visit.ctx(), visit.Project)
	}
	if err != nil {
		return refuseForm(visit, req, err)
	}
	redirect(visit.w, visit.Link(""))
	return nil
}

// begin starts a play in the background, unless the project is busy.
func (v *Viewer) begin(ctx context.Context, project Project, req PlayRequest) error {
	if project.Play == nil {
		return refuse(http.StatusConflict, "this project cannot be played from this page")
	}
	latest, err := latestSession(ctx, project.Store)
	if err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.free(project); err != nil {
		return err
	}
	if latest.State == store.Running {
		return errBusy
	}
	p := &play{playState: playState{stage: preparing, request: req, pressed: time.Now(), latest: latest.ID}}
	ctx, p.cancel = context.WithCancelCause(v.life)
	v.plays[project.key()] = p
	v.work.Go(func() {
		defer p.cancel(nil)
		problem := v.run(ctx, project, p)
		v.update(func() { p.stage, p.session, p.problem = idle, nil, problem })
	})
	return nil
}

// run plays one session. It returns only a failure that the session's report does not show.
func (v *Viewer) run(ctx context.Context, project Project, p *play) error {
	var closer io.Closer
	session, err := guard.Value(func() (session *tester.Session, err error) {
		session, closer, err = project.Play(ctx, p.request)
		if session == nil && err == nil {
			err = errors.New("the host's Play returned none")
		}
		return session, err
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return nil //nolint:nilerr // it was stopped, which is no failure
	case err != nil:
		return refusal{http.StatusUnprocessableEntity, "no session began: " + err.Error()}
	}
	v.update(func() { p.stage, p.session = running, session })
	rep, err := session.Run(ctx)
	v.update(func() {
		p.stage = tidying
		if rep != nil {
			p.latest, p.request.Change = rep.Session, ""
		}
	})
	switch {
	case rep == nil && ctx.Err() == nil:
		err = refusal{http.StatusUnprocessableEntity, "no session began: " + err.Error()}
	case rep == nil || noted(ctx, project.Store, rep.Session):
		err = nil
	}
	if closer != nil {
		if closeErr := guard.Do(closer.Close); closeErr != nil {
			err = errors.Join(err, fmt.Errorf("the game did not close cleanly: %w", closeErr))
		}
	}
	return err
}

// noted reports whether a session's note was saved. On a full disk it was not.
func noted(ctx context.Context, sessions store.SessionStore, id int) bool {
	latest, err := latestSession(context.WithoutCancel(ctx), sessions)
	return err == nil && (latest.ID > id || latest.State == store.Finished)
}

func (v *Viewer) update(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change()
}

// awaitSession gives a play a moment to begin its session or to fail.
func (v *Viewer) awaitSession(ctx context.Context, project Project) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for ctx.Err() == nil {
		state := v.playState(project)
		if state.stage == idle {
			return state.problem
		}
		if latest, err := latestSession(ctx, project.Store); err != nil || latest.ID > state.latest {
			break // the page shows either
		}
		time.Sleep(20 * time.Millisecond)
	}
	return nil
}

// stop stops the task that the form names, or else the session.
func (v *Viewer) stop(visit *visit) error {
	if err := visit.open(); err != nil {
		return err
	}
	if visit.form.Has("id") {
		return v.stopTask(visit)
	}
	return v.stopPlay(visit)
}

func (v *Viewer) stopPlay(visit *visit) error {
	ours := false
	v.update(func() {
		if p := v.plays[visit.Key()]; p != nil && p.stage != idle {
			ours = true
			p.stop()
			if visit.form.Has("now") {
				p.cancel(errEnded)
			}
		}
	})
	if !ours {
		if latest, err := latestSession(visit.ctx(), visit.Project.Store); err != nil {
			return err
		} else if latest.State == store.Running {
			return refuseForm(visit, PlayRequest{}, refuse(http.StatusConflict, "session %d was not stopped, because it was not started here", latest.ID))
		}
	}
	redirect(visit.w, visit.Link(""))
	return nil
}

// latestSession returns the zero entry if there is no session.
func latestSession(ctx context.Context, sessions store.SessionStore) (store.Entry, error) {
	entries, err := sessions.Sessions(ctx)
	if err != nil || len(entries) == 0 {
		return store.Entry{}, err
	}
	return entries[len(entries)-1], nil
}
