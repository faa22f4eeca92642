package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/adapter/web"
)

const childGame = "WEB_TEST_CHILD_GAME"

func playAsChild(string) {}

func TestConformance(t *testing.T) {
	adaptertest.Run(t, newAdapter(t, "../../examples/lantern", web.Options{}))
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
	log(history.length, history.state, scrollY, document.referrer, navigator.userActivation.hasBeenActive, document.hasFocus(), Object.keys(window).length);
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
