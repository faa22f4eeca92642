package web

import (
	"context"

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
	isButton := in.Kind == adapter.InputButton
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
		return g.mouseEvent(ctx, "mousePressed", in.Name, 1)
	case releases:
		return g.releaseButton(ctx, in.Name, bit)
	}
	return nil
}

func (g *game) moveMouse(ctx context.Context) error {
	stop := g.tab.KeepNudging()
	defer stop()
	held := []string{"none", "left", "right", "left"}[g.mouse.buttons]
	return g.mouseEvent(ctx, "mouseMoved", held, 0)
}

// releaseButton lets a button go, which also drops what HTML drag and drop carries.
func (g *game) releaseButton(ctx context.Context, button string, bit int) error {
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
	if err := g.mouseEvent(ctx, "mouseReleased", button, 1); err != nil || !dragging {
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
