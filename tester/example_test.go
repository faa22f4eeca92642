package tester_test

import (
	"context"
	"fmt"
	"log"

	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester"
)

// A real session takes a web adapter, a model's backend and a file store in
// the place of these three.
func Example() {
	game, sessions := &adaptertest.Fake{}, memstore.New()
	model := &backendtest.Model{Script: backendtest.Script{
		backend.AskTurn:   {"HOLD: right", "TAP: wave", "DONE"},
		backend.AskSaw:    {"SAW 2: the square moved\nSAW 40: I won"},
		backend.AskChange: {"VERDICT: better\nWORSE: nothing"},
		backend.AskPlan:   {"BUG 3: waving shows nothing"},
	}}

	rep, err := tester.New(game, model, sessions, tester.Options{}).Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("verdict:", rep.Verdict)
	fmt.Println("observations:", len(rep.Observations), "kept,", rep.Dropped.Observations, "dropped")
	for _, e := range rep.Effects {
		fmt.Println(e.Input, "effect:", e.Outcome)
	}
	// Output:
	// verdict: first-session
	// observations: 1 kept, 1 dropped
	// right effect: changed
	// wave effect: none
}
