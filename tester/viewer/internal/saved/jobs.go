package saved

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/sweep"
)

// jobs holds all that differs between the jobs.
var jobs = map[report.Job]struct {
	folder, noun string
	// version is the newest format of its report.json that decode reads.
	version int
	// confirm tells whoever fixes an item how to see that it is fixed.
	confirm string
	// decode fills in a run from its report.json.
	decode func(r *Run, data []byte) error
}{
	report.JobSweep: {"sweeps", "sweep", 1, "To see whether one is fixed, run there: playwitness verify TAPE", decodeSweep},
	report.JobCheck: {"checks", "check", 1, "To see whether they are fixed, run there: playwitness check", decodeCheck},
	report.JobRoute: {"routes", "route run", 1, "To see whether one is fixed, run there: playwitness route run NAME", decodeRoutes},
}

func decodeSweep(r *Run, data []byte) error {
	s, err := sweep.ReadReport(bytes.NewReader(data))
	if err != nil {
		return err
	}
	r.Document = doc.Of(s)
	r.Summary = strings.TrimPrefix(r.Document.Title, "Sweep of "+cmp.Or(s.Name, s.Game)+": ")
	switch {
	case s.Failed(sweep.High):
		r.Outcome = report.Failed
	case !s.Passed(sweep.High):
		r.Outcome = report.Inconclusive
	case len(s.Findings)+len(s.Unconfirmed) > 0:
		r.Outcome = report.Noteworthy
	default:
		r.Outcome = report.Passed
	}
	if s.ShardData != nil {
		r.Summary += " (one shard)"
	}
	add := func(findings []sweep.Finding, caveat string) {
		for _, f := range findings {
			r.Items = append(r.Items, Item{Key: f.ID, Title: f.Title, Caveat: caveat, Clip: f.Clip, Tape: f.Repro.Tape})
			r.Still = cmp.Or(r.Still, f.Picture)
		}
	}
	add(s.Findings, "")
	add(s.Unconfirmed, "That was seen, but the sweep does not claim it.")
	if s.Advice != nil {
		add(s.Advice.Findings, "That was found in an experiment which a model suggested.")
	}
	return nil
}

func decodeCheck(r *Run, data []byte) error {
	var c check.Report
	if err := json.Unmarshal(data, &c); err != nil {
		return err
	}
	if c.Verdict == "" {
		return errors.New("it has no verdict")
	}
	r.Document, r.Summary, r.Outcome = doc.Of(&c), checkSummary(&c), report.Inconclusive
	if c.Verdict == check.Pass {
		r.Outcome = report.Passed
	} else if c.Cause == check.CauseGame {
		r.Outcome = report.Failed
	}
	for i, f := range c.Findings {
		r.Items, r.Still = append(r.Items, checkItem(&c, i)), cmp.Or(r.Still, f.Picture)
	}
	for _, result := range slices.Backward(c.Checks) {
		for _, step := range slices.Backward(result.Steps) {
			r.Still = cmp.Or(r.Still, step.Picture)
		}
	}
	return nil
}

func checkSummary(c *check.Report) string {
	passed := 0
	for _, result := range c.Checks {
		if result.Result == check.Passed {
			passed++
		}
	}
	summary := fmt.Sprintf("%d of %s passed", passed, plain.Count(len(c.Checks), "check"))
	if len(c.LeftOut) > 0 {
		summary += fmt.Sprintf(", %d left out", len(c.LeftOut))
	}
	if c.Verdict != check.Pass {
		summary = fmt.Sprintf("the %s failed: %s", cmp.Or(c.Cause, check.CauseTest), summary)
	}
	return summary
}

func checkItem(c *check.Report, index int) Item {
	f := c.Findings[index]
	title, _, _ := strings.Cut(f.Text, "\n")
	item := Item{Key: strconv.Itoa(index + 1), Title: cmp.Or(f.Check, title)}
	if f.Cause != check.CauseGame {
		item.Caveat = "That is the test's failure, which says nothing about the game."
	}
	// A check may go on from where those before it ended, so they run again too.
	var before []string
	for _, result := range c.Checks {
		if result.Result == check.Passed {
			before = append(before, result.Name)
		}
		if result.Name != f.Check {
			continue
		}
		item.Clip = result.Clip
		// A picture that was never accepted has no Expected, and its failure names the flag.
		if f.Expected != "" || strings.Contains(f.Text, "check --accept") {
			item.Accept = append(slices.Clip(before), f.Check)
		}
	}
	return item
}

func decodeRoutes(r *Run, data []byte) error {
	var routes route.Report
	if err := json.Unmarshal(data, &routes); err != nil {
		return err
	}
	if routes.Routes == nil {
		return errors.New("it lists no routes")
	}
	routes.Game = kept.GameName(routes.Game, r.Project)
	counts := map[route.Status]int{}
	for _, result := range routes.Routes {
		counts[result.Status]++
		if result.Status == route.Same {
			continue
		}
		item := Item{Key: result.Name, Title: result.Name, Clip: result.Clip}
		if (result.Status == route.Changed || result.Status == route.Repaired) && !result.Accepted {
			item.Accept = []string{result.Name}
		}
		r.Items = append(r.Items, item)
		if len(result.Pairs) > 0 {
			r.Still = cmp.Or(r.Still, result.Pairs[0].After)
		}
	}
	r.Document, r.Summary = doc.Of(&routes), routesSummary(&routes, counts)
	switch {
	case routes.Failed():
		r.Outcome = report.Failed
	case !routes.Passed() || len(routes.Routes) == 0:
		r.Outcome = report.Inconclusive
	case len(r.Items) > 0:
		r.Outcome = report.Noteworthy
	default:
		r.Outcome = report.Passed
	}
	return nil
}

func routesSummary(routes *route.Report, counts map[route.Status]int) string {
	var parts []string
	for _, status := range []route.Status{route.Failed, route.Lost, route.Inconclusive, route.Repaired, route.Changed, route.Same} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	summary := cmp.Or(strings.Join(parts, ", "), "no routes")
	if slices.ContainsFunc(routes.Routes, func(result route.Result) bool { return result.Accepted }) {
		summary += " (accepted)"
	}
	return summary
}
