// Package shrink makes a failing sequence shorter and plainer. It knows
// nothing of games: only whether a candidate still fails.
package shrink

import "slices"

// Problem says how to shrink sequences of T.
type Problem[T any] struct {
	// Fails tries a candidate, which it does not modify. If that fails, it
	// returns the part that was needed: all of it, or a prefix.
	Fails func(candidate []T) ([]T, bool)
	// Spent reports whether the budget has run out.
	Spent func() bool
	// Lasting is set if the failure is a state that is only looked for at the
	// end, so that Fails cannot say where it began.
	Lasting bool
	// Loop, if set, reports whether two items start from the same place, so
	// that what lies between them may be a detour.
	Loop func(a, b T) bool
	// Guesses are tried first, until one fails. None is longer than the sequence.
	Guesses [][]T
	// Extras each pick a kind of item that is often not needed at all.
	Extras []func(T) bool
	// Plain, if set, returns the item's plainest form, and whether it differs.
	Plain func(T) (T, bool)
}

// Shrink returns the smallest failing sequence that it finds, given one that
// fails. The passes that gain most for a try go first.
func (p Problem[T]) Shrink(failing []T) []T {
	s := &search[T]{Problem: p, best: failing}
	for _, guess := range p.Guesses {
		if s.try(guess) {
			break
		}
	}
	for _, extra := range p.Extras {
		if slices.ContainsFunc(s.best, extra) {
			s.try(slices.DeleteFunc(slices.Clone(s.best), extra))
		}
	}
	if p.Lasting {
		s.bisect()
	}
	s.flatten(0, len(s.best))
	s.cutLoops(span.covers)
	for before := -1; len(s.best) != before; {
		before = len(s.best)
		s.cutLoops(span.equals)
		s.inChunks(s.cut)
	}
	s.inChunks(func(from, to int) bool { s.flatten(from, to); return false })
	for s.cutPair() {
	}
	return s.best
}

type search[T any] struct {
	Problem[T]
	best []T
}

// try is the one gate: it admits a candidate only if it still fails.
func (s *search[T]) try(candidate []T) bool {
	if s.Spent() {
		return false
	}
	needed, fails := s.Fails(candidate)
	if fails {
		s.best = needed
	}
	return fails
}

func (s *search[T]) cut(from, to int) bool {
	return s.try(slices.Concat(s.best[:from], s.best[to:]))
}

// bisect cuts off what follows the beginning of a lasting failure.
func (s *search[T]) bisect() {
	if len(s.best) == 0 || !s.cut(len(s.best)-1, len(s.best)) {
		return
	}
	for low := 0; low < len(s.best) && !s.Spent(); {
		if middle := (low + len(s.best)) / 2; !s.cut(middle, len(s.best)) {
			low = middle + 1
		}
	}
}

// inChunks applies edit to ever smaller chunks. An edit that reports true has
// removed its chunk.
func (s *search[T]) inChunks(edit func(from, to int) bool) {
	for size := (len(s.best) + 1) / 2; size > 0; size /= 2 {
		for from := 0; from < len(s.best) && !s.Spent(); {
			if !edit(from, min(from+size, len(s.best))) {
				from += size
			}
		}
	}
}

func (s *search[T]) flatten(from, to int) {
	if s.Plain == nil {
		return
	}
	candidate, changed := slices.Clone(s.best), false
	for i := from; i < to; i++ {
		item, differs := s.Plain(candidate[i])
		candidate[i], changed = item, changed || differs
	}
	if changed {
		s.try(candidate)
	}
}

// span is the items from one index up to another.
type span struct{ from, to int }

func (a span) len() int { return a.to - a.from }

// covers reports whether b is mostly a, and so likely to fare as a did.
func (a span) covers(b span) bool { return 3*(min(a.to, b.to)-max(a.from, b.from)) > 2*a.len() }

func (a span) equals(b span) bool { return a == b }

// cutLoops removes detours, the longest first. It does not try one that is
// like another that turned out to be needed.
func (s *search[T]) cutLoops(like func(needed, other span) bool) {
	for longest := len(s.best); s.Loop != nil && longest > 0; {
		longest = s.cutLoop(longest, like)
	}
}

// cutLoop removes one detour of at most that length, and returns its length or zero.
func (s *search[T]) cutLoop(longest int, like func(a, b span) bool) int {
	var loops, needed []span
	for from := 0; from < len(s.best) && !s.Spent(); from++ {
		for to := min(len(s.best)-1, from+longest); to > from; to-- {
			if s.Loop(s.best[from], s.best[to]) {
				loops = append(loops, span{from, to})
				break
			}
		}
	}
	slices.SortStableFunc(loops, func(a, b span) int { return b.len() - a.len() })
	for _, loop := range loops {
		if s.Spent() || slices.ContainsFunc(needed, func(a span) bool { return like(a, loop) }) {
			continue
		}
		if s.cut(loop.from, loop.to) {
			return loop.len()
		}
		needed = append(needed, loop)
	}
	return 0
}

// cutPair removes two items that only work together, such as a step aside
// and the step back.
func (s *search[T]) cutPair() bool {
	for gap := 1; gap < len(s.best); gap++ {
		for i := 0; i+gap < len(s.best); i++ {
			if s.Spent() {
				return false
			}
			if s.try(slices.Concat(s.best[:i], s.best[i+1:i+gap], s.best[i+gap+1:])) {
				return true
			}
		}
	}
	return false
}
