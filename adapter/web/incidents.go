package web

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/mxschmitt/playwright-go"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

const (
	maxIncidents = 50 // of one kind in one step
	maxText      = 1000
)

// incidents collects what happens in a run, and answers its dialogs.
type incidents struct {
	site *site

	mu      sync.Mutex
	pending []pendingIncident
	answers []string
	dialogs int
	wants   wants
}

type pendingIncident struct {
	adapter.Incident
	exceptionID int
}

func watchIncidents(t *tab, answers []string) *incidents {
	c := &incidents{site: t.pool.site, answers: answers, wants: wants{keptFrom: map[adapter.Resource]bool{}}}
	on(t, "Runtime.exceptionThrown", func(e struct{ ExceptionDetails exception }) { c.thrown(e.ExceptionDetails) })
	on(t, "Runtime.exceptionRevoked", func(e struct{ ExceptionID int }) { c.revoke(e.ExceptionID) })
	on(t, "Runtime.consoleAPICalled", c.logged)
	on(t, "Runtime.bindingCalled", func(e struct{ Payload string }) {
		t.beat()
		if e.Payload == "paint" || e.Payload == "draw" {
			t.nudge(e.Payload == "draw")
		}
		var note adapter.Incident
		adapters := []adapter.IncidentKind{adapter.IncidentBlocked, adapter.IncidentEmulated, adapter.IncidentUncontrolled, adapter.IncidentServerWrite}
		if json.Unmarshal([]byte(e.Payload), &note) == nil && slices.Contains(adapters, note.Kind) {
			c.note(note.Kind, note.Text, note.Source)
		}
	})
	on(t, dialogEvent, func(dialog playwright.Dialog) { c.answerDialog(t, dialog) })
	return c
}

func (c *incidents) note(kind adapter.IncidentKind, text, source string) {
	c.add(adapter.Incident{Kind: kind, Text: text, Source: c.site.relative(source), Foreign: c.site.foreign(source)})
}

func (c *incidents) add(in adapter.Incident) { c.keep(pendingIncident{Incident: in}) }

// keep drops what has already happened in this step, and what is over the limit.
func (c *incidents) keep(in pendingIncident) {
	in.Text, in.Source = clip(in.Text), clip(in.Source)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wants.note(in.Incident)
	alike := 0
	for _, old := range c.pending {
		if old.Incident == in.Incident {
			return
		}
		if old.Kind == in.Kind && old.Foreign == in.Foreign {
			alike++
		}
	}
	if alike < maxIncidents {
		c.pending = append(c.pending, in)
	}
}

// revoke forgets a rejection that the game has handled after all.
func (c *incidents) revoke(exceptionID int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = slices.DeleteFunc(c.pending, func(in pendingIncident) bool { return in.exceptionID == exceptionID })
}

func (c *incidents) take() []adapter.Incident {
	c.mu.Lock()
	defer c.mu.Unlock()
	var taken []adapter.Incident
	for _, in := range c.pending {
		taken = append(taken, in.Incident)
	}
	c.pending = nil
	return taken
}

func clip(s string) string { return plain.Clip(s, maxText) }

// find returns the first incident since the last step that matches.
func (c *incidents) find(match func(adapter.Incident) bool) (adapter.Incident, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, in := range c.pending {
		if match(in.Incident) {
			return in.Incident, true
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
