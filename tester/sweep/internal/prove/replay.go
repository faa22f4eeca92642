package prove

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
)

const (
	// tries is how often a repro is replayed, and flakyTries how often if one of those missed.
	tries      = 3
	flakyTries = 10
)

// target is the failure that a replay looks for.
type target struct {
	oracle.Key
	// anyPlace also accepts the failure at another place, since an edit to the
	// game may have moved it. A failure that is among others never counts.
	anyPlace bool
	others   []oracle.Key
	// firstScreen is the text at the start of the game, which announces no ending.
	firstScreen []string
	// canvasOnly is set if only the game's canvas counts for a soft lock.
	canvasOnly bool
	// beyondNoise is set if the game counts as responding only where input makes
	// more difference than two runs of the same inputs show by themselves.
	beyondNoise bool
	// inPlay is set if the failure was seen after the game had opened. A game that
	// no longer opens then does not show it, however alike the two faults are.
	inPlay bool
}

func (t target) matches(f oracle.Failure) bool {
	return f.Key() == t.Key || t.anyPlace && f.Kind == t.Kind && f.Subject == t.Subject && !slices.Contains(t.others, f.Key())
}

// hit is a target that a replay met.
type hit struct {
	oracle.Failure
	// played counts the steps of the tape that it took.
	played int
}

// examine plays the tape once, and returns the target if it meets it. Unless it
// is thorough, it takes short cuts that may err either way. That is good enough
// for shrinking, whose result is replayed thoroughly.
func (g *Game) examine(ctx context.Context, t *adapter.Tape, want target, thorough bool) (*hit, error) {
	if want.Kind.Lasting() {
		verdict, f, err := g.testLasting(ctx, t, want, thorough)
		if verdict != Same {
			return nil, err
		}
		return &hit{f, len(t.Steps)}, nil
	}
	game := g.forReplay()
	game.hasty = func() bool { return !thorough && want.Kind == oracle.Hang }
	var found *hit
	_, err := g.watch(ctx, game, t, func(p *Playthrough) (bool, error) {
		if !p.Opened() && want.inPlay {
			return true, ErrDown
		}
		if i := slices.IndexFunc(p.Failures, want.matches); i >= 0 {
			found = &hit{p.Failures[i], p.Played}
		}
		return found != nil, nil
	})
	return found, err
}

// score is how a tape fared in several replays.
type score struct {
	hits, tries int
	// hit is the last one, if there was any.
	hit *hit
}

func (s *score) add(found *hit) {
	s.tries++
	if found != nil {
		s.hits, s.hit = s.hits+1, found
	}
}

// replay examines the tape until s has so many tries. A try that gives an error
// does not count, and is the last.
func (g *Game) replay(ctx context.Context, t *adapter.Tape, want target, s *score, upTo int) error {
	if want.Kind == oracle.Hang && cap(g.slots) > 1 {
		return g.replayAtOnce(ctx, t, want, s, upTo)
	}
	for s.tries < upTo {
		// Once a lasting failure has passed the thorough test, a brief one shows whether it recurs.
		found, err := g.examine(ctx, t, want, !want.Kind.Lasting() || s.hits == 0)
		if err != nil {
			return err
		}
		s.add(found)
		if s.hits == 0 && want.Kind == oracle.Leak {
			break // its thorough test is long, and a cache that filled up once will do so again
		}
	}
	return nil
}

// replayAtOnce is replay for a hang. That is mostly waiting, so the tries run
// side by side, as far as the sweep has workers for them.
func (g *Game) replayAtOnce(ctx context.Context, t *adapter.Tape, want target, s *score, upTo int) error {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for range upTo - s.tries {
		group.Go(func() error {
			found, err := g.examine(ctx, t, want, true)
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				s.add(found)
			}
			return err
		})
	}
	return group.Wait()
}

// measure replays a suspect from boot a few times. If it turns out to be flaky
// and a replay is cheap, it gets more.
func (g *Game) measure(ctx context.Context, s Suspect, want target) (result score, err error) {
	t, _ := g.tapeOf(s)
	err = g.replay(ctx, t, want, &result, tries)
	if err == nil && result.hits < result.tries && !s.Kind.Lasting() && s.Kind != oracle.Hang {
		err = g.replay(ctx, t, want, &result, flakyTries)
	}
	return result, err
}
