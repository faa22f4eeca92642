package sweep_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/tester/sweep"
)

// square is a game with no shim, in which each key moves a square and scores.
// A test's own script changes it.
const square = `<p id=hud>Score: 0</p><canvas id=c width=640 height=360></canvas><script>
const pen = c.getContext('2d')
let x = 0, score = 0
onkeydown = () => press()
function press() { x = (x + 7) % 600; hud.textContent = 'Score: ' + ++score }
function draw() { pen.fillStyle = 'navy'; pen.fillRect(0, 0, 640, 360); pen.fillStyle = 'gold'; pen.fillRect(20 + x, 80, 20, 20) }
requestAnimationFrame(function frame() { requestAnimationFrame(frame); draw() })
</script>`

func TestAWebGameThatDoesNotCooperate(t *testing.T) {
	// One adapter serves every case, so that the browser starts once.
	dir := t.TempDir()
	page := filepath.Join(dir, "index.html")
	require.NoError(t, os.WriteFile(page, []byte(square), 0o644))
	game, err := web.New(dir, web.Options{Offline: true, Viewport: adapter.Size{Width: 660, Height: 480}})
	require.NoError(t, err)
	defer func() { require.NoError(t, game.Close()) }()

	for _, c := range []struct {
		name, fault string
		outcome     sweep.Outcome
		title       string
	}{
		{"sound", `<p>NaN is not a number</p>`, sweep.Clean, ""},
		{"throws at load", `<script>loadLevel()</script>`, sweep.HasFindings, "Uncaught error: ReferenceError: loadLevel is not defined"},
		{"misses a script", `<script src="js/menu.js"></script>`, sweep.HasFindings, "The script js/menu.js did not load"},
		{"NaN in the document", `<script>score = undefined</script>`, sweep.HasFindings, `The game shows "Score: NaN"`},
		{"NaN on the canvas", `<script>const old = draw; draw = () => { old(); pen.fillText('Lives: ' + (score ? 3 - window.lost : 3), 9, 20) }</script>`, sweep.HasFindings, `The game shows "Lives: NaN"`},
		{"goes blank", `<script>const old = draw; draw = () => score ? pen.clearRect(0, 0, 640, 360) : old()</script>`, sweep.HasFindings, "The screen is blank, and stays so"},
		{"loses its loop, and not its score", `<script>const next = requestAnimationFrame; requestAnimationFrame = f => score < 1 && next(f)</script>`, sweep.HasFindings, "The screen stops responding to input"},
		{"never responds", `<button>Start</button><script>onkeydown = null</script>`, sweep.Inconclusive, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.NoError(t, os.WriteFile(page, []byte(square+c.fault), 0o644))
			r := swept(t, game, sweep.Options{Seeds: 1, Steps: 25, Bots: []string{"mash"}, Conditions: []string{"none"}})
			require.Equal(t, c.outcome, r.Outcome, r.Text())
			for _, f := range r.Findings {
				assert.Equal(t, c.title, f.Title)
				assert.LessOrEqual(t, f.Repro.Steps, 3)
				assert.Equal(t, 3, f.Repro.Reproduced)
				assert.NotEmpty(t, f.PNG)
			}
		})
	}
}

// slider is a healthy game for the conditions: the arrows slide a bar, a click on
// the right half scores, and R starts again. A test's own script breaks it.
const slider = `<body style="margin:0"><canvas id=c width=400 height=200 style="width:100vw;display:block"></canvas><script>
const pen = c.getContext('2d')
let keys = {}, x = 200, hits = 0, last, ticker, bag = new Set(JSON.parse(localStorage.bag ?? '[]'))
let elapsed = now => now - (last ?? now), scale = () => 400 / c.clientWidth
let restart = () => { clearInterval(ticker); ticker = setInterval(() => {}, 500) }
onkeydown = e => { keys[e.code] = 1; bag.add(e.code); localStorage.bag = JSON.stringify([...bag]); if (e.code == 'KeyR') restart() }
onkeyup = e => keys[e.code] = 0
onblur = () => keys = {}
c.onclick = e => { if (e.offsetX * scale() > 300) hits++ }
requestAnimationFrame(function frame(now) {
  requestAnimationFrame(frame)
  x = (x + 400 + Math.min(elapsed(now), 50) * ((keys.ArrowRight | 0) - (keys.ArrowLeft | 0)) / 8) % 400, last = now
  pen.fillStyle = 'navy'; pen.fillRect(0, 0, 400, 200); pen.fillStyle = 'teal'; pen.fillRect(300, 0, 100, 200)
  pen.fillStyle = 'gold'; pen.fillRect(x, 20, 8, 8); pen.fillText('Hits ' + hits, 5, 10)
})
</script>`

func TestConditionsInABrowser(t *testing.T) {
	dir := t.TempDir()
	show := func(t *testing.T, script string) {
		t.Helper()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte(slider+"<script>"+script+"</script>"), 0o644))
	}
	show(t, "")
	game, err := web.New(dir, web.Options{Offline: true, Viewport: adapter.Size{Width: 500, Height: 300}})
	require.NoError(t, err)
	defer func() { require.NoError(t, game.Close()) }()
	opts := sweep.Options{Seeds: 1, Steps: 10, Bots: []string{"mash"}}

	healthy := swept(t, game, opts)
	require.Equal(t, sweep.Clean, healthy.Outcome, healthy.Text())
	require.Subset(t, healthy.Ran, []sweep.Kind{sweep.FrameRate, sweep.StuckInput, sweep.PointerDrift, sweep.Leak}, healthy.Text())

	for _, c := range []struct {
		condition, script string
		kind              sweep.Kind
	}{
		{"refresh-rate", `elapsed = () => 16`, sweep.FrameRate},
		{"focus", `onblur = null`, sweep.StuckInput},
		{"reload", `if (localStorage.bag) bag = [...bag]`, sweep.Crash},
		{"resize", `const first = scale(); scale = () => first`, sweep.PointerDrift},
		{"restart", `restart = () => setInterval(() => {}, 500)`, sweep.Leak},
	} {
		t.Run(c.condition, func(t *testing.T) {
			show(t, c.script)
			opts.Conditions = []string{c.condition}
			f := only(t, swept(t, game, opts), c.kind)
			assert.Equal(t, c.condition, f.Condition)
			show(t, "")
			v := verified(t, game, f)
			assert.Equal(t, sweep.Gone, v.Status, v.Reason)
		})
	}
}
