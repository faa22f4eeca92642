package route

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/internal/until"
	"github.com/playwitness/playwitness/tester/route/internal/stage"
	"github.com/playwitness/playwitness/tester/route/internal/trail"
)

// establish finds the route's arrival and milestones, replays it twice, and saves it.
func (r *Route) establish(ctx context.Context, s *stage.Stage, ending []byte, opts Options) (*Route, error) {
	var log kept.Log
	samples, targets, err := s.Survey(ctx, r.inputs, r.arrival, &log)
	if err != nil {
		return nil, log.Excuse(err)
	}
	f, arrival := r.file, r.arrival
	if f.Until == "" {
		if err := r.checkEnding(ctx, s, ending, opts); err != nil {
			return nil, err
		}
		f.Until, arrival = propose(r.inputs, samples)
	}
	samples, err = untilArrival(samples, f.Until, arrival, &log)
	if err != nil {
		return nil, err
	}
	inputs := r.inputs.Until(samples[len(samples)-1].Tick)
	targets = slices.DeleteFunc(targets, func(t trail.Target) bool { return t.Event >= len(inputs.Events) })
	t := trail.New(samples, targets, inputs.Ticks(time.Second))
	f.Milestones = findMilestones(inputs, t, f.Until)

	takes, err := repeat(ctx, s, inputs, arrival, f.Milestones)
	if err != nil {
		return nil, err
	}
	pictures, err := f.fill(inputs, takes, opts)
	if err != nil {
		return nil, err
	}
	if f.Until == "" && !looksNew(samples[0].Thumb, pictures[len(pictures)-1]) {
		return nil, errors.New("nothing is new at its end, so nothing would show that it arrives: name the arrival with --until")
	}
	done, err := newRoute(r.project, r.Name, f)
	if err != nil {
		return nil, err
	}
	done.link(r.parent)
	return done, done.save(t, pictures)
}

// looksNew reports whether a picture differs from the thumbnail of a route's start.
func looksNew(start *image.RGBA, png []byte) bool {
	img, err := picture.Decode(png)
	return err == nil && !picture.Between(start, trail.Thumbnail(img)).Same()
}

// checkEnding keeps an arrival from being proposed at the end of a replay that went astray.
func (r *Route) checkEnding(ctx context.Context, s *stage.Stage, ending []byte, opts Options) error {
	if ending == nil {
		return nil
	}
	take, err := s.Take(ctx, r.inputs, stage.Watch{Shots: []int{r.inputs.Length}})
	if err != nil || take.Fault != nil || take.Shots[0].PNG == nil {
		return err // a fault shows again in the next replay
	}
	d, err := opts.difference(ending, take.Shots[0].PNG)
	if err == nil && d.Share > max(opts.Tolerance, speck) {
		return fmt.Errorf("its replay ends on another picture than was played (%s of the pixels differ): %s. If it still arrives, name the arrival with --until",
			percent(d.Share), causeOfDrift(take.Log, "the game has changed since, or does not repeat"))
	}
	return err
}

// untilArrival returns the samples up to the first in which the arrival holds.
func untilArrival(samples []trail.Sample, typed string, arrival until.Condition, log *kept.Log) ([]trail.Sample, error) {
	arrived := slices.IndexFunc(samples, func(s trail.Sample) bool { return arrival.Holds(s.Observation) })
	switch {
	case typed == "":
		return samples, nil
	case arrived == 0:
		return nil, wrong("its arrival %q is already true at its start, so it would show nothing: name something that is new at its end", typed)
	case arrived > 0:
		return samples[:arrived+1], nil
	case !slices.ContainsFunc(samples, func(s trail.Sample) bool { return arrival.Readable(s.Observation) }):
		return nil, fmt.Errorf("its arrival %q cannot be measured: %s. Without --until, its last picture is the arrival", typed, arrival.Unreadable())
	}
	return nil, fmt.Errorf("its replay never showed %q: %s.%s", typed,
		causeOfDrift(log, "what was played does not get there, or the game has changed since"), lastSeen(samples[len(samples)-1].Observation))
}

// causeOfDrift names what the tool could not control in a run, or else returns otherwise.
func causeOfDrift(log *kept.Log, otherwise string) string {
	causes := log.Incidents(func(in adapter.Incident) bool { return in.Kind == adapter.IncidentUncontrolled || in.Hinders })
	if len(causes) == 0 {
		return otherwise
	}
	return "the cause may be this, " + kept.Describe(causes[0])
}

// repeat replays a route twice, with a picture at each milestone. Both takes arrive, at the same tick.
func repeat(ctx context.Context, s *stage.Stage, inputs timeline.Timeline, arrival until.Condition, milestones []Milestone) (takes [2]*stage.Take, err error) {
	watch := closely(inputs, arrival, ticksAt(milestones))
	for i := range takes {
		take, err := s.Take(ctx, inputs, watch)
		if err != nil {
			return takes, err
		}
		takes[i] = take
		if failure := failureOf(take); failure != "" {
			return takes, fmt.Errorf("%s. Mend that first, or list the error under ignore: in playwitness.yaml", failure)
		}
		if lost := take.Undelivered; len(lost) > 0 && take.Arrived == stage.Never && arrival.Senses() != 0 {
			return takes, errors.New(undelivered(lost))
		}
		if how := unlike(takes[0], take, watch, milestones); how != "" {
			return takes, fmt.Errorf("it does not repeat, since %s: %s", how, causeOfDrift(take.Log, drawsOf(takes[0], take)))
		}
	}
	return takes, nil
}

// closely watches for the exact tick of an arrival that a look has seen at the timeline's end.
func closely(inputs timeline.Timeline, arrival until.Condition, shots []int) stage.Watch {
	return stage.Watch{Arrival: arrival, From: inputs.Length - inputs.Ticks(trail.LookEvery), Every: 1, Shots: shots}
}

// unlike says how a take of a route differs from the survey or from the first take, if it does.
func unlike(first, take *stage.Take, watch stage.Watch, milestones []Milestone) string {
	switch {
	case watch.Arrival.Senses() != 0 && take.Arrived == stage.Never:
		return "one replay arrived and the next did not"
	case take.Arrived != first.Arrived, take.Arrived != stage.Never && take.Arrived <= watch.From:
		return "two replays arrived at different moments"
	}
	for i, m := range milestones[:len(milestones)-1] {
		if m.Sign != "" && !trail.Shows(take.Shots[i].Observation, m.Sign) {
			return fmt.Sprintf("one replay showed %q and the next did not", m.Sign)
		}
	}
	return ""
}

func drawsOf(a, b *stage.Take) string {
	if x, y := a.Shots[len(a.Shots)-1].Draws, b.Shots[len(b.Shots)-1].Draws; x != y {
		return fmt.Sprintf("the game drew %d random numbers in one and %d in the other", x, y)
	}
	return "the game depends on something that Playwitness does not control, such as a server or a random source of its own"
}

// fill completes a file from two takes, and returns the milestones' pictures.
func (f *file) fill(inputs timeline.Timeline, takes [2]*stage.Take, opts Options) (pictures [][]byte, err error) {
	first := takes[0]
	if first.Arrived != stage.Never {
		inputs = inputs.Until(first.Arrived)
	}
	f.Steps, f.Wrote, f.Renderer, f.Rendering = inputs.Steps(), first.Tape.Wrote, first.Caps.Renderer, first.Caps.Rendering
	f.Open, f.NoPictures, f.Sounds = first.Tape.Open, !first.Caps.Pictures, steadySounds(first, takes[1])
	if f.Setup {
		f.Open.Answers = nil // one of them may have been the setup's
	}
	for i, shot := range first.Shots {
		d, err := opts.difference(shot.PNG, takes[1].Shots[i].PNG)
		if err != nil {
			return nil, err
		}
		f.Milestones[i].Noise, pictures = d.Share, append(pictures, shot.PNG)
	}
	if noise := f.Milestones[len(pictures)-1].Noise; f.Until == "" && noise > max(opts.Tolerance, speck) {
		return nil, fmt.Errorf("it does not repeat, since two replays end on different pictures (%s of the pixels): %s",
			percent(noise), causeOfDrift(first.Log, drawsOf(first, takes[1])))
	}
	return pictures, nil
}
