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
	caps := adapter.Capabilities{Senses: adapter.SenseStats | adapter.SenseMap}
	for _, name := range Actions() {
		caps.Actions = append(caps.Actions, adapter.Action{Name: name})
	}
	return &run{New(Config(a), opts.Seed), caps}, nil
}

type run struct {
	*Game
	caps adapter.Capabilities
}

func (r *run) Capabilities() adapter.Capabilities    { return r.caps }
func (*run) Picture(context.Context) ([]byte, error) { return nil, errors.ErrUnsupported }
func (*run) Close() error                            { return nil }

func (r *run) Step(ctx context.Context, s adapter.Step) (obs adapter.Observation, err error) {
	if err := ctx.Err(); err != nil {
		return obs, err
	}
	accepted, refused := r.caps.Accept(s.Inputs)
	obs.Undelivered = refused
	var actions []string
	for _, in := range accepted {
		if in.Down {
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
		obs.Stats, obs.Labels = r.State().flatten()
	}
	if s.Senses.Has(adapter.SenseMap) {
		obs.Map = &adapter.Map{CellSize: 1, Cols: r.bounds.Dx(), Rows: r.bounds.Dy(), Tiles: r.Render()}
	}
	return obs, nil
}
