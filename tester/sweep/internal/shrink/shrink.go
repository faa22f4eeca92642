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
	// Plain, if set, returns the item's plainest form, and whether it differs.
	Plain func(T) (T, bool)
}

// Shrink returns the smallest failing sequence that it finds, given one that
// fails. The passes that gain most for a try go first.
func (p Problem[T]) Shrink(failing []T) []T {
	s := &search[T]{Problem: p, best: failing}
	if p.Lasting {
		s.bisect()
	}
	s.flatten(0, len(s.best))
	for before := -1; len(s.best) != before; {
		before = len(s.best)
		s.cutLoops()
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

func (s *search[T]) bisect() {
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

func (s *search[T]) cutLoops() {
	if s.Loop == nil {
		return
	}
	for from := 0; from < len(s.best) && !s.Spent(); from++ {
		for to := len(s.best) - 1; to > from; to-- {
			if s.Loop(s.best[from], s.best[to]) {
				s.cut(from, to)
				break
			}
		}
	}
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
