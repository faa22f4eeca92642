package tester

import (
	"context"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

const (
	// maxStated bounds the descriptions that are carried over from earlier sessions.
	maxStated = 10
	// fewTurns is how many turns a stopped session must have played to count as a whole one.
	fewTurns = 3
)

// past is what a session takes from those before it. Each report may be nil.
type past struct {
	memory string
	// baseline is what the verdict is against.
	baseline *report.Report
	// asked is the latest session in which a model said what it saw.
	asked *report.Report
	// previous is the session whose inputs are replayed, whoever played it.
	previous *report.Report
	// stated are the changes that the owner described to earlier sessions, and
	// that no whole session has judged.
	stated []store.Change
}

// recall reads the memory and the earlier sessions.
func (r *run) recall(ctx context.Context) error {
	entries, err := r.sessions.Sessions(ctx)
	if err != nil {
		return fmt.Errorf("list the earlier sessions: %w", err)
	}
	recent := recentSessions(ctx, r.sessions, entries)
	for _, rep := range recent {
		if rep.Stopped == store.EndedUnreadable {
			r.warn(fmt.Sprintf("session %d was passed over, because its note cannot be read: %s", rep.Session, rep.Failure.Text))
		}
	}
	r.past = pastOf(recent)
	if r.past.baseline != nil {
		r.note.Baseline = r.past.baseline.Session
	}
	r.warnOfAnotherGame()
	if r.past.memory, err = r.sessions.Memory(ctx); err != nil {
		return fmt.Errorf("read the memory: %w", err)
	}
	return nil
}

// recentSessions returns the earlier sessions, newest first, as far back as the
// first that is sure to be the baseline.
func recentSessions(ctx context.Context, sessions store.SessionStore, entries []store.Entry) []*report.Report {
	var recent []*report.Report
	for _, entry := range slices.Backward(entries) {
		if entry.State == store.Running {
			continue
		}
		rep := report.Open(ctx, sessions, entry)
		recent = append(recent, rep)
		if !cutShort(rep) && baselineAmong(rep) != nil {
			break
		}
	}
	return recent
}

// pastOf picks from the recent sessions, which are newest first.
func pastOf(recent []*report.Report) past {
	p := past{baseline: baselineAmong(recent...)}
	p.asked = first(recent, func(rep *report.Report) bool { return rep.Player != backend.PlayerScout && rep.SawAnswered })
	p.previous = first(recent, func(rep *report.Report) bool { return played(rep) && !cutShort(rep) })
	if p.previous == nil {
		p.previous = first(recent, played)
	}
	for _, rep := range recent {
		if rep == p.baseline || p.baseline == nil && !cutShort(rep) {
			break
		}
		for _, c := range rep.Changes {
			if c.Kind == store.ChangeStated && len(p.stated) < maxStated && !slices.Contains(p.stated, c) {
				p.stated = slices.Insert(p.stated, 0, c)
			}
		}
	}
	return p
}

func baselineAmong(recent ...*report.Report) *report.Report {
	var history []honesty.Past
	for _, rep := range slices.Backward(recent) {
		history = append(history, honesty.Past{
			Session:  rep.Session,
			Readable: rep.Stopped != store.EndedUnreadable,
			Scout:    rep.Player == backend.PlayerScout,
			Anchored: len(rep.Observations),
			CutShort: cutShort(rep),
		})
	}
	baseline := honesty.Baseline(history)
	return first(recent, func(rep *report.Report) bool { return rep.Session == baseline })
}

// played reports whether a session got to play, and so has inputs to replay.
func played(rep *report.Report) bool {
	return rep.State == store.Finished && rep.Frames > 0 && (rep.Steps > 0 || rep.Stopped != store.EndedError)
}

// cutShort is [honesty.Past.CutShort].
func cutShort(rep *report.Report) bool {
	if rep.Stopped == store.EndedUser {
		return rep.Steps < fewTurns
	}
	return rep.Failure != nil && rep.Failure.Cause != store.CauseGame
}

func first(reports []*report.Report, match func(*report.Report) bool) *report.Report {
	if i := slices.IndexFunc(reports, match); i >= 0 {
		return reports[i]
	}
	return nil
}
