package timeline

import (
	"cmp"
	"image"
	"maps"
	"math"
	"slices"
	"sort"
)

// Kind says what a [Knob] changes, and in which unit its amount is.
type Kind int

// The kinds of knob.
const (
	Pace   Kind = iota // from this beat on, whatever is held lasts so many percent longer
	Tempo              // from this beat on, everything takes so many percent longer
	Wait               // so many ticks more pass before this beat, which moves all that follows
	Shift              // this press and its release come so many ticks later
	Length             // this press is let go so many ticks later
	Repeat             // this [Score.Lone] press is made so many times more; -1 leaves it out
	AimX               // this click lands so many pixels to the right
	AimY               // this click lands so many pixels lower
	PanX               // as AimX, for this click and all later ones
	PanY               // as AimY, for this click and all later ones
)

// Timing reports whether the kind changes when inputs come, and not what they are.
func (k Kind) Timing() bool { return k <= Length }

// Knob is one thing about a [Score] that can be changed.
type Knob struct {
	Kind Kind
	// Event is the index of a beat. For a [Wait], the number of events stands for the end.
	Event int
}

// Variation gives knobs their amounts, none of which is zero. It is never modified.
type Variation map[Knob]int

// Plus returns the variation with another's amounts added to its own.
func (v Variation) Plus(other Variation) Variation {
	sum := Variation{}
	maps.Copy(sum, v)
	for knob, amount := range other {
		sum[knob] += amount
	}
	maps.DeleteFunc(sum, func(_ Knob, amount int) bool { return amount == 0 })
	return sum
}

// Knobs returns the knobs that have an amount, in the order of play.
func (v Variation) Knobs() []Knob {
	return slices.SortedFunc(maps.Keys(v), func(a, b Knob) int { return cmp.Or(a.Event-b.Event, int(a.Kind-b.Kind)) })
}

// Varied is the timeline that a variation gives.
type Varied struct {
	Timeline
	// moments say where the start, each beat's tick and the end have moved to.
	moments []moment
}

type moment struct {
	from int
	to   float64
	// waited is the part of the move that is due to waits, and not to a change of pace.
	waited int
}

// At returns the tick that corresponds to a tick of the original.
func (v Varied) At(tick int) int {
	i := v.moment(tick)
	if i == len(v.moments) {
		return v.Length + tick - v.moments[i-1].from
	}
	next := v.moments[i]
	if i == 0 || next.from == tick {
		return int(math.Round(next.to))
	}
	last := v.moments[i-1]
	return int(math.Round(last.to + (next.to-last.to)*float64(tick-last.from)/float64(next.from-last.from)))
}

func (v Varied) moment(tick int) int {
	return sort.Search(len(v.moments), func(i int) bool { return v.moments[i].from >= tick })
}

// Vary returns the timeline with the variation applied. It holds no kind of
// input that the original lacks, and the events of each control keep their order.
func (s *Score) Vary(v Variation) Varied {
	varied := Varied{Timeline: Timeline{Tick: s.Tick}, moments: s.moments(v)}
	events := slices.Clone(s.Events)
	for i := range events {
		events[i].Tick = s.newTick(v, varied, events, i)
	}
	s.aim(v, events)
	events = s.repeat(v, events)
	slices.SortStableFunc(events, func(a, b Event) int { return a.Tick - b.Tick })
	varied.Events, varied.Length = events, varied.At(s.Length)
	if n := len(events); n > 0 {
		varied.Length = max(varied.Length, events[n-1].Tick+1)
	}
	return varied
}

// moments applies the knobs that move everything after them.
func (s *Score) moments(v Variation) []moment {
	waits, paces, tempos := map[int]int{}, map[int]int{}, map[int]int{}
	for knob, amount := range v {
		switch tick := s.tickOf(knob.Event); knob.Kind {
		case Wait:
			waits[tick] += amount
		case Pace:
			paces[tick] += amount
		case Tempo:
			tempos[tick] += amount
		case Repeat:
			waits[s.tickOf(s.nextStart(knob.Event))] += amount * s.period(knob.Event)
		}
	}
	moments := []moment{{to: float64(max(0, waits[0])), waited: max(0, waits[0])}}
	pace, tempo := paces[0], tempos[0]
	for last := moments[0]; last.from < s.Length; {
		beat := s.FirstBeat(last.from + 1)
		tick, percent := s.tickOf(beat), 100+tempo
		if beat < len(s.Events) && s.Roles[beat].Holding || beat == len(s.Events) && len(s.Held(tick)) > 0 {
			percent += pace
		}
		gap := float64((tick-last.from)*percent)/100 + float64(waits[tick])
		last = moment{from: tick, to: last.to + max(1, gap), waited: last.waited + waits[tick]}
		moments = append(moments, last)
		pace, tempo = pace+paces[tick], tempo+tempos[tick]
	}
	return moments
}

// newTick returns the tick of event i, given the new ticks of those before it.
func (s *Score) newTick(v Variation, varied Varied, events []Event, i int) int {
	role, old := s.Roles[i], s.Events[i].Tick
	tick := varied.At(old) + v[Knob{Shift, i}]
	if role.Release && role.Partner >= 0 {
		press := s.Events[role.Partner].Tick
		if role.Brief {
			waited := varied.moments[varied.moment(old)].waited - varied.moments[varied.moment(press)].waited
			tick = varied.At(press) + old - press + waited
		}
		tick += v[Knob{Shift, role.Partner}] + v[Knob{Length, role.Partner}]
	}
	if role.previous >= 0 {
		tick = max(tick, events[role.previous].Tick+min(1, old-s.Events[role.previous].Tick))
	}
	return max(tick, 0)
}

// hoverRadius is how near to a click the pointer must be for its move to belong to that click.
const hoverRadius = 40

// Aim returns where a click lands in a variation.
func (s *Score) Aim(v Variation, click int) image.Point {
	at := image.Pt(s.Events[click].Input.X, s.Events[click].Input.Y)
	for knob, amount := range v {
		switch {
		case knob.Kind == AimX && knob.Event == click, knob.Kind == PanX && knob.Event <= click:
			at.X += amount
		case knob.Kind == AimY && knob.Event == click, knob.Kind == PanY && knob.Event <= click:
			at.Y += amount
		}
	}
	return at
}

// aim moves the clicks, each with the moves that lead up to it and its release.
func (s *Score) aim(v Variation, events []Event) {
	free := 0 // the first event that belongs to no earlier click
	for click, role := range s.Roles {
		if !role.Aimed {
			continue
		}
		at := s.Events[click].Input
		by := s.Aim(v, click).Sub(image.Pt(at.X, at.Y))
		near := image.Rect(at.X, at.Y, at.X, at.Y).Inset(-hoverRadius)
		for ; free <= max(click, role.Partner); free++ {
			if in := &events[free].Input; hasPoint(*in) && (free >= click || image.Pt(in.X, in.Y).In(near)) {
				in.X, in.Y = max(0, in.X+by.X), max(0, in.Y+by.Y)
			}
		}
	}
}

// period is the time from a press to the next one.
func (s *Score) period(press int) int { return s.tickOf(s.nextStart(press)) - s.Events[press].Tick }

func (s *Score) repeat(v Variation, events []Event) []Event {
	dropped := map[int]bool{}
	for _, knob := range v.Knobs() {
		if knob.Kind != Repeat {
			continue
		}
		for _, i := range []int{knob.Event, s.Roles[knob.Event].Partner} {
			dropped[i] = v[knob] < 0
			for n := range v[knob] {
				again := events[i]
				again.Tick += (n + 1) * s.period(knob.Event)
				events = append(events, again)
			}
		}
	}
	kept := events[:0]
	for i, e := range events {
		if !dropped[i] {
			kept = append(kept, e)
		}
	}
	return kept
}
