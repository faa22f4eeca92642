package route

import (
	"fmt"
	"slices"
	"time"
)

// FrameCost is the real time that the game's code took over an average frame of a
// route, on two builds in one run. It is a measurement, and changes no result.
type FrameCost struct {
	// Ratio is Now divided by Before.
	Ratio  float64       `json:"ratio"`
	Before time.Duration `json:"beforeNanoseconds"`
	Now    time.Duration `json:"nowNanoseconds"`
}

// compareCosts returns nil unless both builds' frames took a time that could be measured.
func compareCosts(before, now []time.Duration) *FrameCost {
	c := FrameCost{Before: usualCost(before), Now: usualCost(now)}
	if c.Before <= 0 || c.Now <= 0 {
		return nil
	}
	c.Ratio = float64(c.Now) / float64(c.Before)
	return &c
}

// usualCost leaves out the slowest frames, in which a level was loaded or the
// machine did other work. It takes the mean of the rest, since a browser's clock
// is coarser than a quick frame, and the median would often be zero.
func usualCost(costs []time.Duration) time.Duration {
	const slowestPercent = 5
	usual := slices.Sorted(slices.Values(costs))[:len(costs)*(100-slowestPercent)/100]
	var sum time.Duration
	for _, cost := range usual {
		sum += cost
	}
	return sum / time.Duration(max(1, len(usual)))
}

func (c FrameCost) sentence() string {
	return fmt.Sprintf("A frame's code takes %.1f times as long as on the older build: %.2f ms against %.2f ms.", c.Ratio, 1000*c.Now.Seconds(), 1000*c.Before.Seconds())
}
