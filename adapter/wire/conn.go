package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

// Limits on one reply's line.
const (
	maxLine        = 8 << 20
	maxPictureLine = 64 << 20
)

// fields are the members of a request.
type fields = map[string]any

// conn is one run's connection: a request, then its reply.
type conn struct {
	socket  net.Conn
	in      *bufio.Reader
	timeout time.Duration
	// share is [processorShare], except in tests.
	share func() float64
	// protocol is the version that the game chose, or zero for the basic one.
	protocol float64
	onClose  func()
	closing  sync.Once
	// broken is the error that left requests and replies out of step. A late
	// or extra line would otherwise pass for the next reply.
	broken error
}

func newConn(socket net.Conn, timeout time.Duration) *conn {
	return &conn{socket: socket, in: bufio.NewReaderSize(nil, 16<<10), timeout: timeout, share: processorShare, onClose: func() {}}
}

// Close implements [adapter.Game] for both protocols.
func (c *conn) Close() (err error) {
	c.closing.Do(func() {
		err = c.socket.Close()
		c.onClose()
	})
	return err
}

// call sends a command and decodes its reply, which may be a refusal.
func (c *conn) call(ctx context.Context, cmd string, args fields, into reply) error {
	if err := cmp.Or(ctx.Err(), c.broken); err != nil {
		return err
	}
	request, err := encode(cmd, args)
	if err != nil {
		return err
	}
	line, err := c.exchange(ctx, request, lineLimit(cmd))
	if err != nil {
		c.broken = c.explain(ctx, cmd, line, err)
	} else if err := decode(line, into); err != nil {
		c.broken = violation(cmd, fmt.Errorf("%w; it sent %s", err, excerpt(line)))
	} else if rest, _ := c.in.Peek(c.in.Buffered()); len(bytes.TrimSpace(rest)) > 0 {
		c.broken = violation(cmd, fmt.Errorf("a request gets one line, and this one was followed by %s", excerpt(rest)))
	}
	return c.broken
}

// must calls a command that the run cannot do without, so a refusal is an error.
// If the game's own code failed, the error is a fault of the given kind.
func (c *conn) must(ctx context.Context, cmd string, args fields, into reply, kind adapter.FaultKind) error {
	if err := c.call(ctx, cmd, args, into); err != nil {
		return err
	}
	return into.outcome().err(cmd, kind)
}

// encode puts the command first, where someone reading a log looks for it.
func encode(cmd string, args fields) ([]byte, error) {
	line := fmt.Appendf(nil, `{"cmd":%q`, cmd)
	if len(args) == 0 {
		return append(line, "}\n"...), nil
	}
	object, err := json.Marshal(args)
	if err != nil {
		return nil, fmt.Errorf("encode %q: %w", cmd, err)
	}
	object[0] = ','
	return append(append(line, object...), '\n'), nil
}

func lineLimit(cmd string) int {
	if cmd == "picture" {
		return maxPictureLine
	}
	return maxLine
}

// exchange sends a request and returns the line that answers it.
func (c *conn) exchange(ctx context.Context, request []byte, limit int) (line []byte, err error) {
	reader := &patientReader{ctx: ctx, socket: c.socket, patience: patience{timeout: c.timeout, share: c.share}}
	if err := reader.renew(); err != nil {
		return nil, err
	}
	c.in.Reset(reader) // call has checked that only blanks were left in it
	// Only a closed socket refuses a deadline, and that ends the wait as well.
	stop := context.AfterFunc(ctx, func() { _ = c.socket.SetDeadline(time.Unix(1, 0)) })
	_, err = c.socket.Write(request)
	if err == nil {
		line, err = readLine(c.in, limit)
	}
	cancelled := !stop()
	if cancelled {
		return nil, ctx.Err()
	}
	return line, err
}

var errTooLong = errors.New("the line is too long")

// readLine returns the next line that is not blank or, beside an error, what
// has arrived of it.
func readLine(in *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	for size := 0; ; {
		part, err := in.ReadSlice('\n')
		size += len(part)
		if size > limit {
			return line, errTooLong
		}
		line = append(line, part...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		// .NET's UTF-8 writer starts a stream with a byte order mark.
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if err != nil || len(line) > 0 {
			return line, err
		}
	}
}

// explain turns a failed exchange into the game's fault or the tool's error.
func (c *conn) explain(ctx context.Context, cmd string, partial []byte, err error) error {
	switch timedOut := errors.Is(err, os.ErrDeadlineExceeded); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, net.ErrClosed):
		return errors.New("the run is closed")
	case errors.Is(err, errBusy):
		return fmt.Errorf("the game did not answer %q, but this machine is too busy to tell whether it hung: run it again with less load", cmd)
	case errors.Is(err, errTooLong):
		return violation(cmd, fmt.Errorf("the line is longer than the limit of %d MiB; it began %s", lineLimit(cmd)>>20, excerpt(partial)))
	case timedOut && len(partial) > 0:
		return violation(cmd, fmt.Errorf("the line had no end after %v: end each reply with a line feed; it began %s", c.timeout, excerpt(partial)))
	case timedOut:
		return &adapter.Fault{Kind: adapter.FaultHang, Text: fmt.Sprintf("it did not answer %q within %v", cmd, c.timeout)}
	}
	return &adapter.Fault{Kind: adapter.FaultGone, Text: fmt.Sprintf("it closed the connection instead of answering %q", cmd)}
}

// violation is the error of a reply that breaks the protocol.
func violation(cmd string, cause error) error {
	return fmt.Errorf("the game's reply to %q does not follow the wire protocol: %w", cmd, cause)
}

// excerpt quotes the start of what the game sent.
func excerpt(sent []byte) string {
	return fmt.Sprintf("%q", plain.Clip(string(sent[:min(len(sent), 400)]), 80))
}
