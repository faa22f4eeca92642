package tester_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester"
)

// BenchmarkCost works out the input tokens of a first session of 24 turns from
// the messages that it really sends. Text counts as a token for four bytes, and
// each picture as one of 960x540, or half that each way, at a token for 750
// pixels. Every call sends the conversation again, and all but its newest
// exchange can come from a cache.
func BenchmarkCost(b *testing.B) {
	const full, small = 960 * 540 / 750, 480 * 270 / 750
	for name, reply := range map[string]string{
		"plain":     "The square is at the left of the field.\nHOLD: right",
		"sequences": "The square is at the left of the field.\nHOLD: right for 2s\nTHEN HOLD: left for 1s\nTHEN TAP: wave 4 times every 400ms",
	} {
		b.Run(name, func(b *testing.B) {
			var fresh, all int
			for b.Loop() {
				model := &backendtest.Model{Script: with(turns(), backendtest.Script{backend.AskTurn: {reply}})}
				_, err := tester.New(&adaptertest.Fake{Animated: true}, model, memstore.New(), tester.Options{}).Run(b.Context())
				require.NoError(b, err)
				fresh, all = len(model.Starts()[0].System)/4, 0
				for _, m := range model.Messages() {
					fresh += (len(m.Text) + len(reply)) / 4
					for _, p := range m.Pictures {
						fresh += map[bool]int{false: full, true: small}[p.Extra]
					}
					all += fresh
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(all), "input-tokens")
			b.ReportMetric(float64(fresh), "fresh-tokens")
		})
	}
}
