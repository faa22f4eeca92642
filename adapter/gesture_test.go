package adapter_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
)

// outline returns the kinds of the steps' inputs, and the sum of their ticks.
func outline(steps []adapter.Step) (kinds string, ticks int) {
	var words []string
	for _, s := range steps {
		ticks += s.Ticks
		for _, in := range s.Inputs {
			words = append(words, string(in.Kind))
		}
	}
	return strings.Join(words, " "), ticks
}

func TestGesturesUseAFingerOnAPhone(t *testing.T) {
	desktop, phone := capabilitiesOn(t, adapter.Machine{}), capabilitiesOn(t, phoneWithAPad)
	for want, steps := range map[string][]adapter.Step{
		"move button button": phone.Click(adapter.ButtonRight, 1, 1, 30),
		"touch touch":        phone.Click(adapter.ButtonLeft, 1, 1, 30),
		"move button button double-click double-click": desktop.DoubleClick(1, 1, 30),
		"touch touch touch touch":                      phone.DoubleClick(1, 1, 30),
		"move button move move move move button":       desktop.Drag(1, 1, 9, 9, 30),
		"touch slide slide slide slide touch":          phone.Drag(1, 1, 9, 9, 30),
	} {
		kinds, ticks := outline(steps)
		assert.Equal(t, want, kinds)
		assert.Equal(t, 30, ticks, want)
	}
}

func TestTwoQuickClicksOnOneSpotAreADoubleClick(t *testing.T) {
	caps := capabilitiesOn(t, adapter.Machine{})
	click := func(x, ticks int) []adapter.Step { return caps.Click(adapter.ButtonLeft, x, 0, ticks) }
	for name, c := range map[string]struct {
		steps   []adapter.Step
		doubles int
	}{
		"quick":         {slices.Concat(click(5, 30), click(7, 6)), 1},
		"slow":          {slices.Concat(click(5, 31), click(5, 6)), 0},
		"apart":         {slices.Concat(click(5, 6), click(8, 6)), 0},
		"three":         {slices.Repeat(click(5, 6), 3), 1},
		"four":          {slices.Repeat(click(5, 6), 4), 2},
		"right between": {slices.Concat(click(5, 6), caps.Click(adapter.ButtonRight, 5, 0, 6), click(5, 6)), 0},
	} {
		var clicks, unpaired adapter.Clicks
		var paired []adapter.Step
		for _, s := range c.steps {
			paired = append(paired, clicks.Pair(caps, s))
			assert.Equal(t, s, unpaired.Pair(adapter.Capabilities{Tick: caps.Tick}, s), "a run that takes no double click")
		}
		kinds, _ := outline(paired)
		assert.Equal(t, c.doubles, strings.Count(kinds, "double-click double-click"), name)
		given, _ := outline(c.steps)
		assert.NotContains(t, given, "double-click", "the caller's steps stay as they are")
	}
}
