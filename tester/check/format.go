package check

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
)

// Text returns the report for a person to read.
func (r *Report) Text() string {
	var b strings.Builder
	for _, c := range r.Checks {
		fmt.Fprintf(&b, "%-8s %s%s\n", c.Result, plain.Line(c.Name), c.scores())
		if c.Result != Skipped {
			for _, note := range c.Notes {
				fmt.Fprintf(&b, "%8s %s\n", "", plain.Line(note))
			}
		}
	}
	section(&b, "The game's failures", r.findings(CauseGame))
	section(&b, "The test's failures, which say nothing about the game", r.findings(CauseTest))
	section(&b, "Errors that the game had", r.Errors)
	section(&b, "Controls with no stable hook", each(r.MissingHooks, func(h MissingHook) string { return h.Element + ": add " + h.Add }))
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	if u := r.Usage; u.Calls > 0 {
		fmt.Fprintf(&b, "Asked %s in %s: %d tokens in, %d cached, %d out.\n", plain.Line(cmp.Or(plain.List(u.Models), "a model")),
			plain.Count(u.Calls, "call"), u.Tokens.Input, u.Tokens.Cached, u.Tokens.Output)
	}
	if r.Folder != "" {
		fmt.Fprintf(&b, "Saved in %s.\n", r.Folder)
	}
	fmt.Fprintf(&b, "%s. %s\n", strings.ToUpper(string(r.Verdict)), r.Summary)
	return b.String()
}

func (c CheckResult) scores() string {
	scored := filter(c.Looks, func(l LookResult) bool { return l.Score > 0 })
	if len(scored) == 0 {
		return ""
	}
	return " (scored " + some(each(scored, func(l LookResult) string { return fmt.Sprint(l.Score) }), 5) + " of 5)"
}

func (r *Report) findings(cause Cause) []string {
	return each(filter(r.Findings, func(f Finding) bool { return f.Cause == cause }), func(f Finding) string {
		if f.Check == "" {
			return f.detail()
		}
		return plain.Line(f.Check) + ", " + f.detail()
	})
}

func (f Finding) detail() string {
	if f.Picture == "" {
		return f.Text
	}
	return f.Text + "\nPicture: " + f.Picture
}

// section indents every line of an item, so that none can pass for one of ours.
func section(b *strings.Builder, heading string, items []string) {
	const shown = 30
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(b, "\n%s:\n", heading)
	for _, item := range items[:min(len(items), shown)] {
		fmt.Fprintf(b, "  - %s\n", strings.ReplaceAll(plain.Text(item), "\n", "\n    "))
	}
	if len(items) > shown {
		fmt.Fprintf(b, "  and %d more in the JSON report\n", len(items)-shown)
	}
}

type junitSuite struct {
	XMLName   xml.Name    `xml:"testsuite"`
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    float64       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Notes   string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr,omitempty"`
	Type    Cause  `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit returns the report as JUnit XML. The game's failure is a failure
// there, and the test's is an error.
func (r *Report) JUnit() ([]byte, error) {
	suite := junitSuite{Name: "playwitness check", Timestamp: r.FinishedAt.Format(time.RFC3339)}
	for _, c := range r.Checks {
		suite.add(c, filter(r.Findings, func(f Finding) bool { return c.Result == Failed && f.Check == c.Name }))
	}
	// A file of skipped checks alone would be shown as green.
	if outside := filter(r.Findings, func(f Finding) bool { return f.Check == "" }); len(outside) > 0 {
		suite.add(CheckResult{Name: "the run", Result: Failed}, outside)
	}
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data), nil
}

func (s *junitSuite) add(c CheckResult, findings []Finding) {
	tc := junitCase{Name: c.Name, Class: "playwitness", Time: c.Seconds, Notes: strings.Join(c.Notes, "\n")}
	problem := func(first Finding) *junitProblem {
		return &junitProblem{Message: plain.Line(first.Text), Type: first.Cause, Text: strings.Join(each(findings, Finding.detail), "\n")}
	}
	if games := filter(findings, func(f Finding) bool { return f.Cause == CauseGame }); len(games) > 0 {
		tc.Failure = problem(games[0])
		s.Failures++
	} else if len(findings) > 0 {
		tc.Error = problem(findings[0])
		s.Errors++
	} else if c.Result == Skipped {
		tc.Skipped, tc.Notes = &junitProblem{Message: tc.Notes}, ""
		s.Skipped++
	}
	s.Tests++
	s.Cases = append(s.Cases, tc)
}
