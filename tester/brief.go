package tester

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/prompts"
	"github.com/playwitness/playwitness/tester/report"
)

// past is what a session takes from those before it. Each report may be nil.
type past struct {
	memory string
	// baseline is what the verdict is against.
	baseline *report.Report
	// asked is the latest session in which a model said what it saw.
	asked *report.Report
	// previous is the latest session that got to play, whoever played it.
	previous *report.Report
	// stated are the changes that the owner described to sessions after the baseline.
	stated []store.Change
}

// brief gathers what the tester is told before it plays, and starts the conversation.
func (r *run) brief(ctx context.Context) error {
	r.note.Game = r.game.Traits().Location
	if r.resume != nil {
		r.note.Seed = r.resume.tape.Open.Seed
	}
	if err := r.recall(ctx); err != nil {
		return err
	}
	briefing := prompts.Briefing{
		Memory:  strings.TrimSpace(r.past.memory),
		Stated:  strings.TrimSpace(r.opts.Change),
		Changes: r.recordedChanges(ctx),
		Focus:   strings.TrimSpace(r.opts.Focus),
		First:   r.past.baseline == nil,
	}
	if r.past.baseline != nil {
		earlier := slices.DeleteFunc(r.past.stated, func(c store.Change) bool { return c.Text == briefing.Stated })
		briefing.Changes = append(earlier, briefing.Changes...)
	}
	if r.past.asked != nil {
		briefing.OpenQuestions = r.past.asked.OpenQuestions
	}
	if briefing.Stated != "" {
		r.note.Changes = []store.Change{{Kind: store.ChangeStated, Text: briefing.Stated}}
	}
	r.note.Changes = append(r.note.Changes, briefing.Changes...)
	if err := r.startTalk(ctx, briefing); err != nil {
		return err
	}
	r.note.FinishedAt = r.note.StartedAt
	r.journal.start(ctx, r.note)
	return r.journal.err
}

// recall reads the memory, and sessions from the newest until it has what it needs.
func (r *run) recall(ctx context.Context) error {
	entries, err := r.sessions.Sessions(ctx)
	if err != nil {
		return fmt.Errorf("list the earlier sessions: %w", err)
	}
	for _, entry := range slices.Backward(entries) {
		if entry.State == store.Running {
			continue
		}
		rep := report.Open(ctx, r.sessions, entry)
		if rep.Stopped == store.EndedUnreadable {
			r.warn(ctx, fmt.Sprintf("session %d was passed over, because its note cannot be read: %s", entry.ID, rep.Failure.Text))
		}
		if entry.State == store.Finished {
			r.past.consider(rep)
		}
		if r.past.baseline != nil {
			r.note.Baseline = r.past.baseline.Session
			break
		}
		r.past.keepStated(rep.Changes)
	}
	r.warnOfAnotherGame(ctx)
	if r.past.memory, err = r.sessions.Memory(ctx); err != nil {
		return fmt.Errorf("read the memory: %w", err)
	}
	return nil
}

// maxStated bounds the descriptions that are carried over from earlier sessions.
const maxStated = 10

func (p *past) keepStated(changes []store.Change) {
	for _, c := range changes {
		if c.Kind == store.ChangeStated && len(p.stated) < maxStated && !slices.Contains(p.stated, c) {
			p.stated = slices.Insert(p.stated, 0, c)
		}
	}
}

// warnOfAnotherGame leaves URLs alone, since a dev server's port changes.
func (r *run) warnOfAnotherGame(ctx context.Context) {
	for _, rep := range []*report.Report{r.past.baseline, r.past.previous} {
		if rep != nil && rep.Game != "" && rep.Game != r.note.Game && !strings.Contains(rep.Game+r.note.Game, "://") {
			r.warn(ctx, fmt.Sprintf("session %d played %q and this one plays %q: if those are two games, nothing that compares them means anything, so give each a project of its own",
				rep.Session, rep.Game, r.note.Game))
		}
	}
}

func (p *past) consider(rep *report.Report) {
	facts := honesty.Past{
		Session:  rep.Session,
		Readable: rep.Stopped != store.EndedUnreadable,
		Scout:    rep.Player == backend.PlayerScout,
		Anchored: len(rep.Observations),
	}
	if p.previous == nil && rep.Frames > 0 && (rep.Steps > 0 || rep.Stopped != store.EndedError) {
		p.previous = rep
	}
	if p.asked == nil && !facts.Scout && rep.SawAnswered {
		p.asked = rep
	}
	if honesty.Baseline([]honesty.Past{facts}) != 0 {
		p.baseline = rep
	}
}

// recordedChanges returns what the project recorded since the baseline began:
// a change made while it played is one that it did not see.
func (r *run) recordedChanges(ctx context.Context) []store.Change {
	if r.opts.Changes == nil {
		return nil
	}
	var since time.Time
	if r.past.baseline != nil {
		since = r.past.baseline.StartedAt
	}
	changes, err := r.opts.Changes(ctx, since)
	if err != nil {
		r.warn(ctx, "not all of what changed could be read: "+err.Error())
	}
	// A commit's subject is the last resort: it says less of what was meant.
	stated := strings.TrimSpace(r.opts.Change) != ""
	return slices.DeleteFunc(slices.Clone(changes), func(c store.Change) bool { return stated && c.Kind == store.ChangeCommit })
}
