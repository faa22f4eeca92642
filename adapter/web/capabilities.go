package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/internal/offer"
	"github.com/playwitness/playwitness/keys"
)

// declaration is what a game's shim says that it offers.
type declaration struct {
	// Actions is nil if the game has no list, and empty if it takes none.
	Actions, Axes []string
	Keys          map[string]string
	States        []adapter.State
	Senses        senses
}

// defaultActions are offered for a game that declares none.
func defaultActions() []adapter.Action {
	return []adapter.Action{
		{Name: "left", Key: "ArrowLeft"}, {Name: "right", Key: "ArrowRight"},
		{Name: "up", Key: "ArrowUp"}, {Name: "down", Key: "ArrowDown"},
		{Name: "jump", Key: "Space"}, {Name: "action", Key: "Z"},
	}
}

func parseKeys(written map[string]keys.Key) (map[string]keys.Key, error) {
	parsed, err := offer.Keys(written)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	return parsed, nil
}

// capabilities settles what a run offers. A name's key comes from the tape,
// else the owner, else the shim, else the default set.
func (d declaration) capabilities(owner, taped map[string]keys.Key) adapter.Capabilities {
	bound := map[string]keys.Key{}
	for name, written := range d.Keys {
		bound[name], _ = keys.Parse(written) // what is no key leaves the name unbound
	}
	maps.Copy(bound, owner)
	actions, axes := d.names(bound)
	guessed := d.Actions == nil && len(actions)+len(axes) == 0

	caps := adapter.Capabilities{
		Keyboard: true, Pointer: true, Pictures: true,
		States: uniqueStates(d.States),
		Senses: d.Senses.set() | adapter.SenseText | adapter.SensePage | adapter.SenseFiles,
	}
	for _, a := range defaultActions() {
		if _, ok := bound[a.Name]; !ok {
			bound[a.Name] = a.Key
		}
		if guessed {
			actions = append(actions, a.Name)
		}
	}
	keyOf := func(name string) keys.Key { return cmp.Or(taped[name], bound[name]) }
	for _, name := range actions {
		caps.Actions = append(caps.Actions, adapter.Action{Name: name, Key: keyOf(name), Guessed: guessed, Unbound: keyOf(name) == ""})
	}
	for _, name := range axes {
		plus, minus := keyOf(name+"+"), keyOf(name+"-")
		caps.Axes = append(caps.Axes, adapter.Axis{Name: name, Plus: plus, Minus: minus, Unbound: plus == "" && minus == ""})
	}
	return caps
}

// names returns the actions and axes that the game lists, then the others
// that have a key.
func (d declaration) names(bound map[string]keys.Key) (actions, axes []string) {
	add := func(list *[]string, name string) {
		if name != "" && !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
	}
	for _, name := range d.Actions {
		add(&actions, name)
	}
	for _, name := range d.Axes {
		add(&axes, name)
	}
	for _, name := range slices.Sorted(maps.Keys(bound)) {
		if len(name) > 1 && strings.ContainsAny(name[len(name)-1:], "+-") {
			add(&axes, name[:len(name)-1])
		} else {
			add(&actions, name)
		}
	}
	return actions, axes
}

func uniqueStates(states []adapter.State) []adapter.State {
	seen := map[string]bool{}
	return slices.DeleteFunc(states, func(s adapter.State) bool {
		repeated := seen[s.ID]
		seen[s.ID] = true
		return repeated
	})
}
