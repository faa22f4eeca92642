package web

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/runtime"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
	"github.com/playwitness/playwitness/adapter/web/internal/live"
	"github.com/playwitness/playwitness/adapter/web/internal/site"
	"github.com/playwitness/playwitness/internal/plain"
)

// Limits on what one step reports. Whatever they drop that could be the game's
// fault is reported as an overflow.
const (
	maxIncidents = 5000 // of one kind
	// maxVariants bounds those that differ only in their numbers, so that one
	// error with a counter in it leaves room for the others.
	maxVariants = 1000
	maxText     = 1000 // characters
)

// incidents collects what happens in a run, and answers its dialogs.
type incidents struct {
	site *site.Site

	mu      sync.Mutex
	answers []string // for the run's dialogs, in order
	dialogs int      // how many of those have been reported
	wants   wants

	// These cover the time since the last step.
	pending []adapter.Incident
	// times counts how often each pending incident has happened. One at zero
	// has been revoked.
	times map[adapter.Incident]int
	// groups counts the pending incidents against the limits; see groupsOf.
	groups map[adapter.Incident]int
	// thrown are the exceptions that the browser may yet revoke, by its id for them.
	thrown map[int64]adapter.Incident
}

func newIncidents(where *site.Site, answers []string) *incidents {
	return &incidents{
		site: where, answers: answers, wants: wants{keptFrom: map[adapter.Resource]bool{}},
		times: map[adapter.Incident]int{}, groups: map[adapter.Incident]int{}, thrown: map[int64]adapter.Incident{},
	}
}

func watchIncidents(t *chrome.Tab, where *site.Site, answers []string, person *live.Log) *incidents {
	c := newIncidents(where, answers)
	chrome.On(t, runtime.ExceptionThrown, func(e runtime.EventExceptionThrown) { c.exception(e.ExceptionDetails) })
	chrome.On(t, runtime.ExceptionRevoked, func(e runtime.EventExceptionRevoked) { c.revoke(e.ExceptionID) })
	chrome.On(t, runtime.ConsoleAPICalled, c.logged)
	chrome.On(t, runtime.BindingCalled, func(e runtime.EventBindingCalled) {
		t.Beat()
		switch played, isPlayed := strings.CutPrefix(e.Payload, "played:"); {
		case e.Payload == "paint" || e.Payload == "draw":
			t.Nudge(e.Payload == "draw")
		case isPlayed && person != nil:
			person.Add(played)
		case e.Payload != "":
			c.told(e.Payload)
		}
	})
	t.OnDialog(c.answerDialog)
	return c
}

// told takes a note from our script in the page. The game can call the same
// function, so anything that is not such a note is ignored.
func (c *incidents) told(payload string) {
	var note adapter.Incident
	if json.Unmarshal([]byte(payload), &note) != nil {
		return
	}
	switch note.Kind {
	case adapter.IncidentBlocked, adapter.IncidentEmulated, adapter.IncidentUncontrolled, adapter.IncidentServerWrite, adapter.IncidentOverflow:
		foreign := c.site.Foreign(note.Source)
		isTracker := foreign && tracker.MatchString(note.Source)
		c.add(adapter.Incident{Kind: note.Kind, Text: note.Text, Source: c.site.Relative(note.Source), Foreign: foreign, Hinders: note.Hinders && !isTracker})
	}
}

func (c *incidents) note(kind adapter.IncidentKind, text, source string) {
	c.add(adapter.Incident{Kind: kind, Text: text, Source: c.site.Relative(source), Foreign: c.site.Foreign(source)})
}

func (c *incidents) add(in adapter.Incident) { c.addRevocable(in, 0) }

// addRevocable adds an incident that the browser may revoke by an id, unless that is zero.
func (c *incidents) addRevocable(in adapter.Incident, id int64) {
	in.Text, in.Source = clip(in.Text), clip(in.Source)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wants.note(in)
	if _, isRepeat := c.times[in]; !isRepeat {
		kind, variants := groupsOf(in)
		if c.groups[kind] >= maxIncidents || c.groups[variants] >= maxVariants {
			c.dropped(in)
			return
		}
		c.groups[kind]++
		c.groups[variants]++
	}
	c.keep(in)
	if id != 0 && len(c.thrown) < maxIncidents {
		c.thrown[id] = in
	}
}

// keep lists an incident once, however often it happens in a step.
func (c *incidents) keep(in adapter.Incident) {
	if _, listed := c.times[in]; !listed {
		c.pending = append(c.pending, in)
	}
	c.times[in]++
}

var number = regexp.MustCompile(`\d+`)

// groupsOf returns the keys of the two limits on an incident: one shared with
// all of its kind, and one with those that differ from it only in their numbers.
func groupsOf(in adapter.Incident) (kind, variants adapter.Incident) {
	kind = adapter.Incident{Kind: in.Kind, Foreign: in.Foreign, Hinders: in.Hinders}
	variants = kind
	variants.Text = number.ReplaceAllString(in.Text+" at "+in.Source, "0")
	return kind, variants
}

// dropped reports an overflow, unless what was dropped could not have been a finding.
func (c *incidents) dropped(in adapter.Incident) {
	name := map[adapter.IncidentKind]string{
		adapter.IncidentError: "uncaught errors", adapter.IncidentConsole: "logged errors",
		adapter.IncidentFailedLoad: "failed loads", adapter.IncidentDialog: "dialogs",
	}[in.Kind]
	if name != "" && !in.Foreign {
		c.keep(adapter.Incident{Kind: adapter.IncidentOverflow, Text: "the game had more " + name + " than can be listed, so some are missing"})
	}
}

// revoke forgets a rejected promise that the game has handled after all.
func (c *incidents) revoke(id int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if in, ok := c.thrown[id]; ok {
		delete(c.thrown, id)
		c.times[in]--
	}
}

func (c *incidents) isRevoked(in adapter.Incident) bool {
	times, counted := c.times[in]
	return counted && times == 0
}

// take returns the incidents since the last call.
func (c *incidents) take() []adapter.Incident {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken := slices.DeleteFunc(c.pending, c.isRevoked)
	c.pending = nil
	clear(c.times)
	clear(c.groups)
	clear(c.thrown)
	if len(taken) == 0 {
		return nil
	}
	return taken
}

func clip(s string) string { return plain.Clip(s, maxText) }

// find returns the first incident since the last step that matches.
func (c *incidents) find(match func(adapter.Incident) bool) (adapter.Incident, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, in := range c.pending {
		if match(in) && !c.isRevoked(in) {
			return in, true
		}
	}
	return adapter.Incident{}, false
}

// mention reports whether an error since the last step has some words in it.
func (c *incidents) mention(words string) bool {
	_, found := c.find(func(in adapter.Incident) bool {
		return (in.Kind == adapter.IncidentError || in.Kind == adapter.IncidentConsole) && strings.Contains(in.Text, words)
	})
	return found
}
