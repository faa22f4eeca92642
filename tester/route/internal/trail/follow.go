package trail

import (
	"image"
	"math"
	"slices"
	"sort"

	"github.com/playwitness/playwitness/adapter"
)

const (
	// ahead is how many waypoints a run may skip, as when it jumps in another arc.
	ahead = 6
	// convincing is how far from its last waypoint towards another a run must be to have reached it.
	convincing = 0.7
	// reach is how many strides from a waypoint a player's place may be, squared.
	reach = 2 * 2
)

// Follower holds runs against a trail. It is not modified once it is made.
type Follower struct {
	*Trail
	// Ticks has the tick of each waypoint. The waypoints are the trail's points,
	// without those at which nothing had moved.
	Ticks []int
	spots []spot
	// lens is nil unless runs are followed by their pictures.
	lens *lens
	// radius is how far from a waypoint a run may be, squared.
	radius float64
	usual  map[uint32]bool
}

// Follow prepares to follow the runs of a game, whose first observation is start.
// It goes by the player's place if the trail and the game have one, and else by pictures.
func (t *Trail) Follow(caps adapter.Capabilities, start adapter.Observation) *Follower {
	f := &Follower{Trail: t, radius: math.Inf(1), usual: map[uint32]bool{}}
	for _, d := range t.Usual {
		f.usual[d] = true
	}
	for _, fact := range factsOf(start) {
		f.usual[digest(fact.text)] = true
	}
	byPlace := t.moves() && caps.Senses&(adapter.SenseEntities|adapter.SenseStats) != 0
	if !byPlace && caps.Pictures && t.Thumb != (image.Point{}) {
		f.lens = newLens(t)
	}
	var spots []spot
	for _, p := range t.Points {
		switch {
		case byPlace:
			spots = append(spots, placeSpot(p.Place))
		case f.lens != nil:
			spots = append(spots, f.lens.spot(p.thumb))
		default:
			f.Ticks = append(f.Ticks, p.Tick)
		}
	}
	step := stride(spots)
	for i, s := range spots {
		if i == 0 || apart(s, f.spots[len(f.spots)-1]) > step/16 {
			f.spots, f.Ticks = append(f.spots, s), append(f.Ticks, t.Points[i].Tick)
		}
	}
	if byPlace {
		f.radius = reach * step
	}
	return f
}

// moves reports whether the player's place changes for a good part of the trail.
// In a game that scrolls past a fixed player, it says too little.
func (t *Trail) moves() bool {
	moves := 0
	for i := 1; i < len(t.Points); i++ {
		if a, b := t.Points[i-1].Place, t.Points[i].Place; a != nil && b != nil && *a != *b {
			moves++
		}
	}
	return moves > 0 && 4*moves >= len(t.Points)
}

// ByPictures reports whether [Follower.Next] has a use for pictures.
func (f *Follower) ByPictures() bool { return f.lens != nil }

// ByPlace reports whether runs are followed by the player's place, which is the surest way.
func (f *Follower) ByPlace() bool { return f.lens == nil && f.spots != nil }

// Progress is how far a run has got by one tick. The zero value is its start.
type Progress struct {
	Tick int
	// Reached is the index of the furthest waypoint, and Beyond how much of the
	// way to the next one the run has made, from 0 to 1.
	Reached int
	Beyond  float64
	// Lag is how many ticks late the run was at that waypoint.
	Lag int
	// Seen has a bit for each sign that has appeared.
	Seen uint64
	// Surprise is the first fact that the trail never showed, such as "Deaths: 1".
	// Unsurprised is what Reached was until then.
	Surprise    string
	Unsurprised int
}

// Next returns the progress after one more look at a run. Img may be nil. At
// turns a tick of the trail into the tick at which this run should be there.
func (f *Follower) Next(p Progress, tick int, obs adapter.Observation, img *image.RGBA, at func(int) int) Progress {
	p.Tick = tick
	for _, fact := range factsOf(obs) {
		if i := slices.IndexFunc(f.Signs, func(s Sign) bool { return s.Fact == fact.text }); i >= 0 {
			p = f.see(p, i, at)
		} else if p.Surprise == "" && !f.usual[digest(fact.text)] && !f.usual[digest(fact.pattern)] {
			p.Surprise = fact.text
		}
	}
	switch {
	case f.spots == nil:
		// With nothing to go by, a run is taken to be on course.
		for p.Reached+1 < len(f.Ticks) && at(f.Ticks[p.Reached+1]) <= tick {
			p.Reached++
		}
	case f.lens == nil:
		p = f.advance(p, placeSpot(placeOf(obs)), at)
	case img != nil:
		p = f.advance(p, f.lens.spot(img), at)
	}
	if p.Surprise == "" {
		p.Unsurprised = p.Reached
	}
	return p
}

// see notes a sign. One that comes at about its time shows how far the run is,
// whatever its place or its picture says.
func (f *Follower) see(p Progress, sign int, at func(int) int) Progress {
	if p.Saw(sign) {
		return p
	}
	p.Seen |= 1 << sign
	tick := f.Signs[sign].Tick
	if waypoint := f.Waypoint(tick); waypoint > p.Reached+1 && 4*p.Tick >= 3*at(tick) {
		p.Reached, p.Beyond, p.Lag = waypoint, 0, p.Tick-at(tick)
	}
	return p
}

// Saw reports whether the sign with that index has appeared.
func (p Progress) Saw(sign int) bool { return p.Seen&(1<<sign) != 0 }

// Waypoint returns the index of the last waypoint at or before a tick of the trail.
func (f *Follower) Waypoint(tick int) int { return max(0, sort.SearchInts(f.Ticks, tick+1)-1) }

// advance moves on to the waypoint that is nearest to where the run is, if that
// lies ahead and the run is clearly there.
func (f *Follower) advance(p Progress, here spot, at func(int) int) Progress {
	nearest, least := p.Reached, apart(here, f.spots[p.Reached])
	for i := max(0, p.Reached-2); i <= min(p.Reached+ahead, len(f.spots)-1); i++ {
		// Of two that are about as near, the first is meant: the route may pass here twice.
		if d := apart(here, f.spots[i]); d < 0.98*least || i > p.Reached && nearest < p.Reached && d <= 1.02*least {
			nearest, least = i, d
		}
	}
	if least > f.radius {
		return p
	}
	if nearest > p.Reached && f.along(here, p.Reached, nearest) >= convincing {
		p.Reached, p.Beyond = nearest, 0
		p.Lag = p.Tick - at(f.tickAt(here, nearest))
	}
	if nearest >= p.Reached && p.Reached+1 < len(f.spots) {
		p.Beyond = max(p.Beyond, min(1, f.along(here, p.Reached, p.Reached+1)))
	}
	return p
}

// along returns how far a spot lies on the line from one waypoint to another:
// 0 at the first and 1 at the second.
func (f *Follower) along(here spot, from, to int) float64 {
	length := apart(f.spots[from], f.spots[to])
	if length == 0 {
		return 1
	}
	return (apart(here, f.spots[from]) - apart(here, f.spots[to]) + length) / (2 * length)
}

// tickAt returns the tick at which the trail was at a spot near a waypoint.
func (f *Follower) tickAt(here spot, waypoint int) int {
	// A longer time between two waypoints holds a pause, which was spent at the first.
	gap := f.Points[1].Tick - f.Points[0].Tick
	early := min(0.5, max(0, f.along(here, waypoint, waypoint-1)))
	late := 0.0
	if waypoint+1 < len(f.spots) && f.Ticks[waypoint+1]-f.Ticks[waypoint] <= gap {
		late = min(0.5, max(0, f.along(here, waypoint, waypoint+1)))
	}
	return f.Ticks[waypoint] + int(math.Round((late-early)*float64(gap)))
}

// Due returns the tick of the trail by which a run should have got further, or
// -1 if it is at the last waypoint.
func (f *Follower) Due(p Progress) int {
	if p.Reached+1 == len(f.Ticks) {
		return -1
	}
	return f.Ticks[min(p.Reached+2, len(f.Ticks)-1)]
}

// NextSign returns the tick of the first sign that lies ahead of a run, or -1 if there is none.
func (f *Follower) NextSign(p Progress) int {
	for i, s := range f.Signs {
		if !p.Saw(i) && f.Waypoint(s.Tick) > p.Reached+1 {
			return s.Tick
		}
	}
	return -1
}

// Missed returns the index of the first sign that a run has not seen, or -1.
func (f *Follower) Missed(p Progress) int {
	for i := range f.Signs {
		if !p.Saw(i) {
			return i
		}
	}
	return -1
}
