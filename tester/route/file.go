package route

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/internal/until"
	"github.com/playwitness/playwitness/tester/route/internal/trail"
)

// Folder is where a project keeps its routes, with forward slashes.
const Folder = "playwitness/routes"

const (
	version = 1
	// maxTicks is over half an hour at 144 frames a second.
	maxTicks      = 300_000
	maxFileBytes  = 16 << 20
	maxMilestones = 8
	trailFile     = "trail.json"
	stripFile     = "trail.png"
)

var validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,63}$`)

// file is a route's JSON file, whose own name is the route's.
type file struct {
	Version int    `json:"version"`
	Game    string `json:"game"`
	After   string `json:"after,omitempty"`
	Until   string `json:"until,omitempty"`
	// Setup is set if the config's setup comes first.
	Setup bool `json:"setup,omitempty"`
	// NoPictures is set if the game gave none.
	NoPictures bool `json:"noPictures,omitempty"`
	// The next five are those of the tape that it was last replayed as.
	Wrote     bool                `json:"wrote,omitempty"`
	Open      adapter.OpenOptions `json:"open"`
	Tick      time.Duration       `json:"tickNanoseconds"`
	Renderer  string              `json:"renderer,omitempty"`
	Rendering string              `json:"rendering,omitempty"`

	// Sounds are those that start on the way.
	Sounds     []store.Heard  `json:"sounds,omitempty"`
	Milestones []Milestone    `json:"milestones,omitempty"`
	Steps      []adapter.Step `json:"steps,omitempty"`
}

// encode gives each sound, milestone and step a line of its own. A step holds a
// length and not a tick, so a longer wait changes one line of a diff.
func (f file) encode() ([]byte, error) {
	sounds, soundsErr := lines("sounds", f.Sounds)
	milestones, milestonesErr := lines("milestones", f.Milestones)
	steps, stepsErr := lines("steps", f.Steps)
	f.Sounds, f.Milestones, f.Steps = nil, nil, nil
	head, err := marshal(f, "  ")
	data := slices.Concat(bytes.TrimSuffix(head, []byte("\n}")), sounds, milestones, steps, []byte("\n}\n"))
	return data, errors.Join(err, soundsErr, milestonesErr, stepsErr)
}

// lines returns a further field of a JSON object, or nothing if there are no items.
func lines[T any](field string, items []T) ([]byte, error) {
	if len(items) == 0 {
		return nil, nil
	}
	rows := make([][]byte, len(items))
	for i, item := range items {
		row, err := marshal(item, "")
		if err != nil {
			return nil, err
		}
		rows[i] = row
	}
	return fmt.Appendf(nil, ",\n  %q: [\n    %s\n  ]", field, bytes.Join(rows, []byte(",\n    "))), nil
}

// marshal leaves the > of "stat:coins>=3" readable.
func marshal(v any, indent string) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(v)
	return bytes.TrimSpace(buf.Bytes()), err
}

// newRoute checks a file, and returns its route. The caller links it to its parent.
func newRoute(project, name string, f file) (*Route, error) {
	if err := f.validate(); err != nil {
		return nil, err
	}
	r := &Route{Name: name, Game: f.Game, After: f.After, Until: f.Until, Milestones: f.Milestones, file: f, project: project}
	r.inputs = timeline.New(f.Steps, f.Tick)
	r.Length = time.Duration(r.inputs.Length) * f.Tick
	if n := len(f.Milestones); n > 0 {
		// Someone may have changed a wait by hand, and the arrival is at the end whatever it says.
		r.Milestones[n-1].Tick = r.inputs.Length
	}
	if f.Until == "" {
		return r, nil
	}
	var err error
	r.arrival, err = until.Parse(f.Until)
	if err != nil {
		return nil, fmt.Errorf("its arrival %q cannot be read: %w", f.Until, err)
	}
	return r, nil
}

func (f file) validate() error {
	ticks := 0
	for i, s := range f.Steps {
		ticks += min(s.Ticks, maxTicks+1)
		if s.Ticks < 0 {
			return fmt.Errorf("step %d has %d ticks", i+1, s.Ticks)
		}
	}
	switch {
	case f.Version > version:
		return fmt.Errorf("it has format version %d and this Playwitness reads up to %d: upgrade it", f.Version, version)
	case f.Version < 1:
		return errors.New("it has no format version, so it is no route")
	case ticks == 0 || f.Tick < 0:
		return errors.New("no time passes in it")
	case ticks > maxTicks:
		return fmt.Errorf("it is longer than the limit of %d ticks: keep it as a chain of shorter routes", maxTicks)
	case len(f.Milestones) > 10*maxMilestones || !slices.IsSortedFunc(f.Milestones, func(a, b Milestone) int { return cmp.Compare(a.Tick, b.Tick) }):
		return errors.New("its milestones are out of order, or too many")
	}
	return nil
}

// link makes parent the route before r, and works out what r rests on.
func (r *Route) link(parent *Route) {
	r.parent, r.Placed = parent, nil
	if parent != nil {
		r.Placed = slices.Clone(parent.Placed)
	} else if r.file.Setup {
		r.Placed = []string{"the end of the config's setup"}
	}
	for _, e := range r.inputs.Events {
		if e.Input.Kind == adapter.InputEnter {
			r.Placed = append(r.Placed, fmt.Sprintf("the state %q", e.Input.Name))
		}
	}
}

// Load returns a project's routes by name, except that each comes after its chain.
// A project may have none. A damaged route is an error that matches [ErrOptions].
func Load(project string) ([]*Route, error) {
	if err := disk.FinishBatches(filepath.Join(project, Folder)); err != nil {
		return nil, fmt.Errorf("finish writing a route: %w", err)
	}
	entries, err := os.ReadDir(filepath.Join(project, Folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var routes []*Route
	for _, entry := range entries {
		name, isJSON := strings.CutSuffix(entry.Name(), ".json")
		if !isJSON || strings.HasPrefix(name, ".") {
			continue
		}
		r, err := load(project, name)
		if err == nil && find(routes, name) != nil {
			err = errors.New("another route's name differs from it only in letter case: rename one")
		}
		if err != nil {
			return nil, wrong("%s/%s: %w", Folder, entry.Name(), err)
		}
		routes = append(routes, r)
	}
	return inOrder(routes)
}

func load(project, name string) (*Route, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	data, err := readText(filepath.Join(project, Folder, name+".json"))
	if err != nil {
		return nil, err
	}
	var f file
	if err := json.Unmarshal(data, &f); err != nil && f.Version <= version {
		if bytes.Contains(data, []byte("\n<<<<<<< ")) {
			return nil, errors.New("it has a merge conflict in it: take one side, with its folder of pictures")
		}
		return nil, fmt.Errorf("it is damaged%s (%w): undo the last edit, or keep the route again", atLine(data, err), err)
	}
	r, err := newRoute(project, name, f)
	if err == nil && len(r.Milestones) == 0 {
		return nil, errors.New("it has no milestones")
	}
	return r, err
}

// atLine names the line of a JSON error that knows its place.
func atLine(data []byte, err error) string {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mismatch.Offset
	} else {
		return ""
	}
	return fmt.Sprint(" at line ", 1+bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")))
}

func readText(path string) ([]byte, error) {
	f, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := plain.Read(f, maxFileBytes)
	return data, errors.Join(err, f.Close())
}

func checkName(name string) error {
	if !validName.MatchString(name) {
		return wrong("%q is no name for a route: start with a letter, and use up to 64 letters, digits and hyphens", name)
	}
	return nil
}

// inOrder links the routes, and puts each after its chain.
func inOrder(routes []*Route) ([]*Route, error) {
	var ordered, open []*Route
	var add func(r *Route) error
	add = func(r *Route) error {
		parent := find(routes, r.After)
		switch {
		case slices.Contains(ordered, r):
			return nil
		case slices.Contains(open, r):
			return wrong("the route %s starts after itself, by way of %s", r.Name, r.After)
		case parent == nil && r.After != "":
			return wrong("the route %s starts after %q, and there is no such route", r.Name, r.After)
		}
		open = append(open, r)
		if parent != nil {
			if err := add(parent); err != nil {
				return err
			}
		}
		r.link(parent)
		ordered = append(ordered, r)
		return nil
	}
	for _, r := range routes {
		if err := add(r); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// find ignores letter case, as the file systems of Windows and macOS do.
func find(routes []*Route, name string) *Route {
	i := slices.IndexFunc(routes, func(r *Route) bool { return strings.EqualFold(r.Name, name) })
	if i < 0 {
		return nil
	}
	return routes[i]
}

// named is [find], with an error that lists the routes if there is no such one.
func named(routes []*Route, name string) (*Route, error) {
	if r := find(routes, name); r != nil {
		return r, nil
	}
	var names []string
	for _, r := range routes {
		names = append(names, r.Name)
	}
	if len(names) == 0 {
		return nil, wrong("there is no route named %q: the project has none in %s", name, Folder)
	}
	return nil, wrong("there is no route named %q: the project has %s", name, plain.List(names))
}

// path returns the place of a file in the route's own folder.
func (r *Route) path(name string) string { return filepath.Join(r.project, Folder, r.Name, name) }

func pictureFile(milestone int) string { return fmt.Sprintf("%d.png", milestone+1) }

// read returns a picture from the route's own folder.
func (r *Route) read(name string) ([]byte, error) {
	data, err := os.ReadFile(r.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s/%s/%s is missing: commit a route together with its folder", Folder, r.Name, name)
	}
	return data, err
}

func (r *Route) trail() (*trail.Trail, error) {
	data, err := readText(r.path(trailFile))
	var t *trail.Trail
	if err == nil {
		t, err = trail.Decode(data, func() ([]byte, error) { return r.read(stripFile) })
	}
	if err != nil {
		return nil, fmt.Errorf("its trail in %s/%s, which guides a repair, cannot be read: %w", Folder, r.Name, err)
	}
	return t, nil
}

// save replaces the route's file, trail and pictures together, since each is wrong beside the others' old versions.
func (r *Route) save(t *trail.Trail, pictures [][]byte) error {
	data, strip, trailErr := t.Encode()
	text, fileErr := r.file.encode()
	if err := errors.Join(trailErr, fileErr); err != nil {
		return err
	}
	own := r.Name + "/"
	files := map[string][]byte{r.Name + ".json": text, own + trailFile: data, own + stripFile: strip}
	for i := range maxMilestones {
		files[own+pictureFile(i)] = nil
	}
	for i, png := range pictures {
		files[own+pictureFile(i)] = png
	}
	return disk.WriteBatch(filepath.Join(r.project, Folder), r.Name, files)
}
