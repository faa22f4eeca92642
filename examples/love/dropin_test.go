package love

import (
	"context"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
)

// play takes the steps on a new run, and returns the last one's outcome.
func play(t *testing.T, a adapter.GameAdapter, seed int64, steps ...adapter.Step) (obs adapter.Observation, err error) {
	t.Helper()
	g, err := a.Open(t.Context(), adapter.OpenOptions{Seed: seed})
	require.NoError(t, err)
	defer func() { require.NoError(t, g.Close()) }()
	for _, s := range steps {
		require.NoError(t, err)
		s.Senses = ^adapter.Sense(0)
		obs, err = g.Step(t.Context(), s)
	}
	return obs, err
}

func key(name string, down bool) adapter.Input {
	return adapter.Input{Kind: adapter.InputKey, Name: name, Down: down}
}

func tick(inputs ...adapter.Input) adapter.Step { return adapter.Step{Inputs: inputs, Ticks: 1} }

func TestItDoesNothingUnlessAsked(t *testing.T) {
	t.Parallel()
	e := launch(t, t.TempDir(), "", writeGame(t, `
		playwitness.emit("nobody listens")
		function love.draw()
			local untouched = debug.getinfo(pairs).what == "C" and not getmetatable(love) and not package.loaded.socket
			love.event.quit(untouched and 0 or 1)
		end`))
	require.NoError(t, e.Wait())
}

func TestAPortThatCannotBeUsedNamesTheFix(t *testing.T) {
	t.Parallel()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer l.Close() //nolint:errcheck // it only holds the port
	for port, want := range map[string]string{"yes": "set it to a port", fmt.Sprint(l.Addr().(*net.TCPAddr).Port): "to a free one"} {
		e := launch(t, t.TempDir(), port, writeGame(t, ""))
		require.Error(t, e.Wait())
		assert.Contains(t, e.output.Lines(5), want)
	}
}

func TestItListensOnLoopbackAlone(t *testing.T) {
	t.Parallel()
	e := launch(t, t.TempDir(), freePort(t), writeGame(t, ""))
	port, err := net.LookupPort("tcp", e.port)
	require.NoError(t, err)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		sockets, err := os.ReadFile("/proc/net/tcp")
		require.NoError(c, err)
		assert.Contains(c, string(sockets), fmt.Sprintf("0100007F:%04X 00000000:0000 0A", port))
	}, time.Minute, 20*time.Millisecond)
}

func TestInputReachesCallbacksAndPolling(t *testing.T) {
	t.Parallel()
	a := start(t, writeGame(t, `
		for _, name in ipairs({ "keypressed", "keyreleased", "textinput" }) do
			love[name] = function(which) playwitness.emit(name .. " " .. which) end
		end
		function love.mousemoved(x, y) playwitness.emit("moved " .. x .. "," .. y) end
		function love.mousepressed(x, y, button) playwitness.emit("button " .. button) end
		playwitness.actions = { up = "up", ok = "return", one = "kp1", comma = "," }
		function playwitness.state()
			local down = love.keyboard.isDown
			return { w = down("q", "w"), scan = love.keyboard.isScancodeDown("w"), up = down({ "up" }), slash = down("/"),
				right = love.mouse.isDown(2), left = love.mouse.isDown(1), at = { love.mouse.getPosition() } }
		end`))
	obs, err := play(t, a, 0, tick(
		key("W", true), key("?", true), key("?", false), key("É", true),
		adapter.Input{Kind: adapter.InputAction, Name: "up", Down: true},
		adapter.Input{Kind: adapter.InputAction, Name: "one", Down: true},
		adapter.Input{Kind: adapter.InputText, Text: `é<"`},
		adapter.Input{Kind: adapter.InputButton, Name: adapter.ButtonRight, Down: true, X: 5, Y: 9},
	))
	require.NoError(t, err)
	assert.Equal(t, []string{
		"keypressed w", "textinput w",
		"keypressed lshift", "keypressed /", "textinput ?", "keyreleased lshift", "keyreleased /",
		"keypressed up", "keypressed kp1", "textinput é", "textinput <", `textinput "`, "moved 5,9", "button 2",
	}, obs.Events)
	assert.Equal(t, map[string]float64{"w": 1, "scan": 1, "up": 1, "slash": 0, "right": 1, "left": 0, "at.0": 5, "at.1": 9}, obs.Stats)
	assert.Equal(t, []adapter.Undelivered{{Input: key("É", true), Reason: "a US keyboard has no such key"}}, obs.Undelivered)
}

func TestTheClockIsOursUnderTheGamesOwnLoop(t *testing.T) {
	t.Parallel()
	a := start(t, writeGame(t, `
		local total, run = 0, love.run
		local beep = love.audio.newSource(love.sound.newSoundData(44100, 44100), "static")
		function love.load() love.audio.play(beep) end
		function love.update(dt) total = total + dt end
		function love.run()
			local frame = run()
			return function()
				local began = love.timer.getTime()
				frame()
				while love.timer.getTime() - began < 0.01 do love.timer.sleep(0.001) end
			end
		end
		function playwitness.state()
			return { total = total, clock = love.timer.getTime(), playing = beep:isPlaying(), at = beep:tell(),
				date = os.date("!%Y-%m-%d %H:%M:%S"), rate = select(3, love.window.getMode()).refreshrate }
		end`))
	early, err := play(t, a, 0, adapter.Step{Ticks: 29})
	require.NoError(t, err)
	assert.InDeltaMapValues(t, map[string]float64{"total": 0.5, "clock": 0.5, "playing": 1, "at": 0.5, "rate": 60}, early.Stats, 0.015)
	late, err := play(t, a, 0, adapter.Step{Ticks: 179})
	require.NoError(t, err)
	assert.InDeltaMapValues(t, map[string]float64{"total": 3, "clock": 3, "playing": 0, "at": 0, "rate": 60}, late.Stats, 0.015)
	assert.Equal(t, "2026-01-15 12:00:03", late.Labels["date"])
}

func TestWaitingOnTheClockIsNoHang(t *testing.T) {
	t.Parallel()
	a := start(t, writeGame(t, `
		function love.load()
			local began = os.time()
			while os.time() < began + 2 do end
		end
		function love.keypressed()
			local began = love.timer.getTime()
			while love.timer.getTime() - began < 0.5 do end
		end
		function playwitness.state() return { clock = os.clock() } end`))
	obs, err := play(t, a, 0, tick(key("A", true)))
	require.NoError(t, err)
	assert.InDelta(t, 2.5, obs.Stats["clock"], 0.015)
}

func TestTheSeedDecidesChance(t *testing.T) {
	t.Parallel()
	a := start(t, writeGame(t, `
		local s = { lua = math.random(), love = love.math.random(), order = "" }
		math.randomseed(os.time())
		s.clock, s.own = math.random(), love.math.newRandomGenerator(os.time()):random()
		love.math.setRandomSeed(42)
		s.level = love.math.random()
		local set = { one = 1, two = 2, three = 3, four = 4, five = 5, six = 6 }
		for name in pairs(set) do s.order, set.two = s.order .. name .. " ", nil end
		function playwitness.state() return s end`))
	var runs []adapter.Observation
	for _, seed := range []int64{1, 1, -2} {
		obs, err := play(t, a, seed, adapter.Step{})
		require.NoError(t, err)
		runs = append(runs, obs)
	}
	assert.Equal(t, runs[0], runs[1])
	assert.Equal(t, "five four one six three ", runs[0].Labels["order"])
	for name, value := range runs[0].Stats {
		assert.Equal(t, name == "level", value == runs[2].Stats[name], name)
	}
}

func TestEachRunStartsAfreshAndLeavesThePlayersSavesAlone(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	save := filepath.Join(home, ".local/share/love/trial/slots/1")
	require.NoError(t, os.MkdirAll(filepath.Dir(save), 0o700))
	require.NoError(t, os.WriteFile(save, []byte("the player's"), 0o600))
	a := launch(t, home, freePort(t), writeGame(t, `
		love.filesystem.setIdentity("trial")
		local found = { save = love.filesystem.getInfo("slots/1") ~= nil, global = string.played or false,
			channel = love.thread.getChannel("c"):getCount(), meter = love.physics.getMeter() }
		assert(love.filesystem.createDirectory("slots") and love.filesystem.write("slots/1", "a bot's"))
		string.played = true
		love.thread.getChannel("c"):push(1)
		love.physics.setMeter(64)
		function playwitness.state() return found end`)).adapter(patient)
	for range 2 {
		obs, err := play(t, a, 0, adapter.Step{})
		require.NoError(t, err)
		assert.Equal(t, map[string]float64{"save": 0, "global": 0, "channel": 0, "meter": 30}, obs.Stats)
	}
	kept, err := os.ReadFile(save)
	require.NoError(t, err)
	assert.Equal(t, "the player's", string(kept))
}

func TestItSurvivesWhateverTheGameDoes(t *testing.T) {
	t.Parallel()
	a := start(t, writeGame(t, `
		local acts = { i = function() return #nil end,
			k = function() love.keyboard.isDown("spacebar") end,
			t = function() error({}) end,
			r = function() local function f() return 1 + f() end f() end,
			h = function() while true do end end,
			q = function() love.event.quit() os.exit() love.system.openURL("nowhere") end }
		function love.keypressed(key) acts[key]() end
		function love.errorhandler() os.exit(1) end`))
	for name, want := range map[string]struct{ text, source string }{
		"I": {"attempt to get length", "main.lua:2"},
		"K": {"Invalid key constant: spacebar", "main.lua:3"},
		"T": {"a table was raised", "main.lua:4"},
		"R": {"stack overflow", "main.lua:5"},
	} {
		obs, err := play(t, a, 0, tick(key(name, true)))
		require.ErrorAs(t, err, new(*adapter.Fault))
		require.Len(t, obs.Incidents, 1)
		assert.Contains(t, obs.Incidents[0].Text, want.text)
		assert.Equal(t, want.source, obs.Incidents[0].Source)
		assert.Contains(t, obs.Incidents[0].Stack, want.source)
	}

	g, err := a.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err = g.Step(ctx, tick(key("H", true)))
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.NoError(t, g.Close())

	obs, err := play(t, a, 0, tick(key("Q", true)))
	require.NoError(t, err)
	quit := adapter.Incident{Kind: adapter.IncidentBlocked, Text: "the game asked to quit"}
	assert.Equal(t, []adapter.Incident{quit, quit, {Kind: adapter.IncidentBlocked, Text: "the game asked to open nowhere"}}, obs.Incidents)
}

func TestAnErrorAtLoadIsALoadFault(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"\nerror('no level')", "\nfunction love.load() error('no level') end"} {
		a := start(t, writeGame(t, code))
		for range 2 {
			_, err := a.Open(t.Context(), adapter.OpenOptions{})
			assert.Equal(t, "the game did not load: no level (main.lua:2)", fmt.Sprint(err))
		}
	}
}

func TestHooks(t *testing.T) {
	t.Parallel()
	a := start(t, writeGame(t, `
		local world, broken = { gold = 0 / 0, far = -1 / 0, name = "a\n\"b", draw = print, [{}] = 1 }, false
		world.self = world
		playwitness.states = { { id = "boss" } }
		function playwitness.enter() error("not built", 0) end
		function playwitness.state() return assert(not broken, "no world") and world end
		function playwitness.map() return { cols = 2, rows = 1, cellSize = 8, solid = { false, true } } end
		function love.keypressed() broken = true end
		function love.draw() love.graphics.print({ { 1, 0, 0 }, "HP ", { 1, 1, 1 }, 3 }) end`))
	enter := adapter.Input{Kind: adapter.InputEnter, Name: "boss"}
	obs, err := play(t, a, 0, tick(enter))
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprint(map[string]float64{"gold": math.NaN(), "far": math.Inf(-1)}), fmt.Sprint(obs.Stats))
	assert.Equal(t, map[string]string{"name": "a\n\"b"}, obs.Labels)
	assert.Equal(t, &adapter.Map{CellSize: 8, Cols: 2, Rows: 1, Solid: []bool{false, true}}, obs.Map)
	assert.Equal(t, []string{"HP 3"}, obs.Text)
	assert.Equal(t, []adapter.Undelivered{{Input: enter, Reason: "playwitness.enter failed: not built"}}, obs.Undelivered)

	_, err = play(t, a, 0, tick(key("A", true)))
	require.ErrorContains(t, err, "no world")
	require.NotErrorAs(t, err, new(*adapter.Fault), "a hook's error is not the game's")
}

func TestAStateWhoseTablesHoldEachOtherIsNoHang(t *testing.T) {
	t.Parallel()
	a := start(t, writeGame(t, `
		local units = {}
		for i = 1, 20 do units[i] = { allies = {} } end
		for _, unit in ipairs(units) do
			for i, ally in ipairs(units) do unit.allies[i] = ally end
		end
		function playwitness.state() return { units = units } end`))
	_, err := play(t, a, 0, adapter.Step{})
	require.ErrorContains(t, err, "more than 200000 tables")
	require.NotErrorAs(t, err, new(*adapter.Fault))
}

func TestAShiftedCharacterLeavesAHeldShiftDown(t *testing.T) {
	t.Parallel()
	a := start(t, writeGame(t, `
		function playwitness.state() return { shift = love.keyboard.isDown("lshift") } end`))
	obs, err := play(t, a, 0, tick(key("Shift", true), key("?", true)), tick(key("?", false)))
	require.NoError(t, err)
	assert.Equal(t, map[string]float64{"shift": 1}, obs.Stats)
}

func TestAKeyStaysDownWhileAnythingHoldsIt(t *testing.T) {
	t.Parallel()
	a := start(t, writeGame(t, `
		playwitness.actions = { jump = "w" }
		function playwitness.state() return { w = love.keyboard.isDown("w"), slash = love.keyboard.isDown("/") } end`))
	jump := adapter.Input{Kind: adapter.InputAction, Name: "jump", Down: true}
	obs, err := play(t, a, 0, tick(jump, key("W", true), key("/", true), key("?", true)), tick(key("W", false), key("?", false)))
	require.NoError(t, err)
	assert.Equal(t, map[string]float64{"w": 1, "slash": 1}, obs.Stats)
}

func TestWhatDoesNotFitInAReplyIsSaidToBeMissing(t *testing.T) {
	t.Parallel()
	a := start(t, writeGame(t, `
		function love.draw()
			for i = 1, 1001 do
				playwitness.emit(i)
				love.graphics.print("line " .. i)
				love.system.openURL("page " .. i)
			end
		end`))
	obs, err := play(t, a, 0, tick())
	require.NoError(t, err)
	assert.Equal(t, adapter.SenseText|adapter.SenseEvents, obs.Truncated)
	require.Len(t, obs.Incidents, 1001)
	assert.Equal(t, adapter.IncidentOverflow, obs.Incidents[1000].Kind)
}
