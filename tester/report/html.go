package report

import (
	_ "embed" // for the template
	"html/template"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/theme"
)

//go:embed html.tmpl
var htmlSource string

var htmlTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Parse(htmlSource))
})

// WriteHTML writes the report as one file that needs no script and no network.
// Its pictures come from files, the session's, and each is inlined once. One
// that cannot be read is said to be so.
func (r *Report) WriteHTML(w io.Writer, files fs.FS) error {
	return htmlTemplate().ExecuteTemplate(w, "file", r.page(newAlbum(r, files, nil), ""))
}

// FragmentOptions configures [Report.HTMLFragment]. The zero value works.
type FragmentOptions struct {
	// URL gives the address of one of the session's files. By default that is
	// its name, relative to the page.
	URL func(name string) string
	// Controls, unless empty, follow the plan, whose rows then have tick boxes
	// named "item" with the ids that [Report.Handoff] takes.
	Controls template.HTML
}

// HTMLFragment returns the report as an article for a page of your own, with
// links to the pictures among files. It has no styles, and its markup may
// change between releases.
func (r *Report) HTMLFragment(files fs.FS, opts FragmentOptions) (template.HTML, error) {
	if opts.URL == nil {
		opts.URL = func(name string) string { return name }
	}
	var b strings.Builder
	err := htmlTemplate().ExecuteTemplate(&b, "report", r.page(newAlbum(r, files, opts.URL), opts.Controls))
	return template.HTML(b.String()), err
}

// htmlPage is the report's sections in the shape that the template lays out.
type htmlPage struct {
	*album
	Title, Closing string
	Started        time.Time
	Verdict        honesty.Verdict
	Parts          []htmlPart
	Controls       template.HTML
	Style          template.CSS
}

// htmlPart is a run of sections of one kind, which stands apart from the others.
type htmlPart struct {
	Kind     string
	Sections []htmlSection
}

type htmlSection struct {
	ID, Title string
	Lines     []htmlLine
}

type htmlLine struct {
	Label, Text, Caveat, Item string
	Row, Tick                 bool
	Pictures, Pair            []*htmlPicture
}

func (r *Report) page(a *album, controls template.HTML) htmlPage {
	page := htmlPage{
		album: a, Title: r.title(), Closing: cannotKnow, Started: r.StartedAt, Verdict: r.Verdict,
		Controls: controls, Style: template.CSS(theme.CSS),
	}
	for _, s := range r.sections() {
		section := htmlSection{ID: s.id, Title: s.title}
		for _, l := range s.lines {
			section.Lines = append(section.Lines, htmlLine{
				Label: plain.Line(l.label), Text: plain.Line(l.text), Caveat: plain.Line(l.caveat),
				Item: l.item, Row: l.row, Tick: l.item != "" && controls != "",
				Pictures: a.frames(l.pictures), Pair: a.pair(l.pair),
			})
		}
		if n := len(page.Parts); n == 0 || page.Parts[n-1].Kind != s.kind() {
			page.Parts = append(page.Parts, htmlPart{Kind: s.kind()})
		}
		part := &page.Parts[len(page.Parts)-1]
		part.Sections = append(part.Sections, section)
	}
	return page
}

func (s section) kind() string {
	switch s.id {
	case "ending", "dropped":
		return "record"
	case "measured", "comparison", "inputs":
		return "measured"
	case "bugs", "preferences":
		return "plan"
	}
	return "claims"
}
