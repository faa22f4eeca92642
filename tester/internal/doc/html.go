package doc

import (
	"cmp"
	_ "embed" // for the template
	"html/template"
	"io"
	"io/fs"
	"reflect"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/theme"
)

//go:embed html.tmpl
var htmlSource string

// WriteHTML writes the document as one file that needs no script and no network.
// Each of its pictures is inlined once, however often it is shown.
func (d Document) WriteHTML(w io.Writer, opts Options) error {
	if t, ok := w.(*taker); ok {
		t.taken = d
		return nil
	}
	opts.URL = nil
	return d.execute(w, "file", opts)
}

// Of returns the document behind a job's report, for a page that adds to it. It
// takes it from the report's WriteHTML, so that no public package has to export
// a method with this package's type.
func Of(report interface {
	WriteHTML(w io.Writer, files fs.FS) error
}) Document {
	t := taker{Writer: io.Discard}
	_ = report.WriteHTML(&t, nil) // it writes nothing, so it cannot fail
	return t.taken
}

// taker is a writer that is given a document whole.
type taker struct {
	io.Writer
	taken Document
}

// Fragment renders the document as an article for another page, which supplies
// [theme.CSS]. It links to its pictures.
func (d Document) Fragment(opts Options) (template.HTML, error) {
	if opts.URL == nil {
		opts.URL = func(name string) string { return name }
	}
	var b strings.Builder
	err := d.execute(&b, "article", opts)
	return template.HTML(b.String()), err
}

func (d Document) execute(w io.Writer, name string, opts Options) error {
	pictures := newAlbum(opts)
	t, err := template.New("").Funcs(template.FuncMap{
		"album":       func() *album { return pictures },
		"beside":      d.beside(opts),
		"cards":       cards,
		"cells":       func(t Table) [][]string { return t.cells(plain.Line) },
		"code":        func(c Code) string { return strings.Join(c.lines(), "\n") },
		"controls":    func() template.HTML { return opts.Controls },
		"details":     Line.detailsBesidePair,
		"heading":     heading,
		"inList":      Line.inList,
		"kind":        func(b Block) string { return reflect.Indirect(reflect.ValueOf(b)).Type().Name() },
		"line":        plain.Line,
		"style":       func() template.CSS { return template.CSS(theme.CSS) },
		"subsections": subsections,
	}).Parse(htmlSource)
	if err != nil {
		return err
	}
	return t.ExecuteTemplate(w, name, d.anchored())
}

// anchored returns a copy in which every section has an ID, for the contents to link to.
func (d Document) anchored() Document {
	number := 0
	return d.rewrite(func(b Block) Block {
		s, ok := b.(Section)
		if !ok {
			return b
		}
		number++
		s.ID = cmp.Or(s.ID, "section_"+strconv.Itoa(number)) // no route's name has an underscore
		return s
	})
}

func subsections(s Section) (inner []Section) {
	for _, b := range s.Blocks {
		if section, ok := b.(Section); ok {
			inner = append(inner, section)
		}
	}
	return inner
}

// beside returns the function that the template calls at each part with a key.
// It gives the key's controls once, at the last of its parts.
func (d Document) beside(opts Options) func(key string) (template.HTML, error) {
	seen := map[string]int{}
	return func(key string) (template.HTML, error) {
		seen[key]++
		if key == "" || opts.Beside == nil || seen[key] < len(d.Part(key).Lead) {
			return "", nil
		}
		return opts.Beside(key)
	}
}

// filledCard is a card with the sections that share it.
type filledCard struct {
	Card
	Sections []Section
}

func cards(sections []Section) []filledCard {
	var all []filledCard
	for i, s := range sections {
		if i == 0 || s.Card != sections[i-1].Card {
			all = append(all, filledCard{Card: s.Card})
		}
		last := &all[len(all)-1]
		last.Sections = append(last.Sections, s)
	}
	return all
}
