// Package offer holds an input against what a run has declared.
package offer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
)

// Refusal returns the reason why a game with these capabilities and no page
// cannot take the input, or nothing if it can.
func Refusal(caps adapter.Capabilities, in adapter.Input) string { return caps.Refusal(in) }

// Keys returns a caller's bindings with each key in its own spelling.
func Keys(written map[string]keys.Key) (map[string]keys.Key, error) {
	parsed := make(map[string]keys.Key, len(written))
	for _, name := range slices.Sorted(maps.Keys(written)) {
		key, ok := keys.Parse(string(written[name]))
		if !ok {
			return nil, fmt.Errorf("%q is bound to %q, which is no key: give one character, or a name such as Space", name, written[name])
		}
		parsed[name] = key
	}
	return parsed, nil
}
