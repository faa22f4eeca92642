package sweep

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/adapter"
)

const (
	// tries is how often a repro is replayed, and flakyTries how often if one of those missed.
	tries      = 3
	flakyTries = 10
)

// claim is a sighting with the moves that led to it.
type claim struct {
	sighting
	run, step int
	bot       string
	// base is the tape up to the end of the setup.
	base  *adapter.Tape
	moves []move
	// stillFor counts the last of them that changed nothing.
	stillFor int
	// hurried is set if shrinking them ran out of time.
	hurried bool
	// seen is what the bot's own life showed, in case it cannot be replayed.
	seen evidence
}

func (h *harness) tapeOf(c claim) (t *adapter.Tape, ends []int) {
	steps, ends := stepsOf(h.caps, c.moves)
	return extend(c.base, steps), ends
}

// target is a failure to look for.
type target struct {
	failure
	// anyPlace also accepts it at another place, as after an edit to the game,
	// unless that is one of the others.
	anyPlace bool
	others   []failure
	// firstScreen is the text at the start of the game.
	firstScreen []string
	// inPlay is set if it was seen after the game had opened. A game that no
	// longer opens then shows nothing, however alike the two faults are.
	inPlay bool
}

// hit is a target that a replay met.
type hit struct {
	sighting
	// played counts the steps of the tape that it took.
	played int
}

// examine plays the tape once and looks for the target. Unless thorough, it
// takes short cuts that may err either way, which is good enough for shrinking.
func (h *harness) examine(ctx context.Context, t *adapter.Tape, want target, thorough bool) (*hit, error) {
	lasting := func(s func(*view) sighting, holds bool, at *view, err error) (*hit, error) {
		if !holds || err != nil || s(at).Subject != want.Subject {
			return nil, err
		}
		return &hit{s(at), len(t.Steps)}, nil
	}
	switch want.Kind {
	case SoftLock:
		effect, at, err := h.probeLock(ctx, t, want.firstScreen, thorough)
		return lasting(softLock, effect == alike, at, err)
	case BlankScreen:
		holds, at, err := h.staysBlank(ctx, t, thorough)
		return lasting(blankScreen, holds, at, err)
	case DeadInput:
		effect, err := h.effectOf(ctx, t, want.Subject)
		return lasting(func(*view) sighting { return deadInput(want.Subject) }, effect == alike, nil, err)
	}
	game := h.forReplay()
	game.hasty = func() bool { return !thorough && want.Kind == Hang }
	var found *hit
	_, err := h.retrace(ctx, game, t, func(l *life) (bool, error) {
		if l.rec == nil && want.inPlay {
			return true, errDown
		}
		if i := slices.IndexFunc(l.sightings, want.matches); i >= 0 {
			found = &hit{l.sightings[i], l.played}
		}
		return found != nil, nil
	})
	return found, err
}

func (t target) matches(s sighting) bool {
	return s.id() == t.failure || t.anyPlace && s.Kind == t.Kind && s.Subject == t.Subject && !slices.Contains(t.others, s.id())
}

// score is how a tape fared in several replays.
type score struct {
	hits, tries int
	hit         *hit
}

func (s *score) add(found *hit) {
	if s.tries++; found != nil {
		s.hits, s.hit = s.hits+1, found
	}
}

// replay examines the tape until s has so many tries. One that runs out of
// time does not count, and ends it.
func (h *harness) replay(ctx context.Context, t *adapter.Tape, want target, s *score, upTo int) error {
	if want.Kind == Hang && h.game.Traits().Concurrent {
		return h.replayAbreast(ctx, t, want, s, upTo)
	}
	for s.tries < upTo {
		// Once a state has passed the whole test, a brief one shows whether it recurs.
		found, err := h.examine(ctx, t, want, !want.Kind.lasts() || s.hits == 0)
		if err != nil {
			return err
		}
		s.add(found)
	}
	return nil
}

// replayAbreast is replay for a hang, which is mostly waiting.
func (h *harness) replayAbreast(ctx context.Context, t *adapter.Tape, want target, s *score, upTo int) error {
	var mu sync.Mutex
	g, ctx := errgroup.WithContext(ctx)
	for range upTo - s.tries {
		g.Go(func() error {
			found, err := h.examine(ctx, t, want, true)
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				s.add(found)
			}
			return err
		})
	}
	return g.Wait()
}

// standing is what became of a claim.
type standing int

const (
	// dismissed is a suspicion that its test did not bear out.
	dismissed standing = iota
	// unconfirmed was seen, but no replay showed it.
	unconfirmed
	confirmed
)

// settle shrinks and replays a claim. Beside an error, the finding holds what
// was established by then.
func (h *harness) settle(ctx context.Context, c claim) (Finding, standing, error) {
	want := target{failure: c.id(), firstScreen: c.seen.start.Text, inPlay: len(c.moves) > 0}
	if c.doubt != "" {
		return h.describe(c, c.seen, score{}, CaveatDoubtful, c.doubt), unconfirmed, nil
	}
	if !h.replayable(c.base) {
		return h.unshown(c, score{}, errWrote)
	}
	if c.Kind.lasts() {
		if holds, err := h.bearsOut(ctx, c, want); !holds {
			return h.unshown(c, score{}, err)
		}
	}
	short, s, err := h.bestRepro(ctx, c, want)
	if s.hits == 0 {
		return h.unshown(c, s, err)
	}
	short.sighting = s.hit.sighting
	seen, docErr := h.document(ctx, &short)
	if err = cmp.Or(err, docErr); errors.Is(err, errSlow) || errors.Is(err, errDown) {
		err = nil
	}
	if short.hurried {
		return h.describe(short, seen, s, CaveatHurried, "shrinking ran out of time, so a longer run time may give fewer steps"), confirmed, err
	}
	return h.describe(short, seen, s, "", ""), confirmed, err
}

// unshown settles a claim that no replay has shown, and err may say why. What an
// oracle saw stands if it cannot be replayed. A suspicion is nothing without a replay.
func (h *harness) unshown(c claim, s score, err error) (Finding, standing, error) {
	switch {
	case c.Kind.lasts() && (errors.Is(err, errWrote) || errors.Is(err, errDown)):
		return Finding{}, dismissed, nil
	case c.Kind.lasts():
		return Finding{}, dismissed, err
	case errors.Is(err, errWrote) || errors.Is(err, errDown) || errors.Is(err, errSlow):
		return h.describe(c, c.seen, score{}, CaveatNotReplayed, "not replayed: "+quote(err.Error())), confirmed, nil
	case err != nil:
		return h.describe(c, c.seen, score{}, CaveatNotReplayed, "not replayed: the sweep was stopped"), unconfirmed, err
	}
	return h.describe(c, c.seen, s, CaveatNotReproduced, "no replay showed it again"), unconfirmed, nil
}

// bearsOut gives a suspicion its test. A game that never responded is not soft-locked.
func (h *harness) bearsOut(ctx context.Context, c claim, want target) (bool, error) {
	if c.Kind == SoftLock {
		if result, err := h.respondsAtStart(); result != different {
			return false, err
		}
	}
	t, _ := h.tapeOf(c)
	found, err := h.examine(ctx, t, want, true)
	return found != nil, err
}

// bestRepro returns the shrunk claim, unless it misses where the whole one does not.
func (h *harness) bestRepro(ctx context.Context, whole claim, want target) (claim, score, error) {
	short, err := h.shrink(ctx, whole, want)
	if err != nil {
		return whole, score{}, err
	}
	shortScore, err := h.measure(ctx, short, want)
	if err != nil || shortScore.hits == shortScore.tries || reflect.DeepEqual(short.moves, whole.moves) {
		return short, shortScore, err
	}
	wholeScore, err := h.measure(ctx, whole, want)
	if shortScore.hits == 0 || wholeScore.hits == wholeScore.tries && wholeScore.hits > 0 {
		return whole, wholeScore, err
	}
	return short, shortScore, err
}

// measure replays a claim a few times, and more if it turns out to be flaky
// and a replay is cheap.
func (h *harness) measure(ctx context.Context, c claim, want target) (s score, err error) {
	t, _ := h.tapeOf(c)
	if err = h.replay(ctx, t, want, &s, tries); err == nil && s.hits < s.tries && !c.Kind.lasts() && c.Kind != Hang {
		err = h.replay(ctx, t, want, &s, flakyTries)
	}
	return s, err
}
