package tester

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/report"
)

const defaultKeep = 10

// PruneOptions configures [Prune]. The zero value works.
type PruneOptions struct {
	// Keep is how many of each job's latest runs stay whole. Zero means 10, and
	// a negative number means none.
	Keep int
	// DryRun changes nothing, and returns what would be freed.
	DryRun bool
}

// Pruned is a run that lost its pictures.
type Pruned struct {
	// Dir is its folder, from the project and with forward slashes.
	Dir string `json:"dir"`
	// Bytes is the space that this freed.
	Bytes int64 `json:"bytes"`
}

// Prune frees space in a project by removing the pictures and clips of its
// older sessions, sweeps, checks and route runs. Their notes, reports and tapes
// stay, and the reports then say that the pictures are gone.
//
// It leaves whole whatever has not finished, and the sessions that the next one
// will be compared with. It touches nothing outside the project's .hearth
// folder, so a session that the store keeps elsewhere stays too. Beside an
// error, it returns the runs that it had pruned by then.
func Prune(ctx context.Context, project string, sessions store.SessionStore, opts PruneOptions) ([]Pruned, error) {
	project, err := filepath.Abs(project)
	if err != nil {
		return nil, err
	}
	dirs, err := oldRuns(ctx, project, sessions, max(cmp.Or(opts.Keep, defaultKeep), 0))
	if err != nil {
		return nil, err
	}
	pruned := []Pruned{}
	for _, dir := range dirs {
		if err := ctx.Err(); err != nil {
			return pruned, err
		}
		freed, err := pruneRun(filepath.Join(project, dir), opts.DryRun)
		if err != nil {
			return pruned, fmt.Errorf("prune %s: %w", dir, err)
		}
		if freed > 0 {
			pruned = append(pruned, Pruned{Dir: filepath.ToSlash(dir), Bytes: freed})
		}
	}
	return pruned, nil
}

// oldRuns returns the folders that may lose their pictures, from the project.
func oldRuns(ctx context.Context, project string, sessions store.SessionStore, keep int) ([]string, error) {
	entries, err := sessions.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	next := pastOf(recentSessions(ctx, sessions, entries))
	var dirs []string
	for _, entry := range allButLast(entries, keep) {
		dir := disk.Dir(filepath.FromSlash(".hearth/tester/sessions"), entry.ID)
		compared := slices.ContainsFunc([]*report.Report{next.baseline, next.previous}, func(rep *report.Report) bool {
			return rep != nil && rep.Session == entry.ID
		})
		if entry.State != store.Running && !compared && entry.Location == filepath.Join(project, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, job := range []string{"sweeps", "checks", "routes"} {
		parent := filepath.Join(".hearth", job)
		ids, err := disk.IDs(filepath.Join(project, parent))
		if err != nil {
			return nil, err
		}
		for _, id := range allButLast(ids, keep) {
			// A job writes this file last, so a folder without it may still be in use.
			if _, err := os.Stat(filepath.Join(project, disk.Dir(parent, id), "report.json")); err == nil {
				dirs = append(dirs, disk.Dir(parent, id))
			}
		}
	}
	return dirs, nil
}

func allButLast[T any](all []T, n int) []T { return all[:max(len(all)-n, 0)] }

// pruneRun removes the pictures in a run's folder, and returns the bytes that it frees.
func pruneRun(dir string, dryRun bool) (int64, error) {
	pictures, freed, err := picturesIn(dir)
	if err != nil || len(pictures) == 0 {
		return 0, err
	}
	reports := map[string][]byte{}
	for name, strip := range map[string]func([]byte) []byte{"report.html": doc.PrunedHTML, "report.md": doc.PrunedMarkdown} {
		whole, err := os.ReadFile(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return 0, err
		}
		reports[name] = strip(whole)
		freed += int64(len(whole) - len(reports[name]))
	}
	if dryRun {
		return freed, nil
	}
	// The pictures go last, so that a prune that is killed never leaves a report
	// which promises them, and the next prune finishes the work.
	reports[store.PrunedFile] = nil
	for name, data := range reports {
		if err := disk.WriteFile(filepath.Join(dir, name), data); err != nil {
			return 0, err
		}
	}
	for _, file := range pictures {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
	}
	return freed, nil
}

// picturesIn returns the pictures and clips below dir, with their size. It follows no link.
func picturesIn(dir string) (files []string, size int64, err error) {
	err = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !slices.Contains([]string{".png", ".gif"}, filepath.Ext(file)) {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files, size = append(files, file), size+info.Size()
		}
		return err
	})
	return files, size, err
}
