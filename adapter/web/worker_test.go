package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
)

// hindrances returns the summary of the incidents that may keep a game from working.
func hindrances(incidents []adapter.Incident) (lines []string) {
	for _, in := range incidents {
		if in.Hinders {
			lines = append(lines, summary([]adapter.Incident{in})...)
		}
	}
	return lines
}

func TestWorkersRunOnTheClock(t *testing.T) {
	const timer = `onmessage = () => setInterval(() => postMessage([name, Math.round(performance.now()), Date.now(), Math.random()]), 50)`
	for name, start := range map[string]string{
		"classic": `new Worker("timer.js", {name: "farm"})`,
		"module":  `new Worker("module.js", {name: "farm", type: "module"})`,
		"blob":    `new Worker(URL.createObjectURL(new Blob([` + "`" + timer + "`" + `])), {name: "farm"})`,
		"nested":  `new Worker("outer.js")`,
	} {
		t.Run(name, func(t *testing.T) {
			a := onShared(t, files{
				"timer.js":   timer,
				"module.js":  `import "./timer.js"`,
				"outer.js":   `const inner = new Worker("timer.js", {name: "farm"}); onmessage = () => inner.postMessage(0); inner.onmessage = (e) => postMessage(e.data)`,
				"index.html": preamble + `<script>const worker = ` + start + `; worker.onmessage = (e) => log(...e.data, Math.round(performance.now())); onkeydown = () => worker.postMessage(0)</script>`,
			})
			grow := func(seed int64, ticks int) []string {
				r := open(t, a, adapter.OpenOptions{Seed: seed})
				obs := r.step(ticks, key("A", true))
				assert.Empty(t, obs.Incidents)
				assert.Equal(t, len(obs.Events), obs.Draws)
				require.NoError(t, r.Close())
				return obs.Events
			}
			events := grow(1, 600)
			require.Len(t, events, 200)
			assert.Regexp(t, `^farm 10200 1768478410200 0\.\d+ 10200$`, events[199])
			assert.Equal(t, events[:20], grow(1, 60))
			assert.NotEqual(t, events[:1], grow(2, 3))
		})
	}
}

func TestWorkersAnswerInTheOrderAsked(t *testing.T) {
	r := open(t, onShared(t, files{
		"word.txt":  "fetched",
		"broken.js": "}",
		"empty.js":  "",
		"slow.js":   `onmessage = async () => { for (let i = 0; i < 5e7; i++); postMessage(await (await fetch("word.txt")).text()) }`,
		"frame.js":  `onmessage = () => { postMessage(undefined); requestAnimationFrame(() => { postMessage("frame"); close() }) }`,
		"port.js":   `onmessage = ({ports: [port]}) => (port.onmessage = () => setTimeout(() => port.postMessage("port"), 100))`,
		"index.html": preamble + `<script>
			const workers = ["slow.js", "frame.js", "missing.js", "broken.js", "empty.js"].map((url) => new Worker(url)), {port1, port2} = new MessageChannel();
			new Worker("port.js").postMessage(0, [port2]);
			onkeydown = () => {
				const start = performance.now();
				for (const peer of [...workers, port1]) {
					peer.onmessage = (e) => log(String(e.data), Math.round(performance.now() - start));
					peer.postMessage(0);
				}
			};
		</script>`,
	}), adapter.OpenOptions{})
	obs := r.step(30, key("A", true))
	assert.Equal(t, []string{"fetched 0", "undefined 0", "frame 17", "port 100"}, obs.Events)
	assert.Empty(t, hindrances(obs.Incidents))
}

func TestWorkersThatKeepRealTime(t *testing.T) {
	const thread = "uncontrolled: a worker that shares memory or blocks, as an engine's threads do, keeps real time, so it may fall behind the game @w.js"
	for name, c := range map[string]struct {
		worker, page string
		hinders      []string
	}{
		"a thread that the page wakes": {
			`onmessage = ({data}) => { postMessage("wake me"); while (!Atomics.load(data.cells, 0)); setTimeout(() => postMessage("done"), 20) }`,
			`const cells = new Int32Array(new SharedArrayBuffer(4)), w = new Worker("w.js"); w.postMessage({cells});
			w.onmessage = (e) => (e.data == "done" ? log("done") : Atomics.store(cells, 0, 1))`,
			[]string{thread},
		},
		"one that sleeps for ever": {
			`const cells = new Int32Array(new SharedArrayBuffer(4)), start = Date.now(); Atomics.wait(cells, 0, 0, 30);
			postMessage(Date.now() - start >= 25 ? "done" : "its clock stood still"); Atomics.wait(cells, 0, 0)`,
			`new Worker("w.js").onmessage = (e) => log(e.data)`,
			[]string{thread},
		},
		"one that thinks until a deadline": {
			`for (const end = Date.now() + 500; Date.now() < end; ) for (let i = 0; i < 1e6; i++); postMessage("done")`,
			`new Worker("w.js").onmessage = (e) => log(e.data)`,
			nil,
		},
		"a shared worker": {
			`onconnect = ({ports: [port]}) => (port.onmessage = () => port.postMessage("done"))`,
			`const {port} = new SharedWorker("w.js"); port.onmessage = (e) => log(e.data); port.postMessage(0)`,
			[]string{"uncontrolled: a shared worker's timers run in real time, so the game may run ahead of them @w.js"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t, onShared(t, files{"w.js": c.worker, "index.html": preamble + `<script>` + c.page + `</script>`}), adapter.OpenOptions{})
			obs := r.step(1)
			require.NotEmpty(t, obs.Incidents)
			assert.Equal(t, adapter.IncidentUncontrolled, obs.Incidents[0].Kind)
			assert.Equal(t, c.hinders, hindrances(obs.Incidents[:1]))
			if !hasEvents(obs) {
				obs = r.until(hasEvents)
			}
			assert.Equal(t, []string{"done"}, obs.Events)
		})
	}
}

func TestServiceWorkerTakesControlAndIsForgotten(t *testing.T) {
	a := onShared(t, files{
		"sw.js": `oninstall = (e) => e.waitUntil(caches.open("game").then((cache) => cache.put("level", new Response("Level 1"))));
			onactivate = (e) => e.waitUntil(clients.claim());
			onfetch = (e) => e.request.url.endsWith("/level") && e.respondWith(caches.match("level"))`,
		"index.html": preamble + `<script type=module>
			const workers = navigator.serviceWorker;
			log(workers.controller === null, (await workers.getRegistrations()).length, (await caches.keys()).length);
			workers.oncontrollerchange = async () => log(await (await fetch("level")).text(), Math.round(performance.now()));
			onkeydown = () => workers.register("sw.js");
		</script>`,
	})
	for range 2 {
		r := open(t, a, adapter.OpenOptions{})
		obs := r.step(10, key("A", true))
		assert.Equal(t, []string{"true 0 0", "Level 1 200"}, obs.Events)
		assert.Equal(t, []string{"uncontrolled: a service worker runs as it does for a player, but its own timers keep real time @sw.js"}, summary(obs.Incidents))
		assert.Empty(t, hindrances(obs.Incidents))
		require.NoError(t, r.Close())
	}
}

func TestServiceWorkerThatIsolatesThePage(t *testing.T) {
	a := onShared(t, files{
		"sw.js": `oninstall = (e) => e.waitUntil(new Promise((go) => setTimeout(go, 200)));
			onfetch = (e) => e.respondWith(fetch(e.request).then((plain) => new Response(plain.body, {headers: [
				...plain.headers, ["Cross-Origin-Opener-Policy", "same-origin"], ["Cross-Origin-Embedder-Policy", "require-corp"]]})))`,
		"index.html": preamble + `<body style="background: red"><script>
			if (!sessionStorage.tried) setTimeout(async () => {
				sessionStorage.tried = true;
				(await navigator.serviceWorker.register("sw.js")).onupdatefound = () => location.reload();
			}, 50);
			else log(crossOriginIsolated, new Date().toISOString());
			onkeydown = () => log("key");
		</script>`,
	})
	for range 2 {
		r := open(t, a, adapter.OpenOptions{})
		assert.Equal(t, []string{"true 2026-01-15T12:00:00.050Z", "key"}, r.tap("A").Events)
		assert.Equal(t, "#ff0000", r.pixel(9, 9))
		require.NoError(t, r.Close())
	}
}

func TestAWorkersErrorsAreReportedOnce(t *testing.T) {
	r := open(t, onShared(t, files{
		"w.js":       `onmessage = () => setTimeout(() => { console.error("low on grain"); null.harvest }, 50)`,
		"index.html": `<script>const worker = new Worker("w.js"); onkeydown = () => worker.postMessage(0)</script>`,
	}), adapter.OpenOptions{})
	assert.Equal(t, []string{
		"console: low on grain @w.js:1",
		"error: TypeError: Cannot read properties of null (reading 'harvest') @w.js:1",
	}, summary(r.step(10, key("A", true)).Incidents))
}
