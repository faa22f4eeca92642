package agentcli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/playwitness/playwitness/internal/proc"
)

const (
	// maxLine leaves room for Codex, which repeats a message's pictures.
	maxLine = 64 << 20
	// exitGrace lets a program finish writing its own files, such as a
	// refreshed sign-in, before it is killed.
	exitGrace = 2 * time.Second
)

// Peer is a running program that reads and writes a JSON object a line. If a
// context ends during Send or Receive, the program is killed, since it would
// otherwise go on with a turn that costs money.
type Peer struct {
	program *Program
	child   *proc.Process
	stdin   *os.File
	stdout  *io.PipeReader
	lines   *bufio.Scanner
	stderr  proc.Tail
	watcher sync.WaitGroup
}

// Start starts the program. The context bounds only that.
func (p *Program) Start(ctx context.Context, args ...string) (*Peer, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	stdout, copied := io.Pipe()
	peer := &Peer{program: p, stdin: ours, stdout: stdout, lines: bufio.NewScanner(stdout)}
	peer.lines.Buffer(nil, maxLine)

	cmd := p.command(args, &peer.stderr)
	cmd.Stdin, cmd.Stdout = theirs, copied
	peer.child, err = proc.Start(context.WithoutCancel(ctx), cmd)
	if err != nil {
		return nil, p.broken("did not start", errors.Join(err, ours.Close(), theirs.Close()), "")
	}
	peer.watcher.Go(func() {
		<-peer.child.Done()
		copied.CloseWithError(io.EOF)
	})
	if err := theirs.Close(); err != nil {
		return nil, errors.Join(err, peer.Close())
	}
	return peer, nil
}

// Send writes v as a line.
func (p *Peer) Send(ctx context.Context, v any) error {
	defer context.AfterFunc(ctx, p.Kill)()
	if err := json.NewEncoder(p.stdin).Encode(v); err != nil {
		return p.gone(ctx)
	}
	return nil
}

// Receive returns the next line that is a JSON object. Other lines come from
// wrapper scripts. A field of an unexpected type is left out, since each kind
// of event, and each version, has fields of its own.
func Receive[T any](ctx context.Context, p *Peer) (T, error) {
	defer context.AfterFunc(ctx, p.Kill)()
	for p.lines.Scan() {
		var v T
		var mismatch *json.UnmarshalTypeError
		if err := json.Unmarshal(p.lines.Bytes(), &v); err == nil || errors.As(err, &mismatch) {
			return v, nil
		}
	}
	var none T
	return none, p.gone(ctx)
}

// gone explains why the program can no longer be talked to.
func (p *Peer) gone(ctx context.Context) error {
	if err := p.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		p.Kill()
		return p.program.broken("wrote an endless line", err, "")
	}
	p.finish()
	return cmp.Or(ctx.Err(), p.program.broken("stopped before it answered", p.child.Wait(), p.stderr.Lines(stderrLines)))
}

// Kill ends the program at once, as is needed in the middle of a turn.
func (p *Peer) Kill() {
	p.stdout.CloseWithError(io.EOF)
	_ = p.child.Close() // Close reports it.
}

// finish lets the program exit by itself, and then kills what is left.
func (p *Peer) finish() {
	p.stdout.CloseWithError(io.EOF)
	select {
	case <-p.child.Done():
	case <-time.After(exitGrace):
	}
	p.Kill()
}

// Close ends the program and all that it started. A nil Peer is closed already.
func (p *Peer) Close() error {
	if p == nil {
		return nil
	}
	err := p.stdin.Close()
	p.finish()
	p.watcher.Wait()
	return errors.Join(err, p.child.Close())
}
