// Package plain keeps text from outside as plain text, on the way in and out.
package plain

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the text in r as UTF-8 without a byte order mark, and refuses
// more than limit bytes.
func Read(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(Decode(r), int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %d KiB", limit>>10)
	}
	return data, nil
}

// Decode returns r as UTF-8 without a byte order mark.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, textunicode.BOMOverride(textunicode.UTF8.NewDecoder()))
}

// Text removes what could steer a terminal or reorder a display, and keeps
// line feeds and tabs.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s)
}

// Line is [Text] on one line, so that s cannot pass for a line of ours.
func Line(s string) string {
	return Text(strings.Join(strings.Fields(s), " "))
}

// Clip cuts s to at most n characters, the last of which then shows the cut.
func Clip(s string, n int) string {
	count, cut := 0, 0
	for i := range s {
		count++
		if count == n {
			cut = i
		} else if count > n {
			return s[:cut] + "…"
		}
	}
	return s
}

// Markdown is [Line] with everything escaped that Markdown would act on.
func Markdown(s string) string {
	var b strings.Builder
	s = Line(s)
	number := len(s) - len(strings.TrimLeft(s, "0123456789"))
	for i, r := range s {
		startsBlock := i == 0 && strings.ContainsRune("+-=", r) || i == number && i > 0 && strings.ContainsRune(".)", r)
		if startsBlock || strings.ContainsRune("\\`*_[]<>#|&~$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// Count returns n with its noun, which takes an s in the plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins items as a sentence would: "a, b and c".
func List[T any](items []T) string {
	var b strings.Builder
	for i, item := range items {
		switch i {
		case 0:
		case len(items) - 1:
			b.WriteString(" and ")
		default:
			b.WriteString(", ")
		}
		fmt.Fprint(&b, item)
	}
	return b.String()
}
