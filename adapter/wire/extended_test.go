package wire_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/wire"
	"github.com/playwitness/playwitness/keys"
)

func TestResetCarriesTheOptionsAndDeclaresTheGame(t *testing.T) {
	s := extended().serve(t)
	a := s.adapter(wire.Options{Actions: map[string]keys.Key{"jump": "z", "fire": "X", "steer-": "q"}})
	g, err := a.Open(t.Context(), adapter.OpenOptions{
		Seed: 7, Date: time.Unix(1000, 0), Viewport: adapter.Size{Width: 64, Height: 48},
		Keys: map[string]keys.Key{"fire": "C"},
	})
	require.NoError(t, err)
	assert.Equal(t, []string{
		`{"cmd":"hello","protocol":1}`,
		`{"cmd":"reset","height":48,"seed":7,"time":1000,"timeZone":"UTC","width":64}`,
	}, s.heard())
	assert.Equal(t, adapter.Capabilities{
		Tick:     20 * time.Millisecond,
		Actions:  []adapter.Action{{Name: "jump", Key: "Z"}, {Name: "taunt"}, {Name: "fire", Key: "C"}},
		Axes:     []adapter.Axis{{Name: "steer", Plus: "D", Minus: "Q"}, {Name: "throttle"}},
		States:   []adapter.State{{ID: "boss"}},
		Keyboard: true, Pointer: true, Pictures: true,
		Viewport: adapter.Size{Width: 320, Height: 200},
		Senses: adapter.SenseScene | adapter.SenseEvents | adapter.SenseEntities | adapter.SenseMap |
			adapter.SenseStats | adapter.SenseText | adapter.SenseFiles,
	}, g.Capabilities())
	require.NoError(t, g.Close())
}

func TestAnActionBoundToNoKeyIsRefused(t *testing.T) {
	_, err := extended().serve(t).adapter(wire.Options{Actions: map[string]keys.Key{"fire": "shoot"}}).Open(t.Context(), adapter.OpenOptions{})
	require.ErrorContains(t, err, `"fire" is bound to "shoot", which is no key`)
}

func TestABadDeclarationNamesItsFault(t *testing.T) {
	for _, c := range []struct{ cmd, members, want string }{
		{"hello", `"protocol": 2`, "protocol 2 and this Playwitness speaks 1"},
		{"hello", `"version": 1`, `its reply to "hello" was not {"ok":true,"protocol":1}`},
		{"reset", `"tickRate": 0.016`, "ticks a second"},
		{"reset", `"tickRate": NaN`, "ticks a second"},
		{"reset", `"tickRate": "60"`, `in "tickRate", a number is wanted`},
		{"reset", `"device": "tablet"`, `give "phone" or "desktop"`},
		{"reset", `"pictures": true`, `need a "width" and a "height"`},
		{"reset", `"actions": [{}]`, "every action needs a name"},
		{"reset", `"actions": {}`, `in "actions", an array is wanted`},
		{"reset", `"actions": ["left"]`, `in "actions", an object is wanted`},
		{"reset", `"states": [{"id": "a"}, {"id": "a"}]`, `the state "a" is declared twice`},
		{"reset", `"keyboard": true, "actions": [{"name": "a", "key": "jump"}]`, `"jump" is not a key`},
		{"reset", `"actions": [{"name": "a", "key": "x"}]`, `needs "keyboard": true`},
		{"reset", `"axes": [` + strings.Repeat(`{"name": "a"},`, 1000) + `{}]`, "limit of 1000"},
	} {
		a := extended().with(c.cmd, `{"ok": true, `+c.members+`}`).serve(t).adapter(wire.Options{})
		_, err := a.Open(t.Context(), adapter.OpenOptions{})
		requireOurs(t, c.want, err)
	}
}

func TestInputsOnTheWire(t *testing.T) {
	s := extended().serve(t)
	axis := func(name string, value float64) adapter.Input {
		return adapter.Input{Kind: adapter.InputAxis, Name: name, Value: value}
	}
	obs, err := s.open(t, wire.Options{}).Step(t.Context(), adapter.Step{Ticks: 2, Senses: adapter.SenseStats | adapter.SensePage, Inputs: []adapter.Input{
		press("jump"), press("taunt"),
		axis("steer", 1), axis("steer", 0.5), axis("steer", -1), axis("steer", 0), axis("throttle", 0),
		{Kind: adapter.InputKey, Name: "?"},
		{Kind: adapter.InputMove},
		{Kind: adapter.InputButton, Name: adapter.ButtonRight, X: 3, Y: 4, Down: true},
		{Kind: adapter.InputText, Text: "a\n\"b"},
		{Kind: adapter.InputEnter, Name: "boss"},
	}})
	require.NoError(t, err)
	assert.Empty(t, obs.Undelivered)
	heard := s.heard()
	require.Len(t, heard, 1)
	assert.JSONEq(t, `{"cmd": "advance", "ticks": 2, "senses": ["state"], "inputs": [
		{"kind": "key", "name": "Space", "code": "Space", "shift": false, "down": true},
		{"kind": "action", "name": "taunt", "down": true},
		{"kind": "key", "name": "D", "code": "KeyD", "shift": false, "down": true},
		{"kind": "key", "name": "D", "code": "KeyD", "shift": false, "down": false},
		{"kind": "key", "name": "A", "code": "KeyA", "shift": false, "down": true},
		{"kind": "key", "name": "A", "code": "KeyA", "shift": false, "down": false},
		{"kind": "axis", "name": "throttle", "value": 0},
		{"kind": "key", "name": "?", "code": "Slash", "shift": true, "down": false},
		{"kind": "move", "x": 0, "y": 0},
		{"kind": "button", "name": "right", "x": 3, "y": 4, "down": true},
		{"kind": "text", "text": "a\n\"b"},
		{"kind": "enter", "name": "boss"}]}`, heard[0])
}

func TestUndeliveredInputsKeepTheirPlaces(t *testing.T) {
	g := extended().with("advance", `{"ok": true, "undelivered": [{"index": 1, "reason": "mute"}]}`).serve(t).open(t, wire.Options{})
	inputs := []adapter.Input{press("fly"), press("jump"), press("taunt"), {Kind: adapter.InputAxis, Name: "throttle", Value: 2}}
	obs, err := g.Step(t.Context(), adapter.Step{Inputs: inputs})
	require.NoError(t, err)
	assert.Equal(t, []adapter.Undelivered{
		{Input: inputs[0], Reason: "the game declares no such action"},
		{Input: inputs[2], Reason: "mute"},
		{Input: inputs[3], Reason: "an axis runs from -1 to 1"},
	}, obs.Undelivered)
}

func TestALongStepIsSplitSoThatSlowIsNotHung(t *testing.T) {
	s := extended().with("advance", `{"ok": true, "incidents": [{"text": "oops"}]}`).serve(t)
	obs, err := s.open(t, wire.Options{}).Step(t.Context(), adapter.Step{Inputs: []adapter.Input{press("taunt")}, Ticks: 65, Senses: adapter.SenseScene})
	require.NoError(t, err)
	assert.Len(t, obs.Incidents, 3)
	assert.Equal(t, []string{
		`{"cmd":"advance","inputs":[{"down":true,"kind":"action","name":"taunt"}],"senses":[],"ticks":30}`,
		`{"cmd":"advance","inputs":[],"senses":[],"ticks":30}`,
		`{"cmd":"advance","inputs":[],"senses":["scene"],"ticks":5}`,
	}, s.heard())
}

func TestEverySense(t *testing.T) {
	g := extended().with("advance", `{"ok": true, "draws": 4, "scene": "cave", "events": ["hit"], "text": ["HP 3"], "files": {"a": "1"},`+
		` "incidents": [{"kind": "console", "text": "odd", "source": "a.gd:1"}], "state": {"hp": 3},`+
		` "entities": [{"id": "1", "tags": ["player"], "x": Infinity, "y": 2}, {"id": "2", "alive": false}],`+
		` "map": {"originX": -8, "cellSize": 16, "cols": 2, "rows": 1, "solid": [true, false]}}`).serve(t).open(t, wire.Options{})
	always := adapter.Observation{Draws: 4, Incidents: []adapter.Incident{{Kind: adapter.IncidentConsole, Text: "odd", Source: "a.gd:1"}}}
	obs, err := g.Step(t.Context(), adapter.Step{})
	require.NoError(t, err)
	assert.Equal(t, always, obs, "what was not wanted is left out")

	want := always
	want.Text, want.Files = []string{"HP 3"}, map[string]string{"a": "1"}
	want.World = adapter.World{
		Scene: "cave", Events: []string{"hit"}, Stats: map[string]float64{"hp": 3}, Labels: map[string]string{},
		Entities: []adapter.Entity{{ID: "1", Tags: []string{"player"}, X: math.Inf(1), Y: 2, Alive: true}, {ID: "2"}},
		Map:      &adapter.Map{OriginX: -8, CellSize: 16, Cols: 2, Rows: 1, Solid: []bool{true, false}},
	}
	obs, err = g.Step(t.Context(), adapter.Step{Senses: everything})
	require.NoError(t, err)
	assert.Equal(t, want, obs)
}

func TestNullIsLeftOutExceptForAPosition(t *testing.T) {
	g := extended().
		with("reset", `{"ok": true, "tickRate": null, "actions": null, "senses": ["map", "entities"]}`).
		with("advance", `{"ok": true, "entities": [{"x": null}], "map": {"originX": null, "cellSize": null, "cols": null, "tiles": ["#"]}}`).
		serve(t).open(t, wire.Options{})
	assert.Zero(t, g.Capabilities().Tick)
	obs, err := g.Step(t.Context(), adapter.Step{Senses: everything})
	require.NoError(t, err)
	assert.Equal(t, &adapter.Map{CellSize: 1, Cols: 1, Rows: 1, Tiles: []string{"#"}}, obs.Map)
	assert.True(t, math.IsNaN(obs.Entities[0].X))
}

func TestAnIncidentHasOnlyTheMembersOfTheProtocol(t *testing.T) {
	g := extended().with("advance", `{"ok": true, "incidents": [{"kind": "Failed-Load", "resource": "script", "foreign": true, "answer": 1}]}`).
		serve(t).open(t, wire.Options{})
	obs, err := g.Step(t.Context(), adapter.Step{})
	require.NoError(t, err)
	assert.Equal(t, []adapter.Incident{{Kind: adapter.IncidentFailedLoad, Resource: adapter.ResourceScript}}, obs.Incidents)
}

func TestABadAdvanceNamesItsFault(t *testing.T) {
	for members, want := range map[string]string{
		`"ok": false, "error": "busy"`:                               `the game refused "advance": busy`,
		`"ok": true, "undelivered": [{"index": 1}]`:                  "the index 1, for 1 input counted from 0",
		`"ok": true, "undelivered": [{"reason": "mute"}]`:            `needs the "index"`,
		`"ok": true, "incidents": [{"kind": "exception"}]`:           `"exception" is no kind of incident: the kinds are error,`,
		`"ok": true, "entities": [{"id": 5}]`:                        `in "id", a string is wanted`,
		`"ok": true, "map": {"cols": 2, "rows": 2, "solid": [true]}`: `2x2 cells, and "solid" has 1`,
		`"ok": true, "map": {"cols": 1e9, "rows": 1e9}`:              "the limit is 2048",
		`"ok": true, "map": {"cellSize": -1, "tiles": ["#"]}`:        `a positive "cellSize"`,
	} {
		_, err := extended().with("advance", "{"+members+"}").serve(t).open(t, wire.Options{}).Step(t.Context(), move("jump"))
		requireOurs(t, want, err)
	}
}

func TestAnExtendedCrash(t *testing.T) {
	g := extended().with("advance", `{"ok": false, "crash": true, "error": "nil", "source": "a.lua:2", "trace": "in f",`+
		` "incidents": [{"kind": "console", "text": "odd"}]}`).serve(t).open(t, wire.Options{})
	obs, err := g.Step(t.Context(), move("jump"))
	requireFault(t, adapter.FaultGone, err)
	assert.Equal(t, []adapter.Incident{
		{Kind: adapter.IncidentConsole, Text: "odd"},
		{Kind: adapter.IncidentError, Text: "nil", Source: "a.lua:2", Stack: "in f"},
	}, obs.Incidents)
}

func TestAPictureMustBeAPNG(t *testing.T) {
	for _, png := range []string{"", "not base64!", "/9j/4AAQSkZJRgAB"} {
		_, err := extended().with("picture", `{"ok": true, "png": "`+png+`"}`).serve(t).open(t, wire.Options{}).Picture(t.Context())
		requireOurs(t, "not a PNG file in base64", err)
	}
}

func TestAKeyStaysDownWhileAnotherActionHoldsIt(t *testing.T) {
	s := extended().serve(t)
	g := s.open(t, wire.Options{Actions: map[string]keys.Key{"fire": "Space"}})
	release := func(name string) adapter.Input { return adapter.Input{Kind: adapter.InputAction, Name: name} }
	for _, inputs := range [][]adapter.Input{{press("jump"), press("fire")}, {release("jump")}, {release("fire")}} {
		_, err := g.Step(t.Context(), adapter.Step{Inputs: inputs})
		require.NoError(t, err)
	}
	assert.Equal(t, []string{
		`{"cmd":"advance","inputs":[{"code":"Space","down":true,"kind":"key","name":"Space","shift":false}],"senses":[],"ticks":0}`,
		`{"cmd":"advance","inputs":[],"senses":[],"ticks":0}`,
		`{"cmd":"advance","inputs":[{"code":"Space","down":false,"kind":"key","name":"Space","shift":false}],"senses":[],"ticks":0}`,
	}, s.heard())
}

func TestARefusedKeyIsRefusedEachTime(t *testing.T) {
	g := extended().with("advance", `{"ok": true, "undelivered": [{"index": 0}]}`).serve(t).open(t, wire.Options{})
	for range 2 {
		obs, err := g.Step(t.Context(), move("jump"))
		require.NoError(t, err)
		assert.Len(t, obs.Undelivered, 1)
	}
}

func TestAGameSaysWhatItLeftOutAndWhatHindersIt(t *testing.T) {
	g := extended().with("reset", `{"ok": true, "rendering": "ab12", "senses": ["text", "events"]}`).
		with("advance", `{"ok": true, "truncated": ["text", "events", "smell"], "incidents": [{"kind": "overflow", "text": "more"},`+
			` {"kind": "emulated", "text": "no shaders", "hinders": true}, {"text": "oops", "hinders": true}]}`).serve(t).open(t, wire.Options{})
	assert.Equal(t, "ab12", g.Capabilities().Rendering)
	obs, err := g.Step(t.Context(), adapter.Step{Senses: adapter.SenseText})
	require.NoError(t, err)
	assert.Equal(t, adapter.SenseText, obs.Truncated)
	assert.Equal(t, []adapter.Incident{
		{Kind: adapter.IncidentOverflow, Text: "more"},
		{Kind: adapter.IncidentEmulated, Text: "no shaders", Hinders: true},
		{Kind: adapter.IncidentError, Text: "oops"}, // a game cannot excuse its own error
	}, obs.Incidents)
}

func TestARunIsOpenedAtASavedState(t *testing.T) {
	s := extended().
		with("reset", `{"ok": true, "tickRate": 50, "keyboard": true, "actions": [{"name": "jump", "key": "Z"}], "senses": ["saved"]}`).
		with("advance", `{"ok": true, "saved": "x=3"}`).serve(t)
	a := s.adapter(wire.Options{})
	first, err := a.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	obs, err := first.Step(t.Context(), adapter.Step{Inputs: []adapter.Input{press("jump")}, Ticks: 1, Senses: adapter.SenseSave})
	require.NoError(t, err)
	require.NoError(t, first.Close())

	second, err := a.Open(t.Context(), adapter.OpenOptions{Saved: obs.Saved})
	require.NoError(t, err)
	obs, err = second.Step(t.Context(), adapter.Step{Inputs: adapter.Release([]adapter.Input{press("jump")}), Ticks: 1})
	require.NoError(t, err)
	require.NoError(t, second.Close())
	assert.Empty(t, obs.Saved, "it was not wanted")
	heard := s.heard()
	require.Len(t, heard, 6)
	assert.Contains(t, heard[2], `"senses":["saved"]`)
	assert.Contains(t, heard[4], `"saved":"x=3"`)
	assert.Contains(t, heard[5], `"name":"Z"`, "the key that the action held is let go")

	_, err = a.Open(t.Context(), adapter.OpenOptions{Saved: []byte("x=3")})
	require.ErrorContains(t, err, "not one of a game on the wire")
}
