package trail

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
)

// MaxTargets is how many of a route's clicks are remembered.
const MaxTargets = 200

// Target is what a click landed on, so that it can be found again if it moves.
type Target struct {
	// Event is the click's index in the route's timeline.
	Event int `json:"event"`
	// Element is a digest of the name of the page's element, or zero if there was none.
	Element uint32 `json:"element,omitempty"`
	// patch shows the click's surroundings, at half size.
	patch *image.RGBA
}

// NewTarget remembers what lies at a point. The page and the picture may each be nil.
func NewTarget(event int, at image.Point, page *adapter.Page, img *image.RGBA) Target {
	t := Target{Event: event}
	if img != nil {
		size := thumbSize(img.Rect.Size())
		t.patch = picture.Shrink(crop(img, image.Rectangle{Min: at.Sub(size), Max: at.Add(size)}), size)
	}
	if page == nil {
		return t
	}
	smallest := math.MaxInt
	for _, e := range page.Elements {
		if area := e.Box.Dx() * e.Box.Dy(); at.In(e.Box) && area <= smallest && elementName(e) != 0 {
			t.Element, smallest = elementName(e), area
		}
	}
	return t
}

// elementName is zero for an element with no name, and for a canvas, in which the point matters.
func elementName(e adapter.Element) uint32 {
	name := cmp.Or(e.TestID, e.Name, e.Label, e.Placeholder, e.Text)
	if name == "" || e.Tag == "canvas" {
		return 0
	}
	return digest(name)
}

// Find returns the few points at which the target may be now, the likeliest first.
func (t Target) Find(page *adapter.Page, img *image.RGBA) []image.Point {
	const few = 3
	var points []image.Point
	if page != nil && t.Element != 0 {
		for _, e := range page.Elements {
			if e.Reachable && elementName(e) == t.Element && len(points) < few {
				points = append(points, image.Pt(e.X, e.Y))
			}
		}
	}
	if img == nil || t.patch == nil {
		return points
	}
	half := picture.Shrink(img, image.Pt(max(1, img.Rect.Dx()/2), max(1, img.Rect.Dy()/2)))
	for _, at := range bestMatches(t.patch, half, few) {
		points = append(points, at.Mul(2))
	}
	return points
}

// edges returns how sharply the picture changes at each pixel. A button keeps its
// edges when it is hovered or recoloured.
func edges(img *image.RGBA) []int {
	const sharp = 40
	width, height := img.Rect.Dx(), img.Rect.Dy()
	strength := make([]int, width*height)
	for y := 1; y < height-1; y++ {
		for x := 1; x < width-1; x++ {
			pixel := func(dx, dy int) []uint8 { return img.Pix[img.PixOffset(x+dx, y+dy):] }
			strength[y*width+x] = min(sharp, max(contrast(pixel(-1, 0), pixel(1, 0)), contrast(pixel(0, -1), pixel(0, 1))))
		}
	}
	return strength
}

// probe is one pixel of a patch, by its offset from the middle.
type probe struct {
	offset       image.Point
	edge, weight int
	colour       []uint8
}

// probesOf samples a patch. Its middle counts most, since its rim may show only the background.
func probesOf(patch *image.RGBA) []probe {
	size, strength := patch.Rect.Size(), edges(patch)
	var probes []probe
	for y := 1; y < size.Y-1; y += 2 {
		for x := 1 + y/2%2; x < size.X-1; x += 3 {
			offset := image.Pt(x, y).Sub(size.Div(2))
			rim := max(math.Abs(float64(offset.X))/float64(size.X), math.Abs(float64(offset.Y))/float64(size.Y))
			probes = append(probes, probe{offset, strength[y*size.X+x], 1 + int(8*(0.5-rim)), patch.Pix[patch.PixOffset(x, y):]})
		}
	}
	// The edges tell soonest that a place is wrong.
	slices.SortStableFunc(probes, func(a, b probe) int { return b.edge*b.weight - a.edge*a.weight })
	return probes
}

// bestMatches returns up to n points of img, well apart, whose surroundings look most like the patch.
func bestMatches(patch, img *image.RGBA, n int) []image.Point {
	type match struct {
		at   image.Point
		cost int
	}
	probes, strength, width := probesOf(patch), edges(img), img.Rect.Dx()
	best, limit := []match{}, math.MaxInt
	for i := range strength {
		m := match{at: image.Pt(i%width, i/width)}
		for _, p := range probes {
			differs := p.edge
			if at := m.at.Add(p.offset); at.In(img.Rect) {
				edge := strength[at.Y*width+at.X]
				differs = max(edge-p.edge, p.edge-edge) + min(8, contrast(p.colour, img.Pix[img.PixOffset(at.X, at.Y):])/8)
			}
			m.cost += p.weight * differs
			if m.cost >= limit {
				break
			}
		}
		near := func(other match) bool { return other.at.In(image.Rectangle{Min: m.at, Max: m.at}.Inset(-8)) }
		if m.cost >= limit || slices.ContainsFunc(best, func(other match) bool { return near(other) && other.cost <= m.cost }) {
			continue
		}
		best = append(slices.DeleteFunc(best, near), m)
		slices.SortStableFunc(best, func(a, b match) int { return a.cost - b.cost })
		if len(best) >= n {
			best, limit = best[:n], best[n-1].cost
		}
	}
	var points []image.Point
	for _, m := range best {
		points = append(points, m.at)
	}
	return points
}
