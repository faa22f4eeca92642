package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/internal/match"
)

const (
	cannotRead = "this game does not let its text or elements be read: use a look"
	tooCrowded = "the page has more text or elements than can be read, so this may be among the rest. Use a look"
)

func (s Expect) run(ctx context.Context, r *runner) error {
	if !r.caps.Senses.Has(s.sense()) {
		return testFailure(cannotRead)
	}
	if s.Describe != "" {
		_, err := r.locate(ctx, s.withoutText(), toSee)
		if err != nil {
			return err
		}
	}
	limit := cmp.Or(s.Within, r.opts.Timeout)
	if s.State == Absent && s.Within > 0 && r.holds(s) {
		r.notef("Expecting %s held at once, so it did not watch for %v. To see that it stays away, wait first.", s.wanted(), s.Within)
	}
	ok, err := r.awaitFully(ctx, limit, func() bool { return r.holds(s) })
	if err != nil {
		return err
	}
	if !ok {
		return r.unmet(s, fmt.Sprintf("after %v", limit))
	}
	return r.met(s)
}

// met takes in an expectation that holds. It still fails if it could not have
// done otherwise.
func (r *runner) met(s Expect) error {
	if why := r.cannotFail(s); why != "" {
		return testFailure("%s", why)
	}
	r.noteLooseMatch(s)
	if s.Describe != "" || r.beforeInputs == nil {
		return nil
	}
	before := *r
	before.screen = *r.beforeInputs
	if !before.holds(s) {
		// The inputs had the expected effect, so any guesses among them were right.
		r.guess, r.beforeInputs = "", nil
	} else if s.State != Absent {
		r.notef("Already true before the last inputs, and so no sign of their effect: %s.", s.wanted())
	}
	return nil
}

// cannotFail says why an expectation that holds shows nothing, if it does not.
func (r *runner) cannotFail(s Expect) string {
	switch {
	case r.strict && s.Locator == Locator{} && strings.Trim(s.URL, "/*") == "":
		return fmt.Sprintf("every URL holds %s, so this cannot fail. Give more of the URL, or expect something that only that page shows", quote(s.URL))
	case s.State != Absent && r.elements.Full && !s.anywhere() && len(r.partlyMatched(s)) > 0:
		return "it matched only part of a name, on a page that has had more elements than are remembered. Write the name in full"
	case s.State != Absent:
		return ""
	case !s.anywhere() && r.lookalikeIn(s) != "":
		return fmt.Sprintf("the element has %s, which may be what is meant. Write it as the screen does, or set exact", quote(r.lookalikeIn(s)))
	case s.anywhere() && r.hasCanvas() && !r.legible:
		return "the page has a canvas and has shown no text that can be read, so the words may be drawn as pictures. Use a look"
	case r.strict && !r.shown:
		return "the game has shown no text and no element so far, so anything at all would be absent. Expect something that is there first"
	case r.mayMiss(s):
		return tooCrowded
	}
	return ""
}

// noteLooseMatch tells the reader if an expectation that holds may not have
// matched what its writer had in mind.
func (r *runner) noteLooseMatch(s Expect) {
	hooks := s.withoutText()
	switch {
	case s.Locator == Locator{}:
	case s.State == Absent && s.anywhere():
		if !s.Exact && match.StartsWord(strings.Join(r.pieces(), " "), s.Text) {
			r.notef("%s is absent as a whole word, but a longer word on the screen starts with it.", quote(s.Text))
		}
		if r.hasUnreadCanvas() {
			r.notef("%s.", unreadCanvas)
		}
	case s.State == Absent:
		if hooks != (Locator{Exact: s.Exact}) && !r.seen(hooks) {
			r.notef("No element ever matched %s, so see that it is spelt right.", hooks)
		}
	case s.anywhere():
		if r.textFit(s.Locator) == match.Part {
			pieces := r.pieces()
			if match.Screen(pieces, s.Text) == match.None {
				pieces = r.otherTexts()
			}
			r.notef("%s matched part of %s.", quote(s.Text), quote(match.Found(pieces, s.Text)))
		}
	case s.Describe == "":
		if partly := r.partlyMatched(s); len(partly) > 0 {
			r.notef("%s matched part of %s.", s.Locator, describeState(partly[0]))
		}
	}
}

// partlyMatched returns the elements that meet s, if none of them does so with its
// whole name and text.
func (r *runner) partlyMatched(s Expect) []adapter.Element {
	found := r.meeting(s)
	whole := s.finder().All(found, match.Decorated)
	if s.Locator == (Locator{}) || slices.ContainsFunc(whole, func(e adapter.Element) bool { return s.says(e, match.Decorated) }) {
		return nil
	}
	return found
}

// mayMiss reports whether what s is about may be in the part of the page that was not read.
func (r *runner) mayMiss(s Expect) bool {
	if s.anywhere() {
		return r.truncated.Has(adapter.SenseText)
	}
	return s.Locator != Locator{} && r.truncated.Has(adapter.SensePage)
}

// anywhere reports whether s is about text anywhere on the screen, and not about an element.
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
	case s.anywhere() && s.State == Absent:
		return !r.shows(s.Locator) && r.lookalike(s.Locator) == ""
	case s.anywhere():
		return r.shows(s.Locator)
	}
	return (len(r.meeting(s)) > 0) != (s.State == Absent)
}

// meeting returns the elements that have the name, text, value and state that s asks for.
func (r *runner) meeting(s Expect) []adapter.Element {
	return find.Filter(r.subjects(s), func(e adapter.Element) bool {
		return s.says(e, match.Part) &&
			(s.Value == nil || match.Equal(e.Value, *s.Value)) &&
			(s.State <= Absent || e.Disabled == (s.State == Disabled))
	})
}

// says reports whether the element has the expected name and text, at least that closely.
func (s Expect) says(e adapter.Element, least match.Fit) bool {
	return (s.Text == "" || s.finder().Fit(find.Text(e), s.Text) >= least) &&
		(s.Name == "" || s.finder().Fit(find.Name(e), s.Name) >= least)
}

// subjects returns the elements that s is about, whatever their text.
func (r *runner) subjects(s Expect) []adapter.Element {
	l := s.withoutText()
	if s.Describe != "" {
		return r.candidates(l, toSee)
	}
	if l == (Locator{Exact: s.Exact}) {
		l = s.Locator
	}
	// Once "Spin" has been seen, "Auto spin" no longer passes for it.
	if r.seen(l) {
		return l.finder().All(r.page.Elements, match.Decorated)
	}
	return l.finder().All(r.page.Elements, match.Part)
}

// seen reports whether the locator has matched an element at any time in the run.
func (r *runner) seen(l Locator) bool { return r.elements.Seen(l.finder()) }

// unmet explains an expectation that does not hold.
func (r *runner) unmet(s Expect, when string) *failure {
	switch {
	case !r.caps.Senses.Has(s.sense()):
		return testFailure(cannotRead)
	case s.URL != "" && !matchesURL(s.URL, r.page.URL):
		return r.blameExpectation("%s, the page was at %s", when, quote(r.page.URL))
	case s.anywhere() && !r.shows(s.Locator) && r.lookalike(s.Locator) != "":
		return testFailure("%s, the screen did not have %s, but it had %s, which may be what is meant. Write it as the screen does, or set exact",
			when, quote(s.Text), quote(r.lookalike(s.Locator)))
	case s.State == Absent:
		return r.blameExpectation("%s, it was still there. The screen read: %s", when, r.screenText())
	case s.Text != "" && !s.Exact && !r.shows(s.Locator) && match.StartsWord(strings.Join(r.text, " "), s.Text):
		return testFailure("%s, %s was only the start of a longer word. Write the word in full. The screen read: %s", when, quote(s.Text), r.screenText())
	case s.anywhere():
		return r.missingText(s, when)
	}
	return r.missingElement(s, when)
}

func (r *runner) missingText(s Expect, when string) *failure {
	switch {
	case r.mayMiss(s):
		return r.blameAction("%s, it was not found, but %s", when, tooCrowded)
	case r.hasCanvas() && !r.readsText():
		return r.blameAction("%s, the page had a canvas and no text that can be read, so the words may be drawn as pictures. Use a look", when)
	}
	if len(r.text) == 0 && slices.ContainsFunc(r.page.Elements, func(e adapter.Element) bool { return e.Tag == "img" }) {
		return r.blameAction("%s, the page had pictures and no text that can be read, so the words may be in a picture. Use a look", when)
	}
	f := r.blameExpectation("%s, %s was not on the screen, which read: %s", when, quote(s.Text), r.screenText())
	if r.hasUnreadCanvas() {
		f.text += ". " + unreadCanvas
	}
	return f
}

func (r *runner) missingElement(s Expect, when string) *failure {
	subjects, hooks := r.subjects(s), s.withoutText()
	switch {
	case len(subjects) > 0:
		return r.blameExpectation("%s, there was only %s", when, some(each(subjects, describeState), 5))
	case r.mayMiss(s):
		return r.blameAction("%s, it was not found, but %s", when, tooCrowded)
	case (s.State != Visible || s.Value != nil) && !r.seen(hooks) && hooks != Locator{Exact: s.Exact}:
		return r.blameAction("%s, no element had ever matched %s. %s", when, s.Locator, r.onPage())
	case s.Text != "" && r.shows(s.Locator) && !r.seen(hooks):
		return r.blameAction("%s, %s was on the screen, but no element ever matched %s. %s", when, quote(s.Text), hooks, r.onPage())
	}
	return r.blameExpectation("%s, no visible element matched %s. %s", when, s.Locator, r.onPage())
}

func describeState(e adapter.Element) string {
	s := "the " + describe(e)
	if e.Disabled {
		s += ", disabled"
	}
	if text := find.Text(e); text != find.Name(e) {
		s += ", showing " + quote(text)
	}
	return s
}
