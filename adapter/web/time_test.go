package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
)

func TestClockMovesOnlyInSteps(t *testing.T) {
	a := onShared(t, files{"index.html": preamble + `<script>
		log(new Date().toISOString(), new Date().getHours(), new Intl.DateTimeFormat("en").format());
		onkeydown = (e) => {
			const since = (t) => Math.round(t - e.timeStamp);
			log("key", since(performance.now()));
			setTimeout(async () => { for (let i = 0; i < 100; i++) await 0; log("chain", since(performance.now())) }, 20);
			setTimeout(() => log("timer", since(performance.now())), 20);
			clearTimeout(setTimeout(() => log("cancelled")));
			const id = setInterval(() => log("interval", since(performance.now())), 40);
			setTimeout(() => clearInterval(id), 90);
			requestAnimationFrame((t) => log("frame", since(t)));
		};
	</script>`})
	r := open(t, a, adapter.OpenOptions{Date: time.Date(2031, time.March, 4, 20, 0, 0, 0, time.UTC), TimeZone: "Asia/Tokyo"})
	assert.Equal(t, []string{"2031-03-04T20:00:00.000Z 5 3/5/2031"}, r.step(0).Events)
	assert.Equal(t, []string{"key 0"}, r.step(0, key("A", true)).Events)
	time.Sleep(100 * time.Millisecond)
	assert.Empty(t, r.step(0).Events)
	assert.Equal(t, []string{"frame 17", "chain 20", "timer 20", "interval 40", "interval 80"}, r.step(600).Events)
}

func TestWaitingOnTheClockIsNotAHang(t *testing.T) {
	r := play(t, `<script>
		const spin = (ms) => { for (const end = Date.now() + ms; Date.now() < end; ); log("spun") };
		spin(30);
		requestAnimationFrame(() => spin(5));
		(function again() { setTimeout(again) })();
	</script>`)
	assert.Equal(t, []string{"spun", "spun"}, r.step(1).Events)
}

func TestLoaderFinishesDuringBoot(t *testing.T) {
	r := open(t, onShared(t, files{"a.svg": redSquare, "b.json": `"b"`, "c.txt": "c", "d.js": `export default "d"`, "index.html": preamble + `<script type=module>
		const pause = () => new Promise((go) => setTimeout(go, 50));
		const image = new Image();
		await new Promise((go) => { image.onload = go; image.src = "a.svg" });
		await pause();
		const b = await (await fetch("b.json")).json();
		await pause();
		const c = await new Promise((go) => { const x = new XMLHttpRequest(); x.open("GET", "c.txt"); x.onload = () => go(x.response); x.send() });
		await pause();
		await new Promise((go) => (indexedDB.open("saves").onsuccess = go));
		const bitmap = await createImageBitmap(image);
		await pause();
		await new AudioContext().resume();
		log(bitmap.width, b, c, (await import("./d.js")).default);
	</script>`}), adapter.OpenOptions{})
	obs := r.step(0)
	assert.Empty(t, obs.Incidents)
	assert.Equal(t, []string{"50 b c d"}, obs.Events)
}

func TestClockHoldsForRequestsWhichLandInOrder(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		delay, _ := time.ParseDuration(r.URL.Path[1:])
		time.Sleep(delay)
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, "0")
	})
	r := play(t, `<script>onkeydown = () => {
		const start = performance.now(), at = (what) => log(what, Math.round(performance.now() - start));
		setTimeout(() => at("time-out"), 50);
		fetch("`+server+`/400ms").then(() => at("slow"));
		fetch("`+server+`/0s").then(() => at("quick"));
		import("`+server+`/200ms").then(() => setTimeout(() => at("module")));
	}</script>`)
	assert.Equal(t, []string{"slow 0", "quick 0", "module 0", "time-out 50"}, r.step(30, key("A", true)).Events)
}

func TestClockHoldsForAScriptThatAnInputAdds(t *testing.T) {
	// A long script is still being compiled when its last byte has arrived.
	long := strings.Repeat("(function () { window.n = [1, 2, 3].map((x) => x + 1) })();\n", 20_000)
	r := open(t, onShared(t, files{"game.js": long + `log(Math.round(performance.now() - start))`, "index.html": preamble + `<script>
		let start;
		onkeydown = () => {
			start = performance.now();
			document.head.append(Object.assign(document.createElement("script"), {src: "game.js"}));
		};
	</script>`}), adapter.OpenOptions{})
	assert.Equal(t, []string{"0"}, r.step(30, key("A", true)).Events)
}

func TestEachEventComesOnceAndOnTheClock(t *testing.T) {
	r := open(t, onShared(t, files{"a.svg": redSquare, "index.html": preamble + `<script>onkeydown = () => {
		const request = new XMLHttpRequest(), image = new Image(), beep = new AudioContext().createOscillator();
		request.onload = request.onloadend = image.onload = beep.onended = (e) => log(e.target.constructor.name, e.type);
		request.onreadystatechange = () => log("state", request.readyState);
		request.open("GET", "a.svg");
		request.send();
		image.src = "a.svg";
		beep.connect(beep.context.destination);
		beep.start();
		beep.stop(0.02);
	}</script>`}), adapter.OpenOptions{})
	assert.Equal(t, []string{"state 1", "state 4", "XMLHttpRequest load", "XMLHttpRequest loadend", "HTMLImageElement load"}, r.step(0, key("A", true)).Events)
	time.Sleep(300 * time.Millisecond)
	assert.Empty(t, r.step(1).Events)
	assert.Equal(t, []string{"OscillatorNode ended"}, r.step(9).Events)
}

func TestLongPollIsWaitedForOnce(t *testing.T) {
	release := make(chan struct{})
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/events" {
			w.Header().Set("Content-Type", "text/event-stream")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
		select {
		case <-release:
		case <-r.Context().Done():
		}
	})
	r := play(t, `<script>
		new EventSource("`+server+`/events");
		(async () => { for (let i = 0; ; i++) { await fetch("`+server+`/poll?" + i); log("news") } })();
	</script>`)
	obs := r.step(6)
	assert.Contains(t, summary(obs.Incidents), "uncontrolled: the clock went on without waiting for an answer @"+server+"/poll")
	require.Len(t, obs.Page.Pending, 1)
	assert.Equal(t, server+"/poll?0", obs.Page.Pending[0].URL)
	release <- struct{}{}
	assert.Empty(t, r.until(hasEvents).Incidents)
	assert.Empty(t, r.step(60).Incidents, "the next poll is not waited for")
}

func TestAnimationsFollowTheClock(t *testing.T) {
	r := play(t, `<style>
		div { width: 10px; height: 10px; position: relative; left: 0 }
		#slide { transition: left 1s linear } #slide.on { left: 120px }
		#fade.on { animation: fade 250ms linear forwards } @keyframes fade { to { left: 60px } }
	</style><div id=slide></div><div id=fade></div><div id=scripted></div><iframe width=9 srcdoc="<script>onmessage = () => setTimeout(() => parent.fromFrame(), 100)</script>"></iframe><script>
		let start;
		const at = (what) => log(what, Math.round(performance.now() - start));
		window.fromFrame = () => at("frame");
		onkeydown = () => {
			start = performance.now();
			slide.className = fade.className = "on";
			scripted.animate({left: ["0px", "240px"]}, 400).finished.then(() => at("finished"));
			frames[0].postMessage("", "*");
		};
		fade.addEventListener("webkitAnimationEnd", () => at("ended"));
		__hearthProbe.stats = () => ({slide: slide.offsetLeft, fade: fade.offsetLeft});
	</script>`)
	r.step(0, key("A", true))
	time.Sleep(300 * time.Millisecond)
	r.picture()
	obs := r.step(30)
	assert.Equal(t, map[string]float64{"slide": 60, "fade": 60}, obs.Stats)
	assert.Equal(t, []string{"frame 100", "ended 250", "finished 400"}, obs.Events)
}

func TestHandlersInMarkupAndViewTransitions(t *testing.T) {
	r := play(t, `<style>.on { animation: fade 100ms } @keyframes fade { to { opacity: 0 } }</style>
		<p id=door onanimationend="document.startViewTransition(() => log('changed')).finished.then(() => log('finished'))">door</p>
		<script>onkeydown = () => (door.className = "on")</script>`)
	obs := r.step(7, key("A", true))
	assert.Equal(t, []string{"changed", "finished"}, obs.Events)
	assert.Equal(t, []string{"emulated: a view transition was shown without its animation, which does not affect play"}, summary(obs.Incidents))
}

func TestCaretIsHidden(t *testing.T) {
	r := play(t, `<input style="border: 0; outline: 0; font-size: 80px"><script>onkeydown = (e) => e.key == "Escape" && document.querySelector("input").focus()</script>`)
	before := r.picture()
	r.tap("Escape")
	assert.Equal(t, before, r.picture())
}

func TestSoundEndsOnTheClock(t *testing.T) {
	r := play(t, `<script>onkeydown = () => {
		const audio = new AudioContext(), note = audio.createBufferSource();
		note.buffer = audio.createBuffer(1, audio.sampleRate * 2, audio.sampleRate);
		note.onended = () => log("ended", audio.currentTime.toFixed(2));
		note.connect(audio.destination);
		note.start();
	}</script>`)
	assert.Equal(t, []string{"ended 2.00"}, r.step(200, key("A", true)).Events)
}

func TestASoundThatIsNotPreloadedIsNotWaitedFor(t *testing.T) {
	r := open(t, onShared(t, files{"a.wav": silence(1), "index.html": preamble + `<script>onkeydown = () => {
		new Audio("a.wav?later").preload = "none";
		new Audio("a.wav").oncanplaythrough = () => log("loaded");
	}</script>`}), adapter.OpenOptions{})
	obs := r.step(2, key("A", true))
	assert.Equal(t, []string{"loaded"}, obs.Events)
	assert.Empty(t, summary(obs.Incidents))
}

func TestChanceIsSeededForEachFrame(t *testing.T) {
	a := onShared(t, files{"index.html": preamble + `<script>
		onkeydown = () => Math.random();
		__hearthProbe.scene = () => String(Math.random());
		setInterval(() => log(Math.random(), crypto.randomUUID(), crypto.getRandomValues(new Uint8Array(2))), 500);
	</script>`})
	rolls := func(seed int64, inputs ...adapter.Input) adapter.Observation {
		return open(t, a, adapter.OpenOptions{Seed: seed}).step(60, inputs...)
	}
	plain, extra := rolls(7), rolls(7, key("A", true))
	require.Len(t, plain.Events, 2)
	assert.NotEqual(t, plain.Events[0], plain.Events[1])
	assert.Equal(t, plain.Events, extra.Events, "one more draw leaves later frames alone")
	assert.Equal(t, []int{6, 7}, []int{plain.Draws, extra.Draws}, "a sense's draws do not count")
	assert.NotEqual(t, plain.Events, rolls(7+1<<32).Events)
}

func TestNavigationKeepsTheClockAndTheSeed(t *testing.T) {
	a := onShared(t, files{
		"index.html": preamble + `<script>onkeydown = () => setTimeout(() => (location.href = "next.html"), 90)</script>`,
		"next.html": preamble + `<script>
			log(new Date().toISOString(), sessionStorage.length); log(Math.random());
			setTimeout(() => log("later"), 390);
			setTimeout(() => log("too late"), 410);
			onkeyup = () => location.reload();
		</script>`,
	})
	travel := func() []string {
		r := open(t, a, adapter.OpenOptions{Seed: 1})
		obs := r.steps(adapter.Step{Ticks: 30, Inputs: []adapter.Input{key("A", true)}}, adapter.Step{Ticks: 1, Inputs: []adapter.Input{key("A", false)}})
		assert.Empty(t, obs.Undelivered)
		return obs.Events
	}
	events := travel()
	require.Len(t, events, 5)
	assert.Equal(t, []string{"2026-01-15T12:00:00.300Z 0", "later", "2026-01-15T12:00:00.700Z 0"}, []string{events[0], events[2], events[3]})
	assert.Equal(t, events, travel())
}

func TestAdvanceTimeDrivesOnlyAGameWithNoLoop(t *testing.T) {
	const hooks = `<script>let frames = 0; advanceTime = () => frames++; render_game_to_text = () => JSON.stringify({mode: "play", hero: {frames}})</script>`
	for name, loop := range map[string]string{"no loop": "", "own loop": `<script>(function loop() { frames++; requestAnimationFrame(loop) })()</script>`} {
		t.Run(name, func(t *testing.T) {
			r := play(t, hooks+loop)
			before, after := r.step(0), r.step(10)
			assert.InDelta(t, 10, after.Stats["hero.frames"]-before.Stats["hero.frames"], 0)
			assert.Equal(t, map[string]string{"mode": "play"}, after.Labels)
		})
	}
}

func TestGameThatDrawsFromAWorker(t *testing.T) {
	const draw = `function draw(canvas) {
		const pen = canvas.getContext("2d");
		let frames = 0;
		requestAnimationFrame(function frame() { pen.fillStyle = ++frames > 20 ? "red" : "blue"; pen.fillRect(0, 0, 99, 99); requestAnimationFrame(frame) });
	}
	onmessage = (e) => draw(e.data)`
	const offload = `{ const canvas = view.transferControlToOffscreen(); new Worker("draw.js").postMessage(canvas, [canvas]) }`
	start := func(t *testing.T, script string) run {
		t.Helper()
		dir := files{"draw.js": draw, "index.html": preamble + `<canvas id=view></canvas><script src=draw.js></script><script>` + script + `</script>`}
		return open(t, newAdapter(t, dir.write(t, t.TempDir()), web.Options{Viewport: small}), adapter.OpenOptions{})
	}
	t.Run("stays on the main thread if it can", func(t *testing.T) {
		r := start(t, `if (!window.OffscreenCanvas) draw(view); else `+offload)
		assert.Equal(t, []string{"emulated: OffscreenCanvas was hidden, so that the game runs on our clock and not in a worker"}, summary(r.step(0).Incidents))
		assert.Equal(t, "#0000ff", r.pixel(9, 9))
		r.step(20)
		assert.Equal(t, "#ff0000", r.pixel(9, 9))
	})
	t.Run("and is played in real time if not", func(t *testing.T) {
		r := start(t, offload)
		obs := r.step(0)
		assert.Contains(t, summary(obs.Incidents), "uncontrolled: a worker draws the game, and does not stop between steps @draw.js")
		assert.NotContains(t, strings.Join(summary(obs.Incidents), "\n"), "error")
		for turns := 0; r.pixel(9, 9) != "#ff0000"; turns++ {
			require.Less(t, turns, 15, "its frames come only with pictures")
			r.step(30)
		}
	})
}

func TestRealTimeAndRealAutoplay(t *testing.T) {
	dir := files{"index.html": preamble + `<script>
		log(new AudioContext().state);
		onkeydown = () => setTimeout(() => log("rang"), 10);
	</script>`}.write(t, t.TempDir())
	r := open(t, newAdapter(t, dir, web.Options{RealTime: true, RealAutoplay: true}), adapter.OpenOptions{})
	assert.True(t, r.Capabilities().RealTime)
	assert.Equal(t, []string{"suspended"}, r.step(1).Events)
	obs := r.step(0, key("A", true))
	if !hasEvents(obs) {
		obs = r.until(hasEvents)
	}
	assert.Equal(t, []string{"rang"}, obs.Events, "time passes with no ticks")
	assert.Equal(t, "#ffffff", r.pixel(5, 5))
}

func TestHangs(t *testing.T) {
	const hangAfter = 5 * time.Second
	dir := t.TempDir()
	files{"index.html": ""}.write(t, dir)
	a := newAdapter(t, dir, web.Options{HangAfter: hangAfter, Viewport: small, Offline: true})
	for name, script := range map[string]string{
		"at load":    `null.x</script><script>for (;;);`,
		"in a frame": `onkeydown = () => requestAnimationFrame(async () => { console.error("last words"); for (;;) await 0 })`,
		"on a key":   `onkeydown = () => { console.error("last words"); for (;;); }`,
	} {
		t.Run(name, func(t *testing.T) {
			files{"index.html": "<script>" + script + "</script>"}.write(t, dir)
			g, err := a.Open(t.Context(), adapter.OpenOptions{})
			if name != "at load" {
				require.NoError(t, err)
				var obs adapter.Observation
				obs, err = g.Step(t.Context(), adapter.Step{Inputs: []adapter.Input{key("A", true)}, Ticks: 2})
				assert.Equal(t, []string{"console: last words @index.html:1"}, summary(obs.Incidents))
				assert.NoError(t, g.Close())
			}
			var fault *adapter.Fault
			require.ErrorAs(t, err, &fault)
			assert.Equal(t, adapter.FaultHang, fault.Kind)
			assert.Equal(t, name == "at load", strings.Contains(fault.Text, "after an uncaught error at index.html:1: TypeError"), fault.Text)
		})
	}
	t.Run("waiting for a blocked script is none", func(t *testing.T) {
		files{"index.html": `<script src=https://cdn.example/engine.js></script><script>while (!window.Engine);</script>`}.write(t, dir)
		_, err := a.Open(t.Context(), adapter.OpenOptions{})
		require.ErrorContains(t, err, "cannot start without https://cdn.example/engine.js")
		assert.NotErrorAs(t, err, new(*adapter.Fault))
	})
	t.Run("a dialog that no answer ends is none", func(t *testing.T) {
		files{"index.html": `<script>onkeydown = () => { while (prompt("Password?") != "swordfish"); }</script>`}.write(t, dir)
		_, err := open(t, a, adapter.OpenOptions{}).Step(t.Context(), adapter.Step{Inputs: []adapter.Input{key("A", true)}})
		require.ErrorContains(t, err, "kept opening dialogs")
		assert.NotErrorAs(t, err, new(*adapter.Fault))
	})
	// Each page is slow for as long as the server says, in real time.
	for name, script := range map[string]string{
		"slow frames are none": `onkeydown = function slow() { more("/sleep") ? requestAnimationFrame(slow) : log("done") }`,
		"slow drawing is none": `const gl = new OffscreenCanvas(999, 999).getContext("webgl"), pixels = new Uint8Array(999 * 999 * 4);
			onkeydown = () => { do { gl.clear(gl.COLOR_BUFFER_BIT); gl.readPixels(0, 0, 999, 999, gl.RGBA, gl.UNSIGNED_BYTE, pixels) } while (more("/")); log("done") }`,
	} {
		t.Run(name, func(t *testing.T) {
			began := sync.OnceValue(time.Now)
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/sleep" {
					time.Sleep(200 * time.Millisecond)
				}
				if time.Since(began()) < hangAfter+1500*time.Millisecond {
					fmt.Fprint(w, "more")
				}
			})
			files{"index.html": preamble + `<script>
				const more = (path) => { const x = new XMLHttpRequest(); x.open("GET", "` + server + `" + path, false); x.send(); return x.response };
				` + script + `</script>`}.write(t, dir)
			r := open(t, a, adapter.OpenOptions{})
			assert.Equal(t, []string{"done"}, r.step(60, key("A", true)).Events)
		})
	}
}
