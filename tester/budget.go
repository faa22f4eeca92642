package tester

import (
	"fmt"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/store"
)

const (
	// questions is how many calls follow play, and reasks how many more may.
	questions = 4
	reasks    = 3

	// Rough sizes, for a server that reports no usage.
	bytesPerToken    = 4
	tokensPerPicture = 700
)

// budget counts calls and tokens, and says what is still affordable. A limit
// of zero is no limit.
type budget struct {
	maxCalls, maxTokens int

	calls int
	used  backend.Usage
	// spent is used, plus an estimate for each call that reported no usage.
	spent     int
	estimated bool
	// context is what the last call cost. A conversation only grows, so the
	// next costs that plus growth.
	context, growth int
}

func (b *budget) spend(m backend.Message, reply backend.Reply) {
	cost := reply.Usage.Total()
	if cost == 0 {
		b.estimated = true
		cost = b.context + (len(m.Text)+len(reply.Text))/bytesPerToken + len(m.Pictures)*tokensPerPicture
	}
	if b.calls > 0 {
		b.growth = max(b.growth, cost-b.context)
	}
	b.calls++
	b.used, b.spent, b.context = b.used.Add(reply.Usage), b.spent+cost, cost
}

// fits reports whether n more calls stay within the limit of tokens, if the
// conversation first grows by extra.
func (b *budget) fits(n, extra int) bool {
	growth := max(b.growth, b.context/10)
	if b.calls == 1 {
		growth = b.context / 3 // one call does not show how fast it grows
	}
	return b.maxTokens == 0 || b.spent+n*(b.context+extra)+growth*n*(n+1)/2 <= b.maxTokens
}

// turnLimit returns the limit that leaves no room for another turn, if any.
// The first turn is always played.
func (b *budget) turnLimit() store.Limit {
	switch {
	case b.calls == 0:
		return ""
	case b.turnsLeft(1) == 0:
		return store.LimitCalls
	case !b.fits(1+questions, 0):
		return store.LimitTokens
	}
	return ""
}

// turnsLeft returns how many of the wanted turns the limit of calls allows.
// Re-asks are kept in reserve too, as long as half the calls go to play.
func (b *budget) turnsLeft(wanted int) int {
	if b.maxCalls == 0 {
		return wanted
	}
	reserve := min(questions+reasks, max(questions, b.maxCalls/2))
	return max(0, min(wanted, b.maxCalls-reserve-b.calls))
}

// canReask reports whether one more call leaves enough for the questions to come.
func (b *budget) canReask(toCome int) bool {
	return (b.maxCalls == 0 || b.calls+1+toCome <= b.maxCalls) && b.fits(1+toCome, 0)
}

// canShow reports whether n more pictures leave enough for the questions to come.
func (b *budget) canShow(n, toCome int) bool {
	return b.fits(toCome, n*max(b.growth, tokensPerPicture))
}

func (b *budget) warnings() []string {
	var warnings []string
	if b.maxTokens > 0 && b.estimated {
		warnings = append(warnings, "not every call reported its tokens, so the limit of tokens was held against an estimate")
	}
	if b.maxTokens > 0 && b.used.Total() > b.maxTokens {
		warnings = append(warnings, fmt.Sprintf("the session took %d tokens, above the limit of %d: the four questions are always asked", b.used.Total(), b.maxTokens))
	}
	return warnings
}
