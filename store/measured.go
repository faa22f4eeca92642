package store

// Measurements is what the tool established, whatever the tester said.
type Measurements struct {
	// Measured is what happened in the game.
	Measured []Fact `json:"measured"`
	// Ignored counts what was left out of Measured because the owner asked.
	Ignored int `json:"ignored,omitempty"`
	// Turns is what was played.
	Turns []Turn `json:"turns,omitempty"`
	// Goal is set if the session had one.
	Goal *Goal `json:"goal,omitempty"`
	// Rewinds are the times that the game was taken back, in order.
	Rewinds []Rewind `json:"rewinds,omitempty"`
	// Repeat is the replay of the session's own tape.
	Repeat Replay `json:"repeat"`
	// Comparison is the replay of the previous session's tape on this build.
	Comparison Replay `json:"comparison"`
	// Earlier are the replays of older sessions, in which an input did something
	// that does nothing today.
	Earlier []Replay `json:"earlier,omitempty"`
	// Routes are the project's routes, played on this build.
	Routes []Route `json:"routes,omitempty"`
	// Effects are the twin runs: one for each input, and one more for its later uses.
	Effects []Effect `json:"effects,omitempty"`
}

// Goal is where a session was meant to get to, and whether it did.
type Goal struct {
	// Text is what the tester was told, and Until is how arrival was measured.
	Text  string `json:"text,omitempty"`
	Until string `json:"until,omitempty"`
	// Measured is set if arrival could have been seen. If not, Reason says why,
	// and Reached says nothing.
	Measured bool   `json:"measured"`
	Reason   string `json:"reason,omitempty"`
	Reached  bool   `json:"reached"`
	// Picture was taken at the moment of arrival. It is zero if that failed.
	Picture int `json:"picture,omitempty"`
	// Rewinds counts those before arrival.
	Rewinds int `json:"rewinds,omitempty"`
}

// Route is what became of one of the project's routes on a session's build.
type Route struct {
	Name string `json:"name"`
	// Result is a route.Status, and Reason says why it is not "same".
	Result string `json:"result"`
	Reason string `json:"reason,omitempty"`
	// Repair tells each change that made it arrive.
	Repair []string `json:"repair,omitempty"`
	// Pairs has the milestone that differs most, if any does. Its Picture is the milestone's number.
	Pairs []Pair `json:"pairs,omitempty"`
}

// Rewind is one return to an earlier picture.
type Rewind struct {
	// From is the last picture before the rewind, and To the one that it went back to.
	From int `json:"from"`
	To   int `json:"to"`
	// Same is set if the replay gave that very picture again.
	Same bool `json:"same"`
}

// Fact is something that happened in the game.
type Fact struct {
	// Kind is an adapter.IncidentKind, or an adapter.FaultKind.
	Kind string `json:"kind"`
	// Frame is the first picture taken after it happened, or the last of the
	// session if none was. It is zero if the session has no picture.
	Frame  int    `json:"frame"`
	Text   string `json:"text"`
	Source string `json:"source,omitempty"`
	// Foreign is set if it came from code or a server that is not the game's.
	Foreign bool `json:"foreign,omitempty"`
	// Hinders is set if the tool did this, and the game may not work as it does
	// for a player because of it.
	Hinders bool `json:"hinders,omitempty"`
	// Count is how often it happened, Frame being the first time.
	Count int `json:"count"`
}

// Turn is one turn of play.
type Turn struct {
	// Picture is the one that the tester answered, or zero if there was none.
	Picture int `json:"picture"`
	// Played describes the input that arrived.
	Played string `json:"played"`
	// Seconds is the game time that it took.
	Seconds float64 `json:"seconds,omitempty"`
	// Undelivered describes what was asked for and did not arrive, with why.
	Undelivered []string `json:"undelivered,omitempty"`
}

// Replay is the outcome of playing a session's tape again.
type Replay struct {
	// Available is set if the pictures could be compared. If not, Reason says why.
	Available bool   `json:"available"`
	Reason    string `json:"reason,omitempty"`
	// Session is the one whose tape was played.
	Session int `json:"session,omitempty"`
	// Pictures counts that session's pictures.
	Pictures int `json:"pictures"`
	// Differing are those that did not come out the same, by their numbers in
	// that session. It includes any that the replay did not get to.
	Differing []int `json:"differing"`
	// Unsteady are the pictures that could not be compared, because they also
	// differ between two runs of one build.
	Unsteady []int `json:"unsteady,omitempty"`
	// Noise is set if a few pixels vary from run to run. It is the largest share
	// of a picture that was put down to that, and not counted as a difference.
	Noise float64 `json:"noise,omitempty"`
	// Pairs show the differences, in order.
	Pairs []Pair `json:"pairs,omitempty"`
	// Fault is the failure of the game that cut the replay short, if any,
	// and FaultKind is its adapter.FaultKind.
	Fault     string `json:"fault,omitempty"`
	FaultKind string `json:"faultKind,omitempty"`
	// IdenticalSince is an older session whose tape gave identical pictures too.
	IdenticalSince int `json:"identicalSince,omitempty"`
	// Outlived is the failure of the game that ended that session, if the
	// replay played the whole tape without it. Only a comparison says so.
	Outlived string `json:"outlived,omitempty"`
	// Errors are the first few uncaught errors of the game's own during the replay.
	Errors []string `json:"errors,omitempty"`
	// Undelivered counts the tape's inputs that did not arrive.
	Undelivered int `json:"undelivered,omitempty"`
	// Chance is set if the game had drawn another amount of random numbers by
	// the first picture that differs, so that chance may be why it does.
	Chance bool `json:"chance,omitempty"`
	// Heard counts the sounds that started, if the game reports them.
	Heard []Heard `json:"heard,omitempty"`
	// Sounds are those that differ from when the session's tape was first replayed.
	Sounds []SoundChange `json:"sounds,omitempty"`
	// Files says whether the files that the game loaded are the same.
	Files        FilesOutcome `json:"files,omitempty"`
	ChangedFiles []string     `json:"changedFiles,omitempty"`
}

// Identical reports whether the tape played to its end, every picture could be
// compared, and none differed by more than the Noise.
func (r Replay) Identical() bool {
	return r.Available && len(r.Differing) == 0 && len(r.Unsteady) == 0 && r.Fault == ""
}

// Heard counts the starts of one sound.
type Heard struct {
	Name  string `json:"name"`
	Times int    `json:"times"`
	// InARow is the most ticks in a row in which it started.
	InARow int `json:"inARow"`
}

// SoundChange is a sound that the same inputs no longer play as they did.
type SoundChange struct {
	Name string          `json:"name"`
	Kind SoundChangeKind `json:"kind"`
	// Before and Now count its starts.
	Before int `json:"before"`
	Now    int `json:"now"`
}

// SoundChangeKind says what became of a sound.
type SoundChangeKind string

// The kinds of change.
const (
	SoundMissing    SoundChangeKind = "missing"
	SoundEveryFrame SoundChangeKind = "every-frame"
)

// FilesOutcome says whether a game's files changed. The zero value is "not known".
type FilesOutcome string

// The outcomes.
const (
	FilesSame    FilesOutcome = "same"
	FilesChanged FilesOutcome = "changed"
)

// Pair is one moment that looks different on two runs.
type Pair struct {
	// Picture is the moment's number in the session whose tape was played.
	Picture int `json:"picture"`
	// Share is the part of the pixels that differ, from 0 to 1.
	Share float64 `json:"share"`
	// Region bounds them: left, top, width and height.
	Region [4]int `json:"region"`
	// Before and After name this session's files that show the pair, After
	// with the region marked. Only a comparison keeps them.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Letter is what the tester knew the pair as, if it was shown it.
	Letter string `json:"letter,omitempty"`
}

// Effect is what a twin run showed: the same tape, without one input.
type Effect struct {
	Input string `json:"input"`
	// Guessed is set if the input was the adapter's guess at a control.
	Guessed bool `json:"guessed,omitempty"`
	// After are the pictures after which the input was used.
	After   []int         `json:"after"`
	Outcome EffectOutcome `json:"outcome"`
	// Picture is the first that differs without the input.
	Picture int `json:"picture,omitempty"`
	// Later is set on the second effect of an input, which is about uses that
	// the first one said nothing of.
	Later bool `json:"later,omitempty"`
	// WorkedIn is the latest earlier session in which the input did something,
	// if it did nothing at all in this one.
	WorkedIn int `json:"workedIn,omitempty"`
	// Reason says why the effect was not measured.
	Reason string `json:"reason,omitempty"`
}

// EffectOutcome says whether an input changed the pictures.
type EffectOutcome string

// The outcomes.
const (
	EffectChanged    EffectOutcome = "changed"
	EffectNone       EffectOutcome = "none" // at the moments at which it was used
	EffectUnmeasured EffectOutcome = "unmeasured"
)
