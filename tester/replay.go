package tester

import (
	"context"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/replay"
	"github.com/playwitness/playwitness/tester/report"
)

// ReplayOptions configures [Replay]. The zero value works.
type ReplayOptions struct {
	// Ignore is as in [Options].
	Ignore []string
	// OnDifference gets each picture that differs, as a PNG from then and one
	// from now. An error ends the replay.
	OnDifference func(pair store.Pair, before, after []byte) error
}

// Replay plays a stored session's tape on game, with no model, and compares
// the pictures with the session's. If they are not comparable, as between two
// renderers, the result is not Available and says why. If the session did not
// repeat exactly on its own build, only a difference far above that noise counts.
//
// A session that does not exist is fs.ErrNotExist. Nothing is written to the
// store, but what the session wrote to a server is written again.
func Replay(ctx context.Context, game adapter.GameAdapter, sessions store.SessionStore, id int, opts ReplayOptions) (store.Replay, error) {
	result, err := replaySession(ctx, guard.Adapter(game), sessions, id, opts)
	switch {
	case replay.IsIncomparable(err):
		return replay.NotCompared(id, err), nil
	case err != nil:
		return replay.NotCompared(id, err), err
	}
	return result, nil
}

func replaySession(ctx context.Context, game adapter.GameAdapter, sessions store.SessionStore, id int, opts ReplayOptions) (store.Replay, error) {
	rec, err := replay.Load(ctx, sessions, id)
	if err != nil {
		return store.Replay{}, err
	}
	session, err := report.Load(ctx, sessions, id)
	if err != nil {
		return store.Replay{}, err
	}
	how := replay.Options{Ignore: opts.Ignore, Before: session.Repeat}
	if repeat := session.Repeat; len(repeat.Pairs) > 0 && repeat.Fault == "" {
		how.Twice, how.Noise = true, replay.NoiseOf(repeat)
	}
	if opts.OnDifference != nil {
		how.OnPair = func(pair *store.Pair, before, after []byte) error { return opts.OnDifference(*pair, before, after) }
	}
	return rec.Compare(ctx, game, how)
}
