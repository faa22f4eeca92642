package clip

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

const (
	// fatalWait is how long the replay waits for a part of a step that is known to be fatal.
	fatalWait = 1500 * time.Millisecond
	// longestPart is the most game time that passes in one call to the adapter.
	longestPart = 500 * time.Millisecond
	// sameEnding is the share of the pixels that may differ between two equal endings.
	sameEnding = 0.01
)

var errSlow = errors.New("the time for its replay ran out")

// film is the pictures of one reel.
type film struct {
	label string
	// tick is the length of a tick. It is zero in a turn-based game.
	tick time.Duration
	cues []cue
	// shots has one for each cue. Where no picture was taken, it repeats the one before.
	shots []shot
	notes []string
}

// shot is the game at one cue, and what the player did since the cue before.
type shot struct {
	screen *image.RGBA
	// at counts the ticks since the setup.
	at int
	gestures
}

// shoot replays a reel, and takes a picture at each cue. Without cues it finds its own.
func (o Options) shoot(ctx context.Context, reel Reel, cues []cue) (*film, error) {
	if err := o.refusal(reel); err != nil {
		return nil, err
	}
	if !o.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, o.Deadline, errSlow)
		defer cancel()
	}
	c := &camera{Options: o, reel: reel, film: &film{label: reel.Label, tick: reel.Tape.Tick, cues: cues}}
	err := c.findEnd(ctx)
	if err == nil {
		err = c.open(ctx, c.roll)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return c.film, err
}

// camera is one replay of a reel.
type camera struct {
	Options
	reel Reel
	film *film
	run  *kept.Run

	// now counts the ticks since the setup, of so many in all.
	now, length int
	hands       hands
	lens        lens
	// png is the latest picture.
	png []byte
	// due is when the picture of the next cue should have been taken, and pace is the time for each.
	due  time.Time
	pace time.Duration
}

// open opens the game, plays the setup unseen, and then calls play.
func (c *camera) open(ctx context.Context, play func(context.Context) error) (err error) {
	tape := c.reel.Tape
	c.run, err = kept.Replay(ctx, c.reel.Game, tape.Head(tape.SetupSteps), adapter.ReplayOptions{}, kept.Options{})
	if err != nil {
		return err
	}
	switch caps := c.run.Capabilities(); {
	case !caps.Pictures:
		err = errors.New("the game gives no pictures")
	case caps.Tick != tape.Tick:
		err = errors.New("the game's ticks are not as long as the tape's")
	default:
		err = play(ctx)
	}
	return errors.Join(err, c.run.Close())
}

// findEnd cuts the reel's tape after the incident that it ends at, if it has one.
func (c *camera) findEnd(ctx context.Context) error {
	if c.reel.EndsAt == nil || c.reel.Fatal {
		return nil
	}
	return c.open(ctx, func(ctx context.Context) error {
		tape, stride := c.reel.Tape, c.run.Capabilities().Ticks(longestPart)
		for _, s := range tape.Steps[tape.SetupSteps:] {
			for more := true; more; more = s.Ticks > 0 {
				obs, err := c.run.Step(ctx, cut(&s, stride))
				if err != nil {
					return err
				}
				if slices.ContainsFunc(obs.Incidents, c.reel.EndsAt) {
					c.reel.Tape = c.run.Tape()
					return c.refusal(c.reel)
				}
			}
		}
		return nil
	})
}

// cut takes the inputs and at most so many ticks off the front of a step.
func cut(s *adapter.Step, ticks int) adapter.Step {
	front := adapter.Step{Inputs: s.Inputs, Ticks: min(s.Ticks, ticks)}
	*s = adapter.Step{Ticks: s.Ticks - front.Ticks}
	return front
}

// roll plays the steps after the setup, and takes the pictures.
func (c *camera) roll(ctx context.Context) error {
	f, tape := c.film, c.reel.Tape
	if f.cues == nil {
		f.cues = cuesOf(tape)
	}
	steps := tape.Steps[tape.SetupSteps:]
	c.length, c.hands.typed = ticksOf(steps), tape.SetupSteps > 0
	var err error
	for i := 0; i < len(steps) && err == nil; i++ {
		err = c.play(ctx, steps[i], c.reel.Fatal && i == len(steps)-1)
	}
	for err == nil && len(f.shots) < len(f.cues) {
		err = c.snap(ctx)
	}
	switch stopped := kept.IsFault(err) || errors.Is(err, errStalled); {
	case stopped && c.png != nil:
		c.freeze()
	case err != nil:
		return err
	case c.png == nil:
		return errors.New("the game shows a secret throughout")
	default:
		c.compareEnding()
	}
	c.backfill()
	return nil
}

// play plays one step, in as many parts as there are cues in it. The last cue
// waits for the end of the tape, where further inputs may come with no ticks.
func (c *camera) play(ctx context.Context, s adapter.Step, fatal bool) error {
	f := c.film
	nextCue := func() int { return c.length - f.cues[len(f.shots)].left }
	for more := true; more; more = s.Ticks > 0 {
		for len(f.shots) < len(f.cues)-1 && nextCue() <= c.now {
			if err := c.snap(ctx); err != nil {
				return err
			}
		}
		part := cut(&s, min(nextCue()-c.now, c.run.Capabilities().Ticks(longestPart)))
		if len(f.shots) == 0 && part.Ticks > 0 {
			c.hands.forget() // the clip has not begun
		}
		c.hands.track(part.Inputs)
		if err := c.step(ctx, part, fatal); err != nil {
			return err
		}
		c.now += part.Ticks
	}
	return nil
}

var errStalled = errors.New("the game stopped before its first picture")

func (c *camera) step(ctx context.Context, s adapter.Step, fatal bool) error {
	brief := ctx
	if fatal {
		var cancel context.CancelFunc
		brief, cancel = context.WithTimeout(ctx, fatalWait)
		defer cancel()
	}
	_, err := c.run.Step(brief, s)
	if err != nil && brief.Err() != nil && ctx.Err() == nil {
		return errStalled
	}
	return err
}

// snap adds the shot of the next cue.
func (c *camera) snap(ctx context.Context) error {
	f := c.film
	obs, err := c.run.Step(ctx, adapter.Step{Senses: c.run.Capabilities().Senses & (adapter.SensePage | adapter.SenseText)})
	if err != nil {
		return err
	}
	fields := textFields(obs.Page)
	next := shot{screen: f.latest(), at: c.now, gestures: c.hands.gestures(len(fields) > 0)}
	if c.showsSecret(obs) {
		c.note("The clip stands still while the game shows a secret.")
	} else if c.onTime(ctx) {
		png, err := c.run.Picture(ctx)
		if err != nil {
			return err
		}
		if covered := c.hands.typedInto(fields); len(covered) > 0 || !bytes.Equal(png, c.png) {
			next.screen, err = c.lens.develop(png, covered)
		}
		if err != nil {
			return err
		}
		c.png = png
	}
	for i, spot := range next.spots {
		next.spots[i].Point = c.lens.project(spot.Point)
	}
	f.shots = append(f.shots, next)
	return nil
}

// onTime reports whether there is time for the next picture. The pictures get at
// most half of the time that is left at the first, and the last is always allowed.
func (c *camera) onTime(ctx context.Context) bool {
	f := c.film
	if c.due.IsZero() {
		allowed := pictureTime
		if deadline, ok := ctx.Deadline(); ok {
			allowed = min(allowed, time.Until(deadline)/2)
		}
		c.due, c.pace = time.Now(), allowed/time.Duration(len(f.cues))
	}
	c.due = c.due.Add(c.pace)
	return c.png == nil || len(f.shots) == len(f.cues)-1 || time.Now().Before(c.due)
}

func (c *camera) showsSecret(obs adapter.Observation) bool {
	if c.Secret == nil {
		return false
	}
	// A field's own value is covered, so it does not count.
	var values []string
	for _, field := range textFields(obs.Page) {
		values = append(values, field.Value)
	}
	return slices.ContainsFunc(obs.Text, func(text string) bool { return c.Secret(text) && !slices.Contains(values, text) })
}

// freeze ends the film of a game that has hung or gone away, on its last picture.
func (c *camera) freeze() {
	f := c.film
	last := shot{screen: f.latest(), at: c.now, gestures: c.hands.gestures(true)}
	last.words, last.spots = append(last.words, "the game stops"), nil
	for len(f.shots) < len(f.cues) {
		f.shots = append(f.shots, last)
	}
	if !c.reel.Fatal {
		c.note("The game stopped during the clip's replay.")
	}
}

// backfill gives the first picture to the shots that came before it.
func (c *camera) backfill() {
	shots := c.film.shots
	for i := len(shots) - 2; i >= 0; i-- {
		if shots[i].screen == nil {
			shots[i].screen = shots[i+1].screen
		}
	}
}

// compareEnding warns of a clip that may not show what happened in the run.
func (c *camera) compareEnding() {
	switch {
	case c.reel.Tape.RealTime:
		c.note("The game keeps its own clock, so the clip's replay may differ from the run.")
	case c.reel.Ending != nil:
		if d, err := picture.Compare(c.reel.Ending, c.png); err != nil {
			c.note(fmt.Sprintf("The clip's ending could not be compared with the run's: %s.", plain.Line(err.Error())))
		} else if d.Share > sameEnding {
			c.note("The clip is of a replay, which ended on another picture than the run did.")
		}
	}
}

func (c *camera) note(sentence string) {
	if !slices.Contains(c.film.notes, sentence) {
		c.film.notes = append(c.film.notes, sentence)
	}
}

// latest returns the last picture so far, or nil.
func (f *film) latest() *image.RGBA {
	if len(f.shots) == 0 {
		return nil
	}
	return f.shots[len(f.shots)-1].screen
}
