package turn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
)

// Steps returns the steps that play the turn. What it holds is still down
// after them; [Turn.Releases] lets go. A turn with no verb only lets its time pass.
func (t Turn) Steps(caps adapter.Capabilities) []adapter.Step {
	ticks := caps.Ticks(t.Length)
	only := func(inputs ...adapter.Input) []adapter.Step { return []adapter.Step{{Inputs: inputs, Ticks: ticks}} }
	switch t.Verb {
	case Tap, Hold:
		if len(t.Taps) == 0 {
			return only(presses(t.Holds)...)
		}
		steps := caps.Tap(presses(t.Taps), ticks)
		steps[0].Inputs = append(presses(t.Holds), steps[0].Inputs...)
		return steps
	case Click:
		return caps.Click(adapter.ButtonLeft, t.At.X, t.At.Y, ticks)
	case RightClick:
		return caps.Click(adapter.ButtonRight, t.At.X, t.At.Y, ticks)
	case Drag:
		return caps.Drag(t.At.X, t.At.Y, t.To.X, t.To.Y, ticks)
	case Move:
		return only(adapter.Input{Kind: adapter.InputMove, X: t.At.X, Y: t.At.Y})
	case Type:
		return only(adapter.Input{Kind: adapter.InputText, Text: t.Text})
	case Enter:
		return only(adapter.Input{Kind: adapter.InputEnter, Name: t.Text})
	default:
		return only()
	}
}

// Releases returns the inputs that let go of what the turn holds.
func (t Turn) Releases() []adapter.Input { return adapter.Release(presses(t.Holds)) }

func presses(controls []Control) []adapter.Input {
	inputs := make([]adapter.Input, len(controls))
	for i, c := range controls {
		inputs[i] = c.Press
	}
	return inputs
}

// Arrived returns the turn less what the game reports as undelivered, which
// it adds to Missed. Releases that were lost are of no interest to a tester.
func (t Turn) Arrived(lost []adapter.Undelivered) Turn {
	t.Taps, t.Holds, t.Missed = slices.Clone(t.Taps), slices.Clone(t.Holds), slices.Clone(t.Missed)
	for _, u := range lost {
		isLost := func(c Control) bool { return c.Press == u.Input }
		switch u.Input.Kind {
		case adapter.InputKey, adapter.InputAction, adapter.InputAxis:
			all := slices.Concat(t.Taps, t.Holds)
			if i := slices.IndexFunc(all, isLost); i >= 0 {
				t.miss(all[i].Name, u.Reason)
				t.Taps, t.Holds = slices.DeleteFunc(t.Taps, isLost), slices.DeleteFunc(t.Holds, isLost)
				if len(all) == 1 {
					t.Verb = ""
				}
			}
		default:
			if t.Verb != "" && t.Verb != Tap && t.Verb != Hold {
				t.miss(t.String(), u.Reason)
				t.Verb = ""
			}
		}
	}
	return t
}

// String says in a few words what the turn plays.
func (t Turn) String() string {
	length := ""
	if t.Length != Length {
		length = " for " + t.Length.String()
	}
	switch t.Verb {
	case Tap, Hold:
		var parts []string
		if len(t.Holds) > 0 {
			parts = append(parts, "hold "+names(t.Holds)+length)
		}
		if len(t.Taps) > 0 {
			parts = append(parts, "tap "+names(t.Taps))
		}
		return strings.Join(parts, " and ")
	case Click:
		return fmt.Sprintf("click %d, %d", t.At.X, t.At.Y)
	case RightClick:
		return fmt.Sprintf("right-click %d, %d", t.At.X, t.At.Y)
	case Move:
		return fmt.Sprintf("move to %d, %d", t.At.X, t.At.Y)
	case Drag:
		return fmt.Sprintf("drag %d, %d to %d, %d", t.At.X, t.At.Y, t.To.X, t.To.Y)
	case Type:
		return fmt.Sprintf("type %q", t.Text)
	case Enter:
		return "enter " + t.Text
	case Wait:
		return "wait" + length
	case Done:
		return "done"
	default:
		return "nothing"
	}
}

func names(controls []Control) string {
	all := make([]string, len(controls))
	for i, c := range controls {
		all[i] = c.Name
	}
	return strings.Join(all, ", ")
}
