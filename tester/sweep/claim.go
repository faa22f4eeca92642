package sweep

import (
	"context"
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
	// canvasOnly is set if a soft lock is judged by the game's canvas alone.
	canvasOnly bool
	// passed is set if the bot's own life saw the state end.
	passed bool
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
	canvasOnly  bool
	// control is as in a contrast, for when a response has to be proved.
	control bool
	// inPlay is set if it was seen after the game had opened. A game that no
	// longer opens then shows nothing, however alike the two faults are.
	inPlay bool
}

func (c claim) target() target {
	return target{failure: c.id(), firstScreen: c.seen.start.Text, canvasOnly: c.canvasOnly, inPlay: len(c.moves) > 0}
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
	if want.Kind.lasts() {
		result, s, err := h.testState(ctx, t, want, thorough)
		if result != alike {
			return nil, err
		}
		return &hit{s, len(t.Steps)}, nil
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

// testState tests for a state at the end of the tape. If the verdict is alike
// it holds, and the sighting describes it.
func (h *harness) testState(ctx context.Context, t *adapter.Tape, want target, thorough bool) (result verdict, s sighting, err error) {
	var at *view
	switch want.Kind {
	case SoftLock:
		if result, at, err = h.probeLock(ctx, t, want, thorough); result == alike {
			s = softLock(at)
		}
	case BlankScreen:
		if result, at, err = h.probeBlank(ctx, t, thorough); result == alike {
			s = blankScreen(at)
		}
	default:
		result, err = h.effectOf(ctx, t, want.Subject, want.control)
		s = deadInput(want.Subject)
	}
	if result == alike && s.Subject != want.Subject && !want.anyPlace {
		result = moot // it is in another scene
	}
	return result, s, err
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
