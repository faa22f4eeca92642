package web

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/agent"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
)

// game is one run. The caller's goroutine owns it, apart from the four parts
// that also take the browser's events and have locks of their own.
type game struct {
	*shared
	tab        *chrome.Tab
	mainThread bool // it is kept from drawing in a worker

	incidents *incidents
	network   *network
	documents *documents
	workers   *workers

	machine     adapter.Machine
	caps        adapter.Capabilities
	extent      extent
	held        adapter.Held
	keyboard    keyboard
	mouse       mouse
	fingers     []*input.TouchPoint // those that are down
	sounds      sounds
	listening   []adapter.InputKind // what the game has listened for so far
	bootTicks   int                 // the frame at which the run was opened
	draws       int
	frame       int  // ticks since the page first loaded
	newDocument bool // a document has arrived that has not run yet
	drawn       bool // the browser has drawn this document
	behind      bool // the page has put off drawing until a picture is wanted
	lastMap     *adapter.Map
	digests     map[string]string
	atRest      bool // its last call succeeded
	closeOnce   sync.Once
}

// ask calls an operation of the page's agent.
func (g *game) ask(ctx context.Context, operation string, argument, answer any) error {
	call, err := agent.Invoke(operation, argument)
	if err != nil {
		return err
	}
	reply, err := chrome.Run(ctx, g.tab, runtime.Evaluate, runtime.EvaluateParams{
		Expression: call, AwaitPromise: new(true),
	})
	if err != nil {
		return err
	}
	if reply.ExceptionDetails != nil {
		first, _, _ := strings.Cut(exceptionText(reply.ExceptionDetails), "\n")
		return fmt.Errorf("our script in the page failed in %s, which says nothing about the game: %s", operation, clip(first))
	}
	// The agent's answer is JSON within a string, which the browser passes on faster than an object.
	var text string
	if err = json.Unmarshal(reply.Result.Value, &text); err == nil {
		err = json.Unmarshal([]byte(text), answer)
	}
	if err != nil {
		return fmt.Errorf("read the page's answer to %s: %w", operation, err)
	}
	return nil
}

// Capabilities implements [adapter.Game].
func (g *game) Capabilities() adapter.Capabilities { return g.caps }

// Picture implements [adapter.Game].
func (g *game) Picture(ctx context.Context) ([]byte, error) {
	if err := cmp.Or(ctx.Err(), g.tab.Err()); err != nil {
		return nil, err
	}
	if err := g.develop(ctx); err != nil {
		return nil, err
	}
	png, err := g.tab.Screenshot(ctx)
	g.drawn, g.atRest = err == nil, err == nil
	return png, err
}

// develop has the page do the drawing that it has put off.
func (g *game) develop(ctx context.Context) error {
	if !g.behind {
		return nil
	}
	g.behind, g.atRest = false, false
	return g.ask(ctx, "develop", nil, new(any))
}

// Close implements [adapter.Game].
func (g *game) Close() (err error) {
	g.closeOnce.Do(func() {
		// Anything else may still be running, or has storage or settings that a wipe would miss.
		if g.atRest && !g.opts.RealTime && !g.isPhone() && !g.documents.state().mixed && !g.workers.hadServiceWorker.Load() {
			err = g.tab.Recycle(chrome.Wipe{Leave: agent.Retire, Origin: g.site.Origin()})
		} else {
			err = g.tab.Close()
		}
	})
	return err
}
