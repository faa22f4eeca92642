package tester

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/prompts"
)

// maxUnreadText bounds the copy of an unread line in the note. The transcript has it whole.
const maxUnreadText = 300

// asker puts a question through the honesty rules' re-asking. A re-ask that
// the budget cannot pay for, beside the questions to come, gets no reply.
func (r *run) asker(ctx context.Context, toCome int, question func(again bool) (prompts.Prompt, backend.Message)) honesty.Asker {
	return func(again bool) (string, error) {
		if again && !r.talk.Affords(1+toCome, 0) {
			r.warn("an incomplete answer was not asked for again, to stay within the budget")
			return "", nil
		}
		if again {
			r.journal.remark("It was asked again.")
		}
		prompt, message := question(again)
		return r.ask(ctx, prompt, message)
	}
}

func (r *run) begin(phase Phase, heading string) {
	r.journal.phase(phase)
	r.journal.heading(heading)
}

func (r *run) noteUnread(lines []string) {
	for _, line := range lines {
		r.note.Unread = append(r.note.Unread, plain.Clip(line, maxUnreadText))
	}
}

func (r *run) askSaw(ctx context.Context, playErr error) error {
	r.begin(PhaseObserving, "What it saw")
	seen, err := honesty.AskSeen(r.asker(ctx, 3, func(again bool) (prompts.Prompt, backend.Message) {
		screen, pictures := r.takeNews()
		prompt := prompts.Saw{Screen: screen, Pictures: r.note.Frames, Goal: r.note.Goal, Rewound: len(r.note.Rewinds) > 0, Again: again}
		if playErr != nil {
			prompt.Failure = failure(ctx, playErr)
		}
		return prompt, backend.Message{Kind: backend.AskSaw, Pictures: pictures}
	}))
	r.note.Observations, r.note.DroppedObservations = r.pictures().Observations(seen.Observations)
	r.note.OpenQuestions, r.note.SawAnswered = seen.Questions, seen.Readable
	r.noteUnread(seen.Unread)
	return err
}

func (r *run) askChange(ctx context.Context) error {
	r.begin(PhaseJudging, "Its verdict")
	unchanged := r.showUnchanged(ctx)
	pictures := append(r.showPairs(ctx), unchanged...)
	prompt := prompts.Change{Described: len(r.note.Changes) > 0, Measurements: r.note.Measurements, Unchanged: unchanged != nil}
	if b := r.past.baseline; b != nil {
		prompt.Baseline, prompt.Verdict, prompt.Why, prompt.Observations = b.Session, b.Verdict, b.Why, b.Observations
	}
	change, err := honesty.AskChange(r.asker(ctx, 2, func(again bool) (prompts.Prompt, backend.Message) {
		if again {
			return prompts.Worse{}, backend.Message{Kind: backend.AskWorse}
		}
		return prompt, backend.Message{Kind: backend.AskChange, Pictures: pictures}
	}))
	r.note.Regression = change.Regression.Text
	r.note.OnTheChange = store.OnTheChange{Seen: change.Understood, Verdict: change.Verdict, Where: change.Where}
	if r.past.baseline != nil {
		// Without one, a reason would be a verdict by other means.
		r.note.OnTheChange.Why, r.note.OnTheChange.Said = change.Why, change.Said
	}
	return err
}

func (r *run) askPlan(ctx context.Context) error {
	r.begin(PhasePlanning, "What it would change")
	prompt := prompts.Plan{
		Pictures: r.note.Frames, HeldOnly: r.heldOnly(), Missed: r.missedNames(),
		Effects: r.note.Effects, NotThere: r.note.OnTheChange.Where.NotThere,
	}
	plan, err := honesty.AskPlan(r.asker(ctx, 1, func(again bool) (prompts.Prompt, backend.Message) {
		prompt.Again = again
		return prompt, backend.Message{Kind: backend.AskPlan}
	}))
	r.note.Proposals, r.note.PlanAnswered = plan.Proposals, plan.Readable
	r.noteUnread(plan.Unread)
	return err
}

func (r *run) missedNames() []string {
	var names []string
	for _, miss := range r.missed {
		if name := fmt.Sprintf("%q", miss.What); miss.What != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (r *run) askMemory(ctx context.Context) error {
	r.begin(PhaseLearning, "What it would remember")
	_, planDrops := r.pictures().Plan(r.note.Proposals)
	prompt := prompts.Memory{
		PlacedFrom: r.note.PlacedFrom,
		Dropped:    r.note.DroppedObservations.Total() + planDrops.Total() + len(r.note.Unread),
	}
	reply, err := r.ask(ctx, prompt, backend.Message{Kind: backend.AskMemory})
	if err != nil {
		return err
	}
	old := r.past.memory
	next, ok := honesty.RewriteMemory(old, plain.Text(reply))
	if !ok {
		r.note.Memory = store.MemoryNoReply
		return nil
	}
	if old != "" {
		r.journal.Put(store.MemoryBeforeFile, []byte(old))
	}
	if r.journal.Err() != nil {
		return r.journal.Err() // nothing is replaced without its copy
	}
	switch err := r.sessions.SetMemory(ctx, old, next); {
	case err == nil:
		r.note.Memory = store.MemoryRewritten
	case errors.Is(err, store.ErrConflict):
		r.note.Memory = store.MemoryEdited
	default:
		return fmt.Errorf("save the memory: %w", err)
	}
	return nil
}
