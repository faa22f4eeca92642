package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
)

const reportFile = ".test-report.json"

// Save writes the report to .test-report.json in the project, atomically. If
// it cannot, as on a full disk, it removes the old one. It does nothing if
// project is empty.
func (r *Report) Save(project string) error {
	if project == "" {
		return nil
	}
	file := filepath.Join(project, reportFile)
	data, err := r.encode()
	if err == nil {
		err = disk.WriteFile(file, data)
	}
	if err == nil {
		return nil
	}
	err = fmt.Errorf("save the report: %w", err)
	removed := os.Remove(file)
	if removed != nil && !errors.Is(removed, fs.ErrNotExist) {
		return fmt.Errorf("%w; the report that is there is an old one", err)
	}
	return err
}

// save concludes the report and saves it. If anything of the run could not be
// saved, the report becomes a failure that says so.
func (g *gate) save() error {
	g.report.Folder = g.folder.Path()
	g.saveCopies()
	err := g.folder.Err()
	if err != nil {
		g.report.Folder = ""
		g.add("", blame.Test("%v", err))
		g.report.conclude()
	}
	unsaved := g.report.Save(g.opts.Project)
	if unsaved != nil {
		g.add("", blame.Test("%v", unsaved))
		g.saveCopies()
	}
	return errors.Join(err, unsaved)
}

// saveCopies concludes the report, and puts it in the run's folder in each format.
func (g *gate) saveCopies() {
	g.report.conclude()
	if g.folder == nil || g.folder.Err() != nil {
		return
	}
	var html bytes.Buffer
	g.folder.Fail("report.html", g.report.WriteHTML(&html, os.DirFS(g.opts.Project)))
	g.folder.Put("report.html", html.Bytes())
	g.folder.Put("report.md", []byte(g.report.Markdown()))
	data, err := g.report.encode()
	g.folder.Fail("report.json", err)
	if g.folder.Err() == nil {
		g.folder.Put("report.json", data)
	}
}

func (r *Report) encode() ([]byte, error) {
	data, err := json.MarshalIndent(r, "", "  ")
	return append(data, '\n'), err
}
