package sweep

import (
	"image"
	"slices"

	"github.com/playwitness/playwitness/adapter"
)

const (
	// probeTurns outlasts a stun in a turn-based game.
	probeTurns = 30
	// probeSeconds outlasts a cut scene.
	probeSeconds = 15
	// probeButtons is how many of a page's controls a probe clicks.
	probeButtons = 10
	// A probe clicks the middle of each of so many boxes across and down.
	probeCols, probeRows = 3, 9
	// toggleKeys often pause and resume, so that two in a row may cancel out.
	toggleKeys = "Enter Space Escape P"
)

// rests returns moves that wait, a second each.
func rests(seconds int) []move { return slices.Repeat([]move{{rest: 9}}, seconds) }

// each returns the moves that hold the controls in turn, for so many steps each.
func each(controls []control, steps int) []move {
	var moves []move
	for _, c := range controls {
		moves = append(moves, slices.Repeat([]move{holding(c)}, steps)...)
	}
	return moves
}

// briefProbe fills what is empty, and tries each control and the usual ways of going on.
func (r *rules) briefProbe(v *view) []move {
	var moves []move
	for _, e := range usable(v) {
		if isField(e) && e.Value == "" && len(moves) < probeButtons {
			t := touchOf(e)
			t.field, t.text = e.Ref, "777" // a name or a number
			moves = append(moves, move{touch: t})
		}
	}
	moves = append(moves, each(slices.Concat(r.controls, keyControls(r.caps, startKeys)), 1)...)
	if !r.caps.Pointer {
		return moves
	}
	moves = append(moves, move{touch: &touch{at: middle(r.caps.Viewport)}})
	buttons := slices.DeleteFunc(usable(v), func(e adapter.Element) bool { return e.Role == "link" })
	for _, e := range buttons[:min(len(buttons), probeButtons)] {
		moves = append(moves, move{touch: touchOf(e)})
	}
	return moves
}

// fullProbe is all that a player might try before giving up on a game.
func (r *rules) fullProbe(v *view) []move {
	moves := slices.Concat(r.briefProbe(v), each(r.controls, r.pace(1, 3)))
	for _, c := range keyControls(r.caps, toggleKeys) {
		moves = slices.Concat(moves, []move{holding(c)}, each(r.essentials(), 1))
	}
	moves = append(moves, each(keyControls(r.caps, spareKeys+" "+otherKeys), 1)...)
	if size := r.caps.Viewport; r.caps.Pointer {
		for i := range probeCols * probeRows {
			at := image.Pt((2*(i%probeCols)+1)*size.Width/(2*probeCols), (2*(i/probeCols)+1)*size.Height/(2*probeRows))
			moves = append(moves, move{touch: &touch{at: at}})
		}
	}
	if !r.turnBased() {
		return slices.Concat(moves, rests(probeSeconds), r.briefProbe(v))
	}
	for len(r.controls) > 0 && len(moves) < probeTurns {
		moves = append(moves, each(r.controls, 1)...)
	}
	return moves
}

// essentials returns the controls of which at least one should always do something.
func (r *rules) essentials() []control {
	if walks := slices.Concat(r.walks[:]...); len(walks) == len(r.walks) {
		return walks
	}
	return r.controls
}
