package sweep

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is a kind of failure.
type Kind string

// The kinds of failure.
const (
	Crash          Kind = "crash"           // an uncaught error of the game's own, or its death
	LoadFailure    Kind = "load-failure"    // one of its own files does not load
	Hang           Kind = "hang"            // it stops completing ticks
	LoggedError    Kind = "logged-error"    // it logs an error of its own and goes on
	Unwinnable     Kind = "unwinnable"      // reaching the goal does not win
	SoftLock       Kind = "soft-lock"       // input stops making a difference
	BlankScreen    Kind = "blank-screen"    // the screen stays one colour
	BrokenText     Kind = "broken-text"     // NaN, undefined or [object Object] is shown
	Invariant      Kind = "invariant"       // a stat is NaN or out of its range
	Clip           Kind = "clip"            // the avatar gets inside a wall
	Teleport       Kind = "teleport"        // the avatar moves further than it can
	FreeUnlock     Kind = "free-unlock"     // a lock opens without taking a key
	UnpaidPurchase Kind = "unpaid-purchase" // a purchase is not paid for
	HarmlessDamage Kind = "harmless-damage" // announced damage is not taken
	WastedResource Kind = "wasted-resource" // something is used up to no effect
	SealedRegion   Kind = "sealed-region"   // no way leads to part of the map
	DeadInput      Kind = "dead-input"      // a declared input does nothing
	FrameRate      Kind = "frame-rate"      // the game's speed follows the screen's refresh rate
	PointerDrift   Kind = "pointer-drift"   // after a resize, the same spot of the picture no longer responds
	Leak           Kind = "leak"            // loops, timers, listeners or elements grow with each repeat of the same inputs
	StuckInput     Kind = "stuck-input"     // a key that was let go in another window stays down
)

// Severity is how bad a finding is.
type Severity string

// The severities, from the worst.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

func (s Severity) rank() int { return slices.Index([]Severity{Critical, High, Medium, Low}, s) }

// UnmarshalText reads a severity's name in any letter case.
func (s *Severity) UnmarshalText(text []byte) error {
	*s = Severity(strings.ToLower(strings.TrimSpace(string(text))))
	if s.rank() < 0 {
		return fmt.Errorf("%q is not a severity: choose from critical, high, medium and low", text)
	}
	return nil
}
