package route

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/route/internal/stage"
)

// recordings is where a project holds what was played and is not yet a route.
const recordings = ".hearth/recordings"

var errNothingPlayed = errors.New("the recording ended before anything was played")

// Recorder is a game that a person can play in a window. The web adapter is one,
// and so is a game that package config opens.
type Recorder interface {
	adapter.GameAdapter
	// Record plays the tape lead, lets a person play on until they close the window
	// or ctx ends, and returns the whole tape. It may return one beside an error.
	// Now and then it gives soFar what has been played until then.
	Record(ctx context.Context, lead *adapter.Tape, soFar func(*adapter.Tape)) (*adapter.Tape, error)
}

// RecordOptions configures [Record].
type RecordOptions struct {
	// KeepOptions say how the route is kept. The person starts at the arrival of After.
	KeepOptions
	// Stop ends play when it is closed, as closing the window does. It may be nil.
	Stop <-chan struct{}
}

// NotKeptError is the error of [Record] if something was played and did not become a route.
type NotKeptError struct {
	// Tape is the file that holds what was played. [adapter.ReadTape] reads it, for [Keep].
	Tape string
	Err  error
}

func (e *NotKeptError) Error() string {
	return fmt.Sprintf("%v\nWhat was played is saved in %s", e.Err, e.Tape)
}

func (e *NotKeptError) Unwrap() error { return e.Err }

// Record lets a person play the game in a window, and keeps that as a route. The
// setup and the route opts.After are played for them first.
//
// Nothing that they play is lost. It is saved under .hearth/recordings as they play,
// until [Keep] has taken it. If Keep does not, the error is a [*NotKeptError].
func Record(ctx context.Context, game Recorder, name string, opts RecordOptions) (*Route, error) {
	lead, err := leadIn(ctx, game, name, opts.KeepOptions)
	if err != nil {
		return nil, err
	}
	file := recording{Options: opts.Options, name: name}
	tape, playErr := play(ctx, game, lead, opts.Stop, file.saveSoFar)
	switch {
	case tape == nil && ctx.Err() == nil && errors.Is(playErr, context.Canceled):
		return nil, errNothingPlayed
	case tape == nil:
		return nil, playErr
	case ticksOf(tape.Steps) == ticksOf(lead.Steps):
		return nil, errors.Join(playErr, errNothingPlayed)
	}
	// The route may yet be kept if the tape cannot be saved, or if the game failed after its arrival.
	saveErr := file.save(tape, disk.WriteFile)
	if playErr != nil {
		opts.say("Play ended early: %v", playErr)
	}
	opts.say("Replaying it, to find its milestones and to see that it arrives.")
	r, err := Keep(ctx, game, name, tape, opts.KeepOptions)
	switch {
	case err != nil && saveErr != nil:
		return nil, errors.Join(err, fmt.Errorf("save what was played: %w", saveErr))
	case err != nil:
		return nil, &NotKeptError{Tape: file.path, Err: err}
	case saveErr == nil:
		if err := os.RemoveAll(filepath.Dir(file.path)); err != nil {
			opts.say("Warning: %v", err)
		}
	}
	return r, nil
}

// leadIn returns the tape that leads to where the person starts. It refuses now
// what Keep would refuse however well they played, such as a name that is taken.
func leadIn(ctx context.Context, game adapter.GameAdapter, name string, opts KeepOptions) (*adapter.Tape, error) {
	game = guard.Adapter(game)
	if _, err := draft(game, name, &adapter.Tape{Steps: []adapter.Step{{Ticks: 1}}}, opts); err != nil {
		return nil, err
	}
	if opts.After != "" {
		return Way(ctx, game, opts.After, opts.Options)
	}
	run, err := adapter.Record(ctx, game, adapter.OpenOptions{})
	if err != nil {
		return nil, err
	}
	if opts.Setup != nil {
		if err := guard.Do(func() error { return run.Setup(ctx, opts.Setup) }); err != nil {
			return nil, errors.Join(fmt.Errorf("setup: %w", err), run.Close())
		}
	}
	if run.Tape().Wrote && !opts.ReplayWrites {
		return nil, errors.Join(wrong("the setup cannot be played again in a window: %w", stage.ErrWrites), run.Close())
	}
	return run.Tape(), run.Close()
}

func play(ctx context.Context, game Recorder, lead *adapter.Tape, stop <-chan struct{}, soFar func(*adapter.Tape)) (*adapter.Tape, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-stop:
			cancel()
		case <-ctx.Done():
		}
	}()
	return game.Record(ctx, lead, soFar)
}

// recording is the file that holds what a person has played.
type recording struct {
	Options
	name string
	path string // empty before the first save
	told bool
}

// saveSoFar does not wait for the disk, which the person would feel as a stutter.
// It tells them how the first save went. The last one has its own error.
func (r *recording) saveSoFar(tape *adapter.Tape) {
	switch err := r.save(tape, disk.WriteFileUnsynced); {
	case r.told:
	case err != nil:
		r.say("Warning: what you play cannot be saved as you go: %v", err)
	default:
		r.say("It is saved as you go, in %s", r.path)
	}
	r.told = true
}

// save leaves out the setup's steps and answers, as a route does, since they may
// hold a password. It says only that there was a setup.
func (r *recording) save(tape *adapter.Tape, write func(path string, data []byte) error) error {
	saved := *tape
	saved.Game = withoutSecrets(tape.Game)
	if tape.SetupSteps > 0 {
		saved.Steps = slices.Concat([]adapter.Step{{}}, tape.Steps[tape.SetupSteps:])
		saved.SetupSteps, saved.Open.Answers = 1, nil
	}
	data, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	if r.path == "" {
		_, dir, err := disk.NextDir(filepath.Join(r.Project, filepath.FromSlash(recordings)))
		if err != nil {
			return err
		}
		r.path = filepath.Join(dir, r.name+".json")
	}
	return write(r.path, data)
}
