package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/eval"
	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
)

func (a *app) evalCommand() *cobra.Command {
	var game string
	var seeds int
	var routes eval.RouteOptions
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Measure the sweep and routes against the bundled games",
		Long: `Measure the sweep against the bundled games' known bugs: recall on each seed, precision,
steps to find and repro length, beside the mash bot alone. The dungeon takes seconds, and
the web game minutes. It exits 1 if a bug is missed or a false alarm is raised.

With --game platformer it measures routes instead, on 45 edited builds with and without the
shim, which takes about an hour. It exits 1 unless nine in ten harmless edits arrive, and no other.`,
		Example: "  playwitness eval --game dungeon",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("seeds") && seeds < 1 {
				return workspace.WrongCall("--seeds is %d: give at least 1", seeds)
			}
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			var result *eval.Result
			if strings.EqualFold(game, eval.Platformer) {
				result, err = ws.EvalRoutes(cmd.Context(), routes)
			} else {
				result, err = ws.Eval(cmd.Context(), game, seeds)
			}
			if result == nil {
				return err
			}
			a.progress("")
			if err = errors.Join(err, a.result(result, result.Text())); err == nil && !result.Passed {
				return exitGameFailed
			}
			return err
		},
	}
	cmd.Flags().StringVar(&game, "game", "", "only this `game`: dungeon, lantern or platformer")
	cmd.Flags().StringSliceVar(&routes.Edits, "edits", nil, "only the platformer's edits whose names hold one of these `words`")
	cmd.Flags().StringVar(&routes.Shim, "shim", "", "only the platformer `with` its shim, or without")
	cmd.Flags().DurationVar(&routes.RepairFor, "repair-for", 0, "as for route run")
	cmd.Flags().IntVar(&routes.RepairTries, "repair-tries", 0, "as for route run")
	cmd.Flags().IntVar(&seeds, "seeds", 0, "how many seeds (default: 20 for each of the dungeon's bugs and 100 without, 1 for lantern)")
	a.modelFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}
