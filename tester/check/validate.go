package check

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/tester/check/internal/list"
)

// Limits on a checklist, far above what a release gate needs.
const (
	maxRounds   = 1000
	maxDuration = time.Hour
	maxSide     = 4096 // of a window, in pixels
)

// Validate implements [Step].
func (s Click) Validate() error { return s.validate() }

// Validate implements [Step].
func (s ClickAt) Validate() error {
	return Spot{X: s.X, Y: s.Y}.validate()
}

// Validate implements [Step].
func (s Fill) Validate() error { return s.validate() }

// Validate implements [Step].
func (s Type) Validate() error { return need(s.Text != "", "it needs the text to type") }

// Validate implements [Step].
func (s Tap) Validate() error { return need(len(s.Inputs) > 0, "it needs a key or an action") }

// Validate implements [Step].
func (s Hold) Validate() error {
	return errors.Join(Tap{Inputs: s.Inputs}.Validate(), validDuration(s.For), validUntil(s.Until))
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
	case slices.ContainsFunc(s.Steps, is[Route]):
		return errors.New(routeGoesFirst)
	}
	return errors.Join(need(s.Until != nil || !s.Chance, "chance needs an until"), validateSteps(s.Steps), validUntil(s.Until))
}

func validUntil(outcome *Expect) error {
	switch {
	case outcome == nil:
		return nil
	case outcome.Describe != "":
		return errors.New("until cannot use describe, which would call a model at every look: use text or a test id")
	}
	return outcome.Validate()
}

// Validate implements [Step].
func (s Expect) Validate() error {
	switch {
	case s.Scene+s.Stat+s.Sound != "" || cmp.Or(s.Min, s.Max, s.Equals) != nil:
		return errors.Join(s.validateReported(), validDuration(s.Within))
	case s.State < Visible || s.State > Disabled:
		return errors.New("its state is none of Visible, Absent, Enabled and Disabled")
	case s.Locator == Locator{} && s.URL != "":
		return errors.Join(need(s.State == Visible && s.Value == nil, "it needs an element to go with the state or the value"), validDuration(s.Within))
	case s.Describe != "" && s.State == Absent:
		return errors.New("describe picks among the elements that are there, so it cannot show that one is absent: use a look")
	}
	return errors.Join(s.validate(), validDuration(s.Within))
}

// validateReported checks an expectation of a scene, a stat or a sound.
func (s Expect) validateReported() error {
	bounds := list.Filter([]*float64{s.Min, s.Max, s.Equals}, func(bound *float64) bool { return bound != nil })
	s.Within = 0
	alone := []Expect{{Scene: s.Scene}, {Sound: s.Sound}, {Stat: s.Stat, Min: s.Min, Max: s.Max, Equals: s.Equals}}
	switch {
	case s.Stat == "" && len(bounds) > 0:
		return errors.New("min, max and equals go with a stat, as in {stat: lives, min: 1}")
	case !slices.Contains(alone, s):
		return errors.New("a scene, a stat and a sound each take an expect of their own, with nothing beside them but within")
	case strings.TrimSpace(s.Scene+s.Stat+s.Sound) == "":
		return errors.New("it needs the name of the scene, the stat or the sound")
	case s.Stat != "" && len(bounds) == 0:
		return errors.New("a stat needs min, max or equals, as in {stat: lives, min: 1}")
	case slices.ContainsFunc(bounds, func(bound *float64) bool { return !finite(*bound) }):
		return errors.New("min, max and equals have to be finite numbers")
	case s.Equals != nil && len(bounds) > 1:
		return errors.New("equals leaves nothing for min or max to say: keep one of the two")
	}
	return need(s.Min == nil || s.Max == nil || *s.Min <= *s.Max, "min is above max, so no value could pass")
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

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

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
