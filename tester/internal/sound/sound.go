// Package sound counts the sounds that a run starts, and says how two runs of
// the same inputs differ in them. It never judges how anything sounds.
package sound

import (
	"fmt"
	"maps"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
)

const (
	// maxNames bounds the different sounds that are counted. A game that makes up
	// a new one for each note then has the rest counted under Others.
	maxNames = 200
	// everyFrame is how many ticks in a row a sound has to start in to count as
	// playing every frame. No deliberate effect repeats that fast for that long.
	everyFrame = 20
	// maxTold bounds the sounds that a sentence names.
	maxTold = 8
)

// Others is the name under which the sounds past the limit are counted.
const Others = "(other sounds)"

// Counter counts the sounds of one or more runs. The zero value has heard none.
type Counter struct{ byName map[string]*count }

type count struct {
	store.Heard
	// last is the tick in which it last started, and streak counts the ticks in a row up to that.
	last, streak int
}

// Add counts sounds, which come in the order in which they started.
func (c *Counter) Add(sounds []adapter.Sound) {
	for _, s := range sounds {
		n := c.countOf(s.Name)
		switch {
		case n.Times > 0 && s.Tick == n.last:
		case n.Times > 0 && s.Tick == n.last+1:
			n.streak++
		default:
			n.streak = 1
		}
		n.Times++
		n.last, n.InARow = s.Tick, max(n.InARow, n.streak)
	}
}

func (c *Counter) countOf(name string) *count {
	if c.byName == nil {
		c.byName = map[string]*count{}
	}
	if c.byName[name] == nil && len(c.byName) >= maxNames {
		name = Others
	}
	if c.byName[name] == nil {
		c.byName[name] = &count{Heard: store.Heard{Name: name}}
	}
	return c.byName[name]
}

// Heard returns the counts, by name.
func (c *Counter) Heard() []store.Heard {
	var all []store.Heard
	for _, name := range slices.Sorted(maps.Keys(c.byName)) {
		all = append(all, c.byName[name].Heard)
	}
	return all
}

// Words lists sounds for a sentence, as in `"jump.wav" 3 times and "door.wav"`.
func Words(heard []store.Heard) string {
	var words []string
	for _, h := range heard[:min(len(heard), maxTold)] {
		word := fmt.Sprintf("%q", plain.Clip(plain.Line(h.Name), 60))
		if h.Times > 1 {
			word += fmt.Sprintf(" %d times", h.Times)
		}
		words = append(words, word)
	}
	if more := len(heard) - maxTold; more > 0 {
		words = append(words, plain.Count(more, "other"))
	}
	return plain.List(words)
}

// Changes returns the sounds that have gone missing since before, and those
// that now play every frame. A sound that only plays more or less often follows
// from what happened in the game, which the pictures show.
func Changes(before, now []store.Heard) []store.SoundChange {
	find := func(all []store.Heard, name string) store.Heard {
		if i := slices.IndexFunc(all, func(h store.Heard) bool { return h.Name == name }); i >= 0 {
			return all[i]
		}
		return store.Heard{}
	}
	var changes []store.SoundChange
	// If some sounds went uncounted, a missing one may be among them.
	if find(now, Others).Times == 0 {
		for _, was := range before {
			if was.Name != Others && find(now, was.Name).Times == 0 {
				changes = append(changes, store.SoundChange{Name: was.Name, Kind: store.SoundMissing, Before: was.Times})
			}
		}
	}
	for _, is := range now {
		if was := find(before, is.Name); is.Name != Others && is.InARow >= everyFrame && is.InARow > 2*was.InARow {
			changes = append(changes, store.SoundChange{Name: is.Name, Kind: store.SoundEveryFrame, Before: was.Times, Now: is.Times})
		}
	}
	return changes
}

// Describe puts a change into a sentence.
func Describe(c store.SoundChange) string {
	name := plain.Clip(plain.Line(c.Name), 60)
	if c.Kind == store.SoundMissing {
		return fmt.Sprintf("The sound %q no longer plays. It used to start %s.", name, plain.Count(c.Before, "time"))
	}
	return fmt.Sprintf("The sound %q now starts in every frame for a while: %s in all, against %d before.", name, plain.Count(c.Now, "time"), c.Before)
}
