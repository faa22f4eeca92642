package check

import (
	"context"
	"fmt"

	"github.com/playwitness/playwitness/tester/internal/clip"
)

// mishap returns the reel that leads to where a check first went wrong. It is called
// after the visit, since a write to a server may only be noticed later in that.
type mishap func() clip.Reel

// markMishap notes that the present check has gone wrong by now, unless it already
// had. Fatal is set if the game hung or went away.
func (g *gate) markMishap(fatal bool) {
	r, index := g.runner, len(g.report.Checks)
	if g.mishaps[index] != nil {
		return
	}
	steps, screen := r.run.Steps(), r.Current()
	g.mishaps[index] = func() clip.Reel {
		tape := r.run.Tape().Head(steps)
		if r.way.Tape != nil {
			tape.SetupSteps = min(r.way.SetupSteps, steps)
		}
		return clip.Reel{Game: g.game, Tape: tape, Fatal: fatal, Ending: screen}
	}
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
	reel := g.mishaps[index]
	switch {
	case g.serverGone:
		return clip.None("the game's server had exited")
	case reel == nil:
		return clip.None("the game did not get to where the check starts")
	}
	return clip.Make(ctx, reel(), clip.Options{
		AllowRemote: g.opts.Routes.AllowRemote, ReplayWrites: g.opts.Routes.ReplayWrites,
		Secret: func(text string) bool { return g.secrets.Mask(text) != text },
	})
}
