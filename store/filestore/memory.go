package filestore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
)

const maxMemory = 1 << 20

// memoryFile returns the path of memory.md. If there is none, a file that an
// editor saved as Memory.md or memory.md.txt is used in its place.
func (s *Store) memoryFile() string {
	path := filepath.Join(s.dir, "memory.md")
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if misnamed := disk.Misnamed(path); len(misnamed) > 0 {
			return misnamed[0]
		}
	}
	return path
}

// Memory implements [store.SessionStore]. It reads memory.md as an editor may
// have saved it, in UTF-8 or in UTF-16 with a byte order mark, and returns it
// with line feeds. Any other encoding, or more than 1 MiB, is an error.
func (s *Store) Memory(context.Context) (string, error) {
	f, err := disk.Open(s.memoryFile())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("reading the memory: %w", err)
	}
	defer f.Close() //nolint:errcheck // it was only read

	text, err := readMemory(f)
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", f.Name(), err)
	}
	return text, nil
}

// readMemory fails unless it can read all of the text. A part that it passed
// over would be lost for good when the session rewrites the file.
func readMemory(r io.Reader) (string, error) {
	var raw bytes.Buffer
	text, err := plain.Read(io.TeeReader(r, &raw), maxMemory)
	if err != nil {
		return "", err
	}
	if bytes.ContainsRune(text, utf8.RuneError) && !utf8.Valid(raw.Bytes()) {
		return "", errors.New("it is in an unknown encoding: save it as UTF-8")
	}
	if bytes.ContainsRune(text, 0) {
		return "", errors.New("it holds NUL characters: remove them, or save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

// SetMemory implements [store.SessionStore]. The file keeps its mode, and if it
// is a symbolic link, it stays one. Text that Memory would refuse is refused.
func (s *Store) SetMemory(ctx context.Context, old, next string) (err error) {
	if _, err := readMemory(strings.NewReader(next)); err != nil {
		return fmt.Errorf("the new memory: %w", err)
	}
	lock, err := disk.WaitLock(ctx, s.lockFile("memory"))
	if err != nil {
		return fmt.Errorf("writing the memory: %w", err)
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	file, err := followLink(s.memoryFile())
	if err != nil {
		return err
	}
	// The owner's editor takes no lock, so we look for an edit at the last moment.
	return disk.WriteFileIf(file, []byte(next), func() error {
		current, err := s.Memory(ctx)
		if err == nil && current != old {
			return store.ErrConflict
		}
		return err
	})
}

func followLink(path string) (string, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return "", fmt.Errorf("%s is a broken link: %w", path, err)
		}
		return target, nil
	}
	return path, nil
}
