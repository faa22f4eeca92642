package sweep

import (
	"cmp"
	"context"
	"errors"
	"reflect"
)

var (
	// errUnclear is a test that gave no verdict.
	errUnclear = errors.New("its test lost input, or the game failed during it")
	// errNoControl is a probe whose silence says nothing.
	errNoControl = errors.New("the probe for it got no clear response from the game's first screen either")
)

// standing is what became of a claim.
type standing int

const (
	// dismissed is a suspicion that nothing bore out.
	dismissed standing = iota
	// unconfirmed was seen, but no replay showed it.
	unconfirmed
	// unsettled is unconfirmed for want of replays, and keeps the sweep from being clean.
	unsettled
	confirmed
)

// ruling is a claim once it is settled.
type ruling struct {
	Finding
	standing standing
	// untested is what kept a suspicion from its test, if anything did.
	untested error
	// slow is set if its replays ran out of time.
	slow bool
}

// settle shrinks and replays a claim. Beside an error, the ruling holds what
// was established by then.
func (h *harness) settle(ctx context.Context, c claim) (ruling, error) {
	if c.doubt != "" {
		return ruling{Finding: h.describe(c, c.seen, score{}, CaveatDoubtful, c.doubt), standing: unconfirmed}, nil
	}
	if !h.replayable(c.base) {
		return h.unshown(c, score{}, errWrote)
	}
	if c.Kind.lasts() {
		if holds, err := h.bearsOut(ctx, &c); !holds {
			return h.unshown(c, score{}, err)
		}
	}
	short, s, err := h.bestRepro(ctx, c, c.target())
	if s.hits == 0 {
		return h.unshown(c, s, err)
	}
	short.sighting = s.hit.sighting
	seen, docErr := h.document(ctx, &short)
	limit, caveat := CaveatKind(""), ""
	if short.hurried {
		limit, caveat = CaveatHurried, "shrinking ran out of time, so a longer run time may give fewer steps"
	}
	return ruling{Finding: h.describe(short, seen, s, limit, caveat), standing: confirmed}, unlessObstacle(cmp.Or(err, docErr))
}

// unlessObstacle drops an error that only kept a claim from its replays, and does not stop the sweep.
func unlessObstacle(err error) error {
	for _, obstacle := range []error{errSlow, errDown, errWrote, errUnclear, errNoControl} {
		if errors.Is(err, obstacle) {
			return nil
		}
	}
	return err
}

// unshown settles a claim that no replay has shown, and err may say why. What an
// oracle saw stands only if it cannot be replayed at all. A suspicion never does.
func (h *harness) unshown(c claim, s score, err error) (ruling, error) {
	r, stop := ruling{standing: unconfirmed, slow: errors.Is(err, errSlow)}, unlessObstacle(err)
	if c.Kind.lasts() && stop == nil && (r.slow || !c.passed) {
		r.untested = err
	}
	limit, caveat := CaveatNotReplayed, "not replayed: the sweep was stopped"
	if err != nil && stop == nil {
		caveat = "not replayed: " + quote(err.Error())
	}
	switch {
	case c.guessed, c.Kind.lasts() && r.untested == nil, errors.Is(err, errNoControl):
		r.standing = dismissed
		return r, stop
	case err == nil:
		limit, caveat = CaveatNotReproduced, "no replay showed it again"
	case r.slow:
		r.standing, caveat = unsettled, caveat+", so raise the run time"
	case c.Kind == BlankScreen, s.tries > 0:
		r.standing = unsettled
	case !c.Kind.lasts() && stop == nil:
		r.standing = confirmed
	}
	r.Finding = h.describe(c, c.seen, s, limit, caveat)
	return r, stop
}

// bearsOut gives a suspicion its test. A probe for a soft lock counts only if
// the same probe, seen in the same way, moves the game at its start.
func (h *harness) bearsOut(ctx context.Context, c *claim) (bool, error) {
	if c.Kind == SoftLock {
		if result, err := h.respondsAtStart(); result != different {
			return false, cmp.Or(err, errNoControl)
		}
	}
	t, _ := h.tapeOf(*c)
	result, _, err := h.testState(ctx, t, c.target(), true)
	if result == unknown {
		return false, cmp.Or(err, errUnclear)
	}
	if result == alike && c.canvasOnly {
		control, err := h.canvasResponds()
		if err != nil {
			return false, err
		}
		if c.canvasOnly = control == different; !c.canvasOnly {
			return h.bearsOut(ctx, c)
		}
	}
	return result == alike, err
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
