package route

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// Status is what became of a route on a build.
type Status string

// The results.
const (
	Same         Status = "same"         // it arrives, with the same pictures and sounds
	Changed      Status = "changed"      // it arrives with the same inputs, and looks or sounds different
	Repaired     Status = "repaired"     // it arrives after its inputs were changed, and that was replayed
	Lost         Status = "lost"         // neither its inputs nor the variations that were tried arrive
	Failed       Status = "failed"       // the game threw an error, hung or did not load
	Inconclusive Status = "inconclusive" // the tool could not tell
)

const reportVersion = 1

// Report is the outcome of [Run].
type Report struct {
	// Version is that of the format in which it is stored.
	Version int      `json:"version"`
	Routes  []Result `json:"routes"`
	// Game and Against name the build and the older one.
	Game    string `json:"game"`
	Against string `json:"against,omitempty"`
	FailOn  Status `json:"failOn"`
	// Folder holds this report and its pictures. Like every path in a report, it
	// leads from the project and has forward slashes.
	Folder    string    `json:"folder"`
	Warnings  []string  `json:"warnings,omitempty"`
	StartedAt time.Time `json:"startedAt"`
	Seconds   float64   `json:"seconds"`

	project string
}

// Result is what became of one route.
type Result struct {
	Name   string `json:"name"`
	Status Status `json:"result"`
	// Reason says why, unless the route is the same.
	Reason string `json:"reason,omitempty"`
	// Tries counts the variations that were played.
	Tries int `json:"tries"`
	// Reached counts the milestones that it got to, of so many.
	Reached    int `json:"reached"`
	Milestones int `json:"milestones"`
	// Until and Placed are the route's.
	Until  string   `json:"until,omitempty"`
	Placed []string `json:"placed,omitempty"`

	// Repair tells each change that made it arrive.
	Repair []string `json:"repair,omitempty"`
	// Accepted is set if the route was written anew.
	Accepted bool `json:"accepted,omitempty"`
	// Pairs are the milestones that look different. A repaired route has its
	// arrival, and a lost one the first milestone that it missed.
	Pairs []Pair `json:"pairs,omitempty"`
	// Sounds are those that have gone missing, or now start in every frame.
	Sounds []store.SoundChange `json:"sounds,omitempty"`
	// FrameCost is set if the route arrived on an older build too, and both report it.
	FrameCost *FrameCost `json:"frameCost,omitempty"`
	// Parting and Command are set for a lost route. The command lets a model try
	// from the last milestone that was reached.
	Parting *Parting `json:"parting,omitempty"`
	Command string   `json:"command,omitempty"`
	// Clip is a GIF of how it was lost or failed, if [RunOptions.Clips] asked for one.
	// ClipNote says why there is none, or what a viewer should know about it.
	Clip     string `json:"clip,omitempty"`
	ClipNote string `json:"clipNote,omitempty"`
	// Errors are those that the game threw.
	Errors []adapter.Incident `json:"errors,omitempty"`
	// StandIns say what the tool blocked, stood in for or could not control.
	StandIns []string `json:"standIns,omitempty"`
	// Notes are further sentences that a reader should know.
	Notes   []string `json:"notes,omitempty"`
	Seconds float64  `json:"seconds"`
}

// Pair is a milestone as it was, and the same moment now.
type Pair struct {
	Milestone int    `json:"milestone"`
	Label     string `json:"label"`
	// Share is the part of the pixels that differ. Region bounds them, as left,
	// top, width and height, and is outlined in After.
	Share  float64 `json:"share"`
	Region [4]int  `json:"region"`
	Before string  `json:"before"`
	After  string  `json:"after"`
}

// Parting is where the best variation of a lost route leaves it.
type Parting struct {
	// At is the route's own time at that moment, in words, and Picture shows it.
	At      string `json:"at"`
	Picture string `json:"picture,omitempty"`
	// Missed describes the first milestone that was not reached.
	Missed string `json:"missed"`
	// Estimated is set if the game gives no place for the player. At, and any
	// milestone that has no sign, were then judged by likeness and may be wrong.
	Estimated bool `json:"estimated,omitempty"`
	// Surprise is the first thing that it showed and the route never did, such as "Deaths: 1".
	Surprise string `json:"surprise,omitempty"`
}

func newResult(r *Route) Result {
	return Result{Name: r.Name, Milestones: len(r.Milestones), Until: r.Until, Placed: r.Placed}
}

func newReport(game adapter.GameAdapter, opts RunOptions, folder string) *Report {
	traits := game.Traits()
	r := &Report{Version: reportVersion, Routes: []Result{}, Game: withoutSecrets(traits.Location), FailOn: cmp.Or(opts.FailOn, Lost), Folder: folder, StartedAt: time.Now(), project: opts.Project}
	if opts.Against != nil {
		r.Against = withoutSecrets(opts.Against.Traits().Location)
	}
	if traits.Warning != "" {
		r.Warnings = append(r.Warnings, traits.Warning)
	}
	return r
}

// Fails reports whether the result counts against the game. With failOn [Changed],
// a changed or repaired route does too, unless it was accepted.
func (r Result) Fails(failOn Status) bool {
	differs := r.Status == Changed || r.Status == Repaired
	return r.Status == Lost || r.Status == Failed || differs && failOn == Changed && !r.Accepted
}

// Failed reports whether any route counts against the game. A report that has not
// failed may still be inconclusive, so use [Report.Passed] for a gate.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Routes, func(result Result) bool { return result.Fails(r.FailOn) })
}

// Passed reports whether no route failed or was inconclusive.
func (r *Report) Passed() bool {
	return !r.Failed() && !slices.ContainsFunc(r.Routes, func(result Result) bool { return result.Status == Inconclusive })
}

// Text returns the report for a terminal.
func (r *Report) Text() string { return r.document().Text() }

// Markdown returns the report with links to its pictures, as seen from its folder.
func (r *Report) Markdown() string { return r.document().Markdown(doc.Options{Folder: r.Folder}) }

// WriteHTML writes the report as one page. Files is the report's folder, with its pictures.
func (r *Report) WriteHTML(w io.Writer, files fs.FS) error {
	return r.document().WriteHTML(w, doc.Options{Folder: r.Folder, Files: files})
}

func (r *Report) save(folder *kept.Folder) {
	folder.PutJSON("report.json", r)
	folder.Put("report.md", []byte(r.Markdown()))
	var page bytes.Buffer
	folder.Fail("report.html", r.WriteHTML(&page, os.DirFS(filepath.Join(r.project, r.Folder))))
	folder.Put("report.html", page.Bytes())
}
