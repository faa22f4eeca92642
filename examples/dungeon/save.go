package dungeon

import (
	"encoding/binary"
	"errors"
	"image"
)

// counters returns the game's numbers, in the order in which they are saved.
func (g *Game) counters() [7]*int {
	return [...]*int{&g.player.X, &g.player.Y, &g.hp, &g.gold, &g.keys, &g.potions, &g.turn}
}

// save returns all that has changed since [New]: the numbers, the enemies, the
// state of the random numbers, the tiles and, last, the message.
func (g *Game) save() ([]byte, error) {
	data := make([]byte, 0, 64+len(g.tiles)+len(g.message))
	put := func(numbers ...int) {
		for _, n := range numbers {
			data = binary.AppendVarint(data, int64(n))
		}
	}
	for _, n := range g.counters() {
		put(*n)
	}
	put(flag(g.won), len(g.enemies))
	for _, p := range g.enemies {
		put(p.X, p.Y)
	}
	data, err := g.source.AppendBinary(data)
	return append(append(data, g.tiles...), g.message...), err
}

// restore takes a new game to where one with the same [Config] was saved.
func (g *Game) restore(data []byte) error {
	const sourceSize = 20 // of a marshalled rand.PCG
	ok := true
	next := func() int {
		n, size := binary.Varint(data)
		ok, data = ok && size > 0, data[max(size, 0):]
		return int(n)
	}
	for _, n := range g.counters() {
		*n = next()
	}
	g.won, g.enemies = next() == 1, nil
	for left := next(); ok && left > 0; left-- {
		p := image.Pt(next(), next())
		ok, g.enemies = ok && p.In(g.bounds), append(g.enemies, p)
	}
	if !ok || !g.player.In(g.bounds) || len(data) < sourceSize+len(g.tiles) {
		return errors.New("the saved state is not one of this dungeon")
	}
	source, data := data[:sourceSize], data[sourceSize:]
	g.message = string(data[copy(g.tiles, data):])
	return g.source.UnmarshalBinary(source)
}
