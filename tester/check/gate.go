package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/check/internal/secret"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// gate is one run of a checklist. It has a runner take the steps, and builds the report.
type gate struct {
	opts    Options
	folder  *kept.Folder
	secrets *secret.Set
	runner  *runner
	report  Report
	// halted says why no further check can run.
	halted string
	// serverGone is set once the server's exit has been reported.
	serverGone bool
	// pictures is set if each step gets a picture.
	pictures bool
}

// newGate takes the checks as they were written, and the values of their variables.
func newGate(checks []Check, opts Options, values map[string]string) *gate {
	secrets := secret.NewSet(values)
	for _, s := range allSteps(checks) {
		s.expand(func(text string) string {
			secrets.AddWritten(text, values)
			return text
		})
	}
	return &gate{opts: opts, folder: kept.NewFolder(opts.Project, "checks"), secrets: secrets}
}

func (g *gate) run(ctx context.Context, game adapter.GameAdapter, checks []Check) (err error) {
	if warning := game.Traits().Warning; warning != "" {
		g.report.Warnings = []string{warning}
	}
	log := &kept.Log{}
	// The date is the real one, since a server's tokens expire by it.
	run, err := kept.Open(ctx, game, adapter.OpenOptions{Seed: g.opts.Seed, Date: time.Now()},
		kept.Options{Ignore: g.opts.Ignore, Folder: g.folder, Log: log, MaskTape: g.secrets.MaskTape})
	if err != nil {
		g.report.Checks = list.Map(checks, g.skipped)
		g.add("", blame.From(err))
		g.checkServer("")
		if g.serverGone || kept.IsFault(err) {
			return nil
		}
		return err
	}
	defer func() { err = run.Close() }()
	driving := g.opts.driveOptions(allSteps(checks))
	driving.Log, driving.Camera = log, run.Look
	g.runner = newRunner(run, g.secrets, driving)
	g.pictures = g.runner.Caps.Pictures && (g.folder != nil || onlyAbsences(checks))
	g.runChecks(ctx, checks)
	g.sumUp(checks)
	return nil
}

func (g *gate) runChecks(ctx context.Context, checks []Check) {
	var atStart blame.Thrown
	if err := g.runner.Step(ctx, adapter.Step{}); err != nil {
		g.add("", g.runner.Doubts.Excuse(blame.From(err)))
		g.halted = "the game did not start"
	} else {
		atStart = g.runner.Doubts.Thrown("as the game started", g.picture(ctx))
	}
	for _, c := range checks {
		result := g.check(ctx, c)
		g.report.Checks = append(g.report.Checks, result)
		if g.opts.OnCheck != nil {
			g.opts.OnCheck(result)
		}
	}
	g.addThrown("", atStart)
	g.checkServer("")
}

func (g *gate) skipped(c Check) CheckResult {
	c.Name = g.secrets.Mask(c.Name)
	return newResult(c)
}

func (g *gate) check(ctx context.Context, c Check) CheckResult {
	r, result := g.runner, g.skipped(c)
	if g.halted != "" {
		result.Notes = []string{"Not run, because " + g.halted + "."}
		return result
	}
	start, findings := time.Now(), len(g.report.Findings)
	r.result = &result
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
	return err != nil || g.halted != "", g.runner.Doubts.Thrown(fmt.Sprintf("%s (%s)", place, done.Text), done.Picture)
}

// stop decides what the failure of left[0] means for later checks. They all share
// one page, so each depends on every input before it.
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
	g.report.Findings = append(g.report.Findings, Finding{Check: check, Cause: cause, Text: g.secrets.Mask(f.Error()), Picture: f.Picture})
}

// checkServer adds a finding and halts the run, if the game's server has exited.
func (g *gate) checkServer(check string) {
	if g.opts.ServerErr == nil || g.serverGone {
		return
	}
	if err := g.opts.ServerErr(); err != nil {
		g.serverGone, g.halted = true, "the game's server had exited"
		g.add(check, blame.From(err))
	}
}

// addThrown adds a finding for those of the errors that no other finding names.
func (g *gate) addThrown(check string, t blame.Thrown) {
	if f := g.runner.Doubts.Unreported(t); f != nil {
		g.add(check, f)
	}
}
