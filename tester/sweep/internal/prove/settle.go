package prove

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// Suspect is a failure that has not been replayed yet, with the moves that led to it.
type Suspect struct {
	oracle.Failure
	// Bot met it in the run with that index, after so many steps of that run.
	Bot       string
	Run, Step int
	// From names the route that Base follows, and Placed is set if that route puts the player somewhere.
	From   string
	Placed bool
	// Condition names the condition that it was met under. On is the game on that
	// condition's machine, if it has one.
	Condition string
	On        *Game
	// Base is the tape that the moves follow: the setup, and then any route.
	Base  *adapter.Tape
	Moves []world.Move
	// StillFor counts the last moves that changed nothing.
	StillFor int
	// CanvasOnly is set if a soft lock is judged by the game's canvas alone.
	CanvasOnly bool
	// Recovered is set if the bot itself saw a blank screen come back.
	Recovered bool
	// Seen is what the bot's own playthrough showed, in case it cannot be replayed.
	Seen Evidence
}

// tapeOf returns the suspect's whole tape. The ends are as [world.Rules.Steps] gives them.
func (g *Game) tapeOf(s Suspect) (t *adapter.Tape, ends []int) {
	steps, ends := cmp.Or(s.On, g).Steps(s.Moves)
	return extend(s.Base, steps), ends
}

func (s Suspect) target() target {
	return target{Key: s.Key(), firstScreen: s.Seen.Start.Text, canvasOnly: s.CanvasOnly, inPlay: len(s.Moves) > 0}
}

// Standing is what became of a suspect.
type Standing int

// The standings.
const (
	Dismissed   Standing = iota // it was only a guess, and nothing bore it out
	Unconfirmed                 // it was seen, but is not claimed
	Unsettled                   // likewise, and the sweep cannot be called clean either
	Confirmed                   // it is a finding
)

// Result is a suspect once it is settled. Its Moves and Seen are those of the
// shortest repro that was found.
type Result struct {
	Suspect
	Standing Standing
	// Reproduced of Tries replays showed the failure.
	Reproduced, Tries int
	// Hurried is set if shrinking ran out of time.
	Hurried bool
	// Obstacle is what kept the replays from showing it, if anything did.
	Obstacle error
	// Untested says why a lasting failure could not be tested, if it could not.
	Untested string
}

// Slow reports whether the replays ran out of time.
func (r Result) Slow() bool { return errors.Is(r.Obstacle, ErrSlow) }

// Settle tests, shrinks and replays a suspect. An error means that the sweep
// cannot go on, and the result then holds what was established so far.
func (g *Game) Settle(ctx context.Context, s Suspect) (Result, error) {
	if s.Doubt != "" && !s.Kind.Lasting() {
		return doubtful(s), nil
	}
	s, err := g.withoutCondition(ctx, s)
	if err != nil {
		return unshown(s, 0, err)
	}
	return cmp.Or(s.On, g).settle(ctx, s)
}

func (g *Game) settle(ctx context.Context, s Suspect) (Result, error) {
	if !g.Replayable(s.Base) {
		return unshown(s, 0, errWrote)
	}
	if s.Kind.Lasting() {
		holds, err := g.saving().bearsOut(ctx, &s)
		if !holds {
			return unshown(s, 0, err)
		}
		if s.Doubt != "" {
			return doubtful(s), nil
		}
	}
	r, replays, err := g.bestRepro(ctx, s)
	if replays.hits == 0 {
		return unshown(s, replays.tries, err)
	}
	r.Failure = replays.hit.Failure
	if r.Hindered {
		return doubtful(r.Suspect), unlessObstacle(err)
	}
	r.Standing, r.Doubt, r.Reproduced, r.Tries = Confirmed, "", replays.hits, replays.tries
	return r, unlessObstacle(cmp.Or(err, g.gatherEvidence(ctx, &r.Suspect)))
}

// doubtful settles a suspect that the game may not be to blame for.
func doubtful(s Suspect) Result {
	r := Result{Suspect: s, Standing: Unconfirmed}
	if s.Hindered {
		r.Standing = Unsettled
	}
	if s.Kind.Lasting() {
		r.Untested = s.Doubt
	}
	return r
}

// unlessObstacle drops an error that only kept one suspect from its replays.
func unlessObstacle(err error) error {
	for _, obstacle := range []error{ErrSlow, ErrDown, errWrote, errUnclear, errNoControl} {
		if errors.Is(err, obstacle) {
			return nil
		}
	}
	return err
}

// unshown settles a suspect that none of so many replays showed. If something
// kept them from it, err says what.
func unshown(s Suspect, tries int, err error) (Result, error) {
	r, fatal := Result{Suspect: s, Standing: Unconfirmed, Tries: tries, Obstacle: err}, unlessObstacle(err)
	lasting := s.Kind.Lasting()
	if fatal != nil {
		r.Obstacle = errors.New("the sweep was stopped")
	} else if lasting && err != nil && (r.Slow() || !s.Recovered) {
		r.Untested = world.Quote(err.Error())
	}
	switch {
	case r.Slow() && s.Kind == oracle.Leak:
		// Its test is long by design, and until it ends any healthy cache looks the same.
	case r.Slow():
		r.Standing = Unsettled
	case s.Guessed, lasting && r.Untested == "", errors.Is(err, errNoControl):
		r.Standing = Dismissed
	case err == nil:
		// It was replayed in full, and did not happen again.
	case s.Hindered, s.Kind == oracle.BlankScreen, tries > 0:
		r.Standing = Unsettled
	case !lasting && fatal == nil:
		// An oracle saw it happen and it cannot be replayed at all, so it stands with that caveat.
		r.Standing = Confirmed
	}
	return r, fatal
}

// bearsOut tests a lasting failure, and gives the suspect any doubt that the test raises.
//
// That a probe changes nothing shows a soft lock only if the same probe, looked
// at in the same way, does change the game's first screen.
func (g *Game) bearsOut(ctx context.Context, s *Suspect) (bool, error) {
	if s.Kind == oracle.SoftLock {
		atStart, err := g.startResponds()
		if atStart != Different {
			return false, cmp.Or(err, errNoControl)
		}
	}
	t, _ := g.tapeOf(*s)
	// A leak's thorough test repeats the tape hundreds of times, so it waits until that is shrunk.
	verdict, f, err := g.testLasting(ctx, t, s.target(), s.Kind != oracle.Leak)
	if verdict == Unknown {
		return false, cmp.Or(err, errUnclear)
	}
	if verdict != Same {
		return false, err
	}
	if s.CanvasOnly {
		atStart, err := g.canvasResponds()
		if err != nil {
			return false, err
		}
		if atStart != Different {
			s.CanvasOnly = false // the canvas is only a backdrop, so the whole page counts
			return g.bearsOut(ctx, s)
		}
	}
	s.Doubt, s.Hindered = f.Doubt, f.Hindered
	return true, err
}

// bestRepro shrinks the suspect and replays it. If the short moves miss where
// the bot's own do not, it keeps the bot's.
func (g *Game) bestRepro(ctx context.Context, whole Suspect) (Result, score, error) {
	want := whole.target()
	short, err := g.saving().shrink(ctx, whole, want)
	if err != nil {
		return short, score{}, err
	}
	shortScore, err := g.measure(ctx, short.Suspect, want)
	if err != nil || shortScore.hits == shortScore.tries || reflect.DeepEqual(short.Moves, whole.Moves) {
		return short, shortScore, err
	}
	wholeScore, err := g.measure(ctx, whole, want)
	if shortScore.hits == 0 || wholeScore.hits == wholeScore.tries && wholeScore.hits > 0 {
		return Result{Suspect: whole}, wholeScore, err
	}
	return short, shortScore, err
}
