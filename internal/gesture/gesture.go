// Package gesture builds the steps of taps, clicks and drags, measured in
// ticks so that a game that polls its input cannot miss one.
package gesture

import "github.com/playwitness/playwitness/adapter"

// downTicks is how long a tap is down: two frames always span a poll.
const downTicks = 2

// dragMoves is how many points a drag passes through, since games that track
// a swipe need to see the pointer travel.
const dragMoves = 4

// Release returns the inputs that undo presses, last pressed first.
func Release(presses []adapter.Input) []adapter.Input {
	releases := make([]adapter.Input, len(presses))
	for i, in := range presses {
		in.Down, in.Value = false, 0
		releases[len(presses)-1-i] = in
	}
	return releases
}

// Tap presses the inputs, releases them, and lets the rest of ticks pass: at
// least one, so that the game sees the release. In a turn-based game it is one move.
func Tap(caps adapter.Capabilities, presses []adapter.Input, ticks int) []adapter.Step {
	if caps.Tick == 0 {
		return []adapter.Step{{Inputs: append(presses[:len(presses):len(presses)], Release(presses)...), Ticks: 1}}
	}
	return []adapter.Step{
		{Inputs: presses, Ticks: downTicks},
		{Inputs: Release(presses), Ticks: max(1, ticks-downTicks)},
	}
}

// Click taps a button at a point. The pointer gets there a tick earlier, since
// many games only take a click on what was already hovered.
func Click(caps adapter.Capabilities, button string, x, y, ticks int) []adapter.Step {
	press := []adapter.Input{{Kind: adapter.InputButton, Name: button, Down: true, X: x, Y: y}}
	if caps.Tick == 0 {
		return Tap(caps, press, ticks)
	}
	return append([]adapter.Step{move(x, y)}, Tap(caps, press, ticks-1)...)
}

// Drag holds the left button from one point to another.
func Drag(caps adapter.Capabilities, x, y, toX, toY, ticks int) []adapter.Step {
	down := adapter.Input{Kind: adapter.InputButton, Name: adapter.ButtonLeft, Down: true, X: x, Y: y}
	up := adapter.Input{Kind: adapter.InputButton, Name: adapter.ButtonLeft, X: toX, Y: toY}
	if caps.Tick == 0 {
		return []adapter.Step{{Inputs: []adapter.Input{down, up}, Ticks: 1}}
	}
	steps := []adapter.Step{move(x, y), {Inputs: []adapter.Input{down}, Ticks: downTicks}}
	for i := 1; i <= dragMoves; i++ {
		steps = append(steps, move(x+(toX-x)*i/dragMoves, y+(toY-y)*i/dragMoves))
	}
	return append(steps, adapter.Step{Inputs: []adapter.Input{up}, Ticks: max(1, ticks-1-downTicks-dragMoves)})
}

func move(x, y int) adapter.Step {
	return adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputMove, X: x, Y: y}}, Ticks: 1}
}
