package sweep

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/ignore"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

// rules is a game as the sweep knows it: what it offers, and its profile made
// ready for use on every step. Nobody modifies it.
type rules struct {
	Profile
	caps   adapter.Capabilities
	ignore []string

	// controls are the actions and axes, without those that only pass a turn.
	controls []control
	// walks holds the control for each of grid.Directions, where it is known.
	walks [4][]control

	ranges       []statRange
	roles        map[string]grid.Role
	asciiRoles   [utf8.RuneSelf]grid.Role
	damage, heal *regexp.Regexp
	// ends includes wins.
	wins, ends endings
}

// newRules takes a profile that is valid.
func newRules(p Profile, caps adapter.Capabilities, ignored []string) *rules {
	r := &rules{Profile: p, caps: caps, ignore: ignored, roles: map[string]grid.Role{}}
	r.controls = slices.DeleteFunc(controlsOf(caps), func(c control) bool { return r.turnBased() && slices.Contains(p.Pass, c.name) })
	for i, name := range []string{p.Moves.Up, p.Moves.Down, p.Moves.Left, p.Moves.Right} {
		r.walks[i] = r.control(name)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Stats)) {
		r.ranges = append(r.ranges, statRange{name, p.Stats[name].Min.limit(), p.Stats[name].Max.limit()})
	}
	for role, names := range [][]string{
		grid.Solid: p.Map.Solid, grid.Locked: p.Map.Locked, grid.Key: p.Map.Key, grid.Pickup: p.Map.Pickup,
		grid.Shop: p.Map.Shop, grid.Goal: p.Map.Goal, grid.Enemy: p.Map.Enemy,
	} {
		for _, name := range names {
			r.roles[name] = grid.Role(role)
			if len(name) == 1 && name[0] < utf8.RuneSelf {
				r.asciiRoles[name[0]] = grid.Role(role)
			}
		}
	}
	if p.Health.Damage != "" {
		r.damage = regexp.MustCompile(p.Health.Damage)
	}
	if p.Health.Heal != "" {
		r.heal = regexp.MustCompile(p.Health.Heal)
	}
	r.wins, r.ends = newEndings(p.Won), newEndings(slices.Concat(p.Won, p.Ended))
	return r
}

func (r *rules) turnBased() bool { return r.caps.Tick == 0 }

// pace chooses between a figure for turn-based games and one for real-time games.
func (r *rules) pace(turnBased, realTime int) int {
	if r.turnBased() {
		return turnBased
	}
	return realTime
}

func (r *rules) stepTicks() int { return r.caps.Ticks(stepTime) }

// worldSenses are what the oracles look at in every step.
const worldSenses = adapter.SenseScene | adapter.SenseEvents | adapter.SenseEntities |
	adapter.SenseMap | adapter.SenseStats | adapter.SenseText

// control returns the named control as a move holds it, or nil.
func (r *rules) control(name string) []control {
	if i := slices.IndexFunc(r.controls, func(c control) bool { return c.name == name }); i >= 0 {
		return r.controls[i : i+1 : i+1]
	}
	return nil
}

// ignored reports whether the owner has asked not to hear of a text or a stat.
func (r *rules) ignored(text string) bool { return ignore.Text(r.ignore, text) }

// ceiling returns the most that a stat may be, which is NaN if that is unknown.
func (r *rules) ceiling(stat string, stats map[string]float64) float64 {
	for _, sr := range r.ranges {
		if sr.stat == stat {
			return sr.high.value(stats)
		}
	}
	return math.NaN()
}

type statRange struct {
	stat      string
	low, high limit
}

// limit is a number or a stat. An absent one is NaN, which nothing lies beyond.
type limit struct {
	number float64
	stat   string
}

func (b Bound) limit() limit {
	if number, err := strconv.ParseFloat(string(b), 64); err == nil {
		return limit{number: number}
	}
	return limit{number: math.NaN(), stat: string(b)}
}

func (b limit) value(stats map[string]float64) float64 {
	if b.stat != "" {
		if v, ok := stats[b.stat]; ok {
			return v
		}
	}
	return b.number
}
