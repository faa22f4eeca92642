package adaptertest_test

import (
	"context"
	"fmt"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
)

// An adapter that forgets to report the inputs that it cannot deliver.
func ExampleCheck() {
	forgetful := &adaptertest.Fake{
		OnStep: func(_ context.Context, _ int, _ adapter.Step, obs *adapter.Observation) error {
			obs.Undelivered = nil
			return nil
		},
	}
	for _, r := range adaptertest.Check(context.Background(), forgetful) {
		if r.Outcome == adaptertest.Broken {
			fmt.Println(r.Rule, "is", r.Outcome)
		}
	}
	// Output: undelivered is broken
}

func ExampleFake() {
	ctx := context.Background()
	game, err := new(adaptertest.Fake).Open(ctx, adapter.OpenOptions{})
	if err != nil {
		fmt.Println(err)
		return
	}
	obs, err := game.Step(ctx, adapter.Step{
		Inputs: []adapter.Input{
			{Kind: adapter.InputAction, Name: "left", Down: true},
			{Kind: adapter.InputAction, Name: "fly", Down: true},
		},
		Ticks:  10,
		Senses: adapter.SenseStats,
	})
	fmt.Println(obs.Stats["x"], err)
	fmt.Println(obs.Undelivered[0].Input, "-", obs.Undelivered[0].Reason)
	fmt.Println(game.Close())
	// Output:
	// 30 <nil>
	// press fly - no key is known for this action
	// <nil>
}
