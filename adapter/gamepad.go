package adapter

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The controls of the standard gamepad, in the order of the W3C's Gamepad API.
var (
	padButtons = []string{
		"pad.a", "pad.b", "pad.x", "pad.y", "pad.lb", "pad.rb", "pad.lt", "pad.rt", "pad.back", "pad.start",
		"pad.ls", "pad.rs", "pad.up", "pad.down", "pad.left", "pad.right", "pad.home",
	}
	padSticks = []string{"pad.lx", "pad.ly", "pad.rx", "pad.ry"}
)

// PadNames returns every name that [ParsePad] takes: the buttons, and then both
// ends of each stick's axes.
func PadNames() []string {
	names := slices.Clone(padButtons)
	for _, stick := range padSticks {
		names = append(names, stick+"+", stick+"-")
	}
	return names
}

// ParsePad returns the press of a button such as "pad.a", or of a stick's end such
// as "pad.lx+", in any letter case. On a stick, plus is right or down.
func ParsePad(name string) (press Input, ok bool) {
	name = strings.ToLower(name)
	if slices.Contains(padButtons, name) {
		return Input{Kind: InputPad, Name: name, Value: 1}, true
	}
	for _, stick := range padSticks {
		switch name {
		case stick + "+":
			return Input{Kind: InputPad, Name: stick, Value: 1}, true
		case stick + "-":
			return Input{Kind: InputPad, Name: stick, Value: -1}, true
		}
	}
	return Input{}, false
}

// PadIndex returns the place of an [InputPad]'s control among the standard
// gamepad's buttons or, if stick is set, among its axes. It is -1 if there is
// no such control.
func PadIndex(name string) (index int, stick bool) {
	if i := slices.Index(padSticks, name); i >= 0 {
		return i, true
	}
	return slices.Index(padButtons, name), false
}

func padWords(in Input) string {
	switch _, stick := PadIndex(in.Name); {
	case in.Value == 0:
		return "release " + in.Name
	case in.Value == 1 && !stick:
		return "press " + in.Name
	}
	return fmt.Sprintf("set %s to %g", in.Name, in.Value)
}

func refusePad(_ Capabilities, in Input) string {
	switch index, stick := PadIndex(in.Name); {
	case index < 0:
		return "the gamepad has no such control"
	case math.IsNaN(in.Value) || math.Abs(in.Value) > 1 || !stick && in.Value < 0:
		return "a button runs from 0 to 1, and a stick from -1 to 1"
	}
	return ""
}
