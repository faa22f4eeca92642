package oracle

import (
	"fmt"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// MaxFailures is how many different failures of one [Class] a sweep keeps to replay.
const MaxFailures = 30

// Key tells one failure from another. It is stored in repro files and hashed
// into a finding's ID, so it holds only the game's own words and none of ours.
type Key struct {
	Kind Kind `json:"kind"`
	// Subject is what is wrong, in terms that outlast an edit to the game.
	Subject string `json:"subject"`
	// Place tells apart the failures of one subject. An edit may move it.
	Place string `json:"place,omitempty"`
}

// ID returns the ID of the finding with this key.
func (k Key) ID() string {
	return fmt.Sprintf("%08x-%04x", uint32(world.Mix(world.Hash(string(k.Kind), k.Subject))>>32), uint16(world.Mix(world.Hash(k.Place))>>48))
}

// Failure is what an oracle saw go wrong.
type Failure struct {
	Kind           Kind
	Subject, Place string
	Severity       Severity
	// Title says what happened, and Hint where such a failure usually comes from.
	Title, Hint string

	// LastGood counts the steps of the tape after which all was still well, and
	// Before is the game as it was then.
	LastGood int
	Before   *world.State
	// AtBoot is set if the failure was there before any step.
	AtBoot bool

	// Doubt, if set, says why the game may not be to blame. Such a failure is
	// listed, but never claimed.
	Doubt string
	// Hindered is set if the doubt comes from something that the adapter did.
	// Then nobody knows whether the game is sound, so the sweep is not clean.
	Hindered bool
	// Guessed is set for a hang that the adapter did not declare. See [ErrStalled].
	Guessed bool
}

// Key returns what tells the failure from others.
func (f Failure) Key() Key { return Key{f.Kind, f.Subject, f.Place} }

// Breaks reports whether the failure leaves the game broken, so that anything
// which goes wrong after it may only be a consequence.
func (f Failure) Breaks() bool {
	return f.Kind == Crash || f.Kind == Hang || f.Kind == LoadFailure && f.Severity == Critical
}

// Class is a group of failures that has a limit of its own. That way slight or
// unsure failures never crowd out a grave one.
type Class struct {
	Kind     Kind
	Severity Severity
	// Unsure is set for failures that are in doubt or only guessed.
	Unsure bool
}

// Class returns the group whose limit the failure counts against.
func (f Failure) Class() Class { return Class{f.Kind, f.Severity, f.Doubt != "" || f.Guessed} }

// After returns the failure as it stands in a game that has come to that state.
func (f Failure) After(s *world.State) Failure {
	if s.Hindrance != "" {
		f.Doubt, f.Hindered = "it may only follow from how the test runs the game: "+s.Hindrance, true
	}
	return f
}

// SoftLockAt describes a soft lock in that state.
func SoftLockAt(s *world.State) Failure {
	f := Failure{
		Kind: SoftLock, Subject: world.Quote(s.Scene), Severity: Critical,
		Title: "The game stops responding to input, and does not say that it has ended",
		Hint:  "From here, a run that tried every input was the same as one that tried none. Look for a state or flag that is entered and never left.",
	}
	if !s.Stateful() {
		f.Severity = Medium
		f.Title = "The screen stops responding to input"
		f.Hint += " This was seen in pictures alone, so it may be a game-over screen."
	}
	if s.Page != nil && len(s.Page.Unsendable) > 0 {
		f.Doubt = "the page listens for " + world.Quote(plain.List(s.Page.Unsendable)) + ", which the test cannot send"
	}
	return f.After(s)
}

// BlankScreenAt describes a blank screen in that state.
func BlankScreenAt(s *world.State) Failure {
	return Failure{
		Kind: BlankScreen, Subject: world.Quote(s.Scene), Severity: High,
		Title: "The screen is blank, and stays so",
		Hint:  "It was one flat colour for several seconds, with and without input. Look at the draw loop, the camera, and anything drawn over the rest.",
	}.After(s)
}

// DeadInputAt describes a declared input that has done nothing up to that state.
func DeadInputAt(name string, s *world.State) Failure {
	return Failure{
		Kind: DeadInput, Subject: name, Severity: Medium,
		Title: fmt.Sprintf("The declared input %q did nothing wherever it was tried", world.Quote(name)),
		Hint:  "Runs with and without it were the same. It has no handler or the wrong key, or it works only where the bots did not use it.",
	}.After(s)
}
