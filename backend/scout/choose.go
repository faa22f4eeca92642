package scout

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/playwitness/playwitness/backend"
)

// A sketch is a picture reduced to the mean brightness of each cell of a grid.
const cols, rows = 64, 36

type sketch [cols * rows]float32

const (
	// remembered bounds the sketches that a picture's novelty is held against.
	remembered = 64
	// newScreen is the part of the cells that change when a game goes to
	// another screen, where every move is worth trying again.
	newScreen = 0.4
	// visible is the least change in a cell's brightness that counts, out of 255.
	visible = 1.5
)

// move is something that the scout can play, with how it has paid.
type move struct {
	instruction, words string
	tries              int
	// reward is a running mean of the novelty that followed it.
	reward float64
}

// chooser picks moves by how much of what follows them is new.
type chooser struct {
	moves []*move
	last  *move
	// waiting is set while the last move was a wait, which shows what moves by itself.
	waiting bool
	// calibrated is set once ambient is known for this screen.
	calibrated bool
	ambient    sketch
	seen       []*sketch
	size       image.Point
}

func (c *chooser) lastWords() string {
	if c.waiting || c.last == nil {
		return "a wait"
	}
	return c.last.words
}

// dropLast forgets a move that does not reach the game.
func (c *chooser) dropLast() {
	c.moves = slices.DeleteFunc(c.moves, func(m *move) bool { return m == c.last })
	if c.last != nil {
		c.last.words = "an input that did not arrive"
	}
}

// learn credits the last move with what is new in the picture.
func (c *chooser) learn(img *image.RGBA) {
	now := sketchOf(img)
	c.size = img.Rect.Size()
	defer func() { c.seen = append(c.seen[max(0, len(c.seen)-remembered+1):], now) }()
	if len(c.seen) == 0 {
		return
	}
	previous := c.seen[len(c.seen)-1]
	if c.waiting {
		for i := range now {
			c.ambient[i] = abs(now[i] - previous[i])
		}
		c.calibrated = true
	}
	if c.waiting || c.last == nil {
		return
	}
	novelty := 1.0
	for _, earlier := range c.seen {
		novelty = min(novelty, c.distance(now, earlier))
	}
	// The root lets a small piece that moves compete with a flash.
	c.last.reward = (c.last.reward + math.Sqrt(novelty)) / 2
	if novelty > newScreen {
		c.calibrated = false
		for _, m := range c.moves {
			if m != c.last {
				m.tries, m.reward = 0, 0
			}
		}
		c.last.reward = 0
	}
}

// distance is the part of the cells that differ by more than they do by themselves.
func (c *chooser) distance(a, b *sketch) float64 {
	cells := 0
	for i := range a {
		if abs(a[i]-b[i]) > visible+2*c.ambient[i] {
			cells++
		}
	}
	return float64(cells) / float64(len(a))
}

// next returns the instruction to play.
func (c *chooser) next(t *backend.Turn) string {
	if c.last == nil && c.moves == nil {
		c.moves = repertoire(t, c.size)
	}
	// A new screen in every picture must not turn play into waiting.
	c.waiting = !c.calibrated && !c.waiting && t.Left > 1 || len(c.moves) == 0
	if c.waiting {
		return "WAIT"
	}
	c.last = slices.MaxFunc(c.moves, func(a, b *move) int { return cmp.Compare(a.promise(), b.promise()) })
	c.last.tries++
	return c.last.instruction
}

// promise ranks a move. One that pays goes on being played, then the untried
// get their turn, and among those that never paid the least tried goes first.
func (m *move) promise() float64 {
	if m.tries == 0 {
		return 0.08
	}
	return (m.reward + 0.001) / float64(m.tries)
}

// repertoire lists the moves, with those that get past most title screens first.
func repertoire(t *backend.Turn, size image.Point) []*move {
	var moves []*move
	tap := func(name string) {
		moves = append(moves, &move{instruction: "TAP: " + name, words: "a tap of " + name})
	}
	if t.Keyboard {
		tap("Enter")
	}
	if t.Pointer {
		at := fmt.Sprintf("%d, %d", size.X/2, size.Y/2)
		moves = append(moves, &move{instruction: "CLICK: " + at, words: "a click at " + at})
	}
	if t.Keyboard {
		tap("Space")
	}
	for _, name := range t.Inputs {
		moves = append(moves, &move{instruction: "HOLD: " + name, words: "holding " + name})
	}
	for _, name := range t.Inputs {
		tap(name)
	}
	return moves
}

func sketchOf(img *image.RGBA) *sketch {
	var sum, count sketch
	width, height := img.Rect.Dx(), img.Rect.Dy()
	for y := range height {
		row := img.Pix[y*img.Stride:]
		for x := range width {
			cell := y*rows/height*cols + x*cols/width
			sum[cell] += 0.3*float32(row[4*x]) + 0.59*float32(row[4*x+1]) + 0.11*float32(row[4*x+2])
			count[cell]++
		}
	}
	for i := range sum {
		sum[i] /= max(1, count[i])
	}
	return &sum
}

// flat reports whether every pixel is the same, which is when each equals the next.
func abs(v float32) float32 { return max(v, -v) }
