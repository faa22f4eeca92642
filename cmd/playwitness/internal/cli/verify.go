package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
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
		RunE:    func(cmd *cobra.Command, tapes []string) error { return a.verify(cmd.Context(), tapes) },
	}
	cmd.Flags().StringVar(&a.where.Game, "game", "", "play on this `GAME` (default: the one that the tape was made on)")
	a.gameFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

// verify gives each tape a result or an error. A failure that is still there
// decides the exit code, whatever became of the other tapes.
func (a *app) verify(ctx context.Context, tapes []string) (failure error) {
	var results []workspace.Verified
	var lines strings.Builder
	seen := map[sweep.Status]bool{}
	for _, tape := range tapes {
		v, err := workspace.Verify(ctx, a.where, tape)
		if err != nil {
			v, failure = workspace.Verified{Tape: tape, Error: err.Error()}, errors.Join(failure, err)
		} else {
			seen[v.Status] = true
		}
		results = append(results, v)
		lines.WriteString(v.String() + "\n")
	}
	if len(seen) > 0 {
		failure = errors.Join(failure, a.result(results, lines.String()))
	}
	switch {
	case seen[sweep.StillThere]:
		return a.gameFailed(failure)
	case seen[sweep.NotReached] && failure == nil:
		return exitNotDone
	}
	return failure
}
