package openai_test

import (
	"context"
	"fmt"
	"log"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/openai"
)

func Example() {
	// A host hands this to tester.New, which holds the conversation.
	model := openai.New(openai.Options{BaseURL: "http://localhost:11434/v1", Model: "qwen3-vl"})

	conv, err := model.Start(context.Background(), backend.StartOptions{System: "You test a game."})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(conv.Player().Name)
	if err := conv.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: qwen3-vl
}
