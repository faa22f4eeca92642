package route

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/internal/until"
	"github.com/playwitness/playwitness/tester/route/internal/trail"
)

const (
	// leastGap is the time between two milestones, and longestGap the time after
	// which one is added that has only its picture.
	leastGap   = 500 * time.Millisecond
	longestGap = 2500 * time.Millisecond
	// ending is how long before the last press something may appear and be new at the end.
	ending = 2 * time.Second
)

// findMilestones chooses among a trail's signs, fills the gaps with its points,
// and ends with the arrival.
func findMilestones(inputs timeline.Timeline, t *trail.Trail, arrival string) []Milestone {
	gap := inputs.Ticks(leastGap)
	var signs []trail.Sign
	for _, sign := range t.Signs {
		switch last := len(signs) - 1; {
		case sign.Tick > inputs.Length-gap:
		case last < 0 || sign.Tick-signs[last].Tick >= gap:
			signs = append(signs, sign)
		case sign.Rank > signs[last].Rank:
			signs[last] = sign
		}
	}
	milestones := []Milestone{{Tick: inputs.Length, Sign: arrival}}
	for _, sign := range trail.Spread(signs, maxMilestones-1) {
		milestones = slices.Insert(milestones, len(milestones)-1, Milestone{Tick: sign.Tick, Sign: sign.Fact})
	}
	for len(milestones) < maxMilestones && t.Thumb.X > 0 {
		i, from := widestGap(milestones)
		middle := slices.IndexFunc(t.Points, func(p trail.Point) bool { return 2*p.Tick >= from+milestones[i].Tick })
		if milestones[i].Tick-from <= inputs.Ticks(longestGap) || middle < 0 || t.Points[middle].Tick >= milestones[i].Tick {
			break
		}
		milestones = slices.Insert(milestones, i, Milestone{Tick: t.Points[middle].Tick})
	}
	return milestones
}

// widestGap returns the milestone that comes longest after the one before, and that one's tick.
func widestGap(milestones []Milestone) (index, from int) {
	for i := 1; i < len(milestones); i++ {
		if milestones[i].Tick-milestones[i-1].Tick > milestones[index].Tick-from {
			index, from = i, milestones[i-1].Tick
		}
	}
	return index, from
}

// propose returns an arrival that is new at the end of a run and still true there.
// It is empty if there is none.
func propose(inputs timeline.Timeline, samples []trail.Sample) (string, until.Condition) {
	lastPress := 0
	for _, e := range inputs.Events {
		if e.Input.IsPress() {
			lastPress = e.Tick
		}
	}
	earliest := max(lastPress-inputs.Ticks(ending), lastPress*3/4)
	signs := trail.New(samples, nil, inputs.Ticks(time.Second)).Signs
	signs = slices.DeleteFunc(signs, func(s trail.Sign) bool { return s.Tick < earliest || s.Rank == trail.FallingStat })
	// Of the signs that came together at the very end, the one that says most is first.
	slices.SortStableFunc(signs, func(a, b trail.Sign) int {
		if max(a.Tick-b.Tick, b.Tick-a.Tick) < inputs.Ticks(leastGap) {
			return int(b.Rank - a.Rank)
		}
		return b.Tick - a.Tick
	})
	for _, sign := range signs {
		typed := sign.Fact
		if sign.Rank == trail.RisingStat {
			typed = strings.Replace(typed, "=", ">=", 1)
		}
		arrival, err := until.Parse(typed)
		first := slices.IndexFunc(samples, func(s trail.Sample) bool { return arrival.Holds(s.Observation) })
		if err == nil && first > 0 && samples[first].Tick == sign.Tick && arrival.Holds(samples[len(samples)-1].Observation) {
			return typed, arrival
		}
	}
	return "", until.Condition{}
}

// lastSeen quotes the text on a screen, as a sentence to add to another.
func lastSeen(obs adapter.Observation) string {
	if len(obs.Text) == 0 {
		return ""
	}
	return fmt.Sprintf(" At its end, the screen says: %s", plain.Clip(plain.Line(strings.Join(obs.Text, " | ")), 200))
}
