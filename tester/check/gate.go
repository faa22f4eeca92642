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
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/drive"
	"github.com/playwitness/playwitness/tester/check/internal/secret"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// gate is one run of a checklist. It opens the game for each visit, has a runner
// take the steps, and builds the report.
type gate struct {
	game    adapter.GameAdapter
	opts    Options
	driving drive.Options
	folder  *kept.Folder
	secrets *secret.Set
	album   *album
	report  Report
	// visits counts those that have begun.
	visits int
	// ended says why the game cannot be opened again.
	ended string
	// serverGone is set once the server's exit has been reported.
	serverGone bool
	// unearned says why the run is no pass even if nothing fails.
	unearned string
	// mishaps are keyed by the place of their check in the report.
	mishaps map[int]mishap
	// ways are keyed by the name of their route, in lower case.
	ways map[string]func() (way, error)

	// The rest are about the present visit.

	// runner is nil if the game could not be opened.
	runner *runner
	// findingsBefore counts the findings of earlier visits.
	findingsBefore int
	// halted says why none of its further checks can run.
	halted string
	// pictures is set if each step gets a picture.
	pictures bool
}

// newGate takes the checks as they were written, and the values of their variables.
func newGate(game adapter.GameAdapter, checks []Check, opts Options, values map[string]string) *gate {
	secrets := secret.NewSet(values)
	note := func(text string) string {
		secrets.AddWritten(text, values)
		return text
	}
	for _, c := range checks {
		mapValues(c.Storage, note)
		for _, s := range c.Steps {
			s.expand(note)
		}
	}
	return &gate{
		game: game, opts: opts, driving: opts.driveOptions(allSteps(checks)), folder: kept.NewFolder(opts.Project, "checks"), secrets: secrets,
		album:   &album{project: opts.Project, accept: opts.Accept, settled: map[string]bool{}},
		mishaps: map[int]mishap{}, ways: map[string]func() (way, error){},
	}
}

func (g *gate) run(ctx context.Context, visits []visit) (err error) {
	traits := g.game.Traits()
	g.report.game = g.secrets.Mask(kept.GameName(traits.Location, g.opts.Project))
	if traits.Warning != "" {
		g.report.Warnings = []string{traits.Warning}
	}
	var checks []Check
	for _, v := range visits {
		if ctx.Err() != nil {
			g.ended = "the run was stopped"
		}
		err = errors.Join(err, g.visit(ctx, v))
		checks = append(checks, v.checks...)
	}
	g.filmFailures(ctx)
	g.sumUp(checks)
	return err
}

// check runs a check. Lacks names one before it that it may depend on, and that was left out.
func (g *gate) check(ctx context.Context, c Check, lacks string) CheckResult {
	c.Name = g.secrets.Mask(c.Name)
	r, result := g.runner, newResult(c)
	if g.halted != "" {
		result.Notes = []string{"Not run, because " + g.halted + "."}
		return result
	}
	start, findings := time.Now(), len(g.report.Findings)
	r.result = &result
	if lacks != "" {
		r.notef("It ran without %q, which comes before it and may prepare the game for it.", lacks)
		r.Doubts.Unlucky = fmt.Sprintf("%q was left out before it, so this says nothing about the game: run that too, or make this check fresh", lacks)
	}
	var errs []blame.Thrown
	for i := range c.Steps {
		ended, inStep := g.step(ctx, c.Steps, i)
		errs = append(errs, inStep)
		if ended {
			break
		}
	}
	// These wait for the check's end, since one of its later steps may report them.
	for _, inStep := range errs {
		g.addThrown(result.Name, inStep)
	}
	result.Result = Passed
	if len(g.report.Findings) > findings {
		result.Result = Failed
		g.checkServer(result.Name)
	} else if !slices.ContainsFunc(flatten(c.Steps), isExpectation) {
		r.notef("It expects nothing, so it showed only that its steps could be taken and the game did not crash.")
	}
	result.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
	return result
}

// step runs steps[i] of the current check, and reports its failures. It returns
// whether that ends the check, and the errors that the game threw meanwhile.
func (g *gate) step(ctx context.Context, steps []Step, i int) (ended bool, errs blame.Thrown) {
	r, place := g.runner, fmt.Sprintf("step %d", i+1)
	r.failures = nil
	err := r.do(ctx, steps[i], place)
	alive := true
	if err != nil {
		f := blame.From(err)
		r.failures, alive = append(r.failures, f), f.Err == nil
		g.stop(steps[i:], f)
	}
	done := StepResult{Text: g.secrets.Mask(steps[i].String())}
	if alive {
		done.Picture = g.picture(ctx)
	}
	r.result.Steps = append(r.result.Steps, done)
	for _, f := range r.failures {
		f.Picture = cmp.Or(f.Picture, done.Picture)
		g.add(r.result.Name, f)
	}
	errs = r.Doubts.Thrown(fmt.Sprintf("%s (%s)", place, done.Text), done.Picture)
	if len(r.failures) > 0 || errs.Any() || g.halted != "" {
		g.markMishap(kept.IsFault(err))
	}
	return err != nil || g.halted != "", errs
}

// stop decides what the failure of left[0] means for later checks. Those of a visit
// share one game, so each depends on every input before it.
func (g *gate) stop(left []Step, f *blame.Failure) {
	r, name := g.runner, g.runner.result.Name
	if len(left) > 1 {
		r.notef("The %s after the failed one did not run.", strings.TrimPrefix(plain.Count(len(left)-1, "step"), "1 "))
	}
	r.Doubts.FirstFailed = cmp.Or(r.Doubts.FirstFailed, name)
	undone := left
	if f.Completed {
		undone = left[1:]
	}
	switch {
	case f.Err != nil:
		g.halted = fmt.Sprintf("the game could not go on after %q", name)
	case slices.ContainsFunc(flatten(undone), isInput):
		g.halted = fmt.Sprintf("it depends on a step of %q that did not run", name)
	case !f.Games && slices.ContainsFunc(flatten(left[:1]), isInput):
		r.Doubts.Unlucky = fmt.Sprintf("%q ended without what it was waiting for, so this says nothing about the game", name)
	}
}

// picture returns the path of a picture of the game as it is now, or "". It reuses
// the latest one if the game has not been stepped since.
func (g *gate) picture(ctx context.Context) string {
	r := g.runner
	if !g.pictures {
		return ""
	}
	taken, err := r.Picture(ctx)
	if kept.IsFault(err) {
		g.add(r.result.Name, r.Doubts.Excuse(blame.From(err)))
		g.halted = "the game could not go on"
	} else if err != nil && ctx.Err() == nil {
		g.report.Warnings = append(g.report.Warnings, g.secrets.Mask(fmt.Sprintf("A step's picture could not be taken: %v.", err)))
	}
	return taken.Path
}

func (g *gate) add(check string, f *blame.Failure) {
	cause := CauseTest
	if f.Games {
		cause = CauseGame
	}
	g.report.Findings = append(g.report.Findings, Finding{Check: check, Cause: cause, Text: g.secrets.Mask(f.Error()), Picture: f.Picture, Expected: f.Expected})
}

// checkServer adds a finding and halts the run, if the game's server has exited.
func (g *gate) checkServer(check string) {
	if g.opts.ServerErr == nil || g.serverGone {
		return
	}
	if err := g.opts.ServerErr(); err != nil {
		g.serverGone, g.halted = true, "the game's server had exited"
		g.ended = g.halted
		g.add(check, blame.From(err))
	}
}

// addThrown adds a finding for those of the errors that no other finding names.
func (g *gate) addThrown(check string, t blame.Thrown) {
	if g.runner == nil {
		return
	}
	if f := g.runner.Doubts.Unreported(t); f != nil {
		g.add(check, f)
	}
}
