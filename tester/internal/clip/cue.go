package clip

import (
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

const (
	// maxCues bounds a clip's pictures, which are most of its cost.
	maxCues = 60
	// frameTime is the game time between two pictures, and how long each is shown.
	frameTime = 100 * time.Millisecond
	// turnTime is how long one move of a turn-based game is shown.
	turnTime = 300 * time.Millisecond
	// While the player does nothing, a picture stands for waitSpeed times as long.
	// A check that times out ends in ten such seconds, which would fill its clip.
	waitSpeed = 10
	// aftermath counts the pictures at normal speed after an input, and at the end.
	aftermath = 10
)

// cue is a moment at which to take a picture.
type cue struct {
	// left counts the ticks from there to the tape's end.
	left int
	// fast is set if the time since the cue before it is sped up.
	fast bool
}

// cuesOf returns the last moments of a tape that are worth a picture, in order.
// The last is its end.
func cuesOf(tape *adapter.Tape) []cue {
	busy, length := busyStretches(tape.Steps[tape.SetupSteps:])
	stride := adapter.Capabilities{Tick: tape.Tick}.Ticks(frameTime)
	var cues []cue
	for at := length; len(cues) < maxCues; {
		// The latest stretch that began before this moment says how long the player has waited.
		for len(busy) > 0 && busy[len(busy)-1].from >= at {
			busy = busy[:len(busy)-1]
		}
		waited := at
		if len(busy) > 0 {
			waited -= busy[len(busy)-1].to
		}
		back := stride
		if len(cues) >= aftermath {
			back = min(max(waited-aftermath*stride, stride), waitSpeed*stride)
		}
		cues = append(cues, cue{left: length - at, fast: back >= 2*stride})
		if at == 0 {
			break
		}
		at = max(0, at-back)
	}
	slices.Reverse(cues)
	return cues
}

// stretch is the ticks from one to another.
type stretch struct{ from, to int }

// busyStretches returns when the player gives an input or holds one, and the ticks of all the steps.
func busyStretches(steps []adapter.Step) (busy []stretch, length int) {
	var held adapter.Held
	for _, s := range steps {
		held.Track(s.Inputs...)
		if len(held.Presses()) > 0 {
			busy = append(busy, stretch{length, length + s.Ticks})
		} else if len(s.Inputs) > 0 {
			busy = append(busy, stretch{length, length})
		}
		length += s.Ticks
	}
	return busy, length
}

// ticksOf counts the ticks of some steps.
func ticksOf(steps []adapter.Step) (ticks int) {
	for _, s := range steps {
		ticks += s.Ticks
	}
	return ticks
}
