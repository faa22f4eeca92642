package wire

import (
	"encoding/json"
	"fmt"

	"github.com/playwitness/playwitness/adapter"
)

// savedRun is an [adapter.Observation.Saved] of the wire. The game knows only
// which keys are down, so the actions and axes that hold them are saved beside it,
// and so is the window's size.
type savedRun struct {
	Game string          `json:"game"`
	Held []adapter.Input `json:"held"`
}

// save wraps the state that the game gave, which is in obs.Saved, with what is held.
func (r *extendedRun) save(obs *adapter.Observation) (err error) {
	if len(obs.Saved) > 0 {
		obs.Saved, err = json.Marshal(savedRun{string(obs.Saved), r.standing()})
	}
	return err
}

// standing returns the inputs that bring a new [adapter.Held] to where the run's is.
func (r *extendedRun) standing() []adapter.Input {
	inputs := r.held.Presses()
	if size := r.held.Viewport(r.caps); size != r.caps.Viewport {
		inputs = append(inputs, adapter.Input{Kind: adapter.InputResize, X: size.Width, Y: size.Height})
	}
	return inputs
}

// readSaved reads [adapter.OpenOptions.Saved]. None gives the zero value.
func readSaved(data []byte) (saved savedRun, err error) {
	if len(data) == 0 {
		return saved, nil
	}
	if err := json.Unmarshal(data, &saved); err != nil {
		return saved, fmt.Errorf("the saved state is not one of a game on the wire: %w", err)
	}
	return saved, nil
}
