package file

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/sweep"
)

func loadReleased(t *testing.T) *Config {
	t.Helper()
	c, err := Load("testdata/a5d9b4a.yaml", nil)
	require.NoError(t, err)
	return c
}

func TestEveryReleasedSettingIsRead(t *testing.T) {
	c := loadReleased(t)
	assert.Equal(t, Model{
		Backend: "openai", Name: "small", BaseURL: "http://localhost:11434/v1",
		MaxCalls: 60, MaxTokens: 90000, Timeout: time.Minute, Coordinates: Grid,
	}, c.Model)
	assert.Equal(t, Judges{Cheap: "small", Strong: "large"}, c.Judges)
	assert.Equal(t, adapter.Size{Width: 640, Height: 360}, c.Viewport)
	assert.Equal(t, map[string]keys.Key{"fire": "X", "steer+": "ArrowRight", "steer-": "ArrowLeft"}, c.Actions)
	assert.Equal(t, []string{"advert"}, c.Ignore)
	assert.Equal(t, Allow{Remote: true, ServerWrites: true}, c.Allow)
	assert.Equal(t, []bool{true, true, true}, []bool{c.Offline, c.RealTime, c.RealAutoplay})
	assert.Equal(t, []time.Duration{4 * time.Second, 45 * time.Second}, []time.Duration{c.Timeout, c.MeasureFor})
	assert.Equal(t, []string{"agent", "-p"}, c.Handoff)
	assert.Equal(t, map[string]string{"theme": "abyss"}, c.Vars)
	assert.Equal(t, sweep.Profile{
		Base: "generic", Stats: map[string]sweep.Range{"hp": {Min: "0", Max: "max_hp"}},
		Clocks: []string{"turn"}, Won: []string{"won"}, Ended: []string{"dead"}, Position: []string{"x", "y"}, Speed: 1.5,
		Moves: sweep.Moves{Up: "north", Down: "south", Left: "steer-", Right: "steer+"}, Pass: []string{"rest"},
		Map: sweep.Legend{
			Solid: []string{"#"}, Locked: []string{"D"}, Key: []string{"k"}, Pickup: []string{"$"},
			Shop: []string{"S"}, Goal: []string{">"}, Enemy: []string{"rat"},
		},
		Message: "log", Health: sweep.Health{Stat: "hp", Damage: `hit for (\d+)`, Heal: "healed", Heals: 5}, Keys: "keys",
		Uses:      []sweep.Use{{Action: "drink", Spends: "potions", Restores: "hp"}},
		Purchases: []sweep.Purchase{{Action: "buy", Gives: "potions", Pays: "gold", Price: 10}},
	}, c.Profile)

	launch, err := c.Launch()
	require.NoError(t, err)
	assert.Equal(t, []any{"npm ci", "npm start -- --port ${port}", "http://localhost:${port}/play", "web", 90 * time.Second},
		[]any{launch.Install, launch.Start, launch.URL, launch.Dir, launch.Timeout})
}

func TestEveryReleasedStepIsRead(t *testing.T) {
	type by = check.Locator
	c := loadReleased(t)
	setup, err := c.Setup()
	require.NoError(t, err)
	assert.Equal(t, []check.Step{check.Click{Locator: by{Text: "Play"}}}, setup)
	checks, err := c.Checks()
	require.NoError(t, err)
	assert.Equal(t, []check.Check{
		{Name: "inputs", Steps: []check.Step{
			check.Click{Locator: by{Role: "button", Name: "Go", Label: "Start", TestID: "go", Placeholder: "Here", Text: "Go on", Describe: "the arrow", Exact: true}},
			check.ClickAt{X: 480, Y: 270},
			check.Fill{Locator: by{Label: "Email"}, Value: "a-${unique}@example.com"},
			check.Type{Text: "hello"},
			check.Tap{Inputs: []string{"right", "fire"}},
			check.Hold{Inputs: []string{"right"}, For: 2 * time.Second},
			check.Hold{Inputs: []string{"left"}, For: time.Second},
			check.Wait{For: 3 * time.Second},
			check.Goto{URL: "/shop"},
			check.Enter{State: "boss"},
			check.Repeat{Max: 20, Steps: []check.Step{check.Tap{Inputs: []string{"Space"}}}, Until: &check.Expect{Locator: by{Text: "Jackpot"}}, Chance: true},
		}},
		{Name: "expectations", Steps: []check.Step{
			check.Expect{Locator: by{Text: "Loading"}, State: check.Absent, Within: 2 * time.Second},
			check.Expect{Locator: by{TestID: "spin"}, State: check.Enabled},
			check.Expect{Locator: by{TestID: "spin"}, State: check.Disabled},
			check.Expect{Locator: by{Label: "Bet"}, Value: new("10")},
			check.Expect{URL: "/lobby"},
			check.ExpectCleanConsole{},
			check.ExpectRequests{
				URL: "/api/*", Method: "POST", Contains: "${theme}",
				Query: map[string]string{"a": "b"}, Header: map[string]string{"X-Theme": "c"}, JSON: map[string]string{"bets.0.n": "4"},
			},
			check.Look{Rubric: "A deep sea.", Min: 4, Strong: true},
		}},
	}, checks)
}
