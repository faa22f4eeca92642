package sweep

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/playwitness/playwitness/internal/disk"
)

// sweepsDir is where sweeps are saved, from the project.
const sweepsDir = ".hearth/sweeps"

// save writes the report and its findings' files into the project's next
// sweep folder, and replaces their bytes by their paths. The JSON goes last,
// so a sweep that has it is whole.
func (r *Report) save(project string) error {
	if project == "" {
		return nil
	}
	_, dir, err := disk.NextDir(filepath.Join(project, sweepsDir))
	if err != nil {
		return fmt.Errorf("save the sweep: %w", err)
	}
	r.Dir = path.Join(sweepsDir, filepath.Base(dir))
	write := func(name string, data []byte) string {
		if len(data) == 0 || err != nil {
			return ""
		}
		if err = disk.WriteFile(filepath.Join(dir, name), data); err != nil {
			return ""
		}
		return path.Join(r.Dir, name)
	}
	for i, f := range r.allFindings() {
		// The kind comes from a file when shards are merged, so it is not trusted with a path.
		name := fmt.Sprintf("%02d-%s", i+1, path.Base(filepath.ToSlash(string(f.Kind))))
		if f.Repro.Tape = write(name+".json", f.Repro.Data); f.Repro.Tape != "" {
			f.Repro.Data = nil
		}
		if f.Picture = write(name+".png", f.PNG); f.Picture != "" {
			f.PNG = nil
		}
	}
	write("report.md", []byte(r.markdown(r.Dir+"/")))
	data, jsonErr := json.MarshalIndent(r, "", "  ")
	write("report.json", data)
	if err = errors.Join(err, jsonErr); err != nil {
		return fmt.Errorf("save the sweep: %w", err)
	}
	return nil
}

// allFindings returns every finding that has files of its own.
func (r *Report) allFindings() []*Finding {
	lists := [][]Finding{r.Findings, r.Unconfirmed}
	if r.Advice != nil {
		lists = append(lists, r.Advice.Findings)
	}
	var all []*Finding
	for _, list := range lists {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

// lastSweep returns the project's latest sweep that is whole and says something, or nil.
func (s *sweeper) lastSweep() (*Report, error) {
	ids, err := disk.IDs(filepath.Join(s.opts.Project, sweepsDir))
	for _, id := range slices.Backward(ids) {
		dir := disk.Dir(sweepsDir, id)
		switch r, err := loadReport(filepath.Join(s.opts.Project, dir, "report.json")); {
		case errors.Is(err, fs.ErrNotExist): // interrupted, or still running
		case err != nil:
			s.note("The sweep in %s could not be read, and was passed over: %v", filepath.ToSlash(dir), err)
		case r.Shard == nil && r.Outcome != Inconclusive:
			r.Dir = filepath.ToSlash(dir)
			return r, nil
		}
	}
	return nil, err
}

func loadReport(path string) (_ *Report, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	return ReadReport(f)
}

// open returns the findings that are not known to be gone. Those of a model's
// experiments are left out, since they would then count towards the outcome.
func (r *Report) open() []Finding {
	if r.Since == nil {
		return r.Findings
	}
	return slices.DeleteFunc(slices.Concat(r.Findings, r.Since.Earlier), func(f Finding) bool { return f.Status == Gone })
}

// compareWithLast marks the findings that the last sweep had too, and plays
// the tapes of those that this one did not meet.
func (s *sweeper) compareWithLast(ctx context.Context) error {
	if s.opts.Project == "" {
		return nil
	}
	last, err := s.lastSweep()
	if last == nil {
		return err
	}
	s.ledger.Since = &Since{Dir: last.Dir, Game: last.Game}
	for _, old := range last.open() {
		met := false
		for i, e := range s.ledger.Findings {
			if e.Run != carried && subjectOf(e.Finding) == subjectOf(old) {
				s.ledger.Findings[i].Status, met = StillThere, true
			}
		}
		if !met {
			if err := s.followUp(ctx, old); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sweeper) followUp(ctx context.Context, old Finding) error {
	s.progress("Verifying the last sweep's %s", old.Kind)
	v := Verification{Status: NotReached}
	// The paths come from a file, so they are kept within the project.
	project := os.DirFS(s.opts.Project)
	data, err := fs.ReadFile(project, old.Repro.Tape)
	var f *reproFile
	if err == nil {
		f, err = readRepro(bytes.NewReader(data))
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && old.Status == NotReached:
		return nil // deleting its tape is how the owner lets it go
	case err != nil:
		v.Reason = "its tape could not be read: " + quote(err.Error())
	case !s.replayable(&f.Tape):
		v.Reason = "its run wrote to a server, so it was not replayed"
	default:
		h := &harness{game: s.game, mayRewrite: s.mayRewrite, limit: s.limit}
		if v, err = h.verify(ctx, f); err != nil {
			return err
		}
		s.replayTicks.Add(h.replayTicks.Load())
	}
	if old.Status, old.Caveat = v.Status, v.Reason; v.Status != StillThere {
		s.ledger.Since.Earlier = append(s.ledger.Since.Earlier, old)
		return nil
	}
	old.Bot, old.FoundAtStep, old.Caveat = "", 0, "no bot met it this time, but the last sweep's tape still shows it"
	old.Repro.Data, old.Repro.Reproduced, old.Repro.Tries = data, v.Reproduced, v.Tries
	if old.Picture != "" {
		if old.PNG, err = fs.ReadFile(project, old.Picture); err != nil {
			s.note("The picture %s could not be read.", quote(old.Picture))
		}
	}
	s.ledger.Findings = append(s.ledger.Findings, entry{Finding: old, Run: carried})
	return nil
}
