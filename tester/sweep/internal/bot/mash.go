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

const (
	// longHold is the steps for which a control is held now and then, as a player does to cross a level.
	longHold = 40
	// openingHolds is how many of the controls get a long hold at a start inside the game.
	openingHolds = 5
)

// Masher returns the bot that gives random input. Its name seeds it.
func Masher(name string) Spec {
	return Spec{Name: name, Roams: true, New: func(r *world.Rules, rng *rand.Rand, _ int) Bot { return newMasher(r, rng) }}
}

// Underway returns the masher for a start that is already inside the game. It
// begins with a long hold of each control, which shows the most of what lies near.
func Underway() Spec {
	return Spec{Name: Mash, Roams: true, New: func(r *world.Rules, rng *rand.Rand, _ int) Bot {
		m := newMasher(r, rng)
		// Most games lead to the right.
		right := r.Control("right")
		others := slices.DeleteFunc(slices.Clone(r.Controls), func(c world.Control) bool { return slices.Contains(right, c) })
		controls := slices.Concat(right, others)
		m.holds = controls[:min(len(controls), r.Pace(0, openingHolds))]
		return m
	}}
}

// masher gives random input in short bursts.
type masher struct {
	*world.Rules
	rng          *rand.Rand
	start, spare []world.Control

	// holds are the controls that still await their long hold. They outlast a playthrough.
	holds  []world.Control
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
	if len(m.queue) == 0 && len(m.holds) > 0 {
		m.queue, m.holds = world.Each(m.holds[:1], longHold), m.holds[1:]
	}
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
	if moves := m.further(s); moves != nil {
		return moves
	}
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
	case roll >= 93:
		return world.Each([]world.Control{oneOf(m.rng, m.Controls)}, longHold)
	case roll < 45:
		return []world.Move{world.Holding(oneOf(m.rng, m.Controls)), {}}[:1+m.rng.IntN(2)]
	}
	first, second := oneOf(m.rng, m.Controls), oneOf(m.rng, m.Controls)
	if roll < 60 && first.Press.Name != second.Press.Name {
		return m.repeat(world.Holding(first, second), 5)
	}
	return m.repeat(world.Holding(first), 8)
}

// further now and then returns a burst of an input that only some games listen for.
func (m *masher) further(s *world.State) []world.Move {
	chosen := func(kind adapter.InputKind, percent int) bool {
		return m.Caps.Takes(kind) && slices.Contains(s.Listening, kind) && m.rng.IntN(100) < percent
	}
	switch {
	case chosen(adapter.InputPad, 70):
		return m.repeat(world.Holding(oneOf(m.rng, world.PadControls())), 2)
	case chosen(adapter.InputTouch, 60):
		return []world.Move{m.point(s)}
	case chosen(adapter.InputDoubleClick, 10):
		return []world.Move{{Touch: &world.Touch{At: m.point(s).Touch.At, Double: true}}}
	case chosen(adapter.InputWheel, 5):
		return []world.Move{{Touch: &world.Touch{At: m.anywhere(), Scroll: oneOf(m.rng, []float64{-600, -120, 120, 600})}}}
	}
	return nil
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
