package sweep

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// brokenTextSteps lets pass a counter that has no value in its first frames.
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

func (j *judge) brokenText() bool {
	pieces := j.now.Text
	if message := j.now.Labels[j.Message]; message != "" {
		pieces = append(slices.Clip(pieces), message)
	}
	var garbled map[string]onset
	for _, piece := range pieces {
		if !j.garbles(piece) {
			continue
		}
		subject, doubt := template(quote(piece)), j.doubtOfText(pieces)
		began := j.garbled[subject]
		if j.lasted(&began, true, brokenTextSteps) {
			j.reportSince(began, sighting{
				Kind: BrokenText, Subject: subject, doubt: doubt,
				title: fmt.Sprintf("The game shows %q", quote(piece)),
				hint:  "A value is missing or is not a number where it is turned into text. If the words are meant, list them under ignore.",
			})
		}
		if garbled == nil {
			garbled = map[string]onset{}
		}
		garbled[subject] = began
	}
	j.garbled = garbled
	return len(pieces) > 0
}

// doubtOfText spares a game that teaches or quizzes these very words.
func (j *judge) doubtOfText(pieces []string) string {
	bare := set{}
	for _, piece := range pieces {
		if piece == "null" || piece == leak.FindString(piece) && piece != "" {
			bare.add(piece)
		}
	}
	if j.showedCode = j.showedCode || len(bare) > 2 || slices.ContainsFunc(pieces, code.MatchString); j.showedCode {
		return "the game also shows JavaScript, so the word may be meant"
	}
	return ""
}

// garbles reports whether a piece of text shows a leaked value, as opposed to
// using the word. It remembers the others, since a word that stands where a
// number stood is no word.
func (j *judge) garbles(piece string) bool {
	if !strings.Contains(piece, "NaN") && !strings.Contains(piece, "undefined") && !strings.Contains(piece, "[object") {
		j.remember(piece)
		return false
	}
	if j.ignored(piece) {
		return false
	}
	return slices.ContainsFunc(leak.FindAllStringIndex(piece, -1), func(at []int) bool {
		before, word, after := piece[:at[0]], piece[at[0]:at[1]], piece[at[1]:]
		return j.wellFormed[template(before+"0"+after)] || standsAsValue(before, word, after)
	})
}

func (j *judge) remember(piece string) {
	unchanged := j.before != nil && slices.Contains(j.before.Text, piece)
	if unchanged || len(j.wellFormed) == maxTemplates || len(j.now.Text) == 0 || !strings.ContainsAny(piece, "0123456789") {
		return
	}
	if j.wellFormed == nil {
		j.wellFormed = map[string]bool{}
	}
	j.wellFormed[template(piece)] = true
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
