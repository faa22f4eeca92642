package honesty

import "slices"

// Verdict says whether the change since the baseline helped.
type Verdict string

// The verdicts. Only the first three are a tester's to give.
const (
	Better       Verdict = "better"
	Worse        Verdict = "worse"
	NoDifference Verdict = "no-difference"
	FirstSession Verdict = "first-session" // there was nothing to compare with
	Unclear      Verdict = "unclear"       // no verdict was given
	Unreadable   Verdict = "unreadable"    // the session's note cannot be read
)

// Given reports whether v is one of the three verdicts that a tester can give.
func (v Verdict) Given() bool { return v == Better || v == Worse || v == NoDifference }

// Force returns the verdict to record. With no baseline it is FirstSession,
// whatever was stated.
func Force(stated Verdict, hasBaseline bool) Verdict {
	switch {
	case !hasBaseline:
		return FirstSession
	case stated.Given():
		return stated
	}
	return Unclear
}

// Past is what the rules need to know of an earlier session.
type Past struct {
	// Session is the session's number, from 1.
	Session int
	// Readable is set if its note could be read whole.
	Readable bool
	// Scout is set if a program played it, and no model.
	Scout bool
	// Anchored counts its observations that survived anchoring.
	Anchored int
	// CutShort is set if it was stopped almost at once, or failed through no
	// fault of the game. Whoever plays next is probably trying it again.
	CutShort bool
}

// Baseline returns the session that a verdict is against: the latest that is
// readable, is not the scout's, and saw something. One that was cut short counts
// only if no other does, since a retry would be compared with its own build.
// The history is oldest first. It returns zero if there is no baseline.
func Baseline(history []Past) int {
	fallback := 0
	for _, p := range slices.Backward(history) {
		switch {
		case !p.Readable || p.Scout || p.Anchored == 0:
		case !p.CutShort:
			return p.Session
		case fallback == 0:
			fallback = p.Session
		}
	}
	return fallback
}

// Reversals reports, for each of a project's verdicts from the oldest, whether
// it is the opposite of the last one given before it.
func Reversals(verdicts []Verdict) []bool {
	reversed := make([]bool, len(verdicts))
	var last Verdict
	for i, v := range verdicts {
		if v.Given() {
			reversed[i] = v == Better && last == Worse || v == Worse && last == Better
			last = v
		}
	}
	return reversed
}
