package chrome

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
)

// future is a result that is on its way. A caller may stop waiting for it.
type future[T any] struct {
	done  chan struct{}
	value T
	err   error
}

func newFuture[T any]() *future[T] { return &future[T]{done: make(chan struct{})} }

func (f *future[T]) settle(value T, err error) {
	f.value, f.err = value, err
	close(f.done)
}

func (f *future[T]) ready() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

func (f *future[T]) wait(ctx context.Context) (value T, err error) {
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

// Call is a command that has been sent.
type Call struct {
	*future[jsonv2.Value]
	method  string
	session target.SessionID
}

// request and message are what goes to the browser and what comes back. On the
// pipe, each is JSON followed by a zero byte.
type request struct {
	ID        int64            `json:"id"`
	SessionID target.SessionID `json:"sessionId,omitempty"`
	Method    string           `json:"method"`
	Params    any              `json:"params,omitzero"`
}

// A message with an ID answers a request. Any other is an event.
type message struct {
	ID        int64            `json:"id"`
	SessionID target.SessionID `json:"sessionId"`
	Method    string           `json:"method"`
	Params    jsonv2.Value     `json:"params"`
	Result    jsonv2.Value     `json:"result"`
	Error     *struct {
		Message string `json:"message"`
	} `json:"error"`
}

// decode reads a part of a message. A page's strings may hold half of a
// surrogate pair, which is not valid UTF-8.
func decode(data []byte, into any) error {
	return jsonv2.Unmarshal(data, into, jsonv2.AllowInvalidUTF8(true))
}

// conn is the connection to one browser. Sending never blocks, so a browser
// that has stopped reading holds up nobody.
type conn struct {
	queued chan struct{} // wakes the writer

	mu     sync.Mutex
	lastID int64
	calls  map[int64]*Call // those with no answer yet
	outbox []byte
	broken error
}

func newConn() *conn {
	return &conn{queued: make(chan struct{}, 1), calls: map[int64]*Call{}}
}

// send sends a command to a session, or to the browser itself if that is empty.
func (c *conn) send(session target.SessionID, method string, params any) *Call {
	call := &Call{future: newFuture[jsonv2.Value](), method: method, session: session}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	data, err := jsonv2.Marshal(request{ID: c.lastID, SessionID: session, Method: method, Params: params}, jsonv2.AllowInvalidUTF8(true))
	if c.broken != nil {
		err = c.broken
	}
	if err != nil {
		call.settle(nil, err)
		return call
	}
	c.calls[c.lastID] = call
	c.outbox = append(append(c.outbox, data...), 0)
	signal(c.queued)
	return call
}

// write writes what is sent, until the context ends or the pipe breaks.
func (c *conn) write(ctx context.Context, pipe io.Writer) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.queued:
		}
		c.mu.Lock()
		data := c.outbox
		c.outbox = nil
		c.mu.Unlock()
		if _, err := pipe.Write(data); err != nil {
			return errBrowserGone
		}
	}
}

// read delivers answers and events in the order in which they come, until the
// pipe ends. So an event is handled before any answer that followed it.
func (c *conn) read(pipe io.Reader, handle func(event message)) error {
	messages := bufio.NewReaderSize(pipe, 256<<10)
	for {
		data, err := messages.ReadBytes(0)
		if err != nil {
			return errBrowserGone
		}
		var m message
		if err := decode(data[:len(data)-1], &m); err != nil {
			return fmt.Errorf("read a message from the browser: %w", err)
		}
		if m.ID == 0 {
			handle(m)
		} else {
			c.answer(m)
		}
	}
}

func (c *conn) answer(m message) {
	c.mu.Lock()
	call := c.calls[m.ID]
	delete(c.calls, m.ID)
	c.mu.Unlock()
	switch {
	case call == nil: // its session has ended
	case m.Error != nil:
		call.settle(nil, errors.New(m.Error.Message))
	default:
		call.settle(m.Result, nil)
	}
}

// endSession fails the calls to a session that has ended, since the browser
// never answers them.
func (c *conn) endSession(session target.SessionID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, call := range c.calls {
		if call.session == session {
			delete(c.calls, id)
			call.settle(nil, errTabGone)
		}
	}
}

// end fails every call, from now on.
func (c *conn) end(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.broken = cause
	for _, call := range c.calls {
		call.settle(nil, cause)
	}
	clear(c.calls)
}

// signal wakes whoever waits on a channel with room for one, and never blocks.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
