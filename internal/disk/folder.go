package disk

import (
	"errors"
	"io/fs"
	"os"
)

// Folder is the files below a path, and nothing that a link leads out to. It
// opens its root anew for each file, since an [fs.FS] has no Close.
type Folder string

// Open implements [fs.FS].
func (dir Folder) Open(name string) (fs.File, error) {
	root, err := os.OpenRoot(string(dir))
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // it was only read

	info, err := fs.Stat(root.FS(), name)
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		// Opening a pipe would block for ever.
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("not a regular file")}
	}
	return root.FS().Open(name)
}
