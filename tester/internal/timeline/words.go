package timeline

import (
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

// Describe puts a variation in a game maker's words, as in "hold right 50 ms
// longer before the second jump, at 3.2 s". The times are the original's.
func (s *Score) Describe(v Variation) []string {
	var lines []string
	for _, knob := range v.Knobs() {
		lines = append(lines, fmt.Sprintf("%s, at %s", s.change(v, knob), s.Time(s.tickOf(knob.Event))))
	}
	return slices.Compact(lines) // the two directions of an aim give one line
}

func (s *Score) change(v Variation, knob Knob) string {
	amount, event := v[knob], knob.Event
	size, name := max(amount, -amount), s.Name(event)
	either := func(more, less string) string {
		if amount > 0 {
			return more
		}
		return less
	}
	switch knob.Kind {
	case Pace:
		return fmt.Sprintf("hold everything %d%% %s from %s on", size, either("longer", "less"), name)
	case Tempo:
		return fmt.Sprintf("play %d%% %s from %s on", size, either("slower", "faster"), name)
	case Wait:
		return s.wait(event, s.Time(size)+either(" longer", " less"))
	case Shift:
		return fmt.Sprintf("make %s %s %s", name, s.Time(size), either("later", "earlier"))
	case Length:
		return fmt.Sprintf("make %s last %s %s", name, s.Time(size), either("longer", "less"))
	case Repeat:
		return either(fmt.Sprintf("repeat %s %s more", name, plain.Count(size, "time")), "leave out "+name)
	case AimX, AimY:
		return fmt.Sprintf("move %s %s", name, offset(v[Knob{AimX, event}], v[Knob{AimY, event}]))
	}
	return fmt.Sprintf("move %s and all later ones %s", name, offset(v[Knob{PanX, event}], v[Knob{PanY, event}]))
}

// wait describes a change to the time before a beat, by what is held during it.
func (s *Score) wait(beat int, howMuch string) string {
	var held []string
	for _, in := range s.Held(s.tickOf(beat)) {
		held = append(held, controlName(in))
	}
	words := "wait " + howMuch
	if len(held) > 0 {
		words = fmt.Sprintf("hold %s %s", plain.List(held), howMuch)
	}
	if beat < len(s.Events) && s.Roles[beat].Release && s.nextStart(beat) < len(s.Events) {
		beat = s.startAt(beat, s.nextStart(beat))
	}
	return words + " before " + s.Name(beat)
}

// startAt returns the first press at a release's tick, or else next.
func (s *Score) startAt(release, next int) int {
	for i := release; i < next; i++ {
		if s.Roles[i].Beat && !s.Roles[i].Release {
			return i
		}
	}
	return next
}

func offset(x, y int) string {
	var parts []string
	for _, way := range []struct {
		pixels int
		name   string
	}{{x, "right"}, {-x, "left"}, {y, "down"}, {-y, "up"}} {
		if way.pixels > 0 {
			parts = append(parts, fmt.Sprintf("%d px %s", way.pixels, way.name))
		}
	}
	return plain.List(parts)
}

// Name names an event by its place among its like, as in "the second jump".
func (s *Score) Name(event int) string {
	if event == len(s.Events) {
		return "the end"
	}
	role, in := s.Roles[event], s.Events[event].Input
	if role.Release && role.Partner >= 0 {
		return "the end of " + s.Name(role.Partner)
	}
	if !in.IsPress() {
		return fmt.Sprintf("the input %q", in.String())
	}
	nth := 0
	for i := event; i >= 0; i = s.Roles[i].previous {
		if !s.Roles[i].Release {
			nth++
		}
	}
	noun := "press of " + controlName(in)
	switch {
	case role.Aimed:
		noun = "click"
	case in.Kind == adapter.InputAction && role.Brief && !slices.Contains([]string{"left", "right", "up", "down"}, in.Name):
		noun = in.Name
	}
	return fmt.Sprintf("the %s %s", ordinal(nth), noun)
}

func controlName(in adapter.Input) string {
	if hasPoint(in) {
		return "the pointer"
	}
	return in.Name
}

func ordinal(n int) string {
	if words := []string{"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"}; n <= len(words) {
		return words[n-1]
	}
	suffix := "th"
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		suffix = []string{"st", "nd", "rd"}[last-1]
	}
	return fmt.Sprint(n, suffix)
}
