package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

// MissingHook is a control that no stable locator can name.
type MissingHook struct {
	// Element describes the control.
	Element string `json:"element"`
	// Add is the attribute that the builder could give it.
	Add string `json:"add"`
}

// hookList remembers the hooks that the page has had during a run, and the
// controls that had none.
type hookList struct {
	had     []adapter.Element
	known   map[adapter.Element]bool
	missing []MissingHook
}

func (h *hookList) note(page adapter.Page) {
	if h.known == nil {
		h.known = map[adapter.Element]bool{}
	}
	for i, e := range page.Elements {
		identity := adapter.Element{
			Ref: e.Ref, Tag: e.Tag, Type: e.Type, Interactive: e.Interactive,
			Role: e.Role, Name: e.Name, Label: e.Label, TestID: e.TestID, Placeholder: e.Placeholder,
		}
		if h.known[identity] || len(h.had) == maxKept || !e.Interactive && e.Role+e.Label+e.TestID == "" {
			continue
		}
		h.known[identity] = true
		h.had = append(h.had, identity)
		if e.Interactive && e.Tag != "canvas" && e.Tag != "label" && !hasHook(e, page.Elements) {
			if hook := missingHook(page.Elements, i); !slices.Contains(h.missing, hook) {
				h.missing = append(h.missing, hook)
			}
		}
	}
}

// seen reports whether the locator has matched anything during the run.
func (h *hookList) seen(l Locator) bool { return len(l.match(h.had, fitDecorated)) > 0 }

// hasHook reports whether a test id, a label, or a role and name picks e out.
// A placeholder is a hint to the player and changes with the wording.
func hasHook(e adapter.Element, all []adapter.Element) bool {
	alone := func(same func(adapter.Element) bool) bool {
		return !slices.ContainsFunc(all, func(other adapter.Element) bool { return other.Ref != e.Ref && same(other) })
	}
	named := labelOf(e) != ""
	return e.TestID != "" && alone(func(o adapter.Element) bool { return o.TestID == e.TestID }) ||
		named && alone(func(o adapter.Element) bool { return o.Role == e.Role && o.Name == e.Name })
}

// missingHook suggests a hook for elements[i] from whatever names it now.
func missingHook(elements []adapter.Element, i int) MissingHook {
	e := elements[i]
	place, alike := 0, 0
	for j, other := range elements {
		if other.Interactive && describe(other) == describe(e) {
			if alike++; j == i {
				place = alike
			}
		}
	}
	hook, suffix := MissingHook{Element: describe(e)}, ""
	if alike > 1 {
		hook.Element += fmt.Sprintf(", number %d of %d", place, alike)
		suffix = fmt.Sprintf(" %d", place)
	}
	// The text just before a field is usually meant as its label.
	var caption string
	if i > 0 && e.Type != "" && elements[i-1].Role == "" && !elements[i-1].Interactive && len(elements[i-1].Text) <= 30 {
		caption = elements[i-1].Text
	}
	if name := words(cmp.Or(caption, e.Placeholder, e.Field)); e.Type != "" && labelOf(e) == "" && name != "" {
		hook.Add = fmt.Sprintf("aria-label=%q", name)
	} else {
		name = words(cmp.Or(words(cmp.Or(e.TestID, nameOf(e))), e.Role, e.Tag) + suffix)
		hook.Add = fmt.Sprintf("data-testid=%q", strings.ToLower(strings.ReplaceAll(name, " ", "-")))
	}
	return hook
}

// words keeps the letters and digits of s, so that it is safe in an attribute.
func words(s string) string {
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(plain.Clip(s, 40), apart), " ")
}
