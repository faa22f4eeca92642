package check

import (
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/internal/junit"
)

// JUnit returns the report as JUnit XML. The game's failure is a failure
// there, and the test's is an error.
func (r *Report) JUnit() ([]byte, error) {
	suite := junit.Suite{
		Name:      "playwitness check",
		Timestamp: r.FinishedAt.Format(time.RFC3339),
		Out:       strings.Join(slices.Concat(r.StandIns, r.Warnings), "\n"),
		Err:       strings.Join(r.Errors, "\n"),
	}
	for _, c := range r.Checks {
		suite.Add(c.junitCase(list.Filter(r.Findings, func(f Finding) bool { return c.Result == Failed && f.Check == c.Name })))
	}
	for _, name := range r.LeftOut {
		suite.Add(CheckResult{Name: name, Result: Skipped, Notes: []string{"Not among the chosen checks."}}.junitCase(nil))
	}
	// A failure outside the checks needs a case of its own, or CI would show green.
	if outside := list.Filter(r.Findings, func(f Finding) bool { return f.Check == "" }); len(outside) > 0 {
		suite.Add(CheckResult{Name: "the run", Result: Failed}.junitCase(outside))
	}
	return junit.Encode(suite)
}

func (c CheckResult) junitCase(findings []Finding) junit.Case {
	tc := junit.Case{Name: c.Name, Class: "playwitness", Time: c.Seconds, Out: strings.Join(c.Notes, "\n")}
	problem := func(first Finding) *junit.Problem {
		return &junit.Problem{Message: plain.Line(first.Text), Type: string(first.Cause), Text: strings.Join(list.Map(findings, Finding.detail), "\n")}
	}
	if games := list.Filter(findings, func(f Finding) bool { return f.Cause == CauseGame }); len(games) > 0 {
		tc.Failure = problem(games[0])
	} else if len(findings) > 0 {
		tc.Error = problem(findings[0])
	} else if c.Result == Skipped {
		tc.Skipped, tc.Out = &junit.Problem{Message: tc.Out}, ""
	}
	return tc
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
