package report

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// Row is one session in a history.
type Row struct {
	Session int `json:"session"`
	// Project is for the caller to fill in: a store does not know its project.
	Project   string             `json:"project"`
	State     store.State        `json:"state"`
	StartedAt time.Time          `json:"startedAt,omitzero"`
	Stopped   store.Ending       `json:"stopped"`
	Player    backend.PlayerKind `json:"player,omitempty"`
	Verdict   honesty.Verdict    `json:"verdict"`
	// Reversed is set if the verdict is the opposite of the last one given.
	Reversed bool `json:"reversed"`
	// Qualified is set if the verdict is "better" or "worse" although the pictures
	// were identical, or although the tester never reached the change.
	Qualified bool `json:"qualified,omitempty"`
	// Caveat is all that the report says beside the verdict, if it says anything.
	Caveat string `json:"caveat,omitempty"`
	// Cause says whose failure ended the session, if one did.
	Cause store.Cause `json:"cause,omitempty"`
	// Errors counts the different errors that the game's own code threw.
	Errors int `json:"errors,omitempty"`
	// Pruned is set if the session's pictures were removed to free space.
	Pruned bool `json:"pruned,omitempty"`
	// Summary says in a few words what the session came to.
	Summary     string `json:"summary"`
	Frames      int    `json:"frames"`
	Bugs        int    `json:"bugs"`
	Preferences int    `json:"preferences"`
}

// History lists every session in a store, newest first, the interrupted and
// the unreadable included.
func History(ctx context.Context, sessions store.SessionStore) ([]Row, error) {
	entries, err := sessions.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	rows := make([]Row, len(entries))
	verdicts := make([]honesty.Verdict, len(entries))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(entries) && ctx.Err() == nil; i++ {
		readers.Go(func() error {
			rows[i] = Open(ctx, sessions, entries[i]).row()
			verdicts[i] = rows[i].Verdict
			return nil
		})
	}
	if err := cmp.Or(readers.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	for i, reversed := range honesty.Reversals(verdicts) {
		rows[i].Reversed = reversed
	}
	slices.Reverse(rows)
	return rows, nil
}

func (r *Report) row() Row {
	bugs := len(r.items(honesty.Bug))
	row := Row{
		Session: r.Session, State: r.State, StartedAt: r.StartedAt, Stopped: r.Stopped,
		Player: r.Player, Verdict: r.Verdict, Qualified: r.qualification() != "", Summary: r.summary(),
		Frames: r.Frames, Bugs: bugs, Preferences: len(r.Plan) - bugs,
		Caveat: strings.Join(r.verdictCaveats(), " "), Pruned: r.Pruned,
	}
	if r.Failure != nil {
		row.Cause = r.Failure.Cause
	}
	for _, f := range r.Measured {
		if kept.Thrown(adapter.Incident{Kind: adapter.IncidentKind(f.Kind), Text: f.Text, Foreign: f.Foreign}) {
			row.Errors++
		}
	}
	return row
}

// Interleave joins several projects' histories into one, newest first. A row
// with no time, such as an unreadable note's, stays beside its neighbour.
func Interleave(histories ...[]Row) []Row {
	type dated struct {
		Row
		at time.Time
	}
	var all []dated
	for _, rows := range histories {
		start := len(all)
		var at time.Time
		for _, row := range slices.Backward(rows) {
			if row.StartedAt.After(at) {
				at = row.StartedAt
			}
			all = append(all, dated{row, at})
		}
		slices.Reverse(all[start:])
	}
	slices.SortStableFunc(all, func(a, b dated) int { return b.at.Compare(a.at) })
	rows := make([]Row, len(all))
	for i, d := range all {
		rows[i] = d.Row
	}
	return rows
}

func (r *Report) summary() string {
	switch {
	case r.State == store.Running:
		return "playing now"
	case r.State == store.Interrupted:
		return "interrupted"
	case r.Stopped == store.EndedUnreadable:
		return "unreadable"
	case r.Player == backend.PlayerScout:
		return "no verdict (scout)"
	case r.Verdict == honesty.FirstSession:
		return "first session"
	case r.Verdict == honesty.NoDifference:
		return "no real difference"
	case !r.Verdict.Given():
		return "no verdict"
	}
	return string(r.Verdict) + r.qualification()
}

func (r *Report) qualification() string {
	switch {
	case r.Verdict != honesty.Better && r.Verdict != honesty.Worse:
	case r.Baseline > 0 && r.unchangedSince() == r.Baseline:
		return ", over identical pictures"
	case r.Where.NotReached:
		return ", without reaching the change"
	}
	return ""
}

func (r *Report) items(kind honesty.Kind) []Item {
	return slices.DeleteFunc(slices.Clone(r.Plan), func(item Item) bool { return item.Kind != kind })
}
