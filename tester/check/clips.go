package check

import (
	"context"
	"fmt"

	"github.com/playwitness/playwitness/tester/internal/clip"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// mishap is the moment at which a check first went wrong.
type mishap struct {
	// run is the visit's. Its tape had so many steps by then, of which the first were a route's setup.
	run          *kept.Run
	steps, setup int
	// screen is the picture of that moment, if one was taken.
	screen []byte
	// fatal is set if the game hung or went away.
	fatal bool
}

// markMishap notes that the present check has gone wrong by now, unless it already had.
func (g *gate) markMishap(fatal bool) {
	r, index := g.runner, len(g.report.Checks)
	if _, marked := g.mishaps[index]; marked {
		return
	}
	m := mishap{run: r.run, steps: r.run.Steps(), screen: r.Current(), fatal: fatal}
	if r.way.Tape != nil {
		m.setup = r.way.SetupSteps
	}
	g.mishaps[index] = m
}

// filmFailures gives each failed check its clip. It comes after the last visit,
// so that no replay can bear on a check.
func (g *gate) filmFailures(ctx context.Context) {
	if !g.opts.Clips || g.folder == nil {
		return
	}
	for i := range g.report.Checks {
		if c := &g.report.Checks[i]; c.Result == Failed {
			made := g.film(ctx, i)
			c.ClipNote = g.secrets.Mask(made.Note)
			if made.GIF != nil {
				c.Clip = g.folder.Put(fmt.Sprintf("clip-%d.gif", i+1), made.GIF)
			}
		}
	}
}

func (g *gate) film(ctx context.Context, index int) clip.Clip {
	m, marked := g.mishaps[index]
	switch {
	case g.serverGone:
		return clip.None("the game's server had exited")
	case !marked:
		return clip.None("the check failed before its first step")
	}
	// The whole tape knows of a write to a server that was only noticed after the mishap.
	tape := m.run.Tape().Head(m.steps)
	tape.SetupSteps = min(m.setup, m.steps)
	return clip.Make(ctx, clip.Reel{Game: g.game, Tape: tape, Fatal: m.fatal, Ending: m.screen}, clip.Options{
		AllowRemote: g.opts.Routes.AllowRemote, ReplayWrites: g.opts.Routes.ReplayWrites,
		Secret: func(text string) bool { return g.secrets.Mask(text) != text },
	})
}
