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
	// taken are the samples at which the screen had changed, in order.
	taken []Highlight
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
		r.taken = append(r.taken, Highlight{Moment: moment, At: now, steps: r.run.Steps(), change: change})
	}
	r.last, r.at = img, now
	return nil
}

// before returns the moments at which the screen changed most before the turn's
// last step, in order. They keep some way apart, since a scrolling game changes
// by about as much all the time, and three pictures of one second show little.
func (r *reel) before(end int) []Highlight {
	candidates := slices.DeleteFunc(r.taken, func(h Highlight) bool { return h.steps >= end })
	slices.SortStableFunc(candidates, func(a, b Highlight) int { return cmp.Compare(b.change, a.change) })
	var best []Highlight
	for _, h := range candidates {
		crowded := slices.ContainsFunc(best, func(other Highlight) bool { return (h.At - other.At).Abs() < r.at/(maxHighlights+2) })
		if !crowded && len(best) < maxHighlights {
			best = append(best, h)
		}
	}
	slices.SortFunc(best, func(a, b Highlight) int { return cmp.Compare(a.steps, b.steps) })
	return best
}
