package ci

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/sweep"
)

// runTime bounds one run of the sweep. A sweep with no size of its own would aim to
// end within a minute, and on a slow runner leave out its conditions and its clips.
const runTime = 24 * time.Second

func resultOf(failed, passed bool) Result {
	switch {
	case failed:
		return Failed
	case passed:
		return Passed
	}
	return Inconclusive
}

func (r *runner) routes(ctx context.Context, p *Part) error {
	if kept, err := route.Load(r.Project); err != nil || len(kept) == 0 {
		p.Result, p.Summary = Skipped, "The project has none. Make one with playwitness route record."
		return err
	}
	r.say("Running the routes.")
	opts := route.RunOptions{Options: r.build.Routes, Against: r.base.game(), Clips: !r.NoClips}
	opts.Project = r.Project
	report, err := route.Run(ctx, r.build.Game, opts)
	if report == nil {
		return err
	}
	r.warn(report.Warnings)
	p.Result, p.Folder = resultOf(report.Failed(), report.Passed()), report.Folder
	arrived := 0
	for _, result := range report.Routes {
		item := routeItem(result)
		p.Items = append(p.Items, item)
		if item.Result == Passed || item.Result == Noted {
			arrived++
		}
	}
	p.Summary = fmt.Sprintf("%d of %s arrived with no error.", arrived, plain.Count(len(p.Items), "route"))
	r.compare(ctx, p, func() error { return r.base.routes(ctx, p.items(Failed, Noted)) })
	return err
}

func routeItem(r route.Result) Item {
	item := Item{
		Name: r.Name, Result: resultOf(r.Fails(route.Lost), r.Status != route.Inconclusive), Status: string(r.Status), Text: sentence(r.Reason),
		Details: slices.Concat(r.Repair, r.Notes), ClipNote: r.ClipNote, Seconds: r.Seconds, evidence: evidence{clip: r.Clip},
	}
	if item.Result == Passed && r.Status != route.Same {
		item.Result = Noted
	}
	if p := r.Parting; p != nil {
		parting := fmt.Sprintf("The best run keeps up with the route until %s, and misses %s.", p.At, p.Missed)
		if p.Estimated {
			parting += " That is an estimate from its pictures and text."
		}
		item.Details = slices.Insert(item.Details, 0, parting)
	}
	if len(r.Placed) > 0 {
		item.Details = append(item.Details, "It rests on a placement, so it does not show that a player can get there.")
	}
	if len(r.Pairs) > 0 {
		item.pair = pairOf(r.Pairs[0].Before, r.Pairs[0].After)
	}
	return item
}

func pairOf(before, after string) *doc.Pair {
	return &doc.Pair{
		Before: doc.Picture{Path: before, Name: "before", Caption: "As it was"},
		After:  doc.Picture{Path: after, Name: "now", Caption: "The same moment now, with the difference outlined"},
	}
}

func (r *runner) sweep(ctx context.Context, p *Part) error {
	r.say("Sweeping.")
	opts := r.build.Sweep
	opts.Project, opts.Against, opts.Clips = r.Project, r.base.game(), !r.NoClips
	if opts.Steps == 0 {
		opts.RunTime = cmp.Or(opts.RunTime, runTime)
	}
	report, err := sweep.Run(ctx, r.build.Game, opts)
	if report == nil {
		return err
	}
	r.warn(report.Warnings)
	p.Result, p.Summary, p.Folder = resultOf(report.Failed(r.FailOn), report.Passed(r.FailOn)), sweepSummary(report), report.Dir
	for _, f := range report.Findings {
		p.Items = append(p.Items, r.findingItem(f))
	}
	r.compare(ctx, p, func() error { return r.base.findings(ctx, report.Findings, p.Items) })
	return err
}

// sweepSummary says how much the sweep saw, since finding nothing means no more than that.
func sweepSummary(r *sweep.Report) string {
	text := fmt.Sprintf("%s in %s of %s.", plain.Count(len(r.Findings), "finding"), plain.Count(r.Steps, "step"), plain.Count(r.Coverage.Runs, "run"))
	if n := len(r.Unconfirmed); n > 0 {
		text += fmt.Sprintf(" Seen but not claimed: %d.", n)
	}
	if r.Reason != "" {
		return text + " " + sentence(r.Reason)
	}
	if len(r.Coverage.Endings) == 0 {
		text += " No bot was seen to reach an ending."
	}
	for _, left := range []struct {
		text    string
		reasons map[string]string
	}{{" Conditions that were not tested: ", r.Coverage.SkippedConditions}, {" Routes that no bot started from: ", r.Coverage.SkippedRoutes}} {
		if len(left.reasons) > 0 {
			text += left.text + plain.List(slices.Sorted(maps.Keys(left.reasons))) + "."
		}
	}
	if r.CutShort {
		text += " It was cut short by time, so a faster machine may find more."
	}
	return text
}

func (r *runner) findingItem(f sweep.Finding) Item {
	item := Item{
		Name: string(f.Kind), Result: Noted, Status: string(f.Severity), Text: sentence(f.Title), ClipNote: f.ClipNote,
		evidence: evidence{clip: f.Clip, picture: f.Picture},
	}
	if (&sweep.Report{Findings: []sweep.Finding{f}}).Failed(r.FailOn) {
		item.Result = Failed
	}
	steps := strings.Join(f.Repro.Words, "; ")
	if f.From != "" {
		steps = strings.TrimSuffix("the route "+f.From+"; "+steps, "; ")
	}
	for _, detail := range [][2]string{{"Where", f.Place}, {"Condition", f.Condition}, {"Steps", steps}, {"Caveat", f.Caveat}} {
		if detail[1] != "" {
			item.Details = append(item.Details, detail[0]+": "+detail[1])
		}
	}
	// A setup's steps may hold a password, and the report's folder is passed around.
	if tape, _, err := readRepro(r.Project, f); err == nil && tape.SetupSteps == 0 {
		item.tape = f.Repro.Tape
	}
	return item
}

// readRepro returns a finding's tape, and the whole file that holds it.
func readRepro(project string, f sweep.Finding) (_ *adapter.Tape, data []byte, err error) {
	if data = f.Repro.Data; data == nil {
		data, err = fs.ReadFile(os.DirFS(project), f.Repro.Tape)
	}
	if err != nil {
		return nil, nil, err
	}
	tape, err := adapter.ReadTape(bytes.NewReader(data))
	return tape, data, err
}

func (r *runner) checks(ctx context.Context, p *Part) error {
	if len(r.Checks) == 0 {
		p.Result, p.Summary = Skipped, "The project has none. List them under checks: in playwitness.yaml."
		return nil
	}
	r.say("Running the checks.")
	opts := r.build.Check
	opts.Project, opts.Clips, opts.Only, opts.Accept = r.Project, !r.NoClips, nil, false
	report, err := check.Run(ctx, r.build.checkGame(), r.Checks, opts)
	r.warn(report.Warnings)
	p.Result, p.Folder, p.Items = resultOf(report.Cause == check.CauseGame, report.Verdict == check.Pass), report.Folder, checkItems(report)
	passed := len(p.items(Passed))
	p.Summary = fmt.Sprintf("%d of %s passed.", passed, plain.Count(len(report.Checks), "check"))
	if skipped := p.items(Skipped); len(skipped) > 0 {
		p.Summary += fmt.Sprintf(" %d did not run.", len(skipped))
	}
	if u := report.Usage; u.Calls > 0 {
		p.Summary += fmt.Sprintf(" Asked %s in %s.", cmp.Or(plain.List(u.Models), "a model"), plain.Count(u.Calls, "call"))
	}
	r.compare(ctx, p, func() error { return r.base.checks(ctx, r.Checks, p.Items) })
	return err
}

func (b Build) checkGame() adapter.GameAdapter {
	if b.CheckGame != nil {
		return b.CheckGame
	}
	return b.Game
}

// outsideChecks names the item for what failed before, between or after the checks.
const outsideChecks = "outside the checks"

// checkItems returns an item for each check, in order, and then one for what failed outside them.
func checkItems(report *check.Report) (items []Item) {
	for _, c := range report.Checks {
		item := Item{Name: c.Name, Result: Passed, Status: string(c.Result), Details: c.Notes, ClipNote: c.ClipNote, Seconds: c.Seconds, evidence: evidence{clip: c.Clip}}
		switch c.Result {
		case check.Failed:
			item.blame(report.Findings, c.Name)
		case check.Skipped:
			item.Result = Skipped
		}
		items = append(items, item)
	}
	if slices.ContainsFunc(report.Findings, func(f check.Finding) bool { return f.Check == "" }) {
		item := Item{Name: outsideChecks}
		item.blame(report.Findings, "")
		items = append(items, item)
	}
	return items
}

// blame fills in the item from the findings of the named check. The game's come first.
func (item *Item) blame(findings []check.Finding, name string) {
	item.Result, item.Status = Inconclusive, string(Inconclusive)
	var texts []string
	for _, cause := range []check.Cause{check.CauseGame, check.CauseTest} {
		for _, f := range findings {
			if f.Check != name || f.Cause != cause {
				continue
			}
			if cause == check.CauseGame {
				item.Result, item.Status = Failed, string(Failed)
			}
			if f.Expected != "" && item.pair == nil {
				item.pair = pairOf(f.Expected, f.Picture)
			}
			item.picture, texts = cmp.Or(item.picture, f.Picture), append(texts, sentence(f.Text))
		}
	}
	if len(texts) > 0 {
		item.Text, item.Details = texts[0], slices.Concat(texts[1:], item.Details)
	}
}

// compare has the base build say which of a part's items are new. Those that it
// does not get to are not known to be.
func (r *runner) compare(ctx context.Context, p *Part, onBase func() error) {
	items := p.items(Failed, Noted)
	if r.Against == nil || len(items) == 0 {
		return
	}
	err := ctx.Err()
	if err == nil {
		r.say("Playing %s again on the base build.", plain.Count(len(items), "result"))
		err = onBase()
	}
	for _, item := range items {
		if item.Since == "" {
			item.Since, item.OnBase = Unknown, fmt.Sprintf("it could not be played: %v", err)
		}
	}
}
