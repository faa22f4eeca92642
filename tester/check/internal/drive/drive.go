// Package drive plays a game as a patient person would. It gives inputs, lets game
// time pass, waits for servers and for elements, and reads the screen after each step.
package drive

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/judge"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/check/internal/request"
	"github.com/playwitness/playwitness/tester/check/internal/screen"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

const (
	// PollTime is the game time that an input takes, and that passes between two
	// readings of the screen during a wait.
	PollTime = 100 * time.Millisecond
	// longestStep is the most game time that passes in one call to the adapter.
	longestStep = 500 * time.Millisecond
	// answerTimeouts is how many times Options.Timeout a server may take to answer.
	answerTimeouts = 3
)

// Options configures a [Driver]. Every field is required.
type Options struct {
	// Timeout is how long to wait for an element, in game time.
	Timeout time.Duration
	// Senses are read in every step, as far as the game offers them.
	Senses adapter.Sense
	// Log is the one that gets the game's incidents.
	Log *kept.Log
	// Judges pick the elements that a locator only describes.
	Judges *judge.Judges
	// Camera takes a picture of the game.
	Camera func(context.Context) (kept.Picture, error)
	// Note is told what the report's reader should know, such as that a model picked an element.
	Note func(format string, args ...any)
}

// Driver plays one open game.
type Driver struct {
	Options
	Caps     adapter.Capabilities
	Screen   *screen.Screen
	Requests *request.Log
	Doubts   *blame.Doubts

	game adapter.Game
	// clicks makes a double click of two quick clicks, and held follows the window's size.
	clicks adapter.Clicks
	held   adapter.Held
	// paced is set once part of the game is known to keep real time.
	paced bool
	// online is set once the game has spoken to a server.
	online bool
	// abandoned are the endpoints that took so long that the clock no longer waits for them.
	abandoned []string
	// watchers are called whenever the screen may have changed.
	watchers []func()
	// beforeInputs is the screen as it was before the inputs whose effect no
	// expectation has shown yet. It is nil if there are none.
	beforeInputs *screen.Reading
	// latest is the last picture, which was taken after latestAt readings of the screen.
	latest   kept.Picture
	latestAt int
}

// New returns a driver for the game, which it has not read yet.
func New(game adapter.Game, opts Options) *Driver {
	requests := &request.Log{}
	return &Driver{
		Options: opts, game: game, Caps: game.Capabilities(), Screen: &screen.Screen{}, Requests: requests,
		Doubts: blame.NewDoubts(opts.Log, requests, answerTimeouts*opts.Timeout),
	}
}

// Step takes one step of the adapter's, and then waits for the answers to the
// game's requests without letting game time pass.
// A click that comes quickly after another on the same spot is a double click.
func (d *Driver) Step(ctx context.Context, s adapter.Step) error {
	return d.Replay(ctx, d.clicks.Pair(d.Caps, s))
}

// Replay is [Driver.Step] for a step from a tape, which is played as it is.
func (d *Driver) Replay(ctx context.Context, s adapter.Step) error {
	if err := d.observe(ctx, s); err != nil {
		return err
	}
	awaited := func(req adapter.Request) bool { return !slices.Contains(d.abandoned, request.Endpoint(req)) }
	for start := time.Now(); slices.ContainsFunc(d.Screen.Page.Pending, awaited); {
		if time.Since(start) > answerTimeouts*d.Timeout {
			d.abandoned = append(d.abandoned, list.Map(d.Screen.Page.Pending, request.Endpoint)...)
			break
		}
		if err := sleep(ctx, PollTime/4); err != nil {
			return err
		}
		if err := d.observe(ctx, adapter.Step{}); err != nil {
			return err
		}
	}
	return nil
}

// observe takes one step of the adapter's, and takes in what the game shows after
// it. An input that did not arrive, or a form that was not sent, is the test's failure.
func (d *Driver) observe(ctx context.Context, s adapter.Step) error {
	s.Senses = d.Caps.Senses & d.Senses
	obs, err := d.game.Step(ctx, s)
	d.Requests.Add(obs)
	d.Doubts.Observe(obs)
	if err != nil {
		return err
	}
	d.Screen.Read(obs)
	d.online = d.online || len(d.Requests.All) > 0
	for _, in := range obs.Incidents {
		d.paced = d.paced || in.Kind == adapter.IncidentUncontrolled
		d.online = d.online || in.Kind == adapter.IncidentServerWrite
	}
	d.notify()
	if len(obs.Undelivered) > 0 {
		return blame.Test("the input did not reach the game: %s", obs.Undelivered[0].Reason)
	}
	d.held.Track(s.Inputs...)
	return d.rejection()
}

func (d *Driver) rejection() error {
	if len(d.Screen.Page.Rejected) == 0 {
		return nil
	}
	fields := list.Map(d.Screen.Page.Rejected, func(rejected adapter.Rejection) string {
		name := "a field that is not visible"
		if e, ok := d.Screen.Element(rejected.Ref); ok {
			name = "the " + find.Describe(e)
		}
		return fmt.Sprintf("%s (%s)", name, plain.Quote(rejected.Message))
	})
	return blame.Test("the form was not sent, because the browser's validation rejected %s. Give each a valid value before this step", plain.Some(fields, 8))
}

// Watch calls f whenever the screen may have changed, until stop is called.
// Watches end in the reverse of the order in which they began.
func (d *Driver) Watch(f func()) (stop func()) {
	d.watchers = append(d.watchers, f)
	return func() { d.watchers = d.watchers[:len(d.watchers)-1] }
}

func (d *Driver) notify() {
	for _, watch := range d.watchers {
		watch()
	}
}

// Input takes the steps of one gesture.
func (d *Driver) Input(ctx context.Context, steps ...adapter.Step) error {
	d.BeginInput()
	for _, s := range steps {
		if err := d.Step(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// BeginInput is called just before the game gets an input.
func (d *Driver) BeginInput() {
	d.Screen.BeginInput()
	d.notify()
	if d.beforeInputs == nil {
		d.beforeInputs = new(d.Screen.Reading)
		d.Doubts.BeginInputs()
	}
}

// Send gives the game an input that has no release, and lets it react.
func (d *Driver) Send(ctx context.Context, in adapter.Input) error {
	if in.Kind == adapter.InputReload && d.beforeInputs == nil {
		// Whatever the game shows after a reload, it has put there anew.
		defer func() { d.beforeInputs = &screen.Reading{} }()
	}
	return d.Input(ctx, adapter.Step{Inputs: []adapter.Input{in}, Ticks: d.Caps.Ticks(PollTime)})
}

// Viewport returns the size of the game's window now.
func (d *Driver) Viewport() adapter.Size { return d.held.Viewport(d.Caps) }

// Repeats reports whether the same steps give the same pictures again, as far as
// the run has shown. They do not if part of the game keeps real time.
func (d *Driver) Repeats() bool { return !d.paced && !d.Caps.RealTime }

// Confirm is told of an expectation that holds. If that was false before the latest
// inputs, they had their effect, so any guesses among them were right. Confirm
// reports whether it was true already.
func (d *Driver) Confirm(w screen.Want) (already bool) {
	if d.beforeInputs == nil {
		return false
	}
	already = w.Holds(d.Screen.At(*d.beforeInputs))
	if !already {
		d.Doubts.Guess, d.beforeInputs = "", nil
	}
	return already
}

// Look takes a picture of the game.
func (d *Driver) Look(ctx context.Context) (kept.Picture, error) {
	taken, err := d.Camera(ctx)
	if err != nil {
		return taken, err
	}
	if d.latest.PNG != nil && !bytes.Equal(d.latest.PNG, taken.PNG) {
		d.Screen.Changed = true
	}
	d.latest, d.latestAt = taken, d.Screen.Readings
	return taken, nil
}

// Picture is [Driver.Look], but it reuses the last picture if the game has not been
// stepped since.
func (d *Driver) Picture(ctx context.Context) (kept.Picture, error) {
	if d.latestAt == d.Screen.Readings {
		return d.latest, nil
	}
	return d.Look(ctx)
}

// Current returns the last picture as a PNG, or nil if the game has been stepped since.
func (d *Driver) Current() []byte {
	if d.latestAt != d.Screen.Readings {
		return nil
	}
	return d.latest.PNG
}
