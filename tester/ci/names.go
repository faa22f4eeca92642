package ci

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// A report is read on other machines, often in public. So it names no folder of
// this one, and no part of an address that may be a password or a token.

func (r *runner) newReport() *Report {
	report := &Report{Game: kept.GameName(r.nameOf(r.build.Game), r.Project), project: r.Project}
	if r.Against != nil {
		report.Against = cmp.Or(r.nameOf(r.Against.Game), "unnamed")
	}
	return report
}

// nameOf returns what is left of a game's location. The project itself is ".".
func (r *runner) nameOf(game adapter.GameAdapter) string {
	location := guard.Adapter(game).Traits().Location
	if !filepath.IsAbs(location) {
		return kept.GameName(location, "")
	}
	if project, err := filepath.Abs(r.Project); err == nil && project == filepath.Clean(location) {
		return "."
	}
	return filepath.Base(filepath.Clean(location))
}

// relative returns what rewrites the paths and the addresses in a job's text.
func (r *runner) relative() *strings.Replacer {
	var pairs []string
	for _, game := range []adapter.GameAdapter{r.build.Game, r.base.game()} {
		if game == nil {
			continue
		}
		if location := guard.Adapter(game).Traits().Location; filepath.IsAbs(location) || strings.Contains(location, "://") {
			pairs = append(pairs, location, r.nameOf(game))
		}
	}
	if project, err := filepath.Abs(r.Project); err == nil && project != filepath.Dir(project) {
		pairs = append(pairs, project+string(filepath.Separator), "", project, ".")
	}
	return strings.NewReplacer(pairs...)
}

// reword rewrites every text that came from a job.
func (r *Report) reword(with *strings.Replacer) {
	all := func(texts []string) (reworded []string) {
		for _, text := range texts {
			reworded = append(reworded, with.Replace(text))
		}
		return reworded
	}
	r.Warnings = all(r.Warnings)
	for i := range r.Parts {
		p := &r.Parts[i]
		p.Summary = with.Replace(p.Summary)
		for j := range p.Items {
			item := &p.Items[j]
			item.Text, item.OnBase, item.ClipNote, item.Details = with.Replace(item.Text), with.Replace(item.OnBase), with.Replace(item.ClipNote), all(item.Details)
		}
	}
}
