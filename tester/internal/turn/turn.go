// Package turn reads what a tester asks for on its turn, and turns that into
// steps for a game.
//
// A [Turn] is a list of parts that are played one after the other. A [Part]
// holds some controls down for a while, and may have actions that happen
// meanwhile. An [Action] is a tap, a click or the like, done once or repeatedly.
//
// To add a verb, give it a [Verb], list it in withColon, read what follows it in
// reader.instruction, and name its input in Action.pressIn. If it takes more
// than one input, add it to Action.steps. If it has arguments, add its words to
// Action.once.
package turn

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

// Lengths in game time.
const (
	// Length is how long a part lasts unless it says otherwise.
	Length = 500 * time.Millisecond
	// MaxLength bounds a whole turn.
	MaxLength = 120 * time.Second
	// quickLength is how long a single tap or click lasts among several parts.
	quickLength = 100 * time.Millisecond
	// untilLength bounds a part that waits for something, unless it says otherwise.
	untilLength = 10 * time.Second
	// repeatEvery separates repeated presses, unless they say otherwise.
	repeatEvery = 200 * time.Millisecond
)

// Limits on one turn.
const (
	maxParts  = 20
	maxTyped  = 500
	maxMissed = 12
)

// Verb is the kind of an instruction.
type Verb string

// The verbs, as a tester writes them.
const (
	Tap         Verb = "TAP"
	Hold        Verb = "HOLD"
	Click       Verb = "CLICK"
	RightClick  Verb = "RIGHTCLICK"
	DoubleClick Verb = "DOUBLECLICK"
	Press       Verb = "PRESS"
	Scroll      Verb = "SCROLL"
	Move        Verb = "MOVE"
	Drag        Verb = "DRAG"
	Type        Verb = "TYPE"
	Enter       Verb = "ENTER"
	Wait        Verb = "WAIT"
	Reload      Verb = "RELOAD"
	Rewind      Verb = "REWIND"
	Done        Verb = "DONE"
)

// Offer is what a tester can ask for.
type Offer struct {
	adapter.Capabilities
	// Grid is set if points come on a 0-1000 grid instead of in pixels.
	Grid bool
	// Taken counts the pictures so far, which a rewind can go back to.
	Taken int
	// NoRewind says why the game cannot be rewound. It is empty if it can.
	NoRewind string
}

// Turn is a reply, read.
type Turn struct {
	// Rewind is the picture to go back to before the parts are played, or zero.
	Rewind int
	Parts  []Part
	// Done is set if play ends after the parts.
	Done bool
	// Missed is what was asked for and will not be played.
	Missed []Miss
	// Adjusted says what will be played, but not for as long or as fast as was asked.
	Adjusted []string
}

// Part is a stretch of a turn. One with nothing in it only lets its time pass.
type Part struct {
	Holds   []Control
	Actions []Action
	// Waits is set if the tester asked to do nothing.
	Waits bool
	// Length is how long the part lasts, or at most lasts if it has an Until.
	Length time.Duration
	Until  Until
	// timed is set if the tester gave the length.
	timed bool
}

// Action is an instruction other than a hold or a wait.
type Action struct {
	Verb Verb
	Taps []Control
	// At is where the pointer acts, and To is where a drag ends.
	At, To Point
	// By is how many pixels a scroll goes down.
	By int
	// Text is what is typed, or the state to enter.
	Text string
	// Times is how often a tap or a click is repeated, Every apart. Zero means once.
	Times int
	Every time.Duration
	// Length is how long a press stays down. Zero means for the whole part.
	Length time.Duration
	// press is the input that makes the action what it is, unless it is a tap. For
	// a click that is the button, and not the move before it, which a hover makes too.
	press adapter.Input
}

// Until is what ends a part early. The zero value is nothing.
type Until struct {
	Kind UntilKind
	// Text is set for [UntilText].
	Text string
}

// UntilKind says what a part waits for.
type UntilKind string

// The things to wait for.
const (
	UntilText   UntilKind = "text"   // some text is on screen
	UntilChange UntilKind = "change" // the picture is no longer as it was when the part began
	UntilStill  UntilKind = "still"  // the picture has stopped changing
)

// Miss is something that the tester asked for and the game never received.
type Miss struct {
	// What is the tester's own words. It is empty if it gave no instruction.
	What string
	Why  string
}

func (m Miss) String() string {
	if m.What == "" {
		return m.Why
	}
	return fmt.Sprintf("%q: %s", m.What, m.Why)
}

func (t *Turn) miss(what, why string) {
	switch {
	case len(t.Missed) < maxMissed:
		t.Missed = append(t.Missed, Miss{What: plain.Clip(what, 120), Why: why})
	case len(t.Missed) == maxMissed:
		t.Missed = append(t.Missed, Miss{Why: "more was asked for after that, and not played"})
	}
}

// Eventful reports whether the turn has several parts, repeats or an until, so
// that its last picture alone would not show what happened.
func (t Turn) Eventful() bool {
	return len(t.Parts) > 1 || slices.ContainsFunc(t.Parts, func(p Part) bool {
		return p.Until.Kind != "" || slices.ContainsFunc(p.Actions, func(a Action) bool { return a.Times > 1 })
	})
}

// Actions returns the actions of all the parts, in order.
func (t Turn) Actions() []Action {
	var all []Action
	for _, p := range t.Parts {
		all = append(all, p.Actions...)
	}
	return all
}

// String says in a few words what the turn plays.
func (t Turn) String() string {
	var words []string
	if t.Rewind > 0 {
		words = append(words, fmt.Sprintf("rewind to picture %d", t.Rewind))
	}
	for _, p := range t.Parts {
		words = append(words, p.String())
	}
	if t.Done {
		words = append(words, "done")
	}
	if len(words) == 0 {
		return "nothing"
	}
	return strings.Join(words, ", then ")
}

func (p Part) String() string {
	ending := p.Until.words()
	if p.timed && (p.Length != Length || ending != "") {
		ending += " for " + p.Length.String()
	}
	var words []string
	if len(p.Holds) > 0 {
		words = append(words, "hold "+names(p.Holds)+ending)
	}
	for _, a := range p.Actions {
		words = append(words, a.String())
	}
	switch {
	case len(words) > 0:
		return strings.Join(words, " and ")
	case p.Waits:
		return "wait" + ending
	}
	return "nothing"
}

func (u Until) words() string {
	switch u.Kind {
	case "":
		return ""
	case UntilText:
		return fmt.Sprintf(" until %q", u.Text)
	}
	return " until " + string(u.Kind)
}

func (a Action) String() string {
	switch {
	case a.Times > 1:
		return fmt.Sprintf("%s %d times every %s", a.once(), a.Times, a.Every)
	case a.Length > 0:
		return a.once() + " for " + a.Length.String()
	}
	return a.once()
}

// once describes the action without its repeats or its length.
func (a Action) once() string {
	switch a.Verb {
	case Tap:
		return "tap " + names(a.Taps)
	case Click:
		return "click " + a.At.String()
	case RightClick:
		return "right-click " + a.At.String()
	case DoubleClick:
		return "double-click " + a.At.String()
	case Scroll:
		return fmt.Sprintf("scroll %s by %d", a.At, a.By)
	case Press:
		return "press " + a.At.String()
	case Move:
		return "move to " + a.At.String()
	case Drag:
		return "drag " + a.At.String() + " to " + a.To.String()
	case Type:
		return fmt.Sprintf("type %q", a.Text)
	case Enter:
		return "enter " + a.Text
	}
	return strings.ToLower(string(a.Verb))
}

func names(controls []Control) string {
	all := make([]string, len(controls))
	for i, c := range controls {
		all[i] = c.Name
	}
	return strings.Join(all, ", ")
}
