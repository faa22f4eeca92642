package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
)

// interrupts turns signals into cancellation. A command can claim the first
// Ctrl-C for something gentler.
type interrupts struct {
	signals chan os.Signal
	first   atomic.Pointer[func()]
	cancel  context.CancelCauseFunc
}

func watchInterrupts() (context.Context, *interrupts) {
	ctx, cancel := context.WithCancelCause(context.Background())
	in := &interrupts{signals: make(chan os.Signal, 2), cancel: cancel}
	signal.Notify(in.signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A reader that goes away must not kill us before the note is written.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		// Once cancelled, a further signal has its usual effect.
		defer signal.Stop(in.signals)
		for sig := range in.signals {
			gentle := in.first.Swap(nil)
			if sig != os.Interrupt || gentle == nil {
				cancel(errors.New("cancelled by a signal (" + sig.String() + ")"))
				return
			}
			(*gentle)()
		}
	}()
	return ctx, in
}

// onFirst makes the next Ctrl-C call f instead of cancelling.
func (in *interrupts) onFirst(f func()) { in.first.Store(&f) }

func (in *interrupts) close() {
	signal.Stop(in.signals)
	close(in.signals)
	in.cancel(nil)
}
