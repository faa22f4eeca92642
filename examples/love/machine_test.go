package love

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
)

// echo makes an event of each of these callbacks, with those of its arguments that are not objects.
const echo = `
	local function echo(...)
		for _, name in ipairs({ ... }) do
			love[name] = function(...)
				local words = { name }
				for _, arg in ipairs({ ... }) do
					words[#words + 1] = type(arg) ~= "table" and type(arg) ~= "userdata" and tostring(arg) or nil
				end
				playwitness.emit(table.concat(words, " "))
			end
		end
	end
`

// record opens a run, and returns it with a function that takes one tick with every sense.
func record(t *testing.T, a adapter.GameAdapter, opts adapter.OpenOptions) (*adapter.Recording, func(...adapter.Input) adapter.Observation) {
	t.Helper()
	run, err := adapter.Record(t.Context(), a, opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, run.Close()) })
	return run, func(inputs ...adapter.Input) adapter.Observation {
		t.Helper()
		obs, err := run.Step(t.Context(), adapter.Step{Inputs: inputs, Ticks: 1, Senses: ^adapter.Sense(0)})
		require.NoError(t, err)
		return obs
	}
}

func TestADoubleClickTheWheelAndTheFocus(t *testing.T) {
	t.Parallel()
	_, step := record(t, start(t, writeGame(t, echo+`
		echo("mousepressed", "wheelmoved", "keyreleased", "focus", "visible")
		function playwitness.state() return { focus = love.window.hasFocus(), w = love.keyboard.isDown("w") } end`)), adapter.OpenOptions{})
	obs := step(
		adapter.Input{Kind: adapter.InputDoubleClick, Name: adapter.ButtonLeft, Down: true, X: 5, Y: 9},
		adapter.Input{Kind: adapter.InputWheel, Value: 300},
		key("W", true), adapter.Input{Kind: adapter.InputHide, Down: true},
	)
	assert.Equal(t, []string{"mousepressed 5 9 1 false 2", "wheelmoved 0 -3", "keyreleased w w", "focus false", "visible false"}, obs.Events)
	assert.Equal(t, map[string]float64{"focus": 0, "w": 0}, obs.Stats, "LÖVE lets go of the keys itself")
	assert.Equal(t, []adapter.InputKind{adapter.InputWheel}, obs.Listening)

	obs = step(key("W", false), adapter.Input{Kind: adapter.InputHide}, key("W", true))
	assert.Equal(t, []string{"focus true", "visible true"}, obs.Events)
	assert.Equal(t, map[string]float64{"focus": 1, "w": 1}, obs.Stats)
	assert.Len(t, step(adapter.Input{Kind: adapter.InputReload}, adapter.Input{Kind: adapter.InputResize, X: 99, Y: 99}).Undelivered, 2)
}

func TestAPhoneWithAGamepadAt144Hz(t *testing.T) {
	t.Parallel()
	_, step := record(t, start(t, writeGame(t, echo+`
		echo("touchpressed", "touchmoved", "touchreleased", "mousepressed", "joystickadded", "gamepadpressed", "gamepadaxis")
		function playwitness.state()
			local pad, touches = love.joystick.getJoysticks()[1], love.touch.getTouches()
			return { rate = math.floor(1 / love.timer.getDelta() + 0.5), up = pad:isGamepadDown("a", "dpup"),
				x = pad:getGamepadAxis("leftx"), fingers = #touches, at = { love.touch.getPosition(touches[1]) } }
		end`)), adapter.OpenOptions{Machine: adapter.Machine{Device: adapter.DevicePhone, Gamepad: true, RefreshRate: 144}})
	obs := step(
		adapter.Input{Kind: adapter.InputTouch, Name: adapter.FirstFinger, Down: true, X: 1, Y: 2},
		adapter.Input{Kind: adapter.InputTouch, Name: adapter.SecondFinger, Down: true, X: 10, Y: 20},
		adapter.Input{Kind: adapter.InputSlide, Name: adapter.SecondFinger, X: 15, Y: 20},
		adapter.Input{Kind: adapter.InputTouch, Name: adapter.FirstFinger, X: 1, Y: 2},
		adapter.Input{Kind: adapter.InputPad, Name: "pad.up", Value: 1},
		adapter.Input{Kind: adapter.InputPad, Name: "pad.lx", Value: -0.5},
	)
	assert.Equal(t, []string{
		"joystickadded", "mousepressed 1 2 1 true 1", "touchpressed 1 2 0 0 1", "touchpressed 10 20 0 0 1",
		"touchmoved 15 20 5 0 1", "touchreleased 1 2 0 0 1", "gamepadpressed dpup", "gamepadaxis leftx -0.5",
	}, obs.Events)
	assert.Equal(t, map[string]float64{"rate": 144, "up": 1, "x": -0.5, "fingers": 1, "at.0": 15, "at.1": 20}, obs.Stats)
	assert.Equal(t, []adapter.InputKind{adapter.InputPad, adapter.InputTouch}, obs.Listening)
}

func TestAResizeKeepsTheGamesCanvases(t *testing.T) {
	t.Parallel()
	run, step := record(t, start(t, writeGame(t, echo+`
		echo("resize")
		love.window.setMode(64, 48, { resizable = true, minwidth = 32 })
		local red = love.graphics.newCanvas(4, 4)
		red:renderTo(function() love.graphics.clear(1, 0, 0) end)
		function love.draw() love.graphics.draw(red, love.graphics.getWidth() - 4, love.graphics.getHeight() - 4) end`)), adapter.OpenOptions{})
	for _, size := range []adapter.Size{{Width: 200, Height: 100}, {Width: 40, Height: 30}, {Width: 1000, Height: 700}} {
		obs := step(adapter.Input{Kind: adapter.InputResize, X: size.Width, Y: size.Height})
		require.Empty(t, obs.Undelivered)
		assert.Len(t, obs.Events, 1)
		png, err := run.Picture(t.Context())
		require.NoError(t, err)
		img, err := picture.Decode(png)
		require.NoError(t, err)
		require.Equal(t, size, adapter.Size{Width: img.Rect.Dx(), Height: img.Rect.Dy()})
		assert.Equal(t, []byte{255, 0, 0, 255}, img.Pix[len(img.Pix)-4:], "the corner at %v", size)
	}
	assert.Contains(t, step(adapter.Input{Kind: adapter.InputResize, X: 8, Y: 8}).Undelivered[0].Reason, "least size")
	assert.Equal(t, adapter.Size{Width: 1000, Height: 700}, run.Viewport())
}

func TestSavesGoFromOneRunToAnother(t *testing.T) {
	t.Parallel()
	a := start(t, writeGame(t, `
		local binary = "\0\255\237\160\128"
		local found = love.filesystem.read("slots/1") == binary and love.filesystem.read("name")
		love.filesystem.createDirectory("slots")
		love.filesystem.write("slots/1", binary)
		love.filesystem.write("name", "Zoë <3")
		function playwitness.scene() return found or "new" end`))
	run, step := record(t, a, adapter.OpenOptions{})
	first := step()
	require.NoError(t, run.Close())
	assert.Equal(t, "new", first.Scene)
	assert.Equal(t, map[string]string{"name": "Zoë <3", "slots/1": "data:;base64,AP/toIA="}, first.Storage.Local)

	run, step = record(t, a, adapter.OpenOptions{Storage: first.Storage})
	assert.Equal(t, "Zoë <3", step().Scene)
	require.NoError(t, run.Close())

	_, err := a.Open(t.Context(), adapter.OpenOptions{Storage: adapter.Storage{Local: map[string]string{"name": "", "name/1": ""}}})
	require.ErrorContains(t, err, "cannot be written")
	_, blamed := errors.AsType[*adapter.Fault](err)
	assert.False(t, blamed)
}

func TestSoundsAndCosts(t *testing.T) {
	t.Parallel()
	run, step := record(t, start(t, writeGame(t, `
		local samples = ("\128"):rep(8000)
		local function le(n, bytes) return love.data.pack("string", "<I" .. bytes, n) end
		love.filesystem.write("roar.wav", "RIFF" .. le(36 + #samples, 4) .. "WAVEfmt " .. le(16, 4) .. le(1, 2) .. le(1, 2) ..
			le(8000, 4) .. le(8000, 4) .. le(1, 2) .. le(8, 2) .. "data" .. le(#samples, 4) .. samples)
		local roar, beep = love.audio.newSource("roar.wav", "static"), love.audio.newSource(love.sound.newSoundData(44100))
		beep:play()
		function love.keypressed()
			roar:clone():play()
			beep:play() -- it is playing already
		end`)), adapter.OpenOptions{})
	assert.Equal(t, []adapter.Sound{{Name: "sound 1"}}, step().Sounds)
	assert.Equal(t, []adapter.Sound{{Name: "roar.wav", Tick: 2}}, step(key("A", true)).Sounds)
	obs, err := run.Step(t.Context(), adapter.Step{Ticks: 70, Senses: adapter.SenseCost | adapter.SenseSounds})
	require.NoError(t, err)
	assert.Empty(t, obs.Sounds)
	assert.Len(t, obs.FrameCosts, 70)
}
