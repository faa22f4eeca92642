package sweep

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// maxWords is how many phrases of a repro a report shows. Its tape has them all.
const maxWords = 40

// Text returns the report for a terminal.
func (r *Report) Text() string { return r.document().Text() }

// Markdown returns the report as Markdown, whose links start from the project.
func (r *Report) Markdown() string { return r.document().Markdown(doc.Options{}) }

// WriteHTML writes the report as one page that holds its pictures. It reads
// them from project, which is the project's folder, and may be nil for a sweep
// that was not saved.
func (r *Report) WriteHTML(w io.Writer, project fs.FS) error {
	return r.document().WriteHTML(w, doc.Options{Files: project})
}

// document describes the report once, for every format.
func (r *Report) document() doc.Document {
	var lead doc.Section
	lead.Field("Incomplete", r.Reason)
	for _, warning := range r.Warnings {
		lead.Field("Warning", warning)
	}
	lead.Add(doc.Row("%s in %s, %d with replays, in %.1f s", plain.Count(r.Steps, "step"), plain.Count(r.Coverage.Runs, "run"), r.TotalSteps, r.WallSeconds))
	lead.Field("Reached", r.Coverage.reached())
	for _, name := range slices.Sorted(maps.Keys(r.Coverage.SkippedRoutes)) {
		lead.Field("Skipped the starts of "+name, r.Coverage.SkippedRoutes[name])
	}
	lead.Field("Saved in", r.Dir)
	d := doc.Document{
		Title:   fmt.Sprintf("Sweep of %s: %s", cmp.Or(r.Name, r.Game), r.summary()),
		Lead:    lead.Blocks,
		Closing: []string{"A sweep knows only what its bots reached and its checks can see. It cannot tell whether the game is fun or right."},
	}
	d.Add(
		findingsSection("Findings", r.Findings, r.Since != nil),
		findingsSection("Seen, but not claimed", r.Unconfirmed, false),
		r.sinceSection(), r.adviceSection(), r.coverageSection(),
		listSection("Where the test differs from a player's machine", r.StandIns),
		listSection("Notes", r.Notes),
	)
	return d
}

// summary is the end of the first line, which may be all that someone reads.
func (r *Report) summary() string {
	summary := string(r.Outcome)
	switch {
	case r.Outcome == HasFindings:
		summary = plain.Count(len(r.Findings), "finding")
	case r.Outcome == Clean && len(r.Unconfirmed) > 0:
		summary = fmt.Sprintf("nothing confirmed, %d seen but not claimed", len(r.Unconfirmed))
	case r.Outcome == Clean && len(r.Coverage.Endings) == 0:
		summary = "nothing found, but no bot was seen to reach an ending"
	case r.Outcome == Clean && r.Coverage.NeverWon:
		summary = "nothing found, but no bot won"
	case r.Outcome == Clean:
		summary = "nothing found"
	}
	if n := len(r.Coverage.SkippedRoutes); n > 0 {
		summary += fmt.Sprintf(" (the starts of %s were skipped)", plain.Count(n, "route"))
	}
	if r.CutShort || r.Coverage.CutRuns > 0 {
		summary += " (cut short by time)"
	}
	return summary
}

// reached says how far into the game the bots got.
func (c Coverage) reached() string {
	if c.Runs == 0 {
		return ""
	}
	var parts []string
	if len(c.Scenes) > 0 {
		parts = append(parts, fmt.Sprintf("%s (%s)", plain.Count(len(c.Scenes), "scene"), strings.Join(c.Scenes, ", ")))
	}
	if c.OpenCells > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s", c.Cells, plain.Count(c.OpenCells, "open cell")))
	}
	if len(c.Endings) == 0 {
		return strings.Join(append(parts, "no ending that the sweep could recognise"), "; ")
	}
	endings := fmt.Sprintf("%s (%s)", plain.Count(len(c.Endings), "ending"), strings.Join(c.Endings, ", "))
	if c.NeverWon {
		endings += ", but no win"
	}
	return strings.Join(append(parts, endings), "; ")
}

func listSection(title string, lines []string) doc.Section {
	s := doc.Section{Title: title}
	for _, line := range lines {
		s.Add(doc.Row("%s", line))
	}
	return s
}

func findingsSection(title string, findings []Finding, withStatus bool) doc.Section {
	all := doc.Section{Title: title}
	for i, f := range findings {
		status := ""
		if withStatus {
			status = ", " + strings.ReplaceAll(string(f.Status), "-", " ")
		}
		all.Add(f.section(fmt.Sprintf("%d. %s (%s %s%s)", i+1, f.Title, f.Severity, f.Kind, status)))
	}
	return all
}

func (f Finding) section(title string) doc.Section {
	s := doc.Section{Title: title, Key: f.ID}
	s.Field("Where", f.Place)
	s.Field("Condition", f.Condition)
	s.Field("Caveat", f.Caveat)
	s.Field("Steps", f.steps())
	if f.Repro.Tries > 0 {
		s.Field("Replayed", fmt.Sprintf("%d of %d times showed it", f.Repro.Reproduced, f.Repro.Tries))
	}
	if f.Bot != "" {
		s.Field("Met by", fmt.Sprintf("%s, seed %d, at step %d of the sweep", f.Bot, f.Seed, f.FoundAtStep))
	}
	s.Field("Hint", f.Hint)
	var state []string
	for _, name := range slices.Sorted(maps.Keys(f.State)) {
		// A map shows the same as the nested values, and better.
		if f.State[name] != "" && (len(f.Map) == 0 || !strings.Contains(name, ".")) {
			state = append(state, name+"="+f.State[name])
		}
	}
	s.Field("State", strings.Join(state, ", "))
	s.Field("Tape", f.Repro.Tape)
	if f.Picture != "" {
		s.Add(doc.Line{Figure: doc.Picture{Path: f.Picture, Caption: "The screen at the failure"}})
	}
	s.Clip(f.Clip, "The steps that lead to the failure", f.ClipNote)
	if len(f.Map) > 0 {
		rows := make([]string, len(f.Map))
		for i, row := range f.Map {
			rows[i] = world.MapRow(row)
		}
		s.Add(doc.Code{Label: "The map", Text: strings.Join(rows, "\n")})
	}
	return s
}

func (f Finding) steps() string {
	start, words := "from the start", f.Repro.Words
	switch {
	case f.From != "" && f.Placed:
		start = "after the route " + f.From + ", with the player placed"
	case f.From != "":
		start = "after the route " + f.From
	case f.Placed:
		start = "after the setup, which placed the player"
	}
	if len(words) == 0 {
		return "none: it is there " + start
	}
	if len(words) > maxWords {
		words = append(words[:maxWords:maxWords], "and on as in the tape")
	}
	return fmt.Sprintf("%d %s: %s", f.Repro.Steps, start, strings.Join(words, "; "))
}

func (r *Report) sinceSection() doc.Section {
	s := doc.Section{Title: "Since the last sweep"}
	if r.Since == nil {
		return s
	}
	counts := map[Status]int{}
	for _, f := range slices.Concat(r.Findings, r.Since.Earlier) {
		counts[f.Status]++
	}
	s.Add(doc.Row("%d new, %d still there and %d gone since %s", counts[FirstSeen], counts[StillThere], counts[Gone], r.Since.Dir))
	if r.Since.Game != r.Game {
		s.Field("That one swept", r.Since.Game)
	}
	for _, f := range r.Since.Earlier {
		if f.Status == Gone {
			s.Field("Gone, by its tape", f.Title)
			s.Field("Caveat", f.Caveat)
		} else {
			s.Field("Not known to be gone", fmt.Sprintf("%s (%s)", f.Title, f.Caveat))
		}
	}
	return s
}

func (r *Report) adviceSection() doc.Section {
	s, a := doc.Section{Title: "A model's guesses", Card: doc.Card{Style: doc.Claims}}, r.Advice
	if a == nil {
		return s
	}
	s.Add(doc.Row("%s: %s, %s, %s", a.Model, plain.Count(a.Calls, "call"), plain.Count(a.Usage.Total(), "token"), plain.Count(a.Experiments, "experiment")))
	all := slices.Concat(r.Findings, a.Findings)
	for rank, h := range a.Ranking {
		if i := slices.IndexFunc(all, func(f Finding) bool { return f.ID == h.Finding }); i >= 0 {
			s.Add(doc.Row("Rank %d: %s. The model's hypothesis, not checked: %s", rank+1, all[i].Title, h.Text))
		}
	}
	if len(a.Findings) > 0 {
		s.Add(findingsSection("Found in its experiments, and not counted in the outcome", a.Findings, false))
	}
	return s
}

func (r *Report) coverageSection() doc.Section {
	s, c := doc.Section{Title: "Coverage"}, r.Coverage
	if len(c.Bots) > 0 {
		s.Field("Bots", fmt.Sprintf("%s, on %s from %d", plain.List(c.Bots), plain.Count(c.Seeds, "seed"), c.Seed))
	}
	s.Field("Bots that need a map and the avatar's position", plain.List(c.SkippedBots))
	if r.GameSeconds > 0 {
		s.Field("Game time", fmt.Sprintf("%g s", r.GameSeconds))
	}
	s.Field("Started at the routes", strings.Join(c.Starts, ", "))
	s.Field("Events", strings.Join(c.Events, ", "))
	s.Field("Built-in profile", c.Profile)
	s.Add(doc.Row("%d of %d oracles ran: %s", len(r.Ran), len(r.Ran)+len(r.Skipped), plain.List(r.Ran)))
	addSkips(&s, "Skipped ", r.Skipped)
	s.Field("Conditions tested", plain.List(c.Conditions))
	var conditions []Skip
	for _, name := range slices.Sorted(maps.Keys(c.SkippedConditions)) {
		conditions = append(conditions, Skip{Kind(name), c.SkippedConditions[name]})
	}
	addSkips(&s, "Not tested under ", conditions)
	return s
}

// addSkips adds a line for each reason, which names all that was skipped for it.
func addSkips(s *doc.Section, intro string, skips []Skip) {
	var reasons []string
	checks := map[string][]Kind{}
	for _, skip := range skips {
		if checks[skip.Reason] == nil {
			reasons = append(reasons, skip.Reason)
		}
		checks[skip.Reason] = append(checks[skip.Reason], skip.Check)
	}
	for _, reason := range reasons {
		s.Field(intro+plain.List(checks[reason]), reason)
	}
}
