// Package live turns what a person does in a real window into the steps of a tape.
// The page's agent reports each event, in internal/agent/person/person.js.
package live

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
)

// event is an input, and the last frame that the game had run when it came.
type event struct {
	adapter.Input
	Frame int
}

// Log collects a person's events. The zero value works, and its methods may be called concurrently.
type Log struct {
	mu     sync.Mutex
	events []event
}

// Add takes an event as JSON. The game can send these too, so anything else is ignored.
func (l *Log) Add(report string) {
	var e event
	if json.Unmarshal([]byte(report), &e) != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.Kind == adapter.InputDoubleClick {
		l.doubleLastClick()
	} else {
		l.events = append(l.events, e)
	}
}

// doubleLastClick marks the last press and release, which the page knows to be a double click only afterwards.
func (l *Log) doubleLastClick() {
	for i, e := range slices.Backward(l.events) {
		if e.Kind == adapter.InputButton && e.Name == adapter.ButtonLeft {
			l.events[i].Kind = adapter.InputDoubleClick
			if e.Down {
				return
			}
		}
	}
}

// Clear forgets the events so far.
func (l *Log) Clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = nil
}

// Steps returns what was played between two frames of a run with these capabilities.
// Events within one frame keep their order, and a frame with none adds no step.
func (l *Log) Steps(caps adapter.Capabilities, from, to int) []adapter.Step {
	l.mu.Lock()
	defer l.mu.Unlock()
	var held adapter.Held
	steps, now := []adapter.Step{{}}, from
	for _, e := range l.events {
		in, ok := onTape(e.Input, caps, &held)
		if !ok || e.Frame >= to {
			continue
		}
		if e.Frame > now {
			steps[len(steps)-1].Ticks = e.Frame - now
			steps, now = append(steps, adapter.Step{}), e.Frame
		}
		last := &steps[len(steps)-1]
		last.Inputs = append(last.Inputs, in)
		held.Track(in)
	}
	if to <= from {
		return nil
	}
	steps[len(steps)-1].Ticks = to - now
	return steps
}

// onTape returns an event's input as a tape holds it, unless a replay could make nothing of it.
func onTape(in adapter.Input, caps adapter.Capabilities, held *adapter.Held) (_ adapter.Input, ok bool) {
	// A drag may leave the window.
	in.X, in.Y = min(max(in.X, 0), caps.Viewport.Width-1), min(max(in.Y, 0), caps.Viewport.Height-1)
	switch in.Kind {
	case adapter.InputMove:
		return in, true
	case adapter.InputWheel:
		return in, in.Value != 0 && caps.Refusal(in) == ""
	case adapter.InputKey:
		key, _ := keys.Parse(in.Name)
		in.Name = string(key)
		fallthrough
	case adapter.InputButton, adapter.InputDoubleClick:
		return in, caps.Refusal(in) == "" && held.Has(in) != in.Down
	}
	return in, false
}
