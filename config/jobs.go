package config

import (
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/sweep"
)

// PlayOptions returns the options for [tester.New]. What changed since the last
// session is read from the project, with [filestore.Changes].
func (g *Game) PlayOptions() tester.Options {
	c, f := g.config, g.config.file
	return tester.Options{
		Setup: g.setup, Ignore: f.Ignore, Changes: filestore.Changes(c.project),
		MeasureFor: f.MeasureFor, ReplayWrites: f.Allow.ServerWrites, Routes: g.RouteOptions(),
		MaxCalls: c.Model.MaxCalls, MaxTokens: c.Model.MaxTokens, Grid: c.Model.Grid,
	}
}

// SweepOptions returns the options for [sweep.Run], which saves its result in
// the project. They name no model.
func (g *Game) SweepOptions() sweep.Options {
	c, f := g.config, g.config.file
	return sweep.Options{
		Project: c.project, Setup: g.setup, Ignore: f.Ignore, Profile: f.Profile,
		AllowRemote: f.Allow.Remote, ReplayWrites: f.Allow.ServerWrites,
		MaxCalls: c.Model.MaxCalls, MaxTokens: c.Model.MaxTokens,
	}
}

// CheckOptions returns the options for [check.Run], which saves its report in
// the project. Add a Judge if a step needs a model.
func (g *Game) CheckOptions() check.Options {
	c, opts := g.config, g.stepOptions()
	opts.Project, opts.MaxCalls, opts.MaxTokens = c.project, c.Model.MaxCalls, c.Model.MaxTokens
	opts.Routes = g.RouteOptions()
	if g.server != nil {
		opts.ServerErr = g.server.Err
	}
	return opts
}

// RouteOptions returns the options for [route.Keep], [route.Run] and [route.Way].
func (g *Game) RouteOptions() route.Options {
	c, f := g.config, g.config.file
	opts := route.Options{
		Project: c.project, Setup: g.setup, Ignore: f.Ignore,
		AllowRemote: f.Allow.Remote, ReplayWrites: f.Allow.ServerWrites,
		RepairFor: f.Routes.RepairFor, Tolerance: float64(f.Routes.Tolerance),
	}
	for _, mask := range f.Routes.Masks {
		opts.Masks = append(opts.Masks, mask.Rect())
	}
	return opts
}

// stepOptions returns the options that the checks and the setup share.
func (g *Game) stepOptions() check.Options {
	port := 0
	if g.server != nil {
		port = g.server.Port
	}
	return g.config.file.CheckOptions(port)
}
