package keys_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/playwitness/playwitness/keys"
)

func TestNamesOfKeys(t *testing.T) {
	for want, names := range map[keys.Key][]string{
		"R":       {"r", "R", "KeyR", "keyr", "R key", " r "},
		"S":       {"KeyS", "s"},
		"7":       {"7", "Digit7"},
		",":       {",", "Comma"},
		"-":       {"-", "minus"},
		"É":       {"é"},
		"Space":   {" ", "space", "SPACEBAR", "space bar"},
		"Enter":   {"Return", "enter key"},
		"Escape":  {"esc"},
		"PageUp":  {"page up", "page-up", "PAGE_UP", "pgup"},
		"ArrowUp": {"uparrow", "up arrow", "Arrow Up", "↑"},
		"Control": {"ctrl", "ControlLeft"},
		"F3":      {"f3"},
		"Numpad0": {"numpad 0"},
	} {
		for _, name := range names {
			got, ok := keys.Parse(name)
			assert.True(t, ok, name)
			assert.Equal(t, want, got, name)
		}
	}
}

func TestIdeasAreNotKeys(t *testing.T) {
	for _, name := range []string{"", "jump", "restart", "fire", "up", "left", "start", "pause", "select", "keys", "any key", "F0", "F13", "F03", "77", "\n", "\x00", "\xff", "--"} {
		key, ok := keys.Parse(name)
		assert.False(t, ok, "%q became %q", name, key)
	}
}

func TestCodes(t *testing.T) {
	for key, code := range map[keys.Key]string{"R": "KeyR", "7": "Digit7", "?": "Slash", "!": "Digit1", "Shift": "ShiftLeft", "Enter": "Enter", "É": ""} {
		assert.Equal(t, code, key.Code())
		assert.Equal(t, key == "?" || key == "!", key.Shifted())
	}
}

func TestAKeyParsesAsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if key, ok := keys.Parse(rapid.StringN(1, 2, -1).Draw(t, "name")); ok {
			again, _ := keys.Parse(string(key))
			assert.Equal(t, key, again)
		}
	})
}

func ExampleParse() {
	for _, name := range []string{"r", "page up", "jump"} {
		key, ok := keys.Parse(name)
		fmt.Printf("%q %v\n", key, ok)
	}
	// Output:
	// "R" true
	// "PageUp" true
	// "" false
}
