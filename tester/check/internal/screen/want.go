package screen

import (
	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
)

// Want is something that a checklist expects of the screen.
type Want interface {
	// String says what is wanted, in words that can follow "expect".
	String() string
	// Senses are those that the game has to offer, and Unreadable says what to do
	// if it does not.
	Senses() adapter.Sense
	Unreadable() string
	// Holds reports whether it is true of the screen now.
	Holds(s *Screen) bool

	// CannotFail is asked once it holds. It says why that shows nothing, or is empty.
	CannotFail(s *Screen) string
	// Caveats is called once it holds. It notes each way in which it may not have
	// matched what its writer had in mind.
	Caveats(s *Screen, note func(format string, args ...any))
	// Unmet returns its failure if it does not hold. When says how long it was
	// waited for, as in "after 10s".
	Unmet(s *Screen, d *blame.Doubts, when string) *blame.Failure
}
