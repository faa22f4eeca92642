package oracle

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// ErrStalled comes beside a hang that the adapter did not declare: the sweep
// gave up on a slow step, in a game that is already known to hang.
var ErrStalled = errors.New("a step stalled")

// Watcher shows the steps of one playthrough to the oracles.
type Watcher struct {
	rules *world.Rules

	// Failures are what the oracles have reported so far, each once.
	Failures []Failure
	// Fault is set once the game can go no further, and Stalled if that is only
	// an [ErrStalled].
	Fault   *adapter.Fault
	Stalled bool
	// Played counts the steps of the tape so far.
	Played int
	// Overflowed is set if more went wrong than the adapter could list, and
	// Crowded if more did than Failures holds. Either way, a failure may be missing.
	Overflowed, Crowded bool

	// now is the game after the latest step, and before is the game before it.
	// Before is nil if the step was no play: at boot, in a setup, or a mere look.
	before, now *world.State
	// leapt is set if before is nil only because the step [Watcher.leaps].
	leapt bool
	// prior is the game before the tape's last step, however often it was looked at since.
	prior *world.State
	// tick counts the ticks since boot.
	tick int
	// releasedAt holds, for each action that was tried, the tick up to which it was down.
	releasedAt map[string]int
	// reached holds the furthest that each row of the table has got.
	reached []Reach
	// severity is that of the oracle which is looking now.
	severity Severity

	// What single oracles remember. Each is explained beside its oracle. A map
	// or a slice that is modified here must also be copied in Clone.
	errors errorMemory
	text   textMemory
	ground groundMemory
	damage damage
	unpaid string
}

// NewWatcher returns a watcher for a game that is about to boot.
func NewWatcher(r *world.Rules) *Watcher {
	return &Watcher{rules: r, reached: make([]Reach, len(table)), releasedAt: map[string]int{}}
}

// Clone returns a watcher that goes on from here by itself, beside a game that
// was restored to here.
func (w *Watcher) Clone() *Watcher {
	c := *w
	c.Failures, c.reached, c.releasedAt = slices.Clip(w.Failures), slices.Clone(w.reached), maps.Clone(w.releasedAt)
	c.text.wellFormed, c.ground.surveyed = maps.Clone(w.text.wellFormed), maps.Clone(w.ground.surveyed)
	return &c
}

// Observe takes what a step returned, and lets each oracle look. It returns
// err, unless that is the game's own fault, which is a failure like any other.
func (w *Watcher) Observe(s adapter.Step, obs adapter.Observation, err error) error {
	return w.observe(w.now, s, obs, err)
}

// ObserveSetup is [Watcher.Observe] for a step of the owner's setup. A setup
// may put the player anywhere, so the step is not compared with the one before.
func (w *Watcher) ObserveSetup(s adapter.Step, obs adapter.Observation, err error) error {
	return w.observe(nil, s, obs, err)
}

func (w *Watcher) observe(before *world.State, s adapter.Step, obs adapter.Observation, err error) error {
	fault, isFault := errors.AsType[*adapter.Fault](err)
	if err != nil && !isFault {
		return err
	}
	w.before, w.now = nil, w.rules.Read(obs, w.now)
	w.Fault, w.Stalled = fault, errors.Is(err, ErrStalled)
	if len(s.Inputs) > 0 || s.Ticks > 0 {
		w.before, w.prior = before, before
		w.Played++
	}
	w.leapt = w.before != nil && w.leaps(s)
	if w.leapt {
		w.before = nil
	}
	if w.Played == 0 {
		w.prior = w.now
	}
	w.noteActions(s.Inputs)
	w.tick += s.Ticks
	if slices.ContainsFunc(obs.Incidents, func(in adapter.Incident) bool { return in.Kind == adapter.IncidentOverflow }) {
		w.Overflowed = true
	}
	for i := range table {
		if o := &table[i]; o.check != nil {
			w.severity = o.Severity
			w.reached[i] = max(w.reached[i], o.check(w))
		}
	}
	return nil
}

// leaps reports whether too much may happen in a step for its two ends to be
// compared. In one long step of a route, a key may be both found and spent.
func (w *Watcher) leaps(s adapter.Step) bool {
	return s.Ticks > w.rules.StepTicks() || slices.ContainsFunc(s.Inputs, func(in adapter.Input) bool {
		return in.Kind == adapter.InputReload || in.Kind == adapter.InputHide || in.Kind == adapter.InputResize
	})
}

// Now returns the game after the latest step.
func (w *Watcher) Now() *world.State { return w.now }

// Failed reports whether the game can go no further.
func (w *Watcher) Failed() bool { return w.Fault != nil }

// Broken reports whether any failure so far [Failure.Breaks] the game.
func (w *Watcher) Broken() bool { return slices.ContainsFunc(w.Failures, Failure.Breaks) }

// Reached yields how far each oracle has got in this playthrough.
func (w *Watcher) Reached() iter.Seq2[Kind, Reach] {
	return func(yield func(Kind, Reach) bool) {
		for i, o := range table {
			if !yield(o.Kind, w.reached[i]) {
				return
			}
		}
	}
}

// Lacks returns what the kind's oracle needs, if this playthrough has not had it.
func (w *Watcher) Lacks(kind Kind) string {
	able := w.reached[kind.index()] > Unable
	switch kind {
	case BlankScreen:
		able = w.rules.Caps.Pictures
	case BrokenText: // a screen with no text has none that is broken
		able = able || w.rules.Caps.Senses.Has(adapter.SenseText) || len(w.now.Labels) > 0
	default:
		able = able || kind.Lasting()
	}
	if able {
		return ""
	}
	return table[kind.index()].Needs
}

// The rest of this file is for the oracles to use.

// report keeps a failure that the latest step brought about.
func (w *Watcher) report(f Failure) { w.reportSince(w.onset(true), f) }

// reportSince keeps a failure that began earlier, unless it was already reported.
func (w *Watcher) reportSince(began onset, f Failure) {
	// More than a sweep keeps, so that the run notices when there are too many.
	const limit = 2 * MaxFailures
	f = f.After(w.now)
	f.LastGood, f.Before, f.AtBoot = began.lastGood, began.before, w.Played == 0
	f.Severity = cmp.Or(f.Severity, w.severity)
	inClass := 0
	for _, earlier := range w.Failures {
		// One that was in doubt at first may be reported again without the doubt.
		if earlier.Key() == f.Key() && (f.Doubt != "" || earlier.Doubt == "") {
			return
		}
		if earlier.Class() == f.Class() {
			inClass++
		}
	}
	if inClass < limit {
		w.Failures = append(w.Failures, f)
	} else {
		w.Crowded = true
	}
}

// onset is when a condition began to hold. In the zero value it does not hold.
type onset struct {
	holds bool
	tick  int
	// lastGood and before are those of the Failure, if it comes to one.
	lastGood int
	before   *world.State
}

func (w *Watcher) onset(holds bool) onset { return onset{holds, w.tick, max(0, w.Played-1), w.prior} }

// lasted updates o, and reports whether its condition has now held for so many
// steps. A turn-based game has nothing in passing, so there one step is enough.
func (w *Watcher) lasted(o *onset, holds bool, steps int) bool {
	if holds != o.holds {
		*o = w.onset(holds)
	}
	return holds && w.tick-o.tick >= w.ticksOf(steps)
}

// ticksOf returns the ticks of so many steps in a real-time game, and zero in a turn-based one.
func (w *Watcher) ticksOf(steps int) int { return w.rules.Pace(0, steps) * w.rules.StepTicks() }

// inPlay reports whether w.before can be compared with w.now: the step was
// play, it did not fail, and the game was not over when it began.
func (w *Watcher) inPlay() bool { return w.before != nil && !w.Failed() && !w.before.Ended }

// change returns a stat before and after the step, if the game gave it both times.
func (w *Watcher) change(stat string) (before, after float64, ok bool) {
	before, had := w.before.Stats[stat]
	after, has := w.now.Stats[stat]
	return before, after, had && has
}

// stillDown stands in releasedAt for an action that has not been let go.
const stillDown = -1

func (w *Watcher) noteActions(inputs []adapter.Input) {
	for _, in := range inputs {
		switch {
		case in.Kind != adapter.InputAction:
		case in.Down:
			w.releasedAt[in.Name] = stillDown
		default:
			w.releasedAt[in.Name] = w.tick + 1
		}
	}
}

// tried reports whether the action has been down at any time.
func (w *Watcher) tried(action string) bool { _, ok := w.releasedAt[action]; return ok }

// pressed reports whether the action was down in this step, or just before it.
func (w *Watcher) pressed(action string) bool {
	at, ok := w.releasedAt[action]
	return ok && (at == stillDown || w.tick-at <= w.ticksOf(2))
}
