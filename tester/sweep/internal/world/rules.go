// Package world describes a game to the rest of the sweep, without playing it.
//
// [Rules] are what the game offers and what its profile says. They turn each
// observation into a [State], which is what bots and oracles look at. A [Move]
// is what a bot does in one step, and [Steps] turns moves into a tape's steps.
package world

import (
	"math"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

// StepTime is the length of a step in a real-time game.
const StepTime = 100 * time.Millisecond

// Senses are those that the oracles look at in every step.
const Senses = adapter.SenseScene | adapter.SenseEvents | adapter.SenseEntities |
	adapter.SenseMap | adapter.SenseStats | adapter.SenseText

// Profile is a sweep.Profile that has been checked and parsed. That type
// documents the fields.
type Profile struct {
	// Named lists every stat that the other fields mention.
	Named  []string
	Ranges []Range

	Clocks, Won, Ended, Position, Pass []string
	Speed                              float64
	// Moves names the input for each of [grid.Directions].
	Moves [4]string
	// Roles maps a tile, or an entity's name or tag, to what it is.
	Roles map[string]grid.Role

	Message, Keys string
	Health        Health
	Uses          []Use
	Purchases     []Purchase
}

// Health ties a stat to the messages about it. A pattern that was not given is nil.
type Health struct {
	Stat         string
	Damage, Heal *regexp.Regexp
	Heals        float64
}

// Use is an action that lowers the stat Spends in order to raise the stat Restores.
type Use struct{ Action, Spends, Restores string }

// Purchase is an action that raises the stat Gives and takes Price from the stat Pays.
type Purchase struct {
	Action, Gives, Pays string
	Price               float64
}

// Range is the values that a stat may take.
type Range struct {
	Stat     string
	Min, Max Limit
}

// Limit is one end of a range: the value of Stat if the game has that, and
// otherwise Number. An open end is NaN, since no value lies beyond NaN.
type Limit struct {
	Number float64
	Stat   string
}

// Value returns the limit, given the game's stats.
func (l Limit) Value(stats map[string]float64) float64 {
	if l.Stat != "" {
		if v, ok := stats[l.Stat]; ok {
			return v
		}
	}
	return l.Number
}

// Rules are all that the sweep knows about a game before it plays. They are
// shared between goroutines, so nobody modifies them.
type Rules struct {
	Profile
	Caps adapter.Capabilities
	// Ignore is the owner's list of errors and texts that are no findings.
	Ignore []string

	// Controls are the actions and axes, without those that only let a turn pass.
	Controls []Control
	// Walks holds the control for each of [grid.Directions], or nil where it is not known.
	Walks [4][]Control

	// asciiRoles is Roles for the usual tiles, without a map look-up for each cell.
	asciiRoles [utf8.RuneSelf]grid.Role
	// turns holds the step for each control of a turn-based game, so that all tapes share its inputs.
	turns map[adapter.Input]adapter.Step
	// knowsWalls is set if the profile says which tiles are solid.
	knowsWalls bool
	// wins are the words for a win, and ends those for any ending, wins included.
	wins, ends endings
}

// NewRules returns the rules of a game with that profile and those capabilities.
func NewRules(p Profile, caps adapter.Capabilities, ignore []string) *Rules {
	r := &Rules{Profile: p, Caps: caps, Ignore: ignore, wins: newEndings(p.Won), ends: newEndings(slices.Concat(p.Won, p.Ended))}
	r.Controls = slices.DeleteFunc(controlsOf(caps), func(c Control) bool { return r.TurnBased() && slices.Contains(p.Pass, c.Name) })
	if r.TurnBased() {
		r.turns = map[adapter.Input]adapter.Step{}
		for _, c := range r.Controls {
			r.turns[c.Press] = caps.Tap([]adapter.Input{c.Press}, 1)[0]
		}
	}
	for i, name := range p.Moves {
		r.Walks[i] = r.Control(name)
	}
	for name, role := range p.Roles {
		r.knowsWalls = r.knowsWalls || role == grid.Solid
		if len(name) == 1 && name[0] < utf8.RuneSelf {
			r.asciiRoles[name[0]] = role
		}
	}
	return r
}

// TurnBased reports whether the game advances by moves rather than by time.
func (r *Rules) TurnBased() bool { return r.Caps.Tick == 0 }

// Pace chooses between a figure for turn-based games and one for real-time games.
func (r *Rules) Pace(turnBased, realTime int) int {
	if r.TurnBased() {
		return turnBased
	}
	return realTime
}

// StepTicks returns the length of a step in the game's ticks.
func (r *Rules) StepTicks() int { return r.Caps.Ticks(StepTime) }

// Ceiling returns the most that a stat may be, or NaN if that is not known.
func (r *Rules) Ceiling(stat string, stats map[string]float64) float64 {
	for _, sr := range r.Ranges {
		if sr.Stat == stat {
			return sr.Max.Value(stats)
		}
	}
	return math.NaN()
}

// Walkable reports whether bots that go by the map can play the game. A title
// screen often has no map yet, so only a map that cannot be read rules that out.
func (r *Rules) Walkable(boot *State) bool {
	locatable := len(r.Position) == 2 || r.Caps.Senses.Has(adapter.SenseEntities)
	unreadable := boot.Map != nil && len(boot.Map.Solid) == 0 && !r.knowsWalls
	return r.Caps.Senses.Has(adapter.SenseMap) && locatable && !unreadable && len(r.Controls) > 0
}
