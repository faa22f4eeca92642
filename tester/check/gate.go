package check

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// gate is one run of a checklist. It has a runner take the steps, and builds the report.
type gate struct {
	opts    Options
	folder  *kept.Folder
	secrets *secrets
	runner  *runner
	report  Report
	// halted says why no further check can run.
	halted string
	// serverGone is set once the server's exit has been reported.
	serverGone bool
	// noticed holds the errors that a step has already been found to have brought.
	noticed map[adapter.Incident]bool

	// pictures is set if each step gets a picture.
	pictures bool
	// latest is the last picture, which was taken after latestAt readings of the screen.
	latest   kept.Picture
	latestAt int
}

// newGate takes the checks as they were written, and the values of their variables.
func newGate(checks []Check, opts Options, values map[string]string) *gate {
	return &gate{
		opts:    opts,
		folder:  kept.NewFolder(opts.Project, "checks"),
		secrets: newSecrets(checks, values),
		noticed: map[adapter.Incident]bool{},
	}
}

func (g *gate) run(ctx context.Context, game adapter.GameAdapter, checks []Check) (err error) {
	if warning := game.Traits().Warning; warning != "" {
		g.report.Warnings = []string{warning}
	}
	log := &kept.Log{}
	// The date is the real one, since a server's tokens expire by it.
	run, err := kept.Open(ctx, game, adapter.OpenOptions{Seed: g.opts.Seed, Date: time.Now()},
		kept.Options{Ignore: g.opts.Ignore, Folder: g.folder, Log: log, MaskTape: g.secrets.maskTape})
	if err != nil {
		g.report.Checks = each(checks, g.skipped)
		g.add("", asFailure(err))
		g.checkServer("")
		if g.serverGone || kept.IsFault(err) {
			return nil
		}
		return err
	}
	defer func() { err = run.Close() }()
	g.runner = newRunner(run, log, g.opts)
	g.runner.strict, g.runner.secrets, g.runner.look = true, g.secrets, g.remembering(run.Look)
	g.pictures = g.runner.caps.Pictures && (g.folder != nil || onlyAbsences(checks))
	g.runChecks(ctx, checks)
	g.sumUp(checks)
	return nil
}

func (g *gate) runChecks(ctx context.Context, checks []Check) {
	var atStart thrown
	if err := g.runner.step(ctx, adapter.Step{}); err != nil {
		g.add("", g.runner.excuse(asFailure(err)))
		g.halted = "the game did not start"
	} else {
		atStart = g.thrownIn("as the game started", g.picture(ctx))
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
	c.Name = g.secrets.mask(c.Name)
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
	var errs []thrown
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
func (g *gate) step(ctx context.Context, steps []Step, i int) (ended bool, errs thrown) {
	r, place := g.runner, fmt.Sprintf("step %d", i+1)
	r.failures = nil
	err := r.do(ctx, steps[i], place)
	alive := true
	if err != nil {
		f := asFailure(err)
		r.failures, alive = append(r.failures, f), f.err == nil
		g.stop(steps[i:], f)
	}
	done := StepResult{Text: g.secrets.mask(steps[i].String())}
	if alive {
		done.Picture = g.picture(ctx)
	}
	r.result.Steps = append(r.result.Steps, done)
	for _, f := range r.failures {
		f.picture = cmp.Or(f.picture, done.Picture)
		g.add(r.result.Name, f)
	}
	return err != nil || g.halted != "", g.thrownIn(fmt.Sprintf("%s (%s)", place, done.Text), done.Picture)
}

// stop decides what the failure of left[0] means for later checks. They all share
// one page, so each depends on every input before it.
func (g *gate) stop(left []Step, f *failure) {
	r, name := g.runner, g.runner.result.Name
	if len(left) > 1 {
		r.notef("The %s after the failed one did not run.", strings.TrimPrefix(plain.Count(len(left)-1, "step"), "1 "))
	}
	r.firstFailed = cmp.Or(r.firstFailed, name)
	undone := left
	if f.completed {
		undone = left[1:]
	}
	switch {
	case f.err != nil:
		g.halted = fmt.Sprintf("the game could not go on after %q", name)
	case slices.ContainsFunc(flatten(undone), isInput):
		g.halted = fmt.Sprintf("it depends on a step of %q that did not run", name)
	case f.cause == CauseTest && slices.ContainsFunc(flatten(left[:1]), isInput):
		r.unlucky = fmt.Sprintf("%q ended without what it was waiting for, so this says nothing about the game", name)
	}
}

// remembering wraps a way to take pictures, so that the gate knows the latest one.
func (g *gate) remembering(look func(context.Context) (kept.Picture, error)) func(context.Context) (kept.Picture, error) {
	return func(ctx context.Context) (kept.Picture, error) {
		picture, err := look(ctx)
		if err == nil {
			g.runner.changed = g.runner.changed || g.latest.PNG != nil && !bytes.Equal(g.latest.PNG, picture.PNG)
			g.latest, g.latestAt = picture, g.runner.readings
		}
		return picture, err
	}
}

// picture returns the path of a picture of the game as it is now, or "". It reuses
// the latest one if the game has not been stepped since.
func (g *gate) picture(ctx context.Context) string {
	r := g.runner
	if !g.pictures {
		return ""
	}
	if g.latestAt == r.readings {
		return g.latest.Path
	}
	picture, err := r.look(ctx)
	if kept.IsFault(err) {
		g.add(r.result.Name, r.excuse(asFailure(err)))
		g.halted = "the game could not go on"
	} else if err != nil && ctx.Err() == nil {
		g.report.Warnings = append(g.report.Warnings, g.secrets.mask(fmt.Sprintf("A step's picture could not be taken: %v.", err)))
	}
	return picture.Path
}

// thrown holds the errors that first came in one step, and that fail the gate.
type thrown struct {
	errs []adapter.Incident
	// step and picture say where they came.
	step, picture string
	// outside is what the game could not reach at that time, if anything.
	outside string
}

func (g *gate) thrownIn(step, picture string) thrown {
	t := thrown{step: step, picture: picture, outside: g.runner.outsideCause()}
	for _, in := range g.runner.log.Incidents(failsGate) {
		if !g.noticed[in] {
			g.noticed[in] = true
			t.errs = append(t.errs, in)
		}
	}
	return t
}

// addThrown adds a finding for those of the errors that no other finding names.
func (g *gate) addThrown(check string, t thrown) {
	r := g.runner
	errs := find.Filter(t.errs, func(in adapter.Incident) bool { return !r.reported[in] })
	if len(errs) == 0 {
		return
	}
	had := "the game had " + some(incidentTexts(errs), 3)
	f := gameFailure("%s. If it does not matter, add it to ignore", had)
	if t.outside != "" {
		f = testFailure("%s. %s", had, t.outside)
	}
	f.step, f.picture = t.step, t.picture
	g.add(check, r.excuse(r.cite(f, errs...)))
}

func (g *gate) add(check string, f *failure) {
	g.report.Findings = append(g.report.Findings, Finding{Check: check, Cause: f.cause, Text: g.secrets.mask(f.Error()), Picture: f.picture})
}

// checkServer adds a finding and halts the run, if the game's server has exited.
func (g *gate) checkServer(check string) {
	if g.opts.ServerErr == nil || g.serverGone {
		return
	}
	if err := g.opts.ServerErr(); err != nil {
		g.serverGone, g.halted = true, "the game's server had exited"
		g.add(check, asFailure(err))
	}
}
