package oracle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

const (
	// brokenTextSteps is how long broken text must stay. A counter often has no
	// value in its first frames.
	brokenTextSteps = 2
	// proseWords is the length from which a text is taken for a sentence.
	proseWords = 7
	// maxTemplates bounds what is remembered of a game whose text never repeats.
	maxTemplates = 512
)

// leak matches what JavaScript prints for a value that went wrong. A unit may
// follow NaN directly, as in "NaNs".
var leak = regexp.MustCompile(`\[object Object\]|(?:\b|[\dx])(?:NaN)+[a-z]{0,2}\b|(?:\b|[\dx])(?:undefined)+\b`)

// code matches what only a text about programming holds.
var code = regexp.MustCompile(`\btypeof\b|[=!]==|console\.log|\b(?:parseInt|Number|String)\(|\b(?:let|var|const) \w+ ?[=;]|\[\] ?\+`)

// textMemory is what the oracle of broken text remembers.
type textMemory struct {
	// garbled holds when each broken text that is on screen now first appeared.
	garbled map[string]onset
	// wellFormed holds the texts that have been seen with a number, as templates.
	wellFormed map[string]bool
	// showedCode is set once the game has shown JavaScript.
	showedCode bool
}

// MayLeak reports whether the text holds a word that JavaScript prints for a
// value that went wrong, whether or not it is meant.
func MayLeak(text string) bool { return leak.MatchString(text) }

func (w *Watcher) brokenText() Reach {
	pieces := w.now.Text
	if message := w.now.Labels[w.rules.Message]; message != "" {
		pieces = append(slices.Clip(pieces), message)
	}
	var garbled map[string]onset
	for _, piece := range pieces {
		if !strings.Contains(piece, "NaN") && !strings.Contains(piece, "undefined") && !strings.Contains(piece, "[object") {
			w.remember(piece)
			continue
		}
		if !w.garbles(piece) {
			continue
		}
		subject, doubt := world.Template(world.Quote(piece)), w.doubtOfText(pieces)
		began := w.text.garbled[subject]
		stays := w.lasted(&began, true, brokenTextSteps)
		if stays {
			w.reportSince(began, Failure{
				Kind: BrokenText, Subject: subject, Doubt: doubt,
				Title: fmt.Sprintf("The game shows %q", world.Quote(piece)),
				Hint:  "A value is missing or is not a number where it is turned into text. If the words are meant, list them under ignore.",
			})
		}
		if garbled == nil {
			garbled = map[string]onset{}
		}
		garbled[subject] = began
	}
	w.text.garbled = garbled
	if len(pieces) == 0 {
		return Unable
	}
	return Exercised
}

// doubtOfText spares a game that teaches or quizzes these very words.
func (w *Watcher) doubtOfText(pieces []string) string {
	bare := map[string]bool{}
	for _, piece := range pieces {
		if piece == "null" || piece == leak.FindString(piece) && piece != "" {
			bare[piece] = true
		}
	}
	w.text.showedCode = w.text.showedCode || len(bare) > 2 || slices.ContainsFunc(pieces, code.MatchString)
	if w.text.showedCode {
		return "the game also shows JavaScript, so the word may be meant"
	}
	return ""
}

// garbles reports whether a piece of text shows a value that went wrong, as
// opposed to using "undefined" or "NaN" as a word.
func (w *Watcher) garbles(piece string) bool {
	if kept.IgnoredText(w.rules.Ignore, piece) {
		return false
	}
	return slices.ContainsFunc(leak.FindAllStringIndex(piece, -1), func(at []int) bool {
		before, word, after := piece[:at[0]], piece[at[0]:at[1]], piece[at[1]:]
		return w.text.wellFormed[world.Template(before+"0"+after)] || standsAsValue(before, word, after)
	})
}

// remember notes a text with a number in it. If "undefined" later stands where
// that number stood, it is certainly no word.
func (w *Watcher) remember(piece string) {
	unchanged := w.before != nil && slices.Contains(w.before.Text, piece)
	if unchanged || len(w.text.wellFormed) == maxTemplates || len(w.now.Text) == 0 || !strings.ContainsAny(piece, "0123456789") {
		return
	}
	if w.text.wellFormed == nil {
		w.text.wellFormed = map[string]bool{}
	}
	w.text.wellFormed[world.Template(piece)] = true
}

// standsAsValue reports whether word stands where a value would, going by the
// text on either side of it.
func standsAsValue(before, word, after string) bool {
	left, right := strings.TrimSpace(before), strings.TrimSpace(after)
	leading, following := strings.Fields(left), strings.Fields(right)
	endsIn := func(s, chars string) bool { return s != "" && strings.ContainsAny(s[len(s)-1:], chars) }
	switch {
	case endsIn(before, "\"'`") || strings.HasSuffix(before, "“") || strings.HasSuffix(before, "‘"):
		return false // quoted
	case strings.HasPrefix(word, "["):
		return true // nobody writes that
	case endsIn(left, ",") && strings.IndexAny(after, ",.!?") == 0 && strings.Count(before, ",") == 1:
		return true // a name, as in "Hello, undefined!"
	case endsIn(left, ":/$#+") || strings.HasPrefix(right, "/") || strings.HasPrefix(right, "%"):
		return word != "undefined" || !startsPhrase(following)
	case len(leading) > 0 && word == "undefined" && standsAsNoun(leading[len(leading)-1], following):
		return true
	case len(leading)+len(following)+1 >= proseWords:
		return word == "NaN" && len(following) > 0 && isPlural(following[0]) // "found NaN coins"
	case len(leading) > 0 && isLinkingWord(leading[len(leading)-1]) && word == "undefined":
		return false // "the undefined", "fate is undefined"
	case len(following) > 0 && isLinkingWord(following[0]):
		return false // "NaN is not a number"
	}
	return word != "undefined" || !startsPhrase(following)
}

// startsPhrase reports whether the words read as what an adjective describes,
// as in "undefined behaviour", rather than as what is counted: "undefined coins", "undefined HP".
func startsPhrase(words []string) bool {
	if len(words) == 0 {
		return false
	}
	next := strings.TrimRightFunc(words[0], unicode.IsPunct)
	return len(next) > 4 && !isPlural(next) && !strings.ContainsFunc(next, func(r rune) bool { return !unicode.IsLetter(r) })
}

// standsAsNoun reports whether an adjective could not stand between the words,
// as in "a undefined" and "sold the undefined for 3".
func standsAsNoun(previous string, following []string) bool {
	return previous == "a" || previous == "the" && len(following) > 0 && slices.Contains([]string{"for", "to", "from", "with", "on", "at"}, following[0])
}

func isPlural(word string) bool {
	word = strings.ToLower(strings.TrimRightFunc(word, unicode.IsPunct))
	return len(word) > 3 && strings.HasSuffix(word, "s") && !isLinkingWord(word)
}

func isLinkingWord(word string) bool {
	return slices.Contains([]string{"a", "an", "the", "is", "are", "was", "be", "not", "or", "remains", "means", "equals", "does", "stands", "typeof", "==", "==="}, strings.ToLower(word))
}
