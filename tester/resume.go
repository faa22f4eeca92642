package tester

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/player"
	"github.com/playwitness/playwitness/tester/internal/replay"
)

// resumption is the moment of an earlier session, or of a route, from which play goes on.
type resumption struct {
	from store.From
	// tape leads to the moment, and png is what it looked like in a session.
	tape *adapter.Tape
	png  []byte
}

// resumption loads Options.From or Options.FromRoute. It returns nil if there is neither.
func (s *Session) resumption(ctx context.Context) (*resumption, error) {
	if s.opts.FromRoute != "" {
		return s.fromRoute(ctx)
	}
	from := s.opts.From
	if from == (Moment{}) {
		return nil, nil
	}
	earlier, way, err := wayTo(ctx, s.sessions, from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w from session %d: %w", ErrOptions, from.Session, err)
	}
	if err != nil {
		return nil, fmt.Errorf("start from session %d: %w", from.Session, err)
	}
	from.Picture = way.Marks[len(way.Marks)-1].Picture
	png, err := earlier.Picture(from.Picture)
	if replay.IsIncomparable(err) {
		return nil, fmt.Errorf("%w from session %d: %w. Keep it as a route, and start from that", ErrOptions, from.Session, err)
	}
	if err != nil {
		return nil, fmt.Errorf("start from session %d: %w", from.Session, err)
	}
	return &resumption{from: store.From{Session: from.Session, Picture: from.Picture, Rewinds: earlier.Tries.Index(from.Picture)}, tape: way, png: png}, nil
}

// resumeGame replays the earlier tape. A placement on it counts if it happens again.
func (r *run) resumeGame(ctx context.Context) error {
	tape := r.resume.tape
	r.note.From = &r.resume.from
	var entered []string
	live, err := kept.Replay(ctx, r.game, tape, adapter.ReplayOptions{OnStep: func(played int, obs adapter.Observation) error {
		if played > 0 {
			entered = append(entered, statesEntered(tape.Steps[played-1], obs)...)
		}
		return nil
	}}, r.keeping())
	if err != nil {
		return fmt.Errorf("replay the way to where play starts: %w", err)
	}
	if err := r.sitDown(live); err != nil {
		return err
	}
	r.player, r.news.Dialogs = player.New(live), nil
	if tape.SetupSteps > 0 {
		r.news.Placed = r.place(afterSetup)
	}
	for _, id := range entered {
		r.news.Placed = r.place(r.stateLabel(id))
	}
	return r.player.ForgetSounds(ctx)
}

func statesEntered(s adapter.Step, obs adapter.Observation) []string {
	var ids []string
	for _, in := range s.Inputs {
		lost := slices.ContainsFunc(obs.Undelivered, func(u adapter.Undelivered) bool { return u.Input == in })
		if in.Kind == adapter.InputEnter && !lost {
			ids = append(ids, in.Name)
		}
	}
	return ids
}

// noteResumed notes whether the earlier tape led to where it led before.
func (r *run) noteResumed(png []byte) error {
	if r.resume.png == nil {
		return nil // a route's arrival has been measured already
	}
	difference, err := picture.Compare(r.resume.png, png)
	r.note.From.Same = err == nil && difference.Same()
	return err
}
