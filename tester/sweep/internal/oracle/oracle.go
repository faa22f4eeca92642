// Package oracle holds the checks that say when a game has gone wrong. They
// only look: they never play the game, and know no game in particular.
//
// A [Watcher] shows each step of a playthrough to every [Oracle], and collects
// the failures that they report. Package prove then replays those.
//
// To add an oracle, give it a [Kind] here and in package sweep, write a method
// of Watcher that compares w.before with w.now and calls w.report, and add a row
// to the table below. Whatever it has to remember goes in a field of Watcher.
package oracle

import "slices"

// Kind is a kind of failure. Package sweep has the same values, and documents them.
type Kind string

// The kinds of failure.
const (
	Crash          Kind = "crash"
	LoadFailure    Kind = "load-failure"
	Hang           Kind = "hang"
	LoggedError    Kind = "logged-error"
	Unwinnable     Kind = "unwinnable"
	SoftLock       Kind = "soft-lock"
	BlankScreen    Kind = "blank-screen"
	BrokenText     Kind = "broken-text"
	Invariant      Kind = "invariant"
	Clip           Kind = "clip"
	Teleport       Kind = "teleport"
	FreeUnlock     Kind = "free-unlock"
	UnpaidPurchase Kind = "unpaid-purchase"
	HarmlessDamage Kind = "harmless-damage"
	WastedResource Kind = "wasted-resource"
	SealedRegion   Kind = "sealed-region"
	DeadInput      Kind = "dead-input"
	FrameRate      Kind = "frame-rate"
	PointerDrift   Kind = "pointer-drift"
	Leak           Kind = "leak"
	StuckInput     Kind = "stuck-input"
)

// Severity is how bad a failure is.
type Severity string

// The severities, from the worst.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Oracle is the check for one kind of failure.
type Oracle struct {
	Kind Kind
	// Severity is that of its failures, unless one gives its own.
	Severity Severity
	// Needs says what a game must offer for the check to work at all.
	Needs string
	// Unmet completes "not exercised, since", for a check that only tests
	// something in a certain situation.
	Unmet string

	// check looks at the latest step. It is nil for a [Kind.Lasting] failure.
	check func(*Watcher) Reach
}

// Reach says how far an oracle's check got.
type Reach uint8

// How far a check can get, from the least.
const (
	Unable    Reach = iota // the game lacks what it needs
	Able                   // it has what it needs, but its situation has not come up
	Exercised              // a failure would have been seen
)

// reach returns Exercised if a situation came up, and otherwise Able.
func reach(cameUp bool) Reach {
	if cameUp {
		return Exercised
	}
	return Able
}

const (
	needsGame = "a game that opens"
	needsMap  = "a map and the avatar's position"
)

// table lists the oracles in the order in which they look and are reported.
var table = []Oracle{
	{Crash, Critical, needsGame, "", (*Watcher).crash},
	{LoadFailure, Critical, needsGame, "", (*Watcher).loadFailure},
	{Hang, Critical, needsGame, "", (*Watcher).hang},
	{LoggedError, Low, needsGame, "", (*Watcher).loggedError},
	{Unwinnable, Critical, needsMap + ", a goal on the map, and the profile's won", "no bot reached a goal", (*Watcher).unwinnable},
	{SoftLock, Critical, "a game that responds to input and can be replayed", "", nil},
	{BlankScreen, High, "pictures, and a game that can be replayed", "", nil},
	{BrokenText, High, "text on screen, or the profile's message", "", (*Watcher).brokenText},
	{Clip, High, needsMap, "no bot came up against a wall", (*Watcher).clip},
	{Teleport, High, "the avatar's position and the profile's speed", "the avatar never moved", (*Watcher).teleport},
	{FreeUnlock, High, needsMap + ", a lock on the map, and the profile's keys", "no bot reached a lock", (*Watcher).freeUnlock},
	{UnpaidPurchase, High, "the profile's purchases, with stats and an action that the game has", "no bot bought anything", (*Watcher).unpaidPurchase},
	{Invariant, High, "stats", "", (*Watcher).invariant},
	{HarmlessDamage, High, "the profile's health, and events or the label that it names as message", "no damage was announced", (*Watcher).harmlessDamage},
	{WastedResource, Medium, "the profile's uses, with stats and an action that the game has", "no bot used anything up", (*Watcher).wastedResource},
	{SealedRegion, Medium, needsMap, "", (*Watcher).sealedRegion},
	{DeadInput, Medium, "inputs that the game or its owner declares, in a game that responds and can be replayed", "", nil},
	{FrameRate, Medium, "the condition refresh-rate", "", nil},
	{PointerDrift, Medium, "the condition resize", "", nil},
	{Leak, Medium, "the condition restart", "", nil},
	{StuckInput, Low, "the condition focus", "", nil},
}

// All returns every oracle, in the order in which a report lists them.
func All() []Oracle { return slices.Clone(table) }

// index returns the kind's row in the table, or -1.
func (k Kind) index() int {
	return slices.IndexFunc(table, func(o Oracle) bool { return o.Kind == k })
}

// Known reports whether this release has an oracle for the kind.
func (k Kind) Known() bool { return k.index() >= 0 }

// Lasting reports whether the failure is a state that the game stays in, such
// as a soft lock. No single step shows one. A bot's run can only suggest it, and
// package prove then tests for it. The kinds that a condition proves count too.
func (k Kind) Lasting() bool { return k.Known() && table[k.index()].check == nil }
