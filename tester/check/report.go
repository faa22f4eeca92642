package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/list"
)

const reportVersion = 1

// Verdict says whether the build may ship.
type Verdict string

// The verdicts. A run that says nothing about the game fails too.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
)

// Cause says whose fault a failure is.
type Cause string

// The causes.
const (
	CauseGame Cause = "game" // the game did something wrong
	CauseTest Cause = "test" // the run says nothing about the game
)

// Result is how one check ended.
type Result string

// The results.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	Skipped Result = "not-run"
)

// Report is the outcome of a checklist. As JSON it is .test-report.json.
type Report struct {
	Version int     `json:"version"`
	Verdict Verdict `json:"verdict"`
	// Cause is empty for a pass, and CauseGame if any finding is the game's.
	Cause      Cause     `json:"cause,omitempty"`
	Functional Tally     `json:"functional"`
	Visual     Scores    `json:"visual"`
	Summary    string    `json:"summary"`
	FinishedAt time.Time `json:"finishedAt"`

	Checks   []CheckResult `json:"checks"`
	Findings []Finding     `json:"findings"`
	// LeftOut names the checks that Options.Only left out. If there are any, a pass
	// is not the whole checklist's.
	LeftOut []string `json:"leftOut,omitempty"`
	// Accepted lists the pictures that Options.Accept wrote.
	Accepted []string `json:"accepted,omitempty"`
	// MissingHooks are the controls seen during the run that have no stable hook.
	MissingHooks []MissingHook `json:"missingHooks"`
	// Errors lists what the game threw, logged as an error or failed to load.
	Errors []string `json:"errors,omitempty"`
	// StandIns lists how the run differed from a player's: what was stood in for,
	// blocked or left on real time.
	StandIns []string `json:"standIns,omitempty"`
	// Warnings are about the build, the models or how little the run shows. They
	// never change the verdict.
	Warnings []string `json:"warnings,omitempty"`
	Usage    Usage    `json:"usage"`
	// Folder holds tape.json, the pictures, and the report as JSON, Markdown and
	// HTML. Like every path in the report, it is relative to the project.
	Folder string `json:"folder,omitempty"`

	// game is what the page calls the game.
	game string
}

// Tally counts the checks that have no look.
type Tally struct {
	Passed int `json:"passed"`
	Total  int `json:"total"`
}

// Scores sums up the looks that got a score.
type Scores struct {
	Average     float64 `json:"average_score"`
	Evaluations int     `json:"evaluations"`
}

// Usage is what the judges were asked for.
type Usage struct {
	Models []string      `json:"models,omitempty"`
	Calls  int           `json:"calls"`
	Tokens backend.Usage `json:"tokens"`
}

// CheckResult is how one check went.
type CheckResult struct { //nolint:revive // Result is the outcome alone, and Check the input.
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Visual is set if the check has a look.
	Visual  bool    `json:"visual,omitempty"`
	Seconds float64 `json:"seconds"`
	// Notes are what a reader should know besides, such as a step whose
	// element a model picked, or why the check did not run.
	Notes []string     `json:"notes,omitempty"`
	Looks []LookResult `json:"looks,omitempty"`
	// Steps are the steps that ran. A repeat counts as one.
	Steps []StepResult `json:"steps,omitempty"`
	// Clip is a GIF of the way to its failure, if [Options.Clips] asked for one.
	// ClipNote says why there is none, or what a viewer should know about it.
	Clip     string `json:"clip,omitempty"`
	ClipNote string `json:"clipNote,omitempty"`
}

// StepResult is one step that ran.
type StepResult struct {
	// Text describes the step, as its String method does.
	Text string `json:"text"`
	// Picture shows the game after the step.
	Picture string `json:"picture,omitempty"`
}

// MissingHook is a control that no stable locator can name.
type MissingHook struct {
	// Element describes the control.
	Element string `json:"element"`
	// Add is the attribute that the builder could give it.
	Add string `json:"add"`
}

// Finding is one failure.
type Finding struct {
	// Check is empty if the failure belongs to no check, such as a failed launch.
	Check   string `json:"check"`
	Cause   Cause  `json:"cause"`
	Text    string `json:"text"`
	Picture string `json:"picture,omitempty"`
	// Expected is set if a [Picture] step found a difference. It is the accepted
	// picture, and both it and Picture have a box around the region that differs.
	Expected string `json:"expected,omitempty"`
}

// LookResult is how one [Look] was judged.
type LookResult struct {
	Rubric string `json:"rubric"`
	Min    int    `json:"min"`
	// Score is the score that stands, or zero if none does.
	Score      int         `json:"score,omitempty"`
	Picture    string      `json:"picture,omitempty"`
	Judgements []Judgement `json:"judgements"`
}

// Answer is what a judge's reply was read as.
type Answer string

// The answers.
const (
	AnswerScore      Answer = "score"
	AnswerCannotTell Answer = "cannot-tell"
	AnswerUnreadable Answer = "unreadable"
)

// Judgement is one model's reply to a look, in a conversation of its own.
type Judgement struct {
	Model  string   `json:"model,omitempty"`
	Answer Answer   `json:"answer"`
	Score  int      `json:"score,omitempty"`
	Issues []string `json:"issues,omitempty"`
	// Reply is the reply as it came.
	Reply string `json:"reply"`
}

// NotRun returns the failing report of checks that could not be run, as after
// a failed launch. With no reason, it says that the check was started and did
// not finish. Save that report first, so that a crash leaves no old pass behind.
func NotRun(checks []Check, cause Cause, reason string) *Report {
	reason = cmp.Or(reason, "The check was started and did not finish.")
	r := &Report{Checks: list.Map(checks, newResult), Findings: []Finding{{Cause: cause, Text: reason}}}
	r.conclude()
	return r
}

func newResult(c Check) CheckResult {
	return CheckResult{Name: c.Name, Result: Skipped, Visual: slices.ContainsFunc(flatten(c.Steps), is[Look])}
}

// conclude computes the verdict and the totals from the checks and findings.
func (r *Report) conclude() {
	r.Version, r.FinishedAt = reportVersion, time.Now().UTC().Truncate(time.Millisecond)
	r.Findings, r.MissingHooks = append([]Finding{}, r.Findings...), append([]MissingHook{}, r.MissingHooks...)
	r.count()
	passed := r.number(Passed)
	switch {
	case slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Cause == CauseGame }):
		r.Verdict, r.Cause, r.Summary = Fail, CauseGame, "The game failed"
	case len(r.Findings) > 0 || passed == 0 || passed < len(r.Checks):
		r.Verdict, r.Cause, r.Summary = Fail, CauseTest, "The test failed, which says nothing about the game"
	case len(r.LeftOut) > 0:
		r.Verdict, r.Cause, r.Summary = Pass, "", "The chosen checks passed"
	default:
		r.Verdict, r.Cause, r.Summary = Pass, "", "The build passed"
	}
	tally := fmt.Sprintf("%d of %s passed", passed, plain.Count(len(r.Checks), "check"))
	if r.Verdict == Fail && passed > 0 && passed == len(r.Checks) {
		r.Summary += ", although " + tally
	} else if len(r.Checks) > 0 {
		r.Summary += ": " + tally
	}
	if n := r.number(Skipped); n > 0 {
		r.Summary += fmt.Sprintf(", and %d did not run", n)
	}
	r.Summary += "."
	if n := len(r.LeftOut); n > 0 {
		r.Summary += fmt.Sprintf(" That leaves out %s.", plain.Count(n, "check"))
	}
}

func (r *Report) count() {
	r.Functional, r.Visual = Tally{}, Scores{}
	sum := 0
	for _, c := range r.Checks {
		if !c.Visual {
			r.Functional.Total++
			if c.Result == Passed {
				r.Functional.Passed++
			}
		}
		for _, look := range c.Looks {
			if look.Score > 0 {
				sum += look.Score
				r.Visual.Evaluations++
				r.Visual.Average = math.Round(100*float64(sum)/float64(r.Visual.Evaluations)) / 100
			}
		}
	}
}

func (r *Report) number(result Result) int {
	return len(list.Filter(r.Checks, func(c CheckResult) bool { return c.Result == result }))
}
