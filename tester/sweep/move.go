package sweep

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/gesture"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/keys"
)

// stepTime is the length of a step in a real-time game.
const stepTime = 100 * time.Millisecond

// control is something that can be held: an action, one end of an axis, or a key.
type control struct {
	name  string
	press adapter.Input
	// declared is set if the game or its owner says that it does something.
	declared bool
}

// controlsOf returns the actions and axes that can be delivered.
func controlsOf(caps adapter.Capabilities) []control {
	var controls []control
	for _, a := range caps.Actions {
		if !a.Unbound {
			controls = append(controls, control{a.Name, adapter.Input{Kind: adapter.InputAction, Name: a.Name, Down: true}, !a.Guessed})
		}
	}
	for _, a := range caps.Axes {
		if !a.Unbound {
			controls = append(controls,
				control{a.Name + "+", adapter.Input{Kind: adapter.InputAxis, Name: a.Name, Value: 1}, true},
				control{a.Name + "-", adapter.Input{Kind: adapter.InputAxis, Name: a.Name, Value: -1}, true})
		}
	}
	return controls
}

// Keys that games commonly use without saying so.
const (
	startKeys = "Enter Space"
	spareKeys = "W A S D X C E Q R F Shift 1 2 3 Escape P"
	otherKeys = "B G H I J K L M N O T U V Y Z 4 5 6 7 8 9 0 Backspace"
)

// keyControls returns the named keys as controls, if the game has a keyboard.
func keyControls(caps adapter.Capabilities, names string) []control {
	if !caps.Keyboard {
		return nil
	}
	var controls []control
	for name := range strings.FieldsSeq(names) {
		controls = append(controls, keyControl(caps, keys.Key(name)))
	}
	return controls
}

// keyControl gives a key that is behind an action as that action, so that one
// key is never held twice, and a twin without the action is without the key.
func keyControl(caps adapter.Capabilities, key keys.Key) control {
	for _, a := range caps.Actions {
		if a.Key == key {
			return control{a.Name, adapter.Input{Kind: adapter.InputAction, Name: a.Name, Down: true}, !a.Guessed}
		}
	}
	return control{name: "the " + string(key) + " key", press: adapter.Input{Kind: adapter.InputKey, Name: string(key), Down: true}}
}

// move is one step of a bot. It says what is down rather than what changes, so
// any selection of moves is again a valid run. The zero move waits.
type move struct {
	hold []control
	// tap lets go within the step.
	tap   bool
	touch *touch
	// rest makes the step this many steps longer.
	rest int

	// from is where the avatar stood, if located. It guides shrinking.
	from    image.Point
	located bool
}

// touch is a use of the pointer or of a field.
type touch struct {
	at image.Point
	// to is where a drag ends. It is the zero point for a click.
	to image.Point
	// label is the name of the element there.
	label string
	// field is the ref of a field to fill with text, in place of a click.
	field, text string
}

func holding(c ...control) move { return move{hold: c} }

func (m move) idle() bool { return len(m.hold) == 0 && m.touch == nil }

func (m move) points() bool { return m.touch != nil }

// pressesSpareKey reports whether it holds a key that the game was not expected to use.
func (m move) pressesSpareKey() bool {
	return slices.ContainsFunc(m.hold, func(c control) bool {
		return c.press.Kind == adapter.InputKey && !slices.Contains(strings.Fields(startKeys), c.press.Name)
	})
}

func countSteps(moves []move) int {
	n := len(moves)
	for _, m := range moves {
		n += m.rest
	}
	return n
}

// hands turns moves into steps, which are made of edges.
type hands struct {
	caps adapter.Capabilities
	held []adapter.Input
}

func (h *hands) steps(m move) []adapter.Step {
	ticks := h.caps.Ticks(stepTime) * (1 + m.rest)
	presses := make([]adapter.Input, len(m.hold))
	for i, c := range m.hold {
		presses[i] = c.press
	}
	var steps []adapter.Step
	var keep []adapter.Input
	switch {
	case m.touch != nil:
		steps = m.touch.steps(h.caps, ticks)
	case len(presses) > 0 && (m.tap || h.caps.Tick == 0):
		steps = gesture.Tap(h.caps, presses, ticks)
	default:
		steps, keep = []adapter.Step{{Inputs: without(presses, h.held), Ticks: ticks}}, presses
	}
	if released := without(h.held, keep); len(released) > 0 {
		steps[0].Inputs = append(gesture.Release(released), steps[0].Inputs...)
	}
	h.held = keep
	return steps
}

func without(inputs, others []adapter.Input) []adapter.Input {
	return slices.DeleteFunc(slices.Clone(inputs), func(in adapter.Input) bool { return slices.Contains(others, in) })
}

func (t *touch) steps(caps adapter.Capabilities, ticks int) []adapter.Step {
	switch {
	case t.field != "":
		return []adapter.Step{{Inputs: []adapter.Input{{Kind: adapter.InputFill, Name: t.field, Text: t.text}}, Ticks: ticks}}
	case t.to != image.Point{}:
		return gesture.Drag(caps, t.at.X, t.at.Y, t.to.X, t.to.Y, ticks)
	}
	return gesture.Click(caps, adapter.ButtonLeft, t.at.X, t.at.Y, ticks)
}

// stepsOf returns the steps of the moves, and for each move how many steps are
// done when it is.
func stepsOf(caps adapter.Capabilities, moves []move) (steps []adapter.Step, ends []int) {
	h := hands{caps: caps}
	ends = make([]int, len(moves))
	for i, m := range moves {
		steps = append(steps, h.steps(m)...)
		ends[i] = len(steps)
	}
	return steps, ends
}

// inWords describes the moves, a phrase for each stretch of like ones.
func inWords(moves []move, turnBased bool) []string {
	words := []string{}
	for len(moves) > 0 {
		m, n := moves[0], 1
		for n < len(moves) && moves[n].touch == m.touch && moves[n].tap == m.tap && slices.Equal(moves[n].hold, m.hold) {
			n++
		}
		words = append(words, m.phrase(countSteps(moves[:n]), turnBased))
		moves = moves[n:]
	}
	return words
}

func (m move) phrase(steps int, turnBased bool) string {
	var names []string
	for _, c := range m.hold {
		names = append(names, c.name)
	}
	what, span := plain.List(names), time.Duration(steps)*stepTime
	switch {
	case m.touch != nil:
		what = m.touch.String()
	case m.idle() && turnBased:
		return "let " + plain.Count(steps, "turn") + " pass"
	case m.idle():
		return fmt.Sprintf("wait %g s", span.Seconds())
	case m.tap && !turnBased:
		what = "tap " + what
	case !turnBased:
		return fmt.Sprintf("hold %s for %g s", what, span.Seconds())
	}
	if steps > 1 {
		return fmt.Sprintf("%s x%d", what, steps)
	}
	return what
}

func (t *touch) String() string {
	switch {
	case t.field != "" && t.label == "":
		return fmt.Sprintf("fill the field at %s with %q", xy(t.at), t.text)
	case t.field != "":
		return fmt.Sprintf("fill %q with %q", t.label, t.text)
	case t.to != image.Point{}:
		return fmt.Sprintf("drag from %s to %s", xy(t.at), xy(t.to))
	case t.label != "":
		return fmt.Sprintf("click %q at %s", t.label, xy(t.at))
	}
	return "click at " + xy(t.at)
}

func xy(p image.Point) string { return fmt.Sprintf("%d,%d", p.X, p.Y) }
