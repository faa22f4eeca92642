package turn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/honesty"
)

const (
	// withColon are the verbs that take something after a colon, other than TYPE.
	withColon = `TAP|HOLD|CLICK|DOUBLECLICK|RIGHTCLICK|PRESS|MOVE|DRAG|SCROLL|ENTER|REWIND`
	alone     = `WAIT|RELOAD|DONE`
	verbs     = withColon + `|TYPE|` + alone
	// invented are verbs that models make up. They are read only to be named back.
	invented = `RELEASE`
	// nextPart is a marker of our own, which stands in for each THEN that counts.
	nextPart = "NEXTPART"
	// placeholder begins the number that stands in for a hidden text.
	placeholder = "\uE000"
	emphasis    = "[*_`]*"
)

var (
	twoWordClick = regexp.MustCompile(`(?i)\b(right|double)[ _-](click[*_]*:)`)
	// paired is a hold and a tap on one line, as a prompt may list them.
	paired = regexp.MustCompile(`(?im)^(\W*(?:THEN\s+)?(?:TAP|HOLD):[^|\n]+)\s\|\s+((?:TAP|HOLD|CLICK|PRESS):)`)

	// leadingThen begins a line with "then" and a verb. It may still be prose.
	leadingThen = regexp.MustCompile(`(?im)^[^\pL\n]*(then)\b[*_` + "`" + `,:]*\s+(?:[-*]\s)?(` + emphasis + `(` + verbs + `|` + invented + `)\b` + emphasis + `(:?))`)
	// inlineThen follows another instruction on its line.
	inlineThen = regexp.MustCompile(`[,;.]?\s+(?:\|\s+)?` + emphasis + `(?i:then)` + emphasis + `\s+(` + emphasis + `(?:(?:` + verbs + `)` + emphasis + `:|(?:` + alone + `)\b))`)
	// instructionLine begins with a verb. What follows TYPE is typed whole, THEN included.
	instructionLine = regexp.MustCompile(`(?m)^[^\pL\n]*(?:(?:` + withColon + `)` + emphasis + `:|(?:WAIT|RELOAD)\b).*`)
	// typed is a TYPE and the rest of its line, which has to stay as it was written.
	typed = regexp.MustCompile(`(?s)(?:\bTYPE|^[^\pL]*(?:THEN[^\pL]+)?(?i:type))` + emphasis + `:.*`)
	// verbInCapitals shows that a reply writes its instructions as it was asked to.
	verbInCapitals = regexp.MustCompile(`\b(?:` + verbs + `)\b`)

	// untilText also matches a stray placeholder, so that a reply cannot write one of its own.
	untilText    = regexp.MustCompile(`(?i)\buntil\s+(?:"[^"\n]+"|“[^”\n]+”)|` + placeholder)
	waitUntil    = regexp.MustCompile(`\b(WAIT` + emphasis + `)(\s+(?i:(?:for\s+` + span + `\s+)?until\s+` + condition + `))`)
	rewindNumber = regexp.MustCompile(`(?m)^([^\pL\n]*REWIND` + emphasis + `)\s+((?i:to\s+)?(?i:picture\s+)?#?\d)`)
)

// instructions returns the reply's instructions in a group for each part, the
// surest first in each, and the lines that only seem meant as instructions.
func instructions(reply string) (groups [][]honesty.Statement, unread []string) {
	var group []honesty.Statement
	for _, s := range append(statements(reply), honesty.Statement{Marker: nextPart}) {
		if s.Marker != nextPart {
			group = append(group, s)
			continue
		}
		asked, lost := ranked(group)
		if len(asked) > 0 {
			groups = append(groups, asked)
		}
		group, unread = nil, append(unread, lost...)
	}
	return groups, unread
}

// statements splits a reply at its verbs and at each THEN.
func statements(reply string) []honesty.Statement {
	reply, restore := hideUntilTexts(reply)
	reply = respell(reply)
	reply = paired.ReplaceAllString(reply, "$1\n$2")
	reply = markThens(reply)
	// With a colon, this reads like every other instruction.
	reply = rewindNumber.ReplaceAllString(reply, "$1: $2")

	all := honesty.Statements(reply, strings.Split(verbs+"|"+invented+"|"+nextPart, "|")...)
	for i := range all {
		s := &all[i]
		s.Head, s.Text, s.Raw, s.Source = restore.Replace(s.Head), restore.Replace(s.Text), restore.Replace(s.Raw), restore.Replace(s.Source)
	}
	return all
}

// respell writes "double click:" as one word, and gives "WAIT until" a colon, so
// that they read like every other instruction.
func respell(reply string) string {
	var b strings.Builder
	for line := range strings.Lines(reply) {
		typing := typed.FindString(line)
		before := twoWordClick.ReplaceAllString(strings.TrimSuffix(line, typing), "$1$2")
		b.WriteString(waitUntil.ReplaceAllString(before, "$1:$2") + typing)
	}
	return b.String()
}

// hideUntilTexts swaps each text that a part waits for with a number, because
// the colon or the full stop in "Score: 10" would otherwise cut its line in two.
func hideUntilTexts(reply string) (hidden string, restore *strings.Replacer) {
	var swaps []string
	hidden = untilText.ReplaceAllStringFunc(reply, func(text string) string {
		token := fmt.Sprintf(`until "%s%d"`, placeholder, len(swaps))
		swaps = append(swaps, token, text)
		return token
	})
	return hidden, strings.NewReplacer(swaps...)
}

// markThens puts a nextPart line in place of each THEN that joins two instructions.
func markThens(reply string) string {
	const mark = "\n" + nextPart + ": here\n"
	anyCapitals := verbInCapitals.MatchString(reply)
	reply = leadingThen.ReplaceAllStringFunc(reply, func(found string) string {
		m := leadingThen.FindStringSubmatch(found)
		then, instruction, verb, colon := m[1], m[2], m[3], m[4]
		// "Then wait." is prose. Beside capitals, so is "Then type: your name".
		lowerCase := then != "THEN" && verb != strings.ToUpper(verb)
		everydayWord := slices.Contains([]Verb{Move, Type, Wait, Done}, Verb(strings.ToUpper(verb)))
		if lowerCase && (colon == "" || anyCapitals && everydayWord) {
			return found
		}
		// Emphasis that opened before THEN still has to close at the end of the line.
		before, _, _ := strings.Cut(found, then)
		opening := before[len(strings.TrimRight(before, "*_`")):]
		if strings.Contains(strings.TrimSuffix(found, instruction), then+opening) {
			opening = ""
		}
		return mark + opening + instruction
	})
	return instructionLine.ReplaceAllStringFunc(reply, func(line string) string {
		return inlineThen.ReplaceAllString(line, mark+"$1")
	})
}

// rank says how surely a statement is the instruction, the surest first.
type rank int

const (
	marked     rank = iota
	doubtful        // "Type: a password", which may be only words
	bare            // "Wait." or "Done."
	doneInline      // "The bar is full. Done!"
	lastResort      // "Rewind: 3" or "REWIND: R", which a game's own screen may say
	unreadable      // no instruction
)

func ranked(statements []honesty.Statement) (asked []honesty.Statement, unread []string) {
	anyCapitals := slices.ContainsFunc(statements, inCapitals)
	var byRank [unreadable][]honesty.Statement
	for _, s := range statements {
		if Verb(s.Marker) == Wait {
			s.Text = withoutRemark(strings.TrimSpace(s.Head + " " + s.Text))
		}
		if r := rankOf(s, anyCapitals); r != unreadable {
			byRank[r] = append(byRank[r], s)
		} else if inCapitals(s) && len(strings.Fields(s.Head)) <= 2 {
			unread = append(unread, s.Source)
		}
	}
	return slices.Concat(byRank[:]...), unread
}

func rankOf(s honesty.Statement, anyCapitals bool) rank {
	switch verb := Verb(s.Marker); {
	case verb == Done && s.Head == "" && s.Inline:
		return doneInline
	case verb == Wait && !inCapitals(s) && isWait(s) && anyUntil.MatchString(s.Text):
		return lastResort
	case verb == Done && s.Head == "", verb == Wait && isWait(s):
		return bare
	// "Reload." is prose in a shooter.
	case verb == Reload && inCapitals(s) && s.Head == "" && s.Text == "":
		return bare
	case verb == "", verb == Reload, verb == Wait, s.Head != "", s.Raw == "", slices.Contains(strings.Split(invented, "|"), s.Marker):
		return unreadable
	// "PRESS: Space" is a guess at our grammar, and "Rewind: R" is a game's help.
	case (verb == Press || verb == Scroll || verb == DoubleClick) && !startsWithPoint.MatchString(s.Text),
		verb == Rewind && !inCapitals(s) && !pictureNumber.MatchString(s.Text):
		return unreadable
	case slices.Contains([]Verb{Press, Scroll, DoubleClick, Rewind}, verb) && (!inCapitals(s) || !wellFormed(s)):
		return lastResort
	// Beside a marker in capitals, "Move: arrow keys" is a quotation.
	case !inCapitals(s) && (s.Inline || anyCapitals && (verb == Move || verb == Type)):
		return doubtful
	}
	return marked
}

// wellFormed reports whether a press, a scroll, a double click or a rewind is
// followed by what it takes, and by nothing else.
func wellFormed(s honesty.Statement) bool {
	switch Verb(s.Marker) {
	case Rewind:
		return pictureNumber.MatchString(withoutRemark(s.Text))
	case Scroll:
		return distance.MatchString(withoutRemark(s.Text))
	}
	point, _, _ := cutLength(s.Text)
	return onePoint.MatchString(point)
}

// isWait tells an instruction to wait from prose such as "Wait, is that a door?".
func isWait(s honesty.Statement) bool {
	rest, _ := cutTiming(s.Text)
	return rest == "" || inCapitals(s) && anyUntil.MatchString(rest)
}

func inCapitals(s honesty.Statement) bool {
	return s.Marker != "" && strings.Contains(s.Source, s.Marker)
}
