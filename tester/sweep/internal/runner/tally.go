package runner

import (
	"encoding/json"
	"maps"
	"math/bits"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// MaxNames is how many scenes, events and the like one run keeps, and a report lists.
const MaxNames = 64

// Set is a set of strings. It is stored as a sorted list.
type Set map[string]struct{}

// Add puts a name in the set.
func (s Set) Add(name string) { s[name] = struct{}{} }

// Has reports whether the name is in the set.
func (s Set) Has(name string) bool { _, ok := s[name]; return ok }

// Sorted returns the names in order.
func (s Set) Sorted() []string { return slices.Sorted(maps.Keys(s)) }

// note adds words of the game's own, while there is room.
func (s Set) note(name string) {
	if name != "" && len(s) < MaxNames && !s.Has(name) {
		s.Add(world.Quote(name))
	}
}

// MarshalJSON implements [json.Marshaler].
func (s Set) MarshalJSON() ([]byte, error) { return json.Marshal(s.Sorted()) }

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Set) UnmarshalJSON(data []byte) error {
	var names []string
	err := json.Unmarshal(data, &names)
	*s = Set{}
	for _, name := range names {
		s.Add(name)
	}
	return err
}

// Tally is what runs have seen, besides failures. Tallies add up to the same in
// any order, and are stored in a shard's report.
type Tally struct {
	// Able holds the kinds whose oracle had what it needs, and Exercised those
	// whose situation came up too.
	Able      Set `json:"ran"`
	Exercised Set `json:"exercised"`

	Scenes Set `json:"scenes"`
	Events Set `json:"events"`
	// Endings holds what was taken for the game's end.
	Endings Set `json:"endings"`
	// Winnable is set if the profile says how a win shows, and Won if there was one.
	Winnable bool `json:"winnable,omitempty"`
	Won      bool `json:"won,omitempty"`
	// Maps holds the cells of each scene.
	Maps map[string]*Cells `json:"maps"`
	// Unseen holds the stats that the profile names and the game has not given.
	// It is nil before any run.
	Unseen []string `json:"unseen"`

	// Overflow holds the kinds of which failures were left out. Dropped holds, as
	// [ClassName] writes them, the classes of those that might have been findings.
	Overflow Set `json:"overflow"`
	Dropped  Set `json:"dropped"`
	// Flooded is set if more went wrong than the adapter could list, and TextCut
	// if there was more text on screen than it could report.
	Flooded bool `json:"flooded,omitempty"`
	TextCut bool `json:"textCut,omitempty"`

	// Foreign holds other people's errors, and their scripts that did not load.
	Foreign Set `json:"foreign"`
	// Undelivered holds the reasons for inputs that did not arrive.
	Undelivered Set `json:"undelivered"`
	// Hindrances holds what the adapter did that may keep the game from working as
	// it does for a player, and StandIns whatever else it blocked, stood in for or
	// left on real time.
	Hindrances Set `json:"hindrances"`
	StandIns   Set `json:"standIns"`
	// Wrote is set if a run wrote to a server.
	Wrote bool `json:"wrote"`
}

// Cells has a bit for each cell of a map that the avatar can reach, and one for each that it entered.
type Cells struct {
	Open    []byte `json:"open"`
	Entered []byte `json:"entered"`
}

// NewTally returns an empty tally.
func NewTally() *Tally {
	t := &Tally{Maps: map[string]*Cells{}}
	for _, s := range t.sets() {
		*s = Set{}
	}
	return t
}

func (t *Tally) sets() []*Set {
	return []*Set{
		&t.Able, &t.Exercised, &t.Scenes, &t.Events, &t.Endings, &t.Overflow, &t.Dropped,
		&t.Foreign, &t.Undelivered, &t.Hindrances, &t.StandIns,
	}
}

// Reach notes how far an oracle got.
func (t *Tally) Reach(kind oracle.Kind, reach oracle.Reach) {
	if reach >= oracle.Able {
		t.Able.Add(string(kind))
	}
	if reach == oracle.Exercised {
		t.Exercised.Add(string(kind))
	}
}

// Drop notes that a suspect was left out for want of room, before it was replayed.
func (t *Tally) Drop(c oracle.Class) {
	t.Overflow.Add(string(c.Kind))
	if !c.Unsure {
		t.Dropped.Add(ClassName(c))
	}
}

// ClassName names a class to a person, as in "critical crash".
func ClassName(c oracle.Class) string { return string(c.Severity) + " " + string(c.Kind) }

// AddIncident notes an incident that is not the game's failure, but belongs in the report.
func (t *Tally) AddIncident(in adapter.Incident, ignore []string) {
	switch {
	case in.Kind == adapter.IncidentOverflow:
		t.Flooded = true
	case in.Foreign && in.Kind == adapter.IncidentError:
		t.Foreign.note(in.Text)
	case in.Foreign && in.Resource == adapter.ResourceScript:
		t.Foreign.note(in.Source)
	}
	switch {
	case kept.Ignored(ignore, in):
	case in.Hinders:
		t.Hindrances.note(kept.Describe(in))
	case kept.ByTool(in):
		t.StandIns.note(kept.Describe(in))
	}
}

// add notes a state, and reports whether it has a new scene, event or cell.
func (t *Tally) add(s *world.State) (isNew bool) {
	known := len(t.Scenes) + len(t.Events)
	t.Scenes.note(s.Scene)
	for _, name := range s.Events {
		t.Events.note(name)
	}
	for _, u := range s.Undelivered {
		t.Undelivered.note(world.Template(u.Reason))
	}
	t.Unseen = slices.DeleteFunc(t.Unseen, func(name string) bool { _, ok := s.Stats[name]; return ok })
	t.Endings.note(s.Ending)
	t.Won, t.TextCut = t.Won || s.Won, t.TextCut || s.Truncated.Has(adapter.SenseText)
	newCell := t.enter(s)
	return newCell || len(t.Scenes)+len(t.Events) > known
}

// enter notes the avatar's cell, and reports whether it is there for the first time.
func (t *Tally) enter(s *world.State) bool {
	if s.Ground == nil || s.Ground.At(s.Cell) == grid.Solid {
		return false
	}
	cells := t.Maps[s.Scene]
	if cells == nil {
		if len(t.Maps) == MaxNames {
			return false
		}
		cells = &Cells{}
		t.Maps[s.Scene] = cells
		for _, region := range s.Ground.Regions() {
			if !slices.Contains(region, s.Cell) {
				continue
			}
			for _, c := range region {
				setBit(&cells.Open, s.Ground.Index(c))
			}
		}
	}
	i := s.Ground.Index(s.Cell)
	setBit(&cells.Open, i)
	return setBit(&cells.Entered, i)
}

// setBit sets a bit, and reports whether it was clear.
func setBit(set *[]byte, i int) bool {
	if short := i/8 + 1 - len(*set); short > 0 {
		*set = append(*set, make([]byte, short)...)
	}
	wasClear := (*set)[i/8]&(1<<(i%8)) == 0
	(*set)[i/8] |= 1 << (i % 8)
	return wasClear
}

func unionBits(a, b []byte) []byte {
	a = append(a, make([]byte, max(0, len(b)-len(a)))...)
	for i := range b {
		a[i] |= b[i]
	}
	return a
}

// CountCells returns how many cells were entered, and how many are open, on all the maps.
func (t *Tally) CountCells() (entered, open int) {
	count := func(set []byte) (n int) {
		for _, b := range set {
			n += bits.OnesCount8(b)
		}
		return n
	}
	for _, cells := range t.Maps {
		entered, open = entered+count(cells.Entered), open+count(cells.Open)
	}
	return entered, open
}

// Merge adds another tally to this one.
func (t *Tally) Merge(u *Tally) {
	theirs := u.sets()
	for i, s := range t.sets() {
		maps.Copy(*s, *theirs[i])
	}
	for scene, cells := range u.Maps {
		if t.Maps[scene] == nil {
			t.Maps[scene] = &Cells{}
		}
		if ours := t.Maps[scene]; cells != nil {
			ours.Open, ours.Entered = unionBits(ours.Open, cells.Open), unionBits(ours.Entered, cells.Entered)
		}
	}
	if t.Unseen == nil {
		t.Unseen = slices.Clone(u.Unseen)
	} else if u.Unseen != nil {
		t.Unseen = slices.DeleteFunc(t.Unseen, func(name string) bool { return !slices.Contains(u.Unseen, name) })
	}
	t.Winnable, t.Won, t.Wrote = t.Winnable || u.Winnable, t.Won || u.Won, t.Wrote || u.Wrote
	t.Flooded, t.TextCut = t.Flooded || u.Flooded, t.TextCut || u.TextCut
}
