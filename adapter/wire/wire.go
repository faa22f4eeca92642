// Package wire plays a game in another process, through one JSON object a line
// over TCP, so that any engine with a socket can be tested.
//
// It speaks two protocols and asks the game which. The basic one is
// playtest-agent's: a turn-based game with named actions, a JSON state and a
// map drawn as text. The extended one adds seeds, ticks, pictures, keys, a
// pointer, states and every sense but the page. docs/adapters.md is the
// reference for both.
//
// A game that reports a crash, closes the socket or stops answering is an
// [*adapter.Fault]. A reply that breaks the protocol is an ordinary error,
// since it says nothing about how the game plays.
package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
)

// protocol is the newest version of the extended protocol that we speak.
const protocol = 1

// redial is the pause between attempts to reach a game that is starting.
const redial = 10 * time.Millisecond

// Options configures an [Adapter]. The zero value works.
type Options struct {
	// Timeout is how long the game may take over one request before it counts
	// as hung, and how long it may take to listen again between two runs.
	// Zero or less means 10 seconds. A reply gets longer while the machine is busy.
	Timeout time.Duration
	// Wait is how long the first Open waits for the game to start listening.
	// Zero means 2 seconds.
	Wait time.Duration
	// Actions are the owner's own names for keys, with axes as "name+" and
	// "name-". They count for a game that offers a keyboard, and win over its own.
	Actions map[string]keys.Key
}

// Adapter is the [adapter.GameAdapter] of a game that listens on a socket.
// Only an open run holds a connection, so there is nothing else to close.
type Adapter struct {
	addr string
	opts Options

	open    atomic.Bool // a run is open
	reached atomic.Bool // the game has answered before
	gone    atomic.Bool // it has answered before, but did not the last time
}

// New returns the adapter of the game at addr, which is "HOST:PORT" or
// "tcp://HOST:PORT". It does not connect yet.
func New(addr string, opts Options) *Adapter {
	if scheme, rest, ok := strings.Cut(addr, "://"); ok && strings.EqualFold(scheme, "tcp") {
		addr = strings.TrimSuffix(rest, "/")
	}
	opts.Timeout = cmp.Or(max(opts.Timeout, 0), 10*time.Second)
	opts.Wait = cmp.Or(opts.Wait, 2*time.Second)
	opts.Actions = maps.Clone(opts.Actions)
	return &Adapter{addr: addr, opts: opts}
}

// Traits implements [adapter.GameAdapter]. It promises no concurrent runs,
// because an address does not tell: all connections may share one game.
func (a *Adapter) Traits() adapter.Traits {
	host, _, err := net.SplitHostPort(a.addr)
	return adapter.Traits{Location: "tcp://" + a.addr, Remote: err == nil && !loopback(host)}
}

func loopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return host == "" || strings.EqualFold(host, "localhost")
}

// Open implements [adapter.GameAdapter]. It connects and resets the game. Until
// the game has answered once, no failure is a fault, since whatever is at the
// address may not be the game.
func (a *Adapter) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	_, port, err := net.SplitHostPort(a.addr)
	if n, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil || n == 0 {
		return nil, fmt.Errorf("%q is not a game's address: write tcp://HOST:PORT, as in tcp://127.0.0.1:7777", a.addr)
	}
	alreadyOpen := a.open.Swap(true)
	if alreadyOpen {
		return nil, fmt.Errorf("the game at %s plays one run at a time: close the open run first", a.addr)
	}
	c, err := a.connect(ctx)
	if err != nil {
		a.open.Store(false)
		return nil, err
	}
	c.onClose = func() { a.open.Store(false) }
	game, err := a.start(ctx, c, opts)
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return game, nil
}

func (a *Adapter) start(ctx context.Context, c *conn, opts adapter.OpenOptions) (adapter.Game, error) {
	switch c.protocol {
	case 0:
		return openBasic(ctx, c)
	case protocol:
		return openExtended(ctx, c, opts, a.opts.Actions)
	}
	return nil, fmt.Errorf("the game speaks wire protocol %v and this Playwitness speaks %d: upgrade the older of the two", c.protocol, protocol)
}

// connect returns a connection on which the game has answered hello.
func (a *Adapter) connect(ctx context.Context) (*conn, error) {
	patience := a.opts.Wait
	if a.gone.Load() {
		patience = 0
	} else if a.reached.Load() {
		patience = a.opts.Timeout
	}
	for until := time.Now().Add(patience); ; {
		c, err := a.greet(ctx)
		switch {
		case err == nil:
			a.reached.Store(true)
			a.gone.Store(false)
			return c, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !absent(err) || time.Now().After(until):
			return nil, a.explain(err)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(redial):
		}
	}
}

// greet connects once, and asks the game which protocol it speaks. To a basic
// one the question is an unknown command, which it refuses and survives.
func (a *Adapter) greet(ctx context.Context) (*conn, error) {
	dialer := net.Dialer{Timeout: a.opts.Timeout}
	socket, err := dialer.DialContext(ctx, "tcp", a.addr)
	if err != nil {
		return nil, err
	}
	c := newConn(socket, a.opts.Timeout)
	var hello struct {
		status
		Protocol float64 `json:"protocol"`
	}
	if err := c.call(ctx, "hello", fields{"protocol": protocol}, &hello); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	if hello.ok() {
		c.protocol = hello.Protocol
	}
	return c, nil
}

// absent reports whether greet failed as it does while a game starts. A game on
// its way out, and a forwarded port, take the connection and then drop it.
func absent(err error) bool {
	if fault, ok := errors.AsType[*adapter.Fault](err); ok {
		return fault.Kind == adapter.FaultGone
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok && call.Syscall == "socket" {
		return false // this process is out of descriptors
	}
	_, dialing := errors.AsType[*net.OpError](err)
	_, unknownHost := errors.AsType[*net.DNSError](err)
	return dialing && !unknownHost
}

// explain turns the last failure to connect into the game's fault or the tool's error.
func (a *Adapter) explain(err error) error {
	fault, listening := errors.AsType[*adapter.Fault](err)
	switch reached := a.reached.Load(); {
	case reached && absent(err):
		a.gone.Store(true)
		return &adapter.Fault{Kind: adapter.FaultGone, Text: "it no longer answers at " + a.addr}
	case reached && listening:
		return err
	case listening:
		return fmt.Errorf("something listens at %s, but %s: check that it is the game, that it has no other client, and that it flushes each reply", a.addr, fault.Text)
	case absent(err):
		return fmt.Errorf("no game is listening at %s: start the game first, and check its port (%w)", a.addr, err)
	}
	return fmt.Errorf("connect to %s: %w", a.addr, err)
}
