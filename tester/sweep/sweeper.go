package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/sweep/internal/bot"
	"github.com/playwitness/playwitness/tester/sweep/internal/condition"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/prove"
	"github.com/playwitness/playwitness/tester/sweep/internal/runner"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// sampledSeeds is how many seeds' runs are kept as samples for twins and experiments.
const sampledSeeds = 3

// sweeper is one sweep. Its runs only note what they see. All replays come
// afterwards and go by run order, so the timing of the runs decides nothing.
type sweeper struct {
	adapter    adapter.GameAdapter
	game       *prove.Game
	opts       Options
	conditions []condition.Condition
	// from is where the bots start. Of the starts that routes give, midway is in
	// the middle of the first route, and furthest is the latest arrival.
	from, midway, furthest runner.Start
	// profile is the owner's, laid over the built-in one.
	profile Profile
	// hangs is set once a run has met a hang, and slow once one has run out of time.
	hangs, slow atomic.Bool

	mu       sync.Mutex
	results  *results
	suspects suspects
	// samples are stretches of runs, on which twins test the game's inputs. Those
	// of runs that stopped reaching anything new are in stale too.
	samples, stale []prove.Suspect
}

func newSweeper(game adapter.GameAdapter, opts Options) *sweeper {
	traits := game.Traits()
	// A run in another process leaves its core idle for part of each round trip.
	opts.Workers = cmp.Or(opts.Workers, min(runtime.GOMAXPROCS(0)+1, maxWorkers))
	if !traits.Concurrent {
		opts.Workers = 1
	}
	g := prove.NewGame(game, opts.Workers)
	g.Rules = world.NewRules(world.Profile{}, adapter.Capabilities{}, opts.Ignore)
	g.Setup, g.ReplayWrites, g.RunTime = guarded(opts.Setup), opts.ReplayWrites, cmp.Or(opts.RunTime, minRunTime)
	if opts.Seeds == 0 && opts.Steps == 0 && opts.RunTime == 0 {
		g.Due = time.Now().Add(defaultTime)
	}
	r := newResults()
	r.Game, r.Name = traits.Location, nameOf(traits.Location, opts.Project)
	r.Plan = plan{Seed: opts.Seed, Config: opts.digest()}
	r.Shard, r.Shards = cmp.Or(opts.Shard, opts.Shards), opts.Shards
	for _, o := range oracle.All() {
		r.Checks.Add(string(o.Kind))
	}
	if traits.Warning != "" {
		r.Warnings.Add(traits.Warning)
	}
	return &sweeper{adapter: game, game: g, opts: opts, results: r, suspects: suspects{}}
}

func (s *sweeper) sweep(ctx context.Context, bots []bot.Spec) error {
	if err := s.results.recall(s.opts.Project); err != nil {
		return err
	}
	bots, err := s.survey(ctx, bots)
	if err == nil && len(bots) > 0 {
		err = s.playAll(ctx, bots)
	}
	if errors.Is(err, prove.ErrDown) {
		s.results.Stopped, err = "the game went away and did not open again, so not every run was played", nil
	}
	// What was seen before an error is still worth reporting.
	healthy := err == nil && s.results.Stopped == ""
	if err := cmp.Or(err, s.settleAll(ctx, healthy)); err != nil {
		return err
	}
	if s.results.Tally.Wrote && !s.opts.ReplayWrites {
		s.note("Runs that wrote to a server were not replayed, so their findings are not shrunk, and a soft lock, a blank screen or a dead input could not be tested in them. Allow replaying writes if that is safe.")
	}
	if err := s.followUpAll(ctx); err != nil || s.opts.Model == nil {
		return err
	}
	s.consult(ctx)
	return nil
}

// playAll plays the bots' runs, then those from routes, and then the conditions.
func (s *sweeper) playAll(ctx context.Context, bots []bot.Spec) error {
	if err := s.findStart(ctx); err != nil || s.results.Stopped != "" {
		return err
	}
	if err := s.playRuns(ctx, bots); err != nil {
		return err
	}
	courses, err := s.loadCourses(ctx)
	if err != nil {
		return err
	}
	first, runs := s.opts.Seeds*len(bots), s.routeRuns(courses)
	if err := s.playRouteRuns(ctx, runs, first); err != nil {
		return err
	}
	return s.testConditions(ctx, first+len(runs))
}

// survey opens the game once, to learn what it offers and which profile fits.
// It returns the bots that can play it.
func (s *sweeper) survey(ctx context.Context, bots []bot.Spec) ([]bot.Spec, error) {
	p, err := s.game.Survey(ctx, prove.BeginOptions{
		Seed:       s.opts.Seed,
		OnIncident: func(in adapter.Incident) { s.results.Tally.AddIncident(in, s.opts.Ignore) },
	})
	if err != nil {
		return nil, err
	}
	var base string
	s.profile, base, err = completeProfile(s.opts.Profile, p.Now().World)
	if err != nil {
		return nil, err
	}
	s.game.Rules = world.NewRules(s.profile.parsed(), p.Capabilities(), s.opts.Ignore)
	if p.Failed() {
		s.results.Stopped = "the game failed before any bot could play"
		s.keep(runner.Failed(s.game, p))
		return nil, nil
	}
	s.results.Plan.Profile = base
	return s.plan(bots, p.Now()), nil
}

// plan settles the size of the sweep, and returns the bots that can play the game.
func (s *sweeper) plan(bots []bot.Spec, boot *world.State) []bot.Spec {
	needsMap := func(b bot.Spec) bool { return b.NeedsMap }
	s.opts.Steps = cmp.Or(s.opts.Steps, s.game.Pace(defaultTurns, defaultSteps))
	s.game.RunTime = cmp.Or(s.opts.RunTime, max(minRunTime, time.Duration(s.opts.Steps)*defaultStepWall))
	p := &s.results.Plan
	p.Steps, p.RealTime = s.opts.Steps, !s.game.TurnBased()
	if !s.game.Walkable(boot) {
		p.Benched = bot.Names(slices.DeleteFunc(slices.Clone(bots), func(b bot.Spec) bool { return !b.NeedsMap }))
		bots = slices.DeleteFunc(bots, needsMap)
	}
	seeds := defaultSeeds
	if p.RealTime && slices.ContainsFunc(bots, needsMap) {
		seeds = mappedSeeds
	}
	s.opts.Seeds = cmp.Or(s.opts.Seeds, seeds)
	p.Bots, p.Seeds, p.From, p.NoRoutes = bot.Names(bots), s.opts.Seeds, s.opts.From, s.opts.NoRoutes
	for _, c := range s.conditions {
		p.Conditions = append(p.Conditions, c.Name)
	}
	if s.game.Caps.RealTime {
		const why = "twins are never alike in a game that keeps its own clock"
		s.results.Untested[SoftLock], s.results.Untested[DeadInput] = why, why
	}
	return bots
}

func (s *sweeper) playRuns(ctx context.Context, bots []bot.Spec) error {
	g, running := errgroup.WithContext(ctx)
	g.SetLimit(s.opts.Workers)
	for index := 0; index < s.opts.Seeds*len(bots) && running.Err() == nil; index++ {
		if s.inShard(index, len(bots)) {
			g.Go(func() error { return s.playRun(running, index, bots) })
		}
	}
	return cmp.Or(g.Wait(), ctx.Err())
}

// inShard reports whether a run is this shard's. The runs are dealt out so that
// each shard gets a mix of bots.
func (s *sweeper) inShard(index, bots int) bool {
	return s.owns(index%bots*s.opts.Seeds + index/bots)
}

// owns reports whether this shard gets the work that is dealt out in that place.
func (s *sweeper) owns(dealt int) bool {
	return s.opts.Shards == 0 || dealt%s.opts.Shards == s.results.Shard-1
}

func (s *sweeper) playRun(ctx context.Context, index int, bots []bot.Spec) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // whoever ended the sweep has the error
	}
	spec, nthSeed := bots[index%len(bots)], index/len(bots)
	if nthSeed > 0 && s.overdue() {
		s.timedOut("The game is slow here or hangs, so the runs of later seeds were left out. Ask for a number of seeds to have them all played.")
		return nil
	}
	seed := s.opts.Seed + int64(nthSeed)
	if spec.Name == bot.Mash && s.from.Tape != nil && nthSeed == 0 {
		spec = bot.Underway()
	}
	run := runner.Options{Bot: spec, Seed: seed, Index: index, Steps: s.opts.Steps, From: s.from, Hasty: s.hangs.Load}
	r, err := runner.Run(ctx, s.game, run)
	s.count(run, r)
	s.update(func(*results) {
		if spec.Roams && nthSeed < sampledSeeds && len(r.Sample.Moves) > 0 && s.game.Replayable(r.Sample.Base) {
			s.samples = append(s.samples, r.Sample)
			if r.Stale {
				s.stale = append(s.stale, r.Sample)
			}
		}
	})
	s.progress("Run %d of %d: %s, seed %d, %s", index+1, s.opts.Seeds*len(bots), spec.Name, seed, plain.Count(r.Steps, "step"))
	return err
}

// count takes in a run that was played.
func (s *sweeper) count(run runner.Options, r runner.Result) {
	s.keep(r)
	s.slow.CompareAndSwap(false, r.Cut)
	s.update(func(all *results) {
		all.Runs = append(all.Runs, runTotal{run.Index, r.Steps, r.Cut})
		if run.From.Name != "" && run.Bot.Name != variationBot {
			all.Starts.Add(run.From.Name)
		}
	})
}

// overdue reports whether to leave out the later seeds. That takes a run that
// was cut short or hung, so a machine that is only a little busy still plays them all.
func (s *sweeper) overdue() bool {
	due := s.game.Due
	return !due.IsZero() && (s.slow.Load() || s.hangs.Load()) && time.Until(due) < defaultTime/2
}

// outOfTime reports whether to leave out what follows the bots' own runs.
func (s *sweeper) outOfTime() bool {
	due := s.game.Due
	return !due.IsZero() && time.Now().After(due) || s.overdue() && time.Until(due) < defaultTime/5
}

// keep takes in a run's suspects and its tally.
func (s *sweeper) keep(r runner.Result) {
	s.update(func(all *results) {
		all.Tally.Merge(r.Tally)
		for _, suspect := range r.Suspects {
			s.suspects.add(suspect, all.Tally)
			if suspect.Kind == oracle.Hang {
				s.hangs.Store(true)
			}
		}
	})
}

// update calls change while no other goroutine touches the results, the suspects or the samples.
func (s *sweeper) update(change func(*results)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.results)
}

func (s *sweeper) note(format string, args ...any) {
	s.update(func(r *results) { r.Notes.Add(fmt.Sprintf(format, args...)) })
}

// timedOut notes something that was left undone for want of time.
func (s *sweeper) timedOut(format string, args ...any) {
	s.note(format, args...)
	s.update(func(r *results) { r.TimedOut = true })
}

func (s *sweeper) progress(format string, args ...any) {
	if s.opts.Progress == nil {
		return
	}
	s.update(func(r *results) {
		err := guard.Do(func() error { s.opts.Progress(fmt.Sprintf(format, args...)); return nil })
		if err != nil {
			r.Notes.Add("Progress could not be reported: " + world.Quote(err.Error()))
		}
	})
}
