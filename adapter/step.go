package adapter

import (
	"fmt"
)

// Step is one call into a game: inputs, then time, then a look.
type Step struct {
	// Inputs are delivered in order, before any time passes.
	Inputs []Input `json:"inputs,omitempty"`
	// Ticks is how far the game then advances. A turn-based game makes a move
	// for an input that goes down, and lets a turn pass if none does.
	Ticks int `json:"ticks,omitempty"`
	// Senses are wanted in the observation. They are not kept on a tape.
	Senses Sense `json:"-"`
}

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

// Input is one edge of input. What goes down stays down until an input, in
// this step or a later one, lets it up.
type Input struct {
	Kind  InputKind `json:"kind"`
	Name  string    `json:"name,omitempty"`
	Down  bool      `json:"down,omitempty"`
	Value float64   `json:"value,omitempty"`
	// X and Y are pixels from the top left of the picture. An input at a point
	// outside it is undelivered.
	X    int    `json:"x,omitempty"`
	Y    int    `json:"y,omitempty"`
	Text string `json:"text,omitempty"`
}

// String describes the input in a few words.
func (in Input) String() string {
	edge := "release"
	if in.Down {
		edge = "press"
	}
	switch in.Kind {
	case InputKey:
		return fmt.Sprintf("%s the %s key", edge, in.Name)
	case InputAction:
		return edge + " " + in.Name
	case InputAxis:
		return fmt.Sprintf("set %s to %g", in.Name, in.Value)
	case InputMove:
		return fmt.Sprintf("move the pointer to %d, %d", in.X, in.Y)
	case InputButton:
		return fmt.Sprintf("%s the %s button at %d, %d", edge, in.Name, in.X, in.Y)
	case InputText:
		return fmt.Sprintf("type %q", in.Text)
	case InputEnter:
		return "enter the state " + in.Name
	case InputReveal:
		return "scroll to " + in.Name
	case InputFill:
		return fmt.Sprintf("fill %s with %q", in.Name, in.Text)
	case InputGoto:
		return "go to " + in.Text
	}
	return fmt.Sprintf("an input of the unknown kind %q", in.Kind)
}

// Sense is a set of the things that a step can look at, beyond what every
// observation holds. Looking costs time, so each is asked for.
type Sense uint32

// The senses, each with the fields of [Observation] that it fills.
const (
	SenseScene    Sense = 1 << iota // Scene
	SenseEvents                     // Events
	SenseEntities                   // Entities
	SenseMap                        // Map
	SenseStats                      // Stats and Labels
	SenseText                       // Text
	SensePage                       // Page
	SenseFiles                      // Files
)

// Has reports whether s holds every sense in want.
func (s Sense) Has(want Sense) bool { return s&want == want }
