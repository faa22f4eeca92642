package find

import (
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
)

// Locator has the same fields as check.Locator, which documents them.
type Locator struct {
	Role, Name, Label, TestID, Placeholder, Text, Describe string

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
			set = append(set, p.key+": "+plain.Quote(*p.value))
		}
	}
	return "{" + strings.Join(set, ", ") + "}"
}

// Expand returns the locator with each of its texts passed through f.
func (l Locator) Expand(f func(string) string) Locator {
	for _, p := range l.parts() {
		*p.value = f(*p.value)
	}
	return l
}

// IsBlank reports whether the locator has nothing to name an element by.
func (l Locator) IsBlank() bool {
	return !slices.ContainsFunc(l.parts(), func(p locatorPart) bool { return strings.TrimSpace(*p.value) != "" })
}

// WithoutText returns the locator with its other parts alone.
func (l Locator) WithoutText() Locator {
	l.Text = ""
	return l
}
