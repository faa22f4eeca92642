// Package secret keeps passwords and the values of variables out of what a
// checklist's run saves.
package secret

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/vars"
	"github.com/playwitness/playwitness/tester/check/internal/list"
)

const (
	passwordMask = "[password]"
	// minSecret is the shortest secret that is masked inside other text. Masking a
	// shorter one would garble the report.
	minSecret = 4
)

// secretName matches the name of a variable that holds a secret.
var secretName = regexp.MustCompile(`(?i)pass(?:word|wd|code|phrase)|(?:^|[_.-])(?:pass|pwd?|pin|otp|auth)$|secret|token|credential|[_.-]key$|apikey`)

// Set holds the secrets of one run.
type Set struct {
	// masks maps each secret to what is shown in its place.
	masks map[string]string
	// written maps each text that was made from a variable to the text as the
	// checklist has it. Any variable may be a secret, so a tape gets the latter.
	written map[string]string
}

// NewSet returns the secrets among the values of variables, going by their names.
func NewSet(values map[string]string) *Set {
	s := &Set{masks: map[string]string{}, written: map[string]string{}}
	for name, value := range values {
		if secretName.MatchString(name) {
			s.masks[value] = "${" + name + "}"
		}
	}
	return s
}

// AddWritten remembers how the checklist wrote a text, if it holds a variable.
func (s *Set) AddWritten(text string, values map[string]string) {
	// We make up ${unique} and ${port} ourselves, so they are no secret.
	given := func(p vars.Part) bool { return p.Name != "" && p.Name != "unique" && p.Name != "port" }
	filled, err := vars.Expand(text, values)
	if err == nil && slices.ContainsFunc(vars.Split(text), given) {
		s.written[filled] = text
	}
}

// AddFromSetup adds a text that the setup typed. How it was written is not known
// here, so a tape gets none of it.
func (s *Set) AddFromSetup(text string) { s.written[text] = "[setup]" }

// AddPassword adds a text that went into a password field.
func (s *Set) AddPassword(password string) { s.masks[password] = passwordMask }

// Mask hides each secret in text, also where a URL or JSON has escaped it.
func (s *Set) Mask(text string) string {
	// The longest goes first, in case it holds another.
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	var pairs []string
	for _, secret := range slices.SortedFunc(maps.Keys(s.masks), longestFirst) {
		if len(secret) < minSecret {
			break
		}
		mask, quoted := s.masks[secret], strconv.Quote(secret)
		pairs = append(pairs, mask, mask) // so that masking twice changes nothing
		for _, spelling := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret), quoted[1 : len(quoted)-1]} {
			pairs = append(pairs, spelling, mask)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// MaskTape returns a copy of the tape that is safe to save.
func (s *Set) MaskTape(tape adapter.Tape) adapter.Tape {
	files := make(map[string]string, len(tape.Files))
	for name, digest := range tape.Files {
		files[s.Mask(name)] = digest
	}
	tape.Game, tape.Files, tape.Open.Storage = s.Mask(tape.Game), files, s.maskStorage(tape.Open.Storage)
	tape.Steps = list.Map(tape.Steps, func(step adapter.Step) adapter.Step {
		step.Inputs = list.Map(step.Inputs, func(in adapter.Input) adapter.Input {
			in.Text = s.maskValue(in.Text)
			return in
		})
		return step
	})
	return tape
}

// maskValue returns what a tape gets for a text that was typed or stored.
func (s *Set) maskValue(text string) string {
	if text == "" {
		return ""
	}
	return cmp.Or(s.masks[text], s.Mask(cmp.Or(s.written[text], text)))
}

// maskStorage also hides what a server may have left to keep a player signed in.
func (s *Set) maskStorage(stored adapter.Storage) adapter.Storage {
	stored.Local = maps.Clone(stored.Local)
	for name, value := range stored.Local {
		stored.Local[name] = s.maskValue(value)
		if secretName.MatchString(name) {
			stored.Local[name] = "[secret]"
		}
	}
	stored.Cookies = list.Map(stored.Cookies, func(cookie string) string {
		name, _, _ := strings.Cut(cookie, "=")
		return name + "=[secret]"
	})
	// Only the adapter can read a database, so one that holds a secret is left out whole.
	if databases := string(stored.Databases); s.Mask(databases) != databases {
		stored.Databases = nil
	}
	return stored
}
