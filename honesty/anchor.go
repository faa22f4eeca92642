package honesty

import "slices"

// Reached says how the tester got to where a claim was made.
type Reached string

// The ways of getting somewhere.
const (
	Played Reached = "played" // by playing from the start
	Placed Reached = "placed" // the game put it there
)

// PlacedCaveat goes with every proposal that rests on a placed picture.
const PlacedCaveat = "The game put the tester there, so this says nothing about whether a player can reach it."

// Pictures is what a session really saw, against which claims are held.
type Pictures struct {
	// Taken counts the pictures, which are numbered from 1.
	Taken int
	// PlacedFrom is the first picture after the first placement that really
	// happened, or zero if there was none. From there to the end of the
	// session, everything is placed.
	PlacedFrom int
}

// DropReason says why a claim was dropped.
type DropReason string

// The reasons for a drop.
const (
	NoPicture DropReason = "no-picture" // it cites no picture
	NotTaken  DropReason = "not-taken"  // no picture that it cites was taken
)

// Drops counts dropped claims by reason.
type Drops map[DropReason]int

// Total counts all the drops.
func (d Drops) Total() int {
	total := 0
	for _, n := range d {
		total += n
	}
	return total
}

// Item is a proposal that rests on pictures that were taken.
type Item struct {
	// Proposal has only the real pictures left in its Evidence.
	Proposal
	// Index is the proposal's place among all that were stated.
	Index   int     `json:"-"`
	Reached Reached `json:"reached"`
	// Caveat is [PlacedCaveat] if the item is placed, and otherwise empty.
	Caveat string `json:"caveat,omitempty"`
}

// Real returns those of the cited pictures that were taken.
func (p Pictures) Real(cited []int) []int {
	return distinct(slices.DeleteFunc(slices.Clone(cited), func(n int) bool { return n < 1 || n > p.Taken }))
}

// Reached returns Placed if any of the pictures is placed.
func (p Pictures) Reached(pictures ...int) Reached {
	if p.PlacedFrom > 0 && len(pictures) > 0 && slices.Max(pictures) >= p.PlacedFrom {
		return Placed
	}
	return Played
}

// Observations keeps the observations that cite a picture that was taken, with
// only such pictures, marks them played or placed, and counts the rest. One
// that is already marked as placed stays so.
func (p Pictures) Observations(stated []Observation) ([]Observation, Drops) {
	kept, drops := []Observation{}, Drops{}
	for _, o := range stated {
		pictures := p.anchor(o.Cited(), drops)
		if len(pictures) == 0 {
			continue
		}
		anchored := observation(o.Text, pictures)
		anchored.Reached = p.Reached(pictures...)
		if o.Reached == Placed {
			anchored.Reached = Placed
		}
		kept = append(kept, anchored)
	}
	return kept, drops
}

// Plan keeps the proposals that cite a picture that was taken, bugs first, and
// counts the rest.
func (p Pictures) Plan(stated []Proposal) ([]Item, Drops) {
	var bugs, preferences []Item
	drops := Drops{}
	for i, proposal := range stated {
		proposal.Evidence = p.anchor(proposal.Evidence, drops)
		if len(proposal.Evidence) == 0 {
			continue
		}
		item := Item{Proposal: proposal, Index: i, Reached: p.Reached(proposal.Evidence...)}
		if item.Reached == Placed {
			item.Caveat = PlacedCaveat
		}
		if item.Kind == Bug {
			bugs = append(bugs, item)
		} else {
			preferences = append(preferences, item)
		}
	}
	return append(bugs, preferences...), drops
}

// anchor returns the real pictures among cited, and counts a drop if there is none.
func (p Pictures) anchor(cited []int, drops Drops) []int {
	pictures := p.Real(cited)
	if len(cited) == 0 {
		drops[NoPicture]++
	} else if len(pictures) == 0 {
		drops[NotTaken]++
	}
	return pictures
}
