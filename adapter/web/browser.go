package web

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/mxschmitt/playwright-go"

	"github.com/playwitness/playwitness/internal/plain"
)

var (
	errBrowserGone  = errors.New("the browser crashed or was killed, which says nothing about the game")
	errGraphicsGone = errors.New("the browser's graphics process crashed or was killed and took the canvases with it, which says nothing about the game")
)

// browser is a running browser. It has one tab at a time.
type browser struct {
	chromium playwright.Browser
	session  playwright.CDPSession

	life context.Context // ends with the browser, and says why
	end  context.CancelCauseFunc

	graphics atomic.Int64 // the id of its graphics process, once that is known
}

// launch starts a browser. The sandbox is on wherever it can be.
func (p *pool) launch() (_ *browser, err error) {
	b := &browser{}
	b.chromium, err = p.launchChromium(!p.unsandboxed.Load())
	if err != nil && strings.Contains(strings.ToLower(err.Error()), "sandboxing failed") {
		p.unsandboxed.Store(true)
		b.chromium, err = p.launchChromium(false)
	}
	if err != nil {
		return nil, fmt.Errorf("the browser did not start: %s. %s", launchFailure(err), installHint(runtime.GOOS))
	}
	b.life, b.end = context.WithCancelCause(p.life)
	b.chromium.OnDisconnected(func(playwright.Browser) { b.end(errBrowserGone) })
	if b.session, err = b.chromium.NewBrowserCDPSession(); err != nil {
		return nil, errors.Join(err, b.close())
	}
	return b, nil
}

func (p *pool) launchChromium(sandbox bool) (playwright.Browser, error) {
	opts := playwright.BrowserTypeLaunchOptions{
		Args:            p.flags(),
		ChromiumSandbox: &sandbox,
		HandleSIGINT:    new(false),
		Timeout:         new(float64(callTimeout.Milliseconds())),
	}
	if p.program != "" {
		opts.ExecutablePath = &p.program
	}
	return p.driver.Chromium.Launch(opts)
}

// launchFailure picks the cause out of Playwright's log of a launch.
func launchFailure(err error) string {
	first, log, _ := strings.Cut(err.Error(), "\n")
	for line := range strings.Lines(log) {
		if _, said, ok := strings.Cut(line, "[err]"); ok {
			return plain.Clip(plain.Line(said), 300)
		}
	}
	return plain.Clip(plain.Line(first), 300)
}

// process is one of the browser's, as the protocol describes it.
type process struct {
	Type    string
	ID      int
	CPUTime float64 // in seconds
}

// graphicsProcess returns the process that draws, or zero if there is none.
func (b *browser) graphicsProcess() (process, error) {
	raw, err := b.session.Send("SystemInfo.getProcessInfo", nil)
	if err != nil {
		return process{}, err
	}
	var result struct{ ProcessInfo []process }
	err = decode(raw, &result)
	for _, p := range result.ProcessInfo {
		if p.Type == "GPU" {
			return p, err
		}
	}
	return process{}, err
}

// checkGraphics fails if the graphics process is not the one of the last call.
// The browser replaces one that has died, and goes on with blank canvases.
func (b *browser) checkGraphics() error {
	now, err := b.graphicsProcess()
	if err != nil {
		return err
	}
	if before := b.graphics.Swap(int64(now.ID)); before != 0 && before != int64(now.ID) {
		b.end(errGraphicsGone)
		return errGraphicsGone
	}
	return nil
}

// close ends the browser and removes its profile.
func (b *browser) close() error {
	b.end(errClosed)
	if err := b.chromium.Close(); err != nil && !isGone(err) {
		return fmt.Errorf("close the browser: %w", err)
	}
	return nil
}
