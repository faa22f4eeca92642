package check_test

import (
	"context"
	"fmt"
	"log"

	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/tester/check"
)

func Example() {
	game := &adaptertest.Fake{} // or web.New("./my-game", web.Options{})
	checks := []check.Check{
		{Name: "the name shows", Steps: []check.Step{
			check.Enter{State: "summit"},
			check.Type{Text: "${player}"},
			check.Expect{Locator: check.Locator{Text: "${player}"}},
			check.ExpectCleanConsole{},
		}},
		{Name: "the summit looks right", Steps: []check.Step{
			check.Look{Rubric: "A white square stands on a dark field."},
		}},
	}
	report, err := check.Run(context.Background(), game, checks, check.Options{Vars: map[string]string{"player": "Ann"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(report.Text())
	// Output:
	// passed   the name shows
	//          "Ann" matched part of "Name: Ann".
	// failed   the summit looks right
	//
	// The test's failures, which say nothing about the game:
	//   - the summit looks right, step 1 (look): no judge could be asked: no model is set
	//
	// FAIL. The test failed, which says nothing about the game: 1 of 2 checks passed.
}
