package sweep

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
)

// bot plays one run. A run has several lives, each from boot, and a bot
// remembers across them what it has already tried.
type bot interface {
	// begin starts a life.
	begin(after lifeEnd)
	// next chooses the move to make in the game as it is now.
	next(v *view) (move, intent)
}

// lifeEnd is how the previous life ended. The zero value also starts a run.
type lifeEnd struct {
	// once is set if it must not be played again, since it wrote to a server.
	once bool
	// frozen is set if its last moves had no effect.
	frozen bool
}

// intent says whether a bot has a move to make.
type intent int

const (
	proceed intent = iota
	startOver
	finish
)

type botSpec struct {
	name string
	// walks is set if the bot needs a map.
	walks bool
	// roams is set if it uses every control in many places, which makes its
	// moves the ones to try twins on.
	roams bool
	new   func(r *rules, rng *rand.Rand, steps int) bot
}

const idleBot = "idle"

// botSpecs lists the bots in run order. Those with a purpose come first, since
// they find the most for a step and stop when they are done.
func botSpecs() []botSpec {
	running := func(errands ...errand) func(*rules, *rand.Rand, int) bot {
		return func(r *rules, rng *rand.Rand, _ int) bot { return newNavigator(r, rng, errands) }
	}
	return []botSpec{
		{name: "reckless", walks: true, new: running(useAtOnce, pushNearLocks, fight, shop, pushLocks)},
		{name: "hoarder", walks: true, new: running(heal, hoardKeys, hoard, shop, reachGoal(tried))},
		{name: "seek", walks: true, new: running(reachGoal(tried), hoard, reachGoal(triedAgain))},
		{name: "cautious", walks: true, new: running(heal, pushWalls(borders), pushWalls(stretches), pushWalls(everyCell), reachGoal(tried))},
		{name: "wander", walks: true, roams: true, new: running(fidget, roam)},
		{name: "mash", roams: true, new: func(r *rules, rng *rand.Rand, _ int) bot { return newMasher(r, rng) }},
		{name: "explorer", new: newExplorer},
		{name: idleBot, new: func(*rules, *rand.Rand, int) bot { return idler{} }},
	}
}

// pickBots returns the named bots in run order, or all of them.
func pickBots(names []string) ([]botSpec, error) {
	specs := botSpecs()
	if len(names) == 0 {
		return specs, nil
	}
	var wanted []string
	for _, name := range names {
		folded := strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(botNames(specs), folded) {
			return nil, fmt.Errorf("there is no bot %q: choose from %s", name, strings.Join(botNames(specs), ", "))
		}
		wanted = append(wanted, folded)
	}
	return slices.DeleteFunc(specs, func(s botSpec) bool { return !slices.Contains(wanted, s.name) }), nil
}

func botNames(specs []botSpec) []string {
	names := make([]string, len(specs))
	for i, s := range specs {
		names[i] = s.name
	}
	return names
}

// walkable reports whether the game may give what a navigator needs. A title
// screen often has no map yet, so only a map that cannot be read rules it out.
func (r *rules) walkable(boot *view) bool {
	locatable := len(r.Position) == 2 || r.caps.Senses.Has(adapter.SenseEntities)
	unreadable := boot.Map != nil && len(boot.Map.Solid) == 0 && len(r.Map.Solid) == 0
	return r.caps.Senses.Has(adapter.SenseMap) && locatable && !unreadable && len(r.controls) > 0
}

// idler gives no input, for the bugs that time alone brings out.
type idler struct{}

func (idler) begin(lifeEnd)             {}
func (idler) next(*view) (move, intent) { return move{}, proceed }

// script plays fixed moves, once.
type script struct{ moves []move }

func scripted(moves []move) func(*rules, *rand.Rand, int) bot {
	return func(*rules, *rand.Rand, int) bot { return &script{moves} }
}

func (*script) begin(lifeEnd) {}

func (s *script) next(*view) (move, intent) {
	if len(s.moves) == 0 {
		return move{}, finish
	}
	return pop(&s.moves), proceed
}

func pop(queue *[]move) move {
	m := (*queue)[0]
	*queue = (*queue)[1:]
	return m
}

func oneOf[T any](rng *rand.Rand, items []T) T { return items[rng.IntN(len(items))] }
