package turn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
)

// Control is something that can be tapped or held.
type Control struct {
	// Name is the declared name, or the key's.
	Name  string
	Press adapter.Input
	// Key is the key behind it, if there is one.
	Key keys.Key
	// Guessed is set for an action that the adapter made up.
	Guessed bool
	// Unbound is set for a declared name that cannot be delivered.
	Unbound bool
}

// maxControls is more than two hands press at once.
const maxControls = 10

// Declared returns the game's actions and the two ends of each of its axes.
func (o Offer) Declared() []Control {
	var all []Control
	for _, a := range o.Actions {
		press := adapter.Input{Kind: adapter.InputAction, Name: a.Name, Down: true}
		all = append(all, Control{Name: a.Name, Press: press, Key: a.Key, Guessed: a.Guessed, Unbound: a.Unbound})
	}
	for _, a := range o.Axes {
		end := func(sign string, value float64, key keys.Key) Control {
			press := adapter.Input{Kind: adapter.InputAxis, Name: a.Name, Value: value}
			return Control{Name: a.Name + sign, Press: press, Key: key, Unbound: a.Unbound}
		}
		all = append(all, end("+", 1, a.Plus), end("-", -1, a.Minus))
	}
	return all
}

// Identity is the same for two names of one physical control.
func (c Control) Identity() string {
	if c.Key != "" {
		return "key " + string(c.Key)
	}
	return c.Name
}

// A comma or a plus is a separator only between two names: alone, it is a key.
var (
	listItem  = regexp.MustCompile(`\s*(,|[^,]+),?`)
	chordItem = regexp.MustCompile(`\s*(\+|[^+]+)\+?`)
)

// controls resolves a list of names, and notes those that reach nothing.
func (r *reader) controls(list string) []Control {
	var found []Control
	missed := len(r.Missed)
	for _, item := range listItem.FindAllStringSubmatch(list, -1) {
		name := unquote(withoutRemark(strings.TrimSpace(item[1])))
		chord, why := r.chord(name)
		if why == "" && len(found)+len(chord) > maxControls {
			why = "too many inputs at once"
		}
		if why != "" {
			r.miss(name, why)
			continue
		}
		for _, c := range chord {
			if slices.ContainsFunc(found, c.sameAs) {
				r.miss(name, "it was named twice, and the inputs of a line go down together, so it was pressed once")
			} else {
				found = append(found, c)
			}
		}
	}
	if len(found) == 0 && len(r.Missed) == missed {
		r.miss("", "the instruction named no input, so nothing was played")
	}
	return found
}

func (c Control) sameAs(other Control) bool { return c.Identity() == other.Identity() }

// chord resolves one name, or several joined as in "Shift+Tab". A chord
// arrives whole or not at all, since part of one means something else.
func (o Offer) chord(name string) (chord []Control, why string) {
	c, why := o.Control(name)
	parts := chordItem.FindAllStringSubmatch(name, maxControls+1)
	if why == "" || len(parts) < 2 {
		return []Control{c}, why
	}
	for _, part := range parts {
		c, why = o.Control(strings.TrimSpace(part[1]))
		if why != "" {
			return nil, why
		}
		chord = append(chord, c)
	}
	return chord, ""
}

// Control resolves a name as the game declares it, and failing that as a key,
// or says why it is neither.
func (o Offer) Control(name string) (c Control, why string) {
	declared := o.Declared()
	i := slices.IndexFunc(declared, func(c Control) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(declared, func(c Control) bool { return strings.EqualFold(c.Name, name) })
	}
	key, isKey := keys.Parse(name)
	pad, isPad := adapter.ParsePad(name)
	switch {
	case i >= 0 && !declared[i].Unbound:
		return declared[i], ""
	case isPad && o.Takes(adapter.InputPad):
		return Control{Name: strings.ToLower(name), Press: pad}, ""
	case isPad:
		return c, "no gamepad is plugged in"
	case isKey && o.Keyboard:
		return Control{Name: string(key), Key: key, Press: adapter.Input{Kind: adapter.InputKey, Name: string(key), Down: true}}, ""
	case i >= 0:
		return c, "the game declares it, but no key is bound to it"
	case slices.ContainsFunc(o.Axes, func(a adapter.Axis) bool { return strings.EqualFold(a.Name, name) }):
		return c, "it is an axis, which needs + or - after its name"
	case !o.Keyboard:
		return c, "it is not one of this game's inputs, and there is no keyboard"
	}
	return c, "it is neither one of this game's inputs nor the name of a key"
}

// dropTapsOfHeld keeps a tap from letting go of what the same part holds.
func (r *reader) dropTapsOfHeld(part *Part) {
	for i := range part.Actions {
		part.Actions[i].Taps = slices.DeleteFunc(part.Actions[i].Taps, func(c Control) bool {
			held := slices.ContainsFunc(part.Holds, c.sameAs)
			if held {
				r.miss(c.Name, "it was held, so it could not also be tapped")
			}
			return held
		})
	}
	part.Actions = slices.DeleteFunc(part.Actions, func(a Action) bool { return a.Verb == Tap && len(a.Taps) == 0 })
}

// unquote removes the quotes and the full stop around a name, unless they are
// the name.
func unquote(name string) string {
	if len(name) > 1 {
		name = strings.TrimSuffix(name, ".")
	}
	for _, pair := range []string{`""`, `''`, "“”", "‘’", "[]", "<>"} {
		quotes := []rune(pair)
		inner, opened := strings.CutPrefix(name, string(quotes[0]))
		if inner, closed := strings.CutSuffix(inner, string(quotes[1])); opened && closed && inner != "" {
			return inner
		}
	}
	return name
}
