package drive

import (
	"context"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

// Advance lets game time pass. It takes short steps, so that the clock never runs
// far ahead of a slow request. If part of the game keeps real time, it goes no
// faster than real time.
func (d *Driver) Advance(ctx context.Context, wait time.Duration) error {
	for left := d.Caps.Ticks(wait); left > 0; {
		ticks, start := min(left, d.Caps.Ticks(longestStep)), time.Now()
		if d.paced {
			ticks = min(left, d.Caps.Ticks(PollTime))
		}
		if err := d.Step(ctx, adapter.Step{Ticks: ticks}); err != nil {
			return err
		}
		left -= ticks
		if d.paced {
			if err := sleep(ctx, time.Duration(ticks)*d.Caps.Tick-time.Since(start)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Await advances the game until done, for at most limit of game time. It does not
// wait in a turn-based game, where waiting changes nothing.
func (d *Driver) Await(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	for played := time.Duration(0); !done(); played += PollTime {
		if played >= limit || d.Caps.Tick == 0 {
			return false, nil
		}
		if err := d.Advance(ctx, PollTime); err != nil {
			return false, err
		}
	}
	return true, nil
}

// awaitServer goes on waiting in real time until the deadline, if the game has
// spoken to a server. Our steps do not advance that server's clock.
func (d *Driver) awaitServer(ctx context.Context, deadline time.Time, done func() bool) (ok bool, err error) {
	for ok = done(); !ok && err == nil && d.online && time.Now().Before(deadline); {
		err = sleep(ctx, PollTime)
		if err == nil {
			ok, err = d.Await(ctx, PollTime, done)
		}
	}
	return ok, err
}

// AwaitFully gives up only when limit has passed on the game's clock and its server's.
func (d *Driver) AwaitFully(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	deadline := time.Now().Add(limit)
	ok, err := d.Await(ctx, limit, done)
	if ok || err != nil {
		return ok, err
	}
	return d.awaitServer(ctx, deadline, done)
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
