package sweep

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/playwitness/playwitness/backend"
)

const reportVersion = 1

// Report is the result of a sweep. It marshals to the JSON of the command.
type Report struct {
	// Version is the format's version.
	Version int `json:"version"`
	// Game is the game's location, and Name what people call it.
	Game    string  `json:"game"`
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Reason is set if the sweep could not do its job, whatever it found.
	Reason string `json:"reason,omitempty"`

	// CutShort is set if time ran out on a run or a test, so that a faster machine
	// or a longer run time may find more. The notes say where.
	CutShort bool `json:"cutShort,omitempty"`
	// Warnings come from the game's adapter, the model's backend or the disk. They
	// change no verdict.
	Warnings []string `json:"warnings,omitempty"`

	// Steps counts the bots' steps, and TotalSteps adds twins and shrinking.
	Steps      int `json:"steps"`
	TotalSteps int `json:"totalSteps"`
	// GameSeconds is the game time that the bots played: zero in a turn-based game.
	GameSeconds float64 `json:"gameSeconds"`
	WallSeconds float64 `json:"wallSeconds"`

	// Findings are the most severe first.
	Findings []Finding `json:"findings"`
	// Unconfirmed were seen, but are not claimed. Each says why.
	Unconfirmed []Finding `json:"unconfirmed,omitempty"`
	// Overflow lists the kinds that were seen in more places than are listed.
	Overflow []Kind `json:"overflow,omitempty"`
	// Since is the comparison with the project's last sweep of the game, if it has one.
	Since *Since `json:"since,omitempty"`

	// Ran lists the checks that ran. Skipped lists those that lacked what they
	// need, could not be finished, or whose situation never came up.
	Ran      []Kind   `json:"ran"`
	Skipped  []Skip   `json:"skipped"`
	Coverage Coverage `json:"coverage"`
	// StandIns say what the adapter blocked, stood in for or left on real time.
	StandIns []string `json:"standIns,omitempty"`
	// Notes say what else limits the result.
	Notes []string `json:"notes,omitempty"`
	// Advice is what a model added, if one was asked.
	Advice *Advice `json:"advice,omitempty"`

	// Dir is where the sweep was saved, as a path from the project. It is empty
	// unless every file was written.
	Dir string `json:"dir,omitempty"`
	// ShardData is set in a shard's report, and holds what [Merge] needs.
	ShardData json.RawMessage `json:"shard,omitempty"`
}

// Passed reports whether the sweep did its job and no finding is at or above the
// severity, whose zero value means [High]. It is what a gate should ask. A nil
// report has not passed.
func (r *Report) Passed(at Severity) bool {
	return r != nil && r.Reason == "" && (r.Outcome == Clean || r.Outcome == HasFindings) && !r.Failed(at)
}

// Failed reports whether a finding is at or above the severity, whose zero value
// means [High]. With a severity that does not exist, every report fails.
//
// An inconclusive sweep has neither failed nor passed, so a gate asks [Report.Passed].
func (r *Report) Failed(at Severity) bool {
	if err := at.UnmarshalText([]byte(cmp.Or(at, High))); err != nil {
		return true
	}
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity.rank() <= at.rank() })
}

// Outcome sums up a sweep.
type Outcome string

// The outcomes.
const (
	Clean        Outcome = "clean"        // the game responded, and nothing was found
	HasFindings  Outcome = "findings"     // something was found
	Inconclusive Outcome = "inconclusive" // the sweep says little about the game
)

// Finding is one failure of the game.
type Finding struct {
	// ID is the same for the same kind, subject and place in every sweep.
	ID       string   `json:"id"`
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	Title    string   `json:"title"`
	// Subject is what is wrong, in terms that outlast an edit to the game.
	Subject string `json:"subject,omitempty"`
	// Place tells apart the findings of one subject, as an error's source does.
	Place string `json:"place,omitempty"`
	// Hint says where such a failure usually comes from.
	Hint string `json:"hint"`
	// Caveat says what limits the evidence, and CaveatKind is its kind. The
	// findings in [Since.Earlier] have no CaveatKind, since their Status says as much.
	Caveat     string     `json:"caveat,omitempty"`
	CaveatKind CaveatKind `json:"caveatKind,omitempty"`
	Status     Status     `json:"status"`

	// Bot met it on Seed, after FoundAtStep steps of the whole sweep. Bot is
	// empty if only the last sweep's tape showed it.
	Bot         string `json:"bot,omitempty"`
	Seed        int64  `json:"seed"`
	FoundAtStep int    `json:"foundAtStep"`
	// Condition names the condition without which the failure does not show, if any.
	Condition string `json:"condition,omitempty"`
	// From names the route that the repro's steps follow. Its tape holds that route too.
	From string `json:"from,omitempty"`
	// Placed is set if a setup, or a route that places the player, came before the repro's steps.
	Placed bool  `json:"placed,omitempty"`
	Repro  Repro `json:"repro"`

	// State and Map are the game's own account of itself at the failure.
	State map[string]string `json:"state,omitempty"`
	Map   []string          `json:"map,omitempty"`
	// Picture is the path of its picture from the project. In a sweep that was
	// not saved, PNG holds the picture instead.
	Picture string `json:"picture,omitempty"`
	PNG     []byte `json:"png,omitempty"`
	// Clip and GIF are likewise for a clip of the repro, if [Options.Clips] asked for
	// one. ClipNote says why there is none, or what a viewer should know about it.
	Clip     string `json:"clip,omitempty"`
	GIF      []byte `json:"gif,omitempty"`
	ClipNote string `json:"clipNote,omitempty"`
}

// CaveatKind says what limits the evidence for a finding.
type CaveatKind string

// The kinds of caveat.
const (
	CaveatHurried       CaveatKind = "hurried"        // shrinking ran out of time
	CaveatCarried       CaveatKind = "carried"        // only the last sweep's tape showed it
	CaveatNotReplayed   CaveatKind = "not-replayed"   // its replays could not be played, or could not tell
	CaveatNotReproduced CaveatKind = "not-reproduced" // no replay showed it
	CaveatDoubtful      CaveatKind = "doubtful"       // the game may not be to blame
)

// Repro is the way to a failure.
type Repro struct {
	// Tape is the path of the repro file from the project. In a sweep that was
	// not saved, Data holds the file instead.
	Tape  string `json:"tape"`
	Steps int    `json:"steps"`
	// Reproduced of Tries replays showed the failure.
	Reproduced int `json:"reproduced"`
	Tries      int `json:"tries"`
	// Words are the steps as a person would follow them.
	Words []string        `json:"words"`
	Data  json.RawMessage `json:"data,omitempty"`
}

// Status says how a failure stands today.
type Status string

// The statuses.
const (
	FirstSeen  Status = "new"
	StillThere Status = "still-there"
	Gone       Status = "gone"        // its tape reaches the moment before it, and it does not happen
	NotReached Status = "not-reached" // its tape no longer gets that far, or cannot tell
)

// Since compares a sweep with an earlier one.
type Since struct {
	// Dir and Game are those of the earlier sweep.
	Dir  string `json:"dir"`
	Game string `json:"game"`
	// Earlier are its findings that this sweep lacks: [Gone] or [NotReached].
	Earlier []Finding `json:"earlier"`
}

// Skip is a check that did not run.
type Skip struct {
	Check  Kind   `json:"check"`
	Reason string `json:"reason"`
}

// Coverage is how much of the game the bots saw.
type Coverage struct {
	Bots []string `json:"bots"`
	// SkippedBots were asked for, but need a map and the avatar's position.
	SkippedBots []string `json:"skippedBots,omitempty"`
	// Seed is the first of Seeds consecutive seeds that the runs got to.
	Seed  int64 `json:"seed"`
	Seeds int   `json:"seeds"`
	// Runs were played, of the whole sweep's PlannedRuns. Time ran out on CutRuns of them.
	Runs        int `json:"runs"`
	PlannedRuns int `json:"plannedRuns"`
	CutRuns     int `json:"cutRuns"`
	// Starts are the routes and milestones at which bots started. SkippedRoutes
	// gives the reason for each route that no bot could start from.
	Starts        []string          `json:"starts,omitempty"`
	SkippedRoutes map[string]string `json:"skippedRoutes,omitempty"`
	// Conditions were tested. SkippedConditions gives the reason for each that was asked for and was not.
	Conditions        []string          `json:"conditions,omitempty"`
	SkippedConditions map[string]string `json:"skippedConditions,omitempty"`
	// Profile names the built-in profile under the owner's.
	Profile string   `json:"profile,omitempty"`
	Scenes  []string `json:"scenes,omitempty"`
	Events  []string `json:"events,omitempty"`
	// Cells of OpenCells were entered, on the maps that were seen.
	Cells     int `json:"cells,omitempty"`
	OpenCells int `json:"openCells,omitempty"`
	// Endings are the scenes, stats and words that were taken for the game's
	// end, where no soft lock or blank screen is claimed.
	Endings []string `json:"endings,omitempty"`
	// NeverWon is set if the profile says how a win shows, and no bot won.
	NeverWon bool `json:"neverWon,omitempty"`
}

// Advice is a model's opinion. Nothing in it counts towards the outcome.
type Advice struct {
	Model string        `json:"model"`
	Calls int           `json:"calls"`
	Usage backend.Usage `json:"usage"`
	// Experiments counts those that the model suggested and the sweep played.
	Experiments int `json:"experiments"`
	// Findings are what the oracles found in them, replayed like any other.
	Findings []Finding `json:"findings,omitempty"`
	// Ranking holds the findings that the model ranked, the most pressing first.
	Ranking []Hypothesis `json:"ranking,omitempty"`
}

// Hypothesis is a model's guess at the cause of a finding.
type Hypothesis struct {
	// Finding is the finding's ID.
	Finding string `json:"finding"`
	Text    string `json:"hypothesis"`
}
