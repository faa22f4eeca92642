package prove

import (
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// A probe is a fixed list of moves that tries to get any response from the game.

const (
	// probeTurns outlasts a stun in a turn-based game.
	probeTurns = 30
	// probeSeconds outlasts a cut scene, and fadeSeconds a fade to black.
	probeSeconds, fadeSeconds = 15, 3
	// probeButtons is how many of a page's controls a probe clicks.
	probeButtons = 10
	// A probe clicks the middle of each of so many boxes across and down.
	probeCols, probeRows = 3, 9
	// toggleKeys often pause and resume, so that two in a row may cancel out.
	toggleKeys = "Enter Space Escape P"
)

// waits returns moves that wait for a second each.
func waits(seconds int) []world.Move { return slices.Repeat([]world.Move{{Rest: 9}}, seconds) }

// briefProbe fills the empty fields, and tries each control and the usual ways of going on.
func (g *Game) briefProbe(s *world.State) []world.Move {
	var moves []world.Move
	for _, e := range s.Usable() {
		if world.IsField(e) && e.Value == "" && len(moves) < probeButtons {
			moves = append(moves, world.Fill(e, "777")) // which passes for a name or a number
		}
	}
	moves = append(moves, world.Each(slices.Concat(g.Controls, g.KeyControls(world.StartKeys)), 1)...)
	if !g.Caps.Pointer {
		return moves
	}
	moves = append(moves, g.ClickMiddle())
	buttons := slices.DeleteFunc(s.Usable(), func(e adapter.Element) bool { return e.Role == "link" })
	for _, e := range buttons[:min(len(buttons), probeButtons)] {
		moves = append(moves, world.Click(e))
	}
	return moves
}

// fullProbe is all that a player might try before giving up on a game.
func (g *Game) fullProbe(s *world.State) []world.Move {
	moves := slices.Concat(g.briefProbe(s), world.Each(g.Controls, g.Pace(1, 3)))
	for _, c := range g.KeyControls(toggleKeys) {
		moves = slices.Concat(moves, []world.Move{world.Holding(c)}, world.Each(g.Essentials(), 1))
	}
	moves = append(moves, world.Each(g.KeyControls(world.SpareKeys+" "+world.OtherKeys), 1)...)
	if size := g.Caps.Viewport; g.Caps.Pointer {
		for i := range probeCols * probeRows {
			col, row := i%probeCols, i/probeCols
			moves = append(moves, world.ClickAt((2*col+1)*size.Width/(2*probeCols), (2*row+1)*size.Height/(2*probeRows)))
		}
	}
	if !g.TurnBased() {
		return slices.Concat(moves, waits(probeSeconds), g.briefProbe(s))
	}
	for len(g.Controls) > 0 && len(moves) < probeTurns {
		moves = append(moves, world.Each(g.Controls, 1)...)
	}
	return moves
}

// lockProbes returns the probes that must all make no difference in a soft lock.
//
// In a turn-based game, each direction is also tried as the very first move. A
// probe that began by walking into a wall might waste the last turn that works.
func (g *Game) lockProbes(thorough bool) []func(*world.State) []world.Move {
	probes := []func(*world.State) []world.Move{g.briefProbe}
	if thorough {
		probes[0] = g.fullProbe
	}
	if g.TurnBased() {
		for _, c := range g.Essentials() {
			probes = append(probes, func(*world.State) []world.Move { return []world.Move{world.Holding(c)} })
		}
	}
	return probes
}

// blankProbe returns the moves that try to get anything onto a blank screen at the end of the tape.
func (g *Game) blankProbe(t *adapter.Tape, s *world.State, thorough bool) []world.Move {
	wait := waits(fadeSeconds)
	if g.TurnBased() {
		wait = []world.Move{{}}
	}
	switch {
	case !thorough:
		return slices.Concat(wait, g.briefProbe(s))
	case !hasInput(t.Steps[t.SetupSteps:]): // the game may be waiting for one particular key
		return slices.Concat(wait, g.fullProbe(s))
	}
	return slices.Concat(wait, g.briefProbe(s), slices.Repeat(wait, probeSeconds/fadeSeconds)) // or it may still be loading
}

func hasInput(steps []adapter.Step) bool {
	return slices.ContainsFunc(steps, func(s adapter.Step) bool { return len(s.Inputs) > 0 })
}
