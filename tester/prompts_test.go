package tester_test

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
)

func TestTheBriefingSetsTheGroundRules(t *testing.T) {
	r := newRig(t)
	r.play(turns("WAIT"), tester.Options{Turns: 7})
	for _, rule := range []string{
		"You are not a good player", "unless you watched it finish", "cannot judge fun", "short presses",
		"both ways, tapped and held, before you blame it", "Do not read the game's source", "Disagreeing with what you thought before is more useful",
	} {
		assert.Contains(t, r.briefing(), rule)
	}
	first, second := r.prompt(backend.AskTurn, 0), r.prompt(backend.AskTurn, 1)
	assert.Contains(t, first, "7 turns left")
	assert.Contains(t, second, "6 turns left")
	for _, input := range []string{"left (ArrowLeft)", "lift+", "fly (declared, but no key is bound to it)", "any key on the keyboard"} {
		assert.Contains(t, first, input)
		assert.Contains(t, second, input)
	}
	assert.Contains(t, first, "160 by 90")
	assert.Contains(t, first, "an offer, not an instruction")
	assert.Contains(t, first, "What you find by playing is worth more")
	assert.Contains(t, first, "summit")
	assert.NotContains(t, second, "summit", "states are listed once")
}

func TestNoKeyboardIsOfferedWhereThereIsNone(t *testing.T) {
	r := newRig(t)
	r.game.NoKeyboard = true
	rep := r.play(turns("TAP: R"), tester.Options{})
	assert.NotContains(t, r.prompt(backend.AskTurn, 0), "keyboard")
	assert.NotContains(t, r.prompt(backend.AskTurn, 0), "TYPE")
	assert.Len(t, rep.Turns[0].Undelivered, 1)
}

func TestEachQuestionSpellsOutOnlyItsOwnMarkers(t *testing.T) {
	r := newRig(t)
	r.play(turns(), tester.Options{})
	r.play(with(turns("TAP: x\nCLICK: 1, 1"), backendtest.Script{backend.AskSaw: {"?"}, backend.AskChange: {"?"}, backend.AskPlan: {"?"}}), tester.Options{Turns: 1})

	markers := regexp.MustCompile(`\b(TAP|DONE|SAW|QUESTION|CHANGE|WHERE|VERDICT|WHY|WORSE|BUG|IDEA|NOTHING)\b`)
	want := map[backend.MessageKind][]string{
		backend.AskTurn:   {"DONE", "TAP"},
		backend.AskSaw:    {"QUESTION", "SAW"},
		backend.AskChange: {"CHANGE", "VERDICT", "WHERE", "WHY", "WORSE"},
		backend.AskWorse:  {"WORSE"},
		backend.AskPlan:   {"BUG", "IDEA", "NOTHING"},
	}
	assert.Empty(t, markers.FindAllString(r.briefing(), -1))
	assert.Equal(t, []backend.MessageKind{"turn", "saw", "saw", "change", "worse", "plan", "plan", "memory"}, r.kinds())
	for _, m := range r.model.Messages() {
		assert.Equal(t, want[m.Kind], slices.Compact(slices.Sorted(slices.Values(markers.FindAllString(m.Text, -1)))), m.Kind)
	}
}

func TestAnEchoedQuestionIsNoAnswer(t *testing.T) {
	r := newRig(t)
	r.play(turns(), tester.Options{})
	rep, err := r.run(t.Context(), answering(turns(), func(m backend.Message, _ int) (backend.Reply, error) {
		if m.Kind == backend.AskTurn {
			return backend.Reply{}, nil
		}
		return backend.Reply{Text: m.Text}, nil
	}), tester.Options{})
	require.NoError(t, err)
	assert.Equal(t, honesty.Unclear, rep.Verdict)
	assert.False(t, rep.Regression.Answered)
	assert.Empty(t, rep.Observations)
	assert.Empty(t, rep.Plan)
	assert.False(t, rep.PlanAnswered)
}

func TestTheBaselineIsShownOnlyAfterTheObservations(t *testing.T) {
	r := newRig(t)
	first := r.play(turns(), tester.Options{})
	assert.Equal(t, honesty.FirstSession, first.Verdict, "the model said better")
	assert.Empty(t, first.Why)

	second := r.play(with(turns(), backendtest.Script{backend.AskSaw: {"SAW 1: a teal lighthouse\nQUESTION: what the bell is for"}}), tester.Options{})
	assert.Equal(t, honesty.Better, second.Verdict)
	assert.Equal(t, 1, second.Baseline)

	r.play(turns(), tester.Options{})
	before := r.briefing() + r.prompt(backend.AskTurn, 0) + r.prompt(backend.AskSaw, 0)
	assert.Contains(t, before, "what the bell is for")
	assert.Contains(t, before, "Arrows move.")
	for _, earlier := range []string{"teal lighthouse", "it stands out", "better"} {
		assert.NotContains(t, before, earlier)
		assert.Contains(t, r.prompt(backend.AskChange, 0), earlier)
	}
}

func TestTheBaselineSkipsTheScoutAndSessionsThatSawNothing(t *testing.T) {
	r := newRig(t)
	scouted := func() {
		rep, err := tester.New(r.game, scout.New(), r.sessions, tester.Options{Turns: 2}).Run(t.Context())
		require.NoError(t, err)
		require.NotEmpty(t, rep.Observations)
	}
	scouted()
	assert.Equal(t, honesty.FirstSession, r.play(turns(), tester.Options{}).Verdict)
	scouted()
	r.play(with(turns(), backendtest.Script{backend.AskSaw: {"SAW 50: a dream"}}), tester.Options{})

	rep := r.play(turns(), tester.Options{})
	assert.Equal(t, 2, rep.Baseline)
	assert.Equal(t, 4, rep.Comparison.Session)
}

func TestTheScoutIsAskedForNoOpinion(t *testing.T) {
	r := newRig(t)
	r.play(turns(), tester.Options{})
	memory := r.memory()
	opinionated := &backendtest.Model{Script: with(turns(), backendtest.Script{backend.AskPlan: {"IDEA 1: more red"}, backend.AskMemory: {"- new"}})}
	opinionated.Player.Kind = backend.PlayerScout
	rep, err := r.run(t.Context(), opinionated, tester.Options{})
	require.NoError(t, err)
	assert.Equal(t, honesty.Unclear, rep.Verdict)
	assert.Empty(t, rep.Plan)
	assert.Zero(t, rep.Calls)
	assert.Equal(t, memory, r.memory())
	assert.Contains(t, rep.Text(), "Played by: the scout")
}

func TestWhatChangedIsBriefedAndReported(t *testing.T) {
	r := newRig(t)
	baseline := r.play(turns(), tester.Options{})
	assert.Contains(t, baseline.Text(), "No change was described.")

	source := func(_ context.Context, since time.Time) ([]store.Change, error) {
		assert.WithinDuration(t, baseline.StartedAt, since, time.Millisecond)
		return []store.Change{{Kind: store.ChangeChat, Text: "make it red"}, {Kind: store.ChangeCommit, Text: "wip"}}, errors.New("one log is locked")
	}
	rep := r.play(with(turns(), backendtest.Script{backend.AskChange: {"CHANGE: a colour\nWHERE: not reached\nVERDICT: better\nWORSE: nothing"}}),
		tester.Options{Change: "a redder square", Focus: "the corners", Changes: source})
	for _, told := range []string{"make it red", "a redder square", "the corners"} {
		assert.Contains(t, r.briefing(), told)
		assert.Contains(t, rep.Text(), told)
	}
	assert.NotContains(t, r.briefing(), "wip")
	assert.Contains(t, rep.Text(), "never reached the change")
	assert.Contains(t, rep.Text(), "one log is locked")
}

func TestHeldOnlyInputsAreNamedWhereTheyMayExplainAComplaint(t *testing.T) {
	r := newRig(t)
	complaints := backendtest.Script{backend.AskSaw: {"SAW 2: right did not stop\nSAW 3: left is unresponsive"}}
	r.play(with(turns("HOLD: right", "HOLD: left", "TAP: ArrowLeft", "HOLD: lift+", "HOLD: wave"), complaints), tester.Options{})
	assert.Contains(t, r.prompt(backend.AskPlan, 0), "never once tapped them: right and wave.")
}

func TestMemoryIsNeverLost(t *testing.T) {
	r := newRig(t)
	const old = "- old\n\n## Owner's notes\n\nThe bar is fuel.\n"
	require.NoError(t, r.sessions.SetMemory(t.Context(), "", old))

	rep := r.play(with(turns(), backendtest.Script{backend.AskMemory: {" "}}), tester.Options{})
	assert.Equal(t, store.MemoryNoReply, rep.Memory)
	assert.Equal(t, old, r.memory())

	r.play(with(turns(), backendtest.Script{backend.AskMemory: {"- new"}}), tester.Options{})
	assert.Equal(t, "- new\n\n## Owner's notes\n\nThe bar is fuel.\n", r.memory())
	assert.Equal(t, old, r.file(2, store.MemoryBeforeFile))

	rep = r.play(turns(), tester.Options{OnEvent: func(e tester.Event) {
		if e.Phase == tester.PhasePlaying && e.Kind == tester.EventPhase {
			require.NoError(t, r.sessions.SetMemory(t.Context(), r.memory(), "edited\n"))
		}
	}})
	assert.Equal(t, store.MemoryEdited, rep.Memory)
	assert.Equal(t, "edited\n", r.memory())
}

func TestAnUnreadableEarlierSessionIsWarnedOf(t *testing.T) {
	r := newRig(t)
	recorder, err := r.sessions.Begin(t.Context())
	require.NoError(t, err)
	require.NoError(t, errors.Join(recorder.Commit(t.Context(), []byte(`{"session": 1, "sto`)), recorder.Close()))
	assert.Contains(t, r.play(turns(), tester.Options{}).Text(), "session 1 was passed over")
}
