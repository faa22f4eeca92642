package check

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/internal/match"
)

// pieces returns the text on the screen, without what the steps typed into fields.
// Those are our own words, and not the game's.
func (r *runner) pieces() []string {
	pieces := slices.Clone(r.text)
	for _, e := range r.page.Elements {
		if i := slices.Index(pieces, e.Value); i >= 0 && e.Type != "" && slices.Contains(r.typed, e.Value) {
			pieces = slices.Delete(pieces, i, i+1)
		}
	}
	return pieces
}

func (r *runner) elementTexts() []string {
	return each(r.page.Elements, func(e adapter.Element) string { return e.Text })
}

// otherTexts returns the whole text of each element, and of each dialog since the last input.
func (r *runner) otherTexts() []string { return append(r.elementTexts(), r.dialogs...) }

// textFit says how closely anything on the screen matches the locator's text.
func (r *runner) textFit(l Locator) match.Fit {
	best := match.Screen(r.pieces(), l.Text)
	for _, text := range r.otherTexts() {
		best = max(best, match.Text(text, l.Text))
	}
	return best
}

func (r *runner) shows(l Locator) bool {
	fit := r.textFit(l)
	return fit == match.Whole || fit > match.None && !l.Exact
}

// lookalike returns text that the locator's writer may have meant, although it does
// not match. It returns "" if there is none.
func (r *runner) lookalike(l Locator) string {
	if l.Exact {
		return ""
	}
	// The adapter joins the digits that touch on a canvas, so only those that have
	// an element each can still be one number.
	if strings.ContainsFunc(l.Text, unicode.IsDigit) {
		return match.Lookalike(r.elementTexts(), l.Text)
	}
	return match.Lookalike(r.pieces(), l.Text)
}

// lookalikeIn is lookalike for the text of the elements that s is about.
func (r *runner) lookalikeIn(s Expect) string {
	if s.Exact || s.Text == "" {
		return ""
	}
	return match.Lookalike(each(r.subjects(s), find.Text), s.Text)
}

const unreadCanvas = "No text could be read on the page's canvas, so any words there were not checked: use a look for those"

// hasUnreadCanvas reports whether the page has a canvas, while all its readable
// text belongs to elements.
func (r *runner) hasUnreadCanvas() bool {
	inElements := match.Normal(strings.Join(r.otherTexts(), " "))
	return r.hasCanvas() && !slices.ContainsFunc(r.pieces(), func(piece string) bool { return !strings.Contains(inElements, match.Normal(piece)) })
}

func (r *runner) hasCanvas() bool {
	return slices.ContainsFunc(r.page.Elements, func(e adapter.Element) bool { return e.Tag == "canvas" })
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

func quote(s string) string { return find.Quote(s) }

func describe(e adapter.Element) string { return find.Describe(e) }
