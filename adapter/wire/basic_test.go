package wire_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/adapter/wire"
)

func TestBasicGameAtBoot(t *testing.T) {
	s := basic().serve(t)
	g := s.open(t, wire.Options{})
	assert.Equal(t, adapter.Capabilities{
		Actions: []adapter.Action{{Name: "left"}, {Name: "right"}, {Name: "wait"}},
		Senses:  adapter.SenseStats | adapter.SenseMap,
	}, g.Capabilities())

	obs, err := g.Step(t.Context(), adapter.Step{Senses: everything})
	require.NoError(t, err)
	assert.Equal(t, adapter.World{
		Stats:  map[string]float64{"player.0": 1, "player.1": 0, "hp": 10, "won": 0},
		Labels: map[string]string{"last_message": "Hi."},
		Map:    &adapter.Map{CellSize: 1, Cols: 4, Rows: 3, Tiles: []string{"#@. ", "#   ", "    "}},
	}, obs.World)
	assert.Empty(t, s.heard(), "looking costs no request")
}

func TestBasicMoves(t *testing.T) {
	release := adapter.Input{Kind: adapter.InputAction, Name: "left"}
	for name, c := range map[string]struct {
		step    adapter.Step
		actions string
		want    []string
	}{
		"a tap":           {step: adapter.Step{Inputs: []adapter.Input{press("left"), release}, Ticks: 1}, want: []string{"left"}},
		"two presses":     {step: adapter.Step{Inputs: []adapter.Input{press("left"), press("right")}, Ticks: 1}, want: []string{"left", "right"}},
		"a release alone": {step: adapter.Step{Inputs: []adapter.Input{release}}},
		"ticks alone":     {step: adapter.Step{Ticks: 2}, want: []string{"wait", "wait"}},
		"a lost input":    {step: move("fly"), want: []string{"wait"}},
		"no way to wait":  {step: adapter.Step{Ticks: 2}, actions: `{"ok": true, "actions": ["left"]}`},
	} {
		t.Run(name, func(t *testing.T) {
			game := basic()
			if c.actions != "" {
				game["actions"] = c.actions
			}
			s := game.serve(t)
			c.step.Senses = everything
			_, err := s.open(t, wire.Options{}).Step(t.Context(), c.step)
			require.NoError(t, err)
			var want []string
			for _, action := range c.want {
				want = append(want, `{"cmd":"step","action":"`+action+`"}`)
			}
			assert.Equal(t, want, s.heard())
		})
	}
}

func stepOnce(t *testing.T, game replies) (adapter.Observation, error) {
	t.Helper()
	return game.serve(t).open(t, wire.Options{}).Step(t.Context(), move("left"))
}

func TestNumbersThatAreNotFinite(t *testing.T) {
	obs, err := stepOnce(t, basic().with("step", `{"ok": true, "render": "@", "state": {"gold": NaN, "lua": -nan, "v": [Infinity,-Infinity, inf],`+
		` "huge": 1`+strings.Repeat("0", 400)+`, "none": null, "say": "NaN, \"x\": NaN, \\", "info": 1}}`))
	require.NoError(t, err)
	inf := math.Inf(1)
	want := map[string]float64{"gold": math.NaN(), "lua": math.NaN(), "v.0": inf, "v.1": -inf, "v.2": inf, "huge": inf, "info": 1}
	assert.Equal(t, fmt.Sprint(want), fmt.Sprint(obs.Stats))
	assert.Equal(t, map[string]string{"say": `NaN, "x": NaN, \`}, obs.Labels)
}

func TestLinesAsOtherLanguagesWriteThem(t *testing.T) {
	const clean = `{"ok":true,"state":{"hp":2},"render":"#é\n#"}`
	want, err := stepOnce(t, basic().with("step", clean))
	require.NoError(t, err)
	assert.Equal(t, []string{"#é  ", "#   ", "    "}, want.Map.Tiles)
	for _, line := range []string{
		clean + "\r",
		"\ufeff" + clean,
		"\r\n\n " + clean + "\n",
		`{"Ok":true,"State":{"hp":2.0},"Render":"#\u00e9\r\n#\r\n","error":null,"more":[]}`,
	} {
		got, err := stepOnce(t, basic().with("step", line))
		require.NoError(t, err)
		assert.Equal(t, want, got, "%q", line)
	}
}

func TestACrashIsAnIncidentBesideAFaultAndTheNextRunWorks(t *testing.T) {
	a := basic().with("step", `{"ok": false, "error": "slot 3", "crash": true}`).serve(t).adapter(wire.Options{})
	for range 2 {
		g, err := a.Open(t.Context(), adapter.OpenOptions{})
		require.NoError(t, err)
		obs, err := g.Step(t.Context(), move("left"))
		requireFault(t, adapter.FaultGone, err)
		assert.Equal(t, []adapter.Incident{{Kind: adapter.IncidentError, Text: "slot 3"}}, obs.Incidents)
		require.NoError(t, g.Close())
	}
}

func TestAnExceptionIsAnIncidentAndTheRunGoesOn(t *testing.T) {
	obs, err := stepOnce(t, basic().with("step", `{"ok": false, "error": "KeyError", "trace": "line 9", "state": null, "render": null}`))
	require.NoError(t, err)
	assert.Equal(t, []adapter.Incident{{Kind: adapter.IncidentError, Text: "KeyError", Stack: "line 9"}}, obs.Incidents)
	assert.Equal(t, map[string]float64{"hp": 3}, obs.Stats, "the state is asked for again")
	assert.Equal(t, "@   ", obs.Map.Tiles[0])
}

func TestARefusedMoveIsUndelivered(t *testing.T) {
	obs, err := stepOnce(t, basic().with("step", `{"ok": false, "error": "not\u001b[2J\nnow"}`))
	require.NoError(t, err)
	assert.Empty(t, obs.Incidents)
	assert.Equal(t, []adapter.Undelivered{{Input: press("left"), Reason: "the game refused it: not[2J now"}}, obs.Undelivered)
}

func TestBasicGameWithNoMap(t *testing.T) {
	game := basic().with("reset", `{"ok": true, "state": {}}`)
	delete(game, "bounds")
	assert.Equal(t, adapter.SenseStats, game.serve(t).open(t, wire.Options{}).Capabilities().Senses)
}

// corridor is a basic game that all connections share.
func corridor(tb testing.TB) *server {
	tb.Helper()
	var x atomic.Int64
	rest := basic()
	return listen(tb, "127.0.0.1:0", func(cmd string, request []byte, c net.Conn) {
		var step struct{ Action string }
		switch {
		case cmd == "reset":
			x.Store(0)
		case cmd == "step" && json.Unmarshal(request, &step) == nil:
			x.Add(map[string]int64{"left": -1, "right": 1}[step.Action])
		default:
			rest.handle(cmd, request, c)
			return
		}
		say(c, fmt.Sprintf(`{"ok": true, "state": {"x": %d}, "render": "#.#"}`+"\n", x.Load()))
	})
}

func TestBasicConformance(t *testing.T) {
	t.Parallel()
	adaptertest.Run(t, corridor(t).adapter(wire.Options{}))
}

func BenchmarkStep(b *testing.B) {
	row := strings.Repeat(".", 21) + `\n`
	s := basic().with("step", `{"ok": true, "state": {"player": [1, 1], "hp": 10, "max_hp": 10, "gold": 0, "keys": 0, "won": false,`+
		` "enemies": [[4, 5], [16, 8], [14, 16]], "items": {"4,1": "$", "8,1": "K", "16,9": "S"}, "last_message": ""},`+
		` "render": "`+strings.Repeat(row, 19)+`"}`).serve(b)
	g, step := s.open(b, wire.Options{}), move("left")
	for b.Loop() {
		if _, err := g.Step(b.Context(), step); err != nil {
			b.Fatal(err)
		}
		s.heard()
	}
}
