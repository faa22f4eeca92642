package tester

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/replay"
)

// pairsShown is how many before-and-after pairs the tester gets to see.
const pairsShown = 3

// savePair keeps both pictures with this session, so that its folder stands alone.
func (r *run) savePair(prefix string, pair *store.Pair, before, after []byte) error {
	left, top, width, height := pair.Region[0], pair.Region[1], pair.Region[2], pair.Region[3]
	marked, err := picture.Outline(after, image.Rect(left, top, left+width, top+height))
	if err != nil {
		return err
	}
	pair.Before = fmt.Sprintf("%s%04d-before.png", prefix, pair.Picture)
	pair.After = fmt.Sprintf("%s%04d-after.png", prefix, pair.Picture)
	r.journal.Put(pair.Before, before)
	r.journal.Put(pair.After, marked)
	return r.journal.Err()
}

// showPairs letters the pairs that differ most, as far as the budget allows,
// and returns their pictures. Letters cannot anchor a claim, as numbers could.
func (r *run) showPairs(ctx context.Context) (pictures []backend.Picture) {
	lists := [][]*store.Pair{ranked(r.note.Comparison.Pairs)}
	for _, earlier := range r.note.Earlier {
		lists = append(lists, ranked(earlier.Pairs))
	}
	for _, kept := range r.note.Routes {
		lists = append(lists, ranked(kept.Pairs))
	}
	// Each replay shows its best pair before any shows its second.
	var pairs []*store.Pair
	for place := range pairsShown {
		for _, list := range lists {
			if place < len(list) {
				pairs = append(pairs, list[place])
			}
		}
	}
	for i, pair := range pairs[:min(len(pairs), pairsShown)] {
		if !r.talk.Affords(3, len(pictures)+2) {
			break
		}
		before, beforeErr := r.readFile(ctx, pair.Before)
		after, afterErr := r.readFile(ctx, pair.After)
		if err := errors.Join(beforeErr, afterErr); err != nil {
			r.warn("a before-and-after pair could not be shown: " + err.Error())
			break
		}
		pair.Letter = string(rune('A' + i))
		pictures = append(pictures,
			backend.Picture{Label: "Pair " + pair.Letter + ", before", PNG: before},
			backend.Picture{Label: "Pair " + pair.Letter + ", after", PNG: after})
	}
	return pictures
}

// ranked returns the pairs, the most different first.
func ranked(all []store.Pair) []*store.Pair {
	pairs := make([]*store.Pair, len(all))
	for i := range all {
		pairs[i] = &all[i]
	}
	slices.SortStableFunc(pairs, func(a, b *store.Pair) int { return cmp.Compare(b.Share, a.Share) })
	// A still screen gives one difference many times over.
	return slices.CompactFunc(pairs, func(a, b *store.Pair) bool { return a.Share == b.Share && a.Region == b.Region })
}

// showUnchanged returns one picture that is the same on both builds, if they all
// are. With it the tester can tell a change that is not there from one that the
// old inputs never got to.
func (r *run) showUnchanged(ctx context.Context) []backend.Picture {
	if !r.note.Comparison.Identical() || !r.talk.Affords(3, 1) {
		return nil
	}
	rec, err := replay.Load(ctx, r.sessions, r.note.Comparison.Session)
	var png []byte
	if err == nil {
		png, err = rec.Picture(rec.LastPicture())
	}
	if err != nil {
		r.warn("a picture of the earlier session could not be shown: " + err.Error())
		return nil
	}
	return []backend.Picture{{Label: "The same on both builds", PNG: png}}
}
