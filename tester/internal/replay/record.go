// Package replay measures a session without a model, by playing its tape again.
//
// A [Record] is a stored session's tape with its pictures. [Record.Compare]
// plays it on a build and says which pictures differ. A [Twin] is the same tape
// without one input, which shows whether that input did anything. [Noise] is
// how much a game differs from itself, and a difference counts only if it is
// far above that.
package replay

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
)

// Incomparable is a reason why pictures cannot be compared. It is an error,
// though nothing failed, and it completes the words "not measured, because".
type Incomparable string

func (reason Incomparable) Error() string { return string(reason) }

// ErrUnrepeatable is the reason for a game that is all noise.
const ErrUnrepeatable = Incomparable("the game does not repeat, so a difference would prove nothing")

// IsIncomparable reports whether err is an [Incomparable].
func IsIncomparable(err error) bool {
	_, ok := errors.AsType[Incomparable](err)
	return ok
}

// NotCompared returns the result of a replay that was not done.
func NotCompared(session int, why error) store.Replay {
	return store.Replay{Session: session, Reason: why.Error(), Differing: []int{}}
}

// Record is a stored session's tapes, with the pictures that they mark.
type Record struct {
	Session int
	// Tries has one tape, and one more for each rewind. Tape is the last of them.
	Tries kept.Tries
	Tape  *adapter.Tape
	Files fs.FS
}

// Load returns a session's record. A session that does not exist is
// fs.ErrNotExist, and one with nothing to replay is [Incomparable].
func Load(ctx context.Context, sessions store.SessionStore, id int) (Record, error) {
	files, err := sessions.Files(ctx, id)
	if err != nil {
		return Record{}, err
	}
	tape, err := readTape(files, store.TapeFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Record{}, Incomparable(fmt.Sprintf("session %d has no tape", id))
	case err != nil:
		return Record{}, fmt.Errorf("the tape of session %d: %w", id, err)
	case len(tape.Marks) == 0:
		return Record{}, Incomparable(fmt.Sprintf("session %d took no picture", id))
	}
	rec := Record{Session: id, Tape: tape, Files: files}
	for n := 1; ; n++ {
		try, err := readTape(files, store.TryFile(n))
		if errors.Is(err, fs.ErrNotExist) {
			rec.Tries = append(rec.Tries, tape)
			return rec, nil
		}
		if err != nil {
			return Record{}, fmt.Errorf("%s of session %d: %w", store.TryFile(n), id, err)
		}
		rec.Tries = append(rec.Tries, try)
	}
}

// LastPicture returns the number of the last picture on the session's last try.
func (rec Record) LastPicture() int { return rec.Tape.Marks[len(rec.Tape.Marks)-1].Picture }

// Wrote reports whether any try may have changed something on a server.
func (rec Record) Wrote() bool {
	return slices.ContainsFunc(rec.Tries, func(tape *adapter.Tape) bool { return tape.Wrote })
}

func readTape(files fs.FS, name string) (*adapter.Tape, error) {
	f, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	tape, err := adapter.ReadTape(f)
	return tape, errors.Join(err, f.Close())
}

// Picture returns the session's own picture of that number.
func (rec Record) Picture(number int) ([]byte, error) {
	png, err := fs.ReadFile(rec.Files, store.FrameFile(number))
	if err != nil {
		if _, err := fs.Stat(rec.Files, store.PrunedFile); err == nil {
			return nil, Incomparable(fmt.Sprintf("the pictures of session %d were pruned", rec.Session))
		}
		// Not wrapped, so that a missing picture is not taken for a missing session.
		return nil, fmt.Errorf("picture %d of session %d: %s", number, rec.Session, err.Error())
	}
	return png, nil
}

// difference holds png against the session's own picture of that number.
func (rec Record) difference(number int, png []byte) (picture.Difference, error) {
	original, err := rec.Picture(number)
	if err != nil {
		return picture.Difference{}, err
	}
	d, err := picture.Compare(original, png)
	if err != nil {
		return d, fmt.Errorf("picture %d of session %d: %w", number, rec.Session, err)
	}
	return d, nil
}

// comparableRuns opens only runs whose pictures can be compared with a record's.
type comparableRuns struct {
	adapter.GameAdapter
	rec Record
}

func (a comparableRuns) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if a.rec.Tape.RealTime {
		return nil, Incomparable(fmt.Sprintf("session %d was played in real time", a.rec.Session))
	}
	game, err := a.GameAdapter.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	if reason := a.rec.mismatch(game.Capabilities()); reason != "" {
		return nil, errors.Join(Incomparable(reason), game.Close())
	}
	return game, nil
}

// mismatch says why a run's pictures cannot be compared with the record's, if they cannot.
func (rec Record) mismatch(caps adapter.Capabilities) string {
	tape := rec.Tape
	drawn := kept.Renderer{Name: tape.Renderer, Digest: tape.Rendering}.Mismatch(kept.Renderer{Name: caps.Renderer, Digest: caps.Rendering})
	switch {
	case !caps.Pictures:
		return "the game gives no pictures"
	case caps.RealTime:
		return "the game runs in real time"
	case caps.Tick != tape.Tick:
		return fmt.Sprintf("the game's tick was %s in session %d, and is now %s", tape.Tick, rec.Session, caps.Tick)
	case drawn != "":
		return fmt.Sprintf("session %d was drawn %s, so its pictures are not comparable", rec.Session, drawn)
	}
	return ""
}
