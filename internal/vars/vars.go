// Package vars fills in ${name} in text. $${name} stands for ${name} itself.
// A value is never searched for further names.
package vars

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
)

const name = `[A-Za-z_][A-Za-z0-9_.-]*`

var (
	reference = regexp.MustCompile(`\$?\$\{` + name + `\}`)
	wholeName = regexp.MustCompile(`^` + name + `$`)
)

// Part is a piece of a text: a variable if Name is set, and otherwise Text.
type Part struct{ Text, Name string }

// IsName reports whether s can name a variable.
func IsName(s string) bool { return wholeName.MatchString(s) }

// Split cuts s into text and variables.
func Split(s string) []Part {
	var parts []Part
	done := 0
	for _, at := range reference.FindAllStringIndex(s, -1) {
		parts = append(parts, Part{Text: s[done:at[0]]})
		if ref := s[at[0]:at[1]]; strings.HasPrefix(ref, "$$") {
			parts = append(parts, Part{Text: ref[1:]})
		} else {
			parts = append(parts, Part{Name: ref[2 : len(ref)-1]})
		}
		done = at[1]
	}
	return append(parts, Part{Text: s[done:]})
}

// Undefined is the error of a variable that has no value.
type Undefined struct{ Name string }

func (u *Undefined) Error() string { return fmt.Sprintf("${%s} is not defined", u.Name) }

// Expand returns s with its variables filled in, or an [*Undefined].
func Expand(s string, values map[string]string) (string, error) {
	var b strings.Builder
	for _, part := range Split(s) {
		value, ok := values[part.Name]
		if part.Name == "" {
			value = part.Text
		} else if !ok {
			return "", &Undefined{Name: part.Name}
		}
		b.WriteString(value)
	}
	return b.String(), nil
}

// With returns a copy of values in which name has the value.
func With(values map[string]string, name, value string) map[string]string {
	all := make(map[string]string, len(values)+1)
	maps.Copy(all, values)
	all[name] = value
	return all
}
