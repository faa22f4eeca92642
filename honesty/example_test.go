package honesty_test

import (
	"fmt"

	"github.com/playwitness/playwitness/honesty"
)

func Example() {
	// Ten pictures were taken, and the game placed the tester before the eighth.
	pictures := honesty.Pictures{Taken: 10, PlacedFrom: 8}
	plan := honesty.ReadPlan("IDEA 2: show the goal\n**BUG 9, 40:** the total is negative\nBUG: it lags")

	items, dropped := pictures.Plan(plan.Proposals)
	for _, item := range items {
		fmt.Println(item.Kind, item.Evidence, item.Reached, item.Text)
	}
	fmt.Println("dropped:", dropped)
	// Output:
	// bug [9] placed the total is negative
	// suggestion [2] played show the goal
	// dropped: map[no-picture:1]
}

func ExampleForce() {
	fmt.Println(honesty.Force(honesty.ReadChange("VERDICT: better").Verdict, false))
	fmt.Println(honesty.Force(honesty.ReadChange("VERDICT: better").Verdict, true))
	fmt.Println(honesty.Force(honesty.ReadChange("VERDICT: no better").Verdict, true))
	// Output:
	// first-session
	// better
	// unclear
}
