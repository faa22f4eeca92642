package tester

import (
	"errors"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// maxNotices bounds the harmless things that the tester is told of in one turn.
const maxNotices = 8

// onFact is told of each incident the first time that it happens.
func (r *run) onFact(e kept.Entry) {
	r.journal.emit(Event{Kind: EventFact, Text: string(e.Kind) + ": " + e.Text})
	if kept.ByTool(e.Incident) && e.Kind != adapter.IncidentOverflow && (e.Hinders || len(r.news.Tool) < maxNotices) {
		r.news.Tool = append(r.news.Tool, e.Incident)
	}
}

// onIncident tells the tester of a dialog each time, since no picture shows one.
func (r *run) onIncident(in adapter.Incident) {
	if in.Kind == adapter.IncidentDialog && len(r.news.Dialogs) < maxNotices && !slices.Contains(r.news.Dialogs, in.Text) {
		r.news.Dialogs = append(r.news.Dialogs, in.Text)
	}
}

// noteFault returns the error that ended play, and records it as a fact if it
// is the game's.
func (r *run) noteFault(err error) error {
	err = r.log.Excuse(err)
	if fault, ok := errors.AsType[*adapter.Fault](err); ok {
		// A fact's kind is an incident's or a fault's.
		r.log.Add(adapter.Incident{Kind: adapter.IncidentKind(fault.Kind), Text: fault.Error()}, r.note.Frames+1)
	}
	return err
}

// noteFacts copies the log into the note. A fact that no picture followed
// belongs to the last one taken.
func (r *run) noteFacts() {
	for _, e := range r.log.Entries() {
		r.note.Measured = append(r.note.Measured, store.Fact{
			Kind: string(e.Kind), Frame: min(e.Picture, r.note.Frames), Text: e.Text, Source: e.Source,
			Foreign: e.Foreign, Hinders: e.Hinders, Count: e.Count,
		})
	}
	r.note.Ignored = r.log.Ignored()
	for _, kind := range r.log.Full() {
		r.warn(fmt.Sprintf("only the first %s of the kind %q are kept", plain.Count(kept.MaxAlike, "different fact"), kind))
	}
}
