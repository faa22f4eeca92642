// Package kept is the run of a game that every job stands on. A [Run] opens
// the game, records its tape, numbers its pictures and logs what happened in
// it. A [Folder] is where a job saves those, beside its report.
package kept

import (
	"context"
	"errors"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/guard"
)

// Options says what a [Run] keeps. The zero value keeps it all in memory.
type Options struct {
	// Ignore is the owner's list of errors that don't count. The run takes
	// them out of each observation, and only counts them.
	Ignore []string
	// Folder, if set, gets each picture as it is taken, and the tape when the
	// run is closed.
	Folder *Folder
	// Log, if set, gets the incidents. Several runs may share one, and it
	// outlives a game that fails to open.
	Log *Log
	// OnIncident, if set, is told of each incident that is not ignored, during
	// setup and replay too.
	OnIncident func(adapter.Incident)
	// MaskTape, if set, returns the tape as it may be saved, without its secrets.
	// It must not modify the steps that it is given.
	MaskTape func(adapter.Tape) adapter.Tape
}

// Run is an open game that keeps a record of itself. A panic in its adapter
// comes back as an error. The caller makes one call at a time, and closes it.
type Run struct {
	*adapter.Recording
	game adapter.GameAdapter
	opts Options

	// pictures counts the numbered pictures so far, and marks are those on the present tape.
	pictures int
	marks    []adapter.Mark
	// draws is the latest [adapter.Observation.Draws].
	draws int
	// abandoned are the tries that were rewound.
	abandoned Tries
	// rewinding is set while a rewind replays steps whose incidents are logged already.
	rewinding bool
	closed    bool
}

// Open starts a run from the game's beginning.
func Open(ctx context.Context, game adapter.GameAdapter, open adapter.OpenOptions, opts Options) (*Run, error) {
	r := newRun(game, opts)
	recording, err := adapter.Record(ctx, r.game, open)
	return r.opened(recording, err)
}

// Replay starts a run by playing a tape, and returns it where the tape ends.
// On an error the run is already closed.
func Replay(ctx context.Context, game adapter.GameAdapter, tape *adapter.Tape, look adapter.ReplayOptions, opts Options) (*Run, error) {
	r := newRun(game, opts)
	recording, err := adapter.Replay(ctx, r.game, tape, look)
	return r.opened(recording, err)
}

func (r *Run) opened(recording *adapter.Recording, err error) (*Run, error) {
	if err != nil {
		return nil, err
	}
	r.Recording = recording
	return r, nil
}

// Close saves the tape and ends the run. Closing again does nothing.
func (r *Run) Close() error {
	if r.closed {
		return nil
	}
	r.closed = true
	r.saveTape(store.TapeFile, r.Tape())
	return r.Recording.Close()
}

func (r *Run) saveTape(name string, tape *adapter.Tape) {
	if r.opts.Folder == nil {
		return
	}
	if r.opts.MaskTape != nil {
		tape = new(r.opts.MaskTape(*tape))
	}
	r.opts.Folder.PutJSON(name, tape)
}

// Watch applies Ignore, Log and OnIncident to a game that someone else has opened
// and will close, as a setup is given one.
func Watch(game adapter.Game, opts Options) adapter.Game {
	return watchedGame{game, &Run{opts: opts}}
}

// newRun puts the run between the game and its recording, so that it also sees
// the steps that a setup or a replay takes.
func newRun(game adapter.GameAdapter, opts Options) *Run {
	r := &Run{opts: opts}
	r.game = watchedAdapter{guard.Adapter(game), r}
	return r
}

type watchedAdapter struct {
	adapter.GameAdapter
	run *Run
}

func (a watchedAdapter) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	game, err := a.GameAdapter.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	return watchedGame{game, a.run}, nil
}

type watchedGame struct {
	adapter.Game
	run *Run
}

func (g watchedGame) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	obs, err := g.Game.Step(ctx, s)
	g.run.draws = obs.Draws
	obs.Incidents = slices.DeleteFunc(obs.Incidents, g.run.note)
	return obs, err
}

// note logs an incident, and reports whether the owner ignores it.
func (r *Run) note(in adapter.Incident) (ignored bool) {
	if r.rewinding {
		return false
	}
	if Ignored(r.opts.Ignore, in) {
		r.opts.Log.countIgnored()
		return true
	}
	r.opts.Log.Add(in, r.pictures+1)
	if r.opts.OnIncident != nil {
		r.opts.OnIncident(in)
	}
	return false
}

// IsFault reports whether err is the game's own failure, and not the tool's.
func IsFault(err error) bool {
	_, ok := errors.AsType[*adapter.Fault](err)
	return ok
}
