package tester

import (
	"context"
	"fmt"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/model"
	"github.com/playwitness/playwitness/tester/internal/prompts"
)

// questions is how many calls follow play, and reasks how many more may.
const (
	questions = 4
	reasks    = 3
)

// startTalk begins the conversation with the tester.
func (r *run) startTalk(ctx context.Context, briefing prompts.Briefing) error {
	system, err := prompts.Render(briefing)
	if err != nil {
		return err
	}
	if r.talk, err = r.caller.Start(ctx, r.backend, system); err != nil {
		return err
	}
	r.notePlayer()
	return nil
}

func (r *run) notePlayer() {
	player := r.talk.Player()
	r.note.Player, r.note.Model, r.note.Backend = player.Kind, player.Name, player.Backend
}

// ask sends a message with the prompt as its text, and writes down the reply.
// If only this message went unanswered, the reply is empty and there is no error.
func (r *run) ask(ctx context.Context, p prompts.Prompt, m backend.Message) (string, error) {
	var err error
	if m.Text, err = prompts.Render(p); err != nil {
		return "", err
	}
	if r.note.Steps == 0 && m.Kind == backend.AskTurn {
		r.warnOfLowLimit(m)
	}
	reply, err := r.talk.Ask(ctx, m)
	r.notePlayer()
	if model.Unanswered(err) {
		r.journal.remark("No answer: " + err.Error())
		// The backend may take a refused message out of the conversation, so the
		// next picture is sent even if it is the same.
		r.latest.PNG = nil
		return "", nil
	}
	if err != nil {
		return "", err
	}
	r.journal.quote(reply)
	r.journal.emit(Event{Kind: EventWords, Question: m.Kind, Text: reply})
	return reply, nil
}

// warnOfLowLimit comes before the first call, while the owner can still stop
// the session at no cost.
func (r *run) warnOfLowLimit(first backend.Message) {
	if least := r.talk.Least(first, 1+questions); r.opts.MaxTokens > 0 && least > r.opts.MaxTokens {
		r.warn(fmt.Sprintf("the limit of %d tokens is too low to be kept: one turn and the four questions are always asked, and take at least %d", r.opts.MaxTokens, least))
	}
}

// turnLimit returns the limit that leaves no room for another turn, if any.
// The first turn is always played.
func (r *run) turnLimit() store.Limit {
	switch {
	case r.note.Steps >= r.opts.Turns:
		return store.LimitTurns
	case r.note.Steps == 0:
		return ""
	case r.turnsLeft() == 0:
		return store.LimitCalls
	case !r.talk.Affords(1+questions, 0):
		return store.LimitTokens
	}
	return ""
}

// turnsLeft returns how many more turns the limits of turns and calls allow.
// Calls for asking again are kept back too, as long as half still go to play.
func (r *run) turnsLeft() int {
	reserve := min(questions+reasks, max(questions, r.opts.MaxCalls/2))
	return max(0, min(r.opts.Turns-r.note.Steps, r.talk.CallsLeft()-reserve))
}
