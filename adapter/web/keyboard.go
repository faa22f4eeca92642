package web

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
)

// The protocol's modifier bits.
const (
	modAlt = 1 << iota
	modControl
	modMeta
	modShift
)

// keyboard is a US keyboard.
type keyboard struct {
	down []keys.Key
	// sent are the events of the input that is being delivered.
	sent []string
}

func (k *keyboard) modifiers() (bits int64) {
	for _, key := range k.down {
		switch strings.TrimSuffix(string(key), "Right") {
		case "Alt":
			bits |= modAlt
		case "Control":
			bits |= modControl
		case "Meta":
			bits |= modMeta
		case "Shift":
			bits |= modShift
		}
	}
	return bits
}

// pressKeys moves keys down and up. A key that is already where it should be sends nothing.
func (g *game) pressKeys(ctx context.Context, moves []adapter.Input) error {
	k := &g.keyboard
	for _, move := range moves {
		key := keys.Key(move.Name)
		if slices.Contains(k.down, key) == move.Down {
			continue
		}
		if move.Down {
			k.down = append(k.down, key)
		} else {
			k.down = slices.DeleteFunc(k.down, func(other keys.Key) bool { return other == key })
		}
		if err := g.keyEvent(ctx, describeKey(key, k.modifiers()), move.Down); err != nil {
			return err
		}
	}
	return nil
}

// typeText presses a key for each character, since games read keys more often
// than they have a text field.
func (g *game) typeText(ctx context.Context, text string) error {
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		key, character := keys.Key(unicode.ToUpper(r)), string(r)
		switch r {
		case '\n':
			key, character = "Enter", ""
		case '\t':
			key, character = "Tab", ""
		case ' ':
			key = "Space"
		}
		if err := g.stroke(ctx, key, character); err != nil {
			return err
		}
	}
	return nil
}

// stroke presses and releases a key, which gives character if there is one.
func (g *game) stroke(ctx context.Context, key keys.Key, character string) error {
	e := describeKey(key, 0)
	if character != "" {
		e.key, e.text = character, character
		if character != strings.ToLower(character) {
			e.modifiers = modShift
		}
	}
	if err := g.keyEvent(ctx, e, true); err != nil {
		return err
	}
	return g.keyEvent(ctx, e, false)
}

func (g *game) keyEvent(ctx context.Context, e keyFacts, down bool) error {
	event := input.DispatchKeyEventParams{
		Type: "keyUp", Key: e.key, Code: e.code, WindowsVirtualKeyCode: int64(e.keyCode),
		Modifiers: e.modifiers, Location: e.location, IsKeypad: new(e.location == 3),
	}
	seen := "keyup"
	if down {
		seen, event.Type = "keydown", "rawKeyDown"
		if e.text != "" && e.modifiers&^modShift == 0 {
			event.Type, event.Text, event.UnmodifiedText = "keyDown", e.text, e.text
		}
	}
	g.keyboard.sent = append(g.keyboard.sent, seen+e.code)
	return dispatch(ctx, g, input.DispatchKeyEvent, event)
}

// keyFacts are the fields of a KeyboardEvent, and the text that the key types.
type keyFacts struct {
	key, code, text     string
	keyCode             int
	location, modifiers int64
}

// Characters at the same index share a key.
const (
	unshiftedKeys = "1234567890`-=[]\\;',./"
	shiftedKeys   = "!@#$%^&*()~_+{}|:\"<>?"
)

func describeKey(key keys.Key, modifiers int64) keyFacts {
	e := keyFacts{key: string(key), code: key.Code(), modifiers: modifiers}
	e.keyCode = keyCode(e.code)
	if key.Shifted() {
		e.modifiers |= modShift
	}
	pad, onPad := strings.CutPrefix(e.code, "Numpad")
	switch {
	case utf8.RuneCountInString(e.key) == 1:
		if e.modifiers&modShift == 0 {
			e.key = strings.ToLower(e.key)
		} else if i := strings.Index(unshiftedKeys, e.key); i >= 0 {
			e.key = shiftedKeys[i : i+1]
		}
	case key == "Space":
		e.key = " "
	case onPad:
		e.key, e.location = strings.NewReplacer("Add", "+", "Subtract", "-", "Multiply", "*", "Divide", "/", "Decimal", ".").Replace(pad), 3
	case strings.HasPrefix(e.code, "Arrow"):
	case strings.HasSuffix(e.code, "Left"):
		e.location = 1
	case strings.HasSuffix(e.code, "Right"):
		e.key, e.location = strings.TrimSuffix(e.key, "Right"), 2
	}
	if e.key == "Enter" {
		e.text = "\r"
	} else if utf8.RuneCountInString(e.key) == 1 {
		e.text = e.key
	}
	return e
}

var keyCodes = map[string]int{
	"Backspace": 8, "Tab": 9, "Enter": 13, "NumpadEnter": 13, "CapsLock": 20, "Escape": 27, "Space": 32,
	"ShiftLeft": 16, "ShiftRight": 16, "ControlLeft": 17, "ControlRight": 17, "AltLeft": 18, "AltRight": 18, "MetaLeft": 91,
	"PageUp": 33, "PageDown": 34, "End": 35, "Home": 36, "Insert": 45, "Delete": 46,
	"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40,
	"NumpadMultiply": 106, "NumpadAdd": 107, "NumpadSubtract": 109, "NumpadDecimal": 110, "NumpadDivide": 111,
	"Semicolon": 186, "Equal": 187, "Comma": 188, "Minus": 189, "Period": 190, "Slash": 191, "Backquote": 192,
	"BracketLeft": 219, "Backslash": 220, "BracketRight": 221, "Quote": 222,
}

// keyCode returns the legacy KeyboardEvent.keyCode, which many games still read.
func keyCode(code string) int {
	if letter, ok := strings.CutPrefix(code, "Key"); ok {
		return int(letter[0])
	}
	family := strings.TrimRight(code, "0123456789")
	if n, err := strconv.Atoi(code[len(family):]); err == nil {
		return map[string]int{"Digit": 48, "Numpad": 96, "F": 111}[family] + n
	}
	return keyCodes[code]
}

// forgetKeysLetGo drops the keys that came up while the window had no focus. The
// game has not heard of that, and the next press of such a key must reach it.
func (g *game) forgetKeysLetGo() {
	var held adapter.Held
	g.keyboard.down = nil
	for _, press := range g.held.Presses() {
		for _, event := range held.Translate(g.caps, press) {
			if event.Kind == adapter.InputKey {
				g.keyboard.down = append(g.keyboard.down, keys.Key(event.Name))
			}
		}
	}
}
