// Package offer reads the keys that a caller binds to a game's actions.
package offer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/playwitness/playwitness/keys"
)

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
