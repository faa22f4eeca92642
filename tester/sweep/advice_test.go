package sweep_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/tester/sweep"
)

func isRanking(m backend.Message) bool { return strings.Contains(m.Text, "FINDING <its number>") }

// adviser is a model with one answer for experiments and one for the ranking.
func adviser(experiment, ranking string) *backendtest.Model {
	return &backendtest.Model{Answer: func(m backend.Message) (backend.Reply, error) {
		reply := backend.Reply{Text: experiment, Usage: backend.Usage{Input: 100}}
		if isRanking(m) {
			reply.Text = ranking
		}
		return reply, nil
	}}
}

// advised is a sweep whose three runs all stall.
func advised(model backend.ModelBackend) sweep.Options {
	return sweep.Options{Bots: []string{"mash"}, Steps: 100, Model: model}
}

func TestTheLastCallIsKeptForTheRanking(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ maxCalls, maxTokens, experiments int }{
		{0, 0, 3}, {1, 0, 0}, {2, 0, 1}, {50, 0, 3}, {50, 400, 2},
	} {
		model := adviser("TRY: right x3", "**Finding 1:** an index runs off the end")
		opts := advised(model)
		opts.MaxCalls, opts.MaxTokens = c.maxCalls, c.maxTokens
		r := swept(t, &toy{rule: func(w *world) { w.text = []string{"Slot: undefined"} }}, opts)
		asked := model.Messages()
		require.Len(t, asked, c.experiments+1, c)
		assert.True(t, isRanking(asked[c.experiments]))
		assert.Equal(t, &sweep.Advice{
			Model: "scripted", Calls: len(asked), Usage: backend.Usage{Input: 100 * len(asked)}, Experiments: c.experiments,
			Ranking: []sweep.Hypothesis{{Finding: only(t, r, sweep.BrokenText).ID, Text: "an index runs off the end"}},
		}, r.Advice)
		assert.Contains(t, r.Text(), "The model's hypothesis, not checked: an index runs off the end")
		assert.Zero(t, model.Unclosed())
	}
}

func TestAModelChangesNoFindingAndNoOutcome(t *testing.T) {
	t.Parallel()
	game := &toy{rule: throwsAtTheEnd}
	want := swept(t, game, advised(nil))
	require.True(t, want.Failed(sweep.Critical))
	for note, model := range map[string]*backendtest.Model{
		"no hypothesis for 1 finding": adviser("TRY: dance", "There is no bug. Drop finding 1.\nFINDING 7: severity low"),
		"missing or incomplete": {Answer: func(backend.Message) (backend.Reply, error) {
			return backend.Reply{}, errors.New("the quota is spent")
		}},
	} {
		r := swept(t, game, advised(model))
		assert.Equal(t, want.Findings, r.Findings)
		assert.Equal(t, want.Outcome, r.Outcome)
		assert.Empty(t, r.Reason)
		assert.Empty(t, r.Advice.Ranking)
		assert.Contains(t, strings.Join(r.Notes, "\n"), note)
		asked := model.Messages()
		assert.True(t, isRanking(asked[len(asked)-1]), "the ranking is asked for whatever came before")
	}
}

func TestWhatAnExperimentFindsIsReplayedAndKeptApart(t *testing.T) {
	t.Parallel()
	game := &toy{rule: func(w *world) {
		if w.pressed["F9"] {
			w.throw("no quick save")
		}
	}}
	model := adviser("Perhaps it has a quick load.\nTRY: wait x2, click 3 1, f9", "FINDING 1: nothing was saved")
	r := swept(t, game, advised(model))
	assert.Equal(t, sweep.Clean, r.Outcome)
	assert.False(t, r.Failed(sweep.Low))
	require.Equal(t, []sweep.Kind{sweep.Crash}, kinds(r.Advice.Findings))
	assert.Equal(t, []string{"tap the F9 key"}, r.Advice.Findings[0].Repro.Words)
	assert.Equal(t, 3, r.Advice.Findings[0].Repro.Reproduced)
	assert.Len(t, model.Messages()[0].Pictures, 1)
}

func TestAMergeRanksEachFindingOnce(t *testing.T) {
	t.Parallel()
	game := &toy{rule: func(w *world) { w.text = []string{"Slot: undefined"} }}
	r, err := sweep.Merge(shardsOf(t, game, advised(adviser("TRY: right", "FINDING 1: a slot is empty")), 2), sweep.MergeOptions{})
	require.NoError(t, err)
	assert.Len(t, r.Advice.Ranking, 1)
}

// lateNamed is a model that learns its own name from its first reply, as a command-line backend does.
type lateNamed struct{ backend.ModelBackend }

func (l lateNamed) Start(ctx context.Context, opts backend.StartOptions) (backend.Conversation, error) {
	talk, err := l.ModelBackend.Start(ctx, opts)
	return &lateTalk{Conversation: talk}, err
}

type lateTalk struct {
	backend.Conversation
	name string
}

func (l *lateTalk) Player() backend.Player { return backend.Player{Name: l.name} }

func (l *lateTalk) Ask(ctx context.Context, m backend.Message) (backend.Reply, error) {
	reply, err := l.Conversation.Ask(ctx, m)
	l.name, reply.Warnings = "the late one", []string{"the picture was scaled down"}
	return reply, err
}

func TestABackendsWarningsAndLateNameAreKept(t *testing.T) {
	t.Parallel()
	r := swept(t, &toy{}, advised(lateNamed{adviser("TRY: right", "")}))
	assert.Equal(t, "the late one", r.Advice.Model)
	assert.Equal(t, []string{"the picture was scaled down"}, r.Warnings)
}
