package check

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/internal/doc"
)

// maxRows is how many rows a section shows. The JSON report has them all.
const maxRows = 30

// Text returns the report for a terminal. Its last line is the verdict.
func (r *Report) Text() string {
	d := r.document()
	d.Title, d.Closing = "", append(d.Closing, d.Title)
	return d.Text()
}

// Markdown returns the report as Markdown, with links to the pictures that work
// from r.Folder.
func (r *Report) Markdown() string { return r.document().Markdown(doc.Options{Folder: r.Folder}) }

// WriteHTML writes the report as one page that needs no other file. It reads the
// pictures from project, which is the folder given as Options.Project.
func (r *Report) WriteHTML(w io.Writer, project fs.FS) error {
	return r.document().WriteHTML(w, doc.Options{Files: project})
}

func (r *Report) document() doc.Document {
	d := doc.Document{
		Title:   strings.ToUpper(string(r.Verdict)) + ". " + r.Summary,
		Game:    r.game,
		Time:    r.FinishedAt,
		Verdict: string(r.Verdict),
	}
	for _, c := range r.Checks {
		d.Lead = append(d.Lead, c.line())
	}
	d.Add(
		section("game", "The game's failures:", r.findings(CauseGame)),
		section("test", "The test's failures, which say nothing about the game:", r.findings(CauseTest)),
		r.clipsSection(),
		section("accepted", "Pictures that were accepted without being compared. Look at each before you commit it:", list.Map(r.Accepted, row)),
		section("errors", "Errors that the game had:", list.Map(r.Errors, row)),
		section("stand-ins", "How this run differed from a player's:", list.Map(r.StandIns, row)),
		section("warnings", "Warnings:", list.Map(r.Warnings, row)),
		section("hooks", "Controls with no stable hook:", list.Map(r.MissingHooks, func(h MissingHook) doc.Line { return row(h.Element + ": add " + h.Add) })),
	)
	if u := r.Usage; u.Calls > 0 {
		d.Closing = append(d.Closing, fmt.Sprintf("Asked %s in %s: %d tokens in, %d cached, %d out.",
			cmp.Or(plain.List(u.Models), "a model"), plain.Count(u.Calls, "call"), u.Tokens.Input, u.Tokens.Cached, u.Tokens.Output))
	}
	if r.Folder != "" {
		d.Closing = append(d.Closing, "Saved in "+r.Folder+".")
	}
	return d
}

func (c CheckResult) line() doc.Line {
	tones := map[Result]doc.Tone{Passed: doc.Good, Failed: doc.Bad, Skipped: doc.Care}
	line := doc.Line{Status: string(c.Result), Tone: tones[c.Result], Text: c.Name}
	if scored := list.Filter(c.Looks, func(l LookResult) bool { return l.Score > 0 }); len(scored) > 0 {
		line.Text += " (scored " + plain.Some(list.Map(scored, func(l LookResult) string { return strconv.Itoa(l.Score) }), 5) + " of 5)"
	}
	// Every check that did not run has the same reason, which the findings give.
	if c.Result != Skipped {
		line.Details = c.Notes
	}
	for i, s := range c.Steps {
		if s.Picture != "" {
			caption := fmt.Sprintf("%s, after step %d: %s", c.Name, i+1, s.Text)
			line.Pictures = append(line.Pictures, doc.Picture{Path: s.Picture, Name: strconv.Itoa(i + 1), Caption: caption})
		}
	}
	return line
}

func (r *Report) findings(cause Cause) []doc.Line {
	return list.Map(list.Filter(r.Findings, func(f Finding) bool { return f.Cause == cause }), func(f Finding) doc.Line {
		// A failed launch quotes several lines of its command's output.
		lines := strings.Split(f.Text, "\n")
		line := doc.Line{Row: true, Text: lines[0], Details: lines[1:], Figure: doc.Picture{Path: f.Picture, Caption: "The screen at the failure"}}
		line.Key = strconv.Itoa(slices.Index(r.Findings, f) + 1)
		if f.Expected != "" {
			line.Pair = &doc.Pair{
				Before: doc.Picture{Path: f.Expected, Name: "accepted", Caption: "The accepted picture"},
				After:  doc.Picture{Path: f.Picture, Name: "now", Caption: "The screen in this run"},
			}
			line.Figure, line.Details = doc.Picture{}, append(line.Details, "Accepted picture: "+f.Expected)
		}
		if f.Check != "" {
			line.Text = f.Check + ", " + line.Text
		}
		return line
	})
}

func (r *Report) clipsSection() doc.Section {
	s := doc.Section{ID: "clips", Title: "Clips of the failed checks:"}
	for _, c := range r.Checks {
		if c.Clip != "" || c.ClipNote != "" {
			s.Add(doc.Line{Row: true, Text: c.Name, Caveat: c.ClipNote, Figure: doc.Picture{Path: c.Clip, Caption: "The last seconds before the failure"}})
		}
	}
	return s
}

func row(text string) doc.Line { return doc.Line{Row: true, Text: text} }

func section(id, title string, rows []doc.Line) doc.Section {
	s := doc.Section{ID: id, Title: title}
	for _, line := range rows[:min(len(rows), maxRows)] {
		s.Add(line)
	}
	if len(rows) > maxRows {
		s.Add(doc.Say("and %d more in the JSON report", len(rows)-maxRows))
	}
	return s
}
