package chrome

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/headlessexperimental"
	"github.com/chromedp/cdproto/page"
)

// beginFrame has a browser that paints on demand make a frame, after any that
// is in flight. It calls started just before it sends the command.
func (t *Tab) beginFrame(params headlessexperimental.BeginFrameParams, started func()) *Call {
	frame := &Call{future: newFuture[jsonv2.Value](), method: headlessexperimental.BeginFrame.Method}
	go func() {
		t.painting.Lock()
		defer t.painting.Unlock()
		started()
		sent := Post(t, headlessexperimental.BeginFrame, params)
		<-sent.done
		frame.settle(sent.value, sent.err)
	}()
	return frame
}

// Nudge lets the page do what waits for a real frame, and draws that frame if
// asked to. It does not wait. Whoever needs the frame asks again if it does not come.
func (t *Tab) Nudge(draw bool) {
	if !t.pool.opts.PaintOnDemand {
		return
	}
	alreadyWaiting := t.nudging.Swap(true)
	if !alreadyWaiting {
		t.beginFrame(headlessexperimental.BeginFrameParams{NoDisplayUpdates: new(!draw)}, func() { t.nudging.Store(false) })
	}
}

// KeepNudging keeps frames coming until stop is called. A pointer's move needs
// that, since the browser delivers it with its next frame. A touch needs a frame that is drawn.
func (t *Tab) KeepNudging(draw bool) (stop func()) {
	if !t.pool.opts.PaintOnDemand {
		return func() {}
	}
	ctx, stop := context.WithCancel(t.life)
	go func() {
		for wait := 2 * time.Millisecond; ; wait = min(2*wait, time.Second) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
				t.Nudge(draw)
			}
		}
	}()
	return stop
}

// Draw has the browser draw the page once, which it must before it passes on input.
func (t *Tab) Draw(ctx context.Context) error {
	if !t.pool.opts.PaintOnDemand {
		_, err := t.Screenshot(ctx)
		return err
	}
	// The browser reports no damage until a frame of the new document has reached it.
	for range maxFrameTries {
		frame, err := t.drawFrame(ctx, nil)
		if err != nil || frame.HasDamage {
			return err
		}
	}
	_, err := t.Screenshot(ctx)
	return err
}

// maxFrameTries is how many frames we ask for to get one with something in it.
// One now and then comes empty, as just after a navigation.
const maxFrameTries = 10

// Screenshot returns the page as a PNG. It comes from the compositor, since a
// WebGL canvas reads back black.
func (t *Tab) Screenshot(ctx context.Context) ([]byte, error) {
	for range maxFrameTries {
		png, err := t.capture(ctx)
		if err == nil && len(png) > 0 {
			err = t.checkGraphics(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("take a picture: %w", err)
		}
		if len(png) > 0 {
			return png, nil
		}
	}
	return nil, errors.New("the browser gave no picture")
}

func (t *Tab) capture(ctx context.Context) ([]byte, error) {
	if !t.pool.opts.PaintOnDemand {
		shot, err := Do(ctx, t, page.CaptureScreenshot, page.CaptureScreenshotParams{OptimizeForSpeed: new(true)})
		return shot.Data, err
	}
	frame, err := t.drawFrame(ctx, &headlessexperimental.ScreenshotParams{OptimizeForSpeed: true})
	return frame.ScreenshotData, err
}

// drawFrame draws a frame on demand, with a screenshot if one is described.
func (t *Tab) drawFrame(ctx context.Context, shot *headlessexperimental.ScreenshotParams) (frame headlessexperimental.BeginFrameResult, err error) {
	call := t.beginFrame(headlessexperimental.BeginFrameParams{Screenshot: shot}, func() {})
	if err := t.await(ctx, call, nil); err != nil {
		return frame, err
	}
	return frame, decode(call.value, &frame)
}

// checkGraphics fails if what the tab has drawn may have been lost.
func (t *Tab) checkGraphics(ctx context.Context) error {
	ctx, cancel := withPatience(ctx, t.pool.opts.Patience)
	defer cancel()
	if err := t.browser.checkGraphics(ctx); err != nil {
		return t.explain(err)
	}
	return t.Err()
}
