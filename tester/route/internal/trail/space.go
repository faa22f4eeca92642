package trail

import (
	"image"
	"math"
	"slices"

	"github.com/playwitness/playwitness/internal/picture"
)

// spot is a place or a picture as a list of numbers, so that one piece of
// geometry serves for both.
type spot []float32

// apart returns the square of the distance between two spots.
func apart(a, b spot) float64 {
	var sum float32
	for i, value := range a[:len(b)] {
		d := value - b[i]
		sum += d * d
	}
	return float64(sum)
}

// elsewhere is the distance between two scenes, in any game's units.
const elsewhere = 1e6

func placeSpot(p *Place) spot {
	if p == nil {
		return spot{0, 0, -elsewhere}
	}
	return spot{float32(p.X), float32(p.Y), float32(digest(p.Scene)%1024) * elsewhere}
}

// lens turns thumbnails into spots. A spot holds the picture at several degrees
// of blur, so two are nearer the nearer the things in them are, even if those
// things do not overlap.
type lens struct {
	size image.Point
	// weights say how much each pixel counts.
	weights []float32
}

// blurs is how many times a picture is blurred and halved.
const blurs = 3

// newLens gives little weight to the pixels that change again and again, such as
// those of a clock or a patrolling enemy. The player passes most places only once.
func newLens(t *Trail) *lens {
	l := &lens{size: t.Thumb, weights: make([]float32, t.Thumb.X*t.Thumb.Y)}
	for pixel := range l.weights {
		changes := 0
		for i := 1; i < len(t.Points); i++ {
			if contrast(t.Points[i-1].thumb.Pix[4*pixel:], t.Points[i].thumb.Pix[4*pixel:]) > 12 {
				changes++
			}
		}
		l.weights[pixel] = 3 / float32(max(3, changes))
	}
	return l
}

// contrast is the largest difference in a colour between the pixels at the start of a and b.
func contrast(a, b []uint8) int {
	most := 0
	for c := range 3 {
		most = max(most, int(a[c])-int(b[c]), int(b[c])-int(a[c]))
	}
	return most
}

func (l *lens) spot(img *image.RGBA) spot {
	if img.Rect.Size() != l.size {
		img = picture.Shrink(img, l.size)
	}
	level, size := make(spot, 3*len(l.weights)), l.size
	for pixel, weight := range l.weights {
		for c := range 3 {
			level[3*pixel+c] = weight * float32(img.Pix[4*pixel+c])
		}
	}
	var all spot
	for range blurs {
		level, size = halve(level, size)
		all = append(all, level...)
	}
	return all
}

// halve blurs a picture and returns it at half the size. The values grow with
// the blur, so that a small thing counts for about the same at every size.
func halve(level spot, size image.Point) (spot, image.Point) {
	half := size.Add(image.Pt(1, 1)).Div(2)
	kernel, next := [4]float32{1, 3, 3, 1}, make(spot, 3*half.X*half.Y)
	for y := range half.Y {
		for x := range half.X {
			to := next[3*(y*half.X+x):]
			for dy, wy := range kernel {
				row := min(max(2*y+dy-1, 0), size.Y-1) * size.X
				for dx, wx := range kernel {
					from, weight := level[3*(row+min(max(2*x+dx-1, 0), size.X-1)):], wx*wy/20
					to[0], to[1], to[2] = to[0]+weight*from[0], to[1]+weight*from[1], to[2]+weight*from[2]
				}
			}
		}
	}
	return next, half
}

// stride returns the usual distance between neighbouring spots that differ, squared.
func stride(spots []spot) float64 {
	var steps []float64
	for i := 1; i < len(spots); i++ {
		if d := apart(spots[i-1], spots[i]); d > 0 {
			steps = append(steps, d)
		}
	}
	if len(steps) == 0 {
		return math.Inf(1)
	}
	slices.Sort(steps)
	return steps[len(steps)/2]
}
