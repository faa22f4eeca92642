package check

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Limits on a checklist, far above what a release gate needs.
const (
	maxRounds   = 1000
	maxDuration = time.Hour
)

// Check is a named list of steps. It passes if every one of them does.
type Check struct {
	Name  string
	Steps []Step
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
// that the game declares, or the end of an axis, as in "steer+".
type Tap struct{ Inputs []string }

// Hold keeps inputs down. They are named as for [Tap].
type Hold struct {
	Inputs []string
	// For is game time. Zero means half a second.
	For time.Duration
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

// Expect waits for text or an element. Text with no other part of a locator
// may be anywhere on the screen, also on a canvas.
type Expect struct {
	Locator
	State ElementState
	// Value, if set, is what the field has to hold, as [Fill] gives it.
	Value *string
	// URL, if set, has to be part of the page's URL.
	URL string
	// Within is how long to wait. Zero means Options.Timeout.
	Within time.Duration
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

// Validate implements [Step].
func (s Click) Validate() error { return s.validate() }

// Validate implements [Step].
func (s ClickAt) Validate() error {
	return need(s.X >= 0 && s.Y >= 0, "a point counts pixels from the top left, so it cannot be negative")
}

// Validate implements [Step].
func (s Fill) Validate() error { return s.validate() }

// Validate implements [Step].
func (s Type) Validate() error { return need(s.Text != "", "it needs the text to type") }

// Validate implements [Step].
func (s Tap) Validate() error { return need(len(s.Inputs) > 0, "it needs a key or an action") }

// Validate implements [Step].
func (s Hold) Validate() error {
	return errors.Join(Tap{Inputs: s.Inputs}.Validate(), validDuration(s.For))
}

// Validate implements [Step].
func (s Wait) Validate() error { return validDuration(s.For) }

// Validate implements [Step].
func (s Goto) Validate() error { return need(s.URL != "", "it needs a URL, such as /") }

// Validate implements [Step].
func (s Enter) Validate() error { return need(s.State != "", "it needs the id of a state") }

// Validate implements [Step].
func (s Repeat) Validate() error {
	switch {
	case s.Max < 1 || s.Max > maxRounds:
		return fmt.Errorf("it needs max, a number of rounds from 1 to %d", maxRounds)
	case len(s.Steps) == 0:
		return errors.New("it needs steps to repeat")
	case s.Until == nil:
		return errors.Join(need(!s.Chance, "chance needs an until"), validateSteps(s.Steps))
	case s.Until.Describe != "":
		return errors.New("until cannot use describe, which would call a model at every look: use text or a test id")
	}
	return errors.Join(validateSteps(s.Steps), s.Until.Validate())
}

// Validate implements [Step].
func (s Expect) Validate() error {
	switch {
	case s.State < Visible || s.State > Disabled:
		return errors.New("its state is none of Visible, Absent, Enabled and Disabled")
	case s.Locator == Locator{} && s.URL != "":
		return errors.Join(need(s.State == Visible && s.Value == nil, "it needs an element to go with the state or the value"), validDuration(s.Within))
	case s.Describe != "" && s.State == Absent:
		return errors.New("describe picks among the elements that are there, so it cannot show that one is absent: use a look")
	}
	return errors.Join(s.validate(), validDuration(s.Within))
}

// Validate implements [Step].
func (ExpectCleanConsole) Validate() error { return nil }

// Validate implements [Step].
func (s ExpectRequests) Validate() error {
	return need(s.URL != "" || s.Method != "" || s.Contains != "" || len(s.Query)+len(s.Header)+len(s.JSON) > 0,
		"it needs a url to match, or a value to carry")
}

// Validate implements [Step].
func (s Look) Validate() error {
	return errors.Join(
		need(strings.TrimSpace(s.Rubric) != "", "it needs a rubric"),
		need(s.Min >= 0 && s.Min <= 5, "min is a score from 1 to 5"))
}

// flatten returns the steps with all that their repeats hold, untils included.
func flatten(steps []Step) []Step {
	var all []Step
	for _, s := range steps {
		repeat, ok := s.(Repeat)
		if !ok {
			all = append(all, s)
			continue
		}
		all = append(all, flatten(repeat.Steps)...)
		if repeat.Until != nil {
			all = append(all, *repeat.Until)
		}
	}
	return all
}

// isInput reports whether a step that is not a repeat gives the game an input.
func isInput(s Step) bool {
	switch s.(type) {
	case Expect, ExpectCleanConsole, ExpectRequests, Look, Wait:
		return false
	}
	return true
}

// isExpectation reports whether a step that is not a repeat asks something of the
// game. A look that passes with the lowest score does not.
func isExpectation(s Step) bool {
	switch s := s.(type) {
	case Expect, ExpectCleanConsole, ExpectRequests:
		return true
	case Look:
		return s.Min != 1
	}
	return false
}

func need(ok bool, problem string) error {
	if ok {
		return nil
	}
	return errors.New(problem)
}

func validDuration(d time.Duration) error {
	return need(d >= 0 && d <= maxDuration, "a time has to be between 0 and 1h")
}

func validateSteps(steps []Step) error {
	for i, s := range steps {
		if s == nil {
			return fmt.Errorf("step %d is nil", i+1)
		}
		if err := s.Validate(); err != nil {
			return fmt.Errorf("step %d (%s): %w", i+1, s, err)
		}
	}
	return nil
}
