package screen

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/internal/match"
)

// pieces returns the text on the screen, without what the steps typed into fields.
// Those are our own words, and not the game's.
func (s *Screen) pieces() []string {
	pieces := slices.Clone(s.Text)
	for _, e := range s.Page.Elements {
		if i := slices.Index(pieces, e.Value); i >= 0 && e.Type != "" && slices.Contains(s.typed, e.Value) {
			pieces = slices.Delete(pieces, i, i+1)
		}
	}
	return pieces
}

func (s *Screen) elementTexts() []string {
	return list.Map(s.Page.Elements, func(e adapter.Element) string { return e.Text })
}

// otherTexts returns the whole text of each element, and of each dialog since the last input.
func (s *Screen) otherTexts() []string { return append(s.elementTexts(), s.dialogs...) }

// textFit says how closely anything on the screen matches the locator's text.
func (s *Screen) textFit(l find.Locator) match.Fit {
	best := match.Screen(s.pieces(), l.Text)
	for _, text := range s.otherTexts() {
		best = max(best, match.Text(text, l.Text))
	}
	return best
}

func (s *Screen) shows(l find.Locator) bool {
	fit := s.textFit(l)
	return fit == match.Whole || fit > match.None && !l.Exact
}

// lookalike returns text that the locator's writer may have meant, although it does
// not match. It returns "" if there is none.
func (s *Screen) lookalike(l find.Locator) string {
	if l.Exact {
		return ""
	}
	// The adapter joins the digits that touch on a canvas, so only those that have
	// an element each can still be one number.
	if strings.ContainsFunc(l.Text, unicode.IsDigit) {
		return match.Lookalike(s.elementTexts(), l.Text)
	}
	return match.Lookalike(s.pieces(), l.Text)
}

const unreadCanvas = "No text could be read on the page's canvas, so any words there were not checked: use a look for those"

// hasUnreadCanvas reports whether the page has a canvas, while all its readable
// text belongs to elements.
func (s *Screen) hasUnreadCanvas() bool {
	inElements := match.Normal(strings.Join(s.otherTexts(), " "))
	return s.hasCanvas() && !slices.ContainsFunc(s.pieces(), func(piece string) bool { return !strings.Contains(inElements, match.Normal(piece)) })
}

func (s *Screen) hasCanvas() bool {
	return slices.ContainsFunc(s.Page.Elements, func(e adapter.Element) bool { return e.Tag == "canvas" })
}

// readsText reports whether there is any text besides the captions of controls.
func (s *Screen) readsText() bool {
	return slices.ContainsFunc(s.Text, func(piece string) bool {
		return !slices.ContainsFunc(s.Page.Elements, func(e adapter.Element) bool { return e.Interactive && strings.Contains(e.Text, piece) })
	})
}

func (s *Screen) screenText() string {
	if len(s.Text) == 0 {
		return "nothing"
	}
	return fmt.Sprintf("%q", plain.Clip(plain.Line(strings.Join(s.Text, " | ")), 400))
}

// OnlyOnCanvas reports whether the text is drawn on a canvas, and is in no element.
func (s *Screen) OnlyOnCanvas(text string) bool {
	l := find.Locator{Text: text}
	return s.hasCanvas() && s.shows(l) && len(l.All(s.Page.Elements, match.Part)) == 0
}

// Controls says which elements could have been named.
func (s *Screen) Controls() string {
	named := list.Filter(s.Page.Elements, func(e adapter.Element) bool { return e.Interactive || e.TestID != "" })
	if len(named) == 0 {
		return "The page had no controls and no test ids"
	}
	return "On the page: " + plain.Some(list.Map(named, find.Describe), 20)
}
