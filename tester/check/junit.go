package check

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/list"
)

type junitSuite struct {
	XMLName    xml.Name    `xml:"testsuite"`
	Name       string      `xml:"name,attr"`
	Tests      int         `xml:"tests,attr"`
	Failures   int         `xml:"failures,attr"`
	Errors     int         `xml:"errors,attr"`
	Skipped    int         `xml:"skipped,attr"`
	Time       float64     `xml:"time,attr"`
	Timestamp  string      `xml:"timestamp,attr"`
	Cases      []junitCase `xml:"testcase"`
	Notes      string      `xml:"system-out,omitempty"`
	GameErrors string      `xml:"system-err,omitempty"`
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
	suite := junitSuite{
		Name:       "playwitness check",
		Timestamp:  r.FinishedAt.Format(time.RFC3339),
		Notes:      strings.Join(slices.Concat(r.StandIns, r.Warnings), "\n"),
		GameErrors: strings.Join(r.Errors, "\n"),
	}
	for _, c := range r.Checks {
		suite.add(c, list.Filter(r.Findings, func(f Finding) bool { return c.Result == Failed && f.Check == c.Name }))
	}
	for _, name := range r.LeftOut {
		suite.add(CheckResult{Name: name, Result: Skipped, Notes: []string{"Not among the chosen checks."}}, nil)
	}
	// A failure outside the checks needs a case of its own, or CI would show green.
	if outside := list.Filter(r.Findings, func(f Finding) bool { return f.Check == "" }); len(outside) > 0 {
		suite.add(CheckResult{Name: "the run", Result: Failed}, outside)
	}
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Time    float64  `xml:"time,attr"`
		Suite   junitSuite
	}{Time: suite.Time, Suite: suite}, "", "  ")
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data), nil
}

func (s *junitSuite) add(c CheckResult, findings []Finding) {
	tc := junitCase{Name: c.Name, Class: "playwitness", Time: c.Seconds, Notes: strings.Join(c.Notes, "\n")}
	problem := func(first Finding) *junitProblem {
		return &junitProblem{Message: plain.Line(first.Text), Type: first.Cause, Text: strings.Join(list.Map(findings, Finding.detail), "\n")}
	}
	if games := list.Filter(findings, func(f Finding) bool { return f.Cause == CauseGame }); len(games) > 0 {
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
	s.Time = math.Round(1000*(s.Time+c.Seconds)) / 1000
	s.Cases = append(s.Cases, tc)
}

func (f Finding) detail() string {
	text := f.Text
	if f.Picture != "" {
		text += "\nPicture: " + f.Picture
	}
	if f.Expected != "" {
		text += "\nAccepted picture: " + f.Expected
	}
	return text
}
