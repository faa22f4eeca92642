package sweep

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// baseline is the sweep that another is compared with.
type baseline struct {
	Dir  string `json:"dir"`
	Game string `json:"game"`
	// Open are its findings that are not known to be gone. Those of a model's
	// experiments are left out, since they would then count towards the outcome.
	Open []Finding `json:"open"`
}

// recall finds the baseline: the project's latest sweep of this game that is
// neither a shard nor inconclusive. There may be none.
func (all *results) recall(project string) error {
	if project == "" {
		return nil
	}
	// Paths come from files, so they are kept within the project.
	files := os.DirFS(project)
	ids, err := disk.IDs(filepath.Join(project, sweepsDir))
	for _, id := range slices.Backward(ids) {
		dir := filepath.ToSlash(disk.Dir(sweepsDir, id))
		data, err := fs.ReadFile(files, dir+"/report.json")
		var r *Report
		if err == nil {
			r, err = ReadReport(bytes.NewReader(data))
		}
		switch {
		case errors.Is(err, fs.ErrNotExist): // interrupted, or still running
		case err != nil:
			all.Notes.Add(fmt.Sprintf("The sweep in %s could not be read, and was passed over: %v", dir, err))
		case r.ShardData == nil && r.Outcome != Inconclusive && identity(r.Game, project) == identity(all.Game, project):
			all.Last = &baseline{Dir: dir, Game: r.Game, Open: r.open(files)}
			return nil
		}
	}
	return err
}

// identity returns what two locations have in common if they are of one game.
//
// A URL goes without its port, which a server may change at each start. A path
// is made absolute, since the command gives it from the project, and a host
// program from its working directory or in full. Neither keeps an index.html.
func identity(location, project string) string {
	if u, err := url.Parse(location); err == nil && u.Host != "" {
		return path.Clean(strings.TrimSuffix(u.Hostname()+u.Path, "index.html")) + "?" + u.RawQuery + "#" + u.Fragment
	}
	location = filepath.Clean(filepath.FromSlash(strings.TrimSuffix(location, "index.html")))
	candidates := []string{filepath.Join(project, location), location}
	if filepath.IsAbs(location) {
		candidates = candidates[1:]
	}
	for _, candidate := range candidates {
		if abs, err := filepath.Abs(candidate); err == nil {
			if resolved, err := filepath.EvalSymlinks(abs); err == nil {
				return resolved
			}
		}
	}
	return location // it is no file, as "the bundled dungeon" is not
}

// open returns the report's findings, and those of earlier sweeps that it could not show to be gone.
func (r *Report) open(project fs.FS) []Finding {
	if r.Since == nil {
		return r.Findings
	}
	return append(r.Findings, slices.DeleteFunc(r.Since.Earlier, func(f Finding) bool {
		_, err := fs.Stat(project, f.Repro.Tape) // deleting its tape is how the owner lets it go
		return f.Status == Gone || errors.Is(err, fs.ErrNotExist)
	})...)
}

// has reports whether there is a baseline in which the failure is open.
func (b *baseline) has(key oracle.Key) bool {
	return b != nil && hasID(b.Open, key.ID())
}

// packTapes puts each finding's tape beside its path, for a merge in another project.
func (b *baseline) packTapes(project string) {
	if b == nil {
		return
	}
	for i, f := range b.Open {
		// One that cannot be read is reported by its follow-up.
		if data, err := fs.ReadFile(os.DirFS(project), f.Repro.Tape); err == nil && json.Valid(data) {
			b.Open[i].Repro.Data = data
		}
	}
}

// pair marks each new finding that is one of the old ones, and returns the rest
// of those. Each is paired once.
func pair(old, findings []Finding, same func(old, f Finding) bool) (unmet []Finding) {
	unmet = slices.Clone(old)
	for i, f := range findings {
		if j := slices.IndexFunc(unmet, func(old Finding) bool { return same(old, f) }); j >= 0 && f.Status == FirstSeen {
			findings[i].Status, unmet = StillThere, slices.Delete(unmet, j, j+1)
		}
	}
	return unmet
}

func sameID(a, b Finding) bool { return a.ID == b.ID }

// unmet marks the findings that the baseline had too, and returns the rest of the
// baseline's. The same message in another place may be another bug, or the old one
// moved by an edit. What the old tape shows today decides that, where it can.
func (all *results) unmet(findings []Finding) []Finding {
	shownAs := func(old, f Finding) bool { return all.followUpOf(old).ShownAs == f.ID }
	listed := func(old Finding) bool {
		return slices.ContainsFunc(findings, func(f Finding) bool { return shownAs(old, f) })
	}
	moved := func(old, f Finding) bool {
		return old.Kind == f.Kind && old.Subject == f.Subject && (all.followUpOf(old).ShownAs == "" || listed(old))
	}
	unmet := all.Last.Open
	for _, same := range []func(old, f Finding) bool{sameID, shownAs, moved} {
		unmet = pair(unmet, findings, same)
	}
	return slices.DeleteFunc(unmet, listed)
}

// followUpOf returns what an earlier finding's tape showed today. If shards
// disagree, one that saw it fail is believed first, and then one that saw it gone.
func (all *results) followUpOf(old Finding) followUp {
	for _, status := range []Status{StillThere, Gone, NotReached} {
		if i := slices.IndexFunc(all.FollowUps, func(f followUp) bool { return f.ID == old.ID && f.Status == status }); i >= 0 {
			return all.FollowUps[i]
		}
	}
	old.Status, old.Caveat = NotReached, "its tape was not played"
	return followUp{Finding: old}
}

// compare accounts in the report for every open finding of the baseline, so
// that a sweep that could not verify them does not lose them.
func (all *results) compare(r *Report) {
	if all.Last == nil {
		return
	}
	r.Since = &Since{Dir: all.Last.Dir, Game: all.Last.Game, Earlier: []Finding{}}
	for _, old := range all.unmet(r.Findings) {
		same := func(f Finding) bool { return sameID(f, old) }
		now := all.followUpOf(old)
		old.Status, old.CaveatKind, old.Caveat = now.Status, "", now.Caveat
		switch {
		case now.Excluded:
			r.Notes = append(r.Notes, "The profile or the ignore list now allows a finding of the last sweep: "+old.Title)
		case now.Status != Gone && old.Kind == DeadInput && all.Alive.Has(old.Subject):
			r.Notes = append(r.Notes, fmt.Sprintf("The input %q, which the last sweep took for dead, does something.", world.Quote(old.Subject)))
		case now.Status == StillThere:
			r.Findings, r.Unconfirmed = append(r.Findings, now.Finding), slices.DeleteFunc(r.Unconfirmed, same)
		case slices.ContainsFunc(r.Unconfirmed, same):
			old.Status, old.Caveat = NotReached, "a bot saw it again, but no replay did"
			fallthrough
		default:
			r.Since.Earlier = append(r.Since.Earlier, old)
		}
	}
}
