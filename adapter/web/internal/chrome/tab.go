package chrome

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
)

var (
	// ErrNavigated is the error of a call whose document went away under it.
	ErrNavigated = errors.New("the page navigated")

	errTabClosed = errors.New("the run is closed")
	errTabGone   = errors.New("the browser's tab crashed or was killed, which may or may not be the game's doing")
)

// Tab is one use of a window. It starts blank, with empty storage. The caller
// gives it back with [Tab.Close] or [Tab.Recycle].
type Tab struct {
	*window
	scripts []page.ScriptIdentifier // added by AddScript

	life     context.Context // ends with the tab, and says why
	end      context.CancelCauseFunc
	beats    chan struct{} // signs of life from the page
	dialogs  atomic.Int64  // how many the page has opened
	handlers sync.Map      // a func(message) for the name of an event
}

// Done is closed when the tab has ended, for whatever reason.
func (t *Tab) Done() <-chan struct{} { return t.life.Done() }

// Err returns why the tab has ended, or nil if it has not.
func (t *Tab) Err() error { return context.Cause(t.life) }

// Version returns the browser's version.
func (t *Tab) Version() string { return t.browser.version }

// TopFrame returns the id of the page's top frame, which is that of the page.
func (t *Tab) TopFrame() cdp.FrameID { return cdp.FrameID(t.target) }

// Post sends a command and does not wait for its answer.
func Post[P, R any](t *Tab, command cdp.Command[P, R], params P) *Call {
	return t.browser.send(t.session, command.Method, params)
}

// PostTo is Post for a session that the tab has attached to, such as a worker's.
func PostTo[P, R any](t *Tab, session target.SessionID, command cdp.Command[P, R], params P) *Call {
	return t.browser.send(session, command.Method, params)
}

// Do sends a command that runs none of the page's code, and returns its result.
func Do[P, R any](ctx context.Context, t *Tab, command cdp.Command[P, R], params P) (result R, err error) {
	call := Post(t, command, params)
	if err := t.Wait(ctx, call); err != nil {
		return result, err
	}
	return result, decode(call.value, &result)
}

// Wait waits for commands that run none of the page's code, and returns the first error.
func (t *Tab) Wait(ctx context.Context, calls ...*Call) error {
	for _, call := range calls {
		if err := t.await(ctx, call, nil); err != nil {
			return fmt.Errorf("%s: %w", call.method, err)
		}
	}
	return nil
}

// AddScript has a script run first in each document of this tab, in every frame.
func (t *Tab) AddScript(ctx context.Context, source string) error {
	added, err := Do(ctx, t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source})
	if err == nil {
		t.scripts = append(t.scripts, added.Identifier)
	}
	return err
}

// explain turns the browser's words for a failed call into one of our errors, if we have one.
func (t *Tab) explain(err error) error {
	if err == nil {
		return nil
	}
	if cause := t.Err(); cause != nil {
		return cause
	}
	for _, sign := range []string{"context was destroyed", "navigated or closed", "find default execution context", "Promise was collected"} {
		if strings.Contains(err.Error(), sign) {
			return ErrNavigated
		}
	}
	if strings.Contains(err.Error(), "Target crashed") {
		return errTabGone
	}
	return err
}

// On sets the tab's one handler for an event. Handlers run in order, on the
// goroutine that also delivers answers, so they may [Post] but never wait.
func On[E any](t *Tab, event cdp.Event[E], handle func(E)) {
	OnFrom(t, event, func(_ target.SessionID, e E) { handle(e) })
}

// OnFrom is On for a handler that needs to know which session, such as a worker's, sent the event.
func OnFrom[E any](t *Tab, event cdp.Event[E], handle func(target.SessionID, E)) {
	t.handlers.Store(event.Method, func(m message) {
		var e E
		if err := decode(m.Params, &e); err != nil {
			t.end(fmt.Errorf("read the browser's %s event: %w", event.Method, err))
			return
		}
		handle(m.SessionID, e)
	})
}

func (t *Tab) handle(event message) {
	if handler, ok := t.handlers.Load(event.Method); ok {
		handler.(func(message))(event)
	}
}

// OnPopup sets the function that hears of each pop-up. Pop-ups are always closed.
func (t *Tab) OnPopup(opened func()) {
	On(t, target.TargetCreated, func(e target.EventTargetCreated) {
		info := e.TargetInfo
		if info.Type == "page" && info.BrowserContextID == t.storage && info.TargetID != t.target {
			opened()
			// This fails only if the pop-up has closed itself.
			t.browser.send("", target.CloseTarget.Method, target.CloseTargetParams{TargetID: info.TargetID})
		}
	})
}

// OnDialog sets the function that answers the page's dialogs. By default they are accepted.
func (t *Tab) OnDialog(answer func(page.EventJavascriptDialogOpening) (accept bool, text string)) {
	On(t, page.JavascriptDialogOpening, func(e page.EventJavascriptDialogOpening) {
		t.dialogs.Add(1)
		accept, text := answer(e)
		// This fails only if the page has gone, which the next call reports.
		Post(t, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
	})
}

// withPatience bounds a wait for the browser itself.
func withPatience(ctx context.Context, patience time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, patience, noAnswer(patience))
}

// noAnswer is the error of a browser that has been silent for so long.
type noAnswer time.Duration

func (waited noAnswer) Error() string {
	return fmt.Sprintf("the browser did not answer in %s, which says nothing about the game", time.Duration(waited))
}
