package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/guard"
)

// sampledSeeds is how many seeds' runs are kept for twins and experiments.
const sampledSeeds = 3

// sweeper is one sweep. Its runs only note what they see. All replays come
// afterwards and go by run order, so timing decides nothing.
type sweeper struct {
	*harness
	opts Options
	// base is the first seed's tape up to the end of the setup.
	base *adapter.Tape
	// hangs is set once a run has met a hang, and slow once one has run out of time.
	hangs, slow atomic.Bool

	mu     sync.Mutex
	ledger *ledger
	claims docket
	// samples are the runs that twins are tried on, and stalled those that stopped finding anything new.
	samples, stalled []claim
}

func (s *sweeper) sweep(ctx context.Context, specs []botSpec) error {
	if err := s.ledger.recall(s.opts.Project); err != nil {
		return err
	}
	specs, err := s.survey(ctx, specs)
	if err == nil {
		err = s.playRuns(ctx, specs)
	}
	if errors.Is(err, errDown) {
		s.ledger.Stopped, err = "the game went away and did not open again, so not every run was played", nil
	}
	// What was seen before an error is still worth reporting.
	if err = cmp.Or(err, s.settleAll(ctx, err == nil && s.ledger.Stopped == "")); err != nil {
		return err
	}
	if s.ledger.Tally.Wrote && !s.mayRewrite {
		s.note("Runs that wrote to a server were not replayed, so their findings are not shrunk, and a soft lock, a blank screen or a dead input could not be tested in them. Allow replaying writes if that is safe.")
	}
	if err := s.followUpAll(ctx); err != nil || s.opts.Model == nil {
		return err
	}
	s.consult(ctx)
	return nil
}

// survey opens the game once, to learn what it offers and which profile fits.
// It returns the bots that can play it.
func (s *sweeper) survey(ctx context.Context, specs []botSpec) ([]botSpec, error) {
	l, err := s.begin(ctx, s.game, s.opts.Seed)
	if err != nil {
		return nil, err
	}
	if err := l.close(); err != nil {
		return nil, err
	}
	s.base = l.tape(s.game)
	s.respondsAtStart = sync.OnceValues(func() (verdict, error) { return s.respondsTo(ctx, s.base, s.fullProbe) })
	s.canvasResponds = sync.OnceValues(func() (verdict, error) { return s.canvasRespondsAt(ctx, s.base) })
	profile, name, err := completeProfile(s.opts.Profile, l.now.World)
	if err != nil {
		return nil, err
	}
	var caps adapter.Capabilities
	if l.rec != nil {
		caps = l.rec.Capabilities()
	}
	s.rules = newRules(profile, caps, s.opts.Ignore)
	if l.failed() {
		s.ledger.Stopped = "the game failed before any bot could play"
		a := &attempt{run: &run{harness: s.harness, tally: newTally()}, life: l}
		a.collect()
		a.conclude()
		s.keep(a.run)
		return nil, nil
	}
	return s.plan(specs, l.now, name), nil
}

// plan settles the size of the sweep, and returns the bots that can play the game.
func (s *sweeper) plan(specs []botSpec, boot *view, profile string) []botSpec {
	s.opts.Steps = cmp.Or(s.opts.Steps, s.pace(defaultTurns, defaultSteps))
	s.limit = cmp.Or(s.opts.RunTime, max(minRunTime, time.Duration(s.opts.Steps)*defaultStepWall))
	p := &s.ledger.Plan
	p.Steps, p.Profile, p.RealTime = s.opts.Steps, profile, !s.turnBased()
	if !s.walkable(boot) {
		p.Benched = botNames(slices.DeleteFunc(slices.Clone(specs), func(b botSpec) bool { return !b.walks }))
		specs = slices.DeleteFunc(specs, func(b botSpec) bool { return b.walks })
	}
	seeds := defaultSeeds
	if p.RealTime && slices.ContainsFunc(specs, func(b botSpec) bool { return b.walks }) {
		seeds = mappedSeeds
	}
	s.opts.Seeds = cmp.Or(s.opts.Seeds, seeds)
	p.Bots, p.Seeds = botNames(specs), s.opts.Seeds
	if s.caps.RealTime {
		const why = "twins are never alike in a game that keeps its own clock"
		s.ledger.Untested[SoftLock], s.ledger.Untested[DeadInput] = why, why
	}
	return specs
}

func (s *sweeper) playRuns(ctx context.Context, specs []botSpec) error {
	g, running := errgroup.WithContext(ctx)
	g.SetLimit(s.opts.Workers)
	total := s.opts.Seeds * len(specs)
	for index := 0; index < total && running.Err() == nil; index++ {
		if !s.inShard(index, len(specs)) {
			continue
		}
		g.Go(func() error {
			if running.Err() != nil {
				return nil //nolint:nilerr // whoever ended the sweep has the error
			}
			spec, nth := specs[index%len(specs)], index/len(specs)
			if nth > 0 && s.overdue() {
				s.note("The game is slow here or hangs, so the runs of later seeds were left out. Ask for a number of seeds to have them all played.")
				return nil
			}
			r := s.newRun(index, spec, s.opts.Seed+int64(nth), s.opts.Steps)
			r.hasty = s.hangs.Load
			err := r.play(running)
			s.keep(r)
			s.count(r, spec.roams && nth < sampledSeeds, total)
			return err
		})
	}
	return cmp.Or(g.Wait(), ctx.Err())
}

// overdue reports whether later seeds are left out. A game that is merely on a
// busy machine gets all its runs, and so the same findings as on any other.
func (s *sweeper) overdue() bool {
	return !s.due.IsZero() && (s.slow.Load() || s.hangs.Load()) && time.Until(s.due) < defaultTime/2
}

// inShard deals the runs out so that each shard gets a mix of bots.
func (s *sweeper) inShard(index, bots int) bool {
	dealt := index%bots*s.opts.Seeds + index/bots
	return s.opts.Shards == 0 || dealt%s.opts.Shards == s.ledger.Shard-1
}

// keep takes in a run's claims and tally.
func (s *sweeper) keep(r *run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ledger.Tally.merge(r.tally)
	for _, c := range r.claims {
		if !s.claims.add(c) {
			s.ledger.Tally.Overflow.add(string(c.Kind))
		}
		if c.Kind == Hang {
			s.hangs.Store(true)
		}
	}
}

func (s *sweeper) count(r *run, sampled bool, total int) {
	s.mu.Lock()
	s.ledger.Runs = append(s.ledger.Runs, runTotal{r.index, r.steps, r.cut})
	s.slow.CompareAndSwap(false, r.cut)
	if sampled && len(r.sample.moves) > 0 && s.replayable(r.sample.base) {
		s.samples = append(s.samples, r.sample)
		if 3*r.tally.lastNew < 2*r.steps {
			s.stalled = append(s.stalled, r.sample)
		}
	}
	s.mu.Unlock()
	s.progress("Run %d of %d: %s, seed %d, %s", r.index+1, total, r.name, r.seed, plain.Count(r.steps, "step"))
}

func (s *sweeper) note(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ledger.Notes.add(fmt.Sprintf(format, args...))
}

func (s *sweeper) progress(format string, args ...any) {
	if s.opts.Progress != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		if err := guard.Do(func() error { s.opts.Progress(fmt.Sprintf(format, args...)); return nil }); err != nil {
			s.ledger.Notes.add("Progress could not be reported: " + quote(err.Error()))
		}
	}
}
