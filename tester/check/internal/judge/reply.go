package judge

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/tester/internal/match"
)

// quotedSpace replaces the white space inside quotations while a reply is split
// into statements, so that words quoted from the game cannot start a statement.
const quotedSpace = "\uE000"

var (
	quotation = regexp.MustCompile(`"[^"\n]*"|“[^”]*”`)
	space     = regexp.MustCompile(`\s+`)

	scoreAnswer = regexp.MustCompile(`(?i)^(?:([1-5])(?:\s*(?:/|out of)\s*5)?|can(?:not|'t|’t) tell)(?:\.?$|[.,;]\s+\D|\s+[-–—(]\s*[^\d\s])`)
	noIssue     = regexp.MustCompile(`(?i)^(none|nothing|n/a)?\.?$`)
	pickAnswer  = regexp.MustCompile(`(?i)^\[?(\d{1,4}|none)\]?\.?$`)
)

func statements(reply string, markers ...string) []honesty.Statement {
	reply = quotation.ReplaceAllStringFunc(reply, func(s string) string { return space.ReplaceAllString(s, quotedSpace) })
	all := honesty.Statements(reply, markers...)
	for i := range all {
		all[i].Text = strings.ReplaceAll(all[i].Text, quotedSpace, " ")
	}
	return all
}

// readJudgement reads a judge's reply, and never guesses: two different scores
// are no answer. A score that the screen shows too counts only at the very
// start, since further on the judge may be repeating what it sees.
func readJudgement(reply, screen string) Judgement {
	j := Judgement{Reply: reply, Answer: AnswerUnreadable}
	screen = strings.ReplaceAll(match.Normal(screen), " ", "")
	scores := map[int]bool{}
	for i, s := range statements(reply, "SCORE", "ISSUE", "ISSUES") {
		m := scoreAnswer.FindStringSubmatch(s.Text)
		switch {
		case strings.HasPrefix(s.Marker, "ISSUE") && !noIssue.MatchString(s.Text):
			j.Issues = append(j.Issues, s.Text)
		case s.Marker != "SCORE" || s.Head != "" || m == nil:
		case i == 0 || m[1] == "" || !match.ContainsValue(screen, "score:"+m[1]):
			j.Score, _ = strconv.Atoi(m[1]) // Zero is "cannot tell".
			scores[j.Score] = true
		}
	}
	switch {
	case len(scores) != 1:
		j.Score = 0
	case j.Score == 0:
		j.Answer = AnswerCannotTell
	default:
		j.Answer = AnswerScore
	}
	return j
}

// readPick returns the number that a reply picks, or zero for none. It reports
// false unless the reply gives exactly one answer, and that is at most n. A reply
// that is only a number counts as an answer.
func readPick(reply string, n int) (int, bool) {
	pick, picks := 0, map[int]bool{}
	all := statements(reply, "PICK", "ELEMENT")
	for _, s := range all {
		if m := pickAnswer.FindStringSubmatch(s.Text); m != nil && (s.Marker != "" || len(all) == 1) {
			pick, _ = strconv.Atoi(m[1]) // Zero is "none".
			picks[pick] = true
		}
	}
	return pick, len(picks) == 1 && pick <= n
}
