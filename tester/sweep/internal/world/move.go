package world

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

// Move is what a bot does in one step. The zero Move waits.
//
// It says what is held down, not what is pressed and released. So any selection
// of moves can be played, which is what lets shrinking leave some out.
type Move struct {
	Hold []Control
	// Tap is set if Hold is released again within the step.
	Tap bool
	// Touch, if set, takes the place of Hold.
	Touch *Touch
	// Script, if set, is played as it stands, and Hold then only describes it.
	Script *Script
	// Rest makes the move last this many further steps.
	Rest int

	// From is the cell in which the avatar stood, if Located is set. Shrinking
	// uses it to find detours.
	From    image.Point
	Located bool
}

// Touch is a click, a double click, a drag, a turn of the wheel, or the filling of a field.
type Touch struct {
	At image.Point
	// To is where a drag ends. It is the zero point for a click.
	To image.Point
	// Double makes it a double click. Scroll, if not zero, turns the wheel by so many pixels instead.
	Double bool
	Scroll float64
	// Label names the element at At, for the steps in words.
	Label string
	// Field, if set, is the ref of a field that gets Text instead of a click.
	Field, Text string
}

// Holding returns the move that holds the controls.
func Holding(c ...Control) Move { return Move{Hold: c} }

// Each returns the moves that hold the controls in turn, for so many steps each.
func Each(controls []Control, steps int) []Move {
	var moves []Move
	for _, c := range controls {
		moves = append(moves, slices.Repeat([]Move{Holding(c)}, steps)...)
	}
	return moves
}

// Idle reports whether the move gives no input.
func (m Move) Idle() bool { return len(m.Hold) == 0 && m.Touch == nil && m.Script == nil }

// Touches reports whether the move uses the pointer or a field.
func (m Move) Touches() bool { return m.Touch != nil }

// PressesSpareKey reports whether the move holds a key that the game was not expected to use.
func (m Move) PressesSpareKey() bool {
	return slices.ContainsFunc(m.Hold, func(c Control) bool {
		return c.Press.Kind == adapter.InputKey && !slices.Contains(strings.Fields(StartKeys), c.Press.Name)
	})
}

// CountSteps returns how many of a bot's steps the moves last.
func CountSteps(moves []Move) int {
	n := len(moves)
	for _, m := range moves {
		n += m.Rest
	}
	return n
}

// Hands turns one move after another into the presses and releases of a tape.
// It remembers what the last move left held.
type Hands struct {
	rules *Rules
	held  []adapter.Input
}

// Hands returns hands that hold nothing.
func (r *Rules) Hands() Hands { return Hands{rules: r} }

// Steps returns the tape's steps for the next move.
func (h *Hands) Steps(m Move) []adapter.Step {
	if m.Script != nil {
		return h.scripted(m.Script)
	}
	if h.rules.TurnBased() && m.Touch == nil && len(m.Hold) == 1 {
		if turn, ok := h.rules.turns[m.Hold[0].Press]; ok {
			return []adapter.Step{turn}
		}
	}
	caps, ticks := h.rules.Caps, h.rules.StepTicks()*(1+m.Rest)
	presses := make([]adapter.Input, len(m.Hold))
	for i, c := range m.Hold {
		presses[i] = c.Press
	}
	var steps []adapter.Step
	var keep []adapter.Input
	switch {
	case m.Touch != nil:
		steps = m.Touch.steps(caps, ticks)
	case len(presses) > 0 && (m.Tap || h.rules.TurnBased()):
		steps = caps.Tap(presses, ticks)
	default:
		steps, keep = []adapter.Step{{Inputs: without(presses, h.held), Ticks: ticks}}, presses
	}
	if released := without(h.held, keep); len(released) > 0 {
		steps[0].Inputs = append(adapter.Release(released), steps[0].Inputs...)
	}
	h.held = keep
	return steps
}

func without(inputs, others []adapter.Input) []adapter.Input {
	return slices.DeleteFunc(slices.Clone(inputs), func(in adapter.Input) bool { return slices.Contains(others, in) })
}

func (t *Touch) steps(caps adapter.Capabilities, ticks int) []adapter.Step {
	switch {
	case t.Field != "":
		return []adapter.Step{{Inputs: []adapter.Input{{Kind: adapter.InputFill, Name: t.Field, Text: t.Text}}, Ticks: ticks}}
	case t.Scroll != 0:
		return []adapter.Step{{Inputs: []adapter.Input{{Kind: adapter.InputWheel, X: t.At.X, Y: t.At.Y, Value: t.Scroll}}, Ticks: ticks}}
	case t.Double:
		return caps.DoubleClick(t.At.X, t.At.Y, ticks)
	case t.To != image.Point{}:
		return caps.Drag(t.At.X, t.At.Y, t.To.X, t.To.Y, ticks)
	}
	return caps.Click(adapter.ButtonLeft, t.At.X, t.At.Y, ticks)
}

// Steps returns the tape's steps for the moves. One move may take several, so
// ends[i] counts those that have been played when move i is over.
func (r *Rules) Steps(moves []Move) (steps []adapter.Step, ends []int) {
	hands := r.Hands()
	steps, ends = make([]adapter.Step, 0, len(moves)), make([]int, len(moves))
	for i, m := range moves {
		steps = append(steps, hands.Steps(m)...)
		ends[i] = len(steps)
	}
	return steps, ends
}

// InWords describes the moves to a person, with one phrase for each stretch of equal ones.
func (r *Rules) InWords(moves []Move) []string {
	words := []string{}
	for len(moves) > 0 {
		m, n := moves[0], 1
		for n < len(moves) && moves[n].readsAs(m) {
			n++
		}
		words = append(words, m.phrase(CountSteps(moves[:n]), r.TurnBased()))
		moves = moves[n:]
	}
	return words
}

func (m Move) readsAs(other Move) bool {
	return m.Touch == other.Touch && m.Tap == other.Tap && slices.Equal(m.Hold, other.Hold) && m.words() == other.words()
}

// words returns the move's own description, if it has one.
func (m Move) words() string {
	if m.Script == nil {
		return ""
	}
	return m.Script.Words
}

func (m Move) phrase(steps int, turnBased bool) string {
	var names []string
	for _, c := range m.Hold {
		names = append(names, c.Name)
	}
	what, span := plain.List(names), time.Duration(steps)*StepTime
	switch {
	case m.Touch != nil:
		what = m.Touch.String()
	case m.words() != "":
		what = m.words()
	case len(m.Hold) == 0 && turnBased:
		return "let " + plain.Count(steps, "turn") + " pass"
	case len(m.Hold) == 0:
		return fmt.Sprintf("wait %g s", span.Seconds())
	case m.Tap && !turnBased:
		what = "tap " + what
	case !turnBased:
		return fmt.Sprintf("hold %s for %g s", what, span.Seconds())
	}
	if steps > 1 {
		return fmt.Sprintf("%s x%d", what, steps)
	}
	return what
}

func (t *Touch) String() string {
	switch {
	case t.Field != "" && t.Label == "":
		return fmt.Sprintf("fill the field at %s with %q", XY(t.At), t.Text)
	case t.Field != "":
		return fmt.Sprintf("fill %q with %q", t.Label, t.Text)
	case t.Scroll != 0:
		return fmt.Sprintf("scroll by %g at %s", t.Scroll, XY(t.At))
	case t.Double:
		return "double-click at " + XY(t.At)
	case t.To != image.Point{}:
		return fmt.Sprintf("drag from %s to %s", XY(t.At), XY(t.To))
	case t.Label != "":
		return fmt.Sprintf("click %q at %s", t.Label, XY(t.At))
	}
	return "click at " + XY(t.At)
}
