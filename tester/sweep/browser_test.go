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
			r := swept(t, game, sweep.Options{Seeds: 1, Steps: 25, Bots: []string{"mash"}})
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
