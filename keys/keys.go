// Package keys turns the name of a key into that physical key.
//
// A name is a key when it is one printable character, or a key's written name
// in any common spelling: "esc", "page up", "uparrow", "KeyW". A word for an
// idea, such as "jump" or "restart", is never a key, because which key jumps
// is the game's business.
package keys

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Key is a physical key, spelled canonically: an upper-cased character such as
// "R" or ",", or a written name such as "Enter" or "ArrowUp". Get one from
// [Parse]. The zero Key is no key.
type Key string

// Parse returns the key with the given name, and whether there is such a key.
func Parse(name string) (Key, bool) {
	if name == " " {
		return "Space", true
	}
	name = strings.TrimSpace(name)
	if r, size := utf8.DecodeRuneInString(name); size == len(name) {
		return character(r)
	}
	if strings.EqualFold(name, "keys") && name != "KeyS" {
		return "", false // the plural, not the code of S
	}
	if bare, ok := strings.CutSuffix(strings.ToLower(name), " key"); ok {
		return Parse(bare)
	}
	return written(fold(name))
}

// Code returns the key's KeyboardEvent.code on a US keyboard, such as "KeyR".
// It is empty for a character that such a keyboard lacks.
func (k Key) Code() string {
	switch k {
	case "Shift", "Control", "Alt", "Meta":
		return string(k) + "Left"
	}
	if utf8.RuneCountInString(string(k)) != 1 {
		return string(k)
	}
	c := k[0]
	if i := strings.IndexByte(shifted, c); i >= 0 {
		c = unshifted[i]
	}
	switch {
	case 'A' <= c && c <= 'Z':
		return "Key" + string(c)
	case '0' <= c && c <= '9':
		return "Digit" + string(c)
	}
	if i := strings.IndexByte(punctuation, c); i >= 0 {
		return strings.Fields(punctuationCodes)[i]
	}
	return ""
}

// Shifted reports whether a US keyboard needs Shift for the key's character,
// as it does for "?". Letters never do: "R" is the key, not the capital.
func (k Key) Shifted() bool {
	return len(k) == 1 && strings.Contains(shifted, string(k))
}

// Characters at the same index share a key on a US keyboard.
const (
	punctuation      = "`-=[]\\;',./"
	punctuationCodes = "Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash"
	unshifted        = punctuation + "1234567890"
	shifted          = "~_+{}|:\"<>?" + "!@#$%^&*()"
)

func character(r rune) (Key, bool) {
	switch r {
	case '←':
		return "ArrowLeft", true
	case '→':
		return "ArrowRight", true
	case '↑':
		return "ArrowUp", true
	case '↓':
		return "ArrowDown", true
	}
	if r == utf8.RuneError || !unicode.IsPrint(r) {
		return "", false
	}
	return Key(unicode.ToUpper(r)), true
}

// fold removes letter case and word separators, so that spellings compare equal.
func fold(name string) string {
	return strings.NewReplacer(" ", "", "_", "", "-", "").Replace(strings.ToLower(name))
}

func isAlphanumeric(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' }

// spellings lists each written name, then its other spellings, folded.
const spellings = `Enter return
Space spacebar
Escape esc
Tab
Backspace
Delete del
Insert ins
Home
End
PageUp pgup
PageDown pgdn pgdown
ArrowUp uparrow
ArrowDown downarrow
ArrowLeft leftarrow
ArrowRight rightarrow
Shift shiftleft leftshift lshift
ShiftRight rightshift rshift
Control ctrl controlleft leftcontrol leftctrl lctrl
ControlRight rightcontrol rightctrl rctrl
Alt option altleft leftalt lalt
AltRight rightalt ralt
Meta metaleft cmd
CapsLock
NumpadEnter
NumpadAdd
NumpadSubtract
NumpadMultiply
NumpadDivide
NumpadDecimal`

func written(folded string) (Key, bool) {
	for line := range strings.Lines(spellings) {
		names := strings.Fields(line)
		for _, name := range names {
			if strings.EqualFold(name, folded) {
				return Key(names[0]), true
			}
		}
	}
	for i, code := range strings.Fields(punctuationCodes) {
		if strings.EqualFold(code, folded) {
			return Key(punctuation[i : i+1]), true
		}
	}
	return numbered(folded)
}

// numbered reads the families of names that end in a letter or a number.
func numbered(folded string) (Key, bool) {
	if c, ok := strings.CutPrefix(folded, "key"); ok && len(c) == 1 && isAlphanumeric(c[0]) {
		return character(rune(c[0]))
	}
	prefix := strings.TrimRight(folded, "0123456789")
	digits := folded[len(prefix):]
	n, err := strconv.Atoi(digits)
	switch {
	case err != nil || digits != strconv.Itoa(n):
		return "", false
	case prefix == "f" && 1 <= n && n <= 12:
		return Key("F" + digits), true
	case prefix == "digit" && n <= 9:
		return Key(digits), true
	case prefix == "numpad" && n <= 9:
		return Key("Numpad" + digits), true
	}
	return "", false
}
