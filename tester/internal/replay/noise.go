package replay

import (
	"maps"

	"github.com/playwitness/playwitness/store"
)

const (
	// farAbove is how many times the noise a difference must be to count.
	farAbove = 10
	// maxSpeck is the largest share of a picture that is only a speck: about
	// 100 pixels at the usual size.
	maxSpeck = 0.0002
)

// Noise is how much each picture of a tape differs between two runs of one
// build, as a share of its pixels. The zero value is none at all.
type Noise struct {
	shares map[int]float64
	// speck is the largest speck in any picture. A game that has them may show
	// one in any picture of the next run, so it is the noise of them all.
	speck float64
}

// NoiseOf returns the noise that a session's replay on its own build showed.
func NoiseOf(repeat store.Replay) Noise {
	var n Noise
	paired := map[int]bool{}
	for _, pair := range repeat.Pairs {
		n.Add(pair.Picture, pair.Share)
		paired[pair.Picture] = true
	}
	for _, number := range repeat.Differing {
		if !paired[number] {
			n.Add(number, 1) // the replay never got there
		}
	}
	return n
}

// Add notes that a picture differed by that share between two runs of one build.
func (n *Noise) Add(picture int, share float64) {
	if n.shares == nil {
		n.shares = map[int]float64{}
	}
	n.shares[picture] = max(n.shares[picture], share)
	if share <= maxSpeck {
		n.speck = max(n.speck, share)
	}
}

func (n Noise) clone() Noise { return Noise{maps.Clone(n.shares), n.speck} }

// ExceededBy reports whether a difference in the picture is far above its noise.
func (n Noise) ExceededBy(picture int, share float64) bool {
	return share > farAbove*max(n.shares[picture], n.speck)
}

// Steady reports whether the picture repeats, but for specks.
func (n Noise) Steady(picture int) bool { return n.shares[picture] <= maxSpeck }

// Hopeless reports whether a session's replay on its own build leaves nothing
// to measure with: it failed, or none of its pictures repeated.
func Hopeless(repeat store.Replay) bool {
	noise, unsteady := NoiseOf(repeat), 0
	for _, number := range repeat.Differing {
		if !noise.Steady(number) {
			unsteady++
		}
	}
	return repeat.Available && (repeat.Fault != "" || unsteady == repeat.Pictures)
}
