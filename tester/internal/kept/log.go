package kept

import (
	"fmt"
	"slices"
	"sync"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

const (
	// MaxAlike is how many different incidents of one class a log lists, since
	// a game can fail differently on every frame.
	MaxAlike = 40
	maxText  = 1000
)

// Log lists the different incidents of one or more runs. The zero value is
// empty, a nil log keeps nothing, and its methods may be called concurrently.
type Log struct {
	// OnEntry, if set, is told of each incident the first time that it happens.
	OnEntry func(Entry)

	mu      sync.Mutex
	entries []Entry
	ignored int
	// full are the kinds of which some were left out.
	full []adapter.IncidentKind
}

// Entry is one incident in a [Log], however often it happened.
type Entry struct {
	adapter.Incident
	// Picture is the number of the first picture after it first happened.
	// That picture may never have been taken.
	Picture int
	Count   int
}

// class is what the limit counts by. A flood of one class, such as an advert's
// errors, then never crowds out a graver one.
type class struct {
	kind                     adapter.IncidentKind
	resource                 adapter.Resource
	foreign, hinders, thrown bool
	// status is the first digit of a failed load's HTTP status, or zero if it got none.
	status int
}

func classOf(in adapter.Incident) class {
	return class{in.Kind, in.Resource, in.Foreign, in.Hinders, Thrown(in), in.Status / 100}
}

// Add notes an incident that happened before the numbered picture.
func (l *Log) Add(in adapter.Incident, picture int) {
	if l == nil {
		return
	}
	in.Text = plain.Clip(in.Text, maxText)
	entry := Entry{Incident: in, Picture: picture, Count: 1}
	isNew := l.add(entry)
	if isNew && l.OnEntry != nil {
		l.OnEntry(entry)
	}
}

func (l *Log) add(e Entry) (isNew bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, known := range l.entries {
		if known.Kind == e.Kind && known.Text == e.Text && known.Source == e.Source {
			l.entries[i].Count++
			return false
		}
	}
	if l.count(classOf(e.Incident)) < MaxAlike {
		l.entries = append(l.entries, e)
		return true
	}
	if !slices.Contains(l.full, e.Kind) {
		l.full = append(l.full, e.Kind)
	}
	return false
}

func (l *Log) count(c class) (n int) {
	for _, e := range l.entries {
		if e.Kind == c.kind && classOf(e.Incident) == c {
			n++
		}
	}
	return n
}

func (l *Log) length() int {
	if l == nil {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.entries)
}

// cameAfter notes that the entries from that index on came after the picture,
// which was numbered only later.
func (l *Log) cameAfter(from, picture int) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := from; i < len(l.entries); i++ {
		l.entries[i].Picture = max(l.entries[i].Picture, picture+1)
	}
}

func (l *Log) countIgnored() {
	if l != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.ignored++
	}
}

// Entries returns the incidents in the order in which each first happened.
func (l *Log) Entries() []Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.entries)
}

// Incidents returns those that match, such as [Thrown] or [ByTool], in order.
func (l *Log) Incidents(match func(adapter.Incident) bool) []adapter.Incident {
	var found []adapter.Incident
	for _, e := range l.Entries() {
		if match(e.Incident) {
			found = append(found, e.Incident)
		}
	}
	return found
}

// Hindrance returns the first thing that the tool did which may keep the game
// from working as it does for a player.
func (l *Log) Hindrance() (in adapter.Incident, found bool) {
	all := l.Incidents(func(in adapter.Incident) bool { return in.Hinders })
	if len(all) == 0 {
		return in, false
	}
	return all[0], true
}

// Excuse returns err, unless it is a failure of the game after a hindrance.
// That may be the tool's doing, so the result is then no [*adapter.Fault].
func (l *Log) Excuse(err error) error {
	in, hindered := l.Hindrance()
	if !hindered || !IsFault(err) {
		return err
	}
	return fmt.Errorf("%s. That may only follow from this, so it says nothing about the game: %s", err.Error(), Describe(in))
}

// Ignored counts the occurrences that were on the owner's ignore list.
func (l *Log) Ignored() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ignored
}

// Full returns the kinds of which there were too many to list. The log still
// holds [MaxAlike] that are like each one that it left out.
func (l *Log) Full() []adapter.IncidentKind {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.full)
}
