package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
)

func playOn(tb testing.TB, machine adapter.Machine, body string) run {
	tb.Helper()
	return open(tb, onShared(tb, files{"index.html": preamble + body}), adapter.OpenOptions{Machine: machine})
}

func input(kind adapter.InputKind, down bool) adapter.Input {
	return adapter.Input{Kind: kind, Down: down}
}

func TestATickIsOneFrameAtAnyRefreshRate(t *testing.T) {
	for _, rate := range []int{144, 30, 60} {
		r := playOn(t, adapter.Machine{RefreshRate: rate}, `<script>
			let frames = 0;
			(function loop() { frames++; requestAnimationFrame(loop) })();
			onkeydown = () => { frames = 0; setTimeout(() => log(frames), 1001) }</script>`)
		assert.Equal(t, time.Second/time.Duration(rate), r.Capabilities().Tick)
		assert.Equal(t, []string{fmt.Sprint(rate)}, r.step(rate+1, key("A", true)).Events)
		require.NoError(t, r.Close())
	}
}

func TestAKeyThatIsLetGoWhileAwayIsNeverHeardOf(t *testing.T) {
	r := play(t, `<script>onkeydown = onkeyup = onblur = onfocus = (e) => log(e.type, document.hasFocus())</script>`)
	r.step(0)
	obs := r.step(1, key("A", true), input(adapter.InputBlur, true), key("A", false), input(adapter.InputBlur, false), key("A", true))
	assert.Equal(t, []string{"keydown true", "blur false", "focus true", "keydown true"}, obs.Events)
	assert.Empty(t, obs.Undelivered)
}

func TestAHiddenPageGetsNoFramesAndSlowTimers(t *testing.T) {
	r := play(t, `<script>
		let last = 0, timers = 0;
		setInterval(() => timers++, 10);
		(function loop(now) { if (now - last > 20) log("gap", Math.round(now - last)); last = now; requestAnimationFrame(loop) })(0);
		document.onvisibilitychange = () => { log(document.visibilityState, document.hidden ? "" : timers); timers = 0 };
		onkeydown = () => log(timers)</script>`)
	assert.Equal(t, []string{"hidden "}, r.step(599, input(adapter.InputHide, true)).Events)
	assert.Equal(t, []string{"visible 10", "gap 10000"}, r.step(1, input(adapter.InputHide, false)).Events)
	assert.Contains(t, [][]string{{"2"}, {"3"}}, r.step(0, key("A", true)).Events, "the timer does not make up for what it missed")
}

func TestReloadKeepsTheStorageAndTheWindow(t *testing.T) {
	r := play(t, `<script>
		log("visit", localStorage.visits = +(localStorage.visits ?? 0) + 1, innerWidth, document.hidden);
		onresize = () => log("resize", innerWidth, innerHeight);
		onkeydown = onkeyup = (e) => log(e.type)</script>`)
	assert.Equal(t, []string{"visit 1 320 false"}, r.step(0).Events)
	assert.Equal(t, []string{"resize 500 200"}, r.step(0, adapter.Input{Kind: adapter.InputResize, X: 500, Y: 200}).Events)
	obs := r.step(1, key("A", true), input(adapter.InputReload, false), key("A", true))
	assert.Equal(t, []string{"visit 2 500 false", "keydown"}, obs.Events)
	assert.Empty(t, obs.Undelivered)
	assert.Equal(t, []string{"visit 3 500 true"}, r.step(1, input(adapter.InputHide, true), input(adapter.InputReload, false)).Events)
	require.NoError(t, r.Close())

	next := open(t, shared.Adapter, adapter.OpenOptions{})
	assert.Equal(t, []string{"visit 1 320 false"}, next.step(1).Events, "the window is as new")
}

func TestAliveCountsWhatPilesUpAndNothingElse(t *testing.T) {
	r := play(t, `<script>
		const same = () => {};
		onkeydown = (e) => {
			addEventListener("click", same);
			addEventListener("click", () => {}, {once: true});
			const ended = new AbortController();
			addEventListener("click", () => {}, {signal: ended.signal});
			ended.abort();
			document.createElement("p").addEventListener("click", () => {});
			if (e.key !== "l") return;
			(function loop() { requestAnimationFrame(loop) })();
			setInterval(() => {}, 100);
			document.body.appendChild(document.createElement("p")).addEventListener("click", () => {});
		}</script>`)
	count := func(name string) adapter.Alive {
		alive := r.tap(name).Alive
		assert.Positive(t, alive.HeapBytes)
		alive.HeapBytes = 0
		return alive
	}
	first := count("H")
	assert.Equal(t, first, count("H"))
	count("L")
	assert.Equal(t, adapter.Alive{Loops: 2, Timers: 2, Listeners: first.Listeners + 2, Elements: first.Elements + 2}, count("L"))
}

func TestSoundsHaveStableNames(t *testing.T) {
	r := open(t, onShared(t, files{"a.wav": silence(1), "sfx/b.wav": silence(1), "c.wav": silence(1), "index.html": preamble + `<script>
		const context = new AudioContext(), buffers = [context.createBuffer(1, 1, 8000), context.createBuffer(1, 2000, 8000)];
		fetch("a.wav?v=" + Math.random()).then((r) => r.arrayBuffer()).then((b) => context.decodeAudioData(b.slice(0))).then((b) => buffers[2] = b);
		const request = Object.assign(new XMLHttpRequest(), {responseType: "arraybuffer"});
		request.onload = () => context.decodeAudioData(request.response, (b) => buffers[3] = b);
		request.open("GET", "sfx/b.wav");
		request.send();
		onkeydown = () => {
			for (const buffer of buffers) new AudioBufferSourceNode(context, {buffer}).start();
			setTimeout(() => {
				const tone = new OscillatorNode(context, {type: "square"});
				tone.frequency.setValueAtTime(660, context.currentTime);
				tone.frequency.linearRampToValueAtTime(100, context.currentTime + 1);
				tone.start();
				new Audio("c.wav").play();
			}, 40);
		}</script>`}), adapter.OpenOptions{})
	_, err := r.Step(t.Context(), adapter.Step{Ticks: 5})
	require.NoError(t, err)
	_, err = r.Step(t.Context(), adapter.Step{Inputs: []adapter.Input{key("A", true)}, Ticks: 5})
	require.NoError(t, err)
	obs := r.step(0)
	assert.Equal(t, []adapter.Sound{
		{Name: "generated sound of 250 ms", Tick: 5}, {Name: "a.wav", Tick: 5}, {Name: "sfx/b.wav", Tick: 5},
		{Name: "square tone of 660 Hz", Tick: 8}, {Name: "c.wav", Tick: 8},
	}, obs.Sounds)
	assert.Empty(t, r.step(1).Sounds)
}

func TestStorageGoesFromOneRunToTheNext(t *testing.T) {
	first := play(t, `<script>
		log(localStorage.getItem("__proto__"), document.cookie);
		const request = indexedDB.open("game", 3);
		request.onupgradeneeded = () => request.result.createObjectStore("saves", {keyPath: "id", autoIncrement: true}).createIndex("by", "at");
		request.onsuccess = () => {
			request.result.transaction("saves").objectStore("saves").index("by").getAll().onsuccess = ({target: {result}}) => {
				for (const s of result) log(s.id, s.at.getTime(), s.map.get("k").join(), s.bag.has(NaN), s.file.size, s.list[0]);
			};
		};
		onkeydown = () => {
			localStorage.setItem("__proto__", "</" + "script>");
			document.cookie = 'save={"level":3}';
			const save = {at: new Date(5), map: new Map([["k", new Int16Array([-1, 2])]]), bag: new Set([NaN]), file: new Blob(["abc"]), list: ["Date"]};
			request.result.transaction("saves", "readwrite").objectStore("saves").add(save);
		}</script>`)
	stored := first.tap("A").Storage
	require.NoError(t, first.Close())

	second := open(t, shared.Adapter, adapter.OpenOptions{Storage: stored})
	obs := second.step(0)
	assert.Equal(t, []string{`</script> save={"level":3}`, "1 5 -1,2 true 3 Date"}, obs.Events)
	assert.Equal(t, stored, obs.Storage)
	require.NoError(t, second.Close())

	third := open(t, shared.Adapter, adapter.OpenOptions{})
	assert.Equal(t, []string{" "}, third.step(0).Events)
	require.NoError(t, third.Close())

	for _, bad := range []adapter.Storage{{Cookies: []string{"nameless"}}, {Databases: []byte(`{}`)}, {Local: map[string]string{"big": strings.Repeat("x", 6<<20)}}} {
		_, err := shared.Open(t.Context(), adapter.OpenOptions{Storage: bad})
		assert.ErrorIs(t, err, web.ErrOptions)
	}
}

func finger(name string, down bool, x, y int) adapter.Input {
	return adapter.Input{Kind: adapter.InputTouch, Name: name, Down: down, X: x, Y: y}
}

func TestAPhoneHasTwoFingers(t *testing.T) {
	r := playOn(t, adapter.Machine{Device: adapter.DevicePhone}, `<body style="height:240px"><script>
		log(matchMedia("(pointer: coarse)").matches, matchMedia("(hover: hover)").matches, "ontouchstart" in window, /Mobile/.test(navigator.userAgent));
		for (const type of ["touchstart", "touchmove", "touchend"]) {
			document.body.addEventListener(type, (e) => log(type, e.changedTouches[0].clientX, e.touches.length, e.isTrusted));
		}
		onclick = ondblclick = (e) => log(e.type, e.clientX)</script>`)
	assert.Equal(t, []string{"true false true true"}, r.step(0).Events)
	slide := adapter.Input{Kind: adapter.InputSlide, Name: "1", X: 12, Y: 10}
	assert.Equal(t, []string{"touchstart 10 1 true", "touchstart 90 2 true", "touchmove 12 2 true", "touchend 12 1 true", "touchend 90 0 true"},
		r.step(1, finger("1", true, 10, 10), finger("2", true, 90, 10), slide, finger("1", false, 12, 10), finger("2", false, 90, 10)).Events)
	tap := []string{"touchstart 50 1 true", "touchend 50 0 true"}
	assert.Equal(t, append(tap, "click 50"), r.click(50, 50).Events)
	assert.Equal(t, append(tap, "click 50", "dblclick 50"), r.click(50, 50).Events)
	held := r.steps(adapter.Step{Inputs: []adapter.Input{finger("1", true, 50, 50)}, Ticks: 60}, adapter.Step{Inputs: []adapter.Input{finger("1", false, 50, 50)}, Ticks: 1})
	assert.Equal(t, tap, held.Events, "a long press is no click")
	r.step(1, finger("1", true, 5, 5), input(adapter.InputReload, false))
	assert.Equal(t, append(tap, "click 50"), r.click(50, 50).Events, "a reload lets go of the finger")
	require.NoError(t, r.Close())

	assert.Equal(t, []string{"false true false false"}, open(t, shared.Adapter, adapter.OpenOptions{}).step(0).Events, "the next run is on a desktop")
}

func TestGamepad(t *testing.T) {
	const page = `<script>
		addEventListener("gamepadconnected", (e) => log("connected", e.gamepad.mapping));
		onkeydown = () => { const [pad] = navigator.getGamepads(); log(pad?.buttons[9].pressed, pad?.axes) }</script>`
	r := playOn(t, adapter.Machine{Gamepad: true}, page)
	start, _ := adapter.ParsePad("pad.start")
	up, _ := adapter.ParsePad("pad.ly-")
	assert.Equal(t, []string{"connected standard", "true 0,-1,0,0"}, r.step(1, start, up, key("A", true)).Events)
	assert.Equal(t, []string{"false 0,0,0,0"}, r.step(1, append(adapter.Release([]adapter.Input{start, up}), key("B", true))...).Events)
	require.NoError(t, r.Close())

	obs := play(t, page).step(1, start, key("A", true))
	assert.Equal(t, []string{" "}, obs.Events)
	assert.Len(t, obs.Undelivered, 1)
}

func TestEachFrameHasACost(t *testing.T) {
	r := play(t, `<script>onkeydown = () => setTimeout(() => { let sum = 0; for (let i = 0; i < 5e6; i++) sum += Math.sqrt(i); log(sum > 0) }, 1490)</script>`)
	costs := r.step(150, key("A", true)).FrameCosts
	require.Len(t, costs, 150)
	assert.Greater(t, costs[89], time.Millisecond, "no processor takes five million roots sooner")
}
