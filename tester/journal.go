package tester

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// journal writes a session down as it happens: its transcript and its events.
// Its folder keeps the first write that fails, which ends the session.
type journal struct {
	*kept.Folder
	recorder store.Recorder
	// append adds to the end of one of the session's files.
	append  func(name string, data []byte)
	onEvent func(Event)
	// now holds the phase, picture and turn that every event is stamped with.
	now Event
}

// newJournal returns a journal whose writes go on after ctx is cancelled, so
// that a cancelled session is still saved whole.
func newJournal(ctx context.Context, recorder store.Recorder, onEvent func(Event)) *journal {
	ctx = context.WithoutCancel(ctx)
	j := &journal{Folder: kept.SessionFolder(ctx, recorder), recorder: recorder, onEvent: onEvent}
	j.append = func(name string, data []byte) { j.Fail(name, recorder.Append(ctx, name, data)) }
	return j
}

func (j *journal) emit(e Event) {
	e.Session, e.Time = j.recorder.Entry().ID, time.Now().UTC()
	e.Phase, e.Picture, e.Turn, e.TurnsLeft = j.now.Phase, j.now.Picture, j.now.Turn, j.now.TurnsLeft
	line, err := json.Marshal(e)
	j.Fail(store.EventsFile, err)
	if err == nil {
		j.append(store.EventsFile, append(line, '\n'))
	}
	if j.onEvent != nil {
		j.onEvent(e)
	}
}

func (j *journal) phase(p Phase) {
	j.now.Phase, j.now.Turn, j.now.TurnsLeft = p, 0, 0
	j.emit(Event{Kind: EventPhase})
}

func (j *journal) picture(p kept.Picture) {
	j.now.Picture = p.Number
	j.heading(fmt.Sprintf("Picture %d", p.Number))
	j.emit(Event{Kind: EventPicture, PNG: p.PNG})
}

func (j *journal) heading(title string) {
	j.append(store.TranscriptFile, []byte("\n## "+title+"\n"))
}

// remark adds a sentence of ours to the transcript.
func (j *journal) remark(text string) {
	j.append(store.TranscriptFile, []byte("\n"+plain.Markdown(text)+"\n"))
}

// quote adds the tester's words to the transcript, exactly, in a fence that
// they cannot close.
func (j *journal) quote(words string) {
	words = plain.Text(strings.TrimSpace(words))
	longest, ticks := 2, 0
	for _, c := range words {
		ticks++
		if c != '`' {
			ticks = 0
		}
		longest = max(longest, ticks)
	}
	fence := strings.Repeat("`", longest+1)
	j.append(store.TranscriptFile, []byte("\n"+fence+"text\n"+words+"\n"+fence+"\n"))
}

// start saves what there is to say about a session that never gets to its note.
func (j *journal) start(note store.Note) {
	data, err := note.Encode()
	j.Fail(store.StartFile, err)
	if err == nil {
		j.Put(store.StartFile, data)
	}
	j.append(store.TranscriptFile, fmt.Appendf(nil, "# Session %d\n\nStarted %s.\n", note.Session, note.StartedAt.UTC().Format(time.RFC3339)))
}

func (j *journal) commit(ctx context.Context, note store.Note) error {
	data, err := note.Encode()
	if err == nil {
		err = j.recorder.Commit(ctx, data)
	}
	if err != nil {
		return fmt.Errorf("save the note: %w", err)
	}
	return nil
}
