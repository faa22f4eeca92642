package route_test

import (
	"bytes"
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/route"
)

// seated is a game with a person at it, who plays the same tape whenever they are asked.
type seated struct {
	hopper
	tape  *adapter.Tape
	asked *int
}

func (s seated) Record(_ context.Context, _ *adapter.Tape, soFar func(*adapter.Tape)) (*adapter.Tape, error) {
	*s.asked++
	soFar(s.tape)
	return s.tape, nil
}

func TestARecordingThatIsRefusedIsSavedWithoutItsSetup(t *testing.T) {
	t.Parallel()
	game, opts := newHopper(), route.RecordOptions{KeepOptions: keepIn(t)}
	opts.Setup = func(ctx context.Context, g adapter.Game) error {
		click := adapter.Input{Kind: adapter.InputButton, Name: adapter.ButtonLeft, Down: true, X: game.button.X, Y: game.button.Y}
		_, err := g.Step(ctx, adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputText, Text: "hunter2"}, click}, Ticks: 1})
		return err
	}
	tape, err := game.play(1, opts.Setup)
	require.NoError(t, err)
	person := seated{game, tape, new(int)}

	var said []string
	opts.Until, opts.Progress = "Level 9", func(line string) { said = append(said, line) }
	_, err = route.Record(t.Context(), person, "first", opts)
	var notKept *route.NotKeptError
	require.ErrorAs(t, err, &notKept)
	assert.Contains(t, said, "It is saved as you go, in "+notKept.Tape)
	data, err := os.ReadFile(notKept.Tape)
	require.NoError(t, err)
	assert.NotContains(t, string(data), "hunter2")

	saved, err := adapter.ReadTape(bytes.NewReader(data))
	require.NoError(t, err)
	opts.Until = "Level 2"
	_, err = route.Keep(t.Context(), game, "first", saved, opts.KeepOptions)
	require.NoError(t, err)

	for _, name := range []string{"first", "no name"} {
		_, err = route.Record(t.Context(), person, name, opts)
		assert.ErrorIs(t, err, route.ErrOptions)
	}
	assert.Equal(t, 1, *person.asked, "nobody plays for a name that will be refused")
}
