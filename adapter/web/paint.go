package web

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// canPaintOnDemand reports whether a browser can be made to draw only when it
// is told to. That spares a run the drawing of frames that nobody looks at,
// and a picture the wait for a display's refresh.
func canPaintOnDemand(path string) bool {
	isShell := path == "" || strings.Contains(strings.ReplaceAll(filepath.Base(path), "_", "-"), "headless-shell")
	return isShell && runtime.GOOS == "linux"
}

// frame has a browser that paints on demand make a frame. It takes one at a time.
func (t *tab) frame(p params) *future[any] {
	return spawn(t.pool, func() (any, error) {
		t.painting.Lock()
		defer t.painting.Unlock()
		return t.session.Send("HeadlessExperimental.beginFrame", p)
	})
}

// nudge lets the page do what waits for a frame, and may draw it. Whoever
// waits for that asks again if it does not come.
func (t *tab) nudge(draw bool) {
	if !t.pool.onDemand || !t.nudging.CompareAndSwap(false, true) {
		return
	}
	frame := t.frame(params{"noDisplayUpdates": !draw})
	spawn(t.pool, func() (any, error) {
		defer t.nudging.Store(false)
		return frame.wait(t.life)
	})
}

// nudgeUntil keeps frames coming until a call has returned.
func (t *tab) nudgeUntil(call *future[any]) {
	if !t.pool.onDemand {
		return
	}
	spawn(t.pool, func() (any, error) {
		for wait := 2 * time.Millisecond; ; wait = min(2*wait, time.Second) {
			select {
			case <-call.done:
				return nil, nil
			case <-time.After(wait):
				t.nudge(false)
			}
		}
	})
}

// screenshot comes from the compositor, since a WebGL canvas reads back black.
func (t *tab) screenshot(ctx context.Context) ([]byte, error) {
	// A frame now and then comes with no picture, as just after a navigation.
	for range 10 {
		var call *future[any]
		field, format := "data", params{"optimizeForSpeed": true}
		if t.pool.onDemand {
			field, call = "screenshotData", t.frame(params{"screenshot": format})
		} else {
			call = t.post(command{method: "Page.captureScreenshot", params: format})
		}
		result, err := t.await(ctx, call, callTimeout)
		if err != nil {
			return nil, fmt.Errorf("take a picture: %w", err)
		}
		if data, _ := member[string](result, field); data != "" {
			if err := t.checkGraphics(ctx); err != nil {
				return nil, fmt.Errorf("take a picture: %w", err)
			}
			return base64.StdEncoding.DecodeString(data)
		}
	}
	return nil, errors.New("the browser gave no picture")
}
