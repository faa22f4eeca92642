package condition

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

var frameRate = Proof{
	Kind: oracle.FrameRate, Endings: holdEachOrWait, Test: testFrameRate,
	Then:  "compare that with the same on a 144 Hz screen",
	Unmet: "no tape ended where the game keeps moving, on a screen slower than 144 Hz",
}

const (
	// The twins are compared so many times, so far apart. One look could agree by
	// chance, as on the same phase of a blinking light.
	frameLooks   = 3
	frameLookGap = 150 * time.Millisecond
	// leastSpeedUp is how much faster the fast screen must be for the test to mean anything.
	leastSpeedUp = 1.15
)

func holdEachOrWait(lab Lab, t *adapter.Tape) ([][]world.Move, error) {
	if len(lab.Controls) == 0 {
		return [][]world.Move{{{}}}, nil
	}
	return holdEach(lab, t)
}

// testFrameRate shows a game that, on a fast screen, is in the same place after
// the same number of frames, and not after the same time.
func testFrameRate(lab Lab, t *adapter.Tape, _ bool) (Outcome, error) {
	speedUp := fastRate * lab.Caps.Tick.Seconds()
	if speedUp < leastSpeedUp {
		return Outcome{}, nil
	}
	legs := slices.Repeat([]Leg{{wait(lab.Caps, frameLookGap)}}, frameLooks)
	usual, err := lab.Play(t, Look{Picture: true}, legs...)
	if err != nil {
		return Outcome{}, err
	}
	same := lab.motionGauge(usual)
	stills, err := countSame(same, usual[1:], usual)
	if err != nil || stills > 0 {
		return Outcome{}, err
	}
	byFrames, err := lab.playFast(t, legs, 1)
	if err != nil {
		return Outcome{}, err
	}
	matches, err := countSame(same, usual, byFrames)
	if err != nil || matches < frameLooks {
		return Outcome{Verdict: Healthy}, err
	}
	byTime, err := lab.playFast(t, legs, speedUp)
	if err != nil {
		return Outcome{}, err
	}
	matches, err = countSame(same, usual, byTime)
	if err != nil || matches > 0 {
		return Outcome{}, err
	}
	// A title screen's decoration may go by frames in a game that does not.
	untouched, err := lab.endsLike(usual[0], t.Head(t.SetupSteps), withoutInput(slices.Concat(t.Steps[t.SetupSteps:], legs[0]))...)
	if err != nil || untouched {
		return Outcome{}, err
	}
	return shown(oracle.Failure{
		Kind: oracle.FrameRate, Severity: oracle.Medium,
		Title: fmt.Sprintf("On a %d Hz screen the game runs %.1f times as fast", fastRate, speedUp),
		Hint:  "It was in the same place after the same number of frames, and not after the same time. Scale each frame's work by the time that has passed, or use a fixed time step with an accumulator.",
	}, byFrames[frameLooks-1]), nil
}

// motionGauge returns how to tell whether two views show the same moment. The
// avatar's position is best if it moves, since a clock or an animation on the
// screen may keep proper time in a game whose physics do not.
func (lab Lab) motionGauge(views []View) func(a, b View) (bool, error) {
	for i, v := range views {
		if !v.Located || i > 0 && v.Avatar == views[i-1].Avatar {
			return lab.alike
		}
	}
	return func(a, b View) (bool, error) { return a.Located == b.Located && a.Avatar == b.Avatar, nil }
}

// countSame counts the views that are the same as the other view with their index.
func countSame(same func(a, b View) (bool, error), views, others []View) (n int, _ error) {
	for i, v := range views {
		is, err := same(v, others[i])
		if err != nil {
			return 0, err
		}
		if is {
			n++
		}
	}
	return n, nil
}

// playFast plays the tape and the legs on the fast screen, with so many times the frames.
func (lab Lab) playFast(t *adapter.Tape, legs []Leg, factor float64) ([]View, error) {
	// Rounding the total, and not each step, keeps the errors from adding up.
	before, after := 0, 0
	stretch := func(steps []adapter.Step) []adapter.Step {
		steps = slices.Clone(steps)
		for i, s := range steps {
			before += s.Ticks
			steps[i].Ticks = int(math.Round(float64(before)*factor)) - after
			after += steps[i].Ticks
		}
		return steps
	}
	fast := *t
	onFastScreen(&fast.Open)
	fast.Steps = stretch(t.Steps)
	var fastLegs []Leg
	for _, leg := range legs {
		fastLegs = append(fastLegs, stretch(leg))
	}
	return lab.Play(&fast, Look{Picture: true}, fastLegs...)
}
