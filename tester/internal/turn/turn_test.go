package turn

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
)

func testOffer() Offer {
	return Offer{Capabilities: adapter.Capabilities{
		Tick: time.Second / 60, Keyboard: true, Pointer: true, Viewport: adapter.Size{Width: 960, Height: 540},
		Actions: []adapter.Action{{Name: "left", Key: "ArrowLeft"}, {Name: "right"}, {Name: "fire"}, {Name: "fly", Unbound: true}},
		Axes:    []adapter.Axis{{Name: "steer"}},
		States:  []adapter.State{{ID: "boss-2"}},
	}}
}

func TestRead(t *testing.T) {
	for _, c := range []struct {
		reply, played string
		missed        []string
	}{
		{"A door.\r\nTAP: Enter\r\n", "tap Enter", nil},
		{"A door! **Tap:** `e`", "tap E", nil},
		{"1. TAP: page down, ESC.", "tap PageDown, Escape", nil},
		{`TAP: "Space" (to open it)`, "tap Space", nil},
		{"A form. Type: password is empty.\nTAP: Tab", "tap Tab", []string{"type password is empty."}},
		{"TAP:\nEnter", "tap Enter", nil},
		{"TAP: LEFT", "tap left", nil},
		{"TAP: ,", "tap ,", nil},
		{"TAP: *", "tap *", nil},
		{"TAP: .", "tap .", nil},
		{"TAP: +", "tap +", nil},
		{"TAP: Ctrl + Z", "tap Control, Z", nil},
		{"TAP: steer+", "tap steer+", nil},
		{"TAP:\nfire", "tap fire", nil},
		{"TAP: fire, dodge", "tap fire", []string{"dodge"}},
		{"TAP: Shift+dodge", "nothing", []string{"Shift+dodge"}},
		{"TAP: left, ArrowLeft", "tap left", []string{"ArrowLeft"}},
		{"TAP: fly, steer", "nothing", []string{"fly", "steer"}},
		{"HOLD: steer- for 200ms", "hold steer- for 200ms", nil},
		{"HOLD: right, fire for 1.5 seconds (to get over)", "hold right, fire for 1.5s", nil},
		{"HOLD: right (for 2s)", "hold right for 2s", nil},
		{"HOLD: right for 60s", "hold right for 10s", []string{"for 60s"}},
		{"HOLD: 2", "hold 2", nil},
		{"TAP: fire\nHOLD: right", "hold right and tap fire", nil},
		{"HOLD: right\nTAP: right", "hold right", []string{"right"}},
		{"TAP: left\nTAP: fire\nCLICK: 1, 2", "tap left", []string{"tap fire", "click 1, 2"}},
		{"The bar is full. Done!\nWAIT", "wait", []string{"done"}},
		{"HOLD: right\nTAP Space", "hold right", []string{"TAP Space"}},
		{"HOLD: right\nPRESS: Space", "hold right", []string{"PRESS: Space"}},
		{"Press Space to start, it says.\nTAP: Space", "tap Space", nil},
		{"The help reads:\n- Move: arrow keys\nTAP: fire", "tap fire", []string{"move arrow keys"}},
		{"HOLD: right [for 2s] | TAP: fire", "hold right for 2s and tap fire", nil},
		{"Type: Ana\nTap: Enter", `type "Ana"`, []string{"tap Enter"}},
		{"TYPE: a | TAP: b", `type "a | TAP: b"`, nil},
		{"It loads. WAIT for 2s\nDone.", "wait for 2s", []string{"done"}},
		{"PRESS START is blinking there.\nTAP: Enter", "tap Enter", nil},
		{"WAIT [for 2s]", "wait for 2s", nil},
		{"Done.\nTAP: fire", "tap fire", []string{"done"}},
		{"CLICK: (x=30, y=20.4) (the button)", "click 30, 20", nil},
		{"Right click: [30, 20]", "right-click 30, 20", nil},
		{"MOVE: 0 539", "move to 0, 539", nil},
		{"DRAG: (1, 2) -> (30, 40)", "drag 1, 2 to 30, 40", nil},
		{"DRAG: 1, 2", "nothing", []string{"1, 2"}},
		{"CLICK: 960, 10", "nothing", []string{"960, 10"}},
		{"CLICK: 0.5, 0.5", "nothing", []string{"0.5, 0.5"}},
		{"CLICK: slot 2 at 30, 20", "nothing", []string{"slot 2 at 30, 20"}},
		{"**TYPE:** Zoë *x* (jr.)", `type "Zoë *x* (jr.)"`, nil},
		{"TYPE: Hi. Done", `type "Hi. Done"`, nil},
		{"ENTER: `Boss-2`", "enter boss-2", nil},
		{"ENTER: boss-3", "nothing", []string{"boss-3"}},
		{"WAIT", "wait", nil},
		{"It is loading. Wait for 3s.", "wait for 3s", nil},
		{"WAIT: 2s", "wait for 2s", nil},
		{"That is enough. `DONE`", "done", nil},
		{"Wait, is that a door?", "nothing", []string{""}},
		{"Done with this room, on to the next.", "nothing", []string{""}},
		{"I could TAP: fire here.", "nothing", []string{""}},
		{"Tap the door: it may open.\nTAP: fire", "tap fire", nil},
		{"<think>TAP: left</think>TAP: fire", "tap fire", nil},
	} {
		got := Read(c.reply, testOffer())
		var missed []string
		for _, m := range got.Missed {
			missed = append(missed, m.What)
		}
		assert.Equal(t, c.played, got.String(), "%q", c.reply)
		assert.Equal(t, c.missed, missed, "%q", c.reply)
	}
}

func TestWhatIsNotOfferedIsNotPlayed(t *testing.T) {
	for _, reply := range []string{"TAP: R", "TYPE: hello", "CLICK: 1, 1", "ENTER: boss-2"} {
		got := Read(reply, Offer{})
		assert.Empty(t, got.Verb, reply)
		assert.Len(t, got.Missed, 1, reply)
	}
}

func TestGrid(t *testing.T) {
	offer := testOffer()
	offer.Grid = true
	assert.Equal(t, "click 480, 539", Read("CLICK: 500, 1000", offer).String())
	assert.Equal(t, "nothing", Read("CLICK: 1001, 5", offer).String())
}

func TestALostInputIsTakenOffTheTurn(t *testing.T) {
	asked := Read("HOLD: right\nTAP: fire", testOffer())
	got := asked.Arrived([]adapter.Undelivered{{Input: asked.Taps[0].Press, Reason: "no focus"}})
	assert.Equal(t, "hold right", got.String())
	assert.Equal(t, []Miss{{"fire", "no focus"}}, got.Missed)

	click := Read("CLICK: 1, 2", testOffer())
	lost := adapter.Undelivered{Input: adapter.Input{Kind: adapter.InputButton}, Reason: "covered"}
	assert.Equal(t, []Miss{{"click 1, 2", "covered"}}, click.Arrived([]adapter.Undelivered{lost, lost}).Missed)
}

// Whatever the reply, a turn either plays something or says why not, stays
// within its time, and leaves nothing down that it does not release.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{"HOLD: right for 2s\nTAP: fire, ,", "DRAG: 1,2 -> 3,4", "TAP: a+b+", "CLICK: 5, 5", "TYPE: x", strings.Repeat("TAP: x\n", 20)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		offer := testOffer()
		got := Read(reply, offer)
		require.True(t, got.Verb != "" || len(got.Missed) > 0)
		down, ticks := map[string]bool{}, 0
		for _, s := range append(got.Steps(offer.Capabilities), adapter.Step{Inputs: got.Releases()}) {
			ticks += s.Ticks
			for _, in := range s.Inputs {
				down[string(in.Kind)+in.Name] = in.Down || in.Value != 0
			}
		}
		require.LessOrEqual(t, ticks, offer.Ticks(MaxLength))
		for name, isDown := range down {
			require.False(t, isDown, name)
		}
	})
}
