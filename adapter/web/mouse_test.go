package web_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
)

func TestEveryPressFollowsOneMove(t *testing.T) {
	r := play(t, `<script>onmousemove = onmousedown = onmouseup = (e) => log(e.type)</script>`)
	click := []string{"mousemove", "mousedown", "mouseup"}
	assert.Equal(t, click, r.click(30, 30).Events)
	assert.Equal(t, click, r.click(30, 30).Events)
	press := adapter.Input{Kind: adapter.InputButton, Name: adapter.ButtonLeft, Down: true, X: 30, Y: 30}
	assert.Equal(t, click, r.steps(r.Capabilities().Tap([]adapter.Input{press}, 3)...).Events)
}

func TestDropOnATargetThatOnlyTheLastMoveReaches(t *testing.T) {
	for name, start := range map[string]string{"a card that stays": "", "a card that hides": `setTimeout(() => (card.hidden = true))`} {
		t.Run(name, func(t *testing.T) {
			r := play(t, `<div id=card draggable=true style="width: 40px; height: 40px">card</div>
				<div id=pile style="position: absolute; left: 290px; top: 0; width: 20px; height: 40px"></div><script>
				card.ondragstart = (e) => { e.dataTransfer.setData("text/plain", "ace"); `+start+` };
				pile.ondragover = (e) => e.preventDefault();
				pile.ondrop = (e) => log(e.dataTransfer.getData("text/plain"), e.isTrusted);
				card.ondragend = (e) => { log("end"); card.hidden = false };
			</script>`)
			drag := func(toX int) []string { return r.steps(r.Capabilities().Drag(20, 20, toX, 20, 12)...).Events }
			for range 5 {
				assert.Equal(t, []string{"ace true", "end"}, drag(300))
				assert.Equal(t, []string{"end"}, drag(200))
			}
		})
	}
}

func TestWhatTheGameListensFor(t *testing.T) {
	const on = `<canvas id=view></canvas><p id=card>card</p><script>
		const act = () => log("act"), on = (target, types, listener = act) => types.split(" ").forEach((type) => target.addEventListener(type, listener));`
	for script, want := range map[string]struct{ listening, unsendable string }{
		`card.ondblclick = act`:                                                                    {"[double-click]", "[]"},
		`on(view, "click", (e) => e.detail === 2 && act())`:                                        {"[double-click]", "[]"},
		`on(window, "wheel keydown resize"); onblur = act; on(document, "visibilitychange")`:       {"[blur hide resize wheel]", "[]"},
		`on(view, "touchstart"); on(card, "click")`:                                                {"[touch]", "[touches]"},
		`navigator.getGamepads()`:                                                                  {"[pad]", "[a gamepad]"},
		`card.__reactProps$a = {onDoubleClick: act}`:                                               {"[double-click]", "[]"},
		`card._reactListeningA = true; on(card, "dblclick wheel")`:                                 {"[]", "[]"},
		`on(card, "dblclick"); card.removeEventListener("dblclick", act)`:                          {"[]", "[]"},
		`on(document, "dblclick wheel touchstart", function (e) { e.preventDefault(); })`:          {"[]", "[]"},
		`on(view, "mousedown touchstart"); on(window, "wheel"); navigator.getGamepads() // engine`: {"[pad touch wheel]", "[]"},
		`on(view, "touchstart", { handleEvent(e) { act(e); } })`:                                   {"[touch]", "[touches]"},
		`on(view, "pointerdown")`:                                                                  {"[touch]", "[]"},
		`on(window, "keydown touchstart gamepadconnected")`:                                        {"[pad touch]", "[]"},
	} {
		t.Run(script, func(t *testing.T) {
			obs := play(t, on+script+"\n</script>").step(0)
			assert.Equal(t, want.listening, fmt.Sprint(obs.Listening))
			assert.Equal(t, want.unsendable, fmt.Sprint(obs.Page.Unsendable))
		})
	}
}

func TestDoubleClick(t *testing.T) {
	r := play(t, `<script>onclick = ondblclick = (e) => log(e.type, e.detail, e.isTrusted)</script>`)
	assert.Equal(t, []string{"click 1 true", "click 2 true", "dblclick 2 true"}, r.steps(r.Capabilities().DoubleClick(20, 20, 8)...).Events)
}

func TestTheWheelArrivesAndScrollsWithinItsStep(t *testing.T) {
	r := play(t, `<div style="height:9000px"></div><script>
		onwheel = (e) => log("wheel", e.deltaY, e.clientX, e.isTrusted);
		onscroll = () => log("at", scrollY)</script>`)
	for i := 1; i <= 10; i++ {
		turn := adapter.Input{Kind: adapter.InputWheel, Value: 120, X: 30, Y: 40}
		assert.Equal(t, []string{"wheel 120 30 true", fmt.Sprint("at ", 120*i)}, r.step(0, turn).Events)
	}
	require.NoError(t, r.Close())

	r = play(t, `<body style="overflow:hidden;height:900px"><div id=list style="height:100px;overflow:auto"><p style="height:150px;margin:0"></div>
		<script>onkeydown = () => log(list.scrollTop, scrollY)</script>`)
	turn := adapter.Input{Kind: adapter.InputWheel, Value: 120, X: 30, Y: 40}
	assert.Equal(t, []string{"50 0"}, r.step(0, turn, turn, key("A", true)).Events, "only what a player could scroll is scrolled")
}
