package tester

import (
	"context"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/replay"
)

// whyNoRewind says why the game is not known to come back to the same pictures,
// or is not to be played again. It is empty if a rewind can be offered.
func (r *run) whyNoRewind() string {
	uncontrolled := func(in adapter.Incident) bool { return in.Kind == adapter.IncidentUncontrolled }
	previous := r.past.previous
	switch {
	case r.offer.RealTime:
		return "it runs in real time"
	case r.live.Tape().Wrote && !r.opts.ReplayWrites:
		return "it has written to a server"
	case len(r.log.Incidents(uncontrolled)) > 0:
		return "part of it keeps real time"
	case slices.ContainsFunc(r.note.Rewinds, func(back store.Rewind) bool { return !back.Same }):
		return "it does not repeat"
	case previous != nil && previous.Game == r.note.Game && replay.Hopeless(previous.Repeat):
		return "it did not repeat in the last session"
	}
	return ""
}

// rewind takes the game back to a picture, and reports whether it looks as it did then.
func (r *run) rewind(ctx context.Context, number int) (same bool, err error) {
	then, err := r.readFile(ctx, store.FrameFile(number))
	if err != nil {
		return false, fmt.Errorf("go back to picture %d: %w", number, err)
	}
	if err := r.player.Rewind(ctx, number); err != nil {
		return false, err
	}
	back := store.Rewind{From: r.note.Frames, To: number}
	defer func() { r.note.Rewinds = append(r.note.Rewinds, back) }()
	now, err := r.live.Picture(ctx)
	if err != nil {
		return false, err
	}
	difference, err := picture.Compare(then, now)
	back.Same = err == nil && difference.Same()
	r.news.Rewind = &back
	return back.Same, err
}
