package model

import (
	"fmt"
	"math"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/plain"
)

// Rough sizes, for a server that reports no usage.
const (
	bytesPerToken    = 4
	tokensPerPicture = 700
)

// Spent counts the tokens so far, with an estimate for each call that reported none.
func (c *Caller) Spent() int { return c.spent }

// Exhausted returns an error that names the limit, once one has been reached.
func (c *Caller) Exhausted() error {
	switch {
	case c.MaxCalls > 0 && c.calls >= c.MaxCalls:
		return fmt.Errorf("the limit of %s is spent", plain.Count(c.MaxCalls, "model call"))
	case c.MaxTokens > 0 && c.spent >= c.MaxTokens:
		return fmt.Errorf("the limit of %s is spent", plain.Count(c.MaxTokens, "token"))
	}
	return nil
}

// CallsLeft returns how many more calls the limit of calls allows.
func (t *Talk) CallsLeft() int {
	if t.caller.MaxCalls == 0 || t.free() {
		return math.MaxInt
	}
	return max(0, t.caller.MaxCalls-t.caller.calls)
}

// Affords reports whether so many more calls are likely to stay within both
// limits, if the first of them also carries so many more pictures.
func (t *Talk) Affords(calls, pictures int) bool {
	c := t.caller
	withinTokens := c.MaxTokens == 0 || t.free() || c.spent+t.forecast.cost(calls, pictures) <= c.MaxTokens
	return withinTokens && calls <= t.CallsLeft()
}

// Least estimates the fewest tokens that so many calls will take, if the first
// sends m. Each later one sends it again, with the conversation so far.
func (t *Talk) Least(m backend.Message, calls int) int {
	if t.free() {
		return 0
	}
	return calls * t.forecast.estimate(m, backend.Reply{})
}

// forecast predicts what a conversation's next calls will cost. Each call sends
// the whole conversation again, so it costs what the last did plus some growth.
type forecast struct {
	calls int
	// context is what the last call cost, in tokens.
	context int
	// growth is the most that one call has cost above the one before it.
	growth int
}

func (f *forecast) estimate(m backend.Message, reply backend.Reply) int {
	return f.context + (len(m.Text)+len(reply.Text))/bytesPerToken + len(m.Pictures)*tokensPerPicture
}

func (f *forecast) learn(cost int) {
	if f.calls > 0 {
		f.growth = max(f.growth, cost-f.context)
	}
	f.calls++
	f.context = cost
}

func (f *forecast) cost(calls, pictures int) int {
	growth := max(f.growth, f.context/10)
	if f.calls == 1 {
		growth = f.context / 3 // one call does not show how fast it grows
	}
	first := f.context + pictures*max(f.growth, tokensPerPicture)
	return calls*first + growth*calls*(calls+1)/2
}
