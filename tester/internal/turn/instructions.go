package turn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/honesty"
)

var (
	rightClick = regexp.MustCompile(`(?i)\b(right)[ _-](click[*_]*:)`)
	// paired is a hold and a tap on one line, as the prompt lists them.
	paired = regexp.MustCompile(`(?im)^(\W*(?:TAP|HOLD):[^|\n]+)\s\|\s+((?:TAP|HOLD):)`)
)

// invented are verbs that models make up. They are read only to be named back.
var invented = []string{"PRESS", "RELEASE", "SCROLL"}

// rank says how surely a statement is the instruction, the surest first.
type rank int

const (
	marked     rank = iota
	doubtful        // "Type: a password", which may be only words
	bare            // "Wait." or "Done."
	doneInline      // "The bar is full. Done!"
	unreadable      // no instruction
)

// instructions returns the reply's instructions by rank, and the lines that
// seem meant as one.
func instructions(reply string) (asked []honesty.Statement, unread []string) {
	verbs := slices.Clone(invented)
	for _, v := range []Verb{Tap, Hold, Click, RightClick, Move, Drag, Type, Enter, Wait, Done} {
		verbs = append(verbs, string(v))
	}
	reply = paired.ReplaceAllString(rightClick.ReplaceAllString(reply, "$1$2"), "$1\n$2")
	statements := honesty.Statements(reply, verbs...)
	anyCapitals := slices.ContainsFunc(statements, inCapitals)
	var ranked [unreadable][]honesty.Statement
	for _, s := range statements {
		if Verb(s.Marker) == Wait {
			s.Text = withoutRemark(strings.TrimSpace(s.Head + " " + s.Text))
		}
		if r := rankOf(s, anyCapitals); r != unreadable {
			ranked[r] = append(ranked[r], s)
		} else if inCapitals(s) && len(strings.Fields(s.Head)) <= 2 {
			unread = append(unread, s.Source)
		}
	}
	return slices.Concat(ranked[:]...), unread
}

func rankOf(s honesty.Statement, anyCapitals bool) rank {
	switch verb := Verb(s.Marker); {
	case verb == Done && s.Head == "" && s.Inline:
		return doneInline
	case verb == Done && s.Head == "", verb == Wait && duration.ReplaceAllString(s.Text, "") == "":
		return bare
	case verb == "", verb == Wait, s.Head != "", s.Raw == "", slices.Contains(invented, s.Marker):
		return unreadable
	// Beside a marker in capitals, "Move: arrow keys" is a quotation.
	case !inCapitals(s) && (s.Inline || anyCapitals && (verb == Move || verb == Type)):
		return doubtful
	}
	return marked
}

func inCapitals(s honesty.Statement) bool {
	return s.Marker != "" && strings.Contains(s.Source, s.Marker)
}
