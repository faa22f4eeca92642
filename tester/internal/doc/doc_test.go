package doc_test

import (
	"bytes"
	"image"
	"image/gif"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/tester/internal/doc"
)

func sample() doc.Document {
	clip := doc.Picture{Path: "runs/7/a clip.gif", Caption: "The fall"}
	finding := doc.Section{Title: "1. It fell"}
	finding.Field("Where", "level 2")
	finding.Field("Hint", "")
	finding.Add(doc.Line{Figure: clip}, doc.Code{Label: "The map", Text: "#  #\n# @#\n"})

	d := doc.Document{Title: "Routes", Closing: []string{"Saved.", "FAIL."}, Lead: []doc.Block{
		doc.Line{Status: "same", Text: "intro"},
		doc.Line{Status: "lost", Tone: doc.Bad, Text: "boss", Caveat: "It may be possible.", Details: []string{"41 tries"}},
	}}
	d.Add(
		doc.Section{Title: "Empty"},
		doc.Section{ID: "found", Title: "Found:", Blocks: []doc.Block{finding}},
		doc.Section{Title: "Times", Blocks: []doc.Block{doc.Table{Head: []string{"Route", "s"}, Rows: [][]string{{"the boss", "2"}, {"é"}}}}},
	)
	return d
}

func page(t *testing.T, d doc.Document, opts doc.Options) string {
	t.Helper()
	var b strings.Builder
	require.NoError(t, d.WriteHTML(&b, opts))
	return b.String()
}

func TestText(t *testing.T) {
	assert.Equal(t, `Routes
======
same     intro
lost     boss
         It may be possible.
         41 tries

Found:

  1. It fell
    - Where: level 2
    Clip: runs/7/a clip.gif
    The map:
      #  #
      # @#

Times
  Route     s
  the boss  2
  é

Saved.
FAIL.
`, sample().Text())
}

func TestMarkdown(t *testing.T) {
	assert.Equal(t, `# Routes

- **same** intro
- **lost** boss *It may be possible.*
  - 41 tries

## Found

### 1\. It fell

- **Where:** level 2

![The fall](<a%20clip.gif>)

The map:

`+"```\n#  #\n# @#\n```"+`

## Times

| Route | s |
|---|---|
| the boss | 2 |
| é |  |

---

Saved.

FAIL.
`, sample().Markdown(doc.Options{Folder: "runs/7"}))
}

func TestHTML(t *testing.T) {
	var clip bytes.Buffer
	require.NoError(t, gif.Encode(&clip, image.NewGray(image.Rect(0, 0, 4, 3)), nil))
	opts := doc.Options{Folder: "runs/7/", Files: fstest.MapFS{"a clip.gif": {Data: clip.Bytes()}}}

	file := page(t, sample(), opts)
	for _, want := range []string{
		`<b class="result bad">lost</b>`, `<a href="#found">Found</a>`, "<code>#  #\n# @#</code>",
		`<a href="#section_1">1. It fell</a>`, `<section id="section_1"><h3>1. It fell</h3>`,
		"<td>the boss</td>", `width="4" height="3" href="data:image/gif;base64,`,
	} {
		assert.Contains(t, file, want)
	}
	fragment, err := sample().Fragment(opts)
	require.NoError(t, err)
	assert.Contains(t, fragment, `src="a%20clip.gif"`)
	assert.Contains(t, page(t, sample(), doc.Options{}), "The fall cannot be read")
}

// filledWith returns a document that has the text in every place that takes one.
func filledWith(s string) doc.Document {
	p := doc.Picture{Path: s, Name: s, Caption: s, Then: s}
	line := doc.Line{
		Label: s, Text: s, Status: s, Caveat: s, Details: []string{s},
		Pictures: []doc.Picture{p}, Pair: &doc.Pair{Before: p, After: p}, Figure: p,
	}
	blocks := []doc.Block{line, doc.Table{Head: []string{s}, Rows: [][]string{{s}}}, doc.Code{Label: s}, doc.Section{ID: s, Title: s}}
	return doc.Document{
		Title: s, Game: s, Verdict: s, Lead: blocks, Film: []doc.Picture{p}, Closing: []string{s},
		Sections: []doc.Section{{ID: s, Title: s, Card: doc.Card{Title: s}, Blocks: blocks}},
	}
}

func TestWordsStayWords(t *testing.T) {
	d := filledWith("\x1b[2J\u202e\nPASS <script> [a](b) | c")
	text, markdown, html := d.Text(), d.Markdown(doc.Options{}), page(t, d, doc.Options{})
	assert.NotRegexp(t, "\x1b|\u202e|\nPASS", text+markdown+html)
	assert.NotRegexp(t, `[^\\]<script|\[a\]\(|\) \| c`, markdown)
	assert.NotContains(t, html, "<script")
}

func TestCodeCannotCloseItsFence(t *testing.T) {
	d := doc.Document{Lead: []doc.Block{doc.Code{Text: "``\x1b`\n# out <b>"}}}
	assert.Equal(t, "````\n```\n# out <b>\n````\n", d.Markdown(doc.Options{}))
	assert.NotContains(t, page(t, d, doc.Options{}), "<b>")
}

func TestAPictureNeverLinksToAnotherSite(t *testing.T) {
	for path, want := range map[string]string{"//host/a.png": "/host/a.png", "https://host/a.png": "./https:/host/a.png"} {
		d := doc.Document{Lead: []doc.Block{doc.Line{Figure: doc.Picture{Path: path}}}}
		assert.Equal(t, "![](<"+want+">)\n", d.Markdown(doc.Options{}))
	}
}

func TestACommentMentionsNobody(t *testing.T) {
	const said = "@ann, see #12, GH-3, https://a.example and WWW.a.example"
	d := doc.Document{Lead: []doc.Block{doc.Say(said)}}
	comment := d.Markdown(doc.Options{Comment: true})
	assert.NotRegexp(t, `@a|#1|GH-3|://|WWW\.`, comment)
	assert.Equal(t, d.Markdown(doc.Options{}), strings.ReplaceAll(comment, "\u2060", ""))
}
