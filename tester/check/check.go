// Package check is a release gate: it runs a checklist on a game, and says
// whether the build passes and whose fault a failure is.
//
// A [Check] is a list of steps such as [Fill], [Click], [Expect] and [Look].
// Only a Look, and a [Locator] that describes its element, call a model. Steps
// wait for what they need in game time, which is stepped and so passes quickly,
// but never while a request is in flight.
//
// A failure is the game's ([CauseGame]) when an expectation fails after steps
// that all arrived, or a step cannot be done after the game has broken. Every
// other failure is the test's ([CauseTest]) and says nothing about the game.
// Neither is a pass.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/internal/vars"
	"github.com/playwitness/playwitness/tester/internal/guard"
)

// Options configures a run. The zero value works.
type Options struct {
	// Project is the folder that gets .test-report.json, and the pictures and
	// a copy of the report under .hearth/checks. If it is empty, nothing is written.
	Project string
	// Vars are the values of ${name} in the checks.
	Vars map[string]string
	// Ignore holds parts of the texts or sources of errors that don't count.
	Ignore []string
	// Timeout is how long a step waits, in game time. A server gets three
	// times as long, in real time, to answer. Zero means ten seconds.
	Timeout time.Duration
	// Seed decides the game's random numbers.
	Seed int64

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

// Run opens the game and runs the checks in order, on one page. It always
// returns a report. A failed check is no error: the error is set if the
// checklist is wrong, the context ended, or something could not be opened,
// saved or closed, and the report is then never a pass.
func Run(ctx context.Context, game adapter.GameAdapter, checks []Check, opts Options) (*Report, error) {
	// Whatever happens from here on, an earlier pass is gone.
	report := NotRun(checks, CauseTest, "")
	if err := report.Save(opts.Project); err != nil {
		return report, err
	}
	g := &gate{opts: opts, folder: folder{project: opts.Project}}
	prepared, err := prepareChecks(checks, withUnique(opts.Vars))
	if err == nil && (validDuration(opts.Timeout) != nil || opts.MaxCalls < 0 || opts.MaxTokens < 0) {
		err = fmt.Errorf("%w: the timeout has to be between 0 and 1h, and a limit on calls or tokens cannot be negative", ErrChecklist)
	}
	if err != nil {
		report = NotRun(checks, CauseTest, err.Error())
		return report, errors.Join(err, report.Save(opts.Project))
	}
	g.folder.open()
	err = guard.Do(func() error { return g.run(ctx, guard.Adapter(game), prepared) })
	if err = errors.Join(err, ctx.Err(), g.folder.err); err != nil && len(g.report.Findings) == 0 {
		g.report.Findings = append(g.report.Findings, Finding{Cause: CauseTest, Text: err.Error()})
	}
	g.report.conclude()
	if saved := g.folder.save(&g.report); saved != nil {
		g.report.Findings = append(g.report.Findings, Finding{Cause: CauseTest, Text: saved.Error()})
		g.report.conclude()
		err = errors.Join(err, saved)
	}
	return &g.report, err
}

func prepareChecks(checks []Check, values map[string]string) ([]Check, error) {
	if len(checks) == 0 {
		return nil, fmt.Errorf("%w: it has no checks, and checking nothing is not a pass", ErrChecklist)
	}
	prepared := make([]Check, len(checks))
	for i, c := range checks {
		name, nameErr := vars.Expand(cmp.Or(c.Name, fmt.Sprintf("check %d", i+1)), values)
		steps, err := prepare(c.Steps, values)
		if err := cmp.Or(nameErr, err, need(len(c.Steps) > 0, "it has no steps")); err != nil {
			return nil, fmt.Errorf("%w: check %d (%s): %w", ErrChecklist, i+1, c.Name, err)
		}
		prepared[i] = Check{Name: name, Steps: steps}
	}
	return prepared, nil
}

// Setup returns steps as what takes a game to where play or a sweep should
// start. Each use has its own ${unique}. Of the options, those about the
// steps and the judges count.
func Setup(steps []Step, opts Options) adapter.Setup {
	return func(ctx context.Context, game adapter.Game) error {
		steps, err := prepare(steps, withUnique(opts.Vars))
		if err != nil {
			return fmt.Errorf("%w: setup: %w", ErrChecklist, err)
		}
		r := newRunner(game, opts)
		if err := r.step(ctx, adapter.Step{}); err != nil {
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

// do runs a step. A failure after which the next step can still run is kept
// in r.failures, and any other is returned.
func (r *runner) do(ctx context.Context, s Step, place string) error {
	err := s.run(ctx, r)
	if err == nil {
		return nil
	}
	f := asFailure(err)
	if f.step == "" {
		f.step = fmt.Sprintf("%s (%s)", place, s)
	} else {
		f.step, f.completed = place+", "+f.step, false
	}
	if f.text = r.masked(f.text); !f.harmless {
		return f
	}
	r.failures = append(r.failures, f)
	return nil
}

// gate is one run of a checklist.
type gate struct {
	opts   Options
	folder folder
	report Report
	// halted says why no further check can run.
	halted string
	// serverGone is set once the server's exit has been reported.
	serverGone bool
}

func (g *gate) run(ctx context.Context, a adapter.GameAdapter, checks []Check) (err error) {
	// The date is the real one, since a server's tokens expire by it.
	game, err := a.Open(ctx, adapter.OpenOptions{Seed: g.opts.Seed, Date: time.Now()})
	if err != nil {
		cause := asFailure(err).cause
		g.report = *NotRun(checks, cause, err.Error())
		if g.checkServer("") || cause == CauseGame {
			return nil
		}
		return err
	}
	defer func() { err = game.Close() }()
	r := newRunner(game, g.opts)
	r.keep = g.folder.keep
	if err := r.step(ctx, adapter.Step{}); err != nil {
		g.record(ctx, r, "", asFailure(err))
		g.halted = "the game did not start"
	}
	for _, c := range checks {
		result := g.check(ctx, r, c)
		g.report.Checks = append(g.report.Checks, result)
		if g.opts.OnCheck != nil {
			g.opts.OnCheck(result)
		}
	}
	g.checkServer("")
	g.report.MissingHooks, g.report.Usage = r.hooks.missing, r.judges.used
	g.report.Errors = each(r.errorsOf(ownError), r.masked)
	return nil
}

func (g *gate) check(ctx context.Context, r *runner, c Check) CheckResult {
	result := newResult(c)
	if g.halted != "" {
		result.Notes = []string{"Not run, because " + g.halted + "."}
		return result
	}
	start := time.Now()
	r.result, r.failures, result.Result = &result, nil, Passed
	for i, s := range c.Steps {
		before := len(r.failures)
		err := r.do(ctx, s, fmt.Sprintf("step %d", i+1))
		if err != nil {
			r.failures = append(r.failures, asFailure(err))
		}
		for _, f := range r.failures[before:] {
			result.Result = Failed
			g.record(ctx, r, c.Name, f)
		}
		if err != nil {
			g.stop(r, c, c.Steps[i:], asFailure(err))
			break
		}
	}
	if result.Result == Failed && g.checkServer(c.Name) {
		g.halted = "the game's server had exited"
	}
	result.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
	return result
}

// stop decides what the failure of the first of left means for later checks.
// They all share one page, so they depend on every input before them.
func (g *gate) stop(r *runner, c Check, left []Step, f *failure) {
	if len(left) > 1 {
		r.notef("The %s after the failed one did not run.", strings.TrimPrefix(plain.Count(len(left)-1, "step"), "1 "))
	}
	r.earlier = cmp.Or(r.earlier, c.Name)
	skipped := left[1:]
	if !f.completed {
		skipped = left
	}
	switch {
	case f.err != nil:
		g.halted = fmt.Sprintf("the game could not go on after %q", c.Name)
	case slices.ContainsFunc(skipped, acts):
		g.halted = fmt.Sprintf("it depends on a step of %q that did not run", c.Name)
	case f.cause == CauseTest && acts(left[0]):
		r.unlucky = fmt.Sprintf("%q ended without what it was waiting for, so this says nothing about the game", c.Name)
	}
}

// acts reports whether a step gives the game any input.
func acts(s Step) bool {
	switch s := s.(type) {
	case Expect, ExpectCleanConsole, ExpectRequests, Look, Wait:
		return false
	case Repeat:
		return slices.ContainsFunc(s.Steps, acts)
	}
	return true
}

// record adds a finding, with a picture if the game can still give one.
func (g *gate) record(ctx context.Context, r *runner, check string, f *failure) {
	if f.picture == "" && f.err == nil && r.caps.Pictures && g.opts.Project != "" {
		if png, err := r.game.Picture(ctx); err == nil {
			f.picture = g.folder.keep(png)
		} else {
			r.notef("No picture of the failure could be taken: %v.", err)
		}
	}
	g.report.Findings = append(g.report.Findings, Finding{Check: check, Cause: f.cause, Text: f.Error(), Picture: f.picture})
}

// checkServer reports whether the game's server has exited, and records it once.
func (g *gate) checkServer(check string) bool {
	if g.opts.ServerErr == nil || g.serverGone {
		return g.serverGone
	}
	if err := g.opts.ServerErr(); err != nil {
		g.serverGone = true
		g.report.Findings = append(g.report.Findings, Finding{Check: check, Cause: asFailure(err).cause, Text: err.Error()})
	}
	return g.serverGone
}
