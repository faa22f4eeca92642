package condition

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

var pointerDrift = Proof{
	Kind: oracle.PointerDrift, Endings: workingClick, Test: testPointerDrift,
	Then:  "compare that with making the window smaller before the last click",
	Unmet: "no click on a canvas was found that works, and whose spot looks the same after a resize",
}

const (
	// The search for a click that works tries a grid of so many columns and rows.
	gridCols, gridRows = 6, 5
	// edgeMargin is how far inside its target a click must be, in pixels, so that
	// rounding alone cannot make it miss.
	edgeMargin = 4
	// settleTime lets a game that waits for the resizing to end catch up.
	settleTime = time.Second
)

// smaller returns a smaller window of the same shape.
func smaller(s adapter.Size) adapter.Size {
	return adapter.Size{Width: s.Width * 7 / 10, Height: s.Height * 7 / 10}
}

func resizeTo(s adapter.Size) adapter.Input {
	return adapter.Input{Kind: adapter.InputResize, X: s.Width, Y: s.Height}
}

// surface returns where the game draws its picture in a window of that size: on
// the page's canvas or, if it has no page, everywhere. It is empty for a page with
// no canvas, where the browser itself works out what a click hits.
func surface(s *world.State, window adapter.Size) image.Rectangle {
	whole := image.Rect(0, 0, window.Width, window.Height)
	if s.Page == nil {
		return whole
	}
	return s.Canvas(whole)
}

// workingClick clicks a grid of spots, and returns those up to the first that makes a difference.
func workingClick(lab Lab, t *adapter.Tape) ([][]world.Move, error) {
	if !lab.Caps.Pointer || !lab.Caps.Pictures {
		return nil, nil
	}
	now, err := lab.Glance(t, adapter.SensePage)
	if err != nil {
		return nil, err
	}
	area := surface(now.State, lab.Caps.Viewport).Intersect(lab.Viewport())
	if area.Empty() || now.Page != nil && now.Page.IgnoresPointer {
		return nil, nil
	}
	// The far corner comes first, since an error in scale is largest there.
	var clicks []world.Move
	for i := gridCols*gridRows - 1; i >= 0; i-- {
		at := gridPoint(area, i%gridCols, gridCols, i/gridCols, gridRows)
		clicks = append(clicks, world.ClickAt(at.X, at.Y))
	}
	// Pictures are slow, so this finds the row first and then the click in it.
	row, err := lab.firstToMatter(t, slices.Collect(slices.Chunk(clicks, gridCols)))
	if row < 0 {
		return nil, err
	}
	earlier, inRow := clicks[:row*gridCols], clicks[row*gridCols:][:gridCols]
	groups := append([][]world.Move{earlier}, slices.Collect(slices.Chunk(inRow, 1))...)
	n, err := lab.firstToMatter(t, groups)
	if n < 1 {
		return nil, err
	}
	return [][]world.Move{clicks[:len(earlier)+n]}, nil
}

// gridPoint returns the middle of a cell of a grid that is laid over the area.
func gridPoint(area image.Rectangle, col, cols, row, rows int) image.Point {
	return area.Min.Add(image.Pt((2*col+1)*area.Dx()/(2*cols), (2*row+1)*area.Dy()/(2*rows)))
}

// firstToMatter returns the first group of moves after which the game differs
// from a twin that got none, or -1.
func (lab Lab) firstToMatter(t *adapter.Tape, groups [][]world.Move) (int, error) {
	start := *t
	start.Steps = closed(t.Steps)
	var played, idle []Leg
	for _, moves := range groups {
		steps, _ := lab.Steps(moves)
		played, idle = append(played, steps), append(idle, withoutInput(steps))
	}
	with, err := lab.Play(&start, Look{Picture: true}, played...)
	if err != nil {
		return -1, err
	}
	without, err := lab.Play(&start, Look{Picture: true}, idle...)
	if err != nil {
		return -1, err
	}
	for i := range with {
		same, err := lab.alike(with[i], without[i])
		if err != nil {
			return -1, err
		}
		if !same {
			return i, nil
		}
	}
	return -1, nil
}

// window is the game in a window of one size, just before a click.
type window struct {
	lab Lab
	// tape leads up to the resize, which settle then makes and waits for.
	tape   *adapter.Tape
	settle adapter.Step
	// ready is the game after that, and unclicked as it ends if no click follows.
	ready, unclicked View
	surface          image.Rectangle
}

func (lab Lab) window(t *adapter.Tape, size adapter.Size) (*window, error) {
	w := &window{lab: lab, tape: t, settle: wait(lab.Caps, settleTime)}
	if size != lab.Caps.Viewport {
		w.settle.Inputs = []adapter.Input{resizeTo(size)}
	}
	views, err := lab.Play(t, Look{Senses: adapter.SensePage, Picture: true}, Leg{w.settle}, withoutInput(w.click(image.Point{})))
	if err != nil {
		return nil, err
	}
	w.ready, w.unclicked, w.surface = views[0], views[1], surface(views[0].State, size)
	return w, nil
}

func (w *window) click(at image.Point) []adapter.Step {
	return w.lab.Caps.Click(adapter.ButtonLeft, at.X, at.Y, 2*w.lab.StepTicks())
}

// responds reports whether a click on each of the spots makes a difference.
func (w *window) responds(spots ...image.Point) (bool, error) {
	for _, at := range spots {
		same, err := w.lab.endsLike(w.unclicked, w.tape, append(Leg{w.settle}, w.click(at)...)...)
		if err != nil || same {
			return false, err
		}
	}
	return true, nil
}

// testPointerDrift shows a game in which the tape's last click works, and does
// nothing on the same spot of the picture once the window is smaller.
func testPointerDrift(lab Lab, t *adapter.Tape, thorough bool) (Outcome, error) {
	t, at, ok := beforeLastClick(t)
	if !ok || !lab.Caps.Pictures {
		return Outcome{}, nil
	}
	size := smaller(lab.Caps.Viewport)
	before, err := lab.window(t, lab.Caps.Viewport)
	if err != nil || !at.In(before.surface.Intersect(lab.Viewport()).Inset(2*edgeMargin)) {
		return Outcome{}, err
	}
	worked, err := before.responds(at)
	if !worked {
		return Outcome{}, err
	}
	after, err := lab.window(t, size)
	if err != nil {
		return Outcome{}, err
	}
	moved := mapPoint(at, before.surface, after.surface)
	if !moved.In(after.surface.Intersect(image.Rect(0, 0, size.Width, size.Height))) {
		return Outcome{}, nil
	}
	works, err := after.responds(moved)
	if err != nil || works {
		return Outcome{Verdict: Healthy}, err
	}
	sure, err := sameSpot(before, after, at)
	if sure && thorough {
		sure, err = missesInside(before, after, at)
	}
	if !sure {
		return Outcome{}, err
	}
	return shown(oracle.Failure{
		Kind: oracle.PointerDrift, Severity: oracle.Medium,
		Title: "After the window is resized, clicks miss what they point at",
		Hint: fmt.Sprintf("A click at %s worked. In a window of %dx%d, the same spot of the picture is at %s, and a click there did nothing. Work out the canvas's place and scale at each click, and not once at the start.",
			world.XY(at), size.Width, size.Height, world.XY(moved)),
	}, after.ready), nil
}

// missesInside rules out that a click only missed by rounding, at the edge of its
// target. It looks for a spot nearby that had working ones on both sides, and
// reports whether that misses too.
func missesInside(before, after *window, at image.Point) (bool, error) {
	for _, way := range []image.Point{{1, 1}, {-1, -1}, {1, -1}, {-1, 1}} {
		inside := at.Add(way.Mul(edgeMargin))
		worked, err := before.responds(at.Add(way.Mul(2*edgeMargin)), inside)
		if err != nil {
			return false, err
		}
		if worked {
			works, err := after.responds(mapPoint(inside, before.surface, after.surface))
			return err == nil && !works, err
		}
	}
	return false, nil
}

// beforeLastClick cuts the tape where its last click begins, and returns that click's spot.
func beforeLastClick(t *adapter.Tape) (_ *adapter.Tape, at image.Point, ok bool) {
	for i := len(t.Steps) - 1; i >= t.SetupSteps; i-- {
		for _, in := range t.Steps[i].Inputs {
			if !in.Down || in.Kind != adapter.InputButton && in.Kind != adapter.InputTouch {
				continue
			}
			hover := adapter.Input{Kind: adapter.InputMove, X: in.X, Y: in.Y}
			if i > t.SetupSteps && slices.Contains(t.Steps[i-1].Inputs, hover) {
				i--
			}
			head := t.Head(i)
			head.Steps = closed(head.Steps)
			return head, image.Pt(in.X, in.Y), true
		}
	}
	return nil, at, false
}

// mapPoint returns the point that lies in to as p lies in from.
func mapPoint(p image.Point, from, to image.Rectangle) image.Point {
	p = p.Sub(from.Min)
	return to.Min.Add(image.Pt(p.X*to.Dx()/from.Dx(), p.Y*to.Dy()/from.Dy()))
}

// sameSpot reports whether the resize has only moved and scaled the picture, both
// as a whole and around the click. A game that lays itself out afresh has put
// something else at that spot, and is right to ignore the click.
func sameSpot(before, after *window, at image.Point) (bool, error) {
	const (
		samples = 24  // across and down
		near    = 12  // pixels around the click
		agree   = 0.9 // of the samples, which leaves room for edges that scaling blurs
	)
	a, err := picture.Decode(before.ready.PNG)
	if err != nil {
		return false, err
	}
	b, err := picture.Decode(after.ready.PNG)
	if err != nil {
		return false, err
	}
	for _, area := range []image.Rectangle{before.surface, image.Rectangle{at, at}.Inset(-near)} {
		seen, alike := 0, 0
		for i := range samples * samples {
			p := gridPoint(area, i%samples, samples, i/samples, samples)
			q := mapPoint(p, before.surface, after.surface)
			if !p.In(a.Rect) || !q.In(b.Rect) {
				continue
			}
			seen++
			if similar(a.RGBAAt(p.X, p.Y), b.RGBAAt(q.X, q.Y)) {
				alike++
			}
		}
		if seen == 0 || float64(alike) < agree*float64(seen) {
			return false, nil
		}
	}
	return true, nil
}

func similar(a, b color.RGBA) bool {
	const tolerance = 24 // of 255
	apart := func(x, y uint8) uint8 { return max(x, y) - min(x, y) }
	return max(apart(a.R, b.R), apart(a.G, b.G), apart(a.B, b.B)) <= tolerance
}
