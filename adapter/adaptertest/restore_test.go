package adaptertest_test

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
)

// saving is the fake with a saved state, which is simply its steps so far.
// Before they are played again, keep may drop some of them.
func saving(keep func([]adapter.Step) []adapter.Step) *driver {
	played := map[adapter.Game][]adapter.Step{}
	return &driver{
		caps: func(c *adapter.Capabilities) { c.Senses |= adapter.SenseSave },
		open: func(ctx context.Context, opts adapter.OpenOptions, open opener) (adapter.Game, error) {
			g, err := open(ctx, opts)
			if err != nil || opts.Saved == nil {
				return g, err
			}
			var steps []adapter.Step
			err = json.Unmarshal(opts.Saved, &steps)
			for _, s := range keep(steps) {
				if err == nil {
					_, err = g.Step(ctx, s)
				}
			}
			played[g] = steps
			return g, err
		},
		step: func(ctx context.Context, g adapter.Game, s adapter.Step) (adapter.Observation, error) {
			played[g] = append(played[g], s)
			obs, err := g.Step(ctx, s)
			if err == nil && s.Senses.Has(adapter.SenseSave) {
				obs.Saved, err = json.Marshal(played[g])
			}
			return obs, err
		},
	}
}

func TestARestoredRunMustGoOnAsTheSavedOneWould(t *testing.T) {
	whole := check(t, saving(slices.Clone))
	assert.Empty(t, whole[adaptertest.Broken])
	assert.Contains(t, whole[adaptertest.Kept], "restores")

	for name, d := range map[string]*driver{
		"it starts from boot": saving(func([]adapter.Step) []adapter.Step { return nil }),
		"it forgets the scene": saving(func(steps []adapter.Step) []adapter.Step {
			return slices.DeleteFunc(slices.Clone(steps), func(s adapter.Step) bool {
				return slices.ContainsFunc(s.Inputs, func(in adapter.Input) bool { return in.Kind == adapter.InputEnter })
			})
		}),
		"it forgets what is held": saving(func(steps []adapter.Step) []adapter.Step {
			var held adapter.Held
			for _, s := range steps {
				held.Track(s.Inputs...)
			}
			return append(slices.Clone(steps), adapter.Step{Inputs: adapter.Release(held.Presses())})
		}),
		"it saves nothing": {caps: func(c *adapter.Capabilities) { c.Senses |= adapter.SenseSave }},
	} {
		assert.Equal(t, []string{"restores"}, check(t, d)[adaptertest.Broken], name)
	}
}
