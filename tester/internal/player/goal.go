package player

import (
	"context"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/until"
)

// Goal watches for the player's arrival somewhere. A nil goal is never reached.
type Goal struct {
	until until.Condition
	// Reached is set once the condition has gone from false to true.
	Reached bool
	// armed is set once it has been false on the way to where the game is now.
	armed bool
	// wasFalse is set once it has been false in any try.
	wasFalse bool
	// readable is set once the game has shown the text, scene or stat that it is about.
	readable bool
}

// Aim gives the player a goal, and looks at how the game stands to it now.
func (p *Player) Aim(ctx context.Context, arrival until.Condition) error {
	p.Goal = &Goal{until: arrival}
	return p.lookAtGoal(ctx)
}

// lookAtGoal starts the watch afresh. If the condition holds already, nothing
// that the tester plays from here has earned it.
func (p *Player) lookAtGoal(ctx context.Context) error {
	if p.Goal.senses() == 0 {
		return nil
	}
	obs, err := p.step(ctx, adapter.Step{Senses: p.Goal.senses()})
	p.Goal.armed = false
	p.Goal.observe(obs)
	return err
}

// senses returns what each step has to look at, until the goal is reached.
func (g *Goal) senses() adapter.Sense {
	if g == nil || g.Reached {
		return 0
	}
	return g.until.Senses()
}

// observe reports whether the goal is reached at this very moment.
func (g *Goal) observe(obs adapter.Observation) bool {
	if g.senses() == 0 {
		return false
	}
	holds := g.until.Holds(obs)
	g.Reached = holds && g.armed
	g.armed = g.armed || !holds
	g.wasFalse = g.wasFalse || !holds
	g.readable = g.readable || g.until.Readable(obs)
	return g.Reached
}

// Unmeasured says why the goal could not have been reached, whatever was
// played. It is empty if it could.
func (g *Goal) Unmeasured() string {
	switch {
	case !g.readable:
		return g.until.Unreadable()
	case !g.wasFalse:
		return "it was true from the start, so nothing that was played led to it"
	}
	return ""
}
