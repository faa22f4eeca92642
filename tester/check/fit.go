package check

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fit is how well a text on the page answers the one in a locator.
type fit int

const (
	fitNone      fit = iota
	fitPart          // "Spin" in "Auto spin"
	fitDecorated     // "Email" in "Email *"
	fitWhole
)

func when(ok bool, f fit) fit {
	if ok {
		return f
	}
	return fitNone
}

func (l Locator) fit(have, want string) fit {
	have, want = normal(have), normal(want)
	decoration := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	switch {
	case have == want:
		return fitWhole
	case l.Exact:
		return fitNone
	case strings.TrimFunc(have, decoration) == want && containsWords(have, want): // a minus is none
		return fitDecorated
	}
	return when(containsWords(have, want) || containsWords(unspelled(have), strings.ReplaceAll(want, " ", "")), fitPart)
}

var straightQuotes = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)

// normal removes the differences that a person typing a checklist cannot see,
// or that a style sheet makes.
func normal(s string) string {
	s = strings.Join(strings.Fields(straightQuotes.Replace(strings.ToLower(norm.NFKC.String(s)))), " ")
	return strings.ReplaceAll(s, ": ", ":") // the gap after a caption is often a margin
}

// unspelled joins the letters of a title that has an element for each.
func unspelled(s string) string {
	var b strings.Builder
	wasLetter := false
	for word := range strings.FieldsSeq(s) {
		isLetter := utf8.RuneCountInString(word) == 1
		if !isLetter || !wasLetter {
			b.WriteByte(' ')
		}
		b.WriteString(word)
		wasLetter = isLetter
	}
	return b.String()
}

// contains reports whether want is in have at a place that cuts is content with.
func contains(have, want string, cuts func(before, after string) bool) bool {
	for from := 0; from <= len(have); from++ {
		at := strings.Index(have[from:], want)
		if at < 0 {
			break
		}
		from += at
		if end := from + len(want); !cuts(have[:from], have[from:]) && !cuts(have[:end], have[end:]) {
			return true
		}
	}
	return false
}

// containsValue does not find 10 in 100.
func containsValue(have, want string) bool { return contains(have, want, cutsDigits) }

// containsWords also does not find "connected" in "disconnected", nor 100 in
// -100, 1,100 or 100.5.
func containsWords(have, want string) bool {
	return contains(have, want, func(before, after string) bool { return cutsNumber(before, after) || cutsWord(before, after) })
}

func around(before, after string) (last, next rune) {
	last, _ = utf8.DecodeLastRuneInString(before)
	next, _ = utf8.DecodeRuneInString(after)
	return last, next
}

func cutsDigits(before, after string) bool {
	last, next := around(before, after)
	return unicode.IsDigit(last) && unicode.IsDigit(next)
}

// numberJoint is a sign or a separator, with the cut marked by a NUL.
var numberJoint = regexp.MustCompile(`\d\x00[.,]\d|\d[.,]\x00\d|(?:^|[\s:(=])[-−]\x00\d`)

func cutsNumber(before, after string) bool {
	return cutsDigits(before, after) || numberJoint.MatchString(before[max(0, len(before)-6):]+"\x00"+after[:min(2, len(after))])
}

// cutsWord counts only scripts that put spaces between their words.
func cutsWord(before, after string) bool {
	last, next := around(before, after)
	spaced := []*unicode.RangeTable{unicode.Latin, unicode.Greek, unicode.Cyrillic}
	return unicode.In(last, spaced...) && unicode.In(next, spaced...)
}
