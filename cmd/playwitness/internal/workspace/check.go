package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/auto"
	"github.com/playwitness/playwitness/config"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check"
)

// CheckOptions are what a caller chooses for one run of the checks. They are as in [check.Options].
type CheckOptions struct {
	Seed   int64
	Only   []string
	Accept bool
}

// Check runs the config's checks. Whatever goes wrong, it returns a report and
// leaves it in the project, so that an earlier pass does not stand. An error
// says why the checks could not be run, which the report says too.
func Check(ctx context.Context, opts Options, chosen CheckOptions) (*check.Report, error) {
	project, err := FindProject(opts)
	if err == nil {
		err = check.NotRun(nil, check.CauseTest, "").Save(project)
	}
	if err != nil {
		return check.NotRun(nil, check.CauseTest, err.Error()), err
	}
	var checks []check.Check
	w, err := Open(opts)
	if err == nil {
		checks, err = w.checks()
	}
	var game *config.Game
	if err == nil {
		gameOpts := w.gameOptions()
		gameOpts.ForCheck = true
		game, err = w.open(ctx, gameOpts)
	}
	if err != nil {
		report := check.NotRun(checks, launchCause(err), err.Error())
		return report, errors.Join(err, report.Save(project))
	}
	defer w.Leave(game)
	return check.Run(ctx, game, checks, w.checkOptions(game, chosen))
}

// checkBackend refuses a backend that does not exist. The model is looked for only
// when a step needs it, which is late for a typing mistake.
func (w *Workspace) checkBackend() error {
	if name := w.ModelOptions().Backend; !slices.Contains(append(auto.Names(), "", "auto", Scout), name) {
		return WrongCall("no backend is named %q: use auto, %s", name, strings.Join(auto.Names(), ", "))
	}
	return nil
}

func (w *Workspace) checks() ([]check.Check, error) {
	if err := w.checkBackend(); err != nil {
		return nil, err
	}
	checks, err := w.Config.Checks()
	if err == nil && len(checks) == 0 {
		err = WrongCall("there are no checks, and checking nothing is not a pass: list them under checks: in playwitness.yaml")
	}
	return checks, err
}

func launchCause(err error) check.Cause {
	if _, ok := errors.AsType[*adapter.Fault](err); ok {
		return check.CauseGame
	}
	return check.CauseTest
}

func (w *Workspace) checkOptions(game *config.Game, chosen CheckOptions) check.Options {
	model := w.ModelOptions()
	cheap, strong := w.Config.Model.CheapJudge, w.Config.Model.StrongJudge
	// The config's judges belong to the config's backend.
	if configured := w.Config.Model.Backend; configured != "" && !strings.EqualFold(configured, model.Backend) {
		cheap, strong = "", ""
	}
	opts := game.CheckOptions()
	opts.Seed, opts.Only, opts.Accept = chosen.Seed, chosen.Only, chosen.Accept
	opts.MaxCalls, opts.MaxTokens = model.MaxCalls, model.MaxTokens
	opts.Routes.Progress, opts.Clips = w.Options.Progress, !w.Options.NoClips
	opts.Judge = &lazyModel{w: w, name: cheap}
	if cmp.Or(strong, model.Name) != cmp.Or(cheap, model.Name) {
		opts.StrongJudge = &lazyModel{w: w, name: strong}
	}
	opts.OnCheck = func(c check.CheckResult) { w.Options.Progress(fmt.Sprintf("%s: %s", plain.Line(c.Name), c.Result)) }
	return opts
}

// lazyModel looks for its model when it is first needed, since most checks need none.
type lazyModel struct {
	w    *Workspace
	name string

	once  sync.Once
	model backend.ModelBackend
	err   error
}

func (m *lazyModel) Start(ctx context.Context, opts backend.StartOptions) (backend.Conversation, error) {
	m.once.Do(func() { m.model, m.err = m.w.Model(ctx, m.name) })
	if m.err != nil {
		return nil, fmt.Errorf("%w\nA check needs a real model here: the scout never judges", m.err)
	}
	return m.model.Start(ctx, opts)
}
