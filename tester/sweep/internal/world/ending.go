package world

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/playwitness/playwitness/adapter"
)

// endings are a profile's words for the end of the game. The names are as the
// profile has them, and the phrases as [spaced] writes them.
type endings struct{ names, phrases []string }

func newEndings(names []string) endings {
	e := endings{names: names}
	for _, name := range names {
		if phrase := spaced(name); phrase != " " {
			e.phrases = append(e.phrases, phrase)
		}
	}
	return e
}

// in returns the stat or the scene that marks an ending, if one does.
func (e endings) in(w *adapter.World) string {
	if i := slices.IndexFunc(e.names, func(name string) bool { return w.Stats[name] == 1 }); i >= 0 {
		return e.names[i]
	}
	if w.Scene != "" && e.isScene(w.Scene) {
		return w.Scene
	}
	return ""
}

// isScene reports whether a scene's name is that of an ending. A phrase of one
// word must come last, so MissionFailed and WinScreen are endings, and OverWorld
// and LostWoods are not.
func (e endings) isScene(scene string) bool {
	whole := spaced(scene)
	head := whole
	for _, suffix := range []string{" scene ", " screen ", " state ", " menu "} {
		if rest, ok := strings.CutSuffix(head, suffix); ok {
			head = rest + " "
		}
	}
	return slices.ContainsFunc(e.phrases, func(phrase string) bool {
		return strings.HasSuffix(head, phrase) || strings.Count(phrase, " ") > 2 && strings.Contains(whole, phrase)
	})
}

// saidIn returns the first phrase that the text holds, if any.
func (e endings) saidIn(text string) string {
	text = spaced(text)
	if i := slices.IndexFunc(e.phrases, func(phrase string) bool { return strings.Contains(text, phrase) }); i >= 0 {
		return strings.TrimSpace(e.phrases[i])
	}
	return ""
}

// inList matches the name of a value that is about one of many, as enemies.3.dead is.
var inList = regexp.MustCompile(`\.\d+(\.|$)`)

// AnnouncedEnd returns the scene, stat or words by which the game says that it
// is over, if it does. Text that was already on the first screen does not count,
// since "try again" there is an instruction.
func (r *Rules) AnnouncedEnd(s *State, firstScreen []string) string {
	words := slices.Clone(s.Events)
	for _, piece := range s.Text {
		if !slices.Contains(firstScreen, piece) {
			words = append(words, piece)
		}
	}
	// Joined, since a canvas may draw each word by itself.
	ending := cmp.Or(s.Ending, r.ends.saidIn(strings.Join(words, " ")))
	for _, name := range slices.Sorted(maps.Keys(s.Labels)) {
		if !inList.MatchString(name) {
			ending = cmp.Or(ending, r.ends.saidIn(s.Labels[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Stats)) {
		if s.Stats[name] == 1 && !inList.MatchString(name) && r.ends.saidIn(name) != "" {
			ending = cmp.Or(ending, name)
		}
	}
	return ending
}

// spaced writes a name or a sentence as lower-case words with a space on each
// side, so that "GameOverScene" contains "game over" and "window" not "win".
func spaced(s string) string {
	var b strings.Builder
	last := ' '
	for _, r := range s {
		if unicode.IsLetter(r) {
			if !unicode.IsLetter(last) || unicode.IsLower(last) && unicode.IsUpper(r) {
				b.WriteByte(' ')
			}
			b.WriteRune(unicode.ToLower(r))
		}
		last = r
	}
	return b.String() + " "
}
