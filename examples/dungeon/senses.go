package dungeon

import (
	"maps"
	"slices"
	"strconv"
)

// senses gives a game's [State] as an adapter on the wire would, without the
// JSON. A sweep asks for it after every move, and most of it is then as it was.
// So it is kept up to date here, and each observation gets a copy.
type senses struct {
	stats map[string]float64
	// names and values are those of the stats, in the order of statsOf.
	names  []string
	values []int

	labels map[string]string
	// labelled is the game's count of edits when labels was made.
	labelled int

	rows []string
	// drawing is a buffer for the whole map.
	drawing []byte
}

func (s *senses) statsOf(g *Game) map[string]float64 {
	values := append(make([]int, 0, 32), g.player.X, g.player.Y, g.hp, maxHP, g.gold, g.keys, g.potions, g.turn, flag(g.won), flag(g.hp == 0))
	for _, p := range g.enemies {
		values = append(values, p.X, p.Y)
	}
	fresh := len(values) != len(s.names)
	if fresh {
		s.names = []string{"player.0", "player.1", "hp", "max_hp", "gold", "keys", "potions", "turn", "won", "dead"}
		for i := range g.enemies {
			s.names = append(s.names, "enemies."+strconv.Itoa(i)+".0", "enemies."+strconv.Itoa(i)+".1")
		}
		s.stats = make(map[string]float64, len(values))
	}
	for i, value := range values {
		if fresh || value != s.values[i] {
			s.stats[s.names[i]] = float64(value)
		}
	}
	s.values = append(s.values[:0], values...)
	return maps.Clone(s.stats)
}

func (s *senses) labelsOf(g *Game) map[string]string {
	if s.labels == nil || s.labelled != g.edits {
		state := g.State()
		s.labels, s.labelled = make(map[string]string, 1+len(state.Items)+len(state.DoorsOpen)), g.edits
		for place, tile := range state.Items {
			s.labels["items."+place] = tile
		}
		for i, place := range state.DoorsOpen {
			s.labels["doors_open."+strconv.Itoa(i)] = place
		}
	}
	s.labels["last_message"] = g.message
	return maps.Clone(s.labels)
}

func (s *senses) rowsOf(g *Game) []string {
	s.drawing = append(s.drawing[:0], g.tiles...)
	for _, p := range g.enemies {
		s.drawing[g.index(p)] = tileEnemy
	}
	s.drawing[g.index(g.player)] = tilePlayer
	if s.rows == nil {
		s.rows = make([]string, g.bounds.Dy())
	}
	width := g.bounds.Dx()
	for y := range s.rows {
		if row := s.drawing[y*width:][:width]; s.rows[y] != string(row) {
			s.rows[y] = string(row)
		}
	}
	return slices.Clone(s.rows)
}
