package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

func TestReplayText(t *testing.T) {
	for want, replay := range map[string]store.Replay{
		"Not compared: it has no tape.\n": {Reason: "it has no tape"},

		"Session 2 replays to the pixel: 5 pictures, all identical.\n" +
			"The served files did not change since session 2.\n": {Available: true, Session: 2, Pictures: 5, Files: store.FilesSame},

		"Session 2 replays differently in 2 of 5 pictures: 3 and 4. The runs part at picture 3.\n" +
			"By then the game had drawn a different number of random numbers, so chance may be why.\n" +
			"1 input of the replay did not arrive, which may be why.\n" +
			"Uncaught error in this replay: two lines\n" +
			"Whether the served files changed is not known.\n": {
			Available: true, Session: 2, Pictures: 5, Differing: []int{3, 4}, Chance: true, Undelivered: 1, Errors: []string{"two\nlines"},
		},
	} {
		assert.Equal(t, want, report.ReplayText(replay))
	}
}
