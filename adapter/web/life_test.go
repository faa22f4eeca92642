package web_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/adapter/web"
)

func TestConformance(t *testing.T) {
	adaptertest.Run(t, newAdapter(t, "../../examples/lantern", web.Options{}))
}

// painter draws once, so that a canvas that is lost stays blank.
const painter = `<body style="margin: 0"><canvas id=view></canvas><script>
	const pen = view.getContext("2d");
	pen.fillStyle = "red";
	pen.fillRect(0, 0, 99, 99);
	onmousemove = (e) => pen.fillRect(100 + e.clientX, 99 * Math.random(), 5, 5);
	onkeydown = () => { for (;;); };
</script>`

func TestRunsAtOnceGiveTheSamePictures(t *testing.T) {
	a := onShared(t, files{"index.html": painter})
	pictures := make([][][]byte, 3)
	var playing sync.WaitGroup
	for i := range pictures {
		playing.Go(func() {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				r := open(t, a, adapter.OpenOptions{})
				for x := range 30 {
					r.step(1, adapter.Input{Kind: adapter.InputMove, X: 5 * x, Y: 9})
					pictures[i] = append(pictures[i], r.picture())
				}
				assert.Equal(t, "#ff0000", r.pixel(9, 9))
			})
		})
	}
	playing.Wait()
	assert.Equal(t, pictures[0], pictures[1])
	assert.Equal(t, pictures[0], pictures[2])
}

func TestCancellingEndsACallIntoAHungGame(t *testing.T) {
	a := onShared(t, files{"index.html": painter})
	hung, other := open(t, a, adapter.OpenOptions{}), open(t, a, adapter.OpenOptions{})
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err := hung.Step(ctx, adapter.Step{Inputs: []adapter.Input{key("A", true)}, Ticks: 1})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Equal(t, "#ff0000", other.pixel(9, 9))
	require.NoError(t, hung.Close())
	assert.Equal(t, "#ff0000", open(t, a, adapter.OpenOptions{}).pixel(9, 9))
}

func TestClosingTheAdapterEndsItsRuns(t *testing.T) {
	a := newAdapter(t, files{"index.html": painter}.write(t, t.TempDir()), web.Options{})
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := a.Open(ctx, adapter.OpenOptions{})
	require.ErrorIs(t, err, context.DeadlineExceeded)

	r := open(t, a, adapter.OpenOptions{})
	require.NoError(t, a.Close())
	_, err = r.Picture(t.Context())
	require.ErrorContains(t, err, "closed")
	_, err = a.Open(t.Context(), adapter.OpenOptions{})
	require.ErrorContains(t, err, "closed")
}

// hoarder reports all that it could have kept from an earlier run, and on a
// click keeps as much as it can.
const hoarder = preamble + `<style>:hover { background: red }</style><script src=version.js></script><input id=field>
<div style="height: 2000px"></div><script type=module>
	const save = () => {
		localStorage.a = sessionStorage.a = name = document.cookie = field.value = "a=1";
		document.cookie = "deep=1; path=/deep";
		log("saved");
	};
	for (const type of ["mousemove", "mouseover", "mouseup", "keyup"]) addEventListener(type, (e) => log(type, e.buttons, e.shiftKey));
	const files = await navigator.storage.getDirectory();
	const databases = await indexedDB.databases(), caching = await caches.has("a");
	const file = await files.getFileHandle("a").then(() => true, () => false);
	log(JSON.stringify([localStorage.length, sessionStorage.length, name, document.cookie, field.value, databases, caching, file]));
	log(history.state, scrollY, document.referrer, navigator.userActivation.hasBeenActive, document.hasFocus(), Object.keys(window).length);
	log(matchMedia("(hover: hover) and (pointer: fine)").matches ? "mouse" : "touch");
	onmousedown = () => {
		save();
		onpagehide = onbeforeunload = document.onvisibilitychange = () => { save(); navigator.sendBeacon("/left") };
		indexedDB.open("a"); caches.open("a"); files.getFileHandle("a", {create: true});
		history.pushState("a", ""); scrollTo(0, 50);
	};
</script>`

func TestNothingIsHoveredUntilThePointerMoves(t *testing.T) {
	// Isolation makes the game load in another process, as a page at any URL may.
	dir := files{"index.html": preamble + `<style>:hover { background: red }</style><p style="margin: 0; height: 99px">
		<script>log(crossOriginIsolated); onmousemove = (e) => log(e.clientX)</script>`}.write(t, t.TempDir())
	r := open(t, newAdapter(t, dir, web.Options{}), adapter.OpenOptions{})
	assert.Equal(t, "#ffffff", r.pixel(50, 50))
	assert.Equal(t, []string{"true", "7"}, r.step(1, adapter.Input{Kind: adapter.InputMove, X: 7, Y: 7}).Events)
	assert.Equal(t, "#ff0000", r.pixel(50, 50))
}

func TestARunLeavesNothingToTheNext(t *testing.T) {
	version := 0
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.NotEqual(t, "/left", r.URL.Path, "the game ran after it was closed")
		w.Header().Set("Cache-Control", "max-age=3600")
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, hoarder)
		case "/version.js":
			version++
			fmt.Fprintf(w, "log(%d)", version)
		}
	})
	a := newAdapter(t, server, web.Options{Viewport: small})
	var first []string
	var picture []byte
	for i := range 3 {
		r := open(t, a, adapter.OpenOptions{})
		events := r.step(5).Events
		require.Len(t, events, 4)
		if i == 0 {
			first, picture = events[1:], r.picture()
			assert.Equal(t, []string{`[0,0,"","","",[],false,false]`, "mouse"}, []string{first[0], first[2]})
		}
		assert.Equal(t, append([]string{fmt.Sprint(i + 1)}, first...), events)
		assert.Equal(t, picture, r.picture())
		press := adapter.Input{Kind: adapter.InputButton, Name: adapter.ButtonLeft, Down: true, X: 9, Y: 9}
		assert.Equal(t, []string{"mouseover 0 false", "mousemove 0 false", "saved"}, r.step(2, press, key("Shift", true)).Events[:3])
		require.NoError(t, r.Close())
	}
}

func TestRenderingIsTheSameFromNewAndIsThenKept(t *testing.T) {
	want := play(t, "").Capabilities().Rendering
	require.NotEmpty(t, want)
	dir, cache := files{"index.html": ""}.write(t, t.TempDir()), t.TempDir()
	rendering := func() string {
		a := newAdapter(t, dir, web.Options{Viewport: small, CacheDir: cache})
		defer func() { require.NoError(t, a.Close()) }()
		return open(t, a, adapter.OpenOptions{}).Capabilities().Rendering
	}
	assert.Equal(t, want, rendering())

	kept, err := filepath.Glob(filepath.Join(cache, "rendering", "*"))
	require.NoError(t, err)
	require.Len(t, kept, 1)
	planted := strings.Repeat("0", len(want))
	require.NoError(t, os.WriteFile(kept[0], []byte(planted), 0o644))
	assert.Equal(t, planted, rendering(), "the pattern was drawn again")
}
