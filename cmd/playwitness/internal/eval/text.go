package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
)

// Text returns the result as tables for a terminal.
func (r *Result) Text() string {
	var b strings.Builder
	for _, g := range r.Games {
		g.write(&b)
	}
	for _, scores := range r.Routes {
		scores.write(&b)
	}
	if len(r.Routes) > 0 && r.Unfinished {
		return b.String() + "Not finished, so these are only some of the edits.\n"
	}
	if len(r.Routes) > 0 {
		return b.String() + map[bool]string{true: "Passed.\n", false: "Not passed.\n"}[r.Passed]
	}
	if r.Unfinished {
		return b.String() + "Not finished, so there is no overall recall or precision.\n"
	}
	verdict := "Passed: every bug on every seed, and no false alarm."
	if !r.Passed {
		verdict = "Not passed."
	}
	fmt.Fprintf(&b, "%s Recall %.2f, precision %.2f.\n", verdict, r.Recall, r.Precision)
	return b.String()
}

func (g Scores) write(b *strings.Builder) {
	const row = "  %-26s %-16s %7s %6s %6s   %7s %6s\n"
	fmt.Fprintf(b, "%-46s%-23s%s\n", strings.ToUpper(g.Game), "all bots", "mash alone")
	fmt.Fprintf(b, row, "bug", "kind", "found", "steps", "repro", "found", "steps")
	steps, repros := 0, 0
	for i, bug := range g.Bugs {
		mash := g.Baseline.Bugs[i]
		fmt.Fprintf(b, row, bug.Name, bug.Kind, bug.found(), bug.figure(bug.MedianSteps), bug.figure(bug.MedianRepro), mash.found(), mash.figure(mash.MedianSteps))
		steps, repros = steps+bug.MedianSteps, repros+bug.MedianRepro
	}
	fmt.Fprintf(b, "  Steps to find and repro lengths are medians, which sum to %d and %d.\n", steps, repros)
	g.Score.write(b, "All bots")
	g.Baseline.write(b, "Mash alone")
	fmt.Fprintf(b, "  The clean game was swept on %s.\n", plain.Count(g.CleanSeeds, "seed"))
	if len(g.Together) > 0 {
		fmt.Fprintf(b, "  With all %d bugs on, a seed found at least %d and at most %d.\n", len(g.Bugs), slices.Min(g.Together), slices.Max(g.Together))
	}
	if g.Advised != nil {
		fmt.Fprintf(b, "\n%s", g.Advised.Text())
	}
	b.WriteString("\n")
}

func (s Score) write(b *strings.Builder, who string) {
	fmt.Fprintf(b, "  %s: recall %.2f, precision %.2f. Recall by seed:", who, s.Recall, s.Precision)
	for _, recall := range s.RecallBySeed {
		fmt.Fprintf(b, " %.2f", recall)
	}
	b.WriteString("\n")
	for _, alarm := range s.FalseAlarms {
		fmt.Fprintf(b, "    False alarm with %s\n", plain.Line(alarm))
	}
}

func (s BugScore) found() string { return fmt.Sprintf("%d/%d", s.Found, s.Seeds) }

func (s BugScore) figure(n int) string {
	if s.Found == 0 {
		return "-"
	}
	return fmt.Sprint(n)
}
