package tester_test

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/keys"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester"
)

func (r *rig) way(to tester.Moment) (inputs []string, ticks int) {
	r.Helper()
	tape, err := tester.Tape(r.Context(), r.sessions, to)
	require.NoError(r, err)
	for _, s := range tape.Steps {
		ticks += s.Ticks
		for _, in := range s.Inputs {
			inputs = append(inputs, in.String())
		}
	}
	return inputs, ticks
}

func area(t *testing.T, p backend.Picture) int {
	t.Helper()
	size, err := png.DecodeConfig(bytes.NewReader(p.PNG))
	require.NoError(t, err)
	return size.Width * size.Height
}

func TestALongTurnShowsWhereTheScreenChangedMost(t *testing.T) {
	r := newRig(t)
	r.on("right", func(_ int, _ adapter.Input, obs *adapter.Observation) error {
		obs.Incidents = []adapter.Incident{{Kind: adapter.IncidentError, Text: "late"}}
		return nil
	})
	script := turns("WAIT for 2s\nTHEN CLICK: 20, 20\nTHEN WAIT for 2s\nTHEN TYPE: a long name\nTHEN WAIT for 2s\nTHEN HOLD: right for 100ms")
	rep := r.play(with(script, backendtest.Script{backend.AskSaw: {"SAW 2: a green mark"}}), tester.Options{})

	sent := r.model.Messages(backend.AskTurn)[1].Pictures
	require.Len(t, sent, 3, "the click, the typing and the end: nothing else changed")
	assert.Contains(t, sent[0].Label, "Picture 2, 2.")
	assert.Contains(t, sent[1].Label, "Picture 3, 4.")
	assert.Equal(t, "Picture 4", sent[2].Label)
	assert.LessOrEqual(t, 3*area(t, sent[0]), area(t, sent[2]), "three small ones cost less than a full one")
	assert.Len(t, rep.Observations, 1)
	assert.True(t, rep.Repeat.Identical())
	assert.Equal(t, 4, rep.Repeat.Pictures)
	assert.Equal(t, 4, rep.Measured[0].Frame, "the error came after both pictures from the middle")
	assert.InDelta(t, 6.7, rep.Turns[0].Seconds, 0.01)

	r.game.Animated = true
	r.play(turns("TAP: right 50 times every 200ms"), tester.Options{})
	assert.Len(t, r.model.Messages(backend.AskTurn)[1].Pictures, 4)
}

func TestAnUntilSaysHowLongItTookOrThatItRanOut(t *testing.T) {
	r := newRig(t)
	rep := r.play(turns(
		`HOLD: right until "coins: 1"`,
		`WAIT until "Coins: 99" for 2s`,
		"HOLD: left until still",
		"WAIT until change for 1s\nTHEN HOLD: right until change",
		"WAIT for 500s",
	), tester.Options{})
	assert.Regexp(t, `Waiting for the text "coins: 1" took [\d.]+m?s\.`, r.prompt(backend.AskTurn, 1))
	assert.Less(t, rep.Turns[0].Seconds, 2.0)
	assert.Contains(t, r.prompt(backend.AskTurn, 2), "ran out after 2s.")
	assert.Contains(t, r.prompt(backend.AskTurn, 3), "Waiting for a still picture took")
	assert.Less(t, rep.Turns[2].Seconds, 3.0, "the square stops at the wall")
	assert.Contains(t, r.prompt(backend.AskTurn, 4), "ran out after 1s.\nWaiting for a change in the picture took 100ms.")
	assert.Contains(t, r.prompt(backend.AskTurn, 5), "was played for 2m0s")
	assert.Empty(t, rep.Turns[4].Undelivered, "a wait that was cut short did arrive")
	assert.True(t, rep.Repeat.Identical())
}

// oneAtATime is a game that refuses a second open run.
type oneAtATime struct {
	adapter.GameAdapter
	open *bool
}

func (oneAtATime) Traits() adapter.Traits { return adapter.Traits{Location: "fake"} }

func (o oneAtATime) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if *o.open {
		panic("a run is open")
	}
	*o.open = true
	game, err := o.GameAdapter.Open(ctx, opts)
	return closing{game, o.open}, err
}

type closing struct {
	adapter.Game
	open *bool
}

func (c closing) Close() error { *c.open = false; return c.Game.Close() }

func TestARewindAbandonsATryAndKeepsItsPictures(t *testing.T) {
	r := newRig(t)
	r.on("right", func(_ int, _ adapter.Input, obs *adapter.Observation) error {
		obs.Incidents = []adapter.Incident{{Kind: adapter.IncidentConsole, Text: "a step"}}
		return nil
	})
	script := turns("HOLD: right", "HOLD: lift+", "REWIND: 2", "TYPE: hi", "REWIND: 3\nTHEN CLICK: 20, 20")
	rep := r.playOn(oneAtATime{r.game, new(bool)}, with(script, backendtest.Script{backend.AskSaw: {"SAW 5: a name"}}), tester.Options{})

	assert.Equal(t, []store.Rewind{{From: 3, To: 2, Same: true}, {From: 5, To: 3, Same: true}}, rep.Rewinds)
	assert.Equal(t, r.file(1, store.FrameFile(2)), r.file(1, store.FrameFile(4)))
	assert.Equal(t, honesty.Played, rep.Observations[0].Reached)
	assert.Contains(t, rep.Text(), honesty.RewindCaveat(2))
	assert.Equal(t, 1, rep.Measured[0].Count, "what a rewind replays did not happen again")
	assert.True(t, rep.Repeat.Identical())
	assert.Equal(t, 6, rep.Repeat.Pictures)
	for _, e := range rep.Effects {
		assert.Equal(t, store.EffectChanged, e.Outcome, e.Input)
	}

	abandoned, _ := r.way(tester.Moment{Session: 1, Picture: 5})
	assert.Equal(t, []string{"press right", "release right", `type "hi"`}, abandoned)
	last, _ := r.way(tester.Moment{Session: 1})
	assert.Equal(t, []string{"press right", "release right", "set lift to 1", "set lift to 0", "move the pointer to 20, 20"}, last[:5])
	resumed := r.play(turns(), tester.Options{From: tester.Moment{Session: 1, Picture: 5}})
	assert.True(t, resumed.From.Same)
	assert.Contains(t, resumed.Text(), honesty.RewindCaveat(1))

	changed, err := tester.Replay(t.Context(), redBuild(), r.sessions, 1, tester.ReplayOptions{})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 2, 3, 4, 5, 6}, changed.Differing)
	_, err = tester.Tape(t.Context(), r.sessions, tester.Moment{Session: 1, Picture: 7})
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestARewindIsNotOfferedWhereTheGameDoesNotRepeat(t *testing.T) {
	r := newRig(t)
	r.game.Animated = true
	game := drifting{GameAdapter: r.game, runs: new(int)}
	rep := r.playOn(game, turns("WAIT", "REWIND: 1\nTHEN TAP: right", "REWIND: 1"), tester.Options{})
	assert.Equal(t, []store.Rewind{{From: 2, To: 1}}, rep.Rewinds)
	assert.Equal(t, "rewind to picture 1", rep.Turns[1].Played)
	assert.Contains(t, r.prompt(backend.AskTurn, 1), "REWIND")
	assert.NotContains(t, r.prompt(backend.AskTurn, 2), "REWIND")
	assert.Contains(t, r.prompt(backend.AskTurn, 3), "cannot be rewound, because it does not repeat")

	r.playOn(game, turns(), tester.Options{})
	assert.NotContains(t, r.prompt(backend.AskTurn, 0), "REWIND", "the last session showed that")

	for _, kind := range []adapter.IncidentKind{adapter.IncidentServerWrite, adapter.IncidentUncontrolled} {
		r := &rig{T: t, game: redBuild(), sessions: memstore.New()}
		r.on("wave", func(_ int, _ adapter.Input, obs *adapter.Observation) error {
			obs.Incidents = []adapter.Incident{{Kind: kind}}
			return nil
		})
		assert.Empty(t, r.play(turns("TAP: wave", "REWIND: 1"), tester.Options{}).Rewinds, kind)
	}
}

func TestArrivalIsMeasuredAndNeverTakenFromTheModel(t *testing.T) {
	boasting := backendtest.Script{backend.AskSaw: {"SAW 1: I reached the goal"}}
	for name, c := range map[string]struct {
		until string
		turns []string
		want  store.Goal
		says  string
	}{
		"by text":      {"Coins: 1", []string{"WAIT", "HOLD: right for 9s\nTHEN TAP: wave"}, store.Goal{Measured: true, Reached: true}, "Reached, in picture"},
		"by stat":      {"stat:x>=50", []string{"HOLD: left", "REWIND: 1\nTHEN HOLD: right"}, store.Goal{Measured: true, Reached: true, Rewinds: 1}, "not that it is easy"},
		"by placement": {"scene:summit", []string{"ENTER: summit"}, store.Goal{Measured: true, Reached: true}, honesty.PlacedCaveat},
		"not reached":  {"scene:summit", []string{"HOLD: right"}, store.Goal{Measured: true}, "does not show that it cannot be"},
		"no until":     {"", []string{"HOLD: right for 3s"}, store.Goal{}, "Not measured: no sign of arrival was given"},
		"always true":  {"Coins", []string{"HOLD: right"}, store.Goal{}, "true from the start"},
		"no such stat": {"stat:keys>0", []string{"HOLD: right"}, store.Goal{}, `no stat named "keys"`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			rep := r.play(with(turns(c.turns...), boasting), tester.Options{Goal: "get rich", Until: c.until})
			assert.Contains(t, r.briefing(), "Your goal: get rich")
			assert.Contains(t, rep.Text(), c.says)
			got := *rep.Goal
			if c.want.Reached {
				c.want.Picture = rep.Frames
				assert.Contains(t, r.prompt(backend.AskTurn, len(c.turns)), "you have reached the goal")
				assert.Less(t, rep.Turns[len(c.turns)-1].Seconds, 2.0, "the turn ends on arrival")
				assert.NotContains(t, rep.Turns[len(c.turns)-1].Played, "wave")
			}
			got.Text, got.Until, got.Reason = "", "", ""
			assert.Equal(t, c.want, got)
		})
	}
	r := newRig(t)
	_, err := r.run(t.Context(), &backendtest.Model{}, tester.Options{Until: "stat:coins"})
	require.ErrorIs(t, err, tester.ErrOptions)
}

// deadKey is a build in which one action no longer does anything.
type deadKey struct {
	adapter.GameAdapter
	name string
}

func (d deadKey) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	opts.Keys = map[string]keys.Key{d.name: "Q"}
	return d.GameAdapter.Open(ctx, opts)
}

func TestAKeyThatHasDiedIsTracedToTheSessionThatUsedIt(t *testing.T) {
	r := newRig(t)
	r.play(turns("HOLD: left"), tester.Options{})
	r.play(turns("HOLD: right"), tester.Options{})
	rep := r.playOn(deadKey{r.game, "left"}, turns("HOLD: left", "TAP: wave"), tester.Options{})

	assert.True(t, rep.Comparison.Identical(), "session 2 never pressed it")
	assert.Equal(t, []int{1, 0}, []int{rep.Effects[0].WorkedIn, rep.Effects[1].WorkedIn})
	require.Len(t, rep.Earlier, 1)
	assert.Equal(t, []int{2}, rep.Earlier[0].Differing)
	assert.Equal(t, r.file(1, store.FrameFile(2)), r.file(3, rep.Earlier[0].Pairs[0].Before))
	assert.Contains(t, rep.Text(), "left: changed no picture today, and did something in session 1")
	assert.Contains(t, r.prompt(backend.AskChange, 0), "the inputs of session 1, replayed on today's build, changed 1 of its 2 pictures. The moments that differ most are attached, lettered A.")
}

func TestTheModelCanSayThatADescribedChangeIsNotThere(t *testing.T) {
	r := newRig(t)
	r.play(turns("HOLD: right"), tester.Options{})
	answer := "CHANGE: a red square\nWHERE: not there (picture 1)\nVERDICT: no difference\nWORSE: nothing"
	rep := r.play(with(turns(), backendtest.Script{backend.AskChange: {answer}}), tester.Options{Change: "the square is red"})
	shown := r.model.Messages(backend.AskChange)[0].Pictures
	require.Len(t, shown, 1)
	assert.Equal(t, r.file(1, store.FrameFile(2)), string(shown[0].PNG))
	assert.Equal(t, honesty.Where{NotThere: true, Frames: []int{1}}, rep.Where)
	assert.Contains(t, rep.Text(), "It says that the described change is not there.")
	assert.Empty(t, rep.Plan)
}

func TestLaterUsesAreMeasuredToo(t *testing.T) {
	r := newRig(t)
	// The second press of left meets the wall, and so does nothing.
	rep := r.play(turns("HOLD: left for 2s", "HOLD: left"), tester.Options{})
	assert.Equal(t, []store.Effect{
		{Input: "left", After: []int{1, 2}, Outcome: store.EffectChanged, Picture: 2},
		{Input: "left", After: []int{2}, Outcome: store.EffectNone, Later: true},
	}, rep.Effects)

	doubt := backendtest.Script{backend.AskSaw: {"SAW 4: holding left did nothing"}}
	rep = r.play(with(turns("HOLD: left for 100ms", "HOLD: left for 2s", "HOLD: left"), doubt), tester.Options{})
	assert.Equal(t, store.Effect{Input: "left", After: []int{3}, Outcome: store.EffectNone, Later: true}, rep.Effects[1], "the use that it complained of")
}

func TestADoubtedInputIsMeasuredBeforeTheTimeRunsOut(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var session *tester.Session
	r.game.OnStep = func(ctx context.Context, run int, _ adapter.Step, _ *adapter.Observation) error {
		if run > 3 { // the session, its repeat and one twin
			session.Stop()
			<-ctx.Done()
		}
		return ctx.Err()
	}
	r.model = &backendtest.Model{Script: with(turns("HOLD: right", "TAP: wave"), backendtest.Script{backend.AskSaw: {"SAW 1: a field\nQUESTION: what is Z key for?"}})}
	session = tester.New(r.game, r.model, r.sessions, tester.Options{})
	rep, err := session.Run(ctx)
	require.NoError(t, err)
	assert.Equal(t, []store.EffectOutcome{store.EffectUnmeasured, store.EffectNone}, []store.EffectOutcome{rep.Effects[0].Outcome, rep.Effects[1].Outcome})
	assert.Contains(t, r.prompt(backend.AskPlan, 0), "right was not measured, because the session was stopped")
}

// slowStart is a game that is black for a second, and then fades in for another.
type slowStart struct {
	adapter.GameAdapter
	adapter.Game
	ticks int
}

func (s *slowStart) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	game, err := s.GameAdapter.Open(ctx, opts)
	return &slowStart{Game: game}, err
}

func (s *slowStart) Step(ctx context.Context, step adapter.Step) (adapter.Observation, error) {
	s.ticks += step.Ticks
	return s.Game.Step(ctx, step)
}

func (s *slowStart) Picture(ctx context.Context) ([]byte, error) {
	data, err := s.Game.Picture(ctx)
	if err != nil {
		return nil, err
	}
	img, err := picture.Decode(data)
	if err != nil {
		return nil, err
	}
	veil := color.NRGBA{A: uint8(255 * min(60, max(0, 120-s.ticks)) / 60)}
	draw.Draw(img, img.Rect, image.NewUniform(veil), image.Point{}, draw.Over)
	return picture.Encode(img)
}

func TestTheFirstPictureWaitsForTheGameAndTheWaitIsOnTheTape(t *testing.T) {
	r := newRig(t)
	r.play(turns(), tester.Options{})
	rep := r.playOn(&slowStart{GameAdapter: r.game}, turns(), tester.Options{})
	assert.Equal(t, r.file(1, store.FrameFile(1)), r.file(2, store.FrameFile(1)))
	assert.True(t, rep.Repeat.Identical())
	_, ticks := r.way(tester.Moment{Session: 2})
	assert.InDelta(t, 126, ticks, 12)

	r.game.OnStep = func(_ context.Context, _ int, _ adapter.Step, obs *adapter.Observation) error {
		obs.Text = []string{"Loading… 40%"}
		return nil
	}
	r.play(turns(), tester.Options{})
	_, ticks = r.way(tester.Moment{Session: 3})
	assert.InDelta(t, 660, ticks, 60, "it gives up after ten seconds")
}

func TestWhatTheTesterIsNoLongerTold(t *testing.T) {
	r := newRig(t)
	guessing := drifting{GameAdapter: r.game, edit: func(c *adapter.Capabilities) {
		c.Actions, c.Axes = []adapter.Action{{Name: "jump", Key: "Space", Guessed: true}}, nil
	}}
	question := backendtest.Script{backend.AskSaw: {"SAW 1: a field\nQUESTION: why the bell in pictures 1 and 2 is grey (picture 2)"}}
	r.playOn(guessing, with(turns("CLICK: 5, 5"), question), tester.Options{})
	assert.Contains(t, r.prompt(backend.AskTurn, 0), "jump (a guess: Space)")
	assert.NotContains(t, r.prompt(backend.AskTurn, 1), "jump")

	r.play(turns(), tester.Options{})
	assert.Contains(t, r.briefing(), "- why the bell in that session is grey\n")
}

func TestALimitOfTokensThatCannotBeKeptIsWarnedOfBeforeAnyCall(t *testing.T) {
	r := newRig(t)
	for limit, want := range map[int]bool{2000: true, 100_000: false} {
		model, warned := &backendtest.Model{Script: turns()}, false
		_, err := r.run(t.Context(), model, tester.Options{MaxTokens: limit, OnEvent: func(e tester.Event) {
			warned = warned || strings.Contains(e.Text, "too low to be kept") && len(model.Messages()) == 0
		}})
		require.NoError(t, err)
		assert.Equal(t, want, warned, limit)
	}
}
