package check_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/tester/check"
)

// scenario is a page, the steps taken on it, and what the report has to say.
type scenario struct {
	name  string
	html  string
	steps steps
	says  string
}

func runScenarios(t *testing.T, cause check.Cause, scenarios []scenario) {
	t.Helper()
	t.Parallel()
	s := newSite(t)
	for _, tc := range scenarios {
		t.Run(tc.name, func(t *testing.T) {
			report := s.run(t, `<p id=out></p>`+tc.html, check.Options{}, tc.steps)
			assert.Equal(t, cause, report.Cause, report.Text())
			assert.Contains(t, report.Text(), tc.says)
		})
	}
}

// done makes a click show "Done".
const done = ` onclick="$('out').textContent = 'Do' + 'ne'" `

var pressGo = steps{press("Go"), see("Done")}

func TestWorkingPagesPass(t *testing.T) {
	const spinner = `<button id=b onclick="$('out').textContent = ''; b.disabled = true;
		setTimeout(() => { b.disabled = false; $('out').textContent = ++n == 3 ? 'Jackpot' : 'No win' }, 700)">Spin</button><script>let n = 0</script>`
	runScenarios(t, "", []scenario{
		{"late", `<button id=b hidden` + done + `>Go</button><script>setTimeout(() => b.hidden = false, 800)</script>`, pressGo, ""},
		{"late beside a longer name", `<button>Go back</button><button id=b hidden` + done + `>Go</button><script>setTimeout(() => b.hidden = false, 800)</script>`, pressGo, ""},
		{"enabled late", `<button id=b disabled` + done + `>Go</button><script>setTimeout(() => b.disabled = false, 800)</script>`, pressGo, ""},
		{"uncovered late", `<button` + done + `>Go</button><div id=c style="position:fixed;inset:0"></div><script>setTimeout(() => c.remove(), 800)</script>`, pressGo, ""},
		{"sliding in", `<style>@keyframes in {to {left: 500px}}</style><button style="position:absolute;left:0;animation:in .2s forwards linear"` + done + `>Go</button>
			<script>document.querySelector("button").onmouseover = (e) => e.target.getAnimations().forEach((a) => a.play())</script>`, pressGo, ""},
		{"below the fold", `<div style="height:3000px"></div><button` + done + `>Go</button>`, pressGo, ""},
		{"in a scrolling list", `<div style="height:50px;overflow:auto"><div style="height:150px"></div><button` + done + `>Go</button></div>`, pressGo, ""},
		{"hidden twins", `<button hidden>Go</button><button style="visibility:hidden">Go</button><div style="opacity:0"><button>Go</button></div>
			<button style="position:absolute;left:-9999px">Go</button><div style="height:0;overflow:hidden"><button>Go</button></div>
			<nav style="position:fixed;left:100%"><button>Go</button></nav><button` + done + `>Go</button>`, pressGo, ""},
		{"a twin behind a dialog", `<button>Go</button><dialog id=d><button` + done + `>Go</button></dialog><script>d.showModal()</script>`, pressGo, ""},
		{"a heading with the button's text", `<h1>Go</h1><button` + done + `><span>Go</span></button>`, steps{click(by{Text: "go"}), see("Done")}, ""},
		{"a test id stands in", `<button data-testid=go` + done + `>▶</button>`, steps{click(by{Role: "button", Name: "Go", TestID: "go"}), see("Done")}, ""},
		{"part of a name", `<button` + done + `>Go for it</button>`, pressGo, `matched only part of the button "Go for it"`},
		{"in a frame and a shadow root", `<iframe srcdoc="<div id=h></div><script>h.attachShadow({mode:'open'}).innerHTML = '<button>Go</button>';
			h.onclick = () => h.after('Do', 'ne')</script>"></iframe>`, pressGo, ""},
		{"fields of every kind", `<form onsubmit="$('out').textContent = [...new FormData(this).values()].join('+'); return false">
			<label>Name * <input name=a value=old required></label><label for=s>Land</label><select id=s name=b><option>-<option value=eg>Egypt</select>
			<label><input type=checkbox name=c style="opacity:0;position:absolute"> Terms</label><label><input type=checkbox name=d checked> News</label>
			<label><input type=checkbox name=e value=kept checked> Sound</label><label><input type=radio name=f value=hard> Hard</label>
			<input type=date name=g aria-label=Born><button>Go</button></form>`,
			steps{
				fill("Name", "Zoë"), fill("Land", "egypt"), fill("Terms", "true"), fill("News", "false"), fill("Sound", "true"), click(by{Label: "Hard"}),
				fill("Born", "2001-02-03"), check.Expect{Locator: by{Label: "Land"}, Value: new("Egypt")}, check.Expect{Locator: by{Label: "Terms"}, Value: new("true")},
				press("Go"), see("Zoë+eg+on+kept+hard+2001-02-03"),
			}, ""},
		{"a field that listens for keys", `<input aria-label=Name onkeyup="b.disabled = false"><button id=b disabled` + done + `>Go</button>`,
			steps{fill("Name", "Ann"), press("Go"), see("Done")}, ""},
		{"a form that navigates", `<form method=post action=/welcome><input name=name aria-label=Name><button>Go</button></form>`,
			steps{fill("Name", "u${unique}"), check.Tap{Inputs: []string{"Enter"}}, see("Welcome, u${unique}"), check.Expect{URL: "/welcome"},
				check.ExpectRequests{Method: "post", Contains: "${unique}"}, check.Goto{URL: "/"}, fill("Name", "")}, ""},
		{"a game that shows its own validation", `<form><input id=i required><button type=button onclick="i.checkValidity() || ($('out').textContent = 'Do' + 'ne')">Go</button></form>`, pressGo, ""},
		{"text on a canvas", `<canvas id=c></canvas><script>c.onclick = () => c.getContext("2d").fillText("Pharaoh’s gold", 20, 20)</script>`,
			steps{check.ClickAt{X: 50, Y: 50}, see("pharaoh's gold")}, ""},
		{"text that goes and leaves a canvas", `<canvas></canvas><p id=p>Loading</p><script>setTimeout(() => p.remove(), 500)</script>`,
			steps{gone("Loading")}, ""},
		{"an element for each letter", `<h1 style="display:flex"><i>Y</i><i>O</i><i>U</i><i>&nbsp;</i><i>W</i><i>I</i><i>N</i></h1>`, steps{see("You win")}, ""},
		{"a margin for a space", `<span style="margin-right:8px">Score:</span><b>5</b>`, steps{see("Score: 5")}, ""},
		{"text from a style sheet", `<style>#out::after {content: "You win"}</style>`, steps{see("You win")}, ""},
		{"words with no spaces between them", `<p>恭喜你获胜了</p>`, steps{see("获胜")}, ""},
		{"text that escapes what is folded", `<div style="height:0;overflow:hidden"><p style="position:fixed;top:0">Done</p></div>`, steps{see("Done")}, ""},
		{"text that is out of sight, or inside a word", `<div data-testid=x>banana<div style="max-height:0;overflow:hidden">Help<p>Help</p></div>
			<div style="transform-style:preserve-3d;transform:rotateY(180deg)"><div style="position:absolute;backface-visibility:hidden"><b>Ace</b></div>
			<div style="backface-visibility:hidden;transform:rotateY(180deg)">King</div></div></div>`, steps{gone("NaN"), gone("Help"), gone("Ace"), see("King")}, ""},
		{"an alert", `<button onclick="alert('Do' + 'ne')">Go</button>`, pressGo, ""},
		{"a hold", `<script>let since; onkeydown = (e) => since ??= e.timeStamp; onkeyup = (e) => $('out').textContent = e.code + Math.round((e.timeStamp - since) / 100)</script>`,
			steps{check.Hold{Inputs: []string{"w"}, For: 2 * time.Second}, see("KeyW20")}, ""},
		{"an API slower than the game's own time-out", `<button onclick="const t = setTimeout(() => location = '/welcome', 200);
			fetch('/api/x?delay=700ms').then((r) => r.text()).then((text) => { clearTimeout(t); $('out').textContent = text })">Go</button>`,
			steps{press("Go"), check.Wait{For: time.Second}, see("answered")}, ""},
		{"a repeat with no wait", spinner, steps{check.Repeat{Max: 5, Steps: steps{press("Spin")}, Until: new(see("Jackpot"))}}, ""},
		{"a repeat that wins in its last round", spinner, steps{check.Repeat{Max: 3, Steps: steps{press("Spin")}, Until: new(see("Jackpot"))}}, ""},
		{"a logged error that no check asks about", `<button` + done + `>Go</button><script>console.error("no sound")</script>`, pressGo, "Errors that the game had"},
		{"values in requests", `<script>fetch("/api/a?theme=old%20egypt", {method: "POST", headers: {"X-Theme": "e"}, body: '{"bets":[{"n":12345678901}]}'})</script>`,
			steps{check.ExpectRequests{URL: "/api/*", Contains: "old egypt", Query: map[string]string{"theme": "old egypt"},
				Header: map[string]string{"X-Theme": "e"}, JSON: map[string]string{"bets.0.n": "12345678901"}}, check.ExpectCleanConsole{}}, ""},
	})
}

func TestTheTestsFailures(t *testing.T) {
	const crowded = `<canvas id=c width=600 height=300></canvas><script>const pen = c.getContext("2d"); pen.fillText("Done", 0, 0);
		for (let i = 0; i < 5100; i++) pen.fillText("#", 5 * (i % 120), 5 + 5 * Math.floor(i / 120))</script>`
	runScenarios(t, check.CauseTest, []scenario{
		{"no match", `<button data-testid=s>Start</button>`, pressGo, `On the page: button "Start" (testid "s")`},
		{"several matches", `<button>Go</button><button>Go</button>`, pressGo, `button "Go", number 2 of 2: add data-testid="go-2"`},
		{"unlabelled fields", `<input name=country><p>Player name</p><input>`, steps{fill("Country", "x")}, `add aria-label="Player name"`},
		{"validation", `<form><input aria-label=Land required><button>Go</button></form>`, pressGo, `validation rejected the textbox "Land"`},
		{"covered", `<button>Go</button><div id=tutorial style="position:fixed;inset:0">Read me</div>`, pressGo, `covered by div#tutorial`},
		{"disabled", `<button disabled>Go</button>`, pressGo, "still disabled"},
		{"no such option", `<select aria-label=Land><option>Peru</select>`, steps{fill("Land", "Mars")}, "Peru"},
		{"a value that does not fit", `<input aria-label=Age type=number>`, steps{fill("Age", "old"), see("Done")}, "takes a number"},
		{"a button on a canvas", `<canvas id=c></canvas><script>c.getContext("2d").fillText("Go", 20, 20)</script>`, pressGo, "drawn on a canvas"},
		{"text that cannot be read", `<canvas></canvas><button>Go</button>`, pressGo, "Use a look"},
		{"a missing hook on text that is there", `<p>100</p>`, steps{check.Expect{Locator: by{TestID: "gold", Text: "100"}}}, "no element ever matched"},
		{"no matching request", `<script>fetch("/api/a")</script>`, steps{check.ExpectRequests{URL: "/v2/", Contains: "x"}}, "The game made GET /api/a"},
		{"chance", `<button>Go</button>`, steps{check.Repeat{Max: 2, Chance: true, Steps: steps{press("Go")}, Until: new(see("Done"))}}, "left to chance"},
		{"an idea for a key", `Hi`, steps{check.Tap{Inputs: []string{"restart"}}}, "nor the name of a key"},
		{"a misspelt key after a failed request", `Hi<script>fetch("/api/broken")</script>`, steps{check.Tap{Inputs: []string{"jmup"}}}, "nor the name of a key"},
		{"absent text that could not be read", `<canvas></canvas>`, steps{gone("Game over")}, "Use a look"},
		{"text among more than can be read", crowded, steps{check.Expect{Locator: by{Text: "Done"}, Within: 100 * time.Millisecond}}, "than can be read"},
		{"absent text among more than can be read", crowded, steps{gone("Done")}, "than can be read"},
		{"a repeat until text is absent that could not be read", `<canvas></canvas>`,
			steps{check.Repeat{Max: 1, Steps: steps{check.Wait{For: time.Second}}, Until: new(gone("Game over"))}}, "Use a look"},
		{"a name inside another word", `<button>Cargo</button>`, pressGo, "no visible element matched"},
		{"a failure after part of a name", `<button>How to go</button>`, pressGo, "which may be wrong"},
		{"the start of a word", `<p>Congratulations</p>`, steps{see("Congrat")}, "Write the word in full"},
		{"typing with no focus", `<input aria-label=Name>`, steps{check.Type{Text: "Ann"}, see("Done")}, "use fill"},
		{"a prompt that was answered for it", `<button onclick="prompt('Name?')">Go</button>`, pressGo, "not by the checklist"},
		{"a guessed key", `Hi`, steps{check.Tap{Inputs: []string{"jump"}}, see("Done")}, "its key was a guess"},
		{"a guessed key, and then what was there all along", `Hi`, steps{check.Tap{Inputs: []string{"jump"}}, see("Hi"), gone("Bye"), see("Done")}, "its key was a guess"},
		{"the state of an element that never was", `<button data-testid=spin>Go</button>`,
			steps{check.Expect{Locator: by{TestID: "spn"}, State: check.Enabled}}, "no element had ever matched"},
		{"a body that cannot be read", `<script>fetch("/api/a", {method: "POST", body: new Blob(["egypt"])})</script>`,
			steps{check.ExpectRequests{URL: "/api/", Contains: "egypt"}}, "could not be read"},
		{"an undeclared state", `Hi`, steps{check.Enter{State: "boss"}}, "declares no states"},
		{"a page that is not there", `Hi`, steps{check.Goto{URL: "/nowhere"}, see("Done")}, "404"},
		{"a server that does not answer", `<button onclick="fetch('/api/x?delay=1h')">Go</button>`, pressGo, "had no answer"},
	})
}

func TestTheGamesFailures(t *testing.T) {
	runScenarios(t, check.CauseGame, []scenario{
		{"a button that does nothing", `<button>Go</button>`, pressGo, `"Done" was not on the screen, which read: "Go"`},
		{"a missing element", `Hi`, steps{check.Expect{Locator: by{TestID: "x"}}}, "no visible element matched"},
		{"transparent text", `<div data-testid=x>Hi <b style="opacity:0">Done</b></div>`, steps{see("Done")}, "not on the screen"},
		{"the opposite word", `<p>Disconnected</p>`, steps{see("Connected")}, "Disconnected"},
		{"other numbers", `<p>-100, 1,100 and 100.5</p>`, steps{see("100")}, "not on the screen"},
		{"a longer number", `<p data-testid=x>Gold: 1000</p>`, steps{check.Expect{Locator: by{TestID: "x", Text: "100"}}}, "Gold: 1000"},
		{"text that only we typed", `<input aria-label=Name>`, steps{fill("Name", "Ann"), see("Ann")}, "not on the screen"},
		{"text that only we typed, key by key", `<input aria-label=Name>`, steps{click(by{Label: "Name"}), check.Type{Text: "Ann"}, see("Ann")}, "not on the screen"},
		{"text that only we typed, in capitals", `<input aria-label=Name oninput="value = value.toUpperCase()">`, steps{fill("Name", "Ann"), see("Ann")}, "not on the screen"},
		{"a negative number on its own", `<p>Balance <b data-testid=x>-100</b></p>`, steps{see("100")}, "not on the screen"},
		{"a dialog that stays", `<dialog open>Hi</dialog>`, steps{check.Expect{Locator: by{Role: "dialog"}, State: check.Absent}}, "still there"},
		{"no element after an uncaught error", `<script>boot()</script>`, pressGo, "boot is not defined"},
		{"no element after a failed script", `<script src=/app.js></script>`, pressGo, "app.js"},
		{"no element after a server error", `<script>fetch("/api/broken")</script>`, pressGo, "HTTP 500"},
		{"no element after a dropped connection", `<script>fetch("/api/dropped").catch(() => {})</script>`, pressGo, "ERR_EMPTY_RESPONSE"},
		{"a console error", `<script>console.error("no\u001b[2J sound")</script>`, steps{check.ExpectCleanConsole{}}, `"no[2J sound"`},
		{"a missing picture", `<img src=/bg.png>`, steps{check.ExpectCleanConsole{}}, "bg.png"},
		{"one wrong request", `<script>fetch("/api/a?t=egypt"); fetch("/api/b?t=norse")</script>`,
			steps{check.ExpectRequests{URL: "/api/", Contains: "egypt"}}, "1 of 2 matching requests"},
		{"a value in the Referer alone", `<script>history.pushState(0, "", "/?egypt"); fetch("/api/a")</script>`,
			steps{check.ExpectRequests{URL: "/api/", Contains: "egypt"}}, `lacks "egypt"`},
		{"a password in a wrong request", `<input type=password aria-label=Password onchange="fetch('/api/a', {method: 'POST', body: new URLSearchParams({pw: this.value})})"><button>Go</button>`,
			steps{fill("Password", "hunter 22!"), press("Go"), check.ExpectRequests{URL: "/api/", Contains: "egypt"}}, "its body is pw=[password]"},
		{"a repeat that runs out", `<button>Go</button>`, steps{check.Repeat{Max: 2, Steps: steps{press("Go")}, Until: new(see("Done"))}}, "after 2 rounds"},
	})
}

func TestLaterChecks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const page = `<p id=out></p><button` + done + `>Go</button>`
	chance := check.Repeat{Max: 1, Chance: true, Steps: steps{press("Go")}, Until: new(see("Jackpot"))}
	for name, tc := range map[string]struct {
		checks []steps
		want   []check.Result
		cause  check.Cause
	}{
		"depend on a step that failed":   {[]steps{{press("Stop")}, {see("Done")}}, []check.Result{failed, skipped}, check.CauseTest},
		"depend on a step that was left": {[]steps{{see("Hi"), press("Go")}, {see("Done")}}, []check.Result{failed, skipped}, check.CauseGame},
		"go on after an expectation":     {[]steps{{see("Hi")}, pressGo, {press("Stop")}}, []check.Result{failed, passed, failed}, check.CauseGame},
		"go on after a look":             {[]steps{{check.Look{Rubric: "x"}, press("Go")}, {see("Done")}}, []check.Result{failed, passed}, check.CauseTest},
		"are not blamed for bad luck":    {[]steps{{chance}, {see("Collect")}, {see("Done")}}, []check.Result{failed, failed, passed}, check.CauseTest},
	} {
		t.Run(name, func(t *testing.T) {
			report := s.run(t, page, check.Options{}, tc.checks...)
			assert.Equal(t, tc.want, results(report))
			assert.Equal(t, tc.cause, report.Cause)
		})
	}

	t.Run("ignore", func(t *testing.T) {
		report := s.run(t, `Hi<script>console.error("ResizeObserver loop")</script>`, check.Options{Ignore: []string{"ResizeObserver"}}, steps{check.ExpectCleanConsole{}})
		assert.Equal(t, check.Pass, report.Verdict)
	})

	t.Run("stop when the server has exited", func(t *testing.T) {
		for cause, exit := range map[check.Cause]error{check.CauseGame: &adapter.Fault{Kind: adapter.FaultGone}, check.CauseTest: errors.New("its port was taken")} {
			report := s.run(t, page, check.Options{ServerErr: func() error { return exit }}, steps{press("Stop")}, pressGo)
			assert.Equal(t, cause, report.Cause)
			require.Len(t, report.Findings, 2)
			assert.Equal(t, exit.Error(), report.Findings[1].Text)
		}
	})
}

func TestAnAnswerSlowerThanTheAdapterWaits(t *testing.T) {
	t.Parallel()
	report := newSite(t).run(t, `<p id=out></p><button onclick="const t = setTimeout(() => location = '/welcome', 1000);
		fetch('/api/x?delay=6500ms').then(() => { clearTimeout(t); $('out').textContent = 'Do' + 'ne' })">Go</button>`,
		check.Options{Timeout: 10 * time.Second}, pressGo)
	assert.Equal(t, check.Pass, report.Verdict, report.Text())
}

func TestAScriptOnSomeoneElsesServer(t *testing.T) {
	for status, want := range map[int]check.Cause{0: check.CauseTest, 503: check.CauseTest, 404: check.CauseGame} {
		game := &adaptertest.Fake{OnStep: func(_ context.Context, _ int, _ adapter.Step, obs *adapter.Observation) error {
			obs.Incidents = []adapter.Incident{
				{Kind: adapter.IncidentFailedLoad, Resource: adapter.ResourceScript, Source: "https://cdn.example/sdk.js", Foreign: true, Status: status},
				{Kind: adapter.IncidentError, Text: "SDK is not defined", Foreign: true},
			}
			return nil
		}}
		report, err := check.Run(t.Context(), game, []check.Check{{Steps: steps{see("Done")}}}, check.Options{Timeout: time.Second})
		require.NoError(t, err)
		assert.Equal(t, want, report.Cause, status)
	}
}

func TestAnOutageCountsUntilAnInputIsSeenToWork(t *testing.T) {
	const login = "https://login.example/"
	tap := check.Tap{Inputs: []string{"left"}}
	for want, list := range map[check.Cause]steps{
		check.CauseTest: {tap, tap, see("Done")},
		check.CauseGame: {tap, tap, see("Offline"), tap, see("Done")},
	} {
		taps := 0
		game := &adaptertest.Fake{OnStep: func(_ context.Context, _ int, s adapter.Step, obs *adapter.Observation) error {
			if len(s.Inputs) > 0 && s.Inputs[0].Down {
				if taps++; taps == 1 {
					obs.Incidents = []adapter.Incident{{Kind: adapter.IncidentBlocked, Source: login}}
				}
			}
			if taps > 0 {
				obs.Text = []string{"Offline"}
			}
			return nil
		}}
		report, err := check.Run(t.Context(), game, []check.Check{{Steps: list}}, check.Options{Timeout: time.Second})
		require.NoError(t, err)
		assert.Equal(t, want, report.Cause, report.Text())
	}
}
