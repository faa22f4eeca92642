package dungeon

import (
	"context"
	"errors"

	"github.com/playwitness/playwitness/adapter"
)

// Adapter runs the dungeon in process.
type Adapter Config

// Traits implements [adapter.GameAdapter].
func (Adapter) Traits() adapter.Traits {
	return adapter.Traits{Location: "the bundled dungeon", Concurrent: true}
}

// Open implements [adapter.GameAdapter].
func (a Adapter) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	caps := adapter.Capabilities{Senses: adapter.SenseStats | adapter.SenseMap | adapter.SenseSave}
	for _, name := range Actions() {
		caps.Actions = append(caps.Actions, adapter.Action{Name: name})
	}
	r := &run{Game: New(Config(a), opts.Seed), caps: caps}
	if len(opts.Saved) > 0 {
		if err := r.restore(opts.Saved); err != nil {
			return nil, err
		}
	}
	return r, nil
}

type run struct {
	*Game
	caps adapter.Capabilities
	senses
}

func (r *run) Capabilities() adapter.Capabilities    { return r.caps }
func (*run) Picture(context.Context) ([]byte, error) { return nil, errors.ErrUnsupported }
func (*run) Close() error                            { return nil }

func (r *run) Step(ctx context.Context, s adapter.Step) (obs adapter.Observation, err error) {
	if err := ctx.Err(); err != nil {
		return obs, err
	}
	actions := make([]string, 0, 1)
	for _, in := range s.Inputs {
		if reason := r.caps.Refusal(in); reason != "" {
			obs.Undelivered = append(obs.Undelivered, adapter.Undelivered{Input: in, Reason: reason})
		} else if in.Down {
			actions = append(actions, in.Name)
		}
	}
	for len(actions) < s.Ticks {
		actions = append(actions, "wait")
	}
	for _, action := range actions {
		if err := r.Do(action); err != nil {
			obs.Incidents = []adapter.Incident{{Kind: adapter.IncidentError, Text: err.Error()}}
			return obs, &adapter.Fault{Kind: adapter.FaultGone, Text: err.Error()}
		}
	}
	if s.Senses.Has(adapter.SenseStats) {
		obs.Stats, obs.Labels = r.statsOf(r.Game), r.labelsOf(r.Game)
	}
	if s.Senses.Has(adapter.SenseMap) {
		obs.Map = &adapter.Map{CellSize: 1, Cols: r.bounds.Dx(), Rows: r.bounds.Dy(), Tiles: r.rowsOf(r.Game)}
	}
	if s.Senses.Has(adapter.SenseSave) {
		obs.Saved, err = r.save()
	}
	return obs, err
}
