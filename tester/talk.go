package tester

import (
	"context"
	"errors"
	"fmt"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/prompts"
)

// maxReply is many times the longest answer that a question invites, in bytes.
const maxReply = 256 << 10

// talk is the conversation with the tester, and what it has cost.
type talk struct {
	conversation backend.Conversation
	budget       budget
	// broken is set once the conversation cannot go on.
	broken bool
}

// modelError marks a failure as the model's, or its backend's.
type modelError struct{ error }

func (e modelError) Unwrap() error { return e.error }

func (r *run) startTalk(ctx context.Context, briefing prompts.Briefing) error {
	system, err := prompts.Render(briefing)
	if err != nil {
		return err
	}
	conversation, err := r.model.Start(ctx, backend.StartOptions{System: system})
	if err != nil {
		return modelError{err}
	}
	r.talk = &talk{conversation: conversation}
	r.notePlayer()
	if r.note.Player != backend.PlayerScout {
		r.talk.budget = budget{maxCalls: r.opts.MaxCalls, maxTokens: r.opts.MaxTokens, context: len(system) / bytesPerToken}
	}
	return nil
}

// notePlayer is called after each reply too, since a CLI only then says which
// model it chose.
func (r *run) notePlayer() {
	player := r.talk.conversation.Player()
	r.note.Player, r.note.Model, r.note.Backend = player.Kind, player.Name, player.Backend
	if player.Kind == "" {
		r.note.Player = backend.PlayerModel
	}
}

// ask sends a message with the prompt as its text, and writes down the reply.
// If only this message went unanswered, the reply is empty and there is no error.
func (r *run) ask(ctx context.Context, p prompts.Prompt, m backend.Message) (string, error) {
	var err error
	if m.Text, err = prompts.Render(p); err != nil {
		return "", err
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	reply, err := guard.Value(func() (backend.Reply, error) { return r.talk.conversation.Ask(ctx, m) })
	if r.notePlayer(); r.note.Player != backend.PlayerScout {
		r.talk.budget.spend(m, reply)
	}
	for _, warning := range reply.Warnings {
		r.warn(ctx, warning)
	}
	if err == nil && len(reply.Text) > maxReply {
		err = &backend.Error{Kind: backend.ErrorTruncated, Text: fmt.Sprintf("the reply is above the limit of %d KiB", maxReply>>10)}
	}
	if failed, ok := errors.AsType[*backend.Error](err); ok && failed.Kind.Unanswered() {
		r.journal.remark(ctx, "No answer: "+failed.Error())
		r.warn(ctx, fmt.Sprintf("a question (%s) went unanswered: %s", m.Kind, plain.Clip(failed.Error(), 300)))
		return "", nil
	}
	if err != nil {
		r.talk.broken = true
		return "", modelError{err}
	}
	r.journal.quote(ctx, reply.Text)
	r.journal.emit(ctx, Event{Kind: EventWords, Question: m.Kind, Text: reply.Text})
	return reply.Text, nil
}
