package adapter

import (
	"fmt"
	"math"
	"slices"

	"github.com/playwitness/playwitness/keys"
)

// InputKind says what an [Input] does and which of its fields count.
type InputKind string

// The kinds of input.
const (
	InputKey    InputKind = "key"    // the keys.Key in Name goes Down or up
	InputAction InputKind = "action" // the declared action in Name goes Down or up
	InputAxis   InputKind = "axis"   // the declared axis in Name moves to Value; 0 releases it
	InputMove   InputKind = "move"   // the pointer moves to X, Y
	InputButton InputKind = "button" // the pointer moves to X, Y, where the button in Name goes Down or up
	InputText   InputKind = "text"   // Text is typed
	InputEnter  InputKind = "enter"  // the game puts the player in the declared state in Name

	// These need [SensePage].

	InputReveal InputKind = "reveal" // the element whose Ref is Name is scrolled into view
	InputFill   InputKind = "fill"   // the field whose Ref is Name gets the value, or the option, in Text
	InputGoto   InputKind = "goto"   // the page goes to the URL in Text, relative to the game's
)

// The names of the pointer's buttons.
const (
	ButtonLeft  = "left"
	ButtonRight = "right"
)

// Input is one event of input, such as a key going down. What goes down stays
// down until another input, in this step or a later one, lets it up. If several
// inputs hold the same key, it stays down until the last of them lets go.
type Input struct {
	Kind  InputKind `json:"kind"`
	Name  string    `json:"name,omitempty"`
	Down  bool      `json:"down,omitempty"`
	Value float64   `json:"value,omitempty"`
	// X and Y are pixels from the top left of the picture. An input at a point
	// outside the picture is undelivered.
	X    int    `json:"x,omitempty"`
	Y    int    `json:"y,omitempty"`
	Text string `json:"text,omitempty"`
}

// kind is what is known about a kind of input, apart from how to deliver it.
type kind struct {
	// words describes an input to a person.
	words func(Input) string
	// refusal says why a game cannot take an input. It is empty if the game can.
	refusal func(Capabilities, Input) string
	// release returns the input that undoes a press. It is nil for a kind that
	// holds nothing down.
	release func(Input) Input
	// key returns the key that an input holds down, if the input works through
	// keys. It is nil for a kind that never does.
	key func(Capabilities, Input) (key keys.Key, ok bool)
}

// kinds describes every kind of input. A new kind needs a constant above and a
// row here, and is then refused, described and released like the others.
var kinds = map[InputKind]kind{
	InputKey: {
		words:   func(in Input) string { return fmt.Sprintf("%s the %s key", in.verb(), in.Name) },
		refusal: refuseKey,
		release: letUp,
		key:     func(_ Capabilities, in Input) (keys.Key, bool) { return keys.Parse(in.Name) },
	},
	InputAction: {
		words:   func(in Input) string { return in.verb() + " " + in.Name },
		refusal: refuseAction,
		release: letUp,
		key:     actionKey,
	},
	InputAxis: {
		words:   func(in Input) string { return fmt.Sprintf("set %s to %g", in.Name, in.Value) },
		refusal: refuseAxis,
		release: centre,
		key:     axisKey,
	},
	InputMove: {
		words:   func(in Input) string { return fmt.Sprintf("move the pointer to %d, %d", in.X, in.Y) },
		refusal: refusePoint,
	},
	InputButton: {
		words: func(in Input) string {
			return fmt.Sprintf("%s the %s button at %d, %d", in.verb(), in.Name, in.X, in.Y)
		},
		refusal: refuseButton,
		release: letUp,
	},
	InputText: {
		words:   func(in Input) string { return fmt.Sprintf("type %q", in.Text) },
		refusal: refuseWithoutKeyboard,
	},
	InputEnter: {
		words:   func(in Input) string { return "enter the state " + in.Name },
		refusal: refuseState,
	},
	InputReveal: {
		words:   func(in Input) string { return "scroll to " + in.Name },
		refusal: refuseWithoutPage,
	},
	InputFill: {
		words:   func(in Input) string { return fmt.Sprintf("fill %s with %q", in.Name, in.Text) },
		refusal: refuseWithoutPage,
	},
	InputGoto: {
		words:   func(in Input) string { return "go to " + in.Text },
		refusal: refuseWithoutPage,
	},
}

// String describes the input in a few words.
func (in Input) String() string {
	if k, ok := kinds[in.Kind]; ok {
		return k.words(in)
	}
	return fmt.Sprintf("an input of the unknown kind %q", in.Kind)
}

func (in Input) verb() string {
	if in.Down {
		return "press"
	}
	return "release"
}

// IsPress reports whether the input holds something down until it is released.
func (in Input) IsPress() bool {
	release := kinds[in.Kind].release
	return release != nil && release(in) != in
}

// Release returns the inputs that undo presses, the last one pressed first.
// Anything among them that is not a press is left out.
func Release(presses []Input) []Input {
	releases := make([]Input, 0, len(presses))
	for _, in := range slices.Backward(presses) {
		if in.IsPress() {
			releases = append(releases, kinds[in.Kind].release(in))
		}
	}
	return releases
}

func letUp(in Input) Input {
	in.Down = false
	return in
}

func centre(in Input) Input {
	in.Value = 0
	return in
}

// Refusal says why a run with these capabilities cannot take the input. It is
// empty if the run can.
func (c Capabilities) Refusal(in Input) string {
	if k, ok := kinds[in.Kind]; ok {
		return k.refusal(c, in)
	}
	return noSuchKind
}

// Accept splits a step's inputs into those that an adapter should deliver, in
// order, and those that it should report as [Observation.Undelivered].
func (c Capabilities) Accept(inputs []Input) (accepted []Input, refused []Undelivered) {
	for _, in := range inputs {
		if reason := c.Refusal(in); reason != "" {
			refused = append(refused, Undelivered{Input: in, Reason: reason})
		} else {
			accepted = append(accepted, in)
		}
	}
	return accepted, refused
}

const noSuchKind = "the game takes no input of this kind"

func refuseWithoutKeyboard(c Capabilities, _ Input) string {
	if !c.Keyboard {
		return "the game offers no keyboard"
	}
	return ""
}

func refuseWithoutPage(c Capabilities, _ Input) string {
	if !c.Senses.Has(SensePage) {
		return noSuchKind
	}
	return ""
}

func refuseKey(c Capabilities, in Input) string {
	if _, ok := keys.Parse(in.Name); c.Keyboard && !ok {
		return "the keyboard has no such key"
	}
	return refuseWithoutKeyboard(c, in)
}

func refuseAction(c Capabilities, in Input) string {
	switch action, declared := c.action(in.Name); {
	case !declared:
		return "the game declares no such action"
	case action.Unbound:
		return "no key is known for this action"
	}
	return ""
}

func refuseAxis(c Capabilities, in Input) string {
	axis, declared := c.axis(in.Name)
	key, throughKeys := axisKey(c, in)
	switch {
	case !declared:
		return "the game declares no such axis"
	case axis.Unbound:
		return "no key is known for this axis"
	case math.IsNaN(in.Value) || math.Abs(in.Value) > 1:
		return "an axis runs from -1 to 1"
	case throughKeys && key == "" && in.Value != 0:
		return "no key is known for this end of the axis"
	}
	return ""
}

func refuseState(c Capabilities, in Input) string {
	if !slices.ContainsFunc(c.States, func(s State) bool { return s.ID == in.Name }) {
		return "the game declares no such state"
	}
	return ""
}

func refusePoint(c Capabilities, in Input) string {
	switch size := c.Viewport; {
	case !c.Pointer:
		return "the game offers no pointer"
	case in.X < 0 || in.Y < 0 || in.X >= size.Width || in.Y >= size.Height:
		return fmt.Sprintf("the point is outside the picture, which is %dx%d", size.Width, size.Height)
	}
	return ""
}

func refuseButton(c Capabilities, in Input) string {
	reason := refusePoint(c, in)
	if reason == "" && in.Name != ButtonLeft && in.Name != ButtonRight {
		return "the pointer has no such button"
	}
	return reason
}

func actionKey(c Capabilities, in Input) (keys.Key, bool) {
	action, _ := c.action(in.Name)
	return action.Key, action.Key != ""
}

func axisKey(c Capabilities, in Input) (keys.Key, bool) {
	axis, _ := c.axis(in.Name)
	throughKeys := axis.Plus != "" || axis.Minus != ""
	if in.Value < 0 {
		return axis.Minus, throughKeys
	}
	return axis.Plus, throughKeys
}

func (c Capabilities) action(name string) (Action, bool) {
	if i := slices.IndexFunc(c.Actions, func(a Action) bool { return a.Name == name }); i >= 0 {
		return c.Actions[i], true
	}
	return Action{}, false
}

func (c Capabilities) axis(name string) (Axis, bool) {
	if i := slices.IndexFunc(c.Axes, func(a Axis) bool { return a.Name == name }); i >= 0 {
		return c.Axes[i], true
	}
	return Axis{}, false
}
