package player

import (
	"cmp"
	"context"
	"image"
	"slices"
	"time"

	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

const (
	// maxHighlights is how many pictures a turn yields besides its last.
	maxHighlights = 3
	// samples is about how many pictures they are chosen from.
	samples = 12
)

// Highlight is a moment in the middle of a turn.
type Highlight struct {
	kept.Moment
	// At is the game time since the turn began.
	At time.Duration
	// steps is its place on the tape, and change how far the screen had changed
	// since the picture before it.
	steps  int
	change float64
}

// reel takes pictures through a turn, and keeps those that changed most.
type reel struct {
	run *kept.Run
	// gap is the least game time between two pictures.
	gap  time.Duration
	last *image.RGBA
	at   time.Duration
	best []Highlight
}

func newReel(ctx context.Context, run *kept.Run, t turn.Turn) (*reel, error) {
	var known time.Duration
	for _, part := range t.Parts {
		if part.Until.Kind == "" {
			known += part.Length
		}
	}
	start, err := pixels(ctx, run)
	return &reel{run: run, gap: max(glance, known/samples), last: start}, err
}

// sample takes a picture if one is due. How long an until will take is not
// known, so the gaps widen as the turn goes on.
func (r *reel) sample(ctx context.Context, now time.Duration) error {
	// Lengths are rounded to whole ticks, so a gap may come out a little short.
	if now-r.at < max(r.gap, now/samples*2)*9/10 {
		return nil
	}
	moment, err := r.run.Peek(ctx)
	if err != nil {
		return err
	}
	img, err := picture.Decode(moment.PNG)
	if err != nil {
		return err
	}
	if change := picture.Distance(r.last, img); change > 0 {
		r.best = append(r.best, Highlight{Moment: moment, At: now, steps: r.run.Steps(), change: change})
		slices.SortStableFunc(r.best, func(a, b Highlight) int { return cmp.Compare(b.change, a.change) })
		// One is spare, in case the turn ends at one of them.
		r.best = r.best[:min(len(r.best), maxHighlights+1)]
	}
	r.last, r.at = img, now
	return nil
}

// before returns the best moments before the turn's last step, in order.
func (r *reel) before(end int) []Highlight {
	best := slices.DeleteFunc(r.best, func(h Highlight) bool { return h.steps >= end })
	best = best[:min(len(best), maxHighlights)]
	slices.SortFunc(best, func(a, b Highlight) int { return cmp.Compare(a.steps, b.steps) })
	return best
}
