package trail

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

const (
	// maxSigns lets the signs that a run has seen be the bits of one number.
	maxSigns = 64
	// maxValues is how many values something may take before it is too restless to be a sign.
	maxValues = 16
	maxFact   = 120
)

// Sign is a fact that first appeared part of the way along. A fact is a piece of
// text on the screen, "scene:NAME" or "stat:NAME=VALUE".
type Sign struct {
	Tick int    `json:"tick"`
	Fact string `json:"fact"`
	// Rank is greater for a sign that says more. It is not stored.
	Rank Rank `json:"-"`
}

// Rank orders the signs of one moment.
type Rank int

// The ranks.
const (
	FallingStat Rank = iota
	RisingStat
	NewNumber // a known text with another number in it
	NewWords
	NewScene
)

// fact is something that a game shows. Its pattern leaves out the value, so
// "Coins: 1" and "Coins: 2" have the same one.
type fact struct {
	text, pattern string
	sense         adapter.Sense
	value         float64
}

func factsOf(obs adapter.Observation) []fact {
	var facts []fact
	if obs.Scene != "" {
		text := "scene:" + obs.Scene
		facts = append(facts, fact{text: text, pattern: text, sense: adapter.SenseScene})
	}
	for _, piece := range obs.Text {
		if text := plain.Clip(plain.Line(piece), maxFact); text != "" {
			facts = append(facts, fact{text: text, pattern: withoutNumbers(text), sense: adapter.SenseText})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(obs.Stats)) {
		value, pattern := obs.Stats[name], "stat:"+name+"="
		facts = append(facts, fact{pattern + strconv.FormatFloat(value, 'f', -1, 64), pattern, adapter.SenseStats, value})
	}
	return facts
}

// Shows reports whether the observation has the fact.
func Shows(obs adapter.Observation, text string) bool {
	return slices.ContainsFunc(factsOf(obs), func(f fact) bool { return f.text == text })
}

func withoutNumbers(text string) string {
	var b strings.Builder
	inNumber := false
	for _, r := range text {
		if !unicode.IsDigit(r) {
			b.WriteRune(r)
		} else if !inNumber {
			b.WriteByte('#')
		}
		inNumber = unicode.IsDigit(r)
	}
	return b.String()
}

func digest(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

// history is what became of one pattern during a run.
type history struct {
	// firsts has each different fact, at its first appearance.
	firsts []Sign
	latest fact
	// returned is set if a stat took a value for a second time.
	returned bool
}

func (h *history) note(f fact, tick int) {
	if len(h.firsts) > maxValues {
		return
	}
	if slices.ContainsFunc(h.firsts, func(s Sign) bool { return s.Fact == f.text }) {
		h.returned = h.returned || f.sense == adapter.SenseStats && f.text != h.latest.text
	} else {
		h.firsts = append(h.firsts, Sign{Tick: tick, Fact: f.text, Rank: h.rank(f)})
	}
	h.latest = f
}

func (h *history) rank(f fact) Rank {
	switch {
	case f.sense == adapter.SenseScene:
		return NewScene
	case f.sense == adapter.SenseStats && f.value > h.latest.value:
		return RisingStat
	case f.sense == adapter.SenseStats:
		return FallingStat
	case len(h.firsts) == 0 && strings.ContainsFunc(f.text, unicode.IsLetter):
		return NewWords
	}
	return NewNumber
}

// restless reports whether the pattern says nothing of how far a run has got: it
// comes and goes, changes all the time, or is a clock that counts seconds.
func (h *history) restless(second int) bool {
	if h.returned || len(h.firsts) > maxValues {
		return true
	}
	beats := 0
	for i := 2; i < len(h.firsts); i++ {
		if gap := h.firsts[i].Tick - h.firsts[i-1].Tick; max(gap-second, second-gap) <= second/8 {
			beats++
		}
	}
	return beats > 0 && 2*beats >= len(h.firsts)-2
}

// readSigns returns the signs of a run in order, and what is usual in it.
func readSigns(samples []Sample, second int) (signs []Sign, usual []uint32) {
	histories := map[string]*history{}
	for _, s := range samples {
		for _, f := range factsOf(s.Observation) {
			if histories[f.pattern] == nil {
				histories[f.pattern] = &history{}
			}
			histories[f.pattern].note(f, s.Tick)
		}
	}
	for pattern, h := range histories {
		if len(h.firsts) > 1 {
			usual = append(usual, digest(pattern))
		} else {
			usual = append(usual, digest(h.firsts[0].Fact))
		}
		if !h.restless(second) {
			signs = append(signs, slices.DeleteFunc(h.firsts, func(s Sign) bool { return s.Tick == 0 })...)
		}
	}
	slices.Sort(usual)
	slices.SortFunc(signs, func(a, b Sign) int {
		return cmp.Or(a.Tick-b.Tick, int(b.Rank-a.Rank), strings.Compare(a.Fact, b.Fact))
	})
	return thin(signs), usual
}

// thin keeps the best few signs of each moment, and no more than maxSigns.
func thin(signs []Sign) []Sign {
	const perMoment = 3
	var few []Sign
	for i, s := range signs {
		if i < perMoment || signs[i-perMoment].Tick != s.Tick {
			few = append(few, s)
		}
	}
	return Spread(few, maxSigns)
}

// Spread returns at most n of the items, evenly spread, with the last among them.
func Spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	spread := make([]T, n)
	for i := range spread {
		spread[i] = items[(i+1)*len(items)/n-1]
	}
	return spread
}
