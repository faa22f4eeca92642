package stage

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/sound"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/internal/until"
	"github.com/playwitness/playwitness/tester/route/internal/trail"
)

// Never is the tick of an arrival that did not happen.
const Never = -1

// Watch says what to look for during a take.
type Watch struct {
	// Arrival ends the take as soon as it holds. It is looked for at the start, at
	// the end, and from the tick From on at each multiple of Every, unless that is zero.
	Arrival     until.Condition
	From, Every int
	// Shots are the ticks, in order, at which to take a picture. Those that lie
	// past the take's end are taken there.
	Shots []int
}

// Take is one replay from boot.
type Take struct {
	Caps adapter.Capabilities
	// Tape is all that was played, with the setup and the routes before.
	Tape  *adapter.Tape
	Start adapter.Observation
	// Arrived is the tick at which the arrival was first seen, or [Never].
	Arrived int
	// Readable is set if the game ever showed what the arrival is about.
	Readable bool
	// Shots has one for each that was wanted, unless the game failed.
	Shots       []Shot
	Undelivered []adapter.Undelivered
	Log         *kept.Log
	// Sounds and FrameCosts are those of the route itself, without the way to its
	// start. HeardAll is set if the game reports sounds, and none went uncounted.
	Sounds     sound.Counter
	HeardAll   bool
	FrameCosts []time.Duration
	// Fault is set if the game did not load, hung or went away.
	Fault *adapter.Fault
}

// Shot is a moment of a take. Its PNG is nil if the game gives no pictures.
type Shot struct {
	adapter.Observation
	PNG []byte
}

// Take replays a timeline from boot. A failure of the game is a result.
func (s *Stage) Take(ctx context.Context, tape timeline.Timeline, w Watch) (*Take, error) {
	return s.take(ctx, tape, nil, w)
}

func (s *Stage) take(ctx context.Context, tape timeline.Timeline, saved []byte, w Watch) (*Take, error) {
	t := &Take{Arrived: Never, Log: &kept.Log{}}
	err := s.play(ctx, tape, saved, t.Log, func(p *playhead) error {
		t.Caps = p.run.Capabilities()
		t.HeardAll, p.costs = t.Caps.Senses.Has(adapter.SenseSounds), &t.FrameCosts
		err := t.watch(ctx, p, w, s.Setup == nil && len(s.Before) == 0)
		t.Tape, t.Undelivered = p.run.Tape(), p.undelivered
		return err
	})
	if fault, ok := errors.AsType[*adapter.Fault](err); ok {
		t.Fault, err = fault, nil
	}
	return t, err
}

// watch plays the take. If the route starts at boot, the sounds of the boot are its own.
func (t *Take) watch(ctx context.Context, p *playhead, w Watch, atBoot bool) error {
	for tick, shots := 0, w.Shots; ; {
		senses := w.Arrival.Senses() | adapter.SenseSounds
		if tick == 0 || len(shots) > 0 {
			senses |= trail.Senses
		}
		obs, err := p.to(ctx, tick, senses)
		if err != nil {
			return err
		}
		if tick == 0 {
			t.Start = obs
		}
		if tick > 0 || atBoot {
			t.Sounds.Add(obs.Sounds)
			t.HeardAll = t.HeardAll && !obs.Truncated.Has(adapter.SenseSounds)
		}
		t.Readable = t.Readable || w.Arrival.Readable(obs)
		if w.Arrival.Holds(obs) {
			t.Arrived = tick
		}
		over := t.Arrived != Never || tick == p.tape.Length
		for ; len(shots) > 0 && (over || shots[0] <= tick); shots = shots[1:] {
			png, err := p.png(ctx)
			if err != nil {
				return err
			}
			t.Shots = append(t.Shots, Shot{obs, png})
		}
		if over {
			return nil
		}
		tick = w.next(tick, shots, p.tape.Length)
	}
}

func (w Watch) next(tick int, shots []int, end int) int {
	if len(shots) > 0 {
		end = min(end, shots[0])
	}
	if w.Every > 0 {
		end = min(end, nextMultiple(max(tick, w.From-1), w.Every))
	}
	return end
}

// Survey plays a timeline from boot, and samples it closely enough to make its
// trail. It stops early if the arrival holds.
func (s *Stage) Survey(ctx context.Context, tape timeline.Timeline, arrival until.Condition, log *kept.Log) (samples []trail.Sample, targets []trail.Target, err error) {
	look := tape.Ticks(trail.LookEvery)
	point := max(tape.Ticks(trail.PointEvery), (tape.Length/trail.MaxPoints+look)/look*look)
	point -= point % look
	clicks := clicksOf(tape)
	err = s.play(ctx, tape, nil, log, func(p *playhead) error {
		for tick := 0; ; tick = min(nextMultiple(tick, look), tape.Length) {
			for ; len(clicks) > 0 && tape.Events[clicks[0]].Tick < tick; clicks = clicks[1:] {
				page, img, err := p.aimAt(ctx, tape.Events[clicks[0]].Tick)
				if err != nil {
					return err
				}
				in := tape.Events[clicks[0]].Input
				targets = append(targets, trail.NewTarget(clicks[0], image.Pt(in.X, in.Y), page, img))
			}
			sample, err := p.sample(ctx, tick, tick%point == 0)
			samples = append(samples, sample)
			if err != nil || tick == tape.Length || arrival.Holds(sample.Observation) {
				return err
			}
		}
	})
	return samples, targets, err
}

func clicksOf(tape timeline.Timeline) (events []int) {
	for i, role := range tape.Score().Roles {
		if role.Aimed && len(events) < trail.MaxTargets {
			events = append(events, i)
		}
	}
	return slices.Clip(events)
}

// aimAt plays on until a tick, and returns what a click there could land on.
func (p *playhead) aimAt(ctx context.Context, tick int) (*adapter.Page, *image.RGBA, error) {
	obs, err := p.to(ctx, tick, adapter.SensePage)
	if err != nil {
		return nil, nil, err
	}
	img, err := p.pixels(ctx)
	return obs.Page, img, err
}

func (p *playhead) sample(ctx context.Context, tick int, point bool) (trail.Sample, error) {
	obs, err := p.to(ctx, tick, trail.Senses)
	sample := trail.Sample{Tick: tick, Observation: obs, Point: point}
	if err != nil || !point {
		return sample, err
	}
	img, err := p.pixels(ctx)
	if img != nil {
		sample.Thumb = trail.Thumbnail(img)
	}
	return sample, err
}
