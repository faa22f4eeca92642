package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/internal/calendar"
	"github.com/playwitness/playwitness/adapter/web/internal/agent"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
	"github.com/playwitness/playwitness/adapter/web/internal/site"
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

	caps        adapter.Capabilities
	extent      extent
	held        adapter.Held
	keyboard    keyboard
	mouse       mouse
	draws       int
	frame       int  // ticks since the page first loaded
	newDocument bool // a document has arrived that has not run yet
	drawn       bool // the browser has drawn this document
	behind      bool // as in report
	lastMap     *adapter.Map
	digests     map[string]string
	atRest      bool // its last call succeeded
	closeOnce   sync.Once
}

// extent is what measuring the booted page found.
type extent struct {
	adapter.Size
	// Looping is set if the page runs a loop, and Text if it shows any.
	Looping, Text bool
	// Offloaded is set if a worker draws the game.
	Offloaded bool
	// Modules is set if the page has module scripts.
	Modules bool
}

// openGame opens a run. A game that draws from a worker is beyond our clock,
// but engines such as Construct stay on the main thread where they have to. So
// it is opened again that way, and kept so if it then runs.
func openGame(ctx context.Context, s *shared, open adapter.OpenOptions) (*game, error) {
	if settled := s.needsMainThread.Load(); settled != nil {
		return bootGame(ctx, s, open, *settled)
	}
	g, err := bootGame(ctx, s, open, false)
	if err != nil || !g.extent.Offloaded {
		return g, err
	}
	if err := g.Close(); err != nil {
		return nil, err
	}
	if g, err = bootGame(ctx, s, open, true); err != nil {
		return nil, err
	}
	runs := g.extent.Looping && !g.incidents.mention("Offscreen")
	s.needsMainThread.Store(&runs)
	if runs {
		return g, nil
	}
	if err := g.Close(); err != nil {
		return nil, err
	}
	return bootGame(ctx, s, open, false)
}

func bootGame(ctx context.Context, s *shared, open adapter.OpenOptions, mainThread bool) (*game, error) {
	t, err := s.browsers.Take(ctx)
	if err != nil {
		return nil, err
	}
	g := &game{shared: s, tab: t, mainThread: mainThread, digests: map[string]string{}}
	g.incidents = watchIncidents(t, s.site, open.Answers)
	g.network = watchNetwork(t, s, g.incidents)
	g.documents = watchDocuments(t, s.site, g.incidents)
	g.workers = watchWorkers(t, s.script)
	if err := g.boot(ctx, open); err != nil {
		return nil, errors.Join(g.incidents.explainBoot(err), g.Close())
	}
	return g, nil
}

func (g *game) boot(ctx context.Context, open adapter.OpenOptions) error {
	rendering := g.tab.Rendering()
	if err := g.configure(ctx, open); err != nil {
		return err
	}
	if err := g.load(ctx); err != nil {
		return err
	}
	if err := g.warmUp(ctx); err != nil {
		return err
	}
	var booted struct {
		Declared declaration
		Extent   extent
	}
	if err := g.ask(ctx, "booted", nil, &booted); err != nil {
		return err
	}
	err := g.tab.Wait(ctx,
		chrome.Post(g.tab, input.SetIgnoreInputEvents, input.SetIgnoreInputEventsParams{Ignore: false}),
		chrome.Post(g.tab, page.ResetNavigationHistory, cdp.Empty{})) // or going back would lead to the blank page
	if err != nil {
		return err
	}
	g.extent = booted.Extent
	if err := g.incidents.endBoot(g.extent); err != nil {
		return err
	}
	g.caps = booted.Declared.capabilities(g.opts.Actions, open.Keys)
	g.caps.RealTime, g.caps.Viewport, g.caps.Renderer = g.opts.RealTime, open.Viewport, g.renderer(g.tab)
	g.caps.Rendering, err = rendering(ctx)
	if err != nil && ctx.Err() == nil {
		g.opts.Progress(fmt.Sprintf("The browser did not draw our test pattern (%v), so pictures are compared only with those of the same browser version.", err))
	}
	g.atRest = true
	return ctx.Err()
}

func (g *game) configure(ctx context.Context, open adapter.OpenOptions) error {
	date, zone := calendar.OrDefault(open.Date, open.TimeZone)
	script, err := agent.Starter(agent.Config{
		Seed:       [2]int32{int32(open.Seed), int32(open.Seed >> 32)},
		Date:       date.UnixMilli(),
		RealTime:   g.opts.RealTime,
		Autoplay:   !g.opts.RealAutoplay,
		Served:     g.site.OnDisk(),
		MainThread: g.mainThread,
	})
	if err != nil {
		return err
	}
	width, height := int64(open.Viewport.Width), int64(open.Viewport.Height)
	calls := []*chrome.Call{
		// The window has a pointer of its own, which may or may not turn up at 0, 0 during a load.
		chrome.Post(g.tab, input.SetIgnoreInputEvents, input.SetIgnoreInputEventsParams{Ignore: true}),
		chrome.Post(g.tab, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone}),
		chrome.Post(g.tab, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
			Width: width, Height: height, ScreenWidth: width, ScreenHeight: height, DeviceScaleFactor: 1,
		}),
	}
	if err := g.tab.AddScript(ctx, script); err != nil {
		return err
	}
	return g.tab.Wait(ctx, calls...)
}

// load navigates to the game and waits for its document.
func (g *game) load(ctx context.Context) error {
	status, failure, err := g.navigate(ctx, g.site.Start())
	switch remote := g.documents.state().remote; {
	case err != nil:
		return err
	case remote != "":
		return fmt.Errorf("%w at %s: it redirects to %s, which is beyond loopback. If that is the game, name it", ErrNoGame, g.site.Location, clip(site.WithoutQuery(remote)))
	case status >= 500:
		return &adapter.Fault{Kind: adapter.FaultLoad, Text: fmt.Sprintf("its page answered HTTP %d", status)}
	case status >= 400:
		return fmt.Errorf("%w at %s: it answered HTTP %d", ErrNoGame, g.site.Location, status)
	case failure != "":
		return fmt.Errorf("%w at %s: %s. Start its server first", ErrNoGame, g.site.Location, failure)
	}
	return nil
}

// warmUp runs the game until its loader has gone quiet. It goes in blocks, so
// that one more asset seldom changes the frame at which a run starts.
func (g *game) warmUp(ctx context.Context) error {
	const halfBlock, maxBlocks = 6, 25
	if _, err := g.advance(ctx, 0, runRequest{Paint: true}); err != nil {
		return err
	}
	for range maxBlocks {
		var seen report
		for range 2 {
			var err error
			if seen, err = g.advance(ctx, halfBlock, runRequest{}); err != nil {
				return err
			}
		}
		if g.opts.RealTime && !g.network.busy() || !g.opts.RealTime && !seen.Loading {
			break
		}
	}
	return nil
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
	if g.behind {
		g.behind, g.atRest = false, false
		if err := g.ask(ctx, "develop", nil, new(any)); err != nil {
			return nil, err
		}
	}
	png, err := g.tab.Screenshot(ctx)
	g.drawn, g.atRest = err == nil, err == nil
	return png, err
}

// Close implements [adapter.Game].
func (g *game) Close() (err error) {
	g.closeOnce.Do(func() {
		// Anything else may still be running, or has storage that a wipe would miss.
		if g.atRest && !g.opts.RealTime && !g.documents.state().mixed && !g.workers.hadServiceWorker.Load() {
			err = g.tab.Recycle(chrome.Wipe{Leave: agent.Retire, Origin: g.site.Origin()})
		} else {
			err = g.tab.Close()
		}
	})
	return err
}
