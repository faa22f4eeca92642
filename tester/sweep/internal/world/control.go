package world

import (
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
)

// Keys that games commonly use without declaring them, for [Rules.KeyControls].
const (
	// StartKeys get past most title screens.
	StartKeys = "Enter Space"
	// SpareKeys are the ones that games use most, and OtherKeys the rest.
	SpareKeys = "W A S D X C E Q R F Shift 1 2 3 Escape P"
	OtherKeys = "B G H I J K L M N O T U V Y Z 4 5 6 7 8 9 0 Backspace"
)

// Control is something that can be held down: an action, one end of an axis, or a key.
type Control struct {
	Name string
	// Press is the input that puts it down.
	Press adapter.Input
	// Declared is set if the game or its owner says that it does something.
	Declared bool
}

// controlsOf returns the actions and axes that can be delivered.
func controlsOf(caps adapter.Capabilities) []Control {
	var controls []Control
	for _, a := range caps.Actions {
		if !a.Unbound {
			controls = append(controls, actionControl(a))
		}
	}
	for _, a := range caps.Axes {
		if !a.Unbound {
			controls = append(controls,
				Control{a.Name + "+", adapter.Input{Kind: adapter.InputAxis, Name: a.Name, Value: 1}, true},
				Control{a.Name + "-", adapter.Input{Kind: adapter.InputAxis, Name: a.Name, Value: -1}, true})
		}
	}
	return controls
}

func actionControl(a adapter.Action) Control {
	return Control{a.Name, adapter.Input{Kind: adapter.InputAction, Name: a.Name, Down: true}, !a.Guessed}
}

// Control returns the named control as a list of one, ready for [Move.Hold], or nil.
func (r *Rules) Control(name string) []Control {
	if i := slices.IndexFunc(r.Controls, func(c Control) bool { return c.Name == name }); i >= 0 {
		return r.Controls[i : i+1 : i+1]
	}
	return nil
}

// KeyControls returns the keys in a list with spaces between them, or nil if
// the game has no keyboard.
func (r *Rules) KeyControls(names string) []Control {
	if !r.Caps.Keyboard {
		return nil
	}
	var controls []Control
	for name := range strings.FieldsSeq(names) {
		controls = append(controls, r.KeyControl(keys.Key(name)))
	}
	return controls
}

// KeyControl returns the control for a key. If an action is bound to the key,
// it returns that action. Otherwise the key could be held twice over, and a
// twin that goes without the action would still get the key.
func (r *Rules) KeyControl(key keys.Key) Control {
	for _, a := range r.Caps.Actions {
		if a.Key == key {
			return actionControl(a)
		}
	}
	return Control{Name: "the " + string(key) + " key", Press: adapter.Input{Kind: adapter.InputKey, Name: string(key), Down: true}}
}

// PadControls returns the gamepad's buttons, and both ends of its sticks.
func PadControls() []Control {
	var controls []Control
	for _, name := range adapter.PadNames() {
		press, _ := adapter.ParsePad(name)
		controls = append(controls, Control{Name: name, Press: press})
	}
	return controls
}

// Essentials returns controls of which at least one should always do something:
// the four ways of walking if they are known, and otherwise all of them.
func (r *Rules) Essentials() []Control {
	if walks := slices.Concat(r.Walks[:]...); len(walks) == len(r.Walks) {
		return walks
	}
	return r.Controls
}

// DeclaredInputs names the actions and axes that the game or its owner declares.
func (r *Rules) DeclaredInputs() []string {
	var names []string
	for _, c := range r.Controls {
		if c.Declared && !slices.Contains(names, c.Press.Name) {
			names = append(names, c.Press.Name)
		}
	}
	return names
}
