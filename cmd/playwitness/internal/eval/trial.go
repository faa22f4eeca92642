package eval

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/sweep"
)

// maxAbreast bounds the sweeps that run at once, each of which may be a browser.
const maxAbreast = 8

// trial is the game with some bugs on. Each seed is a sweep of its own, so
// that none covers for another.
type trial struct {
	name  string
	bugs  []Bug
	seeds int
	// baseline is set if each seed is also swept by mash alone.
	baseline bool

	reports, mashed []*sweep.Report
}

// bench runs one game's trials. Whole sweeps share the cores better than one
// sweep's runs do, since shrinking takes only one.
type bench struct {
	Game
	opts  Options
	slots *semaphore.Weighted
	mu    sync.Mutex // for opts.Progress
}

func evaluate(ctx context.Context, game Game, opts Options) (Scores, error) {
	var alone []*trial
	for _, bug := range game.Bugs {
		alone = append(alone, &trial{name: bug.Name, bugs: []Bug{bug}, seeds: game.Seeds, baseline: true})
	}
	clean := &trial{name: "no bugs", seeds: game.CleanSeeds}
	together := &trial{name: "all bugs at once", bugs: game.Bugs, seeds: game.Seeds}
	trials := slices.Concat(alone, []*trial{clean})
	if game.Together {
		trials = append(trials, together)
	}
	b := &bench{Game: game, opts: opts}
	if err := b.run(ctx, trials); err != nil {
		return Scores{}, err
	}
	scores := score(game, alone, clean, together)
	if !game.Together || opts.Model == nil {
		return scores, nil
	}
	err := game.With(together.names(), func(g adapter.GameAdapter) (err error) {
		scores.Advised, err = sweep.Run(ctx, g, sweep.Options{Profile: game.Profile, Model: opts.Model, MaxCalls: opts.MaxCalls, MaxTokens: opts.MaxTokens})
		return err
	})
	return scores, err
}

func (t *trial) names() (names []string) {
	for _, bug := range t.bugs {
		names = append(names, bug.Name)
	}
	return names
}

func (b *bench) run(ctx context.Context, trials []*trial) error {
	// A game in another process leaves its core idle for part of each round trip.
	abreast := min(runtime.GOMAXPROCS(0)+1, maxAbreast)
	b.slots = semaphore.NewWeighted(int64(abreast))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(abreast)
	for _, t := range trials {
		g.Go(func() error {
			return b.With(t.names(), func(game adapter.GameAdapter) error { return b.try(ctx, game, t) })
		})
	}
	return g.Wait()
}

func (b *bench) try(ctx context.Context, game adapter.GameAdapter, t *trial) error {
	t.reports, t.mashed = make([]*sweep.Report, t.seeds), make([]*sweep.Report, t.seeds)
	g, ctx := errgroup.WithContext(ctx)
	for seed := range t.seeds {
		g.Go(func() error {
			if err := b.slots.Acquire(ctx, 1); err != nil {
				return err
			}
			defer b.slots.Release(1)
			return b.trySeed(ctx, game, t, seed)
		})
	}
	if err := g.Wait(); err != nil {
		return err
	}
	if b.opts.Progress != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.opts.Progress(fmt.Sprintf("%s, %s: %s", b.Name, t.name, t.outcome()))
	}
	return nil
}

func (b *bench) trySeed(ctx context.Context, game adapter.GameAdapter, t *trial, seed int) error {
	opts := sweep.Options{Seeds: 1, Seed: int64(seed), Profile: b.Profile, Workers: 1}
	r, err := sweep.Run(ctx, game, opts)
	if err != nil {
		return err
	}
	// Such a sweep shows neither that a bug is missed nor that a game is clean.
	if r.Outcome == sweep.Inconclusive {
		return fmt.Errorf("the sweep of seed %d with %s was inconclusive: %s", seed, t.name, r.Reason)
	}
	if len(t.bugs) == 1 && first(r, t.bugs[0]) == nil && r.CutShort {
		return fmt.Errorf("the sweep of seed %d ran out of time before it found %s: try again on a machine that is less busy", seed, t.name)
	}
	t.reports[seed] = r
	if t.baseline {
		opts.Bots, opts.Steps, opts.Conditions = []string{"mash"}, max(r.Steps, 1), []string{"none"}
		t.mashed[seed], err = sweep.Run(ctx, game, opts)
	}
	return err
}

func (t *trial) outcome() string {
	findings, found := 0, 0
	for _, r := range t.reports {
		findings += len(r.Findings)
		if len(t.bugs) == 1 && first(r, t.bugs[0]) != nil {
			found++
		}
	}
	if len(t.bugs) == 1 {
		return fmt.Sprintf("found on %d of %s", found, plain.Count(t.seeds, "seed"))
	}
	return fmt.Sprintf("%s on %s", plain.Count(findings, "finding"), plain.Count(t.seeds, "seed"))
}
