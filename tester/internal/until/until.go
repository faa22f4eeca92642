// Package until reads a condition that a person typed, such as "Level 2",
// "scene:boss" or "stat:coins>=10", and tells whether it holds in a game.
package until

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/match"
)

// Condition is something about a game that is either true or false at each
// moment. The zero value never holds.
type Condition struct {
	sense adapter.Sense
	// name is the text, the scene or the stat.
	name string
	// A stat is compared with value by operator.
	operator string
	value    float64
}

var (
	// The prefix is in lower case, or has no space after it: "Scene: 2" is text on a screen.
	prefixed   = regexp.MustCompile(`(?s)^(?:(scene|stat):\s*(.*)|(?i:(scene|stat)):(\S.*))$`)
	comparison = regexp.MustCompile(`^([^<>=!]+?)\s*(>=|<=|==|!=|=|>|<)\s*(-?\d+(?:\.\d+)?)$`)
)

// Text returns the condition that some text is on the screen.
func Text(text string) Condition { return Condition{sense: adapter.SenseText, name: text} }

// Scene returns the condition that the game is in a scene.
func Scene(name string) Condition { return Condition{sense: adapter.SenseScene, name: name} }

// Stat returns the condition that a stat compares with value as the operator says,
// which is one that [Parse] takes.
func Stat(name, operator string, value float64) Condition {
	return Condition{sense: adapter.SenseStats, name: name, operator: operator, value: value}
}

// Parse reads text on the screen, "scene:NAME" or "stat:NAME>=N". A stat also
// takes >, <, <=, = and !=.
func Parse(typed string) (Condition, error) {
	typed = strings.TrimSpace(typed)
	m := prefixed.FindStringSubmatch(typed)
	if m == nil {
		if match.Normal(match.Unquote(typed)) == "" {
			return Condition{}, errors.New("it is empty: give text on the screen, scene:NAME or stat:NAME>=N")
		}
		return Text(typed), nil
	}
	kind, rest := strings.ToLower(m[1]+m[3]), m[2]+m[4]
	if kind == "scene" {
		if rest == "" {
			return Condition{}, errors.New("it names no scene: write it as scene:boss")
		}
		return Scene(rest), nil
	}
	parts := comparison.FindStringSubmatch(rest)
	if parts == nil {
		return Condition{}, errors.New(`it compares no stat with a number: write it as "stat:coins>=10", in quotes, since a shell takes > for itself`)
	}
	value, err := strconv.ParseFloat(parts[3], 64)
	return Stat(parts[1], parts[2], value), err
}

// Senses returns what a step has to look at for [Condition.Holds].
func (c Condition) Senses() adapter.Sense { return c.sense }

// Holds reports whether the condition is true in the observation.
func (c Condition) Holds(obs adapter.Observation) bool {
	switch c.sense {
	case adapter.SenseText:
		return match.Screen(obs.Text, c.name) > match.None
	case adapter.SenseScene:
		return strings.EqualFold(obs.Scene, c.name)
	case adapter.SenseStats:
		stat, ok := obs.Stats[c.name]
		return ok && c.compare(stat)
	}
	return false
}

func (c Condition) compare(stat float64) bool {
	switch c.operator {
	case ">=":
		return stat >= c.value
	case ">":
		return stat > c.value
	case "<=":
		return stat <= c.value
	case "<":
		return stat < c.value
	case "!=":
		return stat < c.value || stat > c.value // NaN is a fault, and meets no condition
	}
	return stat == c.value
}

// Readable reports whether the observation has what the condition is about. If
// none of a run's has, the condition could never have held, whatever was played.
func (c Condition) Readable(obs adapter.Observation) bool {
	_, hasStat := obs.Stats[c.name]
	switch c.sense {
	case adapter.SenseText:
		return len(obs.Text) > 0
	case adapter.SenseScene:
		return obs.Scene != ""
	}
	return hasStat
}

// Unreadable says what a game lacks if no observation was [Condition.Readable].
func (c Condition) Unreadable() string {
	switch c.sense {
	case adapter.SenseText:
		return "the game showed no text that can be read, as with a bitmap font"
	case adapter.SenseScene:
		return "the game reports no scene"
	}
	return fmt.Sprintf("the game reports no stat named %q", c.name)
}
