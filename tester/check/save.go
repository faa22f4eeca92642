package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/playwitness/playwitness/internal/disk"
)

const (
	reportFile = ".test-report.json"
	checksDir  = ".hearth/checks"
)

// Save writes the report to .test-report.json in the project, atomically. If
// it cannot, as on a full disk, it removes the old one. It does nothing if
// project is empty.
func (r *Report) Save(project string) error {
	if project == "" {
		return nil
	}
	file := filepath.Join(project, reportFile)
	err := r.write(file)
	if err == nil {
		return nil
	}
	if removed := os.Remove(file); removed != nil && !errors.Is(removed, fs.ErrNotExist) {
		return fmt.Errorf("%w; the report that is there is an old one", err)
	}
	return err
}

func (r *Report) write(file string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		err = disk.WriteFile(file, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("save the report: %w", err)
	}
	return nil
}

// folder is a run's own folder.
type folder struct {
	project string
	// name is the folder's path from the project, with forward slashes.
	name     string
	pictures int
	// err is the first failure to write.
	err error
}

func (f *folder) open() bool {
	if f.project != "" && f.name == "" && f.err == nil {
		var dir string
		if _, dir, f.err = disk.NextDir(filepath.Join(f.project, checksDir)); f.err == nil {
			f.name = path.Join(checksDir, filepath.Base(dir))
		}
	}
	return f.name != "" && f.err == nil
}

// keep saves a picture and returns its path, or nothing.
func (f *folder) keep(png []byte) string {
	if !f.open() {
		return ""
	}
	f.pictures++
	name := path.Join(f.name, fmt.Sprintf("%04d.png", f.pictures))
	if f.err = disk.WriteFile(filepath.Join(f.project, name), png); f.err != nil {
		return ""
	}
	return name
}

func (f *folder) save(r *Report) error {
	if f.open() {
		r.Folder = f.name
		if err := r.write(filepath.Join(f.project, f.name, "report.json")); err != nil {
			return err
		}
	}
	return r.Save(f.project)
}
