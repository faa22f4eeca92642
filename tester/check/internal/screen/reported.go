package screen

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/internal/match"
	"github.com/playwitness/playwitness/tester/internal/until"
)

// literal is part of each [Want] that is about a value which the game reports. Such
// a value is either there or not, so a match needs no second thoughts.
type literal struct{}

// CannotFail implements [Want].
func (literal) CannotFail(*Screen) string { return "" }

// Caveats implements [Want].
func (literal) Caveats(*Screen, func(string, ...any)) {}

// Meets reports whether the condition is true of the game now.
func (s *Screen) Meets(c until.Condition) bool {
	return c.Holds(adapter.Observation{World: s.world, Text: s.Text})
}

// Scene wants the game to be in a scene.
type Scene struct {
	literal
	Name string
}

// String implements [Want].
func (w Scene) String() string { return "the scene " + plain.Quote(w.Name) }

// Senses implements [Want].
func (Scene) Senses() adapter.Sense { return adapter.SenseScene }

// Unreadable implements [Want].
func (Scene) Unreadable() string {
	return "the game reports no scene: have it report one, or expect text"
}

// Holds implements [Want].
func (w Scene) Holds(s *Screen) bool { return s.Meets(until.Scene(match.Unquote(w.Name))) }

// Unmet implements [Want].
func (w Scene) Unmet(s *Screen, d *blame.Doubts, when string) *blame.Failure {
	if s.world.Scene == "" {
		return d.Action("%s", w.Unreadable())
	}
	return d.Expectation("%s, the scene was %s", when, plain.Quote(s.world.Scene))
}

// Stat wants one of the game's numbers to be within the bounds that are set.
type Stat struct {
	literal
	Name             string
	Min, Max, Equals *float64
}

type bound struct {
	words, operator string
	value           *float64
}

func (w Stat) bounds() []bound {
	all := []bound{{"at least ", ">=", w.Min}, {"at most ", "<=", w.Max}, {"", "=", w.Equals}}
	return list.Filter(all, func(b bound) bool { return b.value != nil })
}

// String implements [Want].
func (w Stat) String() string {
	bounds := list.Map(w.bounds(), func(b bound) string { return b.words + number(*b.value) })
	if len(bounds) == 0 {
		return "the stat " + plain.Quote(w.Name)
	}
	return fmt.Sprintf("the stat %s to be %s", plain.Quote(w.Name), plain.List(bounds))
}

// number writes a score of millions in full, where %v would use an exponent.
func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// Senses implements [Want].
func (Stat) Senses() adapter.Sense { return adapter.SenseStats }

// Unreadable implements [Want].
func (Stat) Unreadable() string {
	return "the game reports no stats: have it report them, or expect text"
}

// Holds implements [Want].
func (w Stat) Holds(s *Screen) bool {
	return !slices.ContainsFunc(w.bounds(), func(b bound) bool { return !s.Meets(until.Stat(match.Unquote(w.Name), b.operator, *b.value)) })
}

// Unmet implements [Want].
func (w Stat) Unmet(s *Screen, d *blame.Doubts, when string) *blame.Failure {
	name := match.Unquote(w.Name)
	if value, ok := s.world.Stats[name]; ok {
		return d.Expectation("%s, it was %s", when, number(value))
	}
	if label, ok := s.world.Labels[name]; ok {
		return d.Action("the game reports %s as the text %s, and only a number can be expected", plain.Quote(name), plain.Quote(label))
	}
	if len(s.world.Stats) == 0 {
		return d.Action("%s", w.Unreadable())
	}
	names := list.Map(slices.Sorted(maps.Keys(s.world.Stats)), plain.Quote)
	return d.Action("%s, the game reported no such stat, only %s", when, plain.Some(names, 20))
}

// Sound wants a sound to have started since the last input began.
type Sound struct {
	literal
	// Name is the sound's name, or whole words of it: "roar" is in "sfx/roar.ogg".
	Name string
}

// String implements [Want].
func (w Sound) String() string { return "the sound " + plain.Quote(w.Name) }

// Senses implements [Want].
func (Sound) Senses() adapter.Sense { return adapter.SenseSounds }

// Unreadable implements [Want].
func (Sound) Unreadable() string { return "this game's adapter cannot tell which sounds start" }

// Holds implements [Want].
func (w Sound) Holds(s *Screen) bool { return len(w.heard(s)) > 0 }

func (w Sound) heard(s *Screen) []string {
	return list.Filter(s.sounds, func(name string) bool { return match.Text(name, w.Name) > match.None })
}

// Caveats implements [Want]. Leaving out the folder and the file's type is no loose match.
func (w Sound) Caveats(s *Screen, note func(string, ...any)) {
	isMeant := func(name string) bool {
		file := path.Base(name)
		return match.Screen([]string{name, file, strings.TrimSuffix(file, path.Ext(file))}, w.Name) == match.Whole
	}
	if heard := w.heard(s); !slices.ContainsFunc(heard, isMeant) {
		note("%s matched part of the sound %s.", plain.Quote(w.Name), plain.Quote(heard[0]))
	}
}

// Unmet implements [Want].
func (w Sound) Unmet(s *Screen, d *blame.Doubts, when string) *blame.Failure {
	want := match.Normal(match.Unquote(w.Name))
	alike := list.Filter(s.sounds, func(name string) bool { return strings.Contains(match.Normal(name), want) })
	switch {
	case len(alike) > 0:
		return blame.Test("%s, only %s had started, which may be what is meant. Write its name in full", when, plain.Quote(alike[0]))
	case s.truncated.Has(adapter.SenseSounds):
		return d.Action("%s, it was not heard, but more sounds started than can be listed", when)
	case len(s.sounds) == 0:
		return d.Expectation("%s, no sound had started since the last input", when)
	}
	return d.Expectation("%s, the sounds since the last input were only %s", when, plain.Some(list.Map(s.sounds, plain.Quote), 10))
}
