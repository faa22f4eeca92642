package turn

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

// maxUseName keeps a long typed text from burying what is said about it.
const maxUseName = 60

// Steps returns the steps that play the whole part, after an earlier one left
// the inputs in down held. What both hold stays down, and the rest is let go
// first. What this part holds is still down after its steps.
func (p Part) Steps(caps adapter.Capabilities, down []adapter.Input) []adapter.Step {
	if caps.Tick == 0 {
		return p.moves(caps, down)
	}
	var before, wanted adapter.Held
	before.Track(down...)
	wanted.Track(p.held()...)
	line := timeline{inputs: map[int][]adapter.Input{}, end: caps.Ticks(p.Length)}
	releases := adapter.Release(slices.DeleteFunc(slices.Clone(down), wanted.Has))
	newPresses := slices.DeleteFunc(presses(p.Holds), func(in adapter.Input) bool { return slices.Contains(down, in) })
	line.add(0, adapter.Step{Inputs: slices.Concat(releases, newPresses)})
	for _, a := range p.Actions {
		for i := range max(1, a.Times) {
			start := int((time.Duration(i)*a.Every + caps.Tick/2) / caps.Tick)
			line.add(start, a.steps(caps, p, before.Has(a.press))...)
		}
	}
	return line.steps()
}

// held returns the presses that the part begins by holding.
func (p Part) held() []adapter.Input {
	held := presses(p.Holds)
	for _, a := range p.Actions {
		if a.Verb == Press {
			held = append(held, a.press)
		}
	}
	return held
}

// moves plays the part in a turn-based game, where each press is one move. A
// part that waits for something makes its move again for each half second.
func (p Part) moves(caps adapter.Capabilities, down []adapter.Input) []adapter.Step {
	count := 1
	if p.Until.Kind != "" {
		count = max(1, int(p.Length/Length))
	}
	for _, a := range p.Actions {
		count = max(count, a.Times)
	}
	line := timeline{inputs: map[int][]adapter.Input{}, end: count}
	for i := range count {
		line.add(i, adapter.Step{Inputs: slices.Concat(adapter.Release(down), presses(p.Holds)), Ticks: 1})
		down = presses(p.Holds)
		for _, a := range p.Actions {
			if i < max(1, a.Times) {
				line.add(i, a.steps(caps, p, false)...)
			}
		}
	}
	return line.steps()
}

// steps returns the steps that do the action once, as briefly as they can.
func (a Action) steps(caps adapter.Capabilities, part Part, alreadyDown bool) []adapter.Step {
	switch {
	case a.Verb == Tap:
		return caps.Tap(presses(a.Taps), 0)
	case a.Verb == RightClick:
		return caps.Click(adapter.ButtonRight, a.At.X, a.At.Y, 0)
	case a.Verb == Click, a.Verb == Press && caps.Tick == 0:
		return caps.Click(adapter.ButtonLeft, a.At.X, a.At.Y, 0)
	case a.Verb == DoubleClick:
		return caps.DoubleClick(a.At.X, a.At.Y, 0)
	case a.Verb == Drag:
		return caps.Drag(a.At.X, a.At.Y, a.To.X, a.To.Y, 0)
	case a.Verb == Press:
		return a.pressSteps(caps, part, alreadyDown)
	}
	return []adapter.Step{{Inputs: []adapter.Input{a.press}}}
}

// pressSteps holds the pointer down. If it is down already, it drags to the new point.
func (a Action) pressSteps(caps adapter.Capabilities, part Part, alreadyDown bool) []adapter.Step {
	move := adapter.Input{Kind: adapter.InputMove, X: a.At.X, Y: a.At.Y}
	finger := a.press.Kind == adapter.InputTouch
	if finger {
		move.Kind, move.Name = adapter.InputSlide, a.press.Name
	}
	ticks := caps.Ticks(cmp.Or(a.Length, part.Length))
	var steps []adapter.Step
	switch {
	case alreadyDown:
		steps = []adapter.Step{{Inputs: []adapter.Input{move}, Ticks: ticks}}
	case finger:
		steps = []adapter.Step{{Inputs: []adapter.Input{a.press}, Ticks: max(2, ticks)}}
	default: // a mouse arrives first, as for a click
		steps = []adapter.Step{{Inputs: []adapter.Input{move}, Ticks: 1}, {Inputs: []adapter.Input{a.press}, Ticks: max(2, ticks-1)}}
	}
	if a.Length > 0 && a.Length < part.Length {
		steps = append(steps, adapter.Step{Inputs: adapter.Release([]adapter.Input{a.press}), Ticks: 1})
	}
	return steps
}

// pressIn returns the value of the action's press field in a run.
func (a Action) pressIn(caps adapter.Capabilities) adapter.Input {
	switch a.Verb {
	case Click, DoubleClick, Press, Drag:
		return caps.Press(adapter.ButtonLeft, a.At.X, a.At.Y)
	case RightClick:
		return caps.Press(adapter.ButtonRight, a.At.X, a.At.Y)
	case Move:
		return adapter.Input{Kind: adapter.InputMove, X: a.At.X, Y: a.At.Y}
	case Scroll:
		return adapter.Input{Kind: adapter.InputWheel, X: a.At.X, Y: a.At.Y, Value: float64(a.By)}
	case Type:
		return adapter.Input{Kind: adapter.InputText, Text: a.Text}
	case Enter:
		return adapter.Input{Kind: adapter.InputEnter, Name: a.Text}
	case Reload:
		return adapter.Input{Kind: adapter.InputReload}
	}
	return adapter.Input{}
}

func presses(controls []Control) []adapter.Input {
	inputs := make([]adapter.Input, len(controls))
	for i, c := range controls {
		inputs[i] = c.Press
	}
	return inputs
}

// timeline merges lists of steps that run at the same time.
type timeline struct {
	// inputs are keyed by the tick before which they are delivered.
	inputs map[int][]adapter.Input
	end    int
}

func (l *timeline) add(tick int, steps ...adapter.Step) {
	for _, s := range steps {
		if len(s.Inputs) > 0 {
			l.inputs[tick] = append(l.inputs[tick], s.Inputs...)
		}
		tick += s.Ticks
	}
	l.end = max(l.end, tick)
}

func (l *timeline) steps() []adapter.Step {
	ticks := slices.Compact(append([]int{0}, slices.Sorted(maps.Keys(l.inputs))...))
	steps := make([]adapter.Step, len(ticks))
	for i, tick := range ticks {
		next := l.end
		if i+1 < len(ticks) {
			next = ticks[i+1]
		}
		steps[i] = adapter.Step{Inputs: l.inputs[tick], Ticks: next - tick}
	}
	return steps
}

// Use is one use of an input in a turn.
type Use struct {
	// Control has the input's name and its press. For the pointer and for typed
	// text, the name is the whole action, such as "click 20, 30".
	Control
	Verb Verb
}

// Uses returns what the turn does with the player's hands, in order.
func (t Turn) Uses() []Use {
	var uses []Use
	for _, p := range t.Parts {
		for _, c := range p.Holds {
			uses = append(uses, Use{c, Hold})
		}
		for _, a := range p.Actions {
			for _, c := range a.Taps {
				uses = append(uses, Use{c, Tap})
			}
			if a.Verb != Tap && a.Verb != Enter {
				uses = append(uses, Use{Control{Name: plain.Clip(a.once(), maxUseName), Press: a.press}, a.Verb})
			}
		}
	}
	return uses
}

// Arrived returns the turn less what the game reports as undelivered, which it
// adds to Missed. Releases that were lost are of no interest to a tester.
func (t Turn) Arrived(lost []adapter.Undelivered) Turn {
	t.Parts, t.Missed = slices.Clone(t.Parts), slices.Clone(t.Missed)
	isLost := func(name string, press adapter.Input) bool {
		i := slices.IndexFunc(lost, func(u adapter.Undelivered) bool { return u.Input == press })
		if i >= 0 && !slices.Contains(t.Missed, Miss{name, lost[i].Reason}) {
			t.miss(name, lost[i].Reason)
		}
		return i >= 0
	}
	arrived := func(controls []Control) []Control {
		return slices.DeleteFunc(slices.Clone(controls), func(c Control) bool { return isLost(c.Name, c.Press) })
	}
	for i := range t.Parts {
		p := &t.Parts[i]
		p.Holds = arrived(p.Holds)
		var actions []Action
		for _, a := range p.Actions {
			a.Taps = arrived(a.Taps)
			if len(a.Taps) > 0 || a.Verb != Tap && !isLost(a.once(), a.press) {
				actions = append(actions, a)
			}
		}
		p.Actions = actions
	}
	return t
}
