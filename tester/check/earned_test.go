package check_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/tester/check"
)

var tapKey = check.Tap{Inputs: []string{"ArrowLeft"}}

func until(rounds int, outcome check.Expect, list ...check.Step) check.Step {
	return check.Repeat{Max: rounds, Steps: list, Until: &outcome}
}

func TestTheGameFailsWithoutBeingAsked(t *testing.T) {
	runScenarios(t, check.CauseGame, []scenario{
		{"an error at the start", `<button` + done + `>Go</button><script>null.x</script>`, pressGo, "as the game started: the game had an uncaught error"},
		{"an error in a step", `<button onclick="$('out').textContent = 'Done'; null.x">Go</button>`, pressGo, `step 1 (click {role: button, name: "Go"}): the game had an uncaught error`},
		{"a rejected promise", `Hi<script>onkeydown = async () => null.x</script>`, steps{tapKey, see("Hi")}, "TypeError"},
		{"an error that the engine logs", `Hi<script>console.error("NullReferenceException: no player")</script>`, steps{see("Hi")}, "a script error"},
		{"a script that is missing", `Score: 0<script src=/game.js></script>`, steps{tapKey, gone("Game over")}, "game.js"},
		{"typographic quotes", `Game over`, steps{gone("“Game over”")}, "still there"},
		{"typographic quotes around a test id", `<p data-testid=x>Hi</p>`, steps{check.Expect{Locator: by{TestID: "‘x’"}, State: check.Absent}}, "still there"},
		{"digits that are far apart", `<canvas id=c></canvas><script>const pen = c.getContext("2d"); pen.fillText("2", 20, 20); pen.fillText("4", 120, 20)</script>`,
			steps{see("24")}, "not on the screen"},
	})
}

func TestRunsThatCouldNotHaveFailed(t *testing.T) {
	runScenarios(t, check.CauseTest, []scenario{
		{"no expectation", `<button>Go</button>`, steps{press("Go"), check.Wait{For: time.Second}}, "showed only that the game did not crash"},
		{"an until that held all along", `<button>Go</button>Jackpot`, steps{until(2, see("Jackpot"), press("Go"))}, "already held before the first round"},
		{"an until that held only before", `<button onclick="p.remove()">Go</button><p id=p>Jackpot</p>`, steps{until(1, see("Jackpot"), press("Go"))}, "already held"},
		{"absence from a game that does nothing", `Score: 0`, steps{tapKey, gone("Game over")}, "the screen never changed"},
		{"absence from an empty page", ``, steps{gone("Game over")}, "anything at all would be absent"},
		{"absence with other punctuation", `Game over`, steps{gone("Game over!")}, `it had "Game over", which may be what is meant`},
		{"digits with an element each", `<div style="display:flex;gap:40px"><b>2</b><b>4</b></div>`, steps{see("24")}, `it had "2 4"`},
		{"an element with other punctuation", `<h1 data-testid=x>Game over</h1>`,
			steps{check.Expect{Locator: by{TestID: "x", Text: "Game over!"}, State: check.Absent}}, "may be what is meant"},
		{"words in a picture", `<img alt=Banner width=50 height=50 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">`, steps{see("You win")}, "in a picture"},
		{"a URL that every page has", `Hi`, steps{check.Expect{URL: "/"}}, "cannot fail"},
	})
}

func TestAPassSaysWhatItRestsOn(t *testing.T) {
	const spinner = `<button onclick="p.textContent = ''; setTimeout(() => p.textContent = 'Jackpot', 300)">Go</button><p id=p>Jackpot</p>`
	const mover = `Hi<p id=p style="background:red;width:9px;height:9px"></p><script>onkeydown = () => p.style.width = "50px"</script>`
	runScenarios(t, "", []scenario{
		{"an until that goes and comes back", spinner, steps{until(1, see("Jackpot"), press("Go"))}, ""},
		{"absence from a game that moves", mover, steps{tapKey, gone("Game over")}, ""},
		{"part of a text", `<p>No win</p>`, steps{see("win")}, `"win" matched part of "No win"`},
		{"part of an element's text", `<p data-testid=x>No win</p>`, steps{check.Expect{Locator: by{TestID: "x", Text: "win"}}}, `matched part of the p "No win"`},
		{"part of a name", `<button>Auto spin</button>`, steps{check.Expect{Locator: by{Role: "button", Name: "Spin"}}}, `matched part of the button "Auto spin"`},
		{"text from two places", `<p>Lives</p><p>3 coins</p>`, steps{see("Lives 3")}, `matched part of "Lives | 3 coins"`},
		{"text that was there before", `<button>Go</button>Ready`, steps{press("Go"), see("Ready")}, "no sign of their effect"},
		{"an element that never was", `Hi`, steps{check.Expect{Locator: by{Role: "dailog"}, State: check.Absent}}, "No element ever matched {role: dailog}"},
		{"a canvas that cannot be read", `<canvas></canvas><p>My game</p>`, steps{gone("Game over")}, "any words there were not checked"},
		{"an absence that did not wait", `Hi`, steps{check.Expect{Locator: by{Text: "Bye"}, State: check.Absent, Within: time.Second}}, "wait first"},
		{"the start of a word", `3 errors`, steps{gone("error")}, "a longer word on the screen"},
		{"only the console", `Hi`, steps{check.ExpectCleanConsole{}}, "showed only that the game did not crash"},
		{"a stand-in", `<button onclick="window.open('/welcome'); $('out').textContent = 'Done'">Go</button>`, pressGo, "blocked by Playwitness: a pop-up"},
	})
}

// having is a game that has each list of incidents at a further press of a key.
func having(lists ...[]adapter.Incident) *adaptertest.Fake {
	return &adaptertest.Fake{OnStep: func(_ context.Context, _ int, s adapter.Step, obs *adapter.Observation) error {
		if len(s.Inputs) > 0 && s.Inputs[0].Down && len(lists) > 0 {
			obs.Incidents, lists = lists[0], lists[1:]
		}
		return nil
	}}
}

func runOn(t *testing.T, game adapter.GameAdapter, opts check.Options, list ...check.Step) *check.Report {
	t.Helper()
	opts.Timeout = 100 * time.Millisecond
	report, err := check.Run(t.Context(), game, []check.Check{{Name: "it", Steps: list}}, opts)
	require.NoError(t, err)
	return report
}

func junit(t *testing.T, r *check.Report) string {
	t.Helper()
	data, err := r.JUnit()
	require.NoError(t, err)
	return string(data)
}

var (
	left      = check.Tap{Inputs: []string{"left"}}
	coins     = see("Coins: 0")
	typeError = adapter.Incident{Kind: adapter.IncidentError, Text: "TypeError: x is null", Source: "game.js:3"}
)

func TestAnUncaughtErrorIsOneFinding(t *testing.T) {
	errs := func() []adapter.Incident { return []adapter.Incident{typeError} }
	for _, last := range (steps{coins, see("Done"), check.ExpectCleanConsole{}}) {
		report := runOn(t, having(errs(), errs()), check.Options{}, left, left, last)
		assert.Equal(t, check.CauseGame, report.Cause)
		assert.Equal(t, []check.Result{check.Failed}, results(report))
		assert.Len(t, report.Findings, 1, report.Text())
		assert.Regexp(t, `<failure message=".*x is null`, junit(t, report))
	}
	assert.Equal(t, check.Pass, runOn(t, having(errs()), check.Options{Ignore: []string{"game.js"}}, left, coins).Verdict)

	advert := typeError
	advert.Foreign = true
	assert.Equal(t, check.Pass, runOn(t, having([]adapter.Incident{advert}), check.Options{}, left, coins).Verdict)
}

func TestALimitNeverGivesAPass(t *testing.T) {
	flood := func(like, last adapter.Incident) *adaptertest.Fake {
		var all []adapter.Incident
		for i := range 10_050 {
			like.Text = fmt.Sprint("noise ", i)
			all = append(all, like)
		}
		return having(append(all, last))
	}
	logged := adapter.Incident{Kind: adapter.IncidentConsole}
	assert.Equal(t, check.CauseGame, runOn(t, flood(logged, typeError), check.Options{}, left, coins).Cause)
	assert.Equal(t, check.CauseGame, runOn(t, flood(typeError, typeError), check.Options{Ignore: []string{"noise"}}, left, coins).Cause)

	unreachable := adapter.Incident{Kind: adapter.IncidentFailedLoad, Foreign: true}
	refused := adapter.Incident{Kind: adapter.IncidentFailedLoad, Foreign: true, Status: 404, Text: "HTTP 404"}
	assert.Equal(t, check.CauseTest, runOn(t, flood(unreachable, refused), check.Options{}, left, check.ExpectCleanConsole{}).Cause)

	for _, last := range (steps{coins, check.ExpectCleanConsole{}}) {
		overflow := []adapter.Incident{{Kind: adapter.IncidentOverflow, Text: "over 1,000 errors"}}
		report := runOn(t, having(overflow), check.Options{Ignore: []string{"errors"}}, left, last)
		assert.Equal(t, check.CauseTest, report.Cause)
		assert.Contains(t, report.Text(), "more errors than can be listed")
	}
}

func TestRequestsThatWereDroppedGiveNoPass(t *testing.T) {
	for _, tc := range []struct {
		made      int
		truncated adapter.Sense
		cause     check.Cause
	}{{10_001, 0, check.CauseTest}, {1000, adapter.SensePage, check.CauseTest}, {1000, 0, ""}, {1, adapter.SensePage, ""}} {
		game := &adaptertest.Fake{OnStep: func(_ context.Context, _ int, _ adapter.Step, obs *adapter.Observation) error {
			obs.Page, obs.Truncated = &adapter.Page{Requests: slices.Repeat([]adapter.Request{{URL: "/api?t=egypt"}}, tc.made)}, tc.truncated
			return nil
		}}
		assert.Equal(t, tc.cause, runOn(t, game, check.Options{}, check.ExpectRequests{Contains: "egypt"}).Cause, tc)
	}
}

func TestAFailureAfterAHindranceIsTheTests(t *testing.T) {
	noGPU := adapter.Incident{Kind: adapter.IncidentEmulated, Text: "WebGPU gave no adapter", Hinders: true}
	harmless := adapter.Incident{Kind: adapter.IncidentEmulated, Text: "pointer lock was emulated"}
	type incidents = []adapter.Incident
	for name, tc := range map[string]struct {
		first, second incidents
		last          check.Step
		cause         check.Cause
	}{
		"an expectation":            {incidents{noGPU}, nil, see("Done"), check.CauseTest},
		"an error":                  {incidents{noGPU}, incidents{typeError}, coins, check.CauseTest},
		"an error in the same step": {incidents{typeError, noGPU}, nil, see("Done"), check.CauseTest},
		"the console":               {incidents{noGPU}, incidents{typeError}, check.ExpectCleanConsole{}, check.CauseTest},
		"an error that came first":  {incidents{typeError}, incidents{noGPU}, see("Done"), check.CauseGame},
		"a harmless stand-in":       {incidents{harmless}, nil, see("Done"), check.CauseGame},
		"no failure":                {incidents{noGPU}, nil, coins, ""},
	} {
		report := runOn(t, having(tc.first, tc.second), check.Options{}, left, left, tc.last)
		assert.Equal(t, tc.cause, report.Cause, name)
		assert.Len(t, report.StandIns, 1, name)
		if tc.cause == check.CauseTest {
			assert.Contains(t, report.Findings[0].Text, noGPU.Text, name)
		}
	}

	hanging := &adaptertest.Fake{OnStep: func(_ context.Context, _ int, s adapter.Step, obs *adapter.Observation) error {
		if s.Ticks > 0 {
			return &adapter.Fault{Kind: adapter.FaultHang}
		}
		obs.Incidents = incidents{noGPU}
		return nil
	}}
	assert.Equal(t, check.CauseTest, runOn(t, hanging, check.Options{}, left, coins).Cause)
}

func TestALookThatCannotFailExpectsNothing(t *testing.T) {
	report := runFake(t, check.Options{Judge: inTurn("SCORE: 1")}, check.Look{Rubric: "x", Min: 1})
	assert.Equal(t, check.CauseTest, report.Cause)
	assert.Regexp(t, `<error message="the checklist expects nothing`, junit(t, report))
}

func TestASetupNeedNotEarnAnything(t *testing.T) {
	game, err := having([]adapter.Incident{typeError}).Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	assert.NoError(t, check.Setup(steps{until(3, coins, left)}, check.Options{})(t.Context(), game))
	assert.NoError(t, game.Close())
}
