package sweep_test

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep"
)

// The oracles that take twins or pictures, each beside what only looks like its failure.

func freezesAt40(w *world) { w.frozen = w.frozen || w.x == 40 }

func TestASoftLock(t *testing.T) {
	t.Parallel()
	for name, game := range map[string]*toy{
		"with an avatar":      {rule: freezesAt40},
		"one run at a time":   {rule: freezesAt40, single: true},
		"in pictures alone":   {rule: freezesAt40, mute: true},
		"behind an animation": {rule: func(w *world) { freezesAt40(w); w.lamp++ }, mute: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := only(t, swept(t, game, brief()), sweep.SoftLock)
			assert.Equal(t, map[bool]sweep.Severity{false: sweep.Critical, true: sweep.Medium}[game.mute], f.Severity)
			assert.Equal(t, []string{"hold right for 0.6 s"}, f.Repro.Words)
			assert.Equal(t, sweep.StillThere, verified(t, game, f).Status)
			assert.Equal(t, sweep.Gone, verified(t, &toy{mute: game.mute}, f).Status)
			deafThere := &toy{mute: game.mute, rule: func(w *world) { w.deaf = w.x >= 39; freezesAt40(w) }}
			assert.Equal(t, sweep.NotReached, verified(t, deafThere, f).Status)
		})
	}
}

func TestWhatIsNoSoftLock(t *testing.T) {
	t.Parallel()
	for name, rule := range map[string]func(*world){
		"a scene that says it is over": func(w *world) {
			freezesAt40(w)
			if w.frozen {
				w.scene, w.text = "GameOverScene", []string{"GAME", "OVER"}
			}
		},
		"a cut scene": func(w *world) {
			if w.x == 40 && w.mark == 0 {
				w.mark = w.tick + 12*second
			}
			w.frozen = w.tick < w.mark
		},
		"a pause that two keys toggle": func(w *world) {
			if w.x == 40 && w.mark == 0 {
				w.frozen, w.mark = true, 1
			}
			if w.mark == 1 && w.pressed["P"] != w.pressed["Escape"] {
				w.frozen = !w.frozen
			}
		},
		"a prompt for one key": func(w *world) {
			if w.x == 40 && w.mark == 0 {
				w.frozen, w.mark = true, 1
			}
			w.frozen = w.frozen && !w.pressed["Y"]
		},
		"input that we fail to deliver": func(w *world) {
			freezesAt40(w)
			w.deaf = w.frozen
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, mute := range []bool{false, true} {
				r := swept(t, &toy{rule: rule, mute: mute}, brief())
				assert.Equal(t, sweep.Clean, r.Outcome, r.Text())
			}
		})
	}
}

func TestAPageOfCreditsIsNoSoftLock(t *testing.T) {
	t.Parallel()
	r := swept(t, &toy{mute: true, rule: func(w *world) {
		freezesAt40(w)
		if w.frozen {
			w.page = &adapter.Page{URL: "credits.html", Elements: []adapter.Element{{Role: "link", Name: "Back", Interactive: true}}}
		}
	}}, brief())
	assert.Equal(t, sweep.Clean, r.Outcome, r.Text())
}

func TestAGameThatNeverRespondsIsInconclusive(t *testing.T) {
	t.Parallel()
	for name, rule := range map[string]func(*world){
		"still":                 func(w *world) { w.frozen = true },
		"animated":              func(w *world) { w.frozen, w.lamp = true, uint8(w.tick) },
		"different in each run": func(w *world) { w.frozen, w.lamp = true, uint8(w.run) },
	} {
		for _, mute := range []bool{false, true} {
			r := swept(t, &toy{rule: rule, mute: mute}, brief())
			assert.Equal(t, sweep.Inconclusive, r.Outcome, name)
			assert.Empty(t, r.Findings, name)
			assert.NotContains(t, r.Ran, sweep.SoftLock, name)
		}
	}
	assert.Contains(t, swept(t, &toy{}, brief("idle")).Reason, "no bot gave any input")
	assert.Contains(t, swept(t, &toy{}, brief("seek")).Reason, "gives no map")
}

func TestABlankScreen(t *testing.T) {
	t.Parallel()
	game := &toy{rule: func(w *world) { w.dark = w.dark || w.x == 40 }}
	f := only(t, swept(t, game, brief()), sweep.BlankScreen)
	assert.Equal(t, []string{"hold right for 0.6 s", "wait 0.1 s"}, f.Repro.Words)
	assert.NotEmpty(t, f.PNG)
	assert.Equal(t, sweep.Gone, verified(t, &toy{}, f).Status)

	loads := &toy{rule: func(w *world) { w.dark = w.tick < 12*second }}
	assert.Empty(t, swept(t, loads, brief()).Findings)

	fades := &toy{rule: func(w *world) { w.dark = w.tick%(10*second) < 2*second && w.tick > second }}
	r := swept(t, fades, brief())
	assert.Equal(t, sweep.Clean, r.Outcome, r.Text())
	assert.Contains(t, r.Ran, sweep.BlankScreen)
}

func TestADeadInput(t *testing.T) {
	t.Parallel()
	jump := []string{"jump"}
	f := only(t, swept(t, &toy{actions: jump}, brief()), sweep.DeadInput)
	assert.Contains(t, f.Title, `"jump"`)
	assert.Equal(t, 3, strings.Count(fmt.Sprint(f.Repro.Words), "jump"), "its tape ends after the third press")

	flashes := &toy{actions: jump, rule: func(w *world) {
		w.lamp = 0
		if w.held["jump"] {
			w.lamp = 200
		}
	}}
	assert.Equal(t, sweep.Clean, swept(t, flashes, brief()).Outcome, "it shows in one pixel")
	assert.Equal(t, sweep.Gone, verified(t, flashes, f).Status)

	guessed := swept(t, &toy{actions: jump, mute: true}, brief())
	assert.Equal(t, sweep.Clean, guessed.Outcome, "nobody declared it")
	assert.NotContains(t, guessed.Ran, sweep.DeadInput)
}

func TestWhatCountsAsAnEnding(t *testing.T) {
	t.Parallel()
	for name, ends := range map[string]bool{
		"MissionFailed": true, "win_screen": true, "GameOverPanel": true, "player.dead": true,
		"OverWorld": false, "LostWoods": false, "DeadEnd": false, "enemies.3.dead": false,
	} {
		r := swept(t, &toy{rule: func(w *world) {
			freezesAt40(w)
			if w.frozen && strings.Contains(name, ".") {
				w.stats = map[string]float64{name: 1}
			} else if w.frozen {
				w.scene = name
			}
		}}, brief())
		assert.Equal(t, ends, len(r.Findings) == 0, name)
		assert.Equal(t, ends, slices.Contains(r.Coverage.Endings, name), name)
	}
}

func TestALockOnTheCanvasOfAPageThatStillResponds(t *testing.T) {
	t.Parallel()
	page := []adapter.Element{
		{Tag: "canvas", Box: image.Rect(0, 1, toyWidth, toyHeight)},
		{Ref: "mute", Interactive: true, Reachable: true},
	}
	around := func(rule func(*world)) *toy {
		return &toy{mute: true, elements: page, rule: func(w *world) {
			rule(w)
			if w.pressed["click"] || w.pressed["left"] {
				w.lamp++
				w.text = []string{fmt.Sprint("volume ", w.lamp)}
			}
		}}
	}
	f := only(t, swept(t, around(freezesAt40), brief()), sweep.SoftLock)
	assert.Contains(t, f.Hint, "Only its canvas was compared")
	assert.Equal(t, sweep.StillThere, verified(t, around(freezesAt40), f).Status)
	assert.Equal(t, sweep.Gone, verified(t, around(func(*world) {}), f).Status)

	for name, rule := range map[string]func(*world){
		"a canvas that is only a backdrop": func(w *world) { w.frozen = true },
		"a dialog beside the canvas": func(w *world) {
			freezesAt40(w)
			if w.frozen {
				w.page = &adapter.Page{URL: w.page.URL, Elements: append(slices.Clip(page), adapter.Element{Ref: "next", Interactive: true, Reachable: true})}
			}
		},
	} {
		assert.Equal(t, sweep.Clean, swept(t, around(rule), brief()).Outcome, name)
	}
}
