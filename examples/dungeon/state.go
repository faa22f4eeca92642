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

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}
