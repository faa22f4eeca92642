package tester

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
)

// journal writes a session down as it happens: its files, its transcript and
// its events. It keeps the first write that fails, which ends the session.
type journal struct {
	recorder store.Recorder
	onEvent  func(Event)
	// now holds the phase, picture and turn that every event is stamped with.
	now Event
	err error
}

func (j *journal) keep(name string, err error) {
	if err != nil && j.err == nil {
		j.err = fmt.Errorf("save %s: %w", name, err)
	}
}

// The writes outlive a cancelled context, so that a cancelled session is whole.

func (j *journal) put(ctx context.Context, name string, data []byte) {
	j.keep(name, j.recorder.Put(context.WithoutCancel(ctx), name, data))
}

func (j *journal) append(ctx context.Context, name string, data []byte) {
	j.keep(name, j.recorder.Append(context.WithoutCancel(ctx), name, data))
}

func (j *journal) putJSON(ctx context.Context, name string, v any) {
	data, err := json.Marshal(v)
	if j.keep(name, err); err == nil {
		j.put(ctx, name, append(data, '\n'))
	}
}

func (j *journal) emit(ctx context.Context, e Event) {
	e.Session, e.Time = j.recorder.Entry().ID, time.Now().UTC()
	e.Phase, e.Picture, e.Turn, e.TurnsLeft = j.now.Phase, j.now.Picture, j.now.Turn, j.now.TurnsLeft
	line, err := json.Marshal(e)
	if j.keep(store.EventsFile, err); err == nil {
		j.append(ctx, store.EventsFile, append(line, '\n'))
	}
	if j.onEvent != nil {
		j.onEvent(e)
	}
}

func (j *journal) phase(ctx context.Context, p Phase) {
	j.now.Phase, j.now.Turn, j.now.TurnsLeft = p, 0, 0
	j.emit(ctx, Event{Kind: EventPhase})
}

func (j *journal) picture(ctx context.Context, number int, png []byte) error {
	if j.put(ctx, store.FrameFile(number), png); j.err != nil {
		return j.err
	}
	j.now.Picture = number
	j.heading(ctx, fmt.Sprintf("Picture %d", number))
	j.emit(ctx, Event{Kind: EventPicture, PNG: png})
	return nil
}

func (j *journal) heading(ctx context.Context, title string) {
	j.append(ctx, store.TranscriptFile, []byte("\n## "+title+"\n"))
}

// remark adds a sentence of ours to the transcript.
func (j *journal) remark(ctx context.Context, text string) {
	j.append(ctx, store.TranscriptFile, []byte("\n"+plain.Markdown(text)+"\n"))
}

// quote adds the tester's words to the transcript, exactly, in a fence that
// they cannot close.
func (j *journal) quote(ctx context.Context, words string) {
	words = plain.Text(strings.TrimSpace(words))
	longest, ticks := 2, 0
	for _, c := range words {
		if ticks++; c != '`' {
			ticks = 0
		}
		longest = max(longest, ticks)
	}
	fence := strings.Repeat("`", longest+1)
	j.append(ctx, store.TranscriptFile, []byte("\n"+fence+"text\n"+words+"\n"+fence+"\n"))
}

// start saves what there is to say about a session that never gets to its note.
func (j *journal) start(ctx context.Context, note store.Note) {
	data, err := note.Encode()
	if j.keep(store.StartFile, err); err == nil {
		j.put(ctx, store.StartFile, data)
	}
	j.append(ctx, store.TranscriptFile, fmt.Appendf(nil, "# Session %d\n\nStarted %s.\n", note.Session, note.StartedAt.UTC().Format(time.RFC3339)))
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
