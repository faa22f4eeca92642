package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/store"
)

// recorder ignores its contexts: a local write is brief, and a session that
// was cancelled must still leave its note.
type recorder struct {
	id  int
	dir string

	project   *disk.Lock
	pulse     *disk.Lock // see Store.pulseFile
	pulseFile string

	committed, closed bool
}

func (r *recorder) Entry() store.Entry {
	entry := store.Entry{ID: r.id, Location: r.dir, State: store.Running}
	if r.committed {
		entry.State = store.Finished
	} else if r.closed {
		entry.State = store.Interrupted
	}
	return entry
}

func (r *recorder) Put(_ context.Context, name string, data []byte) error {
	file, err := r.writable(name)
	if err != nil {
		return err
	}
	if path.Ext(name) == ".png" { // one a turn, and a turn should not wait for the disk
		return disk.WriteFileUnsynced(file, data)
	}
	return disk.WriteFile(file, data)
}

func (r *recorder) Append(_ context.Context, name string, data []byte) error {
	file, err := r.writable(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

func (r *recorder) Commit(_ context.Context, note []byte) error {
	if err := r.checkOpen(); err != nil {
		return err
	}
	err := disk.CreateFile(filepath.Join(r.dir, store.NoteFile), note)
	r.committed = err == nil
	return err
}

func (r *recorder) Close() error {
	if r.closed {
		return nil
	}
	r.closed = true
	return errors.Join(r.stopPulse(), r.project.Unlock())
}

func (r *recorder) checkOpen() error {
	if r.committed || r.closed {
		return fmt.Errorf("session %d is over: %w", r.id, fs.ErrClosed)
	}
	return nil
}

// writable returns the path of the named file, if it may be written.
func (r *recorder) writable(name string) (string, error) {
	if err := r.checkOpen(); err != nil {
		return "", err
	}
	local, err := filepath.Localize(name)
	first, _, _ := strings.Cut(name, "/")
	// Letter case makes no difference on macOS and Windows.
	if err != nil || name == "." || strings.EqualFold(first, store.NoteFile) {
		return "", &fs.PathError{Op: "write", Path: name, Err: fs.ErrInvalid}
	}
	return filepath.Join(r.dir, local), nil
}

// startPulse takes the lock at file, in place of any that r took before.
func (r *recorder) startPulse(ctx context.Context, file string) (err error) {
	if err := r.stopPulse(); err != nil {
		return err
	}
	r.pulseFile = file
	r.pulse, err = disk.WaitLock(ctx, file)
	return err
}

func (r *recorder) stopPulse() error {
	if r.pulse == nil {
		return nil
	}
	err := r.pulse.Unlock()
	r.pulse = nil
	// Windows refuses while a reader has it open. Unlocked, it means nothing.
	_ = os.Remove(r.pulseFile)
	return err
}
