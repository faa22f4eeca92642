// Package prove plays the game in order to find out whether a failure is real.
//
// A bot's run only gives a [Suspect]: a failure, with the moves that led to it.
// [Game.Settle] tests it on twins if it is a lasting one, shrinks its moves, and
// replays them from boot. [Game.Verify] plays the resulting [Repro] on a later build.
//
// All playing goes through a [Game], which bounds how many runs are open and
// how long they take. The bots' runs use it too, through [Game.Begin].
package prove

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// These errors keep a suspect from its replays. They do not stop the sweep.
var (
	// ErrSlow means that we gave up waiting, which is never the game's failure.
	ErrSlow = errors.New("the time for it ran out")
	// ErrDown means that a game that once opened no longer does.
	ErrDown = errors.New("the game no longer opens")

	errWrote     = errors.New("its run wrote to a server")
	errUnclear   = errors.New("its test lost input, or the game failed during it")
	errNoControl = errors.New("the probe for it got no clear response from the game's first screen either")
)

// Once a game is known to hang, the sweep does not wait for the adapter to
// declare each further hang. It gives up on a step after hastyWait or, on a slow
// machine, after hastyFactor times the longest step that has finished. That only
// saves waiting: a hang is claimed on the adapter's word alone.
const (
	hastyWait   = 2 * time.Second
	hastyFactor = 4
)

// Game is the game under test. Its fields are set before it is shared, and its
// methods may then be called concurrently.
type Game struct {
	*world.Rules
	// Setup and ReplayWrites are those of the sweep's options.
	Setup        adapter.Setup
	ReplayWrites bool
	// RunTime is the wall time for one run.
	RunTime time.Duration
	// Due, unless zero, is when the whole sweep should end.
	Due time.Time

	*shared
	// machine is set only in the copy that [Game.On] returns.
	machine func(*adapter.OpenOptions)
	// checkpoints is set only in the copy that [Game.saving] returns.
	checkpoints *checkpoints
}

// shared is what all the copies of a Game have in common.
type shared struct {
	adapter adapter.GameAdapter
	// slots has an element for each run that is open.
	slots chan struct{}
	// replayTicks counts the ticks of everything but the bots' own runs.
	replayTicks atomic.Int64
	// longestStep is the wall time of the slowest step that has finished.
	longestStep atomic.Int64

	// base is the first seed's tape up to the end of the setup.
	base *adapter.Tape
	// startResponds says whether the full probe makes a difference at base, and
	// canvasResponds whether it does so on the canvas. Each is tested only once.
	startResponds, canvasResponds func() (Verdict, error)
}

// NewGame returns a game of which at most so many runs are open at once.
func NewGame(a adapter.GameAdapter, workers int) *Game {
	return &Game{shared: &shared{adapter: guard.Adapter(a), slots: make(chan struct{}, workers)}}
}

// Traits returns the adapter's traits.
func (g *Game) Traits() adapter.Traits { return g.adapter.Traits() }

// ReplayedSteps counts the steps that twins, shrinking and replays have played.
func (g *Game) ReplayedSteps() int { return int(g.replayTicks.Load()) / g.StepTicks() }

// Replayable reports whether the tape may be played again without being asked for.
func (g *Game) Replayable(t *adapter.Tape) bool { return !t.Wrote || g.ReplayWrites }

// forReplay returns the adapter for one test. A test may take longer than a
// run, since it plays a run's tape several times and then some.
func (g *Game) forReplay() *limited {
	return &limited{shared: g.shared, deadline: time.Now().Add(4 * g.RunTime)}
}

// limited is the adapter, with the sweep's limits applied to each of its runs.
type limited struct {
	*shared
	// deadline is zero for a bot's run, which watches the time itself. It is
	// looked at only between steps, so that the adapter still gets to declare a hang.
	deadline time.Time
	// hasty, while it reports true, has a stalled step taken for a hang.
	hasty func() bool
}

func (l *limited) Traits() adapter.Traits { return l.adapter.Traits() }

func (l *limited) isReplay() bool { return !l.deadline.IsZero() }

// Open waits until fewer runs are open than the sweep has workers.
func (l *limited) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	asked := time.Now()
	if l.isReplay() && asked.After(l.deadline) {
		return nil, ErrSlow
	}
	select {
	case l.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.isReplay() {
		l.deadline = l.deadline.Add(time.Since(asked)) // waiting for a turn is not the game's slowness
	}
	game, err := l.adapter.Open(ctx, opts)
	if err != nil {
		<-l.slots
		return nil, err
	}
	return &limitedRun{Game: game, limits: l}, nil
}

type limitedRun struct {
	adapter.Game
	limits *limited
	closed bool
}

func (r *limitedRun) Step(ctx context.Context, s adapter.Step) (obs adapter.Observation, err error) {
	l, began := r.limits, time.Now()
	if l.isReplay() && s.Ticks > 0 {
		if began.After(l.deadline) {
			return obs, ErrSlow
		}
		l.replayTicks.Add(int64(s.Ticks))
	}
	if l.hasty != nil && l.hasty() {
		obs, err = r.stepHastily(ctx, s)
	} else {
		obs, err = r.Game.Step(ctx, s)
	}
	// Two runs may race here. Either one's figure will do.
	if took := int64(time.Since(began)); err == nil && took > l.longestStep.Load() {
		l.longestStep.Store(took)
	}
	return obs, err
}

func (r *limitedRun) stepHastily(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	brief, cancel := context.WithTimeout(ctx, max(hastyWait, hastyFactor*time.Duration(r.limits.longestStep.Load())))
	defer cancel()
	obs, err := r.Game.Step(brief, s)
	if err != nil && brief.Err() != nil && ctx.Err() == nil {
		err = errors.Join(oracle.ErrStalled, &adapter.Fault{Kind: adapter.FaultHang, Text: oracle.ErrStalled.Error()})
	}
	return obs, err
}

func (r *limitedRun) Close() error {
	if r.closed {
		return nil
	}
	r.closed = true
	defer func() { <-r.limits.slots }()
	return r.Game.Close()
}

// unlessFault drops the game's own failure in a twin. The oracles that watch
// the bots' runs report those.
func unlessFault(err error) error {
	if kept.IsFault(err) {
		return nil
	}
	return err
}

// extend returns the tape with more steps.
func extend(t *adapter.Tape, steps []adapter.Step) *adapter.Tape {
	longer := t.Head(len(t.Steps))
	longer.Steps = append(longer.Steps, steps...)
	return longer
}
