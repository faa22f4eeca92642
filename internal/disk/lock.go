package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrLocked means that someone else holds a lock.
var ErrLocked = errors.New("it is locked")

const (
	lockPoll = 2 * time.Millisecond
	// lockPatience bounds the wait for a holder that was suspended.
	lockPatience = 30 * time.Second
)

// A Lock is held against every other, in this process or another. The system
// frees it when its process dies, and no child process inherits it.
type Lock struct{ file *flock.Flock }

// TryLock takes the lock at path, creating its file, or returns [ErrLocked].
func TryLock(path string) (*Lock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	// NFS grants an exclusive lock only on a file that is open for writing.
	file := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	taken, err := file.TryLock()
	if err == nil && !taken {
		err = ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return &Lock{file}, nil
}

// WaitLock takes the lock at path, and waits if it is held. It is meant for
// locks that are only ever held briefly.
func WaitLock(ctx context.Context, path string) (*Lock, error) {
	for giveUp := time.Now().Add(lockPatience); ctx.Err() == nil; time.Sleep(lockPoll) {
		lock, err := TryLock(path)
		if !errors.Is(err, ErrLocked) || time.Now().After(giveUp) {
			return lock, err
		}
	}
	return nil, ctx.Err()
}

// Unlock frees the lock. Unlocking again does nothing.
func (l *Lock) Unlock() error { return l.file.Unlock() }

// Locked reports whether the lock at path is held. It writes nothing, and its
// callers do not disturb each other, but it can make a [TryLock] fail.
func Locked(path string) (bool, error) {
	file := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := file.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("looking at the lock %s: %w", path, err)
	}
	return !free, file.Unlock()
}
