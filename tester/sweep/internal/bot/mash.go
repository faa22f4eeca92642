package bot

import (
	"image"
	"math/rand/v2"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// moodBursts is how many bursts the masher keeps one mix of keys and pointer.
// A game that is played with just one of them then gets long stretches of it.
const moodBursts = 20

// masher gives random input in short bursts.
type masher struct {
	*world.Rules
	rng          *rand.Rand
	start, spare []world.Control

	queue  []world.Move
	bursts int
	// pointerShare is the percentage of bursts that use the pointer.
	pointerShare int
}

func newMasher(r *world.Rules, rng *rand.Rand) *masher {
	return &masher{Rules: r, rng: rng, start: r.KeyControls(world.StartKeys), spare: r.KeyControls(world.SpareKeys)}
}

func (m *masher) Begin(Previous) { m.queue, m.bursts = nil, 0 }

func (m *masher) Next(s *world.State) (world.Move, Intent) {
	for len(m.queue) == 0 {
		if m.bursts%moodBursts == 0 {
			m.pointerShare = m.mood(s)
			m.queue = m.opening(s)
		} else {
			m.queue = m.burst(s)
		}
		m.bursts++
	}
	return pop(&m.queue), Proceed
}

// mood picks the percentage of bursts that will use the pointer. It is low for a
// game that does not listen for the pointer, or that declares keys and shows no buttons.
func (m *masher) mood(s *world.State) int {
	share, buttons := oneOf(m.rng, []int{10, 15, 60}), len(s.Usable()) > 0
	switch deaf := s.Page != nil && s.Page.IgnoresPointer; {
	case deaf && !buttons:
		return 0
	case deaf, len(m.DeclaredInputs()) > 0 && !buttons:
		return share / 4
	}
	return share
}

// opening tries the usual ways past a title or game-over screen.
func (m *masher) opening(s *world.State) []world.Move {
	moves := world.Each(m.start, 1)
	if m.Caps.Pointer {
		moves = append(moves, m.ClickMiddle())
	}
	m.rng.Shuffle(len(moves), func(i, j int) { moves[i], moves[j] = moves[j], moves[i] })
	for _, e := range s.Usable() {
		if world.IsField(e) && e.Value == "" && len(moves) < 10 {
			moves = slices.Insert(moves, 0, m.use(e))
		}
	}
	if elements := s.Usable(); len(elements) > 0 {
		moves = append(moves, m.use(oneOf(m.rng, elements)))
	}
	return moves
}

func (m *masher) burst(s *world.State) []world.Move {
	roll := m.rng.IntN(100)
	switch {
	case m.Caps.Pointer && (m.rng.IntN(100) < m.pointerShare || len(m.Controls)+len(m.spare) == 0):
		return []world.Move{m.point(s)}
	case len(m.spare) > 0 && (roll < 12 || len(m.Controls) == 0):
		return m.repeat(world.Holding(oneOf(m.rng, m.spare)), 3)
	case roll >= 95 || len(m.Controls) == 0:
		return m.repeat(world.Move{}, m.Pace(1, 6))
	case m.TurnBased():
		return m.repeat(world.Holding(oneOf(m.rng, m.Controls)), 3)
	case roll < 45:
		return []world.Move{world.Holding(oneOf(m.rng, m.Controls)), {}}[:1+m.rng.IntN(2)]
	}
	first, second := oneOf(m.rng, m.Controls), oneOf(m.rng, m.Controls)
	if roll < 60 && first.Press.Name != second.Press.Name {
		return m.repeat(world.Holding(first, second), 5)
	}
	return m.repeat(world.Holding(first), 8)
}

func (m *masher) repeat(one world.Move, most int) []world.Move {
	return slices.Repeat([]world.Move{one}, 1+m.rng.IntN(most))
}

func (m *masher) point(s *world.State) world.Move {
	if elements := s.Usable(); len(elements) > 0 && m.rng.IntN(2) == 0 {
		return m.use(oneOf(m.rng, elements))
	}
	t := &world.Touch{At: m.anywhere()}
	if m.rng.IntN(6) == 0 {
		t.To = m.anywhere()
	}
	return world.Move{Touch: t}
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
	return image.Pt(along(m.Caps.Viewport.Width), along(m.Caps.Viewport.Height))
}

// use fills a field, and clicks anything else.
func (m *masher) use(e adapter.Element) world.Move {
	if world.IsField(e) {
		return world.Fill(e, oneOf(m.rng, []string{"Robin", "7", "robin@example.com"}))
	}
	return world.Click(e)
}
