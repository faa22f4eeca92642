// Package bot holds the players of a sweep. A bot is shown a state and answers
// with a move. It never touches the game itself, and knows no game in particular.
//
// To add one, implement [Bot] and add a row to [All]. A bot that goes by the map
// is only a list of errands for a navigator. A bot takes all its random numbers
// from the generator that it is given, so that a run can be repeated.
package bot

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// Bot plays one run. It may remember what it tried from one playthrough to the next.
type Bot interface {
	// Begin is called before each playthrough.
	Begin(after Previous)
	// Next chooses the move to make in the game as it is now.
	Next(s *world.State) (world.Move, Intent)
}

// Previous says how the previous playthrough ended. It is zero before the first.
type Previous struct {
	// Once is set if its moves must not be played again, since they wrote to a server.
	Once bool
	// Frozen is set if its last moves had no effect.
	Frozen bool
}

// Intent says what a bot wants to happen next.
type Intent int

// The intents.
const (
	Proceed   Intent = iota // play the move
	StartOver               // begin another playthrough
	Finish                  // end the run
)

// Spec describes a bot.
type Spec struct {
	Name string
	// NeedsMap is set if the bot cannot play without a map and the avatar's position.
	NeedsMap bool
	// Roams is set if it uses every control in many places. The moves of such
	// bots are used to test whether each input does anything.
	Roams bool
	// New returns the bot for a run of at most so many steps.
	New func(r *world.Rules, rng *rand.Rand, steps int) Bot
}

// The names of the bots that the sweep treats specially.
const (
	Mash = "mash" // gives random input
	Idle = "idle" // gives none
)

// All lists the bots in run order. Those with a purpose come first, since they
// find the most for a step and stop when they are done.
func All() []Spec {
	running := func(errands ...errand) func(*world.Rules, *rand.Rand, int) Bot {
		return func(r *world.Rules, rng *rand.Rand, _ int) Bot { return newNavigator(r, rng, errands) }
	}
	return []Spec{
		{Name: "reckless", NeedsMap: true, New: running(useAtOnce, pushNearLocks, fight, shop, pushLocks)},
		{Name: "hoarder", NeedsMap: true, New: running(heal, hoardKeys, hoard, shop, reachGoal(tried))},
		{Name: "seek", NeedsMap: true, New: running(reachGoal(tried), hoard, reachGoal(triedAgain))},
		{Name: "cautious", NeedsMap: true, New: running(heal, pushWalls(borders), pushWalls(stretches), pushWalls(everyCell), reachGoal(tried))},
		{Name: "wander", NeedsMap: true, Roams: true, New: running(fidget, roam)},
		Masher(Mash),
		{Name: "explorer", New: newExplorer},
		{Name: Idle, New: func(*world.Rules, *rand.Rand, int) Bot { return idler{} }},
	}
}

// Pick returns the named bots in run order, or all of them if none is named.
func Pick(names []string) ([]Spec, error) {
	specs := All()
	if len(names) == 0 {
		return specs, nil
	}
	var wanted []string
	for _, name := range names {
		folded := strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(Names(specs), folded) {
			return nil, fmt.Errorf("there is no bot %q: choose from %s", name, strings.Join(Names(specs), ", "))
		}
		wanted = append(wanted, folded)
	}
	return slices.DeleteFunc(specs, func(s Spec) bool { return !slices.Contains(wanted, s.Name) }), nil
}

// Names returns the bots' names.
func Names(specs []Spec) []string {
	names := make([]string, len(specs))
	for i, s := range specs {
		names[i] = s.Name
	}
	return names
}

// idler gives no input, for the bugs that time alone brings out.
type idler struct{}

func (idler) Begin(Previous)                         {}
func (idler) Next(*world.State) (world.Move, Intent) { return world.Move{}, Proceed }

// Scripted returns a bot that plays the moves once.
func Scripted(name string, moves []world.Move) Spec {
	return Spec{Name: name, New: func(*world.Rules, *rand.Rand, int) Bot { return &script{moves} }}
}

type script struct{ moves []world.Move }

func (*script) Begin(Previous) {}

func (s *script) Next(*world.State) (world.Move, Intent) {
	if len(s.moves) == 0 {
		return world.Move{}, Finish
	}
	return pop(&s.moves), Proceed
}

func pop(queue *[]world.Move) world.Move {
	m := (*queue)[0]
	*queue = (*queue)[1:]
	return m
}

func oneOf[T any](rng *rand.Rand, items []T) T { return items[rng.IntN(len(items))] }
