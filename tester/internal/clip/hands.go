package clip

import (
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/keys"
)

const (
	typing = "typing"
	// maxWord is the longest name of an input that is drawn whole.
	maxWord = 16
)

// hands follows what the player does between two pictures.
type hands struct {
	held adapter.Held
	// recent are the inputs since the last picture, so that a quick tap shows too.
	recent []adapter.Input
	// typed is set once the player may have typed something.
	typed bool
}

// gestures is what is drawn of the inputs.
type gestures struct {
	// words name the inputs, such as "Right" and "click".
	words []string
	spots []spot
}

// spot is where the pointer or a finger is.
type spot struct {
	image.Point
	pressed bool
}

func (h *hands) track(inputs []adapter.Input) {
	h.held.Track(inputs...)
	h.recent = append(h.recent, inputs...)
	h.typed = h.typed || slices.ContainsFunc(inputs, func(in adapter.Input) bool { return wordFor(in, true) == typing })
}

// forget drops the inputs that are no longer held.
func (h *hands) forget() { h.recent = nil }

// gestures returns what is held and what was done since the last call. With
// nearField, the key of a character may be part of a text, and is not named.
func (h *hands) gestures(nearField bool) gestures {
	var g gestures
	for _, in := range slices.Concat(h.held.Presses(), h.recent) {
		if word := wordFor(in, nearField); word != "" && !slices.Contains(g.words, word) {
			g.words = append(g.words, word)
		}
		if isPointed(in) {
			g.spots = append(g.spots, spot{image.Pt(in.X, in.Y), in.IsPress()})
		}
	}
	h.forget()
	return g
}

// typedInto returns the boxes of those fields that may show what the player typed.
func (h *hands) typedInto(fields []adapter.Element) (boxes []image.Rectangle) {
	for _, field := range fields {
		if field.Value != "" && (h.typed || field.Type == "password") {
			boxes = append(boxes, field.Box)
		}
	}
	return boxes
}

// wordFor names an input, or returns "" for one that needs no name, such as a
// release. It never reads Input.Text, which may be a password or a URL with a token.
func wordFor(in adapter.Input, nearField bool) string {
	word := string(in.Kind)
	switch in.Kind {
	case adapter.InputText, adapter.InputFill:
		return typing
	case adapter.InputMove, adapter.InputSlide:
		return ""
	case adapter.InputWheel, adapter.InputReveal:
		return "scroll"
	case adapter.InputEnter:
		return "placed"
	case adapter.InputGoto, adapter.InputReload, adapter.InputResize:
		return word
	case adapter.InputButton:
		word = strings.TrimPrefix(in.Name+" click", adapter.ButtonLeft+" ")
	case adapter.InputAction, adapter.InputPad:
		word = in.Name
	case adapter.InputAxis:
		word = in.Name + "+"
	case adapter.InputKey:
		key, _ := keys.Parse(in.Name)
		word = strings.TrimPrefix(string(key), "Arrow")
		if nearField && utf8.RuneCountInString(string(key)) == 1 {
			word = typing
		}
	}
	if !in.IsPress() {
		return ""
	}
	if in.Value < 0 {
		word = in.Name + "-"
	}
	return plain.Clip(plain.Line(word), maxWord)
}

func isPointed(in adapter.Input) bool {
	switch in.Kind {
	case adapter.InputMove, adapter.InputButton, adapter.InputDoubleClick, adapter.InputWheel, adapter.InputTouch, adapter.InputSlide:
		return true
	}
	return false
}

// textFields returns the elements of a page that take typed text.
func textFields(page *adapter.Page) (fields []adapter.Element) {
	if page == nil {
		return nil
	}
	others := []string{"", "button", "checkbox", "color", "file", "image", "radio", "range", "reset", "select", "submit"}
	for _, e := range page.Elements {
		if !slices.Contains(others, e.Type) {
			fields = append(fields, e)
		}
	}
	return fields
}
