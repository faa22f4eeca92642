package timeline

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
)

func action(name string, down bool, ticks int) adapter.Step {
	return adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputAction, Name: name, Down: down}}, Ticks: ticks}
}

// runAndJump runs from tick 10 to tick 130, and jumps at 40 and at 90.
func runAndJump() *Score {
	return New([]adapter.Step{
		{Ticks: 10}, action("right", true, 30), action("jump", true, 12), action("jump", false, 38),
		action("jump", true, 12), action("jump", false, 28), action("right", false, 20),
	}, time.Second/60).Score()
}

func ticks(t Timeline) (all []int) {
	for _, e := range t.Events {
		all = append(all, e.Tick)
	}
	return append(all, t.Length)
}

func TestKnobs(t *testing.T) {
	for words, c := range map[string]struct {
		variation Variation
		want      []int
	}{
		"hold right 50 ms longer before the second jump, at 1.5 s":               {Variation{{Wait, 3}: 3}, []int{10, 40, 52, 93, 105, 133, 153}},
		"make the first jump 100 ms earlier, at 667 ms":                          {Variation{{Shift, 1}: -6}, []int{10, 34, 46, 90, 102, 130, 150}},
		"make the first jump last 33 ms longer, at 667 ms":                       {Variation{{Length, 1}: 2}, []int{10, 40, 54, 90, 102, 130, 150}},
		"hold everything 10% longer from the first press of right on, at 167 ms": {Variation{{Pace, 0}: 10}, []int{10, 43, 55, 98, 110, 142, 162}},
	} {
		s := runAndJump()
		assert.Equal(t, c.want, ticks(s.Vary(c.variation).Timeline), words)
		assert.Equal(t, []string{words}, s.Describe(c.variation))
	}
}

func TestEveryVariationPressesAndReleasesInTurn(t *testing.T) {
	random, s := rand.New(rand.NewPCG(1, 2)), runAndJump()
	assert.Equal(t, s.Steps(), s.Vary(nil).Steps())
	for range 2000 {
		v := Variation{}
		for range 4 {
			v = v.Plus(Variation{{Kind(random.IntN(int(Length) + 1)), random.IntN(len(s.Events))}: random.IntN(200) - 100})
		}
		varied := s.Vary(v)
		var held adapter.Held
		for _, e := range varied.Events {
			require.NotEqual(t, e.Input.IsPress(), held.Has(e.Input), "%v", v)
			require.True(t, e.Tick >= 0 && e.Tick < varied.Length, "%v", v)
			held.Track(e.Input)
		}
		require.Equal(t, ticks(varied.Timeline), ticks(New(varied.Steps(), s.Tick)))
	}
}

func TestACutKeepsWhatIsHeld(t *testing.T) {
	whole := runAndJump().Timeline
	closed := whole.Until(45).Closed()
	assert.Len(t, closed[len(closed)-1].Inputs, 2, "both are let go")
	assert.Equal(t, []int{0, 0, 7, 45, 57, 85, 105}, ticks(whole.From(45)))
	assert.Equal(t, []int{0, 38, 50, 78, 98}, ticks(whole.From(52)), "the jump ends at the cut")
}

func TestATurnIsAStep(t *testing.T) {
	tap := adapter.Capabilities{}.Tap(action("north", true, 0).Inputs, 1)[0]
	steps := []adapter.Step{tap, {Ticks: 1}, {Ticks: 1}, tap}
	s := New(steps, 0).Score()
	assert.Equal(t, steps, s.Steps())
	assert.Equal(t, append(steps, tap), s.Vary(Variation{{Repeat, 2}: 1}).Steps())
}
