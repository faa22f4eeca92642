package replay

import (
	"context"
	"errors"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
)

// Use is one turn's use of an input.
type Use struct {
	// Press is the input that went down. Its release goes with it.
	Press adapter.Input
	// From and To are the steps of the tape that the turn took, To excluded.
	From, To int
}

// Is reports whether in is the use's press. A click that came soon after another
// is on the tape as a double click.
func (u Use) Is(in adapter.Input) bool {
	if in.Kind == adapter.InputDoubleClick {
		in.Kind = adapter.InputButton
	}
	return in == u.Press
}

// Twin is a run of a session's tape without some uses of one input. Whatever
// moves by itself moves the same in both runs, so a difference is the input's doing.
type Twin struct {
	Record Record
	// Try is the index of the tape on which the uses stand.
	Try   int
	Noise Noise
	// Uses are in the order in which they were played. There is at least one.
	Uses []Use
}

// Run returns the number of the first picture that differs without the input,
// or zero if none does. A difference counts only if a second run repeats it.
func (t Twin) Run(ctx context.Context, game adapter.GameAdapter) (int, error) {
	tape := t.tape()
	if len(tape.Marks) == 0 {
		return 0, Incomparable("no picture followed it")
	}
	var parted change
	var partedAt adapter.Mark
	err := playUntil(ctx, game, tape, func(m adapter.Mark, png []byte) (bool, error) {
		d, err := t.Record.difference(m.Picture, png)
		if err != nil || !t.Noise.ExceededBy(m.Picture, d.Share) {
			return false, err
		}
		parted, partedAt = change{Difference: d, number: m.Picture, png: png}, m
		return true, nil
	})
	switch {
	case err != nil:
		return 0, err
	case parted.number > 0:
		tape = tape.Head(partedAt.Steps)
		tape.Marks = []adapter.Mark{partedAt}
		return parted.number, confirm(ctx, game, tape, parted)
	case !t.watchedToTheEnd(tape):
		return 0, Incomparable("the pictures that followed it do not repeat")
	}
	return 0, nil
}

// watchedToTheEnd reports whether a picture that repeats follows the last use.
// If none does, an effect could have hidden in the noise.
func (t Twin) watchedToTheEnd(tape *adapter.Tape) bool {
	last := t.Uses[len(t.Uses)-1]
	following := slices.DeleteFunc(slices.Clone(tape.Marks), func(m adapter.Mark) bool { return m.Steps <= last.From })
	return len(following) == 0 || slices.ContainsFunc(following, func(m adapter.Mark) bool { return t.Noise.Steady(m.Picture) })
}

// confirm plays a twin again, up to the picture at which it parted.
func confirm(ctx context.Context, game adapter.GameAdapter, tape *adapter.Tape, parted change) error {
	return playUntil(ctx, game, tape, func(_ adapter.Mark, png []byte) (bool, error) {
		again, err := picture.Compare(parted.png, png)
		if err == nil && farAbove*again.Share >= parted.Share {
			err = Incomparable("two runs without it gave different pictures")
		}
		return true, err
	})
}

var errSeenEnough = errors.New("the replay has shown enough")

// playUntil replays a tape until done reports true of one of its pictures.
func playUntil(ctx context.Context, game adapter.GameAdapter, tape *adapter.Tape, done func(adapter.Mark, []byte) (bool, error)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	run, err := adapter.Replay(ctx, game, tape, adapter.ReplayOptions{OnPicture: func(m adapter.Mark, png []byte) error {
		enough, err := done(m, png)
		if enough && err == nil {
			return errSeenEnough
		}
		return err
	}})
	switch {
	case errors.Is(err, errSeenEnough):
		return nil
	case err != nil:
		return err
	}
	return run.Close()
}

// tape returns the session's tape without the uses, and with only the marks
// that can differ.
func (t Twin) tape() *adapter.Tape {
	tape := *t.Record.Tries[t.Try]
	tape.Steps = slices.Clone(tape.Steps)
	tape.Marks = slices.DeleteFunc(slices.Clone(tape.Marks), func(m adapter.Mark) bool { return m.Steps <= t.Uses[0].From })
	// skipped are the presses that were left out and whose release is still to come.
	var skipped adapter.Held
	for i, step := range tape.Steps {
		tape.Steps[i].Inputs = slices.DeleteFunc(slices.Clone(step.Inputs), func(in adapter.Input) bool {
			used := slices.ContainsFunc(t.Uses, func(u Use) bool { return u.Is(in) && u.From <= i && i < u.To })
			drop := used || skipped.Has(in) && !in.IsPress()
			if drop {
				skipped.Track(in)
			}
			return drop
		})
	}
	return &tape
}
