package tester_test

import (
	"context"
	"io/fs"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a project in which sessions are played, one after another.
type rig struct {
	*testing.T
	game     *adaptertest.Fake
	sessions store.SessionStore
	// model is the latest session's.
	model *backendtest.Model
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	return &rig{T: t, game: &adaptertest.Fake{}, sessions: memstore.New()}
}

// turns returns a script that plays the turns, says DONE, and answers plainly.
func turns(replies ...string) backendtest.Script {
	return backendtest.Script{
		backend.AskTurn:   append(replies, "DONE"),
		backend.AskSaw:    {"SAW 1: a square on a field"},
		backend.AskChange: {"CHANGE: its colour\nWHERE: 1\nVERDICT: better\nWHY: it stands out\nWORSE: nothing"},
		backend.AskPlan:   {"NOTHING"},
		backend.AskMemory: {"# Squares\n\n- Arrows move."},
	}
}

func with(script, changes backendtest.Script) backendtest.Script {
	maps.Copy(script, changes)
	return script
}

// answering plays a script, but lets intercept answer first.
func answering(script backendtest.Script, intercept func(m backend.Message, nth int) (backend.Reply, error)) *backendtest.Model {
	asked := map[backend.MessageKind]int{}
	return &backendtest.Model{Answer: func(m backend.Message) (backend.Reply, error) {
		asked[m.Kind]++
		reply, err := intercept(m, asked[m.Kind])
		if replies := script[m.Kind]; err == nil && reply.Text == "" && len(replies) > 0 {
			reply.Text = replies[min(asked[m.Kind], len(replies))-1]
		}
		return reply, err
	}}
}

func (r *rig) run(ctx context.Context, model *backendtest.Model, opts tester.Options) (*report.Report, error) {
	r.Helper()
	r.model = model
	rep, err := tester.New(r.game, model, r.sessions, opts).Run(ctx)
	require.Zero(r, model.Unclosed())
	if rep != nil {
		stored, loadErr := report.Load(r.Context(), r.sessions, rep.Session)
		require.NoError(r, loadErr)
		require.Equal(r, rep.Text(), stored.Text(), "the note must say what Run returned")
	}
	return rep, err
}

func (r *rig) play(script backendtest.Script, opts tester.Options) *report.Report {
	r.Helper()
	rep, err := r.run(r.Context(), &backendtest.Model{Script: script}, opts)
	require.NoError(r, err)
	return rep
}

// prompt returns the text of the nth message of a kind, from 0.
func (r *rig) prompt(kind backend.MessageKind, nth int) string {
	r.Helper()
	messages := r.model.Messages(kind)
	require.Greater(r, len(messages), nth)
	return messages[nth].Text
}

func (r *rig) briefing() string { return r.model.Starts()[0].System }

func (r *rig) kinds() []backend.MessageKind {
	var kinds []backend.MessageKind
	for _, m := range r.model.Messages() {
		kinds = append(kinds, m.Kind)
	}
	return kinds
}

func (r *rig) file(session int, name string) string {
	r.Helper()
	files, err := r.sessions.Files(r.Context(), session)
	require.NoError(r, err)
	data, err := fs.ReadFile(files, name)
	require.NoError(r, err)
	return string(data)
}

func (r *rig) memory() string {
	r.Helper()
	memory, err := r.sessions.Memory(r.Context())
	require.NoError(r, err)
	return memory
}

// on calls f at the end of each step that delivers the named input.
func (r *rig) on(name string, f func(run int, in adapter.Input, obs *adapter.Observation) error) {
	r.game.OnStep = func(_ context.Context, run int, s adapter.Step, obs *adapter.Observation) error {
		for _, in := range s.Inputs {
			if in.Name == name && (in.Down || in.Kind == adapter.InputEnter) {
				return f(run, in, obs)
			}
		}
		return nil
	}
}
