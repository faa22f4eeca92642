package condition

import (
	"maps"
	"net/http"
	"regexp"
	"slices"

	"github.com/playwitness/playwitness/adapter"
)

// credential matches a name that suggests a sign-in, followed by a long word, and
// any JSON Web Token. The length spares a game's own `"tokens": 5` and `"secrets": "cave"`.
var credential = regexp.MustCompile(`(?i)(token|secret|session|sessid|auth|jwt|api[_-]?key|\bsid)[\w.-]*[\\"]*[:=,][\\" ]*(Bearer )?[\w.%+/:~-]{16}` +
	`|pass(word|wd|code|phrase)[\\"]*[:=,]|eyJ[\w-]{8,}\.eyJ`)

// SignedOut returns a save without whatever may keep a player signed in, and counts
// what it left out. A repro holds the storage that it boots with, and is passed
// around. Masking the repro afterwards would make it differ from what was played.
func SignedOut(saved adapter.Storage) (_ adapter.Storage, leftOut int) {
	kept := saved
	kept.Local = maps.Clone(saved.Local)
	maps.DeleteFunc(kept.Local, func(name, value string) bool { return credential.MatchString(name + "=" + value) })
	kept.Cookies = slices.DeleteFunc(slices.Clone(saved.Cookies), func(line string) bool {
		// A cookie that no script can read is the server's, and no part of a save.
		cookie, err := http.ParseSetCookie(line)
		return err == nil && cookie.HttpOnly || credential.MatchString(line)
	})
	// Only the adapter can take the databases apart, so they stay or go together.
	if credential.Match(saved.Databases) {
		kept.Databases, leftOut = nil, 1
	}
	return kept, leftOut + len(saved.Local) - len(kept.Local) + len(saved.Cookies) - len(kept.Cookies)
}
