// Package runner plays one run: one bot on one seed, with the oracles watching.
//
// A run starts the game again whenever it ends, crashes or freezes, so that one
// failure does not hide the next. It proves nothing. It only notes suspects for
// package prove, and keeps a [Tally] of what it saw.
package runner

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/bot"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/prove"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

const (
	// The page is sensed after every pageEvery moves, and a picture taken after
	// every pictureEvery. Both are slow.
	pageEvery    = 20
	pictureEvery = 100
	// firstPicture is the move by which a game should have drawn something.
	firstPicture = 10
	// sampleMoves is the length of a [Result.Sample].
	sampleMoves = 200
)

// Options says which run to play.
type Options struct {
	Bot  bot.Spec
	Seed int64
	// Index is the run's place in the sweep.
	Index int
	// Steps is the most that it may take.
	Steps int
	// From is where each playthrough starts.
	From Start
	// Once makes it a single playthrough, which goes on through an ending and is
	// not checked for a soft lock.
	Once bool
	// Hasty is as in [prove.BeginOptions].
	Hasty func() bool
}

// Start is a place inside the game. The zero value is boot, and then the setup.
type Start struct {
	// Name is the route that leads there, as in "level-2:3", and Tape its steps from boot.
	Name string
	Tape *adapter.Tape
	// Placed is set if the route puts the player somewhere.
	Placed bool
}

// Result is what a run saw.
type Result struct {
	Steps int
	// Cut is set if its time ran out, or a step stalled.
	Cut      bool
	Suspects []prove.Suspect
	Tally    *Tally
	// Sample has no failure. Its moves are the start of the longest playthrough in
	// which nothing broke, for twins to test the game's inputs on. With [Options.Once],
	// an error that the game outlived does not count.
	Sample prove.Suspect
	// Stale is set if the last third of the run reached nothing new.
	Stale bool
}

// run is a run in progress.
type run struct {
	Result
	game *prove.Game
	opts Options
	bot  bot.Bot
	// deadline is when its time runs out.
	deadline time.Time
	// patience is how many moves without any effect suggest a soft lock.
	patience int
	// lastNew is the step at which it last saw a new scene, event or cell.
	lastNew int
}

// Run plays until the steps are spent, the time is up or the bot is done.
// Beside an error, the result holds what was seen until then.
func Run(ctx context.Context, game *prove.Game, opts Options) (Result, error) {
	rng := rand.New(rand.NewPCG(uint64(opts.Seed), world.Hash(opts.Bot.Name)))
	r := &run{
		game: game, opts: opts, bot: opts.Bot.New(game.Rules, rng, opts.Steps),
		deadline: time.Now().Add(game.RunTime), patience: game.Pace(6, 40),
	}
	r.Tally = NewTally()
	r.Tally.Unseen, r.Tally.Winnable = append([]string{}, game.Named...), len(game.Won) > 0
	err := r.play(ctx)
	r.Stale = 3*r.lastNew < 2*r.Steps
	return r.Result, err
}

// Failed returns the result of a game that failed before any bot could play.
func Failed(game *prove.Game, p *prove.Playthrough) Result {
	a := &attempt{Playthrough: p, run: &run{game: game, Result: Result{Tally: NewTally()}}, led: len(p.Tape().Steps)}
	a.collect()
	a.conclude()
	return a.run.Result
}

// goesOn reports whether the run may make another move.
func (r *run) goesOn() bool { return r.Steps < r.opts.Steps && time.Now().Before(r.deadline) }

func (r *run) play(ctx context.Context) error {
	var previous bot.Previous
	for r.goesOn() {
		a, err := r.begin(ctx)
		if err != nil {
			return err
		}
		r.bot.Begin(previous)
		again, err := a.play(ctx)
		if r.opts.Once {
			again, r.Cut = false, again && !a.Failed() && r.Steps < r.opts.Steps
		}
		err = errors.Join(err, a.Close())
		// A run that time cuts short gets this last check too. Otherwise a busy
		// machine would miss a soft lock that the bot had already walked into.
		if err == nil && again && !r.goesOn() {
			err = a.checkLastMoves(ctx)
		}
		a.conclude()
		if err != nil || !again || len(a.moves) == 0 && r.goesOn() {
			return err
		}
		previous = bot.Previous{Once: !r.game.Replayable(a.Tape()), Frozen: a.frozen}
	}
	r.Cut = r.Cut || r.Steps < r.opts.Steps
	return nil
}

func (r *run) begin(ctx context.Context) (*attempt, error) {
	p, err := r.game.Begin(ctx, prove.BeginOptions{
		Seed: r.opts.Seed, From: r.opts.From.Tape, Hasty: r.opts.Hasty,
		OnIncident: func(in adapter.Incident) { r.Tally.AddIncident(in, r.game.Ignore) },
	})
	if err != nil {
		return nil, err
	}
	// If a game has only one instance and that hangs, it is as good as gone.
	if !p.Opened() && (p.Fault.Kind == adapter.FaultGone || p.Fault.Kind == adapter.FaultHang && !r.game.Traits().Concurrent) {
		return nil, prove.ErrDown
	}
	return &attempt{Playthrough: p, run: r, hands: r.game.Hands(), led: len(p.Tape().Steps)}, nil
}

// attempt is one playthrough as a bot plays it.
type attempt struct {
	*prove.Playthrough
	run   *run
	hands world.Hands
	// led counts the tape's steps before the moves: those of the setup, and of a route.
	led   int
	moves []world.Move
	// suspects are this playthrough's, and collected counts the oracles' failures
	// that have been considered for them.
	suspects  []prove.Suspect
	collected int

	// alive is set once the game has been seen not to be over, and endedFor
	// counts the moves for which it has been over since.
	alive    bool
	endedFor int
	still    stillness
	// frozen is set if the playthrough ended because nothing moved any more.
	frozen bool

	// drew is set once a picture has shown something, and blank if the last one did not.
	drew, blank bool
	// png is a picture of the game as it is now, if one was taken.
	png []byte
}

// play lets the bot play, and reports whether the run should go on with another playthrough.
func (a *attempt) play(ctx context.Context) (again bool, err error) {
	a.tally()
	if err := a.collectPictured(ctx); err != nil {
		return false, err
	}
	for !a.Failed() && a.run.goesOn() {
		m, intent := a.choose()
		if intent != bot.Proceed {
			return intent == bot.StartOver, a.lookAtScreen(ctx)
		}
		if err := a.make(ctx, m); err != nil {
			return false, err
		}
		if n := len(a.moves); n == firstPicture || n%pictureEvery == 0 {
			if err := a.lookAtScreen(ctx); err != nil {
				return false, err
			}
		}
		if a.run.opts.Once {
			continue
		}
		a.checkStillness()
		if a.finished() {
			return true, nil
		}
	}
	// Waiting for a hang takes too long to do twice.
	return !a.Failed() || a.Fault.Kind != adapter.FaultHang, a.lookAtScreen(ctx)
}

func (a *attempt) choose() (world.Move, bot.Intent) {
	// Whether an avatar in a wall stays there shows only if it is left alone.
	if inside, _ := a.InWall(); inside {
		return world.Move{}, bot.Proceed
	}
	m, intent := a.run.bot.Next(a.Now())
	m.From, m.Located = a.Now().Cell, a.Now().Ground != nil
	return m, intent
}

// make plays a move, and takes in what came of it.
func (a *attempt) make(ctx context.Context, m world.Move) error {
	before, steps := a.Now(), a.hands.Steps(m)
	if m.Touches() || len(a.moves)%pageEvery == pageEvery-1 {
		steps[len(steps)-1].Senses = adapter.SensePage
	}
	a.moves, a.png = append(a.moves, m), nil
	for i, s := range steps {
		if err := a.Step(ctx, s); err != nil {
			return err
		}
		if i == 0 {
			a.run.Steps += 1 + m.Rest
		}
		a.tally()
		if a.Failed() {
			break
		}
	}
	a.still.note(a.run.game.Rules, m, before, a.Now())
	a.endedFor++
	if !a.Now().Ended {
		a.alive, a.endedFor = true, 0
	}
	return a.collectPictured(ctx)
}

func (a *attempt) tally() {
	isNew := a.run.Tally.add(a.Now())
	if isNew {
		a.run.lastNew = a.run.Steps
	}
}

// finished reports whether there is no point in going on with this playthrough:
// the game is frozen, the avatar is stuck in a wall, or the game has been over for a while.
func (a *attempt) finished() bool {
	_, stuck := a.InWall()
	return a.frozen || stuck || a.alive && a.endedFor > a.run.game.Pace(2, 30)
}

// conclude hands what the playthrough saw to its run.
func (a *attempt) conclude() {
	r, t := a.run, a.Tape()
	base := t.Head(a.led)
	base.Steps = slices.Clone(base.Steps) // so that the rest of the tape can be freed
	for _, s := range a.suspects {
		s.Base = base
		r.Suspects = append(r.Suspects, s)
	}
	if moves := a.moves[:min(len(a.moves), sampleMoves)]; len(moves) > len(r.Sample.Moves) && (!a.Broken() || r.opts.Once && !a.Failed()) {
		r.Sample = a.suspectOf(oracle.Failure{}, slices.Clone(moves))
		r.Sample.Base, r.Sample.Step = base, r.Steps-len(a.moves)+len(moves)
	}
	for kind, reach := range a.Reached() {
		r.Tally.Reach(kind, reach)
	}
	r.Tally.Wrote, r.Cut = r.Tally.Wrote || t.Wrote, r.Cut || a.Stalled
}
