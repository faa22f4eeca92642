package route

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// RunOptions configures [Run].
type RunOptions struct {
	Options
	// Names are the routes to run. Empty means all.
	Names []string
	// Shard and Shards run only the Shard-th of so many parts of them, counting from 1.
	Shard, Shards int
	// Against is an older build. Each route is played on it too, and its pictures
	// take the place of the kept ones.
	Against adapter.GameAdapter
	// Accept writes each route that is changed or repaired, with its new pictures.
	Accept bool
	// FailOn is [Lost], which is the default, or [Changed], which fails a repaired route too.
	FailOn Status
	// Clips gives each lost or failed route a GIF, for one more replay on each build.
	Clips bool
}

// Run replays a project's routes on a game, and repairs those that no longer
// arrive. It saves its report and pictures under .hearth/routes in the project.
// A failure of the game is a result. If ctx ends, the report of the routes that
// were finished is returned beside the error.
func Run(ctx context.Context, game adapter.GameAdapter, opts RunOptions) (*Report, error) {
	game = guard.Adapter(game)
	routes, err := opts.choose(game)
	if err != nil {
		return nil, err
	}
	if opts.Against != nil {
		opts.Against = guard.Adapter(opts.Against)
	}
	run := &runner{game: game, opts: opts, chosen: routes, done: map[*Route]*attempt{}, folder: kept.NewFolder(opts.Project, "routes")}
	report := newReport(game, opts, run.folder.Path())
	for _, r := range routes {
		a, err := run.result(ctx, r)
		if ctx.Err() != nil {
			a = &attempt{Result: newResult(r)}
			a.end(Inconclusive, "the run was interrupted")
		} else if err != nil {
			return nil, fmt.Errorf("the route %s: %w", r.Name, err)
		}
		report.Routes = append(report.Routes, a.Result)
	}
	report.Seconds = time.Since(report.StartedAt).Seconds()
	report.save(run.folder)
	return report, errors.Join(ctx.Err(), run.folder.Err())
}

// choose checks the options, and returns the routes to run.
func (o RunOptions) choose(game adapter.GameAdapter) ([]*Route, error) {
	all, err := Load(o.Project)
	if err := errors.Join(o.validate(game), err); err != nil {
		return nil, err
	}
	if o.Against != nil {
		err = o.validate(o.Against)
	}
	switch {
	case err != nil:
		return nil, err
	case o.FailOn != "" && o.FailOn != Lost && o.FailOn != Changed:
		return nil, wrong("routes cannot fail on %q: use lost or changed", o.FailOn)
	case (o.Shard != 0 || o.Shards != 0) && (o.Shard < 1 || o.Shard > o.Shards):
		return nil, wrong("there is no shard %d of %d: they count from 1", o.Shard, o.Shards)
	case len(all) == 0:
		return nil, wrong("there are no routes in %s, and running none is not a pass: make one with playwitness route record or route keep", Folder)
	}
	var wanted, chosen []*Route
	for _, name := range o.Names {
		r, err := named(all, name)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, r)
	}
	all = slices.DeleteFunc(all, func(r *Route) bool { return len(wanted) > 0 && !slices.Contains(wanted, r) })
	for i, r := range all {
		if o.Shards == 0 || i%o.Shards == o.Shard-1 {
			chosen = append(chosen, r)
		}
	}
	return chosen, nil
}

// runner plays routes on one game.
type runner struct {
	game adapter.GameAdapter
	opts RunOptions
	// chosen are the routes that are reported. Their chains are played too.
	chosen []*Route
	done   map[*Route]*attempt
	folder *kept.Folder
}

// result runs a route after its chain, each only once.
func (run *runner) result(ctx context.Context, r *Route) (*attempt, error) {
	if a := run.done[r]; a != nil || ctx.Err() != nil {
		return a, ctx.Err()
	}
	parent := &attempt{}
	if r.parent != nil {
		var err error
		parent, err = run.result(ctx, r.parent)
		if err != nil {
			return nil, err
		}
	}
	started := time.Now()
	a, err := run.after(ctx, r, parent)
	if err != nil && ctx.Err() == nil {
		// The tool could not do it, which says nothing about the game or the other routes.
		a = &attempt{Result: newResult(r)}
		a.end(Inconclusive, "%v", err)
	} else if err != nil {
		return nil, err
	}
	a.filmFailed(ctx)
	a.Seconds, run.done[r] = time.Since(started).Seconds(), a
	return a, nil
}

func (run *runner) after(ctx context.Context, r *Route, parent *attempt) (*attempt, error) {
	if r.parent != nil && parent.way == nil {
		a := &attempt{Result: newResult(r)}
		a.end(parent.Status, "it starts after %s, which did not arrive", r.After)
		if !slices.Contains(run.chosen, r.parent) {
			a.Notes = append(a.Notes, fmt.Sprintf("%s is %s: %s.", r.After, parent.Status, parent.Reason))
			a.Clip, a.ClipNote = parent.Clip, parent.ClipNote
		}
		return a, nil
	}
	a, err := run.newAttempt(r, parent.way)
	if err != nil {
		return nil, err
	}
	for _, earlier := range r.chain()[:len(r.chain())-1] {
		if before := run.done[earlier]; before.Status == Repaired && !before.Accepted && !slices.Contains(run.chosen, earlier) {
			a.Notes = append(a.Notes, fmt.Sprintf("The way to its start, %s, had to be repaired.", earlier.Name))
		}
	}
	return a, a.judge(ctx)
}
