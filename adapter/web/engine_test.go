package web_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
)

// Each page in testdata/engines is the same game: on blue, a red hero that a
// key moves 120 pixels in half a second, a spark that moves by chance, and a caption.
func TestEngines(t *testing.T) {
	for name, needs := range map[string][]string{
		"dom": nil, "canvas": nil, "webgl": nil, "wasm": nil,
		"iframe": {"testdata/engines/canvas.html"},
		"phaser": {modules + "phaser/dist/phaser.min.js"},
		"kaplay": {modules + "kaplay/dist/kaplay.mjs"},
		"pixi":   {modules + "pixi.js/dist/pixi.min.js"},
		"three":  {modules + "three/build/three.module.js", modules + "three/build/three.core.js"},
	} {
		t.Run(name, func(t *testing.T) {
			game := files{"index.html": read(t, "testdata/engines/"+name+".html")}
			for _, path := range append(needs, "testdata/engines/hero.png") {
				game[filepath.Base(path)] = read(t, path)
			}
			if name == "wasm" {
				game["game.wasm"], game["wasm_exec.js"] = buildWasm(t)
			}
			a := onShared(t, game)
			first := playEngine(t, a, 1)
			assert.True(t, bytes.Equal(first, playEngine(t, a, 1)), "the same seed gives the same pixels")
			assert.False(t, bytes.Equal(first, playEngine(t, a, 2)), "another seed gives others")
		})
	}
}

const modules = "../../node_modules/"

func playEngine(t *testing.T, a *web.Adapter, seed int64) []byte {
	t.Helper()
	r := open(t, a, adapter.OpenOptions{Seed: seed})
	defer func() { require.NoError(t, r.Close()) }()
	assert.Equal(t, []string{"#ff0000", "#0000ff"}, []string{r.pixel(40, 120), r.pixel(160, 120)}, "as it booted")
	obs := r.steps(
		adapter.Step{Inputs: []adapter.Input{key("ArrowRight", true)}, Ticks: 30},
		adapter.Step{Inputs: []adapter.Input{key("ArrowRight", false)}, Ticks: 10})
	assert.Equal(t, []string{"#0000ff", "#ff0000"}, []string{r.pixel(40, 120), r.pixel(160, 120)}, "after the key")
	assert.Empty(t, obs.Undelivered)
	assert.Empty(t, obs.Incidents)
	assert.Empty(t, obs.Page.Unsendable, "an engine's own listeners do not count")
	if !strings.HasSuffix(t.Name(), "kaplay") { // it draws each letter from an atlas
		assert.Equal(t, []string{"Lives 3"}, obs.Text)
	}
	return r.picture()
}

func buildWasm(t *testing.T) (program, loader string) {
	t.Helper()
	out := filepath.Join(t.TempDir(), "game.wasm")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", out, "./testdata/engines/wasm")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	said, err := build.CombinedOutput()
	require.NoError(t, err, "%s", said)
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	require.NoError(t, err)
	return read(t, out), read(t, filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
}

// Drawing to the screen is put off, and dropped if nobody looks.
func TestWebGLFramesAreDrawnForWhoeverLooks(t *testing.T) {
	r := play(t, `<canvas id=view></canvas><script>
		const gl = view.getContext("webgl2"), pen = new OffscreenCanvas(1, 1).getContext("2d");
		const kept = gl.createFramebuffer(), texture = gl.createTexture(), color = new Float32Array([0, 0, 0, 1]), pixel = new Uint8Array(4);
		gl.bindTexture(gl.TEXTURE_2D, texture);
		gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 1, 1);
		gl.bindFramebuffer(gl.FRAMEBUFFER, kept);
		gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
		const fill = (target, red) => { gl.bindFramebuffer(gl.FRAMEBUFFER, target); color[0] = red / 255; gl.clearBufferfv(gl.COLOR, 0, color); color[0] = 0 };
		const read = (target) => (gl.bindFramebuffer(gl.FRAMEBUFFER, target), gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel), pixel[0]);
		onkeydown = async () => {
			for (let frame = 1; frame <= 16; frame++) {
				await new Promise(requestAnimationFrame);
				fill(null, frame);
				if (frame == 3) fill(kept, 99);
				if (frame == 5) log(read(null));
				if (frame == 7) pen.drawImage(view, 0, 0), log(pen.getImageData(0, 0, 1, 1).data[0]);
				if (frame == 9) log(read(kept));
				if (frame == 11) try { gl.viewport(0) } catch (error) { log(error.name) }
			}
		};
	</script>`)
	obs := r.step(30, key("A", true))
	assert.Equal(t, []string{"5", "7", "99", "TypeError"}, obs.Events)
	assert.Empty(t, obs.Incidents)
	assert.Equal(t, "#100000", r.pixel(9, 9), "the game's last frame, though it came in the middle of a step")
}

func TestWebGLDoesNotDependOnWhenItIsShown(t *testing.T) {
	r := play(t, `<canvas id=view></canvas><script>
		const gl = view.getContext("webgl", {failIfMajorPerformanceCaveat: true});
		let x = 0;
		gl.enable(gl.SCISSOR_TEST);
		gl.clearColor(1, 0, 0, 1);
		onkeydown = () => { gl.scissor(x += 50, 0, 50, 150); gl.clear(gl.COLOR_BUFFER_BIT) };
	</script>`)
	r.tap("A")
	r.tap("A")
	assert.Equal(t, []string{"#ffffff", "#ff0000"}, []string{r.pixel(75, 9), r.pixel(125, 9)}, "a frame starts clear, though no picture came between")
	r.step(30)
	assert.Equal(t, "#ff0000", r.pixel(125, 9), "the last frame stays")
}

// Frames under an opaque fill are dropped, and those that show through any other are not.
func TestAFillOverTheWholeCanvasLooksAsItShould(t *testing.T) {
	fills := []struct{ setUp, want string }{
		{``, "0,0,255,255"},
		{`pen.fillStyle = "rgba(0, 0, 255, 0)"`, "255,0,0,255"},
		{`pen.fillStyle = pen.createLinearGradient(0, 0, 1, 1)`, "255,0,0,255"},
		{`pen.globalAlpha = 0`, "255,0,0,255"},
		{`pen.filter = "opacity(0)"`, "255,0,0,255"},
		{`pen.globalCompositeOperation = "lighter"`, "255,0,255,255"},
		{`pen.translate(0.5, 0)`, "127,0,128,255"},
		{`pen.arc(0, 0, 0.9, 0, 7), pen.clip()`, ",255"},
	}
	page := `<script>function fill(setUp) {
		const pen = document.createElement("canvas").getContext("2d");
		pen.fillStyle = "red", pen.fillRect(0, 0, 300, 150), pen.fillStyle = "blue", setUp(pen), pen.fillRect(0, 0, 300, 150);
		log(pen.getImageData(0, 0, 1, 1).data.join());
	}`
	for _, f := range fills {
		page += "fill((pen) => {" + f.setUp + "});"
	}
	pixels := play(t, page+"</script>").step(1).Events
	require.Len(t, pixels, len(fills))
	for i, f := range fills {
		assert.Regexp(t, f.want+"$", pixels[i], f.setUp)
	}
}
