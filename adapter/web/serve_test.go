package web_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/keys"
)

const emptyWasm = "\x00asm\x01\x00\x00\x00"

func gzipped(t *testing.T, content string) string {
	t.Helper()
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return b.String()
}

// brotli returns a stream with one uncompressed block.
func brotli(content string) string {
	header := (len(content)-1)<<4 | 1<<20
	return string([]byte{byte(header), byte(header >> 8), byte(header >> 16)}) + content + "\x03"
}

func TestWhatUnityExportsNeed(t *testing.T) {
	obs := open(t, onShared(t, files{
		"Build/a.framework.js.gz": gzipped(t, `log("gzip script")`), "Build/a.wasm.gz": gzipped(t, emptyWasm),
		"Build/b.framework.js.br": brotli(`log("brotli script")`), "Build/b.wasm.br": brotli(emptyWasm),
		"Build/b.data.br": brotli("assets"), "levels.gz": gzipped(t, "the game unpacks this"), "part.mjs": `export default "module"`,
		"index.html": preamble + `<script src=Build/a.framework.js.gz></script><script src=Build/b.framework.js.br></script><script type=module>
			import part from "./part.mjs";
			for (const file of ["a.wasm.gz", "b.wasm.br"]) await WebAssembly.instantiateStreaming(fetch("Build/" + file));
			log(part, await (await fetch("Build/b.data.br")).text(), (await (await fetch("levels.gz")).bytes())[0], (await fetch("StreamingAssets/none")).status);
		</script>`,
	}), adapter.OpenOptions{}).step(0)
	assert.Equal(t, []string{"gzip script", "brotli script", "module assets 31 404"}, obs.Events)
	assert.Equal(t, []string{"failed-load: GET StreamingAssets/none failed: HTTP 404 @StreamingAssets/none"}, summary(obs.Incidents))
}

// Godot's and Unity's loaders pass each file through a stream of their own, to show its progress.
func TestLoaderThatCountsItsBytes(t *testing.T) {
	obs := open(t, onShared(t, files{"a.wasm": emptyWasm, "a.pck": "assets", "index.html": preamble + `<script type=module>
		async function counted(file) {
			const response = await fetch(file), reader = response.body.getReader();
			return new Response(new ReadableStream({async pull(stream) {
				const {done, value} = await reader.read();
				done ? stream.close() : (log(file, value.length), stream.enqueue(value));
			}}), response);
		}
		const [, assets] = await Promise.all([WebAssembly.instantiateStreaming(counted("a.wasm")), counted("a.pck").then((r) => r.text())]);
		log(assets);
	</script>`}), adapter.OpenOptions{}).step(0)
	assert.Equal(t, []string{"a.wasm 8", "a.pck 6", "assets"}, obs.Events)
	assert.Empty(t, obs.Incidents)
}

func TestWhatThreadedGodotExportsNeed(t *testing.T) {
	cdn := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Del("Access-Control-Allow-Origin")
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, `log("from a CDN")`)
	})
	dir := files{
		"thread.js": `onmessage = ({data}) => { Atomics.store(new Int32Array(data.buffer), 0, 7); postMessage(crossOriginIsolated) }`,
		"index.html": preamble + `<script src="` + cdn + `"></script><script>
			const memory = new WebAssembly.Memory({initial: 1, maximum: 1, shared: true}), thread = new Worker("thread.js");
			thread.onmessage = ({data}) => log(crossOriginIsolated, data, new Int32Array(memory.buffer)[0]);
			thread.postMessage(memory);
		</script>`,
	}.write(t, t.TempDir())
	r := open(t, newAdapter(t, dir, web.Options{Viewport: small}), adapter.OpenOptions{})
	events := r.step(0).Events
	if len(events) == 1 { // the thread has outlasted the clock's patience
		events = append(events, r.until(hasEvents).Events...)
	}
	assert.Equal(t, []string{"from a CDN", "true true 7"}, events)
}

func TestTheServerKeepsToTheGame(t *testing.T) {
	top := files{
		"outside.json": "secret", "project/.git/config": "secret", "project/notes.txt": "secret", "project/art/hero.png": "art",
		"project/game/.env": "secret", "project/game/.hearth/memory.md": "secret", "project/game/level.txt": "level",
		"project/game/index.html": preamble + `<img src=../art/hero.png><script type=module>
			const names = "level.txt ~/art/hero.png .env %2eenv .hearth/memory.md ~/notes.txt ~/.git/config ~/..%2foutside.json out.json in.json ~/art/";
			for (const name of names.split(" ")) {
				const response = await fetch(name.replace("~", ".."));
				if (response.status != 404) log(await response.text());
			}
			log((await fetch("level.txt", {method: "PUT"})).status);
		</script>`,
	}.write(t, t.TempDir())
	game := filepath.Join(top, "project", "game")
	require.NoError(t, os.Symlink(filepath.Join(top, "outside.json"), filepath.Join(game, "out.json")))
	require.NoError(t, os.Symlink(".env", filepath.Join(game, "in.json")))
	r := open(t, newAdapter(t, filepath.Join(game, "index.html"), web.Options{Viewport: small}), adapter.OpenOptions{})
	obs := r.step(0)
	assert.Equal(t, []string{"level", "art", "405"}, obs.Events)
	kinds := map[string]adapter.IncidentKind{}
	for _, in := range obs.Incidents {
		kinds[in.Source] = in.Kind
	}
	assert.Equal(t, adapter.IncidentBlocked, kinds["game/out.json"], "what we withhold is not the game's fault")
	assert.Equal(t, adapter.IncidentFailedLoad, kinds["art/index.html"])
}

func TestAPageInTheHomeFolderGetsOnlyAssets(t *testing.T) {
	home := files{"hero.png": "", "diary.txt": "", "game.html": preamble + `<script type=module>
		for (const name of ["hero.png", "diary.txt"]) log((await fetch(name)).status);
	</script>`}.write(t, t.TempDir())
	var a *web.Adapter
	t.Run("located", func(located *testing.T) { // the browser and its driver keep the real home
		located.Setenv("HOME", home)
		a = newAdapter(t, filepath.Join(home, "game.html"), web.Options{Viewport: small})
	})
	assert.Equal(t, []string{"200", "404"}, open(t, a, adapter.OpenOptions{}).step(0).Events)
}

func TestScriptAboveTheFolderIsNotTheGamesFault(t *testing.T) {
	top := files{"lib/engine.js": "", "game/index.html": `<script src=../lib/engine.js></script>`}.write(t, t.TempDir())
	_, err := newAdapter(t, filepath.Join(top, "game"), web.Options{}).Open(t.Context(), adapter.OpenOptions{})
	require.ErrorIs(t, err, web.ErrNoGame)
	assert.ErrorContains(t, err, "it needs lib/engine.js. Playwitness serves no")
}

func TestAssetsAboveTheFolderAreNotTheGamesFault(t *testing.T) {
	top := files{"art/hero.png": "", "tiles/t1.png": "", "stale.png": "", "game/playwitness.yaml": "", "game/index.html": `<script>
		const art = "../art/", n = 1;
		for (const file of [art + "hero.png", "../tiles/t" + n + ".png", "playwitness.yaml", art + "typo.png", "stale.png"]) fetch(file);
	</script>`}.write(t, t.TempDir())
	kinds := map[string]adapter.IncidentKind{}
	for _, in := range open(t, newAdapter(t, filepath.Join(top, "game"), web.Options{Viewport: small}), adapter.OpenOptions{}).step(0).Incidents {
		kinds[in.Source] = in.Kind
	}
	const ours, games = adapter.IncidentBlocked, adapter.IncidentFailedLoad
	assert.Equal(t, map[string]adapter.IncidentKind{
		"art/hero.png": ours, "tiles/t1.png": ours, "playwitness.yaml": ours, "art/typo.png": games, "stale.png": games,
	}, kinds)
}

func TestBuildForAFolderOnAServer(t *testing.T) {
	dir := files{
		"dist/index.html":     preamble + `<script type=module src=/games/mine/assets/main.js></script>`,
		"dist/assets/main.js": `log(location.pathname, await (await fetch("level.txt")).text(), (await fetch("/level.txt")).status)`,
		"dist/level.txt":      "level",
	}.write(t, t.TempDir())
	obs := open(t, newAdapter(t, dir, web.Options{}), adapter.OpenOptions{}).step(0)
	assert.Equal(t, []string{"/games/mine/ level 404"}, obs.Events)
	assert.Contains(t, obs.Files, "assets/main.js")
}

func TestLocations(t *testing.T) {
	const vite = `{"scripts": {"dev": "vite", "build": "vite build"}}`
	module := func(src string) string { return `<script type=module src="` + src + `"></script>` }
	for name, c := range map[string]struct {
		files files
		path  string
		want  string // part of the error, or nothing
	}{
		"a build":             {files{"package.json": vite, "dist/index.html": module("/main.js"), "dist/main.js": ""}, "", ""},
		"a page by name":      {files{"play.html": "hello"}, "play.html", ""},
		"an import map":       {files{"index.html": `<script type=importmap>{}</script>` + module("a.js"), "a.js": `import "three"`}, "", ""},
		"a missing script":    {files{"index.html": `<script src=game.js></script>`}, "", ""},
		"nothing":             {nil, "gone", "there is no such file or folder"},
		"an empty folder":     {nil, "", "it has none of index.html"},
		"another page":        {files{"play.html": "hello"}, "", "Did you mean"},
		"not a page":          {files{"game.js": ""}, "game.js", "not an HTML file"},
		"TypeScript":          {files{"package.json": vite, "index.html": module("/src/main.ts")}, "", "npm install && npm run build"},
		"a bare import":       {files{"package.json": vite, "index.html": module("a.js"), "a.js": `import Phaser from "phaser"`}, "", `start: "npm run dev -- --port ${port}"`},
		"a missing extension": {files{"index.html": module("a.js"), "a.js": `import "./b"`, "b.js": ""}, "", "only a bundler can resolve"},
		"a missing bundle":    {files{"package.json": vite, "index.html": `<script src=dist/bundle.js></script>`}, "", "has not been built"},
		"a template":          {files{"public/index.html": `<link href="%PUBLIC_URL%/a.css">`}, "", "its page is a template"},
		"no page yet":         {files{"package.json": vite}, "", "a build script and no built page"},
		"source and a build":  {files{"package.json": vite, "index.html": module("a.ts"), "dist/index.html": ""}, "", "Name its build"},
	} {
		t.Run(name, func(t *testing.T) {
			a, err := web.New(filepath.Join(c.files.write(t, t.TempDir()), c.path), web.Options{})
			if c.want == "" {
				require.NoError(t, err)
				require.NoError(t, a.Close())
				return
			}
			require.ErrorIs(t, err, web.ErrNoGame)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestBadOptionsNameTheirFix(t *testing.T) {
	refused := func(err, kind error, fix string) {
		t.Helper()
		assert.ErrorIs(t, err, kind)
		assert.ErrorContains(t, err, fix)
	}
	_, err := web.New("https://game.example", web.Options{Offline: true})
	refused(err, web.ErrOptions, "offline mode blocks that")
	_, err = web.New("localhost:5173", web.Options{})
	refused(err, web.ErrNoGame, "write http://localhost:5173")
	_, err = web.New(shared.dir, web.Options{Viewport: adapter.Size{Width: 9}})
	refused(err, web.ErrOptions, "each side must be from 1 to 4096")
	_, err = web.New(shared.dir, web.Options{Actions: map[string]keys.Key{"fire": "shoot"}})
	refused(err, web.ErrOptions, `"fire" is bound to "shoot", which is no key`)
	_, err = shared.Open(t.Context(), adapter.OpenOptions{Keys: map[string]keys.Key{"fire": ""}})
	refused(err, web.ErrOptions, "no key")
	_, err = web.Install(t.Context(), web.Options{BrowserPath: filepath.Join(t.TempDir(), "chrome")})
	refused(err, web.ErrNoBrowser, "no browser at")
	_, err = web.Install(t.Context(), web.Options{BrowserPath: "false"})
	require.ErrorContains(t, err, "the browser did not start")
}

func TestInstallSaysThatRootHasNoSandbox(t *testing.T) {
	found, err := web.Install(t.Context(), options(web.Options{}))
	require.NoError(t, err)
	assert.NotEmpty(t, found.Version)
	assert.False(t, found.Sandboxed && os.Geteuid() == 0)
}

func TestTheHostNamesTheGame(t *testing.T) {
	assert.Equal(t, "dist", newAdapter(t, "http://localhost:5173", web.Options{Location: "dist"}).Traits().Location)
}

func TestALoaderThatUnpacksItsOwnFiles(t *testing.T) {
	obs := open(t, onShared(t, files{
		"index.wasm.gz": gzipped(t, emptyWasm), "index.pck.gz": gzipped(t, "assets"), "engine.js.gz": gzipped(t, `log("engine")`),
		"Build/a.framework.js": "", "Build/a.data.gz": gzipped(t, "Unity's"),
		"index.html": preamble + `<script src=engine.js.gz></script><script type=module src=loader.js></script>`,
		"loader.js": `const unpacked = async (file) => new Response((await fetch(file)).body.pipeThrough(new DecompressionStream("gzip")));
			await WebAssembly.instantiate(await (await unpacked("index.wasm.gz")).arrayBuffer());
			log(await (await unpacked("index.pck.gz")).text(), await (await fetch("Build/a.data.gz")).text());`,
	}), adapter.OpenOptions{}).step(0)
	assert.Equal(t, []string{"engine", "assets Unity's"}, obs.Events)
	assert.Empty(t, obs.Incidents)

	obs = open(t, onShared(t, files{"index.pck.gz": gzipped(t, "assets"), "index.html": preamble + `<script type=module>
		log(await (await fetch("index.pck.gz")).text())</script>`}), adapter.OpenOptions{}).step(0)
	assert.Equal(t, []string{"assets"}, obs.Events, "a loader with no unpacker needs the browser's")
}

// silence returns a WAV file that plays for some seconds.
func silence(seconds int) string {
	const header = "RIFF\xff\xff\xff\x7fWAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data\xff\xff\xff\x7f"
	return header + strings.Repeat("\x80", 8000*seconds)
}

func TestMusicThatIsStillStreamingCountsAsLoaded(t *testing.T) {
	const page = `<audio src=music.wav autoplay></audio>`
	music := silence(4000) // far more than the browser buffers
	a := onShared(t, files{"index.html": page, "music.wav": music})
	first := open(t, a, adapter.OpenOptions{}).step(0).Files
	assert.NotEmpty(t, first["music.wav"])
	assert.Equal(t, first, open(t, a, adapter.OpenOptions{}).step(120).Files)

	// A server may send any part of it, and a part has no digest.
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/music.wav" {
			fmt.Fprint(w, "<!doctype html>"+page)
			return
		}
		r.Header.Set("Range", strings.TrimSuffix(r.Header.Get("Range"), "-")+"-99999")
		http.ServeContent(w, r, "music.wav", time.Time{}, strings.NewReader(music))
	})
	digests := open(t, newAdapter(t, server, web.Options{Viewport: small}), adapter.OpenOptions{}).step(0).Files
	assert.Subset(t, digests, map[string]string{"music.wav": ""})
}
