package tester

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/internal/ignore"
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
// renderers, the result is not Available and says why. A session that does not
// exist is fs.ErrNotExist. Nothing is written to the store, but what the
// session wrote to a server is written again.
func Replay(ctx context.Context, game adapter.GameAdapter, sessions store.SessionStore, id int, opts ReplayOptions) (store.Replay, error) {
	rec, err := loadRecord(ctx, sessions, id)
	if reason, ok := errors.AsType[incomparable](err); ok {
		return notCompared(id, reason), nil
	}
	if err != nil {
		return notCompared(id, err), err
	}
	var onPair pairFunc
	if opts.OnDifference != nil {
		onPair = func(pair *store.Pair, before, after []byte) error { return opts.OnDifference(*pair, before, after) }
	}
	result, err := rec.replay(ctx, guard.Adapter(game), opts.Ignore, onPair)
	if _, ok := errors.AsType[incomparable](err); ok {
		return result, nil
	}
	return result, err
}

// incomparable is a reason why pictures cannot be compared. Nothing failed.
type incomparable string

func (reason incomparable) Error() string { return string(reason) }

func notCompared(session int, why error) store.Replay {
	return store.Replay{Session: session, Reason: why.Error(), Differing: []int{}}
}

// record is a session's tape, with the pictures that it marks.
type record struct {
	session int
	tape    *adapter.Tape
	files   fs.FS
}

func loadRecord(ctx context.Context, sessions store.SessionStore, id int) (record, error) {
	files, err := sessions.Files(ctx, id)
	if err != nil {
		return record{}, err
	}
	f, err := files.Open(store.TapeFile)
	if errors.Is(err, fs.ErrNotExist) {
		return record{}, incomparable(fmt.Sprintf("session %d has no tape", id))
	}
	if err != nil {
		return record{}, err
	}
	tape, err := adapter.ReadTape(f)
	if err := errors.Join(err, f.Close()); err != nil {
		return record{}, fmt.Errorf("the tape of session %d: %w", id, err)
	}
	if len(tape.Marks) == 0 {
		return record{}, incomparable(fmt.Sprintf("session %d took no picture", id))
	}
	return record{session: id, tape: tape, files: files}, nil
}

// compare holds png against the session's own picture of that number.
func (rec record) compare(number int, png []byte) (original []byte, d picture.Difference, err error) {
	if original, err = fs.ReadFile(rec.files, store.FrameFile(number)); err == nil {
		d, err = picture.Compare(original, png)
	}
	if err != nil {
		// Not wrapped: a missing picture is not a missing session.
		return nil, d, fmt.Errorf("picture %d of session %d: %s", number, rec.session, err.Error())
	}
	return original, d, nil
}

// pairFunc gets each pair of pictures that differ, and may fill in its files.
type pairFunc func(pair *store.Pair, before, after []byte) error

// replay plays the tape and compares every picture. A fault in the game is a
// result. Beside any error, the result is not Available.
func (rec record) replay(ctx context.Context, game adapter.GameAdapter, ignored []string, onPair pairFunc) (store.Replay, error) {
	c := comparer{record: rec, ignored: ignored, onPair: onPair}
	c.result = store.Replay{Available: true, Session: rec.session, Pictures: len(rec.tape.Marks), Differing: []int{}}
	run, err := adapter.Replay(ctx, sameRenderer{game, rec}, rec.tape, adapter.ReplayOptions{OnStep: c.step, OnPicture: c.picture})
	if err == nil {
		err = errors.Join(c.files(ctx, run), run.Close())
	}
	if fault, ok := errors.AsType[*adapter.Fault](err); ok {
		c.result.Fault, c.result.FaultKind = fault.Error(), string(fault.Kind)
		for _, m := range rec.tape.Marks[c.compared:] {
			c.result.Differing = append(c.result.Differing, m.Picture)
		}
	} else if err != nil {
		return notCompared(rec.session, err), err
	}
	return c.result, nil
}

// replayTwice is replay for a tape that was never shown to repeat. A picture
// that differs must do so in the same way both times.
func (rec record) replayTwice(ctx context.Context, game adapter.GameAdapter, ignored []string, onPair pairFunc) (store.Replay, error) {
	first := map[int][sha256.Size]byte{}
	result, err := rec.replay(ctx, game, ignored, func(pair *store.Pair, _, after []byte) error {
		first[pair.Picture] = sha256.Sum256(after)
		return nil
	})
	if err != nil {
		return result, err
	}
	return rec.replay(ctx, game, ignored, func(pair *store.Pair, before, after []byte) error {
		if first[pair.Picture] != sha256.Sum256(after) {
			return errUnrepeatable
		}
		return onPair(pair, before, after)
	})
}

// comparer follows a replay, and builds its result.
type comparer struct {
	record
	ignored  []string
	onPair   pairFunc
	result   store.Replay
	compared int
	draws    int
}

func (c *comparer) step(_ int, obs adapter.Observation) error {
	c.draws = obs.Draws
	c.result.Undelivered += len(obs.Undelivered)
	for _, in := range obs.Incidents {
		text := plain.Clip(in.Text, maxFactText)
		own := in.Kind == adapter.IncidentError && !in.Foreign && !ignore.Matches(c.ignored, in)
		if own && len(c.result.Errors) < maxReplayErrors && !slices.Contains(c.result.Errors, text) {
			c.result.Errors = append(c.result.Errors, text)
		}
	}
	return nil
}

func (c *comparer) picture(m adapter.Mark, png []byte) error {
	original, d, err := c.compare(m.Picture, png)
	if c.compared++; err != nil || d.Same() {
		return err
	}
	if len(c.result.Differing) == 0 {
		c.result.Chance = c.draws != m.Draws
	}
	pair := store.Pair{Picture: m.Picture, Share: d.Share, Region: [4]int{d.Region.Min.X, d.Region.Min.Y, d.Region.Dx(), d.Region.Dy()}}
	if c.onPair != nil {
		err = c.onPair(&pair, original, png)
	}
	c.result.Differing, c.result.Pairs = append(c.result.Differing, m.Picture), append(c.result.Pairs, pair)
	return err
}

// As many as anyone reads in a report.
const (
	maxChangedFiles = 20
	maxReplayErrors = 5
)

// files compares what the same inputs made the game load, then and now.
func (c *comparer) files(ctx context.Context, run *adapter.Recording) error {
	then := c.tape.Files
	if len(then) == 0 || !run.Capabilities().Senses.Has(adapter.SenseFiles) {
		return nil
	}
	obs, err := run.Step(ctx, adapter.Step{Senses: adapter.SenseFiles})
	if err != nil {
		return err
	}
	c.result.Files, c.result.ChangedFiles = changedFiles(then, obs.Files)
	return nil
}

// changedFiles leaves it open whether a file with no digest has changed.
func changedFiles(then, now map[string]string) (store.FilesOutcome, []string) {
	both := maps.Clone(then)
	maps.Copy(both, now)
	outcome, changed := store.FilesSame, []string(nil)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		before, loadedThen := then[name]
		after, loadedNow := now[name]
		if loadedThen && before == "" || loadedNow && after == "" {
			outcome = ""
		} else if before != after {
			changed = append(changed, name)
		}
	}
	if len(changed) == 0 {
		return outcome, nil
	}
	return store.FilesChanged, changed[:min(len(changed), maxChangedFiles)]
}

// sameRenderer opens only runs whose pictures can be compared with a record's.
type sameRenderer struct {
	adapter.GameAdapter
	rec record
}

func (a sameRenderer) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if a.rec.tape.RealTime {
		return nil, incomparable(fmt.Sprintf("session %d was played in real time", a.rec.session))
	}
	game, err := a.GameAdapter.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	var reason incomparable
	switch caps, tape := game.Capabilities(), a.rec.tape; {
	case !caps.Pictures:
		reason = "the game gives no pictures"
	case caps.RealTime:
		reason = "the game runs in real time"
	case caps.Tick != tape.Tick:
		reason = incomparable(fmt.Sprintf("the game's tick was %s in session %d, and is now %s", tape.Tick, a.rec.session, caps.Tick))
	case caps.Renderer != tape.Renderer:
		reason = incomparable(fmt.Sprintf("session %d was drawn by another renderer (%s, and now %s), so its pictures are not comparable", a.rec.session, tape.Renderer, caps.Renderer))
	default:
		return game, nil
	}
	return nil, errors.Join(reason, game.Close())
}
