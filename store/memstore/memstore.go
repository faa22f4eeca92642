// Package memstore keeps a project's sessions and memory in RAM, for tests and
// for hosts that want nothing written to disk.
package memstore

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"sync"
	"testing/fstest"

	"github.com/playwitness/playwitness/store"
)

// Store is a [store.SessionStore] for one project.
type Store struct {
	mu       sync.Mutex // guards the sessions' fields too
	sessions []*session
	memory   string
}

var _ store.SessionStore = (*Store)(nil)

// New returns an empty store.
func New() *Store { return &Store{} }

// Begin implements [store.SessionStore].
func (s *Store) Begin(ctx context.Context) (store.Recorder, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	n := len(s.sessions)
	if n > 0 && !s.sessions[n-1].closed {
		return nil, store.ErrBusy
	}
	s.sessions = append(s.sessions, &session{mu: &s.mu, id: n + 1, files: fstest.MapFS{}})
	return s.sessions[n], nil
}

// Sessions implements [store.SessionStore].
func (s *Store) Sessions(context.Context) ([]store.Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entries := make([]store.Entry, len(s.sessions))
	for i, session := range s.sessions {
		entries[i] = session.entry()
	}
	return entries, nil
}

// Files implements [store.SessionStore]. An open file keeps the content that it
// had when it was opened.
func (s *Store) Files(_ context.Context, id int) (fs.FS, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id < 1 || id > len(s.sessions) {
		return nil, fmt.Errorf("session %d: %w", id, fs.ErrNotExist)
	}
	return view{s.sessions[id-1]}, nil
}

// Memory implements [store.SessionStore].
func (s *Store) Memory(context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.memory, nil
}

// SetMemory implements [store.SessionStore].
func (s *Store) SetMemory(_ context.Context, old, next string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.memory != old {
		return store.ErrConflict
	}
	s.memory = next
	return nil
}

// session is its own recorder.
type session struct {
	mu     *sync.Mutex
	id     int
	files  fstest.MapFS // a MapFile is replaced, never changed: it may be open
	closed bool
}

func (s *session) Entry() store.Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.entry()
}

func (s *session) entry() store.Entry {
	entry := store.Entry{ID: s.id, Location: fmt.Sprintf("memory:%04d", s.id), State: store.Running}
	if s.files[store.NoteFile] != nil {
		entry.State = store.Finished
	} else if s.closed {
		entry.State = store.Interrupted
	}
	return entry
}

func (s *session) Put(_ context.Context, name string, data []byte) error {
	if err := checkName(name); err != nil {
		return err
	}
	return s.write(name, func([]byte) []byte { return bytes.Clone(data) })
}

func (s *session) Append(_ context.Context, name string, data []byte) error {
	if err := checkName(name); err != nil {
		return err
	}
	return s.write(name, func(old []byte) []byte { return append(old, data...) })
}

func (s *session) Commit(_ context.Context, note []byte) error {
	return s.write(store.NoteFile, func([]byte) []byte { return bytes.Clone(note) })
}

func (s *session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return nil
}

func (s *session) write(name string, content func(old []byte) []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entry().State != store.Running {
		return fmt.Errorf("session %d is over: %w", s.id, fs.ErrClosed)
	}
	var old []byte
	if file := s.files[name]; file != nil {
		old = file.Data
	}
	s.files[name] = &fstest.MapFile{Data: content(old), Mode: 0o444}
	return nil
}

func checkName(name string) error {
	if !fs.ValidPath(name) || name == "." || name == store.NoteFile {
		return &fs.PathError{Op: "write", Path: name, Err: fs.ErrInvalid}
	}
	return nil
}

// view is a session's files, without the means to write them.
type view struct{ session *session }

func (v view) Open(name string) (fs.File, error) {
	v.session.mu.Lock()
	defer v.session.mu.Unlock()
	return v.session.files.Open(name)
}
