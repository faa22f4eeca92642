package web

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mxschmitt/playwright-go"
)

const (
	// maxWindowRuns bounds what the browser and its driver pile up for a page.
	maxWindowRuns = 100
	// wipePatience is how long a wipe may take before a new window is cheaper.
	wipePatience = 10 * time.Second
)

// window is a page in a browser context of its own. Playwright opens and
// closes it. Everything in between goes through its DevTools session, where an
// input or a step is a single message.
//
// A new window costs a process, so one is wiped and used again when it can be.
type window struct {
	pool    *pool
	browser *browser
	context playwright.BrowserContext
	page    playwright.Page
	session playwright.CDPSession
	frameID string // the top frame's

	user atomic.Pointer[tab] // gets its events
	runs int

	painting sync.Mutex
	nudging  atomic.Bool
}

// newTab opens a window in a browser that has none. It closes a browser that fails to.
func (p *pool) newTab(b *browser) (*tab, error) {
	w := &window{pool: p, browser: b}
	t := w.use()
	err := w.open()
	if err == nil {
		err = t.prepare()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open a tab: %w", t.explain(err)), b.close())
	}
	return t, nil
}

// use starts a new use of the window.
func (w *window) use() *tab {
	t := &tab{window: w, beats: make(chan struct{}, 1)}
	t.life, t.end = context.WithCancelCause(w.browser.life)
	w.user.Store(t)
	return t
}

func (w *window) open() (err error) {
	w.context, err = w.browser.chromium.NewContext(playwright.BrowserNewContextOptions{
		NoViewport:      new(true),
		Locale:          new("en-US"),
		AcceptDownloads: new(false),
		ServiceWorkers:  playwright.ServiceWorkerPolicyBlock,
	})
	if err != nil {
		return err
	}
	if w.page, err = w.context.NewPage(); err != nil {
		return err
	}
	w.page.OnCrash(func(playwright.Page) { w.user.Load().end(errTabGone) })
	w.page.OnClose(func(playwright.Page) { w.user.Load().end(errBrowserGone) })
	w.page.OnPopup(func(popup playwright.Page) {
		w.user.Load().emit(popupEvent, nil)
		background(w.pool, func() error { return popup.Close() })
	})
	w.page.OnDialog(func(dialog playwright.Dialog) {
		if !w.user.Load().emit(dialogEvent, dialog) {
			background(w.pool, func() error { return dialog.Accept() })
		}
	})
	if w.session, err = w.context.NewCDPSession(w.page); err != nil {
		return err
	}
	w.session.On("event", func(event params) {
		method, _ := event["method"].(string)
		w.user.Load().emit(method, event["params"])
	})
	return nil
}

// prepare does what all the runs in a window need.
func (t *tab) prepare() error {
	agent, err := agentScript()
	if err != nil {
		return err
	}
	var tree struct {
		FrameTree struct{ Frame struct{ ID string } }
	}
	commands := []command{
		{method: "Page.getFrameTree", result: &tree},
		{method: "Page.enable"},
		{method: "Page.addScriptToEvaluateOnNewDocument", params: params{"source": agent}},
		{method: "Runtime.enable"},
		{method: "Runtime.addBinding", params: params{"name": "__playwitnessTell"}},
		{method: "Network.enable", params: params{"maxPostDataSize": maxBody}},
		{method: "Fetch.enable", params: params{"patterns": []params{{"resourceType": "Document"}}}},
	}
	if !t.pool.opts.RealTime {
		commands = append(commands,
			command{method: "Animation.enable"},
			command{method: "Animation.setPlaybackRate", params: params{"playbackRate": 0}})
	}
	err = t.sendAll(t.life, commands...)
	t.frameID = tree.FrameTree.Frame.ID
	return err
}

// close ends the tab, also while its script runs on, and leaves its browser to
// the next run. A window that has held only the game, at rest, is left too.
func (t *tab) close(atRest bool) error {
	reusable := atRest && t.life.Err() == nil && t.runs < maxWindowRuns
	t.end(errRunClosed)
	if reusable {
		t.runs++
		t.pool.keep(spawn(t.pool, t.renew))
		return nil
	}
	b := t.browser
	ctx, cancel := context.WithTimeout(b.life, callTimeout)
	defer cancel()
	_, err := background(t.pool, func() error { return t.context.Close() }).wait(ctx)
	if err == nil {
		t.pool.keep(spawn(t.pool, func() (*tab, error) { return t.pool.newTab(b) }))
		return nil
	}
	dead := b.life.Err() != nil || isGone(err)
	if t.discard(); dead {
		return nil
	}
	return fmt.Errorf("close the tab: %w", err)
}

// renew returns a blank tab in the same window, or else in a new one.
func (t *tab) renew() (*tab, error) {
	next := t.use()
	if next.wipe(t.starter) == nil {
		return next, nil
	}
	next.end(errRunClosed)
	if err := t.context.Close(); err != nil {
		return nil, errors.Join(err, t.browser.close())
	}
	return t.pool.newTab(t.browser)
}

// wipe removes the last run, and all that the next could learn of it.
func (t *tab) wipe(starter string) error {
	ctx, cancel := context.WithTimeout(t.life, wipePatience)
	defer cancel()
	if err := t.retire(ctx, starter); err != nil {
		return err
	}
	err := t.sendAll(ctx,
		command{method: "Storage.clearDataForOrigin", params: params{"origin": t.pool.site.origin(), "storageTypes": "all"}},
		command{method: "Network.clearBrowserCookies"},
		command{method: "Network.clearBrowserCache"},
		command{method: "Page.resetNavigationHistory"},
		// The next page would otherwise be hovered where the pointer was left.
		command{method: "Input.dispatchMouseEvent", params: params{"type": "mouseReleased", "button": "left", "x": -1, "y": -1}},
		// Only this empties the page's own cache, which clearBrowserCache leaves alone.
		command{method: "Network.setCacheDisabled", params: params{"cacheDisabled": true}})
	if err != nil {
		return err
	}
	return t.sendAll(ctx, command{method: "Network.setCacheDisabled", params: params{"cacheDisabled": false}})
}

// retire has the page itself go to a blank one, which keeps its process.
func (t *tab) retire(ctx context.Context, starter string) error {
	var committed bool
	loaded := make(chan struct{}, 1)
	on(t, "Page.frameNavigated", func(e struct{ Frame struct{ ID string } }) { committed = committed || e.Frame.ID == t.frameID })
	on(t, "Page.frameStoppedLoading", func(e struct{ FrameID string }) {
		if committed && e.FrameID == t.frameID {
			signal(loaded)
		}
	})
	if err := t.sendAll(ctx, command{method: "Page.removeScriptToEvaluateOnNewDocument", params: params{"identifier": starter}}); err != nil {
		return err
	}
	err := t.sendAll(ctx, command{method: "Runtime.evaluate", params: params{"expression": `__playwitness.retire()`}})
	if err != nil && !errors.Is(err, errReplaced) {
		return err
	}
	select {
	case <-loaded:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// discard ends the tab with its browser.
func (t *tab) discard() {
	t.end(errRunClosed)
	background(t.pool, t.browser.close)
}
