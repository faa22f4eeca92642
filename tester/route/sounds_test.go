package route_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/route"
)

// tune is the healthy game's sound: one for each jump, and a gong in the intro.
func tune(g *hop) (started []string) {
	if g.Fall == g.gravity-g.jump {
		started = append(started, "jump.wav")
	}
	if g.Wait == 10 {
		started = append(started, "gong.wav")
	}
	return started
}

func without(name string) func(*hop) []string {
	return func(g *hop) []string { return slices.DeleteFunc(tune(g), func(s string) bool { return s == name }) }
}

func TestSounds(t *testing.T) {
	t.Parallel()
	game := newHopper().with(func(h *hopper) { h.blind, h.sounds = true, tune })
	base := route.RunOptions{Options: project(t, game)}
	buzz := func(g *hop) []string { return append(tune(g), "step.wav") }
	for _, c := range []struct {
		name        string
		now, before func(*hop) []string
		// want has the change in level 1 and in level 2.
		want [2]store.SoundChangeKind
		says string
	}{
		{name: "the same", now: tune},
		{name: "one is missing", now: without("jump.wav"), want: [2]store.SoundChangeKind{store.SoundMissing, store.SoundMissing}, says: `"jump.wav" no longer plays`},
		{name: "one of the chain is missing", now: without("gong.wav"), want: [2]store.SoundChangeKind{store.SoundMissing}},
		{name: "one in every frame", now: buzz, want: [2]store.SoundChangeKind{store.SoundEveryFrame, store.SoundEveryFrame}, says: "every frame"},
		{name: "missing on the older build too", now: without("jump.wav"), before: without("jump.wav")},
		{name: "missing since the older build", now: tune, before: buzz, want: [2]store.SoundChangeKind{store.SoundMissing, store.SoundMissing}},
		{name: "none are reported", says: "did not report all its sounds"},
		{name: "missing in only one replay", now: func(g *hop) []string {
			if g.opens.Load() == 1 {
				return nil
			}
			return tune(g)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			opts := base
			if c.before != nil {
				opts.Against = game.with(func(h *hopper) { h.sounds = c.before })
			}
			game.opens.Store(0)
			report := run(t, game.with(func(h *hopper) { h.sounds = c.now }), opts)
			assert.Contains(t, report.Text(), c.says)
			for i, r := range report.Routes {
				if c.want[i] == "" {
					assert.Equal(t, route.Same, r.Status, report.Text())
					continue
				}
				assert.Equal(t, route.Changed, r.Status)
				require.Len(t, r.Sounds, 1)
				assert.Equal(t, c.want[i], r.Sounds[0].Kind)
			}
		})
	}

	quieter, accept := game.with(func(h *hopper) { h.sounds = without("jump.wav") }), base
	accept.Accept = true
	require.True(t, run(t, quieter, accept).Routes[0].Accepted)
	assert.Equal(t, route.Same, run(t, quieter, base).Routes[0].Status)
}

func TestFrameCostIsARatioAndNoResult(t *testing.T) {
	t.Parallel()
	older := newHopper().with(func(h *hopper) { h.blind, h.frameCost = true, 2*time.Millisecond })
	slower := older.with(func(h *hopper) { h.frameCost = 5 * time.Millisecond })
	opts := route.RunOptions{Options: project(t, older), Names: []string{"level-1"}, FailOn: route.Changed}
	assert.Nil(t, run(t, slower, opts).Routes[0].FrameCost, "a time from another run or machine says nothing")

	opts.Against = older
	report := run(t, slower, opts)
	assert.Equal(t, &route.FrameCost{Ratio: 2.5, Before: 2 * time.Millisecond, Now: 5 * time.Millisecond}, report.Routes[0].FrameCost)
	assert.Contains(t, report.Text(), "2.5 times as long")
	assert.True(t, report.Passed())
}
