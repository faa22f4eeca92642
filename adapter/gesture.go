package adapter

import "slices"

// Gestures are measured in ticks, so that a game that polls its input cannot miss one.
const (
	// downTicks is how long a tap stays down. Two frames always include a poll.
	downTicks = 2
	// dragMoves is how many points a drag passes through. A game that tracks a
	// swipe needs to see the pointer travel.
	dragMoves = 4
)

// Tap returns the steps that press the inputs, release them, and let the rest of
// ticks pass. At least one tick follows the release, so that the game sees it.
// In a turn-based game a tap is one move.
func (c Capabilities) Tap(presses []Input, ticks int) []Step {
	if c.Tick == 0 {
		return []Step{{Inputs: slices.Concat(presses, Release(presses)), Ticks: 1}}
	}
	return []Step{
		{Inputs: presses, Ticks: downTicks},
		{Inputs: Release(presses), Ticks: max(1, ticks-downTicks)},
	}
}

// Click returns the steps that tap a button at a point. The pointer arrives a
// tick earlier, because many games only take a click on what is already hovered.
func (c Capabilities) Click(button string, x, y, ticks int) []Step {
	press := []Input{{Kind: InputButton, Name: button, Down: true, X: x, Y: y}}
	if c.Tick == 0 {
		return c.Tap(press, ticks)
	}
	return append([]Step{moveTo(x, y)}, c.Tap(press, ticks-1)...)
}

// Drag returns the steps that hold the left button from one point to another.
func (c Capabilities) Drag(x, y, toX, toY, ticks int) []Step {
	down := Input{Kind: InputButton, Name: ButtonLeft, Down: true, X: x, Y: y}
	up := Input{Kind: InputButton, Name: ButtonLeft, X: toX, Y: toY}
	if c.Tick == 0 {
		return []Step{{Inputs: []Input{down, up}, Ticks: 1}}
	}
	steps := []Step{moveTo(x, y), {Inputs: []Input{down}, Ticks: downTicks}}
	for i := 1; i <= dragMoves; i++ {
		steps = append(steps, moveTo(x+(toX-x)*i/dragMoves, y+(toY-y)*i/dragMoves))
	}
	return append(steps, Step{Inputs: []Input{up}, Ticks: max(1, ticks-1-downTicks-dragMoves)})
}

func moveTo(x, y int) Step {
	return Step{Inputs: []Input{{Kind: InputMove, X: x, Y: y}}, Ticks: 1}
}
