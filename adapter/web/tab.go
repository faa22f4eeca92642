package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/playwitness/playwitness/adapter"
)

// callTimeout bounds a call that runs none of the game's code, or that waits
// for our software renderer. Running out of it is never the game's fault.
const callTimeout = 3 * time.Minute

var (
	errRunClosed = errors.New("the run is closed")
	errTabGone   = errors.New("the browser's tab crashed or was killed, which may or may not be the game's doing")
	// errReplaced is the error of a call whose document went away under it.
	errReplaced = errors.New("the page navigated")
)

// params are the parameters of a DevTools command.
type params = map[string]any

// tab is one run's use of a window.
type tab struct {
	*window
	starter string // the script that starts the agent, as the browser names it

	life       context.Context // ends with the use, and says why
	end        context.CancelCauseFunc
	beats      chan struct{} // signs of life from the page
	beatCount  atomic.Int64
	lastDialog atomic.Pointer[time.Time]
	handlers   sync.Map // a func(any) for the name of an event
}

// These events come from Playwright, beside those of the DevTools session.
const (
	popupEvent  = "popup"
	dialogEvent = "dialog"
)

// checkGraphics fails if what the tab has drawn may have been lost.
func (t *tab) checkGraphics(ctx context.Context) error {
	_, err := t.await(ctx, background(t.pool, t.browser.checkGraphics), callTimeout)
	return err
}

// command is a DevTools command, and where to decode its result, if anywhere.
type command struct {
	method string
	params params
	result any
}

// post sends a command and does not wait for it.
func (t *tab) post(c command) *future[any] {
	return spawn(t.pool, func() (any, error) { return t.session.Send(c.method, c.params) })
}

// sendAll sends commands that run none of the game's code, in any order.
func (t *tab) sendAll(ctx context.Context, commands ...command) error {
	calls := make([]*future[any], len(commands))
	for i, c := range commands {
		calls[i] = t.post(c)
	}
	for i, c := range commands {
		result, err := t.await(ctx, calls[i], callTimeout)
		if errors.Is(err, errSilent) {
			err = fmt.Errorf("the browser did not answer in %s", callTimeout)
		}
		if err == nil && c.result != nil {
			err = decode(result, c.result)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.method, err)
		}
	}
	return nil
}

var errSilent = errors.New("no sign of life")

// await waits for a call until the page has given no sign of life for too long.
func (t *tab) await(ctx context.Context, call *future[any], limit time.Duration) (any, error) {
	// Short waits are added up, so that a machine that was asleep or a process
	// that was stopped does not count as silence.
	const slices = 20
	ticker := time.NewTicker(max(limit/slices, time.Millisecond))
	defer ticker.Stop()
	for silent := 0; silent <= slices; {
		select {
		case <-call.done:
			return call.value, t.explain(call.err)
		case <-t.beats:
			silent = 0
		case <-ticker.C:
			silent++
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-t.life.Done():
			return nil, context.Cause(t.life)
		}
	}
	return nil, errSilent
}

func (t *tab) explain(err error) error {
	if err == nil {
		return nil
	}
	if cause := context.Cause(t.life); cause != nil {
		return cause
	}
	for _, sign := range []string{"context was destroyed", "navigated or closed", "find default execution context", "Promise was collected"} {
		if strings.Contains(err.Error(), sign) {
			return errReplaced
		}
	}
	if isGone(err) {
		return errBrowserGone
	}
	return err
}

// isGone reports whether a call failed because the browser or its driver has
// ended. playwright-go has a type for only one of the ways.
func isGone(err error) bool {
	return errors.Is(err, playwright.ErrTargetClosed) || errors.Is(err, syscall.EPIPE) || errors.Is(err, os.ErrClosed) ||
		strings.Contains(err.Error(), "Connection closed") || strings.Contains(err.Error(), "transport closed")
}

func (t *tab) beat() {
	t.beatCount.Add(1)
	signal(t.beats)
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// play sends a command that runs the game's code, and so may never return.
func (t *tab) play(ctx context.Context, hangAfter time.Duration, method string, p params) (any, error) {
	call := t.post(command{method: method, params: p})
	if p["type"] == "mouseMoved" {
		t.nudgeUntil(call) // the browser delivers a move with its next frame
	}
	for silence := time.Duration(0); silence < callTimeout; silence += hangAfter {
		if result, err := t.await(ctx, call, hangAfter); !errors.Is(err, errSilent) {
			return result, err
		}
		if last := t.lastDialog.Load(); last != nil && time.Since(*last) < hangAfter/2 {
			return nil, errDialogLoop
		}
		beats := t.beatCount.Load()
		switch drawing, err := t.isDrawing(ctx, hangAfter); {
		case err != nil:
			return nil, err
		case call.ready():
			return call.value, t.explain(call.err)
		case !drawing && t.beatCount.Load() == beats:
			return nil, &adapter.Fault{Kind: adapter.FaultHang, Text: fmt.Sprintf("no frame was completed in %s", hangAfter)}
		}
	}
	return nil, fmt.Errorf("drawing one frame in software took over %s, which says nothing about the game", callTimeout)
}

// isDrawing reports whether a silent page may be waiting for our software
// renderer. It fails if the browser itself is silent.
func (t *tab) isDrawing(ctx context.Context, patience time.Duration) (bool, error) {
	const (
		glance = 500 * time.Millisecond
		busy   = 0.015 // seconds of CPU in a glance, which even a crowded machine grants
	)
	spent, err := t.await(ctx, spawn(t.pool, func() (any, error) {
		before, err1 := t.browser.graphicsProcess()
		time.Sleep(glance)
		after, err2 := t.browser.graphicsProcess()
		return after.CPUTime - before.CPUTime, errors.Join(err1, err2)
	}), glance+patience)
	if errors.Is(err, errSilent) {
		return false, errors.New("the browser stopped answering, which says nothing about the game")
	}
	return err == nil && spent.(float64) > busy, err
}

// on handles an event. Handlers run in order, on the goroutine that also
// delivers results, so they never wait for one.
func on[T any](t *tab, event string, handle func(T)) {
	t.handlers.Store(event, func(raw any) {
		value, ok := raw.(T)
		if !ok {
			if err := decode(raw, &value); err != nil {
				t.end(fmt.Errorf("read the browser's %s event: %w", event, err))
				return
			}
		}
		handle(value)
	})
}

// emit passes an event to its handler, and reports whether there is one.
func (t *tab) emit(event string, value any) bool {
	handler, ok := t.handlers.Load(event)
	if ok {
		handler.(func(any))(value)
	}
	return ok
}

// decode turns the maps that playwright-go hands over into a struct.
func decode(raw, into any) error {
	data, err := json.Marshal(raw)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// member returns what lies at a path in such maps, without decode's copying.
func member[T any](raw any, path ...string) (value T, ok bool) {
	for _, name := range path {
		object, _ := raw.(map[string]any)
		raw = object[name]
	}
	value, ok = raw.(T)
	return value, ok
}
