package route

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/clip"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/route/internal/stage"
)

// afterParting is how long a lost route's clip goes on after it has left the route.
const afterParting = 1500 * time.Millisecond

// filmLost makes the clip of a lost route: its best variation as it parts from the
// route at that tick, beside the route on the older build if there is one.
func (a *attempt) filmLost(ctx context.Context, asKept *stage.Take, best timeline.Varied, parted int) {
	if !a.run.opts.Clips {
		return
	}
	now := a.partingReel(asKept, best, parted)
	var before *clip.Reel
	if a.then != nil && a.then.stage != nil {
		before = new(reelOf(a.then.stage, a.then.tape, a.route.inputs.Until(parted+a.route.inputs.Ticks(afterParting))))
		before.Label, now.Label = "older build", "this build"
	}
	a.keepClip(clip.Beside(ctx, before, now, a.clipOptions()))
}

// partingReel returns the reel in which a variation leaves the route at that tick.
func (a *attempt) partingReel(taken *stage.Take, best timeline.Varied, parted int) clip.Reel {
	return reelOf(a.stage, taken.Tape, best.Until(best.At(parted)+a.route.inputs.Ticks(afterParting)))
}

// lostOnWay adds to the error of a lost route the reel that shows it. AsKept may be nil.
func (a *attempt) lostOnWay(ctx context.Context, lost error, asKept *stage.Take, best timeline.Varied, parted int) (err error) {
	if asKept == nil {
		asKept, err = a.stage.Take(ctx, timeline.Timeline{Tick: a.route.inputs.Tick}, stage.Watch{})
	}
	if err != nil || asKept.Tape == nil {
		return errors.Join(lost, err)
	}
	return &clip.Failure{Err: lost, Reel: a.partingReel(asKept, best, parted)}
}

// faultOnWay returns the fault that ended a take, with the reel that shows it.
func (run *runner) faultOnWay(take *stage.Take) error {
	if take.Tape == nil {
		return take.Fault
	}
	return &clip.Failure{Err: take.Fault, Reel: clip.Reel{Game: run.game, Tape: take.Tape, Fatal: true}}
}

// reelOf returns the reel that plays some inputs on a stage. The setup's steps
// come from a tape that was taken there.
func reelOf(s *stage.Stage, taken *adapter.Tape, inputs timeline.Timeline) clip.Reel {
	tape := taken.Head(taken.SetupSteps)
	tape.Steps = slices.Concat(tape.Steps, s.Before, inputs.Steps())
	return clip.Reel{Game: s.Game, Tape: tape}
}

// filmFailed makes the clip of a route on which the game failed. It ends at the failure.
func (a *attempt) filmFailed(ctx context.Context) {
	switch take := a.failedIn; {
	case take == nil || !a.run.opts.Clips:
	case take.Tape == nil:
		a.keepClip(clip.None("the game did not get to the route's start"))
	default:
		thrown := func(in adapter.Incident) bool { return kept.Thrown(in) && !kept.Ignored(a.run.opts.Ignore, in) }
		a.keepClip(clip.Make(ctx, clip.Reel{Game: a.run.game, Tape: take.Tape, Fatal: take.Fault != nil, EndsAt: thrown}, a.clipOptions()))
	}
}

func (a *attempt) clipOptions() clip.Options {
	return clip.Options{AllowRemote: a.run.opts.AllowRemote, ReplayWrites: a.run.opts.ReplayWrites}
}

func (a *attempt) keepClip(made clip.Clip) {
	a.Clip, a.ClipNote = a.put("clip.gif", made.GIF), made.Note
}
