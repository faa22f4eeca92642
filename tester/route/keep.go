package route

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/route/internal/stage"
)

// KeepOptions configures [Keep].
type KeepOptions struct {
	Options
	// After names the route that the tape starts with. Only what follows it is kept.
	After string
	// Until is the arrival: text on the screen, scene:NAME or stat:NAME>=N. If it
	// is empty, one is proposed from what is new at the tape's end.
	Until string
	// Ending is the picture at the tape's end as it was first played, if there is
	// one. Without Until, it shows whether a replay ends in the same place.
	Ending []byte
	// Replace lets the route take the place of one with the same name.
	Replace bool
}

// Keep makes a route of a tape that starts at boot, and writes it to the project.
// The route ends at the first moment at which its arrival holds. It is written
// only after it has been replayed and has arrived, and the error otherwise says why not.
func Keep(ctx context.Context, game adapter.GameAdapter, name string, tape *adapter.Tape, opts KeepOptions) (*Route, error) {
	game = guard.Adapter(game)
	r, err := draft(game, name, tape, opts)
	if err != nil {
		return nil, err
	}
	before := r.keptChain()
	if r.parent != nil {
		before, err = r.cutChain(ctx, game, opts.Options)
	}
	var s *stage.Stage
	if err == nil {
		s, err = r.stage(game, before, opts.Options)
	}
	if err == nil {
		r, err = r.establish(ctx, s, opts.Ending, opts.Options)
	}
	if err != nil {
		return nil, fmt.Errorf("the route %s was not kept: %w", name, err)
	}
	return r, nil
}

// draft returns a route with no milestones yet, whose inputs are all that follows the tape's setup.
func draft(game adapter.GameAdapter, name string, tape *adapter.Tape, opts KeepOptions) (*Route, error) {
	routes, err := Load(opts.Project)
	if err := errors.Join(opts.validate(game), checkName(name), err); err != nil {
		return nil, err
	}
	var parent *Route
	if opts.After != "" {
		parent, err = named(routes, opts.After)
	}
	old := find(routes, name)
	switch {
	case err != nil:
		return nil, err
	case old != nil && !opts.Replace:
		return nil, wrong("there is already a route named %s: choose another name, or replace it with --replace", old.Name)
	case old != nil && parent != nil && slices.Contains(parent.chain(), old):
		return nil, wrong("the route %s cannot start after itself", name)
	case tape.RealTime:
		return nil, wrong("the tape was played in real time, so it does not repeat: play it again without --realtime")
	case !tape.Open.Storage.IsZero():
		return nil, wrong("the tape starts with stored data, which may be secret, and a route is committed: play it from a first visit")
	case tape.SetupSteps < 0 || tape.SetupSteps > len(tape.Steps):
		return nil, wrong("the tape is damaged: it has %d setup steps among %d steps", tape.SetupSteps, len(tape.Steps))
	case old != nil:
		name = old.Name
	}
	f := file{
		Version: version, Game: withoutSecrets(tape.Game), Until: strings.TrimSpace(opts.Until), Setup: tape.SetupSteps > 0,
		Wrote: tape.Wrote, Open: tape.Open, Tick: tape.Tick, Steps: tape.Steps[tape.SetupSteps:],
	}
	if parent != nil {
		f.After = parent.Name
	}
	r, err := newRoute(opts.Project, name, f)
	if err != nil {
		return nil, wrong("the route %s was not kept: %w", name, err)
	}
	r.link(parent)
	return r, nil
}

// withoutSecrets takes the user name and password out of a URL.
func withoutSecrets(location string) string {
	u, err := url.Parse(location)
	if err != nil || u.User == nil {
		return location
	}
	u.User = nil
	return u.String()
}

// keptChain returns the steps of the routes before r, as they are stored.
func (r *Route) keptChain() (steps []adapter.Step) {
	for p := r.parent; p != nil; p = p.parent {
		steps = slices.Concat(p.inputs.Closed(), steps)
	}
	return steps
}

// cutChain takes the chain off the front of a draft's inputs, and returns its
// steps. The tape has it either as it is stored, or as [Way] repairs it.
func (r *Route) cutChain(ctx context.Context, game adapter.GameAdapter, opts Options) ([]adapter.Step, error) {
	before := r.keptChain()
	if !startsWith(r.inputs, before) {
		var err error
		before, err = (&runner{game: game, opts: RunOptions{Options: opts}}).lead(ctx, r.parent, len(r.parent.Milestones)-1)
		if err != nil {
			return nil, err
		}
	}
	if !startsWith(r.inputs, before) || r.file.Open.Seed != r.chain()[0].file.Open.Seed {
		return nil, wrong("what was played does not start with the route %s: play on from there, with --from %[1]s, or leave out --after", r.After)
	}
	r.inputs = r.inputs.From(ticksOf(before))
	if r.inputs.Length == 0 {
		return nil, wrong("nothing was played after the route %s", r.After)
	}
	return before, nil
}

func ticksOf(steps []adapter.Step) (ticks int) {
	for _, s := range steps {
		ticks += s.Ticks
	}
	return ticks
}

// startsWith reports whether the same things are held at every tick of the steps.
// The events may differ, since a chain lets go of everything between two routes.
func startsWith(inputs timeline.Timeline, steps []adapter.Step) bool {
	head := timeline.New(steps, inputs.Tick).Until(ticksOf(steps))
	a, b := head.Events, inputs.Until(head.Length).Events
	var heldA, heldB adapter.Held
	for _, e := range slices.SortedFunc(slices.Values(slices.Concat(a, b)), func(x, y timeline.Event) int { return x.Tick - y.Tick }) {
		for ; len(a) > 0 && a[0].Tick <= e.Tick; a = a[1:] {
			heldA.Track(a[0].Input)
		}
		for ; len(b) > 0 && b[0].Tick <= e.Tick; b = b[1:] {
			heldB.Track(b[0].Input)
		}
		if heldA.Has(e.Input) != heldB.Has(e.Input) {
			return false
		}
	}
	return inputs.Length >= head.Length
}
