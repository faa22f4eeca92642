package shrink_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/tester/sweep/internal/shrink"
)

// failing is a problem with no budget, in which text fails if fails says so.
func failing(fails func(text string) bool) shrink.Problem[byte] {
	return shrink.Problem[byte]{
		Fails: func(candidate []byte) ([]byte, bool) { return candidate, fails(string(candidate)) },
		Spent: func() bool { return false },
	}
}

// spellsBug reports whether the text has b, u and g in that order.
func spellsBug(text string) bool {
	for _, letter := range "bug" {
		var found bool
		_, text, found = strings.Cut(text, string(letter))
		if !found {
			return false
		}
	}
	return true
}

func noise(rng *rand.Rand, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = "abcdefgu"[rng.IntN(8)]
	}
	return string(text)
}

func TestItReachesTheKnownMinimum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		text := noise(rng, 100) + "bug" + noise(rng, 100)
		assert.Equal(t, "bug", string(failing(spellsBug).Shrink([]byte(text))))
	}
}

func TestAFlakyFailureStillShrinksAndStillFails(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		p := failing(func(text string) bool { return spellsBug(text) && rng.IntN(2) == 0 })
		short := string(p.Shrink([]byte(noise(rng, 100) + "bug" + noise(rng, 100))))
		assert.True(t, spellsBug(short), short)
		assert.Less(t, len(short), 15, short)
	}
}

func TestStepsThatOnlyWorkTogetherGoTogether(t *testing.T) {
	p := failing(func(walk string) bool {
		return strings.Count(walk, "r") == 3 && strings.Count(walk, "u") == strings.Count(walk, "d")
	})
	assert.Equal(t, "rrr", string(p.Shrink([]byte("urrdr"))))
}

func TestALastingFailureIsCutWhereItBeginsAndMadePlain(t *testing.T) {
	p := failing(func(text string) bool { return len(text) >= 5 && text[2] == 'c' })
	p.Lasting, p.Plain = true, func(b byte) (byte, bool) { return '.', b != '.' }
	assert.Equal(t, "..c..", string(p.Shrink([]byte("abcdefghijklmnop"))))
}

func TestADetourGoesInOneTry(t *testing.T) {
	tries := 0
	p := failing(func(places string) bool {
		tries++
		return strings.HasPrefix(places, "ab") && strings.HasSuffix(places, "bz")
	})
	p.Loop, p.Spent = func(a, b byte) bool { return a == b }, func() bool { return tries == 1 }
	assert.Equal(t, "abz", string(p.Shrink([]byte("abcdefghijklmnobz"))))
}

func TestAWholeKindGoesInOneTry(t *testing.T) {
	tries := 0
	p := failing(func(text string) bool { tries++; return spellsBug(text) })
	p.Extras, p.Spent = []func(byte) bool{func(b byte) bool { return b == '.' }}, func() bool { return tries == 1 }
	assert.Equal(t, "bug", string(p.Shrink([]byte(".b..u.g"))))
}

func TestAGuessCountsOnlyIfItFails(t *testing.T) {
	p := failing(func(text string) bool { return text == "a long way" || text == "short" })
	p.Guesses = [][]byte{[]byte("no"), []byte("short")}
	assert.Equal(t, "short", string(p.Shrink([]byte("a long way"))))
}

func TestItKeepsToItsBudgetAndLeavesItsInputAlone(t *testing.T) {
	tries, text := 0, []byte(noise(rand.New(rand.NewPCG(5, 6)), 500))
	original := slices.Clone(text)
	p := failing(func(text string) bool { tries++; return spellsBug(text) })
	p.Spent, p.Plain = func() bool { return tries >= 4 }, func(b byte) (byte, bool) { return '.', b != '.' }
	assert.True(t, spellsBug(string(p.Shrink(text))))
	assert.Equal(t, 4, tries)
	assert.Equal(t, original, text)
}
