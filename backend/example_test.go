package backend_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
)

func Example() {
	ctx := context.Background()
	var model backend.ModelBackend = &backendtest.Model{Script: backendtest.Script{backend.AskTurn: {"", "TAP: Enter"}}}
	conversation, err := model.Start(ctx, backend.StartOptions{System: "You are playtesting a game."})
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		reply, err := conversation.Ask(ctx, backend.Message{Kind: backend.AskTurn, Text: "Your move."})
		if failed, ok := errors.AsType[*backend.Error](err); ok && failed.Kind.Unanswered() {
			fmt.Println("no answer:", failed.Kind)
			continue
		}
		fmt.Println(reply.Text, err)
	}
	if err := conversation.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// no answer: empty
	// TAP: Enter <nil>
}
