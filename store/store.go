// Package store is the port between Playwitness and where a project's sessions
// are kept, and the format of the [Note] that each session leaves.
//
// A [SessionStore] holds bytes and knows nothing of their meaning. Notes are
// decoded above it, by [ReadNote].
//
// The interfaces never gain methods. The structs gain fields and the enums
// gain values, so write keyed literals. Package storetest checks an
// implementation.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// The errors that callers act on. Drivers may wrap them.
var (
	// ErrBusy means that a session is already playing in the project.
	ErrBusy = errors.New("a session is already playing in this project")
	// ErrConflict means that the memory changed after it was read.
	ErrConflict = errors.New("the memory was changed by someone else")
)

// SessionStore keeps one project's sessions and its memory. Its methods may be
// called concurrently.
type SessionStore interface {
	// Begin takes the project's lock and starts a session, numbered above
	// every session there is. If the lock is held it returns ErrBusy at once.
	Begin(ctx context.Context) (Recorder, error)

	// Sessions lists every session, oldest first. Looking never makes a
	// concurrent Begin fail.
	Sessions(ctx context.Context) ([]Entry, error)

	// Files returns a session's files, those of a running one included, and
	// nothing outside them. An unknown id is fs.ErrNotExist.
	Files(ctx context.Context, id int) (fs.FS, error)

	// Memory returns the memory, which is empty only if there is none.
	Memory(ctx context.Context) (string, error)

	// SetMemory replaces the memory, whole or not at all. If Memory would no
	// longer return old, it changes nothing and returns ErrConflict.
	SetMemory(ctx context.Context, old, next string) error
}

// Recorder writes one session's files. The caller makes one call at a time.
// Names satisfy fs.ValidPath and are never [NoteFile]. A recorder does not
// keep the data passed to it. After Commit or Close, every write fails.
type Recorder interface {
	// Entry returns the session being written.
	Entry() Entry

	// Put writes a file, whole or not at all, replacing any of that name.
	Put(ctx context.Context, name string, data []byte) error

	// Append adds to the end of a file, creating it if need be.
	Append(ctx context.Context, name string, data []byte) error

	// Commit writes NoteFile, whole or not at all, and never over another.
	Commit(ctx context.Context, note []byte) error

	// Close frees the project's lock. Closing again does nothing.
	Close() error
}

// State says how far a session got. It is derived on reading, never stored.
type State string

// The states of a session.
const (
	Running     State = "running"     // no note yet, and its recorder is open
	Finished    State = "finished"    // it has a note, readable or not
	Interrupted State = "interrupted" // no note, and nobody is left to write one
)

// Entry is a session in a store.
type Entry struct {
	// ID numbers the project's sessions from 1.
	ID int
	// Location tells a person where the session's files are.
	Location string
	State    State
}

// The names of a session's files.
const (
	NoteFile       = "note.json"
	TranscriptFile = "transcript.md"
	TapeFile       = "tape.json"
	EventsFile     = "events.jsonl"
	// StartFile is the note as it stood when play began. It describes a
	// session that never wrote its note.
	StartFile = "start.json"
	// MemoryBeforeFile is the memory as it was before the session rewrote it.
	MemoryBeforeFile = "memory-before.md"
	// PrunedFile is an empty file that says that the pictures were removed to
	// free space. The folders of the other jobs get one too.
	PrunedFile = "pruned"
)

// TryFile returns the name of the tape that a session's nth rewind abandoned,
// from 1. [TapeFile] holds the last try.
func TryFile(n int) string { return fmt.Sprintf("tries/%04d.json", n) }

// FrameFile returns the name of the numbered picture's file.
func FrameFile(picture int) string { return fmt.Sprintf("frames/%04d.png", picture) }
