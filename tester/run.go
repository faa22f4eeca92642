package tester

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/model"
	"github.com/playwitness/playwitness/tester/report"
)

// run is the state of a session that has begun. Each phase adds to its note.
type run struct {
	*Session
	journal *journal
	note    store.Note
	resume  *resumption
	past    past
	caller  model.Caller
	talk    *model.Talk
	log     kept.Log
	stage
}

func newRun(ctx context.Context, s *Session, recorder store.Recorder, resume *resumption) *run {
	r := &run{Session: s, journal: newJournal(ctx, recorder, s.opts.OnEvent), resume: resume}
	r.caller = model.Caller{MaxCalls: s.opts.MaxCalls, MaxTokens: s.opts.MaxTokens, OnWarning: r.warn}
	r.log.OnEntry = r.onFact
	unmeasured := store.Replay{Reason: "the session ended in an error"}
	r.note = store.Note{
		Session:       recorder.Entry().ID,
		StartedAt:     store.Time{Time: time.Now()},
		Stopped:       store.EndedError,
		OnTheChange:   store.OnTheChange{Verdict: honesty.Unclear},
		Circumstances: store.Circumstances{Seed: s.opts.Seed, Focus: s.opts.Focus},
		Measurements:  store.Measurements{Goal: goalOf(s.opts), Repeat: unmeasured, Comparison: unmeasured},
	}
	return r
}

// phases is the session, in order.
func (r *run) phases(ctx context.Context) error {
	r.journal.phase(PhaseOpening)
	if err := r.brief(ctx); err != nil {
		return err
	}
	playErr := r.play(ctx)
	r.leaveGame()
	// What a model saw before the game or the browser failed is still worth having.
	_, modelFailed := errors.AsType[model.Error](playErr)
	if r.note.Frames == 0 || playErr != nil && (r.note.Steps == 0 || modelFailed || ctx.Err() != nil) {
		return playErr
	}
	return errors.Join(playErr, r.debrief(ctx, playErr))
}

// debrief asks the four questions. Nothing from an earlier session is shown
// until the first is answered, so the tester cannot lean on it.
func (r *run) debrief(ctx context.Context, playErr error) error {
	if err := r.askSaw(ctx, playErr); err != nil {
		return err
	}
	if playErr == nil {
		r.measure(ctx)
		r.compareFiles(ctx)
		r.runRoutes(ctx)
	}
	if r.note.Player == backend.PlayerScout {
		return ctx.Err() // it has no opinions, and nothing to remember
	}
	for _, ask := range []func(context.Context) error{r.askChange, r.askPlan, r.askMemory} {
		if err := ask(ctx); err != nil {
			return err
		}
	}
	return nil
}

// finish frees what the run holds and writes the note, however the run ended.
func (r *run) finish(ctx context.Context, err error) (*report.Report, error) {
	if err == nil {
		err = r.journal.Err()
	}
	if err != nil {
		r.note.Stopped, r.note.Limit, r.note.Failure = store.EndedError, "", failure(ctx, err)
	}
	ctx = context.WithoutCancel(ctx)
	if cleanupErr := guard.Do(func() error { r.cleanUp(); return nil }); cleanupErr != nil {
		r.note.Warnings = append(r.note.Warnings, cleanupErr.Error())
	}
	r.note.OnTheChange.Verdict = honesty.Force(r.note.OnTheChange.Verdict, r.note.Baseline > 0)
	r.note.FinishedAt.Time = time.Now()

	entry := r.journal.recorder.Entry()
	entry.State = store.Finished
	if commitErr := guard.Do(func() error { return r.journal.commit(ctx, r.note) }); commitErr != nil {
		err = errors.Join(err, commitErr)
		r.note.Stopped, r.note.Limit, r.note.Failure = store.EndedError, "", failure(ctx, err)
	}
	return report.New(entry, &r.note), errors.Join(err, guard.Do(r.journal.recorder.Close))
}

func (r *run) cleanUp() {
	r.leaveGame()
	r.noteFacts()
	if r.talk != nil {
		r.talk.Close()
	}
	r.note.Calls, r.note.Tokens = r.caller.Calls(), r.caller.Usage()
	for _, warning := range r.caller.Warnings() {
		r.warn(warning)
	}
	r.journal.phase(PhaseSaving)
}

// failure says whose fault err is. Only a fault is the game's.
func failure(ctx context.Context, err error) *store.Failure {
	f := &store.Failure{Cause: store.CauseTool, Text: err.Error()}
	if fault, ok := errors.AsType[*adapter.Fault](err); ok {
		f.Cause, f.Text = store.CauseGame, fault.Error()
	} else if ctx.Err() != nil {
		f.Cause, f.Text = store.CauseCancelled, context.Cause(ctx).Error()
	} else if _, ok := errors.AsType[model.Error](err); ok {
		f.Cause = store.CauseModel
	}
	return f
}

// maxWarnings keeps a driver that warns on every call from filling the report.
const maxWarnings = 20

func (r *run) warn(text string) {
	if len(r.note.Warnings) < maxWarnings && !slices.Contains(r.note.Warnings, text) {
		r.note.Warnings = append(r.note.Warnings, text)
		r.journal.emit(Event{Kind: EventWarning, Text: text})
	}
}

func (r *run) pictures() honesty.Pictures {
	return honesty.Pictures{Taken: r.note.Frames, PlacedFrom: r.note.PlacedFrom}
}
