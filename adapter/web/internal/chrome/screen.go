package chrome

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	cdpruntime "github.com/chromedp/cdproto/runtime"
)

// ErrNoWindow is wrapped by the error for a machine on which no browser can show a window.
var ErrNoWindow = errors.New("cannot open a window")

// FindWindowed returns a browser that can show a window: the one at path if it
// can, or else one that is installed.
func FindWindowed(path string) (Program, error) {
	hasOwnDisplay := runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	if !hasOwnDisplay && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return Program{}, fmt.Errorf("%w: there is no display, since neither DISPLAY nor WAYLAND_DISPLAY is set", ErrNoWindow)
	}
	for _, name := range append([]string{path}, browserCandidates(runtime.GOOS, os.Getenv)...) {
		found, err := exec.LookPath(name)
		if program := (Program{Path: found}); err == nil && !program.isShell() {
			return program, nil
		}
	}
	return Program{}, fmt.Errorf("%w: found no whole browser, and chromium-headless-shell has no window. "+
		"Install Chrome, Edge or Chromium (on Debian: sudo apt-get install chromium), or give its path in CHROMIUM_PATH", ErrNoWindow)
}

// FitWindow sizes a blank tab's real window so that the page has this much room within the browser's bars.
func (t *Tab) FitWindow(ctx context.Context, width, height int) error {
	measured, err := Do(ctx, t, cdpruntime.Evaluate, cdpruntime.EvaluateParams{
		Expression: "[outerWidth - innerWidth, outerHeight - innerHeight]", ReturnByValue: new(true),
	})
	if err != nil {
		return err
	}
	var bars [2]int
	if err := json.Unmarshal(measured.Result.Value, &bars); err != nil {
		return fmt.Errorf("measure the window: %w", err)
	}
	window, err := ask(ctx, t.browser, cdpbrowser.GetWindowForTarget, cdpbrowser.GetWindowForTargetParams{TargetID: t.target})
	if err != nil {
		return err
	}
	_, err = ask(ctx, t.browser, cdpbrowser.SetWindowBounds, cdpbrowser.SetWindowBoundsParams{
		WindowID: window.WindowID, Bounds: &cdpbrowser.Bounds{Width: int64(width + max(0, bars[0])), Height: int64(height + max(0, bars[1]))},
	})
	return err
}

// BecomePhone gives a blank tab a touch screen, a coarse pointer and a phone's
// name. A wipe does not undo that, so the tab must not be recycled.
//
// The page is not zoomed as a phone would, so that its pixels stay the picture's.
func (t *Tab) BecomePhone() []*Call {
	name := fmt.Sprintf("Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%s Mobile Safari/537.36", t.Version())
	return []*Call{
		Post(t, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true, MaxTouchPoints: 5}),
		Post(t, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: name, AcceptLanguage: locale, Platform: "Linux armv81"}),
	}
}

// IsGone reports whether an error says only that the tab or its browser is no longer there.
func IsGone(err error) bool { return errors.Is(err, errTabGone) || errors.Is(err, errBrowserGone) }
