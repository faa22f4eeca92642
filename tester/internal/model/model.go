// Package model is how every job calls a model. A [Caller] holds the job's
// budget, and gathers what its report has to say: the calls, the tokens, who
// answered and the backend's warnings. A [Talk] is one conversation of a caller's.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/guard"
)

const (
	// maxReply is many times the longest answer that any question invites, in bytes.
	maxReply = 256 << 10
	// maxWarnings keeps a backend that warns on every call from filling a report.
	maxWarnings = 20
)

// Caller makes one job's calls, one at a time. The zero value has no limits.
//
// It never refuses a call, since a job may have some that it must always make.
// A job asks [Caller.Exhausted] or [Talk.Affords] before the others.
type Caller struct {
	// MaxCalls and MaxTokens are the budget. Zero means no limit.
	MaxCalls, MaxTokens int
	// OnWarning, if set, is told of each new warning as it comes.
	OnWarning func(string)

	calls int
	usage backend.Usage
	// spent is the usage, plus an estimate for each call that reported none.
	spent     int
	estimated bool
	models    []string
	warnings  []string
}

// Error is the failure of a model or its backend, and so not of the game.
type Error struct{ Err error }

func (e Error) Error() string { return e.Err.Error() }

func (e Error) Unwrap() error { return e.Err }

// Unanswered reports whether err only means that one message got no answer, so
// that the conversation can go on.
func Unanswered(err error) bool {
	failure, ok := errors.AsType[*backend.Error](err)
	return ok && failure.Kind.Unanswered()
}

// Talk is one conversation. A panic in its backend comes back as an error.
type Talk struct {
	caller       *Caller
	conversation backend.Conversation
	player       backend.Player
	forecast     forecast
}

// Start begins a conversation with the standing instructions in system. It
// makes no paid call. The caller closes the conversation.
func (c *Caller) Start(ctx context.Context, b backend.ModelBackend, system string) (*Talk, error) {
	conversation, err := guard.Value(func() (backend.Conversation, error) {
		return b.Start(ctx, backend.StartOptions{System: system})
	})
	if err != nil {
		return nil, Error{err}
	}
	t := &Talk{caller: c, conversation: conversation, forecast: forecast{context: len(system) / bytesPerToken}}
	if err := t.notePlayer(); err != nil {
		t.Close()
		return nil, Error{err}
	}
	return t, nil
}

// Player says who answers. A command-line backend names its model only after
// its first reply, so ask again then.
func (t *Talk) Player() backend.Player { return t.player }

func (t *Talk) notePlayer() error {
	return guard.Do(func() error {
		t.player = t.conversation.Player()
		t.player.Kind = cmp.Or(t.player.Kind, backend.PlayerModel)
		return nil
	})
}

// Ask sends a message and returns the reply's text. After an error that is not
// [Unanswered], only Close may be called.
func (t *Talk) Ask(ctx context.Context, m backend.Message) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	reply, err := guard.Value(func() (backend.Reply, error) { return t.conversation.Ask(ctx, m) })
	err = cmp.Or(err, t.notePlayer())
	t.account(m, reply)
	if err == nil && len(reply.Text) > maxReply {
		err = &backend.Error{Kind: backend.ErrorTruncated, Text: fmt.Sprintf("the reply is above the limit of %d KiB", maxReply>>10)}
	}
	if Unanswered(err) {
		t.caller.warn(fmt.Sprintf("a question (%s) went unanswered: %s", m.Kind, plain.Clip(err.Error(), 300)))
	}
	if err != nil {
		return "", Error{err}
	}
	return reply.Text, nil
}

// account adds a call to the caller's figures. The scout is a program of ours,
// and costs nothing.
func (t *Talk) account(m backend.Message, reply backend.Reply) {
	c := t.caller
	for _, warning := range reply.Warnings {
		c.warn(warning)
	}
	if t.free() {
		return
	}
	cost := reply.Usage.Total()
	if cost == 0 {
		c.estimated = true
		cost = t.forecast.estimate(m, reply)
	}
	t.forecast.learn(cost)
	c.calls++
	c.usage = c.usage.Add(reply.Usage)
	c.spent += cost
	if name := cmp.Or(t.player.Name, t.player.Backend); name != "" && !slices.Contains(c.models, name) {
		c.models = append(c.models, name)
	}
}

func (t *Talk) free() bool { return t.player.Kind == backend.PlayerScout }

// Close ends the conversation. A failure to do so loses no answer, so it is
// only a warning.
func (t *Talk) Close() {
	if err := guard.Do(t.conversation.Close); err != nil {
		t.caller.warn("the conversation did not close cleanly: " + err.Error())
	}
}

func (c *Caller) warn(text string) {
	if len(c.warnings) >= maxWarnings || slices.Contains(c.warnings, text) {
		return
	}
	c.warnings = append(c.warnings, text)
	if c.OnWarning != nil {
		c.OnWarning(text)
	}
}

// Calls counts the calls so far.
func (c *Caller) Calls() int { return c.calls }

// Usage adds up the tokens that the backends reported.
func (c *Caller) Usage() backend.Usage { return c.usage }

// Models names those that answered, each once.
func (c *Caller) Models() []string { return slices.Clone(c.models) }

// Warnings returns what the owner should know about the calls so far: what the
// backends said, and where the limit of tokens was not kept exactly.
func (c *Caller) Warnings() []string {
	warnings := slices.Clone(c.warnings)
	if c.MaxTokens > 0 && c.estimated {
		warnings = append(warnings, "not every call reported its tokens, so the limit of tokens was held against an estimate")
	}
	if c.MaxTokens > 0 && c.usage.Total() > c.MaxTokens {
		warnings = append(warnings, fmt.Sprintf("the calls took %d tokens, above the limit of %d: what a call costs is known only once it is made", c.usage.Total(), c.MaxTokens))
	}
	return warnings
}
