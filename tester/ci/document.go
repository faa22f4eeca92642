package ci

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/internal/junit"
)

const (
	// maxComment is the most characters that GitHub takes in a comment, less room for a link to the report.
	maxComment = 65_536 - 500
	// The summary cuts each text to maxLine characters, and each list to maxDetails entries.
	maxLine, maxDetails = 500, 6
)

var tones = map[Result]doc.Tone{Passed: doc.Good, Failed: doc.Bad, Noted: doc.Care, Inconclusive: doc.Care}

// Text returns the report for a terminal. Its last line is the verdict.
func (r *Report) Text() string {
	d := r.document(len(r.items(Failed, Noted, Inconclusive)), func(item *Item, l *doc.Line) {
		if item.Clip != "" {
			l.Figure.Path = filepath.Join(r.out, item.Clip)
		}
	})
	if r.out != "" {
		d.Closing = append(d.Closing, "Saved in "+r.out+".")
	}
	d.Title, d.Closing = "", append(d.Closing, d.Title)
	return strings.TrimLeft(d.Text(), "\n")
}

// Markdown returns summary.md, which fits a comment on a pull request. Nothing
// that a game says can add markup, a link or a mention to it.
func (r *Report) Markdown() string {
	for room := len(r.items(Failed, Noted, Inconclusive)); ; room = room * 3 / 4 {
		d := r.document(room, func(item *Item, l *doc.Line) {
			for _, file := range []doc.Picture{{Name: "clip", Path: item.Clip}, {Name: "tape", Path: item.Tape}} {
				if file.Path != "" {
					l.Pictures = append(l.Pictures, file)
				}
			}
		})
		if len(r.Parts) > 0 {
			d.Closing = append(d.Closing, "The clips and "+pageFile+" are in the folder that holds this summary.")
		}
		// Bytes are never fewer than characters, however those are counted.
		if text := d.Markdown(doc.Options{Comment: true}); len(text) <= maxComment || room == 0 {
			return text
		}
	}
}

// page returns report.html, whose pictures lie in the project.
func (r *Report) page() doc.Document {
	return r.document(len(r.items(Failed, Noted, Inconclusive)), func(item *Item, l *doc.Line) {
		l.Pair = item.pair
		if item.clip != "" {
			l.Figure = doc.Picture{Path: item.clip, Caption: "The last seconds before it goes wrong"}
		} else if item.pair == nil {
			l.Figure = doc.Picture{Path: item.picture, Caption: "The screen at the failure"}
		}
	})
}

// document describes the report, with room for so many items. Each format has its
// own way to illustrate one.
func (r *Report) document(room int, illustrate func(*Item, *doc.Line)) doc.Document {
	d := doc.Document{Title: strings.ToUpper(string(r.Verdict)) + ". " + r.Summary, Game: r.Game, Time: r.FinishedAt, Verdict: string(r.Verdict)}
	if strings.Contains(r.reason, "\n") {
		d.Lead = append(d.Lead, doc.Code{Text: plain.Clip(r.reason, maxDetails*maxLine)})
	}
	for _, g := range r.groups() {
		s := doc.Section{ID: g.id, Title: g.title}
		shown := min(room, len(g.items))
		for _, item := range g.items[:shown] {
			line := item.line()
			illustrate(item, &line)
			s.Add(line)
		}
		if room -= shown; shown < len(g.items) {
			s.Add(doc.Say("%d more are in %s.", len(g.items)-shown, pageFile))
		}
		if len(g.items) == 0 && g.none != "" {
			s.Add(doc.Say("%s", g.none))
		}
		d.Add(s)
	}
	d.Add(r.partsSection())
	return d
}

// group is the items under one heading. None is said in place of an empty list.
type group struct {
	id, title string
	items     []*Item
	none      string
}

// groups sorts the items that did not simply pass, the most pressing first.
func (r *Report) groups() []group {
	unsure := group{id: "inconclusive", title: "Could not tell, which says nothing about the game:", items: r.items(Inconclusive)}
	if r.Against == "" {
		return []group{{id: "failures", title: "Failures:", items: r.items(Failed)}, unsure, {id: "noted", title: "Worth a look:", items: r.items(Noted)}}
	}
	since := func(want Since) []*Item {
		return slices.DeleteFunc(r.items(Failed, Noted), func(item *Item) bool { return item.Since != want })
	}
	return []group{
		{"new", "New since the base build:", since(New), "Nothing was shown to be new."},
		{id: "unknown", title: "May be new, since the base build could not tell:", items: since(Unknown)},
		unsure,
		{id: "old", title: "On the base build too:", items: since(Old)},
	}
}

func (item *Item) line() doc.Line {
	l := doc.Line{Status: item.Status, Tone: tones[item.Result], Label: plain.Clip(item.Name, maxLine), Text: plain.Clip(item.Text, maxLine), Details: brief(item.Details)}
	if item.Result == Noted {
		l.Caveat = "It does not fail the run."
	}
	if item.OnBase != "" {
		l.Details = append(l.Details, plain.Clip(sentence("On the base build, "+item.OnBase), maxLine))
	}
	if item.ClipNote != "" && item.Result != Inconclusive {
		l.Details = append(l.Details, plain.Clip(item.ClipNote, maxLine))
	}
	return l
}

// brief cuts a list of texts to what the summary has room for. ci.json has them whole.
func brief(texts []string) (cut []string) {
	for _, text := range texts[:min(len(texts), maxDetails)] {
		cut = append(cut, plain.Clip(text, maxLine))
	}
	if len(texts) > maxDetails {
		cut = append(cut, fmt.Sprintf("%d more are in %s.", len(texts)-maxDetails, jsonFile))
	}
	return cut
}

func (r *Report) partsSection() doc.Section {
	s := doc.Section{ID: "parts", Title: "What ran:"}
	switch {
	case r.Game == "":
	case r.Against != "":
		s.Add(doc.Say("The game is %s, and the base build is %s.", plain.Quote(r.Game), plain.Quote(r.Against)))
	default:
		s.Add(doc.Say("The game is %s. No base build was given, so nothing says what is new.", plain.Quote(r.Game)))
	}
	for _, p := range r.Parts {
		line := doc.Line{Status: string(p.Result), Tone: tones[p.Result], Label: string(p.Name), Text: plain.Clip(p.Summary, maxLine)}
		// What passed may still have a catch, such as a check that expects nothing.
		var catches []string
		for _, item := range p.items(Passed, Skipped) {
			if len(item.Details) > 0 {
				catches = append(catches, item.Name+": "+strings.Join(item.Details, " "))
			}
		}
		line.Details = brief(catches)
		s.Add(line)
	}
	for _, warning := range brief(r.Warnings) {
		s.Field("Warning", warning)
	}
	return s
}

// junit returns a suite for each part, with a case for each item.
func (r *Report) junit() ([]byte, error) {
	parts := r.Parts
	if len(r.named(Skipped)) == len(parts) {
		// Nothing ran, and that must not show as green.
		result := resultOf(r.Cause == check.CauseGame, false)
		parts = append(slices.Clip(parts), Part{Name: "run", Result: result, Summary: r.Summary})
	}
	var suites []junit.Suite
	for _, p := range parts {
		suite := junit.Suite{Name: "playwitness " + string(p.Name), Timestamp: r.FinishedAt.Format(time.RFC3339)}
		for _, item := range p.Items {
			suite.Add(item.junitCase(p.Name))
		}
		// A sweep that finds nothing has no item to stand for it.
		if len(p.items(p.Result)) == 0 {
			suite.Add(Item{Name: "the " + string(p.Name), Result: p.Result, Text: p.Summary, Seconds: p.Seconds}.junitCase(p.Name))
		}
		suites = append(suites, suite)
	}
	return junit.Encode(suites...)
}

func (item Item) junitCase(part PartName) junit.Case {
	c := junit.Case{Name: item.Name, Class: "playwitness." + string(part), Time: item.Seconds}
	if part == Sweep && item.Status != "" {
		c.Name += ": " + plain.Line(item.Text) // findings share their kinds
	}
	lines := append([]string{item.Text}, item.line().Details...)
	if item.Clip != "" {
		lines = append(lines, "Clip: "+item.Clip)
	}
	problem := &junit.Problem{Message: plain.Line(item.Text), Text: strings.TrimSpace(strings.Join(lines, "\n"))}
	switch item.Result {
	case Failed:
		c.Failure = problem
	case Inconclusive:
		c.Error = problem
	case Skipped:
		c.Skipped = problem
	default:
		c.Out = problem.Text
	}
	return c
}
