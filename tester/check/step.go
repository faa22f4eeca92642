package check

import (
	"context"
	"time"
)

// Check is a named list of steps. It passes if every one of them does.
type Check struct {
	Name  string
	Steps []Step

	// Fresh opens the game anew for this check, whatever became of the checks
	// before it. The checks after it go on from where it ends. A check that has
	// storage, or that starts with a [Route], is fresh without saying so.
	Fresh bool
	// Storage is what the game finds in its localStorage, or an engine in its save
	// files, when it boots.
	Storage map[string]string
	// StorageFrom names a route. The game boots with all that the route left
	// stored, and with Storage on top of that.
	StorageFrom string
}

// Step is one thing that a check does or expects: one of this package's
// types. In a step's text, ${unique} is a value that is new in each run, and
// ${name} is Options.Vars[name].
type Step interface {
	// Validate says what is wrong with the step as written.
	Validate() error
	// String describes the step as a report does.
	String() string

	// expand returns the step with each of its texts passed through f.
	expand(f func(string) string) Step
	run(ctx context.Context, r *runner) error
}

// Click clicks an element, once it is there, enabled and uncovered.
type Click struct{ Locator }

// ClickAt clicks a point of the picture, for a game that draws its own buttons.
type ClickAt struct{ X, Y int }

// Fill gives a field its value: the text to hold, the option to choose, or
// "true" or "false" for a box to tick.
type Fill struct {
	Locator
	Value string
}

// Type types text into whatever has the focus.
type Type struct{ Text string }

// Tap presses inputs together and releases them. An input is a key, an action
// that the game declares, the end of an axis, as in "steer+", or a control of
// the gamepad, as in "pad.a".
type Tap struct{ Inputs []string }

// Hold keeps inputs down. They are named as for [Tap].
type Hold struct {
	Inputs []string
	// For is game time. Zero means half a second or, with Until, Options.Timeout.
	For time.Duration
	// Until, if set, ends the hold as soon as it holds. The step fails if For
	// runs out first. If it holds beforehand, it is treated as in a [Repeat].
	Until *Expect
}

// Wait lets game time pass.
type Wait struct{ For time.Duration }

// Goto opens a URL, relative to the game's.
type Goto struct{ URL string }

// Enter puts the player in a state that the game declares.
type Enter struct{ State string }

// Repeat runs its steps until an expectation holds after them. In a checklist,
// an expectation that already holds before the first round has to stop holding
// and then hold again.
type Repeat struct {
	// Max is the number of rounds after which it fails. With no Until, it is
	// the number of rounds to run.
	Max   int
	Steps []Step
	Until *Expect
	// Chance says that luck decides whether Until holds, so that running out
	// of rounds says nothing about the game.
	Chance bool
}

// ElementState is what an [Expect] asks of its element.
type ElementState int

// The states of an element.
const (
	Visible ElementState = iota
	Absent
	Enabled
	Disabled
)

// Expect waits for text, an element, a URL, a scene, a stat or a sound. Text with
// no other part of a locator may be anywhere on the screen, also on a canvas.
type Expect struct {
	Locator
	State ElementState
	// Value, if set, is what the field has to hold, as [Fill] gives it.
	Value *string
	// URL, if set, has to be part of the page's URL.
	URL string
	// Within is how long to wait. Zero means Options.Timeout.
	Within time.Duration

	// Scene, Stat and Sound each stand alone, with no field besides Within.

	// Scene is the scene that the game has to report.
	Scene string
	// Stat names a number that the game reports, as in "player.hp". It has to
	// meet each of Min, Max and Equals that is set.
	Stat             string
	Min, Max, Equals *float64
	// Sound has to have started since the last input began. It is the sound's
	// name, or whole words of it, as "roar" is of "sfx/roar.ogg".
	Sound string
}

// ExpectCleanConsole expects that the game has not thrown, logged an error or
// failed to load anything since the run began.
type ExpectCleanConsole struct{}

// ExpectRequests expects that the game has made a matching request since the
// run began, and that every such request carries the values that are set.
type ExpectRequests struct {
	// URL is part of a matching request's URL, in which * stands for anything.
	URL string
	// Method, if set, is a matching request's method.
	Method string

	// Contains is somewhere in the path, the query, the body or a header that
	// the game has set.
	Contains string
	// Query, Header and JSON give exact values by name. A name in JSON is a
	// path into the body, as in "bet.theme".
	Query, Header, JSON map[string]string
}

// Look has a model score the screen against a rubric, from 1 to 5.
type Look struct {
	Rubric string
	// Min is the lowest score that passes. Zero means 3.
	Min int
	// Strong asks Options.StrongJudge instead of Options.Judge.
	Strong bool
}

// flatten returns the steps with their untils, and each repeat replaced by what it holds.
func flatten(steps []Step) []Step {
	var all []Step
	for _, s := range steps {
		var outcome *Expect
		switch s := s.(type) {
		case Repeat:
			all, outcome = append(all, flatten(s.Steps)...), s.Until
		case Hold:
			all, outcome = append(all, s), s.Until
		default:
			all = append(all, s)
		}
		if outcome != nil {
			all = append(all, *outcome)
		}
	}
	return all
}

// isInput reports whether a step that is not a repeat gives the game an input.
func isInput(s Step) bool {
	switch s.(type) {
	case Expect, ExpectCleanConsole, ExpectRequests, Look, Picture, Wait:
		return false
	}
	return true
}

// isExpectation reports whether a step that is not a repeat asks something of the
// game. A look that passes with the lowest score does not.
func isExpectation(s Step) bool {
	switch s := s.(type) {
	case Expect, ExpectCleanConsole, ExpectRequests, Picture, Route:
		return true
	case Look:
		return s.Min != 1
	}
	return false
}

// is reports whether the step is of the type S.
func is[S Step](s Step) bool {
	_, ok := s.(S)
	return ok
}
