package sweep

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/disk"
)

// baseline is the sweep that another is compared with.
type baseline struct {
	Dir  string `json:"dir"`
	Game string `json:"game"`
	// Open are its findings that are not known to be gone. Those of a model's
	// experiments are left out, since they would then count towards the outcome.
	Open []Finding `json:"open"`
}

// followUp is an open finding as its tape showed it today.
type followUp struct {
	Finding
	// Excluded is set if it still happens, but the owner's config now allows it.
	Excluded bool `json:"excluded,omitempty"`
}

// recall takes for the baseline the project's latest sweep of the game that is
// whole and says something, if there is one.
func (l *ledger) recall(project string) error {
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
			l.Notes.add(fmt.Sprintf("The sweep in %s could not be read, and was passed over: %v", dir, err))
		case r.Shard == nil && r.Outcome != Inconclusive && identity(r.Game) == identity(l.Game):
			l.Last = &baseline{Dir: dir, Game: r.Game, Open: r.open(files)}
			return nil
		}
	}
	return err
}

// identity is a game's location without the port, which a server may change at
// each start, and without the name of an entry page.
func identity(location string) string {
	if u, err := url.Parse(location); err == nil && u.Host != "" {
		location = u.Hostname() + u.Path
	}
	return path.Clean(strings.TrimSuffix(location, "index.html"))
}

func (r *Report) open(project fs.FS) []Finding {
	if r.Since == nil {
		return r.Findings
	}
	return append(r.Findings, slices.DeleteFunc(r.Since.Earlier, func(f Finding) bool {
		_, err := fs.Stat(project, f.Repro.Tape) // deleting its tape is how the owner lets it go
		return f.Status == Gone || errors.Is(err, fs.ErrNotExist)
	})...)
}

// pair marks the findings that the baseline had too, and returns the rest of
// its own. Each is paired once: in the same place, or else where an edit may have moved it.
func (b *baseline) pair(findings []Finding) (unmet []Finding) {
	unmet = slices.Clone(b.Open)
	for _, moved := range []bool{false, true} {
		for i, f := range findings {
			j := slices.IndexFunc(unmet, func(old Finding) bool {
				return old.Kind == f.Kind && old.Subject == f.Subject && (moved || old.Place == f.Place)
			})
			if j >= 0 && f.Status == New {
				findings[i].Status, unmet = StillThere, slices.Delete(unmet, j, j+1)
			}
		}
	}
	return unmet
}

// compare accounts in the report for every open finding of the baseline, so
// that a sweep that could not verify them does not lose them.
func (l *ledger) compare(r *Report) {
	if l.Last == nil {
		return
	}
	r.Since = &Since{Dir: l.Last.Dir, Game: l.Last.Game, Earlier: []Finding{}}
	for _, old := range l.Last.pair(r.Findings) {
		same := func(f Finding) bool { return f.ID == old.ID }
		old.Status, old.CaveatKind, old.Caveat = NotReached, "", "its tape was not played"
		now := followUp{Finding: old}
		if i := slices.IndexFunc(l.FollowUps, func(f followUp) bool { return same(f.Finding) }); i >= 0 {
			now = l.FollowUps[i]
		}
		switch {
		case now.Excluded:
			r.Notes = append(r.Notes, "The profile or the ignore list now allows a finding of the last sweep: "+old.Title)
		case now.Status != Gone && old.Kind == DeadInput && l.Alive.has(old.Subject):
			r.Notes = append(r.Notes, fmt.Sprintf("The input %q, which the last sweep took for dead, does something.", quote(old.Subject)))
		case now.Status == StillThere:
			r.Findings, r.Unconfirmed = append(r.Findings, now.Finding), slices.DeleteFunc(r.Unconfirmed, same)
		case slices.ContainsFunc(r.Unconfirmed, same):
			old.Caveat = "a bot saw it again, but no replay did"
			r.Since.Earlier = append(r.Since.Earlier, old)
		default:
			r.Since.Earlier = append(r.Since.Earlier, now.Finding)
		}
	}
}

// followUpAll plays the tapes of the baseline's findings that no bot met.
func (s *sweeper) followUpAll(ctx context.Context) error {
	if s.ledger.Last == nil {
		return nil
	}
	for _, old := range s.ledger.Last.pair(s.ledger.list(s.ledger.Findings, nil)) {
		s.progress("Verifying the last sweep's %s", old.Kind)
		now, err := s.followUp(ctx, old)
		if err != nil {
			return err
		}
		s.ledger.FollowUps = append(s.ledger.FollowUps, now)
	}
	return nil
}

func (s *sweeper) followUp(ctx context.Context, old Finding) (followUp, error) {
	now, v := followUp{Finding: old}, Verification{Status: NotReached}
	project := os.DirFS(s.opts.Project)
	data, err := fs.ReadFile(project, old.Repro.Tape)
	var f *reproFile
	if err == nil {
		f, err = readRepro(bytes.NewReader(data))
	}
	switch {
	case err != nil:
		v.Reason = "its tape could not be read: " + quote(err.Error())
	case !s.replayable(&f.Tape):
		v.Reason = "its run wrote to a server, so it was not replayed"
	default:
		if v, now.Excluded, err = s.verifyToday(ctx, f); err != nil {
			return now, err
		}
	}
	if now.Status, now.CaveatKind, now.Caveat = v.Status, "", v.Reason; v.Status != StillThere {
		return now, nil
	}
	now.Bot, now.FoundAtStep = "", 0
	now.CaveatKind, now.Caveat = CaveatCarried, "no bot met it this time, but the last sweep's tape still shows it"
	now.Repro.Data, now.Repro.Reproduced, now.Repro.Tries = data, v.Reproduced, v.Tries
	if old.Picture != "" {
		if now.PNG, err = fs.ReadFile(project, old.Picture); err != nil {
			s.note("The picture %s could not be read.", quote(old.Picture))
		}
	}
	return now, nil
}

// verifyToday verifies a repro under its own profile and ignore list and, if
// they have changed, under today's. What only its own shows is excluded, not gone.
func (s *sweeper) verifyToday(ctx context.Context, f *reproFile) (_ Verification, excluded bool, err error) {
	h := &harness{game: s.game, mayRewrite: s.mayRewrite, limit: s.limit}
	defer func() { s.replayTicks.Add(h.replayTicks.Load()) }()
	then, err := h.verify(ctx, f)
	unchanged := reflect.DeepEqual(f.Profile.over(Profile{}), s.Profile) && slices.Equal(f.Ignore, s.ignore)
	if err != nil || unchanged || then.Status == Gone {
		return then, false, err
	}
	f.Profile, f.Ignore = s.Profile, s.ignore
	today, err := h.verify(ctx, f)
	return today, then.Status == StillThere && today.Reproduced == 0 && today.Tries == f.misses(), err
}
