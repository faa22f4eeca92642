package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/prove"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

const (
	// recentMoves is the end of a run that is compared with a twin.
	recentMoves = 20
	// maxRepeats is how often a run suspects a lasting failure in one situation.
	maxRepeats = 2
)

// collect makes suspects of the failures that the oracles have newly reported.
func (a *attempt) collect() {
	for _, f := range a.Failures[a.collected:] {
		a.suspect(f)
	}
	a.collected = len(a.Failures)
}

// collectPictured also gives the new suspects a picture, in case they cannot be replayed for one.
func (a *attempt) collectPictured(ctx context.Context) error {
	had := len(a.suspects)
	a.collect()
	if len(a.suspects) == had {
		return nil
	}
	png, err := a.Picture(ctx)
	for i := had; i < len(a.suspects); i++ {
		a.suspects[i].Seen.PNG = png
	}
	a.collect() // the game may have failed to give one
	return err
}

// suspect keeps a failure with the moves that led to it, unless the run has had it already.
func (a *attempt) suspect(f oracle.Failure) {
	inClass, repeats := 0, 0
	for _, earlier := range slices.Concat(a.run.Suspects, a.suspects) {
		if earlier.Class() != f.Class() {
			continue
		}
		inClass++
		if earlier.Key() == f.Key() && (!f.Kind.Lasting() || a.repeatsLock(earlier)) {
			repeats++
		}
	}
	switch {
	case repeats == maxRepeats, repeats > 0 && !f.Kind.Lasting():
	case inClass >= oracle.MaxFailures:
		a.run.Tally.Drop(f.Class())
	default:
		a.suspects = append(a.suspects, a.suspectOf(f, a.moves))
	}
}

// repeatsLock reports whether the game now stands still where it did for an earlier suspect.
func (a *attempt) repeatsLock(earlier prove.Suspect) bool {
	then, now := earlier.Seen.End, a.Now()
	switch {
	case earlier.Kind != oracle.SoftLock:
		return false
	case then.Located && now.Located:
		return then.Avatar == now.Avatar
	}
	return now.Stateful() && a.run.game.Digest(then) == a.run.game.Digest(now)
}

func (a *attempt) suspectOf(f oracle.Failure, moves []world.Move) prove.Suspect {
	return prove.Suspect{
		Failure: f, Bot: a.run.opts.Bot.Name, Run: a.run.opts.Index, Step: a.run.Steps,
		From: a.run.opts.From.Name, Placed: a.run.opts.From.Placed,
		Moves: slices.Clip(moves), StillFor: a.still.moves, CanvasOnly: f.Kind == oracle.SoftLock && a.playsOnCanvas(),
		Seen: prove.Evidence{Start: a.Start, LastGood: f.Before, End: a.Now(), PNG: a.png},
	}
}

// suspectLasting suspects a lasting failure, unless an error or a followed link explains it.
func (a *attempt) suspectLasting(f oracle.Failure) {
	if !a.Broken() && !a.leftGame() {
		a.suspect(f)
	}
}

// leftGame reports whether a link has led to a page that has nothing but links,
// such as the credits.
func (a *attempt) leftGame() bool {
	from, at := a.Start.Page, a.Now().Page
	if from == nil || at == nil || from.URL == at.URL || a.Now().Stateful() {
		return false
	}
	return !slices.ContainsFunc(at.Elements, func(e adapter.Element) bool {
		return e.Tag == "canvas" || e.Interactive && e.Role != "link"
	})
}

// lookAtScreen takes a picture, and suspects a blank screen if it shows nothing.
func (a *attempt) lookAtScreen(ctx context.Context) (err error) {
	if a.png != nil || len(a.moves) == 0 {
		return nil
	}
	a.png, err = a.Picture(ctx)
	if err != nil || a.png == nil {
		a.collect()
		return err
	}
	now := a.Now()
	a.run.Tally.Reach(oracle.BlankScreen, oracle.Exercised)
	_, a.blank, err = now.Blank(a.png)
	if err != nil || !a.blank {
		a.drew = true
		a.noteRecovery()
		return err
	}
	// A page that never had anything in it is not a game that has gone blank.
	_, hasCanvas := now.Screen(a.run.game.Viewport())
	expected := a.drew || len(a.Start.Text) > 0 || !a.MissesScript() && (hasCanvas || now.Stateful())
	if expected && !now.Ended {
		// While the screen stays blank, the first pictures of it and the latest are enough.
		a.keepFirst(maxRepeats-1, func(s prove.Suspect) bool { return s.Kind == oracle.BlankScreen && !s.Recovered })
		a.suspectLasting(oracle.BlankScreenAt(now))
	}
	return nil
}

// noteRecovery marks the blank screens that the bot has now seen end. Most are
// fades, so a run keeps only its first few.
func (a *attempt) noteRecovery() {
	for i, s := range a.suspects {
		a.suspects[i].Recovered = s.Kind == oracle.BlankScreen
	}
	room := maxRepeats
	for _, s := range a.run.Suspects {
		if s.Recovered {
			room--
		}
	}
	a.keepFirst(room, func(s prove.Suspect) bool { return s.Recovered })
}

// keepFirst drops the playthrough's suspects that match, after the first n.
func (a *attempt) keepFirst(n int, match func(prove.Suspect) bool) {
	a.suspects = slices.DeleteFunc(a.suspects, func(s prove.Suspect) bool {
		if !match(s) {
			return false
		}
		n--
		return n < 0
	})
}

// checkStillness suspects a soft lock once every essential control has been
// tried, and for a while nothing has moved.
func (a *attempt) checkStillness() {
	r := a.run
	if a.still.moved {
		r.Tally.Reach(oracle.SoftLock, oracle.Exercised)
	}
	if a.Now().Ended || a.still.moves < r.patience || !a.still.triedAll(r.game.Essentials()) {
		return
	}
	a.suspectLock()
	a.frozen = true
	// It may be a cut scene, which the next playthrough should sit out. In a
	// turn-based game with an avatar, cut scenes take no turns.
	if !r.game.TurnBased() || !a.Now().Located {
		r.patience *= 2
	}
}

func (a *attempt) suspectLock() {
	if ending := a.run.game.AnnouncedEnd(a.Now(), a.Start.Text); ending != "" {
		a.run.Tally.Endings.note(ending)
	} else {
		a.suspectLasting(oracle.SoftLockAt(a.Now()))
	}
}

// checkLastMoves suspects a soft lock if the run's last moves made no difference.
// In a game with no avatar and no turns, this is the only sign of one.
func (a *attempt) checkLastMoves(ctx context.Context) error {
	game, t, from := a.run.game, a.Tape(), max(0, len(a.moves)-recentMoves)
	moving := a.still.moved && a.still.moves < recentMoves
	gaveInput := slices.ContainsFunc(a.moves[from:], func(m world.Move) bool { return !m.Idle() })
	if a.Failed() || a.Broken() || a.Now().Ended || moving || !gaveInput || !game.Replayable(t) {
		return nil
	}
	earlier, _ := game.Steps(a.moves[:from])
	same, err := game.EndsAlike(ctx, a.Playthrough, a.led+len(earlier), a.png, a.playsOnCanvas())
	if errors.Is(err, prove.ErrSlow) {
		// Nothing has ruled a lock out, so the full test has to.
		same, err, a.run.Cut = true, nil, true
	}
	if err != nil {
		return err
	}
	a.run.Tally.Reach(oracle.SoftLock, oracle.Exercised)
	if same {
		a.suspectLock()
	}
	return nil
}

// playsOnCanvas reports whether a soft lock should be judged by the canvas
// alone. A page's own controls, such as a mute button, go on working when the
// game's loop is dead. So they are left out if the game gives no state, its canvas
// is not blank, and no new control has appeared beside it.
func (a *attempt) playsOnCanvas() bool {
	first, now := a.Start.Usable(), a.Now()
	appeared := func(e adapter.Element) bool {
		return !slices.ContainsFunc(first, func(old adapter.Element) bool { return old.Ref == e.Ref })
	}
	return !a.blank && !now.Stateful() && a.run.game.AroundCanvas(now) != nil && !slices.ContainsFunc(now.Usable(), appeared)
}

// stillness tracks for how long input has changed nothing.
type stillness struct {
	// moved is set once the avatar has moved in this playthrough.
	moved bool
	// moves counts those since anything changed, and tried names their controls.
	moves int
	tried []string
	// digest is that of the state digested, kept so that it is worked out only once.
	digest   uint64
	digested *world.State
}

func (s *stillness) note(r *world.Rules, m world.Move, before, after *world.State) {
	changed := true // unless the game's state says otherwise: pictures are too slow to ask
	switch {
	case before.Located && after.Located && (s.moved || before.Avatar != after.Avatar):
		changed, s.moved = before.Avatar != after.Avatar, true
	case r.TurnBased() && after.Stateful():
		if s.digested != before {
			s.digest = r.Digest(before)
		}
		digest := r.Digest(after)
		changed, s.digest, s.digested = digest != s.digest, digest, after
	}
	if changed {
		s.moves, s.tried = 0, s.tried[:0]
		return
	}
	s.moves++
	for _, c := range m.Hold {
		if !slices.Contains(s.tried, c.Name) {
			s.tried = append(s.tried, c.Name)
		}
	}
}

func (s *stillness) triedAll(controls []world.Control) bool {
	return !slices.ContainsFunc(controls, func(c world.Control) bool { return !slices.Contains(s.tried, c.Name) })
}
