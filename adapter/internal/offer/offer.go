// Package offer holds an input against what a run has declared.
package offer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
)

// Refusal returns the reason why a game with these capabilities and no page
// cannot take the input, or nothing if it can.
func Refusal(caps adapter.Capabilities, in adapter.Input) string {
	switch in.Kind {
	case adapter.InputAction:
		i := slices.IndexFunc(caps.Actions, func(a adapter.Action) bool { return a.Name == in.Name })
		return named("action", i >= 0, i >= 0 && caps.Actions[i].Unbound)
	case adapter.InputAxis:
		i := slices.IndexFunc(caps.Axes, func(a adapter.Axis) bool { return a.Name == in.Name })
		return named("axis", i >= 0, i >= 0 && caps.Axes[i].Unbound)
	case adapter.InputEnter:
		return named("state", slices.ContainsFunc(caps.States, func(s adapter.State) bool { return s.ID == in.Name }), false)
	case adapter.InputKey, adapter.InputText:
		if !caps.Keyboard {
			return "the game offers no keyboard"
		}
		return ""
	case adapter.InputMove, adapter.InputButton:
		return pointer(caps, in)
	}
	return "the game takes no input of this kind"
}

func named(what string, declared, unbound bool) string {
	switch {
	case !declared:
		return "the game declares no such " + what
	case unbound:
		return "no key is known for this " + what
	}
	return ""
}

func pointer(caps adapter.Capabilities, in adapter.Input) string {
	switch size := caps.Viewport; {
	case !caps.Pointer:
		return "the game offers no pointer"
	case in.X < 0 || in.Y < 0 || in.X >= size.Width || in.Y >= size.Height:
		return fmt.Sprintf("the point is outside the picture, which is %dx%d", size.Width, size.Height)
	case in.Kind == adapter.InputButton && in.Name != adapter.ButtonLeft && in.Name != adapter.ButtonRight:
		return "the pointer has no such button"
	}
	return ""
}

// Keys returns a caller's bindings with each key in its own spelling.
func Keys(written map[string]keys.Key) (map[string]keys.Key, error) {
	parsed := make(map[string]keys.Key, len(written))
	for _, name := range slices.Sorted(maps.Keys(written)) {
		key, ok := keys.Parse(string(written[name]))
		if !ok {
			return nil, fmt.Errorf("%q is bound to %q, which is no key: give one character, or a name such as Space", name, written[name])
		}
		parsed[name] = key
	}
	return parsed, nil
}
