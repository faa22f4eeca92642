package adapter_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
)

func platformer() adapter.Capabilities {
	return adapter.Capabilities{
		Keyboard: true,
		Actions:  []adapter.Action{{Name: "jump", Key: "W"}, {Name: "climb", Key: "W"}, {Name: "pause"}, {Name: "fly", Unbound: true}},
		Axes:     []adapter.Axis{{Name: "lift", Plus: "W", Minus: "S"}, {Name: "gas", Plus: "G"}},
	}
}

func action(name string, down bool) adapter.Input {
	return adapter.Input{Kind: adapter.InputAction, Name: name, Down: down}
}

func axis(name string, value float64) adapter.Input {
	return adapter.Input{Kind: adapter.InputAxis, Name: name, Value: value}
}

func key(name string, down bool) adapter.Input {
	return adapter.Input{Kind: adapter.InputKey, Name: name, Down: down}
}

func TestRefusal(t *testing.T) {
	for in, want := range map[adapter.Input]string{
		action("jump", true):       "",
		axis("gas", 0):             "",
		action("duck", true):       "the game declares no such action",
		action("fly", true):        "no key is known for this action",
		axis("gas", -1):            "no key is known for this end of the axis",
		axis("lift", math.NaN()):   "an axis runs from -1 to 1",
		key("Any", true):           "the keyboard has no such key",
		{Kind: adapter.InputMove}:  "the game offers no pointer",
		{Kind: adapter.InputEnter}: "the game declares no such state",
		{Kind: adapter.InputGoto}:  "the game takes no input of this kind",
		{Kind: "whistle"}:          "the game takes no input of this kind",
	} {
		assert.Equal(t, want, platformer().Refusal(in), in)
	}
}

func TestAKeyIsDownWhileAnyInputHoldsIt(t *testing.T) {
	var held adapter.Held
	for _, step := range []struct {
		in   adapter.Input
		want string
	}{
		{action("jump", true), "[press the W key]"},
		{action("climb", true), "[]"},
		{action("jump", false), "[]"},
		{key("w", true), "[]"},
		{action("climb", false), "[]"},
		{axis("lift", 1), "[]"},
		{key("W", false), "[]"},
		{axis("lift", -0.5), "[release the W key press the S key]"},
		{action("pause", true), "[press pause]"},
		{adapter.Input{Kind: adapter.InputText, Text: "a"}, `[type "a"]`},
	} {
		assert.Equal(t, step.want, fmt.Sprint(held.Translate(platformer(), step.in)), step.in)
	}
	assert.True(t, held.Has(axis("lift", 0)))
	assert.False(t, held.Has(key("W", true)))
	assert.Equal(t, []adapter.Input{action("pause", false), axis("lift", 0)}, adapter.Release(held.Presses()))
}
