package web

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/playwitness/playwitness/adapter"
)

// mouse is where the pointer is and which buttons are down.
type mouse struct {
	x, y    int
	buttons int // as in MouseEvent.buttons
	// justMoved is set if the last event that the page got was a move.
	justMoved bool
}

// point delivers a move, or a button going down or up.
func (g *game) point(ctx context.Context, in adapter.Input) error {
	m := &g.mouse
	bit := map[string]int{adapter.ButtonLeft: 1, adapter.ButtonRight: 2}[in.Name]
	isButton := in.Kind == adapter.InputButton || in.Kind == adapter.InputDoubleClick
	clicks := int64(1)
	if in.Kind == adapter.InputDoubleClick {
		clicks = 2
	}
	presses := isButton && in.Down && m.buttons&bit == 0
	releases := isButton && !in.Down && m.buttons&bit != 0

	// Unity takes a click's place from the move before it, so a press always
	// follows one. A release does not, or a click would look like a drag.
	if !isButton || m.x != in.X || m.y != in.Y || presses && !m.justMoved {
		m.x, m.y = in.X, in.Y
		if err := g.moveMouse(ctx); err != nil {
			return err
		}
	}
	switch {
	case presses:
		m.buttons |= bit
		return g.mouseEvent(ctx, "mousePressed", in.Name, clicks)
	case releases:
		return g.releaseButton(ctx, in.Name, bit, clicks)
	}
	return nil
}

// turnWheel scrolls at a point, and waits for the frame in which the page takes that in.
func (g *game) turnWheel(ctx context.Context, in adapter.Input) error {
	if err := g.point(ctx, in); err != nil {
		return err
	}
	stop := g.tab.KeepNudging(true)
	defer stop()
	// The browser requires both deltas, and cdproto's parameters leave out one that is zero.
	wheel := cdp.Command[map[string]any, cdp.Empty]{Method: input.DispatchMouseEvent.Method}
	err := dispatch(ctx, g, wheel, map[string]any{
		"type": "mouseWheel", "x": in.X, "y": in.Y, "deltaX": 0, "deltaY": in.Value, "modifiers": g.keyboard.modifiers(),
	})
	if err != nil {
		return err
	}
	return g.awaitFrame(ctx)
}

// touch puts a finger down, moves it or lifts it.
func (g *game) touch(ctx context.Context, in adapter.Input) error {
	finger := &input.TouchPoint{X: float64(in.X), Y: float64(in.Y), ID: new(0.0)}
	if in.Name == adapter.SecondFinger {
		*finger.ID = 1
	}
	g.fingers = slices.DeleteFunc(g.fingers, func(down *input.TouchPoint) bool { return *down.ID == *finger.ID })
	// The browser takes the fingers that are down, except at an end, where it takes those that lift.
	event := input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{finger}}
	if in.Down || in.Kind == adapter.InputSlide {
		g.fingers = append(g.fingers, finger)
		event.Type, event.TouchPoints = "touchMove", g.fingers
	}
	if in.Kind == adapter.InputTouch && in.Down {
		event.Type = "touchStart"
	}
	return g.touchEvent(ctx, event)
}

func (g *game) touchEvent(ctx context.Context, event input.DispatchTouchEventParams) error {
	stop := g.tab.KeepNudging(true)
	defer stop()
	return dispatch(ctx, g, input.DispatchTouchEvent, event)
}

func (g *game) moveMouse(ctx context.Context) error {
	stop := g.tab.KeepNudging(false)
	defer stop()
	held := []string{"none", "left", "right", "left"}[g.mouse.buttons]
	return g.mouseEvent(ctx, "mouseMoved", held, 0)
}

// releaseButton lets a button go, which also drops what HTML drag and drop carries.
func (g *game) releaseButton(ctx context.Context, button string, bit int, clicks int64) error {
	var dragging bool
	if g.mouse.justMoved {
		if err := g.ask(ctx, "isDragging", nil, &dragging); err != nil {
			return err
		}
	}
	// An element gets dragenter from the first move over it, and can accept the
	// drop only in the dragover of the next. A player's hand always makes both.
	if dragging {
		if err := g.moveMouse(ctx); err != nil {
			return err
		}
	}
	g.mouse.buttons &^= bit
	if err := g.mouseEvent(ctx, "mouseReleased", button, clicks); err != nil || !dragging {
		return err
	}
	return g.ask(ctx, "awaitDrop", nil, new(any))
}

func (g *game) mouseEvent(ctx context.Context, kind input.DispatchMouseEventType, button string, clicks int64) error {
	g.mouse.justMoved = kind == "mouseMoved"
	return dispatch(ctx, g, input.DispatchMouseEvent, input.DispatchMouseEventParams{
		Type: kind, X: float64(g.mouse.x), Y: float64(g.mouse.y), Button: input.MouseButton(button), Buttons: int64(g.mouse.buttons),
		ClickCount: clicks, Modifiers: g.keyboard.modifiers(),
	})
}
