// Package timeline holds a tape's inputs by the tick at which each comes, so that
// they can be cut, varied and described.
//
// An [Event] is one input with its tick. A [Knob] is one thing about the events
// that can be changed, such as when a press starts, and a [Variation] gives some
// knobs an amount. Presses are paired with their releases by [adapter.Held], so
// a new kind of input needs no change here.
package timeline

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

// nominalTurn is how long a turn counts as, where a time has to become turns.
const nominalTurn = 200 * time.Millisecond

// Event is an input that is delivered once Tick ticks have passed.
type Event struct {
	Tick  int
	Input adapter.Input
	// step tells apart the steps that share a tick. They stay separate, since a
	// page may load something between them.
	step int
}

// Timeline is a stretch of play. Its events are in order, and come before Length.
type Timeline struct {
	Events []Event
	Length int
	// Tick is [adapter.Capabilities.Tick].
	Tick time.Duration
}

// New returns the timeline of some steps. If they end with an input, a tick is
// added so that the game sees it.
func New(steps []adapter.Step, tick time.Duration) Timeline {
	t := Timeline{Tick: tick}
	for i, s := range steps {
		for _, in := range s.Inputs {
			t.Events = append(t.Events, Event{Tick: t.Length, Input: in, step: i})
		}
		t.Length += s.Ticks
	}
	if n := len(t.Events); n > 0 {
		t.Length = max(t.Length, t.Events[n-1].Tick+1)
	}
	return t
}

// Steps returns the fewest steps that play the timeline.
func (t Timeline) Steps() []adapter.Step { return t.Between(0, t.Length) }

// Between returns the steps that take a game from one tick to a later one, which
// may lie past the end. In a turn-based game each step is one turn.
func (t Timeline) Between(from, to int) []adapter.Step {
	var steps []adapter.Step
	events := t.Events[t.Index(from):t.Index(to)]
	for now := from; now < to; {
		var s adapter.Step
		for first := events; len(events) > 0 && events[0].Tick == now && events[0].step == first[0].step; events = events[1:] {
			s.Inputs = append(s.Inputs, events[0].Input)
		}
		s.Ticks = to - now
		if len(events) > 0 {
			s.Ticks = events[0].Tick - now
		}
		if t.Tick == 0 {
			s.Ticks = min(s.Ticks, 1)
		}
		steps, now = append(steps, s), now+s.Ticks
	}
	return steps
}

// Index counts the events that come before a tick.
func (t Timeline) Index(tick int) int {
	return sort.Search(len(t.Events), func(i int) bool { return t.Events[i].Tick >= tick })
}

// Until returns the timeline as far as a tick. Past its end, whatever is held stays held.
func (t Timeline) Until(tick int) Timeline {
	return Timeline{Events: slices.Clip(t.Events[:t.Index(tick)]), Length: tick, Tick: t.Tick}
}

// From returns the timeline from a tick on. It starts by pressing what is held
// at that tick, unless that is let go at once.
func (t Timeline) From(tick int) Timeline {
	rest := Timeline{Length: max(0, t.Length-tick), Tick: t.Tick}
	held := t.heldAt(tick)
	var later []Event
	for _, e := range t.Events[t.Index(tick):] {
		if e.Tick == tick && held.Has(e.Input) {
			held.Track(adapter.Release([]adapter.Input{e.Input})...)
			if !e.Input.IsPress() {
				held.Track(e.Input)
				continue
			}
		}
		e.Tick -= tick
		later = append(later, e)
	}
	for _, in := range held.Presses() {
		rest.Events = append(rest.Events, Event{Input: in, step: -1})
	}
	rest.Events = append(rest.Events, later...)
	return rest
}

// Held returns the presses that are down once a tick has been reached.
func (t Timeline) Held(tick int) []adapter.Input { return t.heldAt(tick).Presses() }

func (t Timeline) heldAt(tick int) *adapter.Held {
	var held adapter.Held
	for _, e := range t.Events[:t.Index(tick)] {
		held.Track(e.Input)
	}
	return &held
}

// Closed returns the steps that play the timeline and then let go of everything.
func (t Timeline) Closed() []adapter.Step {
	steps := t.Steps()
	if held := t.Held(t.Length); len(held) > 0 {
		steps = append(steps, adapter.Step{Inputs: adapter.Release(held)})
	}
	return steps
}

// Shared returns the tick up to which two timelines play the same.
func (t Timeline) Shared(other Timeline) int {
	tick := min(t.Length, other.Length)
	i := 0
	for i < min(len(t.Events), len(other.Events)) && t.Events[i].Tick == other.Events[i].Tick && t.Events[i].Input == other.Events[i].Input {
		i++
	}
	for _, events := range [][]Event{t.Events, other.Events} {
		if i < len(events) {
			tick = min(tick, events[i].Tick)
		}
	}
	return tick
}

// Ticks returns the number of ticks nearest to d, and at least one.
func (t Timeline) Ticks(d time.Duration) int {
	if t.Tick == 0 {
		return max(1, int(d/nominalTurn))
	}
	return adapter.Capabilities{Tick: t.Tick}.Ticks(d)
}

// Time puts a number of ticks in words: "50 ms", "3.2 s" or "4 turns".
func (t Timeline) Time(ticks int) string {
	switch d := time.Duration(ticks) * t.Tick; {
	case t.Tick == 0 && ticks == 1:
		return "1 turn"
	case t.Tick == 0:
		return fmt.Sprintf("%d turns", ticks)
	case d < 995*time.Millisecond && ticks != 0:
		return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
	default:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
}
