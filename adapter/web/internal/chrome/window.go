package chrome

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/performance"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"
)

const (
	// maxWindowUses bounds a window's memory. Each page that it has held leaves
	// a megabyte or two behind, and a session's twins open many.
	maxWindowUses = 25
	// wipePatience is how long a wipe may take before a new window is cheaper.
	wipePatience = 10 * time.Second

	locale = "en-US"
)

// window is a page with storage of its own, which the protocol calls a browser context.
type window struct {
	pool    *Pool
	browser *browser
	storage cdp.BrowserContextID
	target  target.ID
	session target.SessionID

	tab  atomic.Pointer[Tab] // gets the window's events
	uses int

	painting sync.Mutex  // held while a frame is in flight
	nudging  atomic.Bool // a frame is waiting for that lock
}

// openWindow opens a window in a browser that has none. It ends a browser that fails to.
func (p *Pool) openWindow(b *browser) (*Tab, error) {
	ctx, cancel := withPatience(b.life, p.opts.Patience)
	defer cancel()
	w := &window{pool: p, browser: b}
	t := w.newTab()
	err := w.create(ctx)
	if err == nil {
		b.window.Store(w)
		err = t.Wait(ctx, append(t.setUp(), p.opts.Prepare(t)...)...)
	}
	if err != nil {
		b.end(err)
		return nil, fmt.Errorf("open a tab: %w", err)
	}
	return t, nil
}

func (w *window) create(ctx context.Context) error {
	b := w.browser
	created, err := ask(ctx, b, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		return err
	}
	w.storage = created.BrowserContextID
	opened, err := ask(ctx, b, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: w.storage})
	if err != nil {
		return err
	}
	w.target = opened.TargetID
	attached, err := ask(ctx, b, target.AttachToTarget, target.AttachToTargetParams{TargetID: w.target, Flatten: new(true)})
	w.session = attached.SessionID
	return err
}

// setUp makes a new window the same on every machine: focused, in English and in light colours.
func (t *Tab) setUp() []*Call {
	return []*Call{
		t.browser.send("", target.SetDiscoverTargets.Method, target.SetDiscoverTargetsParams{Discover: true}), // to hear of pop-ups
		t.browser.send("", cdpbrowser.SetDownloadBehavior.Method, cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: t.storage}),
		Post(t, page.Enable, page.EnableParams{}),
		Post(t, performance.Enable, performance.EnableParams{}), // to measure a hang
		Post(t, page.SetFontFamilies, defaultFonts(runtime.GOOS)),
		Post(t, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
		Post(t, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{AcceptLanguage: locale}),
		Post(t, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: locale}),
		Post(t, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
			{Name: "prefers-color-scheme", Value: "light"},
			{Name: "prefers-reduced-motion", Value: "no-preference"},
			{Name: "prefers-contrast", Value: "no-preference"},
			{Name: "forced-colors", Value: "none"},
		}}),
	}
}

// newTab starts a new use of the window.
func (w *window) newTab() *Tab {
	t := &Tab{window: w, beats: make(chan struct{}, 1)}
	t.life, t.end = context.WithCancelCause(w.browser.life)
	On(t, inspector.TargetCrashed, func(inspector.EventTargetCrashed) { t.end(errTabGone) })
	On(t, target.DetachedFromTarget, func(e target.EventDetachedFromTarget) {
		if e.SessionID == w.session {
			t.end(errTabGone)
		}
		w.browser.endSession(e.SessionID)
	})
	t.OnPopup(func() {})
	t.OnDialog(func(page.EventJavascriptDialogOpening) (bool, string) { return true, "" })
	w.tab.Store(t)
	return t
}

// handle passes an event of the window, or of the browser itself, to the tab.
// A worker's events are passed too, except that it has ended, which looks like a crash.
func (w *window) handle(event message) {
	isOwn := event.SessionID == w.session || event.SessionID == ""
	if isOwn || event.Method != inspector.TargetCrashed.Method {
		w.tab.Load().handle(event)
	}
}

// Close ends the tab and its window, even if the page hangs. The browser opens
// another window for the next tab.
func (t *Tab) Close() error {
	t.end(errTabClosed)
	err := t.dispose()
	if err == nil {
		t.pool.keep(background(t.pool, func() (*Tab, error) { return t.pool.openWindow(t.browser) }))
	}
	return err
}

// dispose closes the window, and ends a browser that fails to. A browser that
// has already ended took the window with it, which is no error.
func (w *window) dispose() error {
	ctx, cancel := withPatience(w.browser.life, w.pool.opts.Patience)
	defer cancel()
	_, err := ask(ctx, w.browser, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: w.storage})
	w.browser.endSession(w.session)
	if err == nil || w.browser.life.Err() != nil {
		return nil
	}
	w.browser.end(err)
	return fmt.Errorf("close the tab: %w", err)
}

// Wipe says how to empty a window that has held pages of one origin only.
type Wipe struct {
	// Leave is JavaScript that sends the page to about:blank. A page that goes
	// there by itself keeps its process, and with it the scripts it has compiled.
	Leave string
	// Origin is the origin whose storage is cleared.
	Origin string
}

// Recycle ends a tab whose page is at rest, and wipes its window in the
// background for the next tab. A window that cannot be wiped is replaced.
func (t *Tab) Recycle(how Wipe) error {
	if t.life.Err() != nil || t.uses >= maxWindowUses {
		return t.Close()
	}
	t.uses++
	t.end(errTabClosed)
	t.pool.keep(background(t.pool, func() (*Tab, error) {
		next := t.newTab()
		if err := next.wipe(how, t.scripts); err == nil {
			return next, nil
		}
		next.end(errTabClosed)
		if err := t.dispose(); err != nil {
			return nil, err
		}
		return t.pool.openWindow(t.browser)
	}))
	return nil
}

// wipe removes the last tab's page and scripts, and all that the next page could learn of them.
func (t *Tab) wipe(how Wipe, scripts []page.ScriptIdentifier) error {
	ctx, cancel := context.WithTimeout(t.life, wipePatience)
	defer cancel()
	var removals []*Call
	for _, id := range scripts {
		removals = append(removals, Post(t, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams{Identifier: id}))
	}
	if err := t.Wait(ctx, removals...); err != nil {
		return err
	}
	if err := t.leave(ctx, how.Leave); err != nil {
		return err
	}
	err := t.Wait(ctx,
		Post(t, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: how.Origin, StorageTypes: "all"}),
		Post(t, network.ClearBrowserCookies, cdp.Empty{}),
		Post(t, network.ClearBrowserCache, cdp.Empty{}),
		Post(t, page.ResetNavigationHistory, cdp.Empty{}),
		// The next page would otherwise be hovered where the pointer was left.
		Post(t, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseReleased", Button: "left", X: -1, Y: -1}),
		// Only this empties the page's own cache, which ClearBrowserCache leaves alone.
		Post(t, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true}))
	if err != nil {
		return err
	}
	return t.Wait(ctx, Post(t, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: false}))
}

// leave runs a script that navigates, and waits until the next document has loaded.
func (t *Tab) leave(ctx context.Context, script string) error {
	var committed bool
	loaded := make(chan struct{}, 1)
	On(t, page.FrameNavigated, func(e page.EventFrameNavigated) { committed = committed || e.Frame.ID == t.TopFrame() })
	On(t, page.FrameStoppedLoading, func(e page.EventFrameStoppedLoading) {
		if committed && e.FrameID == t.TopFrame() {
			signal(loaded)
		}
	})
	_, err := Do(ctx, t, cdpruntime.Evaluate, cdpruntime.EvaluateParams{Expression: script})
	if err != nil && !errors.Is(err, ErrNavigated) {
		return err
	}
	select {
	case <-loaded:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
