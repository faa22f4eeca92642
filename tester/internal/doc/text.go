package doc

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/playwitness/playwitness/internal/plain"
)

const (
	// statusWidth lines up the text that follows the usual statuses.
	statusWidth = 8
	// maxUnderline keeps the rule under a long title on one line of a terminal.
	maxUnderline = 80
)

// Text renders the document for a terminal.
func (d Document) Text() string {
	w := &textWriter{}
	if title := plain.Line(d.Title); title != "" {
		w.line(title)
		w.line(strings.Repeat("=", min(utf8.RuneCountInString(title), maxUnderline)))
	}
	for _, b := range d.Lead {
		b.writeText(w)
	}
	for _, s := range d.Sections {
		s.writeText(w)
	}
	if len(d.Closing) > 0 {
		w.gap()
	}
	for _, sentence := range d.Closing {
		w.line(plain.Line(sentence))
	}
	return w.String()
}

type textWriter struct {
	strings.Builder
	indent string
}

// line writes text that has already been cleaned.
func (w *textWriter) line(text string) {
	w.WriteString(strings.TrimRight(w.indent+text, " ") + "\n")
}

// gap leaves an empty line, except at the top.
func (w *textWriter) gap() {
	if w.Len() > 0 {
		w.WriteString("\n")
	}
}

func (s Section) writeText(w *textWriter) {
	w.gap()
	w.line(plain.Line(s.Title))
	outer := w.indent
	w.indent += "  "
	for _, b := range s.Blocks {
		b.writeText(w)
	}
	w.indent = outer
}

func (l Line) writeText(w *textWriter) {
	bullet := ""
	if l.Status != "" {
		bullet = fmt.Sprintf("%-*s ", statusWidth, plain.Line(l.Status))
	} else if l.Row {
		bullet = "- "
	}
	// Only the first line has the bullet. The others are indented to match.
	for _, text := range l.textLines() {
		if text = plain.Line(text); text != "" {
			w.line(bullet + text)
			bullet = strings.Repeat(" ", utf8.RuneCountInString(bullet))
		}
	}
}

func (l Line) textLines() []string {
	text := l.Text
	if l.Label != "" {
		text = l.Label + ": " + text
	}
	if l.Item != "" {
		text = "[" + l.Item + "] " + text
	}
	if l.Pair != nil && !slices.Contains(l.Details, l.Pair.After.Path) {
		text += " (" + l.Pair.After.Path + ")"
	}
	lines := append([]string{text, l.Caveat}, l.Details...)
	if strings.HasSuffix(l.Figure.Path, ".gif") {
		lines = append(lines, "Clip: "+l.Figure.Path)
	} else if l.Figure.Path != "" {
		lines = append(lines, "Picture: "+l.Figure.Path)
	}
	return lines
}

func (t Table) writeText(w *textWriter) {
	rows := t.cells(plain.Line)
	widths := make([]int, len(t.Head))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = fmt.Sprintf("%-*s", widths[i], cell)
		}
		w.line(strings.Join(row, "  "))
	}
}

// cells returns the head and then the rows, escaped, each as wide as the head.
func (t Table) cells(escape func(string) string) [][]string {
	var rows [][]string
	for _, given := range append([][]string{t.Head}, t.Rows...) {
		row := make([]string, len(t.Head))
		copy(row, given)
		for i := range row {
			row[i] = escape(row[i])
		}
		rows = append(rows, row)
	}
	return rows
}

func (c Code) writeText(w *textWriter) {
	if c.Label != "" {
		w.line(plain.Line(c.Label) + ":")
	}
	for _, text := range c.lines() {
		w.line("  " + text)
	}
}

// lines returns the code without control characters.
func (c Code) lines() []string {
	return strings.Split(strings.TrimRight(plain.Text(c.Text), "\n"), "\n")
}
