package wire

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"time"
)

const (
	// maxWait bounds the wait for one reply on a busy machine.
	maxWait = 2 * time.Minute
	// fairShare is the share of a processor above which the machine is not busy.
	// It is under a half, because a game that hangs in a loop takes the other
	// half of a machine with one processor.
	fairShare = 0.4
	// overslept is how late a timeout may fire before we take it that this
	// process was stopped, and the game's perhaps with it.
	overslept = time.Second
)

var errBusy = errors.New("the machine is too busy")

// patience decides when a game that has not answered has hung. A timeout counts
// only as far as a processor was to be had, so a slow machine is waited for.
type patience struct {
	timeout time.Duration
	// share measures how much of a processor can be had now, from 0 to 1.
	share func() float64

	waited  time.Duration
	counted float64 // in timeouts
}

// expired is called each time the timeout has run out, with how late that was
// noticed. It returns whether to wait once more, or errBusy past [maxWait].
func (p *patience) expired(late time.Duration) (again bool, err error) {
	p.waited += p.timeout
	if late <= overslept { // otherwise the reply may be there already
		p.counted += min(p.share()/fairShare, 1)
	}
	switch {
	case p.counted >= 1:
		return false, nil
	case p.waited >= max(maxWait, 2*p.timeout):
		return false, errBusy
	}
	return true, nil
}

// patientReader reads one reply, and renews the deadline while its patience lasts.
type patientReader struct {
	patience
	ctx      context.Context
	socket   net.Conn
	deadline time.Time
}

func (r *patientReader) renew() error {
	r.deadline = time.Now().Add(r.timeout)
	if err := r.socket.SetDeadline(r.deadline); err != nil {
		return err
	}
	// A context that has just ended may have set a deadline, which is now lost.
	return r.ctx.Err()
}

func (r *patientReader) Read(p []byte) (int, error) {
	for {
		n, err := r.socket.Read(p)
		if !errors.Is(err, os.ErrDeadlineExceeded) || r.ctx.Err() != nil {
			return n, err
		}
		again, busy := r.expired(time.Since(r.deadline))
		if !again {
			return n, cmp.Or(busy, err)
		}
		if err := r.renew(); err != nil {
			return n, err
		}
	}
}

// processorShare reads the clock in a loop for a moment. Each jump of the clock
// is time in which something else had the processor.
func processorShare() float64 {
	const (
		sample = 50 * time.Millisecond
		jump   = 2 * time.Millisecond
	)
	var ran time.Duration
	start := time.Now()
	last := start
	for last.Sub(start) < sample {
		now := time.Now()
		if gap := now.Sub(last); gap < jump {
			ran += gap
		}
		last = now
	}
	return float64(ran) / float64(last.Sub(start))
}
