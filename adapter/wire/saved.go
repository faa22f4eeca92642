package wire

import (
	"encoding/json"
	"fmt"

	"github.com/playwitness/playwitness/adapter"
)

// savedRun is an [adapter.Observation.Saved] of the wire. The game knows only
// which keys are down, so the actions and axes that hold them are saved beside it.
type savedRun struct {
	Game string          `json:"game"`
	Held []adapter.Input `json:"held"`
}

// save wraps the state that the game gave, which is in obs.Saved, with what is held.
func (r *extendedRun) save(obs *adapter.Observation) (err error) {
	if len(obs.Saved) > 0 {
		obs.Saved, err = json.Marshal(savedRun{string(obs.Saved), r.held.Presses()})
	}
	return err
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
