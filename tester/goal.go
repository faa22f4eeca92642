package tester

import (
	"context"
	"strings"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/until"
)

// goalOf returns the goal as it stands before play, or nil if there is none.
func goalOf(opts Options) *store.Goal {
	goal := &store.Goal{Text: strings.TrimSpace(opts.Goal), Until: strings.TrimSpace(opts.Until)}
	switch {
	case goal.Text == "" && goal.Until == "":
		return nil
	case goal.Until == "":
		goal.Reason = "no sign of arrival was given (--until)"
	default:
		goal.Reason = "the game was never seen"
	}
	return goal
}

// aim has the player watch for the goal, if arrival can be measured.
func (r *run) aim(ctx context.Context) error {
	if r.note.Goal == nil || r.note.Goal.Until == "" {
		return nil
	}
	arrival, err := until.Parse(r.note.Goal.Until)
	if err != nil {
		return err
	}
	return r.player.Aim(ctx, arrival)
}

// noteGoal brings the note up to date with what the player has measured. A turn
// ends at the moment of arrival, so the picture that follows shows it.
func (r *run) noteGoal() {
	goal := r.note.Goal
	if r.player == nil || r.player.Goal == nil || goal.Reached {
		return
	}
	goal.Reason = r.player.Goal.Unmeasured()
	goal.Measured = goal.Reason == ""
	if !r.player.Goal.Reached {
		return
	}
	goal.Reached, goal.Picture, goal.Rewinds = true, r.news.Picture, len(r.note.Rewinds)
	r.news.Arrived = true
	r.journal.remark("The goal was reached.")
	r.journal.emit(Event{Kind: EventFact, Text: "the goal was reached: " + goal.Until})
}
