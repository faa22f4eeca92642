package repair

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/playwitness/playwitness/tester/route/internal/trail"
)

// measure is a way to say how far a trial got. Each can mislead, so the search
// goes by all of them in turn.
type measure int

const (
	// untilSurprise stops counting at the first thing that the trail never showed.
	// That is usually a death, but may be a text that was reworded.
	untilSurprise measure = iota
	// untilMissed also stops at the first sign that did not appear. That may be
	// a key, but also a coin that nobody needs.
	untilMissed
	// furthest counts every waypoint, though a picture may match by chance.
	furthest
	measures
)

// waypoint returns the waypoint at which a trial stalled, by this measure.
func (m measure) waypoint(f *trail.Follower, p trail.Progress) int {
	if m == furthest {
		return p.Reached
	}
	if missed := f.Missed(p); m == untilMissed && missed >= 0 {
		return min(p.Unsurprised, f.Waypoint(f.Signs[missed].Tick))
	}
	return p.Unsurprised
}

// niche is a place at which trials have stalled, with the best of them.
type niche struct {
	stalls [measures]int
	best   *node
	// tries counts the variations that were made from it.
	tries int
}

func (s *Search) stalls(n *node) (stalls [measures]int) {
	for m := range measures {
		stalls[m] = m.waypoint(s.follower, n.Progress)
	}
	return stalls
}

// merit compares nodes that stalled at one place. The better one saw more signs,
// came nearer to the next waypoint, is better on time and needs fewer changes.
func (s *Search) merit(n *node) float64 {
	p := n.Progress
	late := min(1, math.Abs(float64(p.Lag))/float64(s.score.Ticks(300*time.Millisecond)))
	return 0.5*float64(bits.OnesCount64(p.Seen)) + 0.5*p.Beyond - 0.3*late - 0.05*float64(len(n.Variation))
}

// worth is how far a node got, in waypoints.
func (s *Search) worth(n *node, m measure) float64 {
	return float64(m.waypoint(s.follower, n.Progress)) + 0.05*float64(n.Progress.Reached) + s.merit(n)
}

// admit learns from a trial that did not arrive.
func (s *Search) admit(n *node) {
	if n.parent != nil && sameGround(n.Progress, n.parent.Progress) {
		for knob := range n.edit {
			s.idle[knob]++
		}
	}
	stalls := s.stalls(n)
	for m := range measures {
		if !slices.ContainsFunc(s.niches, func(other *niche) bool { return other.stalls[m] >= stalls[m] }) {
			s.stuck[m] = 0
			clear(s.idle)
		}
	}
	i := slices.IndexFunc(s.niches, func(other *niche) bool { return other.stalls == stalls })
	switch {
	case i < 0:
		s.niches = append(s.niches, &niche{stalls: stalls, best: n})
	case s.merit(n) > s.merit(s.niches[i].best):
		s.niches[i].best = n
	}
	n.parent = nil // so that the nodes that were not kept can be freed
}

// pickMeasure favours the measures by which the search has got further of late.
func (s *Search) pickMeasure() measure {
	weights := []float64{untilSurprise: 3, untilMissed: 1.5, furthest: 1}
	for m := range measures {
		weights[m] /= 1 + float64(s.stuck[m])/20
	}
	return measure(s.pick(weights))
}

// pickNiche returns the furthest niche. One that has often been tried in vain
// makes way for an earlier one, since its trouble may have begun there.
func (s *Search) pickNiche(m measure) *niche {
	promise := func(n *niche) float64 { return s.worth(n.best, m) - 0.5*math.Sqrt(float64(n.tries)) }
	best := s.niches[0]
	for _, n := range s.niches[1:] {
		if promise(n) > promise(best) {
			best = n
		}
	}
	return best
}

// best returns the trial that got furthest before anything went wrong.
func (s *Search) best() Found {
	var best *node
	worth := func(n *node) float64 { return s.worth(n, untilMissed) + s.worth(n, untilSurprise)/4 }
	for _, n := range s.niches {
		if best == nil || worth(n.best) > worth(best) {
			best = n.best
		}
	}
	if best == nil {
		return Found{Tape: s.score.Vary(nil)}
	}
	return best.Found
}

// pick returns an index at random, in proportion to its weight.
func (s *Search) pick(weights []float64) int {
	total := 0.0
	for _, w := range weights {
		total += w
	}
	left := s.random.Float64() * total
	for i, w := range weights {
		left -= w
		if left < 0 {
			return i
		}
	}
	return len(weights) - 1
}
