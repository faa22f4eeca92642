// Package list has the operations on slices that the standard library lacks.
// Each returns a new slice.
package list

import "slices"

// Map returns what f makes of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// Filter returns the items that keep accepts.
func Filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Prefer is [Filter], unless that would leave nothing.
func Prefer[T any](items []T, keep func(T) bool) []T {
	if kept := Filter(items, keep); len(kept) > 0 {
		return kept
	}
	return slices.Clone(items)
}

// Distinct drops repeats, and keeps the order.
func Distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return Filter(items, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return !repeat
	})
}
