package web

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

const (
	// maxRunTicks is how far the page runs in one go. Files that the browser
	// fetches by itself land between such runs.
	maxRunTicks = 60
	// maxRestRounds bounds the waiting at one moment, for a page in which each
	// load starts another for ever.
	maxRestRounds = 64
)

// runRequest is RunRequest in script/types.d.ts.
type runRequest struct {
	Ticks  int    `json:"ticks"`
	Paint  bool   `json:"paint,omitempty"`
	Senses senses `json:"senses,omitzero"`
}

// report is what the page's agent says after a run.
type report struct {
	Done    int
	Draws   int
	Arrived []string
	// Loading is set if the game began to load something new.
	Loading bool
	// Leaving is set if another document is about to replace this one.
	Leaving bool
	World   world
	Text    []string
	Page    *pageReport
}

// followedBy returns a later report with what the earlier one has used up.
func (r report) followedBy(later report) report {
	later.Arrived = append(r.Arrived, later.Arrived...)
	later.Loading = later.Loading || r.Loading
	later.Leaving = later.Leaving || r.Leaving
	later.World.Events = append(r.World.Events, later.World.Events...)
	if later.Page == nil {
		later.Page = r.Page
	} else if r.Page != nil {
		later.Page.Rejected = append(r.Page.Rejected, later.Page.Rejected...)
	}
	return later
}

// Step implements [adapter.Game].
func (g *game) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	if err := cmp.Or(ctx.Err(), context.Cause(g.tab.life)); err != nil {
		return adapter.Observation{}, err
	}
	var obs adapter.Observation
	err := g.step(ctx, s, &obs)
	obs.Incidents, obs.Draws = g.incidents.take(), g.draws
	return obs, err
}

func (g *game) step(ctx context.Context, s adapter.Step, obs *adapter.Observation) error {
	d := delivery{game: g}
	err := d.deliver(ctx, s.Inputs)
	obs.Undelivered = d.undelivered
	if err != nil {
		return err
	}
	// What the inputs have started lands before any time passes.
	var early report
	if len(s.Inputs) > 0 && s.Ticks > 0 {
		if early, err = g.advance(ctx, runRequest{}); err != nil {
			return err
		}
	}
	seen, err := g.advance(ctx, runRequest{Ticks: max(s.Ticks, 0), Senses: wanted(s.Senses & g.caps.Senses)})
	if err != nil {
		return err
	}
	seen = early.followedBy(seen)
	obs.Undelivered = d.confirm(seen)
	return g.observe(ctx, s.Senses&g.caps.Senses, seen, obs)
}

// advance runs the page for the request's ticks, through any navigation, and
// holds the clock whenever files are on their way.
func (g *game) advance(ctx context.Context, want runRequest) (report, error) {
	var all report
	var since time.Time
	for rests := 0; ; {
		next := runRequest{Paint: want.Paint}
		if rests == 0 {
			next.Ticks, since = min(want.Ticks, maxRunTicks), time.Now()
		}
		if next.Ticks == want.Ticks {
			next.Senses = want.Senses
		}
		seen, err := g.run(ctx, next)
		if err != nil {
			return all, err
		}
		all, want.Ticks = all.followedBy(seen), want.Ticks-seen.Done
		landed, err := g.land(ctx, seen, since)
		if err != nil {
			return all, err
		}
		all.Loading = all.Loading || landed
		if want.Paint = landed; landed && rests < maxRestRounds {
			rests++
			continue
		}
		if rests = 0; want.Ticks <= 0 {
			return all, nil
		}
	}
}

func (g *game) run(ctx context.Context, next runRequest) (report, error) {
	var seen report
	err := g.ask(ctx, "run", next, &seen)
	if errors.Is(err, errReplaced) {
		// A navigation that gave no warning, such as going back. The ticks
		// count as run, or a page that always does this would never end a step.
		return report{Leaving: true, Done: next.Ticks}, nil
	}
	g.draws += seen.Draws
	g.keepMap(&seen.World)
	return seen, err
}

// land waits for the documents and files that are on their way, and reports
// whether any have come since the last call.
func (g *game) land(ctx context.Context, seen report, since time.Time) (bool, error) {
	arrived, err := g.arrive(ctx, seen.Leaving)
	if err != nil || g.opts.RealTime {
		return arrived, err
	}
	loaded, err := g.network.wait(ctx, since)
	return arrived || loaded, err
}
