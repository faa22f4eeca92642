package adaptertest_test

import (
	"context"
	"slices"

	"github.com/playwitness/playwitness/adapter"
)

// without is a driver that says that an input of the kind has arrived, and drops it.
func without(kind adapter.InputKind) *driver {
	return before(func(_ adapter.Game, s *adapter.Step) {
		s.Inputs = slices.DeleteFunc(slices.Clone(s.Inputs), func(in adapter.Input) bool { return in.Kind == kind })
	})
}

// opening is a driver that alters the options of each run.
func opening(alter func(*adapter.OpenOptions)) *driver {
	return &driver{open: func(ctx context.Context, opts adapter.OpenOptions, open opener) (adapter.Game, error) {
		alter(&opts)
		return open(ctx, opts)
	}}
}

func driversWithABrokenMachine() map[string]*driver {
	var left adapter.Storage
	return map[string]*driver{
		"further-inputs/no wheel on a desktop": {step: func(ctx context.Context, g adapter.Game, s adapter.Step) (adapter.Observation, error) {
			obs, err := g.Step(ctx, s)
			if len(s.Inputs) > 0 && s.Inputs[0].Kind == adapter.InputWheel && g.Capabilities().Device == "" {
				obs.Undelivered = append(obs.Undelivered, adapter.Undelivered{Input: s.Inputs[0], Reason: "not written yet"})
			}
			return obs, err
		}},
		"machine/always a gamepad": opening(func(opts *adapter.OpenOptions) { opts.Machine.Gamepad = true }),
		"machine/a phone without touch": {caps: func(c *adapter.Capabilities) {
			c.Inputs = slices.DeleteFunc(slices.Clone(c.Inputs), func(k adapter.InputKind) bool { return k == adapter.InputTouch })
		}},
		"resize/ignored":  without(adapter.InputResize),
		"focus/ignored":   without(adapter.InputHide),
		"storage/ignored": opening(func(opts *adapter.OpenOptions) { opts.Storage = adapter.Storage{} }),
		"storage/left for the next run": opening(func(opts *adapter.OpenOptions) {
			if opts.Storage.IsZero() {
				opts.Storage = left
			}
			left = opts.Storage
		}),
		"timing/a sound is never drained": after(func(_ int, s adapter.Step, obs *adapter.Observation) error {
			if s.Senses.Has(adapter.SenseSounds) {
				obs.Sounds = append(obs.Sounds, adapter.Sound{Name: "theme", Tick: 1})
			}
			return nil
		}),
		"timing/too many costs": after(func(_ int, _ adapter.Step, obs *adapter.Observation) error {
			obs.FrameCosts = slices.Repeat(obs.FrameCosts, 2)
			return nil
		}),
		"senses/counts not offered": {caps: func(c *adapter.Capabilities) { c.Senses &^= adapter.SenseAlive }},
	}
}
