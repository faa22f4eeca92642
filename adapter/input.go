package adapter

import (
	"fmt"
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

	// These need to be listed in [Capabilities.Inputs].

	// InputDoubleClick is an [InputButton] that is the second press, or the
	// second release, of a double click.
	InputDoubleClick InputKind = "double-click"
	// InputWheel moves the pointer to X, Y, and scrolls down by Value pixels. A
	// negative Value scrolls up.
	InputWheel InputKind = "wheel"
	// InputTouch puts the finger in Name Down at X, Y, or lifts it.
	InputTouch InputKind = "touch"
	// InputSlide moves the finger in Name, which is down, to X, Y. A run that
	// lists InputTouch takes this too.
	InputSlide InputKind = "slide"
	// InputPad moves the gamepad's control in Name to Value: a button from 0 to
	// 1, a stick from -1 to 1. Zero releases it. See [ParsePad].
	InputPad InputKind = "pad"
	// InputReload starts the game again with its storage kept. Whatever was held
	// is let go, and the game is not told. The window keeps its size and focus.
	InputReload InputKind = "reload"
	// InputResize makes the window X pixels wide and Y high. From then on, that
	// is the size of the pictures and the pointer's range.
	InputResize InputKind = "resize"
	// InputBlur takes the window's focus away while it is Down. Until its release
	// the player can press nothing, and the game never hears of a key that is let go.
	InputBlur InputKind = "blur"
	// InputHide is an InputBlur that also hides the window, as another tab does.
	// In a browser, the ticks then pass on the game's clock with no frame.
	InputHide InputKind = "hide"
)

// The names of the fingers.
const (
	FirstFinger  = "1"
	SecondFinger = "2"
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
	// refusal says why a game cannot take an input. It is empty if the game
	// can. It is nil for a kind that has no fields to get wrong.
	refusal func(Capabilities, Input) string
	// release returns the input that undoes a press. It is nil for a kind that
	// holds nothing down.
	release func(Input) Input
	// key returns the key that an input holds down, if the input works through
	// keys. It is nil for a kind that never does.
	key func(Capabilities, Input) (key keys.Key, ok bool)
	// needsFocus is set for what a player cannot do while the window has no focus.
	needsFocus bool
	// listedAs is what [Capabilities.Inputs] must list for a run to take this
	// kind, and unlisted is the refusal if it does not. Both are empty for a kind
	// that another field of Capabilities declares.
	listedAs InputKind
	unlisted string
	// version is the first format of a tape that may hold this kind. Zero means any.
	version int
}

// kinds describes every kind of input. A new kind needs a constant above and a
// row here, and is then refused, described and released like the others.
var kinds = map[InputKind]kind{
	InputKey: {
		words:      func(in Input) string { return fmt.Sprintf("%s the %s key", in.verb(), in.Name) },
		refusal:    refuseKey,
		needsFocus: true,
		release:    letUp,
		key:        func(_ Capabilities, in Input) (keys.Key, bool) { return keys.Parse(in.Name) },
	},
	InputAction: {
		words:      func(in Input) string { return in.verb() + " " + in.Name },
		refusal:    refuseAction,
		needsFocus: true,
		release:    letUp,
		key:        actionKey,
	},
	InputAxis: {
		words:      func(in Input) string { return fmt.Sprintf("set %s to %g", in.Name, in.Value) },
		refusal:    refuseAxis,
		needsFocus: true,
		release:    centre,
		key:        axisKey,
	},
	InputMove: {
		words:   func(in Input) string { return fmt.Sprintf("move the pointer to %d, %d", in.X, in.Y) },
		refusal: refusePoint,
	},
	InputButton: {
		words: func(in Input) string {
			return fmt.Sprintf("%s the %s button at %d, %d", in.verb(), in.Name, in.X, in.Y)
		},
		refusal:    refuseButton,
		needsFocus: true,
		release:    letUp,
	},
	InputText: {
		words:      func(in Input) string { return fmt.Sprintf("type %q", in.Text) },
		refusal:    refuseWithoutKeyboard,
		needsFocus: true,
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
	InputDoubleClick: {
		words: func(in Input) string {
			return fmt.Sprintf("%s the %s button again at %d, %d, as a double click", in.verb(), in.Name, in.X, in.Y)
		},
		refusal:    refuseButton,
		release:    letUp,
		needsFocus: true,
		listedAs:   InputDoubleClick,
		version:    2,
	},
	InputWheel: {
		words:      func(in Input) string { return fmt.Sprintf("scroll by %g at %d, %d", in.Value, in.X, in.Y) },
		refusal:    refuseWheel,
		needsFocus: true,
		listedAs:   InputWheel,
		version:    2,
	},
	InputTouch: {
		words: func(in Input) string {
			return fmt.Sprintf(in.either("put finger %s down at %d, %d", "lift finger %s at %d, %d"), in.Name, in.X, in.Y)
		},
		refusal:    refuseFinger,
		release:    letUp,
		needsFocus: true,
		listedAs:   InputTouch,
		unlisted:   noTouchScreen,
		version:    2,
	},
	InputSlide: {
		words:      func(in Input) string { return fmt.Sprintf("slide finger %s to %d, %d", in.Name, in.X, in.Y) },
		refusal:    refuseFinger,
		needsFocus: true,
		listedAs:   InputTouch,
		unlisted:   noTouchScreen,
		version:    2,
	},
	InputPad: {
		words:      padWords,
		refusal:    refusePad,
		release:    centre,
		needsFocus: true,
		listedAs:   InputPad,
		unlisted:   "no gamepad is plugged in",
		version:    2,
	},
	InputReload: {
		words:    func(Input) string { return "reload the game" },
		listedAs: InputReload,
		version:  2,
	},
	InputResize: {
		words:    func(in Input) string { return fmt.Sprintf("resize the window to %dx%d", in.X, in.Y) },
		refusal:  refuseResize,
		listedAs: InputResize,
		version:  2,
	},
	InputBlur: {
		words: func(in Input) string {
			return in.either("switch to another window", "switch back to the game's window")
		},
		release:  letUp,
		listedAs: InputBlur,
		version:  2,
	},
	InputHide: {
		words:    func(in Input) string { return in.either("hide the game", "show the game again") },
		release:  letUp,
		listedAs: InputHide,
		version:  2,
	},
}

// String describes the input in a few words.
func (in Input) String() string {
	if k, ok := kinds[in.Kind]; ok {
		return k.words(in)
	}
	return fmt.Sprintf("an input of the unknown kind %q", in.Kind)
}

func (in Input) verb() string { return in.either("press", "release") }

func (in Input) either(down, up string) string {
	if in.Down {
		return down
	}
	return up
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
