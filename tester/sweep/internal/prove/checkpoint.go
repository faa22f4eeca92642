package prove

import (
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

const (
	// A checkpoint is kept after every minSpacing steps of a tape, or more
	// seldom if that would be more than maxCheckpoints.
	minSpacing     = 4
	maxCheckpoints = 32
)

// checkpoints are saved states along the tape that was played last. Shrinking
// and twins play many tapes that begin alike, and each can then start from the
// last checkpoint that it shares with the one before. A nil value keeps none.
type checkpoints struct {
	steps []adapter.Step
	list  []checkpoint
}

// checkpoint is the game after some steps of a tape. The zero value is boot.
type checkpoint struct {
	played int
	state  *world.State
	// watcher is what the oracles knew by then. It is nil for a twin, which they do not watch.
	watcher *oracle.Watcher
}

// saving returns a copy of the game that uses checkpoints, if the adapter can
// save its state. The copy is for one goroutine, for tapes of one seed, and
// either for twins or for watched playthroughs. A finding's final replays never
// use it, so a faulty save cannot make one up.
func (g *Game) saving() *Game {
	saving := *g
	if g.Caps.Senses.Has(adapter.SenseSave) && !g.Caps.RealTime {
		saving.checkpoints = &checkpoints{}
	}
	return &saving
}

// resume returns the last checkpoint that lies on t, and the options that open
// the game there. From now on, t is the tape that was played last.
func (c *checkpoints) resume(t *adapter.Tape) (checkpoint, adapter.OpenOptions) {
	if c == nil {
		return checkpoint{}, t.Open
	}
	common := 0
	for common < min(len(c.steps), len(t.Steps)) && sameStep(c.steps[common], t.Steps[common]) {
		common++
	}
	c.steps = t.Steps
	c.list = slices.DeleteFunc(c.list, func(p checkpoint) bool { return p.played > common })
	if len(c.list) == 0 {
		return checkpoint{}, t.Open
	}
	last, open := c.list[len(c.list)-1], t.Open
	open.Saved = last.state.Saved
	return last, open
}

func sameStep(a, b adapter.Step) bool { return a.Ticks == b.Ticks && slices.Equal(a.Inputs, b.Inputs) }

// sense returns [adapter.SenseSave] if a checkpoint is wanted after so many steps.
func (c *checkpoints) sense(played int) adapter.Sense {
	if c != nil && (played == len(c.steps) || played%max(minSpacing, len(c.steps)/maxCheckpoints) == 0) {
		return adapter.SenseSave
	}
	return 0
}

// add keeps a checkpoint, if its step saved the game. The watcher may be nil.
func (c *checkpoints) add(played int, s *world.State, w *oracle.Watcher) {
	if c == nil || len(s.Saved) == 0 {
		return
	}
	if w != nil {
		w = w.Clone()
	}
	c.list = append(c.list, checkpoint{played, s, w})
}
