package sweep

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// job names the folder under .hearth in which sweeps are saved, and sweepsDir is its path from the project.
const job, sweepsDir = "sweeps", ".hearth/" + job

// save writes the report and its findings' files into the project's next sweep
// folder, and replaces the findings' bytes by their paths.
func (r *Report) save(project string) error {
	if project == "" {
		return nil
	}
	folder := kept.NewFolder(project, job)
	r.Dir = folder.Path()
	for i, f := range r.allFindings() {
		// The kind comes from a file when shards are merged, so it is not trusted with a path.
		name := fmt.Sprintf("%02d-%s", i+1, path.Base(filepath.ToSlash(string(f.Kind))))
		f.Repro.Tape, f.Repro.Data = moveTo(folder, name+".json", f.Repro.Data)
		f.Picture, f.PNG = moveTo(folder, name+".png", f.PNG)
		f.Clip, f.GIF = moveTo(folder, name+".gif", f.GIF)
	}
	var page bytes.Buffer
	folder.Fail("report.html", r.WriteHTML(&page, os.DirFS(project)))
	data, err := json.MarshalIndent(r, "", "  ")
	folder.Fail("report.json", err)
	moveTo(folder, "report.md", []byte(r.document().Markdown(doc.Options{Folder: r.Dir})))
	moveTo(folder, "report.html", page.Bytes())
	moveTo(folder, "report.json", data) // last, so that a sweep which has it is whole
	if err := folder.Err(); err != nil {
		r.Dir = ""
		r.Warnings = append(r.Warnings, "the sweep was not saved: "+err.Error())
		return fmt.Errorf("the sweep was not saved: %w", err)
	}
	return nil
}

// moveTo saves data and returns its path. If it cannot, or an earlier write has
// failed, it returns the data instead, so that the report still holds it.
func moveTo(folder *kept.Folder, name string, data []byte) (saved string, unsaved []byte) {
	if len(data) > 0 && folder.Err() == nil {
		saved = folder.Put(name, data)
	}
	if saved == "" {
		return "", data
	}
	return saved, nil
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
	// An earlier finding's files stay where they are. Only if a shard brought its
	// tape from another project is that saved here.
	if r.Since != nil {
		for i, f := range r.Since.Earlier {
			if f.Repro.Data != nil {
				all = append(all, &r.Since.Earlier[i])
			}
		}
	}
	return all
}
