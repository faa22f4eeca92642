package oracle

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// frame is one step of a made-up run: what was pressed, and what the game then said.
type frame struct {
	press string
	// rows is the map, with | between its rows and @ for the avatar, unless at says where that is.
	rows      string
	at        []float64
	stats     stats
	says      string
	scene     string
	text      []string
	events    []string
	incidents []adapter.Incident
	fault     adapter.FaultKind
}

type stats = map[string]float64

func (f frame) observation() (obs adapter.Observation, err error) {
	obs.Stats, obs.Labels = stats{}, map[string]string{"news": f.says}
	obs.Scene, obs.Text, obs.Events, obs.Incidents = f.scene, f.text, f.events, f.incidents
	for name, value := range f.stats {
		obs.Stats[name] = value
	}
	if f.rows != "" {
		rows := strings.Split(f.rows, "|")
		obs.Map = &adapter.Map{CellSize: 1, Cols: len(rows[0]), Rows: len(rows), Tiles: rows}
		if y := slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, "@") }); y >= 0 {
			f.at = []float64{float64(strings.Index(rows[y], "@")), float64(y)}
		}
	}
	if f.at != nil {
		obs.Stats["x"], obs.Stats["y"] = f.at[0], f.at[1]
	}
	if f.fault != "" {
		err = &adapter.Fault{Kind: f.fault, Text: "measured"}
	}
	return obs, err
}

// watched returns what the oracles see in the frames, of which the first is boot.
func watched(t *testing.T, tick time.Duration, frames []frame) []Failure {
	t.Helper()
	profile := world.Profile{
		Ranges: []world.Range{{Stat: "coins", Max: world.Limit{Number: math.NaN()}}, {Stat: "hp", Max: world.Limit{Number: math.NaN(), Stat: "most"}}},
		Won:    []string{"won"}, Ended: []string{"dead"}, Position: []string{"x", "y"}, Speed: 1,
		Roles:   map[string]grid.Role{"#": grid.Solid, "+": grid.Locked, ">": grid.Goal},
		Message: "news", Keys: "keys",
		Health:    world.Health{Stat: "hp", Damage: regexp.MustCompile(`ouch ?(\d+)?`), Heal: regexp.MustCompile("gulp"), Heals: 5},
		Uses:      []world.Use{{Action: "sip", Spends: "flasks", Restores: "hp"}},
		Purchases: []world.Purchase{{Action: "buy", Gives: "flasks", Pays: "coins", Price: 5}},
	}
	w := NewWatcher(world.NewRules(profile, adapter.Capabilities{Tick: tick}, []string{"known noise"}))
	for i, f := range frames {
		s := adapter.Step{Ticks: min(i, 1)}
		if f.press != "" {
			s.Inputs = []adapter.Input{{Kind: adapter.InputAction, Name: f.press, Down: true}, {Kind: adapter.InputAction, Name: f.press}}
		}
		obs, err := f.observation()
		require.NoError(t, w.Observe(s, obs, err))
	}
	return w.Failures
}

func incident(in adapter.Incident) []frame { return []frame{{incidents: []adapter.Incident{in}}} }

func lasting(n int, before []frame, f frame) []frame {
	return append(before, slices.Repeat([]frame{f}, n)...)
}

// cases are runs by name.
type cases = map[string][]frame

func TestOracles(t *testing.T) {
	t.Parallel()
	const thrown, failed = adapter.IncidentError, adapter.IncidentFailedLoad
	for _, c := range []struct {
		kind         Kind
		tick         time.Duration
		fires, quiet cases
	}{{
		kind: Crash,
		fires: cases{
			"an error at load":      incident(adapter.Incident{Kind: thrown, Text: "x is null"}),
			"a game that goes away": {{}, {fault: adapter.FaultGone}},
			"an error, then death":  {{}, {incidents: []adapter.Incident{{Kind: thrown, Text: "x is null"}}, fault: adapter.FaultGone}},
		},
		quiet: cases{
			"an advert's error": incident(adapter.Incident{Kind: thrown, Text: "x is null", Foreign: true}),
			"an ignored error":  incident(adapter.Incident{Kind: thrown, Text: "some known noise"}),
			"a blocked pop-up":  incident(adapter.Incident{Kind: adapter.IncidentBlocked, Text: "a pop-up"}),
		},
	}, {
		kind: LoadFailure,
		fires: cases{
			"its own script":  incident(adapter.Incident{Kind: failed, Source: "game.js", Resource: adapter.ResourceScript}),
			"it never starts": {{fault: adapter.FaultLoad}},
		},
		quiet: cases{"analytics": incident(adapter.Incident{Kind: failed, Source: "stats.js", Resource: adapter.ResourceScript, Foreign: true})},
	}, {
		kind:  LoggedError,
		fires: cases{"its own": incident(adapter.Incident{Kind: adapter.IncidentConsole, Text: "x is null"})},
		quiet: cases{
			"an advert's": incident(adapter.Incident{Kind: adapter.IncidentConsole, Text: "x is null", Foreign: true}),
			"ignored":     incident(adapter.Incident{Kind: adapter.IncidentConsole, Text: "some known noise"}),
		},
	}, {
		kind:  Hang,
		fires: cases{"at load": {{fault: adapter.FaultHang}}, "later": {{}, {fault: adapter.FaultHang}}},
		quiet: cases{"a game that stands still": lasting(500, nil, frame{scene: "menu"})},
	}, {
		kind:  Unwinnable,
		fires: cases{"nothing happens": {{rows: "@>"}, {rows: ".@"}}},
		quiet: cases{
			"it is won":        {{rows: "@>"}, {rows: ".@", stats: stats{"won": 1}}},
			"the next level":   {{rows: "@>", scene: "one"}, {rows: ".@", scene: "two"}},
			"dead on the goal": {{rows: "@>"}, {rows: ".@", stats: stats{"dead": 1}}},
		},
	}, {
		kind: Unwinnable, tick: world.StepTime,
		fires: cases{"nothing happens for seconds": lasting(30, []frame{{rows: "@>"}}, frame{rows: ".@"})},
		quiet: cases{"a flourish first": append(lasting(15, []frame{{rows: "@>"}}, frame{rows: ".@"}), frame{rows: ".@", stats: stats{"won": 1}})},
	}, {
		kind: BrokenText, tick: world.StepTime,
		fires: cases{
			"on screen":                   lasting(3, nil, frame{text: []string{"Score: NaN"}}),
			"in a message":                lasting(3, nil, frame{says: "You find [object Object]"}),
			"a word where a number stood": lasting(3, []frame{{text: []string{"Level 1 complete"}}}, frame{text: []string{"Level undefined complete"}}),
		},
		quiet: cases{
			"for one step at boot": lasting(3, []frame{{text: []string{"Score: NaN"}}}, frame{text: []string{"Score: 0"}}),
			"ignored":              lasting(3, nil, frame{text: []string{"known noise: NaN"}}),
		},
	}, {
		kind: Clip,
		fires: cases{
			"into a wall": {{rows: "#@#"}, {rows: "#.@"}},
			"off the map": {{rows: "#@"}, {rows: "#.", at: []float64{0, 0}}},
		},
		quiet: cases{
			"a wall that opens":    {{rows: "#@##"}, {rows: "#..#", at: []float64{1, 0}}, {rows: "#.@#"}},
			"a start in a wall":    {{rows: "##", at: []float64{0, 0}}, {rows: "##", at: []float64{1, 0}}},
			"over an edge, to sky": {{rows: "#@"}, {rows: "#.", at: []float64{2, 0}}},
		},
	}, {
		kind: Clip, tick: world.StepTime,
		fires: cases{"it stays in the wall": lasting(6, []frame{{rows: "#@#"}}, frame{rows: "#.#", at: []float64{2, 0}})},
		quiet: cases{
			"through a one-way platform": {{rows: "..|.#|.@"}, {rows: "..|.#|..", at: []float64{1, 1}}, {rows: ".@|.#|.."}},
			"feet just in the floor":     lasting(9, []frame{{rows: ".|#", at: []float64{0.5, 0.5}}}, frame{rows: ".|#", at: []float64{0.5, 1.1}}),
		},
	}, {
		kind:  Teleport,
		fires: cases{"across the room": {{rows: "@..."}, {rows: "...@"}}},
		quiet: cases{
			"a step":        {{rows: "@..."}, {rows: ".@.."}},
			"a portal":      {{rows: "@..."}, {rows: "...@", events: []string{"warp"}}},
			"a new scene":   {{rows: "@...", scene: "one"}, {rows: "...@", scene: "two"}},
			"a new attempt": {{rows: "@...", stats: stats{"dead": 1}}, {rows: "...@"}},
		},
	}, {
		kind: FreeUnlock,
		fires: cases{
			"with no key":      {{rows: "@+", stats: stats{"keys": 0}}, {rows: ".@", stats: stats{"keys": 0}}},
			"and the key kept": {{rows: "@+", stats: stats{"keys": 1}}, {rows: ".@", stats: stats{"keys": 1}}},
		},
		quiet: cases{
			"paid":            {{rows: "@+", stats: stats{"keys": 1}}, {rows: ".@", stats: stats{"keys": 0}}},
			"refused":         {{rows: "@+", stats: stats{"keys": 0}}, {rows: "@+", stats: stats{"keys": 0}}},
			"a distant lever": {{rows: "@..+", stats: stats{"keys": 0}}, {rows: "@...", stats: stats{"keys": 0}}},
		},
	}, {
		kind: UnpaidPurchase,
		fires: cases{
			"on credit": {{stats: stats{"coins": 0, "flasks": 0}}, {press: "buy", stats: stats{"coins": -5, "flasks": 1}}},
			"for free":  {{stats: stats{"coins": 9, "flasks": 0}}, {press: "buy", stats: stats{"coins": 9, "flasks": 1}}},
		},
		quiet: cases{
			"paid":     {{stats: stats{"coins": 5, "flasks": 0}}, {press: "buy", stats: stats{"coins": 0, "flasks": 1}}},
			"a pickup": {{stats: stats{"coins": 0, "flasks": 0}}, {press: "up", stats: stats{"coins": 0, "flasks": 1}}},
		},
	}, {
		kind: Invariant,
		fires: cases{
			"below its minimum":  {{stats: stats{"coins": -1}}},
			"above another stat": {{stats: stats{"hp": 11, "most": 10}}},
			"NaN, with no range": {{stats: stats{"score": math.NaN()}}},
		},
		quiet: cases{
			"on its bounds":           {{stats: stats{"coins": 0, "hp": 10, "most": 10}}},
			"rounding":                {{stats: stats{"coins": -1e-9}}},
			"negative, with no range": {{stats: stats{"speed": -3}}},
		},
	}, {
		kind: HarmlessDamage,
		fires: cases{
			"a floor of one":   {{stats: stats{"hp": 2}}, {says: "ouch 3", stats: stats{"hp": 1}}},
			"one of two hits":  {{stats: stats{"hp": 9}}, {says: "ouch 1, ouch 1", stats: stats{"hp": 8}}},
			"of no set amount": {{stats: stats{"hp": 9}}, {events: []string{"ouch"}, stats: stats{"hp": 9}}},
		},
		quiet: cases{
			"taken":             {{stats: stats{"hp": 9}}, {says: "ouch 3", stats: stats{"hp": 6}}},
			"more than is left": {{stats: stats{"hp": 2}}, {says: "ouch 3", stats: stats{"hp": 0}}},
			"healed that turn":  {{stats: stats{"hp": 4}}, {says: "gulp, ouch 1", stats: stats{"hp": 8}}},
		},
	}, {
		kind: WastedResource,
		fires: cases{
			"at full health": {{stats: stats{"hp": 10, "most": 10, "flasks": 1}}, {press: "sip", stats: stats{"hp": 10, "most": 10, "flasks": 0}}},
			"to no effect":   {{stats: stats{"hp": 4, "most": 10, "flasks": 1}}, {press: "sip", stats: stats{"hp": 4, "most": 10, "flasks": 0}}},
		},
		quiet: cases{
			"refused":         {{stats: stats{"hp": 10, "most": 10, "flasks": 1}}, {press: "sip", stats: stats{"hp": 10, "most": 10, "flasks": 1}}},
			"hidden by a hit": {{stats: stats{"hp": 9, "most": 10, "flasks": 1}}, {press: "sip", says: "gulp, ouch 1", stats: stats{"hp": 9, "most": 10, "flasks": 0}}},
		},
	}, {
		kind: SealedRegion,
		fires: cases{
			"the goal":      {{rows: "@#>"}},
			"an empty room": {{rows: "######|#@#..#|###..#|######"}},
		},
		quiet: cases{
			"behind a lock":       {{rows: "@+>"}},
			"a hollow pillar":     {{rows: "#####|#@#.#|#####"}},
			"the space around it": {{rows: "###...|#@#...|###..."}},
		},
	}} {
		for name, frames := range c.fires {
			if seen := watched(t, c.tick, frames); assert.Len(t, seen, 1, "%s: %s", c.kind, name) {
				assert.Equal(t, c.kind, seen[0].Kind, name)
				assert.Equal(t, table[c.kind.index()].Severity, seen[0].Severity, name)
			}
		}
		for name, frames := range c.quiet {
			assert.Empty(t, watched(t, c.tick, frames), "%s: %s", c.kind, name)
		}
	}
}

func TestAMissingImageIsOfLowSeverity(t *testing.T) {
	seen := watched(t, 0, incident(adapter.Incident{Kind: adapter.IncidentFailedLoad, Source: "hero.png?v=2", Resource: adapter.ResourceImage}))
	require.Len(t, seen, 1)
	assert.Equal(t, Low, seen[0].Severity)
	assert.Equal(t, "The image hero.png did not load", seen[0].Title)
}

func TestLeakedValuesAreToldFromWords(t *testing.T) {
	for text, leaks := range map[string]bool{
		"NaN": true, "Score: NaN": true, "+NaN": true, "NaN%": true, "NaN:NaN": true, "Time NaNs": true, "00NaN": true, "xNaN": true,
		"undefined": true, "Hello, undefined!": true, "3/undefined": true, "undefined coins": true, "Lives: undefined": true,
		"You have collected NaN coins so far, keep it up": true, "You picked up the [object Object] from the old chest": true,
		"You sold the undefined for 3 coins": true, "You find a undefined": true,
		"Welcome back to the castle, undefined, your quest awaits": true,

		"NaNoWriMo": false, "BaNaNa": false, "Nan's cottage": false, "NaN is not a number": false,
		`Type "undefined" to win`: false, "undefined behaviour": false, "Your fate is undefined": false,
		"The edges of this old map are left undefined on purpose": false, "In this puzzle NaN stands for a number that is none": false,
	} {
		assert.Equal(t, leaks, len(watched(t, 0, []frame{{text: []string{text}}})) > 0, text)
	}
}

func TestAQuizOnJavaScriptIsInDoubt(t *testing.T) {
	for _, text := range [][]string{{"What is typeof x?", "undefined"}, {"Pick one", "NaN", "null", "undefined"}} {
		assert.NotEmpty(t, watched(t, 0, []frame{{text: text}})[0].Doubt, text)
	}
	assert.Empty(t, watched(t, 0, []frame{{text: []string{"JavaScript Tetris", "NaN", "undefined"}}})[0].Doubt)
}
