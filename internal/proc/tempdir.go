package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// TempDir is a temporary folder for a child's files. It is removed on Close,
// and also when this process dies in any way.
type TempDir struct {
	Path string

	// cleaner is a shell that removes the folder when its input ends, as that
	// does when we die.
	cleaner *exec.Cmd
	input   io.Closer // kept here, or the garbage collector would close it
}

// NewTempDir makes a folder as [os.MkdirTemp] does. The caller closes it.
func NewTempDir(pattern string) (*TempDir, error) {
	path, err := os.MkdirTemp("", pattern)
	if err != nil {
		return nil, err
	}
	d := &TempDir{Path: path, cleaner: cleanerOf(path)}
	d.input, err = d.cleaner.StdinPipe()
	if err == nil {
		err = d.cleaner.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start a shell to watch over %s: %w", path, err), os.Remove(path))
	}
	return d, nil
}

// Close removes the folder. The caller has ended the child that used it.
func (d *TempDir) Close() error {
	// The child's own children may take a moment longer to let go of their files.
	err := os.RemoveAll(d.Path)
	for tries := 0; err != nil && tries < 20; tries++ {
		time.Sleep(100 * time.Millisecond)
		err = os.RemoveAll(d.Path)
	}
	// These fail only in saying that the cleaner was killed, by us or before.
	_ = d.cleaner.Process.Kill()
	_ = d.cleaner.Wait()
	return err
}
