// Package blame decides whether a failed step is the game's fault or the test's.
//
// An expectation that fails is the game's failure, and a step that cannot be done
// is the test's. [Doubts] holds what has happened in a run that overturns this: an
// error that the game threw, an input that was a guess, or a server out of reach.
package blame

import (
	"errors"
	"fmt"

	"github.com/playwitness/playwitness/tester/internal/kept"
)

// Failure is what went wrong in a step, and whose fault it is.
type Failure struct {
	// Games is set if it is the game's failure. Otherwise it is the test's.
	Games bool
	Text  string
	// Step says which step failed.
	Step string
	// Picture is the path of a picture that shows it, and Expected that of the
	// picture which it should have been.
	Picture, Expected string
	// Harmless is set if the next step can still run, because the game is where it should be.
	Harmless bool
	// Completed is set if the step gave all its inputs, and only its until failed.
	Completed bool
	// Err is set if the game cannot be stepped again.
	Err error

	// settled is set once nothing that the adapter stood in for can change whose it is.
	settled bool
}

func (f *Failure) Error() string {
	if f.Step == "" {
		return f.Text
	}
	return f.Step + ": " + f.Text
}

func (f *Failure) Unwrap() error { return f.Err }

// Test returns a failure that is the test's, whatever happened before it.
func Test(format string, args ...any) *Failure { return &Failure{Text: fmt.Sprintf(format, args...)} }

// Game returns a failure that is the game's, unless [Doubts.Excuse] excuses it.
func Game(format string, args ...any) *Failure {
	return &Failure{Games: true, Text: fmt.Sprintf(format, args...)}
}

// GoOn marks the failure as harmless, and returns it.
func (f *Failure) GoOn() *Failure {
	f.Harmless = true
	return f
}

// From turns any error into a failure. An adapter's error is the game's only
// if it is an [*adapter.Fault].
func From(err error) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	return &Failure{Games: kept.IsFault(err), Text: err.Error(), Err: err}
}
