package world

import (
	"fmt"
	"image"
	"regexp"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
)

// MaxQuote is how many characters of a game's own words go into a report at a time.
const MaxQuote = 200

// Quote makes a game's words fit for a report: one line, of a bounded length.
func Quote(text string) string { return plain.Clip(plain.Line(text), MaxQuote) }

var numbers = regexp.MustCompile(`-?\d+(?:[.,]\d+)*`)

// Template returns text with # in place of its numbers, which vary from run to run.
func Template(text string) string { return numbers.ReplaceAllLiteralString(text, "#") }

// XY writes a cell or a pixel as "3,4".
func XY(p image.Point) string { return fmt.Sprintf("%d,%d", p.X, p.Y) }

// MapRow makes a row of a map fit for a terminal. Unlike [Quote], it keeps the spaces.
func MapRow(row string) string {
	return strings.TrimRight(plain.Text(strings.ReplaceAll(row, "\n", " ")), " ")
}

// Hash is FNV-1a over the parts. It is written out because hash/fnv would
// allocate in every step. The IDs of findings are made from it, so it never changes.
func Hash(parts ...string) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211
	h := uint64(offset)
	for _, part := range parts {
		for i := range len(part) {
			h = (h ^ uint64(part[i])) * prime
		}
		h *= prime
	}
	return h
}

// Mix scatters the bits of x, so that two sums of mixed values are rarely equal by chance.
func Mix(x uint64) uint64 {
	x = (x + 1) * 0x9e3779b97f4a7c15
	return (x ^ x>>32) * 0xd6e8feb86659fd93
}
