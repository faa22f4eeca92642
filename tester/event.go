package tester

import (
	"time"

	"github.com/playwitness/playwitness/backend"
)

// EventKind says what an [Event] reports, and which of its fields count.
type EventKind string

// The kinds of event. Later versions may add more.
const (
	EventPhase       EventKind = "phase"       // Phase began
	EventPicture     EventKind = "picture"     // Picture was taken and saved
	EventWords       EventKind = "words"       // the tester answered Question with Text
	EventInput       EventKind = "input"       // Text was played, at Points if it used the pointer
	EventUndelivered EventKind = "undelivered" // Text says what never arrived, and why
	EventFact        EventKind = "fact"        // Text happened in the game
	EventWarning     EventKind = "warning"     // Text is about the tool or the model
)

// Phase is a part of a session.
type Phase string

// The phases, in order. A session may skip any but the first and the last.
const (
	PhaseOpening   Phase = "opening"
	PhasePlaying   Phase = "playing"
	PhaseObserving Phase = "observing" // what did you see?
	PhaseMeasuring Phase = "measuring" // the replays
	PhaseJudging   Phase = "judging"   // did the change help?
	PhasePlanning  Phase = "planning"  // is anything worth changing?
	PhaseLearning  Phase = "learning"  // the memory
	PhaseSaving    Phase = "saving"    // the note is written next
)

// Event is something that happened in a session. Each is also a line of JSON
// in the session's events.jsonl. Its Text may hold anything that a game or a
// model said, so escape it for wherever it is shown.
type Event struct {
	Kind    EventKind `json:"kind"`
	Session int       `json:"session"`
	Time    time.Time `json:"time"`
	Phase   Phase     `json:"phase"`
	// Picture is the number of the latest picture.
	Picture int `json:"picture,omitempty"`
	// Turn counts the turns from 1, and TurnsLeft those after this one. Both
	// are zero outside a turn.
	Turn      int `json:"turn,omitempty"`
	TurnsLeft int `json:"turnsLeft,omitempty"`

	Question backend.MessageKind `json:"question,omitempty"`
	Text     string              `json:"text,omitempty"`
	// Points are x, y pairs in the picture's pixels.
	Points [][2]int `json:"points,omitempty"`
	// PNG is the picture of an EventPicture. The receiver does not modify it.
	PNG []byte `json:"-"`
}
