package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/store"
)

func TestConformance(t *testing.T) {
	adaptertest.Run(t, paddleAdapter{})
}

func TestTheScoutPlaysIt(t *testing.T) {
	rep, err := play(t.Context())
	require.NoError(t, err)
	assert.True(t, rep.Repeat.Identical(), "%+v", rep.Repeat)
	effects := map[string]store.EffectOutcome{}
	for _, e := range rep.Effects {
		if !e.Later { // a second serve, with the ball in the air, does nothing
			effects[e.Input] = e.Outcome
		}
	}
	changed := store.EffectChanged
	assert.Equal(t, map[string]store.EffectOutcome{"left": changed, "right": changed, "serve": changed}, effects)
}
