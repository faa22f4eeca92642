package adapter_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
)

var phoneWithAPad = adapter.Machine{Device: adapter.DevicePhone, Gamepad: true, RefreshRate: 144}

// configured is the fake with a default machine.
type configured struct {
	*adaptertest.Fake
	machine adapter.Machine
}

func (c configured) Traits() adapter.Traits {
	return adapter.Traits{Location: "fake", Machine: c.machine}
}

// older is an adapter that knows of no machine and no storage.
type older struct{ *adaptertest.Fake }

func (o older) Open(ctx context.Context, _ adapter.OpenOptions) (adapter.Game, error) {
	g, err := o.Fake.Open(ctx, adapter.OpenOptions{})
	return olderRun{g}, err
}

type olderRun struct{ adapter.Game }

func (olderRun) Capabilities() adapter.Capabilities {
	return adapter.Capabilities{Tick: time.Second / 60}
}

// taped plays each input for a tick, and returns the tape as it is read back from a file.
func taped(t *testing.T, a adapter.GameAdapter, opts adapter.OpenOptions, inputs ...adapter.Input) *adapter.Tape {
	t.Helper()
	run, err := adapter.Record(t.Context(), a, opts)
	require.NoError(t, err)
	for _, in := range inputs {
		_, err := run.Step(t.Context(), adapter.Step{Inputs: []adapter.Input{in}, Ticks: 1})
		require.NoError(t, err)
	}
	require.NoError(t, run.Close())
	stored, err := json.Marshal(run.Tape())
	require.NoError(t, err)
	tape, err := adapter.ReadTape(bytes.NewReader(stored))
	require.NoError(t, err)
	return tape
}

func TestATapeHasVersion2OnlyIfItNeedsIt(t *testing.T) {
	fake := &adaptertest.Fake{}
	for i, c := range []struct {
		opts adapter.OpenOptions
		want int
	}{
		{adapter.OpenOptions{}, 1},
		{adapter.OpenOptions{Machine: adapter.Machine{Device: adapter.DeviceDesktop}}, 1},
		{adapter.OpenOptions{Storage: adapter.Storage{Local: map[string]string{}}}, 1},
		{adapter.OpenOptions{Machine: adapter.Machine{Device: adapter.DevicePhone}}, 2},
		{adapter.OpenOptions{Machine: adapter.Machine{Gamepad: true}}, 2},
		{adapter.OpenOptions{Machine: adapter.Machine{RefreshRate: 144}}, 2},
		{adapter.OpenOptions{Storage: adapter.Storage{Cookies: []string{"a=b"}}}, 2},
	} {
		assert.Equal(t, c.want, taped(t, fake, c.opts, key("A", true)).Version, i)
	}
	for _, kind := range []adapter.InputKind{
		adapter.InputDoubleClick, adapter.InputWheel, adapter.InputTouch, adapter.InputSlide, adapter.InputPad,
		adapter.InputReload, adapter.InputResize, adapter.InputBlur, adapter.InputHide,
	} {
		tape := taped(t, fake, adapter.OpenOptions{}, key("A", true), adapter.Input{Kind: kind})
		assert.Equal(t, []int{2, 1}, []int{tape.Version, tape.Head(1).Version}, kind)
		assert.NotEmpty(t, adapter.Capabilities{Pointer: true, Viewport: adapter.Size{Width: 1, Height: 1}}.Refusal(adapter.Input{Kind: kind}), kind)
	}
}

func TestATapeReplaysOnItsOwnMachine(t *testing.T) {
	desktop, phone := &adaptertest.Fake{}, configured{&adaptertest.Fake{}, phoneWithAPad}
	for _, c := range []struct {
		playedOn, replayedOn adapter.GameAdapter
		want                 adapter.Machine
	}{{desktop, phone, adapter.Machine{}}, {phone, desktop, phoneWithAPad}} {
		tape := taped(t, c.playedOn, adapter.OpenOptions{})
		assert.Equal(t, c.want, tape.Open.Machine)
		assert.Equal(t, c.want, taped(t, c.replayedOn, tape.Open).Open.Machine, "opened with the tape's options")

		tape.Open.Settled = false // as when a host decodes the file itself
		run, err := adapter.Replay(t.Context(), c.replayedOn, tape, adapter.ReplayOptions{})
		require.NoError(t, err)
		assert.Equal(t, c.want.Device, run.Capabilities().Device)
		assert.Equal(t, tape.Tick, run.Capabilities().Tick)
		require.NoError(t, run.Close())
	}
}

func TestARunThatLacksWhatWasAskedForIsRefused(t *testing.T) {
	for want, opts := range map[string]adapter.OpenOptions{
		"on a phone": {Machine: adapter.Machine{Device: adapter.DevicePhone}},
		"gamepad":    {Machine: adapter.Machine{Gamepad: true}},
		"144 frames": {Machine: adapter.Machine{RefreshRate: 144}},
		"storage":    {Storage: adapter.Storage{Local: map[string]string{"a": ""}}},
	} {
		_, err := adapter.Record(t.Context(), older{&adaptertest.Fake{}}, opts)
		require.ErrorIs(t, err, errors.ErrUnsupported)
		assert.ErrorContains(t, err, want)
	}
	for want, m := range map[string]adapter.Machine{"desktop or phone": {Device: "tv"}, "10 to 1000": {RefreshRate: -1}} {
		_, err := adapter.Record(t.Context(), &adaptertest.Fake{}, adapter.OpenOptions{Machine: m})
		assert.ErrorContains(t, err, want)
	}
}

func capabilitiesOn(t *testing.T, m adapter.Machine) adapter.Capabilities {
	t.Helper()
	g, err := new(adaptertest.Fake).Open(t.Context(), adapter.OpenOptions{Machine: m})
	require.NoError(t, err)
	require.NoError(t, g.Close())
	return g.Capabilities()
}

func TestHeldFollowsTheFingersAndTheWindow(t *testing.T) {
	caps := capabilitiesOn(t, phoneWithAPad)
	finger := func(down bool, x int) adapter.Input {
		return adapter.Input{Kind: adapter.InputTouch, Name: adapter.FirstFinger, Down: down, X: x}
	}
	slide := adapter.Input{Kind: adapter.InputSlide, Name: adapter.FirstFinger, X: 150}
	var held adapter.Held
	for i, step := range []struct {
		in   adapter.Input
		want string
	}{
		{slide, "the finger is not down"},
		{finger(false, 1), "[]"},
		{finger(true, 1), "[put finger 1 down at 1, 0]"},
		{finger(true, 2), "the finger is already down"},
		{slide, "[slide finger 1 to 150, 0]"},
		{adapter.Input{Kind: adapter.InputResize, X: 100, Y: 200}, "[resize the window to 100x200]"},
		{slide, "the point is outside the picture, which is 100x200"},
		{finger(false, 150), "[lift finger 1 at 150, 0]"},

		{action("left", true), "[press the ArrowLeft key]"},
		{adapter.Input{Kind: adapter.InputBlur, Down: true}, "[switch to another window]"},
		{action("left", false), "[]"},
		{action("left", true), "the game's window has no focus"},
		{adapter.Input{Kind: adapter.InputBlur}, "[switch back to the game's window]"},
		{action("left", true), "[press the ArrowLeft key]"},

		{adapter.Input{Kind: adapter.InputHide, Down: true}, "[hide the game]"},
		{adapter.Input{Kind: adapter.InputReload}, "[reload the game]"},
		{adapter.Input{Kind: adapter.InputHide}, "[show the game again]"},
		{action("left", true), "[press the ArrowLeft key]"},
	} {
		got := held.Refusal(caps, step.in)
		if got == "" {
			got = fmt.Sprint(held.Translate(caps, step.in))
		}
		assert.Equal(t, step.want, got, "input %d: %v", i, step.in)
	}
	assert.Equal(t, []adapter.Input{action("left", true)}, held.Presses())
}

func TestEveryPadNameIsAPressThatArrives(t *testing.T) {
	caps := capabilitiesOn(t, phoneWithAPad)
	for _, name := range adapter.PadNames() {
		press, ok := adapter.ParsePad(name)
		assert.True(t, ok && press.IsPress(), name)
		assert.Empty(t, caps.Refusal(press), name)
	}
	press, _ := adapter.ParsePad("Pad.LY-")
	assert.Equal(t, adapter.Input{Kind: adapter.InputPad, Name: "pad.ly", Value: -1}, press)
	for _, name := range []string{"pad.lx", "pad.a+", "a", ""} {
		_, ok := adapter.ParsePad(name)
		assert.False(t, ok, name)
	}
	for name, want := range map[string]string{"pad.start": "9 false", "pad.up": "12 false", "pad.ry": "3 true", "pad.z": "-1 false"} {
		assert.Equal(t, want, fmt.Sprint(adapter.PadIndex(name)))
	}
}
