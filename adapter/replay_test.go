package adapter_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
)

var walk = adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputAction, Name: "right", Down: true}}, Ticks: 10}

func TestAStoredTapeGivesTheSamePicturesAndGoesOn(t *testing.T) {
	game := &adaptertest.Fake{Animated: true}
	run, err := adapter.Record(t.Context(), game, adapter.OpenOptions{Seed: 7})
	require.NoError(t, err)
	var want, got [][]byte
	for i, s := range []adapter.Step{{}, walk, {Senses: adapter.SenseFiles}, {Ticks: 3}} {
		_, err := run.Step(t.Context(), s)
		require.NoError(t, err)
		png, err := run.Picture(t.Context())
		require.NoError(t, err)
		run.Mark(i + 1)
		want = append(want, png)
	}
	require.NoError(t, run.Close())
	stored, err := json.Marshal(run.Tape())
	require.NoError(t, err)
	tape, err := adapter.ReadTape(bytes.NewReader(stored))
	require.NoError(t, err)
	assert.Len(t, tape.Steps, 2, "steps that only observe are left off")
	assert.NotEmpty(t, tape.Files)
	assert.EqualValues(t, "ArrowUp", tape.Open.Keys["lift+"])

	again, err := adapter.Replay(t.Context(), game, tape, adapter.ReplayOptions{OnPicture: func(_ adapter.Mark, png []byte) error {
		got = append(got, png)
		return nil
	}})
	require.NoError(t, err)
	assert.Equal(t, want, got)
	_, err = again.Step(t.Context(), walk)
	require.NoError(t, err)
	require.NoError(t, again.Close())
	assert.Len(t, again.Tape().Steps, 3)
	assert.Len(t, tape.Steps, 2)
}

func TestReplayShowsTheObservationBesideAFault(t *testing.T) {
	fault := &adapter.Fault{Kind: adapter.FaultGone}
	game := &adaptertest.Fake{OnStep: func(_ context.Context, _ int, s adapter.Step, obs *adapter.Observation) error {
		if s.Ticks == 0 {
			return nil
		}
		obs.Incidents = []adapter.Incident{{Kind: adapter.IncidentError, Text: "boom"}}
		return fault
	}}
	var incidents []int
	_, err := adapter.Replay(t.Context(), game, &adapter.Tape{Version: 1, Steps: []adapter.Step{walk, walk}}, adapter.ReplayOptions{
		OnStep: func(_ int, obs adapter.Observation) error {
			incidents = append(incidents, len(obs.Incidents))
			return nil
		},
	})
	require.ErrorIs(t, err, fault)
	assert.Equal(t, []int{0, 1}, incidents)
}

func TestWhatIsNoTapeIsRefused(t *testing.T) {
	for data, why := range map[string]string{
		`{"version": 1, "steps": [`:                             "not a tape",
		`{"session": 1}`:                                        "no format version",
		`{"version": 99}`:                                       "upgrade",
		`{"version": 1, "steps": [{"ticks": -1}]}`:              "step 1 has -1 ticks",
		`{"version": 1, "setupSteps": 1}`:                       "setup steps",
		`{"version": 1, "marks": [{"steps": 1, "picture": 1}]}`: "picture 1",
	} {
		_, err := adapter.ReadTape(strings.NewReader(data))
		require.ErrorContains(t, err, why)
	}
}

func FuzzReadTape(f *testing.F) {
	f.Add(`{"version": 1, "setupSteps": 1, "steps": [{"ticks": 2}, {"inputs": [{"kind": "key", "name": "A"}]}], "marks": [{"steps": 1, "picture": 1}]}`)
	f.Fuzz(func(t *testing.T, data string) {
		tape, err := adapter.ReadTape(strings.NewReader(data))
		if err != nil {
			return
		}
		head, err := json.Marshal(tape.Head(len(tape.Steps) / 2))
		require.NoError(t, err)
		_, err = adapter.ReadTape(bytes.NewReader(head))
		require.NoError(t, err, "the head of a tape is a tape")
	})
}

func Example() {
	ctx, game := context.Background(), &adaptertest.Fake{}
	run, err := adapter.Record(ctx, game, adapter.OpenOptions{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	_, err = run.Step(ctx, adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputEnter, Name: "summit"}}, Ticks: 1})
	if err := errors.Join(err, run.Close()); err != nil {
		log.Fatal(err)
	}

	again, err := adapter.Replay(ctx, game, run.Tape(), adapter.ReplayOptions{
		Senses: adapter.SenseScene,
		OnStep: func(steps int, obs adapter.Observation) error {
			fmt.Println(steps, obs.Scene)
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := again.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 start
	// 1 summit
}
