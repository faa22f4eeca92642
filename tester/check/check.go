// Package check is a release gate: it runs a checklist on a game, and says
// whether the build passes and whose fault a failure is.
//
// A [Check] is a list of steps such as [Fill], [Click], [Expect] and [Look]. A
// step either gives the game an input or states an expectation. Only a Look, and
// a [Locator] that describes its element, call a model. Steps wait in game time,
// which passes quickly because it is stepped, and which stands still while the
// game waits for a server.
//
// A visit is one opening of the game. The first check starts one, and so does
// each check that is fresh. Nothing that happens in one visit bears on another.
//
// A failure is the game's ([CauseGame]) if the game throws an error, or if an
// expectation fails although every input before it arrived. Any other failure is
// the test's ([CauseTest]), and says nothing about the game. That includes a run
// that could not have failed, such as one that expects nothing.
package check

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/check/internal/secret"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/route"
)

// Options configures a run. The zero value works.
type Options struct {
	// Project is the folder that gets .test-report.json. The tape, the pictures
	// and copies of the report go to a new folder under its .hearth/checks. If it
	// is empty, nothing is written.
	Project string
	// Vars are the values of ${name} in the checks.
	Vars map[string]string
	// Ignore lists errors that don't count, each by a part of its text or source.
	// Any other error that the game throws fails the run.
	Ignore []string
	// Timeout is how long a step waits, in game time. A server gets three
	// times as long, in real time, to answer. Zero means ten seconds.
	Timeout time.Duration
	// Seed decides the game's random numbers.
	Seed int64
	// Only, if not empty, names the checks to run. The rest are left out.
	Only []string
	// Accept has each [Picture] step write the screen to the project's
	// playwitness/pictures, unless the picture that is there already passes.
	Accept bool
	// Routes says how to play the routes that checks name. By default they are
	// those of Project.
	Routes route.Options
	// Clips gives each failed check a GIF in the project. That takes a replay, which
	// Routes.AllowRemote and Routes.ReplayWrites govern.
	Clips bool

	// Judge scores looks and picks described elements, and StrongJudge scores
	// the looks that ask for it. Either stands in for the other. They are
	// started only when a step needs them.
	Judge, StrongJudge backend.ModelBackend
	// MaxCalls and MaxTokens stop further calls to them. Zero means no limit.
	MaxCalls, MaxTokens int

	// ServerErr, if set, returns an error once the game's server has exited, as
	// launch.Server.Err does. It is the game's failure if it is an [*adapter.Fault].
	ServerErr func() error
	// OnCheck is told each check's result as soon as there is one.
	OnCheck func(CheckResult)
}

// ErrChecklist is the error of a checklist that cannot be run as written.
var ErrChecklist = errors.New("the checklist is wrong")

// Run opens the game and runs the checks in order. Each goes on from where the
// last one ended, unless it is fresh.
//
// Run always returns a report. A failed check is no error: the error is set if the
// checklist is wrong, the context ended, or something could not be opened, saved
// or closed, and the report is then never a pass.
func Run(ctx context.Context, game adapter.GameAdapter, checks []Check, opts Options) (*Report, error) {
	// Whatever happens from here on, an earlier pass is gone.
	report := NotRun(checks, CauseTest, "")
	if err := report.Save(opts.Project); err != nil {
		return report, err
	}
	values := withUnique(opts.Vars)
	visits, leftOut, err := plan(checks, opts.Only, values)
	if err == nil && (validDuration(opts.Timeout) != nil || opts.MaxCalls < 0 || opts.MaxTokens < 0) {
		err = errors.New("the timeout has to be between 0 and 1h, and a limit on calls or tokens cannot be negative")
	}
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrChecklist, err)
		report = NotRun(checks, CauseTest, err.Error())
		return report, errors.Join(err, report.Save(opts.Project))
	}
	g := newGate(game, checks, opts, values)
	g.report.LeftOut = list.Map(leftOut, g.secrets.Mask)
	err = guard.Do(func() error { return g.run(ctx, visits) })
	err = errors.Join(err, ctx.Err())
	if err != nil && len(g.report.Findings) == 0 {
		g.add("", blame.Test("%v", err))
	}
	return &g.report, errors.Join(err, g.save())
}

// Setup turns steps into a setup, which takes a game to where play or a sweep
// should start. Each use gets its own ${unique}. It reads only the options about
// steps and judges.
func Setup(steps []Step, opts Options) adapter.Setup {
	return func(ctx context.Context, game adapter.Game) error {
		steps, err := prepareSetup(steps, withUnique(opts.Vars))
		if err != nil {
			return fmt.Errorf("%w: setup: %w", ErrChecklist, err)
		}
		driving := opts.driveOptions(steps)
		driving.Log = &kept.Log{}
		driving.Camera = func(ctx context.Context) (kept.Picture, error) {
			png, err := game.Picture(ctx)
			return kept.Picture{PNG: png}, err
		}
		r := newRunner(kept.Watch(game, kept.Options{Ignore: opts.Ignore, Log: driving.Log}), secret.NewSet(opts.Vars), driving)
		r.inSetup = true
		if err := r.Step(ctx, adapter.Step{}); err != nil {
			return err
		}
		for i, s := range steps {
			if err := r.do(ctx, s, fmt.Sprintf("setup step %d", i+1)); err != nil {
				return err
			}
			if len(r.failures) > 0 {
				return r.failures[0]
			}
		}
		return nil
	}
}
