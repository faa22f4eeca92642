package adapter

import (
	"slices"

	"github.com/playwitness/playwitness/keys"
)

// Held keeps track of the inputs that are down. The zero value holds none.
type Held struct{ presses []Input }

// Track takes note of inputs, in order: a press is added, and a release takes
// its press away. A button that is down moves with the pointer, so that it is
// released where the pointer is. Other inputs change nothing.
func (h *Held) Track(inputs ...Input) {
	for _, in := range inputs {
		h.presses = slices.DeleteFunc(h.presses, in.sameControl)
		if in.IsPress() {
			h.presses = append(h.presses, in)
		}
		if in.Kind == InputMove {
			h.moveButtons(in.X, in.Y)
		}
	}
}

func (h *Held) moveButtons(x, y int) {
	for i := range h.presses {
		if press := &h.presses[i]; press.Kind == InputButton {
			press.X, press.Y = x, y
		}
	}
}

// Has reports whether the key, action, axis or button that in names is down.
func (h *Held) Has(in Input) bool { return slices.ContainsFunc(h.presses, in.sameControl) }

// Presses returns the inputs that are down, the oldest first. [Release] undoes them.
func (h *Held) Presses() []Input { return slices.Clone(h.presses) }

// Translate tracks an input that caps accepts, and returns what an adapter should
// deliver for it.
//
// A key, or an action or an axis that works through keys, becomes an [InputKey]
// for each key that goes up or down as a result. There may be none, because a
// key is down for as long as any input holds it. Any other input is returned as it is.
func (h *Held) Translate(caps Capabilities, in Input) []Input {
	own, throughKeys := in.key(caps)
	if !throughKeys {
		h.Track(in)
		return []Input{in}
	}
	before := h.keys(caps)
	h.Track(in)
	after := h.keys(caps)

	if in.Kind == InputKey && !in.Down && !slices.Contains(after, own) {
		// A key that nothing holds may always be let up, even if it never went down.
		return []Input{{Kind: InputKey, Name: string(own)}}
	}
	var events []Input
	for _, key := range before {
		if !slices.Contains(after, key) {
			events = append(events, Input{Kind: InputKey, Name: string(key)})
		}
	}
	for _, key := range after {
		if !slices.Contains(before, key) {
			events = append(events, Input{Kind: InputKey, Name: string(key), Down: true})
		}
	}
	return events
}

// keys returns the keys that are down. A key appears once for each input that holds it.
func (h *Held) keys(caps Capabilities) []keys.Key {
	var down []keys.Key
	for _, press := range h.presses {
		if key, ok := press.key(caps); ok && key != "" {
			down = append(down, key)
		}
	}
	return down
}

func (in Input) key(caps Capabilities) (keys.Key, bool) {
	if key := kinds[in.Kind].key; key != nil {
		return key(caps, in)
	}
	return "", false
}

// sameControl reports whether two inputs name the same key, action, axis or button.
func (in Input) sameControl(other Input) bool {
	if in.Kind != other.Kind {
		return false
	}
	if in.Kind == InputKey && in.Name != other.Name { // a key has several spellings
		key, ok := keys.Parse(in.Name)
		otherKey, _ := keys.Parse(other.Name)
		return ok && key == otherKey
	}
	return in.Name == other.Name
}
