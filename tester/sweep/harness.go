package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

var (
	// errSlow is our limit, and never a finding.
	errSlow = errors.New("the time for it ran out")
	// errDown means that a game that once opened no longer does.
	errDown = errors.New("the game no longer opens")
	// errWrote keeps a tape from being replayed unasked.
	errWrote = errors.New("its run wrote to a server")
	// errStalled marks a hang that is only a guess, from a step that took hastyWait.
	errStalled = errors.New("a step stalled")
)

// hastyWait is how long a step may take once the game is known to hang. It
// only saves waiting: a hang is claimed on the adapter's word alone.
const hastyWait = 2 * time.Second

// harness opens runs of one game. Its methods may be called concurrently.
type harness struct {
	*rules
	game adapter.GameAdapter
	// setup and mayRewrite are those of the options.
	setup      adapter.Setup
	mayRewrite bool
	// limit is the wall time for one run.
	limit time.Duration
	// due, unless zero, is when the whole sweep should end.
	due time.Time
	// respondsAtStart probes the game's first screen, once for the whole sweep.
	// canvasResponds does the same, and looks only at its canvas.
	respondsAtStart, canvasResponds func() (verdict, error)
	// replayTicks counts the ticks of everything but the bots' own runs.
	replayTicks atomic.Int64
}

// replayable reports whether the tape may be played again without being asked for.
func (h *harness) replayable(t *adapter.Tape) bool { return !t.Wrote || h.mayRewrite }

// forReplay returns the game for one check. That may take longer than a run,
// since it plays a run's tape and then some.
func (h *harness) forReplay() *metered {
	return &metered{GameAdapter: h.game, deadline: time.Now().Add(4 * h.limit), ticks: &h.replayTicks}
}

// shrinkUntil returns when to stop shrinking a finding that is begun now.
func (h *harness) shrinkUntil() time.Time {
	allowed := h.limit
	if !h.due.IsZero() {
		allowed = min(allowed, max(time.Until(h.due), h.limit/4))
	}
	return time.Now().Add(allowed)
}

// metered is a game whose runs are counted and end at a deadline. The deadline
// falls between steps, so that the adapter still gets to declare a hang.
type metered struct {
	adapter.GameAdapter
	deadline time.Time
	ticks    *atomic.Int64
	// hasty, while it reports true, takes a stalled step for a hang.
	hasty func() bool
}

func (m *metered) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if time.Now().After(m.deadline) {
		return nil, errSlow
	}
	game, err := m.GameAdapter.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	return meteredRun{game, m}, nil
}

type meteredRun struct {
	adapter.Game
	meter *metered
}

func (r meteredRun) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	m := r.meter
	if s.Ticks > 0 && time.Now().After(m.deadline) {
		return adapter.Observation{}, errSlow
	}
	if m.ticks != nil {
		m.ticks.Add(int64(s.Ticks))
	}
	if m.hasty == nil || !m.hasty() {
		return r.Game.Step(ctx, s)
	}
	brief, cancel := context.WithTimeout(ctx, hastyWait)
	defer cancel()
	obs, err := r.Game.Step(brief, s)
	if err != nil && brief.Err() != nil && ctx.Err() == nil {
		err = errors.Join(errStalled, &adapter.Fault{Kind: adapter.FaultHang, Text: errStalled.Error()})
	}
	return obs, err
}

// life is one judged run of the game, from boot.
type life struct {
	*judge
	// rec is nil if the game failed to open.
	rec  *adapter.Recording
	open adapter.OpenOptions
	// start is the game after boot and setup.
	start *view
}

// boot opens a life and judges the game as it booted. A game that fails to
// gives a life with a fault, not an error.
func (h *harness) boot(ctx context.Context, game adapter.GameAdapter, open adapter.OpenOptions) (*life, error) {
	l := &life{judge: newJudge(h.rules), open: open}
	var err error
	if l.rec, err = adapter.Record(ctx, game, open); err != nil {
		err = l.observe(adapter.Step{}, adapter.Observation{}, err)
	} else {
		err = l.step(ctx, adapter.Step{Senses: adapter.SensePage})
	}
	if err != nil {
		return nil, errors.Join(err, l.close())
	}
	l.start = l.now
	return l, nil
}

// begin boots a life and takes it through the owner's setup.
func (h *harness) begin(ctx context.Context, game adapter.GameAdapter, seed int64) (*life, error) {
	l, err := h.boot(ctx, game, adapter.OpenOptions{Seed: seed})
	if err != nil || h.setup == nil || l.failed() {
		return l, err
	}
	err = l.rec.Setup(ctx, func(ctx context.Context, g adapter.Game) error { return h.setup(ctx, judgedSetup{g, l}) })
	switch i := slices.IndexFunc(l.sightings, sighting.breaks); {
	case l.failed():
		err = nil
	case err == nil:
		err = l.step(ctx, adapter.Step{Senses: adapter.SensePage})
	case i >= 0:
		err = l.observe(adapter.Step{}, adapter.Observation{}, fmt.Errorf("setup: %w (after %s)", err, l.sightings[i].title))
	default:
		err = l.observe(adapter.Step{}, adapter.Observation{}, fmt.Errorf("setup: %w", err))
	}
	if err != nil {
		return nil, errors.Join(err, l.close())
	}
	l.start = l.now
	return l, nil
}

// judgedSetup shows the oracles the steps of a setup, as a replay will.
type judgedSetup struct {
	adapter.Game
	life *life
}

func (g judgedSetup) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	s.Senses |= worldSenses & g.Capabilities().Senses
	obs, err := g.Game.Step(ctx, s)
	g.life.now = nil // what a setup does is placed, and no transition of the game's
	return obs, cmp.Or(g.life.observe(s, obs, err), err)
}

// step plays and judges a step, with the senses that the oracles need besides its own.
func (l *life) step(ctx context.Context, s adapter.Step) error {
	s.Senses = (s.Senses | worldSenses) & l.rec.Capabilities().Senses
	obs, err := l.rec.Step(ctx, s)
	return l.observe(s, obs, err)
}

// picture returns the screen, or nil if the game has none to give.
func (l *life) picture(ctx context.Context) ([]byte, error) {
	if l.failed() || !l.rec.Capabilities().Pictures {
		return nil, nil
	}
	png, err := l.rec.Picture(ctx)
	if isFault(err) {
		return nil, l.observe(adapter.Step{}, adapter.Observation{}, err)
	}
	return png, err
}

func (l *life) close() error {
	if l.rec == nil {
		return nil
	}
	return l.rec.Close()
}

// tape returns the life's tape so far. That of a game that did not open is empty.
func (l *life) tape(game adapter.GameAdapter) *adapter.Tape {
	if l.rec == nil {
		return &adapter.Tape{Version: adapter.TapeVersion, Game: game.Traits().Location, Open: l.open}
	}
	return l.rec.Tape()
}

// retrace plays a tape under the oracles, calling stop after boot and after
// every step, until that reports true, the game fails or the tape ends. The
// life is closed when it returns.
func (h *harness) retrace(ctx context.Context, game adapter.GameAdapter, t *adapter.Tape, stop func(*life) (bool, error)) (_ *life, err error) {
	l, err := h.boot(ctx, game, t.Open)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	if l.rec == nil && len(t.Steps) > 0 {
		return nil, fmt.Errorf("%w: %w", errDown, l.fault)
	}
	for i := 0; ; i++ {
		if i == t.SetupSteps {
			l.start = l.now
		}
		if done, err := stop(l); done || err != nil || l.failed() || i == len(t.Steps) {
			return l, err
		}
		if i < t.SetupSteps {
			l.now = nil // what a setup does is placed, and no transition of the game's
		}
		if err := l.step(ctx, t.Steps[i]); err != nil {
			return nil, err
		}
	}
}

func isFault(err error) bool {
	_, ok := errors.AsType[*adapter.Fault](err)
	return ok
}

// extend returns the tape with more steps.
func extend(t *adapter.Tape, steps []adapter.Step) *adapter.Tape {
	longer := t.Head(len(t.Steps))
	longer.Steps = append(longer.Steps, steps...)
	return longer
}
