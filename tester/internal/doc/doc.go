// Package doc describes a report as data, and renders it as text, Markdown or
// HTML. A job writes its sentences once, and gets all three formats.
//
// A [Document] is a list of blocks. A block is a [Line], a [Table], a piece of
// [Code], or a [Section] that holds further blocks.
//
// Put every string into a document as it is, without escaping it. The renderers
// do the escaping, so that what a game or a model said cannot add markup, steer
// a terminal or pass for a line of ours.
package doc

import (
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// Document is a whole report. Every field may be left empty.
type Document struct {
	Title string
	// Lead comes before the first section, under no heading.
	Lead     []Block
	Sections []Section
	// Closing holds the last sentences, such as what the report cannot know.
	Closing []string

	// The remaining fields are shown only in HTML.

	// Game names the game on a page that stands alone, if the title does not.
	Game string
	// Time is when the job ran.
	Time time.Time
	// Verdict lets the style sheet colour the page by its result.
	Verdict string
	// Film is a strip of pictures across the top of the page.
	Film []Picture
}

// Block is a [Line], a [Table], a piece of [Code] or a [Section].
type Block interface {
	writeText(w *textWriter)
	writeMarkdown(w *markdownWriter)
}

// Section is a heading and what stands under it.
type Section struct {
	// ID is the section's anchor in HTML. The default is its number on the page.
	ID string
	// Title is the heading. If it ends in a colon, only text shows the colon.
	Title  string
	Blocks []Block
	// Card groups a document's sections in HTML: neighbours with equal cards
	// share one box.
	Card Card
	// Key is as in [Line].
	Key string
}

// Card is a box around related sections of an HTML page.
type Card struct {
	Style CardStyle
	// Title, if any, is printed small at the top of the box.
	Title string
}

// CardStyle says what a [Card] holds. The zero value is a plain box.
type CardStyle string

// The styles of card.
const (
	Claims   CardStyle = "claims"   // what a model says
	Measured CardStyle = "measured" // what the tool measured
	Plan     CardStyle = "plan"     // what to do next; [Options.Controls] go here
)

// Line is a paragraph or a row of a list, with the evidence for it.
type Line struct {
	// Label, if any, leads the text, as in "Why: ...".
	Label string
	// Text is shown on one line, whatever line breaks it holds.
	Text string
	// Row makes the line an entry of a list.
	Row bool
	// Status is a result in one word, such as "passed". It makes the line an
	// entry of a list too, and takes the place of the bullet in text.
	Status string
	// Tone colours the status in HTML.
	Tone Tone
	// Item is an id by which a reader can choose the line, to hand it off.
	Item string
	// Key names what the line tells of, such as a finding, for [Options.Beside] and
	// [Document.Part]. Unlike Item, no format shows it.
	Key string
	// Caveat is what a reader must know before trusting the line. Every format
	// shows it right beside the text.
	Caveat string
	// Details are further lines, indented under the text.
	Details []string

	// Pictures are cited by the line: thumbnails in HTML and links in Markdown.
	// Text leaves them out, so name them in the label or the text.
	Pictures []Picture
	// Pair is a before and an after, side by side.
	Pair *Pair
	// Figure is shown large under the line, if it has a path. Text gives the path.
	Figure Picture
}

// Tone says whether a status is good news. The zero value is neutral.
type Tone string

// The tones.
const (
	Good Tone = "good"
	Bad  Tone = "bad"
	Care Tone = "care" // neither, but worth a look
)

// Picture is a PNG file, or a GIF clip.
type Picture struct {
	// Path is the file's path as text prints it. See [Options.Folder].
	Path string
	// Name is a word or a number: the text of a link, and the tag on a thumbnail.
	Name string
	// Caption describes the picture to someone who cannot see it.
	Caption string
	// Then is the input that followed the picture.
	Then string
	// Placed is set if the player was put there and did not get there by playing.
	Placed bool
}

// Pair is one moment of a game in two runs.
type Pair struct{ Before, After Picture }

// Table is rows of cells under a row of column names.
type Table struct {
	Head []string
	Rows [][]string
}

// Code is a command, a stack trace or a map. It keeps its spaces and line breaks.
type Code struct {
	// Label, if any, introduces it.
	Label string
	Text  string
}

// Say returns a paragraph, formatted as by [fmt.Sprintf].
func Say(format string, args ...any) Line { return Line{Text: fmt.Sprintf(format, args...)} }

// Row returns an entry of a list, formatted as by [fmt.Sprintf].
func Row(format string, args ...any) Line {
	return Line{Text: fmt.Sprintf(format, args...), Row: true}
}

// Add appends blocks to the section.
func (s *Section) Add(blocks ...Block) { s.Blocks = append(s.Blocks, blocks...) }

// Field appends the row "label: text", unless text is empty.
func (s *Section) Field(label, text string) {
	if text != "" {
		s.Add(Line{Label: label, Text: text, Row: true})
	}
}

// Clip appends a GIF, if it has a path, and the note on it, if there is one.
func (s *Section) Clip(path, caption, note string) {
	if path != "" || note != "" {
		s.Add(Line{Text: note, Figure: Picture{Path: path, Caption: caption}})
	}
}

// Add appends those of the sections that have something in them.
func (d *Document) Add(sections ...Section) {
	for _, s := range sections {
		if len(s.Blocks) > 0 {
			d.Sections = append(d.Sections, s)
		}
	}
}

// Options says how to render Markdown and HTML. The zero value works.
type Options struct {
	// Folder is taken off the front of each picture's path, to give the name
	// that Markdown links to and that HTML looks up in Files.
	Folder string

	// Comment is for Markdown that is posted to a site such as GitHub, which turns
	// bare addresses, @names and #numbers into links. They are kept as text.
	Comment bool

	// Files holds the pictures for HTML. The page says so if one cannot be read.
	Files fs.FS
	// URL gives a fragment the address of one of Files. By default that is its name.
	URL func(name string) string
	// Controls, unless empty, end each [Plan] card. Each line with an Item then
	// gets a tick box named "item".
	Controls template.HTML
	// Beside, if set, gives the controls of the last line or section with that Key.
	// They follow a line, and a section's heading.
	Beside func(key string) (template.HTML, error)
}

// name returns the picture's path from the folder, with forward slashes.
func (o Options) name(p Picture) string {
	folder := path.Clean(filepath.ToSlash(o.Folder)) + "/"
	return strings.TrimPrefix(path.Clean(filepath.ToSlash(p.Path)), folder)
}

// heading is the section's title as Markdown and HTML show it.
func heading(s Section) string { return strings.TrimSuffix(s.Title, ":") }

func (l Line) inList() bool { return l.Row || l.Status != "" }
