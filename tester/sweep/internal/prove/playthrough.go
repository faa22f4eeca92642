package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// Playthrough is the game from boot until it is closed, with the oracles watching.
type Playthrough struct {
	*oracle.Watcher
	// Start is the game after boot and setup.
	Start *world.State

	game *Game
	open adapter.OpenOptions
	// run is nil if the game failed to open.
	run *kept.Run
}

// BeginOptions says how a bot's playthrough is played. The zero value works.
type BeginOptions struct {
	Seed int64
	// From, if set, is a tape from boot that is played in place of the setup. It has a seed of its own.
	From *adapter.Tape
	// Hasty, while it reports true, has a stalled step taken for a hang.
	Hasty func() bool
	// OnIncident is told of each incident, those of the setup included.
	OnIncident func(adapter.Incident)
}

// Begin boots the game and takes it through the owner's setup. If the game
// fails on the way, that is the playthrough's fault and no error. The caller
// closes the playthrough.
func (g *Game) Begin(ctx context.Context, opts BeginOptions) (*Playthrough, error) {
	game := &limited{shared: g.shared, hasty: opts.Hasty}
	if opts.From != nil {
		return g.beginAfter(ctx, game, opts)
	}
	p, err := g.boot(ctx, game, g.opening(opts.Seed), kept.Options{OnIncident: opts.OnIncident})
	if err != nil || g.Setup == nil || p.Failed() {
		return p, err
	}
	if err := p.setUp(ctx); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.Start = p.Now()
	return p, nil
}

// beginAfter plays opts.From with the oracles watching. The playthrough's Start
// stays the first screen, against which an ending's words are told from a title's.
func (g *Game) beginAfter(ctx context.Context, game *limited, opts BeginOptions) (*Playthrough, error) {
	t := opts.From
	p, err := g.boot(ctx, game, t.Open, kept.Options{OnIncident: opts.OnIncident})
	if err != nil || p.Failed() {
		return p, err
	}
	play := func(steps []adapter.Step, observe func(adapter.Step, adapter.Observation, error) error) (err error) {
		for i := 0; i < len(steps) && err == nil && !p.Failed(); i++ {
			obs, stepErr := p.sense(ctx, steps[i])
			err = observe(steps[i], obs, stepErr)
		}
		return err
	}
	err = p.run.Setup(ctx, func(context.Context, adapter.Game) error { return play(t.Steps[:t.SetupSteps], p.ObserveSetup) })
	p.Start = p.Now()
	if err == nil {
		err = play(append(slices.Clip(t.Steps[t.SetupSteps:]), adapter.Step{Senses: adapter.SensePage}), p.Observe)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Survey is [Game.Begin] for the sweep's first look at the game, which it closes
// again. The tests of whether the game responds at all start from there.
func (g *Game) Survey(ctx context.Context, opts BeginOptions) (*Playthrough, error) {
	p, err := g.Begin(ctx, opts)
	if err != nil {
		return nil, err
	}
	g.base = p.Tape()
	g.startResponds = sync.OnceValues(func() (Verdict, error) { return g.respondsTo(ctx, g.base, g.fullProbe) })
	g.canvasResponds = sync.OnceValues(func() (Verdict, error) { return g.respondsOnCanvas(ctx, g.base) })
	return p, p.Close()
}

func (g *Game) boot(ctx context.Context, game adapter.GameAdapter, open adapter.OpenOptions, opts kept.Options) (*Playthrough, error) {
	p := &Playthrough{Watcher: oracle.NewWatcher(g.Rules), game: g, open: open}
	var err error
	p.run, err = kept.Open(ctx, game, open, opts)
	if err != nil {
		err = p.fail(err)
	} else {
		err = p.Step(ctx, adapter.Step{Senses: adapter.SensePage})
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.Start = p.Now()
	return p, nil
}

// fail shows the oracles an error that came from no step. It returns the error
// unless that is the game's own fault.
func (p *Playthrough) fail(err error) error {
	return p.Observe(adapter.Step{}, adapter.Observation{}, err)
}

func (p *Playthrough) setUp(ctx context.Context) error {
	err := p.run.Setup(ctx, func(ctx context.Context, g adapter.Game) error { return p.game.Setup(ctx, watchedSetup{g, p}) })
	switch i := slices.IndexFunc(p.Failures, oracle.Failure.Breaks); {
	case p.Failed():
		return nil
	case err == nil:
		return p.Step(ctx, adapter.Step{Senses: adapter.SensePage})
	case i >= 0:
		return p.fail(fmt.Errorf("setup: %w (after %s)", err, p.Failures[i].Title))
	}
	return p.fail(fmt.Errorf("setup: %w", err))
}

// watchedSetup shows the oracles the steps of a setup, as a replay of them will.
type watchedSetup struct {
	adapter.Game
	p *Playthrough
}

func (g watchedSetup) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	s.Senses |= world.Senses & g.Capabilities().Senses
	obs, err := g.Game.Step(ctx, s)
	return obs, cmp.Or(g.p.ObserveSetup(s, obs, err), err)
}

// Step plays a step and shows it to the oracles. It senses what they need,
// besides what the step asks for.
func (p *Playthrough) Step(ctx context.Context, s adapter.Step) error {
	obs, err := p.sense(ctx, s)
	return p.Observe(s, obs, err)
}

func (p *Playthrough) sense(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	if s.Senses.Has(adapter.SensePage) {
		s.Senses |= adapter.SenseListening // which changes as seldom
	}
	s.Senses = (s.Senses | world.Senses) & p.run.Capabilities().Senses
	return p.run.Step(ctx, s)
}

// Picture returns the screen, or nil if the game has none to give.
func (p *Playthrough) Picture(ctx context.Context) ([]byte, error) {
	if p.Failed() || !p.Capabilities().Pictures {
		return nil, nil
	}
	png, err := p.run.Picture(ctx)
	if kept.IsFault(err) {
		return nil, p.fail(err)
	}
	return png, err
}

// Opened reports whether the game opened at all.
func (p *Playthrough) Opened() bool { return p.run != nil }

// Capabilities returns what the game offers, which is nothing if it did not open.
func (p *Playthrough) Capabilities() adapter.Capabilities {
	if !p.Opened() {
		return adapter.Capabilities{}
	}
	return p.run.Capabilities()
}

// Close ends the playthrough. What it saw stays available.
func (p *Playthrough) Close() error {
	if !p.Opened() {
		return nil
	}
	return p.run.Close()
}

// Tape returns the steps so far. There are none if the game did not open.
func (p *Playthrough) Tape() *adapter.Tape {
	if !p.Opened() {
		traits := p.game.Traits()
		tape := &adapter.Tape{Game: traits.Location, Open: traits.Settle(p.open)}
		tape.SetVersion()
		return tape
	}
	return p.run.Tape()
}

// watch plays a tape with the oracles watching. It calls look before the first
// step and after each, until look has seen enough, the game fails or the tape
// ends. The playthrough is closed when it returns.
func (g *Game) watch(ctx context.Context, game *limited, t *adapter.Tape, look func(*Playthrough) (enough bool, err error)) (_ *Playthrough, err error) {
	p, played, err := g.resume(ctx, game, t)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	if !p.Opened() && len(t.Steps) > 0 {
		return nil, fmt.Errorf("%w: %w", ErrDown, p.Fault)
	}
	for ; ; played++ {
		if played == t.SetupSteps {
			p.Start = p.Now()
		}
		enough, err := look(p)
		if enough || err != nil || p.Failed() || played == len(t.Steps) {
			return p, err
		}
		s, observe := t.Steps[played], p.Observe
		if played < t.SetupSteps {
			observe = p.ObserveSetup
		}
		s.Senses = g.checkpoints.sense(played + 1)
		obs, err := p.sense(ctx, s)
		if err := observe(s, obs, err); err != nil {
			return nil, err
		}
		if !p.Failed() {
			g.checkpoints.add(played+1, p.Now(), p.Watcher)
		}
	}
}

// resume opens the game as far along the tape as a checkpoint allows, and
// returns how many of the tape's steps that covers.
func (g *Game) resume(ctx context.Context, game *limited, t *adapter.Tape) (p *Playthrough, played int, err error) {
	from, open := g.checkpoints.resume(t)
	if from.watcher == nil {
		p, err = g.boot(ctx, game, open, kept.Options{})
		return p, 0, err
	}
	run, err := kept.Open(ctx, game, open, kept.Options{})
	if kept.IsFault(err) {
		err = fmt.Errorf("%w: %w", ErrDown, err)
	}
	return &Playthrough{Watcher: from.watcher.Clone(), game: g, open: open, run: run}, from.played, err
}

// Look replays a suspect's moves, and returns the closed playthrough with a
// picture of where they end, if the game gives one.
func (g *Game) Look(ctx context.Context, s Suspect) (p *Playthrough, png []byte, err error) {
	t, _ := g.tapeOf(s)
	p, err = g.watch(ctx, g.forReplay(), t, func(p *Playthrough) (_ bool, err error) {
		if p.Played == len(t.Steps) {
			png, err = p.Picture(ctx)
		}
		return false, err
	})
	return p, png, err
}
