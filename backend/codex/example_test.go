package codex_test

import (
	"context"
	"fmt"

	"github.com/playwitness/playwitness/backend/codex"
)

// A host checks the backend before it offers to play, and then hands it to
// tester.New. Here the program is missing, and the error names the fix.
func Example() {
	model := codex.New(codex.Options{Path: "/nowhere/codex"})

	status, err := model.Check(context.Background())
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(status.Model, "on a sign-in:", status.SignIn)
	// Output: there is no codex program at /nowhere/codex: install it with `npm install -g @openai/codex`, and sign in
}
