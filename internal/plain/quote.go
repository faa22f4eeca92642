package plain

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Quote shows text from a game or a model as a short quotation.
func Quote(s string) string { return strconv.Quote(Clip(Line(s), 120)) }

// Some is [List] for the first n items. It counts the rest.
func Some(items []string, n int) string {
	if len(items) > n {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:n], ", "), len(items)-n)
	}
	return List(items)
}

var plainWord = regexp.MustCompile(`^[\w./:][\w./:-]*$`)

// ShellWord quotes text, which may be a game's, so that a shell takes it as one word.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(Line(text), "'", `'\''`) + "'"
}
