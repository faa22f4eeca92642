package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/ignore"
)

const (
	defaultTimeout = 10 * time.Second
	// glance is the game time between two looks at the page.
	glance = 100 * time.Millisecond
	// stride is the most game time in one step.
	stride = 500 * time.Millisecond
	// answerTimeouts is how many of Options.Timeout a server may take to answer.
	answerTimeouts = 3
	// maxKept bounds the requests and the incidents that a run remembers.
	maxKept = 10_000
)

// screen is what the game shows.
type screen struct {
	page adapter.Page
	text []string
	// truncated are the senses that could not take all of it in.
	truncated adapter.Sense
}

// runner takes steps on a game and remembers what the game did.
type runner struct {
	game   adapter.Game
	caps   adapter.Capabilities
	opts   Options
	judges *judges
	// keep saves a picture and returns its path, or nothing.
	keep func(png []byte) string

	// The game as it is now.
	screen

	// What has happened since boot.
	incidents []adapter.Incident
	requests  []adapter.Request
	// overflowed is set if there were more requests than are kept.
	overflowed bool
	// abandoned are the endpoints that the clock no longer waits for.
	abandoned []string
	// paced is set once part of the game is known to keep real time.
	paced bool
	// online is set once the game has spoken to a server.
	online bool
	// legible is set once the game has shown text that can be read.
	legible bool
	hooks   hookList
	// typed are the values that fields were given, and passwords the secret ones.
	typed, passwords []string
	// resolved are the elements found by part of a name, or by a model.
	resolved map[Locator]adapter.Element

	// sinceInput is where the incidents that followed the last input begin.
	sinceInput int
	hadInput   bool
	// unproven is set from an input until an expectation shows an effect.
	// That stretch began with the screen beforeInputs and the incident sinceProof.
	unproven     bool
	beforeInputs screen
	sinceProof   int
	// guess and unlucky say why the game may not be where the checklist
	// takes it to be, through no fault of its own.
	guess, unlucky string
	// earlier names the first check that ended without what it expected.
	earlier string

	// result collects notes, looks and failures that don't end the check.
	result   *CheckResult
	failures []*failure
}

func newRunner(game adapter.Game, opts Options) *runner {
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	return &runner{
		game:     game,
		caps:     game.Capabilities(),
		opts:     opts,
		judges:   &judges{opts: opts},
		keep:     func([]byte) string { return "" },
		resolved: map[Locator]adapter.Element{},
		result:   &CheckResult{},
	}
}

// step takes a step, and does not return while a request is in flight. An
// input that did not arrive, or a form that was not sent, is the test's failure.
func (r *runner) step(ctx context.Context, s adapter.Step) error {
	if err := r.observe(ctx, s); err != nil {
		return err
	}
	awaited := func(req adapter.Request) bool { return !slices.Contains(r.abandoned, endpoint(req)) }
	for start := time.Now(); slices.ContainsFunc(r.page.Pending, awaited); {
		if time.Since(start) > answerTimeouts*r.opts.Timeout {
			r.abandoned = append(r.abandoned, each(r.page.Pending, endpoint)...)
			break
		}
		if err := sleep(ctx, glance/4); err != nil {
			return err
		}
		if err := r.observe(ctx, adapter.Step{}); err != nil {
			return err
		}
	}
	return nil
}

// endpoint drops the query, which differs from one long poll to the next.
func endpoint(req adapter.Request) string { return req.Method + " " + withoutQuery(req.URL) }

func withoutQuery(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return address
}

func (r *runner) observe(ctx context.Context, s adapter.Step) error {
	s.Senses = r.caps.Senses & (adapter.SensePage | adapter.SenseText)
	obs, err := r.game.Step(ctx, s)
	r.noteIncidents(obs.Incidents)
	if err != nil {
		return err
	}
	r.text, r.truncated = obs.Text, obs.Truncated
	if obs.Page != nil {
		r.page = *obs.Page
		r.hooks.note(r.page)
		r.online = r.online || len(r.page.Requests) > 0
		room := maxKept - len(r.requests)
		r.overflowed = r.overflowed || len(r.page.Requests) > room
		r.requests = append(r.requests, r.page.Requests[:min(room, len(r.page.Requests))]...)
	}
	r.legible = r.legible || r.readsText()
	if len(obs.Undelivered) > 0 {
		return testFailure("the input did not reach the game: %s", obs.Undelivered[0].Reason)
	}
	return r.rejection()
}

func (r *runner) noteIncidents(incidents []adapter.Incident) {
	for _, in := range incidents {
		r.paced = r.paced || in.Kind == adapter.IncidentUncontrolled
		r.online = r.online || in.Kind == adapter.IncidentServerWrite
		if in.Kind == adapter.IncidentDialog && in.Answer != "" && in.Answer != "ok" {
			r.guess = fmt.Sprintf("The dialog %s was answered with %s, and not by the checklist, so this says nothing about the game", quote(in.Text), quote(in.Answer))
		}
		// An error thrown in every frame would otherwise crowd out the rest.
		repeated := slices.Contains(r.incidents[r.sinceInput:], in)
		if !ignore.Matches(r.opts.Ignore, in) && !repeated && len(r.incidents) < maxKept {
			r.incidents = append(r.incidents, in)
		}
	}
}

func (r *runner) rejection() error {
	if len(r.page.Rejected) == 0 {
		return nil
	}
	fields := each(r.page.Rejected, func(rejected adapter.Rejection) string {
		name := "a field that is not visible"
		if e, ok := r.element(rejected.Ref); ok {
			name = "the " + describe(e)
		}
		return fmt.Sprintf("%s (%s)", name, quote(rejected.Message))
	})
	return testFailure("the form was not sent, because the browser's validation rejected %s. Give each a valid value before this step", some(fields, 8))
}

func (r *runner) beginInput() {
	r.sinceInput, r.hadInput = len(r.incidents), true
	if !r.unproven {
		r.unproven, r.beforeInputs, r.sinceProof = true, r.screen, len(r.incidents)
	}
}

// input takes the steps of one gesture.
func (r *runner) input(ctx context.Context, steps ...adapter.Step) error {
	r.beginInput()
	for _, s := range steps {
		if err := r.step(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// advance lets game time pass, in strides, so that a request that outlasts the
// adapter's patience is still waited for. The clock stays behind whatever
// keeps real time.
func (r *runner) advance(ctx context.Context, d time.Duration) error {
	for left := r.caps.Ticks(d); left > 0; {
		ticks, start := min(left, r.caps.Ticks(stride)), time.Now()
		if r.paced {
			ticks = min(left, r.caps.Ticks(glance))
		}
		if err := r.step(ctx, adapter.Step{Ticks: ticks}); err != nil {
			return err
		}
		if left -= ticks; r.paced {
			if err := sleep(ctx, time.Duration(ticks)*r.caps.Tick-time.Since(start)); err != nil {
				return err
			}
		}
	}
	return nil
}

// await advances the game until done, for limit of game time at most. A
// turn-based game does not change by waiting.
func (r *runner) await(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	for played := time.Duration(0); !done(); played += glance {
		if played >= limit || r.caps.Tick == 0 {
			return false, nil
		}
		if err := r.advance(ctx, glance); err != nil {
			return false, err
		}
	}
	return true, nil
}

// linger goes on at a real pace until the deadline, if the game has spoken to
// a server, whose own clock our steps do not advance.
func (r *runner) linger(ctx context.Context, deadline time.Time, done func() bool) (ok bool, err error) {
	for ok = done(); !ok && err == nil && r.online && time.Now().Before(deadline); {
		if err = sleep(ctx, glance); err == nil {
			ok, err = r.await(ctx, glance, done)
		}
	}
	return ok, err
}

// awaitFully gives up only when limit has passed on the game's clock and its server's.
func (r *runner) awaitFully(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	deadline := time.Now().Add(limit)
	if ok, err := r.await(ctx, limit, done); ok || err != nil {
		return ok, err
	}
	return r.linger(ctx, deadline, done)
}

func (r *runner) element(ref string) (adapter.Element, bool) {
	i := slices.IndexFunc(r.page.Elements, func(e adapter.Element) bool { return e.Ref == ref })
	if i < 0 {
		return adapter.Element{}, false
	}
	return r.page.Elements[i], true
}

// again finds an element on the page as it is now. A Ref alone is not enough,
// since another element may have taken its place.
func (r *runner) again(was adapter.Element) (adapter.Element, bool) {
	e, ok := r.element(was.Ref)
	return e, ok && e.Tag == was.Tag && e.Name == was.Name && e.TestID == was.TestID && e.Field == was.Field
}

func (r *runner) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.result.Notes, note) {
		r.result.Notes = append(r.result.Notes, note)
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
