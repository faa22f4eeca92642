package stage

import (
	"context"
	"image"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/internal/until"
	"github.com/playwitness/playwitness/tester/route/internal/repair"
	"github.com/playwitness/playwitness/tester/route/internal/trail"
)

const (
	// grace is how long after its last tick a route may still arrive.
	grace = 2 * time.Second
	// patience is how overdue a trial may be before it counts as stalled.
	patience = 600 * time.Millisecond
	// longPatience is how long a thorough trial that has stalled still takes pictures.
	longPatience = 6 * time.Second
)

// Graced returns the timeline with time added for a late arrival. A turn-based
// game gets none, since waiting is a move there.
func Graced(tape timeline.Timeline) timeline.Timeline {
	if tape.Tick == 0 {
		return tape
	}
	return tape.Until(tape.Length + tape.Ticks(grace))
}

// Trials runs the trials of one search. It implements [repair.Game].
type Trials struct {
	*Stage
	Follower *trail.Follower
	Arrival  until.Condition
	// Passed, if set, takes the place of Arrival, for a search that ends at a milestone.
	Passed func(trail.Progress, timeline.Varied) bool
	// Log gets the incidents of all the trials.
	Log *kept.Log
}

// Prepare returns the trials of a route whose trail is given. If the game can
// save its state, they start from the route's start and not from boot. An earlier
// take, unless it is nil, may spare it a run.
func (s *Stage) Prepare(ctx context.Context, tape timeline.Timeline, t *trail.Trail, earlier *Take) (*Trials, error) {
	trials := &Trials{Stage: s, Log: &kept.Log{}}
	if earlier != nil && !earlier.Caps.Senses.Has(adapter.SenseSave) {
		trials.Follower = t.Follow(earlier.Caps, earlier.Start)
		return trials, nil
	}
	err := s.play(ctx, tape, nil, nil, func(p *playhead) error {
		start, err := p.to(ctx, 0, trail.Senses|adapter.SenseSave)
		s.saved, trials.Follower = start.Saved, t.Follow(p.run.Capabilities(), start)
		return err
	})
	return trials, err
}

// run plays one trial. A game that fails in it has only ended that trial.
func (t *Trials) run(ctx context.Context, tape timeline.Timeline, do func(*playhead) error) error {
	err := t.play(ctx, tape, t.saved, t.Log, do)
	if kept.IsFault(err) {
		t.Log.Add(adapter.Incident{Kind: adapter.IncidentError, Text: err.Error()}, 0)
		return nil
	}
	return err
}

// Try implements [repair.Game].
func (t *Trials) Try(ctx context.Context, trial repair.Trial) (repair.Outcome, error) {
	var out repair.Outcome
	tape := Graced(trial.Tape.Timeline)
	look := tape.Ticks(trail.LookEvery)
	err := t.run(ctx, tape, func(p *playhead) error {
		for progress := trial.From; progress.Tick < tape.Length && !t.hopeless(trial, progress); {
			tick := min(nextMultiple(progress.Tick, look), tape.Length)
			obs, err := p.to(ctx, tick, trail.Senses)
			var img *image.RGBA
			if err == nil && tick%tape.Ticks(trail.PointEvery) < look && t.worthAPicture(trial, progress) {
				img, err = p.pixels(ctx)
			}
			if err != nil {
				return err
			}
			progress = t.Follower.Next(progress, tick, obs, img, trial.Tape.At)
			out.Log = append(out.Log, progress)
			if t.Passed == nil && t.Arrival.Holds(obs) || t.Passed != nil && t.Passed(progress, trial.Tape) {
				out.Arrived = tick
				return nil
			}
		}
		return nil
	})
	return out, err
}

// overdue reports whether a trial should have been at a tick of the trail some time ago.
func overdue(trial repair.Trial, p trail.Progress, tick int, by time.Duration) bool {
	return tick >= 0 && p.Tick > trial.Tape.At(tick)+max(0, p.Lag)+trial.Tape.Ticks(by)
}

func (t *Trials) worthAPicture(trial repair.Trial, p trail.Progress) bool {
	by := patience
	if trial.Thorough {
		by = longPatience
	}
	return t.Follower.ByPictures() && !overdue(trial, p, t.Follower.Due(p), by)
}

// hopeless reports whether a trial has stalled for good. Pictures can mislead, so
// one that goes by them gets until its next sign is due, unless it has met a surprise.
func (t *Trials) hopeless(trial repair.Trial, p trail.Progress) bool {
	if trial.Thorough || !overdue(trial, p, t.Follower.Due(p), patience) {
		return false
	}
	surprised := p.Surprise != trial.From.Surprise
	return surprised || !t.Follower.ByPictures() || overdue(trial, p, t.Follower.NextSign(p), patience)
}

// Arrives implements [repair.Game].
func (t *Trials) Arrives(ctx context.Context, tape timeline.Timeline) (int, error) {
	watch := Watch{Arrival: t.Arrival, From: tape.Length - tape.Ticks(grace), Every: tape.Ticks(trail.LookEvery)}
	take, err := t.take(ctx, Graced(tape), t.saved, watch)
	return max(0, take.Arrived), err
}

// Locate implements [repair.Game].
func (t *Trials) Locate(ctx context.Context, tape timeline.Timeline, tick int, target trail.Target) (points []image.Point, err error) {
	err = t.run(ctx, tape, func(p *playhead) error {
		page, img, err := p.aimAt(ctx, tick)
		points = target.Find(page, img)
		return err
	})
	return points, err
}
