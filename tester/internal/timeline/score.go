package timeline

import (
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

// longestTap is how long a press may last and still be a tap.
const longestTap = 150 * time.Millisecond

// Score is a timeline with its events related to each other, ready to be varied.
type Score struct {
	Timeline
	// Roles has an entry for each event.
	Roles []Role
}

// Role is the part that an event plays in its timeline.
type Role struct {
	// Beat is set unless the event only moves the pointer or a finger. Only beats have knobs.
	Beat bool
	// Release is set if the event ends a press.
	Release bool
	// Partner is the index of a press's release or a release's press, or -1.
	Partner int
	// Brief is set on both ends of a tap, and of a press within a longer one,
	// such as a jump during a run. It keeps its length when the pace changes.
	Brief bool
	// Holding is set if something was down just before the event's tick.
	Holding bool
	// Aimed is set if the event acts at a point, as a click does, and is no release.
	Aimed bool
	// previous is the index of the last event of the same control, or -1.
	previous int
}

// Score relates the timeline's events to each other.
func (t Timeline) Score() *Score {
	s := &Score{Timeline: t, Roles: make([]Role, len(t.Events))}
	var controls []control
	var held adapter.Held
	holding := false
	for i, e := range t.Events {
		if i > 0 && e.Tick > t.Events[i-1].Tick {
			holding = len(held.Presses()) > 0
		}
		role := Role{Beat: !onlyMoves(e.Input), Partner: -1, previous: -1, Holding: holding}
		c := slices.IndexFunc(controls, func(c control) bool { return c.press.Has(e.Input) })
		if c >= 0 {
			role.previous, role.Release = controls[c].last, !e.Input.IsPress()
			controls[c].last = i
		} else if e.Input.IsPress() {
			controls = append(controls, newControl(e.Input, i))
		}
		if role.Release && t.Events[role.previous].Input.IsPress() {
			role.Partner, s.Roles[role.previous].Partner = role.previous, i
		}
		role.Aimed = role.Beat && !role.Release && hasPoint(e.Input)
		s.Roles[i] = role
		held.Track(e.Input)
	}
	s.markBrief()
	return s
}

// control is a key, a button or the like, and the last event that concerned it.
type control struct {
	press adapter.Held
	last  int
}

func newControl(press adapter.Input, event int) control {
	c := control{last: event}
	c.press.Track(press)
	return c
}

func onlyMoves(in adapter.Input) bool {
	return in.Kind == adapter.InputMove || in.Kind == adapter.InputSlide
}

// hasPoint reports whether the input's X and Y are a point. Those of a resize are a size.
func hasPoint(in adapter.Input) bool {
	return (in.X != 0 || in.Y != 0) && in.Kind != adapter.InputResize
}

// end returns the tick at which a press is let go.
func (s *Score) end(press int) int {
	if release := s.Roles[press].Partner; release >= 0 {
		return s.Events[release].Tick
	}
	return s.Length
}

func (s *Score) markBrief() {
	// The press that ends last, among those that have started.
	outerStart, outerEnd := 0, -1
	for from := 0; from < len(s.Events); {
		start, to := s.Events[from].Tick, s.Index(s.Events[from].Tick+1)
		for i := from; i < to; i++ {
			if s.Events[i].Input.IsPress() && s.end(i) > outerEnd {
				outerStart, outerEnd = start, s.end(i)
			}
		}
		for i := from; i < to; i++ {
			if role := &s.Roles[i]; role.Partner > i {
				length := s.end(i) - start
				role.Brief = length <= s.Ticks(longestTap) || length < outerEnd-outerStart && (outerStart < start || outerEnd > s.end(i))
				s.Roles[role.Partner].Brief = role.Brief
			}
		}
		from = to
	}
}

// FirstBeat returns the first beat at or after a tick, or the number of events if there is none.
func (s *Score) FirstBeat(tick int) int {
	i := s.Index(tick)
	for i < len(s.Events) && !s.Roles[i].Beat {
		i++
	}
	return i
}

// nextStart returns the first beat after an event's tick that is no release, or
// the number of events if there is none.
func (s *Score) nextStart(event int) int {
	i := s.FirstBeat(s.Events[event].Tick + 1)
	for i < len(s.Events) && (!s.Roles[i].Beat || s.Roles[i].Release) {
		i++
	}
	return i
}

// Lone reports whether the event is a press that is over before anything else
// happens, so that it can be repeated or left out.
func (s *Score) Lone(event int) bool {
	role := s.Roles[event]
	return role.Partner > event && !role.Holding && role.Partner < s.nextStart(event)
}

// tickOf returns an event's tick. The index after the last event stands for the end.
func (s *Score) tickOf(event int) int {
	if event == len(s.Events) {
		return s.Length
	}
	return s.Events[event].Tick
}
