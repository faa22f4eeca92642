package kept

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/store"
)

// Folder is where one session, sweep or check saves its files. It remembers
// the first write that fails, so a job can write as it goes and ask [Folder.Err]
// before it claims that anything was saved. A nil folder saves nothing.
type Folder struct {
	// path leads from the project to the folder, with forward slashes.
	path  string
	write func(name string, data []byte) error
	err   error
	// parent is set for a folder from [Folder.Sub].
	parent *Folder
}

// NewFolder makes the job's next numbered folder in the project, such as
// .hearth/checks/0007 for the job "checks". Without a project it returns nil.
func NewFolder(project, job string) *Folder {
	if project == "" {
		return nil
	}
	parent := path.Join(".hearth", job)
	_, dir, err := disk.NextDir(filepath.Join(project, parent))
	if err != nil {
		return &Folder{err: fmt.Errorf("make a folder in %s: %w", parent, err)}
	}
	return &Folder{path: path.Join(parent, filepath.Base(dir)), write: func(name string, data []byte) error {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		return disk.WriteFile(file, data)
	}}
}

// SessionFolder returns the folder of a session in a store. Its writes go on
// after ctx is cancelled, so that a cancelled session is still saved whole.
func SessionFolder(ctx context.Context, recorder store.Recorder) *Folder {
	ctx = context.WithoutCancel(ctx)
	return &Folder{write: func(name string, data []byte) error { return recorder.Put(ctx, name, data) }}
}

// Sub returns a folder within this one, for a job that keeps more than one run.
// A write that fails there is this folder's failure too.
func (f *Folder) Sub(name string) *Folder {
	if f == nil || f.write == nil {
		return f
	}
	return &Folder{path: path.Join(f.path, name), parent: f, write: func(file string, data []byte) error {
		return f.write(path.Join(name, file), data)
	}}
}

// Path returns the folder's path from the project, with forward slashes. It is
// empty if there is no such folder.
func (f *Folder) Path() string {
	if f == nil {
		return ""
	}
	return f.path
}

// Put saves a file, whole or not at all. It returns the file's path from the
// project, or "" if it was not saved.
func (f *Folder) Put(name string, data []byte) string {
	if f == nil || f.write == nil {
		return ""
	}
	if err := f.write(name, data); err != nil {
		f.Fail(name, err)
		return ""
	}
	return path.Join(f.path, name)
}

// PutJSON is [Folder.Put] for a value, as one line of JSON.
func (f *Folder) PutJSON(name string, v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		f.Fail(name, err)
		return ""
	}
	return f.Put(name, append(data, '\n'))
}

// Fail notes that the named file could not be saved. A nil error does nothing.
func (f *Folder) Fail(name string, err error) {
	if f != nil && err != nil && f.err == nil {
		f.err = fmt.Errorf("save %s: %w", name, err)
		f.parent.Fail(path.Join(path.Base(f.path), name), err)
	}
}

// Err returns the first failure to save, if any.
func (f *Folder) Err() error {
	if f == nil {
		return nil
	}
	return f.err
}
