package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/judge"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/model"
)

const (
	defaultTimeout = 10 * time.Second
	// pollTime is the game time between two readings of the page during a wait.
	pollTime = 100 * time.Millisecond
	// longestStep is the most game time that passes in one call to the adapter.
	longestStep = 500 * time.Millisecond
	// answerTimeouts is how many times Options.Timeout a server may take to answer.
	answerTimeouts = 3
)

// runner takes steps on a game, for a checklist or for a setup.
type runner struct {
	game    adapter.Game
	caps    adapter.Capabilities
	opts    Options
	judges  *judge.Judges
	secrets *secrets
	// look takes a picture. In a checklist's run it also saves it.
	look func(context.Context) (kept.Picture, error)
	// strict is set for a checklist, where an expectation that cannot fail is a
	// mistake. A setup only has to get somewhere.
	strict bool

	screen
	history
	doubts

	// abandoned are the endpoints that took so long that the clock no longer waits for them.
	abandoned []string
	// typed holds the values that the steps have put into fields.
	typed []string
	// resolved holds the elements that were found by part of a name, or by a model.
	resolved map[Locator]adapter.Element
	// watchers are called after each reading of the screen.
	watchers []func()

	// result collects the notes and the looks of the current check.
	result *CheckResult
	// failures are those of the current check that did not end it.
	failures []*failure
}

func newRunner(game adapter.Game, log *kept.Log, opts Options) *runner {
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	return &runner{
		game: game,
		caps: game.Capabilities(),
		opts: opts,
		judges: &judge.Judges{
			Cheap: opts.Judge, Strong: opts.StrongJudge,
			Caller: model.Caller{MaxCalls: opts.MaxCalls, MaxTokens: opts.MaxTokens},
		},
		secrets: newSecrets(nil, opts.Vars),
		look: func(ctx context.Context) (kept.Picture, error) {
			png, err := game.Picture(ctx)
			return kept.Picture{PNG: png}, err
		},
		history:  history{log: log},
		doubts:   doubts{reported: map[adapter.Incident]bool{}},
		resolved: map[Locator]adapter.Element{},
		result:   &CheckResult{},
	}
}

// do runs a step, which is called place in a failure's text. A failure that lets
// the next step run is added to r.failures, and any other is returned.
func (r *runner) do(ctx context.Context, s Step, place string) error {
	err := s.run(ctx, r)
	if err == nil {
		return nil
	}
	f := r.excuse(asFailure(err))
	if f.step == "" {
		f.step = fmt.Sprintf("%s (%s)", place, s)
	} else {
		f.step, f.completed = place+", "+f.step, false
	}
	f.text = r.secrets.mask(f.text)
	if !f.harmless {
		return f
	}
	r.failures = append(r.failures, f)
	return nil
}

// step takes one step of the adapter's, and then waits for the answers to the
// game's requests without letting game time pass.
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
		if err := sleep(ctx, pollTime/4); err != nil {
			return err
		}
		if err := r.observe(ctx, adapter.Step{}); err != nil {
			return err
		}
	}
	return nil
}

// endpoint names a request without its query, which differs from one long poll to the next.
func endpoint(req adapter.Request) string { return req.Method + " " + withoutQuery(req.URL) }

func withoutQuery(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return address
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

// advance lets game time pass. It takes short steps, so that the clock never runs
// far ahead of a slow request. If part of the game keeps real time, it goes no
// faster than real time.
func (r *runner) advance(ctx context.Context, d time.Duration) error {
	for left := r.caps.Ticks(d); left > 0; {
		ticks, start := min(left, r.caps.Ticks(longestStep)), time.Now()
		if r.paced {
			ticks = min(left, r.caps.Ticks(pollTime))
		}
		if err := r.step(ctx, adapter.Step{Ticks: ticks}); err != nil {
			return err
		}
		left -= ticks
		if r.paced {
			if err := sleep(ctx, time.Duration(ticks)*r.caps.Tick-time.Since(start)); err != nil {
				return err
			}
		}
	}
	return nil
}

// await advances the game until done, for at most limit of game time. It does not
// wait in a turn-based game, where waiting changes nothing.
func (r *runner) await(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	for played := time.Duration(0); !done(); played += pollTime {
		if played >= limit || r.caps.Tick == 0 {
			return false, nil
		}
		if err := r.advance(ctx, pollTime); err != nil {
			return false, err
		}
	}
	return true, nil
}

// awaitServer goes on waiting in real time until the deadline, if the game has
// spoken to a server. Our steps do not advance that server's clock.
func (r *runner) awaitServer(ctx context.Context, deadline time.Time, done func() bool) (ok bool, err error) {
	for ok = done(); !ok && err == nil && r.online && time.Now().Before(deadline); {
		err = sleep(ctx, pollTime)
		if err == nil {
			ok, err = r.await(ctx, pollTime, done)
		}
	}
	return ok, err
}

// awaitFully gives up only when limit has passed on the game's clock and its server's.
func (r *runner) awaitFully(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	deadline := time.Now().Add(limit)
	ok, err := r.await(ctx, limit, done)
	if ok || err != nil {
		return ok, err
	}
	return r.awaitServer(ctx, deadline, done)
}

func (r *runner) element(ref string) (adapter.Element, bool) {
	i := slices.IndexFunc(r.page.Elements, func(e adapter.Element) bool { return e.Ref == ref })
	if i < 0 {
		return adapter.Element{}, false
	}
	return r.page.Elements[i], true
}

// again finds an element from an earlier reading on the page as it is now. A Ref alone is not enough,
// since another element may have taken its place.
func (r *runner) again(was adapter.Element) (adapter.Element, bool) {
	e, ok := r.element(was.Ref)
	return e, ok && e.Tag == was.Tag && e.Name == was.Name && e.TestID == was.TestID && e.Field == was.Field
}

func (r *runner) notef(format string, args ...any) {
	note := r.secrets.mask(fmt.Sprintf(format, args...))
	if !slices.Contains(r.result.Notes, note) {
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
