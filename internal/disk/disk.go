// Package disk writes files whole or not at all, numbers folders, and takes
// locks that other processes respect.
package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio" // its Rename waits out a reader on Windows
)

// WriteFile replaces the file at path, whole or not at all, and returns once
// it is on the disk. It creates missing folders and keeps the mode of the file
// that was there. A symbolic link at path is replaced, not followed.
func WriteFile(path string, data []byte) error {
	return writeDurably(path, data, robustio.Rename)
}

// WriteFileIf writes as [WriteFile] does, but only if check returns nil. It calls
// check at the last moment, when all that remains is to rename the new file.
func WriteFileIf(path string, data []byte, check func() error) error {
	return writeDurably(path, data, renameIf(check))
}

// WriteFileUnsynced is [WriteFile] without the wait for the disk: the file
// survives this process, but maybe not a power cut.
func WriteFileUnsynced(path string, data []byte) error {
	return write(path, data, func(*os.File) error { return nil }, robustio.Rename)
}

// CreateFile is [WriteFile], but fails with [fs.ErrExist] if path is taken.
func CreateFile(path string, data []byte) error {
	return writeDurably(path, data, exclusively(os.Link))
}

// Open opens a file for reading. It refuses what is not a regular file, since
// a pipe or a device could block for ever.
func Open(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return os.Open(path)
}

// A placer gives a finished temporary file its name.
type placer func(temp, path string) error

func renameIf(check func() error) placer {
	return func(temp, path string) error {
		if err := check(); err != nil {
			return err
		}
		return robustio.Rename(temp, path)
	}
}

// exclusively returns a placer that never replaces a file. It makes a hard link,
// which fails if the name is taken. Where there are no hard links (exFAT, many
// shares), it checks that the name is free and then renames.
func exclusively(link placer) placer {
	return func(temp, path string) error {
		if err := link(temp, path); err == nil {
			return nil
		}
		switch _, err := os.Lstat(path); {
		case err == nil:
			return fs.ErrExist
		case errors.Is(err, fs.ErrNotExist):
			return robustio.Rename(temp, path)
		default:
			return err
		}
	}
}

func writeDurably(path string, data []byte, place placer) error {
	if err := write(path, data, (*os.File).Sync, place); err != nil {
		return err
	}
	syncDir(filepath.Dir(path))
	return nil
}

func write(path string, data []byte, flush func(*os.File) error, place placer) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	// os.CreateTemp would make the file private, whatever the umask.
	temp := filepath.Join(dir, ".tmp-"+rand.Text())
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	defer os.Remove(temp) //nolint:errcheck // after a rename it is gone already

	err = keepMode(f, path)
	if err == nil {
		_, err = f.Write(data)
	}
	err = errors.Join(err, flush(f), f.Close())
	if err == nil {
		err = place(temp, path)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// keepMode gives f the permissions of the file at path, if there is one.
func keepMode(f *os.File, path string) error {
	if old, err := os.Lstat(path); err == nil && old.Mode().IsRegular() {
		return f.Chmod(old.Mode().Perm())
	}
	return nil
}

// syncDir makes the names in dir durable where that can be asked for. Windows
// and some network file systems refuse, and the file is in place regardless,
// so a failure here is not a failed write.
func syncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		_ = d.Close()
	}
}
