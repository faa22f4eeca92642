// Package report turns a session's note into what a person reads, with the
// honesty rules applied: the report, a project's history, and the message that
// hands ticked items to whoever will work on them.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// Report is one session with the honesty rules applied. Its JSON encoding is
// what `playwitness report --format json` prints.
type Report struct {
	Session int `json:"session"`
	// Location is where the session's files are.
	Location   string       `json:"location"`
	State      store.State  `json:"state"`
	StartedAt  time.Time    `json:"startedAt,omitzero"`
	FinishedAt time.Time    `json:"finishedAt,omitzero"`
	Stopped    store.Ending `json:"stopped"`
	// Steps counts the turns, and Frames the pictures.
	Steps  int `json:"steps"`
	Frames int `json:"frames"`
	// Pruned is set if the pictures were removed to free space.
	Pruned bool `json:"pruned,omitempty"`
	store.Circumstances

	Verdict honesty.Verdict `json:"verdict"`
	// Baseline is the session that the verdict is against, or zero.
	Baseline int `json:"baseline,omitempty"`
	// Understood is what the tester took the change to be.
	Understood string `json:"understood,omitempty"`
	// Said is the tester's own words, when they were no verdict.
	Said       string             `json:"said,omitempty"`
	Why        string             `json:"why,omitempty"`
	Where      honesty.Where      `json:"where,omitzero"`
	Regression honesty.Regression `json:"regression"`

	// PlacedFrom is the first picture after a placement, or zero.
	PlacedFrom int             `json:"placedFrom,omitempty"`
	Placement  store.Placement `json:"placement"`

	// SawAnswered and PlanAnswered tell "it had nothing to say" from "it never
	// gave an answer that could be read".
	SawAnswered   bool                  `json:"sawAnswered"`
	Observations  []honesty.Observation `json:"observations"`
	OpenQuestions []string              `json:"openQuestions"`
	PlanAnswered  bool                  `json:"planAnswered"`
	// Plan has its bugs above its preferences.
	Plan    []Item  `json:"plan"`
	Dropped Dropped `json:"dropped"`

	store.Measurements

	// byHearth is set for a note that Hearth wrote, which records less.
	byHearth bool
}

// Item is one row of the plan of action.
type Item struct {
	// ID names the item in a hand-off, as in "s2-p0".
	ID string `json:"id"`
	honesty.Item
}

// Dropped counts what the tester said that the report does not show as a claim.
type Dropped struct {
	Observations int `json:"observations"`
	Proposals    int `json:"proposals"`
	Unread       int `json:"unread"`

	ObservationReasons honesty.Drops `json:"observationReasons,omitempty"`
	ProposalReasons    honesty.Drops `json:"proposalReasons,omitempty"`
	UnreadLines        []string      `json:"unreadLines,omitempty"`
}

// New applies the honesty rules to a session's note. The entry says which session
// it is. If the entry is zero, the session is the one that the note names, and has finished.
func New(entry store.Entry, n *store.Note) *Report {
	entry.ID, entry.State = cmp.Or(entry.ID, n.Session), cmp.Or(entry.State, store.Finished)
	pictures := honesty.Pictures{Taken: n.Frames, PlacedFrom: n.PlacedFrom}
	r := &Report{
		Session: entry.ID, Location: entry.Location, State: entry.State,
		StartedAt: n.StartedAt.Time, FinishedAt: n.FinishedAt.Time,
		Stopped: n.Stopped, Steps: n.Steps, Frames: n.Frames,
		Circumstances: n.Circumstances, Measurements: n.Measurements,

		Verdict: n.OnTheChange.Verdict, Baseline: n.Baseline,
		Understood: n.OnTheChange.Seen, Said: n.OnTheChange.Said, Why: n.OnTheChange.Why, Where: n.OnTheChange.Where,

		PlacedFrom: n.PlacedFrom, Placement: n.Placement,
		SawAnswered: n.SawAnswered, PlanAnswered: n.PlanAnswered,
		OpenQuestions: append([]string{}, n.OpenQuestions...),
		Plan:          []Item{},
		byHearth:      n.ByHearth,
	}
	if r.Verdict.Given() && !n.ByHearth { // Hearth does not store its baseline
		r.Verdict = honesty.Force(r.Verdict, r.Baseline > 0)
	}
	r.Regression.Text = strings.TrimSpace(n.Regression)
	r.Regression.Answered = r.Regression.Text != ""
	r.Where.Frames = pictures.Real(r.Where.Frames)

	var drops honesty.Drops
	r.Observations, drops = pictures.Observations(n.Observations)
	for reason, count := range n.DroppedObservations {
		drops[reason] += count
	}
	items, planDrops := pictures.Plan(n.Proposals)
	for _, item := range items {
		item.Caveat = strings.TrimSpace(item.Caveat + " " + hindrance(n.Measured, item))
		r.Plan = append(r.Plan, Item{ID: fmt.Sprintf("s%d-p%d", entry.ID, item.Index), Item: item})
	}
	r.Dropped = Dropped{
		Observations: drops.Total(), ObservationReasons: drops,
		Proposals: planDrops.Total(), ProposalReasons: planDrops,
		Unread: len(n.Unread), UnreadLines: n.Unread,
	}

	// Scripts range over these, so they are never null.
	r.Measured = append([]store.Fact{}, r.Measured...)
	r.Repeat.Differing = append([]int{}, r.Repeat.Differing...)
	r.Comparison.Differing = append([]int{}, r.Comparison.Differing...)
	return r
}

// hindrance returns a caveat for a bug that was seen after the tool had kept
// the game from working as it does for a player.
func hindrance(facts []store.Fact, item honesty.Item) string {
	for _, f := range facts {
		if f.Hinders && item.Kind == honesty.Bug && f.Frame <= slices.Max(item.Evidence) {
			return "This may be the test's doing and not the game's: " + kept.Describe(adapter.Incident{Kind: adapter.IncidentKind(f.Kind), Text: f.Text}) + "."
		}
	}
	return ""
}

// Load returns the report of a stored session, or of the latest if id is zero.
// A session that is running, was interrupted or has an unreadable note gets a
// report that says so. One that does not exist is fs.ErrNotExist.
func Load(ctx context.Context, sessions store.SessionStore, id int) (*Report, error) {
	entries, err := sessions.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, notFound("this project has no sessions yet")
	}
	i := len(entries) - 1
	if id != 0 {
		i = slices.IndexFunc(entries, func(e store.Entry) bool { return e.ID == id })
		if i < 0 {
			return nil, notFound(fmt.Sprintf("this project has no session %d; its latest is %d", id, entries[len(entries)-1].ID))
		}
	}
	r := Open(ctx, sessions, entries[i])
	if r.byHearth && r.Verdict.Given() && i > 0 {
		r.Baseline = entries[i-1].ID // Hearth always compares with the session before
	}
	return r, ctx.Err()
}

type notFound string

func (e notFound) Error() string      { return string(e) }
func (notFound) Is(target error) bool { return target == fs.ErrNotExist }

// Open is like [Load], for an entry that the store has listed. If the session
// cannot be read, the report's Failure says why. Open reads no other session, so
// a note that Hearth wrote gets no Baseline.
func Open(ctx context.Context, sessions store.SessionStore, entry store.Entry) *Report {
	files, err := sessions.Files(ctx, entry.ID)
	if err != nil {
		return unreadable(entry, err)
	}
	r := fromFiles(entry, files)
	_, err = fs.Stat(files, store.PrunedFile)
	r.Pruned = err == nil
	return r
}

func fromFiles(entry store.Entry, files fs.FS) *Report {
	if entry.State != store.Finished {
		return unfinished(entry, files)
	}
	note, err := readNote(files, store.NoteFile)
	if err != nil {
		return unreadable(entry, err)
	}
	return New(entry, note)
}

func readNote(files fs.FS, name string) (*store.Note, error) {
	f, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	note, err := store.ReadNote(f)
	return note, errors.Join(err, f.Close())
}

func unreadable(entry store.Entry, err error) *Report {
	note := blank("its note cannot be read")
	note.Stopped, note.OnTheChange.Verdict = store.EndedUnreadable, honesty.Unreadable
	note.Failure = &store.Failure{Cause: store.CauseTool, Text: err.Error()}
	return New(entry, note)
}

// unfinished describes a session from the files that it wrote as it played.
func unfinished(entry store.Entry, files fs.FS) *Report {
	note := blank("the session has no note")
	note.Stopped, note.OnTheChange.Verdict = store.EndedError, honesty.Unclear
	if start, err := readNote(files, store.StartFile); err == nil {
		note.StartedAt, note.Circumstances = start.StartedAt, start.Circumstances
	} else if !errors.Is(err, fs.ErrNotExist) {
		note.Warnings = []string{fmt.Sprintf("%s cannot be read: %v", store.StartFile, err)}
	}
	for {
		if _, err := fs.Stat(files, store.FrameFile(note.Frames+1)); err != nil {
			break
		}
		note.Frames++
	}
	if entry.State == store.Running {
		note.Stopped = ""
	} else {
		note.Failure = &store.Failure{Cause: store.CauseInterrupted, Text: "its process ended before it could write a note"}
	}
	return New(entry, note)
}

func blank(reason string) *store.Note {
	unmeasured := store.Replay{Reason: reason}
	return &store.Note{Measurements: store.Measurements{Repeat: unmeasured, Comparison: unmeasured}}
}

// noted reports whether the report rests on a note that was read.
func (r *Report) noted() bool {
	return r.State == store.Finished && r.Stopped != store.EndedUnreadable
}
