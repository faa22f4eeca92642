package wire

import (
	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
)

// encodeInput returns an input as the extended protocol spells it. Every field
// that counts for the kind is there, even if it is zero, so that a game's
// script needs no defaults.
func encodeInput(in adapter.Input) fields {
	out := fields{"kind": in.Kind}
	switch in.Kind {
	case adapter.InputKey:
		key := keys.Key(in.Name)
		out["name"], out["code"], out["shift"], out["down"] = key, key.Code(), key.Shifted(), in.Down
	case adapter.InputAction:
		out["name"], out["down"] = in.Name, in.Down
	case adapter.InputAxis:
		out["name"], out["value"] = in.Name, in.Value
	case adapter.InputMove:
		out["x"], out["y"] = in.X, in.Y
	case adapter.InputButton:
		out["name"], out["down"], out["x"], out["y"] = in.Name, in.Down, in.X, in.Y
	case adapter.InputText:
		out["text"] = in.Text
	case adapter.InputEnter:
		out["name"] = in.Name
	default: // the further kinds all have one shape, so a new one needs nothing here
		out["name"], out["down"], out["value"], out["x"], out["y"] = in.Name, in.Down, in.Value, in.X, in.Y
	}
	return out
}
