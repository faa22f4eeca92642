package honesty_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/playwitness/playwitness/honesty"
)

func TestMain(m *testing.M) {
	// A fixed seed, which -rapid.seed on the command line still overrides.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func drawPictures(t *rapid.T) honesty.Pictures {
	return honesty.Pictures{Taken: rapid.IntRange(0, 8).Draw(t, "taken"), PlacedFrom: rapid.IntRange(0, 9).Draw(t, "placedFrom")}
}

var (
	cited    = rapid.SliceOfNDistinct(rapid.IntRange(-1, 12), 0, 4, rapid.ID)
	verdicts = rapid.SampledFrom([]honesty.Verdict{honesty.Better, honesty.Worse, honesty.NoDifference, honesty.FirstSession, honesty.Unclear, honesty.Unreadable, "great"})
)

func TestEveryProposalIsAnchoredOrCounted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPictures(t)
		stated := rapid.SliceOf(rapid.Custom(func(t *rapid.T) honesty.Proposal {
			kind := rapid.SampledFrom([]honesty.Kind{honesty.Bug, honesty.Suggestion}).Draw(t, "kind")
			return honesty.Proposal{Kind: kind, Text: "same words", Evidence: cited.Draw(t, "evidence")}
		})).Draw(t, "stated")

		items, drops := p.Plan(stated)
		require.Equal(t, len(stated), len(items)+drops.Total())
		uncited := slices.DeleteFunc(slices.Clone(stated), func(s honesty.Proposal) bool { return len(s.Evidence) > 0 })
		assert.Equal(t, len(uncited), drops[honesty.NoPicture])
		for i, item := range items {
			source := stated[item.Index]
			assert.Equal(t, source.Kind, item.Kind)
			require.NotEmpty(t, item.Evidence)
			placed := false
			for _, n := range source.Evidence {
				taken := 1 <= n && n <= p.Taken
				assert.Equal(t, taken, slices.Contains(item.Evidence, n))
				placed = placed || taken && p.PlacedFrom > 0 && n >= p.PlacedFrom
			}
			assert.Equal(t, placed, item.Reached == honesty.Placed)
			assert.Equal(t, placed, item.Caveat == honesty.PlacedCaveat)
			assert.False(t, i > 0 && item.Kind == honesty.Bug && items[i-1].Kind == honesty.Suggestion, "a bug below a preference")
		}
	})
}

func TestAnchoringObservationsTwiceChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPictures(t)
		var stated []honesty.Observation
		for _, frames := range rapid.SliceOf(cited).Draw(t, "frames") {
			stated = append(stated, honesty.Observation{Frames: frames, Text: "x"})
		}
		kept, drops := p.Observations(stated)
		require.Equal(t, len(stated), len(kept)+drops.Total())
		for _, o := range kept {
			assert.Equal(t, o.Cited()[0], o.Frame)
			assert.True(t, slices.Min(o.Cited()) >= 1 && slices.Max(o.Cited()) <= p.Taken)
			assert.Equal(t, p.PlacedFrom > 0 && slices.Max(o.Cited()) >= p.PlacedFrom, o.Reached == honesty.Placed)
		}
		again, drops := p.Observations(kept)
		assert.Equal(t, kept, again)
		assert.Zero(t, drops.Total())
	})
}

func TestNoVerdictWithoutABaseline(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var history []honesty.Past
		want := 0
		for i := range rapid.IntRange(0, 6).Draw(t, "sessions") {
			p := honesty.Past{Session: i + 1, Readable: rapid.Bool().Draw(t, "readable"), Scout: rapid.Bool().Draw(t, "scout"), Anchored: rapid.IntRange(0, 1).Draw(t, "anchored")}
			if history = append(history, p); p == (honesty.Past{Session: i + 1, Readable: true, Anchored: 1}) {
				want = p.Session
			}
		}
		require.Equal(t, want, honesty.Baseline(history))

		stated := verdicts.Draw(t, "stated")
		forced := honesty.Force(stated, want > 0)
		assert.Equal(t, want == 0, forced == honesty.FirstSession)
		assert.Equal(t, want > 0 && stated.Given(), forced.Given())
		assert.True(t, !forced.Given() || forced == stated)
	})
}

func TestReversals(t *testing.T) {
	got := honesty.Reversals([]honesty.Verdict{"first-session", "better", "unclear", "worse", "no-difference", "better", "better", "worse"})
	assert.Equal(t, []bool{false, false, false, true, false, false, false, true}, got)

	rapid.Check(t, func(t *rapid.T) {
		history := rapid.SliceOf(verdicts).Draw(t, "history")
		longer := honesty.Reversals(append(slices.Clone(history), verdicts.Draw(t, "next")))
		assert.Equal(t, honesty.Reversals(history), longer[:len(history)], "a new session rewrote the past")
	})
}

func TestAnyOtherWordMakesAVerdictUnclear(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := []string{rapid.SampledFrom([]string{"better", "worse"}).Draw(t, "verdict"), rapid.StringMatching(`[a-z]{1,8}`).Draw(t, "word")}
		line := strings.Join(rapid.Permutation(words).Draw(t, "order"), " ")
		assert.Equal(t, honesty.Unclear, honesty.ReadChange("VERDICT: "+line).Verdict)
	})
}

func TestDecorationMakesNoDifference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lead := rapid.SampledFrom([]string{"", "- ", "* ", "12. ", "> ", "### ", "  • ", "That is all. "}).Draw(t, "lead")
		mark := rapid.SampledFrom([]string{"", "*", "**", "__", "`"}).Draw(t, "mark")
		marker := rapid.SampledFrom([]string{"SAW", "saw", "Saw"}).Draw(t, "marker")
		form := rapid.SampledFrom([]string{"%[1]s%[2]s 2:%[1]s a door", "%[1]s%[2]s 2%[1]s: a door", "%[1]s%[2]s%[1]s 2: a door", "%[1]s%[2]s 2: a door%[1]s"}).Draw(t, "form")
		seen := honesty.ReadSeen(lead + fmt.Sprintf(form, mark, marker) + rapid.SampledFrom([]string{"", "\r\n"}).Draw(t, "end"))
		assert.Equal(t, honesty.Seen{Readable: true, Observations: []honesty.Observation{{Frame: 2, Text: "a door"}}}, seen)
	})
}

func TestWorseIsAskedAtMostTwiceAndNeverFilledIn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reply := rapid.SampledFrom([]string{"", "fine", "VERDICT: worse", "WORSE:", "WORSE: lag"})
		first, second := reply.Draw(t, "first"), reply.Draw(t, "second")
		var asked []bool
		change, err := honesty.AskChange(script(&asked, first, second))
		require.NoError(t, err)
		assert.Equal(t, first != "WORSE: lag", len(asked) == 2)
		assert.Equal(t, first == "WORSE: lag" || second == "WORSE: lag", change.Regression.Answered)
	})
}

func TestHeldOnlyNamesWhatWasNeverTapped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inputs := []string{"left", "right", "fire"}
		presses := rapid.SliceOf(rapid.Custom(func(t *rapid.T) honesty.Press {
			return honesty.Press{Input: rapid.SampledFrom(inputs).Draw(t, "input"), Held: rapid.Bool().Draw(t, "held")}
		})).Draw(t, "presses")
		var want []string
		for _, input := range inputs {
			if slices.Contains(presses, honesty.Press{Input: input, Held: true}) && !slices.Contains(presses, honesty.Press{Input: input}) {
				want = append(want, input)
			}
		}
		assert.ElementsMatch(t, want, honesty.HeldOnly(presses))
	})
}
