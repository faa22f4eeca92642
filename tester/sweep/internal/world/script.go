package world

import (
	"image"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/timeline"
)

// Script is a move that is given as a tape's own steps, for what no [Control] or
// [Touch] can say: a route's exact timing, or something that happens to the window.
type Script struct {
	// Before are the presses that are down when the steps begin, and After when they end.
	Before, After []adapter.Input
	Steps         []adapter.Step
	// Words, if set, describe the move in place of its Hold.
	Words string
	// Interrupts is set if the move is a condition's doing, and no part of play.
	Interrupts bool
}

// Interruption returns a condition's move. Nothing is held while it lasts.
func Interruption(words string, steps ...adapter.Step) Move {
	return Move{Script: &Script{Steps: steps, Words: words, Interrupts: true}}
}

// Interrupts reports whether the move is an [Interruption].
func (m Move) Interrupts() bool { return m.Script != nil && m.Script.Interrupts }

// MovesOf cuts a timeline into at most so many moves, which together play it
// exactly. The first one presses whatever is held at the tick from.
func (r *Rules) MovesOf(t timeline.Timeline, from, most int) []Move {
	var held adapter.Held
	held.Track(t.Held(from)...)
	var moves []Move
	for tick := from; tick < t.Length && len(moves) < most; tick += r.StepTicks() {
		script := &Script{Before: held.Presses(), Steps: t.Between(tick, tick+r.StepTicks())}
		m := Move{Script: script}
		for _, press := range script.Before {
			m.Hold = append(m.Hold, r.controlOf(press))
		}
		for _, e := range t.Events[t.Index(tick):t.Index(tick+r.StepTicks())] {
			wasDown := held.Has(e.Input)
			held.Track(e.Input)
			switch {
			case e.Input.IsPress() && !slices.Contains(m.Hold, r.controlOf(e.Input)):
				m.Hold = append(m.Hold, r.controlOf(e.Input))
			case !wasDown && e.Input.Kind != adapter.InputMove:
				script.Words = e.Input.String()
			}
		}
		script.After = held.Presses()
		if len(t.Events[t.Index(tick):t.Index(tick+r.StepTicks())]) == 0 {
			m.Script = nil // a plain move says as much
		}
		moves = append(moves, m)
	}
	return moves
}

// controlOf returns the control that a press puts down.
func (r *Rules) controlOf(press adapter.Input) Control {
	if i := slices.IndexFunc(r.Controls, func(c Control) bool { return c.Press == press }); i >= 0 {
		return r.Controls[i]
	}
	c := Control{Name: press.Name, Press: press}
	switch press.Kind {
	case adapter.InputKey:
		c.Name = "the " + press.Name + " key"
	case adapter.InputButton, adapter.InputDoubleClick, adapter.InputTouch:
		c.Name = "the pointer at " + XY(image.Pt(press.X, press.Y))
	}
	return c
}

// scripted returns the script's steps, beginning with whatever makes the hands hold what it expects.
func (h *Hands) scripted(s *Script) []adapter.Step {
	steps := slices.Clone(s.Steps)
	steps[0].Inputs = slices.Concat(adapter.Release(without(h.held, s.Before)), without(s.Before, h.held), steps[0].Inputs)
	h.held = s.After
	return steps
}
