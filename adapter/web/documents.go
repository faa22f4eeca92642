package web

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
	"github.com/playwitness/playwitness/adapter/web/internal/site"
)

const (
	// loadPatience is how long a document may take to load. After it, the
	// game is played as far as it has come.
	loadPatience = 30 * time.Second
	// leavePatience is how long a navigation that was announced may take to start.
	leavePatience = 2 * time.Second
	// checkPageEvery is how often a page that is still loading is checked for a hang.
	checkPageEvery = 500 * time.Millisecond

	// A page is reloading itself for ever once maxReloads documents in a row have
	// each lasted under briefTicks, with no input to ask for the next.
	maxReloads = 20
	briefTicks = 60
)

// documents follows the top frame from one document to the next, and keeps it
// on the game's origin.
type documents struct {
	tab       *chrome.Tab
	site      *site.Site
	incidents *incidents
	changed   chan struct{}

	mu sync.Mutex
	documentState
	// origin is where the top frame may go. It is empty until the first
	// document has arrived, since the game's URL may redirect.
	origin string
}

type documentState struct {
	loading bool
	// started is set when a navigation starts, and cleared by arrive.
	started bool
	// unreachable is the URL that the browser's error page stands in for.
	unreachable string
	// mixed is set once another origin may have had a document, and so storage.
	mixed bool
	// remote is where a game on loopback was kept from being redirected to.
	remote string
	// reloads counts the documents in a row that came soon after the one before.
	reloads int
	// bornAt is the tick at which arrive last saw a document come.
	bornAt int
}

func watchDocuments(t *chrome.Tab, where *site.Site, incidents *incidents) *documents {
	d := &documents{tab: t, site: where, incidents: incidents, changed: make(chan struct{}, 1)}
	chrome.On(t, page.FrameStartedLoading, func(e page.EventFrameStartedLoading) {
		d.update(e.FrameID, func() { d.loading, d.started = true, true })
	})
	chrome.On(t, page.FrameStoppedLoading, func(e page.EventFrameStoppedLoading) {
		d.update(e.FrameID, func() { d.loading = false })
	})
	chrome.On(t, page.FrameNavigated, func(e page.EventFrameNavigated) {
		d.update(e.Frame.ID, func() {
			d.unreachable = e.Frame.UnreachableURL
			d.reloads++
			if d.origin == "" {
				d.origin = site.OriginOf(e.Frame.URL)
				d.site.LandAt(e.Frame.URL)
			}
		})
	})
	chrome.On(t, fetch.RequestPaused, d.vet)
	t.OnPopup(func() {
		incidents.note(adapter.IncidentBlocked, "a pop-up was closed", "")
		d.update(t.TopFrame(), func() { d.mixed = true })
	})
	return d
}

// update changes the state, if the frame is the top one.
func (d *documents) update(frame cdp.FrameID, change func()) {
	if frame != d.tab.TopFrame() {
		return
	}
	d.mu.Lock()
	change()
	d.mu.Unlock()
	signal(d.changed)
}

// signal wakes whoever waits on a channel with room for one, and never blocks.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// forgetReloads starts the count of reloads again.
func (d *documents) forgetReloads() {
	d.update(d.tab.TopFrame(), func() { d.reloads = 0 })
}

func reloadLoop() error {
	return &adapter.Fault{Kind: adapter.FaultLoad, Text: "its page keeps loading another, or itself, before it can be played"}
}

func (d *documents) state() documentState {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.documentState
}

// vet stops the ways out of the game that the page's agent cannot see: a
// redirect, or a frame that navigates its parent.
func (d *documents) vet(e fetch.EventRequestPaused) {
	address, top := e.Request.URL, e.FrameID == d.tab.TopFrame()
	d.mu.Lock()
	d.mixed = d.mixed || !d.site.Owns(address)
	leaves := top && d.origin != "" && site.OriginOf(address) != d.origin
	// Whoever has asked whether the game is remote was told that it is not.
	if top && d.origin == "" && !d.site.Remote() && !site.IsLoopback(address) {
		d.remote, leaves = address, true
	}
	d.mu.Unlock()
	// Either answer fails only if the request is no longer wanted.
	if leaves {
		d.incidents.note(adapter.IncidentBlocked, "a navigation out of the game was blocked", address)
		chrome.Post(d.tab, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: "Aborted"})
	} else {
		chrome.Post(d.tab, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
	}
}

// navigate sends the top frame to a URL. It returns the document's HTTP
// status, and the browser's reason if there is no document.
func (g *game) navigate(ctx context.Context, address string) (status int, failure string, err error) {
	// Our own server always answers, so only the tab's longer patience applies to it.
	answered := ctx
	if !g.site.Serves(address) {
		var cancel context.CancelFunc
		answered, cancel = context.WithTimeout(ctx, loadPatience)
		defer cancel()
	}
	result, err := chrome.Do(answered, g.tab, page.Navigate, page.NavigateParams{URL: address})
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return 0, "", fmt.Errorf("the server at %s did not answer in %s", address, loadPatience)
	} else if err != nil {
		return 0, "", err
	}
	if result.ErrorText == "" {
		isNewDocument := result.LoaderID != ""
		_, err = g.arrive(ctx, isNewDocument)
	}
	return g.network.documentStatus(), result.ErrorText, err
}

// arrive waits for a navigation that has started or, if expected, is about to.
// It reports whether there was one.
func (g *game) arrive(ctx context.Context, expected bool) (bool, error) {
	d := g.documents
	if expected {
		if err := g.waitForDocument(ctx, leavePatience, func(s documentState) bool { return s.started }); err != nil {
			return false, err
		}
	}
	if !d.state().started {
		g.newDocument = g.newDocument || expected
		return expected, nil
	}
	g.newDocument, g.drawn = true, false
	if g.frame-d.state().bornAt >= briefTicks {
		d.forgetReloads()
	}
	if err := g.waitForDocument(ctx, loadPatience, func(s documentState) bool { return !s.loading || s.reloads > maxReloads }); err != nil {
		return false, err
	}
	d.update(g.tab.TopFrame(), func() { d.started, d.bornAt = false, g.frame })
	if d.state().reloads > maxReloads {
		return false, reloadLoop()
	}
	if d.state().loading && g.network.busy() {
		g.incidents.note(adapter.IncidentUncontrolled, "the clock went on before the page had finished loading", "")
	}
	if address := d.state().unreachable; address != "" {
		return false, &adapter.Fault{Kind: adapter.FaultGone, Text: "it went to " + g.site.Relative(address) + ", which did not load"}
	}
	return true, nil
}

// waitForDocument waits until done or for patience, whichever is first. A
// script that never ends also never finishes loading, so it checks for a hang.
// Time in which the page does not answer that check is not counted.
func (g *game) waitForDocument(ctx context.Context, patience time.Duration, done func(documentState) bool) error {
	ticker := time.NewTicker(checkPageEvery)
	defer ticker.Stop()
	for waited := time.Duration(0); waited < patience; {
		if done(g.documents.state()) {
			return nil
		}
		select {
		case <-g.documents.changed:
		case <-ticker.C:
			waited += checkPageEvery
			if err := g.checkPage(ctx); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		case <-g.tab.Done():
			return g.tab.Err()
		}
	}
	if g.network.awaitsDocument() && !done(g.documents.state()) {
		return fmt.Errorf("the game's server did not send its page in %s", patience)
	}
	return nil
}

// checkPage returns once the page has shown that it does not hang.
func (g *game) checkPage(ctx context.Context) error {
	if g.network.awaitsDocument() {
		return nil // the browser would hold our call back until the server answers
	}
	_, err := chrome.Run(ctx, g.tab, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})
	if errors.Is(err, chrome.ErrNavigated) {
		return nil
	}
	return err
}
