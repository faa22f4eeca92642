// Package player plays a tester's turns into a game, and watches while it does:
// for what a part waits for, for the goal, and for moments worth showing.
package player

import (
	"context"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/sound"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

const (
	// glance is the game time between two looks at a game that is being watched.
	glance = 100 * time.Millisecond
	// longestStep bounds the game time of one step, since a turn can be stopped only between two.
	longestStep = 10 * time.Second
)

// Player plays turns into one run.
type Player struct {
	run  *kept.Run
	caps adapter.Capabilities
	// Goal, if set, is watched for during every turn.
	Goal *Goal
	// held is what the game has been told is down.
	held   adapter.Held
	clicks adapter.Clicks
}

// New returns a player that goes on from where the run's tape ends.
func New(run *kept.Run) *Player {
	p := &Player{run: run, caps: run.Capabilities()}
	p.takeOver()
	return p
}

// takeOver notes what the tape leaves down, so that the next turn lets it go.
func (p *Player) takeOver() {
	p.held, p.clicks = adapter.Held{}, adapter.Clicks{}
	for _, s := range p.run.Tape().Steps {
		p.held.Track(s.Inputs...)
	}
}

// Rewind takes the game back to one of the run's pictures.
func (p *Player) Rewind(ctx context.Context, picture int) error {
	if err := p.run.Rewind(ctx, picture); err != nil {
		return err
	}
	p.takeOver()
	if err := p.ForgetSounds(ctx); err != nil {
		return err
	}
	return p.lookAtGoal(ctx)
}

// ForgetSounds keeps the sounds of a replay out of the turn that follows it.
func (p *Player) ForgetSounds(ctx context.Context) error {
	_, err := p.step(ctx, adapter.Step{Senses: adapter.SenseSounds})
	return err
}

// Finish lets go of what is still held, and puts on the tape which files the
// game has loaded.
func (p *Player) Finish(ctx context.Context) error {
	_, err := p.step(ctx, adapter.Step{Inputs: adapter.Release(p.held.Presses()), Senses: adapter.SenseFiles})
	return err
}

func (p *Player) step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	s = p.clicks.Pair(p.caps, s)
	s.Senses &= p.caps.Senses
	p.held.Track(s.Inputs...)
	return p.run.Step(ctx, s)
}

// length returns the game time that ticks take. A move of a turn-based game
// counts as a whole turn.
func (p *Player) length(ticks int) time.Duration {
	if p.caps.Tick == 0 {
		return time.Duration(ticks) * turn.Length
	}
	return (time.Duration(ticks) * p.caps.Tick).Round(10 * time.Millisecond)
}

// Outcome is what happened in a turn.
type Outcome struct {
	// Parts counts the parts that were begun. It is fewer than the turn has if
	// it reached the goal, was stopped or failed on the way.
	Parts int
	// Length is the game time that passed.
	Length time.Duration
	// Lost are the inputs that did not arrive.
	Lost []adapter.Undelivered
	// Sounds are those that started.
	Sounds sound.Counter
	// Waits says how each part with an until ended.
	Waits []Wait
	// Highlights are the moments at which the screen changed most, in order.
	Highlights []Highlight
	// Arrived is set if the turn ended because it reached the goal.
	Arrived bool
	// Stopped is set if the turn ended because it was told to.
	Stopped bool
}

// cutShort reports whether the rest of the turn is not to be played.
func (o Outcome) cutShort() bool { return o.Arrived || o.Stopped }

// performance is one turn while it is being played.
type performance struct {
	*Player
	Outcome
	// ticks counts those of the turn so far.
	ticks int
	// reel is nil for a turn whose last picture says enough.
	reel *reel
	// stopped reports whether to end the turn at the next step.
	stopped func() bool
}

// Play plays the turn's parts, or as many of their steps as come before stopped
// reports true. Beside an error, the outcome says how far it got. What the last
// part holds stays down until the next turn.
func (p *Player) Play(ctx context.Context, t turn.Turn, stopped func() bool) (Outcome, error) {
	perf := performance{Player: p, stopped: stopped}
	var err error
	if t.Eventful() {
		perf.reel, err = newReel(ctx, p.run, t)
	}
	for i := 0; i < len(t.Parts) && err == nil && !perf.cutShort(); i++ {
		perf.Parts++
		err = perf.playPart(ctx, t.Parts[i], i == 0)
	}
	perf.Length = p.length(perf.ticks)
	if perf.reel != nil {
		perf.Highlights = perf.reel.before(p.run.Steps())
	}
	return perf.Outcome, err
}

func (perf *performance) playPart(ctx context.Context, part turn.Part, first bool) error {
	wait, err := newWatcher(ctx, perf.run, part)
	if err != nil {
		return err
	}
	began := perf.ticks
	for _, s := range cut(perf.stepsOf(part, first), perf.stride(wait)) {
		s.Senses = adapter.SenseSounds | wait.senses() | perf.Goal.senses()
		obs, err := perf.step(ctx, s)
		perf.ticks += s.Ticks
		perf.Sounds.Add(obs.Sounds)
		perf.Lost = append(perf.Lost, obs.Undelivered...)
		if err == nil {
			err = perf.watch(ctx, obs, wait, perf.length(perf.ticks-began))
		}
		if err != nil {
			return err
		}
		if perf.cutShort() || wait.Met {
			break
		}
	}
	if part.Until.Kind != "" && (wait.Met || !perf.cutShort()) {
		perf.Waits = append(perf.Waits, wait.Wait)
	}
	return nil
}

// stepsOf returns the steps that play a part, given what is down now.
func (p *Player) stepsOf(part turn.Part, first bool) []adapter.Step {
	down := p.held.Presses()
	if !first {
		return part.Steps(p.caps, down)
	}
	// A new turn presses afresh even what the last one held.
	steps := part.Steps(p.caps, nil)
	steps[0].Inputs = slices.Concat(adapter.Release(down), steps[0].Inputs)
	return steps
}

// watch looks, after a step, for whatever ends the part or is worth a picture.
func (perf *performance) watch(ctx context.Context, obs adapter.Observation, wait *watcher, intoPart time.Duration) error {
	perf.Arrived, perf.Stopped = perf.Goal.observe(obs), perf.stopped()
	err := wait.observe(ctx, obs, intoPart)
	if err != nil || perf.reel == nil {
		return err
	}
	return perf.reel.sample(ctx, perf.length(perf.ticks))
}

// stride returns the most ticks that may pass unwatched.
func (perf *performance) stride(wait *watcher) int {
	switch {
	case wait.Until.Kind != "", perf.Goal.senses() != 0:
		return perf.caps.Ticks(glance)
	case perf.reel != nil:
		return perf.caps.Ticks(perf.reel.gap)
	}
	return perf.caps.Ticks(longestStep)
}

// cut splits each step that is longer than stride.
func cut(steps []adapter.Step, stride int) []adapter.Step {
	var short []adapter.Step
	for _, s := range steps {
		for s.Ticks > stride {
			short = append(short, adapter.Step{Inputs: s.Inputs, Ticks: stride})
			s = adapter.Step{Ticks: s.Ticks - stride}
		}
		short = append(short, s)
	}
	return short
}
