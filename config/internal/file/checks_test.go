package file

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/tester/check"
)

func TestHowACheckStarts(t *testing.T) {
	c, err := load(t, `
checks:
  - {name: a, fresh: true, steps: [{route: level-2}]}
  - {name: b, storage: {save: '{"level": 3}', best: 007}, storage-from: level-1, steps: [reload]}`, nil)
	require.NoError(t, err)
	assert.Equal(t, []check.Check{
		{Name: "a", Fresh: true, Steps: []check.Step{check.Route{Name: "level-2"}}},
		{Name: "b", Storage: map[string]string{"save": `{"level": 3}`, "best": "007"}, StorageFrom: "level-1", Steps: []check.Step{check.Reload{}}},
	}, c.checks.value)
}

func TestSpellingsOfAPlayersSteps(t *testing.T) {
	ace, point := check.Spot{Locator: check.Locator{Text: "Ace"}}, check.Spot{X: 3, Y: 4}
	boss := &check.Expect{Locator: check.Locator{Text: "Boss"}}
	for text, want := range map[string]check.Step{
		"hold: {key: right, until: {text: Boss}, for: 10s}":             check.Hold{Inputs: []string{"right"}, Until: boss, For: 10 * time.Second},
		"hold: {key: pad.lx+, until: Boss}":                             check.Hold{Inputs: []string{"pad.lx+"}, Until: boss},
		"expect: {stat: deaths, max: 0}":                                check.Expect{Stat: "deaths", Max: new(0.0)},
		"expect: {stat: player.x, min: -1.5}":                           check.Expect{Stat: "player.x", Min: new(-1.5)},
		"expect: {stat: won, equals: True}":                             check.Expect{Stat: "won", Equals: new(1.0)},
		"expect: {stat: won, equals: false}":                            check.Expect{Stat: "won", Equals: new(0.0)},
		"expect: {stat: gold, equals: 12}":                              check.Expect{Stat: "gold", Equals: new(12.0)},
		"expect: {scene: boss, within: 2s}":                             check.Expect{Scene: "boss", Within: 2 * time.Second},
		"expect: {sound: roar}":                                         check.Expect{Sound: "roar"},
		"picture: boss":                                                 check.Picture{Name: "boss"},
		"picture: {name: a, tolerance: 0.5 %}":                          check.Picture{Name: "a", Tolerance: 0.005},
		"picture: {name: a, tolerance: 0}":                              check.Picture{Name: "a"},
		"picture: {name: a, mask: [{x: 1, y: 2, width: 3, height: 4}]}": check.Picture{Name: "a", Masks: []image.Rectangle{image.Rect(1, 2, 4, 6)}},
		"doubleclick: Ace":                                              check.DoubleClick{At: ace},
		"double-click: {x: 3, y: 4}":                                    check.DoubleClick{At: point},
		"press: {x: 3, y: 4, for: 2s}":                                  check.Press{At: point, For: 2 * time.Second},
		"press: Ace":                                                    check.Press{At: ace},
		"scroll: -300":                                                  check.Scroll{By: -300},
		"scroll: {text: Ace, by: 300}":                                  check.Scroll{At: &ace, By: 300},
		"drag: {from: Ace, to: {x: 3, y: 4}}":                           check.Drag{From: ace, To: point},
		"resize: {width: 400, height: 300}":                             check.Resize{Width: 400, Height: 300},
		"reload: true":                                                  check.Reload{},
		"Blur":                                                          check.Blur{},
		"focus: yes":                                                    check.Focus{},
	} {
		c, err := load(t, "checks:\n- steps:\n  - "+text, nil)
		if assert.NoError(t, err, text) {
			assert.Equal(t, []check.Step{want}, c.checks.value[0].Steps, text)
		}
	}
}

func TestMistakesInACheck(t *testing.T) {
	for text, want := range map[string]string{
		"fresh: maybe, steps: [reload]":                    "takes true or false",
		"fresh: false, storage: {a: b}, steps: [reload]":   "cannot have fresh: false",
		"storage: {save: {level: 3}}, steps: [reload]":     "put single quotes around the JSON",
		"storage: level-2, steps: [reload]":                "storage takes names with their values",
		"storage_from: , steps: [reload]":                  "storage_from has no value",
		"storage_from: a, steps: [{route: a}]":             "cannot have storage or storage_from",
		"steps: [reload, {route: a}]":                      "only be the first step",
		"steps: [repeat: {max: 2, steps: [route: a]}]":     "only be the first step",
		"steps: [hold: right until Boss]":                  "a hold with an until takes keys",
		"steps: [hold: {key: a, until: {console: clean}}]": "until takes text, an element, a scene, a stat or a sound",
		"steps: [hold: {key: a, until: {stat: hp}}]":       "a stat needs min, max or equals",
		"steps: [expect: {text: a, min: 1}]":               "go with a stat",
		"steps: [expect: {stat: hp, min: 2, max: 1}]":      "min is above max",
		"steps: [expect: {stat: hp, min: -inf}]":           "finite numbers",
		"steps: [expect: {stat: hp, min: 1, equals: 2}]":   "keep one",
		"steps: [expect: {stat: hp, equals: full}]":        `equals is "full", but takes a number`,
		"steps: [expect: {scene: a, absent: true}]":        "an expect of their own",
		"steps: [expect: {scene: a, sound: b}]":            "an expect of their own",
		"steps: [picture: ../a]":                           "with no folder",
		"steps: [picture: {name: a, tolerance: 0.1}]":      "takes a percentage with its sign",
		"steps: [picture: {name: a, tolerance: 100%}]":     "below 100%",
		"steps: [picture: {name: a, mask: {x: 1, y: 1}}]":  "needs a width and a height",
		"steps: [doubleclick: {}]":                         "it needs an element",
		"steps: [doubleclick: {x: 1}]":                     "a point takes x and y",
		"steps: [press: Space]":                            "For a key, use tap or hold",
		"steps: [press: {for: 1s}]":                        "it needs an element",
		"steps: [scroll: down]":                            "takes a number",
		"steps: [scroll: {x: 1, y: 1}]":                    "it needs by",
		"steps: [drag: {from: a}]":                         "drag needs from and to",
		"steps: [drag: {from: a, to: a}]":                  "two different spots",
		"steps: [resize: {width: 400}]":                    "each from 1 to 4096",
		"steps: [resize: 400x300]":                         "They are width and height",
		"steps: [reload: false]":                           "write it as reload: true",
	} {
		_, err := load(t, "checks:\n- {"+text+"}", nil)
		assert.ErrorContains(t, err, "line 2: ", text)
		assert.ErrorContains(t, err, want, text)
	}
}
