package screen

import (
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/check/internal/request"
	"github.com/playwitness/playwitness/tester/internal/match"
)

// State has the same values as check.ElementState.
type State int

// The states of an element.
const (
	Visible State = iota
	Absent
	Enabled
	Disabled
)

// Shown wants text, an element or a URL. check.Expect documents its fields.
type Shown struct {
	find.Locator
	State State
	Value *string
	URL   string
	// InSetup is set if it only has to get the game somewhere. It is then no mistake
	// if it holds of any page, even an empty one.
	InSetup bool
}

// String implements [Want].
func (w Shown) String() string {
	var parts []string
	if w.anywhere() {
		parts = append(parts, "the text "+plain.Quote(w.Text))
	} else if w.Locator != (find.Locator{}) {
		parts = append(parts, w.Locator.String())
	}
	if w.State != Visible {
		parts = append(parts, "to be "+map[State]string{Absent: "absent", Enabled: "enabled", Disabled: "disabled"}[w.State])
	}
	if w.Value != nil {
		parts = append(parts, "with the value "+plain.Quote(*w.Value))
	}
	if w.URL != "" {
		parts = append(parts, "at a URL with "+plain.Quote(w.URL))
	}
	return strings.Join(parts, " ")
}

// Senses implements [Want].
func (w Shown) Senses() adapter.Sense {
	if w.anywhere() && w.URL == "" {
		return adapter.SenseText
	}
	return adapter.SensePage
}

// anywhere reports whether w is about text anywhere on the screen, and not about an element.
func (w Shown) anywhere() bool {
	return w.Text != "" && w.Locator == find.Locator{Text: w.Text, Exact: w.Exact} && w.State <= Absent && w.Value == nil
}

// Holds implements [Want].
func (w Shown) Holds(s *Screen) bool {
	switch {
	case w.URL != "" && !request.MatchesURL(w.URL, s.Page.URL):
		return false
	case w.Locator == find.Locator{}:
		return true
	case w.anywhere() && w.State == Absent:
		return !s.shows(w.Locator) && s.lookalike(w.Locator) == ""
	case w.anywhere():
		return s.shows(w.Locator)
	}
	return (len(w.meeting(s)) > 0) != (w.State == Absent)
}

// meeting returns the elements that have the name, text, value and state that w asks for.
func (w Shown) meeting(s *Screen) []adapter.Element {
	return list.Filter(w.subjects(s), func(e adapter.Element) bool {
		return w.says(e, match.Part) &&
			(w.Value == nil || match.Equal(e.Value, *w.Value)) &&
			(w.State <= Absent || e.Disabled == (w.State == Disabled))
	})
}

// says reports whether the element has the expected name and text, at least that closely.
func (w Shown) says(e adapter.Element, least match.Fit) bool {
	return (w.Text == "" || w.Fit(find.Text(e), w.Text) >= least) &&
		(w.Name == "" || w.Fit(find.Name(e), w.Name) >= least)
}

// subjects returns the elements that w is about, whatever their text.
func (w Shown) subjects(s *Screen) []adapter.Element {
	l := w.WithoutText()
	if w.Describe != "" {
		return s.Candidates(l, ToSee)
	}
	if l == (find.Locator{Exact: w.Exact}) {
		l = w.Locator
	}
	// Once "Spin" has been seen, "Auto spin" no longer passes for it.
	if s.seen(l) {
		return l.All(s.Page.Elements, match.Decorated)
	}
	return l.All(s.Page.Elements, match.Part)
}

// seen reports whether the locator has matched an element at any time in the run.
func (s *Screen) seen(l find.Locator) bool { return s.Elements.Seen(l) }

// partlyMatched returns the elements that meet w, if none of them does so with its
// whole name and text.
func (w Shown) partlyMatched(s *Screen) []adapter.Element {
	found := w.meeting(s)
	whole := w.All(found, match.Decorated)
	if w.Locator == (find.Locator{}) || slices.ContainsFunc(whole, func(e adapter.Element) bool { return w.says(e, match.Decorated) }) {
		return nil
	}
	return found
}

// mayMiss reports whether what w is about may be in the part of the page that was not read.
func (w Shown) mayMiss(s *Screen) bool {
	if w.anywhere() {
		return s.truncated.Has(adapter.SenseText)
	}
	return w.Locator != find.Locator{} && s.truncated.Has(adapter.SensePage)
}

// lookalikeIn is lookalike for the text of the elements that w is about.
func (w Shown) lookalikeIn(s *Screen) string {
	if w.Exact || w.Text == "" {
		return ""
	}
	return match.Lookalike(list.Map(w.subjects(s), find.Text), w.Text)
}
