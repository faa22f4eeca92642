package prove

import (
	"context"
	"errors"
	"image"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// condensedTicks is the length up to which waits are joined into one step.
const condensedTicks = 60

// twin is one of several runs that begin with the same tape. They are played
// one after the other, since a game may have only one instance.
type twin struct {
	*world.Rules
	run *kept.Run
	now *world.State
	// held are the inputs that the tape left down.
	held []adapter.Input
	// wrote is set once the game has written to a server.
	wrote bool
}

// twinStep is a step of a twin, and whether a picture is taken after it.
type twinStep struct {
	adapter.Step
	picture bool
}

// output is what a twin showed after one step, in a form that is quick to compare.
type output struct {
	// These are hashes of the game's state, its text on screen and its message.
	state, text, message uint64
	png                  []byte
	// masked are parts of the picture that do not count. They begin as the page's
	// labelled buttons and links, which the browser itself repaints for the
	// pointer and the focus.
	masked []image.Rectangle
	// aroundCanvas is the page beyond the game's canvas, if it has one.
	aroundCanvas []image.Rectangle
	// lost is set if a declared input or a click did not arrive.
	lost bool
}

func outputOf(r *world.Rules, s *world.State, png []byte) output {
	const focusRing = 4 // pixels
	out := output{
		state: r.Digest(s), text: world.Hash(s.Text...), message: world.Hash(s.Labels[r.Message]),
		png: png, aroundCanvas: r.AroundCanvas(s),
		lost: slices.ContainsFunc(s.Undelivered, func(u adapter.Undelivered) bool {
			return u.Input.Kind != adapter.InputKey && u.Input.Kind != adapter.InputFill
		}),
	}
	for _, e := range s.Usable() {
		if (e.Tag == "button" || e.Tag == "a") && e.Text != "" {
			out.masked = append(out.masked, e.Box.Inset(-focusRing))
		}
	}
	return out
}

// withTwin calls use with a twin that stands at the end of the tape.
func (g *Game) withTwin(ctx context.Context, game *limited, start *adapter.Tape, use func(*twin) error) (err error) {
	start = g.condense(start)
	from, open := g.checkpoints.resume(start)
	t := &twin{Rules: g.Rules, now: from.state, held: heldAfter(start.Steps)}
	t.run, err = kept.Open(ctx, game, open, kept.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.run.Close()) }()
	if !g.Replayable(start) && g.Setup != nil {
		// Such a tape is only a setup. It is run afresh, as it is for each bot.
		err = t.run.Setup(ctx, g.Setup)
	} else {
		err = t.catchUp(ctx, start.Steps, from.played, g.checkpoints)
	}
	if err != nil {
		return err
	}
	if err := t.step(ctx, adapter.Step{Senses: world.Senses | adapter.SensePage}); err != nil {
		return err
	}
	return use(t)
}

// catchUp plays the steps from an index on. Nobody looks at them, so they sense nothing.
func (t *twin) catchUp(ctx context.Context, steps []adapter.Step, from int, saves *checkpoints) error {
	for i := from; i < len(steps); i++ {
		s := steps[i]
		s.Senses = saves.sense(i + 1)
		if err := t.step(ctx, s); err != nil {
			return err
		}
		saves.add(i+1, t.now, nil)
	}
	return nil
}

// condense joins each wait to the step before it, for a replay that nobody watches.
func (g *Game) condense(t *adapter.Tape) *adapter.Tape {
	if g.TurnBased() {
		return t
	}
	short := t.Head(t.SetupSteps)
	for _, s := range t.Steps[t.SetupSteps:] {
		last := len(short.Steps) - 1
		if last >= t.SetupSteps && len(s.Inputs) == 0 && short.Steps[last].Ticks < condensedTicks {
			short.Steps[last].Ticks += s.Ticks
		} else {
			short.Steps = append(short.Steps, s)
		}
	}
	return short
}

// heldAfter returns the presses that the steps leave down.
func heldAfter(steps []adapter.Step) []adapter.Input {
	var held adapter.Held
	for _, s := range steps {
		held.Track(s.Inputs...)
	}
	return held.Presses()
}

func (t *twin) step(ctx context.Context, s adapter.Step) error {
	s.Senses &= t.Caps.Senses
	obs, err := t.run.Step(ctx, s)
	t.now = t.Read(obs, t.now)
	t.wrote = t.wrote || slices.ContainsFunc(obs.Incidents, func(in adapter.Incident) bool { return in.Kind == adapter.IncidentServerWrite })
	return err
}

// play lets go of what is held, and plays the steps until see has seen enough.
func (t *twin) play(ctx context.Context, steps []twinStep, see func(i int, out output) (enough bool, err error)) error {
	for i, s := range steps {
		if s.Ticks > 0 && len(t.held) > 0 {
			s.Inputs, t.held = append(adapter.Release(t.held), s.Inputs...), nil
		}
		err := t.step(ctx, s.Step)
		var png []byte
		if err == nil && s.picture && t.Caps.Pictures {
			png, err = t.run.Picture(ctx)
		}
		if err != nil {
			return err
		}
		enough, err := see(i, outputOf(t.Rules, t.now, png))
		if enough || err != nil {
			return err
		}
	}
	return nil
}

// twinSteps returns the steps with every sense of the world, and a picture after the last.
func twinSteps(steps []adapter.Step) []twinStep {
	all := make([]twinStep, len(steps))
	for i, s := range steps {
		s.Senses = world.Senses
		all[i] = twinStep{s, i == len(steps)-1}
	}
	return all
}

// probeSteps returns the steps of a probe. Pictures are slow, so one is taken
// only now and then, and after the first and the third control. Those are often
// undone by the next one, as left is by right.
func (g *Game) probeSteps(moves []world.Move) []twinStep {
	const every = 15 // moves
	plain, ends := g.Steps(moves)
	steps := twinSteps(plain)
	for i, m := range moves {
		nth := -1
		if len(m.Hold) == 1 && (i == 0 || !slices.Equal(moves[i-1].Hold, m.Hold)) {
			nth = slices.Index(g.Controls, m.Hold[0])
		}
		if nth == 0 || nth == 2 || (i+1)%every == 0 {
			steps[ends[i]-1].picture = true
		}
	}
	return steps
}

// omitting returns the steps without the inputs that omit picks.
func omitting(steps []twinStep, omit func(adapter.Input) bool) []twinStep {
	rest := slices.Clone(steps)
	for i, s := range rest {
		rest[i].Inputs = slices.DeleteFunc(slices.Clone(s.Inputs), omit)
	}
	return rest
}

func everyInput(adapter.Input) bool { return true }
