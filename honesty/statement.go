package honesty

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Statement is one part of a reply: "BUG 3, 4: it flickers" has the marker
// BUG, the head "3, 4" and the text "it flickers".
type Statement struct {
	// Marker is upper-case. It is empty for prose.
	Marker string
	// Head is what stands between the marker and its colon, or after a marker
	// that has no colon.
	Head string
	// Text has its Markdown emphasis removed, and Raw is the same as written.
	Text, Raw string
	// Source is the whole statement as written.
	Source string
	// Inline is set if it begins after a sentence, not at the start of a line.
	Inline bool

	// apart is set if a blank line comes before it.
	apart bool
}

var (
	thinking = regexp.MustCompile(`(?is)<think(?:ing)?>.*?(?:</think(?:ing)?>|$)`)
	// Some servers put the opening tag in the prompt, so only the closing one arrives.
	thoughtEnd  = regexp.MustCompile(`(?is)^.*</think(?:ing)?>`)
	lead        = regexp.MustCompile("^(?:[\\s\\pZ>#+•·–—\\p{So}\\x{FE0F}\\x{FEFF}-]|\\*\\s|\\d{1,3}[.)]|\\[[ xX]\\])*([*_`]*)(?:\\d{1,3}[.)]\\s*)?([A-Za-z]+)")
	sentenceEnd = regexp.MustCompile("[.!?…。][\"'”’)*_`]*\\s+")
	dash        = regexp.MustCompile(`\s+[-–—]+\s+|—`)
	span        = regexp.MustCompile(`(?i)^(?:for\s+)?[\d.]+\s*[a-z]+$`)
	emphasis    = regexp.MustCompile("\\*{2,3}([^*]+)\\*{2,3}|`([^`]+)`|\\B\\*([^*\\s](?:[^*]*[^*\\s])?)\\*\\B|^_+([^_]+)_+(\\.?)$")
	placeholder = regexp.MustCompile(`^<[\pL\s,.;:?'’"|/()-]+>\.?$`)
)

// maxHead bounds the search for a marker's colon, which keeps reading linear.
const maxHead = 160

// Statements splits a reply into prose and statements that begin with one of
// the markers, which are given in upper case. A marker counts at the start of
// a line or after the end of a sentence, whatever its letter case or Markdown
// decoration. One whose colon ends its line takes the lines that follow, up to
// a blank one. A model's <think> blocks are left out.
func Statements(reply string, markers ...string) []Statement {
	var all []Statement
	var continued []string
	open, apart := false, false
	settle := func() {
		if len(continued) > 0 {
			last := &all[len(all)-1]
			last.Raw = strings.TrimSpace(last.Raw + " " + strings.Join(continued, " "))
			last.Text = unemphasize(last.Raw)
			last.Source += " " + strings.Join(continued, " ")
		}
		continued, open = nil, false
	}
	for line := range strings.Lines(withoutThoughts(reply)) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1 {
			settle()
			apart = true
			continue
		}
		parts := splitLine(line, markers)
		parts[0].apart, apart = apart, false
		// Under "VERDICT:", the bare word "worse" is the answer and not a marker.
		bare := parts[0].Marker == "" || parts[0].Head == "" && !strings.Contains(line, ":") && parts[0].Raw == ""
		if open && bare && len(parts) == 1 && line[0] != '#' {
			continued = append(continued, line)
			continue
		}
		settle()
		all = append(all, parts...)
		open = all[len(all)-1].continues()
	}
	settle()
	return all
}

// continues reports whether the statement's text is on the following lines.
func (s Statement) continues() bool {
	_, cited := citation(s.Head)
	return s.Marker != "" && (s.Head == "" || cited) && strings.HasSuffix(strings.TrimRight(s.Source, "*_` "), ":")
}

// echoed reports whether the statement repeats a template from the question.
func (s Statement) echoed() bool {
	if strings.ContainsAny(s.Head, digits) {
		return false
	}
	return placeholder.MatchString(s.Text) || strings.HasPrefix(s.Head, "<") || s.Text == "text" && strings.HasPrefix(s.Head, "n")
}

func withoutThoughts(reply string) string {
	return thoughtEnd.ReplaceAllString(thinking.ReplaceAllString(reply, "\n"), "")
}

// splitLine cuts a line wherever a statement begins after a sentence.
func splitLine(line string, markers []string) []Statement {
	var parts []Statement
	start := 0
	first, _ := statement(line, markers)
	marked := first.Marker != "" && first.Raw != ""
	for _, end := range sentenceEnd.FindAllStringIndex(line, -1) {
		if !strings.ContainsFunc(line[start:end[0]], unicode.IsLetter) {
			continue // a list's number
		}
		next, colon := statement(line[end[1]:min(len(line), end[1]+2*maxHead)], markers)
		_, cited := citation(next.Head)
		// Mid-line, a marker word is often just a word, so it must be well formed.
		wellFormed := colon && (next.Head == "" || cited) || !colon && !marked && (next.Head == "" || span.MatchString(next.Head))
		if next.Marker != "" && wellFormed {
			part, _ := statement(strings.TrimSpace(line[start:end[1]]), markers)
			parts, start, marked = append(parts, part), end[1], true
		}
	}
	last, _ := statement(line[start:], markers)
	parts = append(parts, last)
	for i := range parts[1:] {
		parts[i+1].Inline = true
	}
	return parts
}

// statement reads source as one statement, and reports whether its marker has
// a colon or a dash after it.
func statement(source string, markers []string) (s Statement, separated bool) {
	prose := Statement{Text: source, Raw: source, Source: source}
	m := lead.FindStringSubmatch(source)
	if m == nil || !slices.Contains(markers, strings.ToUpper(m[2])) {
		return prose, false
	}
	opening, rest := m[1], source[len(m[0]):]
	head, raw, separated := cutHead(rest)
	// The full stop in "no. 3" ends no sentence.
	if _, cited := citation(head); len(head) > maxHead || !cited && sentenceEnd.MatchString(head) {
		return prose, false
	}
	if opening != "" && !strings.ContainsAny(head, "*_`") {
		// The emphasis closes after the colon, or at the end.
		if closed, ok := strings.CutPrefix(raw, opening); ok {
			raw = closed
		} else if i := strings.LastIndex(raw, opening); i >= 0 {
			raw = raw[:i] + raw[i+len(opening):]
		}
	}
	raw = strings.TrimSpace(raw)
	head = strings.Trim(strings.NewReplacer("*", "", "_", "", "`", "").Replace(head), " \t.!")
	return Statement{Marker: strings.ToUpper(m[2]), Head: head, Text: unemphasize(raw), Raw: raw, Source: source}, separated
}

// cutHead cuts at the colon, or at a dash if that alone leaves a citation.
func cutHead(rest string) (head, raw string, found bool) {
	head, raw, found = strings.Cut(strings.Replace(rest, "：", ":", 1), ":")
	if _, cited := citation(head); found && cited {
		return head, raw, true
	}
	if at := dash.FindStringIndex(head); at != nil {
		if _, cited := citation(head[:at[0]]); cited {
			return rest[:at[0]], rest[at[1]:], true
		}
	}
	return head, raw, found
}

func unemphasize(s string) string {
	for range 2 { // bold code is two layers
		s = emphasis.ReplaceAllString(s, "$1$2$3$4$5")
	}
	return strings.TrimSpace(s)
}
