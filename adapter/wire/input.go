package wire

import (
	"math"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/internal/offer"
	"github.com/playwitness/playwitness/keys"
)

// controls turns inputs into what is sent. An action or an axis that has keys
// is sent as those keys, so that an engine only has to fake its keyboard.
type controls struct {
	caps adapter.Capabilities
	// pushed is the key that each axis holds down.
	pushed map[string]keys.Key
}

// translate returns what to send for an input, or why it cannot be sent.
func (c *controls) translate(in adapter.Input) (sent []fields, refusal string) {
	if refusal := offer.Refusal(c.caps, in); refusal != "" {
		return nil, refusal
	}
	out := fields{"kind": in.Kind}
	switch in.Kind {
	case adapter.InputKey:
		key, ok := keys.Parse(in.Name)
		if !ok {
			return nil, "the keyboard has no such key"
		}
		out = keyEdge(key, in.Down)
	case adapter.InputAction:
		out["name"], out["down"] = in.Name, in.Down
		if key := c.caps.Actions[slices.IndexFunc(c.caps.Actions, actionNamed(in.Name))].Key; key != "" {
			out = keyEdge(key, in.Down)
		}
	case adapter.InputAxis:
		return c.axis(c.caps.Axes[slices.IndexFunc(c.caps.Axes, axisNamed(in.Name))], in.Value)
	case adapter.InputMove:
		out["x"], out["y"] = in.X, in.Y
	case adapter.InputButton:
		out["name"], out["down"], out["x"], out["y"] = in.Name, in.Down, in.X, in.Y
	case adapter.InputText:
		out["text"] = in.Text
	case adapter.InputEnter:
		out["name"] = in.Name
	}
	return []fields{out}, ""
}

func (c *controls) axis(axis adapter.Axis, value float64) (sent []fields, refusal string) {
	if !(math.Abs(value) <= 1) {
		return nil, "an axis runs from -1 to 1"
	}
	if axis.Plus == "" && axis.Minus == "" {
		return []fields{{"kind": adapter.InputAxis, "name": axis.Name, "value": value}}, ""
	}
	var next keys.Key
	if value > 0 {
		next = axis.Plus
	} else if value < 0 {
		next = axis.Minus
	}
	if value != 0 && next == "" {
		return nil, "no key is known for this end of the axis"
	}
	last := c.pushed[axis.Name]
	if last != "" && last != next {
		sent = append(sent, keyEdge(last, false))
	}
	if next != "" && next != last {
		sent = append(sent, keyEdge(next, true))
	}
	c.pushed[axis.Name] = next
	return sent, ""
}

func keyEdge(key keys.Key, down bool) fields {
	return fields{"kind": adapter.InputKey, "name": key, "code": key.Code(), "shift": key.Shifted(), "down": down}
}
