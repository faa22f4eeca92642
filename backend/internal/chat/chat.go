// Package chat does what every model backend has to do. It keeps the history
// within its limits, sets the deadline, retries, works out what a provider's
// error means, and keeps the key out of that error.
//
// A backend adds a [Driver], which only translates a [Request] for its
// provider. The peer is what the driver talks to: a server, or a CLI.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/playwitness/playwitness/backend"
)

// DefaultTimeout bounds a call, its retries included.
const DefaultTimeout = 3 * time.Minute

const (
	maxTries  = 6
	firstWait = 500 * time.Millisecond
	maxWait   = 8 * time.Second
	// maxRetryAfter is the longest wait that a server may ask for. Trying any
	// sooner than it asks would be refused again, so a longer one ends the call.
	maxRetryAfter = time.Minute
	// maxReply is the longest reply, in bytes. It is sent again with every later message.
	maxReply = 256 << 10
)

// Driver carries a conversation to one provider.
type Driver interface {
	// Send makes one attempt at a reply. It returns a *backend.Error for what it
	// has judged itself and a *Failure for what the provider reported. Any other
	// error is taken for a broken connection.
	Send(ctx context.Context, req Request) (backend.Reply, error)
	// Model names the model, as exactly as it is known so far.
	Model() string
	Close() error
}

// Config describes a conversation.
type Config struct {
	// Backend is the name by which the backend is chosen.
	Backend string
	// Peer names who is called, at the start of an error: a host or a program.
	Peer string
	// Keys are removed from whatever comes back.
	Keys []string
	// Timeout defaults to DefaultTimeout.
	Timeout time.Duration
	// AuthFix says what to do about a key or a sign-in that is rejected.
	AuthFix string
}

// New returns a conversation over the driver, which it closes.
func New(d Driver, cfg Config) backend.Conversation {
	cfg.Timeout = cmp.Or(cfg.Timeout, DefaultTimeout)
	return &conversation{cfg: cfg, driver: d, history: history{limit: load{maxPictures, maxPictureBytes}}}
}

type conversation struct {
	cfg     Config
	driver  Driver
	history history
	growth  growth
	closed  bool
}

func (c *conversation) Player() backend.Player {
	return backend.Player{Kind: backend.PlayerModel, Name: c.driver.Model(), Backend: c.cfg.Backend}
}

func (c *conversation) Close() error {
	if c.closed {
		return nil
	}
	c.closed = true
	return c.driver.Close()
}

func (c *conversation) Ask(ctx context.Context, m backend.Message) (backend.Reply, error) {
	if c.closed {
		return backend.Reply{}, errors.New("the conversation is closed")
	}
	if err := ctx.Err(); err != nil {
		return backend.Reply{}, err
	}
	if err := c.history.ask(m); err != nil {
		return backend.Reply{}, &backend.Error{Kind: backend.ErrorRejected, Text: err.Error()}
	}

	call, cancel := context.WithTimeout(ctx, c.cfg.Timeout)
	defer cancel()
	reply, err := c.deliver(call)
	if err == nil && strings.TrimSpace(reply.Text) == "" {
		err = Unanswered(backend.ErrorEmpty)
	}
	if err == nil && len(reply.Text) > maxReply {
		err = Unanswered(backend.ErrorTruncated)
	}
	if err != nil {
		c.history.answer(noReply)
		failure, ok := errors.AsType[*backend.Error](err)
		c.history.newest().refused = ok && failure.Kind == backend.ErrorRefused
		return backend.Reply{Usage: reply.Usage}, c.cfg.Explain(ctx, err)
	}
	c.history.answer(reply.Text)
	return c.finish(reply), nil
}

// finish adds the warnings that are due and removes the key.
func (c *conversation) finish(reply backend.Reply) backend.Reply {
	reply.Warnings = append(reply.Warnings, c.history.takeWarnings()...)
	prompt := reply.Usage.Input + reply.Usage.Cached
	stalled := c.growth.record(prompt)
	if stalled {
		reply.Warnings = append(reply.Warnings, fmt.Sprintf(
			"The prompt tokens that %s reports have stopped growing, at %d, so it is probably dropping the briefing and the early pictures. "+
				"Give the model a larger context (in Ollama, OLLAMA_CONTEXT_LENGTH).", c.cfg.Peer, prompt))
	}
	for i, w := range reply.Warnings {
		reply.Warnings[i] = c.cfg.quote(w)
	}
	reply.Text = c.cfg.redact(reply.Text, minSecret)
	return reply
}

// deliver sends the history. For as long as the provider finds it too large, it
// takes more out and sends it again.
func (c *conversation) deliver(ctx context.Context) (backend.Reply, error) {
	var spent backend.Usage
	for {
		req := c.history.request()
		if req.StartOver {
			c.growth.last = 0
		}
		reply, err := c.retry(ctx, req)
		billed := reply.Usage
		spent = spent.Add(billed)
		reply.Usage = spent
		c.growth.summed = c.growth.summed || spent != billed
		if causeOf(err) != tooLarge {
			return reply, err
		}
		smaller := c.history.tighten()
		if !smaller {
			return reply, err
		}
	}
}

// retry sends req until there is a reply, or a failure that waiting cannot mend.
func (c *conversation) retry(ctx context.Context, req Request) (backend.Reply, error) {
	var (
		spent backend.Usage
		last  error
		tries int
	)
	attempt := func() (backend.Reply, error) {
		var reply backend.Reply
		reply, last = c.driver.Send(ctx, req)
		spent = spent.Add(reply.Usage)
		tries++
		req.StartOver = true
		return reply, schedule(last)
	}
	waits := &backoff.ExponentialBackOff{InitialInterval: firstWait, Multiplier: 2, RandomizationFactor: 0.2, MaxInterval: maxWait}
	deadline, _ := ctx.Deadline()
	reply, err := backoff.Retry(ctx, attempt,
		backoff.WithBackOff(waits), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(time.Until(deadline)))
	reply.Usage, c.growth.summed = spent, tries > 1
	if err != nil && tries > 1 && causeOf(last) == passing {
		return reply, fmt.Errorf("%w, after %d tries", last, tries)
	}
	return reply, last
}

// schedule tells the backoff whether and when to try again after err.
func schedule(err error) error {
	var f *Failure
	switch {
	case !Retryable(err), errors.As(err, &f) && f.Retried:
		return backoff.Permanent(err)
	case f != nil && f.RetryAfter > 0:
		return &backoff.RetryAfterError{Duration: f.RetryAfter}
	}
	return err
}

// growth watches the size of the prompt as the server counts it. A history that
// only grows must count more on every call.
type growth struct {
	last, stalls int
	// summed is set if the latest count adds up several tries, and so says nothing.
	summed bool
}

// record takes a call's count, or zero if it has none, and reports whether this
// is the second time that the count did not grow. Once is not enough, since a
// CLI's own retry or a router's change of provider can cause that.
func (g *growth) record(prompt int) bool {
	if g.summed {
		prompt = 0
	}
	stall := prompt > 0 && prompt <= g.last
	g.last = prompt
	if stall {
		g.stalls++
	}
	return stall && g.stalls == 2
}
