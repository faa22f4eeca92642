package config

import "github.com/playwitness/playwitness/tester/ci"

// CIBuild returns the game with its options for [ci.Run]. They name no model. If the
// file has a key that only a check obeys, the checks get a browser of their own,
// which [Game.Close] ends too.
func (g *Game) CIBuild() (ci.Build, error) {
	build := ci.Build{Game: g, Routes: g.RouteOptions(), Sweep: g.SweepOptions(), Check: g.CheckOptions()}
	if !g.config.file.RealAutoplay || g.opts.ForCheck {
		return build, nil
	}
	forCheck, opts := *g, g.opts
	forCheck.closers, opts.ForCheck = nil, true
	err := forCheck.connect(g.address, opts)
	build.CheckGame, g.closers = &forCheck, append(g.closers, forCheck.Close)
	return build, err
}
