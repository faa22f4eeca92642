// Package match finds the words that a person typed in the text that a game shows.
//
// Letter case, spacing and the style of quotes and dashes make no difference. A
// part of a text counts only if it is made of whole words and whole numbers.
package match

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fit is how closely a text matches the one that is wanted. A closer fit is greater.
type Fit int

// The fits.
const (
	None      Fit = iota
	Part          // "Spin" in "Auto spin"
	Decorated     // "Email" in "Email *"
	Whole
)

// Text says how closely have matches want.
func Text(have, want string) Fit {
	typed := Normal(want)
	have, want = Normal(have), Normal(Unquote(want))
	switch {
	case have == typed, have == want:
		return Whole
	case containsWords(have, want) && strings.TrimFunc(have, isDecoration) == want:
		return Decorated
	case containsWords(have, want), containsWords(joinLetters(have), closeUp(want)):
		return Part
	}
	return None
}

// Screen looks for want among the separate pieces of text on a screen. It may run
// from one piece into the next. Screen returns the closest fit.
func Screen(pieces []string, want string) Fit {
	best := Text(strings.Join(pieces, " "), want)
	for _, piece := range pieces {
		best = max(best, Text(piece, want))
	}
	return best
}

// Found returns what [Screen] matched: the shortest piece that fits best, or else
// the few neighbouring pieces that hold want between them.
func Found(pieces []string, want string) string {
	found, best := "", None
	for _, piece := range pieces {
		if fit := Text(piece, want); fit > best || fit == best && len(piece) < len(found) {
			found, best = piece, fit
		}
	}
	if best > None {
		return found
	}
	hold := func(from, to int) bool { return Text(strings.Join(pieces[from:to], " "), want) > None }
	to := sort.Search(len(pieces), func(to int) bool { return hold(0, to) })
	from := sort.Search(to, func(from int) bool { return !hold(from+1, to) })
	return strings.Join(pieces[from:to], " | ")
}

// Lookalike returns text on the screen that a reader might take for want,
// although it does not match: a piece that differs only in its punctuation, or
// separate digits that would spell a number of want's if they were joined. It
// returns "" if there is none.
func Lookalike(pieces []string, want string) string {
	want = Normal(Unquote(want))
	if !strings.ContainsFunc(want, unicode.IsDigit) {
		letters := lettersOf(want)
		i := slices.IndexFunc(pieces, func(piece string) bool { return letters != "" && lettersOf(piece) == letters })
		if i < 0 {
			return ""
		}
		return pieces[i]
	}
	screen := Normal(strings.Join(pieces, " "))
	joined := separateDigits.ReplaceAllStringFunc(screen, func(digits string) string { return strings.ReplaceAll(digits, " ", "") })
	if joined == screen || containsWords(screen, want) || !containsWords(joined, want) {
		return ""
	}
	return strings.Join(separateDigits.FindAllString(screen, 3), ", ")
}

var separateDigits = regexp.MustCompile(`\b\d(?: (?:[.,:] )?\d\b)+`)

func lettersOf(s string) string {
	return strings.Join(strings.FieldsFunc(Normal(s), isDecoration), "")
}

func isDecoration(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

var (
	// asTyped gives a keyboard's quotes and dashes, and drops characters with no width.
	asTyped     = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "–", "-", "—", "-", "−", "-", "\u00ad", "", "\u200b", "")
	curlyQuoted = regexp.MustCompile(`^(?:[“”„«»]\s*([^“”„«»]*[^“”„«»\s])\s*[“”«»"]|[‘’‚](.+)[‘’'])$`)
)

// Unquote takes off the typographic quotation marks around s. Some editors put
// them in for straight ones, and YAML then takes them for part of the text.
func Unquote(s string) string {
	if s == "" || s[0] < utf8.RuneSelf {
		return s
	}
	return curlyQuoted.ReplaceAllString(s, "$1$2")
}

// Equal reports whether have is exactly want, or want without its typographic
// quotation marks.
func Equal(have, want string) bool { return have == want || have == Unquote(want) }

// Normal removes the differences that a person cannot see when typing a text, and
// those that a style sheet makes.
func Normal(s string) string {
	s = strings.Join(strings.Fields(asTyped.Replace(strings.ToLower(norm.NFKC.String(s)))), " ")
	return strings.ReplaceAll(s, ": ", ":") // the gap after a caption is often a margin
}

// joinLetters turns "y o u" into "you", for a title that has an element for each
// letter. It never builds a number, since neighbouring digits may be two numbers.
func joinLetters(s string) string {
	var b strings.Builder
	last := ""
	for word := range strings.FieldsSeq(s) {
		single := utf8.RuneCountInString(last) == 1 && utf8.RuneCountInString(word) == 1
		numeric := strings.ContainsFunc(last+word, unicode.IsDigit) && !strings.ContainsFunc(last+word, unicode.IsLetter)
		if !single || numeric {
			b.WriteByte(' ')
		}
		b.WriteString(word)
		last = word
	}
	return b.String()
}

// closeUp removes the spaces from s, except those that keep two numbers apart.
func closeUp(s string) string {
	var b strings.Builder
	for word := range strings.FieldsSeq(s) {
		if cutsDigits(b.String(), word) {
			b.WriteByte(' ')
		}
		b.WriteString(word)
	}
	return b.String()
}

// ContainsValue is [strings.Contains], except that it does not find 10 in 100.
func ContainsValue(have, want string) bool { return contains(have, want, cutsDigits) }

// containsWords does not find "connected" in "disconnected" either, nor 100 in
// -100, 1,100 or 100.5.
func containsWords(have, want string) bool {
	return contains(have, want, func(before, after string) bool { return cutsNumber(before, after) || cutsWord(before, after) })
}

// StartsWord reports whether have holds want with more letters after it.
func StartsWord(have, want string) bool {
	longer := regexp.MustCompile(`(?:^|\PL)` + regexp.QuoteMeta(Normal(want)) + `\pL`)
	return longer.MatchString(Normal(have))
}

// contains reports whether want occurs in have without cutting anything in two
// at either end. The function cuts is given the text on both sides of each end.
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

func around(before, after string) (last, next rune) {
	last, _ = utf8.DecodeLastRuneInString(before)
	next, _ = utf8.DecodeRuneInString(after)
	return last, next
}

func cutsDigits(before, after string) bool {
	last, next := around(before, after)
	return unicode.IsDigit(last) && unicode.IsDigit(next)
}

// numberJoint matches a cut, marked by a NUL, at a number's sign or separator.
var numberJoint = regexp.MustCompile(`\d\x00[.,]\d|\d[.,]\x00\d|(?:^|[\s:(=])-\x00\d`)

func cutsNumber(before, after string) bool {
	return cutsDigits(before, after) || numberJoint.MatchString(before[max(0, len(before)-6):]+"\x00"+after[:min(2, len(after))])
}

// cutsWord counts only scripts that put spaces between their words.
func cutsWord(before, after string) bool {
	last, next := around(before, after)
	spaced := []*unicode.RangeTable{unicode.Latin, unicode.Greek, unicode.Cyrillic}
	return unicode.In(last, spaced...) && unicode.In(next, spaced...)
}
