// Package ci is the gate for a pull request. It runs a project's routes, a sweep
// and its checks on one build, and leaves one folder that tells a reviewer the
// verdict, what is new since the base build, and how each failure looks.
//
// Whether a failure is new is measured: it is played again on the base build.
// That informs the reviewer, and does not change the verdict.
package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/sweep"
)

// Build is a game, with the options that each job has on it. Only Game is required.
// [Run] sets the project, the older build and the clips in those options itself.
type Build struct {
	Game adapter.GameAdapter
	// CheckGame, if set, is the same game as the checks should open it.
	CheckGame adapter.GameAdapter

	Routes route.Options
	Sweep  sweep.Options
	// Check needs a Judge for the checks that ask a model. Without one they are inconclusive.
	Check check.Options
}

// Options configures a run. Project and Out are required.
type Options struct {
	// Project is the folder that holds the routes and the accepted pictures. Each
	// job saves its own report there, as it does when it is run alone.
	Project string
	// Out is the folder for the report. See [Report.Save].
	Out string
	// Checks is the checklist. It may be empty.
	Checks []check.Check
	// Against is the base build, or nil.
	Against *Build
	// FailOn is the least severity at which a finding fails the run. Zero means [sweep.High].
	FailOn sweep.Severity
	// Skip lists the parts to leave out.
	Skip []PartName
	// NoClips spares the replay that gives each failure its clip.
	NoClips bool
	// Progress is told what is happening. It may be nil.
	Progress func(line string)
}

// ErrOptions matches the errors of a wrong call.
var ErrOptions = errors.New("wrong call")

func (o Options) validate(build Build) error {
	parts := []PartName{Routes, Sweep, Checks}
	if i := slices.IndexFunc(o.Skip, func(name PartName) bool { return !slices.Contains(parts, name) }); i >= 0 {
		return fmt.Errorf("%w: there is no part %q to skip: the parts are %s", ErrOptions, o.Skip[i], plain.List(parts))
	}
	if err := o.FailOn.UnmarshalText([]byte(o.FailOn)); err != nil {
		return fmt.Errorf("%w: %w", ErrOptions, err)
	}
	switch {
	case o.Project == "" || o.Out == "":
		return fmt.Errorf("%w: a run needs a project, and a folder for its report", ErrOptions)
	case build.Game == nil || o.Against != nil && o.Against.Game == nil:
		return fmt.Errorf("%w: a build needs a game", ErrOptions)
	case o.Against != nil && guard.Adapter(o.Against.Game).Traits().Remote && !o.Against.Sweep.AllowRemote:
		return fmt.Errorf("%w: the base build is not on this machine, and failures are played on it again. If it is yours, allow that with allow: {remote: true} in playwitness.yaml", ErrOptions)
	}
	return nil
}

// Run runs the routes, a sweep and the checks, and saves the report in opts.Out.
//
// Run always returns a report, and an earlier one in opts.Out never stands. A
// failure of the game is no error. The error is set if the call was wrong, the
// context ended or a part could not do its job, and the report is then no pass.
func Run(ctx context.Context, build Build, opts Options) (*Report, error) {
	opts.FailOn = cmp.Or(opts.FailOn, sweep.High)
	if err := opts.validate(build); err != nil {
		report := NotRun(check.CauseTest, err.Error())
		return report, errors.Join(err, report.Save(opts.Out))
	}
	// If the process dies from here on, this is the report that it leaves.
	unfinished := NotRun(check.CauseTest, "")
	if err := unfinished.Save(opts.Out); err != nil {
		return unfinished, err
	}
	r := &runner{Options: opts, build: build, base: &base{Build: opts.Against, project: opts.Project}}
	report := r.newReport()
	var errs []error
	for _, name := range []PartName{Routes, Sweep, Checks} {
		part, err := r.run(ctx, name)
		report.Parts, errs = append(report.Parts, part), append(errs, err)
	}
	if err := r.base.close(); err != nil {
		r.warnings = append(r.warnings, err.Error())
	}
	report.Warnings = slices.Concat(r.warnings, unfinished.Warnings)
	report.reword(r.relative())
	report.conclude()
	return report, errors.Join(errors.Join(errs...), report.Save(opts.Out))
}

// runner is one run of the gate.
type runner struct {
	Options
	build    Build
	base     *base
	warnings []string
}

// run runs one part. If that gives an error, the part has not passed.
func (r *runner) run(ctx context.Context, name PartName) (Part, error) {
	part, began := Part{Name: name}, time.Now()
	switch {
	case slices.Contains(r.Skip, name):
		part.Result, part.Summary = Skipped, "This run was told to skip that."
		return part, nil
	case ctx.Err() != nil:
		part.Result, part.Summary = Inconclusive, "The run was stopped before that."
		return part, ctx.Err()
	}
	jobs := map[PartName]func(context.Context, *Part) error{Routes: r.routes, Sweep: r.sweep, Checks: r.checks}
	err := guard.Do(func() error { return jobs[name](ctx, &part) })
	if err != nil && part.Result != Failed {
		part.Result, part.Summary = Inconclusive, sentence(err.Error())
	}
	part.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	return part, err
}

func (r *runner) say(format string, args ...any) {
	if r.Progress != nil {
		r.Progress(fmt.Sprintf(format, args...))
	}
}

// warn keeps those of a job's warnings that another job has not given already.
func (r *runner) warn(warnings []string) {
	for _, warning := range warnings {
		if !slices.Contains(r.warnings, warning) {
			r.warnings = append(r.warnings, warning)
		}
	}
}
