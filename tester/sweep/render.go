package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
)

// maxWords is how many phrases of a repro a report shows. Its tape has them all.
const maxWords = 40

// Text returns the report for a terminal.
func (r *Report) Text() string { return r.render(&page{escape: plain.Line}) }

// Markdown returns the report as Markdown, whose links start from the project.
func (r *Report) Markdown() string { return r.markdown("") }

// markdown leaves the folder in which the page will lie off its links.
func (r *Report) markdown(folder string) string {
	return r.render(&page{escape: plain.Markdown, markdown: true, folder: folder})
}

// page writes one layout as text or as Markdown, and escapes all that it is given.
type page struct {
	strings.Builder
	escape   func(string) string
	markdown bool
	folder   string
}

func (p *page) heading(level int, format string, args ...any) {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	text := p.escape(fmt.Sprintf(format, args...))
	switch {
	case p.markdown:
		fmt.Fprintf(p, "%s %s\n\n", strings.Repeat("#", level), text)
	case level == 2:
		fmt.Fprintf(p, "%s\n", strings.ToUpper(text))
	default:
		fmt.Fprintf(p, "%s\n", text)
	}
}

func (p *page) item(format string, args ...any) {
	bullet := "  "
	if p.markdown {
		bullet = "- "
	}
	fmt.Fprintf(p, "%s%s\n", bullet, p.escape(fmt.Sprintf(format, args...)))
}

// field writes a labelled item, unless it is empty.
func (p *page) field(label, text string) {
	if text != "" {
		p.item("%s: %s", label, text)
	}
}

func (p *page) picture(path string) {
	if path != "" && p.markdown {
		link := url.URL{Path: strings.TrimPrefix(path, p.folder)}
		fmt.Fprintf(p, "\n![The screen at the failure](<%s>)\n", link.EscapedPath())
	} else {
		p.field("Picture", path)
	}
}

func (p *page) drawing(rows []string) {
	if len(rows) > 0 && p.markdown {
		p.WriteString("\nThe map:\n\n") // ends the list, so that the indent means code
	}
	for _, row := range rows {
		fmt.Fprintf(p, "    %s\n", mapRow(row))
	}
}

// mapRow keeps a row's spaces, which other text loses.
func mapRow(row string) string {
	return strings.TrimRight(plain.Text(strings.ReplaceAll(row, "\n", " ")), " ")
}

func (r *Report) render(p *page) string {
	p.heading(1, "Sweep of %s: %s", cmp.Or(r.Name, r.Game), r.summary())
	p.field("Incomplete", r.Reason)
	p.item("%s in %s, %d with replays, in %.1f s", plain.Count(r.Steps, "step"), plain.Count(r.Coverage.Runs, "run"), r.TotalSteps, r.WallSeconds)
	p.field("Saved in", r.Dir)
	p.findings("Findings", r.Findings, r.Since != nil)
	p.findings("Seen, but not claimed", r.Unconfirmed, false)
	r.renderSince(p)
	r.renderAdvice(p)
	r.renderCoverage(p)
	if len(r.Notes) > 0 {
		p.heading(2, "Notes")
	}
	for _, note := range r.Notes {
		p.item("%s", note)
	}
	p.WriteString("\nA sweep knows only what its bots reached and its checks can see. It cannot tell whether the game is fun or right.\n")
	return p.String()
}

func (r *Report) summary() string {
	switch {
	case r.Outcome == HasFindings:
		return plain.Count(len(r.Findings), "finding")
	case r.Outcome == Clean && len(r.Unconfirmed) > 0:
		return fmt.Sprintf("nothing confirmed, %d seen but not claimed", len(r.Unconfirmed))
	case r.Outcome == Clean:
		return "nothing found"
	}
	return string(r.Outcome)
}

func (p *page) findings(title string, findings []Finding, withStatus bool) {
	if len(findings) > 0 {
		p.heading(2, "%s", title)
	}
	for i, f := range findings {
		status := ""
		if withStatus {
			status = ", " + strings.ReplaceAll(string(f.Status), "-", " ")
		}
		p.heading(3, "%d. %s (%s %s%s)", i+1, f.Title, f.Severity, f.Kind, status)
		p.field("Where", f.Place)
		p.field("Caveat", f.Caveat)
		p.field("Steps", f.steps())
		if f.Repro.Tries > 0 {
			p.item("Replayed: %d of %d times showed it", f.Repro.Reproduced, f.Repro.Tries)
		}
		if f.Bot != "" {
			p.item("Met by: %s, seed %d, at step %d of the sweep", f.Bot, f.Seed, f.FoundAtStep)
		}
		p.field("Hint", f.Hint)
		var state []string
		for _, name := range slices.Sorted(maps.Keys(f.State)) {
			// A map says the same as the nested values, and better.
			if f.State[name] != "" && (len(f.Map) == 0 || !strings.Contains(name, ".")) {
				state = append(state, name+"="+f.State[name])
			}
		}
		p.field("State", strings.Join(state, ", "))
		p.field("Tape", f.Repro.Tape)
		p.picture(f.Picture)
		p.drawing(f.Map)
	}
}

func (f Finding) steps() string {
	start, words := "from the start", f.Repro.Words
	if f.Placed {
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

func (r *Report) renderSince(p *page) {
	if r.Since == nil {
		return
	}
	counts := map[Status]int{}
	for _, f := range slices.Concat(r.Findings, r.Since.Earlier) {
		counts[f.Status]++
	}
	p.heading(2, "Since the last sweep")
	p.item("%d new, %d still there and %d gone since %s", counts[FirstSeen], counts[StillThere], counts[Gone], r.Since.Dir)
	if r.Since.Game != r.Game {
		p.field("That one swept", r.Since.Game)
	}
	for _, f := range r.Since.Earlier {
		if f.Status == Gone {
			p.field("Gone, by its tape", f.Title)
			p.field("Caveat", f.Caveat)
		} else {
			p.item("Not known to be gone: %s (%s)", f.Title, f.Caveat)
		}
	}
}

func (r *Report) renderAdvice(p *page) {
	a := r.Advice
	if a == nil {
		return
	}
	p.heading(2, "A model's guesses")
	p.item("%s: %s, %s, %s", a.Model, plain.Count(a.Calls, "call"), plain.Count(a.Usage.Total(), "token"), plain.Count(a.Experiments, "experiment"))
	all := slices.Concat(r.Findings, a.Findings)
	for rank, h := range a.Ranking {
		if i := slices.IndexFunc(all, func(f Finding) bool { return f.ID == h.Finding }); i >= 0 {
			p.item("Rank %d: %s. The model's hypothesis, not checked: %s", rank+1, all[i].Title, h.Text)
		}
	}
	p.findings("Found in its experiments, and not counted in the outcome", a.Findings, false)
}

func (r *Report) renderCoverage(p *page) {
	c := r.Coverage
	p.heading(2, "Coverage")
	if len(c.Bots) > 0 {
		p.item("Bots: %s, on %s from %d", plain.List(c.Bots), plain.Count(c.Seeds, "seed"), c.Seed)
	}
	p.field("Bots that need a map and the avatar's position", plain.List(c.SkippedBots))
	if r.GameSeconds > 0 {
		p.item("Game time: %g s", r.GameSeconds)
	}
	p.field("Scenes", strings.Join(c.Scenes, ", "))
	p.field("Events", strings.Join(c.Events, ", "))
	if c.OpenCells > 0 {
		p.item("Map: %d of %s entered", c.Cells, plain.Count(c.OpenCells, "open cell"))
	}
	p.field("Taken for the game's end", strings.Join(c.Endings, ", "))
	p.field("Built-in profile", c.Profile)
	p.item("%d of %d oracles ran: %s", len(r.Ran), len(oracles()), plain.List(r.Ran))
	var reasons []string
	checks := map[string][]Kind{}
	for _, s := range r.Skipped {
		if checks[s.Reason] = append(checks[s.Reason], s.Check); len(checks[s.Reason]) == 1 {
			reasons = append(reasons, s.Reason)
		}
	}
	for _, reason := range reasons {
		p.item("Skipped %s: %s", plain.List(checks[reason]), reason)
	}
}
