package screen

import (
	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/internal/match"
)

// Purpose is what an element is wanted for.
type Purpose int

// The purposes.
const (
	ToClick Purpose = iota
	ToFill
	ToSee
)

// Adopt takes a locator to mean the element from now on, although it matches only
// part of its name, or a model picked it.
func (s *Screen) Adopt(l find.Locator, e adapter.Element) {
	if s.adopted == nil {
		s.adopted = map[find.Locator]adapter.Element{}
	}
	s.adopted[l] = e
}

// Candidates returns the elements that the locator names now.
func (s *Screen) Candidates(l find.Locator, use Purpose) []adapter.Element {
	found := s.Narrow(l, use, match.Decorated)
	if was, ok := s.adopted[l]; ok && len(found) != 1 {
		if e, ok := s.Again(was); ok {
			return []adapter.Element{e}
		}
	}
	return found
}

// Narrow returns the elements that an input may be meant for, which fit the locator
// at least as closely as least.
func (s *Screen) Narrow(l find.Locator, use Purpose, least match.Fit) []adapter.Element {
	if use == ToFill && l.Label == "" {
		l.Label, l.Text = l.Text, ""
	}
	return l.Targets(s.Page, s.Usable(use), least)
}

// Usable returns the elements that can serve the Purpose.
func (s *Screen) Usable(use Purpose) []adapter.Element {
	if use == ToFill {
		return list.Filter(s.Page.Elements, func(e adapter.Element) bool { return e.Type != "" })
	}
	return s.Page.Elements
}
