// Package projects remembers which projects have been played, so that one
// history can cover them all.
//
// Each project has a small file of its own under HOME/projects. Processes that
// add at once therefore need no lock, and damage costs one entry.
package projects

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/internal/plain"
)

const (
	version     = 1
	maxFileSize = 4 << 20
)

// Project is a known project.
type Project struct {
	// Path is the project's folder: absolute, with links resolved.
	Path string
	// Name is Hearth's name for it, or else the folder's.
	Name string
	// Missing says that no folder is at Path any more.
	Missing bool
}

// record is our file, and also an element of Hearth's list.
type record struct {
	Version int    `json:"version"`
	Path    string `json:"path"`
	Name    string `json:"name,omitempty"`
}

// Add makes the project in dir known in home.
func Add(home, dir string) error {
	if home == "" {
		return errors.New("there is no home folder to list the project in")
	}
	path, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	path = resolve(path)
	data, err := json.Marshal(record{Version: version, Path: path})
	if err != nil {
		return err
	}
	sum := sha256.Sum256([]byte(path))
	return disk.WriteFile(filepath.Join(home, "projects", fmt.Sprintf("%x.json", sum[:8])), append(data, '\n'))
}

// List returns the projects known in home and in Hearth's home, each once, in
// order of path. Either home may be empty. It writes nothing, and beside an
// error it returns every project that it could read.
func List(home, hearthHome string) ([]Project, error) {
	ours, ourErr := readOurs(home)
	hearths, hearthErr := readHearths(hearthHome)
	known := map[string]Project{}
	for _, r := range slices.Concat(ours, hearths) {
		path := resolve(r.Path)
		known[path] = Project{Path: path, Name: cmp.Or(plain.Line(r.Name), filepath.Base(path)), Missing: isMissing(path)}
	}
	byPath := func(a, b Project) int { return strings.Compare(a.Path, b.Path) }
	return slices.SortedFunc(maps.Values(known), byPath), errors.Join(ourErr, hearthErr)
}

func readOurs(home string) ([]record, error) {
	if home == "" {
		return nil, nil
	}
	dir := filepath.Join(home, "projects")
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var records []record
	errs := []error{err}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" || file.Name()[0] == '.' {
			continue
		}
		path := filepath.Join(dir, file.Name())
		var r record
		if err := cmp.Or(readJSON(path, &r), r.check()); err != nil {
			errs = append(errs, fmt.Errorf("a project is not listed, because %s cannot be read (delete it, or play that project again): %w", path, err))
			continue
		}
		records = append(records, r)
	}
	return records, errors.Join(errs...)
}

func readHearths(home string) ([]record, error) {
	if home == "" {
		return nil, nil
	}
	path := filepath.Join(home, "recent-projects.json")
	var all, usable []record
	err := readJSON(path, &all) // an element of the wrong type spoils only itself
	for _, r := range all {
		if problem := r.check(); problem != nil {
			err = cmp.Or(err, problem)
			continue
		}
		usable = append(usable, r)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return usable, fmt.Errorf("not all of Hearth's projects are listed, because %s cannot be read: %w", path, err)
	}
	return usable, nil
}

func (r *record) check() error {
	if r.Version > version {
		return fmt.Errorf("its format, version %d, needs a newer Playwitness", r.Version)
	}
	if !filepath.IsAbs(r.Path) {
		return fmt.Errorf("%q is not an absolute path", r.Path)
	}
	return nil
}

func readJSON(path string, v any) error {
	f, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // it was only read

	data, err := plain.Read(f, maxFileSize)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}

// resolve gives one name to a folder that has several, if it is still there.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// isMissing leaves other failures to whoever opens the project, and can tell why.
func isMissing(path string) bool {
	info, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir()
}
