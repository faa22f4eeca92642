// Package saved reads the sweeps, checks and route runs that a project holds
// under .hearth, and gives them all one shape.
package saved

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/report"
)

const (
	reportFile = "report.json"
	maxReport  = 64 << 20
)

// Run is a saved run. One with no report that can be read has a document that says so.
type Run struct {
	report.Run
	Document doc.Document
	Items    []Item
	// Still is the picture that stands for the run in a list, if it has one. Like
	// every path here, it leads from the project.
	Still string
}

// Item is something that a run found, which a reader can act on.
type Item struct {
	// Key is that of its part of the document.
	Key   string
	Title string
	// Caveat is what its place in the report says of it, and its own part does not.
	Caveat string
	// Clip shows it, and Tape is a repro that can be verified. Either may be empty.
	Clip, Tape string
	// Accept names the routes or the checks to run again, in order to accept the
	// game as it is now. It is empty if there is nothing to accept.
	Accept []string
}

// Noun is what one run of the job is called.
func Noun(job report.Job) string { return jobs[job].noun }

// Name says which run it is, as in "sweep 3".
func Name(r report.Run) string { return fmt.Sprintf("%s %d", Noun(r.Job), r.Number) }

// List returns the project's runs of every job, newest first, without their documents.
func List(ctx context.Context, project string) ([]Run, error) {
	var runs []Run
	for job := range jobs {
		numbers, err := disk.IDs(filepath.Join(project, parent(job)))
		if err != nil {
			return nil, err
		}
		for _, number := range numbers {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			r := read(project, job, number)
			runs = append(runs, Run{Run: r.Run, Still: r.Still})
		}
	}
	slices.SortFunc(runs, func(a, b Run) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.Job, b.Job), b.Number-a.Number)
	})
	return runs, nil
}

// Latest returns the job's run with the highest number, or nil if it has none.
func Latest(project string, job report.Job) (*Run, error) {
	numbers, err := disk.IDs(filepath.Join(project, parent(job)))
	if len(numbers) == 0 {
		return nil, err
	}
	return read(project, job, slices.Max(numbers)), nil
}

// Open reads one run. If there is none such, the error is [fs.ErrNotExist].
func Open(project string, job report.Job, number int) (*Run, error) {
	if _, err := Files(project, job, number); err != nil {
		return nil, err
	}
	return read(project, job, number), nil
}

// Files returns a run's files, and nothing outside them.
func Files(project string, job report.Job, number int) (fs.FS, error) {
	if _, known := jobs[job]; !known || project == "" {
		return nil, fs.ErrNotExist
	}
	dir := filepath.Join(project, folder(job, number))
	info, err := os.Lstat(dir)
	if err == nil && !info.IsDir() {
		err = fs.ErrNotExist
	}
	return disk.Folder(dir), err
}

// At returns the job and the number of the run in a folder such as ".hearth/sweeps/0003".
func At(runFolder string) (_ report.Job, number int, ok bool) {
	number, err := strconv.Atoi(path.Base(runFolder))
	for job := range jobs {
		if err == nil && folder(job, number) == runFolder {
			return job, number, true
		}
	}
	return "", 0, false
}

func parent(job report.Job) string { return path.Join(".hearth", jobs[job].folder) }

func folder(job report.Job, number int) string {
	return filepath.ToSlash(disk.Dir(parent(job), number))
}

func read(project string, job report.Job, number int) *Run {
	r := &Run{Run: report.Run{Job: job, Number: number, Project: project, Folder: folder(job, number)}}
	files := disk.Folder(filepath.Join(project, r.Folder))
	switch err := r.decode(files); {
	case errors.Is(err, fs.ErrNotExist):
		r.explain("no report", "It has no report. It is still running, or it was interrupted.")
	case err != nil:
		r.explain("unreadable", fmt.Sprintf("Its %s cannot be read: %v", reportFile, err))
	}
	for _, name := range []string{".", reportFile} {
		if info, err := fs.Stat(files, name); err == nil {
			r.Time = info.ModTime()
		}
	}
	if r.Document.Time.IsZero() {
		r.Document.Time = r.Time
	}
	if _, err := fs.Stat(files, store.PrunedFile); err == nil {
		r.Pruned, r.Document, r.Still = true, r.Document.WithoutPictures(), ""
		for i := range r.Items {
			r.Items[i].Clip = ""
		}
	}
	return r
}

func (r *Run) decode(files fs.FS) error {
	f, err := files.Open(reportFile)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // it was only read

	data, err := plain.Read(f, maxReport)
	if err != nil {
		return err
	}
	// The version comes first, since a newer report's other fields may have other types.
	var format struct{ Version int }
	if err := json.Unmarshal(data, &format); err != nil {
		return err
	}
	job := jobs[r.Job]
	if format.Version > job.version {
		return fmt.Errorf("it has format version %d and this Playwitness reads up to %d: upgrade it", format.Version, job.version)
	}
	return job.decode(r, data)
}

func (r *Run) explain(summary, sentence string) {
	r.Outcome, r.Summary = report.Inconclusive, summary
	r.Document = doc.Document{Title: "Nothing to show of " + Name(r.Run), Lead: []doc.Block{doc.Line{Text: sentence}}}
}

// File returns the name, among the run's files, of a path from the project.
func (r *Run) File(fromProject string) string { return strings.TrimPrefix(fromProject, r.Folder+"/") }

// Item returns the item with that key.
func (r *Run) Item(key string) (Item, bool) {
	i := slices.IndexFunc(r.Items, func(item Item) bool { return item.Key == key })
	if i < 0 {
		return Item{}, false
	}
	return r.Items[i], true
}

// Handoff returns the message that starts work on the items. It has what the
// report says of each, and nothing else from the run.
func (r *Run) Handoff(items []Item) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Please work on the following, which I picked from Playwitness's %s.\n", Name(r.Run))
	for _, item := range items {
		part := r.Document.Part(item.Key)
		if item.Clip != "" && !strings.Contains(part.Text(), item.Clip) {
			part.Lead = append(part.Lead, doc.Line{Figure: doc.Picture{Path: item.Clip}})
		}
		if item.Caveat != "" {
			part.Closing = []string{item.Caveat}
		}
		b.WriteString("\n" + part.Text())
	}
	fmt.Fprintf(&b, "\nThe paths lead from %s\n%s\n", plain.Line(r.Project), jobs[r.Job].confirm)
	b.WriteString("\nThe rest of the report is not here. If you need more than this, ask me instead of filling in the gaps.\n")
	return b.String()
}
