package sweep

import (
	"image"
	"slices"
)

const (
	// probeTurns outlasts a stun in a turn-based game.
	probeTurns = 30
	// probeRests outlasts a cut scene: so many rests of a second each.
	probeRests = 15
	// probeButtons is how many of a page's controls a probe clicks.
	probeButtons = 10
	// A probe clicks the middle of each of so many boxes across and down.
	probeCols, probeRows = 3, 9
)

func rests(seconds int) []move { return slices.Repeat([]move{{rest: 9}}, seconds) }

// briefProbe tries each control, and the usual ways of going on.
func (r *rules) briefProbe(v *view) []move {
	moves := r.eachControl()
	for _, c := range keyControls(r.caps, startKeys) {
		moves = append(moves, move{hold: []control{c}, tap: true})
	}
	if !r.caps.Pointer {
		return moves
	}
	moves = append(moves, move{touch: &touch{at: middle(r.caps.Viewport)}})
	elements := usable(v)
	for _, e := range elements[:min(len(elements), probeButtons)] {
		if e.Role != "link" {
			moves = append(moves, move{touch: touchOf(e)})
		}
	}
	return moves
}

func (r *rules) eachControl() []move {
	var moves []move
	for _, c := range r.controls {
		moves = append(moves, slices.Repeat([]move{holding(c)}, r.pace(1, 2))...)
	}
	return moves
}

// fullProbe is all that a player might try before giving up on a game.
func (r *rules) fullProbe(v *view) []move {
	moves := slices.Concat(r.briefProbe(v), r.eachControl())
	for chord := range slices.Chunk(keyControls(r.caps, spareKeys+" "+otherKeys), r.pace(1, 2)) {
		// Shift would turn its partner into another character.
		moves = append(moves, move{hold: slices.DeleteFunc(chord, func(c control) bool { return c.press.Name == "Shift" }), tap: true})
	}
	if size := r.caps.Viewport; r.caps.Pointer {
		for i := range probeCols * probeRows {
			at := image.Pt((2*(i%probeCols)+1)*size.Width/(2*probeCols), (2*(i/probeCols)+1)*size.Height/(2*probeRows))
			moves = append(moves, move{touch: &touch{at: at}})
		}
	}
	if !r.turnBased() {
		return slices.Concat(moves, rests(probeRests), r.briefProbe(v))
	}
	for len(moves) > 0 && len(moves) < probeTurns {
		moves = append(moves, r.eachControl()...)
	}
	return moves
}
