package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"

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
	// An earlier finding's stay where they are, unless that is in a shard's project.
	if r.Since != nil {
		for i, f := range r.Since.Earlier {
			if f.Repro.Data != nil {
				all = append(all, &r.Since.Earlier[i])
			}
		}
	}
	return all
}
