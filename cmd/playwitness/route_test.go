package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/route"
)

// walk is a game that is won by stopping on a mark and pressing Enter there.
const walk = `<canvas id=c width=320 height=180></canvas><script>
let x = 10, right = false, won = false
const speed = 2, colour = 'gold'
onkeydown = e => { right ||= e.key == 'ArrowRight'; won ||= e.key == 'Enter' && Math.abs(x - 130) < 12 }
onkeyup = e => { if (e.key == 'ArrowRight') right = false }
requestAnimationFrame(function draw() {
  if (right) x += speed
  const g = c.getContext('2d')
  g.fillStyle = 'navy'; g.fillRect(0, 0, 320, 180)
  g.fillStyle = colour; g.fillRect(x, 80, 20, 20)
  g.fillText(won ? 'You win' : 'Find the mark', 10, 20)
  requestAnimationFrame(draw)
})
</script>`

func TestARouteFromSessionToRepair(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("index.html", walk)
	p.write("playwitness.yaml", "measure_for: 0s\nroutes: {repair_for: 10m}\n")
	p.run(2, "route", "run")
	p.run(0, append(p.model(say("HOLD: ArrowRight for 1s\nTHEN TAP: Enter")), "--until", "You win")...)
	kept := decode[route.Route](t, p.run(0, "route", "keep", "mark", "--from", "1", "--json"))
	assert.Equal(t, "You win", kept.Until, "the session's own arrival")
	result := func(code int, args ...string) route.Result {
		return decode[route.Report](t, p.run(code, append([]string{"route", "run", "--json"}, args...)...)).Routes[0]
	}

	p.write("index.html", strings.Replace(walk, "gold", "pink", 1))
	replay := decode[store.Replay](t, p.run(1, "replay", "1", "--out", "pairs", "--json"))
	assert.FileExists(t, filepath.Join(p.dir, replay.Pairs[0].After))
	require.NoError(t, os.RemoveAll(filepath.Join(p.dir, ".hearth")))
	assert.Equal(t, route.Changed, result(1, "--fail-on", "changed").Status)
	p.run(2, "route", "run", "--mask", "0,0,320")

	p.write("index.html", strings.Replace(walk, "speed = 2", "speed = 1.7", 1))
	assert.Equal(t, route.Lost, result(1, "--repair-for", "0s").Status)
	repaired := result(0)
	assert.Equal(t, route.Repaired, repaired.Status)
	assert.NotEmpty(t, repaired.Repair)
	assert.Contains(t, p.run(0, "route", "list"), "mark:1")

	p.write("playwitness.yaml", "launch: {start: exit 1}\n")
	assert.Equal(t, route.Failed, result(1).Status)
}

func TestTheRoutesTools(t *testing.T) {
	a := newAgent(t)
	a.write("index.html", walk)
	a.write("playwitness.yaml", "measure_for: 0s\n")
	a.run(0, a.model(say("HOLD: ArrowRight for 1s\nTHEN TAP: Enter"))...)
	assert.Contains(t, a.call("route_keep", arguments{"name": "mark", "from": "1"}), `Its arrival is "You win"`)
	assert.Contains(t, a.call("route_list", nil), "mark:1")

	a.write("index.html", strings.Replace(walk, "gold", "pink", 1))
	result := a.call("route_run", nil)
	assert.Contains(t, result, "1 changed")
	assert.Equal(t, 2, strings.Count(result, "[picture]"))
}
