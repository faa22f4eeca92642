// Package filestore keeps a project's sessions and memory in the project's own
// folder, in the layout that Hearth reads and writes:
//
//	.hearth/tester/
//		memory.md
//		sessions/0001/note.json
//		sessions/0001/transcript.md
//		sessions/0001/frames/0001.png
//		.locks/
//
// Reading creates nothing, and works on a read-only disk. One session plays in
// a project at a time, across processes, and the lock ends with its process.
// Hearth does not take that lock: a session that Hearth is playing lists as
// interrupted until its note is written.
//
// [Changes] reads what the project recorded between two sessions.
package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/store"
)

// Store is a [store.SessionStore] on disk. It holds nothing open, and any
// number of them may serve one project.
type Store struct{ dir string }

var _ store.SessionStore = (*Store)(nil)

// New returns the store of the project in projectDir.
func New(projectDir string) *Store {
	return &Store{dir: filepath.Join(absolute(projectDir), ".hearth", "tester")}
}

// absolute pins dir against a later change of the working folder. Without a
// working folder dir stays as it is, and its first use reports the problem.
func absolute(dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		return abs
	}
	return dir
}

func (s *Store) sessionsDir() string { return filepath.Join(s.dir, "sessions") }

func (s *Store) lockFile(name string) string { return filepath.Join(s.dir, ".locks", name) }

// pulseFile names the lock by which readers tell that a session is running. It
// is not the project's lock, because testing a lock takes it for an instant,
// and that could make a concurrent Begin fail.
func (s *Store) pulseFile(id int) string { return s.lockFile("session-" + strconv.Itoa(id)) }

// Begin implements [store.SessionStore].
func (s *Store) Begin(ctx context.Context) (store.Recorder, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	project, err := disk.TryLock(s.lockFile("project"))
	if errors.Is(err, disk.ErrLocked) {
		return nil, store.ErrBusy
	} else if err != nil {
		return nil, fmt.Errorf("starting a session: %w", err)
	}
	r := &recorder{project: project}
	// The pulse starts before the folder exists, or the session would be seen
	// as interrupted for a moment.
	r.id, r.dir, err = disk.NextDirAfter(s.sessionsDir(), func(id int) error {
		return r.startPulse(ctx, s.pulseFile(id))
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting a session: %w", err), r.Close())
	}
	return r, nil
}

// Sessions implements [store.SessionStore]. A session is a folder named as
// Begin names it; files, links and other folders among them are passed over.
func (s *Store) Sessions(context.Context) ([]store.Entry, error) {
	ids, err := disk.IDs(s.sessionsDir())
	if err != nil {
		return nil, fmt.Errorf("listing sessions: %w", err)
	}
	entries := make([]store.Entry, len(ids))
	for i, id := range ids {
		dir := disk.Dir(s.sessionsDir(), id)
		state, err := stateOf(dir, s.pulseFile(id))
		if err != nil {
			return nil, fmt.Errorf("listing sessions: %w", err)
		}
		entries[i] = store.Entry{ID: id, Location: dir, State: state}
	}
	return entries, nil
}

func stateOf(dir, pulseFile string) (store.State, error) {
	if hasNote(dir) {
		return store.Finished, nil
	}
	switch running, err := disk.Locked(pulseFile); {
	case err != nil:
		return "", err
	case running:
		return store.Running, nil
	case hasNote(dir): // it finished between the two looks
		return store.Finished, nil
	default:
		return store.Interrupted, nil
	}
}

// hasNote reports whether a session has a note. One that cannot be looked at
// counts, so that the listing goes on. Reading it later tells what is wrong.
func hasNote(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, store.NoteFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Files implements [store.SessionStore]. A link that leads out of the session's
// folder cannot be opened.
func (s *Store) Files(_ context.Context, id int) (fs.FS, error) {
	dir := disk.Dir(s.sessionsDir(), id)
	info, err := os.Lstat(dir)
	if err == nil && (id < 1 || !info.IsDir()) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, fmt.Errorf("session %d: %w", id, err)
	}
	return disk.Folder(dir), nil
}
