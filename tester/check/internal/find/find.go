// Package find picks out the elements of a page that a locator names. It only
// reads pages: waiting for an element, and using it, are the caller's job.
//
// A hook is something stable that names an element: its role and name, its
// label or its test id.
package find

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/internal/match"
)

// scorer says how closely an element fits one part of a locator.
type scorer func(adapter.Element) match.Fit

// Fit compares two texts, and accepts only a whole match if the locator is exact.
func (l Locator) Fit(have, want string) match.Fit {
	fit := match.Text(have, want)
	return fitIf(!l.Exact || fit == match.Whole, fit)
}

func fitIf(ok bool, fit match.Fit) match.Fit {
	if ok {
		return fit
	}
	return match.None
}

// hooks returns a scorer for each part of the locator besides its text, in the
// order in which they are tried.
func (l Locator) hooks() []scorer {
	var hooks []scorer
	add := func(want string, hook scorer) {
		if want != "" {
			hooks = append(hooks, hook)
		}
	}
	add(l.Name, func(e adapter.Element) match.Fit { return fitIf(l.hasRole(e), l.Fit(Name(e), l.Name)) })
	add(l.Label, func(e adapter.Element) match.Fit { return l.Fit(label(e), l.Label) })
	add(l.TestID, func(e adapter.Element) match.Fit { return fitIf(match.Equal(e.TestID, l.TestID), match.Whole) })
	add(l.Placeholder, func(e adapter.Element) match.Fit { return l.Fit(e.Placeholder, l.Placeholder) })
	return hooks
}

func (l Locator) hasRole(e adapter.Element) bool {
	return strings.EqualFold(e.Role, match.Unquote(l.Role)) || l.Role == "" && e.Role != ""
}

// All returns the elements that fit the locator best, provided that they fit at
// least as closely as least.
func (l Locator) All(elements []adapter.Element, least match.Fit) []adapter.Element {
	if l.Role != "" && l.Name == "" {
		elements = list.Filter(elements, l.hasRole)
	}
	hooks := l.hooks()
	byText := func(e adapter.Element) match.Fit { return l.Fit(Text(e), l.Text) }
	switch {
	case len(hooks) > 0 && l.Text != "":
		elements = list.Filter(elements, func(e adapter.Element) bool { return byText(e) > match.None })
	case l.Text != "":
		return best(elements, byText, least)
	case len(hooks) == 0 && l.Role != "":
		return elements
	}
	var found []adapter.Element
	for _, hook := range hooks {
		if narrowed := best(elements, hook, least); len(narrowed) > 0 {
			found, elements = narrowed, narrowed
		}
	}
	if l.Text != "" {
		return best(found, byText, match.Part)
	}
	return found
}

func best(elements []adapter.Element, score scorer, least match.Fit) []adapter.Element {
	var found []adapter.Element
	for _, e := range elements {
		if fit := score(e); fit > least {
			found, least = []adapter.Element{e}, fit
		} else if fit == least {
			found = append(found, e)
		}
	}
	return found
}

// Targets is [Locator.All] for an input. The text stands in for hooks that match
// nothing, and matches that nobody would mean are dropped: a box around the
// control, a twin behind a dialog, or a caption with the control's words.
func (l Locator) Targets(page adapter.Page, among []adapter.Element, least match.Fit) []adapter.Element {
	found := l.All(among, least)
	hooks := l
	hooks.Text = ""
	if len(found) == 0 && l.Text != "" && len(hooks.All(among, match.Part)) == 0 {
		found = Locator{Role: l.Role, Text: l.Text, Exact: l.Exact}.All(among, least)
	}
	if len(found) < 2 {
		return found
	}
	byRef := make(map[string]adapter.Element, len(page.Elements))
	for _, e := range page.Elements {
		byRef[e.Ref] = e
	}
	delete(byRef, "")
	holdsMatch := map[string]bool{}
	for _, e := range found {
		for parent, ok := byRef[e.Parent]; ok && !holdsMatch[parent.Ref]; parent, ok = byRef[parent.Parent] {
			holdsMatch[parent.Ref] = true
		}
	}
	found = list.Prefer(found, func(e adapter.Element) bool { return !holdsMatch[e.Ref] })
	found = list.Prefer(found, func(e adapter.Element) bool { return e.Cover == "" })
	return list.Prefer(found, func(e adapter.Element) bool { return e.Interactive || byRef[e.Parent].Interactive })
}

// Name is the element's accessible name, or else its text.
func Name(e adapter.Element) string { return cmp.Or(e.Name, e.Text) }

// label also takes a button's caption for its label, as people do.
func label(e adapter.Element) string {
	if e.Label == "" && e.Interactive && e.Placeholder == "" {
		return e.Name
	}
	return e.Label
}

// Text is what a player reads in the element, which for most fields is the value.
func Text(e adapter.Element) string {
	if slices.Contains([]string{"", "password", "checkbox", "radio"}, e.Type) {
		return e.Text
	}
	return e.Value
}

// Describe names an element for a person, with the hooks that it has.
func Describe(e adapter.Element) string {
	s := cmp.Or(e.Role, e.Tag)
	switch {
	case e.Type != "" && label(e) == "":
		s = "unlabelled " + s
		if e.Placeholder != "" {
			s += " with the placeholder " + plain.Quote(e.Placeholder)
		} else if e.Field != "" {
			s += " sent as " + plain.Quote(e.Field)
		}
	case Name(e) != "":
		s += " " + plain.Quote(Name(e))
	}
	if e.TestID != "" {
		s += fmt.Sprintf(" (testid %s)", plain.Quote(e.TestID))
	}
	return s
}

// DescribeState is [Describe] with what the element shows, and whether it is disabled.
func DescribeState(e adapter.Element) string {
	s := "the " + Describe(e)
	if e.Disabled {
		s += ", disabled"
	}
	if text := Text(e); text != Name(e) {
		s += ", showing " + plain.Quote(text)
	}
	return s
}
