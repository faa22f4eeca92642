package adapter

import (
	"cmp"
	"slices"

	"github.com/playwitness/playwitness/keys"
)

// Held keeps track of the inputs that are down, and of the window's size. The
// zero value holds none.
type Held struct {
	presses []Input
	resized Size // zero until an InputResize
}

// Track takes note of inputs, in order: a press is added, and a release takes
// its press away. A button or a finger that is down follows its moves, so that it
// is released where it is. A reload lets go of all that the player's hands hold.
func (h *Held) Track(inputs ...Input) {
	for _, in := range inputs {
		h.presses = slices.DeleteFunc(h.presses, in.sameControl)
		if in.IsPress() {
			h.presses = append(h.presses, in)
		}
		switch in.Kind {
		case InputMove, InputWheel:
			h.move(in, Input.isButton)
		case InputSlide:
			h.move(in, in.finger().sameControl)
		case InputResize:
			h.resized = Size{Width: in.X, Height: in.Y}
		case InputReload:
			h.presses = slices.DeleteFunc(h.presses, func(press Input) bool { return kinds[press.Kind].needsFocus })
		}
	}
}

func (h *Held) move(to Input, follows func(Input) bool) {
	for i := range h.presses {
		if press := &h.presses[i]; follows(*press) {
			press.X, press.Y = to.X, to.Y
		}
	}
}

// Viewport returns the window's size now, in a run that has these capabilities.
func (h *Held) Viewport(caps Capabilities) Size { return cmp.Or(h.resized, caps.Viewport) }

// Focused reports whether neither an [InputBlur] nor an [InputHide] is down.
func (h *Held) Focused() bool {
	return !h.Has(Input{Kind: InputBlur}) && !h.Has(Input{Kind: InputHide})
}

// Refusal is [Capabilities.Refusal] after the inputs so far. It knows the window's
// size, whether it has focus, and which fingers are down.
func (h *Held) Refusal(caps Capabilities, in Input) string {
	if slices.Contains(Release(h.presses), in) {
		return "" // even at a point that a resize has since cut off
	}
	caps.Viewport = h.Viewport(caps)
	switch reason := caps.Refusal(in); {
	case reason != "":
		return reason
	case kinds[in.Kind].needsFocus && !in.isRelease() && !h.Focused():
		return "the game's window has no focus"
	case in.Kind == InputTouch && in.Down && h.Has(in):
		return "the finger is already down"
	case in.Kind == InputSlide && !h.Has(in.finger()):
		return "the finger is not down"
	}
	return ""
}

// Has reports whether the key, button or other control that in names is down.
func (h *Held) Has(in Input) bool { return slices.ContainsFunc(h.presses, in.sameControl) }

// Presses returns the inputs that are down, the oldest first. [Release] undoes them.
func (h *Held) Presses() []Input { return slices.Clone(h.presses) }

// Translate tracks an input that is not refused, and returns what an adapter should
// deliver for it.
//
// A key, or an action or an axis that works through keys, becomes an [InputKey]
// for each key that goes up or down as a result. There may be none, because a
// key is down for as long as any input holds it, and because no key reaches a
// window without focus. There is also none for a finger or a window that is
// already as the input asks. Any other input is returned as it is.
func (h *Held) Translate(caps Capabilities, in Input) []Input {
	if own, throughKeys := in.key(caps); throughKeys {
		events := h.keyEvents(caps, in, own)
		if !h.Focused() {
			return nil
		}
		return events
	}
	unchanged := h.Has(in) == in.IsPress()
	h.Track(in)
	if unchanged && (in.Kind == InputTouch || in.Kind == InputBlur || in.Kind == InputHide) {
		return nil
	}
	return []Input{in}
}

// keyEvents tracks an input that works through the key own, and returns the keys that go up or down.
func (h *Held) keyEvents(caps Capabilities, in Input, own keys.Key) []Input {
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

func (in Input) isRelease() bool { return kinds[in.Kind].release != nil && !in.IsPress() }

func (in Input) isButton() bool { return in.Kind == InputButton || in.Kind == InputDoubleClick }

// finger returns an input that names the finger that a slide moves.
func (in Input) finger() Input { return Input{Kind: InputTouch, Name: in.Name} }

// sameControl reports whether two inputs name the same key, button or other control.
func (in Input) sameControl(other Input) bool {
	if in.Kind != other.Kind && (!in.isButton() || !other.isButton()) {
		return false
	}
	if in.Kind == InputKey && in.Name != other.Name { // a key has several spellings
		key, ok := keys.Parse(in.Name)
		otherKey, _ := keys.Parse(other.Name)
		return ok && key == otherKey
	}
	return in.Name == other.Name
}
