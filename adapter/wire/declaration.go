package wire

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/internal/offer"
	"github.com/playwitness/playwitness/keys"
)

// Limits on what a game declares.
const (
	maxNames    = 1000 // of actions, of axes, of states and of further inputs
	maxViewport = 8192
	maxTickRate = 10_000
)

// senseNames are the senses that the wire carries, under the names of the
// reply's fields that they fill.
var senseNames = [...]struct {
	name  string
	sense adapter.Sense
}{
	{"scene", adapter.SenseScene},
	{"events", adapter.SenseEvents},
	{"entities", adapter.SenseEntities},
	{"map", adapter.SenseMap},
	{"state", adapter.SenseStats},
	{"text", adapter.SenseText},
	{"files", adapter.SenseFiles},
	{"saved", adapter.SenseSave},
	{"sounds", adapter.SenseSounds},
	{"costs", adapter.SenseCost},
	{"alive", adapter.SenseAlive},
	{"storage", adapter.SenseStorage},
	{"listening", adapter.SenseListening},
}

// sensesNamed skips a name that it does not know, which may be a later version's.
func sensesNamed(names []string) (senses adapter.Sense) {
	for _, s := range senseNames {
		if slices.Contains(names, s.name) {
			senses |= s.sense
		}
	}
	return senses
}

// declaration is the extended reply to reset: what the run offers.
type declaration struct {
	status
	TickRate number `json:"tickRate"`
	RealTime bool   `json:"realTime"`
	Actions  []struct {
		Name string `json:"name"`
		Key  string `json:"key"`
	} `json:"actions"`
	Axes []struct {
		Name  string `json:"name"`
		Plus  string `json:"plus"`
		Minus string `json:"minus"`
	} `json:"axes"`
	States    []adapter.State     `json:"states"`
	Keyboard  bool                `json:"keyboard"`
	Pointer   bool                `json:"pointer"`
	Inputs    []adapter.InputKind `json:"inputs"`
	Device    adapter.Device      `json:"device"`
	Senses    []string            `json:"senses"`
	Pictures  bool                `json:"pictures"`
	Width     number              `json:"width"`
	Height    number              `json:"height"`
	Renderer  string              `json:"renderer"`
	Rendering string              `json:"rendering"`
}

func (d *declaration) capabilities() (adapter.Capabilities, error) {
	caps := adapter.Capabilities{
		RealTime:  d.RealTime,
		States:    d.States,
		Keyboard:  d.Keyboard,
		Pointer:   d.Pointer,
		Inputs:    d.Inputs,
		Device:    d.Device,
		Pictures:  d.Pictures,
		Renderer:  d.Renderer,
		Rendering: d.Rendering,
	}
	if len(d.Inputs) > maxNames {
		return caps, fmt.Errorf(`"inputs" has %d kinds, above the limit of %d`, len(d.Inputs), maxNames)
	}
	if (adapter.Machine{Device: d.Device}).Validate() != nil {
		return caps, fmt.Errorf(`"device" is %s: give "phone" or "desktop"`, excerpt([]byte(d.Device)))
	}
	if d.TickRate != 0 {
		if !d.TickRate.within(1, maxTickRate) {
			return caps, fmt.Errorf(`"tickRate" is %v: give 1 to %d ticks a second, or none for a turn-based game`, d.TickRate, maxTickRate)
		}
		caps.Tick = time.Duration(float64(time.Second) / float64(d.TickRate))
	}
	if d.Pictures || d.Pointer {
		if !d.Width.within(1, maxViewport) || !d.Height.within(1, maxViewport) {
			return caps, fmt.Errorf(`pictures and a pointer need a "width" and a "height" of 1 to %d, not %vx%v`, maxViewport, d.Width, d.Height)
		}
		caps.Viewport = adapter.Size{Width: int(d.Width), Height: int(d.Height)}
	}
	caps.Senses = sensesNamed(d.Senses)
	err := d.inputs(&caps)
	return caps, err
}

// inputs fills in the actions and axes, and checks every name.
func (d *declaration) inputs(caps *adapter.Capabilities) error {
	var actions, axes, states []string
	var problems []error
	key := func(name string) keys.Key {
		k, ok := keys.Parse(name)
		switch {
		case name == "":
		case !ok:
			problems = append(problems, fmt.Errorf(`%s is not a key: write one character, or a name such as "Space" or "ArrowLeft"`, excerpt([]byte(name))))
		case !d.Keyboard:
			problems = append(problems, fmt.Errorf(`the key %s needs "keyboard": true`, k))
		}
		return k
	}
	for _, a := range d.Actions {
		actions = append(actions, a.Name)
		caps.Actions = append(caps.Actions, adapter.Action{Name: a.Name, Key: key(a.Key)})
	}
	for _, a := range d.Axes {
		axes = append(axes, a.Name)
		caps.Axes = append(caps.Axes, adapter.Axis{Name: a.Name, Plus: key(a.Plus), Minus: key(a.Minus)})
	}
	for _, s := range d.States {
		states = append(states, s.ID)
	}
	return cmp.Or(append(problems, checkNames("action", actions), checkNames("axis", axes), checkNames("state", states))...)
}

func checkNames(what string, names []string) error {
	if len(names) > maxNames {
		return fmt.Errorf("%d %s names are above the limit of %d", len(names), what, maxNames)
	}
	seen := map[string]bool{}
	for _, name := range names {
		switch {
		case name == "":
			return fmt.Errorf("every %s needs a name", what)
		case seen[name]:
			return fmt.Errorf("the %s %s is declared twice", what, excerpt([]byte(name)))
		}
		seen[name] = true
	}
	return nil
}

// bind puts actions and axes on the given keys, and adds those that are new.
func bind(caps *adapter.Capabilities, written map[string]keys.Key) error {
	bindings, err := offer.Keys(written)
	if err != nil || !caps.Keyboard {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(bindings)) {
		if axis, ok := strings.CutSuffix(name, "+"); ok {
			declare(&caps.Axes, adapter.Axis{Name: axis}, axisNamed(axis)).Plus = bindings[name]
		} else if axis, ok := strings.CutSuffix(name, "-"); ok {
			declare(&caps.Axes, adapter.Axis{Name: axis}, axisNamed(axis)).Minus = bindings[name]
		} else {
			declare(&caps.Actions, adapter.Action{Name: name}, actionNamed(name)).Key = bindings[name]
		}
	}
	return nil
}

// declare returns the item of the list that matches, after adding fresh if none does.
func declare[T any](list *[]T, fresh T, match func(T) bool) *T {
	i := slices.IndexFunc(*list, match)
	if i < 0 {
		i, *list = len(*list), append(*list, fresh)
	}
	return &(*list)[i]
}

func actionNamed(name string) func(adapter.Action) bool {
	return func(a adapter.Action) bool { return a.Name == name }
}

func axisNamed(name string) func(adapter.Axis) bool {
	return func(a adapter.Axis) bool { return a.Name == name }
}
