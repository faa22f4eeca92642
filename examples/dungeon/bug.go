package dungeon

import (
	"fmt"
	"slices"
	"strings"
)

// Bug is a defect that can be switched on.
type Bug string

// The bugs. They carry playtest-agent's names, so that one script serves both games.
const (
	DoorIgnoresKey Bug = "door_ignores_key"
	EastWall       Bug = "east_wall_missing"
	WastedPotion   Bug = "potion_no_consume_check"
	NegativeGold   Bug = "shop_allows_negative_gold"
	Invulnerable   Bug = "player_invulnerable"
	SoftLock       Bug = "softlock_after_turns"
	KeyOverflow    Bug = "key_overflow_crash"
	GoalDoesNotWin Bug = "goal_does_not_win"
)

// Entry describes a bug.
type Entry struct {
	Name Bug `json:"name"`
	// Kind is the kind of finding that it should give.
	Kind string `json:"kind"`
	What string `json:"what"`
}

// Bugs lists every bug.
func Bugs() []Entry {
	return []Entry{
		{DoorIgnoresKey, "free-unlock", "a door opens without taking a key"},
		{EastWall, "clip", "the map's eastern wall lets the player through"},
		{WastedPotion, "wasted-resource", "a potion is drunk at full health"},
		{NegativeGold, "unpaid-purchase", "the shop sells to a player who cannot pay"},
		{Invulnerable, "harmless-damage", "health never falls below 1"},
		{SoftLock, "soft-lock", fmt.Sprintf("input is ignored after %d turns", lockTurn)},
		{KeyOverflow, "crash", "picking up a third key crashes the game"},
		{GoalDoesNotWin, "unwinnable", "the exit does not end the game"},
	}
}

// ParseBugs returns the bugs with these names.
func ParseBugs(names []string) ([]Bug, error) {
	var known []string
	for _, e := range Bugs() {
		known = append(known, string(e.Name))
	}
	var bugs []Bug
	for _, name := range names {
		folded := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
		if !slices.Contains(known, folded) {
			return nil, fmt.Errorf("the dungeon has no bug %q: choose from %s", name, strings.Join(known, ", "))
		}
		bugs = append(bugs, Bug(folded))
	}
	return bugs, nil
}
