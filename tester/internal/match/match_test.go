package match

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestScreen(t *testing.T) {
	for _, tc := range []struct {
		screen, want string
		fit          Fit
		found        string
	}{
		{"Menu|GAME  OVER", "Game over", Whole, "GAME  OVER"},
		{"Game over", "“Game over”", Whole, "Game over"},
		{"Game over", "„Game over“", Whole, "Game over"},
		{"Game over", "« Game over »", Whole, "Game over"},
		{"Pharaoh's gold", "‘Pharaoh’s gold’", Whole, "Pharaoh's gold"},
		{`"Hi"`, "“Hi”", Whole, `"Hi"`},
		{"Level 1 – the\u200b ca\u00adve", "Level 1 - the cave", Whole, "Level 1 – the\u200b ca\u00adve"},
		{"Email *", "email", Decorated, "Email *"},
		{"Spin again to win|No win", "win", Part, "No win"},
		{"Menu|Score:|5|Lives", "Score: 5", Part, "Score: | 5"},
		{"L|E|V|E|L|2", "Level 2", Part, "L | E | V | E | L | 2"},
		{"7|7|7", "7 7 7", Whole, "7 | 7 | 7"},

		{"1|0", "10", None, ""},
		{"Lives|3|5|Coins", "35", None, ""},
		{"1|.|5", "1.5", None, ""},
		{"10", "1 0", None, ""},
		{"-100", "100", None, ""},
		{"Disconnected", "connected", None, ""},
	} {
		pieces := strings.Split(tc.screen, "|")
		assert.Equal(t, tc.fit, Screen(pieces, tc.want), "%q in %q", tc.want, tc.screen)
		if tc.fit > None {
			assert.Equal(t, tc.found, Found(pieces, tc.want))
		}
	}
}

func TestLookalike(t *testing.T) {
	for _, tc := range []struct{ screen, want, like string }{
		{"Menu|Game over", "Game over!", "Game over"},
		{"Game-over", "/game over/", "Game-over"},
		{"Loading.", "Loading...", "Loading."},
		{"Score|1|0", "Score 10", "1 0"},
		{"Loading complete", "Loading...", ""},
		{"100", "-100", ""},
		{"12|5", "125", ""},
		{"◀", "▶", ""},
	} {
		assert.Equal(t, tc.like, Lookalike(strings.Split(tc.screen, "|"), tc.want), tc.want)
	}
}
