package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/route/internal/repair"
	"github.com/playwitness/playwitness/tester/route/internal/stage"
	"github.com/playwitness/playwitness/tester/route/internal/trail"
)

// attempt is the run of one route on one build.
type attempt struct {
	Result
	run   *runner
	route *Route
	stage *stage.Stage
	// way has the steps from the end of the setup to the arrival. It is nil unless the route arrived.
	way []adapter.Step
	// then is what the route looked like, once that has been asked for.
	then *reference
	// failedIn is the take in which the game failed, if it did.
	failedIn *stage.Take
}

func (run *runner) newAttempt(r *Route, before []adapter.Step) (*attempt, error) {
	s, err := r.stage(run.game, before, run.opts.Options)
	return &attempt{Result: newResult(r), run: run, route: r, stage: s}, err
}

func (a *attempt) end(status Status, format string, args ...any) {
	a.Status, a.Reason = status, fmt.Sprintf(format, args...)
}

// judge gives the attempt its result.
func (a *attempt) judge(ctx context.Context) error {
	r := a.route
	take, err := a.replay(ctx, ticksAt(r.Milestones))
	if err != nil {
		return err
	}
	failed := a.failed(take)
	switch {
	case take.Arrived == 0 && !failed:
		a.end(Inconclusive, "%s", a.trueAtStart())
	case take.Arrived > 0 && failed:
		a.arrive(r.inputs.Until(take.Arrived))
	case failed:
	case take.Arrived > 0 || r.Until == "":
		return a.compare(ctx, take)
	case !take.Readable:
		a.end(Inconclusive, "its arrival %q cannot be measured: %s", r.Until, r.arrival.Unreadable())
	default:
		return a.repair(ctx, take)
	}
	return nil
}

func (a *attempt) trueAtStart() string {
	return fmt.Sprintf("its arrival %q is already true at its start, so it shows nothing", a.route.Until)
}

func (a *attempt) arrive(inputs timeline.Timeline) {
	a.Reached, a.way = a.Milestones, slices.Concat(a.stage.Before, inputs.Closed())
}

// replay plays the route's own inputs. That is one quick take if they arrive at the
// very tick at which they did. Otherwise it watches for an earlier or a later arrival.
func (a *attempt) replay(ctx context.Context, shots []int) (*stage.Take, error) {
	inputs, arrival := a.route.inputs, a.route.arrival
	first, err := a.stage.Take(ctx, inputs, stage.Watch{Arrival: arrival, From: inputs.Length - 1, Every: 1, Shots: shots})
	if err != nil || failureOf(first) != "" || first.Arrived == 0 || first.Arrived == inputs.Length || a.route.Until == "" {
		return first, err
	}
	second, err := a.stage.Take(ctx, stage.Graced(inputs), stage.Watch{Arrival: arrival, Every: inputs.Ticks(trail.LookEvery)})
	switch {
	case err != nil || failureOf(second) != "":
		return second, err
	case second.Arrived == stage.Never:
		first.Readable = first.Readable || second.Readable
		return first, nil
	}
	return a.confirm(ctx, inputs.Until(second.Arrived), shots)
}

// confirm replays, from boot, some inputs that have been seen to arrive at their end.
func (a *attempt) confirm(ctx context.Context, inputs timeline.Timeline, shots []int) (*stage.Take, error) {
	if len(shots) > 0 {
		shots = append(slices.Clone(shots[:len(shots)-1]), max(inputs.Length, shots[len(shots)-1]))
	}
	take, err := a.stage.Take(ctx, inputs, closely(inputs, a.route.arrival, shots))
	if err == nil && take.Fault == nil && take.Arrived <= 0 {
		err = fmt.Errorf("it arrived once, and not when that was replayed: %s", causeOfDrift(take.Log, "the game does not repeat"))
	}
	return take, err
}

// failureOf says how the game failed in a take, if it did.
func failureOf(take *stage.Take) string {
	if take.Fault != nil {
		return take.Fault.Error()
	}
	if thrown := take.Log.Incidents(kept.Thrown); len(thrown) > 0 {
		return "the game threw an " + kept.Describe(adapter.Incident{Kind: adapter.IncidentError, Text: thrown[0].Text, Source: thrown[0].Source})
	}
	return ""
}

// failed notes what the tool did in a take. If the game failed in it, or may have,
// that is the attempt's result.
func (a *attempt) failed(take *stage.Take) bool {
	for _, in := range take.Log.Incidents(kept.ByTool) {
		if text := kept.Describe(in); !slices.Contains(a.StandIns, text) {
			a.StandIns = append(a.StandIns, text)
		}
	}
	failure := failureOf(take)
	hindrance, hindered := take.Log.Hindrance()
	overflows := take.Log.Incidents(func(in adapter.Incident) bool { return in.Kind == adapter.IncidentOverflow })
	switch {
	case failure != "" && hindered:
		a.end(Inconclusive, "%s. That may only follow from this: %s", failure, kept.Describe(hindrance))
	case failure != "":
		a.end(Failed, "%s", failure)
		a.Errors, a.failedIn = take.Log.Incidents(kept.Thrown), take
	case len(overflows) > 0:
		a.end(Inconclusive, "an error may have been missed (%s)", kept.Describe(overflows[0]))
	default:
		return false
	}
	return true
}

func undelivered(lost []adapter.Undelivered) string {
	return fmt.Sprintf("%s did not reach the game. The first was to %s: %s", plain.Count(len(lost), "input"), lost[0].Input, lost[0].Reason)
}

// progressEvery is the time between two lines about a search that goes on.
const progressEvery = 3 * time.Second

// search prepares a search near the route's inputs. AsKept is a take of those, or nil.
func (a *attempt) search(ctx context.Context, asKept *stage.Take) (*repair.Search, *stage.Trials, error) {
	r, opts := a.route, a.run.opts
	t, err := a.trail(ctx)
	if err != nil {
		return nil, nil, err
	}
	trials, err := a.stage.Prepare(ctx, r.inputs, t, asKept)
	if err != nil {
		return nil, nil, err
	}
	trials.Arrival = r.arrival
	said := time.Now()
	return repair.New(r.inputs.Score(), trials.Follower, trials, repair.Options{
		Seed: opts.Seed, For: cmp.Or(opts.RepairFor, defaultRepairFor), Tries: cmp.Or(opts.RepairTries, defaultRepairTries),
		Concurrent: a.run.game.Traits().Concurrent,
		OnTries: func(tries int, best trail.Progress) {
			if tries > 0 && time.Since(said) >= progressEvery {
				said = time.Now()
				opts.say("%s: %s tried, and the best keeps up for %s of %s.", r.Name, plain.Count(tries, "variation"),
					r.inputs.Time(trials.Follower.Ticks[best.Unsurprised]), r.inputs.Time(r.inputs.Length))
			}
		},
	}), trials, nil
}

// repair searches for a variation that arrives, after a take in which the route did not.
func (a *attempt) repair(ctx context.Context, asKept *stage.Take) error {
	if a.run.opts.RepairFor >= 0 {
		a.run.opts.say("%s does not arrive as it was kept. Trying variations of it.", a.Name)
	}
	search, trials, err := a.search(ctx, asKept)
	if err != nil {
		return fmt.Errorf("it does not arrive as it was kept, and could not be repaired: %w", err)
	}
	found, err := search.Run(ctx)
	if err == nil && found.Arrived > 0 {
		found, err = search.Simplify(ctx, found)
	}
	a.Tries = search.Tries
	if err != nil {
		return err
	}
	if found.Arrived == 0 {
		return a.lose(ctx, asKept, trials, found)
	}
	if a.accepting() {
		a.run.opts.say("%s is repaired. Looking for the middle of the timing that works.", a.Name)
		found, err = search.Centre(ctx, found)
		if err != nil {
			return err
		}
	}
	return a.claim(ctx, found)
}

// claim replays a repair from boot, and makes it the result if it arrives again.
func (a *attempt) claim(ctx context.Context, found repair.Found) error {
	r := a.route
	take, err := a.confirm(ctx, found.Tape.Until(found.Arrived), []int{found.Arrived})
	if err != nil {
		return err
	}
	if len(found.Variation) == 0 {
		return errors.New("the same inputs arrived in one replay and not in another: " + causeOfDrift(take.Log, "the game does not repeat"))
	}
	a.Repair = r.inputs.Score().Describe(found.Variation)
	if take.Arrived > 0 {
		a.arrive(found.Tape.Until(take.Arrived))
	}
	failed := a.failed(take)
	if failed {
		return nil
	}
	a.end(Repaired, "it arrives after %s to its inputs", plain.Count(len(a.Repair), "change"))
	a.pairUp(ctx, len(r.Milestones)-1, take.Shots[0].PNG)
	if a.then != nil {
		a.FrameCost = compareCosts(a.then.costs, take.FrameCosts)
	}
	return a.accept(ctx, found.Tape.Until(take.Arrived))
}

func (a *attempt) accepting() bool {
	return a.run.opts.Accept && slices.Contains(a.run.chosen, a.route)
}

// accept keeps the route anew with the inputs that arrived, if that was asked for. Its arrival stays as it is.
func (a *attempt) accept(ctx context.Context, inputs timeline.Timeline) error {
	if !a.accepting() {
		return nil
	}
	draft := *a.route
	draft.inputs = inputs
	if _, err := draft.establish(ctx, a.stage, nil, a.run.opts.Options); err != nil {
		return fmt.Errorf("it is %s, but could not be accepted: %w", a.Status, err)
	}
	a.Accepted = true
	return nil
}
