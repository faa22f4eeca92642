package platformer

import "github.com/playwitness/playwitness/adapter"

// A hold runs in one direction, or stands still, for some ticks. It may begin
// with a tap of the jump key.
type hold struct {
	Key   string
	Jump  bool
	Ticks int
}

const (
	left  = "ArrowLeft"
	right = "ArrowRight"

	tapTicks = 6
)

func run(key string, ticks int) hold  { return hold{key, false, ticks} }
func jump(key string, ticks int) hold { return hold{key, true, ticks} }
func wait(ticks int) hold             { return hold{Ticks: ticks} }

// ways returns the holds that finish each level.
func ways() [][]hold {
	return [][]hold{{
		run(right, 43), jump(right, 44), wait(22),
		jump(right, 17), wait(50),
		run(right, 8), jump(right, 45), wait(28),
		jump(right, 37), wait(12), run(right, 18),
	}, {
		run(right, 17), jump(right, 40), wait(27),
		run(right, 5), jump(right, 42), wait(19),
		run(right, 12), jump(right, 43), wait(26),
		jump("", 9), wait(48),
		jump(left, 39), wait(22),
		run(left, 10), jump(left, 37), wait(34),
		run(right, 13), jump(right, 38), wait(26),
		run(right, 7), jump(right, 31), wait(41),
		run(right, 9), jump(right, 37), wait(21), run(right, 18),
	}, {
		run(right, 16), jump(right, 38), wait(26),
		run(right, 8), jump(right, 41), wait(30),
		jump(right, 37), wait(29),
		jump(right, 44), wait(22),
		jump("", 9), wait(43),
		jump(right, 35), wait(46),
		run(left, 8), jump(left, 39), wait(21),
		run(left, 16), jump(left, 39), wait(31),
		run(left, 5), jump(left, 40), wait(31),
		run(left, 4), jump(left, 36), wait(18), run(left, 26),
	}}
}

// Walkthrough returns the steps that win the unedited game at 960 by 540 and 60
// ticks a second, with or without its shim. They come in four parts, to be
// played in order. The first clicks Start and waits for level 1. Each of the
// others finishes a level, and waits for the next screen.
//
// The timing is not exact: any one hold in a level can be 100 ms longer or shorter.
func Walkthrough() [][]adapter.Step {
	click := adapter.Input{Kind: adapter.InputButton, Name: adapter.ButtonLeft, X: 492, Y: 294, Down: true}
	parts := [][]adapter.Step{{
		{Ticks: 30},
		{Inputs: []adapter.Input{{Kind: adapter.InputMove, X: click.X, Y: click.Y}}, Ticks: 10},
		{Inputs: []adapter.Input{click}, Ticks: tapTicks},
		{Inputs: adapter.Release([]adapter.Input{click}), Ticks: 150},
	}}
	for _, way := range ways() {
		parts = append(parts, stepsOf(append(way, wait(70))))
	}
	return parts
}

func stepsOf(way []hold) []adapter.Step {
	key := func(name string, down bool) adapter.Input {
		return adapter.Input{Kind: adapter.InputKey, Name: name, Down: down}
	}
	var steps []adapter.Step
	held := ""
	for _, h := range way {
		var inputs []adapter.Input
		if held != h.Key && held != "" {
			inputs = append(inputs, key(held, false))
		}
		if held != h.Key && h.Key != "" {
			inputs = append(inputs, key(h.Key, true))
		}
		held = h.Key
		if !h.Jump {
			steps = append(steps, adapter.Step{Inputs: inputs, Ticks: h.Ticks})
			continue
		}
		steps = append(steps,
			adapter.Step{Inputs: append(inputs, key("Space", true)), Ticks: tapTicks},
			adapter.Step{Inputs: []adapter.Input{key("Space", false)}, Ticks: h.Ticks - tapTicks})
	}
	return steps
}
