package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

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

func TestInputsThatWeCannotSend(t *testing.T) {
	const on = `<canvas id=view></canvas><p id=card>card</p><p id=away hidden></p><script>
		const act = () => log("act"), on = (target, types, listener = act) => types.split(" ").forEach((type) => target.addEventListener(type, listener));`
	for script, want := range map[string][]string{
		`card.ondblclick = act`:                                                                    {"double clicks"},
		`on(view, "click", (e) => e.detail === 2 && act())`:                                        {"double clicks"},
		`on(window, "wheel keydown")`:                                                              {"the mouse wheel"},
		`on(view, "touchstart"); on(card, "click")`:                                                {"touches"},
		`navigator.getGamepads()`:                                                                  {"a gamepad"},
		`card.__reactProps$a = {onDoubleClick: act}`:                                               {"double clicks"},
		`card._reactListeningA = true; on(card, "dblclick wheel")`:                                 nil,
		`away.ondblclick = act`:                                                                    nil,
		`on(card, "dblclick"); card.removeEventListener("dblclick", act)`:                          nil,
		`on(document, "dblclick wheel touchstart", function (e) { e.preventDefault(); })`:          nil,
		`on(view, "mousedown touchstart"); on(window, "wheel"); navigator.getGamepads() // engine`: nil,
		`on(window, "keydown touchstart gamepadconnected")`:                                        nil,
	} {
		t.Run(script, func(t *testing.T) {
			assert.Equal(t, want, play(t, on+script+"\n</script>").step(0).Page.Unsendable)
		})
	}
}
