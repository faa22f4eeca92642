package check

import "github.com/playwitness/playwitness/tester/check/internal/find"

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

// String returns the locator as a config file would have it.
func (l Locator) String() string { return l.finder().String() }

func (l Locator) finder() find.Locator { return find.Locator(l) }

func (l Locator) expand(f func(string) string) Locator { return Locator(l.finder().Expand(f)) }

func (l Locator) validate() error {
	return need(!l.finder().IsBlank(), "it needs a locator: label, role with name, testid, text or describe")
}
