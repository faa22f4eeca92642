package tester_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/route"
)

// withRoute plays a session with the turns, and keeps its way as the route "coin".
func (r *rig) withRoute(replies ...string) tester.Options {
	r.Helper()
	opts := tester.Options{Routes: route.Options{Project: r.TempDir(), RepairTries: 5}}
	rep := r.play(turns(replies...), tester.Options{Until: "Coins: 1"})
	require.True(r, rep.Goal.Reached)
	tape, err := tester.Tape(r.Context(), r.sessions, tester.Moment{Session: rep.Session})
	require.NoError(r, err)
	_, err = route.Keep(r.Context(), r.game, "coin", tape, route.KeepOptions{Options: opts.Routes, Until: "Coins: 1"})
	require.NoError(r, err)
	return opts
}

func TestPlayFromARouteCountsAsPlayed(t *testing.T) {
	r := newRig(t)
	opts := r.withRoute("HOLD: right for 5s")
	opts.FromRoute, opts.Until = "coin", "Coins: 1"
	rep := r.play(turns("WAIT"), opts)
	assert.Equal(t, &store.From{Route: "coin", Same: true}, rep.From)
	assert.Zero(t, rep.PlacedFrom)
	assert.Contains(t, rep.Goal.Reason, "true from the start", "the route took the coin, and not the tester")
	assert.Contains(t, rep.Text(), "It began where the route coin leads")
	assert.True(t, rep.Repeat.Identical())

	opts.FromRoute = "gem"
	_, err := r.run(t.Context(), &backendtest.Model{}, opts)
	require.ErrorIs(t, err, tester.ErrOptions)
}

func TestPlayFromAPlacedRouteIsPlaced(t *testing.T) {
	r := newRig(t)
	opts := r.withRoute("ENTER: start", "HOLD: right for 5s")
	opts.FromRoute = "coin"
	assert.Equal(t, 1, r.play(turns(), opts).PlacedFrom)
}

func TestBeforeAndAfterIncludesTheRoutes(t *testing.T) {
	r := newRig(t)
	opts := r.withRoute("HOLD: right for 5s")
	rep := r.play(turns(), opts)
	assert.Equal(t, []store.Route{{Name: "coin", Result: "same"}}, rep.Routes)

	rep = r.playOn(deadKey{r.game, "right"}, turns(), opts)
	assert.True(t, rep.Comparison.Identical(), "the session before pressed nothing")
	assert.Equal(t, "lost", rep.Routes[0].Result)
	assert.NotEmpty(t, r.file(rep.Session, rep.Routes[0].Pairs[0].After))
	assert.Regexp(t, `(?s)The route coin.*lost.*lettered A`, r.prompt(backend.AskChange, 0))
	assert.Contains(t, rep.Text(), "The route coin: lost")
	assert.NotContains(t, rep.Text(), "only its word")
}
