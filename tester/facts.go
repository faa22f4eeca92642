package tester

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/ignore"
)

const (
	// maxFacts bounds the distinct facts of one kind, since a game can fail
	// differently on every frame.
	maxFacts    = 40
	maxFactText = 1000
	maxNotices  = 8
)

// noteIncidents records what happened in the game, and queues for the tester
// whatever it would misread without being told.
func (r *run) noteIncidents(ctx context.Context, incidents []adapter.Incident) {
	for _, in := range incidents {
		if ignore.Matches(r.opts.Ignore, in) {
			r.note.Ignored++
			continue
		}
		r.noteFact(ctx, store.Fact{Kind: string(in.Kind), Text: in.Text, Source: in.Source, Foreign: in.Foreign})
		if notice := notice(in); notice != "" && len(r.news.Notices) < maxNotices && !slices.Contains(r.news.Notices, notice) {
			r.news.Notices = append(r.news.Notices, notice)
		}
	}
}

func notice(in adapter.Incident) string {
	switch in.Kind {
	case adapter.IncidentDialog:
		return fmt.Sprintf("The game opened a dialog, which no picture shows and which was answered for you: %q", plain.Clip(in.Text, 400))
	case adapter.IncidentBlocked:
		return "The testing tool, not the game, blocked this: " + in.Text
	case adapter.IncidentEmulated:
		return "The testing tool stands in for this: " + in.Text
	}
	return ""
}

// noteFault records err as a fact if it is the game's, and returns it.
func (r *run) noteFault(ctx context.Context, err error) error {
	if fault, ok := errors.AsType[*adapter.Fault](err); ok {
		r.noteFact(ctx, store.Fact{Kind: string(fault.Kind), Text: fault.Error()})
	}
	return err
}

func (r *run) noteFact(ctx context.Context, f store.Fact) {
	f.Text, f.Frame, f.Count = plain.Clip(f.Text, maxFactText), r.note.Frames+1, 1
	ofKind := 0
	for i, known := range r.note.Measured {
		if known.Kind != f.Kind {
			continue
		}
		if ofKind++; known.Text == f.Text && known.Source == f.Source {
			r.note.Measured[i].Count++
			return
		}
	}
	if ofKind == maxFacts {
		r.warn(ctx, fmt.Sprintf("only the first %d different facts of the kind %q are kept", maxFacts, f.Kind))
		return
	}
	r.note.Measured = append(r.note.Measured, f)
	r.journal.emit(ctx, Event{Kind: EventFact, Text: f.Kind + ": " + f.Text})
}

// settleFacts moves facts that no picture followed to the last one taken.
func (r *run) settleFacts() {
	for i := range r.note.Measured {
		r.note.Measured[i].Frame = min(r.note.Measured[i].Frame, r.note.Frames)
	}
}
