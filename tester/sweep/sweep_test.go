package sweep_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/tester/sweep"
)

// warren is another map than the one that the bots were measured on.
const warren = `
###############
#G..#.....#..K#
##D##.###.#.#.#
#...#.#S#...#.#
#.E...#.#.#...#
#####.#.#.#.###
    #.D.#$..@.#
    ###K#.###K#
      #.E..P..#
      #########`

func TestEachBugIsFoundAloneAndItsTapeShowsTheFix(t *testing.T) {
	t.Parallel()
	for name, level := range map[string]string{"bundled": "", "warren": warren} {
		for _, bug := range dungeon.Bugs() {
			t.Run(name+"/"+string(bug.Name), func(t *testing.T) {
				t.Parallel()
				game := dungeon.Adapter{Map: level, Bugs: []dungeon.Bug{bug.Name}}
				r := swept(t, game, sweep.Options{Seeds: 1})
				require.Equal(t, []sweep.Kind{sweep.Kind(bug.Kind)}, slices.Compact(kinds(r.Findings)), r.Text())
				f := r.Findings[0]
				assert.Equal(t, 3, f.Repro.Reproduced)
				assert.NotEmpty(t, f.Map)
				assert.Equal(t, sweep.StillThere, verified(t, game, f).Status)
				v := verified(t, dungeon.Adapter{Map: level}, f)
				assert.Equal(t, sweep.Gone, v.Status, v.Reason)
			})
		}
		assert.Equal(t, sweep.Clean, swept(t, dungeon.Adapter{Map: level}, sweep.Options{}).Outcome, name)
	}
}

func allBugs() dungeon.Adapter {
	var game dungeon.Adapter
	for _, bug := range dungeon.Bugs() {
		game.Bugs = append(game.Bugs, bug.Name)
	}
	return game
}

func TestASoftLockHidesNoOtherBug(t *testing.T) {
	t.Parallel()
	// On this seed the game freezes while the eastern wall is being pushed.
	r := swept(t, allBugs(), sweep.Options{Seeds: 1, Seed: 12})
	assert.Subset(t, kinds(r.Findings), []sweep.Kind{
		sweep.SoftLock, sweep.Crash, sweep.Clip, sweep.FreeUnlock, sweep.UnpaidPurchase, sweep.HarmlessDamage, sweep.WastedResource,
	})
	assert.Equal(t, sweep.Critical, r.Findings[0].Severity, "the worst come first")
}

func TestATimedLockIsShrunkToItsTurns(t *testing.T) {
	t.Parallel()
	f := only(t, swept(t, dungeonWith(dungeon.SoftLock), brief("mash")), sweep.SoftLock)
	assert.Equal(t, 40, f.Repro.Steps, "after fewer, a move still works")
}

func TestEveryCheckRunsOrIsSkippedWithItsReason(t *testing.T) {
	t.Parallel()
	r := swept(t, dungeonWith(), sweep.Options{Seeds: 1})
	assert.Len(t, r.Ran, 16)
	assert.Equal(t, []sweep.Skip{
		{Check: "blank-screen", Reason: "it needs pictures, and a game that can be replayed"},
		{Check: "frame-rate", Reason: "the game is turn-based"},
		{Check: "pointer-drift", Reason: "the game's adapter does not offer it"},
		{Check: "leak", Reason: "the game's adapter does not offer it"},
		{Check: "stuck-input", Reason: "the game is turn-based"},
	}, r.Skipped)
	assert.Equal(t, 107, r.Coverage.OpenCells)
	assert.Equal(t, r.Coverage.OpenCells, r.Coverage.Cells)

	r = swept(t, &toy{mute: true}, sweep.Options{Seeds: 1, Profile: sweep.Profile{Keys: "keys"}})
	assert.Equal(t, []sweep.Kind{sweep.Crash, sweep.LoadFailure, sweep.Hang, sweep.LoggedError, sweep.SoftLock, sweep.BlankScreen}, r.Ran)
	assert.Contains(t, r.Skipped, sweep.Skip{Check: "sealed-region", Reason: "it needs a map and the avatar's position"})
	assert.Contains(t, r.Coverage.SkippedBots, "seek")
	assert.Equal(t, []string{"mash", "explorer", "idle"}, r.Coverage.Bots)
	assert.Equal(t, []string{"The profile names stats that the game never gave: keys"}, r.Notes)
}

func TestTheOwnersProfileIsLaidOverTheBuiltInOne(t *testing.T) {
	t.Parallel()
	opts := brief("hoarder")
	opts.Profile.Stats = map[string]sweep.Range{"gold": {Max: "7"}}
	r := swept(t, dungeonWith(dungeon.GoalDoesNotWin), opts)
	assert.Equal(t, []sweep.Kind{sweep.Unwinnable, sweep.Invariant}, kinds(r.Findings))

	opts.Profile = sweep.Profile{Won: []string{}}
	assert.NotContains(t, swept(t, dungeonWith(dungeon.GoalDoesNotWin), opts).Ran, sweep.Unwinnable, "an empty list switches it off")

	opts.Profile = sweep.Profile{Health: sweep.Health{Heals: 6}}
	assert.Contains(t, swept(t, dungeonWith(), opts).Ran, sweep.HarmlessDamage, "the rest of health is kept")

	opts.Profile = sweep.Profile{Base: "none", Position: []string{"player.0", "player.1"}}
	opts.Bots = []string{"mash"}
	assert.NotContains(t, swept(t, dungeonWith(), opts).Ran, sweep.Teleport)
}

func TestAProfileAsJSON(t *testing.T) {
	t.Parallel()
	var p sweep.Profile
	require.NoError(t, json.Unmarshal([]byte(`{"stats": {"hp": {"min": 0, "max": "most"}}, "won": []}`), &p))
	data, err := json.Marshal(p)
	require.NoError(t, err)
	assert.JSONEq(t, `{"stats": {"hp": {"min": "0", "max": "most"}}, "won": []}`, string(data))
}

func TestFailed(t *testing.T) {
	t.Parallel()
	r := sweep.Report{Findings: []sweep.Finding{{Severity: sweep.High}}}
	for at, want := range map[sweep.Severity]bool{"": true, "High": true, "hihg": true, sweep.Low: true, sweep.Critical: false} {
		assert.Equal(t, want, r.Failed(at), at)
	}
	r.Findings[0].Severity = sweep.Medium
	assert.False(t, r.Failed(""))
}

func TestFoundAtStepCountsTheEarlierRuns(t *testing.T) {
	t.Parallel()
	game := dungeonWith(dungeon.EastWall)
	before := swept(t, game, brief("seek"))
	require.Empty(t, before.Findings)
	alone, after := swept(t, game, brief("cautious")), swept(t, game, brief("cautious", "seek"))
	assert.Equal(t, before.Steps+alone.Steps, after.Steps)
	assert.Equal(t, before.Steps+alone.Findings[0].FoundAtStep, after.Findings[0].FoundAtStep)
}

func TestARunThatRunsOutOfTimeSaysSo(t *testing.T) {
	t.Parallel()
	opts := brief("idle")
	opts.RunTime = time.Nanosecond
	r, err := sweep.Run(t.Context(), &toy{}, opts)
	require.NoError(t, err)
	assert.Equal(t, sweep.Inconclusive, r.Outcome)
	assert.Contains(t, fmt.Sprint(r.Notes), "1 of 1 run ran out of time")
	assert.Equal(t, 1, r.Coverage.CutRuns)
}

func TestWrongOptionsAreRefusedBeforeTheGameOpens(t *testing.T) {
	t.Parallel()
	for want, opts := range map[string]sweep.Options{
		"seeds, not -1":              {Seeds: -1},
		"steps, not 2000000":         {Steps: 2_000_000},
		"no shard 5 of 4":            {Shard: 5, Shards: 4},
		"cannot be negative":         {MaxCalls: -1},
		`no bot "genius": choose`:    {Bots: []string{"genius"}},
		"stats.hp has its min":       {Profile: sweep.Profile{Stats: map[string]sweep.Range{"hp": {Min: "2", Max: "1"}}}},
		`no base "doom"`:             {Profile: sweep.Profile{Base: "doom"}},
		"position takes two":         {Profile: sweep.Profile{Position: []string{"x"}}},
		"health: error parsing":      {Profile: sweep.Profile{Health: sweep.Health{Damage: "("}}},
		"use 1 needs":                {Profile: sweep.Profile{Uses: []sweep.Use{{Action: "sip"}}}},
		"purchase 1 needs":           {Profile: sweep.Profile{Purchases: []sweep.Purchase{{Action: "buy"}}}},
		"toy is not on this machine": {},
	} {
		game := &toy{remote: want == "toy is not on this machine"}
		_, err := sweep.Run(t.Context(), game, opts)
		require.ErrorIs(t, err, sweep.ErrOptions, want)
		assert.ErrorContains(t, err, want)
		assert.Zero(t, game.runs.Load())
	}
}

func TestMashGetsPastATitleScreen(t *testing.T) {
	t.Parallel()
	play := adapter.Element{Role: "button", Name: "Play", X: 3, Y: 1, Interactive: true, Reachable: true}
	for first, starts := range map[string]func(*world) bool{
		"hold the Enter key for 0.1 s": func(w *world) bool { return w.pressed["Enter"] },
		"click at 32,2":                func(w *world) bool { return w.pressed["click"] && w.pointer.X == 32 },
		`click "Play" at 3,1`: func(w *world) bool {
			w.page = &adapter.Page{Elements: []adapter.Element{play}}
			return w.pressed["click"] && w.pointer.X == play.X && w.pointer.Y == play.Y
		},
	} {
		game := &toy{mute: true, rule: func(w *world) {
			if starts(w) {
				w.mark = 1
			}
			w.frozen = w.mark == 0
			if w.x != 10 {
				w.throw("it plays")
			}
		}}
		assert.Equal(t, first, only(t, swept(t, game, brief()), sweep.Crash).Repro.Words[0])
	}
}

func TestMashSpendsItsStepsOnWhatThePageListensFor(t *testing.T) {
	t.Parallel()
	clicks := func(ignored bool) int64 {
		var n atomic.Int64
		swept(t, &toy{mute: true, rule: func(w *world) {
			w.page.IgnoresPointer = ignored
			if w.pressed["click"] {
				n.Add(1)
			}
		}}, sweep.Options{Seeds: 5, Bots: []string{"mash"}})
		return n.Load()
	}
	few := clicks(true)
	assert.Positive(t, few, "a title screen may still want one")
	assert.Less(t, 2*few, clicks(false))
}

func TestTheExplorerGetsWhereMashDoesNot(t *testing.T) {
	t.Parallel()
	// Each room has one safe door. Any other leads to a cell with no way out.
	doors := []string{"a", "b", "c"}
	rooms := func(w *world) {
		for i, door := range doors {
			switch {
			case !w.pressed[door] || w.mark < 0:
			case i == w.mark%len(doors):
				w.mark++
			default:
				w.mark = -1
			}
		}
		w.scene = fmt.Sprint("room ", w.mark)
		if w.mark == 8 {
			w.throw("the last room")
		}
	}
	opts := sweep.Options{Seeds: 1, Steps: 6000, Bots: []string{"explorer"}}
	only(t, swept(t, &toy{rule: rooms, actions: doors}, opts), sweep.Crash)
	opts.Bots = []string{"mash"}
	assert.NotContains(t, kinds(swept(t, &toy{rule: rooms, actions: doors}, opts).Findings), sweep.Crash)
}

func TestBotsLearnWhichActionWalksWhere(t *testing.T) {
	t.Parallel()
	opts := brief("seek")
	opts.Profile.Moves.Up = "up" // which replaces all four of the built-in ones
	only(t, swept(t, dungeon.Adapter{Map: "#######\n#@....#\n#####.#\n#G....#\n#######", Bugs: []dungeon.Bug{dungeon.GoalDoesNotWin}}, opts), sweep.Unwinnable)
}

func TestTheDefaultSeeds(t *testing.T) {
	t.Parallel()
	for seeds, game := range map[int]adapter.GameAdapter{3: &toy{}, 2: &toy{senses: adapter.SenseMap}} {
		assert.Equal(t, seeds, swept(t, game, sweep.Options{Steps: 1}).Coverage.Seeds)
	}
	assert.Equal(t, 3, swept(t, dungeonWith(), sweep.Options{Steps: 1}).Coverage.Seeds, "turns are quick")
}
