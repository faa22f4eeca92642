package tester

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/replay"
	"github.com/playwitness/playwitness/tester/report"
)

// The reasons for not measuring. Each completes "not measured, because".
const (
	errStopped     = replay.Incomparable("the session was stopped")
	errOutOfTime   = replay.Incomparable("the time for replays ran out")
	errSwitchedOff = replay.Incomparable("replays are switched off")
	errRealTime    = replay.Incomparable("the game ran in real time")
	errWrote       = replay.Incomparable("the game wrote to a server, and a replay would do so again (to allow that, set allow.server_writes)")
)

// measure replays the session's own tape, the previous session's, and the
// twins, in that order and within one budget of time. A replay that cannot be
// done leaves a reason, and never fails the session.
func (r *run) measure(ctx context.Context) {
	if err := r.whyNotReplay(); err != nil {
		r.skipMeasuring(err)
		return
	}
	own, err := replay.Load(ctx, r.sessions, r.note.Session)
	if err != nil {
		r.skipMeasuring(err)
		return
	}

	if own.Wrote() && !r.opts.ReplayWrites {
		r.skipMeasuring(errWrote)
		return
	}
	r.journal.phase(PhaseMeasuring)

	ctx, stop := r.untilStopped(ctx)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, cmp.Or(r.opts.MeasureFor, 30*time.Second+3*r.gameTime), errOutOfTime)
	defer cancel()

	repeat, err := own.Compare(ctx, r.game, replay.Options{Ignore: r.opts.Ignore})
	switch {
	case err != nil:
		r.skipMeasuring(r.reason(ctx, err))
	case replay.Hopeless(repeat):
		r.skipMeasuring(replay.ErrUnrepeatable)
		r.note.Repeat = repeat
	default:
		r.note.Repeat = repeat
		r.note.Comparison = r.beforeAndAfter(ctx)
		r.note.Effects = r.runTwins(ctx, own)
		r.findRegressions(ctx)
	}
}

func (r *run) whyNotReplay() error {
	switch {
	case r.wasStopped():
		return errStopped
	case r.opts.MeasureFor < 0:
		return errSwitchedOff
	case r.tape.RealTime:
		return errRealTime
	}
	return nil
}

// reason says why a replay was cut short, given the error that it ended in.
func (r *run) reason(ctx context.Context, err error) error {
	switch {
	case ctx.Err() == nil && replay.IsIncomparable(err):
		return err
	case ctx.Err() == nil:
		return fmt.Errorf("a replay after play failed (%w)", err)
	case r.wasStopped():
		return errStopped
	}
	return context.Cause(ctx)
}

// compareFiles tells from the two tapes whether the files changed, for when no
// replay has. The sessions may have loaded different files, so only those that
// both loaded count.
func (r *run) compareFiles(ctx context.Context) {
	if r.note.Comparison.Files != "" || r.past.previous == nil || r.tape == nil {
		return
	}
	rec, err := replay.Load(ctx, r.sessions, cmp.Or(r.note.Comparison.Session, r.past.previous.Session))
	if err != nil {
		return // the report says that it is not known
	}
	then, now := maps.Clone(rec.Tape.Files), maps.Clone(r.tape.Files)
	maps.DeleteFunc(then, func(name, _ string) bool { _, both := now[name]; return !both })
	maps.DeleteFunc(now, func(name, _ string) bool { _, both := then[name]; return !both })
	if len(then) > 0 {
		r.note.Comparison.Session = rec.Session
		r.note.Comparison.Files, r.note.Comparison.ChangedFiles = replay.ChangedFiles(then, now)
	}
}

// skipMeasuring notes why nothing is replayed.
func (r *run) skipMeasuring(why error) {
	r.note.Repeat, r.note.Comparison = replay.NotCompared(0, why), replay.NotCompared(0, why)
	for _, in := range r.inputs() {
		effect := in.effectOf(in.open)
		effect.Outcome, effect.Reason = store.EffectUnmeasured, why.Error()
		r.note.Effects = append(r.note.Effects, effect)
	}
}

// beforeAndAfter plays the previous session's inputs on today's build. If they
// show nothing, the change that is being judged may be older than that session,
// so the baseline's are tried too.
func (r *run) beforeAndAfter(ctx context.Context) store.Replay {
	previous, baseline := r.past.previous, r.past.baseline
	if previous == nil {
		return replay.NotCompared(0, errors.New("there is no earlier session"))
	}
	result := r.compareWith(ctx, previous, "compare/")
	if result.Identical() && baseline != nil && baseline != previous && r.note.Player != backend.PlayerScout {
		older := r.compareWith(ctx, baseline, "compare/")
		if older.Identical() && older.Outlived == "" {
			result.IdenticalSince = older.Session
		} else if older.Available {
			return older
		}
	}
	return result
}

// compareWith replays an earlier session, and saves the pairs under names that begin with prefix.
func (r *run) compareWith(ctx context.Context, previous *report.Report, prefix string) store.Replay {
	rec, err := replay.Load(ctx, r.sessions, previous.Session)
	switch {
	case err != nil:
	case rec.Wrote() && !r.opts.ReplayWrites:
		err = errWrote
	case replay.Hopeless(previous.Repeat):
		err = replay.Incomparable(fmt.Sprintf("session %d did not repeat on its own build, so a difference would prove nothing", previous.Session))
	}
	if err != nil {
		return replay.NotCompared(previous.Session, r.reason(ctx, err))
	}
	result, err := rec.Compare(ctx, r.game, replay.Options{
		Ignore: r.opts.Ignore,
		Twice:  !previous.Repeat.Identical() || !r.note.Repeat.Identical(),
		Before: previous.Repeat,
		Noise:  replay.NoiseOf(previous.Repeat),
		OnPair: func(pair *store.Pair, before, after []byte) error { return r.savePair(prefix, pair, before, after) },
	})
	if err != nil {
		return replay.NotCompared(previous.Session, r.reason(ctx, err))
	}
	if f := previous.Failure; f != nil && f.Cause == store.CauseGame && result.Fault == "" && result.Undelivered == 0 {
		result.Outlived = f.Text
	}
	return result
}

func (r *run) readFile(ctx context.Context, name string) ([]byte, error) {
	files, err := r.sessions.Files(ctx, r.note.Session)
	if err != nil {
		return nil, err
	}
	return fs.ReadFile(files, name)
}
