package dungeon

import "strconv"

// State is what the game says about itself.
type State struct {
	Player  [2]int   `json:"player"`
	HP      int      `json:"hp"`
	MaxHP   int      `json:"max_hp"`
	Gold    int      `json:"gold"`
	Keys    int      `json:"keys"`
	Potions int      `json:"potions"`
	Turn    int      `json:"turn"`
	Won     bool     `json:"won"`
	Dead    bool     `json:"dead"`
	Enemies [][2]int `json:"enemies"`
	// Items maps "x,y" to the tile there.
	Items       map[string]string `json:"items"`
	DoorsOpen   []string          `json:"doors_open"`
	LastMessage string            `json:"last_message"`
}

// State returns the game's state.
func (g *Game) State() State {
	s := State{
		Player: [2]int{g.player.X, g.player.Y},
		HP:     g.hp, MaxHP: maxHP, Gold: g.gold, Keys: g.keys, Potions: g.potions, Turn: g.turn,
		Won: g.won, Dead: g.hp == 0,
		Enemies: make([][2]int, len(g.enemies)), Items: map[string]string{}, DoorsOpen: []string{},
		LastMessage: g.message,
	}
	for i, p := range g.enemies {
		s.Enemies[i] = [2]int{p.X, p.Y}
	}
	place := func(i int) string { return strconv.Itoa(i%g.bounds.Dx()) + "," + strconv.Itoa(i/g.bounds.Dx()) }
	for i, tile := range g.tiles {
		switch tile {
		case tileKey, tilePotion, tileGold, tileShop, tileGoal:
			s.Items[place(i)] = string(rune(tile))
		case tileOpen:
			s.DoorsOpen = append(s.DoorsOpen, place(i))
		}
	}
	return s
}

// flatten gives what gamestate.Flatten gives for the state's JSON, without the JSON.
func (s State) flatten() (stats map[string]float64, labels map[string]string) {
	flag := func(set bool) float64 {
		if set {
			return 1
		}
		return 0
	}
	stats = make(map[string]float64, 10+2*len(s.Enemies))
	stats["player.0"], stats["player.1"] = float64(s.Player[0]), float64(s.Player[1])
	stats["hp"], stats["max_hp"] = float64(s.HP), float64(s.MaxHP)
	stats["gold"], stats["keys"], stats["potions"] = float64(s.Gold), float64(s.Keys), float64(s.Potions)
	stats["turn"], stats["won"], stats["dead"] = float64(s.Turn), flag(s.Won), flag(s.Dead)
	for i, p := range s.Enemies {
		stats["enemies."+strconv.Itoa(i)+".0"] = float64(p[0])
		stats["enemies."+strconv.Itoa(i)+".1"] = float64(p[1])
	}
	labels = make(map[string]string, 1+len(s.Items)+len(s.DoorsOpen))
	labels["last_message"] = s.LastMessage
	for place, tile := range s.Items {
		labels["items."+place] = tile
	}
	for i, place := range s.DoorsOpen {
		labels["doors_open."+strconv.Itoa(i)] = place
	}
	return stats, labels
}
