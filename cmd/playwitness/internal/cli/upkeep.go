package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
)

func (a *app) initCommand() *cobra.Command {
	var gitHub bool
	cmd := &cobra.Command{
		Use:   "init [GAME]",
		Short: "Write a config for the project, and say what to do next",
		Long: `Look at the project, and write a playwitness.yaml that starts its game, and the
lines for .gitignore. It knows plain files, Vite and its kin, Godot and Unity web
exports, and LÖVE. It overwrites nothing, so it can be run again.`,
		Example: `  playwitness init --github
  playwitness init build/web`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			where := a.where
			if len(args) > 0 {
				where.Game = args[0]
			}
			started, err := workspace.Init(where, gitHub)
			if started.Initialized == nil {
				return err
			}
			return errors.Join(err, a.result(started, started.Text()))
		},
	}
	cmd.Flags().BoolVar(&gitHub, "github", false, "also write a GitHub Actions workflow that gates pull requests")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) pruneCommand() *cobra.Command {
	var keep int
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Free space by removing the pictures of older runs",
		Long: `Remove the pictures and clips of older sessions, sweeps, checks and route runs.
Notes, reports, tapes and routes stay, and so does all of a session that the next
one will be compared with. A pruned report says that its pictures are gone.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			pruning, err := ws.Prune(cmd.Context(), keep, dryRun)
			if err != nil && len(pruning.Runs) == 0 {
				return err
			}
			return errors.Join(err, a.result(pruning, pruning.Text()))
		},
	}
	cmd.Flags().IntVar(&keep, "keep", workspace.KeptRuns, "how many of each job's latest runs stay whole")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be freed")
	a.jsonFlag(cmd)
	return cmd
}
