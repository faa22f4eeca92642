package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/doc"
)

// goal says whether the session arrived. Only the tool's measurement counts.
func (r *Report) goal() []doc.Block {
	g := r.Goal
	result := doc.Say("Not measured: %s. The tester's word is not taken for it, but what it saw is below.", g.Reason)
	switch {
	case g.Reached:
		result = doc.Say("Reached.")
		if g.Picture > 0 {
			result = doc.Line{Text: "Reached, in " + pictureList([]int{g.Picture}) + ".", Pictures: r.pictures(g.Picture)}
		}
		result.Caveat = honesty.RewindCaveat(g.Rewinds + r.inheritedRewinds())
		// An arrival with no picture may have come after the last one.
		picture := cmp.Or(g.Picture, r.Frames+1)
		if (honesty.Pictures{PlacedFrom: r.PlacedFrom}).Reached(picture) == honesty.Placed {
			result.Caveat = strings.TrimSpace(honesty.PlacedCaveat + " " + result.Caveat)
		}
	case g.Measured:
		result = doc.Say("Not reached. The tester is a poor player, so this does not show that it cannot be.")
	}
	var s doc.Section
	s.Add(result)
	s.Field("Goal", g.Text)
	s.Field("Arrival", g.Until)
	return s.Blocks
}

// inheritedRewinds counts those of the session that this one went on from.
func (r *Report) inheritedRewinds() int {
	if r.From == nil {
		return 0
	}
	return r.From.Rewinds
}

// rewinds lists the times that the game was taken back, if there were any.
func (r *Report) rewinds() []doc.Block {
	if len(r.Rewinds) == 0 {
		return nil
	}
	var jumps []string
	for _, back := range r.Rewinds {
		jump := fmt.Sprintf("from picture %d to %d", back.From, back.To)
		if !back.Same {
			jump += " (which did not look the same again)"
		}
		jumps = append(jumps, jump)
	}
	return []doc.Block{doc.Line{Label: "It went back", Text: plain.List(jumps) + ".", Caveat: honesty.RewindCaveat(len(r.Rewinds))}}
}
