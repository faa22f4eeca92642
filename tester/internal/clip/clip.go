// Package clip replays a tape and renders its last seconds as a GIF, with the
// player's inputs drawn on it.
//
// A clip is made to be passed around. So it starts after the tape's setup, it
// shows that the player typed but not what, and it is always under [MaxBytes].
//
// No verdict rests on a clip. One that cannot be made is a sentence in the
// report, and never an error.
package clip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/guard"
)

const (
	// MaxBytes is a size that no clip reaches.
	MaxBytes = 2_000_000
	// pictureTime is the most wall time over which a reel's pictures are spread. A
	// replay that falls behind takes fewer.
	pictureTime = 10 * time.Second
)

// Reel is a tape, with the game to play it on.
type Reel struct {
	Game adapter.GameAdapter
	Tape *adapter.Tape
	// Label, if any, is written above the game's picture.
	Label string
	// Fatal is set if the game hung or went away in the tape's last step. The replay
	// then does not wait for the adapter to declare that again.
	Fatal bool
	// EndsAt, if set, ends the clip just after the first incident that it matches.
	EndsAt func(adapter.Incident) bool
	// Ending, if set, is the PNG that the tape ended on when it was recorded. The
	// clip's note says so if the replay ends on another.
	Ending []byte
}

// Failure is an error with the reel that shows it, for a caller that did not play
// that reel itself.
type Failure struct {
	Err  error
	Reel Reel
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// Options says what a clip may do and cost. The zero value works.
type Options struct {
	// AllowRemote and ReplayWrites are the owner's opt-ins, as for any replay.
	AllowRemote, ReplayWrites bool
	// Deadline, if set, is when to give up. Otherwise a replay takes as long as the
	// game needs to get there.
	Deadline time.Time
	// Bytes lowers the limit on the clip's size.
	Bytes int
	// Secret, if set, reports whether a text holds a secret. A moment at which the
	// game shows such a text is left out.
	Secret func(text string) bool
}

// Clip is what became of a request for one.
type Clip struct {
	// GIF is nil if no clip could be made.
	GIF []byte
	// Note says why not, or else what a viewer should know about the clip.
	Note string
}

// None returns the clip that was not made, for a reason such as "the game did not load".
func None(reason string) Clip { return Clip{Note: "There is no clip: " + reason + "."} }

// Make replays a reel and renders it.
func Make(ctx context.Context, reel Reel, opts Options) Clip { return Beside(ctx, nil, reel, opts) }

// Beside renders two reels side by side, so that they end together. If before is
// nil or cannot be replayed, the clip shows only the other.
func Beside(ctx context.Context, before *Reel, reel Reel, opts Options) Clip {
	made, err := guard.Value(func() (Clip, error) { return opts.render(ctx, before, reel) })
	if err != nil {
		return None(err.Error())
	}
	return made
}

func (o Options) render(ctx context.Context, before *Reel, reel Reel) (Clip, error) {
	main, err := o.shoot(ctx, reel, nil)
	if err != nil {
		return Clip{}, err
	}
	films, notes := []*film{main}, main.notes
	if before != nil {
		if other, err := o.shoot(ctx, *before, main.cues); err != nil {
			notes = append(notes, fmt.Sprintf("The clip leaves out the %s: %v.", before.Label, err))
		} else {
			films = []*film{other, main}
		}
	}
	gif, err := encode(films, min(cmp.Or(o.Bytes, MaxBytes), MaxBytes))
	return Clip{GIF: gif, Note: strings.Join(notes, " ")}, err
}

// refusal says why the owner would not want the reel played, if they would not.
func (o Options) refusal(reel Reel) error {
	switch {
	case reel.Game.Traits().Remote && !o.AllowRemote:
		return errors.New("it takes a replay, and the game is not on this machine. Allow that with allow: {remote: true} in playwitness.yaml")
	case reel.Tape.Wrote && !o.ReplayWrites:
		return errors.New("it takes a replay, which would write to a server again. Allow that with allow: {server_writes: true} in playwitness.yaml")
	}
	return nil
}
