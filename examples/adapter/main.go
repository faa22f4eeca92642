// Command adapter shows an adapter for an engine that runs in process.
// engine.go is the game and adapter.go is the adapter. The scout, which needs
// no model, plays a session, and the report is printed.
//
//	go run ./examples/adapter
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
)

func main() {
	rep, err := play(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(rep.Text())
}

func play(ctx context.Context) (*report.Report, error) {
	return tester.New(paddleAdapter{}, scout.New(), memstore.New(), tester.Options{Turns: 12}).Run(ctx)
}
