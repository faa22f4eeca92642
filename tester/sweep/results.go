package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/sweep/internal/bot"
	"github.com/playwitness/playwitness/tester/sweep/internal/condition"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/runner"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

const (
	// shardVersion is the format of the results in a shard's report.
	shardVersion = 1
	// maxPlaces is how many findings of one kind and severity a sweep lists.
	maxPlaces = 10
)

// results are what a sweep has learned, in a form that adds up. A whole sweep and
// the sum of its shards have the same results, and so give the same report.
type results struct {
	Version int    `json:"version"`
	Game    string `json:"game"`
	Name    string `json:"name"`
	Plan    plan   `json:"plan"`
	Shard   int    `json:"index"`
	Shards  int    `json:"count"`
	// Checks are the kinds that the release which played had an oracle for.
	Checks runner.Set `json:"checks"`

	Runs []runTotal `json:"runs"`
	// RouteRuns counts the whole sweep's planned runs from routes. Starts and
	// SkippedRoutes are those of [Coverage].
	RouteRuns     int               `json:"routeRuns,omitempty"`
	Starts        runner.Set        `json:"starts"`
	SkippedRoutes map[string]string `json:"skippedRoutes"`
	// Conditions holds why each condition was skipped, or nothing if it was tested.
	Conditions map[string]string `json:"conditions"`
	// ExtraSteps counts the steps of twins, shrinking and replays.
	ExtraSteps int           `json:"extraSteps"`
	Seconds    float64       `json:"seconds"`
	Tally      *runner.Tally `json:"tally"`

	Findings    []entry `json:"findings"`
	Unconfirmed []entry `json:"unconfirmed"`
	// Responded is set if twins showed that input makes a difference, and Noisy
	// if they could not tell. Alive holds the declared inputs that make one.
	Responded bool       `json:"responded"`
	Noisy     bool       `json:"noisy"`
	Alive     runner.Set `json:"alive"`
	// Untested says, of a check that began, why it could not be finished.
	Untested map[Kind]string `json:"untested"`
	// Stopped says why the sweep ended early, if it did.
	Stopped string `json:"stopped,omitempty"`
	// TimedOut is set if a run was left out or a test was given up, for want of time.
	TimedOut bool       `json:"timedOut,omitempty"`
	Notes    runner.Set `json:"notes"`
	Warnings runner.Set `json:"warnings"`
	Advice   *Advice    `json:"advice,omitempty"`

	// Last is the sweep to compare with, and FollowUps are what its tapes show today.
	Last      *baseline  `json:"last,omitempty"`
	FollowUps []followUp `json:"followUps,omitempty"`
}

// plan is what all the shards of a sweep have in common.
type plan struct {
	Seed  int64 `json:"seed"`
	Seeds int   `json:"seeds"`
	Steps int   `json:"steps"`
	// Bots play, and Benched were asked for but need a map that the game lacks.
	Bots     []string `json:"bots"`
	Benched  []string `json:"benched"`
	Profile  string   `json:"profile"`
	RealTime bool     `json:"realTime"`
	// Conditions are those that were asked for.
	Conditions []string `json:"conditions,omitempty"`
	From       string   `json:"from,omitempty"`
	NoRoutes   bool     `json:"noRoutes,omitempty"`
	// Config is a hash of the owner's profile, ignore list and opt-ins.
	Config string `json:"config"`
}

type runTotal struct {
	Index int  `json:"index"`
	Steps int  `json:"steps"`
	Cut   bool `json:"cut,omitempty"`
}

// entry is a finding as a shard knows it: its FoundAtStep counts from the start of its run.
type entry struct {
	Finding
	// Run is the index of the run that found it.
	Run int `json:"run"`
	// Unsettled is set if it keeps the sweep from being clean.
	Unsettled bool `json:"unsettled,omitempty"`
}

func (f Finding) class() oracle.Class {
	return oracle.Class{Kind: oracle.Kind(f.Kind), Severity: oracle.Severity(f.Severity)}
}

func newResults() *results {
	return &results{
		Version: shardVersion, Tally: runner.NewTally(), Untested: map[Kind]string{},
		Checks: runner.Set{}, Alive: runner.Set{}, Notes: runner.Set{}, Warnings: runner.Set{},
		Starts: runner.Set{}, SkippedRoutes: map[string]string{}, Conditions: map[string]string{},
	}
}

// untested notes why a check could not be finished. Of two reasons it keeps the
// one that sorts last, so that the order in which they come does not matter.
func (all *results) untested(kind Kind, why string) {
	all.Untested[kind] = max(all.Untested[kind], why)
}

func (all *results) report() *Report {
	slices.SortFunc(all.Runs, func(a, b runTotal) int { return a.Index - b.Index })
	r := &Report{
		Version: reportVersion, Game: all.Game, Name: all.Name, WallSeconds: all.Seconds, Advice: all.Advice,
		Findings: all.list(all.Findings, nil), Coverage: all.coverage(), Warnings: all.Warnings.Sorted(), StandIns: all.standIns(),
	}
	r.Unconfirmed = all.list(all.Unconfirmed, r.Findings)
	for _, run := range all.Runs {
		r.Steps += run.Steps
	}
	r.TotalSteps, r.CutShort = r.Steps+all.ExtraSteps, all.TimedOut || r.Coverage.CutRuns > 0
	if all.Plan.RealTime {
		r.GameSeconds = (time.Duration(r.Steps) * world.StepTime).Seconds()
	}
	for _, kind := range all.Tally.Overflow.Sorted() {
		r.Overflow = append(r.Overflow, Kind(kind))
	}
	r.Notes = all.notes()
	all.compare(r)
	slices.SortStableFunc(r.Findings, worstFirst)
	r.Ran, r.Skipped = all.checks(r.Findings)
	r.Reason = all.reason(r.Findings)
	switch {
	case r.Reason != "" && !r.Failed(High):
		r.Outcome = Inconclusive
	case len(r.Findings) > 0:
		r.Outcome = HasFindings
	default:
		r.Outcome = Clean
	}
	return r
}

// list returns the earliest entry of each failure that is not among others, the
// worst first. It notes the kinds that it has no room for.
func (all *results) list(entries []entry, others []Finding) []Finding {
	entries = slices.Clone(entries)
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(a.Run-b.Run, a.FoundAtStep-b.FoundAtStep, strings.Compare(a.ID, b.ID))
	})
	findings, places := []Finding{}, map[oracle.Class]int{}
	for _, e := range entries {
		if all.refutes(e) || hasID(findings, e.ID) || hasID(others, e.ID) {
			continue
		}
		if places[e.class()] == maxPlaces {
			all.Tally.Overflow.Add(string(e.Kind))
			continue
		}
		for _, run := range all.Runs {
			if run.Index < e.Run {
				e.FoundAtStep += run.Steps
			}
		}
		findings = append(findings, e.Finding)
		places[e.class()]++
	}
	slices.SortStableFunc(findings, worstFirst)
	return findings
}

func hasID(findings []Finding, id string) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.ID == id })
}

// refutes reports whether the sweep as a whole speaks against an entry. Nothing
// is locked or dead in a game that never responded, and an input that worked in
// another shard is not dead.
func (all *results) refutes(e entry) bool {
	if e.Kind == SoftLock && e.Repro.Reproduced == 0 {
		return !all.Responded
	}
	return e.Kind == DeadInput && (all.Alive.Has(e.Subject) || !all.Responded)
}

func worstFirst(a, b Finding) int { return a.Severity.rank() - b.Severity.rank() }

// checks sorts the oracles into those that ran and those that did not.
func (all *results) checks(findings []Finding) (ran []Kind, skipped []Skip) {
	ran, skipped = []Kind{}, []Skip{}
	for _, o := range oracle.All() {
		kind := Kind(o.Kind)
		if !all.Checks.Has(string(kind)) {
			continue
		}
		why := all.whySkipped(o)
		if why == "" || slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind == kind }) {
			ran = append(ran, kind)
		} else {
			skipped = append(skipped, Skip{kind, why})
		}
	}
	return ran, skipped
}

func (all *results) whySkipped(o oracle.Oracle) string {
	needsResponse := o.Kind == oracle.SoftLock || o.Kind == oracle.DeadInput
	c, proved := condition.Proving(o.Kind)
	switch {
	case proved && all.Untested[Kind(o.Kind)] != "":
		return all.Untested[Kind(o.Kind)]
	case proved && all.Conditions[c.Name] != "":
		return all.Conditions[c.Name]
	case !all.Tally.Able.Has(string(o.Kind)), needsResponse && !all.Responded:
		return "it needs " + o.Needs
	case !all.Tally.Exercised.Has(string(o.Kind)):
		return "not exercised, since " + o.Unmet
	case o.Kind == oracle.BrokenText && all.Tally.TextCut:
		return "there was more text on screen than the adapter reports, so not all of it was read"
	}
	return all.Untested[Kind(o.Kind)]
}

// firstNames returns as many of the names as a report lists.
func firstNames(names runner.Set) []string { return names.Sorted()[:min(len(names), runner.MaxNames)] }

func (all *results) coverage() Coverage {
	t := all.Tally
	c := Coverage{
		Bots: append([]string{}, all.Plan.Bots...), SkippedBots: all.Plan.Benched, Profile: all.Plan.Profile,
		Seed: all.Plan.Seed, Runs: len(all.Runs), PlannedRuns: all.Plan.Seeds*len(all.Plan.Bots) + all.RouteRuns,
		Scenes: firstNames(t.Scenes), Events: firstNames(t.Events), Endings: firstNames(t.Endings), NeverWon: t.Winnable && !t.Won,
	}
	c.Cells, c.OpenCells = t.CountCells()
	c.Starts = all.Starts.Sorted()
	if len(all.SkippedRoutes) > 0 {
		c.SkippedRoutes = all.SkippedRoutes
	}
	c.Conditions, c.SkippedConditions = all.conditions()
	for _, run := range all.Runs {
		if seed := run.Index / max(1, len(c.Bots)); seed < all.Plan.Seeds {
			c.Seeds = seed + 1
		}
		if run.Cut {
			c.CutRuns++
		}
	}
	return c
}

// conditions sorts those that were asked for into the tested and the skipped.
func (all *results) conditions() (tested []string, skipped map[string]string) {
	for _, name := range all.Plan.Conditions {
		why, begun := all.Conditions[name]
		if begun && why == "" {
			tested = append(tested, name)
			continue
		}
		if skipped == nil {
			skipped = map[string]string{}
		}
		skipped[name] = cmp.Or(why, "it is another shard's, or the sweep did not get that far")
	}
	return tested, skipped
}

func (all *results) standIns() (lines []string) {
	for _, hindrance := range firstNames(all.Tally.Hindrances) {
		lines = append(lines, strings.TrimSuffix(hindrance, ".")+". "+kept.HinderedCaveat)
	}
	return append(lines, firstNames(all.Tally.StandIns)...)
}

// reason says why the sweep could not do its job, if it could not.
func (all *results) reason(findings []Finding) string {
	switch open := all.openQuestions(findings); {
	case all.Stopped != "":
		return all.Stopped
	case len(all.Plan.Bots) == 0:
		return "none of the chosen bots can play a game that gives no map"
	case len(open) > 0:
		return strings.Join(open.Sorted(), "; ")
	case all.Responded:
		return ""
	case slices.Equal(all.Plan.Bots, []string{bot.Idle}):
		return "no bot gave any input, so the game never responded"
	case all.Noisy:
		return "no response to input could be shown: the game is too slow, lost the input, or differs from run to run by itself"
	}
	return "the game never responded: runs with input were the same as runs with none"
}

// openQuestions describes the failures that were neither shown nor ruled out.
func (all *results) openQuestions(findings []Finding) runner.Set {
	open := runner.Set{}
	for _, e := range all.Unconfirmed {
		switch {
		case !e.Unsettled || all.refutes(e) || hasID(findings, e.ID):
		case e.CaveatKind == CaveatDoubtful:
			open.Add(fmt.Sprintf("a possible %s was not claimed, since %s", e.Kind, e.Caveat))
		default:
			open.Add(fmt.Sprintf("a possible %s was %s", e.Kind, e.Caveat))
		}
	}
	// If a failure as bad was found, the ones left out cannot change the verdict.
	for class := range all.Tally.Dropped {
		if !slices.ContainsFunc(findings, func(f Finding) bool { return runner.ClassName(f.class()) == class }) {
			open.Add(fmt.Sprintf("a possible %s was seen too often for each to be replayed", class))
		}
	}
	if all.Tally.Flooded {
		open.Add("the game gave more errors than the adapter can list, so one may have been missed")
	}
	return open
}

func (all *results) notes() []string {
	notes := all.Notes.Sorted()
	cut, played := 0, 0
	for _, run := range all.Runs {
		if run.Cut {
			cut, played = cut+1, played+run.Steps
		}
	}
	if cut > 0 {
		notes = append(notes, fmt.Sprintf("The game is slow here or stalls: %d of %s ran out of time, after %d of their %d steps. Raise the run time to cover more.",
			cut, plain.Count(len(all.Runs), "run"), played, cut*all.Plan.Steps))
	}
	list := func(intro string, names []string) {
		if len(names) > 0 {
			notes = append(notes, intro+": "+plain.Clip(strings.Join(names, "; "), 2*world.MaxQuote))
		}
	}
	list("Some kinds were seen in more places than are listed", all.Tally.Overflow.Sorted())
	list("The profile names stats that the game never gave", all.Tally.Unseen)
	list("Other people's scripts failed, which is no finding", all.Tally.Foreign.Sorted())
	list("Some inputs did not arrive, which is not the game's fault", all.Tally.Undelivered.Sorted())
	return notes
}
