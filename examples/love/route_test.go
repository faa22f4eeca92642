package love

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/route/routetest"
)

// corridor is won by stopping on a switch and pressing space there.
const corridor = `
local SPEED, x, open = 120, 20, false
function love.update(dt) if love.keyboard.isDown("right") then x = x + SPEED * dt end end
function love.keypressed(key) open = open or key == "space" and math.abs(x - 200) < 10 end
function love.draw()
  love.graphics.rectangle("line", 190 / 4, 20, 5, 5)
  love.graphics.circle("fill", x / 4, 22, 2)
end
function playwitness.scene() return open and "open" or "shut" end
function playwitness.state() return { x = x, y = 110 } end
`

func TestRouteIsKeptAndRepaired(t *testing.T) {
	t.Parallel()
	key := func(name string, down bool) []adapter.Input {
		return []adapter.Input{{Kind: adapter.InputKey, Name: name, Down: down}}
	}
	tape := &adapter.Tape{Steps: []adapter.Step{
		{Inputs: key("ArrowRight", true), Ticks: 90}, {Inputs: key("ArrowRight", false), Ticks: 6},
		{Inputs: key("Space", true), Ticks: 2}, {Inputs: key("Space", false), Ticks: 10},
	}}
	game := start(t, writeGame(t, corridor))
	live, err := adapter.Record(t.Context(), game, adapter.OpenOptions{})
	require.NoError(t, err)
	tape.Tick = live.Capabilities().Tick
	require.NoError(t, live.Close())

	opts := route.Options{Project: t.TempDir(), RepairFor: time.Hour, RepairTries: 100}
	kept, err := route.Keep(t.Context(), game, "switch", tape, route.KeepOptions{Options: opts})
	require.NoError(t, err)
	assert.Equal(t, "scene:open", kept.Until)
	assert.Equal(t, route.Same, routetest.Run(t, game, route.RunOptions{Options: opts}).Routes[0].Status)

	slower := start(t, writeGame(t, strings.Replace(corridor, "120, 20", "102, 20", 1)))
	assert.Equal(t, route.Repaired, routetest.Run(t, slower, route.RunOptions{Options: opts}).Routes[0].Status)
}
