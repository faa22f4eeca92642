package wire_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/wire"
)

// phone is a game that offers the further inputs and senses.
func phone() replies {
	return extended().with("reset", `{"ok": true, "tickRate": 144, "keyboard": true, "pointer": true, "width": 320, "height": 200,`+
		` "device": "phone", "inputs": ["touch", "pad", "wheel", "resize", "blur"],`+
		` "senses": ["sounds", "costs", "alive", "storage", "listening", "saved"]}`)
}

func TestResetCarriesTheMachineAndTheStorage(t *testing.T) {
	opts := adapter.OpenOptions{
		Date:    time.Unix(1000, 0),
		Machine: adapter.Machine{Device: adapter.DevicePhone, Gamepad: true, RefreshRate: 144},
		Storage: adapter.Storage{Local: map[string]string{"save": "3"}},
	}
	s := phone().serve(t)
	run, err := adapter.Record(t.Context(), s.adapter(wire.Options{}), opts)
	require.NoError(t, err)
	require.NoError(t, run.Close())
	assert.JSONEq(t, `{"cmd": "reset", "seed": 0, "time": 1000, "timeZone": "UTC",
		"machine": {"device": "phone", "gamepad": true, "refreshRate": 144}, "storage": {"local": {"save": "3"}}}`, s.heard()[1])

	for _, older := range []replies{extended(), basic()} {
		_, err = adapter.Record(t.Context(), older.serve(t).adapter(wire.Options{}), opts)
		require.ErrorIs(t, err, errors.ErrUnsupported)
	}
}

func TestFurtherInputsOnTheWire(t *testing.T) {
	s := phone().serve(t)
	key, reload := adapter.Input{Kind: adapter.InputKey, Name: "A", Down: true}, adapter.Input{Kind: adapter.InputReload}
	obs, err := s.open(t, wire.Options{}).Step(t.Context(), adapter.Step{Inputs: []adapter.Input{
		{Kind: adapter.InputResize, X: 640, Y: 480},
		{Kind: adapter.InputTouch, Name: "2", Down: true, X: 600},
		{Kind: adapter.InputPad, Name: "pad.lx", Value: -0.5},
		reload,
		{Kind: adapter.InputBlur, Down: true},
		key,
	}})
	require.NoError(t, err)
	assert.Equal(t, []adapter.Undelivered{
		{Input: reload, Reason: "the game takes no input of this kind"},
		{Input: key, Reason: "the game's window has no focus"},
	}, obs.Undelivered)
	assert.JSONEq(t, `{"cmd": "advance", "ticks": 0, "senses": [], "inputs": [
		{"kind": "resize", "name": "", "down": false, "value": 0, "x": 640, "y": 480},
		{"kind": "touch", "name": "2", "down": true, "value": 0, "x": 600, "y": 0},
		{"kind": "pad", "name": "pad.lx", "down": false, "value": -0.5, "x": 0, "y": 0},
		{"kind": "blur", "name": "", "down": true, "value": 0, "x": 0, "y": 0}]}`, s.heard()[0])
}

func TestThePointersRangeFollowsOnlyAResizeThatHappened(t *testing.T) {
	resize := adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputResize, X: 640, Y: 480}}, Senses: adapter.SenseSave}
	far := adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputMove, X: 600}}}

	a := phone().with("advance", `{"ok": true, "saved": "x"}`).serve(t).adapter(wire.Options{})
	g, err := a.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	obs, err := g.Step(t.Context(), resize)
	require.NoError(t, errors.Join(err, g.Close()))
	g, err = a.Open(t.Context(), adapter.OpenOptions{Saved: obs.Saved})
	require.NoError(t, err)
	obs, err = g.Step(t.Context(), far)
	require.NoError(t, errors.Join(err, g.Close()))
	assert.Empty(t, obs.Undelivered, "the size is part of a saved state")

	g = phone().with("advance", `{"ok": true, "undelivered": [{"index": 0}]}`).serve(t).open(t, wire.Options{})
	_, err = g.Step(t.Context(), resize)
	require.NoError(t, err)
	far.Inputs = append(far.Inputs, adapter.Input{Kind: adapter.InputMove})
	obs, err = g.Step(t.Context(), far)
	require.NoError(t, err)
	assert.Equal(t, "the point is outside the picture, which is 320x200", obs.Undelivered[0].Reason)
}

func TestTheSensesOfTheMachine(t *testing.T) {
	g := phone().with("advance", `{"ok": true, "sounds": [{"name": "roar", "tick": 3.0}], "costs": [1.5],`+
		` "alive": {"timers": 2, "heapBytes": 5e9}, "storage": {"local": {"save": "3"}}, "listening": ["touch"]}`).serve(t).open(t, wire.Options{})
	obs, err := g.Step(t.Context(), adapter.Step{Ticks: 1})
	require.NoError(t, err)
	assert.Zero(t, obs, "nothing was wanted")

	obs, err = g.Step(t.Context(), adapter.Step{Ticks: 31, Senses: everything})
	require.NoError(t, err)
	assert.GreaterOrEqual(t, len(obs.FrameCosts), 2, "each request of a long step adds its costs")
	assert.Equal(t, 1500*time.Microsecond, obs.FrameCosts[0])
	obs.FrameCosts = nil
	assert.Equal(t, adapter.Observation{
		Sounds:    []adapter.Sound{{Name: "roar", Tick: 3}},
		Alive:     adapter.Alive{Timers: 2, HeapBytes: 5e9},
		Storage:   adapter.Storage{Local: map[string]string{"save": "3"}},
		Listening: []adapter.InputKind{adapter.InputTouch},
	}, obs)
}

func TestABadMeasurementNamesItsFault(t *testing.T) {
	for members, want := range map[string]string{
		`"costs": [NaN]`:                     `"costs" has the number NaN`,
		`"sounds": [{"tick": -1}]`:           `"sounds" has the number -1`,
		`"alive": {"loops": 1e30}`:           `"alive" has the number`,
		`"storage": {"local": {"level": 3}}`: `a string is wanted`,
	} {
		g := phone().with("advance", `{"ok": true, `+members+`}`).serve(t).open(t, wire.Options{})
		_, err := g.Step(t.Context(), adapter.Step{Senses: everything})
		requireOurs(t, want, err)
	}
}
