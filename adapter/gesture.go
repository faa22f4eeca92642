package adapter

import (
	"slices"
	"time"
)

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

// Press returns the input that holds a button down at a point. On a phone, the
// left button is a finger.
func (c Capabilities) Press(button string, x, y int) Input {
	if c.Device == DevicePhone && button == ButtonLeft {
		return Input{Kind: InputTouch, Name: FirstFinger, Down: true, X: x, Y: y}
	}
	return Input{Kind: InputButton, Name: button, Down: true, X: x, Y: y}
}

// Click returns the steps that tap a button at a point. A mouse arrives a tick
// earlier, because many games only take a click on what is already hovered.
func (c Capabilities) Click(button string, x, y, ticks int) []Step {
	press := c.Press(button, x, y)
	hover := c.hover(press)
	return append(hover, c.Tap([]Input{press}, ticks-len(hover))...)
}

// DoubleClick returns the steps that double-click the left button at a point, or
// on a phone tap it twice.
func (c Capabilities) DoubleClick(x, y, ticks int) []Step {
	second := c.Press(ButtonLeft, x, y)
	if second.Kind == InputButton {
		second.Kind = InputDoubleClick
	}
	steps := c.Click(ButtonLeft, x, y, 0)
	for _, s := range steps {
		ticks -= s.Ticks
	}
	return append(steps, c.Tap([]Input{second}, ticks)...)
}

// Drag returns the steps that hold the left button, or on a phone a finger, from
// one point to another.
func (c Capabilities) Drag(x, y, toX, toY, ticks int) []Step {
	down, up := c.Press(ButtonLeft, x, y), letUp(c.Press(ButtonLeft, toX, toY))
	if c.Tick == 0 {
		return []Step{{Inputs: []Input{down, up}, Ticks: 1}}
	}
	move := Input{Kind: InputMove}
	if down.Kind == InputTouch {
		move = Input{Kind: InputSlide, Name: down.Name}
	}
	hover := c.hover(down)
	steps := slices.Concat(hover, []Step{{Inputs: []Input{down}, Ticks: downTicks}})
	for i := 1; i <= dragMoves; i++ {
		move.X, move.Y = x+(toX-x)*i/dragMoves, y+(toY-y)*i/dragMoves
		steps = append(steps, Step{Inputs: []Input{move}, Ticks: 1})
	}
	return append(steps, Step{Inputs: []Input{up}, Ticks: max(1, ticks-len(hover)-downTicks-dragMoves)})
}

// hover returns the step of one tick that brings the mouse to a press. There is
// none for a finger, or in a turn-based game.
func (c Capabilities) hover(press Input) []Step {
	if c.Tick == 0 || press.Kind == InputTouch {
		return nil
	}
	return []Step{{Inputs: []Input{{Kind: InputMove, X: press.X, Y: press.Y}}, Ticks: 1}}
}

// Two clicks make a double click within these bounds, which are Windows' defaults.
const (
	doubleClickTime   = 500 * time.Millisecond
	doubleClickPixels = 2 // to either side
)

// Clicks makes a double click of two quick clicks on one spot, as a player's
// system does. The zero value has seen no click.
//
// Pass each new step through [Clicks.Pair] before it is played. The tape then holds
// the double click itself. Don't pass a tape's own steps, which play as they are.
type Clicks struct {
	first  Input         // the press that the next may pair with, if it is Down
	since  time.Duration // the game's time since first
	paired bool          // the left button is down for the second time
}

// Pair returns s, with an [InputDoubleClick] in place of each input that is the
// second click of a pair. In a run that takes no double click it changes nothing.
func (c *Clicks) Pair(caps Capabilities, s Step) Step {
	if caps.Tick == 0 || !caps.Takes(InputDoubleClick) {
		return s
	}
	s.Inputs = slices.Clone(s.Inputs)
	for i, in := range s.Inputs {
		second := c.see(in)
		if second {
			s.Inputs[i].Kind = InputDoubleClick
		}
	}
	c.since += time.Duration(s.Ticks) * caps.Tick
	return s
}

// see takes note of an input, and reports whether it belongs to a second click.
func (c *Clicks) see(in Input) (second bool) {
	left := in.Kind == InputButton && in.Name == ButtonLeft
	switch {
	case left && !in.Down:
		second, c.paired = c.paired, false
	case left && c.first.Down && c.since <= doubleClickTime && near(in, c.first):
		second, *c = true, Clicks{paired: true}
	case left:
		*c = Clicks{first: in}
	case in.isButton() || in.Kind == InputReload:
		c.first = Input{}
	}
	return second
}

func near(a, b Input) bool { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) <= doubleClickPixels }
