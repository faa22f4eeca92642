package find

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/internal/match"
)

const (
	// maxRemembered bounds the elements that a History keeps.
	maxRemembered = 10_000
	// maxCaption is the longest text that is taken for a field's caption, in bytes.
	maxCaption = 30
)

// MissingHook describes a control that has no hook, and the attribute that would give it one.
type MissingHook struct{ Element, Add string }

// History remembers the hooks that a page has had during a run. The zero value is empty.
type History struct {
	// Missing lists the controls that had no hook.
	Missing []MissingHook
	// Full is set once the page has had more different elements than are remembered.
	Full bool

	elements []adapter.Element
	known    map[adapter.Element]bool
}

// Add remembers the page as it is now.
func (h *History) Add(page adapter.Page) {
	if h.known == nil {
		h.known = map[adapter.Element]bool{}
	}
	for i, e := range page.Elements {
		identity := adapter.Element{
			Ref: e.Ref, Tag: e.Tag, Type: e.Type, Interactive: e.Interactive,
			Role: e.Role, Name: e.Name, Label: e.Label, TestID: e.TestID, Placeholder: e.Placeholder,
		}
		if h.known[identity] || !e.Interactive && e.Role+e.Label+e.TestID == "" {
			continue
		}
		if len(h.elements) == maxRemembered {
			h.Full = true
			return
		}
		h.known[identity] = true
		h.elements = append(h.elements, identity)
		if e.Interactive && e.Tag != "canvas" && e.Tag != "label" && !hasHook(e, page.Elements) {
			if hook := SuggestHook(page.Elements, i); !slices.Contains(h.Missing, hook) {
				h.Missing = append(h.Missing, hook)
			}
		}
	}
}

// Seen reports whether the locator has matched anything during the run.
func (h *History) Seen(l Locator) bool { return len(l.All(h.elements, match.Decorated)) > 0 }

// For returns a stable locator for e, if it has a hook.
func For(e adapter.Element, all []adapter.Element) (Locator, bool) {
	switch {
	case !hasHook(e, all):
		return Locator{}, false
	case e.TestID != "":
		return Locator{TestID: e.TestID}, true
	case e.Label != "" || e.Role == "":
		return Locator{Label: label(e)}, true
	}
	return Locator{Role: e.Role, Name: e.Name}, true
}

// hasHook reports whether a test id, a label, or a role and name picks out e
// alone. A placeholder is no hook, since it changes with the game's wording.
func hasHook(e adapter.Element, all []adapter.Element) bool {
	alone := func(same func(adapter.Element) bool) bool {
		return !slices.ContainsFunc(all, func(other adapter.Element) bool { return other.Ref != e.Ref && same(other) })
	}
	return e.TestID != "" && alone(func(other adapter.Element) bool { return other.TestID == e.TestID }) ||
		label(e) != "" && alone(func(other adapter.Element) bool { return other.Role == e.Role && other.Name == e.Name })
}

// SuggestHook makes up a hook for elements[i] from whatever names it now.
func SuggestHook(elements []adapter.Element, i int) MissingHook {
	e := elements[i]
	hook, suffix := MissingHook{Element: Describe(e)}, ""
	alike := func(other adapter.Element) bool { return other.Interactive && Describe(other) == Describe(e) }
	if twins := len(list.Filter(elements, alike)); twins > 1 {
		place := len(list.Filter(elements[:i+1], alike))
		hook.Element += fmt.Sprintf(", number %d of %d", place, twins)
		suffix = fmt.Sprintf(" %d", place)
	}
	// The text just before a field is usually meant as its label.
	var caption string
	if i > 0 && e.Type != "" && elements[i-1].Role == "" && !elements[i-1].Interactive && len(elements[i-1].Text) <= maxCaption {
		caption = elements[i-1].Text
	}
	if name := words(cmp.Or(caption, e.Placeholder, e.Field)); e.Type != "" && label(e) == "" && name != "" {
		hook.Add = fmt.Sprintf("aria-label=%q", name)
	} else {
		name = words(cmp.Or(words(cmp.Or(e.TestID, Name(e))), e.Role, e.Tag) + suffix)
		hook.Add = fmt.Sprintf("data-testid=%q", strings.ToLower(strings.ReplaceAll(name, " ", "-")))
	}
	return hook
}

// words keeps the letters and digits of s, so that it is safe in an attribute.
func words(s string) string {
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(plain.Clip(s, 40), apart), " ")
}
