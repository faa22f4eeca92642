package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/internal/plain"
)

func (a *app) conformCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "conform [GAME]",
		Short: "Check that an engine keeps the rules that playing and replaying rest on",
		Long: `Check that an engine keeps the rules that playing and replaying rest on. It is
package adaptertest, for an engine on the wire whose author writes no Go.

Exit codes: 0 no rule is broken, 1 a rule is broken, 3 the game could not be played.`,
		Example: "  playwitness conform tcp://127.0.0.1:7777",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ws, err := a.workspace(args...)
			if err != nil {
				return err
			}
			game, err := ws.Game(cmd.Context())
			if err != nil {
				return err
			}
			results := adaptertest.Check(cmd.Context(), game)
			if err := errors.Join(cmd.Context().Err(), game.Close()); err != nil {
				return err
			}
			if err := a.result(results, conformText(results)); err != nil {
				return err
			}
			return conformExit(results)
		},
	}
	a.gameFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func conformText(results []adaptertest.Result) string {
	var b strings.Builder
	for _, r := range results {
		fmt.Fprintf(&b, "%-12s %s", r.Outcome, r.Rule)
		if r.Detail != "" {
			fmt.Fprintf(&b, ": %s", plain.Line(r.Detail))
		}
		if r.Outcome == adaptertest.Broken {
			fmt.Fprintf(&b, "\n%-12s The rule: %s", "", r.Demand)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func conformExit(results []adaptertest.Result) error {
	var code error
	for _, r := range results {
		switch {
		case r.Outcome == adaptertest.GameFailed, r.Outcome == adaptertest.Broken && r.Rule == "open":
			code = exitNotDone
		case r.Outcome == adaptertest.Broken:
			return exitGameFailed
		}
	}
	return code
}
