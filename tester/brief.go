package tester

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/prompts"
	"github.com/playwitness/playwitness/tester/report"
)

// brief gathers what the tester is told before it plays, and starts the conversation.
func (r *run) brief(ctx context.Context) error {
	r.note.Game = r.game.Traits().Location
	if warning := r.game.Traits().Warning; warning != "" {
		r.warn(warning)
	}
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
		Goal:    r.note.Goal,
		First:   r.past.baseline == nil,
	}
	earlier := slices.DeleteFunc(r.past.stated, func(c store.Change) bool { return c.Text == briefing.Stated })
	briefing.Changes = append(earlier, briefing.Changes...)
	if r.past.asked != nil {
		for _, question := range r.past.asked.OpenQuestions {
			briefing.OpenQuestions = append(briefing.OpenQuestions, honesty.WithoutPictures(question))
		}
	}
	if briefing.Stated != "" {
		r.note.Changes = []store.Change{{Kind: store.ChangeStated, Text: briefing.Stated}}
	}
	r.note.Changes = append(r.note.Changes, briefing.Changes...)
	if err := r.startTalk(ctx, briefing); err != nil {
		return err
	}
	r.note.FinishedAt = r.note.StartedAt
	r.journal.start(r.note)
	return r.journal.Err()
}

// isAnotherGame leaves URLs alone, since a dev server's port changes.
func (r *run) isAnotherGame(rep *report.Report) bool {
	return rep.Game != "" && rep.Game != r.note.Game && !strings.Contains(rep.Game+r.note.Game, "://")
}

func (r *run) warnOfAnotherGame() {
	for _, rep := range []*report.Report{r.past.baseline, r.past.previous} {
		if rep != nil && r.isAnotherGame(rep) {
			r.warn(fmt.Sprintf("session %d played %q and this one plays %q: if those are two games, nothing that compares them means anything, so give each a project of its own",
				rep.Session, rep.Game, r.note.Game))
		}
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
		r.warn("not all of what changed could be read: " + err.Error())
	}
	// A commit's subject is the last resort: it says less of what was meant.
	stated := strings.TrimSpace(r.opts.Change) != ""
	return slices.DeleteFunc(slices.Clone(changes), func(c store.Change) bool { return stated && c.Kind == store.ChangeCommit })
}
