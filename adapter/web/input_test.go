package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/keys"
)

func TestKeysArriveAsFromAKeyboard(t *testing.T) {
	r := play(t, `<script>onkeydown = onkeyup = (e) => e.isTrusted && log(e.type, JSON.stringify(e.key), e.code, e.keyCode, e.shiftKey ? "shift" : "-")</script>`)
	for name, want := range map[string]string{
		"R": `"r" KeyR 82 -`, "7": `"7" Digit7 55 -`, "?": `"?" Slash 191 shift`, "Space": `" " Space 32 -`, "Enter": `"Enter" Enter 13 -`,
		"ArrowRight": `"ArrowRight" ArrowRight 39 -`, "PageUp": `"PageUp" PageUp 33 -`, "F2": `"F2" F2 113 -`, "Numpad4": `"4" Numpad4 100 -`,
		"ControlRight": `"Control" ControlRight 17 -`, "É": `"é"  0 -`, "Tab": `"Tab" Tab 9 -`,
	} {
		obs := r.tap(name)
		assert.Equal(t, []string{"keydown " + want, "keyup " + want}, obs.Events)
		assert.Empty(t, obs.Undelivered)
	}
	assert.Equal(t, []string{`keydown "Shift" ShiftLeft 16 shift`, `keydown "R" KeyR 82 shift`},
		r.step(1, key("Shift", true), key("R", true), key("R", true), key("X", false)).Events)
}

func TestTapSpansAPoll(t *testing.T) {
	r := play(t, `<script>
		let down = false;
		onkeydown = onmousedown = () => (down = true);
		onkeyup = onmouseup = () => (down = false);
		(function poll() { if (down) log("down"); requestAnimationFrame(poll) })();
	</script>`)
	assert.Equal(t, []string{"down", "down"}, r.tap("A").Events)
	assert.Equal(t, []string{"down", "down"}, r.click(9, 9).Events)
}

func TestActionsAndAxes(t *testing.T) {
	r := play(t, `<script>
		Object.assign(__hearthProbe, {actions: ["jump", "fire", "pray"], axes: ["steer", "aim"], keys: {fire: "x", "steer+": "D", "steer-": "a"}});
		onkeydown = onkeyup = (e) => log(e.type, e.code);
	</script>`)
	assert.Equal(t, []adapter.Action{{Name: "jump", Key: "Space"}, {Name: "fire", Key: "X"}, {Name: "pray", Unbound: true}}, r.Capabilities().Actions)
	assert.Equal(t, []adapter.Axis{{Name: "steer", Plus: "D", Minus: "A"}, {Name: "aim", Unbound: true}}, r.Capabilities().Axes)
	act := func(name string, down bool) adapter.Input {
		return adapter.Input{Kind: adapter.InputAction, Name: name, Down: down}
	}
	steer := func(value float64) adapter.Input {
		return adapter.Input{Kind: adapter.InputAxis, Name: "steer", Value: value}
	}
	obs := r.step(1, act("fire", true), key("X", true), act("fire", false), steer(1), steer(-0.5), steer(0), act("pray", true))
	assert.Equal(t, []string{"keydown KeyX", "keydown KeyD", "keyup KeyD", "keydown KeyA", "keyup KeyA"}, obs.Events)
	require.Len(t, obs.Undelivered, 1)
	assert.Equal(t, act("pray", true), obs.Undelivered[0].Input)
}

func TestOwnersActionsReplaceTheGuesses(t *testing.T) {
	guessed := play(t, "").Capabilities().Actions
	require.Len(t, guessed, 6)
	assert.Equal(t, adapter.Action{Name: "jump", Key: "Space", Guessed: true}, guessed[4])

	a := newAdapter(t, shared.dir, web.Options{Actions: map[string]keys.Key{"fire": "x", "dash": "C", "steer+": "KeyD"}})
	caps := open(t, a, adapter.OpenOptions{Keys: map[string]keys.Key{"dash": "space"}}).Capabilities()
	assert.Equal(t, []adapter.Action{{Name: "dash", Key: "Space"}, {Name: "fire", Key: "X"}}, caps.Actions)
	assert.Equal(t, []adapter.Axis{{Name: "steer", Plus: "D"}}, caps.Axes)
}

func TestTyping(t *testing.T) {
	r := play(t, `<form onsubmit="log(field.value); return false"><input id=field autofocus></form>`)
	obs := r.step(1, adapter.Input{Kind: adapter.InputText, Text: "Zoë, 42% 🙂\n"})
	assert.Equal(t, []string{"Zoë, 42% 🙂"}, obs.Events)
	assert.Empty(t, obs.Undelivered)
}

func TestPointer(t *testing.T) {
	r := play(t, `<script>onmousedown = onmouseup = onmousemove = oncontextmenu = (e) => log(e.type, e.clientX * devicePixelRatio, e.clientY, e.buttons)</script>`)
	assert.Equal(t, []string{
		"mousemove 10 20 0", "mousedown 10 20 1", "mousemove 20 20 1", "mousemove 30 20 1", "mousemove 40 20 1", "mousemove 50 20 1", "mouseup 50 20 0",
	}, r.steps(r.Capabilities().Drag(10, 20, 50, 20, 9)...).Events)
	assert.Contains(t, r.steps(r.Capabilities().Click(adapter.ButtonRight, 319, 239, 4)...).Events, "mousedown 319 239 2")
	obs := r.click(320, 10)
	assert.Empty(t, obs.Events)
	assert.Len(t, obs.Undelivered, 3)
}

func TestKeysReachAFrameOrACanvasWithNoClick(t *testing.T) {
	const inner = preamble + `<canvas tabindex=0></canvas><script>
		const canvas = document.querySelector("canvas");
		canvas.onkeydown = (e) => setTimeout(() => { log(e.code); document.body.style.background = "red" }, 30);
		onclick = () => log("click");
	</script>inside`
	other := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, inner) })
	for name, page := range map[string]string{
		"canvas":       inner,
		"frame":        `<iframe src=inner.html width=300 height=200></iframe>`,
		"other origin": `<iframe src="` + other + `" width=300 height=200></iframe>`,
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t, onShared(t, files{"index.html": page, "inner.html": inner}), adapter.OpenOptions{})
			obs := r.tap("K")
			assert.Empty(t, obs.Undelivered)
			assert.Equal(t, []string{"KeyK"}, obs.Events)
			assert.Equal(t, []string{"inside"}, obs.Text)
			assert.Equal(t, "#ff0000", r.pixel(100, 100))
		})
	}
}

func TestKeysArriveRightAfterANavigation(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/isolated" { // and so in another process
			w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		}
		fmt.Fprint(w, preamble+`<script>onkeyup = (e) => (e.key == "Enter" ? (location = "/isolated") : log(location.pathname))</script>`)
	})
	r := open(t, newAdapter(t, server, web.Options{Viewport: small}), adapter.OpenOptions{})
	for range 5 {
		r.tap("Enter")
		assert.Equal(t, []string{"/isolated"}, r.tap("A").Events)
		r.step(0, adapter.Input{Kind: adapter.InputGoto, Text: "/"})
		assert.Equal(t, []string{"/"}, r.tap("A").Events)
	}
}

func TestKeyThatNoFrameSeesIsUndelivered(t *testing.T) {
	obs := play(t, `<iframe sandbox srcdoc="no scripts here" width=300 height=200></iframe>`).step(1, key("A", true))
	require.Len(t, obs.Undelivered, 1)
	assert.Contains(t, obs.Undelivered[0].Reason, "no frame of the page received it")
}

func TestSpaceDoesNotScrollTheGameAway(t *testing.T) {
	r := play(t, `<div style="height: 3000px"></div><script>
		onkeydown = onkeypress = (e) => log(e.type, e.defaultPrevented);
		__hearthProbe.stats = () => ({scrollY});
	</script>`)
	assert.Equal(t, []string{"keydown false", "keypress false"}, r.tap("Space").Events)
	r.tap("ArrowDown")
	r.picture()
	assert.Equal(t, map[string]float64{"scrollY": 0}, r.step(1).Stats)
}

func TestViewportFitsTheGame(t *testing.T) {
	for name, c := range map[string]struct {
		body string
		want adapter.Size
	}{
		"tall canvas": {`<canvas width=800 height=600 style="margin-top: 16px"></canvas><p style="height: 2000px">`, adapter.Size{Width: 960, Height: 616}},
		"centred":     {`<div style="position: fixed; top: 50%; translate: 0 -50%"><canvas width=800 height=600 style="display: block; margin-bottom: 38px">`, adapter.Size{Width: 960, Height: 638}},
		"endless":     {`<div style="width: 9px; height: 9000px"></div>`, adapter.Size{Width: 960, Height: 1200}},
		"responsive":  {`<canvas style="margin-top: 8px; width: 100vw; height: 100vh"></canvas>`, adapter.Size{Width: 960, Height: 540}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := files{"index.html": preamble + `<script>document.write(innerHeight)</script><br style="display: none">` + `<div style="position: absolute; top: 0">` + c.body}.write(t, t.TempDir())
			a := newAdapter(t, dir, web.Options{})
			fitted := open(t, a, adapter.OpenOptions{})
			require.Equal(t, c.want, fitted.Capabilities().Viewport)
			assert.Equal(t, fitted.picture(), open(t, a, adapter.OpenOptions{Viewport: c.want}).picture())
		})
	}
}

func TestWaysOutOfTheGameAreBlocked(t *testing.T) {
	elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/frame", r.URL.Path, "the browser left the game")
		fmt.Fprint(w, `<body style="height: 99px" onclick="top.location = '/top'">`)
	})
	r := play(t, `<style>a, iframe { display: block; height: 50px }</style>
		<a href="`+elsewhere+`/link">link</a><a target=_blank href="`+elsewhere+`/blank">blank</a>
		<a onclick="window.open('`+elsewhere+`/popup').focus()">popup</a><iframe src="`+elsewhere+`/frame"></iframe>`)
	r.step(0, adapter.Input{Kind: adapter.InputGoto, Text: "#shop"})
	for i, want := range []string{
		"a navigation out of the game was blocked @" + elsewhere + "/link",
		"a navigation out of the game was blocked @" + elsewhere + "/blank",
		"a pop-up was blocked @" + elsewhere + "/popup",
		"a navigation out of the game was blocked @" + elsewhere + "/top",
	} {
		obs := r.click(20, 20+50*i)
		if len(obs.Incidents) == 0 && i == 3 { // this one takes the browser a moment
			obs = r.until(func(obs adapter.Observation) bool { return len(obs.Incidents) > 0 })
		}
		assert.Equal(t, []string{"blocked: " + want}, summary(obs.Incidents))
		assert.Equal(t, []string{"link", "blank", "popup"}, obs.Text)
	}
}

func TestThereIsNoPageToGoBackTo(t *testing.T) {
	r := play(t, `the game<script>onkeydown = () => history.back(); onkeyup = () => log(history.length)</script>`)
	obs := r.tap("A")
	assert.Equal(t, []string{"1"}, obs.Events)
	assert.Equal(t, []string{"the game"}, obs.Text)
}

func TestDragAndDrop(t *testing.T) {
	r := play(t, `<div draggable=true style="height: 50px">card</div><div style="height: 150px" ondragover="return false" ondrop="log('drop')"></div>`)
	assert.Equal(t, []string{"drop"}, r.steps(r.Capabilities().Drag(20, 20, 120, 150, 12)...).Events)
}

func TestPointerLockIsEmulated(t *testing.T) {
	r := play(t, `<canvas id=view></canvas><script>
		view.onclick = () => view.requestPointerLock();
		document.onpointerlockchange = () => log("locked", document.pointerLockElement === view);
		onmousemove = (e) => document.pointerLockElement && log("turn", e.movementX);
	</script>`)
	obs := r.click(10, 10)
	assert.Equal(t, []string{"locked true"}, obs.Events)
	assert.Equal(t, []string{"emulated: pointer lock was emulated, which does not affect play"}, summary(obs.Incidents))
	assert.Equal(t, []string{"turn 25"}, r.step(1, adapter.Input{Kind: adapter.InputMove, X: 35, Y: 10}).Events)
	assert.Equal(t, []string{"locked false"}, r.tap("Escape").Events)
}

func TestDialogsAreAnswered(t *testing.T) {
	a := onShared(t, files{"index.html": preamble + `<script>
		log(prompt("Name?"), confirm("Sure?"));
		onkeydown = () => setTimeout(() => { alert("Over"); log(prompt("Again?", "yes"), confirm("Sure?")) });
	</script>`})
	obs := open(t, a, adapter.OpenOptions{Answers: []string{"Ada", "cancel"}}).tap("A")
	assert.Equal(t, []string{"Ada false", "yes true"}, obs.Events)
	var said []string
	for _, in := range obs.Incidents {
		said = append(said, fmt.Sprint(in.Kind, " ", in.Text, " ", in.Answer))
	}
	assert.Equal(t, []string{"dialog Name? Ada", "dialog Sure? cancel", "dialog Over ok", "dialog Again? yes", "dialog Sure? ok"}, said)
}

func TestDropDownListOpensInThePicture(t *testing.T) {
	r := play(t, `<select onchange="log(value)" style="height: 20px"><option>easy<option style="background: red; height: 150px">hard</select>`)
	assert.Equal(t, []string{"emulated: a drop-down list was drawn within the page, in a plain style, and works as usual"}, summary(r.click(20, 10).Incidents))
	assert.Equal(t, "#ff0000", r.pixel(20, 70))
	assert.Equal(t, []string{"hard"}, r.click(20, 70).Events)
	assert.Equal(t, "#ffffff", r.pixel(20, 70))
}

func TestPickersDoNotStallARun(t *testing.T) {
	for name, control := range map[string]string{
		"list":     `<select><option>a<option>b</select>`,
		"colour":   `<input type=color>`,
		"date":     `<input type=date style="width: 40px">`,
		"file":     `<input type=file>`,
		"scripted": `<button onclick="list.showPicker()">Pick</button><select id=list><option>a</select>`,
	} {
		t.Run(name, func(t *testing.T) {
			r := play(t, control+`<script>onkeyup = (e) => log(e.code)</script>`)
			r.click(30, 10)
			for _, name := range []string{"Escape", "Space", "ArrowDown", "Enter", "F4"} {
				r.picture()
				assert.Equal(t, []string{name}, r.tap(name).Events)
			}
			r.picture()
		})
	}
}
