package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// visit opens the game, runs the visit's checks on it and closes it.
func (g *gate) visit(ctx context.Context, v visit) (err error) {
	g.runner, g.halted, g.findingsBefore = nil, g.ended, len(g.report.Findings)
	if g.halted != "" {
		g.runChecks(ctx, v, blame.Thrown{})
		return nil
	}
	run, err := g.open(ctx, v)
	if err != nil {
		err = g.notOpened(g.owner(v), err)
		g.runChecks(ctx, v, blame.Thrown{})
		return err
	}
	defer func() { err = run.Close() }()
	g.runChecks(ctx, v, g.start(ctx, g.owner(v)))
	g.checkServer("")
	g.sumUpVisit(v)
	return nil
}

// owner names the check that fails if the visit's start goes wrong. That is the
// one which asked for a new start, since its storage or its route may be the
// cause. If none did, the failure is no check's.
func (g *gate) owner(v visit) string {
	if !v.opener.Fresh {
		return ""
	}
	return g.secrets.Mask(v.checks[0].Name)
}

// runChecks runs the visit's checks, after the game has thrown atStart as it started.
func (g *gate) runChecks(ctx context.Context, v visit, atStart blame.Thrown) {
	for i, c := range v.checks {
		result := g.check(ctx, c, v.lacks[i])
		if i == 0 && v.opener.Fresh {
			g.blameStart(&result, atStart)
		}
		g.report.Checks = append(g.report.Checks, result)
		if g.opts.OnCheck != nil {
			g.opts.OnCheck(result)
		}
	}
	g.addThrown("", atStart)
}

// blameStart fails the check that asked for a new start, if anything went wrong in that.
func (g *gate) blameStart(result *CheckResult, atStart blame.Thrown) {
	g.addThrown(result.Name, atStart)
	if len(g.report.Findings) == g.findingsBefore {
		return
	}
	if result.Result == Skipped {
		result.Notes = nil // the finding says why its steps did not run
	}
	result.Result = Failed
}

// open opens the game as the visit asks, and gives it a runner.
func (g *gate) open(ctx context.Context, v visit) (*kept.Run, error) {
	g.visits++
	folder := g.folder
	if g.visits > 1 {
		folder = folder.Sub(fmt.Sprintf("visit-%d", g.visits))
	}
	open, w, err := g.opening(ctx, v)
	if err != nil {
		return nil, err
	}
	driving := g.driving
	driving.Log, driving.Senses = &kept.Log{}, driving.Senses|w.arrival.Senses()
	run, err := kept.Open(ctx, g.game, open, kept.Options{Ignore: g.opts.Ignore, Folder: folder, Log: driving.Log, MaskTape: g.secrets.MaskTape})
	if err != nil {
		return nil, err
	}
	driving.Camera = run.Look
	r := newRunner(run, g.secrets, driving)
	r.album, r.run, r.folder, r.opened, r.way = g.album, run, folder, run.Tape().Open, w
	g.runner, g.pictures = r, r.Caps.Pictures && (folder != nil || onlyAbsences(v.checks))
	return run, nil
}

// notOpened reports the error with which a visit could not begin.
// It returns the error if it is the tool's own, which a further visit would meet too.
func (g *gate) notOpened(owner string, err error) error {
	f := blame.From(err)
	g.add(owner, f)
	g.halted = notStarted(owner)
	g.checkServer(owner)
	if g.serverGone || f.Games || f.Err == nil || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	g.ended = g.halted
	return err
}

// notStarted says why the checks of a visit cannot run, after its start has failed.
func notStarted(owner string) string {
	if owner == "" {
		return "the game did not start"
	}
	return fmt.Sprintf("the game did not get to where %q starts", owner)
}

// start reads the game as it has booted, and returns the errors that it threw.
func (g *gate) start(ctx context.Context, owner string) blame.Thrown {
	r := g.runner
	r.result.Name = owner
	if err := r.Step(ctx, adapter.Step{}); err != nil {
		g.add(owner, r.Doubts.Excuse(blame.From(err)))
		g.halted = notStarted(owner)
		return blame.Thrown{}
	}
	errs := r.Doubts.Thrown("as the game started", g.picture(ctx))
	if errs.Any() && owner != "" {
		g.markMishap(false)
	}
	return errs
}
