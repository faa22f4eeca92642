package web_test

import (
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
)

func enter(id string) adapter.Input { return adapter.Input{Kind: adapter.InputEnter, Name: id} }

func TestShimThroughTheHelperScript(t *testing.T) {
	probe, err := os.ReadFile("probe.js")
	require.NoError(t, err)
	r := open(t, onShared(t, files{"probe.js": string(probe), "index.html": `<script src=probe.js></script><script>
		let scene = "title";
		__hearthProbe.configure({
			keys: {fire: "X"},
			scene: () => scene,
			entities: () => [{id: 1, tags: ["player"], x: 2, y: 3}, null, {id: "lost", x: NaN, y: 0}],
			navGrid: () => ({originX: 5, originY: 0, cellSize: 8, cols: 2, rows: 1, solid: [true, false]}),
			stats: () => ({gold: 4, hp: NaN, top: -Infinity, won: false, mood: "calm"}),
			listStates: () => [{id: "boss", label: "The boss"}, {id: "broken"}, {id: "late"}],
			enterState(id) {
				if (id == "broken") throw new Error("no such room");
				if (id == "late") return fetch("probe.js").then(() => { throw new Error("bad level") });
				__hearthProbe.emit("entered " + (scene = id));
			},
		});
	</script>`}), adapter.OpenOptions{})
	assert.Equal(t, []adapter.Action{{Name: "fire", Key: "X"}}, r.Capabilities().Actions)
	assert.Equal(t, adapter.State{ID: "boss", Label: "The boss"}, r.Capabilities().States[0])

	first, obs := r.step(0), r.step(1, enter("boss"))
	assert.Equal(t, "boss", obs.Scene)
	assert.Equal(t, []string{"entered boss"}, obs.Events)
	assert.Equal(t, []adapter.Entity{{ID: "1", Tags: []string{"player"}, X: 2, Y: 3, Alive: true}}, obs.Entities)
	assert.Equal(t, &adapter.Map{OriginX: 5, CellSize: 8, Cols: 2, Rows: 1, Solid: []bool{true, false}}, obs.Map)
	assert.Same(t, first.Map, obs.Map)
	assert.True(t, math.IsNaN(obs.Stats["hp"]))
	delete(obs.Stats, "hp")
	assert.Equal(t, map[string]float64{"gold": 4, "top": math.Inf(-1), "won": 0}, obs.Stats)
	assert.Equal(t, map[string]string{"mood": "calm"}, obs.Labels)

	obs = r.step(1, enter("broken"), enter("late"))
	assert.Equal(t, []adapter.Undelivered{
		{Input: enter("broken"), Reason: "the game's enterState threw: Error: no such room"},
		{Input: enter("late"), Reason: "the game's enterState threw: Error: bad level"},
	}, obs.Undelivered)
	assert.Empty(t, obs.Incidents)
}

func TestEveryHookMayThrow(t *testing.T) {
	r := play(t, `<script>
		for (const hook of ["scene", "entities", "navGrid", "stats", "listStates", "enterState", "drainEvents"]) __hearthProbe[hook] = () => { throw 1 };
		render_game_to_text = () => { throw 1 };
		function Map() {} class Event {} var parent = 1, Promise = 2;
	</script>`)
	obs := r.step(1)
	assert.Empty(t, r.Capabilities().States)
	assert.Empty(t, obs.Incidents)
	assert.Equal(t, adapter.World{Stats: map[string]float64{}, Labels: map[string]string{}}, obs.World)
}

func TestShimOfAnotherVersionIsIgnored(t *testing.T) {
	assert.False(t, play(t, `<script>__hearthProbe.version = 2</script>`).Capabilities().Senses.Has(adapter.SenseEvents))
}

func TestTextOnScreen(t *testing.T) {
	r := play(t, `<p>Score: <b>NaN</b></p><p hidden>hidden</p><p style="opacity: 0">faded</p><p style="position: absolute; top: 900px">far</p>
		<div id=host></div><input type=password value=secret><canvas id=view width=200 height=60></canvas><script>
		host.attachShadow({mode: "open"}).innerHTML = "<span>shadow</span>";
		const pen = view.getContext("2d"), sprite = new OffscreenCanvas(50, 20), unused = new OffscreenCanvas(50, 20);
		sprite.getContext("2d").fillText("copied", 2, 12);
		unused.getContext("2d").fillText("never shown", 2, 12);
		pen.fillText("drawn once", 10, 20);
		pen.drawImage(sprite, 100, 10);
		onkeydown = () => { pen.fillRect(0, 0, 90, 60); pen.strokeText("next", 10, 50); pen.fillText("next", 10, 50) };
	</script>`)
	assert.Equal(t, []string{"Score: NaN", "shadow", "drawn once", "copied"}, r.step(5).Text)
	assert.Equal(t, []string{"Score: NaN", "shadow", "copied", "next"}, r.tap("A").Text)
}

func TestCrowdedScreens(t *testing.T) {
	r := play(t, `<canvas id=view width=320 height=200></canvas><div id=board style="position: fixed; top: 0; display: flex; flex-wrap: wrap; font-size: 3px"></div>
		<button style="position: fixed; left: 0; bottom: 0">Menu</button><script>
		const pen = view.getContext("2d");
		const draw = (glyphs) => { for (let i = 0; i < glyphs; i++) pen.fillText("#", 4 * (i % 80), 8 + 4 * Math.floor(i / 80)) };
		pen.fillText("HP 7", 0, 2);
		draw(2000);
		board.innerHTML = "<div>wall</div>".repeat(400);
		onkeydown = () => (board.innerHTML = "<i>W</i>".repeat(2100));
		onkeyup = () => (board.remove(), (view.height = 300), draw(5600));
	</script>`)
	obs := r.step(1)
	assert.Equal(t, 2402, len(obs.Text)) //nolint:testifylint // Len would print them all
	assert.Zero(t, obs.Truncated)

	obs = r.step(0, key("A", true))
	assert.Equal(t, adapter.SensePage, obs.Truncated)
	assert.Equal(t, "Menu", obs.Page.Elements[len(obs.Page.Elements)-1].Name)
	assert.Equal(t, adapter.SenseText, r.step(0, key("A", false)).Truncated)
}

func TestErrorsAreReported(t *testing.T) {
	r := open(t, onShared(t, files{"index.html": `<link rel=icon href=no.png><script src=js/game.js></script><script src=gone.js></script><img src=gone.png>`,
		"js/game.js": `function explode() { null.x }
			onkeydown = () => {
				setInterval(explode, 10);
				Promise.reject(new RangeError("nobody cares"));
				console.error("logged", 3, {hp: 1});
				console.log("chatter");
				fetch("gone.ogg");
			};
			onkeyup = () => { for (let i = 0; i < 500; i++) console.error("x".repeat(5000 - i * 10)) };`,
	}), adapter.OpenOptions{})
	assert.ElementsMatch(t, []string{
		"failed-load: GET gone.js failed: HTTP 404 @gone.js script",
		"failed-load: GET gone.png failed: HTTP 404 @gone.png image",
	}, summary(r.step(0).Incidents))

	incidents := r.step(6, key("A", true)).Incidents
	assert.ElementsMatch(t, []string{
		"console: logged 3 {hp: 1} @js/game.js:5",
		"error: RangeError: nobody cares @js/game.js:4",
		"failed-load: GET gone.ogg failed: HTTP 404 @gone.ogg sound",
		"error: TypeError: Cannot read properties of null (reading 'x') @js/game.js:1",
	}, summary(incidents))
	assert.Equal(t, "explode js/game.js:1:27", incidents[len(incidents)-1].Stack)

	incidents = r.step(0, key("A", false)).Incidents
	assert.Len(t, incidents, 101, "those that are the same once clipped count as one")
	assert.Len(t, []rune(incidents[0].Text), 1000)
}

// The shared adapter is offline, so these hosts are never looked up.
func TestOtherPeoplesServersAreNotTheGamesFault(t *testing.T) {
	const blocked = "blocked: a request beyond loopback was blocked in offline mode @"
	obs := play(t, `<script src="https://analytics.example/a.js"></script><script>gtag("js")</script><script>typo()</script>
		<script>fetch("https://scores.example/top", {method: "POST"})</script>hello`).step(0)
	assert.ElementsMatch(t, []string{
		blocked + "https://analytics.example/a.js script (foreign)",
		"error: ReferenceError: gtag is not defined @index.html:4 (foreign)",
		"error: ReferenceError: typo is not defined @index.html:4",
		blocked + "https://scores.example/top (foreign)",
		"error: TypeError: Failed to fetch @index.html:5 (foreign)",
	}, summary(obs.Incidents))

	_, err := onShared(t, files{"index.html": `<h1>My game</h1><script src="https://cdn.example/engine.js"></script><script>new Engine()</script>`}).
		Open(t.Context(), adapter.OpenOptions{})
	require.ErrorContains(t, err, "cannot start without https://cdn.example/engine.js")
	assert.NotErrorAs(t, err, new(*adapter.Fault))
}

func TestRequestsAndServerWrites(t *testing.T) {
	api := serve(t, func(http.ResponseWriter, *http.Request) {})
	obs := play(t, `<script>
		fetch("`+api+`/read");
		fetch("`+api+`/save?slot=1", {method: "POST", headers: {"X-Theme": "egypt"}, body: "gold=5"});
	</script>`).step(0)
	assert.Equal(t, []string{"server-write: the game sent a POST request @" + api + "/save"}, summary(obs.Incidents))
	require.Len(t, obs.Page.Requests, 2)
	save := obs.Page.Requests[1]
	assert.Equal(t, []string{"POST", api + "/save?slot=1", "egypt", "gold=5"}, []string{save.Method, save.URL, save.Header["x-theme"], save.Body})
}

func TestWebSocketCountsAsAWrite(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		accept := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
		w.Header().Set("Sec-WebSocket-Accept", base64.StdEncoding.EncodeToString(accept[:]))
		w.Header().Set("Sec-WebSocket-Protocol", r.Header.Get("Sec-WebSocket-Protocol"))
		w.Header().Set("Upgrade", "websocket")
		w.Header().Set("Connection", "Upgrade")
		w.WriteHeader(http.StatusSwitchingProtocols)
	})
	socket := "ws" + strings.TrimPrefix(server, "http")
	for rest, wrote := range map[string]bool{`", "game"`: true, `", "vite-hmr"`: false, `/_next/hmr", "game"`: false} {
		a := onShared(t, files{
			"index.html":    preamble + `<script src=_next/game.js></script>`,
			"_next/game.js": `new WebSocket("` + socket + rest + `).onopen = () => log("open")`,
		})
		recording, err := adapter.Record(t.Context(), a, adapter.OpenOptions{})
		require.NoError(t, err)
		run{recording, t}.until(hasEvents)
		assert.Equal(t, wrote, recording.Tape().Wrote, rest)
		require.NoError(t, recording.Close())
	}
}

func TestFilesOfAFolder(t *testing.T) {
	digests := func(script string) map[string]string {
		return open(t, onShared(t, files{"index.html": `<script src="a b.js?v=1"></script>`, "a b.js": script, "unused.js": ""}), adapter.OpenOptions{}).step(0).Files
	}
	before, after := digests("1"), digests("2")
	assert.Equal(t, []string{"a b.js", "index.html"}, slices.Sorted(maps.Keys(before)))
	assert.Equal(t, before["index.html"], after["index.html"])
	assert.NotEqual(t, before["a b.js"], after["a b.js"])
}

func TestAFileThatChangesAfterItWasServedHasNoDigest(t *testing.T) {
	r := open(t, onShared(t, files{"index.html": `<script src=a.js></script><script src=b.js></script>`, "a.js": "1", "b.js": ""}), adapter.OpenOptions{})
	files{"a.js": "2"}.write(t, shared.dir)
	require.NoError(t, os.Remove(filepath.Join(shared.dir, "b.js")))
	digests := r.step(0).Files
	assert.Subset(t, digests, map[string]string{"a.js": "", "b.js": ""})
	assert.NotEmpty(t, digests["index.html"])
}

func TestGameAtAURL(t *testing.T) {
	var stamp, status atomic.Int64
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case status.Load() != 0:
			http.Error(w, "no", int(status.Load()))
		case strings.HasSuffix(r.URL.Path, ".js"):
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, "log(location.search); throw new Error('at ' + import.meta.url.split('?')[0])")
		default:
			fmt.Fprintf(w, preamble+`<script type=module src="/main.js?t=%d"></script>`, 1_700_000_000_000+stamp.Add(1))
		}
	})
	a := newAdapter(t, server+"/?bug=door", web.Options{})
	assert.Equal(t, adapter.Traits{Location: server + "/?bug=door", Concurrent: true}, a.Traits())
	obs := open(t, a, adapter.OpenOptions{}).step(0)
	assert.Equal(t, []string{"?bug=door"}, obs.Events)
	assert.Equal(t, []string{"error: Error: at /main.js @main.js:1"}, summary(obs.Incidents))
	assert.Equal(t, []string{"index.html", "main.js"}, slices.Sorted(maps.Keys(obs.Files)))
	assert.Equal(t, obs.Files, open(t, a, adapter.OpenOptions{}).step(0).Files)

	status.Store(http.StatusNotFound)
	_, err := a.Open(t.Context(), adapter.OpenOptions{})
	require.ErrorIs(t, err, web.ErrNoGame)
	status.Store(http.StatusInternalServerError)
	_, err = a.Open(t.Context(), adapter.OpenOptions{})
	assert.Equal(t, "the game did not load: its page answered HTTP 500", err.Error())
}

func TestWhetherAPageListensForThePointer(t *testing.T) {
	for body, ignores := range map[string]bool{
		`<canvas></canvas><script>onkeydown = log</script>`:                                true,
		`<canvas></canvas><script>addEventListener("pointerdown", log)</script>`:           false,
		`<canvas id=view></canvas><script>view.onmousedown = log</script>`:                 false,
		`<canvas onclick="log(1)"></canvas>`:                                               false,
		`<iframe srcdoc="<script>document.onclick = () => {}</script>" width=99></iframe>`: false,
	} {
		r := play(t, body)
		assert.Equal(t, ignores, r.steps(adapter.Step{Ticks: 1, Senses: adapter.SensePage}).Page.IgnoresPointer, body)
		require.NoError(t, r.Close())
	}
}
