package disk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// batchSuffix ends the name of the file that holds a batch until all of it is in place.
const batchSuffix = ".unfinished"

// WriteBatch replaces several files below dir as one change. The names have
// forward slashes, and a file whose data is nil is removed.
//
// No file system changes two files at once, so the whole batch is first written
// to one hidden file, which is named after the batch. If this process dies after
// that, [FinishBatches] does the rest. Call it before reading the files.
func WriteBatch(dir, name string, files map[string][]byte) error {
	data, err := json.Marshal(files)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "."+name+batchSuffix)
	if err := WriteFile(path, data); err != nil {
		return err
	}
	return finish(path)
}

// FinishBatches completes each [WriteBatch] in dir that was cut short.
func FinishBatches(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return unlessMissing(err)
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), batchSuffix) {
			err = errors.Join(err, finish(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// finish may run in two processes at once, since both write the same.
func finish(batch string) error {
	data, err := os.ReadFile(batch)
	if err != nil {
		return unlessMissing(err)
	}
	var files map[string][]byte
	if err := json.Unmarshal(data, &files); err != nil {
		return fmt.Errorf("%s is damaged, so remove it: %w", batch, err)
	}
	for name, data := range files {
		path := filepath.Join(filepath.Dir(batch), filepath.FromSlash(name))
		switch {
		case !filepath.IsLocal(name):
			err = fmt.Errorf("%s names %q, which is outside its folder, so remove it", batch, name)
		case data == nil:
			err = unlessMissing(os.Remove(path))
		default:
			err = WriteFile(path, data)
		}
		if err != nil {
			return err
		}
	}
	return unlessMissing(os.Remove(batch))
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
