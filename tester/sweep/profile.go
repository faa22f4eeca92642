package sweep

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// Profile holds what is particular to a game, so that no bot or oracle has to.
// Every field is optional. A check whose fields are missing is skipped, and
// the report says so. Stats are named as in [adapter.World].
//
// It is laid over a built-in profile. A nil list is taken from that one, and
// an empty list switches it off.
type Profile struct {
	// Base names the built-in profile: "playtest-agent", "generic" or "none".
	// Empty means the first of them that fits the game.
	Base string `json:"base,omitempty" yaml:"base"`

	// Stats gives the range in which each stat must stay.
	Stats map[string]Range `json:"stats,omitempty" yaml:"stats"`
	// Clocks are the stats that change by themselves, such as a turn counter.
	Clocks []string `json:"clocks,omitzero" yaml:"clocks"`
	// Won and Ended are the words by which the game says that it is won, or
	// otherwise over: a stat of that name is 1, or the scene's name ends in it.
	Won   []string `json:"won,omitzero" yaml:"won"`
	Ended []string `json:"ended,omitzero" yaml:"ended"`

	// Position names the two stats that hold the avatar's x and y. Without
	// it, the avatar is the entity named or tagged "player".
	Position []string `json:"position,omitzero" yaml:"position"`
	// Speed is the furthest that the avatar may go in one step, in world units.
	Speed float64 `json:"speed,omitempty" yaml:"speed"`
	// Moves names the inputs that walk. Bots work out the ones left out.
	Moves Moves `json:"moves,omitzero" yaml:"moves"`
	// Pass lists the actions that are meant to do nothing but let a turn pass.
	Pass []string `json:"pass,omitzero" yaml:"pass"`
	// Map says what the tiles and entities are.
	Map Legend `json:"map,omitzero" yaml:"map"`

	// Message names the label that tells what happened in the last step, and
	// nothing older. The game's events count as messages too.
	Message string `json:"message,omitempty" yaml:"message"`
	// Health says how damage is announced.
	Health Health `json:"health,omitzero" yaml:"health"`
	// Keys names the stat that opening a lock spends.
	Keys string `json:"keys,omitempty" yaml:"keys"`
	// Uses are the actions that consume something.
	Uses []Use `json:"uses,omitzero" yaml:"uses"`
	// Purchases are the actions that buy something.
	Purchases []Purchase `json:"purchases,omitzero" yaml:"purchases"`
}

// Range bounds a stat.
type Range struct {
	Min Bound `json:"min,omitempty" yaml:"min"`
	Max Bound `json:"max,omitempty" yaml:"max"`
}

// Bound is a number, the name of another stat, or empty for no bound.
type Bound string

// UnmarshalJSON reads a number or a string.
func (b *Bound) UnmarshalJSON(data []byte) error {
	if _, err := strconv.ParseFloat(string(data), 64); err == nil {
		*b = Bound(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(b))
}

// Moves names an action, or an axis as "name+" or "name-", for each direction.
type Moves struct {
	Up    string `json:"up,omitempty" yaml:"up"`
	Down  string `json:"down,omitempty" yaml:"down"`
	Left  string `json:"left,omitempty" yaml:"left"`
	Right string `json:"right,omitempty" yaml:"right"`
}

// Legend lists, for each role, the characters of a tile map and the names and
// tags of entities that play it. Any other tile is floor.
type Legend struct {
	Solid  []string `json:"solid,omitzero" yaml:"solid"`
	Locked []string `json:"locked,omitzero" yaml:"locked"`
	Key    []string `json:"key,omitzero" yaml:"key"`
	Pickup []string `json:"pickup,omitzero" yaml:"pickup"`
	Shop   []string `json:"shop,omitzero" yaml:"shop"`
	Goal   []string `json:"goal,omitzero" yaml:"goal"`
	Enemy  []string `json:"enemy,omitzero" yaml:"enemy"`
}

// Health ties a stat to the messages about it.
type Health struct {
	Stat string `json:"stat,omitempty" yaml:"stat"`
	// Damage is a regular expression that matches each hit in a message. Its
	// first group, if it has one, is the amount.
	Damage string `json:"damage,omitempty" yaml:"damage"`
	// Heal matches each healing, and Heals is the most that one restores.
	// Zero means any amount.
	Heal  string  `json:"heal,omitempty" yaml:"heal"`
	Heals float64 `json:"heals,omitempty" yaml:"heals"`
}

// Use is an action that lowers the stat Spends in order to raise the stat Restores.
type Use struct {
	Action   string `json:"action" yaml:"action"`
	Spends   string `json:"spends" yaml:"spends"`
	Restores string `json:"restores" yaml:"restores"`
}

// Purchase is an action that raises the stat Gives and takes Price from the stat Pays.
type Purchase struct {
	Action string  `json:"action" yaml:"action"`
	Gives  string  `json:"gives" yaml:"gives"`
	Pays   string  `json:"pays" yaml:"pays"`
	Price  float64 `json:"price" yaml:"price"`
}

// Validate reports the first thing wrong with the profile.
func (p Profile) Validate() error {
	if p.Base != "" && !slices.Contains(bases(), p.Base) {
		return fmt.Errorf("profile: there is no base %q: choose from %s", p.Base, strings.Join(bases(), ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Stats)) {
		if r := p.Stats[name]; r.Min.limit().Number > r.Max.limit().Number {
			return fmt.Errorf("profile: stats.%s has its min above its max", name)
		}
	}
	if n := len(p.Position); n != 0 && n != 2 {
		return fmt.Errorf("profile: position takes two stats, x and y, and has %d", n)
	}
	if p.Speed < 0 || p.Health.Heals < 0 {
		return fmt.Errorf("profile: speed and health.heals cannot be negative")
	}
	for _, pattern := range []string{p.Health.Damage, p.Health.Heal} {
		if _, err := regexp.Compile(pattern); err != nil {
			return fmt.Errorf("profile: health: %w", err)
		}
	}
	for i, u := range p.Uses {
		if u.Action == "" || u.Spends == "" || u.Restores == "" {
			return fmt.Errorf("profile: use %d needs an action, spends and restores", i+1)
		}
	}
	for i, b := range p.Purchases {
		if b.Action == "" || b.Gives == "" || b.Pays == "" || b.Price <= 0 {
			return fmt.Errorf("profile: purchase %d needs an action, gives, pays and a price above 0", i+1)
		}
	}
	return nil
}

// limit parses the bound.
func (b Bound) limit() world.Limit {
	if number, err := strconv.ParseFloat(string(b), 64); err == nil {
		return world.Limit{Number: number}
	}
	return world.Limit{Number: math.NaN(), Stat: string(b)}
}

// parsed returns a valid profile in the form that bots and oracles use.
func (p Profile) parsed() world.Profile {
	pattern := func(expr string) *regexp.Regexp {
		if expr == "" {
			return nil
		}
		return regexp.MustCompile(expr)
	}
	w := world.Profile{
		Named: p.statNames(), Clocks: p.Clocks, Won: p.Won, Ended: p.Ended, Position: p.Position, Pass: p.Pass, Speed: p.Speed,
		Moves: [4]string{p.Moves.Up, p.Moves.Down, p.Moves.Left, p.Moves.Right}, Roles: p.Map.roles(), Message: p.Message, Keys: p.Keys,
		Health: world.Health{Stat: p.Health.Stat, Damage: pattern(p.Health.Damage), Heal: pattern(p.Health.Heal), Heals: p.Health.Heals},
	}
	for _, name := range slices.Sorted(maps.Keys(p.Stats)) {
		w.Ranges = append(w.Ranges, world.Range{Stat: name, Min: p.Stats[name].Min.limit(), Max: p.Stats[name].Max.limit()})
	}
	for _, u := range p.Uses {
		w.Uses = append(w.Uses, world.Use(u))
	}
	for _, b := range p.Purchases {
		w.Purchases = append(w.Purchases, world.Purchase(b))
	}
	return w
}

func (l Legend) roles() map[string]grid.Role {
	roles := map[string]grid.Role{}
	for role, names := range [][]string{
		grid.Solid: l.Solid, grid.Locked: l.Locked, grid.Key: l.Key, grid.Pickup: l.Pickup,
		grid.Shop: l.Shop, grid.Goal: l.Goal, grid.Enemy: l.Enemy,
	} {
		for _, name := range names {
			roles[name] = grid.Role(role)
		}
	}
	return roles
}

// statNames returns every stat that the profile relies on.
func (p Profile) statNames() []string {
	names := slices.Concat(p.Clocks, p.Position, []string{p.Health.Stat, p.Keys})
	for name, r := range p.Stats {
		names = append(names, name, r.Min.limit().Stat, r.Max.limit().Stat)
	}
	for _, u := range p.Uses {
		names = append(names, u.Spends, u.Restores)
	}
	for _, b := range p.Purchases {
		names = append(names, b.Gives, b.Pays)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// over returns p with what it leaves out taken from base.
func (p Profile) over(base Profile) Profile {
	stats := map[string]Range{}
	maps.Copy(stats, base.Stats)
	maps.Copy(stats, p.Stats)
	return Profile{
		Stats:    stats,
		Clocks:   orElse(p.Clocks, base.Clocks),
		Won:      orElse(p.Won, base.Won),
		Ended:    orElse(p.Ended, base.Ended),
		Position: orElse(p.Position, base.Position),
		Speed:    cmp.Or(p.Speed, base.Speed),
		Moves:    cmp.Or(p.Moves, base.Moves),
		Pass:     orElse(p.Pass, base.Pass),
		Map: Legend{
			Solid:  orElse(p.Map.Solid, base.Map.Solid),
			Locked: orElse(p.Map.Locked, base.Map.Locked),
			Key:    orElse(p.Map.Key, base.Map.Key),
			Pickup: orElse(p.Map.Pickup, base.Map.Pickup),
			Shop:   orElse(p.Map.Shop, base.Map.Shop),
			Goal:   orElse(p.Map.Goal, base.Map.Goal),
			Enemy:  orElse(p.Map.Enemy, base.Map.Enemy),
		},
		Message: cmp.Or(p.Message, base.Message),
		Health: Health{
			Stat:   cmp.Or(p.Health.Stat, base.Health.Stat),
			Damage: cmp.Or(p.Health.Damage, base.Health.Damage),
			Heal:   cmp.Or(p.Health.Heal, base.Health.Heal),
			Heals:  cmp.Or(p.Health.Heals, base.Health.Heals),
		},
		Keys:      cmp.Or(p.Keys, base.Keys),
		Uses:      orElse(p.Uses, base.Uses),
		Purchases: orElse(p.Purchases, base.Purchases),
	}
}

// orElse lets an empty list, unlike a missing one, switch a default off.
func orElse[T any](list, fallback []T) []T {
	if list == nil {
		return fallback
	}
	return list
}

//go:embed profiles/*.json
var builtinProfiles embed.FS

// bases names the built-in profiles, the most particular first.
func bases() []string { return []string{"playtest-agent", "generic", "none"} }

// completeProfile lays the owner's profile over its base, or else the first
// built-in one whose every stat the game has at boot. It also returns that one's name.
func completeProfile(own Profile, boot adapter.World) (Profile, string, error) {
	lacks := func(name string) bool { _, ok := boot.Stats[name]; return !ok }
	for _, name := range bases() {
		var base Profile
		data, err := builtinProfiles.ReadFile("profiles/" + name + ".json")
		if err == nil {
			err = json.Unmarshal(data, &base)
		}
		if err != nil {
			return Profile{}, "", fmt.Errorf("built-in profile %s: %w", name, err)
		}
		if name == own.Base || own.Base == "" && !slices.ContainsFunc(base.statNames(), lacks) {
			return own.over(base), name, nil
		}
	}
	return own, "", nil
}
