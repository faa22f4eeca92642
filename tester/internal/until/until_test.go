package until

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
)

func TestHolds(t *testing.T) {
	obs := adapter.Observation{
		Text:  []string{"LEVEL 20", "Scene: 2"},
		World: adapter.World{Scene: "Boss", Stats: map[string]float64{"coins": 10, "player.hp": -1.5, "speed": math.NaN()}},
	}
	for typed, want := range map[string]bool{
		"level 20": true, "“Level 20”": true, "Level 2": false, "Scene: 2": true,
		"scene:boss": true, "Scene:boss": true, "scene: boss": true, "scene:bos": false,
		"stat:coins>=10": true, "stat:coins > 10": false, "stat:coins=10": true, "stat:coins!=10": false,
		"stat:player.hp<-1": true, "stat:player.hp<=-2": false, "stat:keys<1": false, "stat:speed!=0": false,
	} {
		c, err := Parse(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, c.Holds(obs), typed)
	}
	assert.False(t, Condition{}.Holds(obs))
}

func TestParseSaysHowToWriteIt(t *testing.T) {
	for typed, want := range map[string]string{" ": "empty", "scene:": "scene:boss", "stat:coins": "in quotes", "stat:>=3": "stat:coins>=10"} {
		_, err := Parse(typed)
		assert.ErrorContains(t, err, want, typed)
	}
}

func FuzzParse(f *testing.F) {
	for _, typed := range []string{"You win", "scene:boss", "stat:coins>=10", "“Level 2”"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if c, err := Parse(typed); err == nil {
			assert.False(t, c.Holds(adapter.Observation{}), "it arrives where nothing was sensed")
		}
	})
}
