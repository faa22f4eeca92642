package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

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
