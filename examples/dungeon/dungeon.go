// Package dungeon is a small deterministic game with switchable bugs, against
// which the sweep is measured. Its state has the shape of playtest-agent's. It
// runs in process through [Adapter], and on a socket through [Serve].
package dungeon

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

const crypt = `
  #########   #########
  #K......#   #..$....#
  #..###..#####....E..#
  #.@...E.....D.......#
  #..###..#####..S....#
  #K....$.#   #.......#
  ####.####   ####D####
     #.#         #.#
######.###  ######.##
#..P.....#  #.......#
#.E....K.#  #.####E.#
##########  #..G#...#
            #########`

const (
	tileWall   = '#'
	tileVoid   = ' '
	tileFloor  = '.'
	tilePlayer = '@'
	tileLocked = 'D'
	tileOpen   = '/'
	tileKey    = 'K'
	tilePotion = 'P'
	tileGold   = '$'
	tileShop   = 'S'
	tileGoal   = 'G'
	tileEnemy  = 'E'

	maxHP       = 10
	potionHeals = 5
	potionPrice = 5
	pileOfGold  = 5
	biteDamage  = 1
	fightDamage = 3
	keySlots    = 2  // with KeyOverflow
	lockTurn    = 40 // with SoftLock
)

// ErrCrashed is the error of a move on which the game crashed.
var ErrCrashed = errors.New("the key ring overflowed")

// Config chooses a dungeon. The zero value is the bundled map with no bugs.
type Config struct {
	Bugs []Bug
	// Map draws another level, a line for each row.
	Map string
}

// Actions lists what a player can do.
func Actions() []string {
	return []string{"up", "down", "left", "right", "use_potion", "buy_potion", "wait"}
}

// Game is one run of the dungeon.
type Game struct {
	bugs    []Bug
	source  *rand.PCG
	rng     *rand.Rand
	bounds  image.Rectangle
	tiles   []byte // row by row, without the player and the enemies
	edits   int    // how often a tile has changed
	player  image.Point
	enemies []image.Point
	message string

	hp, gold, keys, potions, turn int
	won                           bool
}

// New starts a run. The seed decides where the enemies wander.
func New(c Config, seed int64) *Game {
	if c.Map == "" {
		c.Map = crypt
	}
	rows := strings.Split(strings.Trim(c.Map, "\n"), "\n")
	source := rand.NewPCG(uint64(seed), 0)
	g := &Game{bugs: c.Bugs, source: source, rng: rand.New(source), hp: maxHP, potions: 1, message: "The crypt is cold."}
	for _, row := range rows {
		g.bounds = g.bounds.Union(image.Rect(0, 0, len(row), len(rows)))
	}
	g.tiles = bytes.Repeat([]byte{tileVoid}, g.bounds.Dx()*g.bounds.Dy())
	for y, row := range rows {
		for x, tile := range []byte(row) {
			switch p := image.Pt(x, y); tile {
			case tilePlayer:
				g.player, tile = p, tileFloor
			case tileEnemy:
				g.enemies, tile = append(g.enemies, p), tileFloor
			}
			g.tiles[y*g.bounds.Dx()+x] = tile
		}
	}
	return g
}

// Do plays one turn.
func (g *Game) Do(action string) error {
	if !slices.Contains(Actions(), action) {
		return fmt.Errorf("the dungeon has no action %q: choose from %s", action, strings.Join(Actions(), ", "))
	}
	g.message = ""
	if g.over() {
		g.say("Your story has ended.")
		return nil
	}
	g.turn++
	if g.has(SoftLock) && g.turn > lockTurn {
		return nil
	}
	if err := g.act(action); err != nil {
		return err
	}
	g.moveEnemies()
	return nil
}

func (g *Game) act(action string) error {
	switch action {
	case "up":
		return g.walk(image.Pt(0, -1))
	case "down":
		return g.walk(image.Pt(0, 1))
	case "left":
		return g.walk(image.Pt(-1, 0))
	case "right":
		return g.walk(image.Pt(1, 0))
	case "use_potion":
		g.drink()
	case "buy_potion":
		g.buy()
	}
	return nil
}

func (g *Game) walk(by image.Point) error {
	to := g.player.Add(by)
	if i := slices.Index(g.enemies, to); i >= 0 {
		g.hurt("A ghoul strikes", fightDamage)
		g.enemies = slices.Delete(g.enemies, i, i+1)
		return nil
	}
	switch g.tile(to) {
	case tileWall, tileVoid:
		if leaks := g.has(EastWall) && by.X > 0 && to.X == g.bounds.Max.X-1; !leaks {
			g.say("Solid stone.")
			return nil
		}
	case tileLocked:
		opened := g.unlock(to)
		if !opened {
			return nil
		}
	}
	g.player = to
	return g.arrive()
}

func (g *Game) unlock(door image.Point) bool {
	switch {
	case g.has(DoorIgnoresKey):
	case g.keys == 0:
		g.say("It wants a key.")
		return false
	default:
		g.keys--
	}
	g.set(door, tileOpen)
	g.say("The door swings open.")
	return true
}

func (g *Game) arrive() error {
	switch g.tile(g.player) {
	case tileKey:
		if g.has(KeyOverflow) && g.keys == keySlots {
			return ErrCrashed
		}
		g.keys++
		g.take("a key")
	case tilePotion:
		g.potions++
		g.take("a potion")
	case tileGold:
		g.gold += pileOfGold
		g.take("some gold")
	case tileShop:
		g.say("A pedlar offers potions.")
	case tileGoal:
		g.won = !g.has(GoalDoesNotWin)
		g.say("Stairs lead up to daylight.")
	}
	return nil
}

func (g *Game) take(what string) {
	g.set(g.player, tileFloor)
	g.say("You find " + what + ".")
}

func (g *Game) drink() {
	switch {
	case g.potions == 0:
		g.say("Your flask is empty.")
	case g.hp == maxHP && !g.has(WastedPotion):
		g.say("You are unhurt.")
	default:
		g.potions--
		g.hp = min(maxHP, g.hp+potionHeals)
		g.say("You drink a potion.")
	}
}

func (g *Game) buy() {
	switch {
	case g.tile(g.player) != tileShop:
		g.say("Nobody here sells anything.")
	case g.gold < potionPrice && !g.has(NegativeGold):
		g.say("You cannot afford it.")
	default:
		g.gold -= potionPrice
		g.potions++
		g.say("The pedlar hands you a potion.")
	}
}

// moveEnemies lets those next to the player bite, and the others drift.
func (g *Game) moveEnemies() {
	drifts := [...]image.Point{{}, {X: 1}, {X: -1}, {Y: 1}, {Y: -1}}
	for i, at := range g.enemies {
		if g.over() {
			return
		}
		if slices.Contains(drifts[:], at.Sub(g.player)) {
			g.hurt("A ghoul hits", biteDamage)
		} else if to := at.Add(drifts[g.rng.IntN(len(drifts))]); g.tile(to) == tileFloor && !slices.Contains(g.enemies, to) {
			g.enemies[i] = to
		}
	}
}

func (g *Game) hurt(attack string, amount int) {
	floor := 0
	if g.has(Invulnerable) {
		floor = 1
	}
	g.hp = max(floor, g.hp-amount)
	g.say(attack + " you for " + strconv.Itoa(amount) + ".")
}

func (g *Game) say(sentence string) {
	if g.message != "" {
		g.message += " "
	}
	g.message += sentence
}

func (g *Game) has(b Bug) bool { return slices.Contains(g.bugs, b) }
func (g *Game) over() bool     { return g.won || g.hp == 0 }

func (g *Game) tile(p image.Point) byte {
	if !p.In(g.bounds) {
		return tileVoid
	}
	return g.tiles[g.index(p)]
}

func (g *Game) set(p image.Point, tile byte) {
	g.tiles[g.index(p)] = tile
	g.edits++
}

func (g *Game) index(p image.Point) int { return p.Y*g.bounds.Dx() + p.X }

// Render draws the map, a string for each row.
func (g *Game) Render() []string { return new(senses).rowsOf(g) }
