package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/internal/calendar"
	"github.com/playwitness/playwitness/adapter/web/internal/agent"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
	"github.com/playwitness/playwitness/adapter/web/internal/site"
)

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

// openGame opens a run. A game that draws from a worker keeps real time, so it is
// opened again with OffscreenCanvas hidden. Engines such as Construct then stay
// on the main thread. If the game runs that way, all its later runs do too.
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

// bootGame starts the game in a blank tab, and runs it until it is ready to be played.
func bootGame(ctx context.Context, s *shared, open adapter.OpenOptions, mainThread bool) (*game, error) {
	t, err := s.browsers.Take(ctx)
	if err != nil {
		return nil, err
	}
	g := &game{shared: s, tab: t, mainThread: mainThread, machine: open.Machine, digests: map[string]string{}}
	g.incidents = watchIncidents(t, s.site, open.Answers, s.person)
	g.network = watchNetwork(t, s, g.incidents)
	g.documents = watchDocuments(t, s.site, g.incidents)
	g.workers = watchWorkers(t, s.script)
	var rendering func(context.Context) (string, error)
	if s.person == nil { // no picture is taken in a real window
		rendering = t.Rendering() // this goes on while the game boots
	}
	err = g.boot(ctx, open)
	if err == nil && rendering != nil {
		err = g.awaitRendering(ctx, rendering)
	}
	if err != nil {
		return nil, errors.Join(g.incidents.explainBoot(err), g.Close())
	}
	return g, nil
}

func (g *game) boot(ctx context.Context, open adapter.OpenOptions) error {
	if err := g.configure(ctx, open); err != nil {
		return err
	}
	if err := g.load(ctx); err != nil {
		return err
	}
	if err := g.checkStorage(ctx, open.Storage); err != nil {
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
		chrome.Post(g.tab, input.SetIgnoreInputEvents, input.SetIgnoreInputEventsParams{Ignore: g.person != nil}),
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
	g.offerMachine()
	g.bootTicks, g.atRest = g.frame, true
	return nil
}

// awaitRendering fills in how the browser draws. A run can do without that.
func (g *game) awaitRendering(ctx context.Context, rendering func(context.Context) (string, error)) error {
	var err error
	g.caps.Rendering, err = rendering(ctx)
	if ended := cmp.Or(ctx.Err(), g.tab.Err()); err == nil || ended != nil {
		return ended
	}
	g.opts.Progress(fmt.Sprintf("The browser did not draw our test pattern (%v), so pictures are compared only with those of the same browser version.", err))
	return nil
}

// configure gives a blank tab the run's seed, date, machine and storage.
func (g *game) configure(ctx context.Context, open adapter.OpenOptions) error {
	date, zone := calendar.OrDefault(open.Date, open.TimeZone)
	script, err := agent.Starter(agent.Config{
		Seed:        [2]int32{int32(open.Seed), int32(open.Seed >> 32)},
		Date:        date.UnixMilli(),
		RealTime:    g.opts.RealTime,
		Autoplay:    !g.opts.RealAutoplay,
		Served:      g.site.OnDisk(),
		MainThread:  g.mainThread,
		RefreshRate: g.refreshRate(),
		Phone:       g.isPhone(),
		Gamepad:     g.machine.Gamepad,
		Window:      g.person != nil,
	})
	if err != nil {
		return err
	}
	if g.person != nil {
		if err := g.tab.FitWindow(ctx, open.Viewport.Width, open.Viewport.Height); err != nil {
			return err
		}
	}
	calls := []*chrome.Call{
		// The window has a pointer of its own, which may or may not turn up at 0, 0 during a load.
		chrome.Post(g.tab, input.SetIgnoreInputEvents, input.SetIgnoreInputEventsParams{Ignore: true}),
		chrome.Post(g.tab, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone}),
		chrome.Post(g.tab, emulation.SetDeviceMetricsOverride, metrics(open.Viewport, open.Viewport)),
	}
	if g.isPhone() {
		calls = append(calls, g.tab.BecomePhone()...)
	}
	if err := g.tab.AddScript(ctx, script); err != nil {
		return err
	}
	if err := g.fillStorage(ctx, open.Storage); err != nil {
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
// that one more asset seldom changes the frame at which a run starts. A block
// has as many frames at any refresh rate, so that such runs compare frame by frame.
func (g *game) warmUp(ctx context.Context) error {
	const halfBlock, maxSeconds = 6, 5
	maxBlocks := maxSeconds * g.refreshRate() / (2 * halfBlock)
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
