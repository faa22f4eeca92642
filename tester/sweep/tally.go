package sweep

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

// maxNames is how many scenes, events and the like one run keeps.
const maxNames = 64

// set is a set of strings, which is stored as a sorted list.
type set map[string]struct{}

func (s set) add(name string)      { s[name] = struct{}{} }
func (s set) has(name string) bool { _, ok := s[name]; return ok }
func (s set) sorted() []string     { return slices.Sorted(maps.Keys(s)) }

// note adds a name of the game's own, while there is room.
func (s set) note(name string) {
	if name != "" && len(s) < maxNames && !s.has(name) {
		s.add(quote(name))
	}
}

func (s set) MarshalJSON() ([]byte, error) { return json.Marshal(s.sorted()) }

func (s *set) UnmarshalJSON(data []byte) error {
	var names []string
	err := json.Unmarshal(data, &names)
	*s = set{}
	for _, name := range names {
		s.add(name)
	}
	return err
}

// tally is what runs have seen, besides failures. Tallies add up in any order.
type tally struct {
	// Ran holds the kinds whose oracle has run.
	Ran    set `json:"ran"`
	Scenes set `json:"scenes"`
	Events set `json:"events"`
	// Endings holds what was taken for the game's end.
	Endings set `json:"endings"`
	// Overflow holds the kinds of which claims were left out.
	Overflow set `json:"overflow"`
	// Foreign holds other people's errors and files that did not load, and
	// Undelivered the reasons for inputs that did not arrive.
	Foreign     set `json:"foreign"`
	Undelivered set `json:"undelivered"`
	// Unseen holds the stats that the profile names and the game has not given.
	// It is nil before any run.
	Unseen []string `json:"unseen"`
	// Maps holds, for each scene, a bit for each open cell and each entered one.
	Maps  map[string]*mapTally `json:"maps"`
	Wrote bool                 `json:"wrote"`

	// lastNew is the step of a run at which it last saw a new scene, event or cell.
	lastNew int
}

type mapTally struct {
	Open    []byte `json:"open"`
	Entered []byte `json:"entered"`
}

func newTally() *tally {
	return &tally{
		Ran: set{}, Scenes: set{}, Events: set{}, Endings: set{}, Overflow: set{},
		Foreign: set{}, Undelivered: set{}, Maps: map[string]*mapTally{},
	}
}

func (t *tally) add(v *view, step int) {
	known := len(t.Scenes) + len(t.Events)
	t.Scenes.note(v.Scene)
	for _, name := range v.Events {
		t.Events.note(name)
	}
	for _, in := range v.Incidents {
		if in.Foreign && in.Kind == adapter.IncidentError {
			t.Foreign.note(in.Text)
		} else if in.Foreign && in.Resource == adapter.ResourceScript {
			t.Foreign.note(in.Source)
		}
	}
	for _, u := range v.Undelivered {
		t.Undelivered.note(template(u.Reason))
	}
	t.Unseen = slices.DeleteFunc(t.Unseen, func(name string) bool { _, ok := v.Stats[name]; return ok })
	t.Endings.note(v.ending)
	if t.enter(v) || len(t.Scenes)+len(t.Events) > known {
		t.lastNew = step
	}
}

// enter reports whether the avatar is in a cell for the first time.
func (t *tally) enter(v *view) bool {
	if v.ground == nil || v.ground.At(v.cell) == grid.Solid {
		return false
	}
	m := t.Maps[v.Scene]
	if m == nil {
		if len(t.Maps) == maxNames {
			return false
		}
		m = &mapTally{}
		t.Maps[v.Scene] = m
		for _, region := range v.ground.Regions() {
			if !slices.Contains(region, v.cell) {
				continue
			}
			for _, c := range region {
				setBit(&m.Open, v.ground.Index(c))
			}
		}
	}
	i := v.ground.Index(v.cell)
	setBit(&m.Open, i)
	return setBit(&m.Entered, i)
}

// setBit reports whether the bit was clear.
func setBit(bits *[]byte, i int) bool {
	if short := i/8 + 1 - len(*bits); short > 0 {
		*bits = append(*bits, make([]byte, short)...)
	}
	wasClear := (*bits)[i/8]&(1<<(i%8)) == 0
	(*bits)[i/8] |= 1 << (i % 8)
	return wasClear
}

func unionBits(a, b []byte) []byte {
	a = append(a, make([]byte, max(0, len(b)-len(a)))...)
	for i, bits := range b {
		a[i] |= bits
	}
	return a
}

func (t *tally) merge(u *tally) {
	maps.Copy(t.Ran, u.Ran)
	maps.Copy(t.Scenes, u.Scenes)
	maps.Copy(t.Events, u.Events)
	maps.Copy(t.Endings, u.Endings)
	maps.Copy(t.Overflow, u.Overflow)
	maps.Copy(t.Foreign, u.Foreign)
	maps.Copy(t.Undelivered, u.Undelivered)
	for scene, theirs := range u.Maps {
		if t.Maps[scene] == nil {
			t.Maps[scene] = &mapTally{}
		}
		if ours := t.Maps[scene]; theirs != nil {
			ours.Open, ours.Entered = unionBits(ours.Open, theirs.Open), unionBits(ours.Entered, theirs.Entered)
		}
	}
	if t.Unseen == nil {
		t.Unseen = slices.Clone(u.Unseen)
	} else if u.Unseen != nil {
		t.Unseen = slices.DeleteFunc(t.Unseen, func(name string) bool { return !slices.Contains(u.Unseen, name) })
	}
	t.Wrote = t.Wrote || u.Wrote
}
