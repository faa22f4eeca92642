package player

import (
	"context"
	"fmt"
	"image"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/turn"
	"github.com/playwitness/playwitness/tester/internal/until"
)

const (
	// noticeable is the share of the pixels that has to differ for the picture to
	// have changed. A blinking cursor or one digit of a clock stays below it.
	noticeable = 0.0005
	// stillFor is how long the picture has to stay as it is to be still.
	stillFor = 400 * time.Millisecond
	// maxLooks bounds the pictures that one part takes, so that a long wait is quick.
	maxLooks = 100
)

// Wait is how a part with an until ended.
type Wait struct {
	Until turn.Until
	// Met is set if what it waited for came. Otherwise its time ran out.
	Met   bool
	After time.Duration
	// StillAfter is when a picture that became still last changed.
	StillAfter time.Duration
	// NoText is set if it waited for text, and the game showed none that can be read.
	NoText bool
}

// String says how the wait ended, to the tester.
func (w Wait) String() string {
	what := map[turn.UntilKind]string{
		turn.UntilText:   fmt.Sprintf("the text %q", w.Until.Text),
		turn.UntilChange: "a change in the picture",
		turn.UntilStill:  "a still picture",
	}[w.Until.Kind]
	switch {
	case w.Met && w.Until.Kind == turn.UntilStill:
		return fmt.Sprintf("Waiting for %s took %s. Nothing moved after the first %s of that.", what, w.After, w.StillAfter)
	case w.Met:
		return fmt.Sprintf("Waiting for %s took %s.", what, w.After)
	case w.NoText:
		return fmt.Sprintf("Waiting for %s ran out after %s. None of the text on this screen can be read by the tool, so wait for a change instead.", what, w.After)
	}
	return fmt.Sprintf("Waiting for %s ran out after %s.", what, w.After)
}

// watcher looks out for what one part waits for, if anything.
type watcher struct {
	Wait
	run  *kept.Run
	text until.Condition
	// gap is the game time between two pictures, and looked is when the last was taken.
	gap, looked time.Duration
	// reference is the picture that later ones are held against, and since is its time.
	reference *image.RGBA
	since     time.Duration
}

func newWatcher(ctx context.Context, run *kept.Run, part turn.Part) (*watcher, error) {
	w := &watcher{Wait: Wait{Until: part.Until}, run: run, gap: max(glance, part.Length/maxLooks)}
	var err error
	switch part.Until.Kind {
	case turn.UntilText:
		w.text, w.NoText = until.Text(part.Until.Text), true
	case turn.UntilChange, turn.UntilStill:
		w.reference, err = pixels(ctx, run)
	}
	return w, err
}

func (w *watcher) senses() adapter.Sense { return w.text.Senses() }

// observe takes in the game as it is so far into the part.
func (w *watcher) observe(ctx context.Context, obs adapter.Observation, now time.Duration) error {
	w.After = now
	if w.Until.Kind == turn.UntilText {
		w.Met, w.NoText = w.text.Holds(obs), w.NoText && !w.text.Readable(obs)
	}
	if w.reference == nil || now-w.looked < w.gap {
		return nil
	}
	w.looked = now
	img, err := pixels(ctx, w.run)
	if err != nil {
		return err
	}
	changed := picture.Between(w.reference, img).Share > noticeable
	switch {
	case w.Until.Kind == turn.UntilChange:
		w.Met = changed
	case changed:
		w.reference, w.since = img, now
	default:
		w.Met = now-w.since >= stillFor
		w.StillAfter = w.since
	}
	return nil
}

func pixels(ctx context.Context, run *kept.Run) (*image.RGBA, error) {
	png, err := run.Picture(ctx)
	if err != nil {
		return nil, err
	}
	return picture.Decode(png)
}
