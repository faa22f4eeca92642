package report

import (
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// Text returns the report for a terminal.
func (r *Report) Text() string { return r.document().Text() }

// Markdown returns the report as Markdown. Its links to pictures are relative
// to the session's folder.
func (r *Report) Markdown() string { return r.document().Markdown(doc.Options{}) }

// WriteHTML writes the report as one file that needs no script and no network.
// It reads the pictures from files, which are the session's, and inlines each
// once. If a picture cannot be read, the page says so.
func (r *Report) WriteHTML(w io.Writer, files fs.FS) error {
	return r.illustrated().WriteHTML(w, doc.Options{Files: files})
}

// FragmentOptions configures [Report.HTMLFragment]. The zero value works.
type FragmentOptions struct {
	// URL gives the address of one of the session's files. By default that is
	// its name, relative to the page.
	URL func(name string) string
	// Controls, unless empty, follow the plan. The plan's rows then have tick
	// boxes named "item", whose values are the ids that [Report.Handoff] takes.
	Controls template.HTML
}

// HTMLFragment returns the report as an article for a page of your own, with
// links to the pictures among files. It has no styles, and its markup may
// change between releases.
func (r *Report) HTMLFragment(files fs.FS, opts FragmentOptions) (template.HTML, error) {
	return r.illustrated().Fragment(doc.Options{Files: files, URL: opts.URL, Controls: opts.Controls})
}

const (
	bugsTitle        = "Bugs: what it watched go wrong"
	preferencesTitle = "Preferences: only its taste, as it cannot judge fun"

	cannotKnow = "What this cannot know: it is one path through the game, seen as still pictures by a poor player. " +
		"It says nothing of how the game sounds or feels, of the parts never reached, or of whether the game is fun."
)

// document describes the report for every format. It has every section, whatever
// the session found, because headings that come only with bad news teach a reader to skim.
func (r *Report) document() doc.Document {
	var (
		claims   = doc.Card{Style: doc.Claims}
		measured = doc.Card{Style: doc.Measured, Title: "By the tool, not the tester"}
		plan     = doc.Card{Style: doc.Plan, Title: "Plan of action"}
	)
	sections := []doc.Section{
		{ID: "ending", Title: "How the session ended", Blocks: r.ending()},
		{ID: "verdict", Title: "The verdict on your last change", Card: claims, Blocks: r.verdict()},
		{ID: "worse", Title: "Did anything get worse", Card: claims, Blocks: r.worse()},
		{ID: "where", Title: "Where it played", Card: claims, Blocks: r.whereItPlayed()},
		{ID: "saw", Title: "What it saw", Card: claims, Blocks: r.saw()},
		{ID: "questions", Title: "What it could not work out", Card: claims, Blocks: r.questions()},
		{ID: "measured", Title: "Measured: facts from the game", Card: measured, Blocks: r.facts()},
		{ID: "comparison", Title: "Measured: before and after", Card: measured, Blocks: r.beforeAndAfter()},
		{ID: "inputs", Title: "Measured: what the inputs did", Card: measured, Blocks: r.inputs()},
		{ID: "dropped", Title: "What was left out", Blocks: r.dropped()},
		{ID: "bugs", Title: bugsTitle, Card: plan, Blocks: r.plan(honesty.Bug)},
		{ID: "preferences", Title: preferencesTitle, Card: plan, Blocks: r.plan(honesty.Suggestion)},
	}
	if r.Goal != nil {
		sections = slices.Insert(sections, 1, doc.Section{ID: "goal", Title: "Measured: the goal", Card: measured, Blocks: r.goal()})
	}
	if !r.noted() {
		for i := 1; i < len(sections); i++ {
			sections[i].Blocks = says("Not known: there is no note to read.")
		}
	}
	d := doc.Document{
		Title: fmt.Sprintf("Playtest session %d", r.Session), Time: r.StartedAt, Verdict: string(r.Verdict),
		Sections: sections, Closing: []string{cannotKnow},
	}
	if r.Pruned {
		return d.WithoutPictures()
	}
	return d
}

// illustrated is the document as a page, which is read away from its project. It
// names the game, and has a filmstrip of all the session's pictures.
func (r *Report) illustrated() doc.Document {
	d := r.document()
	if name := kept.GameName(r.Game, r.project()); name != "" {
		d.Title += " of " + name
	}
	for n := 1; n <= r.Frames && !r.Pruned; n++ {
		d.Film = append(d.Film, r.pictures(n)...)
	}
	return d
}

// project returns the folder of the session's project, if its location tells it.
func (r *Report) project() string {
	if i := strings.LastIndex(filepath.ToSlash(r.Location), "/.hearth/"); i >= 0 {
		return r.Location[:i]
	}
	return ""
}

// pictures returns those of the numbered pictures that the session took.
func (r *Report) pictures(numbers ...int) []doc.Picture {
	var pictures []doc.Picture
	for _, n := range numbers {
		if n < 1 || n > r.Frames {
			continue
		}
		p := doc.Picture{Path: store.FrameFile(n), Name: strconv.Itoa(n), Caption: pictureLabel(n)}
		p.Placed = honesty.Pictures{PlacedFrom: r.PlacedFrom}.Reached(n) == honesty.Placed
		// Turns are kept in the order of their pictures.
		i, played := slices.BinarySearchFunc(r.Turns, n, func(t store.Turn, n int) int { return t.Picture - n })
		if played {
			p.Then = r.Turns[i].Played
		}
		pictures = append(pictures, p)
	}
	return pictures
}

// pairOf returns the two pictures of a difference, or nil if they were not kept.
func pairOf(p store.Pair) *doc.Pair {
	if p.After == "" {
		return nil
	}
	return &doc.Pair{
		Before: doc.Picture{Path: p.Before, Name: "before", Caption: fmt.Sprintf("Before, at picture %d", p.Picture)},
		After:  doc.Picture{Path: p.After, Name: "after", Caption: fmt.Sprintf("After, at picture %d", p.Picture)},
	}
}

// says returns one paragraph as the whole content of a section.
func says(format string, args ...any) []doc.Block { return []doc.Block{doc.Say(format, args...)} }

// pictureList writes "picture 3" or "pictures 1, 4 to 9 and 12".
func pictureList(pictures []int) string {
	var runs []string
	for i := 0; i < len(pictures); i++ {
		last := i
		for last+1 < len(pictures) && pictures[last+1] == pictures[last]+1 {
			last++
		}
		run := strconv.Itoa(pictures[i])
		if last-i >= 2 {
			run, i = run+" to "+strconv.Itoa(pictures[last]), last
		}
		runs = append(runs, run)
	}
	if len(pictures) == 1 {
		return "picture " + runs[0]
	}
	return "pictures " + plain.List(runs)
}

// pictureLabel is [pictureList] at the start of a line.
func pictureLabel(pictures ...int) string {
	return "P" + strings.TrimPrefix(pictureList(pictures), "p")
}
