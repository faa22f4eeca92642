package ci

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/internal/doc"
)

const reportVersion = 1

// Report is the outcome of a run. As JSON it is ci.json.
type Report struct {
	Version int `json:"version"`
	// Verdict and Cause are as in a check's report. A run that could not tell fails
	// too, with [check.CauseTest].
	Verdict check.Verdict `json:"verdict"`
	Cause   check.Cause   `json:"cause,omitempty"`
	Summary string        `json:"summary"`
	// Game and Against name the build and the base build.
	Game       string    `json:"game,omitempty"`
	Against    string    `json:"against,omitempty"`
	FinishedAt time.Time `json:"finishedAt"`
	// Parts is empty if the run did not get as far as its first.
	Parts []Part `json:"parts"`
	// Warnings change no verdict.
	Warnings []string `json:"warnings,omitempty"`
	// Files maps each file that was saved beside ci.json to its SHA-256. That is how
	// the next run tells them from yours.
	Files map[string]string `json:"files"`

	// reason says why nothing was run.
	reason string
	// project holds the items' evidence, and out is where the report was saved.
	project, out string
}

// PartName names one of the jobs that a run is made of.
type PartName string

// The parts, in the order in which they run.
const (
	Routes PartName = "routes"
	Sweep  PartName = "sweep"
	Checks PartName = "checks"
)

// Result is how a part or an item ended.
type Result string

// The results.
const (
	Passed       Result = "passed"
	Noted        Result = "noted"        // an item that passes and is worth a look, such as a changed route
	Failed       Result = "failed"       // the game failed
	Inconclusive Result = "inconclusive" // it says nothing about the game
	Skipped      Result = "skipped"      // it was not run
)

// Part is what one job found.
type Part struct {
	Name    PartName `json:"name"`
	Result  Result   `json:"result"`
	Summary string   `json:"summary"`
	// Folder holds the job's own report. It leads from the project.
	Folder  string  `json:"folder,omitempty"`
	Seconds float64 `json:"seconds"`
	Items   []Item  `json:"items,omitempty"`
}

// Item is a route, a finding or a check.
type Item struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Status is the job's own word for it, such as "lost", or a finding's severity.
	Status string `json:"status"`
	// Text says what happened, and Details add to it.
	Text    string   `json:"text,omitempty"`
	Details []string `json:"details,omitempty"`
	// Since is set for a failed or noted item, if there is a base build. OnBase says
	// what happened there.
	Since  Since  `json:"since,omitempty"`
	OnBase string `json:"onBase,omitempty"`
	// Clip is a GIF, and Tape a finding's repro. Both lie beside ci.json. ClipNote says
	// why there is no clip, or what a viewer should know about it.
	Clip     string  `json:"clip,omitempty"`
	ClipNote string  `json:"clipNote,omitempty"`
	Tape     string  `json:"tape,omitempty"`
	Seconds  float64 `json:"seconds,omitempty"`

	evidence
}

// evidence is an item's files, as paths from the project.
type evidence struct {
	clip, tape, picture string
	pair                *doc.Pair
}

// Since says what the base build showed of an item.
type Since string

// The answers of a base build.
const (
	New     Since = "new"     // the base build was shown not to have it
	Old     Since = "old"     // the base build has it too
	Unknown Since = "unknown" // the base build could not tell
)

// NotRun returns the failing report of a run that could not begin, as after a failed
// build. With no reason, it says that the run was started and did not finish.
func NotRun(cause check.Cause, reason string) *Report {
	r := &Report{Parts: []Part{}, Cause: cause, reason: cmp.Or(reason, "It was started and did not finish.")}
	r.conclude()
	return r
}

// conclude works out the verdict, and the sentences that give it.
func (r *Report) conclude() {
	r.Version, r.Verdict, r.FinishedAt = reportVersion, check.Fail, time.Now().UTC().Truncate(time.Millisecond)
	passed, unsure := r.named(Passed), r.named(Inconclusive)
	switch {
	case r.reason != "":
		first, _, _ := strings.Cut(r.reason, "\n")
		if end := strings.LastIndex(first, ". "); end > 0 && strings.HasSuffix(first, ":") {
			first = first[:end] // its last sentence only leads to the lines below
		}
		r.Summary = "Nothing was tested. " + sentence(plain.Clip(first, maxLine))
	case len(r.named(Failed)) > 0:
		r.Cause, r.Summary = check.CauseGame, "The game failed: "+r.failures()
	case len(unsure) > 0:
		r.Cause, r.Summary = check.CauseTest, sentence(plain.List(unsure)+" could not tell, which says nothing about the game")
	case len(passed) == 0:
		r.Cause, r.Summary = check.CauseTest, "Nothing was tested."
	default:
		r.Verdict, r.Summary = check.Pass, sentence(plain.List(passed)+" passed")
		if n := len(r.items(Noted)); n > 0 {
			r.Summary = fmt.Sprintf("%s, with %s to look at.", strings.TrimSuffix(r.Summary, "."), plain.Count(n, "thing"))
		}
	}
	if skipped := r.named(Skipped); len(skipped) > 0 {
		r.Summary += " Skipped: " + plain.List(skipped) + "."
	}
}

// failures counts the failed items, as in "1 route and 2 findings (2 new)."
func (r *Report) failures() string {
	nouns := map[PartName]string{Routes: "route", Sweep: "finding", Checks: "check"}
	var counts []string
	for _, p := range r.Parts {
		if n := len(p.items(Failed)); n > 0 {
			counts = append(counts, plain.Count(n, nouns[p.Name]))
		}
	}
	since := map[Since]int{}
	for _, item := range r.items(Failed) {
		since[item.Since]++
	}
	switch text := plain.List(counts); {
	case r.Against == "":
		return text + "."
	case since[Unknown] > 0:
		return fmt.Sprintf("%s (%d new, and %d that may be).", text, since[New], since[Unknown])
	default:
		return fmt.Sprintf("%s (%d new).", text, since[New])
	}
}

// named returns the parts that have the result, as a sentence names them.
func (r *Report) named(result Result) (names []string) {
	for _, p := range r.Parts {
		if p.Result == result {
			names = append(names, "the "+string(p.Name))
		}
	}
	return names
}

// items returns those of every part that have one of the results.
func (r *Report) items(results ...Result) (items []*Item) {
	for _, result := range results {
		for _, p := range r.Parts {
			items = append(items, p.items(result)...)
		}
	}
	return items
}

func (p Part) items(results ...Result) (items []*Item) {
	for i, item := range p.Items {
		if slices.Contains(results, item.Result) {
			items = append(items, &p.Items[i])
		}
	}
	return items
}

// sentence gives text a capital and a full stop.
func sentence(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	if 'a' <= text[0] && text[0] <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}
