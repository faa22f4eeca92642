package workspace

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/config"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/ci"
	"github.com/playwitness/playwitness/tester/sweep"
)

// CIOptions are what a caller chooses for one run of the gate.
type CIOptions struct {
	// Out is the report's folder, and Against the base build as GAME.
	Out, Against string
	FailOn       sweep.Severity
	Skip         []string
	// Seed is that of each job. Seeds and Steps are the sweep's, and RepairFor the routes'.
	Seed         int64
	Seeds, Steps int
	RepairFor    time.Duration
}

// CI runs the routes, a sweep and the checks. Whatever goes wrong, it returns a
// report and leaves it in chosen.Out, so that an earlier pass does not stand.
func CI(ctx context.Context, opts Options, chosen CIOptions) (*ci.Report, error) {
	// A build can take minutes, in which the process may be ended.
	unfinished := ci.NotRun(check.CauseTest, "")
	if err := unfinished.Save(chosen.Out); err != nil {
		return unfinished, err
	}
	opts.Project = cmp.Or(opts.Project, gatedProject(opts.Game))
	w, err := Open(opts)
	var report *ci.Report
	if err == nil {
		for _, warning := range unfinished.Warnings {
			w.Options.Progress("Warning: " + warning)
		}
		report, err = w.gate(ctx, chosen)
	}
	if report != nil {
		return report, err
	}
	reason := err.Error()
	if w != nil {
		reason = strings.ReplaceAll(reason, w.Dir, ".")
	}
	report = ci.NotRun(launchCause(err), reason)
	return report, errors.Join(err, report.Save(chosen.Out))
}

// gatedProject returns the current folder's project if the game is in none, such as
// a build that was unpacked elsewhere. Its routes and checks would else be skipped.
func gatedProject(game string) string {
	for _, from := range []string{game, ""} {
		if dir, err := FindProject(Options{Game: from}); err == nil && isProject(dir) {
			return dir
		}
	}
	return ""
}

// gate returns no report if the run cannot begin.
func (w *Workspace) gate(ctx context.Context, chosen CIOptions) (*ci.Report, error) {
	opts := ci.Options{Project: w.Dir, Out: chosen.Out, FailOn: chosen.FailOn, NoClips: w.Options.NoClips, Progress: w.Options.Progress}
	for _, name := range chosen.Skip {
		opts.Skip = append(opts.Skip, ci.PartName(strings.ToLower(strings.TrimSpace(name))))
	}
	var err error
	opts.Checks, err = w.Config.Checks()
	if err := cmp.Or(err, w.checkBackend()); err != nil {
		return nil, err
	}
	game, err := w.Game(ctx)
	if err != nil {
		return nil, err
	}
	defer w.Leave(game)
	build, err := w.build(game, chosen)
	if err != nil {
		return nil, err
	}
	if chosen.Against != "" {
		older, err := w.Older(ctx, chosen.Against)
		if err != nil {
			return nil, err
		}
		defer w.Leave(older)
		base, err := w.build(older, chosen)
		if err != nil {
			return nil, err
		}
		opts.Against = &base
	}
	return ci.Run(ctx, build, opts)
}

func (w *Workspace) build(game *config.Game, chosen CIOptions) (ci.Build, error) {
	b, err := game.CIBuild()
	b.Routes = w.RouteOptions(game)
	b.Routes.Seed, b.Routes.RepairFor = chosen.Seed, cmp.Or(chosen.RepairFor, b.Routes.RepairFor)
	b.Sweep.Seed, b.Sweep.Seeds, b.Sweep.Steps, b.Sweep.Progress = chosen.Seed, chosen.Seeds, chosen.Steps, w.Options.Progress
	b.Check = w.checkOptions(game, CheckOptions{Seed: chosen.Seed})
	b.Check.Routes.RepairFor = b.Routes.RepairFor
	// A key that happens to be in a runner's environment is no request to spend it.
	if name := w.ModelOptions().Backend; name == "" || name == "auto" && w.Options.Model.Backend == "" {
		b.Check.Judge, b.Check.StrongJudge = unnamedModel{}, nil
	}
	return b, err
}

// unnamedModel stands in for the judge of a run in which no model was named.
type unnamedModel struct{}

func (unnamedModel) Start(context.Context, backend.StartOptions) (backend.Conversation, error) {
	return nil, errors.New("this step needs a model, and ci calls none unless one is named. Name it with --backend, or with model: {backend: NAME} in playwitness.yaml")
}
