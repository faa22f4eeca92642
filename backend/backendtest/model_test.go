package backendtest_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/backend/scout"
)

func ExampleModel() {
	model := &backendtest.Model{Script: backendtest.Script{backend.AskTurn: {"TAP: left", "DONE"}}}

	ctx := context.Background()
	conv, err := model.Start(ctx, backend.StartOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, kind := range []backend.MessageKind{backend.AskTurn, backend.AskTurn, backend.AskTurn, backend.AskSaw} {
		reply, err := conv.Ask(ctx, backend.Message{Kind: kind})
		fmt.Printf("%q %v\n", reply.Text, err)
	}
	fmt.Println(len(model.Messages(backend.AskTurn)), "turns;", model.Unclosed(), "unclosed")
	// Output:
	// "TAP: left" <nil>
	// "DONE" <nil>
	// "DONE" <nil>
	// "" the script has no reply to this "saw" message
	// 3 turns; 1 unclosed
}

func TestModelRecordsAndStartsEachConversationFromTheTop(t *testing.T) {
	model := &backendtest.Model{Script: backendtest.Script{backend.AskJudge: {"first", "second"}}}
	for _, system := range []string{"a", "b"} {
		conv, err := model.Start(t.Context(), backend.StartOptions{System: system})
		require.NoError(t, err)
		reply, err := conv.Ask(t.Context(), backend.Message{Kind: backend.AskJudge})
		require.NoError(t, err)
		assert.Equal(t, "first", reply.Text)
		require.NoError(t, conv.Close())
	}
	assert.Equal(t, []backend.StartOptions{{System: "a"}, {System: "b"}}, model.Starts())
	assert.Len(t, model.Messages(), 2)
	assert.Zero(t, model.Unclosed())
}

func TestPlayersWithoutAProviderConform(t *testing.T) {
	for name, b := range map[string]backend.ModelBackend{
		"scout": scout.New(),
		"scripted": &backendtest.Model{
			Player: backend.Player{Kind: backend.PlayerCaller},
			Script: backendtest.Script{backend.AskTurn: {"WAIT"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			backendtest.Run(t, backendtest.Harness{New: func(backendtest.Provider) backend.ModelBackend { return b }})
		})
	}
}
