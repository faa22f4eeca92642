package config_test

import (
	"context"
	"fmt"
	"log"

	"github.com/playwitness/playwitness/config"
	"github.com/playwitness/playwitness/tester/check"
)

// A host runs a project's checklist as the command does. For the other jobs, it
// passes game.PlayOptions() to tester.New, or game.SweepOptions() to sweep.Run.
func Example() {
	if err := runChecks(context.Background(), "my-game"); err != nil {
		log.Print(err)
	}
}

func runChecks(ctx context.Context, project string) error {
	cfg, err := config.Load(project, config.Options{Vars: map[string]string{"theme": "egypt"}})
	if err != nil {
		return err
	}
	checks, err := cfg.Checks()
	if err != nil {
		return err
	}
	game, err := cfg.Open(ctx, config.GameOptions{ForCheck: true})
	if err != nil {
		return err
	}
	defer game.Close() //nolint:errcheck // it changes no result

	report, err := check.Run(ctx, game, checks, game.CheckOptions())
	fmt.Print(report.Text())
	return err
}

func ExampleLoad() {
	cfg, err := config.Load("testdata/project", config.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cfg.Model.Backend, cfg.Model.MaxCalls, cfg.Model.Timeout)
	// Output: anthropic 60 5m0s
}
