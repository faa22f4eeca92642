package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/sweep/internal/bot"
	"github.com/playwitness/playwitness/tester/sweep/internal/condition"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/prove"
	"github.com/playwitness/playwitness/tester/sweep/internal/runner"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

const (
	// conditionSteps is the length of a bot's run under a condition.
	conditionSteps = 60
	// A proof starts after longWay moves of a bot, or after the shortWay that gets
	// past a title screen, in case the game is over by then.
	longWay, shortWay = 25, 4
	// conditionBot is the name under which the findings of conditions are met.
	conditionBot = "conditions"
)

// skipped is the reason why a condition was not tested. It is no failure of the sweep.
type skipped string

func (s skipped) Error() string { return string(s) }

// survey is what the conditions know about the game in play. Every shard makes
// its own, so that a condition's result does not depend on the shard's runs.
type survey struct {
	// sample is a bot's moves from the sweep's start, and end the game after them.
	sample prove.Suspect
	end    *world.State
}

// testConditions tests this shard's conditions. Their runs are numbered from first.
func (s *sweeper) testConditions(ctx context.Context, first int) error {
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(s.opts.Workers)
	inPlay := sync.OnceValues(func() (survey, error) { return s.surveyPlay(ctx) })
	for i, c := range s.conditions {
		if s.owns(first + i) {
			g.Go(func() error { return s.noteCondition(c, s.testCondition(ctx, c, first+i, inPlay)) })
		}
	}
	return g.Wait()
}

// noteCondition records how a condition's test ended, and returns an error that stops the sweep.
func (s *sweeper) noteCondition(c condition.Condition, err error) error {
	if _, is := errors.AsType[skipped](err); err != nil && !is && !prove.IsObstacle(err) {
		return err
	}
	s.update(func(r *results) {
		r.Conditions[c.Name] = ""
		if err != nil {
			r.Conditions[c.Name] = world.Quote(err.Error())
		}
		r.TimedOut = r.TimedOut || errors.Is(err, prove.ErrSlow)
	})
	return nil
}

func (s *sweeper) testCondition(ctx context.Context, c condition.Condition, index int, inPlay func() (survey, error)) error {
	if why := c.Unfit(s.game.Caps); why != "" {
		return skipped(why)
	}
	if s.outOfTime() {
		return prove.ErrSlow
	}
	var on *prove.Game
	var boot *world.State
	if c.Machine != nil {
		// This comes first, so that the adapter can refuse before anything is played.
		var err error
		if on, boot, err = s.on(ctx, c.Machine); err != nil {
			return err
		}
	}
	seen, err := inPlay()
	if err != nil {
		return err
	}
	s.progress("Testing the condition %s", c.Name)
	t := trial{sweeper: s, condition: c, index: index, survey: seen}
	if c.Name == condition.Reload && s.opts.Against != nil {
		if err := t.loadOlderSaves(ctx); err != nil {
			return err
		}
	}
	// Many games listen for touches only once they find themselves on a phone.
	needsItThere := on != nil && (boot == nil || c.Needless(boot) == "")
	if why := c.Needless(seen.end); why != "" && !needsItThere {
		return skipped(why)
	}
	return t.run(ctx, on)
}

// on is [prove.Game.On], but skips a machine that the adapter does not have.
func (s *sweeper) on(ctx context.Context, machine func(*adapter.OpenOptions)) (*prove.Game, *world.State, error) {
	g, boot, err := s.game.On(ctx, machine)
	if errors.Is(err, errors.ErrUnsupported) {
		err = skipped("the game's adapter does not offer it")
	}
	return g, boot, err
}

// surveyPlay lets a bot into the game, and sees what the game listens for and stores by then.
func (s *sweeper) surveyPlay(ctx context.Context) (survey, error) {
	r, err := runner.Run(ctx, s.game, runner.Options{
		Bot: bot.Masher(conditionBot), Seed: s.opts.Seed, Steps: conditionSteps, From: s.from, Once: true, Hasty: s.hangs.Load,
	})
	s.update(func(all *results) { all.ExtraSteps += r.Steps })
	switch {
	case err != nil:
		return survey{}, err
	case r.Sample.Base == nil:
		return survey{}, skipped("the game failed before a bot got into play")
	case !s.game.Replayable(r.Sample.Base):
		return survey{}, skipped("the game writes to a server, and replaying writes is not allowed")
	}
	const senses = adapter.SenseListening | adapter.SenseStorage
	end, err := s.game.Lab(ctx).Glance(s.game.TapeOf(r.Sample), senses)
	if err == nil && end.Storage.IsZero() && s.furthest.Tape != nil {
		// Many games store nothing until a level is finished.
		end, err = s.game.Lab(ctx).Glance(s.furthest.Tape, senses)
	}
	return survey{r.Sample, end.State}, err
}

// trial is the test of one condition.
type trial struct {
	*sweeper
	survey
	condition condition.Condition
	// index is its place among the sweep's runs.
	index int
}

// run does all that the condition's entry asks for. On is the game on its machine, if it has one.
func (t trial) run(ctx context.Context, on *prove.Game) (err error) {
	if on != nil {
		err = t.watch(ctx, on, runner.Options{Bot: bot.Masher(conditionBot), Steps: conditionSteps})
	}
	if err == nil && t.condition.Interrupt != nil {
		err = t.interrupt(ctx)
	}
	if err == nil && t.condition.Proof != nil {
		err = t.prove(ctx)
	}
	return err
}

// watch plays one playthrough under the condition, and keeps what the oracles saw.
func (t trial) watch(ctx context.Context, game *prove.Game, opts runner.Options) error {
	opts.Seed, opts.Index, opts.Once, opts.Hasty = t.opts.Seed, t.index, true, t.hangs.Load
	r, err := runner.Run(ctx, game, opts)
	for i := range r.Suspects {
		r.Suspects[i].Condition = t.condition.Name
		if game != t.game {
			r.Suspects[i].On = game
		}
	}
	t.keep(r)
	t.update(func(all *results) { all.ExtraSteps += r.Steps })
	if err == nil && r.Cut {
		return prove.ErrSlow
	}
	return err
}

// interrupt plays the sample with the condition's move early on and at its end,
// and then goes on playing. It does the same where the furthest route arrives.
func (t trial) interrupt(ctx context.Context) error {
	event, moves := []world.Move{t.condition.Interrupt(t.game.Caps)}, t.sample.Moves
	early, goOn := min(len(moves), 2*shortWay), moves[:min(len(moves), longWay)]
	// A failure that only waits to be seen, such as broken text, gets the time for that.
	pause := make([]world.Move, t.game.Pace(0, 10))
	play := func(from runner.Start, moves []world.Move) error {
		return t.watch(ctx, t.game, runner.Options{Bot: bot.Scripted(conditionBot, moves), Steps: len(moves) + 1, From: from})
	}
	err := play(t.from, slices.Concat(moves[:early], event, moves[early:], event, pause, goOn))
	if err != nil || t.furthest.Tape == nil {
		return err
	}
	return play(t.furthest, slices.Concat(event, pause, goOn))
}

func (t trial) prove(ctx context.Context) error {
	proof := t.condition.Proof
	verdict, suspect, why, err := t.game.Search(ctx, proof, t.ways())
	if err != nil {
		return err
	}
	tally := runner.NewTally()
	tally.Reach(proof.Kind, oracle.Exercised)
	switch verdict {
	case condition.Shown:
		suspect.Condition, suspect.Run, suspect.Step = t.condition.Name, t.index, len(suspect.Moves)
		t.keep(runner.Result{Tally: tally, Suspects: []prove.Suspect{suspect}})
	case condition.Healthy:
		t.keep(runner.Result{Tally: tally})
	case condition.Moot:
		t.update(func(r *results) { r.untested(Kind(proof.Kind), why) })
		if t.condition.Machine == nil && t.condition.Interrupt == nil {
			return skipped(why)
		}
	}
	return nil
}

// ways returns tapes that may reach play, the likeliest first.
func (t trial) ways() []prove.Suspect {
	// A spare key may pause the game or open a menu.
	moves := slices.DeleteFunc(slices.Clone(t.sample.Moves), world.Move.PressesSpareKey)
	// The proof of a leak repeats its tape, and a route is too long for that.
	repeats := t.condition.Proof.Kind == oracle.Leak
	var ways []prove.Suspect
	for _, n := range []int{longWay, shortWay, 0} {
		way := t.sample
		way.Moves = moves[:min(n, len(moves))]
		if repeats {
			way.Base, way.From, way.Placed = way.Base.Head(way.Base.SetupSteps), "", false
		}
		ways = append(ways, way)
	}
	if t.midway.Tape != nil && !repeats {
		way := t.sample
		way.Base, way.From, way.Placed, way.Moves = t.midway.Tape, t.midway.Name, t.midway.Placed, nil
		ways = slices.Insert(ways, 0, way)
	}
	return ways
}

// loadOlderSaves boots the game with what the older build stores: at the arrival
// of the furthest route or, if there is none, after a bot's moves.
func (t trial) loadOlderSaves(ctx context.Context) error {
	tape := t.game.TapeOf(t.sample)
	if name := cmp.Or(t.opts.From, t.furthest.Name); name != "" {
		way, err := t.way(ctx, t.opts.Against, name)
		if err != nil {
			t.note("No save was made on the older build: %s", world.Quote(err.Error()))
			return ctx.Err()
		}
		tape = way
	}
	older := prove.NewGame(t.opts.Against, 1)
	older.Rules, older.RunTime, older.ReplayWrites = t.game.Rules, t.game.RunTime, t.game.ReplayWrites
	end, err := older.Lab(ctx).Glance(tape, adapter.SenseStorage)
	if err != nil || end.Storage.IsZero() {
		t.note("No save was made on the older build: %s", world.Quote(fmt.Sprint(cmp.Or(err, error(skipped("it stored nothing"))))))
		return ctx.Err()
	}
	save, leftOut := condition.SignedOut(end.Storage)
	if leftOut > 0 {
		t.note("The older build's save was loaded without %s that may keep a player signed in.", plain.Count(leftOut, "stored item"))
	}
	on, _, err := t.on(ctx, func(open *adapter.OpenOptions) { open.Storage = save })
	if err != nil {
		return err
	}
	return t.watch(ctx, on, runner.Options{Bot: bot.Masher(conditionBot), Steps: conditionSteps})
}
