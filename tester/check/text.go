package check

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/playwitness/playwitness/internal/vars"
	"github.com/playwitness/playwitness/tester/check/internal/list"
)

func (s Click) String() string   { return "click " + s.Locator.String() }
func (s ClickAt) String() string { return fmt.Sprintf("click at %d, %d", s.X, s.Y) }

// String leaves out the value, which may be a password.
func (s Fill) String() string             { return "fill " + s.Locator.String() }
func (Type) String() string               { return "type" }
func (s Tap) String() string              { return "tap " + strings.Join(s.Inputs, ", ") }
func (s Hold) String() string             { return "hold " + strings.Join(s.Inputs, ", ") }
func (s Wait) String() string             { return "wait " + s.For.String() }
func (s Goto) String() string             { return "go to " + s.URL }
func (s Enter) String() string            { return "enter " + s.State }
func (Repeat) String() string             { return "repeat" }
func (s Expect) String() string           { return "expect " + s.want(false).String() }
func (ExpectCleanConsole) String() string { return "expect a clean console" }
func (s ExpectRequests) String() string   { return "expect " + s.selection() }
func (Look) String() string               { return "look" }

func (s Click) expand(f func(string) string) Step { return Click{s.Locator.expand(f)} }
func (s ClickAt) expand(func(string) string) Step { return s }
func (s Fill) expand(f func(string) string) Step  { return Fill{s.Locator.expand(f), f(s.Value)} }
func (s Type) expand(f func(string) string) Step  { return Type{f(s.Text)} }
func (s Tap) expand(f func(string) string) Step   { return Tap{list.Map(s.Inputs, f)} }
func (s Hold) expand(f func(string) string) Step  { return Hold{list.Map(s.Inputs, f), s.For} }
func (s Wait) expand(func(string) string) Step    { return s }
func (s Goto) expand(f func(string) string) Step  { return Goto{f(s.URL)} }
func (s Enter) expand(f func(string) string) Step { return Enter{f(s.State)} }
func (s Look) expand(f func(string) string) Step  { return Look{f(s.Rubric), s.Min, s.Strong} }

func (s ExpectCleanConsole) expand(func(string) string) Step { return s }

func (s Repeat) expand(f func(string) string) Step {
	s.Steps = list.Map(s.Steps, func(s Step) Step { return s.expand(f) })
	if s.Until != nil {
		s.Until = new(s.Until.expand(f).(Expect))
	}
	return s
}

func (s Expect) expand(f func(string) string) Step {
	s.Locator, s.URL = s.Locator.expand(f), f(s.URL)
	if s.Value != nil {
		s.Value = new(f(*s.Value))
	}
	return s
}

func (s ExpectRequests) expand(f func(string) string) Step {
	s.URL, s.Method, s.Contains = f(s.URL), f(s.Method), f(s.Contains)
	for _, field := range []*map[string]string{&s.Query, &s.Header, &s.JSON} {
		values := make(map[string]string, len(*field))
		for name, value := range *field {
			values[name] = f(value)
		}
		*field = values
	}
	return s
}

// withUnique adds ${unique}, whose value is valid in an email address and in a user name.
func withUnique(values map[string]string) map[string]string {
	if _, ok := values["unique"]; ok {
		return values
	}
	return vars.With(values, "unique", strings.ToLower(rand.Text()[:8]))
}

// prepare returns the steps with their variables filled in, if they are valid.
func prepare(steps []Step, values map[string]string) ([]Step, error) {
	if err := validateSteps(steps); err != nil {
		return nil, err
	}
	var problem error
	fill := func(text string) string {
		filled, err := vars.Expand(text, values)
		problem = cmp.Or(problem, err)
		return filled
	}
	// An empty value would make an expectation that cannot fail. Only a field may be emptied.
	fillSome := func(text string) string {
		filled := fill(text)
		if text != "" && filled == "" {
			problem = cmp.Or(problem, fmt.Errorf("%s is empty: give it a value", text))
		}
		return filled
	}
	steps = list.Map(steps, func(s Step) Step {
		if _, ok := s.(Fill); ok {
			return s.expand(fill)
		}
		return s.expand(fillSome)
	})
	return steps, cmp.Or(problem, validateSteps(steps))
}
