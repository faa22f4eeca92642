package web

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/internal/offer"
	"github.com/playwitness/playwitness/keys"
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
		if err != nil && !errors.Is(err, errReplaced) {
			return err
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
	switch in.Kind {
	case adapter.InputKey:
		key, ok := keys.Parse(in.Name)
		if !ok {
			return "there is no such key", nil
		}
		return "", g.hold(ctx, "key "+string(key), key, in.Down)
	case adapter.InputAction:
		return g.act(ctx, in)
	case adapter.InputAxis:
		return g.steer(ctx, in)
	case adapter.InputMove, adapter.InputButton:
		if refusal := offer.Refusal(g.caps, in); refusal != "" {
			return refusal, nil
		}
		return "", g.point(ctx, in)
	case adapter.InputText:
		if len(in.Text) > maxTyped {
			return fmt.Sprintf("the text is longer than the limit of %d bytes", maxTyped), nil
		}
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

func (g *game) input(ctx context.Context, method string, p params) error {
	// The browser drops input to a document that it has never drawn.
	if !g.drawn {
		if _, err := g.draw(ctx); err != nil {
			return err
		}
	}
	_, err := g.tab.play(ctx, g.opts.HangAfter, method, p)
	return err
}

const noKey = "no key is known for it: bind one under actions: in playwitness.yaml, or in the shim's keys"

func (g *game) act(ctx context.Context, in adapter.Input) (refusal string, err error) {
	i := slices.IndexFunc(g.caps.Actions, func(a adapter.Action) bool { return a.Name == in.Name })
	switch {
	case i < 0:
		return "the game declares no such action", nil
	case g.caps.Actions[i].Unbound:
		return noKey, nil
	}
	return "", g.hold(ctx, "action "+in.Name, g.caps.Actions[i].Key, in.Down)
}

func (g *game) steer(ctx context.Context, in adapter.Input) (refusal string, err error) {
	i := slices.IndexFunc(g.caps.Axes, func(a adapter.Axis) bool { return a.Name == in.Name })
	if i < 0 {
		return "the game declares no such axis", nil
	}
	axis := g.caps.Axes[i]
	var key keys.Key
	if in.Value > 0 {
		key = axis.Plus
	} else if in.Value < 0 {
		key = axis.Minus
	}
	if axis.Unbound || key == "" && in.Value != 0 {
		refusal = noKey
	}
	return refusal, g.hold(ctx, "axis "+in.Name, key, key != "")
}

func (g *game) enter(ctx context.Context, in adapter.Input) (refusal string, err error) {
	if refusal := offer.Refusal(g.caps, in); refusal != "" {
		return refusal, nil
	}
	refusal = "the page no longer has its shim" // stands if the answer is null
	if err = g.ask(ctx, "enter", in.Name, &refusal); err != nil {
		return "", err
	}
	return clip(refusal), nil
}
