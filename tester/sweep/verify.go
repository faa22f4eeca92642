package sweep

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/guard"
)

const (
	// graceSteps are played after a tape, since an edit may only have delayed its failure.
	graceSteps = 10
	// verifyTime is the wall time for one run of a verification that was asked for.
	verifyTime = 5 * time.Minute
)

// VerifyOptions configures [Verify]. The zero value works.
type VerifyOptions struct {
	// AllowRemote lets the tape be played on a game that is served from beyond loopback.
	AllowRemote bool
}

// Verification is what a repro shows about today's game.
type Verification struct {
	// Status is [StillThere], [Gone] or [NotReached].
	Status Status `json:"status"`
	// ID, Kind and Title are those of the finding that the repro was made for.
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	Title string `json:"title"`
	// Reason says where the tape went astray, how the failure has changed, or
	// how little shows that the tape still gets there.
	Reason     string `json:"reason,omitempty"`
	Reproduced int    `json:"reproduced"`
	Tries      int    `json:"tries"`
}

// Verify plays a finding's repro file on the game. The failure is [Gone] only
// if the tape still reaches the moment before it. An error that is
// [ErrFormat] means that the file is no repro. What the tape once wrote to a
// server, it writes again.
func Verify(ctx context.Context, game adapter.GameAdapter, repro io.Reader, opts VerifyOptions) (Verification, error) {
	if traits := game.Traits(); traits.Remote && !opts.AllowRemote {
		return Verification{}, invalidf("%s is not on this machine: if it is yours, allow remote games", traits.Location)
	}
	f, err := readRepro(repro)
	if err != nil {
		return Verification{}, err
	}
	h := &harness{game: guard.Adapter(game), mayRewrite: true, limit: verifyTime}
	v, err := h.verify(ctx, f)
	return v.Verification, err
}

// retest is a verification, with today's ID of a failure that recurred.
type retest struct {
	Verification
	shownAs string
}

// verify gives the harness the repro's rules.
func (h *harness) verify(ctx context.Context, f *reproFile) (retest, error) {
	v := retest{Verification: Verification{Status: NotReached, ID: f.ID, Kind: f.Failure.Kind, Title: f.Title}}
	opens, err := h.adopt(ctx, f)
	if err != nil {
		return v, err
	}
	if len(f.Steps) > 0 && h.caps.Tick != f.Tick {
		v.Reason = "the game's ticks are not as long as the tape's"
		return v, nil
	}
	t := &f.Tape
	if opens && !h.turnBased() && !f.Failure.Kind.lasts() {
		t = extend(t, slices.Repeat([]adapter.Step{{Ticks: h.stepTicks()}}, graceSteps))
	}
	s, err := h.recurs(ctx, t, f)
	if v.Reproduced, v.Tries = s.hits, s.tries; s.hits > 0 {
		v.Status, v.shownAs = StillThere, s.hit.id().String()
		return v, nil
	}
	if err == nil {
		v.Status, v.Reason, err = h.arrives(ctx, f)
	}
	if v.Status == StillThere {
		v.Reproduced, v.Tries = 1, 1
	}
	if errors.Is(err, errDown) || errors.Is(err, errSlow) {
		v.Reason, err = quote(err.Error()), nil
	}
	return v, err
}

// adopt learns what the game offers today. One that does not open offers nothing.
func (h *harness) adopt(ctx context.Context, f *reproFile) (opens bool, err error) {
	run, err := h.game.Open(ctx, f.Open)
	switch {
	case isFault(err):
		h.rules = newRules(f.Profile, adapter.Capabilities{Tick: f.Tick}, f.Ignore)
		return false, nil
	case err != nil:
		return false, err
	}
	h.rules = newRules(f.Profile, run.Capabilities(), f.Ignore)
	return true, run.Close()
}

// recurs replays the tape until it shows the repro's failure, or has missed often enough.
func (h *harness) recurs(ctx context.Context, t *adapter.Tape, f *reproFile) (s score, err error) {
	for err == nil && s.hits == 0 && s.tries < f.misses() {
		err = h.replay(ctx, t, f.target(), &s, s.tries+1)
	}
	return s, err
}

// arrives judges a tape that no longer shows its failure, by whether it still gets there.
func (h *harness) arrives(ctx context.Context, f *reproFile) (_ Status, reason string, err error) {
	l, err := h.retrace(ctx, h.forReplay(), &f.Tape, func(l *life) (bool, error) {
		if len(l.now.Undelivered) > 0 {
			u := l.now.Undelivered[0]
			reason = fmt.Sprintf("an input did not arrive (%s): %s", u.Input, quote(u.Reason))
		} else if f.Moment != nil && l.played == f.Moment.Steps && !l.failed() {
			reason = f.Moment.missedBy(l.now)
		}
		return reason != "", nil
	})
	if err != nil {
		return NotReached, "", err
	}
	for _, s := range l.sightings {
		known := slices.ContainsFunc(f.Others, func(o failure) bool { return o.Kind == s.Kind && o.Subject == s.Subject })
		switch {
		case s.breaks() && (l.failed() || !known):
			return NotReached, "another failure is in the way: " + s.title, nil
		case s.Kind == f.Failure.Kind && s.Kind != LoadFailure && !known && reason == "":
			return StillThere, "it is now: " + s.title, nil // an edit has reworded or moved it
		}
	}
	switch {
	case reason != "":
		return NotReached, reason, nil
	case l.failed():
		return NotReached, quote(l.fault.Error()), nil
	case l.lacks(f.Failure.Kind) != "":
		return NotReached, "its check can no longer run: it needs " + l.lacks(f.Failure.Kind), nil
	}
	return h.shownGone(ctx, f)
}

// shownGone asks for what the absence of a failure does not show by itself.
func (h *harness) shownGone(ctx context.Context, f *reproFile) (_ Status, reason string, err error) {
	if f.unfit() != "" {
		return NotReached, f.unfit(), nil
	}
	if f.Moment != nil && f.Moment.Responsive {
		if matter, err := h.inputsMatter(ctx, f.Head(f.Moment.Steps)); !matter {
			return NotReached, "the tape's inputs no longer change the screen", err
		}
	}
	if f.Failure.Kind.lasts() {
		// A test that lost its input finds no failure either. A game that now says that it is over is not locked.
		want := f.target()
		want.control = true
		result, _, err := h.testState(ctx, &f.Tape, want, true)
		if result != different && (result != moot || f.Failure.Kind != SoftLock) {
			return NotReached, "its test could not show that the game responds or draws there", err
		}
	}
	if f.Moment != nil && f.Moment.bare() {
		reason = "the game gives no state or text there, so little shows that the tape still reaches the same moment"
	}
	return Gone, reason, nil
}

// TestingT is the part of *testing.T that [AssertFixed] uses.
type TestingT interface {
	Helper()
	Context() context.Context
	Errorf(format string, args ...any)
}

// AssertFixed fails the test unless the failure in the repro file at path is
// [Gone]. A tape that no longer gets that far fails it too. It uses the zero [VerifyOptions].
func AssertFixed(t TestingT, game adapter.GameAdapter, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	var v Verification
	if err == nil {
		v, err = Verify(t.Context(), game, bytes.NewReader(data), VerifyOptions{})
	}
	switch {
	case err != nil:
		t.Errorf("%s could not be verified: %v", path, err)
	case v.Status == StillThere:
		t.Errorf("%s is still there: %s", path, v.Title)
	case v.Status != Gone:
		t.Errorf("%s does not show that %q is fixed: %s", path, v.Title, v.Reason)
	}
}
