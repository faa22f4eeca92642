// Package screen holds what a game shows and has shown during a run, and tells
// whether an expectation is true of that. It only reads: stepping the game, and
// waiting for an expectation, are the caller's job.
package screen

import (
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/list"
)

// maxRaised bounds the different dialogs, and the sounds, that are remembered after one input.
const maxRaised = 10_000

// Screen is what a game shows now, with what is remembered of earlier readings.
// The zero value is a game that has not been read yet.
type Screen struct {
	Reading
	// Elements are all that the page has had.
	Elements find.History
	// Readings counts how often the screen was read.
	Readings int
	// Changed is set once the screen has differed from how it was before.
	Changed bool

	// adopted holds the elements that were found by part of a name, or by a model.
	adopted map[find.Locator]adapter.Element
	// typed holds the values that the steps have put into fields.
	typed []string
	// shown is set once the game has had any text or element at all.
	shown bool
	// legible is set once the game has had readable text besides its controls' captions.
	legible bool
}

// Reading is what the game shows at one moment.
type Reading struct {
	Page adapter.Page
	// Text has one entry for each separate piece of text.
	Text []string

	// world has the scene and the stats, if they are read.
	world adapter.World
	// sounds holds the names of the sounds that have started since the last input.
	sounds []string
	// dialogs holds the words of the dialogs, such as an alert, since the last input.
	dialogs []string
	// truncated are the senses that had more to report than the adapter could read.
	truncated adapter.Sense
}

// Read takes in what the game shows after a step.
func (s *Screen) Read(obs adapter.Observation) {
	s.Changed = s.Changed || s.Readings > 0 && !slices.Equal(s.Text, obs.Text)
	s.Readings++
	// A sound that the adapter dropped stays missing until the next input.
	s.Text, s.world, s.truncated = obs.Text, obs.World, obs.Truncated|s.truncated&adapter.SenseSounds
	if obs.Page != nil {
		s.Page = *obs.Page
		s.Elements.Add(s.Page)
	}
	for _, in := range obs.Incidents {
		if in.Kind == adapter.IncidentDialog {
			s.dialogs = remember(s.dialogs, in.Text)
		}
	}
	for _, sound := range obs.Sounds {
		s.sounds = remember(s.sounds, sound.Name)
	}
	if len(s.dialogs) == maxRaised {
		s.truncated |= adapter.SenseText
	}
	if len(s.sounds) == maxRaised {
		s.truncated |= adapter.SenseSounds
	}
	s.shown = s.shown || len(s.Text)+len(s.Page.Elements) > 0
	s.legible = s.legible || s.readsText()
}

func remember(raised []string, text string) []string {
	if len(raised) == maxRaised || slices.Contains(raised, text) {
		return raised
	}
	return append(raised, text)
}

// BeginInput forgets what the last input raised, since the game is about to get another.
func (s *Screen) BeginInput() {
	s.dialogs, s.sounds = nil, nil
	s.truncated &^= adapter.SenseSounds
}

// AddTyped notes values that a step put into fields. They do not count as the game's text.
func (s *Screen) AddTyped(values ...string) { s.typed = append(s.typed, values...) }

// At returns the screen as it was at an earlier reading.
func (s *Screen) At(earlier Reading) *Screen {
	then := *s
	then.Reading = earlier
	return &then
}

// Element returns the element that has the Ref.
func (s *Screen) Element(ref string) (adapter.Element, bool) {
	i := slices.IndexFunc(s.Page.Elements, func(e adapter.Element) bool { return e.Ref == ref })
	if i < 0 {
		return adapter.Element{}, false
	}
	return s.Page.Elements[i], true
}

// Again finds an element from an earlier reading on the page as it is now. A Ref alone is not enough,
// since another element may have taken its place.
func (s *Screen) Again(was adapter.Element) (adapter.Element, bool) {
	e, ok := s.Element(was.Ref)
	return e, ok && e.Tag == was.Tag && e.Name == was.Name && e.TestID == was.TestID && e.Field == was.Field
}

// FieldValues returns what the page's fields for text hold.
func (s *Screen) FieldValues() []string {
	fields := list.Filter(s.Page.Elements, func(e adapter.Element) bool { return e.Role == "textbox" })
	return list.Map(fields, func(e adapter.Element) string { return e.Value })
}
