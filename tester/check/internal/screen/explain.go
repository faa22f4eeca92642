package screen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/check/internal/request"
	"github.com/playwitness/playwitness/tester/internal/match"
)

const tooCrowded = "the page has more text or elements than can be read, so this may be among the rest. Use a look"

// Unreadable implements [Want].
func (Shown) Unreadable() string {
	return "this game does not let its text or elements be read: use a look"
}

// CannotFail implements [Want].
func (w Shown) CannotFail(s *Screen) string {
	switch {
	case !w.InSetup && w.Locator == find.Locator{} && strings.Trim(w.URL, "/*") == "":
		return fmt.Sprintf("every URL holds %s, so this cannot fail. Give more of the URL, or expect something that only that page shows", plain.Quote(w.URL))
	case w.State != Absent && s.Elements.Full && !w.anywhere() && len(w.partlyMatched(s)) > 0:
		return "it matched only part of a name, on a page that has had more elements than are remembered. Write the name in full"
	case w.State != Absent:
		return ""
	case !w.anywhere() && w.lookalikeIn(s) != "":
		return fmt.Sprintf("the element has %s, which may be what is meant. Write it as the screen does, or set exact", plain.Quote(w.lookalikeIn(s)))
	case w.anywhere() && s.hasCanvas() && !s.legible:
		return "the page has a canvas and has shown no text that can be read, so the words may be drawn as pictures. Use a look"
	case !w.InSetup && !s.shown:
		return "the game has shown no text and no element so far, so anything at all would be absent. Expect something that is there first"
	case w.mayMiss(s):
		return tooCrowded
	}
	return ""
}

// Caveats implements [Want].
func (w Shown) Caveats(s *Screen, note func(format string, args ...any)) {
	hooks := w.WithoutText()
	switch {
	case w.Locator == find.Locator{}:
	case w.State == Absent && w.anywhere():
		if !w.Exact && match.StartsWord(strings.Join(s.pieces(), " "), w.Text) {
			note("%s is absent as a whole word, but a longer word on the screen starts with it.", plain.Quote(w.Text))
		}
		if s.hasUnreadCanvas() {
			note("%s.", unreadCanvas)
		}
	case w.State == Absent:
		if hooks != (find.Locator{Exact: w.Exact}) && !s.seen(hooks) {
			note("No element ever matched %s, so see that it is spelt right.", hooks)
		}
	case w.anywhere():
		if s.textFit(w.Locator) == match.Part {
			pieces := s.pieces()
			if match.Screen(pieces, w.Text) == match.None {
				pieces = s.otherTexts()
			}
			note("%s matched part of %s.", plain.Quote(w.Text), plain.Quote(match.Found(pieces, w.Text)))
		}
	case w.Describe == "":
		if partly := w.partlyMatched(s); len(partly) > 0 {
			note("%s matched part of %s.", w.Locator, find.DescribeState(partly[0]))
		}
	}
}

// Unmet implements [Want].
func (w Shown) Unmet(s *Screen, d *blame.Doubts, when string) *blame.Failure {
	switch {
	case w.URL != "" && !request.MatchesURL(w.URL, s.Page.URL):
		return d.Expectation("%s, the page was at %s", when, plain.Quote(s.Page.URL))
	case w.anywhere() && !s.shows(w.Locator) && s.lookalike(w.Locator) != "":
		return blame.Test("%s, the screen did not have %s, but it had %s, which may be what is meant. Write it as the screen does, or set exact",
			when, plain.Quote(w.Text), plain.Quote(s.lookalike(w.Locator)))
	case w.State == Absent:
		return d.Expectation("%s, it was still there. The screen read: %s", when, s.screenText())
	case w.Text != "" && !w.Exact && !s.shows(w.Locator) && match.StartsWord(strings.Join(s.Text, " "), w.Text):
		return blame.Test("%s, %s was only the start of a longer word. Write the word in full. The screen read: %s", when, plain.Quote(w.Text), s.screenText())
	case w.anywhere():
		return w.missingText(s, d, when)
	}
	return w.missingElement(s, d, when)
}

func (w Shown) missingText(s *Screen, d *blame.Doubts, when string) *blame.Failure {
	switch {
	case w.mayMiss(s):
		return d.Action("%s, it was not found, but %s", when, tooCrowded)
	case s.hasCanvas() && !s.readsText():
		return d.Action("%s, the page had a canvas and no text that can be read, so the words may be drawn as pictures. Use a look", when)
	}
	if len(s.Text) == 0 && slices.ContainsFunc(s.Page.Elements, func(e adapter.Element) bool { return e.Tag == "img" }) {
		return d.Action("%s, the page had pictures and no text that can be read, so the words may be in a picture. Use a look", when)
	}
	f := d.Expectation("%s, %s was not on the screen, which read: %s", when, plain.Quote(w.Text), s.screenText())
	if s.hasUnreadCanvas() {
		f.Text += ". " + unreadCanvas
	}
	return f
}

func (w Shown) missingElement(s *Screen, d *blame.Doubts, when string) *blame.Failure {
	subjects, hooks := w.subjects(s), w.WithoutText()
	switch {
	case len(subjects) > 0:
		return d.Expectation("%s, there was only %s", when, plain.Some(list.Map(subjects, find.DescribeState), 5))
	case w.mayMiss(s):
		return d.Action("%s, it was not found, but %s", when, tooCrowded)
	case (w.State != Visible || w.Value != nil) && !s.seen(hooks) && hooks != find.Locator{Exact: w.Exact}:
		return d.Action("%s, no element had ever matched %s. %s", when, w.Locator, s.Controls())
	case w.Text != "" && s.shows(w.Locator) && !s.seen(hooks):
		return d.Action("%s, %s was on the screen, but no element ever matched %s. %s", when, plain.Quote(w.Text), hooks, s.Controls())
	}
	return d.Expectation("%s, no visible element matched %s. %s", when, w.Locator, s.Controls())
}
