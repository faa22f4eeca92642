package sweep

import (
	"bytes"
	"context"
	"io"
	"os"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/sweep/internal/prove"
)

// verifyTime is the wall time for one run of a verification that was asked for.
const verifyTime = 5 * time.Minute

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
	game = guard.Adapter(game)
	if traits := game.Traits(); traits.Remote && !opts.AllowRemote {
		return Verification{}, invalidf("%s is not on this machine: if it is yours, allow remote games", traits.Location)
	}
	f, err := readRepro(repro)
	if err != nil {
		return Verification{}, err
	}
	g := prove.NewGame(game, 1)
	g.ReplayWrites, g.RunTime = true, verifyTime
	v, err := g.Verify(ctx, &f.Repro, f.Profile.parsed(), f.Ignore)
	return Verification{
		Status: statusOf(v), ID: f.ID, Kind: Kind(f.Failure.Kind), Title: f.Title,
		Reason: v.Reason, Reproduced: v.Reproduced, Tries: v.Tries,
	}, err
}

func statusOf(v prove.Verification) Status {
	switch {
	case v.StillThere:
		return StillThere
	case v.Gone:
		return Gone
	}
	return NotReached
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
