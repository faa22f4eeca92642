package file

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/sweep"
)

func load(t *testing.T, text string, given map[string]string) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), FileName)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return Load(path, given)
}

func TestFullFile(t *testing.T) {
	c, err := Load("testdata/full.yaml", map[string]string{"theme": "egypt"})
	require.NoError(t, err)
	assert.Equal(t, Model{Backend: "anthropic", Name: "claude-sonnet-5-6"}, c.Model)
	assert.Equal(t, Judges{Cheap: "claude-haiku-5-5", Strong: "claude-opus-5-6"}, c.Judges)
	assert.Equal(t, adapter.Size{Width: 960, Height: 540}, c.Viewport)
	assert.Equal(t, map[string]keys.Key{"fire": "X", "steer+": "ArrowRight", "steer-": "ArrowLeft"}, c.Actions)
	assert.Equal(t, map[string]sweep.Range{"gold": {Min: "0"}, "hp": {Min: "0", Max: "max_hp"}}, c.Profile.Stats)

	launch, err := c.Launch()
	require.NoError(t, err)
	assert.Equal(t, []string{"npm install", "npm start -- --port ${port}", "http://localhost:${port}"}, []string{launch.Install, launch.Start, launch.URL})
	checks, err := c.Checks()
	require.NoError(t, err)
	require.Len(t, checks, 3)
	assert.Equal(t, check.Check{Name: "themed win", Steps: []check.Step{
		check.Repeat{
			Max:   20,
			Steps: []check.Step{check.Click{Locator: check.Locator{TestID: "spin-button"}}, check.Wait{For: 3 * time.Second}},
			Until: &check.Expect{Locator: check.Locator{Text: "Pharaoh's Fortune"}},
		},
		check.ExpectRequests{URL: "/api/", Contains: "${theme}"},
		check.ExpectCleanConsole{},
	}}, checks[1])
	assert.Equal(t, map[string]string{"theme": "egypt", "port": "81"}, c.CheckOptions(81).Vars)
}

func TestOnlyTheChecksNeedTheirVariables(t *testing.T) {
	c, err := Load("testdata/full.yaml", nil)
	require.NoError(t, err)
	setup, err := c.Setup()
	require.NoError(t, err)
	assert.Equal(t, []check.Step{check.Click{Locator: check.Locator{Text: "Guest"}}}, setup)
	_, err = c.Checks()
	assert.ErrorContains(t, err, "line 19: ${theme} is not defined: pass --var theme=VALUE")

	c, err = load(t, `checks: [{steps: [{repeat: {max: "${n}", steps: [{wait: "${d}"}]}}]}]`, nil)
	require.NoError(t, err)
	_, err = c.Checks()
	assert.ErrorContains(t, err, "${n} is not defined")
}

func TestSavedAsPeopleDo(t *testing.T) {
	clean, err := os.ReadFile("testdata/full.yaml")
	require.NoError(t, err)
	given := map[string]string{"theme": "egypt"}
	want, err := load(t, string(clean), given)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BOM and CRLF":         "\ufeff" + strings.ReplaceAll(string(clean), "\n", " # note\r\n\r\n"),
		"copied from the web":  strings.ReplaceAll(string(clean), " ", "\u00a0"),
		"tabs on empty lines":  strings.ReplaceAll(string(clean), "\n", "\n\t\n"),
		"Latin-1 in a comment": "# caf\xe9\n" + string(clean),
		"document":             "---\n" + string(clean) + "...\n",
		"other case":           strings.NewReplacer("checks:", "Checks:", "testid", "testId", "anthropic", "Anthropic", "clean", "CLEAN").Replace(string(clean)),
	} {
		got, err := load(t, text, given)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
	for _, empty := range []string{"", "# nothing\n", "---\n", "checks:\nmodel:\n"} {
		_, err := load(t, empty, nil)
		assert.NoError(t, err, empty)
	}
	_, err = Load(filepath.Join(t.TempDir(), FileName), nil)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestSettings(t *testing.T) {
	c, err := load(t, `
vars: {size: 640, dir: a}
game: dist/${dir}
model: {base_url: "http://localhost:1/v1", max_calls: 9, max_tokens: 500, coordinates: grid}
viewport: {width: "${size}", height: 360}
offline: true
realtime: yes
real_autoplay: on
timeout: 2s
allow: {remote: true, server_writes: true}`, map[string]string{"dir": "b}\nchecks: [${size}"})
	require.NoError(t, err)
	game, err := c.Game()
	require.NoError(t, err)
	assert.Equal(t, "dist/b}\nchecks: [${size}", game, "a value stays text")
	c.game, c.Vars = optional[string]{}, nil
	assert.Equal(t, &Config{
		Model:    Model{BaseURL: "http://localhost:1/v1", MaxCalls: 9, MaxTokens: 500, Coordinates: Grid},
		Viewport: adapter.Size{Width: 640, Height: 360},
		Offline:  true, RealTime: true, RealAutoplay: true, Timeout: 2 * time.Second,
		Allow: Allow{Remote: true, ServerWrites: true},
	}, c)
}

func TestBounds(t *testing.T) {
	for size, want := range map[string]Bytes{"512MB": 512 << 20, "1.5 GiB": 3 << 29, "6g": 6 << 30} {
		c, err := load(t, "hang_after: 30 seconds\ngive_up_after: 5 min\nmax_memory: "+size, nil)
		require.NoError(t, err)
		assert.Equal(t, []any{30 * time.Second, 5 * time.Minute, want}, []any{c.HangAfter, c.GiveUpAfter, c.MaxMemory})
	}
}

func TestValuesThatLookLikeMistakes(t *testing.T) {
	c, err := load(t, `
game: ""
launch: {start: x, url: "HTTP://localhost:1"}
viewport: {width:960, height:540}
ignore: ["\uFFFD"]
measure_for: 0s`, nil)
	require.NoError(t, err)
	assert.Equal(t, adapter.Size{Width: 960, Height: 540}, c.Viewport)
	assert.Equal(t, []string{"\ufffd"}, c.Ignore)
	assert.Negative(t, c.MeasureFor, "no time is not the default time")
}

func TestStepSpellings(t *testing.T) {
	id := check.Locator{TestID: "x"}
	for _, tc := range []struct {
		want      check.Step
		spellings []string
	}{
		{check.Wait{For: 1500 * time.Millisecond}, []string{"wait: 1.5s", "wait: 1500 ms", "wait: {for: 1.5s}"}},
		{check.Tap{Inputs: []string{"Space"}}, []string{"tap: Space", "tap: [Space]", "tap: {key: Space}"}},
		{check.Tap{Inputs: []string{"1", "up"}}, []string{"tap: 1, up", "tap: {keys: [1, up]}"}},
		{check.Hold{Inputs: []string{"right"}, For: 2 * time.Second}, []string{"hold: right for 2s", "hold: {key: right, for: 2s}", "hold: {action: right, duration: 2s}"}},
		{check.Goto{URL: "/x?a=1"}, []string{"goto: /x?a=1", `goto: {url: "/x?a=1"}`}},
		{check.Enter{State: "boss"}, []string{"enter: boss", "enter: {state: boss}", "enter: {id: boss}"}},
		{check.Click{Locator: check.Locator{Text: "Play"}}, []string{"click: Play", "click: {text: Play}"}},
		{check.ClickAt{X: 0, Y: 7}, []string{"click: {x: 0, y: 7}"}},
		{check.Type{Text: "abc"}, []string{"type: abc"}},
		{check.Fill{Locator: id, Value: "007"}, []string{"fill: {testid: x, value: 007}", "fill: {test-id: x, value: '007'}"}},
		{check.Fill{Locator: id}, []string{`fill: {testid: x, value: ""}`}},
		{check.Expect{Locator: id}, []string{"expect: {testid: x}", "expect: {element: {testid: x}}", "expect: {testid: x, visible: true}", "wait: {testid: x}"}},
		{check.Expect{Locator: id, State: check.Absent}, []string{"expect: {testid: x, visible: false}", "expect: {testid: x, absent: true}"}},
		{check.Expect{Locator: id, State: check.Disabled}, []string{"expect: {testid: x, enabled: false}", "expect: {testid: x, disabled: true}"}},
		{check.Expect{Locator: check.Locator{Text: "1.10"}}, []string{"expect: 1.10", "expect: {text: 1.10}"}},
		{check.ExpectRequests{URL: "/api/", JSON: map[string]string{"bet.n": "5"}}, []string{"expect: {requests: {url: /api/, json: {bet.n: 5}}}"}},
		{check.Look{Rubric: "Gold."}, []string{"look: Gold.", "look: {rubric: Gold., model: cheap}", "look: >\n    Gold."}},
	} {
		for _, text := range tc.spellings {
			c, err := load(t, "setup:\n- "+text, nil)
			require.NoError(t, err, text)
			assert.Equal(t, []check.Step{tc.want}, c.setup.value, text)
		}
	}
}

func TestAliases(t *testing.T) {
	c, err := load(t, `
setup: &in
  - click: &go {role: button, name: Go}
checks:
  - steps: [*in, {click: {<<: *go, name: Stop}}]`, nil)
	require.NoError(t, err)
	assert.Equal(t, []check.Check{{Name: "check 1", Steps: []check.Step{
		check.Click{Locator: check.Locator{Role: "button", Name: "Go"}},
		check.Click{Locator: check.Locator{Role: "button", Name: "Stop"}},
	}}}, c.checks.value)
}

func TestMistakesNameTheirLineAndFix(t *testing.T) {
	for text, want := range map[string]string{
		"chekcs: []":                                          `line 2: unknown key "chekcs": did you mean checks?`,
		"model:\n  api_key: x":                                `line 3: unknown key "api_key": the keys here are backend, name, base_url`,
		"model: {backend: gemini}":                            `line 2: "gemini" is not one of the values here: use auto or`,
		"model: {base_url: localhost}":                        "line 2: base_url has to be a whole URL",
		"model: {name: '${m}'}":                               "line 2: ${m} is not defined",
		"model.backend: openai":                               "a dot does not nest keys in YAML, so indent backend under model",
		"timeout: 5 days":                                     `line 2: timeout is "5 days", but takes a time with its unit, which is ms, s, m or h`,
		"max_memory: 4096":                                    `max_memory is "4096", but takes a size with its unit`,
		"```yaml\ngame: a\n```":                               "Remove the lines of ```",
		"model: claude":                                       "line 2: this takes keys, as in {backend: ...}",
		"actions:\n  up: W\n  fire: jump":                     `line 4: fire is "jump", but takes a key`,
		"viewport: {width: 960}":                              "line 2: viewport needs a width and a height",
		"offline: maybe":                                      `line 2: offline is "maybe", but takes true or false`,
		"offline: true\nOffline: false":                       "line 3: Offline is already set on line 2",
		"offline: true\noffline: false":                       "line 3: it is not valid YAML",
		"ignore: ['']":                                        "line 2: an empty text in ignore would hide every error",
		"profile:\n  stats:\n    hp: {mni: 0}":                `line 4: unknown key "mni"`,
		"profile: {stats: {hp: {min: 2, max: 1}}}":            "line 2: profile: stats.hp has its min above its max",
		"launch: {url: 'http://localhost:1'}":                 "line 2: launch needs start",
		"launch: {start: x}\ngame: dist":                      "line 3: game and launch.start both",
		"launch: {start: x, url: localhost}":                  "line 2: url has to be a whole URL",
		"checks:\n  - name: a":                                "line 3: this check has no steps",
		"checks:\n\t- name: a":                                "Indent with spaces",
		"setup:\n- wait: 3":                                   `line 3: wait is "3", but takes a time with its unit`,
		"setup:\n- wait: 1s\n- clik: x":                       `line 4: unknown step "clik": did you mean click?`,
		"setup:\n- click: a\n  wait: 1s":                      `line 4: "wait" stands beside click`,
		"setup:\n- click: #spin":                              "line 3: click has no value",
		"setup:\n- click: {}":                                 "line 3: click: it needs a locator",
		"setup:\n- click: {css: a}":                           `line 3: unknown key "css"`,
		"setup:\n- fill: {label: a}":                          "line 3: fill needs a value",
		"setup:\n- fill: {label: a, value: ${b}}":             "quote",
		"setup:\n- expect: {text: Hello, you}":                "quote that text",
		"setup:\n- expect: {console: dirty}":                  "line 3: \"dirty\" is not one of the values here: use clean",
		"setup:\n- expect: {console: clean, text: a}":         "line 3: console and requests each take an expect step",
		"setup:\n- look: {rubric: a, min: 6}":                 "line 3: look: min is a score from 1 to 5",
		"setup:\n- look: {rubric: a, min: 0}":                 "line 3: min is a score from 1 to 5",
		"setup:\n- repeat: {steps: [{wait: 1s}]}":             "line 3: repeat: it needs max",
		"setup:\n- expect:\n    role: button\n    text: #1":   "line 5: text has no value",
		"setup:\n- expect: {requests: {url: /a, contains: }}": "line 3: contains has no value",
		"setup:\n- fill:\n    label: a\n    value: #f00":      "Quote one that starts with #",
		"setup:\n- expect: Caf\xe9":                           "line 3: the text here is not UTF-8",
		"g\x00a\x00m\x00e\x00:\x00 \x00a\x00":                 "line 2: the text here is not UTF-8",
		`game: "C:\Users\me\game"`:                            "line 2: the text here has a wrong escape. Inside double quotes",
		`game: "C:\games"`:                                    "use single quotes",
		"actions: {+: X}":                                     "line 2: each action needs a name",
		"game: a\ngame: ${b}":                                 "Keep one of the two",
		"setup: &a [*a]":                                      "line 2: the alias *a has no anchor",
		"game: a\n---\ngame: b":                               "line 4: a second YAML document",
	} {
		_, err := load(t, "# a comment\r\n"+text, nil)
		var mistake *Error
		if assert.ErrorAs(t, err, &mistake, text) {
			assert.ErrorContains(t, err, want, text)
		}
	}
}

func TestLimits(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := 1; i < 30; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%[2]d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{
		strings.Repeat("# comment\n", 30_000):                                                     "larger than the limit of 256 KiB",
		"game: " + strings.Repeat("[", 100_000):                                                   "nested more than 32 levels",
		strings.Repeat("- ", 100_000):                                                             "nested more than 32 levels",
		strings.Repeat("- a\n", 60_000):                                                           "more than the limit of 20000 keys",
		strings.Repeat("k", 100_000) + ": [a]":                                                    "a key is longer than the limit",
		"a: &a [" + strings.Repeat("a, ", 300) + "]\nb: [" + strings.Repeat("*a, ", 300) + "]":    "limit of 50000 keys and values",
		"vars: {a: " + strings.Repeat("x", 50_000) + "}\ngame: " + strings.Repeat("${a}", 40_000): "with its variables filled in",
		laughs: "with its aliases written out",
	} {
		_, err := load(t, text, nil)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	full, err := os.ReadFile("testdata/full.yaml")
	require.NoError(f, err)
	f.Add(full)
	f.Add([]byte("vars: {a: 1}\nsetup: &s\n- hold: x for ${a}s\n- look: |\n    a\nchecks: [{steps: [*s, {click: {<<: {x: 1}, y: !!str 2}}]}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := parse("f", data, map[string]string{"theme": "x"})
		if err != nil {
			var mistake *Error
			require.ErrorAs(t, err, &mistake)
			return
		}
		if checks, err := c.Checks(); err == nil {
			for _, c := range checks {
				for _, step := range c.Steps {
					require.NoError(t, step.Validate())
				}
			}
		}
	})
}
