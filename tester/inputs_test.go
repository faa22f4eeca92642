package tester_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
)

// onMachine is a game whose config names a machine.
type onMachine struct {
	adapter.GameAdapter
	machine adapter.Machine
}

func (m onMachine) Traits() adapter.Traits {
	traits := m.GameAdapter.Traits()
	traits.Machine = m.machine
	return traits
}

func TestTheFurtherInputsReachTheGameAndTheTape(t *testing.T) {
	r := newRig(t)
	r.playOn(onMachine{r.game, adapter.Machine{Gamepad: true}},
		turns("DOUBLECLICK: 5, 6", "SCROLL: 7, 8 by -300", "HOLD: pad.lx+\nTAP: Pad.A\nTHEN RELOAD"), tester.Options{})
	tape, err := tester.Tape(t.Context(), r.sessions, tester.Moment{Session: 1})
	require.NoError(t, err)
	var kinds []adapter.InputKind
	for _, s := range tape.Steps {
		for _, in := range s.Inputs {
			kinds = append(kinds, in.Kind)
		}
	}
	assert.Equal(t, []adapter.InputKind{"move", "button", "button", "double-click", "double-click", "wheel", "pad", "pad", "pad", "pad", "reload"}, kinds)
	for _, told := range []string{"DOUBLECLICK", "SCROLL", "RELOAD", "pad.start"} {
		assert.Contains(t, r.prompt(backend.AskTurn, 0), told)
	}

	rep := r.play(turns("TAP: pad.a"), tester.Options{})
	assert.NotContains(t, r.prompt(backend.AskTurn, 0), "pad.")
	assert.Contains(t, rep.Turns[0].Undelivered[0], "no gamepad")
}

func TestOnAPhoneThePointerIsAFinger(t *testing.T) {
	r := newRig(t)
	rep := r.playOn(onMachine{r.game, adapter.Machine{Device: adapter.DevicePhone}}, turns("PRESS: 5, 6\nTHEN PRESS: 7, 8", "CLICK: 20, 20"), tester.Options{})
	assert.NotContains(t, r.file(1, store.TapeFile), `"kind":"button"`)
	assert.Contains(t, r.file(1, store.TapeFile), `"kind":"slide"`)
	assert.Empty(t, rep.Turns[0].Undelivered)
	assert.Len(t, rep.Effects, 2)
}

func TestATwinLeavesOutBothHalvesOfADoubleClick(t *testing.T) {
	r := newRig(t)
	rep := r.play(turns("CLICK: 20, 20 2 times every 100ms"), tester.Options{})
	assert.Contains(t, r.file(1, store.TapeFile), `"double-click"`)
	assert.Equal(t, store.EffectChanged, rep.Effects[0].Outcome)
}

func TestSoundsAreToldAndCompared(t *testing.T) {
	r := newRig(t)
	sounding := func(name string, ticks int) {
		r.game.OnStep = func(_ context.Context, _ int, s adapter.Step, obs *adapter.Observation) error {
			obs.Sounds = nil
			for tick := range ticks {
				if len(s.Inputs) > 0 && s.Inputs[0].Down && s.Senses.Has(adapter.SenseSounds) {
					obs.Sounds = append(obs.Sounds, adapter.Sound{Name: name, Tick: tick})
				}
			}
			return nil
		}
	}
	sounding("step.wav", 2)
	r.play(turns("HOLD: right"), tester.Options{})
	assert.Contains(t, r.prompt(backend.AskTurn, 1), `"step.wav" 2 times`)
	assert.Empty(t, r.play(turns("HOLD: right"), tester.Options{}).Comparison.Sounds)

	sounding("step.wav", 30)
	rep := r.play(turns("HOLD: right"), tester.Options{})
	assert.Equal(t, []store.SoundChange{{Name: "step.wav", Kind: store.SoundEveryFrame, Before: 2, Now: 30}}, rep.Comparison.Sounds)
	assert.NotContains(t, rep.Text(), "only its word")

	sounding("step.wav", 0)
	assert.Contains(t, r.play(turns(), tester.Options{}).Text(), `The sound "step.wav" no longer plays`)
	assert.Contains(t, r.prompt(backend.AskChange, 0), "no longer plays")
}

// stepwise is a turn-based game: it has no tick, and moves only when it is played.
type stepwise struct{ adapter.GameAdapter }

func (s stepwise) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	game, err := s.GameAdapter.Open(ctx, opts)
	return stepwiseRun{game}, err
}

type stepwiseRun struct{ adapter.Game }

func (g stepwiseRun) Capabilities() adapter.Capabilities {
	caps := g.Game.Capabilities()
	caps.Tick = 0
	return caps
}

func TestSequencesRewindsAndAGoalWorkInATurnBasedGame(t *testing.T) {
	r := newRig(t)
	script := turns("HOLD: left\nTHEN CLICK: 20, 20 2 times", "REWIND: 1\nTHEN HOLD: right until \"never\"")
	rep := r.playOn(stepwise{r.game}, script, tester.Options{Until: "stat:x>=44"})
	assert.True(t, rep.Rewinds[0].Same)
	assert.Equal(t, store.Goal{Until: "stat:x>=44", Measured: true, Reached: true, Picture: rep.Frames, Rewinds: 1}, *rep.Goal)
	_, moves := r.way(tester.Moment{Session: 1})
	assert.Equal(t, 4, moves, "from 40 to 44, without the abandoned try")
	assert.True(t, rep.Repeat.Identical())
}
