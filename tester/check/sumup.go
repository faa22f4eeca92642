package check

import (
	"cmp"
	"slices"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// sumUpVisit adds to the report what holds for a visit as a whole.
func (g *gate) sumUpVisit(v visit) {
	r, report, mask := g.runner, &g.report, g.secrets.Mask
	report.Errors = append(report.Errors, list.Map(r.Doubts.Errors(), mask)...)
	for _, h := range r.Screen.Elements.Missing {
		report.MissingHooks = append(report.MissingHooks, MissingHook{Element: mask(h.Element), Add: mask(h.Add)})
	}
	if r.Caps.RealTime {
		report.StandIns = append(report.StandIns, "keeps real time: the whole game, whose clock is not stepped")
	}
	for _, in := range r.Log.Incidents(kept.ByTool) {
		text := mask(kept.Describe(in))
		if in.Hinders {
			text += ". " + kept.HinderedCaveat
		}
		report.StandIns = append(report.StandIns, text)
	}
	if len(r.Log.Full()) > 0 {
		report.Warnings = append(report.Warnings, "More happened than is listed. The report has some errors and stand-ins of each kind.")
	}
	g.unearned = cmp.Or(g.unearned, r.unearned(v))
}

// unearned says why a visit in which nothing failed still shows nothing, if it does not.
func (r *runner) unearned(v visit) string {
	if r.Doubts.Overflowed() {
		return blame.TooManyErrors
	}
	if len(expectations(v.checks)) == 0 || !onlyAbsences(v.checks) || !r.Doubts.HadInput() || r.Screen.Changed {
		return ""
	}
	subject := "the checklist"
	if v.opener.Fresh {
		subject = plain.Quote(v.checks[0].Name)
	}
	return subject + " expects only that things are absent, and the screen never changed, so a game that does not run would pass too. " +
		"Add an expect for what the steps should bring about"
}

// sumUp adds to the report what holds for the run as a whole.
func (g *gate) sumUp(checks []Check) {
	report, expected := &g.report, expectations(checks)
	switch {
	case len(report.Findings) > 0:
	case g.unearned != "":
		g.add("", blame.Test("%s", g.unearned))
	case len(expected) == 0:
		g.add("", blame.Test("the checklist expects nothing, so it showed only that the game did not crash. "+
			"Add an expect for what the steps should bring about or, if that is all you ask, expect: {console: clean}"))
	case len(list.Filter(expected, is[ExpectCleanConsole])) == len(expected):
		report.Warnings = append(report.Warnings, "The checklist expects only a clean console, so it showed only that the game did not crash or log an error.")
	}
	if g.opts.Accept && !slices.ContainsFunc(expected, is[Picture]) {
		report.Warnings = append(report.Warnings, "There was nothing to accept, because no check has a picture step.")
	}
	caller := &g.driving.Judges.Caller
	report.Warnings = list.Distinct(append(report.Warnings, list.Map(caller.Warnings(), g.secrets.Mask)...))
	report.Errors, report.StandIns, report.MissingHooks = list.Distinct(report.Errors), list.Distinct(report.StandIns), list.Distinct(report.MissingHooks)
	report.Accepted = g.album.accepted
	report.Usage = Usage{Models: caller.Models(), Calls: caller.Calls(), Tokens: caller.Usage()}
}

func allSteps(checks []Check) []Step {
	return slices.Concat(list.Map(checks, func(c Check) []Step { return c.Steps })...)
}

func expectations(checks []Check) []Step {
	return list.Filter(flatten(allSteps(checks)), isExpectation)
}

// onlyAbsences reports whether the checks expect nothing to be there.
func onlyAbsences(checks []Check) bool {
	return !slices.ContainsFunc(expectations(checks), func(s Step) bool {
		expect, ok := s.(Expect)
		return !ok || expect.State != Absent || expect.URL != ""
	})
}
