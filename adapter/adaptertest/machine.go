package adaptertest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"slices"

	"github.com/playwitness/playwitness/adapter"
)

// The rules in this file are about what a player's machine adds to a game: the
// further kinds of input, the device, the window and the storage.

// furtherInputs returns a use of each kind that Capabilities.Inputs can list, in
// an order in which a player could make them.
func furtherInputs(size adapter.Size) []adapter.Input {
	x, y := size.Width/2, size.Height/2
	var inputs []adapter.Input
	tap := func(presses ...adapter.Input) { inputs = slices.Concat(inputs, presses, adapter.Release(presses)) }
	tap(adapter.Input{Kind: adapter.InputDoubleClick, Name: adapter.ButtonLeft, Down: true, X: x, Y: y})
	tap(adapter.Input{Kind: adapter.InputWheel, Value: 100, X: x, Y: y})
	tap(
		adapter.Input{Kind: adapter.InputTouch, Name: adapter.FirstFinger, Down: true, X: x, Y: y},
		adapter.Input{Kind: adapter.InputTouch, Name: adapter.SecondFinger, Down: true, X: x / 2, Y: y},
		adapter.Input{Kind: adapter.InputSlide, Name: adapter.FirstFinger, X: x, Y: y / 2},
	)
	tap(adapter.Input{Kind: adapter.InputPad, Name: "pad.a", Value: 1}, adapter.Input{Kind: adapter.InputPad, Name: "pad.lx", Value: -1})
	tap(adapter.Input{Kind: adapter.InputBlur, Down: true})
	tap(adapter.Input{Kind: adapter.InputHide, Down: true})
	tap(larger(size))
	tap(adapter.Input{Kind: adapter.InputReload})
	return inputs
}

func larger(size adapter.Size) adapter.Input {
	return adapter.Input{Kind: adapter.InputResize, X: size.Width + 40, Y: size.Height + 20}
}

func (s *suite) furtherInputs(ctx context.Context) error {
	if len(s.caps.Inputs) == 0 {
		return unchecked("no further kind of input is listed")
	}
	return s.furtherInputsRepeat(ctx, usual())
}

// furtherInputsRepeat opens two runs, plays each further input that they take, and compares their ends.
func (s *suite) furtherInputsRepeat(ctx context.Context, opts adapter.OpenOptions) error {
	var ends [2]moment
	for i := range ends {
		err := s.with(ctx, opts, func(g adapter.Game) (err error) {
			caps := g.Capabilities()
			taken, _ := caps.Accept(furtherInputs(caps.Viewport))
			for _, in := range taken {
				if err := arrives(ctx, g, in); err != nil {
					return err
				}
			}
			ends[i], err = look(ctx, g, adapter.Step{})
			return err
		})
		if err != nil {
			return err
		}
	}
	return ends[0].versus(ends[1], "at the end of two equal runs with the further inputs")
}

// arrives plays an input and one tick, and fails if the input is undelivered.
func arrives(ctx context.Context, g adapter.Game, in adapter.Input) error {
	obs, err := step(ctx, g, adapter.Step{Inputs: []adapter.Input{in}, Ticks: 1})
	if err == nil && len(obs.Undelivered) > 0 {
		return fmt.Errorf("%q did not arrive: %s", in, obs.Undelivered[0].Reason)
	}
	return err
}

func (s *suite) machine(ctx context.Context) error {
	if own := s.adapter.Traits().Machine; own != (adapter.Machine{}) {
		return unchecked("the adapter is set to another machine already")
	}
	if s.caps.Takes(adapter.InputPad) {
		return errors.New("a gamepad is plugged in although none was asked for")
	}
	opts := usual()
	opts.Machine = adapter.Machine{Device: adapter.DevicePhone, Gamepad: true, RefreshRate: 144}
	err := s.with(ctx, opts, func(g adapter.Game) error {
		switch caps := g.Capabilities(); {
		case caps.Device == adapter.DevicePhone && !caps.Takes(adapter.InputTouch):
			return errors.New("the device is a phone, and Capabilities.Inputs does not list touch")
		case caps.Device == s.caps.Device && caps.Tick == s.caps.Tick && !caps.Takes(adapter.InputPad):
			return unchecked("neither a phone, a gamepad nor another refresh rate is offered")
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.furtherInputsRepeat(ctx, opts); err != nil {
		return err
	}
	return s.endsAlike(ctx, s.script, "at the end of a run before one on another machine and a run after it")
}

func (s *suite) resize(ctx context.Context) error {
	if !s.caps.Takes(adapter.InputResize) || !s.caps.Pictures {
		return unchecked("the game takes no resize, or offers no pictures")
	}
	resize := larger(s.caps.Viewport)
	return s.with(ctx, usual(), func(g adapter.Game) error {
		if err := arrives(ctx, g, resize); err != nil {
			return err
		}
		data, err := g.Picture(ctx)
		if err != nil {
			return err
		}
		size, err := png.DecodeConfig(bytes.NewReader(data))
		switch {
		case err != nil:
			return err
		case size.Width != resize.X || size.Height != resize.Y:
			return fmt.Errorf("after %q, the picture is %dx%d", resize, size.Width, size.Height)
		case !s.caps.Pointer:
			return nil
		}
		return arrives(ctx, g, adapter.Input{Kind: adapter.InputMove, X: resize.X - 1, Y: resize.Y - 1})
	})
}

func (s *suite) focus(ctx context.Context) error {
	ways, _ := s.caps.Accept([]adapter.Input{{Kind: adapter.InputBlur, Down: true}, {Kind: adapter.InputHide, Down: true}})
	offered := presses(s.caps)
	if len(ways) == 0 || len(offered) == 0 {
		return unchecked("the window cannot lose its focus, or there is nothing to press")
	}
	return s.with(ctx, usual(), func(g adapter.Game) error {
		press := offered[0]
		// tapArrives taps after another input, if there is one.
		tapArrives := func(first ...adapter.Input) (bool, error) {
			inputs := slices.Concat(first, offered[:1], adapter.Release(offered[:1]))
			obs, err := step(ctx, g, adapter.Step{Inputs: inputs, Ticks: 1})
			return !reported(obs, press), err
		}
		arrived, err := tapArrives()
		if err != nil || !arrived {
			return cmp.Or[error](err, unchecked(fmt.Sprintf("%q does not arrive even with the focus", press)))
		}
		for _, away := range ways {
			whileAway, err := tapArrives(away)
			if err != nil || whileAway {
				return cmp.Or(err, fmt.Errorf("after %q, %q was not reported as undelivered", away, press))
			}
			back := adapter.Input{Kind: away.Kind}
			onceBack, err := tapArrives(back)
			if err != nil || !onceBack {
				return cmp.Or(err, fmt.Errorf("after %q, %q did not arrive", back, press))
			}
		}
		return nil
	})
}

func (s *suite) storage(ctx context.Context) error {
	if !s.caps.Senses.Has(adapter.SenseStorage) {
		return unchecked("SenseStorage is not offered")
	}
	const name, value = "adaptertest", "kept"
	holds := func(g adapter.Game, want, when string, inputs ...adapter.Input) error {
		obs, err := step(ctx, g, adapter.Step{Inputs: inputs, Senses: adapter.SenseStorage})
		if got := obs.Storage.Local[name]; err == nil && got != want {
			return fmt.Errorf("%s, the storage had %q under the name %q, and not %q", when, got, name, want)
		}
		return err
	}
	opts := usual()
	opts.Storage.Local = map[string]string{name: value}
	err := s.with(ctx, opts, func(g adapter.Game) error {
		err := holds(g, value, "at boot")
		if err != nil || !s.caps.Takes(adapter.InputReload) {
			return err
		}
		return holds(g, value, "after a reload", adapter.Input{Kind: adapter.InputReload})
	})
	if err != nil {
		return err
	}
	return s.with(ctx, usual(), func(g adapter.Game) error { return holds(g, "", "in the next run") })
}

func (s *suite) timing(ctx context.Context) error {
	const senses = adapter.SenseSounds | adapter.SenseCost
	var outcome error = unchecked("no sound started, and no frame's cost was reported")
	if s.caps.Senses&senses == 0 {
		return outcome
	}
	// A sound that an input starts at once has the tick that ended the step before.
	played := 0
	err := s.each(ctx, senses, func(_ adapter.Game, st adapter.Step, obs adapter.Observation) error {
		from := played
		played += st.Ticks
		if len(obs.FrameCosts) > st.Ticks {
			return fmt.Errorf("a step of %d ticks had the costs of %d frames", st.Ticks, len(obs.FrameCosts))
		}
		if i := slices.IndexFunc(obs.Sounds, func(sound adapter.Sound) bool { return sound.Tick < from || sound.Tick > played }); i >= 0 {
			return fmt.Errorf("the step from tick %d to %d reported the sound %q at tick %d", from, played, obs.Sounds[i].Name, obs.Sounds[i].Tick)
		}
		if len(obs.Sounds)+len(obs.FrameCosts) > 0 {
			outcome = nil
		}
		return nil
	})
	if err != nil {
		return err
	}
	return outcome
}
