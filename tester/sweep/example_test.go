package sweep_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/tester/sweep"
)

// Any adapter.GameAdapter can be swept, such as web.New("./my-game", web.Options{}).
// Here it is the bundled dungeon, first with a bug and then without.
func Example() {
	ctx := context.Background()
	game := dungeon.Adapter{Bugs: []dungeon.Bug{dungeon.WastedPotion}}

	report, err := sweep.Run(ctx, game, sweep.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("passed:", report.Passed(sweep.Medium))
	finding := report.Findings[0]
	fmt.Println(finding.Severity, finding.Kind, finding.Repro.Words)

	fixed := dungeon.Adapter{}
	v, err := sweep.Verify(ctx, fixed, bytes.NewReader(finding.Repro.Data), sweep.VerifyOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(v.Status)
	// Output:
	// passed: false
	// medium wasted-resource [use_potion]
	// gone
}
