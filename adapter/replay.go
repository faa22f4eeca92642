package adapter

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/keys"
)

// Recording is a [Game] that keeps a tape of itself.
type Recording struct {
	game     Game
	tape     Tape
	dialogs  int
	draws    int
	viewport Size
}

// Record opens a run and starts its tape. The caller closes the recording. If the
// adapter cannot provide the machine or the storage that is asked for, the error
// matches [errors.ErrUnsupported].
func Record(ctx context.Context, a GameAdapter, opts OpenOptions) (*Recording, error) {
	traits := a.Traits()
	opts = traits.Settle(opts)
	if err := opts.Machine.Validate(); err != nil {
		return nil, err
	}
	game, err := a.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	caps := game.Capabilities()
	if err := caps.provides(opts); err != nil {
		return nil, errors.Join(err, game.Close())
	}
	opts.Viewport, opts.Keys, opts.Answers = caps.Viewport, bindings(caps), slices.Clip(opts.Answers)
	return &Recording{game: game, viewport: caps.Viewport, tape: Tape{
		Version:   TapeVersion,
		Game:      traits.Location,
		Open:      opts,
		Tick:      caps.Tick,
		RealTime:  caps.RealTime,
		Renderer:  caps.Renderer,
		Rendering: caps.Rendering,
	}}, nil
}

func bindings(caps Capabilities) map[string]keys.Key {
	var bound map[string]keys.Key
	bind := func(name string, key keys.Key) {
		if key == "" {
			return
		}
		if bound == nil {
			bound = map[string]keys.Key{}
		}
		bound[name] = key
	}
	for _, a := range caps.Actions {
		bind(a.Name, a.Key)
	}
	for _, a := range caps.Axes {
		bind(a.Name+"+", a.Plus)
		bind(a.Name+"-", a.Minus)
	}
	return bound
}

// Capabilities implements [Game].
func (r *Recording) Capabilities() Capabilities { return r.game.Capabilities() }

// Viewport returns the size of the pictures now, which an [InputResize] changes.
func (r *Recording) Viewport() Size { return r.viewport }

// Picture implements [Game].
func (r *Recording) Picture(ctx context.Context) ([]byte, error) { return r.game.Picture(ctx) }

// Close implements [Game]. The tape stays available.
func (r *Recording) Close() error { return r.game.Close() }

// Step implements [Game]. A step that fails stays on the tape, since it is the
// one that reproduces the failure. A step that only observes is left off. The
// tape keeps s.Inputs, so the caller does not modify them afterwards.
func (r *Recording) Step(ctx context.Context, s Step) (Observation, error) {
	if len(s.Inputs) > 0 || s.Ticks > 0 {
		r.tape.Steps = append(r.tape.Steps, Step{Inputs: s.Inputs, Ticks: s.Ticks})
	}
	obs, err := r.game.Step(ctx, s)
	r.draws = obs.Draws
	r.followResizes(s.Inputs, obs.Undelivered)
	if obs.Files != nil {
		r.tape.Files = obs.Files
	}
	for _, in := range obs.Incidents {
		if in.Kind == IncidentServerWrite {
			r.tape.Wrote = true
		}
		if in.Kind == IncidentDialog {
			r.dialogs++
			if r.dialogs > len(r.tape.Open.Answers) {
				r.tape.Open.Answers = append(r.tape.Open.Answers, in.Answer)
			}
		}
	}
	return obs, err
}

func (r *Recording) followResizes(inputs []Input, lost []Undelivered) {
	for _, in := range inputs {
		if in.Kind == InputResize && !slices.ContainsFunc(lost, func(u Undelivered) bool { return u.Input == in }) {
			r.viewport = Size{Width: in.X, Height: in.Y}
		}
	}
}

// Setup runs setup on the game and notes on the tape where it ended.
func (r *Recording) Setup(ctx context.Context, setup Setup) error {
	err := setup(ctx, r)
	r.tape.SetupSteps = len(r.tape.Steps)
	return err
}

// Mark notes on the tape that the numbered picture shows the game as it is now.
func (r *Recording) Mark(picture int) {
	r.tape.Marks = append(r.tape.Marks, Mark{Steps: len(r.tape.Steps), Picture: picture, Draws: r.draws})
}

// Tape returns the tape so far. Later steps leave the result as it is.
func (r *Recording) Tape() *Tape { return r.tape.Head(len(r.tape.Steps)) }

// ReplayOptions says what to look at during a [Replay]. An error from a
// callback ends the replay and is returned.
type ReplayOptions struct {
	// Senses are wanted at boot and in every step.
	Senses Sense
	// OnStep gets each observation with the number of steps played, which is
	// zero for the game as it booted. It also gets the one beside a fault.
	OnStep func(steps int, obs Observation) error
	// OnPicture gets a picture at each mark. If it is nil, none is taken.
	OnPicture func(m Mark, png []byte) error
}

// Replay opens a run with the tape's options and plays the tape's steps. It returns
// the run, still open, so that the caller can play on and then close it. The run's
// own tape has the same steps and no marks. On an error the run is already closed.
func Replay(ctx context.Context, a GameAdapter, t *Tape, opts ReplayOptions) (*Recording, error) {
	if err := t.validate(); err != nil {
		return nil, err
	}
	open := t.Open
	open.Settled = true
	run, err := Record(ctx, a, open)
	if err != nil {
		return nil, err
	}
	if err := run.play(ctx, t, opts); err != nil {
		return nil, errors.Join(err, run.Close())
	}
	run.tape.SetupSteps = min(t.SetupSteps, len(run.tape.Steps))
	return run, nil
}

func (r *Recording) play(ctx context.Context, t *Tape, opts ReplayOptions) error {
	marks := t.Marks
	if opts.OnPicture == nil {
		marks = nil
	}
	for played := range len(t.Steps) + 1 {
		var s Step
		if played > 0 {
			s = t.Steps[played-1]
		}
		s.Senses = opts.Senses
		obs, err := r.Step(ctx, s)
		if opts.OnStep != nil {
			err = errors.Join(err, opts.OnStep(played, obs))
		}
		if err != nil {
			return err
		}
		for ; len(marks) > 0 && marks[0].Steps == played; marks = marks[1:] {
			png, err := r.Picture(ctx)
			if err != nil {
				return fmt.Errorf("picture %d: %w", marks[0].Picture, err)
			}
			if err := opts.OnPicture(marks[0], png); err != nil {
				return err
			}
		}
	}
	return nil
}
