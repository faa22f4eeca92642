package check_test

import (
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/tester/check"
)

// onMachine is a game whose config names a machine.
type onMachine struct {
	adapter.GameAdapter
	machine adapter.Machine
}

func (m onMachine) Traits() adapter.Traits { return adapter.Traits{Machine: m.machine} }

// received runs the steps on a page with two cards. It returns the inputs that the
// game got, each with its tick, apart from the pointer's moves.
func received(t *testing.T, machine adapter.Machine, list ...check.Step) []string {
	t.Helper()
	var got []string
	tick := 0
	card := func(name string, x int) adapter.Element {
		return adapter.Element{Ref: name, Tag: "div", Text: name, X: x, Y: 20, Box: image.Rect(x-9, 11, x+9, 29), Reachable: true}
	}
	game := reporting(func(s adapter.Step, obs *adapter.Observation) {
		obs.Page = &adapter.Page{Elements: []adapter.Element{card("Ace", 10), card("King", 90)}}
		for _, in := range s.Inputs {
			if in.Kind != adapter.InputMove && in.Kind != adapter.InputSlide {
				got = append(got, fmt.Sprint(tick, ": ", in))
			}
		}
		tick += s.Ticks
	})
	withPage := altered{game, func(c *adapter.Capabilities) { c.Senses |= adapter.SensePage }}
	report := runOn(t, onMachine{withPage, machine}, check.Options{}, append(list, see("Coins"))...)
	assert.Equal(t, check.Pass, report.Verdict, report.Text())
	return got
}

var (
	ace, king = check.Spot{Locator: by{Text: "Ace"}}, check.Spot{Locator: by{Text: "King"}}
	clickAce  = click(ace.Locator)
)

func TestWhatEachStepSends(t *testing.T) {
	desktop, phone := adapter.Machine{Gamepad: true}, adapter.Machine{Device: adapter.DevicePhone}
	for _, tc := range []struct {
		machine adapter.Machine
		steps   steps
		want    []string
	}{
		{desktop, steps{check.Press{At: ace, For: time.Second}}, []string{"1: press the left button at 10, 20", "61: release the left button at 10, 20"}},
		{desktop, steps{check.Drag{From: ace, To: king}}, []string{"1: press the left button at 10, 20", "7: release the left button at 90, 20"}},
		{desktop, steps{check.Scroll{At: &king, By: -30}}, []string{"0: scroll by -30 at 90, 20"}},
		{desktop, steps{check.Resize{Width: 400, Height: 200}, check.Scroll{By: 5}}, []string{"0: resize the window to 400x200", "6: scroll by 5 at 200, 100"}},
		{desktop, steps{check.Blur{}, check.Focus{}}, []string{"0: switch to another window", "6: switch back to the game's window"}},
		{desktop, steps{check.Hold{Inputs: []string{"PAD.LX-"}}, check.Tap{Inputs: []string{"pad.a"}}},
			[]string{"0: set pad.lx to -1", "30: release pad.lx", "31: press pad.a", "33: release pad.a"}},
		{phone, steps{clickAce}, []string{"0: put finger 1 down at 10, 20", "2: lift finger 1 at 10, 20"}},
		{phone, steps{check.Press{At: check.Spot{X: 5, Y: 6}}}, []string{"0: put finger 1 down at 5, 6", "30: lift finger 1 at 5, 6"}},
		{phone, steps{check.Scroll{By: 30}}, []string{"0: put finger 1 down at 80, 45", "6: lift finger 1 at 80, 15"}},
	} {
		assert.Equal(t, tc.want, received(t, tc.machine, tc.steps...), tc.steps)
	}
}

func TestWhichClicksAreDouble(t *testing.T) {
	for name, tc := range map[string]struct {
		steps   steps
		doubles int
	}{
		"a double click":         {steps{check.DoubleClick{At: ace}}, 1},
		"two in a row":           {steps{clickAce, clickAce}, 1},
		"two at a point":         {steps{check.ClickAt{X: 1, Y: 1}, check.Wait{For: 300 * time.Millisecond}, check.ClickAt{X: 1, Y: 1}}, 1},
		"three in a row":         {steps{clickAce, clickAce, clickAce}, 1},
		"a click, then a double": {steps{clickAce, check.DoubleClick{At: ace}}, 1},
		"two slow ones":          {steps{clickAce, check.Wait{For: 500 * time.Millisecond}, clickAce}, 0},
		"two spots":              {steps{clickAce, click(king.Locator)}, 0},
	} {
		doubles := 0
		for _, in := range received(t, adapter.Machine{}, tc.steps...) {
			if strings.Contains(in, "press the left button again") {
				doubles++
			}
		}
		assert.Equal(t, tc.doubles, doubles, name)
	}
}

func TestAReloadKeepsWhatWasStored(t *testing.T) {
	report := runFake(t, check.Options{}, getCoin, check.Reload{}, see("Coins: 1"), check.Expect{Stat: "x", Equals: new(40.0)})
	assert.Equal(t, check.Pass, report.Verdict, report.Text())
	assert.Empty(t, report.Checks[0].Notes)
}

func TestAnInputThatCannotArriveIsTheTests(t *testing.T) {
	for says, list := range map[string]steps{
		"set gamepad: true":   {check.Tap{Inputs: []string{"pad.a"}}},
		"has no focus":        {check.Blur{}, left},
		"outside the picture": {check.Drag{From: check.Spot{X: 1}, To: check.Spot{X: 999}}},
	} {
		report := runOn(t, &adaptertest.Fake{}, check.Options{}, append(list, see("Done"))...)
		assert.Equal(t, check.CauseTest, report.Cause, says)
		assert.Contains(t, report.Text(), says)
	}
}
