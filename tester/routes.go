package tester

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/route"
)

// A session only glances at the routes. `route run` gives a repair more time.
const (
	routesFor = time.Minute
	repairFor = 10 * time.Second
)

// fromRoute finds the way to Options.FromRoute on today's build.
func (s *Session) fromRoute(ctx context.Context) (*resumption, error) {
	ctx, stop := s.untilStopped(ctx)
	defer stop()
	from := store.From{Route: s.opts.FromRoute, Same: true}
	opts := s.opts.Routes
	opts.OnRepair = func(string) { from.Repaired = true }
	way, err := route.Way(ctx, s.game, from.Route, opts)
	switch {
	case errors.Is(err, route.ErrOptions):
		return nil, fmt.Errorf("%w from %s: %w", ErrOptions, from.Route, err)
	case err != nil:
		return nil, fmt.Errorf("start from %s: %w", from.Route, err)
	}
	return &resumption{from: from, tape: way}, nil
}

// runRoutes plays the project's routes on today's build. They go further into
// the game than the previous session's inputs are likely to.
func (r *run) runRoutes(ctx context.Context) {
	opts := r.opts.Routes
	if opts.Project == "" {
		return
	}
	routes, err := route.Load(opts.Project)
	if err == nil && len(routes) == 0 {
		return
	}
	ctx, stop := r.untilStopped(ctx)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, max(routesFor, r.opts.MeasureFor), errOutOfTime)
	defer cancel()
	var results *route.Report
	if err = cmp.Or(err, r.whyNotReplay()); err == nil {
		opts.RepairFor = cmp.Or(opts.RepairFor, repairFor)
		results, err = route.Run(ctx, r.game, route.RunOptions{Options: opts})
	}
	if err != nil {
		r.warn("the routes were not all played, because " + r.reason(ctx, err).Error())
	}
	if results == nil {
		return
	}
	for _, result := range results.Routes {
		r.note.Routes = append(r.note.Routes, store.Route{
			Name: result.Name, Result: string(result.Status), Reason: result.Reason, Repair: result.Repair, Pairs: r.keepRoutePair(result),
		})
	}
}

// keepRoutePair copies the pair that differs most into the session, so that its
// folder stands alone.
func (r *run) keepRoutePair(result route.Result) []store.Pair {
	if len(result.Pairs) == 0 {
		return nil
	}
	most := slices.MaxFunc(result.Pairs, func(a, b route.Pair) int { return cmp.Compare(a.Share, b.Share) })
	keep := func(path, side string) string {
		png, err := os.ReadFile(filepath.Join(r.opts.Routes.Project, path))
		if err != nil {
			r.warn("a picture of a route could not be kept with the session: " + err.Error())
			return ""
		}
		return r.journal.Put(fmt.Sprintf("compare/route-%s-%s.png", result.Name, side), png)
	}
	pair := store.Pair{Picture: most.Milestone, Share: most.Share, Region: most.Region, Before: keep(most.Before, "before"), After: keep(most.After, "after")}
	if pair.Before == "" || pair.After == "" {
		return nil
	}
	return []store.Pair{pair}
}
