package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/tester/sweep"
)

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify TAPE...",
		Short: "Play the tapes of a sweep's findings, to see whether they are fixed",
		Long: `Play the tapes of a sweep's findings on the game as it is now.

It exits 0 if all are fixed, 1 if one is still there, and else 3 if a tape no
longer gets as far as the moment before its failure.`,
		Example: "  playwitness verify .hearth/sweeps/0001/01-crash.json",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, tapes []string) error {
			var results []workspace.Verified
			var lines strings.Builder
			var failure error
			for _, tape := range tapes {
				v, err := workspace.Verify(cmd.Context(), a.where, tape)
				if failure = err; err != nil {
					break
				}
				results = append(results, v)
				lines.WriteString(v.String() + "\n")
			}
			if len(results) > 0 {
				failure = errors.Join(failure, a.result(results, lines.String()))
			}
			has := func(status sweep.Status) bool {
				return slices.ContainsFunc(results, func(v workspace.Verified) bool { return v.Status == status })
			}
			switch {
			case failure != nil:
				return failure
			case has(sweep.StillThere):
				return exitGameFailed
			case has(sweep.NotReached):
				return exitNotDone
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&a.where.Game, "game", "", "play on this `GAME` (default: the one that the tape was made on)")
	a.gameFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}
