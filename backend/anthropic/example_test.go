package anthropic_test

import (
	"context"
	"fmt"
	"log"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/anthropic"
)

func Example() {
	// A host hands this to tester.New, which holds the conversation.
	model := anthropic.New(anthropic.Options{APIKey: "your-key"})

	conv, err := model.Start(context.Background(), backend.StartOptions{System: "You test a game."})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(conv.Player().Name)
	if err := conv.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: claude-sonnet-5-6
}
