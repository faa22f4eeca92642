package store

import (
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/honesty"
)

// Note is a session as it is stored, written once. It holds Hearth's fields,
// and ours beside them. It is only the storage format: to show a session, load
// its report, which applies the honesty rules.
type Note struct {
	// ByHearth is set by [ReadNote] for a note that Hearth wrote.
	ByHearth bool `json:"-"`

	Session    int    `json:"session"`
	StartedAt  Time   `json:"startedAt"`
	FinishedAt Time   `json:"finishedAt"`
	Stopped    Ending `json:"stopped"`
	// Steps counts the turns, and Frames the pictures.
	Steps  int `json:"steps"`
	Frames int `json:"frames"`

	OnTheChange OnTheChange `json:"onTheChange"`
	// Regression is the answer to "did anything get worse?", or empty.
	Regression string `json:"regression"`
	// Observations are those that survived anchoring.
	Observations  []honesty.Observation `json:"observations"`
	OpenQuestions []string              `json:"openQuestions"`
	// Proposals are as the tester stated them, anchored or not.
	Proposals []honesty.Proposal `json:"proposals"`
	// PlacedFrom is the first picture after a placement, or zero.
	PlacedFrom int       `json:"placedFrom,omitempty"`
	Placement  Placement `json:"placement"`

	// The rest is not Hearth's.

	// Baseline is the session that the verdict is against, or zero.
	Baseline int `json:"baseline,omitempty"`
	// SawAnswered and PlanAnswered are set if a reply to that question was read.
	SawAnswered  bool `json:"sawAnswered,omitempty"`
	PlanAnswered bool `json:"planAnswered,omitempty"`
	// DroppedObservations counts those that did not survive anchoring.
	DroppedObservations honesty.Drops `json:"droppedObservations,omitempty"`
	// Unread are the lines of its answers that could not be read.
	Unread []string `json:"unread,omitempty"`

	Circumstances
	Measurements
}

// Ending says how a session ended. The values are Hearth's.
type Ending string

// The endings.
const (
	EndedDone       Ending = "done"       // the tester had seen enough
	EndedBudget     Ending = "budget"     // its turns, calls or tokens ran out
	EndedUser       Ending = "user"       // it was stopped
	EndedError      Ending = "error"      // something broke, or it was cancelled
	EndedUnreadable Ending = "unreadable" // its note cannot be read
)

// OnTheChange is what the tester made of the change since the baseline.
type OnTheChange struct {
	// Seen is what it understood the change to be.
	Seen    string          `json:"seen"`
	Verdict honesty.Verdict `json:"verdict"`
	Why     string          `json:"why"`
	// Said is its own words, when they were no verdict.
	Said  string        `json:"said,omitempty"`
	Where honesty.Where `json:"where,omitzero"`
}

// Placement says where the tester could be put, and where it was.
type Placement struct {
	// Offered counts the game's states.
	Offered int `json:"offered"`
	// Entered names every place that it was put, in order.
	Entered string `json:"entered,omitempty"`
}

// Circumstances says who played what, and how that went.
type Circumstances struct {
	// Game is where the game was.
	Game string `json:"game,omitempty"`
	Seed int64  `json:"seed"`
	// From is set if the session began where an earlier one got to.
	From *From `json:"from,omitempty"`

	Player backend.PlayerKind `json:"player"`
	// Model is the player's name, and Backend is how it was reached.
	Model   string        `json:"model,omitempty"`
	Backend string        `json:"backend,omitempty"`
	Calls   int           `json:"calls"`
	Tokens  backend.Usage `json:"tokens"`

	// Changes and Focus are what the tester was told.
	Changes []Change `json:"changes,omitempty"`
	Focus   string   `json:"focus,omitempty"`

	// Limit is what ran out, if the ending is [EndedBudget].
	Limit Limit `json:"limit,omitempty"`
	// Failure is what broke, if the ending is [EndedError] or [EndedUnreadable].
	Failure *Failure      `json:"failure,omitempty"`
	Memory  MemoryOutcome `json:"memory,omitempty"`
	// Warnings are about the tool and the model, never about the game.
	Warnings []string `json:"warnings,omitempty"`
}

// From is the moment of an earlier session at which a session began.
type From struct {
	Session int `json:"session"`
	Picture int `json:"picture"`
	// Same is set if the earlier inputs led to that very picture again.
	Same bool `json:"same"`
	// Rewinds counts those that the earlier session took to get there.
	Rewinds int `json:"rewinds,omitempty"`
	// Route is set, in place of Session and Picture, if the session began at a
	// route's arrival or milestone. Repaired is set if its timing had to be changed.
	Route    string `json:"route,omitempty"`
	Repaired bool   `json:"repaired,omitempty"`
}

// Limit is a budget that can end play.
type Limit string

// The limits.
const (
	LimitTurns  Limit = "turns"
	LimitCalls  Limit = "calls"
	LimitTokens Limit = "tokens"
)

// Cause says whose failure ended a session.
type Cause string

// The causes. Only the first says anything about the game.
const (
	CauseGame        Cause = "game"
	CauseModel       Cause = "model"
	CauseTool        Cause = "tool"
	CauseCancelled   Cause = "cancelled"
	CauseInterrupted Cause = "interrupted" // its process ended before the note was written
)

// Failure is what went wrong.
type Failure struct {
	Cause Cause  `json:"cause"`
	Text  string `json:"text"`
}

// MemoryOutcome says what became of the memory. The zero value is "untouched,
// because the tester was not asked".
type MemoryOutcome string

// The outcomes.
const (
	MemoryRewritten MemoryOutcome = "rewritten"
	MemoryNoReply   MemoryOutcome = "no-reply" // untouched: the reply was no memory
	MemoryEdited    MemoryOutcome = "edited"   // untouched: the owner edited it during play
)
