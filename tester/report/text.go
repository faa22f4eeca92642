package report

import (
	"fmt"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
)

// Text returns the report for a terminal.
func (r *Report) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%s\n", r.title(), strings.Repeat("=", len(r.title())))
	for _, s := range r.sections() {
		fmt.Fprintf(&b, "\n%s\n", s.title)
		for _, l := range s.lines {
			l.write(&b, "  ")
		}
	}
	fmt.Fprintf(&b, "\n%s\n", cannotKnow)
	return b.String()
}

func (l line) write(b *strings.Builder, indent string) {
	text := l.text
	if l.row {
		indent += "- "
	}
	if l.label != "" {
		text = l.label + ": " + text
	}
	if l.item != "" {
		text = "[" + l.item + "] " + text
	}
	if l.pair != nil && l.pair.After != "" {
		text += " (" + l.pair.After + ")"
	}
	fmt.Fprintf(b, "%s%s\n", indent, plain.Line(text))
	if l.caveat != "" {
		fmt.Fprintf(b, "%*s%s\n", len(indent), "", plain.Line(l.caveat))
	}
}

// Markdown returns the report as Markdown. Its links to pictures are relative
// to the session's folder.
func (r *Report) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n", r.title())
	for _, s := range r.sections() {
		fmt.Fprintf(&b, "\n## %s\n", s.title)
		for i, l := range s.lines {
			if !l.row || i == 0 || !s.lines[i-1].row {
				b.WriteString("\n")
			}
			b.WriteString(l.markdown() + "\n")
		}
	}
	fmt.Fprintf(&b, "\n---\n\n%s\n", cannotKnow)
	return b.String()
}

func (l line) markdown() string {
	var b strings.Builder
	if l.row {
		b.WriteString("- ")
	}
	if l.item != "" {
		fmt.Fprintf(&b, "[ ] `%s` ", l.item)
	}
	if l.label != "" {
		fmt.Fprintf(&b, "**%s:** ", plain.Markdown(l.label))
	}
	b.WriteString(plain.Markdown(l.text))
	if l.caveat != "" {
		fmt.Fprintf(&b, " *%s*", plain.Markdown(l.caveat))
	}
	var links []string
	for _, n := range l.pictures {
		links = append(links, fmt.Sprintf("[%d](%s)", n, store.FrameFile(n)))
	}
	if l.pair != nil && l.pair.After != "" {
		links = append(links, fmt.Sprintf("[before](%s), [after](%s)", plain.Markdown(l.pair.Before), plain.Markdown(l.pair.After)))
	}
	if len(links) > 0 {
		fmt.Fprintf(&b, " (%s)", strings.Join(links, ", "))
	}
	return b.String()
}
