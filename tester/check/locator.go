package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/playwitness/playwitness/adapter"
)

// Locator names a visible element. Its hooks are tried in the order of the
// fields: a later one stands in for an earlier one that matches nothing, and
// narrows one that matches several elements. Letter case and spacing count
// only in a test id.
type Locator struct {
	// Role and Name are the accessible role and name.
	Role, Name  string
	Label       string
	TestID      string
	Placeholder string
	// Text is text that the element shows.
	Text string
	// Describe is the last resort: a model reads it and picks among the
	// elements that are there.
	Describe string

	// Exact stops a part of a name, a label or a text from matching.
	Exact bool
}

type locatorPart struct {
	key   string
	value *string
}

func (l *Locator) parts() []locatorPart {
	return []locatorPart{
		{"role", &l.Role}, {"name", &l.Name}, {"label", &l.Label}, {"testid", &l.TestID},
		{"placeholder", &l.Placeholder}, {"text", &l.Text}, {"describe", &l.Describe},
	}
}

// String returns the locator as a config file would have it.
func (l Locator) String() string {
	var set []string
	for _, p := range l.parts() {
		switch {
		case *p.value == "":
		case p.key == "role":
			set = append(set, "role: "+*p.value)
		default:
			set = append(set, p.key+": "+quote(*p.value))
		}
	}
	return "{" + strings.Join(set, ", ") + "}"
}

func (l Locator) expand(f func(string) string) Locator {
	for _, p := range l.parts() {
		*p.value = f(*p.value)
	}
	return l
}

func (l Locator) withoutText() Locator {
	l.Text = ""
	return l
}

func (l Locator) validate() error {
	if !slices.ContainsFunc(l.parts(), func(p locatorPart) bool { return strings.TrimSpace(*p.value) != "" }) {
		return errors.New("it needs a locator: label, role with name, testid, text or describe")
	}
	return nil
}

// hooks returns the parts of the locator that find an element without its text.
func (l Locator) hooks() []func(adapter.Element) fit {
	var hooks []func(adapter.Element) fit
	add := func(want string, hook func(adapter.Element) fit) {
		if want != "" {
			hooks = append(hooks, hook)
		}
	}
	add(l.Name, func(e adapter.Element) fit { return when(l.hasRole(e), l.fit(nameOf(e), l.Name)) })
	add(l.Label, func(e adapter.Element) fit { return l.fit(labelOf(e), l.Label) })
	add(l.TestID, func(e adapter.Element) fit { return when(e.TestID == l.TestID, fitWhole) })
	add(l.Placeholder, func(e adapter.Element) fit { return l.fit(e.Placeholder, l.Placeholder) })
	return hooks
}

func (l Locator) hasRole(e adapter.Element) bool {
	return strings.EqualFold(e.Role, l.Role) || l.Role == "" && e.Role != ""
}

// match returns the elements that fit the locator best, if they fit at least
// as well as least.
func (l Locator) match(elements []adapter.Element, least fit) []adapter.Element {
	if l.Role != "" && l.Name == "" {
		elements = filter(elements, l.hasRole)
	}
	hooks := l.hooks()
	byText := func(e adapter.Element) fit { return l.fit(textOf(e), l.Text) }
	switch {
	case len(hooks) > 0 && l.Text != "":
		elements = filter(elements, func(e adapter.Element) bool { return byText(e) > fitNone })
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
		return best(found, byText, fitPart)
	}
	return found
}

func nameOf(e adapter.Element) string {
	return cmp.Or(e.Name, e.Text)
}

// labelOf also takes a button's caption for its label, as people do.
func labelOf(e adapter.Element) string {
	if e.Label == "" && e.Interactive && e.Placeholder == "" {
		return e.Name
	}
	return e.Label
}

func textOf(e adapter.Element) string {
	if slices.Contains([]string{"", "password", "checkbox", "radio"}, e.Type) {
		return e.Text
	}
	return e.Value
}

// fit is how well a text on the page answers the one in a locator.
type fit int

const (
	fitNone      fit = iota
	fitPart          // "Spin" in "Auto spin"
	fitDecorated     // "Email" in "Email *"
	fitWhole
)

func when(ok bool, f fit) fit {
	if ok {
		return f
	}
	return fitNone
}

func (l Locator) fit(have, want string) fit {
	have, want = normal(have), normal(want)
	decoration := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	switch {
	case have == want:
		return fitWhole
	case l.Exact:
		return fitNone
	case strings.TrimFunc(have, decoration) == want:
		return fitDecorated
	}
	return when(containsWhole(have, want), fitPart)
}

var straightQuotes = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)

// normal removes the differences that a person typing a checklist cannot see,
// or that a style sheet makes.
func normal(s string) string {
	return strings.Join(strings.Fields(straightQuotes.Replace(strings.ToLower(norm.NFKC.String(s)))), " ")
}

// containsWhole reports whether want is in have without cutting a number, so
// that "Credits: 10" is not found in "Credits: 100".
func containsWhole(have, want string) bool {
	digit := func(r rune, _ int) bool { return unicode.IsDigit(r) }
	opens, closes := digit(utf8.DecodeRuneInString(want)), digit(utf8.DecodeLastRuneInString(want))
	for from := 0; from <= len(have); from++ {
		at := strings.Index(have[from:], want)
		if at < 0 {
			break
		}
		from += at
		cutBefore := opens && digit(utf8.DecodeLastRuneInString(have[:from]))
		cutAfter := closes && digit(utf8.DecodeRuneInString(have[from+len(want):]))
		if !cutBefore && !cutAfter {
			return true
		}
	}
	return false
}

func best(elements []adapter.Element, hook func(adapter.Element) fit, least fit) []adapter.Element {
	var found []adapter.Element
	for _, e := range elements {
		if f := hook(e); f > least {
			found, least = []adapter.Element{e}, f
		} else if f == least {
			found = append(found, e)
		}
	}
	return found
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// prefer is filter, unless that would leave nothing.
func prefer[T any](items []T, keep func(T) bool) []T {
	if kept := filter(items, keep); len(kept) > 0 {
		return kept
	}
	return items
}

// describe names an element for a person, with the hooks that it has.
func describe(e adapter.Element) string {
	s := cmp.Or(e.Role, e.Tag)
	switch {
	case e.Type != "" && labelOf(e) == "":
		s = "unlabelled " + s
		if e.Placeholder != "" {
			s += " with the placeholder " + quote(e.Placeholder)
		} else if e.Field != "" {
			s += " sent as " + quote(e.Field)
		}
	case nameOf(e) != "":
		s += " " + quote(nameOf(e))
	}
	if e.TestID != "" {
		s += fmt.Sprintf(" (testid %s)", quote(e.TestID))
	}
	return s
}
