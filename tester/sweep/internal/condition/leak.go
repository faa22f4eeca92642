package condition

import (
	"fmt"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

var leak = Proof{
	Kind: oracle.Leak, Endings: restarts, Test: testLeak,
	Then:  "do all that again and again",
	Unmet: "no tape was short enough to repeat",
}

// counter is one of the things that a game may leave alive. The heap is none,
// since it grows and shrinks by itself.
type counter struct {
	name  string
	count func(adapter.Alive) int
	// repeats is for how long it should keep growing to count as having no bound.
	// A log on the page may keep a thousand lines, while pools of timers are small.
	repeats int
	// expiry is how long they get to go away by themselves afterwards.
	expiry time.Duration
}

var counters = []counter{
	{"loops", func(a adapter.Alive) int { return a.Loops }, 64, 15 * time.Second},
	{"timers", func(a adapter.Alive) int { return a.Timers }, 64, 65 * time.Second},
	{"listeners", func(a adapter.Alive) int { return a.Listeners }, 1200, 15 * time.Second},
	{"elements", func(a adapter.Alive) int { return a.Elements }, 1200, 15 * time.Second},
}

const (
	// briefRepeats are enough to suspect a leak.
	briefRepeats = 4
	// leastRepeats will do for a round that is too long to repeat as often as its counter asks.
	leastRepeats = 300
	// boundLooks is how often a long test counts. It must have grown between each two.
	boundLooks = 8
	// maxLeakSteps bounds the steps of all the repeats together.
	maxLeakSteps = 4000
	// restartKeys often start a game again, and restartButtons of the page's buttons are tried.
	restartKeys    = "R N Enter Space"
	restartButtons = 6
)

// restarts returns one ending that tries the usual ways of starting again.
func restarts(lab Lab, t *adapter.Tape) ([][]world.Move, error) {
	now, err := lab.Glance(t, adapter.SensePage)
	if err != nil {
		return nil, err
	}
	var moves []world.Move
	for _, e := range now.Usable() {
		if e.Role != "link" && !world.IsField(e) && len(moves) < restartButtons {
			moves = append(moves, world.Click(e))
		}
	}
	for _, key := range lab.KeyControls(restartKeys) {
		moves = append(moves, world.Move{Hold: []world.Control{key}, Tap: true})
	}
	return [][]world.Move{moves}, nil
}

// testLeak shows a game in which each repeat of the tape leaves more alive, and
// the same time without input does not.
func testLeak(lab Lab, t *adapter.Tape, thorough bool) (Outcome, error) {
	start, round := t.Head(t.SetupSteps), closed(t.Steps[t.SetupSteps:])
	if len(round) == 0 || len(round)*briefRepeats > maxLeakSteps {
		return Outcome{}, nil
	}
	look := Look{Senses: adapter.SenseAlive}
	views, err := lab.Play(start, look, slices.Repeat([]Leg{round}, briefRepeats)...)
	if err != nil {
		return Outcome{}, err
	}
	i := slices.IndexFunc(counters, func(c counter) bool { return c.keepsGrowing(views) })
	if i < 0 {
		return Outcome{Verdict: Healthy}, nil
	}
	c := counters[i]
	idle, err := lab.Play(start, look, slices.Repeat([]Leg{withoutInput(round)}, briefRepeats)...)
	if err != nil || 2*c.growth(idle) >= c.growth(views) {
		return Outcome{Verdict: Healthy}, err
	}
	repeats := min(c.repeats, max(leastRepeats, maxLeakSteps/len(round))) / boundLooks * boundLooks
	if thorough {
		verdict, err := c.testBound(lab, start, round, repeats)
		if verdict != Shown {
			return Outcome{Verdict: verdict}, err
		}
	}
	return shown(oracle.Failure{
		Kind: oracle.Leak, Subject: c.name, Severity: oracle.Medium,
		Title: fmt.Sprintf("Each repeat of the same inputs leaves more %s alive", c.name),
		Hint: fmt.Sprintf("There were %d after the first time and %d after %d times, and they were still growing after %d. Look for what these inputs start without ending the one before. A game that gets faster with each restart has this bug.",
			c.count(views[0].Alive), c.count(views[briefRepeats-1].Alive), briefRepeats, repeats),
	}, views[briefRepeats-1]), nil
}

// testBound repeats the round for much longer, to tell a leak from a cache that
// fills up or from things that only last a while.
func (c counter) testBound(lab Lab, start *adapter.Tape, round Leg, repeats int) (Verdict, error) {
	if len(round)*repeats > maxLeakSteps {
		return Moot, nil
	}
	legs := append(slices.Repeat([]Leg{slices.Repeat(round, repeats/boundLooks)}, boundLooks), slices.Repeat([]adapter.Step{wait(lab.Caps, time.Second)}, int(c.expiry.Seconds())))
	bounded := func(views []View) bool { return !c.keepsGrowing(views[:min(len(views), boundLooks)]) }
	views, err := lab.Play(start, Look{Senses: adapter.SenseAlive, Enough: bounded}, legs...)
	if err != nil {
		return Moot, err
	}
	if bounded(views) || 2*c.growth(views) < c.growth(views[:boundLooks]) {
		return Healthy, nil
	}
	return Shown, nil
}

func (c counter) keepsGrowing(views []View) bool {
	for i := 1; i < len(views); i++ {
		if c.count(views[i].Alive) <= c.count(views[i-1].Alive) {
			return false
		}
	}
	return true
}

func (c counter) growth(views []View) int {
	return c.count(views[len(views)-1].Alive) - c.count(views[0].Alive)
}

// closed returns the steps, and then one that lets go of whatever they leave down.
func closed(steps []adapter.Step) Leg {
	var held adapter.Held
	for _, s := range steps {
		held.Track(s.Inputs...)
	}
	if down := held.Presses(); len(down) > 0 {
		return append(slices.Clip(steps), adapter.Step{Inputs: adapter.Release(down), Ticks: 1})
	}
	return steps
}
