package check

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

func (s Expect) run(ctx context.Context, r *runner) error {
	if !r.caps.Senses.Has(s.sense()) {
		return testFailure("this game does not let its text or elements be read: use a look")
	}
	if s.Describe != "" {
		if _, err := r.locate(ctx, s.withoutText(), toSee); err != nil {
			return err
		}
	}
	limit := cmp.Or(s.Within, r.opts.Timeout)
	ok, err := r.awaitFully(ctx, limit, func() bool { return r.holds(s) })
	if err != nil {
		return err
	}
	if !ok {
		return r.unmet(s, fmt.Sprintf("after %v", limit))
	}
	return r.met(s)
}

// met takes in an expectation that holds. It fails if that is only because
// something was not found, on a page where it may have gone unread.
func (r *runner) met(s Expect) error {
	switch {
	case s.State != Absent:
	case s.anywhere() && r.hasCanvas() && !r.legible:
		return testFailure("the page has a canvas and has shown no text that can be read, so the words may be drawn as pictures. Use a look")
	case r.mayMiss(s):
		return testFailure(tooCrowded)
	case s.TestID != "" && !r.hooks.seen(Locator{TestID: s.TestID}):
		r.notef("No element ever had the test id %s, so see that it is spelt right.", quote(s.TestID))
	}
	// What the inputs brought about has borne out the guesses that led to it.
	then := *r
	then.screen, then.sinceInput = r.beforeInputs, len(r.incidents)
	if s.Describe == "" && (!r.unproven || !then.holds(s)) {
		r.guess, r.unproven = "", false
	}
	return nil
}

const tooCrowded = "the page has more text or elements than can be read, so this may be among the rest. Use a look"

// mayMiss reports whether what s is about may be among what was not read.
func (r *runner) mayMiss(s Expect) bool {
	if s.anywhere() {
		return r.truncated.Has(adapter.SenseText)
	}
	return s.Locator != Locator{} && r.truncated.Has(adapter.SensePage)
}

// anywhere reports whether s is about text on the screen, not in an element.
func (s Expect) anywhere() bool {
	return s.Text != "" && s.Locator == Locator{Text: s.Text, Exact: s.Exact} && s.State <= Absent && s.Value == nil
}

func (s Expect) sense() adapter.Sense {
	if s.anywhere() && s.URL == "" {
		return adapter.SenseText
	}
	return adapter.SensePage
}

func (s Expect) wanted() string {
	var parts []string
	if s.anywhere() {
		parts = append(parts, "the text "+quote(s.Text))
	} else if s.Locator != (Locator{}) {
		parts = append(parts, s.Locator.String())
	}
	if s.State != Visible {
		parts = append(parts, "to be "+map[ElementState]string{Absent: "absent", Enabled: "enabled", Disabled: "disabled"}[s.State])
	}
	if s.Value != nil {
		parts = append(parts, "with the value "+quote(*s.Value))
	}
	if s.URL != "" {
		parts = append(parts, "at a URL with "+quote(s.URL))
	}
	return strings.Join(parts, " ")
}

func (r *runner) holds(s Expect) bool {
	switch {
	case !r.caps.Senses.Has(s.sense()), s.URL != "" && !matchesURL(s.URL, r.page.URL):
		return false
	case s.Locator == Locator{}:
		return true
	case s.anywhere():
		return r.shows(s.Locator) != (s.State == Absent)
	}
	found := filter(r.subjects(s), func(e adapter.Element) bool {
		return (s.Text == "" || s.fit(textOf(e), s.Text) > fitNone) &&
			(s.Name == "" || s.fit(nameOf(e), s.Name) > fitNone) &&
			(s.Value == nil || e.Value == *s.Value) &&
			(s.State <= Absent || e.Disabled == (s.State == Disabled))
	})
	return (len(found) > 0) != (s.State == Absent)
}

// subjects returns the elements that s is about, whatever they say.
func (r *runner) subjects(s Expect) []adapter.Element {
	l := s.withoutText()
	if s.Describe != "" {
		return r.candidates(l, toSee)
	}
	if l == (Locator{Exact: s.Exact}) {
		l = s.Locator
	}
	// Once "Spin" has been seen, "Auto spin" does not stand in for it.
	if r.hooks.seen(l) {
		return l.match(r.page.Elements, fitDecorated)
	}
	return l.match(r.page.Elements, fitPart)
}

// shows reports whether the text is on the screen, or in a dialog that the
// last input raised. It may run across neighbouring pieces.
func (r *runner) shows(l Locator) bool {
	pieces := slices.Clone(r.text)
	// What we typed into a field is not the game saying it.
	for _, e := range r.page.Elements {
		if i := slices.Index(pieces, e.Value); i >= 0 && e.Type != "" && slices.Contains(r.typed, e.Value) {
			pieces = slices.Delete(pieces, i, i+1)
		}
	}
	pieces = append(pieces, strings.Join(pieces, " "))
	pieces = append(pieces, each(r.page.Elements, func(e adapter.Element) string { return e.Text })...)
	for _, in := range r.incidents[r.sinceInput:] {
		if in.Kind == adapter.IncidentDialog {
			pieces = append(pieces, in.Text)
		}
	}
	return slices.ContainsFunc(pieces, func(piece string) bool { return l.fit(piece, l.Text) > fitNone })
}

// unmet explains an expectation that does not hold.
func (r *runner) unmet(s Expect, when string) *failure {
	var subjects []adapter.Element
	if !s.anywhere() {
		subjects = r.subjects(s)
	}
	switch {
	case !r.caps.Senses.Has(s.sense()):
		return testFailure("this game does not let its text or elements be read: use a look")
	case s.URL != "" && !matchesURL(s.URL, r.page.URL):
		return r.blameExpectation("%s, the page was at %s", when, quote(r.page.URL))
	case s.State == Absent:
		return r.blameExpectation("%s, it was still there. The screen read: %s", when, r.screenText())
	case s.Text != "" && !s.Exact && !r.shows(s.Locator) && r.beginsWord(s.Text):
		return testFailure("%s, %s was only the start of a longer word. Write the word in full. The screen read: %s", when, quote(s.Text), r.screenText())
	case len(subjects) > 0:
		return r.blameExpectation("%s, there was only %s", when, some(each(subjects, describeState), 5))
	case r.mayMiss(s):
		return r.blameAction("%s, it was not found, but %s", when, tooCrowded)
	case s.anywhere() && r.hasCanvas() && !r.readsText():
		return r.blameAction("%s, the page had a canvas and no text that can be read, so the words may be drawn as pictures. Use a look", when)
	case s.anywhere():
		return r.blameExpectation("%s, %s was not on the screen, which read: %s", when, quote(s.Text), r.screenText())
	case (s.State != Visible || s.Value != nil) && !r.hooks.seen(s.withoutText()) && s.withoutText() != Locator{Exact: s.Exact}:
		return r.blameAction("%s, no element had ever matched %s. %s", when, s.Locator, r.onPage())
	case s.Text != "" && r.shows(s.Locator) && !r.hooks.seen(s.withoutText()):
		return r.blameAction("%s, %s was on the screen, but no element ever matched %s. %s", when, quote(s.Text), s.withoutText(), r.onPage())
	}
	return r.blameExpectation("%s, no visible element matched %s. %s", when, s.Locator, r.onPage())
}

// beginsWord reports whether the screen has the text with more letters after it.
func (r *runner) beginsWord(text string) bool {
	longer := regexp.MustCompile(`(?:^|\PL)` + regexp.QuoteMeta(normal(text)) + `\pL`)
	return longer.MatchString(normal(strings.Join(r.text, " ")))
}

// readsText reports whether there is any text besides the captions of controls.
func (r *runner) readsText() bool {
	return slices.ContainsFunc(r.text, func(piece string) bool {
		return !slices.ContainsFunc(r.page.Elements, func(e adapter.Element) bool { return e.Interactive && strings.Contains(e.Text, piece) })
	})
}

func (r *runner) screenText() string {
	if len(r.text) == 0 {
		return "nothing"
	}
	return fmt.Sprintf("%q", plain.Clip(plain.Line(strings.Join(r.text, " | ")), 400))
}

func describeState(e adapter.Element) string {
	s := "the " + describe(e)
	if e.Disabled {
		s += ", disabled"
	}
	if text := textOf(e); text != nameOf(e) {
		s += ", showing " + quote(text)
	}
	return s
}

func (ExpectCleanConsole) run(_ context.Context, r *runner) error {
	if lost := r.errorsOf(unreachable); len(lost) > 0 {
		r.notef("Not counted, since this machine could not reach the server: %s.", some(lost, 3))
	}
	if own := r.errorsOf(ownError); len(own) > 0 {
		return gameFailure("the game had %s", some(own, 5)).goOn()
	}
	if others := r.errorsOf(func(in adapter.Incident) bool { return !unreachable(in) }); len(others) > 0 {
		return testFailure("the page had %s. That comes from someone else's script or server, so the game may not be at fault. If it does not matter, add it to ignore",
			some(others, 5)).goOn()
	}
	return nil
}
