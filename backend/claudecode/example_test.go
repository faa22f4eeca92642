package claudecode_test

import (
	"context"
	"fmt"

	"github.com/playwitness/playwitness/backend/claudecode"
)

// A host checks the backend before it offers to play, and then hands it to
// tester.New. Here the program is missing, and the error names the fix.
func Example() {
	model := claudecode.New(claudecode.Options{Path: "/nowhere/claude"})

	status, err := model.Check(context.Background())
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(status.Model, "on a sign-in:", status.SignIn)
	// Output: there is no claude program at /nowhere/claude: install it with `npm install -g @anthropic-ai/claude-code`, and sign in
}
