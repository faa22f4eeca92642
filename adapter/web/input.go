package web

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
)

const maxTyped = 4096 // bytes in one InputText

// delivery is the inputs of one step on their way into the page.
type delivery struct {
	*game
	undelivered []adapter.Undelivered
	// expected are the key events that the page should say it has seen.
	expected []expectedKey
}

type expectedKey struct {
	event string // its type and code
	input adapter.Input
}

func (d *delivery) deliver(ctx context.Context, inputs []adapter.Input) error {
	for _, in := range inputs {
		d.keyboard.sent = nil
		refusal, err := d.send(ctx, in)
		if err != nil && !errors.Is(err, chrome.ErrNavigated) {
			return err
		}
		if in.Kind == adapter.InputReload {
			d.expected = nil // the document that could confirm them has gone
		}
		if refusal != "" {
			d.undelivered = append(d.undelivered, adapter.Undelivered{Input: in, Reason: refusal})
		}
		for _, event := range d.keyboard.sent {
			d.expected = append(d.expected, expectedKey{event, in})
		}
	}
	return nil
}

// confirm returns the undelivered inputs, with the keys that the page has not
// seen. A document that has been replaced cannot say, and gets the benefit.
func (d *delivery) confirm(seen report) []adapter.Undelivered {
	for _, key := range d.expected {
		lost := adapter.Undelivered{Input: key.input, Reason: "the key was sent, but no frame of the page received it"}
		if i := slices.Index(seen.Arrived, key.event); i >= 0 {
			seen.Arrived = slices.Delete(seen.Arrived, i, i+1)
		} else if !seen.Leaving && !slices.Contains(d.undelivered, lost) {
			d.undelivered = append(d.undelivered, lost)
		}
	}
	return d.undelivered
}

// send delivers one input, or returns why it cannot be delivered.
func (g *game) send(ctx context.Context, in adapter.Input) (refusal string, err error) {
	if refusal := g.refusal(in); refusal != "" {
		return refusal, nil
	}
	events := g.held.Translate(g.caps, in)
	if len(events) == 0 {
		return "", nil
	}
	switch in.Kind {
	case adapter.InputKey, adapter.InputAction, adapter.InputAxis:
		return "", g.pressKeys(ctx, events)
	case adapter.InputMove, adapter.InputButton, adapter.InputDoubleClick:
		return "", g.point(ctx, in)
	case adapter.InputWheel:
		return "", g.turnWheel(ctx, in)
	case adapter.InputTouch, adapter.InputSlide:
		return "", g.touch(ctx, in)
	case adapter.InputPad:
		return "", g.movePad(ctx, in)
	case adapter.InputBlur, adapter.InputHide:
		return "", g.setFocus(ctx)
	case adapter.InputResize:
		return "", g.resize(ctx)
	case adapter.InputReload:
		return "", g.reload(ctx)
	case adapter.InputText:
		return "", g.typeText(ctx, in.Text)
	case adapter.InputEnter:
		return g.enter(ctx, in)
	case adapter.InputReveal:
		return g.reveal(ctx, in.Name)
	case adapter.InputFill:
		return g.fill(ctx, in.Name, in.Text)
	case adapter.InputGoto:
		return g.goTo(ctx, in.Text)
	}
	return "a web game takes no input of this kind", nil
}

// refusal returns why an input cannot be sent at all, or nothing if it can.
func (g *game) refusal(in adapter.Input) string {
	reason := g.held.Refusal(g.caps, in)
	switch {
	case reason != "" && g.held.Focused() && (in.Kind == adapter.InputAction || in.Kind == adapter.InputAxis):
		return reason + ": bind a key to it under actions: in playwitness.yaml, or in the shim's keys"
	case in.Kind == adapter.InputText && len(in.Text) > maxTyped:
		return fmt.Sprintf("the text is longer than the limit of %d bytes", maxTyped)
	}
	return reason
}

// dispatch sends one of the browser's input events, and waits until the page has handled it.
func dispatch[P any](ctx context.Context, g *game, event cdp.Command[P, cdp.Empty], params P) error {
	// The browser drops input to a document that it has never drawn.
	if !g.drawn {
		if err := g.tab.Draw(ctx); err != nil {
			return err
		}
		g.drawn = true
	}
	_, err := chrome.Run(ctx, g.tab, event, params)
	return err
}

func (g *game) enter(ctx context.Context, in adapter.Input) (refusal string, err error) {
	refusal = "the page no longer has its shim" // stands if the answer is null
	if err = g.ask(ctx, "enter", in.Name, &refusal); err != nil {
		return "", err
	}
	return clip(refusal), nil
}
