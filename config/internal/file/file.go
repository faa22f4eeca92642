// Package file parses playwitness.yaml.
//
// Variables are filled in after the YAML is parsed, so a value cannot add
// structure. The parts that a command may have no use for are methods of
// [Config], and only those fail on a variable that was not given.
package file

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/launch"
	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/internal/vars"
	"github.com/playwitness/playwitness/keys"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/sweep"
)

// FileName is the config's name in a project.
const FileName = "playwitness.yaml"

const (
	maxBytes    = 256 << 10
	maxViewport = 4096
)

// Config is a config file. The zero value is that of an empty one.
type Config struct {
	Model    Model
	Judges   Judges
	Viewport adapter.Size
	Actions  map[string]keys.Key
	Ignore   []string
	Profile  sweep.Profile
	Allow    Allow
	Routes   Routes
	// Device, Gamepad and RefreshRate make up an adapter.Machine.
	Device      string
	Gamepad     bool
	RefreshRate int `yaml:"refresh_rate"`
	// Offline blocks the page's requests to everything but loopback.
	Offline bool
	// RealTime leaves the game's clock alone.
	RealTime bool
	// RealAutoplay makes check apply the browser's autoplay policy.
	RealAutoplay bool `yaml:"real_autoplay"`
	// Timeout is how long a step of a check or of the setup waits.
	Timeout time.Duration
	// HangAfter is how long the game may take over one frame or request.
	HangAfter time.Duration `yaml:"hang_after"`
	// GiveUpAfter and MaxMemory are those of web.Options.
	GiveUpAfter time.Duration `yaml:"give_up_after"`
	MaxMemory   Bytes         `yaml:"max_memory"`
	// MeasureFor is the time that a session may spend on replays. As in
	// tester.Options, zero is the default and a negative one is no time at all.
	MeasureFor time.Duration `yaml:"measure_for"`
	// Handoff is the program and arguments to which the viewer hands a plan.
	Handoff []string
	// Vars are the file's own, and over them the ones that were given.
	Vars map[string]string `yaml:"-"`

	game   optional[string]
	launch optional[*launch.Options]
	setup  optional[[]check.Step]
	checks optional[[]check.Check]
}

// optional is a part of the file that not every job needs. Its error names the
// first variable in it that has no value.
type optional[T any] struct {
	value     T
	undefined error
}

// Model says which model plays.
type Model struct {
	Backend   string
	Name      string
	BaseURL   string `yaml:"base_url"`
	MaxCalls  int    `yaml:"max_calls"`
	MaxTokens int    `yaml:"max_tokens"`
	// Timeout bounds one call.
	Timeout time.Duration
	// Coordinates is Pixels, Grid or empty.
	Coordinates string
}

// How a model gives a point.
const (
	Pixels = "pixels"
	Grid   = "grid" // from 0 to 1000 each way
)

// Bytes is a size, which the file gives in MB or GB.
type Bytes int64

// Judges names the models that score looks.
type Judges struct{ Cheap, Strong string }

// Allow holds what the owner has opted in to.
type Allow struct {
	// Remote lets a game beyond loopback be swept.
	Remote bool
	// ServerWrites lets a run that wrote to a server be replayed automatically.
	ServerWrites bool `yaml:"server_writes"`
}

// Routes says how routes are run.
type Routes struct {
	// RepairFor is as in route.Options: zero is the default, and a negative one is no repair.
	RepairFor time.Duration `yaml:"repair_for"`
	Masks     []Region      `yaml:"mask|masks"`
	Tolerance share
}

// Region is a part of a picture, in pixels.
type Region struct{ X, Y, Width, Height int }

// Rect returns the region as a rectangle.
func (r Region) Rect() image.Rectangle { return image.Rect(r.X, r.Y, r.X+r.Width, r.Y+r.Height) }

// ErrInvalid matches every [*Error].
var ErrInvalid = errors.New("the config is wrong")

// Error is a mistake in a config.
type Error struct {
	// Path is empty if the mistake is not within a file.
	Path string
	// Line counts from 1, and is zero if the mistake is the whole file's.
	Line int
	Text string
}

// Is makes the error match [ErrInvalid].
func (e *Error) Is(target error) bool { return target == ErrInvalid }

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Text
	}
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.Path, plain.Line(e.Text))
	}
	return fmt.Sprintf("%s, line %d: %s", e.Path, e.Line, plain.Line(e.Text))
}

// Load reads the file at path, with the given values for its variables. A
// mistake in it is an [*Error], and a missing file is fs.ErrNotExist.
func Load(path string, given map[string]string) (*Config, error) {
	f, err := disk.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err != nil {
		return nil, &Error{Text: "read the config: " + err.Error()}
	}
	data, err := plain.Read(f, maxBytes)
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, &Error{Path: path, Text: err.Error()}
	}
	return parse(path, data, given)
}

// Game returns game: as written, or nothing.
func (c *Config) Game() (string, error) { return c.game.value, c.game.undefined }

// Launch returns launch:, or nil. Its Dir is as written, and so relative to
// the project. If it has no Start, it only builds what game: names.
func (c *Config) Launch() (*launch.Options, error) {
	if c.launch.value == nil || c.launch.undefined != nil {
		return nil, c.launch.undefined
	}
	return new(*c.launch.value), nil
}

// Setup returns the steps of setup:, for [check.Setup] with [Config.CheckOptions].
func (c *Config) Setup() ([]check.Step, error) { return c.setup.value, c.setup.undefined }

// Checks returns checks:, for [check.Run] with [Config.CheckOptions].
func (c *Config) Checks() ([]check.Check, error) { return c.checks.value, c.checks.undefined }

// CheckOptions returns what the file says about running steps. Port is the
// launched server's, or zero.
func (c *Config) CheckOptions(port int) check.Options {
	opts := check.Options{Vars: c.Vars, Ignore: c.Ignore, Timeout: c.Timeout}
	if port != 0 {
		opts.Vars = vars.With(c.Vars, "port", fmt.Sprint(port))
	}
	return opts
}

// file is the top level of the YAML.
type file struct {
	Config
	Game, Launch, Setup, Checks *node
	Defaults                    *node `yaml:"vars"`
}

func parse(path string, data []byte, given map[string]string) (*Config, error) {
	d := &decoder{path: path}
	root, err := d.tree(data)
	if err != nil {
		return nil, err
	}
	d.vars, err = d.variables(root.get("vars"), given)
	if err != nil {
		return nil, err
	}
	if d.filledSize(root) > maxText {
		return nil, &Error{Path: path, Text: fmt.Sprintf("with its variables filled in, it is above the limit of %d KiB of text", maxText>>10)}
	}
	var f file
	if err := d.decode(root, &f); err != nil {
		return nil, err
	}
	c := &f.Config
	if err := cmp.Or(d.undefined, d.validate(c, root)); err != nil {
		return nil, err
	}
	c.Vars = d.vars
	if c.MeasureFor == 0 && root.get("measure_for") != nil {
		c.MeasureFor = -1
	}
	if c.Routes.RepairFor == 0 && root.get("routes").get("repair_for") != nil {
		c.Routes.RepairFor = -1
	}
	late := []string{"unique"}
	if f.Launch != nil {
		late = append(late, "port")
	}
	err = cmp.Or(
		readOptional(*d, &c.game, f.Game, nil, (*decoder).game),
		readOptional(*d, &c.launch, f.Launch, []string{"port"}, (*decoder).launch),
		readOptional(*d, &c.setup, f.Setup, late, (*decoder).steps),
		readOptional(*d, &c.checks, f.Checks, late, (*decoder).checks),
	)
	if err == nil && f.Game != nil && f.Game.text != "" && f.Launch.get("start") != nil {
		err = d.errorf(f.Game, "game and launch.start both say where the game is: keep one")
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// readOptional reads a part of the file that not every job needs. The decoder is
// a copy, so that a variable with no value fails this part alone. The late
// variables are those that get their value only when the part is used.
func readOptional[T any](d decoder, part *optional[T], n *node, late []string, read func(*decoder, *node) (T, error)) (err error) {
	if n == nil {
		return nil
	}
	d.late = late
	part.value, err = read(&d, n)
	part.undefined = d.undefined
	return err
}

func (d *decoder) variables(n *node, given map[string]string) (map[string]string, error) {
	values := map[string]string{}
	if n != nil {
		if n.kind != mapping {
			return nil, d.errorf(n, "vars takes names with their values, as in {theme: egypt}")
		}
		for _, e := range n.entries {
			if !vars.IsName(e.key.text) || e.value.kind > scalar {
				return nil, d.errorf(e.key, "a variable has a name of letters, digits and _, and one text as its value")
			}
			values[e.key.text] = e.value.text
		}
	}
	maps.Copy(values, given)
	return values, nil
}

func (d *decoder) validate(c *Config, root *node) error {
	model, size := root.get("model"), c.Viewport
	if c.Model.BaseURL != "" && !isHTTP(c.Model.BaseURL) {
		return d.errorf(model.get("base_url"), "base_url has to be a whole URL, such as http://localhost:11434/v1")
	}
	if size != (adapter.Size{}) && (min(size.Width, size.Height) < 1 || max(size.Width, size.Height) > maxViewport) {
		return d.errorf(root.get("viewport"), "viewport needs a width and a height, each from 1 to %d", maxViewport)
	}
	if slices.ContainsFunc(c.Ignore, func(text string) bool { return strings.TrimSpace(text) == "" }) {
		return d.errorf(root.get("ignore"), "an empty text in ignore would hide every error: remove it")
	}
	if n := root.get("handoff"); n != nil && n.kind != list {
		return d.errorf(n, "handoff runs through no shell, so it takes a list of a program and its arguments, as in [claude, -p]")
	}
	for name := range c.Actions {
		if strings.Trim(name, " +-") == "" {
			return d.errorf(root.get("actions"), "each action needs a name before its key, as in {fire: X, steer+: ArrowRight}")
		}
	}
	if err := (adapter.Machine{RefreshRate: c.RefreshRate}).Validate(); err != nil {
		return d.errorf(root.get("refresh_rate"), "%v", err)
	}
	if c.Routes.Tolerance >= 1 || slices.ContainsFunc(c.Routes.Masks, func(r Region) bool { return r.Width < 1 || r.Height < 1 }) {
		return d.errorf(root.get("routes"), "each mask needs a width and a height, and the tolerance has to be below 100%%")
	}
	if err := c.Profile.Validate(); err != nil {
		return d.errorf(root.get("profile"), "%v", err)
	}
	return cmp.Or(
		d.oneOf(model.get("backend"), &c.Model.Backend, "auto", "anthropic", "openai", "claude-code", "codex", "scout"),
		d.oneOf(model.get("coordinates"), &c.Model.Coordinates, Pixels, Grid),
		d.oneOf(root.get("device"), &c.Device, string(adapter.DeviceDesktop), string(adapter.DevicePhone)),
	)
}

func isHTTP(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func (d *decoder) game(n *node) (game string, err error) {
	err = d.decode(n, &game)
	return game, err
}

// launchURL matches the start of a URL that can be launched, or of a variable that may hold one.
var launchURL = regexp.MustCompile(`(?i)^(\$\{|https?://|tcp://)`)

func (d *decoder) launch(n *node) (*launch.Options, error) {
	var l struct {
		Install, Start, URL, Dir string
		Timeout                  time.Duration
	}
	if err := d.decode(n, &l); err != nil {
		return nil, err
	}
	switch {
	case l.Start == "" && (l.Install == "" || l.URL != ""):
		return nil, d.errorf(n, "launch needs start, the command that serves the game. For one that is already served, write game: URL")
	case l.URL != "" && !launchURL.MatchString(l.URL):
		return nil, d.errorf(n.get("url"), `url has to be a whole URL, such as "http://localhost:${port}" or "tcp://127.0.0.1:${port}"`)
	}
	dir, _ := d.expand(n, l.Dir)
	return &launch.Options{Install: l.Install, Start: l.Start, URL: l.URL, Dir: dir, Timeout: l.Timeout, Vars: d.vars}, nil
}
