package check

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	decoration = strings.NewReplacer("*", "", "_", "", "`", "", "#", "")
	quotation  = regexp.MustCompile(`"[^"]*"|“[^”]*”`)
	listMark   = regexp.MustCompile(`^\s*([-+•]|\d+[.)])\s+`)

	// A marker counts at the start of a line or after the end of a sentence.
	issueMarker = regexp.MustCompile(`(?i)(?:^|[.!?]\s+)issues?(?: \d+)?\s*:\s*(.*)`)
	scoreMarker = regexp.MustCompile(`(?i)(?:^|[.!?]\s+)score\s*:\s*(?:([1-5])(?:\s*(?:/|out of)\s*5)?|(can(?:not|'t|’t) tell))` +
		`(?:\s*$|[.,;](?:\s+\D|\s*$)|\s+[-–—(]\s*[^\d\s])`)
	noIssue = regexp.MustCompile(`(?i)^(none|nothing|n/a)?\.?$`)

	pickAnswer = regexp.MustCompile(`(?i)^(?:(?:pick|element|answer)\s*:\s*)?\[?(\d{1,4}|none)\]?\.?$`)
)

// replyLines returns the lines of a reply without their Markdown.
func replyLines(reply string) []string {
	var lines []string
	for line := range strings.Lines(reply) {
		if line = strings.TrimSpace(listMark.ReplaceAllString(decoration.Replace(line), "")); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// readJudgement reads a judge's reply, and never guesses. A score counts
// neither in a quotation nor in an issue, and two different ones are no answer.
// Nor is a score that the screen shows too, in a reply that also has prose:
// the judge may only be repeating it.
func readJudgement(reply, screen string) Judgement {
	j := Judgement{Reply: reply, Answer: AnswerUnreadable}
	answers, prose := map[int]bool{}, false
	for _, line := range replyLines(reply) {
		unquoted := quotation.ReplaceAllStringFunc(line, func(s string) string { return strings.Repeat("x", len(s)) })
		if at := issueMarker.FindStringSubmatchIndex(unquoted); at != nil {
			if issue := line[at[2]:]; !noIssue.MatchString(issue) {
				j.Issues = append(j.Issues, issue)
			}
			unquoted = unquoted[:at[0]]
		}
		found := scoreMarker.FindAllStringSubmatch(unquoted, -1)
		for _, m := range found {
			j.Score, _ = strconv.Atoi(m[1]) // Zero is "cannot tell".
			answers[j.Score] = true
		}
		prose = prose || unquoted != "" && !strings.HasPrefix(strings.ToLower(unquoted), "score")
	}
	echo := prose && containsWhole(strings.ReplaceAll(normal(screen), " ", ""), "score:"+strconv.Itoa(j.Score))
	switch {
	case len(answers) != 1 || echo && j.Score > 0:
		j.Score = 0
	case j.Score == 0:
		j.Answer = AnswerCannotTell
	default:
		j.Answer = AnswerScore
	}
	return j
}

// readPick returns the number that a reply picks, zero for none, and whether
// it gives exactly one answer, from 1 to n.
func readPick(reply string, n int) (int, bool) {
	pick, answers := 0, map[int]bool{}
	for _, line := range replyLines(reply) {
		if m := pickAnswer.FindStringSubmatch(line); m != nil {
			pick, _ = strconv.Atoi(m[1]) // Zero is "none".
			answers[pick] = true
		}
	}
	return pick, len(answers) == 1 && pick <= n
}
