// Package backendtest helps to test on both sides of the model port.
//
// [Model] stands in for a model in the tests of whatever uses one. [Run] holds
// an implementation of [backend.ModelBackend] to the port's rules, and names
// each one that it breaks.
package backendtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/playwitness/playwitness/backend"
)

// Script gives the replies to each kind of message, in order. The last reply
// of a kind repeats, and every conversation starts from the top. A blank
// reply, like a kind that has none, is an error of kind [backend.ErrorEmpty].
type Script map[backend.MessageKind][]string

// Model is a [backend.ModelBackend] that says what a test tells it to, and
// records what it is sent. Set the fields before the first Start.
type Model struct {
	// Script gives the replies when Answer is nil.
	Script Script
	// Answer computes each reply, which is passed on as it is unless the
	// context has ended meanwhile. Conversations may call it concurrently.
	Answer func(backend.Message) (backend.Reply, error)
	// Player says who answers. Empty fields default to a model named
	// "scripted" on the backend "backendtest".
	Player backend.Player

	mu       sync.Mutex
	starts   []backend.StartOptions
	messages []backend.Message
	open     int
}

// Start begins a conversation.
func (m *Model) Start(ctx context.Context, opts backend.StartOptions) (backend.Conversation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.starts = append(m.starts, opts)
	m.open++
	return &scripted{model: m, asked: map[backend.MessageKind]int{}}, nil
}

// Starts returns the options of every conversation so far.
func (m *Model) Starts() []backend.StartOptions {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.starts)
}

// Messages returns what all conversations were asked, in order: the messages
// of the given kinds, or all if none is given.
func (m *Model) Messages(kinds ...backend.MessageKind) []backend.Message {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.messages), func(msg backend.Message) bool {
		return len(kinds) > 0 && !slices.Contains(kinds, msg.Kind)
	})
}

// Unclosed counts the conversations that were started and not closed.
func (m *Model) Unclosed() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.open
}

type scripted struct {
	model  *Model
	asked  map[backend.MessageKind]int
	closed bool
}

func (c *scripted) Player() backend.Player {
	p := c.model.Player
	p.Kind = cmp.Or(p.Kind, backend.PlayerModel)
	p.Name = cmp.Or(p.Name, "scripted")
	p.Backend = cmp.Or(p.Backend, "backendtest")
	return p
}

func (c *scripted) Ask(ctx context.Context, msg backend.Message) (backend.Reply, error) {
	if c.closed {
		return backend.Reply{}, errors.New("the conversation is closed")
	}
	if err := ctx.Err(); err != nil {
		return backend.Reply{}, err
	}
	c.model.mu.Lock()
	c.model.messages = append(c.model.messages, msg)
	c.model.mu.Unlock()

	if c.model.Answer == nil {
		return c.recite(msg.Kind)
	}
	reply, err := c.model.Answer(msg)
	if ctx.Err() != nil {
		return backend.Reply{}, ctx.Err()
	}
	return reply, err
}

func (c *scripted) recite(kind backend.MessageKind) (backend.Reply, error) {
	var text string
	if replies := c.model.Script[kind]; len(replies) > 0 {
		text = replies[min(c.asked[kind], len(replies)-1)]
	}
	c.asked[kind]++
	if strings.TrimSpace(text) == "" {
		return backend.Reply{}, &backend.Error{
			Kind: backend.ErrorEmpty,
			Text: fmt.Sprintf("the script has no reply to this %q message", kind),
		}
	}
	return backend.Reply{Text: text}, nil
}

func (c *scripted) Close() error {
	if c.closed {
		return nil
	}
	c.closed = true
	c.model.mu.Lock()
	defer c.model.mu.Unlock()
	c.model.open--
	return nil
}
