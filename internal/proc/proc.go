// Package proc runs child processes that cannot outlive us.
//
// A child gets a process group of its own, so a terminal's Ctrl-C misses it.
// It and all its descendants end on Close, when the context ends, and when
// this process dies in any way. On Unix, only a daemon escapes: a process that
// has both left the group and lost its parent.
package proc

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// outputDelay is how long output is awaited after the child has exited, since
// a descendant may hold its pipes for good.
const outputDelay = time.Second

// Process is a running child and its descendants.
type Process struct {
	done    chan struct{}
	err     error
	end     func() error
	unwatch func() bool
	abrupt  atomic.Bool // set by Kill
}

// Start starts cmd, which comes from [exec.Command], and waits for it in the
// background. Since waiting closes the pipes of cmd.StdoutPipe, give cmd a
// writer or an [os.Pipe] instead. The caller closes the process, also after it
// has exited.
func Start(ctx context.Context, cmd *exec.Cmd) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = outputDelay
	}
	t, err := startTree(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			p.err = err
		}
	}()
	p.end = sync.OnceValue(func() error {
		var err error
		if p.abrupt.Load() {
			err = t.endNow()
		} else {
			err = t.end(p.done)
		}
		if err != nil {
			// Without the child's end, the wait below would never return.
			err = errors.Join(fmt.Errorf("end the processes of %s: %w", cmd.Path, err), cmd.Process.Kill())
		}
		<-p.done
		return err
	})
	p.unwatch = context.AfterFunc(ctx, func() { _ = p.end() }) // Close reports the error.
	return p, nil
}

// Done is closed once the child has exited and its output has been copied.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for [Process.Done] and returns what [exec.Cmd.Wait] did.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Close ends the whole tree and waits for the child. It may be called again,
// and concurrently. How the child exited is not its error.
func (p *Process) Close() error {
	p.unwatch()
	return p.end()
}

// Kill is a quicker Close, for a child that has nothing to save and whose
// descendants stay in its process group. It does not ask them to end first.
func (p *Process) Kill() error {
	p.abrupt.Store(true)
	return p.Close()
}
