package check

import (
	"slices"

	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// sumUp adds to the report what holds for the run as a whole.
func (g *gate) sumUp(checks []Check) {
	r, report, mask := g.runner, &g.report, g.secrets.Mask
	if why := g.unearned(checks); why != "" && len(report.Findings) == 0 {
		g.add("", blame.Test("%s", why))
	}
	report.Errors = list.Map(r.Doubts.Errors(), mask)
	report.MissingHooks = list.Map(r.Screen.Elements.Missing, func(h find.MissingHook) MissingHook {
		return MissingHook{Element: mask(h.Element), Add: mask(h.Add)}
	})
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
	if len(report.Findings) == 0 && !slices.ContainsFunc(expectations(checks), func(s Step) bool { return s != Step(ExpectCleanConsole{}) }) {
		report.Warnings = append(report.Warnings, "The checklist expects only a clean console, so it showed only that the game did not crash or log an error.")
	}
	caller := &r.Judges.Caller
	report.Warnings = list.Distinct(append(report.Warnings, list.Map(caller.Warnings(), mask)...))
	report.Usage = Usage{Models: caller.Models(), Calls: caller.Calls(), Tokens: caller.Usage()}
}

// unearned says why a run in which nothing failed is still no pass, if it is not.
func (g *gate) unearned(checks []Check) string {
	switch r := g.runner; {
	case r.Doubts.Overflowed():
		return blame.TooManyErrors
	case len(expectations(checks)) == 0:
		return "the checklist expects nothing, so it showed only that the game did not crash. " +
			"Add an expect for what the steps should bring about or, if that is all you ask, expect: {console: clean}"
	case onlyAbsences(checks) && r.Doubts.HadInput() && !r.Screen.Changed:
		return "the checklist expects only that things are absent, and the screen never changed, so a game that does not run would pass too. " +
			"Add an expect for what the steps should bring about"
	}
	return ""
}

// onlyAbsences reports whether the checks expect nothing to be there.
func onlyAbsences(checks []Check) bool {
	return !slices.ContainsFunc(expectations(checks), func(s Step) bool {
		expect, ok := s.(Expect)
		return !ok || expect.State != Absent || expect.URL != ""
	})
}

func allSteps(checks []Check) []Step {
	return slices.Concat(list.Map(checks, func(c Check) []Step { return c.Steps })...)
}

func expectations(checks []Check) []Step {
	return list.Filter(flatten(allSteps(checks)), isExpectation)
}
