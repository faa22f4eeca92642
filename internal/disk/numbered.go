package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// maxID keeps a number within an int on every platform.
const maxID = 999_999_999

// Dir returns the path of parent's folder with that number.
func Dir(parent string, id int) string {
	return filepath.Join(parent, name(id))
}

func name(id int) string { return fmt.Sprintf("%04d", id) }

// IDs returns the numbers of parent's numbered folders, lowest first. Files,
// links and names such as "0001 copy" are passed over, and a missing parent
// has none.
func IDs(parent string) ([]int, error) {
	entries, err := os.ReadDir(parent)
	if errors.Is(err, fs.ErrNotExist) {
		// Windows says the same when a file is where the folder should be.
		if info, statErr := os.Stat(parent); statErr != nil || info.IsDir() {
			return nil, nil //nolint:nilerr // it was missing
		}
	}
	if err != nil {
		return nil, err
	}
	var ids []int
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err == nil && id >= 1 && id <= maxID && entry.Name() == name(id) && entry.IsDir() {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, nil
}

// NextDir creates the folder after parent's highest: 0001, 0002 and so on. No
// two callers get the same one, in whatever process they run.
func NextDir(parent string) (id int, dir string, err error) {
	return NextDirAfter(parent, func(int) error { return nil })
}

// NextDirAfter creates the next folder as [NextDir] does. Before it tries a
// number it calls prepare with it, so that nobody sees the folder unprepared.
func NextDirAfter(parent string, prepare func(id int) error) (id int, dir string, err error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return 0, "", err
	}
	ids, err := IDs(parent)
	if err != nil {
		return 0, "", err
	}
	for id = slices.Max(append(ids, 0)) + 1; id <= maxID; id++ {
		if err := prepare(id); err != nil {
			return 0, "", err
		}
		dir = Dir(parent, id)
		if err := os.Mkdir(dir, 0o777); err == nil {
			syncDir(parent)
			return id, dir, nil
		} else if !errors.Is(err, fs.ErrExist) {
			return 0, "", err
		}
	}
	return 0, "", fmt.Errorf("no number is left after %s: rename it", Dir(parent, maxID))
}
