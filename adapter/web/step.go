package web

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
)

const (
	// maxRunTicks is how far the page runs in one go. Files that the browser
	// fetches by itself land between such runs.
	maxRunTicks = 60
	// maxRestRounds bounds the waiting at one moment, for a page in which each
	// load starts another for ever.
	maxRestRounds = 32
)

// runRequest is RunRequest in internal/agent/core/types.d.ts.
type runRequest struct {
	Until  int    `json:"until"`
	Greet  bool   `json:"greet,omitempty"`
	Inputs bool   `json:"inputs,omitempty"`
	Paint  bool   `json:"paint,omitempty"`
	Senses senses `json:"senses,omitzero"`
}

// report is what the page's agent says after a run.
type report struct {
	Frame   int
	Draws   int
	Arrived []string
	// Loading is set if the game began to load something new.
	Loading bool
	// Behind is set if the page has put off drawing until a picture is wanted.
	Behind bool
	// Leaving is set if another document is about to replace this one.
	Leaving bool
	World   world
	Text    []string
	// TextTruncated is set if some text was left out.
	TextTruncated bool
	Page          *pageReport
	// Sounds count their ticks from the page's first load.
	Sounds []adapter.Sound
	// Costs are in milliseconds, one for each tick.
	Costs []float64
	// Alive has the counts of each of the page's frames.
	Alive     []adapter.Alive
	Listening []adapter.InputKind
}

// followedBy returns a later report with what the earlier one has used up.
func (r report) followedBy(later report) report {
	later.Arrived = append(r.Arrived, later.Arrived...)
	later.Costs = append(r.Costs, later.Costs...)
	later.Loading = later.Loading || r.Loading
	later.Leaving = later.Leaving || r.Leaving
	later.World.Events = append(r.World.Events, later.World.Events...)
	later.World.Truncated.Events = later.World.Truncated.Events || r.World.Truncated.Events
	if later.Page == nil {
		later.Page = r.Page
	} else if r.Page != nil {
		later.Page.Rejected = append(r.Page.Rejected, later.Page.Rejected...)
	}
	return later
}

// Step implements [adapter.Game].
func (g *game) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	if err := cmp.Or(ctx.Err(), g.tab.Err()); err != nil {
		return adapter.Observation{}, err
	}
	var obs adapter.Observation
	err := g.step(ctx, s, &obs)
	g.atRest = err == nil
	obs.Incidents, obs.Draws = g.incidents.take(), g.draws
	return obs, err
}

func (g *game) step(ctx context.Context, s adapter.Step, obs *adapter.Observation) error {
	if len(s.Inputs) > 0 {
		g.documents.forgetReloads()
	}
	d := delivery{game: g}
	err := d.deliver(ctx, s.Inputs)
	obs.Undelivered = d.undelivered
	if err != nil {
		return err
	}
	// The page cannot see an input start an import(), so that takes a look from here.
	var early report
	if len(s.Inputs) > 0 && s.Ticks > 0 && g.importsLazily() {
		if early, err = g.advance(ctx, 0, runRequest{}); err != nil {
			return err
		}
	}
	want := s.Senses & g.caps.Senses
	seen, err := g.advance(ctx, max(s.Ticks, 0), runRequest{Inputs: len(s.Inputs) > 0 || g.person != nil, Senses: wanted(want)})
	if err != nil {
		return err
	}
	seen = early.followedBy(seen)
	obs.Undelivered = d.confirm(seen)
	err = g.observe(ctx, want, seen, obs)
	obs.Truncated |= g.network.takeTruncated(want)
	return err
}

func (g *game) importsLazily() bool {
	if g.site.OnDisk() {
		return g.network.imports.Load()
	}
	return g.extent.Modules
}

// advance runs the page for some ticks, through any navigation, and holds the
// clock whenever files are on their way.
func (g *game) advance(ctx context.Context, ticks int, want runRequest) (report, error) {
	var all report
	end := g.frame + ticks
	for {
		next := runRequest{Until: min(end, g.frame+maxRunTicks), Inputs: want.Inputs, Paint: want.Paint, Senses: senses{Cost: want.Senses.Cost}}
		if next.Until == end {
			next.Senses = want.Senses
		}
		seen, err := g.runAndRest(ctx, next)
		if all = all.followedBy(seen); err != nil || g.frame >= end {
			return all, err
		}
		want.Inputs, want.Paint = false, false
	}
}

// runAndRest runs the page as far as it goes, and then keeps it at that frame
// while documents and files land.
func (g *game) runAndRest(ctx context.Context, next runRequest) (all report, err error) {
	end, senses := next.Until, next.Senses
	var since time.Time
	for round := 0; ; round++ {
		seen, err := g.run(ctx, next)
		if all = all.followedBy(seen); err != nil {
			return all, err
		}
		if round == 0 {
			since = time.Now()
		}
		landed, err := g.land(ctx, seen, since)
		switch {
		case err != nil || !landed:
			return all, err
		case round >= maxRestRounds && g.newDocument:
			return all, reloadLoop()
		case round >= maxRestRounds:
			g.incidents.note(adapter.IncidentUncontrolled, "the clock went on while each file that loaded asked for another", "")
			return all, nil
		}
		all.Loading = true
		if next = (runRequest{Until: g.frame, Paint: true}); g.frame >= end {
			next.Senses = senses
		}
	}
}

func (g *game) run(ctx context.Context, next runRequest) (report, error) {
	next.Greet, g.newDocument = g.newDocument, false
	var seen report
	if err := g.ask(ctx, "run", next, &seen); errors.Is(err, chrome.ErrNavigated) {
		return report{Leaving: true}, nil
	} else if err != nil {
		return report{}, err
	}
	g.frame = max(g.frame, seen.Frame)
	g.draws += seen.Draws
	g.behind = seen.Behind
	g.keepSounds(seen.Sounds)
	g.keepMap(&seen.World)
	return seen, nil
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
