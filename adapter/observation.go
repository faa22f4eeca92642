package adapter

import "time"

// Observation is what a step found.
type Observation struct {
	// Undelivered are the step's inputs that did not reach the game.
	Undelivered []Undelivered
	// Incidents are what happened since the previous step, or since boot.
	Incidents []Incident
	// Draws counts the random numbers that the game has drawn since boot, if
	// the adapter can tell.
	Draws int

	World

	// Text is the text on screen, one entry for each separate piece.
	Text []string
	// Page is the game's document, if it has one.
	Page *Page
	// Files maps the path of each file that the game has loaded since boot to
	// a digest of its content, which is empty if it is not known.
	Files map[string]string
	// Saved is the whole state of the run after this step, in a form that only
	// the adapter reads. [OpenOptions.Saved] opens another run there.
	Saved []byte
	// Sounds are those that started since the last step that asked for sounds.
	Sounds []Sound
	// FrameCosts is the real time that the game's code took over each frame of
	// this step. It differs between two equal runs.
	FrameCosts []time.Duration
	// Alive counts what the game keeps going.
	Alive Alive
	// Storage is what the game has stored by now. [OpenOptions.Storage] takes it.
	Storage Storage
	// Listening are the kinds of input, of those that [Capabilities.Inputs] can
	// list, that the game has listened or polled for so far. It may name a kind
	// that this run does not take, such as [InputTouch] on a desktop.
	Listening []InputKind
	// Truncated are the senses that had more to report than the adapter's
	// limits allow. What they lack may still be there.
	Truncated Sense
}

// Sound is the start of one sound.
type Sound struct {
	// Name is the sound's file, or what else tells it from the game's other sounds.
	Name string `json:"name"`
	// Tick counts the ticks from the opening of the run to the sound, the one in
	// which it started included. A reload does not reset the count.
	Tick int `json:"tick"`
}

// Alive counts what a game keeps going. What an adapter cannot count is zero.
type Alive struct {
	// Loops are the callbacks that wait for the next frame.
	Loops     int `json:"loops,omitempty"`
	Timers    int `json:"timers,omitempty"`
	Listeners int `json:"listeners,omitempty"`
	Elements  int `json:"elements,omitempty"`
	// HeapBytes differs between two equal runs.
	HeapBytes int64 `json:"heapBytes,omitempty"`
}

// Undelivered is an input that did not reach the game. It says nothing about
// how the game would have responded.
type Undelivered struct {
	Input  Input
	Reason string
}

// IncidentKind says what an [Incident] is.
type IncidentKind string

// The kinds of incident.
const (
	IncidentError       IncidentKind = "error"        // an uncaught error
	IncidentConsole     IncidentKind = "console"      // an error that the game logged
	IncidentFailedLoad  IncidentKind = "failed-load"  // a file or request that did not load
	IncidentDialog      IncidentKind = "dialog"       // a dialog, which the adapter answered
	IncidentServerWrite IncidentKind = "server-write" // the game may have changed something on a server

	// These are the adapter's doing, never the game's fault.

	IncidentBlocked      IncidentKind = "blocked"      // a navigation, pop-up or request was stopped
	IncidentEmulated     IncidentKind = "emulated"     // something was stood in for, such as pointer lock
	IncidentUncontrolled IncidentKind = "uncontrolled" // part of the game keeps real time, such as a video
	IncidentOverflow     IncidentKind = "overflow"     // more went wrong than the adapter can list, so an error may be missing
)

// Resource is the kind of thing that failed to load.
type Resource string

// The kinds of resource. The zero value is any other kind.
const (
	ResourceScript Resource = "script"
	ResourceImage  Resource = "image"
	ResourceSound  Resource = "sound"
)

// Incident is something that the adapter measured while the game ran.
type Incident struct {
	Kind IncidentKind `json:"kind"`
	// Text is the error's message, the dialog's words, or a short description.
	Text string `json:"text"`
	// Source is the file or URL concerned, with the line where there is one.
	// It is relative to the game when it is the game's own.
	Source string `json:"source,omitempty"`
	// Stack is an error's stack trace.
	Stack string `json:"stack,omitempty"`
	// Foreign is set if the source is someone else's, such as an advert's, or
	// if an error only follows from something that the game was kept from.
	Foreign bool `json:"foreign,omitempty"`
	// Hinders is set on an incident of the adapter's doing if the game may not
	// work as it does for a player because of it, as when it asks for WebGPU
	// and gets none. A failure that follows is then not blamed on the game.
	Hinders bool `json:"hinders,omitempty"`
	// Resource is what failed to load.
	Resource Resource `json:"resource,omitempty"`
	// Status is the HTTP status of a failed load, if the game was given one.
	Status int `json:"status,omitempty"`
	// Dropped is set if a load failed because its server refused or dropped
	// the connection.
	Dropped bool `json:"dropped,omitempty"`
	// Answer is what a dialog was told, as [OpenOptions.Answers] takes it.
	Answer string `json:"answer,omitempty"`
}

// FaultKind says how a game failed.
type FaultKind string

// The kinds of fault.
const (
	FaultLoad FaultKind = "load" // it did not start
	FaultHang FaultKind = "hang" // it stopped completing ticks
	FaultGone FaultKind = "gone" // it crashed or closed its connection
)

// Fault is the error of a game that cannot go on, through its own failure.
type Fault struct {
	Kind FaultKind
	// Text says what was measured.
	Text string
}

func (f *Fault) Error() string {
	switch f.Kind {
	case FaultLoad:
		return "the game did not load: " + f.Text
	case FaultHang:
		return "the game hung: " + f.Text
	case FaultGone:
		return "the game went away: " + f.Text
	}
	return "the game failed: " + f.Text
}
