package tester

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/replay"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

// maxParallelTwins bounds the games that are open at once.
const maxParallelTwins = 4

// use is one use of an input that reached the game.
type use struct {
	turn.Use
	// at is where it stands on the tape of the try, which counts the rewinds before it.
	at  replay.Use
	try int
	// after is the picture that its turn answered.
	after int
}

// noteUses finds the inputs of a turn on the tape, where the turn began at step
// from. A picture from the middle of a turn says nothing about the presses after
// it, so an input's last press is a use of its own.
func (r *run) noteUses(t turn.Turn, from int) {
	steps := r.live.Tape().Steps
	for _, u := range t.Uses() {
		at := replay.Use{Press: u.Press, To: len(steps)}
		var presses []int
		for i := from; i < len(steps); i++ {
			if slices.ContainsFunc(steps[i].Inputs, at.Is) {
				presses = append(presses, i)
			}
		}
		if len(presses) == 0 {
			continue // the turn ended before it
		}
		for _, at.From = range slices.Compact([]int{presses[0], presses[len(presses)-1]}) {
			r.uses = append(r.uses, use{Use: u, at: at, try: r.live.Rewinds(), after: r.note.Frames})
		}
	}
}

// input is a control or a gesture, with what is being measured about it.
type input struct {
	name    string
	guessed bool
	// open are the uses that no twin has spoken for yet.
	open []use
	// doubted is set if the tester doubted the input, and doubtedAt is the first
	// picture that it cited for that, or zero.
	doubted   bool
	doubtedAt int
	effects   []store.Effect
}

// inputs gathers the uses by input, in order of first use. An action and its
// key are one input, under whichever name was used first.
func (r *run) inputs() []*input {
	var all []*input
	byIdentity := map[string]*input{}
	for _, u := range r.uses {
		in := byIdentity[u.Identity()]
		if in == nil {
			in = &input{name: u.Name, guessed: u.Guessed}
			in.doubted, in.doubtedAt = r.doubts(u)
			byIdentity[u.Identity()], all = in, append(all, in)
		}
		in.open = append(in.open, u)
	}
	return all
}

// doubts reports whether the tester's answers doubt the input, by any of its names.
func (r *run) doubts(u use) (doubted bool, firstPicture int) {
	seen := honesty.Seen{Observations: r.note.Observations, Questions: r.note.OpenQuestions}
	names := []string{u.Name, string(u.Key)}
	if u.Verb != turn.Tap && u.Verb != turn.Hold {
		names = []string{string(u.Verb)}
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		pictures, found := seen.Doubts(name)
		if len(pictures) > 0 {
			return true, slices.Min(pictures)
		}
		doubted = doubted || found
	}
	return doubted, 0
}

// runTwins measures each input in two rounds, those that the tester doubted
// first. A twin parts from the session at the first use that does something, and
// shows nothing of the later ones, so the second round leaves out only those.
func (r *run) runTwins(ctx context.Context, own replay.Record) []store.Effect {
	inputs := r.inputs()
	doubted := slices.DeleteFunc(slices.Clone(inputs), func(in *input) bool { return !in.doubted })
	others := slices.DeleteFunc(slices.Clone(inputs), func(in *input) bool { return in.doubted })
	for _, round := range [][]*input{doubted, doubted, others, others} {
		r.runRound(ctx, own, round)
	}
	// A twin covers one try, and an input is not dead until it has failed in all of them.
	settled := func(in *input) bool { return len(in.open) == 0 || !didNothing(in.effects, in.name) }
	for left := slices.Clone(inputs); len(left) > 0; {
		left = slices.DeleteFunc(left, settled)
		r.runRound(ctx, own, left)
	}
	var effects []store.Effect
	for _, in := range inputs {
		effects = append(effects, in.effects...)
	}
	return effects
}

// runRound runs the next twin of each input, several at once if the game allows that.
func (r *run) runRound(ctx context.Context, own replay.Record, inputs []*input) {
	var group errgroup.Group
	group.SetLimit(1)
	if r.game.Traits().Concurrent {
		group.SetLimit(min(runtime.GOMAXPROCS(0), maxParallelTwins))
	}
	for _, in := range inputs {
		group.Go(func() error { r.runTwin(ctx, own, in); return nil })
	}
	_ = group.Wait() // a twin that fails is an outcome, and no error
}

// runTwin measures the next of an input's open uses, if it has any.
func (r *run) runTwin(ctx context.Context, own replay.Record, in *input) {
	uses := in.next()
	if len(uses) == 0 {
		return
	}
	effect := in.effectOf(uses)
	twin := replay.Twin{Record: own, Try: uses[0].try, Noise: replay.NoiseOf(r.note.Repeat)}
	for _, u := range uses {
		twin.Uses = append(twin.Uses, u.at)
	}
	parted, err := guard.Value(func() (int, error) { return twin.Run(ctx, r.game) })
	switch {
	case err != nil:
		effect.Outcome, effect.Reason = store.EffectUnmeasured, r.reason(ctx, err).Error()
		in.open = nil
	case parted > 0:
		effect.Outcome, effect.Picture = store.EffectChanged, parted
		uses = slices.DeleteFunc(uses, func(u use) bool { return u.after >= parted })
	default:
		effect.Outcome = store.EffectNone
	}
	in.open = slices.DeleteFunc(in.open, func(u use) bool { return slices.Contains(uses, u) })
	in.effects = append(in.effects, effect)
}

// next returns the uses for the input's next twin. They are all from one try,
// since a twin plays one tape.
func (in *input) next() []use {
	uses := in.open
	if len(in.effects) > 0 && in.doubtedAt > 0 {
		// Start at the turn that led to the picture that the tester complained of.
		following := slices.IndexFunc(uses, func(u use) bool { return u.after >= in.doubtedAt })
		if following < 0 {
			following = len(uses)
		}
		if following > 0 {
			uses = uses[slices.IndexFunc(uses, func(u use) bool { return u.after == uses[following-1].after }):]
		}
	}
	return slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return u.try != uses[0].try })
}

func (in *input) effectOf(uses []use) store.Effect {
	effect := store.Effect{Input: in.name, Guessed: in.guessed, Later: len(in.effects) > 0}
	for _, u := range uses {
		effect.After = append(effect.After, u.after)
	}
	effect.After = slices.Compact(effect.After)
	return effect
}

// didNothing reports whether every twin of the input was measured, and none changed a picture.
func didNothing(effects []store.Effect, name string) bool {
	outcomes := map[store.EffectOutcome]bool{}
	for _, e := range effects {
		outcomes[e.Outcome] = outcomes[e.Outcome] || e.Input == name
	}
	return outcomes[store.EffectNone] && !outcomes[store.EffectChanged] && !outcomes[store.EffectUnmeasured]
}

// heldOnly returns the inputs that were held and never tapped, where that may
// explain a complaint: the tester doubted them, or they did nothing. A throttle
// that works is rightly only held.
func (r *run) heldOnly() []string {
	var presses []honesty.Press
	for _, in := range r.inputs() {
		if !in.doubted && !didNothing(r.note.Effects, in.name) {
			continue
		}
		for _, u := range in.open {
			presses = append(presses, honesty.Press{Input: in.name, Held: u.Verb == turn.Hold})
		}
	}
	return honesty.HeldOnly(presses)
}
