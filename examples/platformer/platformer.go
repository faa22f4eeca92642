// Package platformer is Homeward, the bundled platform game: three levels on a
// 2D canvas, each with a key and a door. README.md describes it.
//
// The package also has what it takes to measure routes on the game. A
// walkthrough is the inputs of one way through it. An edit is a change of one
// line, such as a game maker might make between two builds.
package platformer

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

//go:embed public
var public embed.FS

// Options says which build of the game to write. The zero value is the game as
// it is bundled.
type Options struct {
	// NoShim leaves out the probe shim, so that a tester has only the screen.
	NoShim bool
	// Edit is one of [Edits], or zero for none.
	Edit Edit
}

// Write writes the game to dir, with index.html at its root. It makes dir if
// need be, and fails rather than overwrite a file.
func Write(dir string, opts Options) error {
	files, err := fs.Sub(public, "public")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return fmt.Errorf("writing the platformer: %w", err)
	}
	if opts.Edit.change != (change{}) {
		if err := opts.Edit.change.apply(dir); err != nil {
			return err
		}
	}
	if !opts.NoShim {
		return nil
	}
	if err := os.Remove(filepath.Join(dir, "probe.js")); err != nil {
		return err
	}
	return change{"index.html", `<script type="module" src="probe.js"></script>`, ""}.apply(dir)
}

// A change replaces text that occurs once in one of the game's files.
type change struct{ file, from, to string }

func (c change) apply(dir string) error {
	path := filepath.Join(dir, c.file)
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if n := strings.Count(string(source), c.from); n != 1 {
		return fmt.Errorf("editing the platformer: %s has %q %d times, and should have it once", c.file, c.from, n)
	}
	return os.WriteFile(path, []byte(strings.Replace(string(source), c.from, c.to, 1)), 0o644)
}
