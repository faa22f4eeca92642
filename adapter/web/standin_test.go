package web_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStandInsSayWhetherTheyHinder(t *testing.T) {
	for script, c := range map[string]struct {
		names   string
		hinders bool
	}{
		`document.body.requestFullscreen()`:                                           {"full screen", false},
		`navigator.clipboard.writeText("seed")`:                                       {"clipboard", false},
		`open("https://adverts.example/")`:                                            {"pop-up", false},
		`open("map.html")`:                                                            {"pop-up", true},
		`Object.assign(document.createElement("input"), {type: "file"}).click()`:      {"file picker", true},
		`Object.assign(document.createElement("input"), {type: "date"}).showPicker()`: {"date picker", true},
		`navigator.mediaDevices.getUserMedia({audio: true}).catch(() => {})`:          {"microphone", true},
		`navigator.geolocation.getCurrentPosition(() => {})`:                          {"location", true},
	} {
		t.Run(script, func(t *testing.T) {
			incidents := play(t, `<script>onkeydown = () => `+script+`</script>`).tap("A").Incidents
			require.Len(t, incidents, 1)
			assert.Contains(t, incidents[0].Text, c.names)
			assert.Equal(t, c.hinders, incidents[0].Hinders)
		})
	}
}

func TestWebGPUDraws(t *testing.T) {
	r := play(t, `<canvas id=view></canvas><script type=module>
		const device = await (await navigator.gpu.requestAdapter()).requestDevice(), screen = view.getContext("webgpu");
		screen.configure({device, format: navigator.gpu.getPreferredCanvasFormat()});
		let clearValue = [1, 0, 0, 1];
		onkeydown = () => (clearValue = [0, 0, 1, 1]);
		requestAnimationFrame(function frame() {
			const encoder = device.createCommandEncoder();
			encoder.beginRenderPass({colorAttachments: [{view: screen.getCurrentTexture().createView(), clearValue, loadOp: "clear", storeOp: "store"}]}).end();
			device.queue.submit([encoder.finish()]);
			requestAnimationFrame(frame);
		});
	</script>`)
	assert.Equal(t, []string{"emulated: WebGPU was drawn in software and copied to its canvas for each picture"}, summary(r.step(1).Incidents))
	assert.Equal(t, "#ff0000", r.pixel(9, 9))
	r.tap("A")
	assert.Equal(t, "#0000ff", r.pixel(9, 9))
}

func TestWebGPUWithNoAdapterHinders(t *testing.T) {
	// No adapter has this feature level.
	obs := play(t, `<script>navigator.gpu.requestAdapter({featureLevel: "none"})</script>`).step(0)
	assert.Equal(t, []string{"emulated: the game asked for WebGPU and this browser has no adapter, so the game may not draw"}, hindrances(obs.Incidents))
}

func TestAnOpenListLeavesTheLayoutAlone(t *testing.T) {
	for _, style := range []string{"", "font-size: 24px", "padding: 8px; border: 3px solid", "width: 150px; height: 40px", "display: block", "appearance: none"} {
		t.Run(style, func(t *testing.T) {
			r := play(t, `<select style="`+style+`"><option>easy<option>very hard</select> <span>beside</span><p>below</p><script>
				__hearthProbe.scene = () => JSON.stringify([...document.querySelectorAll("select, span, p")].map((e) => Object.values(e.getBoundingClientRect().toJSON())).flat());
			</script>`)
			var before, after []float64
			require.NoError(t, json.Unmarshal([]byte(r.step(0).Scene), &before))
			obs := r.click(20, 10)
			require.Len(t, obs.Incidents, 1, "the list did not open")
			require.NoError(t, json.Unmarshal([]byte(obs.Scene), &after))
			assert.Equal(t, before[:8], after[:8], "the list's own box")
			assert.InDeltaSlice(t, before, after, 0.5, "its label is centred with other rounding")
		})
	}
}
