package check

import (
	"errors"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/tester/check/internal/find"
)

// Locator names a visible element. Its fields are tried in order: a later one
// is used if an earlier one matches nothing, and chooses among the matches if it
// matches several elements. Letter case and spacing count only in a test id.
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

func (l Locator) finder() find.Locator { return find.Locator(l) }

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
