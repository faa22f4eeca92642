// Package baseline keeps the accepted pictures that a checklist holds a game to.
// Each is a PNG file in the project, beside a small JSON file that says how it was
// drawn, since only pictures that were drawn in the same way can be compared.
package baseline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

const (
	// folder leads from the project to its pictures.
	folder  = "playwitness/pictures"
	version = 1
	// maxBytes bounds each file. The PNG of the largest viewport stays below it.
	maxBytes = 80 << 20
)

// Baseline is a picture, with what decides its pixels besides the game and the steps.
type Baseline struct {
	PNG []byte `json:"-"`
	// Version is that of the JSON file. [Save] sets it.
	Version int `json:"version"`
	// Renderer and Rendering are the run's [adapter.Capabilities].
	Renderer  string          `json:"renderer"`
	Rendering string          `json:"rendering,omitempty"`
	Seed      int64           `json:"seed"`
	Machine   adapter.Machine `json:"machine,omitzero"`
}

// Path returns the path from the project to the picture that has the name.
func Path(name string) string { return path.Join(folder, name+".png") }

func notePath(name string) string { return path.Join(folder, name+".json") }

// Save writes the picture, in place of any that has the name.
func Save(project, name string, b Baseline) error {
	b.Version = version
	note, err := json.MarshalIndent(b, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(project, folder), 0o777); err != nil {
		return err
	}
	if err := disk.WriteFile(filepath.Join(project, Path(name)), b.PNG); err != nil {
		return err
	}
	return disk.WriteFile(filepath.Join(project, notePath(name)), append(note, '\n'))
}

// Load reads the picture that has the name. An error says what is wrong with it.
func Load(project, name string) (b Baseline, err error) {
	png, err := read(project, Path(name))
	if err != nil {
		return b, err
	}
	note, err := read(project, notePath(name))
	if err != nil {
		return b, err
	}
	if err := json.NewDecoder(plain.Decode(bytes.NewReader(note))).Decode(&b); err != nil {
		return b, fmt.Errorf("%s is damaged: %w", notePath(name), err)
	}
	if b.Version != version {
		return b, fmt.Errorf("%s has format version %d, and this Playwitness reads %d", notePath(name), b.Version, version)
	}
	b.PNG = png
	return b, nil
}

func read(project, name string) ([]byte, error) {
	f, err := disk.Open(filepath.Join(project, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s", name)
	}
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, maxBytes))
	return data, errors.Join(err, f.Close())
}

// Compare returns how a new picture differs from b outside the masks. An error
// says why a difference would prove nothing.
func (b Baseline) Compare(now Baseline, masks []image.Rectangle) (picture.Difference, error) {
	var none picture.Difference
	if err := b.comparable(now); err != nil {
		return none, err
	}
	before, err := picture.Decode(b.PNG)
	if err != nil {
		return none, fmt.Errorf("the accepted picture is damaged, or is only a Git LFS pointer: %w", err)
	}
	after, err := picture.Decode(now.PNG)
	if err != nil {
		return none, err
	}
	if was, is := before.Rect.Size(), after.Rect.Size(); was != is {
		return none, fmt.Errorf("the accepted picture is %dx%d, and the window is now %dx%d", was.X, was.Y, is.X, is.Y)
	}
	picture.Mask(before, masks)
	picture.Mask(after, masks)
	return picture.Between(before, after), nil
}

func (b Baseline) comparable(now Baseline) error {
	drawn := kept.Renderer{Name: b.Renderer, Digest: b.Rendering}.Mismatch(kept.Renderer{Name: now.Renderer, Digest: now.Rendering})
	switch {
	case b.Seed != now.Seed:
		return fmt.Errorf("the accepted picture was taken with the seed %d, and this run has %d", b.Seed, now.Seed)
	case b.Machine != now.Machine:
		return errors.New("the accepted picture was taken with another device, gamepad or refresh rate")
	case drawn != "":
		return errors.New("the accepted picture was drawn " + drawn)
	}
	return nil
}
