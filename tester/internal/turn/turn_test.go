package turn

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
)

func testOffer() Offer {
	return Offer{Taken: 9, Capabilities: adapter.Capabilities{
		Tick: time.Second / 60, Senses: adapter.SenseText, Keyboard: true, Pointer: true, Viewport: adapter.Size{Width: 960, Height: 540},
		Actions: []adapter.Action{{Name: "left", Key: "ArrowLeft"}, {Name: "right"}, {Name: "fire"}, {Name: "fly", Unbound: true}},
		Inputs:  []adapter.InputKind{adapter.InputDoubleClick, adapter.InputWheel, adapter.InputReload, adapter.InputPad},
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
		{"HOLD: right for 60s", "hold right for 1m0s", nil},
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

		{"HOLD: right for 3s\nTHEN HOLD: right, left for 400ms\nTHEN TAP: Space 8 times every 400ms\nTHEN WAIT until \"Level 2\" for 60s",
			`hold right for 3s, then hold right, left for 400ms, then tap Space 8 times every 400ms, then wait until "Level 2" for 1m0s`, nil},
		{"1. **TAP:** a\r\n2. **THEN TAP: b**\r\n3. **THEN** `TAP: c`\r\n- Then tap: d\nTHEN: TAP: e\nTHEN\nTAP: f", "tap A, then tap B, then tap C, then tap D, then tap E, then tap F", nil},
		{"HOLD: right for 1s, THEN TAP: fire then WAIT for 1s THEN DONE", "hold right for 1s, then tap fire, then wait for 1s, then done", nil},
		{"TAP: fire\nThen wait.\nThen I will see.", "tap fire", nil},
		{"I jump, then TAP: fire.\nHOLD: right", "hold right", nil},
		{"TYPE: now THEN TAP: x\nTHEN TAP: Enter", `type "now THEN TAP: x", then tap Enter`, nil},
		{"<think>TAP: a\nTHEN TAP: b</think>TAP: fire", "tap fire", nil},
		{"THEN TAP: fire", "tap fire", nil},
		{"TAP: dodge\nTHEN TAP: fire", "nothing, then tap fire", []string{"dodge"}},
		{"TAP: a\nTHEN RELEASE: a", "tap A", []string{"RELEASE: a"}},
		{"Double click: 1, 2 THEN", "nothing", []string{"1, 2 THEN"}},
		{"DOUBLE-CLICK: 1, 2\nTHEN SCROLL: 3, 4 up by 300px THEN RELOAD", "double-click 1, 2, then scroll 3, 4 by -300, then reload", nil},
		{"SCROLL: 3, 4", "nothing", []string{"3, 4"}},
		{"Scroll: zoom, the help says.\nTAP: fire", "tap fire", nil},
		{"Out of ammo. Reload.\nTAP: F5", "tap F5", nil},
		{"Reload.", "nothing", []string{""}},
		{"**RELOAD**", "reload", nil},
		{"HOLD: PAD.LX-, pad.a", "hold pad.lx-, pad.a", nil},
		{"DONE\nTHEN TAP: a", "done", []string{"tap a"}},
		{"HOLD: right for 1s\nTAP: fire\nCLICK: 1, 2 3 times\nTHEN HOLD: left\nPRESS: 5, 6 for 200ms",
			"hold right for 1s and tap fire and click 1, 2 3 times every 200ms, then hold left and press 5, 6 for 200ms", nil},
		{"CLICK: 1, 2\nHOLD: right", "click 1, 2", []string{"hold right"}},
		{"PRESS: (30, 20) for 2s (to charge)", "press 30, 20 for 2s", nil},
		{"PRESS: Space", "nothing", []string{""}},
		{"TAP: 2 2 times every 1s (to pick)", "tap 2 2 times every 1s", nil},
		{"TAP: fire 1 times", "tap fire", nil},
		{"TAP: fire 0 times", "nothing", []string{"fire 0 times"}},
		{"CLICK: 30, 20, 5 times every 10ms", "click 30, 20 5 times every 67ms", nil},
		{`It loads. WAIT until "Score: 10. Well done!"`, `wait until "Score: 10. Well done!"`, nil},
		{"HOLD: right for 5s until “Boss (2)”", `hold right until "Boss (2)" for 5s`, nil},
		{"**WAIT** until still", "wait until still", nil},
		{"Wait until the screen changes for up to 2 minutes.", "wait until change for 2m0s", nil},
		{"HOLD: right until the ledge for 5s", "nothing", []string{"right until the ledge for 5s"}},
		{"WAIT until it has loaded", "nothing", []string{"until it has loaded"}},
		{"Wait until the door opens, it says.\nTAP: fire", "tap fire", nil},
		{`TYPE: wait until "dawn"`, `type "wait until \"dawn\""`, nil},
		{"REWIND: 3", "rewind to picture 3", nil},
		{"REWIND to picture 9\nTHEN TAP: fire", "rewind to picture 9, then tap fire", nil},
		{"REWIND: 10\nTHEN TAP: fire", "nothing", []string{"rewind 10", "tap fire"}},
		{"TAP: fire\nTHEN REWIND: 2", "tap fire", []string{"rewind 2"}},
		{"The help reads:\nRewind: R\nTAP: fire", "tap fire", nil},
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
	for _, reply := range []string{"TAP: R", "TYPE: hello", "CLICK: 1, 1", "ENTER: boss-2", `WAIT until "x"`, "REWIND: 1", "RELOAD", "TAP: pad.a", "SCROLL: 1, 1 by 1", "DOUBLECLICK: 1, 1"} {
		got := Read(reply, Offer{})
		assert.Equal(t, "nothing", got.String(), reply)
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
	got := asked.Arrived([]adapter.Undelivered{{Input: asked.Actions()[0].Taps[0].Press, Reason: "no focus"}})
	assert.Equal(t, "hold right", got.String())
	assert.Equal(t, []Miss{{"fire", "no focus"}}, got.Missed)

	click := Read("CLICK: 1, 2", testOffer())
	lost := adapter.Undelivered{Input: click.Uses()[0].Press, Reason: "covered"}
	assert.Equal(t, []Miss{{"click 1, 2", "covered"}}, click.Arrived([]adapter.Undelivered{lost, lost}).Missed)
}

// play returns the steps of a turn's parts in words, and what is still down after them.
func play(t Turn, caps adapter.Capabilities) (steps []string, ticks int, down []adapter.Input) {
	var held adapter.Held
	for _, p := range t.Parts {
		for _, s := range p.Steps(caps, held.Presses()) {
			held.Track(s.Inputs...)
			steps, ticks = append(steps, fmt.Sprint(s.Inputs, s.Ticks)), ticks+s.Ticks
		}
	}
	return steps, ticks, held.Presses()
}

func TestSteps(t *testing.T) {
	for reply, want := range map[string][]string{
		"HOLD: right for 1s\nTHEN HOLD: right, left for 100ms\nTHEN HOLD: left\nTHEN WAIT": {
			"[press right] 60", "[press left] 6", "[release right] 30", "[release left] 30",
		},
		"TAP: fire\nTHEN TAP: fire": {"[press fire] 2", "[release fire] 4", "[press fire] 2", "[release fire] 4"},
		"HOLD: right for 1s\nTAP: fire 2 times every 400ms": {
			"[press right press fire] 2", "[release fire] 22", "[press fire] 2", "[release fire] 34",
		},
		"HOLD: steer+\nTHEN HOLD: steer-": {"[set steer to 1] 30", "[set steer to -1] 30"},
		"HOLD: right for 1s\nPRESS: 5, 6 for 200ms": {
			"[press right move the pointer to 5, 6] 1", "[press the left button at 5, 6] 11", "[release the left button at 5, 6] 48",
		},
		"PRESS: 5, 6\nTHEN PRESS: 7, 8\nTHEN WAIT": {
			"[move the pointer to 5, 6] 1", "[press the left button at 5, 6] 29", "[move the pointer to 7, 8] 30", "[release the left button at 7, 8] 30",
		},
	} {
		got, _, _ := play(Read(reply, testOffer()), testOffer().Capabilities)
		assert.Equal(t, want, got, reply)
	}
}

func TestEachPressIsAMoveInATurnBasedGame(t *testing.T) {
	offer := testOffer()
	offer.Tick = 0
	got, _, _ := play(Read("TAP: fire 2 times every 1ms\nTHEN HOLD: left until change for 1s\nTHEN WAIT for 9s", offer), offer.Capabilities)
	assert.Equal(t, []string{
		"[press fire release fire] 1", "[press fire release fire] 1", "[press left] 1", "[release left press left] 1", "[release left] 1",
	}, got)
}

func TestLimits(t *testing.T) {
	long := Read("WAIT for 100s\nTHEN TAP: fire 100 times every 1s\nTHEN TAP: left", testOffer())
	assert.Equal(t, "wait for 1m40s, then tap fire 20 times every 1s", long.String())
	assert.Len(t, long.Adjusted, 1, "what was shortened did arrive")
	assert.Equal(t, "tap left", long.Missed[0].What)

	fast := Read("TAP: a 3 times every 1ms\nTHEN TAP: b 3 times every 1ms", testOffer())
	assert.Len(t, fast.Adjusted, 1, "it is told once")

	many := Read("TAP: a"+strings.Repeat("\nTHEN TAP: b", 30), testOffer())
	assert.Len(t, many.Parts, 20)
	assert.Len(t, many.Missed, 1)
}

// Whatever the reply, a turn either plays something or says why not, stays
// within its time, and leaves down only what its last part holds.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"HOLD: right for 2s\nTAP: fire, ,", "DRAG: 1,2 -> 3,4", "TAP: a+b+", "CLICK: 5, 5", "TYPE: x", strings.Repeat("TAP: x\n", 20),
		"REWIND: 1\nTHEN HOLD: left until \"a\" for 999s\nPRESS: 1, 2 for 1s THEN TAP: a 999999 times every 0ms",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		offer := testOffer()
		got := Read(reply, offer)
		require.True(t, got.String() != "nothing" || len(got.Missed) > 0)
		_, ticks, down := play(got, offer.Capabilities)
		// A gesture takes a few ticks, however short its part is.
		require.LessOrEqual(t, ticks, offer.Ticks(MaxLength)+8*maxParts)
		if len(down) > 0 {
			require.LessOrEqual(t, len(down), len(got.Parts[len(got.Parts)-1].held()))
		}
	})
}

// A game's help and a tester's prose use our verbs too.
func TestWordsThatOnlyLookLikeInstructionsDisplaceNone(t *testing.T) {
	for _, prose := range []string{
		"Press: 1 2 3 to choose a weapon", "REWIND: R", "REWIND 3 left", "Rewind: 3", "Scroll: 1, 2 or 3 notches",
		"Double-click: 2 2s merge", "Then move: the guard is asleep.", "Then type: your name, it says.", "Wait until still.",
	} {
		for _, instruction := range []string{"TAP: fire", "WAIT for 3s", "CLICK: 5, 5", "DONE"} {
			want := Read(instruction, testOffer()).String()
			for _, reply := range []string{prose + "\n" + instruction, instruction + "\n" + prose} {
				assert.Equal(t, want, Read(reply, testOffer()).String(), reply)
			}
		}
	}
}

func TestProseAboutTypingHidesNoInstruction(t *testing.T) {
	assert.Equal(t, "right-click 3, 4", Read("Then type: your name. RIGHT CLICK: 3, 4", testOffer()).String())
}

func TestWhatIsTypedIsTypedAsWritten(t *testing.T) {
	for _, text := range []string{"WAIT until change", "double click: here", `wait until "dawn"`, "\uE0000"} {
		for _, before := range []string{"TYPE: ", "A form. TYPE: ", "TAP: Tab\nTHEN TYPE: "} {
			actions := Read(before+text, testOffer()).Actions()
			assert.Equal(t, text, actions[len(actions)-1].Text)
		}
	}
}

func TestAReplyCannotMultiplyItsOwnText(t *testing.T) {
	reply := `WAIT until "` + strings.Repeat("a", 1000) + "\"\n" + strings.Repeat("xuntil \"\uE0000\"\n", 100)
	size := 0
	for _, s := range statements(reply) {
		size += len(s.Source)
	}
	assert.Less(t, size, 2*len(reply))
}
