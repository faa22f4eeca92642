package chrome

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"

	"github.com/playwitness/playwitness/adapter"
)

const (
	// checkEvery is how often a silent page and the page's memory are measured.
	checkEvery = 200 * time.Millisecond
	// maxDialogsInARow is how many dialogs a page may open with no other sign of life.
	maxDialogsInARow = 1000
)

var errDialogLoop = errors.New("the page kept opening dialogs and took none of our answers, which says nothing about the game")

// Run sends a command that runs the page's code, and returns its result.
//
// The page shows that it is alive through [Tab.Beat]. If its script uses
// Options.HangAfter of processor time between two beats, the error is an
// [*adapter.Fault]. A page that is silent for another reason, such as a busy
// machine or slow drawing, is waited for and is never blamed.
func Run[P, R any](ctx context.Context, t *Tab, command cdp.Command[P, R], params P) (result R, err error) {
	call := Post(t, command, params)
	if err := t.await(ctx, call, t.newHangCheck); err != nil {
		return result, err
	}
	return result, decode(call.value, &result)
}

// Beat notes a sign of life from the page.
func (t *Tab) Beat() { signal(t.beats) }

// await waits for a call until the page has been silent for too long. For a
// call that runs the page's code, newCheck gives the check for each silence.
func (t *Tab) await(ctx context.Context, call *Call, newCheck func() *hangCheck) error {
	// Short waits are added up, so that a machine that was asleep, or our own
	// process having been stopped, does not count as silence.
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	var check *hangCheck
	for silence := time.Duration(0); silence < t.pool.opts.Patience; {
		select {
		case <-call.done:
			return t.explain(call.err)
		case <-ctx.Done():
			return ctx.Err()
		case <-t.Done():
			return t.Err()
		case <-t.beats:
			silence, check = 0, nil
		case <-ticker.C:
			silence += checkEvery
			if check == nil && newCheck != nil {
				check = newCheck()
			} else if check != nil {
				if err := check.again(); err != nil && !call.ready() && len(t.beats) == 0 {
					return err
				}
			}
		}
	}
	if newCheck == nil {
		return noAnswer(t.pool.opts.Patience)
	}
	return fmt.Errorf("the page completed no frame in %s, though its script did not hold the processor. "+
		"The machine may be too busy, or drawing in software too slow. This says nothing about the game", t.pool.opts.Patience)
}

// hangCheck measures what a page does during one silence.
type hangCheck struct {
	tab *Tab
	// reading asks for the processor time of the page's main thread. The browser
	// interrupts a running script to answer it. A page that gets no processor,
	// or that waits for drawing, does not answer until it runs again.
	reading *Call
	// start is the processor time from which a hang is counted, once it is known.
	start time.Duration
	// firstDialog and lastDialog are the tab's count of dialogs when the silence
	// began, and at the last reading.
	firstDialog, lastDialog int64
}

func (t *Tab) newHangCheck() *hangCheck {
	dialogs := t.dialogs.Load()
	return &hangCheck{tab: t, reading: Post(t, performance.GetMetrics, cdp.Empty{}), firstDialog: dialogs, lastDialog: dialogs}
}

// again takes the last reading, if it has come, and asks for the next.
func (c *hangCheck) again() error {
	dialogs := c.tab.dialogs.Load()
	if dialogs-c.firstDialog > maxDialogsInARow {
		return errDialogLoop
	}
	if !c.reading.ready() {
		return nil
	}
	now := threadTime(c.reading)
	c.reading = Post(c.tab, performance.GetMetrics, cdp.Empty{})
	// The count starts again after a dialog, for which a player would have been
	// waited, and when a navigation has moved the page to a new process.
	if c.start == 0 || now < c.start || dialogs != c.lastDialog {
		c.start, c.lastDialog = now, dialogs
	}
	if limit := c.tab.pool.opts.HangAfter; now-c.start >= limit {
		return &adapter.Fault{Kind: adapter.FaultHang, Text: fmt.Sprintf("no frame was completed in %s", limit)}
	}
	return nil
}

// threadTime returns the processor time in a reading, or zero if the reading
// failed, as one does when its document goes away.
func threadTime(reading *Call) time.Duration {
	var result performance.GetMetricsResult
	if reading.err != nil || decode(reading.value, &result) != nil {
		return 0
	}
	for _, metric := range result.Metrics {
		if metric.Name == "ThreadTime" {
			return time.Duration(metric.Value * float64(time.Second))
		}
	}
	return 0
}

// limitMemory ends the tab's browser if the page comes to occupy more than the
// limit. It returns when the tab has ended.
func (t *Tab) limitMemory() {
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	limit := t.pool.opts.MaxMemory
	var renderers []int64
	for checks := 0; ; checks++ {
		select {
		case <-t.Done():
			return
		case <-ticker.C:
		}
		// Listing the processes costs more than measuring them, and they seldom change.
		if checks%5 == 0 {
			renderers, _ = t.browser.processes(t.life, "renderer") // this fails only once the tab has ended
		}
		if totalMemory(renderers) > limit {
			t.browser.end(fmt.Errorf("the page took more than the limit of %d MiB of memory, and was stopped. "+
				"Look for a leak in the game, or raise the limit (max_memory in playwitness.yaml, or Options.MaxMemory)", limit>>20))
			return
		}
	}
}

// totalMemory returns what some processes occupy. For a page's, that covers typed
// arrays, WebAssembly and workers, which a limit on the JavaScript heap would miss.
func totalMemory(processes []int64) (total int64) {
	for _, id := range processes {
		size, _ := residentBytes(id) // a process that has ended occupies nothing
		total += size
	}
	return total
}
