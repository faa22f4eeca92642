package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/agent"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
	"github.com/playwitness/playwitness/adapter/web/internal/stored"
)

// This file has what a player's machine adds to a game: its screen, its window,
// its gamepad, its sound and its storage.

const (
	defaultRefreshRate = 60
	// maxSounds is how many sounds are kept for the next step that asks for them.
	maxSounds = 1000
)

func (g *game) isPhone() bool { return g.machine.Device == adapter.DevicePhone }

// refreshRate returns the ticks in a second. In real time the browser keeps its own pace.
func (g *game) refreshRate() int {
	if g.opts.RealTime {
		return defaultRefreshRate
	}
	return cmp.Or(g.machine.RefreshRate, defaultRefreshRate)
}

// offerMachine adds the run's machine to its capabilities.
func (g *game) offerMachine() {
	caps := &g.caps
	caps.Tick = time.Second / time.Duration(g.refreshRate())
	caps.Inputs = []adapter.InputKind{adapter.InputDoubleClick, adapter.InputWheel, adapter.InputReload, adapter.InputResize, adapter.InputBlur}
	caps.Senses |= adapter.SenseSounds | adapter.SenseStorage | adapter.SenseListening
	if !g.opts.RealTime { // these need our clock
		caps.Inputs = append(caps.Inputs, adapter.InputHide)
		caps.Senses |= adapter.SenseCost | adapter.SenseAlive
	}
	if g.isPhone() {
		caps.Device, caps.Inputs = adapter.DevicePhone, append(caps.Inputs, adapter.InputTouch)
	}
	if g.machine.Gamepad {
		caps.Inputs = append(caps.Inputs, adapter.InputPad)
	}
}

// metrics describes a window, on a screen that is at least as large.
func metrics(window, screen adapter.Size) emulation.SetDeviceMetricsOverrideParams {
	return emulation.SetDeviceMetricsOverrideParams{
		Width: int64(window.Width), Height: int64(window.Height), DeviceScaleFactor: 1,
		ScreenWidth: int64(max(window.Width, screen.Width)), ScreenHeight: int64(max(window.Height, screen.Height)),
	}
}

func (g *game) resize(ctx context.Context) error {
	_, err := chrome.Run(ctx, g.tab, emulation.SetDeviceMetricsOverride, metrics(g.held.Viewport(g.caps), g.caps.Viewport))
	if err != nil {
		return err
	}
	g.drawn = false // or the browser would aim the next input by the old size
	return g.awaitFrame(ctx)
}

// awaitFrame lets the page have the events that come only with a real frame, such as resize and scroll.
func (g *game) awaitFrame(ctx context.Context) error { return g.ask(ctx, "rest", true, new(any)) }

// reload loads the page again. No game time passes, so a game that loads over
// several frames does so in the ticks that follow.
func (g *game) reload(ctx context.Context) error {
	if _, err := chrome.Run(ctx, g.tab, page.Reload, page.ReloadParams{}); err != nil && !errors.Is(err, chrome.ErrNavigated) {
		return err
	}
	if _, err := g.arrive(ctx, true); err != nil {
		return err
	}
	if _, err := g.advance(ctx, 0, runRequest{Paint: true}); err != nil {
		return err
	}
	touching := len(g.fingers) > 0
	g.keyboard, g.mouse, g.fingers = keyboard{}, mouse{x: g.mouse.x, y: g.mouse.y}, nil
	if !touching {
		return nil
	}
	return g.touchEvent(ctx, input.DispatchTouchEventParams{Type: "touchCancel", TouchPoints: []*input.TouchPoint{}})
}

// setFocus tells the page whether its window has the focus, and whether it is hidden.
func (g *game) setFocus(ctx context.Context) error {
	if g.held.Focused() {
		g.forgetKeysLetGo()
	}
	state := map[string]bool{"blurred": !g.held.Focused(), "hidden": g.held.Has(adapter.Input{Kind: adapter.InputHide})}
	return g.ask(ctx, "setFocus", state, new(any))
}

func (g *game) movePad(ctx context.Context, in adapter.Input) error {
	index, stick := adapter.PadIndex(in.Name)
	return g.ask(ctx, "movePad", map[string]any{"index": index, "stick": stick, "value": in.Value}, new(any))
}

// fillStorage has a blank tab's first document find something stored.
func (g *game) fillStorage(ctx context.Context, storage adapter.Storage) error {
	if storage.IsZero() {
		return nil
	}
	script, err := agent.Filler(storage.Local, storage.Databases)
	if err == nil {
		err = stored.SetCookies(ctx, g.tab, g.site.Start(), storage.Cookies)
	}
	if err != nil {
		return fmt.Errorf("%w with this storage: %w", ErrOptions, err)
	}
	return g.tab.AddScript(ctx, script)
}

// checkStorage waits until the page has filled its storage, and fails if it could not.
func (g *game) checkStorage(ctx context.Context, storage adapter.Storage) error {
	if storage.IsZero() {
		return nil
	}
	var failure string
	err := g.ask(ctx, "storageFailure", nil, &failure)
	switch {
	case errors.Is(err, chrome.ErrNavigated):
		return nil
	case err == nil && failure != "":
		return fmt.Errorf("%w with this storage: %s", ErrOptions, clip(failure))
	}
	return err
}

// sounds are those that have started since a step last asked for them.
type sounds struct {
	started   []adapter.Sound
	truncated bool
}

func (g *game) keepSounds(started []adapter.Sound) {
	room := maxSounds - len(g.sounds.started)
	g.sounds.truncated = g.sounds.truncated || len(started) > room
	g.sounds.started = append(g.sounds.started, started[:min(room, len(started))]...)
}

func (g *game) takeSounds(obs *adapter.Observation) {
	for _, sound := range g.sounds.started {
		obs.Sounds = append(obs.Sounds, adapter.Sound{Name: clip(g.site.Relative(sound.Name)), Tick: max(0, sound.Tick-g.bootTicks)})
	}
	slices.SortStableFunc(obs.Sounds, func(a, b adapter.Sound) int { return a.Tick - b.Tick }) // they came frame by frame
	if g.sounds.truncated {
		obs.Truncated |= adapter.SenseSounds
	}
	g.sounds = sounds{}
}

func (g *game) observeMachine(ctx context.Context, want adapter.Sense, seen report, obs *adapter.Observation) (err error) {
	if want.Has(adapter.SenseSounds) {
		g.takeSounds(obs)
	}
	for _, millis := range seen.Costs {
		obs.FrameCosts = append(obs.FrameCosts, time.Duration(millis*float64(time.Millisecond)))
	}
	if want.Has(adapter.SenseListening) {
		g.listening = slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.listening, seen.Listening))))
		obs.Listening = slices.Clone(g.listening)
	}
	if want.Has(adapter.SenseAlive) {
		obs.Alive, err = g.countAlive(ctx, seen.Alive)
	}
	if err == nil && want.Has(adapter.SenseStorage) {
		err = g.readStorage(ctx, obs)
	}
	if errors.Is(err, chrome.ErrNavigated) { // the page has left by itself, in real time
		obs.Truncated |= want & (adapter.SenseAlive | adapter.SenseStorage)
		return nil
	}
	return err
}

func (g *game) countAlive(ctx context.Context, frames []adapter.Alive) (all adapter.Alive, err error) {
	for _, frame := range frames {
		all.Loops += frame.Loops
		all.Timers += frame.Timers
		all.Listeners += frame.Listeners
		all.Elements += frame.Elements
	}
	heap, err := chrome.Run(ctx, g.tab, runtime.GetHeapUsage, cdp.Empty{})
	all.HeapBytes = int64(heap.UsedSize)
	return all, err
}

func (g *game) readStorage(ctx context.Context, obs *adapter.Observation) (err error) {
	var read struct {
		adapter.Storage
		Truncated bool
	}
	if err := g.ask(ctx, "readStorage", nil, &read); err != nil {
		return err
	}
	if len(read.Local) == 0 {
		read.Local = nil
	}
	if read.Truncated {
		obs.Truncated |= adapter.SenseStorage
	}
	obs.Storage = read.Storage
	obs.Storage.Cookies, err = stored.Cookies(ctx, g.tab, g.site.Home().String())
	return err
}
