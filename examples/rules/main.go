// Command rules holds a model's plan to the honesty rules, with no game, no
// model and no store. It reads the plan from standard input:
//
//	echo "BUG 3, 40: the door sticks" | go run ./examples/rules -pictures 10
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/playwitness/playwitness/honesty"
)

func main() {
	var pictures honesty.Pictures
	flag.IntVar(&pictures.Taken, "pictures", 10, "how many pictures were taken")
	flag.IntVar(&pictures.PlacedFrom, "placed-from", 0, "the first picture after a placement")
	flag.Parse()
	reply, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(review(string(reply), pictures))
}

func review(reply string, pictures honesty.Pictures) string {
	plan := honesty.ReadPlan(reply)
	if !plan.Readable {
		return "unreadable: ask again\n"
	}
	var b strings.Builder
	items, dropped := pictures.Plan(plan.Proposals)
	for _, item := range items {
		fmt.Fprintf(&b, "%s %v %s: %q\n", item.Kind, item.Evidence, item.Reached, item.Text)
	}
	fmt.Fprintf(&b, "%d dropped, %d unread\n", dropped.Total(), len(plan.Unread))
	return b.String()
}
