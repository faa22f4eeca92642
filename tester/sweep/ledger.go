package sweep

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
)

const (
	// shardVersion is the format of a ledger in a shard's report.
	shardVersion = 1
	// maxPlaces is how many findings of one kind and severity a sweep lists.
	maxPlaces = 10
)

// ledger is a sweep's results in a form that adds up. A whole sweep and the
// sum of its shards give the same ledger, and so the same report.
type ledger struct {
	Version int    `json:"version"`
	Game    string `json:"game"`
	Name    string `json:"name"`
	Plan    plan   `json:"plan"`
	Shard   int    `json:"index"`
	Shards  int    `json:"count"`

	Runs       []runTotal `json:"runs"`
	ExtraSteps int        `json:"extraSteps"`
	Seconds    float64    `json:"seconds"`
	Tally      *tally     `json:"tally"`

	// In an entry, FoundAtStep counts from the start of its run.
	Findings    []entry `json:"findings"`
	Unconfirmed []entry `json:"unconfirmed"`
	// Responded is set if twins showed that input makes a difference, Noisy if
	// they could not tell, and Alive holds the declared inputs that make one.
	Responded bool `json:"responded"`
	Noisy     bool `json:"noisy"`
	Alive     set  `json:"alive"`
	// Untested says of a check that began why it could not be finished.
	Untested map[Kind]string `json:"untested"`
	// Stopped says why the sweep ended early, if it did.
	Stopped string  `json:"stopped,omitempty"`
	Notes   set     `json:"notes"`
	Advice  *Advice `json:"advice,omitempty"`

	Last      *baseline  `json:"last,omitempty"`
	FollowUps []followUp `json:"followUps,omitempty"`
}

// plan is what all the shards of a sweep have in common.
type plan struct {
	Seed  int64 `json:"seed"`
	Seeds int   `json:"seeds"`
	Steps int   `json:"steps"`
	// Bots play, and Benched were asked for but lack a map.
	Bots     []string `json:"bots"`
	Benched  []string `json:"benched"`
	Profile  string   `json:"profile"`
	RealTime bool     `json:"realTime"`
	// Config is a digest of the owner's profile, ignore list and opt-ins.
	Config string `json:"config"`
}

type runTotal struct {
	Index int  `json:"index"`
	Steps int  `json:"steps"`
	Cut   bool `json:"cut,omitempty"`
}

type entry struct {
	Finding
	// Run is the index of the run that found it.
	Run int `json:"run"`
	// Unsettled is set if it keeps the sweep from being clean.
	Unsettled bool `json:"unsettled,omitempty"`
}

func (e entry) class() class { return class{e.Kind, e.Severity} }

func newLedger() *ledger {
	return &ledger{Version: shardVersion, Tally: newTally(), Alive: set{}, Untested: map[Kind]string{}, Notes: set{}}
}

func (l *ledger) report() *Report {
	slices.SortFunc(l.Runs, func(a, b runTotal) int { return a.Index - b.Index })
	r := &Report{
		Version: reportVersion, Game: l.Game, Name: l.Name, WallSeconds: l.Seconds, Advice: l.Advice,
		Findings: l.list(l.Findings, nil), Ran: []Kind{}, Skipped: []Skip{}, Coverage: l.coverage(),
	}
	r.Unconfirmed = l.list(l.Unconfirmed, r.Findings)
	for _, run := range l.Runs {
		r.Steps += run.Steps
	}
	if r.TotalSteps = r.Steps + l.ExtraSteps; l.Plan.RealTime {
		r.GameSeconds = (time.Duration(r.Steps) * stepTime).Seconds()
	}
	for _, kind := range l.Tally.Overflow.sorted() {
		r.Overflow = append(r.Overflow, Kind(kind))
	}
	r.Notes = l.notes()
	l.compare(r)
	r.Reason = l.reason(r.Findings)
	slices.SortStableFunc(r.Findings, worstFirst)
	l.listChecks(r)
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

// list returns the first sighting of each failure that is not among others, the
// worst first. It notes the kinds that it has no room for.
func (l *ledger) list(entries []entry, others []Finding) []Finding {
	entries = slices.Clone(entries)
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(a.Run-b.Run, a.FoundAtStep-b.FoundAtStep, strings.Compare(a.ID, b.ID))
	})
	findings, places := []Finding{}, map[class]int{}
	for _, e := range entries {
		same := func(f Finding) bool { return f.ID == e.ID }
		if l.refutes(e) || slices.ContainsFunc(findings, same) || slices.ContainsFunc(others, same) {
			continue
		}
		if places[e.class()] == maxPlaces {
			l.Tally.Overflow.add(string(e.Kind))
			continue
		}
		for _, run := range l.Runs {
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

// refutes reports whether the sweep as a whole speaks against the entry.
func (l *ledger) refutes(e entry) bool {
	if e.Kind == SoftLock && e.Repro.Reproduced == 0 {
		return !l.Responded
	}
	return e.Kind == DeadInput && (l.Alive.has(e.Subject) || !l.Responded)
}

func worstFirst(a, b Finding) int { return a.Severity.rank() - b.Severity.rank() }

func (l *ledger) listChecks(r *Report) {
	for _, o := range oracles() {
		needsResponse := o.kind == SoftLock || o.kind == DeadInput
		found := slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Kind == o.kind })
		switch began := l.Tally.Ran.has(string(o.kind)) && (l.Responded || !needsResponse); {
		case found || began && l.Untested[o.kind] == "":
			r.Ran = append(r.Ran, o.kind)
		case began:
			r.Skipped = append(r.Skipped, Skip{o.kind, l.Untested[o.kind]})
		default:
			r.Skipped = append(r.Skipped, Skip{o.kind, "it needs " + o.needs})
		}
	}
}

func (l *ledger) coverage() Coverage {
	some := func(names set) []string { return names.sorted()[:min(len(names), maxNames)] }
	c := Coverage{
		Bots: append([]string{}, l.Plan.Bots...), SkippedBots: l.Plan.Benched, Profile: l.Plan.Profile,
		Seed: l.Plan.Seed, Runs: len(l.Runs), PlannedRuns: l.Plan.Seeds * len(l.Plan.Bots),
		Scenes: some(l.Tally.Scenes), Events: some(l.Tally.Events), Endings: some(l.Tally.Endings),
	}
	for _, run := range l.Runs {
		if c.Seeds = run.Index/max(1, len(c.Bots)) + 1; run.Cut {
			c.CutRuns++
		}
	}
	count := func(cells []byte) (n int) {
		for _, b := range cells {
			n += bits.OnesCount8(b)
		}
		return n
	}
	for _, m := range l.Tally.Maps {
		c.Cells, c.OpenCells = c.Cells+count(m.Entered), c.OpenCells+count(m.Open)
	}
	return c
}

func (l *ledger) reason(findings []Finding) string {
	open := set{}
	for _, e := range l.Unconfirmed {
		if e.Unsettled && !l.refutes(e) && !slices.ContainsFunc(findings, func(f Finding) bool { return f.ID == e.ID }) {
			open.add(fmt.Sprintf("a possible %s was %s", e.Kind, e.Caveat))
		}
	}
	switch {
	case l.Stopped != "":
		return l.Stopped
	case len(l.Plan.Bots) == 0:
		return "none of the chosen bots can play a game that gives no map"
	case len(open) > 0:
		return strings.Join(open.sorted(), "; ")
	case l.Responded:
		return ""
	case slices.Equal(l.Plan.Bots, []string{idleBot}):
		return "no bot gave any input, so the game never responded"
	case l.Noisy:
		return "no response to input could be shown: the game is too slow, lost the input, or differs from run to run by itself"
	}
	return "the game never responded: runs with input were the same as runs with none"
}

func (l *ledger) notes() []string {
	notes := l.Notes.sorted()
	cut, played := 0, 0
	for _, run := range l.Runs {
		if run.Cut {
			cut, played = cut+1, played+run.Steps
		}
	}
	if cut > 0 {
		notes = append(notes, fmt.Sprintf("The game is slow here or stalls: %d of %s ran out of time, after %d of their %d steps. Raise the run time to cover more.",
			cut, plain.Count(len(l.Runs), "run"), played, cut*l.Plan.Steps))
	}
	some := func(intro string, names []string) {
		if len(names) > 0 {
			notes = append(notes, intro+": "+plain.Clip(strings.Join(names, "; "), 2*maxQuote))
		}
	}
	some("Some kinds were seen in more places than are listed", l.Tally.Overflow.sorted())
	some("The profile names stats that the game never gave", l.Tally.Unseen)
	some("Other people's scripts failed, which is no finding", l.Tally.Foreign.sorted())
	some("Some inputs did not arrive, which is not the game's fault", l.Tally.Undelivered.sorted())
	return notes
}
