package tester

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/replay"
)

// Tape returns the straight way to a picture of a stored session: the inputs
// that lead there from the game's start, without any try that was rewound. The
// tape's last mark is that picture. If there is no such session, picture or
// tape, the error is fs.ErrNotExist.
func Tape(ctx context.Context, sessions store.SessionStore, to Moment) (*adapter.Tape, error) {
	_, way, err := wayTo(ctx, sessions, to)
	return way, err
}

func wayTo(ctx context.Context, sessions store.SessionStore, to Moment) (replay.Record, *adapter.Tape, error) {
	rec, err := replay.Load(ctx, sessions, to.Session)
	if replay.IsIncomparable(err) {
		err = absent{err}
	}
	if err != nil {
		return rec, nil, err
	}
	last := rec.LastPicture()
	if to.Picture == 0 {
		to.Picture = last
	}
	way := rec.Tries.Way(to.Picture)
	if way == nil {
		return rec, nil, absent{fmt.Errorf("there is no picture %d: its pictures are 1 to %d", to.Picture, last)}
	}
	return rec, way, nil
}

// absent is an error that counts as fs.ErrNotExist, in words of its own.
type absent struct{ error }

func (absent) Is(target error) bool { return errors.Is(target, fs.ErrNotExist) }
