package route

import (
	"fmt"
	"path"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/sound"
)

var tones = map[Status]doc.Tone{Same: doc.Good, Changed: doc.Care, Repaired: doc.Care, Lost: doc.Bad, Failed: doc.Bad, Inconclusive: doc.Care}

func (r *Report) document() doc.Document {
	d := doc.Document{Title: "Routes on " + kept.GameName(r.Game, r.project), Time: r.StartedAt, Verdict: r.verdict()}
	if r.Against != "" {
		d.Title += ", against " + r.Against
	}
	for _, warning := range r.Warnings {
		d.Lead = append(d.Lead, doc.Line{Label: "Warning", Text: warning})
	}
	for _, result := range r.Routes {
		line, evidence := result.line(), result.section()
		line.Key, evidence.Key = result.Name, result.Name
		d.Lead = append(d.Lead, line)
		d.Add(evidence)
	}
	d.Closing = r.closing()
	return d
}

func (r *Report) verdict() string {
	switch {
	case r.Failed():
		return "failed"
	case r.Passed():
		return "passed"
	}
	return "inconclusive"
}

func (r *Report) closing() []string {
	counts, acceptable := map[Status]int{}, false
	for _, result := range r.Routes {
		counts[result.Status]++
		acceptable = acceptable || (result.Status == Changed || result.Status == Repaired) && !result.Accepted
	}
	var parts []string
	for _, status := range []Status{Same, Changed, Repaired, Lost, Failed, Inconclusive} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	if len(parts) == 0 {
		return []string{"This shard has no routes."}
	}
	closing := []string{fmt.Sprintf("%s in %.1f s: %s.", plain.Count(len(r.Routes), "route"), r.Seconds, strings.Join(parts, ", "))}
	if acceptable {
		closing = append(closing, "If the game is meant to be this way, run again with --accept to keep the routes as they are now.")
	}
	if counts[Same] < len(r.Routes) && r.Folder != "" {
		closing = append(closing, "The report with its pictures: "+path.Join(r.Folder, "report.html"))
	}
	return closing
}

// line sums the result up.
func (r Result) line() doc.Line {
	l := doc.Line{Status: string(r.Status), Tone: tones[r.Status], Text: r.Name + ": " + r.Reason + "."}
	switch {
	case r.Status == Same && r.Until == "":
		l.Text = r.Name + ": it ends on the same picture."
	case r.Status == Same:
		l.Text = fmt.Sprintf("%s: it arrives at %q.", r.Name, r.Until)
	case r.Accepted:
		l.Text += " It was accepted."
	}
	l.Caveat = caveat(r.Until, r.Placed)
	l.Details = append(l.Details, r.Notes...)
	if r.FrameCost != nil {
		l.Details = append(l.Details, r.FrameCost.sentence())
	}
	return l
}

// caveat says what weakens a route, if anything does.
func caveat(until string, placed []string) string {
	var sentences []string
	if len(placed) > 0 {
		sentences = append(sentences, fmt.Sprintf("It rests on a placement (%s), so it does not show that a player can get there.", plain.List(placed)))
	}
	if until == "" {
		sentences = append(sentences, "Its arrival is known only by its picture, which is weaker: it cannot be repaired, and any change to that picture makes it inconclusive.")
	}
	return strings.Join(sentences, " ")
}

// section holds the evidence for the result.
func (r Result) section() doc.Section {
	s := doc.Section{ID: r.Name, Title: fmt.Sprintf("%s, %s:", r.Name, r.Status)}
	if len(r.Repair) > 0 {
		s.Add(doc.Say("These changes were found in %s, and replayed from boot:", plain.Count(r.Tries, "trial")))
	}
	for _, change := range r.Repair {
		s.Add(doc.Row("%s", change))
	}
	s.Clip(r.Clip, "The last seconds before it goes wrong", r.ClipNote)
	if r.Parting != nil {
		s.Add(r.parting())
	}
	for _, change := range r.Sounds {
		s.Add(doc.Row("%s", sound.Describe(change)))
	}
	for _, p := range r.Pairs {
		s.Add(p.line(r.Status))
	}
	for _, in := range r.Errors[:min(len(r.Errors), 3)] {
		if in.Stack != "" {
			s.Add(doc.Code{Text: in.Stack})
		}
	}
	if r.Command != "" {
		s.Add(doc.Code{Label: "There may well be another way. To let a model look for one", Text: r.Command})
	}
	for _, text := range r.StandIns {
		s.Add(doc.Row("%s", text))
	}
	return s
}

func (r Result) parting() doc.Line {
	p := r.Parting
	l := doc.Say("The best run reaches %d of %s. It keeps up with the route until %s, and misses %s.", r.Reached, plain.Count(r.Milestones, "milestone"), p.At, p.Missed)
	if p.Surprise != "" {
		l.Text += fmt.Sprintf(" It shows %q, which the route never did.", p.Surprise)
	}
	if p.Estimated {
		l.Caveat = "The game gives no place for the player, so this is an estimate from its pictures and text. It may have gone wrong sooner."
	}
	l.Figure = doc.Picture{Path: p.Picture, Caption: "The last moment at which the best run keeps up with the route"}
	return l
}

func (p Pair) line(status Status) doc.Line {
	l := doc.Row("%s: %s of the pixels differ, within %dx%d at %d, %d", p.Label, percent(p.Share), p.Region[2], p.Region[3], p.Region[0], p.Region[1])
	if status == Lost || status == Repaired {
		l.Text = p.Label + ", as it was and now"
	}
	l.Details = []string{p.Before, p.After}
	l.Pair = &doc.Pair{
		Before: doc.Picture{Path: p.Before, Name: "before", Caption: p.Label + ", as it was"},
		After:  doc.Picture{Path: p.After, Name: "after", Caption: "The same moment now, with the difference outlined"},
	}
	return l
}

// Text describes the route and lists its milestones, for a terminal.
func (r *Route) Text() string {
	head := doc.Say("%s: %s to %q", r.Name, r.inputs.Time(r.inputs.Length), r.Until)
	if r.Until == "" {
		head = doc.Say("%s: %s to its last picture", r.Name, r.inputs.Time(r.inputs.Length))
	}
	if r.After != "" {
		head.Text += ", after " + r.After
	}
	head.Caveat = caveat(r.Until, r.Placed)
	for i, m := range r.Milestones {
		sign := m.Sign
		if sign == "" {
			sign = "(a picture)"
		}
		head.Details = append(head.Details, fmt.Sprintf("%s:%d at %s: %s", r.Name, i+1, r.inputs.Time(m.Tick), sign))
	}
	return doc.Document{Lead: []doc.Block{head}}.Text()
}
