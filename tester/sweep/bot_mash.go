package sweep

import (
	"cmp"
	"image"
	"math/rand/v2"
	"slices"

	"github.com/playwitness/playwitness/adapter"
)

// moodBursts is how many bursts the masher keeps one mix of keys and pointer.
// A game that is played with just one of them then gets long stretches of it.
const moodBursts = 20

// masher gives random input in short bursts.
type masher struct {
	*rules
	rng          *rand.Rand
	start, spare []control

	queue  []move
	bursts int
	// pointerShare is the percentage of bursts that use the pointer.
	pointerShare int
}

func newMasher(r *rules, rng *rand.Rand) *masher {
	return &masher{rules: r, rng: rng, start: keyControls(r.caps, startKeys), spare: keyControls(r.caps, spareKeys)}
}

func (m *masher) begin(lifeEnd) { m.queue, m.bursts = nil, 0 }

func (m *masher) next(v *view) (move, intent) {
	for len(m.queue) == 0 {
		if m.bursts%moodBursts == 0 {
			m.pointerShare = m.mood(v)
			m.queue = m.opening(v)
		} else {
			m.queue = m.burst(v)
		}
		m.bursts++
	}
	return pop(&m.queue), proceed
}

// mood picks a share for the pointer. A game that declares its keys and shows
// no buttons, or that does not listen for the pointer, is seldom played with it.
func (m *masher) mood(v *view) int {
	share, buttons := oneOf(m.rng, []int{10, 15, 60}), len(usable(v)) > 0
	switch deaf := v.Page != nil && v.Page.IgnoresPointer; {
	case deaf && !buttons:
		return 0
	case deaf, len(m.declaredInputs()) > 0 && !buttons:
		return share / 4
	}
	return share
}

// opening tries the usual ways past a title or game-over screen.
func (m *masher) opening(v *view) []move {
	moves := each(m.start, 1)
	if m.caps.Pointer {
		moves = append(moves, move{touch: &touch{at: middle(m.caps.Viewport)}})
	}
	m.rng.Shuffle(len(moves), func(i, j int) { moves[i], moves[j] = moves[j], moves[i] })
	for _, e := range usable(v) {
		if isField(e) && e.Value == "" && len(moves) < 10 {
			moves = slices.Insert(moves, 0, m.use(e))
		}
	}
	if elements := usable(v); len(elements) > 0 {
		moves = append(moves, m.use(oneOf(m.rng, elements)))
	}
	return moves
}

func (m *masher) burst(v *view) []move {
	roll := m.rng.IntN(100)
	switch {
	case m.caps.Pointer && (m.rng.IntN(100) < m.pointerShare || len(m.controls)+len(m.spare) == 0):
		return []move{m.point(v)}
	case len(m.spare) > 0 && (roll < 12 || len(m.controls) == 0):
		return m.repeat(holding(oneOf(m.rng, m.spare)), 3)
	case roll >= 95 || len(m.controls) == 0:
		return m.repeat(move{}, m.pace(1, 6))
	case m.turnBased():
		return m.repeat(holding(oneOf(m.rng, m.controls)), 3)
	case roll < 45:
		return []move{holding(oneOf(m.rng, m.controls)), {}}[:1+m.rng.IntN(2)]
	}
	first, second := oneOf(m.rng, m.controls), oneOf(m.rng, m.controls)
	if roll < 60 && first.press.Name != second.press.Name {
		return m.repeat(holding(first, second), 5)
	}
	return m.repeat(holding(first), 8)
}

func (m *masher) repeat(one move, most int) []move {
	return slices.Repeat([]move{one}, 1+m.rng.IntN(most))
}

func (m *masher) point(v *view) move {
	if elements := usable(v); len(elements) > 0 && m.rng.IntN(2) == 0 {
		return m.use(oneOf(m.rng, elements))
	}
	t := &touch{at: m.anywhere()}
	if m.rng.IntN(6) == 0 {
		t.to = m.anywhere()
	}
	return move{touch: t}
}

// anywhere favours the middle of the screen, where games put their buttons.
func (m *masher) anywhere() image.Point {
	along := func(size int) int {
		size = max(size, 1)
		if m.rng.IntN(2) == 0 {
			return m.rng.IntN(size)
		}
		return (m.rng.IntN(size) + m.rng.IntN(size) + m.rng.IntN(size)) / 3
	}
	return image.Pt(along(m.caps.Viewport.Width), along(m.caps.Viewport.Height))
}

func (m *masher) use(e adapter.Element) move {
	t := touchOf(e)
	if isField(e) {
		t.field, t.text = e.Ref, oneOf(m.rng, []string{"Robin", "7", "robin@example.com"})
	}
	return move{touch: t}
}

func touchOf(e adapter.Element) *touch {
	return &touch{at: image.Pt(e.X, e.Y), label: quote(cmp.Or(e.Name, e.Label, e.Text, e.Placeholder))}
}

func isField(e adapter.Element) bool { return e.Role == "textbox" || e.Role == "spinbutton" }

// usable returns the elements that a click would work.
func usable(v *view) []adapter.Element {
	if v.Page == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(v.Page.Elements), func(e adapter.Element) bool {
		return !e.Interactive || e.Disabled || !e.Reachable
	})
}

func middle(s adapter.Size) image.Point { return image.Pt(s.Width/2, s.Height/2) }
