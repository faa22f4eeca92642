package adapter

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/playwitness/playwitness/keys"
)

// Limits on an input, in pixels.
const (
	maxWheel      = 100_000
	maxWindowSide = 4096
)

// Takes reports whether kind is one of the further kinds of input that the run
// lists in [Capabilities.Inputs].
func (c Capabilities) Takes(kind InputKind) bool { return slices.Contains(c.Inputs, kind) }

// Refusal says why a run with these capabilities cannot take the input. It is
// empty if the run can. An adapter that takes [InputTouch], [InputResize],
// [InputBlur] or [InputHide] asks [Held.Refusal], which also knows what came before.
func (c Capabilities) Refusal(in Input) string {
	k, known := kinds[in.Kind]
	switch {
	case !known:
		return noSuchKind
	case k.listedAs != "" && !c.Takes(k.listedAs):
		return cmp.Or(k.unlisted, noSuchKind)
	case k.refusal == nil:
		return ""
	}
	return k.refusal(c, in)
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

const (
	noSuchKind    = "the game takes no input of this kind"
	noTouchScreen = "the game is not running on a touch screen"
)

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

func refuseWheel(c Capabilities, in Input) string {
	if math.IsNaN(in.Value) || math.Abs(in.Value) > maxWheel {
		return fmt.Sprintf("the wheel turns by at most %d pixels at once", maxWheel)
	}
	return refusePoint(c, in)
}

func refuseFinger(c Capabilities, in Input) string {
	if in.Name != FirstFinger && in.Name != SecondFinger {
		return fmt.Sprintf("the fingers are named %q and %q", FirstFinger, SecondFinger)
	}
	return refusePoint(c, in)
}

func refuseResize(_ Capabilities, in Input) string {
	if min(in.X, in.Y) < 1 || max(in.X, in.Y) > maxWindowSide {
		return fmt.Sprintf("each side of the window must be from 1 to %d pixels", maxWindowSide)
	}
	return ""
}
