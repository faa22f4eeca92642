package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/ci"
	"github.com/playwitness/playwitness/tester/sweep"
)

func (a *app) ciCommand() *cobra.Command {
	chosen := workspace.CIOptions{FailOn: sweep.High}
	cmd := &cobra.Command{
		Use:   "ci [GAME] --out DIR",
		Short: "Gate a pull request: run the routes, a sweep and the checks",
		Long: `Run the routes, a sweep and the checks, and write summary.md, report.html, junit.xml,
ci.json and a clip of each failure to DIR. A part that the project lacks is skipped and named.
With --against, each failure is played on the base build too, to tell which are new.

It calls no model unless --backend or the config names one, and then only for the checks.

Exit codes: 0 pass, 1 the game failed, 2 wrong call, 3 a part could not tell.`,
		Example: `  playwitness ci --out playwitness-report
  playwitness ci dist --against ../base/dist --out playwitness-report --fail-on medium`,
		Args: func(cmd *cobra.Command, args []string) error {
			return a.withdrawReport(cmd, errors.Join(cobra.MaximumNArgs(1)(cmd, args), readCIFlags(cmd, &chosen)))
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			where := a.where
			if len(args) > 0 {
				where.Game = args[0]
			}
			report, err := workspace.CI(cmd.Context(), where, chosen)
			a.progress("")
			return a.verdict(report, report.Verdict, report.Cause, err)
		},
	}
	cmd.SetFlagErrorFunc(a.withdrawReport)
	flags := cmd.Flags()
	flags.StringVar(&chosen.Out, "out", "", "the `folder` for the report")
	flags.StringVar(&chosen.Against, "against", "", "the base build, as `GAME`")
	flags.Var((*severityFlag)(&chosen.FailOn), "fail-on", "fail on a sweep's finding this bad or worse: critical, high, medium or low")
	flags.StringSliceVar(&chosen.Skip, "skip", nil, "`parts` to leave out: routes, sweep, checks")
	flags.Int64Var(&chosen.Seed, "seed", 0, "seed of the sweep, the checks and the repair of routes")
	flags.IntVar(&chosen.Seeds, "seeds", 0, "how many seeds each bot plays, as for sweep")
	flags.IntVar(&chosen.Steps, "steps", 0, "limit on the steps of a bot's run, as for sweep")
	flags.DurationVar(&chosen.RepairFor, "repair-for", 0, "how long to search for the repair of one route; 0s for no repair (default 60s)")
	a.clipsFlag(cmd)
	a.modelFlags(cmd)
	a.gameFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

// readCIFlags finds a mistake before a build or a repair has been waited for.
func readCIFlags(cmd *cobra.Command, chosen *workspace.CIOptions) error {
	given := cmd.Flags().Changed
	switch {
	case chosen.Out == "":
		return errors.New("say where the report goes, as in --out playwitness-report")
	case given("against") && chosen.Against == "":
		return errors.New("--against names no game: leave it out if there is no base build")
	case given("seeds") && chosen.Seeds < 1, given("steps") && chosen.Steps < 1:
		return errors.New("--seeds and --steps take at least 1")
	case chosen.RepairFor < 0:
		return errors.New("--repair-for cannot be negative: give 0s for no repair")
	case given("repair-for") && chosen.RepairFor == 0:
		chosen.RepairFor = -1
	}
	return nil
}

// withdrawReport leaves a failing report when the command line is wrong, so that a
// later step does not post the last run's. Parsing may have stopped before --out.
func (a *app) withdrawReport(_ *cobra.Command, mistake error) error {
	if mistake == nil {
		return nil
	}
	var out string
	for i, arg := range a.args {
		if dir, ok := strings.CutPrefix(arg, "--out="); ok {
			out = dir
		} else if i > 0 && a.args[i-1] == "--out" && !strings.HasPrefix(arg, "-") {
			out = arg
		}
	}
	return errors.Join(mistake, ci.NotRun(check.CauseTest, mistake.Error()).Save(out))
}
