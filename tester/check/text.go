package check

import (
	"fmt"
	"strings"

	"github.com/playwitness/playwitness/tester/check/internal/list"
)

func (s Click) String() string   { return "click " + s.Locator.String() }
func (s ClickAt) String() string { return fmt.Sprintf("click at %d, %d", s.X, s.Y) }

// String leaves out the value, which may be a password.
func (s Fill) String() string             { return "fill " + s.Locator.String() }
func (Type) String() string               { return "type" }
func (s Tap) String() string              { return "tap " + strings.Join(s.Inputs, ", ") }
func (s Wait) String() string             { return "wait " + s.For.String() }
func (s Goto) String() string             { return "go to " + s.URL }
func (s Enter) String() string            { return "enter " + s.State }
func (Repeat) String() string             { return "repeat" }
func (s Expect) String() string           { return "expect " + s.want(false).String() }
func (ExpectCleanConsole) String() string { return "expect a clean console" }
func (s ExpectRequests) String() string   { return "expect " + s.selection() }
func (Look) String() string               { return "look" }

func (s Hold) String() string {
	text := "hold " + strings.Join(s.Inputs, ", ")
	if s.Until != nil {
		text += " until " + s.Until.want(false).String()
	}
	return text
}

func (s Click) expand(f func(string) string) Step { return Click{s.Locator.expand(f)} }
func (s ClickAt) expand(func(string) string) Step { return s }
func (s Fill) expand(f func(string) string) Step  { return Fill{s.Locator.expand(f), f(s.Value)} }
func (s Type) expand(f func(string) string) Step  { return Type{f(s.Text)} }
func (s Tap) expand(f func(string) string) Step   { return Tap{list.Map(s.Inputs, f)} }
func (s Wait) expand(func(string) string) Step    { return s }
func (s Goto) expand(f func(string) string) Step  { return Goto{f(s.URL)} }
func (s Enter) expand(f func(string) string) Step { return Enter{f(s.State)} }
func (s Look) expand(f func(string) string) Step  { return Look{f(s.Rubric), s.Min, s.Strong} }

func (s ExpectCleanConsole) expand(func(string) string) Step { return s }

func (s Repeat) expand(f func(string) string) Step {
	s.Steps = list.Map(s.Steps, func(s Step) Step { return s.expand(f) })
	s.Until = expandUntil(s.Until, f)
	return s
}

func (s Hold) expand(f func(string) string) Step {
	return Hold{list.Map(s.Inputs, f), s.For, expandUntil(s.Until, f)}
}

func expandUntil(outcome *Expect, f func(string) string) *Expect {
	if outcome == nil {
		return nil
	}
	return new(outcome.expand(f).(Expect))
}

func (s Expect) expand(f func(string) string) Step {
	s.Locator, s.URL = s.Locator.expand(f), f(s.URL)
	s.Scene, s.Stat, s.Sound = f(s.Scene), f(s.Stat), f(s.Sound)
	if s.Value != nil {
		s.Value = new(f(*s.Value))
	}
	return s
}

func (s ExpectRequests) expand(f func(string) string) Step {
	s.URL, s.Method, s.Contains = f(s.URL), f(s.Method), f(s.Contains)
	s.Query, s.Header, s.JSON = mapValues(s.Query, f), mapValues(s.Header, f), mapValues(s.JSON, f)
	return s
}
