package web

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

const (
	// loadPatience is how long a document may take to load. After it, the
	// game is played as far as it has come.
	loadPatience = 30 * time.Second
	// leavePatience is how long a navigation that was announced may take to start.
	leavePatience = 2 * time.Second
)

// documents follows the top frame from one document to the next, and keeps it
// on the game's origin.
type documents struct {
	tab       *tab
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
}

func watchDocuments(t *tab, incidents *incidents) *documents {
	d := &documents{tab: t, incidents: incidents, changed: make(chan struct{}, 1)}
	type frameEvent struct{ FrameID string }
	on(t, "Page.frameStartedLoading", func(e frameEvent) {
		d.update(e.FrameID, func() { d.loading, d.started = true, true })
	})
	on(t, "Page.frameStoppedLoading", func(e frameEvent) {
		d.update(e.FrameID, func() { d.loading = false })
	})
	on(t, "Page.frameNavigated", func(e struct {
		Frame struct{ ID, URL, UnreachableURL string }
	}) {
		d.update(e.Frame.ID, func() {
			d.unreachable = e.Frame.UnreachableURL
			if d.origin == "" {
				d.origin = originOf(e.Frame.URL)
				t.pool.site.landAt(e.Frame.URL)
			}
		})
	})
	on(t, "Fetch.requestPaused", d.vet)
	on(t, popupEvent, func(struct{}) {
		incidents.note(adapter.IncidentBlocked, "a pop-up was closed", "")
		d.update(t.frameID, func() { d.mixed = true })
	})
	return d
}

func (d *documents) update(frameID string, change func()) {
	if frameID != d.tab.frameID {
		return
	}
	d.mu.Lock()
	change()
	d.mu.Unlock()
	signal(d.changed)
}

func (d *documents) state() documentState {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.documentState
}

type pausedRequest struct {
	RequestID, FrameID string
	Request            struct{ URL string }
}

// vet stops the ways out of the game that the page's agent cannot see: a
// redirect, or a frame that navigates its parent.
func (d *documents) vet(e pausedRequest) {
	site, address, top := d.tab.pool.site, e.Request.URL, e.FrameID == d.tab.frameID
	d.mu.Lock()
	d.mixed = d.mixed || !site.owns(address)
	leaves := top && d.origin != "" && originOf(address) != d.origin
	// Whoever has asked whether the game is remote was told that it is not.
	if top && d.origin == "" && !site.remote() && !isLoopback(address) {
		d.remote, leaves = address, true
	}
	d.mu.Unlock()
	verdict := command{method: "Fetch.continueRequest", params: params{"requestId": e.RequestID}}
	if leaves {
		d.incidents.note(adapter.IncidentBlocked, "a navigation out of the game was blocked", address)
		verdict.method, verdict.params["errorReason"] = "Fetch.failRequest", "Aborted"
	}
	d.tab.post(verdict) // it fails only if the request is no longer wanted
}

func originOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return u.Scheme + "://" + u.Host
}

// navigate sends the top frame to a URL. It returns the document's HTTP
// status, and the browser's reason if there is no document.
func (g *game) navigate(ctx context.Context, address string) (status int, failure string, err error) {
	result, err := g.tab.await(ctx, g.tab.post(command{method: "Page.navigate", params: params{"url": address}}), loadPatience)
	if errors.Is(err, errSilent) {
		return 0, "", fmt.Errorf("the server at %s did not answer in %s", address, loadPatience)
	} else if err != nil {
		return 0, "", err
	}
	if failure, _ = member[string](result, "errorText"); failure == "" {
		_, newDocument := member[string](result, "loaderId")
		_, err = g.arrive(ctx, newDocument)
	}
	return g.network.documentStatus(), failure, err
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
	if err := g.waitForDocument(ctx, loadPatience, func(s documentState) bool { return !s.loading }); err != nil {
		return false, err
	}
	d.update(g.tab.frameID, func() { d.started = false })
	if address := d.state().unreachable; address != "" {
		return false, &adapter.Fault{Kind: adapter.FaultGone, Text: "it went to " + g.site.relative(address) + ", which did not load"}
	}
	return true, nil
}

// waitForDocument waits until done or for patience, whichever is first. A
// script that never ends also never finishes loading, so it checks for a hang.
func (g *game) waitForDocument(ctx context.Context, patience time.Duration, done func(documentState) bool) error {
	pulse := time.NewTicker(500 * time.Millisecond)
	defer pulse.Stop()
	for deadline := time.Now().Add(patience); !done(g.documents.state()) && time.Now().Before(deadline); {
		select {
		case <-g.documents.changed:
		case <-pulse.C:
			if g.network.awaitsDocument() {
				continue // the browser holds our calls back until the server answers
			}
			if _, err := g.tab.play(ctx, g.opts.HangAfter, "Runtime.evaluate", params{"expression": "0"}); err != nil && !errors.Is(err, errReplaced) {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		case <-g.tab.life.Done():
			return context.Cause(g.tab.life)
		}
	}
	if g.network.awaitsDocument() && !done(g.documents.state()) {
		return fmt.Errorf("the game's server did not send its page in %s", patience)
	}
	return nil
}
