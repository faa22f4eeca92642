package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/tester/route"
)

func (a *app) routeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "route",
		Short: "Keep a way through the game, and hold every later build to it",
		Long: `A route is a way through the game that is committed beside it, in playwitness/routes/.
It is replayed on each build with no model. When tuning breaks its timing, it repairs itself.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		a.routeRecordCommand(),
		a.routeKeepCommand(),
		a.routeRunCommand(),
		a.routeListCommand(),
	)
	return cmd
}

// keepFlags adds the flags of a command that makes a route.
func keepFlags(cmd *cobra.Command, keep *workspace.KeepRoute) {
	flags := cmd.Flags()
	flags.StringVar(&keep.Until, "until", "", "the arrival: `text` on the screen, scene:NAME or stat:NAME>=N (default: proposed from what is new at the end)")
	flags.StringVar(&keep.After, "after", "", "the `route` at whose arrival this one starts")
	flags.BoolVar(&keep.Replace, "replace", false, "take the place of a route with the same name")
}

func (a *app) routeKeepCommand() *cobra.Command {
	var keep workspace.KeepRoute
	var from string
	cmd := &cobra.Command{
		Use:   "keep NAME --from SESSION[:PICTURE]",
		Short: "Keep the straight way through a session as a route",
		Long: `Keep the straight way through a session as a route, without the tries that were rewound.
It is written only after it has been replayed and has arrived.`,
		Example: `  playwitness play ./my-game --goal "Finish level 1" --until "Level 2"
  playwitness route keep level-1 --from 1 --project ./my-game`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			keep.Name = args[0]
			keepFrom := ws.KeepSession
			if strings.EqualFold(filepath.Ext(from), ".json") {
				keepFrom = ws.KeepFile
			}
			kept, err := keepFrom(cmd.Context(), from, keep)
			if err != nil {
				return err
			}
			return a.result(kept, workspace.KeptText(kept, keep.Until == ""))
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "`SESSION`, SESSION:PICTURE for the way to that picture, or the file of a tape that route record saved")
	cmd.Flags().StringVar(&a.where.Game, "game", "", "the `GAME` to replay it on (default: the one that it was played on)")
	keepFlags(cmd, &keep)
	a.gameFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) routeRunCommand() *cobra.Command {
	var run workspace.RunRoutes
	var shard string
	cmd := &cobra.Command{
		Use:   "run [NAME...]",
		Short: "Replay routes with no model, and repair those that no longer arrive",
		Long: `Replay routes with no model, and repair those that no longer arrive. Each is same,
changed, repaired, lost, failed or inconclusive. The report is saved under .hearth/routes/.

Exit codes: 0 all arrive, 1 one is lost or failed, 3 one is inconclusive.`,
		Example: `  playwitness route run
  playwitness route run level-2 --against ../last-release --fail-on changed`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			run.Names = args
			if err := readRunFlags(cmd, &run, shard); err != nil {
				return err
			}
			a.where.Project = cmp.Or(a.where.Project, workspace.ProjectWithRoutes(a.where.Game))
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			report, err := ws.RunRoutes(cmd.Context(), run)
			return a.finishRoutes(report, err)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&a.where.Game, "game", "", "the `GAME` to run them on (default: the config's, or else the one that they were made on)")
	flags.StringVar(&run.Against, "against", "", "an older build, as `GAME`, whose pictures take the place of the kept ones")
	flags.BoolVar(&run.Accept, "accept", false, "write each route that is changed or repaired, as it is now")
	flags.StringVar(&run.FailOn, "fail-on", "lost", "exit 1 on a route that is `lost`, or on one that is changed too")
	flags.StringVar(&shard, "shard", "", "run part `I/N` of the routes; I counts from 1 or from 0")
	flags.DurationVar(&run.RepairFor, "repair-for", 0, "how long to search for the repair of one route; 0s for no repair (default 60s)")
	flags.IntVar(&run.RepairTries, "repair-tries", 0, "limit on the variations of one route (default 5000)")
	flags.Int64Var(&run.Seed, "seed", 0, "decides which variations are tried")
	flags.StringArrayVar(&run.Masks, "mask", nil, "a region `X,Y,WIDTH,HEIGHT` that may differ; may be repeated")
	flags.StringVar(&run.Tolerance, "tolerance", "", "the `percentage` of a picture that may differ, such as 0.1%")
	a.clipsFlag(cmd)
	a.gameFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func readRunFlags(cmd *cobra.Command, run *workspace.RunRoutes, shard string) (err error) {
	given := cmd.Flags().Changed
	switch {
	case run.RepairFor < 0:
		return workspace.WrongCall("--repair-for is %v: give a time, or 0s for no repair", run.RepairFor)
	case given("repair-tries") && run.RepairTries < 1:
		return workspace.WrongCall("--repair-tries is %d: give at least 1, or --repair-for 0s for no repair", run.RepairTries)
	case given("against") && run.Against == "":
		return workspace.WrongCall("--against names no build")
	case given("repair-for") && run.RepairFor == 0:
		run.RepairFor = -1
	}
	if given("shard") {
		run.Shard, run.Shards, err = parseShard(shard)
		run.Shard = cmp.Or(run.Shard, run.Shards) // counting from 0 gives the same parts
	}
	return err
}

// finishRoutes prints the report, if there is one, and chooses the exit code.
func (a *app) finishRoutes(report *route.Report, err error) error {
	if report == nil {
		return err
	}
	err = errors.Join(err, a.result(report, report.Text()))
	switch {
	case report.Failed():
		return a.gameFailed(err)
	case err == nil && !report.Passed():
		return exitNotDone
	}
	return err
}

func (a *app) routeListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the project's routes, with their milestones",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			routes, err := route.Load(ws.Dir)
			if err != nil {
				return err
			}
			return a.result(map[string]any{"routes": append([]*route.Route{}, routes...)}, workspace.RoutesText(routes))
		},
	}
	a.jsonFlag(cmd)
	return cmd
}
