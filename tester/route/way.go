package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/route/internal/stage"
	"github.com/playwitness/playwitness/tester/route/internal/trail"
)

// ErrLost matches the error of [Way] if neither a route's inputs nor the
// variations that were tried get as far as was asked.
var ErrLost = errors.New("the route is lost")

// Way returns the tape that leads from boot to a route's arrival, or to one of its
// milestones: "level-2", or "level-2:3". The tape holds the setup and the chain,
// and nothing is held down at its end.
//
// It has just been replayed on game. Whatever no longer got there was repaired,
// though no route is written. An error that the game throws on the way is left for
// the caller to meet, and a game that does not load or hangs is an [*adapter.Fault].
func Way(ctx context.Context, game adapter.GameAdapter, to string, opts Options) (*adapter.Tape, error) {
	game = guard.Adapter(game)
	routes, err := Load(opts.Project)
	if err := errors.Join(opts.validate(game), err); err != nil {
		return nil, err
	}
	r, milestone, err := locate(routes, to)
	if err != nil {
		return nil, err
	}
	run := &runner{game: game, opts: RunOptions{Options: opts}}
	steps, err := run.lead(ctx, r, milestone)
	if err != nil {
		return nil, err
	}
	s, err := r.stage(game, steps, opts)
	if err != nil {
		return nil, err
	}
	take, err := s.Take(ctx, timeline.Timeline{Tick: r.inputs.Tick}, stage.Watch{})
	if err == nil && take.Fault != nil {
		return nil, run.faultOnWay(take)
	}
	return take.Tape, err
}

// locate reads ROUTE or ROUTE:MILESTONE, and returns the milestone's index.
func locate(routes []*Route, to string) (*Route, int, error) {
	name, number, hasNumber := strings.Cut(strings.TrimSpace(to), ":")
	r, err := named(routes, name)
	if err != nil {
		return nil, 0, err
	}
	if !hasNumber {
		return r, len(r.Milestones) - 1, nil
	}
	n, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || n < 1 || n > len(r.Milestones) {
		return nil, 0, wrong("the route %s has no milestone %q: its milestones are 1 to %d", r.Name, number, len(r.Milestones))
	}
	return r, n - 1, nil
}

// lead returns the steps that lead through a route's chain to the milestone with that index.
func (run *runner) lead(ctx context.Context, to *Route, milestone int) (steps []adapter.Step, err error) {
	for _, r := range to.chain() {
		last := len(r.Milestones) - 1
		if r == to {
			last = milestone
		}
		inputs, err := run.leadOne(ctx, r, steps, last)
		if err != nil {
			return nil, fmt.Errorf("the route %s: %w", r.Name, err)
		}
		steps = slices.Concat(steps, inputs.Closed())
	}
	return steps, nil
}

func (run *runner) leadOne(ctx context.Context, r *Route, before []adapter.Step, milestone int) (timeline.Timeline, error) {
	a, err := run.newAttempt(r, before)
	if err != nil {
		return r.inputs, err
	}
	arrives := milestone == len(r.Milestones)-1 && r.Until != ""
	var take *stage.Take
	if arrives {
		take, err = a.replay(ctx, nil)
		switch {
		case err != nil:
			return r.inputs, err
		case take.Fault != nil:
			return r.inputs, run.faultOnWay(take)
		case take.Arrived == 0:
			return r.inputs, errors.New(a.trueAtStart())
		case take.Arrived > 0:
			return r.inputs.Until(take.Arrived), nil
		}
	}
	return a.repairWay(ctx, take, milestone)
}

// repairWay searches for inputs that get to a milestone. AsKept is the take that
// missed it if that is a measured arrival, and is nil otherwise.
func (a *attempt) repairWay(ctx context.Context, asKept *stage.Take, milestone int) (timeline.Timeline, error) {
	r, run, arrives := a.route, a.run, asKept != nil
	search, trials, err := a.search(ctx, asKept)
	if err != nil {
		return r.inputs, err
	}
	if !arrives {
		trials.Passed = func(p trail.Progress, tape timeline.Varied) bool {
			m := r.Milestones[milestone]
			return passed(trials.Follower, p, m) && (m.Sign != "" || p.Tick >= tape.At(m.Tick))
		}
	}
	found, err := search.Run(ctx)
	if err != nil {
		return r.inputs, err
	}
	if found.Arrived == 0 {
		cause := "see where it is lost with playwitness route run " + r.Name
		if arrives {
			cause = cmp.Or(failureOf(asKept), cause)
		}
		lost := kindError{fmt.Errorf("neither its inputs nor the %d variations that were tried get to %s: %s", search.Tries, r.describe(milestone), cause), ErrLost}
		return r.inputs, a.lostOnWay(ctx, lost, asKept, found.Tape, trials.Follower.Ticks[found.Progress.Unsurprised])
	}
	if len(found.Variation) > 0 {
		run.opts.say("%s no longer gets there as it was kept, and was repaired for this run.", r.Name)
		if run.opts.OnRepair != nil {
			run.opts.OnRepair(r.Name)
		}
	}
	if arrives {
		take, err := a.confirm(ctx, found.Tape.Until(found.Arrived), nil)
		if err == nil && take.Fault != nil {
			err = run.faultOnWay(take)
		}
		return found.Tape.Until(max(0, take.Arrived)), err
	}
	return found.Tape.Until(found.Arrived), nil
}

// passed reports whether a run has got to a milestone that is not a measured arrival.
func passed(f *trail.Follower, p trail.Progress, m Milestone) bool {
	if i := slices.IndexFunc(f.Signs, func(s trail.Sign) bool { return s.Fact == m.Sign }); i >= 0 {
		return p.Saw(i)
	}
	return p.Unsurprised >= f.Waypoint(m.Tick)
}
