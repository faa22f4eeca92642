package honesty

import (
	"regexp"
	"slices"
	"strings"
)

// Change is the answer to "what changed, and did it help?".
type Change struct {
	// Understood is what the tester took the change to be.
	Understood string
	// Verdict is Better, Worse, NoDifference or Unclear, until it is forced.
	Verdict Verdict
	// Said is the tester's own words, when they were no verdict.
	Said       string
	Why        string
	Regression Regression
	Where      Where
}

// Regression is the answer to "did anything get worse?". The zero value is
// "did not say", which is not the same as "nothing".
type Regression struct {
	Answered bool   `json:"answered"`
	Text     string `json:"text"`
}

// Where says whether the tester got to the thing that changed. The zero value
// is "did not say".
type Where struct {
	// Frames are the pictures that it says show the changed thing.
	Frames []int `json:"frames,omitempty"`
	// NotReached is set if it says that it never got there.
	NotReached bool `json:"notReached,omitempty"`
	// NotThere is set if it says that it got there, and that the change which
	// was described has not been made. Frames then show where it should be.
	NotThere bool `json:"notThere,omitempty"`
	// Said is the tester's own words, when they were none of these.
	Said string `json:"said,omitempty"`
}

var (
	notReached = regexp.MustCompile(`(?i)^\W*(?:none\W+|i )?(?:(?:did|could|have) ?n[o'’]t|not|never)[ -]reach(?:ed)?\b`)
	notThere   = regexp.MustCompile(`(?i)^\W*(?:not there|missing|absent)\b[\s,;:.–—-]*`)
	// labelled begins something other than the answer above it.
	labelled  = regexp.MustCompile(`^\W*[A-Z]{3,}\b[^:]*(?::|$)`)
	exception = regexp.MustCompile(`(?i)^\W*(?:but|however|except|(?:al)?though|apart from)\b`)
)

// ReadChange reads the lines CHANGE:, VERDICT:, WHY:, WORSE: and WHERE:. A
// verdict is exactly "better", "worse" or "no difference". Any other words,
// and two verdicts that disagree, are [Unclear], never the nearest one.
func ReadChange(reply string) Change {
	lines := map[string][]string{}
	all := Statements(reply, "CHANGE", "VERDICT", "WHY", "WORSE", "WHERE")
	for i, s := range all {
		if s.Marker == "" || s.Head != "" || strings.Trim(s.Text, "-–—.… ") == "" || s.echoed() {
			continue
		}
		if s.Marker != "VERDICT" && s.Marker != "WHERE" {
			s.Text += sequel(s, all[i+1:])
		}
		lines[s.Marker] = append(lines[s.Marker], s.Text)
	}
	answer := func(marker string) string { return strings.Join(distinct(lines[marker]), "; ") }
	c := Change{
		Understood: answer("CHANGE"),
		Verdict:    agreed(lines["VERDICT"]),
		Why:        answer("WHY"),
		Where:      readWhere(answer("WHERE")),
	}
	if c.Verdict == Unclear {
		c.Said = answer("VERDICT")
	}
	c.Regression.Text = answer("WORSE")
	c.Regression.Answered = c.Regression.Text != ""
	return c
}

// sequel returns the lines that continue an answer, since "Nothing in the menu"
// may be followed by "But the boss...". After a blank line or a bare "nothing",
// only a line that makes such an exception counts.
func sequel(answer Statement, rest []Statement) string {
	var text strings.Builder
	for _, s := range rest {
		over := s.apart && !bullet.MatchString(s.Source) || text.Len() == 0 && none.MatchString(answer.Text)
		if !s.isProse() || labelled.MatchString(s.Source) || over && !exception.MatchString(s.Source) {
			break
		}
		text.WriteString(" " + unemphasize(s.Source))
	}
	return text.String()
}

func agreed(lines []string) Verdict {
	verdicts := make([]Verdict, len(lines))
	for i, line := range lines {
		verdicts[i] = readVerdict(line)
	}
	verdicts = slices.Compact(verdicts)
	if len(verdicts) != 1 {
		return Unclear
	}
	return verdicts[0]
}

func readVerdict(line string) Verdict {
	words := strings.Fields(strings.ToLower(strings.Trim(line, ` .!*_"'“”`)))
	switch strings.Join(words, " ") {
	case "better":
		return Better
	case "worse":
		return Worse
	case "no difference", "no-difference", "no real difference":
		return NoDifference
	}
	return Unclear
}

func readWhere(text string) Where {
	if notReached.MatchString(text) && !pictureReference.MatchString(text) {
		return Where{NotReached: true}
	}
	if lead := notThere.FindString(text); lead != "" {
		rest := strings.TrimSuffix(text[len(lead):], ".")
		if pictures, ok := citation(rest); ok || rest == "" {
			return Where{NotThere: true, Frames: pictures}
		}
		return Where{NotThere: true, Said: rest}
	}
	if pictures, ok := citation(strings.TrimSuffix(text, ".")); ok {
		return Where{Frames: pictures}
	}
	return Where{Said: text}
}
