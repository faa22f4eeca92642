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
	emphasis = "[*_`]*"
)

var (
	twoWordClick = regexp.MustCompile(`(?i)\b(right|double)[ _-](click[*_]*:)`)
	// paired is a hold and a tap on one line, as a prompt may list them.
	paired = regexp.MustCompile(`(?im)^(\W*(?:THEN\s+)?(?:TAP|HOLD):[^|\n]+)\s\|\s+((?:TAP|HOLD|CLICK|PRESS):)`)

	// leadingThen begins a line with "then" and a verb. "Then wait." is prose, so
	// it counts only if one of them is in capitals or the verb has its colon.
	leadingThen = regexp.MustCompile(`(?im)^[^\pL\n]*(then)\b[*_` + "`" + `,:]*\s+(?:[-*]\s)?(` + emphasis + `(` + verbs + `|` + invented + `)\b` + emphasis + `(:?))`)
	// inlineThen follows another instruction on its line.
	inlineThen = regexp.MustCompile(`[,;.]?\s+(?:\|\s+)?` + emphasis + `(?i:then)` + emphasis + `\s+(` + emphasis + `(?:(?:` + verbs + `)` + emphasis + `:|(?:` + alone + `)\b))`)
	// instructionLine begins with a verb. What follows TYPE is typed whole, THEN included.
	instructionLine = regexp.MustCompile(`(?m)^[^\pL\n]*(?:(?:` + withColon + `)` + emphasis + `:|(?:WAIT|RELOAD)\b).*`)

	untilText    = regexp.MustCompile(`(?i)\buntil\s+(?:"[^"\n]+"|“[^”\n]+”)`)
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
	reply = twoWordClick.ReplaceAllString(reply, "$1$2")
	reply = paired.ReplaceAllString(reply, "$1\n$2")
	reply = markThens(reply)
	// With a colon, these two read like every other instruction.
	reply = waitUntil.ReplaceAllString(reply, "$1:$2")
	reply = rewindNumber.ReplaceAllString(reply, "$1: $2")

	all := honesty.Statements(reply, strings.Split(verbs+"|"+invented+"|"+nextPart, "|")...)
	for i := range all {
		s := &all[i]
		s.Head, s.Text, s.Raw, s.Source = restore.Replace(s.Head), restore.Replace(s.Text), restore.Replace(s.Raw), restore.Replace(s.Source)
	}
	return all
}

// hideUntilTexts swaps each text that a part waits for with a number, because
// the colon or the full stop in "Score: 10" would otherwise cut its line in two.
func hideUntilTexts(reply string) (hidden string, restore *strings.Replacer) {
	var swaps []string
	hidden = untilText.ReplaceAllStringFunc(reply, func(text string) string {
		token := fmt.Sprintf("until \"\uE000%d\"", len(swaps))
		swaps = append(swaps, token, text)
		return token
	})
	return hidden, strings.NewReplacer(swaps...)
}

func markThens(reply string) string {
	const mark = "\n" + nextPart + ": here\n"
	reply = leadingThen.ReplaceAllStringFunc(reply, func(found string) string {
		m := leadingThen.FindStringSubmatch(found)
		then, instruction, verb, colon := m[1], m[2], m[3], m[4]
		if then != "THEN" && verb != strings.ToUpper(verb) && colon == "" {
			return found
		}
		// Emphasis that opened before THEN still has to close at the end of the line.
		before := found[:strings.Index(found, then)]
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
	// Beside a marker in capitals, "Move: arrow keys" is a quotation.
	case !inCapitals(s) && (s.Inline || anyCapitals && (verb == Move || verb == Type || verb == Rewind)):
		return doubtful
	}
	return marked
}

// isWait tells an instruction to wait from prose such as "Wait, is that a door?".
func isWait(s honesty.Statement) bool {
	rest, _ := cutTiming(s.Text)
	return rest == "" || inCapitals(s) && anyUntil.MatchString(rest)
}

func inCapitals(s honesty.Statement) bool {
	return s.Marker != "" && strings.Contains(s.Source, s.Marker)
}
