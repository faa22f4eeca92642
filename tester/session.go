// Package tester runs a playtest: a model plays a game from pictures, and says
// what it saw and whether the last change helped.
//
// A [Session] is composed from three ports: a game (package adapter), a player
// (package backend) and a place to keep sessions (package store). It owns the
// budgets, the picture numbers, the order of the questions and the calls into
// package honesty, so no driver can skip one.
//
// After play it measures what it can without the model, by replaying tapes:
// whether the session repeats, what the previous session's inputs look like on
// today's build, and which inputs did anything.
package tester

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/until"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/route"
)

const (
	defaultTurns = 24
	maxTurns     = 1000
	// maxDescription bounds each text in Options, in characters.
	maxDescription = 10_000
)

// ErrOptions is wrapped by the error of a session that was refused for its
// [Options], before it began.
var ErrOptions = errors.New("cannot play")

// Options configures a [Session]. The zero value works.
type Options struct {
	// Turns is the budget of turns, up to 1000. Zero means 24.
	Turns int
	// MaxCalls and MaxTokens end play early enough that the four questions
	// still fit. Zero means no limit. Tokens are forecast from the calls so
	// far, so that limit can be missed, which the report then says.
	MaxCalls, MaxTokens int

	// Change is the owner's description of what changed.
	Change string
	// Changes supplies what the project recorded. Nil means nothing.
	Changes store.ChangeSource
	// Focus says what to look at.
	Focus string
	// Goal says what to get to, in words for the model.
	Goal string
	// Until is how arrival is measured: text on the screen, "scene:NAME" or
	// "stat:NAME>=N". Without it, the report does not say whether the goal was
	// reached, since the model's word is never taken for that.
	Until string

	// Seed decides the game's random numbers.
	Seed int64
	// Setup takes the game to where play should start.
	Setup adapter.Setup
	// From starts play where an earlier session got to. That session's seed
	// and setup then apply, and what it wrote to a server is written again.
	From Moment
	// FromRoute starts play at a route's arrival or at one of its milestones, as
	// in "level-2" or "level-2:3". It takes the place of From.
	FromRoute string
	// Routes says where the project's routes are, and how to play them. With a
	// Project in it, they are also played for the before-and-after.
	Routes route.Options

	// Grid is set for a model that gives points on a 0-1000 grid, not in pixels.
	Grid bool
	// Ignore leaves out of the measured facts any error or failed load that
	// contains one of these strings.
	Ignore []string

	// MeasureFor is the time that the replays after play may take together.
	// Zero means 30 seconds plus three times what the game took during play.
	// If it is negative, nothing is replayed.
	MeasureFor time.Duration
	// ReplayWrites allows the replays after play for a run that wrote to a server.
	ReplayWrites bool

	// OnEvent gets each event, in order, on the goroutine that called Run.
	// The session waits for it.
	OnEvent func(Event)
}

// Moment is a picture of a session.
type Moment struct {
	Session int
	// Picture is its number. Zero means the last.
	Picture int
}

func (o Options) validate() error {
	switch {
	case o.Turns < 0 || o.Turns > maxTurns:
		return fmt.Errorf("%w %d turns: give 1 to %d", ErrOptions, o.Turns, maxTurns)
	case o.MaxCalls < 0 || o.MaxCalls > 0 && o.MaxCalls <= questions:
		return fmt.Errorf("%w within %s: one turn and the four questions take %d", ErrOptions, plain.Count(o.MaxCalls, "call"), questions+1)
	case o.FromRoute != "" && o.From != (Moment{}):
		return fmt.Errorf("%w from both a session and a route: give one", ErrOptions)
	case o.MaxTokens < 0:
		return fmt.Errorf("%w within %d tokens: give a positive limit, or none", ErrOptions, o.MaxTokens)
	case slices.ContainsFunc([]string{o.Change, o.Focus, o.Goal, o.Until}, func(s string) bool { return len([]rune(s)) > maxDescription }):
		return fmt.Errorf("%w: describe the change, the focus and the goal in at most %d characters each", ErrOptions, maxDescription)
	}
	if _, err := until.Parse(o.Until); o.Until != "" && err != nil {
		return fmt.Errorf("%w until %q: %w", ErrOptions, o.Until, err)
	}
	return nil
}

// Session is one playtest. It runs once.
type Session struct {
	game     adapter.GameAdapter
	backend  backend.ModelBackend
	sessions store.SessionStore
	opts     Options

	started atomic.Bool
	stopped context.Context
	stop    context.CancelFunc
}

// New returns a session that has not started.
func New(game adapter.GameAdapter, model backend.ModelBackend, sessions store.SessionStore, opts Options) *Session {
	if opts.Turns == 0 {
		opts.Turns = defaultTurns
	}
	s := &Session{game: guard.Adapter(game), backend: model, sessions: sessions, opts: opts}
	s.stopped, s.stop = context.WithCancel(context.Background())
	return s
}

// Stop ends play and skips the replays. The four questions are still asked; to
// end at once, cancel Run's context. Stop may be called from any goroutine,
// at any time.
func (s *Session) Stop() { s.stop() }

func (s *Session) wasStopped() bool { return s.stopped.Err() != nil }

// Run plays the session, writes its note and returns its report.
//
// Once the session has begun, every ending writes a note and returns a report,
// also beside an error. If the game itself failed, the error is an
// [*adapter.Fault]. A session does not begin if its options are wrong
// ([ErrOptions]) or the project is busy ([store.ErrBusy]).
func (s *Session) Run(ctx context.Context) (*report.Report, error) {
	if s.started.Swap(true) {
		return nil, errors.New("a session runs once: make another with New")
	}
	if err := s.opts.validate(); err != nil {
		return nil, err
	}
	resume, err := s.resumption(ctx)
	if err != nil {
		return nil, err
	}
	recorder, err := s.sessions.Begin(ctx)
	if err != nil {
		return nil, err
	}
	r := newRun(ctx, s, recorder, resume)
	return r.finish(ctx, guard.Do(func() error { return r.phases(ctx) }))
}

// untilStopped returns a context that also ends on Stop.
func (s *Session) untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if s.wasStopped() {
		cancel()
	}
	forget := context.AfterFunc(s.stopped, cancel)
	return ctx, func() { forget(); cancel() }
}
