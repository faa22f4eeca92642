package doc

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
)

// Markdown renders the document as GitHub's flavour of Markdown.
func (d Document) Markdown(opts Options) string {
	w := &markdownWriter{Options: opts, level: 2}
	if d.Title != "" {
		w.paragraph("# " + w.escape(d.Title))
	}
	for _, b := range d.Lead {
		b.writeMarkdown(w)
	}
	for _, s := range d.Sections {
		s.writeMarkdown(w)
	}
	if len(d.Closing) > 0 && w.Len() > 0 {
		w.paragraph("---")
	}
	for _, sentence := range d.Closing {
		w.paragraph(w.escape(sentence))
	}
	return w.String()
}

type markdownWriter struct {
	strings.Builder
	Options
	// level is that of the next heading.
	level int
	// inList is set if the last thing written was an entry of a list.
	inList bool
}

// paragraph writes Markdown after an empty line.
func (w *markdownWriter) paragraph(markdown string) {
	if w.Len() > 0 {
		w.WriteString("\n")
	}
	w.WriteString(markdown + "\n")
	w.inList = false
}

// entry adds Markdown to the current list, or starts a list with it.
func (w *markdownWriter) entry(markdown string) {
	if w.Len() > 0 && !w.inList {
		w.WriteString("\n")
	}
	w.WriteString("- " + markdown + "\n")
	w.inList = true
}

// linkStart matches the beginning of what GitHub links even when it is escaped:
// a mention, an address or the number of an issue.
var linkStart = regexp.MustCompile(`(?i)@|#|:/|\bwww|\bgh-`)

// emoji matches a name between colons, which GitHub turns into a picture.
var emoji = regexp.MustCompile(`:([a-z+-][\w\\+-]*:)`)

func (w *markdownWriter) escape(text string) string {
	text = plain.Markdown(text)
	if w.Comment {
		// A word joiner cannot be seen, and breaks the pattern.
		text = linkStart.ReplaceAllString(text, "${0}\u2060")
		text = emoji.ReplaceAllString(text, ":\u2060$1")
	}
	return text
}

// address returns where a link to the picture leads, which is never another site.
func (w *markdownWriter) address(p Picture) string {
	return (&url.URL{Path: w.name(p)}).String()
}

func (s Section) writeMarkdown(w *markdownWriter) {
	w.paragraph(strings.Repeat("#", w.level) + " " + w.escape(heading(s)))
	w.level++
	for _, b := range s.Blocks {
		b.writeMarkdown(w)
	}
	w.level--
}

func (l Line) writeMarkdown(w *markdownWriter) {
	words, indent := l.markdownWords(w), ""
	if l.inList() {
		w.entry(words)
		indent = "  "
	} else if words != "" {
		w.paragraph(words)
	}
	for _, detail := range l.Details {
		fmt.Fprintf(w, "%s- %s\n", indent, w.escape(detail))
	}
	if l.Figure.Path != "" {
		w.paragraph(fmt.Sprintf("%s![%s](<%s>)", indent, w.escape(l.Figure.Caption), w.address(l.Figure)))
	}
}

func (l Line) markdownWords(w *markdownWriter) string {
	var words []string
	add := func(format, text string) {
		if text != "" {
			words = append(words, fmt.Sprintf(format, text))
		}
	}
	add("[ ] `%s`", strings.ReplaceAll(plain.Line(l.Item), "`", ""))
	add("**%s**", w.escape(l.Status))
	add("**%s:**", w.escape(l.Label))
	add("%s", w.escape(l.Text))
	add("*%s*", w.escape(l.Caveat))

	var links []string
	link := func(p Picture) { links = append(links, fmt.Sprintf("[%s](%s)", w.escape(p.Name), w.address(p))) }
	for _, p := range l.Pictures {
		link(p)
	}
	if l.Pair != nil {
		link(l.Pair.Before)
		link(l.Pair.After)
	}
	add("(%s)", strings.Join(links, ", "))
	return strings.Join(words, " ")
}

func (t Table) writeMarkdown(w *markdownWriter) {
	var lines []string
	for i, row := range t.cells(w.escape) {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
		if i == 0 {
			lines = append(lines, "|"+strings.Repeat("---|", len(row)))
		}
	}
	w.paragraph(strings.Join(lines, "\n"))
}

var backticks = regexp.MustCompile("`+")

func (c Code) writeMarkdown(w *markdownWriter) {
	if c.Label != "" {
		w.paragraph(w.escape(c.Label) + ":")
	}
	// The fence is longer than any run of backticks inside, so none can close it.
	code, fence := strings.Join(c.lines(), "\n"), "```"
	for _, run := range backticks.FindAllString(code, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	w.paragraph(fence + "\n" + code + "\n" + fence)
}
